"""Template text inside strings: labels to strip, and delimiters to split at."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import regex

from roadrunner.fields.observed import USUAL, ObservedField
from roadrunner.grammar.terms import Text
from roadrunner.page.dom import HEADINGS
from roadrunner.page.kinds import FILLER, WORDS, kind_of
from roadrunner.page.tokens import split_label
from roadrunner.schema.model import URL_ATTRIBUTES, WHOLE, Cut
from roadrunner.schema.profiles import profile_of
from roadrunner.schema.splits import place_parts

# Splitting needs strong evidence: this many list items, this many different ones, and nearly all alike.
ITEMS_TO_SPLIT = 12
DISTINCT_TO_SPLIT = 6
AGREEMENT = 0.97
MOST_PARTS = 6
# Longer strings are sentences, whose punctuation is their own.
LONGEST_SPLIT, LONGEST_PART = 150, 25

# `https://schema.org/InStock` is a word, and no link.
_TERM = regex.compile(r"https?://schema\.org/")
_DELIMITER = regex.compile(r"\)? [-–—|·•] |\)?; | \(|\) ")
_LEADING = regex.compile(r"[:：|·•,;)\]]+ ?|[-–—/>»] ")
_TRAILING = regex.compile(r"(?r) ?[|·•,;(\[]| [-–—/>»]")
_NEXT_LABEL = regex.compile(r"[ ,;|·•]+\p{L}[\p{L} ]*[:：]$")
_SITE_NAME = regex.compile(r"(?: [-–—|·•»:]+ |: ).*")
# A constant start that ends in one of these may introduce the value, or be part of it, as in `Lords of`.
_INTRODUCTION = regex.compile(r"(?i)(?:\p{L}+ ){0,2}(?:by|on|of|from|at|in|por|von|par|door|av) ")
# These plainly introduce it.
_CREDIT = regex.compile(r"(?i:.*\b(?:by|por|von|par|door|av) |(?:.* )?(?:\w\w+ed|made|ships|sold) \w+ )|\p{L}+ ")


def cut_up(field: ObservedField) -> list[ObservedField]:
    """The field without its template text; several, if its strings have parts."""
    values, in_list = field.present, bool(field.table.repeat)
    if values and field.read == "@class":
        return [_with_cut(field, Cut(_shared_start(values), _shared_end(values)))]
    if values and field.read not in URL_ATTRIBUTES and (found := _TERM.match(_common_prefix(values))):
        return [_with_cut(field, Cut(found[0]))]
    if field.is_url or field.place.is_embedded or not values:
        return [field]
    label, prefix = _label(field, in_list)
    values = [value.removeprefix(prefix).strip() for value in values]
    cut = Cut(prefix, _suffix(field, values))
    whole = _with_cut(field, cut)
    whole.label = label
    parts = _split(field, whole) if in_list and field.is_text and not field.is_whole and whole.kind == WORDS else []
    return parts or [whole]


def _with_cut(field: ObservedField, cut: Cut) -> ObservedField:
    return (
        field if cut == WHOLE else replace(field, cut=cut, values=[text and cut.apply(text) for text in field.values])
    )


def _common_prefix(values: Sequence[str]) -> str:
    first, last = min(values), max(values)
    return first[: next((at for at, (a, b) in enumerate(zip(first, last, strict=False)) if a != b), len(first))]


def _shared_start(values: Sequence[str]) -> str:
    """The whole words that all values start with."""
    shared = _common_prefix(values)
    return shared[: shared.rfind(" ") + 1]


def _shared_end(values: Sequence[str]) -> str:
    return _shared_start([value[::-1] for value in values])[::-1]


def _label(field: ObservedField, in_list: bool) -> tuple[str, str]:
    """The label that all values start with, and the text to strip."""
    values, term = field.present, field.place.term
    shared = _common_prefix(values)
    if isinstance(term, Text) and term.label and split_label(values[0]):
        shared = values[0]
    elif len(field.distinct) > 2 and not field.place.is_in(("a", "title", *HEADINGS)):
        # A label that nearly all values have, where the others word it differently.
        starts = Counter(value[: len(value) - len(parts[1])] for value in values if (parts := split_label(value)))
        shared = next((start for start, times in starts.items() if times >= USUAL * len(values)), shared)
    parts = split_label(shared)
    if parts and kind_of(values[0]) == WORDS and not field.is_metadata:
        start = shared[: len(shared) - len(parts[1])]
        if not _is_title(field, start, in_list):
            return parts[0], start.rstrip()
    found = _LEADING.match(shared)
    return "", found[0] if found and field.kind != FILLER else _introduction(field, in_list)


def _introduction(field: ObservedField, in_list: bool) -> str:
    start = _shared_start(field.present)
    if len(field.distinct) < 2 or not _INTRODUCTION.fullmatch(start) or _is_title(field, start, in_list):
        return ""
    return start if _CREDIT.fullmatch(start) or _leaves_figures(field.present, start) else ""


def _is_title(field: ObservedField, start: str, in_list: bool) -> bool:
    """Whether the values are names, which keep a start that they happen to share, as the books of a series do."""
    place = field.place
    if not in_list:
        return place.is_in(("h1", "title", "a"))
    own = place.elements[place.row_depth :]
    is_named = any(
        each.tag in ("a", *HEADINGS) or (each.tag in ("td", "th") and each.label.casefold() not in start.casefold())
        for each in own
    )
    is_credit = start.casefold() in ("by ", "posted by ")
    return is_named and not is_credit and not _leaves_figures(field.present, start)


def _leaves_figures(values: Sequence[str], start: str) -> bool:
    return sum(kind_of(value.removeprefix(start).strip()) != WORDS for value in values) >= USUAL * len(values)


def _suffix(field: ObservedField, values: Sequence[str]) -> str:
    shared = _common_prefix([value[::-1] for value in values])[::-1]
    is_page_title = field.is_metadata or field.place.is_in(("title",))
    if is_page_title and len(set(values)) > 1 and (found := _SITE_NAME.search(shared)):
        return found[0]
    if len(set(values)) > 1 and (found := _NEXT_LABEL.search(shared)):
        return found[0]
    ends = Counter(found[0] for value in values if (found := _TRAILING.match(value)))
    return next((end for end, times in ends.items() if times >= USUAL * len(values) and field.kind != FILLER), "")


def _split(field: ObservedField, whole: ObservedField) -> list[ObservedField]:
    values = whole.present
    if len(values) < ITEMS_TO_SPLIT or len(whole.distinct) < DISTINCT_TO_SPLIT or whole.length > LONGEST_SPLIT:
        return []
    delimiters, times = Counter(tuple(_DELIMITER.findall(value)) for value in values).most_common(1)[0]
    if not 0 < len(delimiters) < MOST_PARTS or times < USUAL * len(values):
        return []
    regular = [value for value in values if tuple(_DELIMITER.findall(value)) == delimiters]
    if times < AGREEMENT * len(values):
        return _split_with_gaps(field, whole, regular, delimiters)
    cut = whole.cut._replace(delimiters=delimiters)
    if delimiters[-1] == " (" and all(value.endswith(")") for value in values if " (" in value):
        cut = cut._replace(suffix=")" + cut.suffix)
    return _parts(field, cut, whole.label)


def _parts(field: ObservedField, cut: Cut, label: str) -> list[ObservedField]:
    """Constant words at a part's edges are template too, and the best name for it."""
    delimiters = cut.delimiters
    parts = [_with_cut(field, cut._replace(part=index)).present for index in range(len(delimiters) + 1)]
    starts = [_words(_shared_start(part), part) for part in parts]
    ends = [_words(_shared_end(part), part) for part in parts]
    is_adjacent = all(value.startswith(cut.prefix + starts[0]) for value in field.present)
    cut = cut._replace(
        prefix=cut.prefix + starts[0] * is_adjacent,
        suffix=ends[-1] + cut.suffix,
        delimiters=tuple(end + each + start for end, each, start in zip(ends, delimiters, starts[1:], strict=False)),
    )
    return [
        replace(_with_cut(field, cut._replace(part=index)), label="" if index else label, hint=start or end)
        for index, (start, end) in enumerate(zip(starts, ends, strict=True))
    ]


