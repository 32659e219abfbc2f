"""Looks further for slots that the children of their element did not fill. Ordinary pages never come here.

First inside the children themselves, which may be wrappers that the samples did not have. Then, for anchors,
anywhere near: in what had no place higher up, or around the element that lacks them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from roadrunner.align.anchors import css_for
from roadrunner.align.automaton import MISSING
from roadrunner.align.likeness import PLAIN, RIVALRY, Likeness, is_exact, tag_of
from roadrunner.align.placement import Placement, Question
from roadrunner.align.placer import Placer
from roadrunner.grammar.places import Place, places_of
from roadrunner.grammar.terms import Element, Option, Terms, Text, inside, slots_of, walk
from roadrunner.page.dom import MARGINS, OPAQUE, TEXT, Dom, children
from roadrunner.page.kinds import FILLER
from roadrunner.page.tokens import UNKNOWN_LABEL, Token
from roadrunner.page.tree import RICH

# What a match inside a wrapper costs: just more than a plain optional slot is worth, as any badge holds a plain span.
INSIDE_A_WRAPPER = 260
# Wrappers inside each other that are looked through at once.
LAYERS = 4
# An anchor is found from these points on. Each level between it and its place costs so many, unless it has an id.
FOUND, A_LEVEL = 250, 75
# A list goes on in a second container this many levels up, as in a second table. Further off it is another list.
LIST_REACH = 2
# A labelled fact may move to another block that meets its own this many levels up.
FACT_REACH = 4
_NO_WRAPPERS = OPAQUE | {"head", "body"}


class Suspects(NamedTuple):
    """The children that may be added wrappers, and the slots that they may hide."""

    children: list[tuple[int, int | None, int]]  # each with the position that it has, and the points for that
    bonuses: dict[int, int]  # for each position that has room, what filling it saves


def suspects_in(placer: Placer, placement: Placement, tokens: Sequence[Token]) -> Suspects | None:
    steps, missing = placement.steps, [*placement.missing, *(at for _, at in placement.stand_ins)]
    outside = {index: placer.exact(placement.items[index].token).get(step.position, 0) for index, step in steps.items()}
    filled = {steps[index].position for index, points in outside.items() if points >= PLAIN}
    bonuses = {
        at: MISSING * (at in missing)
        for at, repeats in enumerate(placer.automaton.repeats)
        if repeats or at not in filled
    }
    found = [
        suspect
        for index in range(len(placement.items))
        if outside.get(index, 0) < PLAIN + RIVALRY * bool(missing) or placement.items[index].token.tag == TEXT
        for suspect in _suspects_of(placement, index, tokens, bool(missing))
    ]
    return Suspects(found, bonuses) if found and bonuses else None


def _suspects_of(
    placement: Placement, index: int, tokens: Sequence[Token], lacks_something: bool
) -> list[tuple[int, int | None, int]]:
    """An item itself, or the elements that melted into it."""
    (token, start, stop), step, gains = placement.items[index], placement.steps.get(index), placement.gains[index]
    if token.tag == TEXT:
        melted = range(start, stop) if lacks_something or not step else ()
        return [(child, None, 0) for child in melted if tokens[child].tag != TEXT]
    if token.tag in _NO_WRAPPERS or tokens[start].label == UNKNOWN_LABEL or (token.tag in MARGINS and not step):
        return []
    at = step.position if step else max(gains, key=gains.__getitem__, default=None)
    return [(start, None, 0) if at is None or (index, at) in placement.stand_ins else (start, at, gains[at])]


def wrappers_among(placer: Placer, nodes: Sequence[Dom], suspects: Suspects) -> set[int]:
    """The places in memory of the suspects, and the layers in them, whose children are better matches than they."""
    wrappers: set[int] = set()
    for child, position, points in suspects.children:
        layers, inner = list[int](), [nodes[child]]
        while len(inner) == 1 and inner[0].is_element_node and len(layers) < LAYERS:
            layers.append(inner[0].mem_id)
            inner = children(inner[0])
            gained, kept = _worth(placer, inner, suspects.bonuses, position)
            if gained and gained + kept > points:
                wrappers.update(layers)
                points = gained + kept
    return wrappers


def _worth(placer: Placer, nodes: Sequence[Dom], bonuses: dict[int, int], own: int | None) -> tuple[int, int]:
    """What the nodes would add in the slots that have room, and what they would keep of their wrapper's own slot."""
    best: dict[tuple[int, int], int] = defaultdict(int)
    kept = 0
    for index, node in enumerate(nodes):
        token = placer.token(node)
        options = {} if token.text == FILLER or (token.tag == TEXT and not token.text) else placer.alike(token)
        reach = {at: points + placer.likeness.most_inside(placer.slots[at]) for at, points in options.items()}
        options = {
            at: points
            for at, points in options.items()
            if at == own or (at in bonuses and reach[at] + bonuses[at] > INSIDE_A_WRAPPER)
            if points >= _points_where_it_is(placer, token, own)
        }
        if options:
            answer = placer.answer(nodes, Question(index, index + 1 if token.tag == TEXT else 0, tuple(options)))
            gains = {at: options[at] + points for at, points in zip(options, answer, strict=True)}
            at = max(gains, key=lambda at: gains[at] + bonuses.get(at, 0))
            is_record = placer.automaton.repeats[at] and at in bonuses
            if at == own and not is_record:
                kept = max(kept, gains[at])
            else:
                key = (at, index * bool(is_record))
                best[key] = max(best[key], gains[at] + bonuses[at] - INSIDE_A_WRAPPER)
    return sum(best.values()), kept


