"""The compiled grammar: walks a page, and reads the wanted sources into a raw record.

Only elements that lead to something wanted are visited. At each, the children's tokens select a plan, which
says what to do with which child. A plan is made by aligning the tokens with the element's content, and is
cached, so pages like those seen before take no alignment at all.
"""

from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from roadrunner.align.anchors import Run, content_of, opened, runs_of
from roadrunner.align.intruders import without_former
from roadrunner.align.likeness import Likeness, Surprises
from roadrunner.align.placement import Answer, Question
from roadrunner.align.placer import Placer
from roadrunner.align.recovery import LAYERS, Anchors, wrappers_among
from roadrunner.align.renaming import Renaming
from roadrunner.extract.added import read_added
from roadrunner.extract.plans import BARE, ITEM, NEW_RECORD, PROSE, STRAY, Plan, Step, plan_of
from roadrunner.extract.selected import RowReader
from roadrunner.extract.strays import Strays
from roadrunner.extract.walk import Action, Walk, in_own_scope
from roadrunner.grammar.embedded import embedded_part
from roadrunner.grammar.parts import markup_part, selected_rows
from roadrunner.grammar.terms import Element, Option, Term, Text, inside, only_text
from roadrunner.page.attributes import attribute
from roadrunner.page.dom import Dom, text_between, text_of
from roadrunner.page.metadata import LINKED_DATA, META, linked_values, meta_values, plain_key
from roadrunner.schema.model import AND, ITEM_TEXT, PAGE, STRINGS, RawRecord, Source

# Plans kept for one element, and the most children that a kept plan may have: memory stays flat.
PLANS_KEPT = 256
CHILDREN_IN_KEPT_PLAN = 400


class Located(str):
    """A value that knows the runs of siblings that it was read from."""

    runs: list[Run]


