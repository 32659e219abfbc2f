"""Decides which children of like elements are the same token, by counting over all of them.

Two children are one symbol when their tags and labels agree, and their marks and shapes do not tell them apart.
When in doubt they are: the search can still give one symbol several places, but never joins two.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

from roadrunner.induce.recurring import names_a_part
from roadrunner.page.dom import INLINE, TEXT, looks_generated, text_of
from roadrunner.page.kinds import FILLER, kind_of
from roadrunner.page.regexes import regex
from roadrunner.page.tables import COLUMN, HEADER
from roadrunner.page.tokens import Token
from roadrunner.page.tree import RICH, Node, resemblance

# How alike shapes must be when the marks are the same, when they overlap, and when they say nothing.
SHAPE_WITH_SAME_MARKS = 0.25
SHAPE_WITH_LIKE_MARKS = 0.4
SHAPE_ALONE = 0.6
LIKE_MARKS = 0.5
# Hashes that just the same pages have are one build of the site, if they are this share of those pages' marks.
A_BUILD = 0.15
# Only so many of the largest groups take in others, which keeps grouping linear.
RIVALS = 40
_SUB_HEADING = regex(r"(?i)(?:head(?:ing|er)?|divider|(?:group|section).?(?:title|name))$")


@dataclass
class _Group:
    marks: frozenset[str]
    shape: frozenset[str]
    members: list[tuple[int, int]]  # which string, and where in it
    spots: set[tuple[int, int]] = field(default_factory=set)  # which sequence of tags, and where in it
    nodes: list[Node] = field(default_factory=list)
    places: Counter[int] = field(init=False)

    def __post_init__(self) -> None:
        self.places = Counter(place for place, _ in self.members)

    @cached_property
    def kind(self) -> str:
        """Of its first member's text, if that has any."""
        return kind_of(text_of(self.nodes[0].dom)) if self.nodes[0].strings else ""

    @cached_property
    def is_sub_heading(self) -> bool:
        """Whether its members stand among the items of a list to head some: by their class, or their bold words."""
        first = self.nodes[0]
        if first.strings != 1 or first.tag not in ("li", "p", "div"):
            return False
        is_bold = [child.tag for child in first.children] in (["b"], ["strong"])
        is_worded_so = is_bold and any(names_a_part(text_of(node.dom)) for node in self.nodes[:RIVALS])
        return is_worded_so or any(map(_SUB_HEADING.search, self.marks))

    def takes_turns_with(self, other: "_Group") -> bool:
        """As stripes do. A class that stands once a page, or alone in its parent, names a fact instead."""
        return bool(other.spots) and other.spots <= self.spots and len(self.nodes) > len({n.page for n in self.nodes})

    @property
    def repeats(self) -> bool:
        return len(self.members) > len(self.places)


def accidental_marks(pages: Sequence[Node]) -> frozenset[str]:
    """Marks that say nothing about the template: records' own ids, and hashes from different builds of the site."""
    if len(pages) < 2:
        return frozenset()
    counts = [Counter(mark for node in page.walk() for mark in node.marks) for page in pages]
    total = sum(counts, Counter[str]())
    builds = defaultdict(set)
    for mark in total:
        builds[tuple(mark in own for own in counts)].add(mark)
    hashes = [
        marks
        for having, marks in builds.items()
        if not all(having) and 2 * sum(map(looks_generated, marks)) > len(marks)
        if sum(map(total.__getitem__, marks)) >= A_BUILD * sum(own.total() for own in compress(counts, having))
    ]
    return frozenset(mark for mark, times in total.items() if times == 1).union(*hashes if len(hashes) > 1 else ())


def name_symbols(
    strings: Sequence[Sequence[tuple[Token, Node]]], accidents: frozenset[str], anchors: frozenset[str]
) -> list[list[int]]:
    """A symbol for each item of each string. The nodes of one anchor are one symbol, and `accidents` do not count."""
    families: dict[tuple[object, ...], list[tuple[int, int]]] = defaultdict(list)
    for place, string in enumerate(strings):
        for index, (token, node) in enumerate(string):
            is_header = token.tag == "tr" and node.attributes.get(COLUMN) == HEADER
            anchor = min(anchors.intersection(token.tag + mark for mark in ("", *token.marks)), default="")
            families[anchor, token.tag, token.label, token.after, is_header].append((place, index))
    symbols = [[0] * len(string) for string in strings]
    numbers: dict[tuple[str, ...], int] = {}
    plans = [numbers.setdefault(tuple(token.tag for token, _ in string), len(numbers)) for string in strings]
    count = 0
    for (name, *_), members in families.items():
        groups = [_Group(frozenset(), frozenset(), members)] if name else _split(members, strings, plans, accidents)
        for group in groups:
            for place, index in group.members:
                symbols[place][index] = count
            count += 1
    return symbols


