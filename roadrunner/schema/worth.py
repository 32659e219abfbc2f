"""What tells whether a person would want a field."""

import math
from collections import Counter
from collections.abc import Sequence

import regex

from roadrunner.page.dom import HEADINGS, INLINE
from roadrunner.page.kinds import FILLER, WORDS
from roadrunner.page.metadata import LINKED_DATA, META
from roadrunner.page.tokens import COLONS
from roadrunner.page.words import words_in, words_of
from roadrunner.schema.candidates import LONG_TEXT, USUAL, VALUES_READ, Candidate, Draft
from roadrunner.schema.captions import Captions, follows_label, is_set_off
from roadrunner.schema.mark_names import DECLARED, KNOWN_WORD
from roadrunner.schema.model import AND
from roadrunner.schema.outline import Outline, mark_words
from roadrunner.schema.scoring import Features
from roadrunner.schema.vocabulary import ACTION_WORDS, ASIDE_WORDS, DATA_WORDS, ROLES, SECRET_WORDS, TECHNICAL_WORDS

# In words: a label or a figure with its unit is no longer, and a phrase of the template no shorter.
FEW_WORDS = 3
# A list of facts has this many labels, and its values stand at most this many elements down.
MANY_LABELS, LABEL_DEPTH = 4, 3

_CONTROLS = frozenset(("button", "select", "option", "input", "label", "iframe", "area"))
_NO_ADDRESS = regex.compile(r"(?i)^(javascript:|data:|#)|pixel|beacon|spacer|blank\.gif|1x1")
_OPAQUE = regex.compile(r"(?=.*\d)(?=.*\p{L})[\w+/=-]{20,}")
# Types of JSON-LD that describe the site or the document, and not its subject.
_ABOUT_THE_SITE = regex.compile(r"ld:(BreadcrumbList|Web\w+|Organization|\w+Object|Person|SiteNavigationElement)")
_RANDOM = regex.compile(r"(?=(.*\d[a-zA-Z]){2})(?=.*[a-z])[\w+/=-]{8,}")
_OWN_ADDRESS = regex.compile(r"^meta:(canonical|og:url)$|^ld:\w+\.(url|offers\.url|mainEntityOfPage)$")
_CHANGING = ROLES["price"] | ROLES["availability"]


def fixed_words(field: Candidate) -> list[str]:
    """The words that most of a field's different values have, in order."""
    values = [words_in(value) for value in field.sample]
    counts = Counter(word for words in values for word in dict.fromkeys(words) if not word.isdigit())
    return [word for word, count in counts.items() if count >= max(2, USUAL * len(values))]


def own_words(field: Candidate, captions: Captions) -> frozenset[str]:
    """The words of a field's key, or of the marks that no other value is in."""
    if field.keys:
        return frozenset(words_of(" ".join(field.keys if field.read.startswith(META) else field.keys[-1:])))
    own = frozenset(words_of(field.read) if field.read.startswith("@data-") else ())
    return own.union(*(mark_words(element.marks) for element in captions.around(field.place)))


def could_be_data(field: Candidate, captions: Captions) -> bool:
    """Template text, form state and tokens are not even hidden fields."""
    if not field.present or (field.kind == FILLER and not field.label):
        return False
    if not field.is_visible and field.share(_NO_ADDRESS.search if field.is_url else _OPAQUE.fullmatch) > 1 / 2:
        return False
    if field.is_metadata or field.is_embedded:
        is_secret = not SECRET_WORDS.isdisjoint(words_of(" ".join(field.keys[-1:])))
        return not is_secret and (field.varies or len(field.present) == 1 < len(field.values))
    if not field.is_text:
        is_tick = field.read == "@class" and field.filled < 1 and bool(field.label) and "td" in field.tags
        return is_tick or (field.varies and field.place.elements[-1].tag not in _CONTROLS)
    if field.label:
        return {value.rstrip("s:：").casefold() for value in field.distinct} != {field.label.rstrip("s").casefold()}
    if field.varies or not (field.place.literal or any(field.cut) or field.read):
        return True
    is_caption = field.present[0].endswith(COLONS) or not field.tags.isdisjoint(("a", "label", "th", "dt"))
    return not is_caption and (field.filled < 1 or _may_change(field, captions))


def _may_change(field: Candidate, captions: Captions) -> bool:
    return field.kind == "price" or not _CHANGING.isdisjoint(own_words(field, captions))