class Walker:
    def __init__(
        self,
        root: Element,
        sources: Iterable[Source],
        tables: Collection[int],
        item_texts: Collection[int] = (),
        trace: bool = False,
        likeness: Likeness | None = None,
        values: Surprises | None = None,
    ) -> None:
        """`tables` are the iterators that make records. A tracing walker goes everywhere, and locates values."""
        self.tables, self.trace = tables, trace
        markup = markup_part(root)
        self.likeness = likeness or Likeness(markup, values)
        self.anchors = Anchors(markup, self.likeness)
        self._renaming = None if likeness else Renaming(markup, values)
        self.sources: dict[int, list[Source]] = {}
        for source in dict.fromkeys(sources):
            self.sources.setdefault(source.slot, []).append(source)
        # A row that a selector of the user's looks into is read as a whole, like one whose text is kept.
        self.item_texts: Collection[int] = {*item_texts, *(slot for slot in self.sources if slot in tables)}
        self.wanted: set[int] = set()
        self._mark(root)
        self._actions: dict[int, Action] = {}
        self._read_root = self.action(markup)
        self._embedded = self._selected = None
        if selected := selected_rows(root):
            own = [source for each in self.sources.values() for source in each]
            inner = Walker(selected[1], own, tables, item_texts, trace, Likeness(selected[1], values))
            self._selected = RowReader(root, *selected, inner)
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

    @cached_property
    def _for_renamed(self) -> "Walker":
        assert self._renaming
        sources = [source for own in self.sources.values() for source in own]
        return Walker(
            self._renaming.grammar, sources, self.tables, self.item_texts, self.trace, self._renaming.likeness
        )

    def walk(self, root: Dom) -> Walk:
        walk = Walk(root)
        walk.is_renamed = self._renaming is not None and self._renaming.has_happened(root)
        read_root = (self._for_renamed if walk.is_renamed else self)._read_root
        if self._selected:
            self._selected.read(root, walk, lambda: read_root([root], 0, 1, walk.record, walk))
        else:
            read_root([root], 0, 1, walk.record, walk)
        if self._embedded:
            self._embedded.read(root, walk.record)
        for read, sources in self._metadata:
            values = read(root)
            for source in sources:
                if value := values.get(plain_key(source.read)):
                    walk.record[source] = value if isinstance(value, str) else AND.join(value)
        read_added([source for source in self.sources.get(PAGE, ()) if source.is_added], [root], walk.record)
        return walk

    def store(self, record: RawRecord, source: Source, value: str, runs: list[Run], joint: str = AND) -> None:
        earlier = record.get(source)
        if earlier is not None:
            value = earlier + joint + value
        if self.trace:
            value = Located(value)
            value.runs = [*getattr(earlier, "runs", ()), *runs]
        record[source] = value

    def _store_embedded(self, record: RawRecord, source: Source, value: str) -> None:
        self.store(record, source, value, [])

    def string_action(self, sources: Sequence[Source], is_price: bool = False) -> Action:
        def read(nodes: Sequence[Dom], start: int, stop: int, record: RawRecord, walk: Walk) -> None:
            if stop == start + 1:
                runs, text = [(nodes[start], nodes[start])], text_of(nodes[start])
            else:
                runs = runs_of(nodes[start:stop])
                text = " ".join(filter(None, [text_between(*run) for run in runs]))
                text = without_former(text, nodes[start:stop]) if is_price else text
            for source in sources if text else ():
                self.store(record, source, text, runs, " " if source.read == STRINGS else AND)

        return read

    def item_action(self, repeat: int) -> Action:
        """Reads a row of this iterator as a whole: its text, and what the user's selectors find in it."""
        read_text, added = self.string_action([ITEM_TEXT]), self.sources.get(repeat, ())

        def read(nodes: Sequence[Dom], start: int, stop: int, record: RawRecord, walk: Walk) -> None:
            read_text(nodes, start, stop, record, walk)
            read_added(added, nodes[start:stop], record)

        return read if added else read_text

    def action(self, element: Element) -> Action:
        """What to do with a child that stands in this slot."""
        if element.id not in self._actions:
            self._actions[element.id] = self._compile(element)
        return self._actions[element.id]

    def _compile(self, element: Element) -> Action:
        own = self.sources.get(element.id, [])
        attributes = [(source, source.read[1:]) for source in own if source.read.startswith("@")]
        texts = [source for source in own if not source.read]
        visit = None
        if lone := only_text(element):
            texts += [*self.sources.get(lone.id, ()), *(source for source in own if source.read == STRINGS)]
        elif self.trace or Source(element.id, STRINGS) in own or any(map(self._is_wanted, element.content)):
            visit = _Visit(element, self)
        text_in = self.likeness.reader_of(element)
        joint = " " if element.tag == "p" else AND
        identifier, trace = element.id, self.trace

        def read(nodes: Sequence[Dom], start: int, stop: int, record: RawRecord, walk: Walk) -> None:
            node = nodes[start]
            walk.visited[identifier] = record
            if attributes:
                values = node.attributes
                for source, name in attributes:
                    if source not in record and (value := attribute(values, name)):
                        self.store(record, source, value, [(node, node)])
            if texts and (text := text_in(node)):
                for source in texts:
                    if trace or source in record:
                        self.store(record, source, text, [(node, node)], joint)
                    else:
                        record[source] = text
            if visit:
                visit.run(node, record, walk)

        return read

    def siblings_action(self, slot: Element) -> Action:
        """Reads siblings as the content of an element whose own tag the page lacks."""
        if lone := only_text(slot):
            return self.string_action(self.sources.get(lone.id, ()))
        visit = _Visit(slot, self)

        def read(nodes: Sequence[Dom], start: int, stop: int, record: RawRecord, walk: Walk) -> None:
            walk.visited[slot.id] = record
            visit.run(nodes[start].parent or nodes[start], record, walk, nodes[start:stop])

        return read

    def _is_wanted(self, term: Term) -> bool:
        return any(map(self._is_wanted, term.body)) if isinstance(term, Option) else term.id in self.wanted


class _Compiled(NamedTuple):
    plan: Plan
    # The children, how many tables deep they are, and what to do; or the id of the table that gets a new record.
    steps: list[tuple[int, int, int, Action | int]]
    is_exact: bool


