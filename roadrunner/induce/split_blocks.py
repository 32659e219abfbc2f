"""Finds the anchors that the samples reach in different ways, so that what is around them can be looked through.

Left as it is, a block that has another parent on some pages would be learnt twice, and a list whose records stand
in several containers, or inside each other, would be learnt as several.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from copy import copy
from statistics import fmean, median
from typing import NamedTuple

from roadrunner.align.anchors import above, lift_nested, looked_through, named_under
from roadrunner.grammar.terms import Element
from roadrunner.page.dom import first_strings, text_of
from roadrunner.page.signs import OTHER_CLASS, OTHER_HEADING
from roadrunner.page.tree import RICH, Node, resemblance

# An anchor is in this share of the samples. In this share of those, a block is reached in just one way.
PRESENT, ONCE = 0.6, 0.9
# The nodes of one anchor have this much of their structure in common, on average.
LIKE_BLOCKS, LIKE_RECORDS = 0.4, 0.6
# A record has so many strings, and a list so many records. Less is a menu or a row of tags, which look all alike.
STRINGS_OF_A_RECORD, RECORDS_OF_A_LIST = 3, 3
# What is looked through is mostly its anchors, by their share of its text. Otherwise it is a block of its own.
MOSTLY = 0.5
# An item of a list only wraps what has this share of its text.
WRAPPED = 0.85
# Samples that are searched, and nodes that are compared. More would say the same.
SAMPLES_SEARCHED, NODES_COMPARED = 200, 30


class Child(NamedTuple):
    """A child of one sample, and where the search put it."""

    sample: int
    seat: Hashable
    is_listed: bool  # the seat is in an iterator
    node: Node


class _Occurrence(NamedTuple):
    child: Child
    node: Node


def split_anchors(children: Sequence[Child], samples: int, accidents: frozenset[str]) -> frozenset[str]:
    """The names of the outermost nodes that are one block or one list, but stand under different children."""
    step = 1 + samples // SAMPLES_SEARCHED
    children = [child for child in children if child.sample % step == 0 and child.node.size]
    marks = _scattered_marks(children) - accidents
    found: dict[str, list[_Occurrence]] = defaultdict(list)
    for child in children if marks else ():
        for name, node in _named(child.node, marks):
            found[name].append(_Occurrence(child, node))
    least = max(min(2, samples), PRESENT * samples / step)
    split = {name: own for name, own in found.items() if _is_split(own, least, accidents)}
    return _mostly_anchors(_outermost(split))


def _scattered_marks(children: Sequence[Child]) -> frozenset[str]:
    """The marks that are found under several seats, or only in the records of a list."""
    seats: dict[str, set[Hashable]] = defaultdict(set)
    for seat, marks, shape in {(each.seat, each.node.marks, each.node.shape) for each in children}:
        for mark in (*marks, *shape):
            if mark[0] in ".#[" or mark.endswith(">h1"):
                seats[mark if mark[0] in ".#[" else "h1"].add(seat)
    listed = {each.seat for each in children if each.is_listed and each.node.strings >= STRINGS_OF_A_RECORD}
    return frozenset(mark for mark, own in seats.items() if len(own) > 1 or own <= listed)


def _outermost(split: Mapping[str, list[_Occurrence]]) -> dict[str, list[_Occurrence]]:
    anchors = {}
    covered: set[int] = set()
    for name in sorted(split, key=lambda name: (-sum(each.node.size for each in split[name]), name)):
        inner = [[id(node) for node in each.node.walk()] for each in split[name]]
        if all(map(covered.isdisjoint, inner)):
            anchors[name] = split[name]
            covered.update(*inner)
    return anchors


def _named(node: Node, marks: frozenset[str], taken: frozenset[str] = frozenset()) -> Iterator[tuple[str, Node]]:
    """The outermost nodes that have each of the marks, with their names."""
    own = (marks & node.marks) - taken
    yield from ((node.tag + mark, node) for mark in own)
    if node.tag == "h1" and "h1" in marks:
        yield "h1", node
    if "h1" in marks or not marks.isdisjoint(node.shape):
        for child in node.children:
            if child.size and child.children:
                yield from _named(child, marks, taken | own)


def _is_split(found: Sequence[_Occurrence], least: float, accidents: frozenset[str]) -> bool:
    by_sample: dict[int, list[_Occurrence]] = defaultdict(list)
    for each in found:
        by_sample[each.child.sample].append(each)
    if len(by_sample) < least:
        return False
    nodes = [each.node for each in found]
    if len({each.child.seat for each in found}) < 2:
        return _are_bundled(found) and _are_records(nodes, accidents)
    if len({node.digest for node in nodes}) == 1 or all(each.node is each.child.node for each in found):
        return False  # it is template, or there is nothing to look through
    # A lone sample cannot show that a list moves, so any of its items in another container is taken as a sign.
    is_unlike = len(by_sample) > 1 and _likeness_across(found, accidents) < LIKE_BLOCKS
    if is_unlike or any(map(_has_suggestions, by_sample.values())) or _are_parts_of_records(found, len(by_sample)):
        return False
    if fmean(len({each.child.seat for each in own}) == 1 for own in by_sample.values()) >= ONCE:
        return True
    is_list = median(map(len, by_sample.values())) >= RECORDS_OF_A_LIST and _are_records(nodes, accidents)
    return is_list and not _have_roles(list(by_sample.values()))


def _are_parts_of_records(found: Sequence[_Occurrence], samples: int) -> bool:
    """Whether many stand alone beside other values. Without their parents, nothing would tell whose those are."""
    inner = [(node, parent) for child, node in found if node is not child.node and (parent := node.dom.parent)]
    counts = Counter(parent.mem_id for _, parent in inner)
    alone = ((node, parent) for node, parent in inner if counts[parent.mem_id] == 1)
    parts = sum(len(first_strings(parent, node.strings + 2)) > node.strings + 1 for node, parent in alone)
    return parts >= RECORDS_OF_A_LIST * samples


def _have_roles(samples: Sequence[Sequence[_Occurrence]]) -> bool:
    """Containers that nearly every sample has side by side have a role each, such as results and recommendations."""
    steady = Counter(seat for own in samples for seat in {each.child.seat for each in own})
    roles = {
        frozenset(mark for mark in child.node.marks if mark[0] != "#") or child.node.marks
        for own in samples
        for child, node in own
        if node is not child.node and child.node.marks and steady[child.seat] >= ONCE * len(samples)
    }
    return len(roles) > 1


def _has_suggestions(found: Sequence[_Occurrence]) -> bool:
    """Whether one sample has them both in a container that calls them suggestions, and in one that does not."""
    containers = {id(child.node): child.node for child, node in found if node is not child.node}.values()
    called = sum(map(_is_called_suggestions, containers))
    return 0 < called < len({id(each.child.node) for each in found})


def _is_called_suggestions(container: Node) -> bool:
    first = next(child for child in container.children if child.size)
    heading = text_of(first.dom) if first.strings == 1 else ""
    return bool(re.search(OTHER_CLASS, " ".join(container.marks)) or re.search(OTHER_HEADING, heading))


def _are_bundled(found: Sequence[_Occurrence]) -> bool:
    """Whether the items of a list are only wrappers of records: most of one, and a few of several."""
    counts = Counter(id(each.child.node) for each in found)
    items = {id(each.child.node): each.child.node for each in found}.values()
    is_all = sum(each.node.size for each in found) >= WRAPPED * sum(item.size for item in items)
    return is_all and PRESENT <= fmean(count == 1 for count in counts.values()) < 1


def _likeness(nodes: Sequence[Node], accidents: frozenset[str]) -> float:
    shapes = [node.shape - accidents for node in nodes[:: 1 + len(nodes) // NODES_COMPARED]]
    return fmean([resemblance(a, b) for at, a in enumerate(shapes) for b in shapes[:at]] or [1])


def _likeness_across(found: Sequence[_Occurrence], accidents: frozenset[str]) -> float:
    """Of the nodes that are reached in the usual way with the others, however few those are."""
    [(usual, _)] = Counter(each.child.seat for each in found).most_common(1)
    sides = [[each.node for each in found if (each.child.seat == usual) == side] for side in (True, False)]
    ours, theirs = ([node.shape - accidents for node in side[:: 1 + len(side) // NODES_COMPARED]] for side in sides)
    return fmean(resemblance(a, b) for a in ours for b in theirs)


def _are_records(nodes: Sequence[Node], accidents: frozenset[str]) -> bool:
    is_rich = median(node.strings for node in nodes) >= STRINGS_OF_A_RECORD
    return is_rich and median(len(node.shape) for node in nodes) >= RICH and _likeness(nodes, accidents) >= LIKE_RECORDS


def _mostly_anchors(anchors: Mapping[str, Sequence[_Occurrence]]) -> frozenset[str]:
    held: Counter[int] = Counter()
    for own in anchors.values():
        for child, node in own:
            held[id(child.node)] += node.size
    holders = {name: {id(child.node): child.node.size for child, _ in own} for name, own in anchors.items()}
    return frozenset(
        name
        for name, sizes in holders.items()
        if fmean([held[key] >= MOSTLY * size for key, size in sizes.items()], list(sizes.values())) >= MOSTLY
    )


def nested_records(parents: Sequence[Node], accidents: frozenset[str]) -> str:
    """The name of the children that hold more of their own kind beside their own strings, if there are such."""
    names = Counter(
        child.tag + mark
        for parent in parents[:SAMPLES_SEARCHED]
        for child in parent.children
        if child.strings >= 2 * STRINGS_OF_A_RECORD
        for mark in (child.marks & child.shape if child.marks else [""] * (child.tag in ("li", "article")))
    )
    for name in sorted(names, key=lambda name: (-names[name], name)):
        if _are_threads([_own_strings(parent, name) for parent in parents[:SAMPLES_SEARCHED]], accidents):
            return name
    return ""


def _are_threads(threads: Sequence[list[tuple[Node, int]]], accidents: frozenset[str]) -> bool:
    records = [record for thread in threads for record in thread]
    holders = sum(own < node.strings for node, own in records)
    if holders < 2 or fmean(own >= STRINGS_OF_A_RECORD for _, own in records) < ONCE:
        return False
    nodes = [node for node, _ in records]
    starts = Counter(next((c.tag, c.marks) for c in node.children if c.size) for node in nodes if node.size)
    # Boxes inside boxes that are as many on every page are layout, unless they are all built the same.
    is_fixed = len(threads) > 1 and len(set(map(len, threads))) == 1
    start_alike = max(starts.values(), default=0) >= (1 if is_fixed else PRESENT) * len(nodes)
    return start_alike and _are_records(nodes, accidents) and not any(map(_is_container, nodes))


def _is_container(node: Node) -> bool:
    parts = [child for child in node.children if child.strings]
    are_alike = len({(part.tag, part.marks) for part in parts}) == 1
    return len(parts) > 1 and are_alike and all(part.strings >= STRINGS_OF_A_RECORD for part in parts)


def _own_strings(parent: Node, name: str) -> list[tuple[Node, int]]:
    """Each named node under the parent, with the number of its strings that are in no other."""
    records: list[tuple[Node, int]] = []
    tag = re.split(r"[.#\[]", name, maxsplit=1)[0]
    mark = name.removeprefix(tag)

    def strings_in_named(node: Node) -> int:
        inner = sum(map(strings_in_named, node.children)) if not mark or mark in node.shape else 0
        if node is parent or node.tag != tag or (mark and mark not in node.marks):
            return inner
        records.append((node, node.strings - inner))
        return node.strings

    strings_in_named(parent)
    return records


def lifted(node: Node, name: str) -> Node:
    """The node after its nested records were lifted out, which changes the page itself."""
    if not name:
        return node
    lift_nested(node.dom, name)
    return Node(node.dom, node.page, node.depth)


def with_anchors(node: Node, anchors: frozenset[str]) -> Node:
    return _opened(node, above(node.dom, named_under(node.dom, anchors))) if anchors else node


def as_read_by(element: Element, node: Node) -> Node:
    """The node with the children that the element's slots stand for."""
    node = lifted(node.repaired(element.repairs), element.nested)
    return _opened(node, looked_through(element, node.dom))


def _opened(node: Node, holders: Collection[int]) -> Node:
    flat, stack = [], list(node.children)[::-1]
    while stack:
        if (child := stack.pop()).dom.mem_id in holders:
            stack += child.children[::-1]
        else:
            flat.append(child)
    node = copy(node)
    node.children = flat
    return node