def _split(
    members: list[tuple[int, int]],
    strings: Sequence[Sequence[tuple[Token, Node]]],
    plans: Sequence[int],
    accidents: frozenset[str],
) -> list[_Group]:
    found = [strings[place][index] for place, index in members]
    token = found[0][0]
    if token.label or len(members) == 1:
        return [_Group(frozenset(), frozenset(), members)]
    variants = _variants(members, found, accidents)
    groups = [
        _Group(
            marks,
            shape - accidents,
            own,
            {(plans[place], index) for place, index in own if len(strings[place]) > 1},
            [strings[place][index][1] for place, index in own],
        )
        for (marks, shape), own in variants.items()
    ]
    # Like marks first, so that the second round knows which groups repeat.
    for across_marks in (False, True):
        groups = _merged(groups, across_marks, token.tag, len(strings))
    return groups


def _variants(
    members: list[tuple[int, int]], found: Sequence[tuple[Token, Node]], accidents: frozenset[str]
) -> dict[tuple[frozenset[str], frozenset[str]], list[tuple[int, int]]]:
    """The members by their marks and shape."""
    seen = Counter(mark for token, _ in found for mark in token.marks)
    variants: dict[tuple[frozenset[str], frozenset[str]], list[tuple[int, int]]] = defaultdict(list)
    for member, (token, node) in zip(members, found, strict=True):
        if token.tag == TEXT:
            variants[frozenset(), frozenset((FILLER if token.text == FILLER else TEXT,))].append(member)
        else:
            # A mark seen once names one item, unless it is all that the item has.
            own = frozenset(mark for mark in token.marks if mark not in accidents or not _is_hashed(token.marks))
            marks = frozenset(mark for mark in own if seen[mark] > 1)
            variants[marks or own, node.shape].append(member)
    return variants


def _merged(groups: list[_Group], across_marks: bool, tag: str, places: int) -> list[_Group]:
    merged: list[_Group] = []
    for group in sorted(groups, key=lambda group: -len(group.members)):
        rivals = [each for each in merged if across_marks or each.marks == group.marks][:RIVALS]
        if rivals := [each for each in rivals if _same(each, group, tag, places)]:
            host = max(rivals, key=lambda r: resemblance(r.shape, group.shape) + resemblance(r.marks, group.marks))
            host.members += group.members
            host.spots |= group.spots
            host.nodes += group.nodes
            host.places.update(group.places)
        else:
            merged.append(group)
    return merged


def _is_hashed(marks: frozenset[str]) -> bool:
    return any(map(looks_generated, marks))


def _is_line(shape: frozenset[str]) -> bool:
    """Text with inline markup at most."""
    pairs = [feature.partition(">")[2] for feature in shape if ">" in feature and feature[0].isalpha()]
    return any(feature.endswith(":") for feature in shape) and INLINE.issuperset(pairs)


def _same(a: _Group, b: _Group, tag: str, places: int) -> bool:
    together = any(place in a.places for place in b.places)
    if together and a.is_sub_heading != b.is_sub_heading:
        return False
    if a.marks == b.marks:
        return not together or _same_with_equal_marks(a, b, tag)
    return _same_side_by_side(a, b, tag, places) if together else _same_apart(a, b, tag)


def _same_with_equal_marks(a: _Group, b: _Group, tag: str) -> bool:
    if tag in ("td", "th") or resemblance(a.shape, b.shape) >= SHAPE_WITH_SAME_MARKS:
        return True
    if not b.shape and a.takes_turns_with(b):
        return True  # its value is empty
    if a.marks and a.shape and b.shape and (a.shape <= b.shape or b.shape <= a.shape):
        return True
    return tag not in INLINE and tag != TEXT and _is_line(a.shape) and _is_line(b.shape)


def _same_apart(a: _Group, b: _Group, tag: str) -> bool:
    """For groups with different marks that no sample has both of."""
    # What takes turns in the same spots with the same content differs only in a stripe or a state.
    if a.takes_turns_with(b) and (tag in ("td", "th") or (a.shape == b.shape and a.kind == b.kind != "")):
        return True
    if a.marks and b.marks and (a.marks <= b.marks or b.marks <= a.marks):
        return True
    return _shapes_suffice(a, b) or (_have_like_marks(a, b) and resemblance(a.shape, b.shape) >= SHAPE_WITH_LIKE_MARKS)


def _same_side_by_side(a: _Group, b: _Group, tag: str, places: int) -> bool:
    """For groups with different marks that some sample has both of."""
    repeats = a.repeats or b.repeats
    # Two that each stand once in most samples have a role each.
    if not repeats and 2 * min(len(a.places), len(b.places)) > places and (places > 1 or not _are_rich(a, b)):
        return False
    are_items = _have_like_marks(a, b) if a.marks and b.marks else tag in ("li", "tr", "td", "option")
    return _shapes_suffice(a, b) or (are_items and repeats and resemblance(a.shape, b.shape) >= SHAPE_WITH_LIKE_MARKS)


def _have_like_marks(a: _Group, b: _Group) -> bool:
    return len(a.marks & b.marks) >= LIKE_MARKS * min(len(a.marks), len(b.marks))


def _are_rich(a: _Group, b: _Group) -> bool:
    return min(len(a.shape), len(b.shape)) >= RICH


def _shapes_suffice(a: _Group, b: _Group) -> bool:
    return _are_rich(a, b) and resemblance(a.shape, b.shape) >= SHAPE_ALONE
