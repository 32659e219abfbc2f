"""One element's content as a word automaton: its positions, the labels that tell them apart, and their order.

A position is *free* if no node of another position passes its test, so that it is known wherever it stands. The
others are told by what may stand before and after them, and failing that by what they hold.
"""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, product

from roadrunner.grammar.terms import Element, Option, Slot, Terms, Text, are_builds, inside, slots_of, walk
from roadrunner.logic.nodes import NOT, lead_label, mark_label, spelled
from roadrunner.page.dom import INLINE, looks_generated
from roadrunner.page.kinds import FILLER

# Before a label, this says that some node further down has it.
HOLDS = "holds_"


@dataclass(eq=False)
class Position:
    slot: Slot
    name: str
    must: list[str]  # the labels of all its nodes, those that are most likely to last first
    may: set[str]  # and of some
    test: list[str]
    repeats: tuple[int, ...] = ()
    follow: dict["Position", tuple[int, ...]] = field(default_factory=dict)  # each with the iterators that turn there
    precede: list["Position"] = field(default_factory=list)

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
    def __init__(self, element: Element, shared: Container[int]) -> None:
        """`shared` are the slots that stand in other elements too."""
        self.element, self.positions, self._shared = element, list[Position](), shared
        self.anchors = [spelled("is", name) for name in sorted(element.anchors)]
        self._kept = [spelled("is", name) for name in sorted(element.keeps)]
        # It stands before the first child and after the last.
        self.edge = Position(element, f"edge_{element.id}", [], set(), [])
        first, last, is_optional = self._lay_out(element.content, ())
        self._link([self.edge], [*first, self.edge] if is_optional else first, 0)
        self._link(last, [self.edge], 0)
        # Markup without text, such as a picture, has no position where markup melts into strings.
        self.passed = self._melting(Text(0), "", "blank") if element.flow != "none" else None
        self.free = {each for each in filter(None, [*self.positions, self.passed]) if self._tell_apart(each)}
        # For a reader that neither looks ahead nor into a node: the tests, and the positions that it may mistake.
        self.outer_tests = {position: list(position.test) for position in self.positions}
        self.unsure_ahead = set(chain(*self._confusions(looks_ahead=False)))
        for own, guess in self._confusions(looks_ahead=True):
            if own.look_inside() and guess.look_inside():
                guess.exclude(own)
        self.unsure = set(chain(*self._confusions(looks_ahead=True)))

    def _tell_apart(self, position: Position) -> bool:
        """Whether its test can be made to fail for all other positions."""
        for rival in self._rivals(position):
            position.exclude(rival)
        return not any(rival.may_pass(position.test) for rival in self._rivals(position))

    def is_anchor(self, position: Position) -> bool:
        return not set(self.anchors).isdisjoint(position.must)

    def _rivals(self, position: Position) -> list[Position]:
        return [other for other in self.positions if not self._is_same(position.slot, other.slot)]

    def _is_same(self, a: Slot, b: Slot) -> bool:
        return a.id == b.id or (is_paragraph(a, self.element) and is_paragraph(b, self.element))

    def _lay_out(self, terms: Terms, repeats: tuple[int, ...]) -> tuple[list[Position], list[Position], bool]:
        """Links the terms' positions, and gives the first ones, the last ones, and whether all may be absent."""
        first, last, is_optional = list[Position](), list[Position](), True
        for term in terms:
            if isinstance(term, Slot):
                starts, ends, may_lack = *self._add(term, repeats), False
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

    def _add(self, slot: Slot, repeats: tuple[int, ...]) -> tuple[list[Position], list[Position]]:
        name = f"slot_{slot.id}" + "b" * sum(each.slot.id == slot.id for each in self.positions)
        name += f"_of_{self.element.id}" if slot.id in self._shared else ""
        if isinstance(slot, Element) or self.element.flow == "none":
            own = [replace(self._plain(slot, name, bool(repeats)), repeats=repeats)]
        else:
            # A string with markup in it is a run of siblings, of which only the first has the label.
            parts = [(name, slot.label), (f"{name}_rest", "")] if slot.label else [(name, "")]
            own = [replace(self._melting(slot, part, NOT + "blank", label), repeats=repeats) for part, label in parts]
            self._link(own, own[-1:], len(repeats))
        self.positions += own
        return own[:1], own

    def _plain(self, slot: Slot, name: str, is_repeated: bool) -> Position:
        must = labels_of(slot)
        if isinstance(slot, Text):
            return Position(slot, name, must, set(must), must[: 1 + bool(slot.label)])
        named = [each for each in _names(slot, slot.marks) if each in (*self.anchors, *self._kept)]
        test = [*must[:2], *[each for each in named if each in self.anchors][:1]]
        if slot.tag == "tr" and is_repeated and any(cell.label for cell in slots_of(slot.content)):
            test.append(NOT + "heading_row")
        may = {*must, *map(mark_label, slot.variants), *_names(slot, slot.marks | slot.variants), "blank", "filler"}
        may |= {"inline"} if slot.tag in INLINE else set()
        return Position(slot, name, [*must[:2], *named, *must[2:]], may, test)

    def _melting(self, slot: Text, name: str, text: str, label: str = "") -> Position:
        """For strings, and the markup that melts into them, which has any tags and marks but those that are kept."""
        must = ["inline"] * (self.element.flow == "inline") + [lead_label(label)] * bool(label)
        must += ["filler"] * (slot.kind == FILLER)
        elements = [each for each in slots_of(self.element.content) if isinstance(each, Element)]
        loose = [each for each in elements if each.label and (each.tag in INLINE or self.element.flow == "prose")]
        may = {*must, *(each for other in loose for each in labels_of(other) if not each.startswith("starts_"))}
        may |= {each for other in elements for each in labels_of(other)[:1] if other.tag not in self.element.keeps}
        return Position(slot, name, must, may | {text}, [*must, text])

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


def is_paragraph(slot: Slot, parent: Element) -> bool:
    """The strings of running text are one value, whichever blocks they stand between."""
    return parent.flow == "prose" and isinstance(slot, Text) and not slot.label and not slot.after
