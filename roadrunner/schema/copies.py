"""Each value once: joins fields that are alternatives of one another, and marks those that repeat another."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import regex

from roadrunner.grammar.terms import Text
from roadrunner.schema.candidates import Candidate
from roadrunner.schema.names import CLASS, HINT, LABEL, LONG_TEXT
from roadrunner.schema.worth import TOLERATED

# Fields may differ in a few rows and still be the same.
SAME_ROWS = 0.95
# Long texts are the same when this share of their words is.
SAME_WORDS = 0.95
# Alternatives with different names stand this close, in elements below the one that they share.
NEIGHBOURLY = 2
_WORD = regex.compile(r"\p{N}+|[\p{L}\p{M}]+")


def join_alternatives(fields: Sequence[Candidate]) -> list[Candidate]:
    """A name that is a link on some pages and plain text on others is one field."""
    joined: list[Candidate] = []
    for field in fields:
        peers = [i for i, other in enumerate(joined) if other.filled < 1 and other.read == field.read]
        last = next((other for other in reversed(joined) if other.read == field.read), None)
        for index in reversed(peers if field.filled < 1 and not field.is_metadata else []):
            other = joined[index]
            if _are_alternatives(other, field, other is last):
                lead = other if other.filled >= field.filled else field
                values = [a or b for a, b in zip(other.values, field.values, strict=True)]
                cut = other.cut if any(other.cut) else field.cut
                joined[index] = replace(lead, sources=other.sources + field.sources, values=values, cut=cut)
                break
        else:
            joined.append(field)
    return joined


def _are_alternatives(a: Candidate, b: Candidate, adjacent: bool) -> bool:
    if a.label.casefold() != b.label.casefold() or a.kind != b.kind or a.cut.delimiters or b.cut.delimiters:
        return False
    if (a.cut != b.cut and any(a.cut) and any(b.cut)) or any(x and y for x, y in zip(a.values, b.values, strict=True)):
        return False
    if a.names[0] == b.names[0] and min(a.evidence, b.evidence) >= CLASS:
        return True
    if a.is_url and a.read != "@href" and adjacent and a.filled + b.filled >= SAME_ROWS:
        return True  # one picture, framed in two ways
    shared = a.place.shared_depth(b.place)
    below = [field.place.elements[shared:] for field in (a, b)]
    if not adjacent or max(map(len, below)) > NEIGHBOURLY or shared <= a.place.row_depth:
        return False
    if min(a.evidence, b.evidence) >= CLASS and a.evidence < LABEL:
        return False
    unmarked = not all(any(element.marks for element in elements) for elements in below)
    return unmarked and a.filled + b.filled >= SAME_ROWS


@lru_cache(maxsize=4096)
def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold())) or (text,)


def mark_duplicates(fields: Sequence[Candidate]) -> None:
    """Of fields that always agree, the one of most worth stays, with the best of their names."""
    kept: list[Candidate] = []
    for field in sorted(fields, key=lambda field: (field.is_metadata or field.worth < TOLERATED, -field.worth)):
        original = next((other for other in kept if _repeats(field, other)), None)
        if original is None:
            for other in [other for other in kept if _repeats(other, field)]:
                # The lesser field is the fuller one: the whole of a title that is shown cut short.
                _absorb(field, other)
                kept.remove(other)
            kept.append(field)
        else:
            _absorb(original, field)
    visible = [field for field in kept if field.is_text and field.worth > 0 and not field.place.is_in(("title",))]
    for field in kept:
        if (
            field.length < LONG_TEXT * 2
            and not field.is_url
            and field not in visible
            and (field.is_metadata or field.place.is_in(("title",)))
        ):
            field.duplicate = _is_made_of(field, visible)


def _absorb(original: Candidate, copy: Candidate) -> None:
    copy.duplicate = True
    original.worth = max(original.worth, copy.worth)
    better = copy.evidence > original.evidence and (original.evidence < CLASS or copy.evidence == LABEL)
    original.is_heading |= copy.is_heading
    if original.place.is_in(("h1",)) or (original.is_heading and original.is_text and copy.place.is_in(("title",))):
        return
    if copy.is_text > original.is_text or (better and (copy.is_text or copy.is_metadata) and not copy.is_url):
        original.names, original.evidence, original.label = copy.names, copy.evidence, copy.label
    elif copy.is_text and "title" in copy.names[:1] and original.evidence < LABEL:
        original.names = ["title", *original.names]


def _repeats(field: Candidate, other: Candidate) -> bool:
    if (field.is_url != other.is_url and field.is_text == other.is_text) or len(field.present) > len(
        other.present
    ) / SAME_ROWS:
        return False
    if field.label and field.label.casefold() != other.label.casefold() and len(field.distinct) < 3:
        return False  # two labelled values that agree in so few ways agree by chance
    if (
        min(field.evidence, other.evidence) >= HINT
        and field.names[0] != other.names[0]
        and field.kind == "number"
        and len(field.distinct) < 3
    ):
        return False
    if isinstance(field.place.term, Text) and field.place.literal and field.values != other.values:
        return False
    allowed = int((1 - SAME_ROWS) * len(field.present))
    for value, original in zip(field.values, other.values, strict=True):
        if value and value != original and not _says_no_more(value, original, field.is_url or other.is_url):
            allowed -= 1
            if allowed < 0:
                return False
    return True


def _says_no_more(value: str, original: str, is_url: bool) -> bool:
    if is_url or not original:
        return bool(original) and value.partition("#")[0] == original and "#" not in original
    if value.endswith(("...", "…")) and original.startswith(value.rstrip(". …")):
        return True
    if not SAME_WORDS / 2 < len(value) / len(original) < 2 / SAME_WORDS:
        return False
    a, b = _words(value), _words(original)
    if a == b:
        return not any(map(str.isdigit, value)) or value.count("-") == original.count("-") or len(a) > 1
    return len(a) > 1 / (1 - SAME_WORDS) and 2 * (Counter(a) & Counter(b)).total() >= SAME_WORDS * (len(a) + len(b))


def _is_made_of(field: Candidate, visible: Sequence[Candidate]) -> bool:
    """Whether a value only strings together visible values and constant words."""
    constant = set.intersection(*(set(_words(value)) for value in field.present))
    for row, value in enumerate(field.values):
        own = set(_words(value)) if value else set()
        parts = [words for other in visible if other.values[row] and own.issuperset(words := _words(other.values[row]))]
        if own - constant.union(*parts):
            return False
    return True
