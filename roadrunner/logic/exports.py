"""A wrapper's program, automaton and facts, and how far the first two agree with the extractor on pages."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import chain, groupby, islice
from typing import Any

from roadrunner.errors import RoadrunnerError
from roadrunner.extract.extractor import Extracted, Extractor, Style
from roadrunner.grammar.terms import Element
from roadrunner.logic.datalog import Program
from roadrunner.logic.goals import ROW, Goal, Goals
from roadrunner.logic.moves import AutomatonWriter
from roadrunner.logic.nodes import Facts, comment
from roadrunner.logic.program import ProgramWriter
from roadrunner.logic.walking import WalkingAutomaton, is_automaton
from roadrunner.page.parser import Page
from roadrunner.page.selectors import select_rows
from roadrunner.page.tables import COLUMN
from roadrunner.schema.model import Schema

# Of the pages that a user gives.
MOST_PAGES = 50


def selections(text: str, page: Facts) -> list[dict[str, Any]]:
    """What a program or an automaton selects, in page order."""
    if text.lstrip().startswith(("<", "{")):
        raise RoadrunnerError("the program looks like a page or a wrapper; give the program first, and then the page")
    selected = (WalkingAutomaton(text) if is_automaton(text) else Program(text)).run(page)
    return [
        {"predicate": name, "node": node, "tag": None if dom.is_text_node else dom.tag}
        | {"text": page.text(node), "attributes": {key: each for key, each in dom.attributes.items() if key != COLUMN}}
        for node, name in sorted((node, name) for name, nodes in selected.items() for node in nodes)
        for dom in [page.nodes[node]]
    ]


class Export:
    """The main table in one of the two languages."""

    def __init__(self, grammar: Element, schema: Schema, *, walking: bool = False) -> None:
        self._grammar, self._goals = grammar, (goals := Goals(grammar, schema))
        writer = AutomatonWriter(goals) if walking else ProgramWriter(goals)
        self._rules = "\n".join(writer.lines()) + "\n"
        self._engine = WalkingAutomaton(self._rules) if walking else Program(self._rules)
        self.notes = {ROW: goals.row_note() or writer.doubt(goals.openers())}
        for goal in goals.columns:
            doubt = writer.doubt(position for position, _ in goal.aims if position)
            self.notes[goal.predicate] = "; ".join(filter(None, (goal.rest, doubt)))
        self.compared, self.agreed = Counter[str](), Counter[str]()  # cells, by predicate

    @cached_property
    def _extractor(self) -> Extractor:
        return Extractor(self._grammar, self._goals.schema, Style(located=True), self._goals.table)

    def read(self, page: Page) -> tuple[Facts, Extracted]:
        """The page as the wrapper reads it, which may rebuild markup such as a sideways table."""
        extracted = self._extractor.extract(page)
        return Facts(page.root, select_rows(page.root, self._grammar.rows) if self._goals.selected else ()), extracted

    def facts(self, page: Page) -> str:
        assert isinstance(self._engine, Program)
        attributes = sorted({name for goal in self._goals.columns for name in goal.attributes})
        return self.read(page)[0].printed(self._engine.labels, attributes)

    def _about(self) -> Iterator[str]:
        goals = self._goals
        yield f"The table {goals.table.name}. A row has the nodes from its start to that of the next."
        about = {name: f"where a record of {table} starts" for table, name in goals.rows.items()}
        for goal in goals.columns:
            holder = f"the attribute {' or '.join(goal.attributes)}" if goal.attributes else "the text"
            is_renamed = goal.predicate != f"column_{goal.column}"
            about[goal.predicate] = f"{holder} is the column {goal.column}" if is_renamed else holder
        for name, words in about.items():
            compared, agreed = self.compared[name], self.agreed[name]
            yield f"{name}: {words}" + f"; agrees in {agreed} of {compared} cells checked" * bool(compared)
            if note := self.notes.get(name) or "it differs from the wrapper on these pages" * (agreed < compared):
                yield f"  not exact: {note}"

    def printed(self, pages: Iterable[Page] | None, graphviz: bool = False) -> str:
        if pages is not None:
            self.check(pages)
        if graphviz and isinstance(self._engine, WalkingAutomaton):
            return "".join(f"//{comment(line)[1:]}\n" for line in self._about()) + self._engine.graphviz()
        return "".join(comment(line) + "\n" for line in self._about()) + self._rules

    def check(self, pages: Iterable[Page]) -> None:
        fitting = ((facts, extracted) for facts, extracted in map(self.read, pages) if not extracted.error)
        first = next(fitting, None)
        if first is None:
            raise RoadrunnerError("no page fits the wrapper, so nothing can be checked; give pages of its template")
        for facts, extracted in islice(chain([first], fitting), MOST_PAGES):
            selected = self._engine.run(facts)
            numbers = {node.mem_id: number for number, node in enumerate(facts.nodes)}
            for at, goal in enumerate(self._goals.columns):
                cells = [row[at] for row in extracted.data if row[at]]
                for is_right in self._compare(goal, cells, selected, facts, numbers):
                    self.compared[goal.predicate] += 1
                    self.agreed[goal.predicate] += is_right

    def _compare(
        self, goal: Goal, cells: list[str], selected: Mapping[str, list[int]], page: Facts, numbers: Mapping[int, int]
    ) -> Iterator[bool]:
        """For each cell that either side fills, whether the same nodes make it."""
        rows = [self._goals.rows.get(table.name) for table in self._goals.schema.lineage(goal.home)]
        nodes, starts = selected.get(goal.predicate, []), selected.get(next(filter(None, rows[::-1]), ""), [])
        if not goal.aims or not all(position for position, _ in goal.aims):
            # The extractor does not say where metadata stands, and no node is a value in JSON.
            yield from ([page.text(node) for node in nodes[:1]] == [cell] for cell in cells if not goal.rest)
            return
        found = {_telling(group, page, goal) for _, group in groupby(nodes, partial(bisect_right, starts))}
        wanted = [_telling(_nodes_of(cell, page, numbers), page, goal) for cell in cells]
        yield from (each in found for each in wanted)
        read = frozenset().union(*wanted)
        yield from (False for each in found if each.isdisjoint(read))


def _nodes_of(cell: str, page: Facts, numbers: Mapping[int, int]) -> Iterator[int]:
    for first, last in getattr(cell, "runs", ()):
        node, end = numbers.get(first.mem_id), numbers.get(last.mem_id, 0)
        while node is not None and node <= end:
            yield node
            node = page.right[node]


def _telling(nodes: Iterable[int], page: Facts, goal: Goal) -> frozenset[int]:
    """Separators and blank markup between a value's words do not count."""
    own = frozenset(nodes)
    return own if goal.attributes else own & page.with_words or own
