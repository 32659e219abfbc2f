"""What classes, ids and the like say about the elements that have them."""

from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest

import regex

from roadrunner.fields.vocabulary import DATA_WORDS, EMPTY_WORDS, STYLE_WORDS
from roadrunner.grammar.terms import Element
from roadrunner.page.dom import looks_generated
from roadrunner.page.words import words_of
from roadrunner.schema.model import LONGEST_NAME

# How telling a mark is.
DECLARED, KNOWN_WORD, UNKNOWN_WORD = 3, 2, 1
# Words in a class that make a name; the last ones are the most specific.
CLASS_WORDS = 2
# A first word that so many different marks have is the prefix of a site or a framework.
MARKS_WITH_A_PREFIX = 8
# A word is split only into parts of more letters than chance gives, as it does in `update`.
SHORTEST_PART = 4


class MarkNames:
    def __init__(self, elements: Iterable[Element]) -> None:
        marks = {mark for element in elements for mark in element.marks if mark[0] != "["}
        firsts = Counter(words[0] for mark in marks if len(words := words_of(mark)) > 1)
        self._noise = EMPTY_WORDS | {word for word, count in firsts.items() if count >= MARKS_WITH_A_PREFIX}
        self._names: dict[str, tuple[int, str]] = {}

    def of(self, marks: Iterable[str]) -> tuple[int, str]:
        """How telling the best of the marks is, from 0, and the name that it gives."""
        names = [self._names.get(mark) or self._names.setdefault(mark, self._name(mark)) for mark in sorted(marks)]
        return max(names, key=lambda pair: (pair[0], -len(pair[1])), default=(0, ""))

    def _name(self, mark: str) -> tuple[int, str]:
        if mark.startswith(("[itemprop=", "[property=")):
            return DECLARED, "_".join(words_of(mark.partition("=")[2].rpartition(":")[2]))[:LONGEST_NAME]
        body = mark.partition("=")[2] if mark[0] == "[" else mark[1:]
        if ":" in body or "[" in body or "--" in body.rpartition("__")[2]:
            return 0, ""  # a variant or a modifier
        # In `block__element`, the last piece that says anything.
        for piece in reversed(regex.split(r"_{2,}", body)):
            words = self._telling_words(piece)
            if known := [index for index, word in enumerate(words) if word in DATA_WORDS]:
                return KNOWN_WORD, _joined([word for word in words[: known[-1] + 2] if word not in STYLE_WORDS])
            is_style = looks_generated("." + piece) or not STYLE_WORDS.isdisjoint(words_of(piece))
            if words and not is_style:
                return UNKNOWN_WORD, _joined(words)
        return 0, ""

    def _telling_words(self, piece: str) -> list[str]:
        words = [part for word in words_of(piece) for part in _apart(word)]
        return [
            word
            for word, following in zip_longest(words, words[1:])
            if word in DATA_WORDS or following == "count" or (len(word) > 2 and word not in self._noise)
        ]


def _apart(word: str) -> tuple[str, ...]:
    """`userrating` as two words."""
    cuts = range(SHORTEST_PART, len(word) - SHORTEST_PART) if word not in DATA_WORDS else ()
    return next(((word[:at], word[at:]) for at in cuts if word[at:] in DATA_WORDS), (word,))


def _joined(words: list[str]) -> str:
    return "_".join(dict.fromkeys(words[-CLASS_WORDS:]))[:LONGEST_NAME]
