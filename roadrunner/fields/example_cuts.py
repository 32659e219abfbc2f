"""Cuts that take a value out of a longer string, and how likely each is to hold for other strings."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from statistics import fmean

import regex

from roadrunner.page.kinds import kind_of
from roadrunner.page.tokens import split_label
from roadrunner.schema.model import Cut

# A value further into a string than this many delimiters is not found by counting them.
MOST_DELIMITERS = 8
# A value's first few places in a string are tried; a lone digit may stand in hundreds.
PLACES_TRIED = 3
# What a cut loses for each word that it takes for template, as the word may be data. Numbers nearly always are.
WORD_DOUBT, NUMBER_DOUBT = 0.15, 0.5
# Spaces also stand inside values, so they part them less surely than punctuation does.
SPACE_DOUBT = 0.3
# Each delimiter is one more thing that other strings must have.
DELIMITER_DOUBT = 0.04
# The more text there is around the value, the likelier a delimiter turns up in it by chance.
CHARACTER_DOUBT = 0.002
# Other strings of the field say more than the look of this one.
EVIDENCE = 3.0
# What a cut loses if there are none to try it on.
UNTRIED = 0.5
# Strings have a part if this share of them do.
USUALLY = 0.8

# Scripts that are written without spaces may be cut anywhere.
_LETTER = r"[\p{L}\p{M}--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"
_INSIDE_WORD = regex.compile(rf"(?V1)(?<={_LETTER}){_LETTER}|(?<=\d)[.,]?\d|(?<=\d[.,])\d")
_TOKEN = regex.compile(r"\d+|[\p{L}\p{M}]+|\s+|.")
_WORD = regex.compile(r"\d+|[\p{L}\p{M}]+")
_BRACKETED = regex.compile(r"^\(([^()]+)\)$")
# What stands between punctuation, and numbers.
_PHRASE = r"[\w\p{Sc}](?:[^\s(),;:|·•]|[,:](?=\S)| (?=[\w\p{Sc}&]))*"
_PARTS = regex.compile(_PHRASE), regex.compile(r"\p{Sc}?\d+(?:[.,]\d+)*")
# A delimiter is the punctuation beside the value, or that and a short label.
_DELIMITER_TOKENS = 6


def best_cut(text: str, value: str, others: Sequence[str], holds: Callable[[Cut], object]) -> tuple[Cut, float] | None:
    """Of the cuts that hold, the most promising one with its promise: 0 if it assumes nothing and works on `others`."""
    best = None
    for doubt, cut in sorted((_doubt(cut, value, text), cut) for cut in cuts_for(text, value)):
        if best and -doubt / 2 <= best[1]:
            break
        if holds(cut):
            works = fmean([_works(cut, value, other) for other in others] or [0])
            # Words that the other strings have too are template after all.
            promise = -doubt * (1 - works / 2) - (EVIDENCE * (1 - works) if others else UNTRIED)
            best = best if best and best[1] >= promise else (cut, promise)
    return best


def likely_parts(values: Sequence[str]) -> Iterator[dict[str, str]]:
    """Examples for `best_cut` where the user gives none: each is one part of some of these different values."""
    words = [value.split(" ") for value in values]
    if len(values) == 1:
        yield from ({values[0]: parts[1]} for parts in [split_label(values[0])] if parts and parts[1])
    else:
        # Without the words that all start or end with.
        start, end = (_shared([each[::step][:-1] for each in words]) for step in (1, -1))
        for first, last in sorted({(start, 0), (0, end), (start, end)} - {(0, 0)}):
            rests = [_BRACKETED.sub(r"\1", " ".join(each[first : len(each) - last])) for each in words]
            yield dict(zip(values, rests, strict=True))
    for pattern in _PARTS:
        found = {value: parts for value in values if (parts := pattern.findall(value)) and parts != [value]}
        for at in (0, 1, -1, -2)[: 2 * min(map(len, found.values())) - 2 or 1] if found else ():
            if len(found) >= USUALLY * len(values):
                yield {value: parts[at] for value, parts in found.items()}


def _shared(texts: Sequence[list[str]]) -> int:
    """How many words all start with."""
    return len(list(takewhile(lambda each: len(set(each)) == 1, zip(*texts, strict=False))))


def cuts_for(text: str, value: str) -> list[Cut]:
    """Every plain way to get the value from the text."""
    letters, wanted = [at for at, letter in enumerate(text) if letter != " "], value.replace(" ", "")
    squeezed = text.replace(" ", "")
    starts = (at for at in range(len(squeezed)) if squeezed.startswith(wanted, at))
    spans = [(letters[at], letters[at + len(wanted) - 1] + 1) for at in starts]
    spans = [span for span in spans if not any(_INSIDE_WORD.match(text, at) for at in span)]
    return list(
        dict.fromkeys(
            cut
            for start, stop in spans[:PLACES_TRIED]
            for cut in _cuts(text[:start], text[start:stop], text[stop:])
            if len(cut.delimiters) <= MOST_DELIMITERS and cut.apply(text) == text[start:stop]
        )
    )


def _cuts(before: str, value: str, after: str) -> Iterator[Cut]:
    left, right = _TOKEN.findall(before), _TOKEN.findall(after)
    lefts = ["".join(left[-size:]) for size in range(1, min(len(left), _DELIMITER_TOKENS) + 1)]
    rights = ["".join(right[:size]) for size in range(1, min(len(right), _DELIMITER_TOKENS) + 1)]
    yield Cut(before, after)
    for end in rights:
        yield Cut(before, "", (end,))
        yield Cut(before, "", (end,) * after.count(end), after.count(end), from_end=True)
    for start in lefts:
        skipped = (start,) * before.count(start)
        yield Cut("", after, skipped, len(skipped))
        yield Cut("", after, (start,), from_end=True)
        for end in rights:
            yield Cut("", "", (*skipped, end), len(skipped))
            yield Cut("", "", (*(end,) * after.count(end), start), after.count(end), from_end=True)


def _doubt(cut: Cut, value: str, text: str) -> float:
    doubt = sum(map(_wordiness, (cut.prefix, cut.suffix, *cut.delimiters))) + DELIMITER_DOUBT * len(cut.delimiters)
    doubt += SPACE_DOUBT * sum(each == " " or each in value for each in cut.delimiters)
    return doubt + CHARACTER_DOUBT * (len(text) - len(value)) * bool(cut.delimiters)


@lru_cache(maxsize=4096)
def _wordiness(template: str) -> float:
    label = split_label(template.strip() + " ")
    found = _WORD.findall(label[1] if label else template)
    return sum(NUMBER_DOUBT if word.isdigit() else WORD_DOUBT for word in found)


def _works(cut: Cut, value: str, text: str) -> float:
    part = cut.apply(text)
    found = text.startswith(cut.prefix) and text.endswith(cut.suffix) and all(d in text for d in cut.delimiters)
    return likeness(part, value) if part and found else 0.0


def likeness(text: str, value: str) -> float:
    """From 0 to 1: whether two texts could be values of one field."""
    signs = [kind_of(text) == kind_of(value), text[0].isdigit() == value[0].isdigit()]
    return fmean([*signs, text[-1].isalnum() == value[-1].isalnum(), text.count("(") == text.count(")")])
