"""The grammar as a tree of positions. Each element's content is a word automaton over its children's positions.

A position is *free* if no node of another position passes its test, so that it is known wherever it stands. The
others are told by what may stand before and after them, and failing that by what they hold.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, product

from roadrunner.grammar.terms import Element, Option, Slot, Terms, Text, are_builds, inside, slots_of, walk
from roadrunner.logic.nodes import NOT, lead_label, mark_label, spelled
from roadrunner.page.dom import INLINE, looks_generated
from roadrunner.page.kinds import FILLER

# Before a label, this says that some node further down has it.
HOLDS = "holds_"


@dataclass(eq=False)
class Position:
    """One place where a slot stands. A slot has several where it changes places, or records have several builds."""

    slot: Slot
    name: str
    test: list[str]
    home: "Content | None" = None  # without one, its test finds it anywhere on the page
    repeats: tuple[int, ...] = ()  # the iterators around it in its home
    must: list[str] = field(default_factory=list)  # the labels of all its nodes, those most likely to last first
    may: set[str] = field(default_factory=set)  # and of some
    follow: dict["Position", tuple[int, ...]] = field(default_factory=dict)  # each with the iterators that turn there
    precede: list["Position"] = field(default_factory=list)

    @cached_property
    def content(self) -> "Content":
        return Content(self)

    def find(self, term: int) -> Iterator["Position"]:
        """The positions here or further down of a slot, or of the slots of an iterator's body."""
        if term in (self.slot.id, *self.repeats):
            yield self
        elif any(not isinstance(each, Option) and each.id == term for each in walk(self.slot)):
            yield from (found for child in self.content.positions for found in child.find(term))

    def way(self) -> Iterator[tuple["Content", "Position"]]:
        """Itself and the positions around it, each with its home."""
        if self.home:
            yield self.home, self
            yield from self.home.owner.way()

    def may_pass(self, test: Iterable[str]) -> bool:
        return all(each[len(NOT) :] not in self.must if each.startswith(NOT) else each in self.may for each in test)

    def exclude(self, rival: "Position") -> None:
        """Adds a label that the rival's nodes fail, if there is one."""
        if rival.may_pass(self.test):
            options = [*self.must, *(NOT + each for each in rival.must if each not in self.may)]
            self.test += [each for each in options if not rival.may_pass([each])][:1]

    def look_inside(self) -> bool:
        """Adds the labels of what it holds, if it is an element."""
        if isinstance(self.slot, Element) and HOLDS not in self.may:
            self.must += [HOLDS + label for label in _held(self.slot.content) if label != "filler"]
            self.may |= {HOLDS + label for label in ("", *_may_hold(self.slot))}
        return isinstance(self.slot, Element)


def labels_of(slot: Slot) -> list[str]:
    """Those that every node in the slot has."""
    lead = [lead_label(slot.label)] * bool(slot.label)
    if isinstance(slot, Text):
        says = [spelled("says", slot.literal)] if slot.literal else []
        return ["string", *lead, *(["filler"] if slot.kind == FILLER else says)]
    marks = sorted(slot.marks, key=lambda mark: (looks_generated(mark), "0" in mark, mark[0] == ".", mark))
    return [spelled("label", slot.tag), *lead, *map(mark_label, marks)]


def _held(terms: Terms) -> Iterator[str]:
    """The labels that some node under an element always has."""
    for term in terms:
        if isinstance(term, Slot):
            yield from labels_of(term)
        if not isinstance(term, Option):
            yield from _held(inside(term))


def _names(element: Element, marks: Iterable[str]) -> list[str]:
    return [spelled("is", element.tag + mark) for mark in ("", *marks)]


def _may_hold(element: Element) -> Iterator[str]:
    """The labels that a node under an element may have."""
    for term in walk(element):
        if isinstance(term, Slot) and term is not element:
            yield from labels_of(term)
        if isinstance(term, Element):
            yield from map(mark_label, term.variants)
            yield from (spelled("label", tag) for tag in INLINE if term.flow != "none")