def _points_where_it_is(placer: Placer, token: Token, own: int | None) -> int:
    """What a node is worth as a child of its parent's slot. A list of records is no wrapper around more lists."""
    inner = () if own is None else slots_of(inside(placer.slots[own]))
    return max((placer.likeness.outside(token, slot) for slot in inner if is_exact(token, slot)), default=0)


class Anchor(NamedTuple):
    slot: Element
    place: Place
    css: str
    repeats: tuple[int, ...]  # the iterators between it and the element that looks for it. With any, it is a record
    levels: int  # the elements between them


class Search(NamedTuple):
    found: list[tuple[Anchor, Dom]]  # in page order
    tied: list[Element]  # slots that two nodes are equally like


class Anchors:
    """The slots of a grammar that can be known out of their place: no other in their record or page is like them."""

    def __init__(self, root: Element, likeness: Likeness) -> None:
        self._root, self._likeness = root, likeness
        self._records: dict[int, Anchor | None] = {}

    @cached_property
    def places(self) -> dict[int, Place]:
        return places_of(self._root)

    @cached_property
    def _by_name(self) -> dict[str, list[Place]]:
        by_name = defaultdict(list)
        for place in self.places.values():
            if isinstance(term := place.term, Element):
                for mark in ("", *term.marks, *term.variants):
                    by_name[term.tag + mark].append(place)
        return by_name

    def under(self, element: Element, among: Iterable[int]) -> list[Anchor]:
        """The anchors among these slots that are in the same record as `element` and below it, or records there."""
        home = self.places[element.id]
        places = (place for identifier in sorted(among) if (place := self.places.get(identifier)))
        return [anchor for place in places if place.is_under(element) and (anchor := self._anchor(place, home))]

    def labels_beside(self, element: Element) -> dict[tuple[str, str], Element]:
        """By tag and label, the facts in the blocks like this one. Each comes as its block with that fact alone."""
        facts: dict[tuple[str, str], Element] = {}
        for block in blocks_beside(self.places[element.id], self.places):
            slots = list(slots_of(block.content))
            for head in (slot for slot in slots if slot.label):
                own = tuple(Option((slot,)) for slot in slots if head.label in (slot.label, slot.after))
                facts.setdefault((tag_of(head), head.label), replace(block, content=own))
        return facts

    def as_record(self, slot: Element) -> Anchor | None:
        if slot.id not in self._records:
            place = self.places[slot.id]
            self._records[slot.id] = self._anchor(place, self.places[place.ancestors[-1].id])
        return self._records[slot.id]

    def _anchor(self, place: Place, home: Place) -> Anchor | None:
        slot, repeats = place.term, place.repeats[len(home.repeats) :]
        if not isinstance(slot, Element) or slot.label or slot.after:
            return None
        if repeats:
            is_known = self._is_unique(slot, home) or len(self._likeness.content(slot).must) >= RICH
            is_anchor = is_known and _is_whole_record(slot, inside(self.places[repeats[-1]].term))
        else:
            is_anchor = self._is_unique(slot, home)
        levels = len(place.ancestors) - len(home.elements)
        return Anchor(slot, place, css_for(slot.tag, slot.marks), repeats, levels) if is_anchor else None

    def _is_unique(self, slot: Element, home: Place) -> bool:
        """Whether no other slot in the same record or page has its tag and marks."""
        return bool(slot.marks or slot.tag == "h1") and not any(
            isinstance(other.term, Element) and slot.marks <= other.term.marks | other.term.variants
            for other in self._by_name[slot.tag + min(slot.marks, default="")]
            if other.term.id != slot.id and other.repeats[: len(home.repeats)] == home.repeats
        )

    def find(self, anchors: Sequence[Anchor], regions: Sequence[Dom], around: Dom | None = None) -> Search:
        """A record takes all the nodes that are like it, and another anchor the one that is most so.

        `around` is the element that lacks the anchors, if the regions are not its children.
        """
        css = ",".join(dict.fromkeys(each.css for each in anchors))
        way = [] if around is None else [node.mem_id for node in (around, *_ancestors(around))]
        nodes = {node.mem_id: node for region in regions for node in region.css(css)}.values()
        matches = [match for node in nodes if (match := self._match(node, anchors, way))]
        # Records inside a record are found when that one is read.
        records = {node.mem_id for node in _outermost([node for anchor, node, _ in matches if anchor.repeats])}
        return _winners([match for match in matches if not match[0].repeats or match[1].mem_id in records])

    def _match(self, node: Dom, anchors: Sequence[Anchor], way: list[int]) -> tuple[Anchor, Dom, int] | None:
        """The anchor that a node is most like, with its points. `way` leads up from where the anchor belongs."""
        token = Token(node.tag or "", self._likeness.marks_of(node.attributes))
        own = [each for each in anchors if each.slot.tag == token.tag and each.slot.marks <= token.marks]
        if not own or _is_in_margin(node, own[0].place):
            return None
        traits = self._likeness.traits(children(node))
        up = next((way.index(outer.mem_id) for outer in _ancestors(node) if outer.mem_id in way), 0)
        points = [self._likeness.outside(token, each.slot) + self._likeness.inside(traits, each.slot) for each in own]
        anchor = own[points.index(max(points))]
        is_global = anchor.slot.tag == "h1" or any(mark[0] == "#" for mark in anchor.slot.marks)
        total = max(points) - A_LEVEL * (anchor.levels + up) * (not is_global)
        return (anchor, node, total) if total >= FOUND else None