def features_of(field: Candidate, draft: Draft, captions: Captions, outline: Outline) -> Features:
    features = {"any field": 1.0, **_variety(field, draft), **_agreement(field, draft, outline)}
    words = own_words(field, captions)
    if not field.is_visible:
        features["has a technical key"] = not TECHNICAL_WORDS.isdisjoint((*words, *words_of(" ".join(field.keys))))
        features["is an id or a switch"] = "id" in words or field.distinct <= {"true", "false", "0", "1"}
        features["has a known key"] = not DATA_WORDS.isdisjoint(words) or "canonical" in words
    features |= _address(field, draft) if field.is_url else _wording(field, outline)
    if field.is_metadata:
        return features | {
            "is metadata": 1,
            "is JSON-LD": field.read.startswith(LINKED_DATA),
            "describes the site": bool(_ABOUT_THE_SITE.match(field.read)),
            "is a detail of another thing": field.read.count(".") > 2,
        }
    features |= (zones := outline.zones(field.place, max(2, captions.depth + 1)))
    features |= _list(field.inner) | {"lists things in a margin": max(zones.values())} if field.inner else {}
    if field.is_embedded:
        return features | dict(outline.standing(field.place))
    if not draft.repeat and "title" not in field.tags:
        features |= outline.position(field.place)
    strength = max((outline.marks.of(element.marks)[0] for element in captions.around(field.place)), default=0)
    return features | {
        "is an attribute": not field.is_text and not field.is_url,
        "is a data attribute with a known key": field.read.startswith("@data-")
        and not field.is_url
        and not DATA_WORDS.isdisjoint(words_of(field.read)),
        "is a class for a rating": field.read == "@class" and not (ROLES["rating"] | {"status"}).isdisjoint(words),
        "is a tick": field.read == "@class" and not field.varies,
        "is a class": field.read == "@class",
        "is a machine-readable value": field.read in ("@datetime", "@content", "@value"),
        "is the window's title": "title" in field.tags,
        "is a heading": not field.tags.isdisjoint(HEADINGS) and field.is_text and field.varies,
        "is the text of a link": "a" in field.tags and field.is_text,
        "is in a control": not _CONTROLS.isdisjoint(field.tags),
        "is in a form": "form" in field.tags,
        "is a cell": "td" in field.tags and bool(field.label),
        "has a label": bool(field.label) and field.is_text,
        "follows its label": follows_label(field) and field.is_text,
        "has a label set off": is_set_off(field) and follows_label(field) and field.is_text,
        "is one of many labelled facts": _labelled_beside(field, draft) if follows_label(field) else 0,
        "has a sentence for a label": len(field.label.split()) > FEW_WORDS,
        "has a known word for a label": not DATA_WORDS.isdisjoint(words_in(field.label)),
        "is declared by itemprop": strength == DECLARED,
        "has a telling class": strength >= KNOWN_WORD,
        "is a constant price or stock": not field.varies and _may_change(field, captions),
        "is a constant with a label": not field.varies and is_set_off(field) and follows_label(field),
    }


def _labelled_beside(field: Candidate, draft: Draft) -> float:
    """From 0 to 1: how many other labels have a varying value in the elements around a field's label."""
    depth = max(3, len(field.place.elements) - LABEL_DEPTH)
    labelled = (each for each in draft.fields if each.label and each.is_text and each.varies)
    labels = {each.label for each in labelled if each.place.shared_depth(field.place) >= depth} - {field.label}
    return min(1.0, len(labels) / MANY_LABELS) * field.is_text


def _variety(field: Candidate, draft: Draft) -> dict[str, float]:
    count, pattern = len(field.present), list(map(bool, field.values))
    is_constant = not field.varies and count > 1
    # A flag says something only if it comes and goes by itself, not with another value.
    is_flag = is_constant and field.filled < 1 and field.is_text and bool(draft.repeat)
    return {
        "is constant": is_constant,
        "is seen once": count == 1,
        "differs from row to row": (len(field.distinct) - 1) / max(1, count - 1),
        "is often empty": 1 - field.filled,
        "is nearly always empty": max(0.0, 1 - 5 * field.filled),
        "is between the records": bool(draft.repeat) * _strayness(field, draft),
        "is a flag": is_flag
        and not any(f.varies and f.is_text and list(map(bool, f.values)) == pattern for f in draft.fields),
    }


def _strayness(field: Candidate, draft: Draft) -> float:
    """An advertisement stands in rows that lack the table's fullest text, or now and then after a record."""
    texts = (each for each in draft.fields if each.is_text and each.varies)
    usual = max(texts, key=lambda each: each.filled, default=field)
    alone = sum(bool(value) and not other for value, other in zip(field.values, usual.values, strict=True))
    depth = len(draft.place.ancestors)
    block = next((element for element in field.place.elements[depth : depth + 1] if element.tag not in INLINE), None)
    is_insert = block and not any(each.filled >= 1 / 2 and each.place.is_under(block) for each in draft.fields)
    is_marked = block and not ASIDE_WORDS.isdisjoint((block.tag, *mark_words(block.marks)))
    return 1 if is_insert and is_marked else alone / max(1, len(field.present))


