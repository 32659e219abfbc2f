"""Writes a wrapper's main table as a tree-walking automaton.

It reads each element's children from left to right, and enters those that lead to a column. Its state names the
position, so it knows where it is when it comes up again. It cannot look ahead, or into a node before it decides.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from roadrunner.grammar.terms import Element
from roadrunner.logic.goals import ROW, Goals
from roadrunner.logic.nodes import NOT, comment, mark_label
from roadrunner.logic.positions import HOLDS, Content, Position, labels_of
from roadrunner.schema.model import PAGE

AHEAD = "its slot is told from like siblings only by what follows it or what it holds"
DEPTH = "it stands at varying depths, and no class tells the automaton where to stop or turn back"
# A page has one of each, so the automaton knows them without a class.
_SOLE = ("html", "body", "main")


class AutomatonWriter:
    def __init__(self, goals: Goals) -> None:
        self._goals = goals
        self._marks: dict[Position | None, dict[tuple[str, str], None]] = defaultdict(dict)  # label, and predicate
        for goal in goals.columns:
            for position, label in goal.aims:
                self._marks[position][label, goal.predicate] = None
        self._rows = {goals.schema.table(name).repeat: predicate for name, predicate in goals.rows.items()}
        ends = [*filter(None, self._marks), *(each for repeat in self._rows for each in goals.positions(repeat))]
        self._wanted = {each for position in ends for _, each in position.way()}
        terms = (place.term for place in goals.places.values())
        carriers = Counter(mark for term in terms if isinstance(term, Element) for mark in term.marks)
        self._sole_marks = {mark_label(mark) for mark, count in carriers.items() if count == 1}

    def doubt(self, positions: Iterable[Position]) -> str:
        way = [pair for position in positions for pair in position.way()]
        if not all(self._is_sure_at_any_depth(home, position) for home, position in way if home.anchors):
            return DEPTH
        return AHEAD * any(position in home.unsure_ahead for home, position in way)

    def _is_sure_at_any_depth(self, content: Content, position: Position) -> bool:
        is_named = content.is_anchor(position) or not self._sole_marks.isdisjoint(position.test)
        return self._searches(content) and is_named and position in content.free

    def _searches(self, content: Content) -> bool:
        """Whether it goes down to any depth, for which it must know the element when it comes up again."""
        is_known = content.element.tag in _SOLE or not self._sole_marks.isdisjoint(labels_of(content.element))
        return bool(content.anchors) and is_known

    def lines(self) -> Iterable[str]:
        goals = self._goals
        lines = [f"\nstart {goals.root.name}", *[f"{goals.root.name} marks {ROW}"] * (PAGE in self._rows)]
        lines += self._visit(goals.root.name, goals.root, "anywhere")
        if None in self._marks or goals.selected:
            lines.append("\n% Every node in turn, for what may stand anywhere")
            for row in goals.selected:
                lines += [*self._entry("anywhere", row, row.repeats), *self._visit(row.name, row, "node")]
            lines += ["anywhere: stay node", *self._visit("node", None, "enter")]
            lines += ["enter: down anywhere else stay leave", "leave: right anywhere else up leave"]
        return dict.fromkeys(lines)

    def _entry(self, state: str, position: Position, turning: tuple[int, ...]) -> Iterator[str]:
        """The rule that takes a node for a position, and marks it if records start there."""
        rows = [self._rows[repeat] for repeat in turning if repeat in self._rows]
        entry = "_".join([*rows, position.name])
        labels = [label for label in position.test if not label.removeprefix(NOT).startswith(HOLDS)]
        yield f"{' '.join([state, *labels])}: stay {entry}"
        for row in rows:
            yield from (f"{entry} marks {row}", f"{entry}: stay {position.name}")

    def _visit(self, name: str, position: Position | None, then: str) -> Iterator[str]:
        """From the state `name` it marks the node, walks what it holds, and is back at it in the state `then`."""
        state = name
        for number, (label, predicate) in enumerate(self._marks.get(position, ()), 1):
            marking, following = f"{name}_mark{number}", f"{name}_then{number}"
            yield from (f"{state} {label}: stay {marking}", f"{state}: stay {following}")
            yield from (f"{marking} marks {predicate}", f"{marking}: stay {following}")
            state = following
        if position and any(each.home and each.home.owner is position for each in self._wanted):
            yield from self._sweep(state, position.content, then)
        else:
            yield f"{state}: stay {then}"

    def _sweep(self, state: str, content: Content, then: str) -> Iterator[str]:
        """In the state `in_…` it knows only the free positions. Where order matters, `after_…` remembers the last."""
        owner, searches = content.owner.name, self._searches(content)
        loose, back = f"in_{owner}", f"back_{owner}" if searches else then
        is_ordered = any(self._needs_order(content, position) for position in content.positions)
        sought = [position for position in content.positions if self._is_sought(content, position, is_ordered)]
        after = {each: f"after_{each.name}" if is_ordered else loose for each in (content.edge, *sought)}

        def onward(state: str, may_enter: bool = False) -> str:
            return f"down {loose} else " * (may_enter and searches) + f"right {state} else up {back}"

        yield f"{state}: down {after[content.edge]} else stay {then}"
        yield "\n" + comment(f"The children of {owner}, <{content.element.tag}>")
        for source, own in after.items() if is_ordered else ():
            for position in filter(sought.__contains__, source.follow):
                yield from self._entry(own, position, source.follow[position])
            yield from (f"{' '.join([own, *blank.test])}: {onward(own)}" for blank in content.passed)
            yield f"{own}: stay {loose}"
        for position in filter(content.free.__contains__, sought):
            yield from self._entry(loose, position, min(self._turns(position), key=len, default=()))
        yield f"{loose}: {onward(loose, may_enter=True)}"
        if searches:
            yield from (f"{' '.join([back, *labels_of(content.element)])}: stay {then}", f"{back}: {onward(loose)}")
        for position in sought:
            yield f"past_{position.name}: {onward(after[position], not content.is_anchor(position))}"
            yield from self._visit(position.name, position, f"past_{position.name}")

    def _turns(self, position: Position) -> list[tuple[int, ...]]:
        """For each position before it, the tables whose records start between the two."""
        return [tuple(filter(self._rows.__contains__, source.follow[position])) for source in position.precede]

    def _needs_order(self, content: Content, position: Position) -> bool:
        return (position in self._wanted and position not in content.free) or len(set(self._turns(position))) > 1

    def _is_sought(self, content: Content, position: Position, is_ordered: bool) -> bool:
        """In a search, any element that is no anchor may be a wrapper, so only its marks or label can say more."""
        slot, is_wanted = position.slot, position in self._wanted
        if not self._searches(content):
            return is_ordered or is_wanted
        is_marked = not isinstance(slot, Element) or bool(slot.marks or slot.label)
        return content.is_anchor(position) or (is_marked and is_wanted)