class Content:
    def __init__(self, owner: Position) -> None:
        assert isinstance(owner.slot, Element)
        self.owner, self.element, self.positions = owner, owner.slot, list[Position]()
        self.uses: Counter[int] = owner.home.uses if owner.home else Counter()  # of each slot, in the whole tree
        self.anchors = [spelled("is", name) for name in sorted(self.element.anchors)]
        # It stands before the first child and after the last.
        self.edge = Position(self.element, f"edge_of_{owner.name}", [], self)
        first, last, is_optional = self._lay_out(self.element.content, ())
        self._link([self.edge], [*first, self.edge] if is_optional else first, 0)
        self._link(last, [self.edge], 0)
        # Markup without text, such as a picture, is passed over where markup melts into strings.
        self.passed = [self._melting(Text(0), f"blank_in_{owner.name}", "blank")] * (self.element.flow != "none")
        self.free = {each for each in (*self.positions, *self.passed) if self._tell_apart(each)}
        # The positions that may be mistaken by a reader that looks neither ahead nor into a node, and by one that does.
        self.unsure_ahead = set(chain(*self._confusions(looks_ahead=False)))
        for own, guess in self._confusions(looks_ahead=True):
            if own.look_inside() and guess.look_inside():
                guess.exclude(own)
        self.unsure = set(chain(*self._confusions(looks_ahead=True)))

    def is_anchor(self, position: Position) -> bool:
        return not set(self.anchors).isdisjoint(position.must)

    def is_paragraph(self, slot: Slot) -> bool:
        """The strings of running text are one value, whichever blocks they stand between."""
        return self.element.flow == "prose" and isinstance(slot, Text) and not slot.label and not slot.after

    def _lay_out(self, terms: Terms, repeats: tuple[int, ...]) -> tuple[list[Position], list[Position], bool]:
        """Links the terms' positions, and gives the first ones, the last ones, and whether all may be absent."""
        first, last, is_optional = list[Position](), list[Position](), True
        for term in terms:
            if isinstance(term, Slot):
                ends = self._add(term, repeats)
                starts, may_lack = ends[:1], False
            elif isinstance(term, Option):
                starts, ends, may_lack = *self._lay_out(term.body, repeats)[:2], True
            else:
                starts, ends, may_lack = self._lay_out(term.body, (*repeats, term.id))
                self._link(ends, starts, len(repeats))
            for source, target in product(last, starts):
                if not (repeats and are_builds(source.slot, target.slot)):
                    self._link([source], [target], len(repeats))
            first, last = first + starts * is_optional, ends + last * may_lack
            is_optional &= may_lack
        return first, last, is_optional

    def _link(self, sources: Iterable[Position], targets: Iterable[Position], depth: int) -> None:
        """Inner links come first and stay, so that a record goes on where it can. A label's value follows its label."""
        for source, target in product(sources, targets):
            is_tied = target is self.edge or target.slot.after in ("", source.slot.label, source.slot.after)
            if is_tied and target not in source.follow:
                source.follow[target] = target.repeats[depth:]
                target.precede.append(source)

    def _add(self, slot: Slot, repeats: tuple[int, ...]) -> list[Position]:
        name = f"slot_{slot.id}" + "b" * self.uses[slot.id]
        self.uses[slot.id] += 1
        if isinstance(slot, Element):
            own = [self._element(slot, name, repeats)]
        elif self.element.flow == "none":
            must = labels_of(slot)
            own = [Position(slot, name, must[: 1 + bool(slot.label)], self, repeats, must, set(must))]
        else:
            # A string with markup in it is a run of siblings, of which only the first has the label.
            parts = [(name, slot), (f"{name}_rest", replace(slot, label=""))][: 1 + bool(slot.label)]
            own = [
                replace(self._melting(text, part, NOT + "blank"), slot=slot, repeats=repeats) for part, text in parts
            ]
            self._link(own, own[-1:], len(repeats))
        self.positions += own
        return own

    def _element(self, slot: Element, name: str, repeats: tuple[int, ...]) -> Position:
        must, known = labels_of(slot), {spelled("is", each) for each in self.element.anchors | self.element.keeps}
        named = [each for each in _names(slot, slot.marks) if each in known]
        test = [*must[:2], *[each for each in named if each in self.anchors][:1]]
        if slot.tag == "tr" and repeats and any(cell.label for cell in slots_of(slot.content)):
            test.append(NOT + "heading_row")
        may = {*must, *map(mark_label, slot.variants), *_names(slot, slot.marks | slot.variants), "blank", "filler"}
        may |= {"inline"} if slot.tag in INLINE else set()
        return Position(slot, name, test, self, repeats, [*must[:2], *named, *must[2:]], may)

    def _melting(self, slot: Text, name: str, text: str) -> Position:
        """For strings, and the markup that melts into them, which has any tags and marks but those that are kept."""
        must = ["inline"] * (self.element.flow == "inline") + [lead_label(slot.label)] * bool(slot.label)
        must += ["filler"] * (slot.kind == FILLER)
        elements = [each for each in slots_of(self.element.content) if isinstance(each, Element)]
        loose = [each for each in elements if each.label and (each.tag in INLINE or self.element.flow == "prose")]
        may = {*must, *(each for other in loose for each in labels_of(other) if not each.startswith("starts_"))}
        may |= {each for other in elements for each in labels_of(other)[:1] if other.tag not in self.element.keeps}
        return Position(slot, name, [*must, text], self, (), must, may | {text})

    def _rivals(self, position: Position) -> list[Position]:
        others = (other for other in self.positions if other.slot.id != position.slot.id)
        return [other for other in others if not (self.is_paragraph(position.slot) and self.is_paragraph(other.slot))]

    def _tell_apart(self, position: Position) -> bool:
        """Whether its test can be made to fail for all other positions."""
        for rival in self._rivals(position):
            position.exclude(rival)
        return not any(rival.may_pass(position.test) for rival in self._rivals(position))

    def _confusions(self, looks_ahead: bool) -> list[tuple[Position, Position]]:
        """Each position with those that its nodes could be taken for, after what stands before them, or around."""
        found = self._guesses({each: list(each.follow) for each in (self.edge, *self.positions)})
        behind = self._guesses({each: each.precede for each in (self.edge, *self.positions)}) if looks_ahead else found
        return [(a, b) for a in self.positions for b in self._rivals(a) if b in found[a] and b in behind[a]]

    def _guesses(self, links: Mapping[Position, list[Position]]) -> dict[Position, set[Position]]:
        guesses = {each: {each} for each in links}
        like = {each: {other for other in self.positions if each.may_pass(other.test)} for each in self.positions}
        waiting = list(links)
        while waiting:
            position = waiting.pop()
            reach = {other for guess in guesses[position] for other in links[guess]}
            for target in links[position]:
                if new := (reach & like.get(target, set())) - guesses[target]:
                    guesses[target] |= new
                    waiting += [target] * (target not in waiting)
        return guesses
