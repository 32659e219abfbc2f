"""Each value once: joins the slots that are one field, and finds the fields that repeat one another."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import combinations

from roadrunner.page.kinds import WORDS
from roadrunner.page.words import words_in
from roadrunner.schema.candidates import Candidate
from roadrunner.schema.captions import Captions
from roadrunner.schema.scoring import Features, Weights, score
from roadrunner.schema.vocabulary import DATA_WORDS
from roadrunner.schema.worth import own_words

# Fields may differ in a few rows and still be the same.
SAME_ROWS = 0.95
# Fields with fewer different values than this may agree by chance.
TELLING = 3
# Values that are the same, or one the other cut short, start with this many equal letters and digits.
START = 6
# Slots that are one field stand no further apart than this many others, unless they share a mark or a label.
NEIGHBOURS = 3


def alternatives(fields: Sequence[Candidate], captions: Captions) -> Iterator[tuple[Candidate, Candidate, Features]]:
    """The pairs that are never filled together and could be read as one field, with the evidence that they are."""
    groups = defaultdict(list)
    for field in fields:
        if not field.is_metadata and not field.cut.delimiters:
            groups["" if field.is_text else field.is_url and field.read == "@href", field.is_url].append(field)
    rows = {field: sum(1 << row for row, value in enumerate(field.values) if value) for field in fields}
    marks = {f: {m for e in captions.around(f.place) for m in (*e.marks, e.tag * (e.tag == "h1")) if m} for f in fields}
    for group in groups.values():
        for (i, a), (j, b) in combinations([pair for pair in enumerate(group) if pair[1].filled < 1], 2):
            labels = {a.label.casefold(), b.label.casefold()}
            if rows[a] & rows[b] or len(labels - {""}) > 1 or (a.cut != b.cut and any(a.cut) and any(b.cut)):
                continue
            same_label, same_marks = labels != {""} and len(labels) == 1, _overlap(marks[a], marks[b])
            if (j - i > NEIGHBOURS and not same_label and not same_marks) or a.is_embedded != b.is_embedded:
                continue
            depth = a.place.shared_depth(b.place)
            below = [field.place.elements[depth:] for field in (a, b)]
            known = [own_words(field, captions) & DATA_WORDS for field in (a, b)]
            yield (
                a,
                b,
                {
                    "any pair": 1,
                    "same label": same_label,
                    "only one has a label": len(labels) > 1,
                    "same marks": same_marks,
                    "other marks": bool(marks[a] and marks[b]) and not same_marks,
                    "same marks on the way": _overlap(*({(e.tag, e.marks) for e in way} for way in below)),
                    "same telling words": _overlap(*known),
                    "other telling words": all(known) and not _overlap(*known),
                    "side by side": j - i == 1,
                    "in one small element": max(map(len, below)) <= 2 and depth > a.place.row_depth,
                    "fill the column together": (a.filled + b.filled) ** 2,
                    "neighbours of one kind, and each record has one": j - i == 1
                    and (a.kind, a.cut) == (b.kind, b.cut)
                    and a.filled + b.filled >= SAME_ROWS
                    and min(len(a.distinct), len(b.distinct)) >= TELLING,
                    "apart in many rows": min(1.0, math.log1p(len(a.present) * b.filled) / 2),
                    "same special kind": a.kind == b.kind != WORDS,
                    "other kinds": a.kind != b.kind,
                    "other lengths": min(2.0, abs(math.log(a.length / b.length))),
                    "shared values": not a.distinct.isdisjoint(b.distinct),
                    "one is constant": any(not f.varies and len(f.present) > 1 for f in (a, b)),
                    "other attributes": a.read != b.read and not a.is_text and not a.is_url,
                },
            )


def _overlap(a: Set[object], b: Set[object]) -> float:
    return len(a & b) / max(1, len(a | b))


def joined(fields: Sequence[Candidate], captions: Captions, weights: Weights) -> list[Candidate]:
    """A name that is a link on some pages and plain text on others is one field. The surest pairs join first."""
    pairs = [
        (points, a, b) for a, b, features in alternatives(fields, captions) if (points := score(features, weights)) > 0
    ]
    groups = {field: [field] for field in fields}
    for _, a, b in sorted(pairs, key=lambda pair: -pair[0]):
        both = sorted({*groups[a], *groups[b]}, key=fields.index)
        is_apart = all(sum(map(bool, row)) < 2 for row in zip(*(field.values for field in both), strict=True))
        cuts, labels = {f.cut for f in both if any(f.cut)}, {f.label.casefold() for f in both if f.label}
        if is_apart and len(cuts) < 2 and len(labels) < 2:
            groups.update(dict.fromkeys(both, both))
    return [_as_one(group) for field, group in groups.items() if field is group[0]]


def _as_one(group: list[Candidate]) -> Candidate:
    if len(group) == 1:
        return group[0]
    group = sorted(group, key=lambda field: -field.filled)
    return replace(
        group[0],
        sources=tuple(source for field in group for source in field.sources),
        values=list(map("".join, zip(*(field.values for field in group), strict=True))),
        cut=next((field.cut for field in group if any(field.cut)), group[0].cut),
        label=next((field.label for field in group if field.label), ""),
    )


def find_twins(fields: Sequence[Candidate]) -> None:
    """Gives each field the group of those that say the same, and marks those that say less than another of it."""
    starts: dict[int, dict[str, list[Candidate]]] = {}
    for field in fields:
        field.twins = [field]
    for field in (field for field in fields if field.present):
        row = field.values.index(field.present[0])
        if row not in starts:
            starts[row] = defaultdict(list)
            for other in fields:
                starts[row][_start(other.values[row])].append(other)
        for other in starts[row][_start(field.present[0])]:
            if other.twins is field.twins or not _repeats(field, other):
                continue
            is_mutual = _repeats(other, field)
            field.is_copy |= not is_mutual
            # A sparse field may repeat two others that have little else in common.
            if is_mutual or len(field.twins) == 1:
                other.twins += field.twins
                for twin in field.twins:
                    twin.twins = other.twins


def _start(value: str) -> str:
    return "".join(words_in(value[: 8 * START]))[:START]


def _repeats(field: Candidate, other: Candidate) -> bool:
    """Whether a field says nothing that the other does not."""
    if len(field.present) > len(other.present) / SAME_ROWS:
        return False
    is_figure = field.length < 2 * TELLING and field.present[0][0].isdigit()
    is_other = field.label.casefold() != other.label.casefold() and field.label and (other.label or other.is_visible)
    if len(field.distinct) < TELLING and (
        is_other or (is_figure and field.is_metadata == other.is_metadata and field.is_text == other.is_text)
    ):
        return False
    allowed = int((1 - SAME_ROWS) * len(field.present))
    for value, original in zip(field.values, other.values, strict=True):
        allowed -= (
            bool(value) and value != original and not _says_no_more(value, original, field.is_url or other.is_url)
        )
        if allowed < 0:
            return False
    return True


def _says_no_more(value: str, original: str, is_url: bool) -> bool:
    if is_url or not original:
        return value.partition("#")[0] == original
    if value.endswith(("...", "…")) and original.startswith(value.rstrip(". …")):
        return True
    is_near = len(value) < 2 * len(original) < 4 * len(value) and value.startswith("-") == original.startswith("-")
    return is_near and words_in(value) == words_in(original) != ()
