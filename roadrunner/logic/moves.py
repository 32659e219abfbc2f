"""Writes a wrapper's main table as a tree-walking automaton.

It reads each element's children from left to right, and enters those that lead to a column. Its state names the
position, so it knows where it is when it comes up again. It cannot look ahead, or into a node before it decides.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from roadrunner.grammar.terms import Element, only_text
from roadrunner.logic.goals import Goals
from roadrunner.logic.nodes import mark_label
from roadrunner.logic.positions import Content, Position, labels_of
from roadrunner.logic.program import comment
from roadrunner.schema.model import PAGE

AHEAD = "its slot is told from like siblings only by what follows it or what it holds"
DEPTH = "it stands at varying depths, and no class tells the automaton where to stop or turn back"
# A page has one of each, so the automaton knows them without a class.
_SOLE = ("html", "body", "main")


class AutomatonWriter:
    def __init__(self, goals: Goals) -> None:
        self._goals = goals
        self._marks: dict[int, list[tuple[str, str]]] = {}  # by slot: each label, and the predicate that it earns
        for goal in goals.columns:
            for slot, label in goal.aims:
                self._marks.setdefault(slot, []).append((label, goal.predicate))
        tables = list(filter(goals.is_in_markup, map(goals.schema.table, goals.rows)))
        self.rows = {table.repeat: goals.rows[table.name] for table in tables}
        slots = [*self._marks, *(slot.id for table in tables for slot in goals.body(table))]
        self.wanted = {position.slot.id for slot in slots for _, position in goals.way_to(slot)}
        terms = (place.term for place in goals.places.values())
        carriers = Counter(mark for term in terms if isinstance(term, Element) for mark in term.marks)
        self._sole_marks = {mark_label(mark) for mark, count in carriers.items() if count == 1}

    def doubt(self, slots: Iterable[int]) -> str:
        way = [pair for slot in slots for pair in self._goals.way_to(slot)]
        if not all(self._is_sure_at_any_depth(own, position) for own, position in way if own.anchors):
            return DEPTH
        return AHEAD * any(position in own.unsure_ahead for own, position in way)

    def _is_sure_at_any_depth(self, content: Content, position: Position) -> bool:
        is_named = content.is_anchor(position) or any(map(self._sole_marks.__contains__, position.test))
        return self.searches(content) and is_named and position in content.free

    def lines(self) -> Iterator[str]:
        goals = self._goals
        yield "\nstart root"
        yield from ["root marks row"] * (goals.table.repeat == PAGE)
        yield from self.visit("root", goals.root.id, "", "anywhere")
        if PAGE not in self._marks and not goals.selected:
            return
        yield "\n% Every node in turn, for what may stand anywhere"
        if goals.selected:
            repeat, row = goals.selected
            yield from ["anywhere selected: stay chosen", "anywhere: stay node"]
            yield from [f"chosen marks {self.rows[repeat]}"] if repeat in self.rows else []
            yield from self.visit("chosen", row.id, "", "node")
        else:
            yield "anywhere: stay node"
        yield from self.visit("node", PAGE, "", "enter")
        yield from ["enter: down anywhere else stay leave", "leave: right anywhere else up leave"]

    def visit(self, state: str, slot: int, suffix: str, then: str) -> Iterator[str]:
        """Marks the node, walks what it holds, and is back at it in the state `then`."""
        name = state
        for number, (label, predicate) in enumerate(dict.fromkeys(self._marks.get(slot, ())), 1):
            marking, following = f"{name}_mark{number}", f"{name}_{number}"
            yield from (f"{state} {label}: stay {marking}", f"{state}: stay {following}")
            yield from (f"{marking} marks {predicate}", f"{marking}: stay {following}")
            state = following
        element = self._goals.places[slot].term if slot else None
        is_read_whole = not isinstance(element, Element) or (slot in self._marks and only_text(element))
        content = None if is_read_whole else self._goals.content(slot)
        if content and any(each.slot.id in self.wanted for each in content.positions):
            sweep = _Sweep(self, content, suffix, then)
            yield f"{state}: down {sweep.state_after(content.edge)} else stay {then}"
            yield from sweep.lines()
        else:
            yield f"{state}: stay {then}"

    def searches(self, content: Content) -> bool:
        """Whether it goes down to any depth, for which it must know the element when it comes up again."""
        is_known = content.element.tag in _SOLE or not self._sole_marks.isdisjoint(labels_of(content.element))
        return bool(content.anchors) and is_known


class _Sweep:
    """The states for one element's children. It ends at the element, in the state `then`.

    In the state `in_…` it knows only the free positions. Where order matters, `after_…` remembers the last position.
    """

    def __init__(self, writer: AutomatonWriter, content: Content, suffix: str, then: str) -> None:
        self._writer, self._content, self._suffix, self._then = writer, content, suffix, then
        self._searches, self._loose = writer.searches(content), f"in_{content.element.id}{suffix}"
        self._back = f"back_{content.element.id}{suffix}" if self._searches else then
        self._is_ordered = any(map(self._needs_order, content.positions))
        self._sought = list(filter(self._is_sought, content.positions))
        self._row_states: dict[str, tuple[list[str], str]] = {}  # each with the rows that it marks, and its next state

    def _rows(self, source: Position, position: Position) -> list[str]:
        """Those that start at a position after another."""
        return [self._writer.rows[repeat] for repeat in source.follow[position] if repeat in self._writer.rows]

    def _needs_order(self, position: Position) -> bool:
        is_hidden = position.slot.id in self._writer.wanted and position not in self._content.free
        return is_hidden or len({len(self._rows(each, position)) for each in position.precede}) > 1

    def _is_sought(self, position: Position) -> bool:
        """In a search, any element that is no anchor may be a wrapper, so only its marks or label can say more."""
        slot, is_wanted = position.slot, position.slot.id in self._writer.wanted
        if not self._searches:
            return self._is_ordered or is_wanted
        is_marked = not isinstance(slot, Element) or bool(slot.marks or slot.label)
        return self._content.is_anchor(position) or (is_marked and is_wanted)

    def state_after(self, position: Position) -> str:
        return f"after_{position.name}{self._suffix}" if self._is_ordered else self._loose

    def _onward(self, state: str, may_enter: bool = False) -> str:
        return f"down {self._loose} else " * (may_enter and self._searches) + f"right {state} else up {self._back}"

    def _rule(self, state: str, position: Position, rows: list[str]) -> str:
        entry = "_".join([*rows, name := position.name + self._suffix])
        if rows:
            self._row_states[entry] = rows, name
        return f"{' '.join([state, *self._content.outer_tests[position]])}: stay {entry}"

    def _choices(self) -> Iterator[str]:
        content = self._content
        for source in (content.edge, *self._sought) if self._is_ordered else ():
            state = self.state_after(source)
            yield from (self._rule(state, to, self._rows(source, to)) for to in source.follow if to in self._sought)
            if content.passed:
                yield f"{' '.join([state, *content.passed.test])}: {self._onward(state)}"
            yield f"{state}: stay {self._loose}"
        for position in filter(content.free.__contains__, self._sought):
            always = min((self._rows(source, position) for source in position.precede), key=len, default=[])
            yield self._rule(self._loose, position, always)
        yield f"{self._loose}: {self._onward(self._loose, may_enter=True)}"

    def lines(self) -> Iterator[str]:
        element = self._content.element
        yield "\n" + comment(f"The children of slot {element.id}, <{element.tag}>")
        yield from self._choices()
        if self._searches:
            yield f"{' '.join([self._back, *labels_of(element)])}: stay {self._then}"
            yield f"{self._back}: {self._onward(self._loose)}"
        for state, (rows, following) in self._row_states.items():
            yield from (*(f"{state} marks {row}" for row in rows), f"{state}: stay {following}")
        for position in self._sought:
            name, may_enter = position.name + self._suffix, not self._content.is_anchor(position)
            yield f"past_{name}: {self._onward(self.state_after(position), may_enter)}"
            # A slot that stands in several positions has states of its own for each.
            suffix = self._suffix + position.name.removeprefix(f"slot_{position.slot.id}")
            yield from self._writer.visit(name, position.slot.id, suffix, f"past_{name}")