def _split_with_gaps(
    field: ObservedField, whole: ObservedField, regular: Sequence[str], delimiters: tuple[str, ...]
) -> list[ObservedField]:
    """Some strings lack a part. They are split only if the parts are so unlike that each can be told by its value."""
    cut = whole.cut._replace(delimiters=delimiters)
    profiles = [
        profile_of([Cut(delimiters=delimiters, part=at).apply(text) for text in regular])
        for at in range(len(delimiters) + 1)
    ]
    if len(delimiters) < 2 or len(set(delimiters)) > 1 or any(profile.length > LONGEST_PART for profile in profiles):
        return []
    rows = [place_parts(text, cut, profiles) if text else [""] * len(profiles) for text in field.values]
    if None in rows or any(value.count(delimiters[0]) > len(delimiters) for value in whole.present):
        return []
    columns = zip(*filter(None, rows), strict=True)
    return [replace(field, cut=cut._replace(part=at), values=list(values)) for at, values in enumerate(columns)]


def _words(shared: str, part: Sequence[str]) -> str:
    """Shared words that say what a number is, or that end with a colon; others may be data."""
    rest = [value.replace(shared, "", 1) for value in part]
    is_template = shared.endswith(": ") or all(value[:1].isdigit() for value in rest)
    return (
        shared
        if is_template and kind_of(part[0]) == WORDS and len(set(part)) > 1 and not any(map(str.isdigit, shared))
        else ""
    )