def _agreement(field: Candidate, draft: Draft, outline: Outline) -> dict[str, float]:
    others = [twin for twin in field.twins if twin is not field]
    heading = outline.heading
    return {
        "is the page's heading": heading is not None and any(twin.place is heading.place for twin in field.twins),
        "is in the window's title": outline.echo(field) if field.is_visible and not draft.repeat else 0,
        "stands several times": bool(others) and field.varies,
        "agrees with metadata": any(twin.is_metadata or twin.is_embedded for twin in others) and field.is_visible,
    }


def _wording(field: Candidate, outline: Outline) -> dict[str, float]:
    fixed = len(fixed_words(field)) if field.length < 2 * LONG_TEXT else 0
    is_short = field.length < LONG_TEXT
    heading = outline.heading
    titles = [set(words_in(value)) for value in heading.values] if heading else []
    mentions = [
        len(titles[page]) < len(words := set(words_in(value))) and 2 * len(titles[page] & words) > len(titles[page])
        for page, value in zip(field.pages[:VALUES_READ], field.values, strict=False)
        if value and titles and len(value) < 2 * LONG_TEXT
    ]
    return {
        "is a price": field.kind == "price",
        "is a date": field.kind == "date",
        "is a number": field.kind == "number" and field.is_visible,
        "is a figure with a unit": field.share(is_figure) if field.kind == WORDS else 0,
        "is a word or two": field.share(lambda value: len(words_in(value)) < FEW_WORDS) * (field.kind == WORDS),
        "is long": min(1.0, math.log1p(field.length / LONG_TEXT) / 3) * (not field.inner),
        "is a fixed phrase": min(1.0, max(0, fixed - 1) / FEW_WORDS),
        "mentions the heading": sum(mentions) / max(1, len(mentions)),
        "calls to action": field.share(lambda value: ACTION_WORDS.intersection(words_in(value)[:2])) * is_short,
        "is an unfinished phrase": field.share(lambda value: value.endswith((*COLONS, "?", "!", "...", "…"))),
        "looks random": field.share(_RANDOM.fullmatch),
        "is punctuation": field.kind == FILLER,
        "holds markup": field.share(lambda value: "</" in value),
    }


def is_figure(value: str) -> bool:
    words = words_in(value)
    return 0 < sum(not word.isdigit() for word in words) <= min(FEW_WORDS, len(words) - 1)


def texts_in(link: Candidate, fields: Sequence[Candidate]) -> list[Candidate]:
    """The fields that are the text of a link, or of its twins."""
    links = [twin.place.term for twin in link.twins if twin.read == "@href"]
    inside = [f for f in fields if any(t.is_text and any(map(t.place.is_under, links)) for t in f.twins)]
    return [field for field in inside if not field.is_url]


def _address(field: Candidate, draft: Draft) -> dict[str, float]:
    picture = field.is_picture
    texts = [text for text in texts_in(field, draft.fields) if text.varies] if draft.repeat else []
    hosts = {value.split("/")[2] for value in field.distinct if value.startswith(("http://", "https://"))}
    is_own = not picture and any(_OWN_ADDRESS.search(twin.read) for twin in field.twins)
    return {
        "is a link": not picture,
        "is a picture": picture,
        "is the page's own address": is_own,
        "is the page's own picture": picture and any(twin.is_metadata for twin in field.twins),
        "is an icon": picture and field.share(lambda value: regex.search(r"\.(gif|svg)|icon|avatar", value)),
        "links a value": bool(texts),
        "links a heading or a long text": any(text.tags & HEADINGS or text.length > LONG_TEXT / 4 for text in texts),
        "leads to other sites": not picture and len(hosts) > 1,
        "has a query": field.share(lambda value: "?" in value or "#" in value) * (not picture and not is_own),
    }


def _list(table: Draft) -> dict[str, float]:
    assert table.cell is not None
    items = Counter(item for value in table.cell.present for item in set(value.split(AND)))
    steady = [field for field in table.fields if field.varies and field.filled > 1 / 2]
    is_linked = any(field.read == "@href" for field in steady)
    return {
        "is a list": 1,
        "is a long list": math.log1p(len(table.rows) / max(1, len(table.cell.present))) / 3,
        "lists what other rows list": sum(count for count in items.values() if count > 1) / max(1, items.total()),
        "lists long links": is_linked * min(1.0, sum(map(len, items)) / max(1, len(items)) / LONG_TEXT * 2),
        "lists things with pictures": is_linked and any(field.is_picture for field in steady),
        "lists records": min(1.0, max(0, sum(field.is_text for field in steady) - 1) / FEW_WORDS),
    }
