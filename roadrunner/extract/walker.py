"""The compiled grammar: walks a page, and reads the wanted sources into a raw record.

Only elements that lead to something wanted are visited. At each, the children's tokens select a plan, which
says what to do with which child. A plan is made by aligning the tokens with the element's content, and is
cached, so pages like those seen before take no alignment at all.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from roadrunner.align.placement import Likeness, Placement, Placer, only_text
from roadrunner.align.recovery import Mended, mend, suspects, unwrapped
from roadrunner.grammar.embedded import embedded_part
from roadrunner.grammar.terms import Element, Option, Slot, Term, Text, inside
from roadrunner.page.attributes import attribute
from roadrunner.page.dom import STRUCK, TEXT, Dom, children, text_between, text_of
from roadrunner.page.kinds import FILLER, kind_of
from roadrunner.page.metadata import LINKED_DATA, META, linked_values, meta_values, plain_key
from roadrunner.page.repairs import repair
from roadrunner.page.tables import square_up
from roadrunner.page.tokens import Item, Token
from roadrunner.page.tree import Node
from roadrunner.schema.model import ITEM_TEXT, PAGE, STRINGS, RawRecord, Source

# Plans kept for one element, and the most children that a kept plan may have: memory stays flat.
PLANS_KEPT = 128
CHILDREN_IN_KEPT_PLAN = 400
# Joins the values of a field that stands several times where the sample had it once.
AND = " | "


class Located(str):
    """A value that knows the runs of siblings that it was read from."""

    runs: list[tuple[Dom, Dom]]


class Deviation(NamedTuple):
    element: Element
    missing: list[Slot]
    unplaced: list[tuple[Dom, Dom]]


class Walk:
    """The result of walking one page."""

    __slots__ = ("deviations", "known", "record", "visited")

    def __init__(self) -> None:
        self.record: RawRecord = {}
        self.deviations: list[Deviation] = []
        self.known: dict[int, Node] = {}
        self.visited: set[int] = set()  # only when tracing


# Reads one child, or the run from `start` to `stop`, into a record.
_Action = Callable[[Sequence[Dom], int, int, RawRecord, Walk], None]


class _Plan(NamedTuple):
    # The children, how many tables deep they are, and what to do; or the id of the table that gets a new record.
    steps: list[tuple[int, int, int, _Action | int]]
    missing: list[Slot]
    unplaced: list[tuple[int, int]]


class Walker:
    def __init__(
        self,
        root: Element,
        sources: Iterable[Source],
        tables: Collection[int],
        item_texts: Collection[int] = (),
        trace: bool = False,
    ) -> None:
        """`tables` are the iterators that make records. A tracing walker goes everywhere, and locates values."""
        self.tables, self.item_texts, self.trace = tables, item_texts, trace
        self.likeness = Likeness(root)
        self.sources: dict[int, list[Source]] = {}
        for source in dict.fromkeys(sources):
            self.sources.setdefault(source.slot, []).append(source)
        self.wanted: set[int] = set()
        self._mark(root)
        self._read_root = self.action(root)
        self._embedded = None
        if (part := embedded_part(root)) and part.id in self.wanted:
            from roadrunner.extract.embedded import EmbeddedReader

            self._embedded = EmbeddedReader(part, self.wanted, tables, item_texts, self._store_embedded)
        self._metadata = [
            (read, keys)
            for read, prefix in ((meta_values, META), (linked_values, LINKED_DATA))
            if (keys := [source for source in self.sources.get(PAGE, ()) if source.read.startswith(prefix)])
        ]

    def _mark(self, term: Term) -> bool:
        wanted = sum(map(self._mark, inside(term))) > 0 or self.trace
        if not isinstance(term, Option) and (wanted or term.id in self.tables or term.id in self.sources):
            self.wanted.add(term.id)
            return True
        return wanted

    def walk(self, root: Dom, tree: Node | None = None) -> Walk:
        """`tree` spares building parts of it again, if the caller has it."""
        walk = Walk()
        if tree:
            walk.known = tree.forget_traits()
        self._read_root([root], 0, 1, walk.record, walk)
        if self._embedded:
            self._embedded.read(root, walk.record)
        for read, sources in self._metadata:
            values = read(root)
            for source in sources:
                if value := values.get(plain_key(source.read)):
                    walk.record[source] = value if isinstance(value, str) else AND.join(value)
        return walk

    def store(self, record: RawRecord, source: Source, value: str, first: Dom, last: Dom, joint: str = AND) -> None:
        earlier = record.get(source)
        if earlier is not None:
            value = earlier + joint + value
        if self.trace:
            value = Located(value)
            value.runs = [*getattr(earlier, "runs", ()), (first, last)]
        record[source] = value

    def _store_embedded(self, record: RawRecord, source: Source, value: str) -> None:
        record[source] = value = record[source] + AND + value if source in record else value
        if self.trace:
            record[source] = located = Located(value)
            located.runs = []

    def string_action(self, sources: Sequence[Source], joint: str = AND) -> _Action:
        def read(nodes: Sequence[Dom], start: int, stop: int, record: RawRecord, walk: Walk) -> None:
            first, last = nodes[start], nodes[stop - 1]
            if text := text_of(first) if first is last else text_between(first, last):
                for source in sources:
                    self.store(record, source, text, first, last, " " if source.read == STRINGS else joint)

        return read

    def action(self, element: Element) -> _Action:
        """What to do with a child that stands in this slot."""
        own = self.sources.get(element.id, [])
        attributes = [(source, source.read[1:]) for source in own if source.read.startswith("@")]
        texts = [source for source in own if not source.read]
        visit = None
        if lone := only_text(element):
            texts += [*self.sources.get(lone.id, ()), *(source for source in own if source.read == STRINGS)]
        elif self.trace or Source(element.id, STRINGS) in own or any(map(self._is_wanted, element.content)):
            visit = _Visit(element, self)
        text_in = _current_price if lone and lone.kind == "price" else text_of
        joint = " " if element.tag == "p" else AND
        is_table, repairs, trace = element.tag == "table", element.repairs, self.trace

        def read(nodes: Sequence[Dom], start: int, stop: int, record: RawRecord, walk: Walk) -> None:
            node = nodes[start]
            if trace:
                walk.visited.add(element.id)
            if attributes:
                values = node.attributes
                for source, name in attributes:
                    if source not in record and (value := attribute(values, name)):
                        self.store(record, source, value, node, node)
            if texts and (text := text_in(node)):
                for source in texts:
                    if trace or source in record:
                        self.store(record, source, text, node, node, joint)
                    else:
                        record[source] = text
            if visit:
                if is_table:
                    square_up(node)
                if repairs:
                    repair(node, repairs)
                visit.run(children(node), record, walk)

        return read

    def _is_wanted(self, term: Term) -> bool:
        return any(map(self._is_wanted, term.body)) if isinstance(term, Option) else term.id in self.wanted


def _current_price(node: Dom) -> str:
    """Where the sample had one price, a sale puts the former one beside it, struck out."""
    text = text_of(node)
    if kind_of(text) != "price" and (former := node.css_first(",".join(STRUCK))):
        rest = text.replace(text_of(former), "", 1).strip()
        return rest if kind_of(rest) == "price" else text
    return text


class _Visit:
    """Reads the children of the elements that stand in one slot."""

    def __init__(self, element: Element, walker: Walker) -> None:
        self._element, self._walker = element, walker
        self._placer = Placer(element, walker.likeness)
        self._plans: dict[object, _Plan] = {}
        self._in_doubt: dict[tuple[Token, ...], list[Item]] = {}  # the items whose content must be in the key too
        self._actions: dict[int, _Action | None] = {}
        # Prose goes on wherever it likes between the blocks in it.
        self._prose = [source for source in walker.sources.get(element.id, ()) if source.read == STRINGS]
        self._read_prose = walker.string_action(self._prose) if self._prose else None

    def run(self, nodes: Sequence[Dom], record: RawRecord, walk: Walk) -> None:
        if self._element.opens:
            nodes = [inner for node in nodes for inner in (children(node) if self._is_opened(node) else [node])]
        tokens = tuple(map(self._placer.token, nodes))
        plan = self._plans.get(tokens)
        if plan is None and tokens in self._in_doubt:
            plan = self._plans.get(self._key(nodes, tokens, self._in_doubt.get(tokens, []), walk))
        if plan is None:
            nodes, plan = self._plan(nodes, tokens, walk)
        if plan.missing or plan.unplaced:
            unplaced = [(nodes[start], nodes[stop - 1]) for start, stop in plan.unplaced]
            walk.deviations.append(Deviation(self._element, plan.missing, unplaced))
        records = [record]
        for start, stop, depth, action in plan.steps:
            if isinstance(action, int):
                records[depth + 1 :] = [{}]
                records[depth].setdefault(action, []).append(records[-1])
            else:
                action(nodes, start, stop, records[depth], walk)

    def _is_opened(self, node: Dom) -> bool:
        token = self._placer.token(node)
        return any(token.tag + mark in self._element.opens for mark in token.marks)

    def _plan(self, nodes: Sequence[Dom], tokens: tuple[Token, ...], walk: Walk) -> tuple[Sequence[Dom], _Plan]:
        placer = self._placer
        placement = placer.place(nodes, tokens, walk.known)
        reusable = len(nodes) <= CHILDREN_IN_KEPT_PLAN
        if self._may_hide_something(placement):
            reusable = False
            if inner := unwrapped(placer, nodes, placement, walk.known):
                nodes, placement = inner, placer.place(inner, list(map(placer.token, inner)), walk.known)
        plan = self._spell_out(placement, mend(placer, placement))
        if reusable:
            if len(self._plans) >= PLANS_KEPT:
                self._plans, self._in_doubt = {}, {}
            if placement.inspected:
                self._in_doubt[tokens] = placement.inspected
            self._plans[self._key(nodes, tokens, placement.inspected, walk)] = plan
        return nodes, plan

    def _key(self, nodes: Sequence[Dom], tokens: tuple[Token, ...], inspected: list[Item], walk: Walk) -> object:
        return (tokens, *[self._placer.traits(nodes, item, walk.known) for item in inspected]) if inspected else tokens

    def _may_hide_something(self, placement: Placement) -> bool:
        if not self._placer.slots or not suspects(self._placer, placement):
            return False
        automaton = self._placer.automaton
        filled = {step.position for step in placement.alignment.steps}
        return bool(placement.inspected or placement.alignment.missing) or any(
            position not in filled or automaton.repeats[position] for position in range(len(automaton.slots))
        )

    def _spell_out(self, placement: Placement, mended: Mended) -> _Plan:
        walker, placer, items = self._walker, self._placer, placement.items
        steps: list[tuple[int, int, int, _Action | int]] = []
        open_texts: dict[int, int] = {}  # for each depth, the step that reads the current record's whole text
        read_item = walker.string_action([ITEM_TEXT])
        bare = {start: (stop, position) for start, stop, position in mended.bare}
        placed = {step.item: step for step in mended.steps}
        depth = 0
        for index, (token, start, stop) in enumerate(items):
            if start in bare and self._depth(bare[start][1]) <= depth and (action := self._bare(bare[start][1])):
                steps.append((start, bare[start][0], self._depth(bare[start][1]), action))
            if not (step := placed.get(index)):
                if self._read_prose and token.tag == TEXT:
                    steps.append((start, stop, 0, self._read_prose))
                continue
            depth = self._depth(step.position)
            turns = [repeat.id for repeat in step.turns if repeat.id in walker.tables]
            for level, table in enumerate(turns, depth - len(turns)):
                steps.append((start, stop, level, table))
                open_texts.pop(level + 1, None)
                if table in walker.item_texts:
                    open_texts[level + 1] = len(steps)
                    steps.append((start, start, level + 1, read_item))
            for level, at in open_texts.items():
                if level <= depth and token.text != FILLER:
                    first = steps[at][0] if steps[at][0] < steps[at][1] else start
                    steps[at] = (first, stop, level, read_item)
            if action := self._action(step.position):
                steps.append((start, stop, depth, action))
        covered = [range(start, stop) for start, stop, _ in mended.bare]
        unplaced = [items[index] for index in mended.unplaced if items[index].token.text != FILLER]
        unplaced = [item for item in unplaced if item.token.tag != TEXT or self._element.flow != "prose"]
        return _Plan(
            [step for step in steps if step[0] < step[1]],
            [placer.slots[position] for position in mended.missing],
            [(start, stop) for _, start, stop in unplaced if not any(start in run for run in covered)],
        )

    def _depth(self, position: int) -> int:
        return sum(repeat.id in self._walker.tables for repeat in self._placer.automaton.repeats[position])

    def _action(self, position: int) -> _Action | None:
        if position not in self._actions:
            slot, walker = self._placer.slots[position], self._walker
            if isinstance(slot, Text):
                sources = [*walker.sources.get(slot.id, ()), *(() if slot.label or slot.after else self._prose)]
                self._actions[position] = walker.string_action(sources) if sources else None
            else:
                self._actions[position] = walker.action(slot) if slot.id in walker.wanted else None
        return self._actions[position]

    def _bare(self, position: int) -> _Action | None:
        """Reads siblings as the content of an element whose own tag the page lacks."""
        slot, walker = self._placer.slots[position], self._walker
        if not isinstance(slot, Element) or slot.id not in walker.wanted:
            return None
        if lone := only_text(slot):
            return walker.string_action(walker.sources.get(lone.id, ()))
        visit = _Visit(slot, walker)

        def read(nodes: Sequence[Dom], start: int, stop: int, record: RawRecord, walk: Walk) -> None:
            own = nodes[start:stop]
            tokens = list(map(visit._placer.token, own))
            alignment = visit._placer.place(own, tokens, walk.known).alignment
            if not alignment.missing and any(tokens[step.item].tag != TEXT for step in alignment.steps):
                visit.run(own, record, walk)
            else:
                walk.deviations.append(Deviation(self._element, [], [(node, node) for node in own]))

        return read