class _Visit:
    """Reads the children of the elements that stand in one slot."""

    def __init__(self, element: Element, walker: Walker) -> None:
        self._element, self._walker = element, walker
        self._placer = Placer(element, walker.likeness)
        self._plans: dict[object, _Compiled] = {}
        self._questions: dict[object, Question] = {}  # where tokens do not settle the plan, the content to look at
        self._tokenizer = self._placer.tokenizer
        self._is_plain = not (element.tag == "table" or element.repairs or element.nested or element.anchors)
        self._strays = Strays(element, walker.anchors, walker)
        self._bare_actions: dict[int, Action] = {}
        # Prose goes on wherever it likes between the blocks in it.
        self._prose = [source for source in walker.sources.get(element.id, ()) if source.read == STRINGS]

    def run(self, parent: Dom, record: RawRecord, walk: Walk, nodes: Sequence[Dom] = ()) -> None:
        """`nodes` are given where they are not all of the parent's children."""
        if self._is_plain and not nodes:
            nodes, key = self._tokenizer.read(parent)
        else:
            nodes = nodes or content_of(self._element, parent)
            key = self._tokenizer.key(nodes)
        compiled = self._plans.get(key) or self._planned(nodes, key)
        if compiled.plan.suspects:
            nodes, compiled = self._without_wrappers(nodes, compiled)
        plan, steps, is_exact = compiled
        records = [record]
        for start, stop, depth, action in steps:
            if isinstance(action, int):
                records[depth + 1 :] = [{}]
                walk.rows = records[depth].setdefault(action, [])
                walk.rows.append(records[-1])
            else:
                action(nodes, start, stop, records[depth], walk)
        if not is_exact:
            self._strays.read_the_rest(parent, nodes, plan, record, walk)

    def _without_wrappers(self, nodes: Sequence[Dom], compiled: _Compiled) -> tuple[Sequence[Dom], _Compiled]:
        """Looks through added wrappers, as long as what they hold displaces no child that had its slot."""
        for _ in range(LAYERS):
            suspects = compiled.plan.suspects
            if not suspects or not (wrappers := wrappers_among(self._placer, nodes, suspects)):
                break
            inner = list(opened(nodes, wrappers))
            other = self._planned(inner, self._tokenizer.key(inner))
            unsure = {child for child, _, _ in suspects.children}.union(start for start, _ in compiled.plan.strays)
            firm = {node.mem_id for at, node in enumerate(nodes) if at not in unsure and node.is_element_node}
            if any(inner[start].mem_id in firm for start, _ in other.plan.strays):
                break
            nodes, compiled = inner, other
        return nodes, compiled

    def _planned(self, nodes: Sequence[Dom], key: Hashable) -> _Compiled:
        placer = self._placer
        compiled = self._plans.get(key)
        answers: dict[Question, Answer] = {}
        # What a placement asks next depends on the answers so far, so the plans of one key form a tree.
        branch = key
        while compiled is None and (question := self._questions.get(branch)):
            answers[question] = placer.answer(nodes, question)
            compiled = self._plans.get(branch := (branch, answers[question]))
        if compiled is None:
            tokens = list(map(placer.token, nodes))
            placement = placer.place(nodes, tokens, known=answers)
            plan = plan_of(placer, placement, tokens, self._walker.tables, self._walker.item_texts)
            steps = [(*step[:3], action) for step in plan.steps if (action := self._action(step))]
            compiled = _Compiled(plan, steps, not (plan.missing or plan.strays or plan.changed))
            if len(nodes) <= CHILDREN_IN_KEPT_PLAN:
                if len(self._plans) >= PLANS_KEPT:
                    self._plans, self._questions = {}, {}
                for question, answer in placement.answers.items():
                    self._questions[key] = question
                    key = (key, answer)
                self._plans[key] = compiled
        return compiled

    def _action(self, step: Step) -> Action | int | None:
        walker = self._walker
        if step.job == NEW_RECORD:
            return step.subject
        if step.job == ITEM:
            return walker.item_action(step.subject)
        if step.job == PROSE:
            return walker.string_action(self._prose) if self._prose else None
        if step.job == STRAY:
            return self._strays.read_further_records if self._strays.near_lists else None
        slot = self._placer.slots[step.subject if step.job == BARE else step.job]
        if isinstance(slot, Text):
            sources = [*walker.sources.get(slot.id, ()), *(() if slot.label or slot.after else self._prose)]
            return walker.string_action(sources, slot.kind == "price") if sources else None
        if slot.id not in walker.wanted:
            return None
        if step.job == BARE:
            return self._bare_actions.get(slot.id) or self._bare_actions.setdefault(
                slot.id, walker.siblings_action(slot)
            )
        action = walker.action(slot)
        return in_own_scope(action, slot) if self._placer.automaton.repeats[step.job] else action
