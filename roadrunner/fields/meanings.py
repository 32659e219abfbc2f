"""What a name means: the words that say the same, and the form of value that it implies."""

import re
from collections.abc import Iterable
from functools import lru_cache

from roadrunner.fields.vocabulary import FUNCTION_WORDS, MEANINGS, QUESTION_WORDS, RECORD_WORDS
from roadrunner.page.words import words_of

Words = frozenset[str]

# From this length, a word agrees with a longer one that starts or ends with it, as `phone` does with `telephone`.
STEM = 5
# A word that only often means the name counts for so much.
NEARLY = 0.6
# The 13 of `ISBN-13` tells. A lone digit only numbers a name, or stands for any number in a class.
_NUMBER = re.compile(r"\d{2,}")
# What stands between the letters of `P/E` or `U.S.`.
_INITIALS = re.compile(r"(?<=(?<![^\W_])[^\W\d_])[/._&](?=[^\W\d_](?![^\W_]))")
_ENDING = re.compile(r"(?<=....)(?:ed|e|ie|y)$")
# The plain `date` of a page is mostly one of these.
_FIRST = frozenset(("publication", "published", "posted", "release"))
_RECORD = RECORD_WORDS | {"item", "page", "new"}
_IDLE = frozenset(word.removesuffix("s") for word in FUNCTION_WORDS | QUESTION_WORDS)
_FORM_OF = {word: meaning.form for meaning in reversed(MEANINGS.values()) for word in meaning.same}
_FORM_OF |= {name: meaning.form for name, meaning in MEANINGS.items()}
_FORM_OF |= {"who": "person", "when": "date", "many": "count", "much": "price", "number": "figure", "time": "figure"}
_FORM_OF |= dict.fromkeys(("text", "content", "message", "about"), "prose")


@lru_cache(maxsize=8192)
def telling_words(text: str) -> Words:
    text = _INITIALS.sub("", text)
    words = frozenset(word.removesuffix("s") or word for word in (*words_of(text), *_NUMBER.findall(text)))
    return words - _IDLE or words


@lru_cache(maxsize=256)
def synonyms(name: Words) -> dict[Words, float]:
    """The name with one of its words or phrases put another way, and how nearly that means the same."""
    found: dict[Words, float] = {}
    for meaning in MEANINGS.values():
        nearness = {telling_words(word): NEARLY for word in meaning.near} | {
            telling_words(word): 1 for word in meaning.same
        }
        for own in (words for words in nearness if words <= name):
            for other, near in nearness.items():
                found[name - own | other] = max(near * nearness[own], found.get(name - own | other, 0))
    # `date` adds nothing to `release`, since the form of the values says that. Nor does `list` to `steps`.
    # `product` adds nothing to `url`, since the row is the product.
    rest = name - _RECORD if name & _RECORD and name - _RECORD else name - {"date", "list", "url", "name", "type"}
    return (
        (synonyms(rest) | {rest: 1.0} if rest and rest != name else {})
        | found
        | ({frozenset(["date"]): NEARLY} if "date" in name and name & _FIRST else {})
    )


def implied_form(name: str, question: str) -> str:
    """In `price_date` the last word decides; in a question, and in `number of pages`, the first."""
    words = words_of(name)
    ordered = words if "of" in words or name.endswith("?") else words[::-1]
    for word in ("_".join(words), *ordered, *words_of(question)):
        if form := _FORM_OF.get(word) or _FORM_OF.get(word.removesuffix("s")):
            # A `company_name` is no title.
            return "words" if form == "title" and word != "title" and len(set(words) - _RECORD) > 1 else form
    return "text"


def best_agreement(names: Iterable[tuple[Words, float]], theirs: Words) -> float:
    return max((nearness * agreement(name, theirs) for name, nearness in names), default=0.0)


@lru_cache(maxsize=65536)
def agreement(ours: Words, theirs: Words) -> float:
    """0 unless they have all of our words. Their further words count against it, as in `list price`."""
    # Beside a word that agrees, the start of another is enough, as in `market cap`.
    is_begun = len(ours) > 1 and not ours.isdisjoint(theirs)
    pairs = [(a, b) for a in ours for b in theirs if _agree(a, b) or (is_begun and len(a) > 2 and b.startswith(a))]
    if not pairs or len({a for a, _ in pairs}) < len(ours):
        return 0.0
    return (1 + 2 * len({b for _, b in pairs}) / len(theirs)) / 3


def has_some(ours: Words, theirs: Words) -> float:
    """The share of our words that they have."""
    return sum(any(_agree(word, other) for other in theirs) for word in ours) / max(1, len(ours))


@lru_cache(maxsize=65536)
def _agree(a: str, b: str) -> bool:
    short, long = sorted((a, b), key=len)
    if not short.isascii() and len(short) > 1:
        return short in long
    is_compound = len(short) >= STEM and len(long) - len(short) > 2 and (long.startswith(short) or long.endswith(short))
    return is_compound or _ENDING.sub("", a) == _ENDING.sub("", b)