def _is_whole_record(slot: Element, body: Terms) -> bool:
    """Whether one turn of a list is this element, apart from spacers and what only some turns have."""
    required = [term for term in body if isinstance(term, Element)]
    with_text = [each for each in required if any(isinstance(t, Text) and t.kind != FILLER for t in walk(each))]
    if with_text or required == [slot]:
        return [slot] in (with_text, required)
    return max(slots_of(body), key=lambda each: sum(1 for _ in walk(each))) is slot


def blocks_beside(home: Place, places: dict[int, Place]) -> Iterator[Element]:
    """The other elements of the same record that hold labelled facts, and are near."""
    if not isinstance(home.term, Element) or not home.ancestors:
        return
    around = home.ancestors[max(0, len(home.ancestors) - FACT_REACH)]
    for place in places.values():
        block = place.term
        is_like = isinstance(block, Element) and place.repeats == home.repeats
        if is_like and place is not home and place.is_under(around) and any(s.label for s in slots_of(inside(block))):
            assert isinstance(block, Element)
            yield block


def _is_in_margin(node: Dom, place: Place) -> bool:
    """What a margin holds is about something else, however like the data it is, unless the data was in one too."""
    return any(outer.tag in MARGINS and not place.is_in((outer.tag,)) for outer in _ancestors(node))


def _winners(matches: Sequence[tuple[Anchor, Dom, int]]) -> Search:
    search = Search([], [])
    taken: set[int] = set()
    points: dict[int, list[int]] = defaultdict(list)
    for anchor, _, total in matches:
        points[anchor.slot.id].append(total)
    for anchor, node, total in matches:
        rivals = points[anchor.slot.id]
        is_inside_found = any(element.id in taken for element in anchor.place.ancestors)
        if is_inside_found or (not anchor.repeats and total < max(rivals)):
            continue
        if anchor.repeats or rivals.count(total) == 1:
            search.found.append((anchor, node))
            taken.add(anchor.slot.id)
        elif anchor.slot not in search.tied:
            search.tied.append(anchor.slot)
    return search


def _outermost(nodes: Sequence[Dom]) -> list[Dom]:
    """Of nodes in page order, those that are in no other."""
    kept: list[Dom] = []
    for node in nodes:
        if not kept or all(outer.mem_id != kept[-1].mem_id for outer in _ancestors(node)):
            kept.append(node)
    return kept


def _ancestors(node: Dom) -> Iterator[Dom]:
    outer = node.parent
    while outer is not None:
        yield outer
        outer = outer.parent
