"""Writes a wrapper's main table as a tree-walking automaton.

It reads each element's children from left to right, and enters those that lead to a column. Its state names the
position, so it knows where it is when it comes up again. It cannot look ahead, or into a node before it decides.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from roadrunner.grammar.terms import Element
from roadrunner.logic.goals import Goals
from roadrunner.logic.positions import Content, Position, labels_of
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
            for slot, label in goal.targets:
                self._marks.setdefault(slot, []).append((label, goal.predicate))
        tables = [goals.schema.table(name) for name in goals.rows]
        self._rows = {table.repeat: goals.rows[table.name] for table in tables if goals.is_in_markup(table)}
        slots = [*self._marks, *(slot.id for each in tables if each.repeat in self._rows for slot in goals.body(each))]
        terms = (place.term for place in goals.places.values())
        self._carriers = Counter(mark for term in terms if isinstance(term, Element) for mark in term.marks)
        self._wanted = {position.slot.id for slot in slots for _, position in goals.way_to(slot)}

    def doubt(self, slots: Iterable[int]) -> str:
        way = [pair for slot in slots for pair in self._goals.way_to(slot)]
        deep = [(own, each) for own, each in way if own.anchors]
        if not all(self._searches(own) and own.is_anchor(each) and each in own.free for own, each in deep):
            return DEPTH
        return AHEAD * any(position in own.unsure_ahead for own, position in way)

    def lines(self) -> Iterator[str]:
        goals = self._goals
        yield "\nstart root"
        yield from ["root marks row"] * (goals.table.repeat == PAGE)
        yield from self._visit("root", goals.root.id, "", "anywhere")
        if PAGE not in self._marks and not goals.selected:
            return
        yield "\n% Every node in turn, for what may stand anywhere"
        if goals.selected:
            repeat, row = goals.selected
            yield from ["anywhere selected: stay chosen", "anywhere: stay node"]
            yield from [f"chosen marks {self._rows[repeat]}"] if repeat in self._rows else []
            yield from self._visit("chosen", row.id, "", "node")
        else:
            yield "anywhere: stay node"
        yield from self._visit("node", PAGE, "", "enter")
        yield from ["enter: down anywhere else stay leave", "leave: right anywhere else up leave"]

    def _visit(self, state: str, slot: int, suffix: str, then: str) -> Iterator[str]:
        """Marks the node, walks what it holds, and is back at it in the state `then`."""
        name = state
        for number, (label, predicate) in enumerate(dict.fromkeys(self._marks.get(slot, ())), 1):
            marking, following = f"{name}_mark{number}", f"{name}_{number}"
            yield from (f"{state} {label}: stay {marking}", f"{state}: stay {following}")
            yield from (f"{marking} marks {predicate}", f"{marking}: stay {following}")
            state = following
        element = self._goals.places[slot].term if slot else None
        content = self._goals.content(slot) if isinstance(element, Element) else None
        if content and any(each.slot.id in self._wanted for each in content.positions):
            yield f"{state}: down {self._state_after(content, content.edge, suffix)} else stay {then}"
            yield from self._children(content, suffix, then)
        else:
            yield f"{state}: stay {then}"

    def _state_after(self, content: Content, position: Position, suffix: str) -> str:
        """It remembers the last position only where that bears on the next one."""
        needs = any(
            (each not in content.free and each is not content.edge) or self._turns(content, each) != self._starts(turns)
            for each, turns in position.follow.items()
        )
        is_in_order = needs and any(self._needs_order(content, each) for each in content.positions)
        return f"after_{position.name}{suffix}" if is_in_order else f"in_{content.element.id}{suffix}"

    def _starts(self, turns: Iterable[int]) -> list[str]:
        return [self._rows[repeat] for repeat in turns if repeat in self._rows]

    def _turns(self, content: Content, position: Position) -> list[str]:
        """The rows that start at a position whatever is before it."""
        return min((self._starts(each.follow[position]) for each in position.precede), key=len, default=[])

    def _needs_order(self, content: Content, position: Position) -> bool:
        may_start = any(
            self._starts(each.follow[position]) != self._turns(content, position) for each in position.precede
        )
        return may_start or (position.slot.id in self._wanted and position not in content.free)

    def _searches(self, content: Content) -> bool:
        """Whether it goes down to any depth, for which it must know the element when it comes up again."""
        element = content.element
        return bool(content.anchors) and (element.tag in _SOLE or any(self._carriers[m] == 1 for m in element.marks))

    def _is_sought(self, content: Content, position: Position, is_in_order: bool) -> bool:
        """In a search, any element that is no anchor may be a wrapper, so only its marks or label can say more."""
        slot = position.slot
        if not self._searches(content):
            return is_in_order or slot.id in self._wanted
        is_marked = not isinstance(slot, Element) or bool(slot.marks or slot.label)
        return content.is_anchor(position) or (is_marked and slot.id in self._wanted)

    def _children(self, content: Content, suffix: str, then: str) -> Iterator[str]:
        slot = content.element.id
        loose, back = f"in_{slot}{suffix}", f"back_{slot}{suffix}" if self._searches(content) else then
        states = {each: self._state_after(content, each, suffix) for each in (content.edge, *content.positions)}
        is_in_order = set(states.values()) != {loose}
        known = [each for each in content.positions if self._is_sought(content, each, is_in_order)]
        entries: dict[str, tuple[Position, list[str]]] = {}

        def rule(state: str, position: Position, rows: list[str]) -> str:
            entries[entry := "_".join([*rows, position.name + suffix])] = position, rows
            return f"{' '.join([state, *content.shallow[position]])}: stay {entry}"

        yield f"\n% The children of slot {slot}, <{labels_of(content.element)[0].partition('_')[2]}>"
        for position, state in ((each, state) for each, state in states.items() if state != loose):
            yield from (
                rule(state, each, self._starts(turns)) for each, turns in position.follow.items() if each in known
            )
            if content.passed:
                yield f"{' '.join([state, *content.passed.test])}: right {state} else up {back}"
            yield f"{state}: stay {loose}"
        yield from (rule(loose, each, self._turns(content, each)) for each in known if each in content.free)
        yield f"{loose}: {f'down {loose} else ' * self._searches(content)}right {loose} else up {back}"
        if self._searches(content):
            yield f"{' '.join([back, *labels_of(content.element)])}: stay {then}"
            yield f"{back}: right {loose} else up {back}"
        for entry, (position, rows) in entries.items():
            yield from (f"{entry} marks {row}" for row in rows)
            yield from [f"{entry}: stay {position.name}{suffix}"] * bool(rows)
        for position in dict.fromkeys(position for position, _ in entries.values()):
            name = position.name + suffix
            is_open = self._searches(content) and not content.is_anchor(position)
            yield f"past_{name}: {f'down {loose} else ' * is_open}right {states[position]} else up {back}"
            inner = suffix + position.name.removeprefix(f"slot_{position.slot.id}")
            yield from self._visit(name, position.slot.id, inner, f"past_{name}")
