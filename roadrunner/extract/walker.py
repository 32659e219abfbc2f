"""Walks a page along a grammar, and reads the wanted sources into a raw record.

Each slot has an action, which reads what is wanted of the node in it. Only elements that lead to something wanted are
entered, and `visits` finds the slots of their children.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from roadrunner.align.anchors import Run, runs_of
from roadrunner.align.intruders import without_former
from roadrunner.align.likeness import Likeness, Surprises
from roadrunner.align.placer import Placer
from roadrunner.align.recovery import Anchors
from roadrunner.align.renaming import Renaming
from roadrunner.extract.added import read_added
from roadrunner.extract.plans import BARE, ITEM, NEW_RECORD, PROSE, STRAY, Instruction
from roadrunner.extract.selected import RowReader
from roadrunner.extract.strays import Strays
from roadrunner.extract.visits import Visit
from roadrunner.extract.walk import Action, Walk, in_own_scope
from roadrunner.grammar.parts import embedded_part, markup_part, selected_rows
from roadrunner.grammar.terms import Element, Option, Term, Text, inside, only_text
from roadrunner.page.attributes import attribute
from roadrunner.page.dom import OPAQUE_IDS, Dom, collapse, text_between, text_of
from roadrunner.page.metadata import LINKED_DATA, META, linked_values, meta_values, plain_key, ways_to
from roadrunner.schema.model import AND, ITEM_TEXT, PAGE, STRINGS, RawRecord, Source

if TYPE_CHECKING:
    from roadrunner.extract.json_reader import EmbeddedReader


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
        self._sibling_actions: dict[int, Action] = {}
        self._read_root = self.action(markup)
        self._selected = self._row_reader(root, values)
        self._embedded = self._json_reader(root, item_texts)
        of_page = self.sources.get(PAGE, [])
        self._added = [source for source in of_page if source.is_added]
        meta, linked = (
            {source: plain_key(source.read) for source in of_page if source.read.startswith(prefix)}
            for prefix in (META, LINKED_DATA)
        )
        readers = (meta_values, meta), (partial(linked_values, ways=ways_to(linked.values())), linked)
        self._metadata = [(read, keys) for read, keys in readers if keys]

    def _with_root(self, root: Element, likeness: Likeness) -> "Walker":
        sources = [source for own in self.sources.values() for source in own]
        return Walker(root, sources, self.tables, self.item_texts, self.trace, likeness)

    def _row_reader(self, root: Element, values: Surprises | None) -> RowReader | None:
        if not (selected := selected_rows(root)):
            return None
        repeat, row = selected
        return RowReader(root, repeat, row, self._with_root(row, Likeness(row, values)))

    def _json_reader(self, root: Element, item_texts: Collection[int]) -> "EmbeddedReader | None":
        if not (part := embedded_part(root)) or part.id not in self.wanted:
            return None
        from roadrunner.extract.json_reader import EmbeddedReader

        return EmbeddedReader(part, self.wanted, self.tables, item_texts, self._store_embedded)

    def _mark(self, term: Term) -> bool:
        wanted = sum(map(self._mark, inside(term))) > 0 or self.trace
        if not isinstance(term, Option) and (wanted or term.id in self.tables or term.id in self.sources):
            self.wanted.add(term.id)
            return True
        return wanted

    @cached_property
    def _for_renamed(self) -> "Walker":
        assert self._renaming
        return self._with_root(self._renaming.grammar, self._renaming.likeness)

    def walk(self, root: Dom) -> Walk:
        walk = self._walk_markup(root, self._read_root)
        if walk.deviations and self._renaming and self._renaming.has_happened(root):
            walk = self._walk_markup(root, self._for_renamed._read_root)
            walk.is_renamed = True
        if self._embedded:
            self._embedded.read(root, walk.record)
        for read, sources in self._metadata:
            values = read(root)
            for source, key in sources.items():
                if value := values.get(key):
                    walk.record[source] = value if isinstance(value, str) else AND.join(value)
        if self._added:
            read_added(self._added, [root], walk.record)
        return walk

    def _walk_markup(self, root: Dom, read_root: Action) -> Walk:
        walk = Walk(root)
        if self._selected:
            self._selected.read(root, walk, lambda: read_root([root], 0, 1, walk.record, walk))
        else:
            read_root([root], 0, 1, walk.record, walk)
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
        joints, trace = [(source, " " if source.read == STRINGS else AND) for source in sources], self.trace

        def read(nodes: Sequence[Dom], start: int, stop: int, record: RawRecord, walk: Walk) -> None:
            if stop == start + 1:
                text = text_of(nodes[start])
            else:
                text = " ".join(filter(None, [text_between(*run) for run in runs_of(nodes[start:stop])]))
                text = without_former(text, nodes[start:stop]) if is_price else text
            for source, joint in joints if text else ():
                if trace or source in record:
                    self.store(record, source, text, runs_of(nodes[start:stop]) if trace else [], joint)
                else:
                    record[source] = text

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
        attributes = [source for source in own if source.read.startswith("@")]
        texts = [source for source in own if not source.read]
        if lone := only_text(element):
            texts += [*self.sources.get(lone.id, ()), *(source for source in own if source.read == STRINGS)]
        has_prose = Source(element.id, STRINGS) in own
        is_entered = not lone and (self.trace or has_prose or any(map(self._is_wanted, element.content)))
        actions = [self._attributes_action(element, attributes)] if attributes or not (texts or is_entered) else []
        actions += [self._text_action(element, texts)] if texts else []
        actions += [self._entering_action(element)] if is_entered else []

        def read(nodes: Sequence[Dom], start: int, stop: int, record: RawRecord, walk: Walk) -> None:
            for action in actions:
                action(nodes, start, stop, record, walk)

        return read if len(actions) > 1 else actions[0]

    def _attributes_action(self, element: Element, sources: Sequence[Source]) -> Action:
        identifier, named, trace = element.id, [(source, source.read[1:]) for source in sources], self.trace

        def read(nodes: Sequence[Dom], start: int, stop: int, record: RawRecord, walk: Walk) -> None:
            walk.visited[identifier] = record
            values = (node := nodes[start]).attributes
            for source, name in named:
                if source not in record and (value := attribute(values, name)):
                    if trace:
                        self.store(record, source, value, [(node, node)])
                    else:
                        record[source] = value

        return read

    def _text_action(self, element: Element, sources: Sequence[Source]) -> Action:
        identifier, text_in, trace = element.id, self.likeness.reader_of(element), self.trace
        joint = " " if element.tag == "p" else AND

        def read(nodes: Sequence[Dom], start: int, stop: int, record: RawRecord, walk: Walk) -> None:
            walk.visited[identifier] = record
            child = (node := nodes[start]).first_child
            # Most elements hold one string and nothing else.
            text = child.text_content if child is not None and child.next is None else None
            if text := collapse(text) if text and node.tag_id not in OPAQUE_IDS else text_in(node):
                for source in sources:
                    if trace or source in record:
                        self.store(record, source, text, [(node, node)], joint)
                    else:
                        record[source] = text

        return read

    def _entering_action(self, element: Element) -> Action:
        identifier, visit = element.id, self._visit(element)
        shortcut_for, read_children, read_nodes = visit.shortcuts.get, visit.read_children, visit.read_nodes

        def read(nodes: Sequence[Dom], start: int, stop: int, record: RawRecord, walk: Walk) -> None:
            walk.visited[identifier] = record
            children = [*(node := nodes[start]).iter(True, True)]
            shortcut_for(len(children), read_children)(node, children, record, walk)

        def reshape_and_read(nodes: Sequence[Dom], start: int, stop: int, record: RawRecord, walk: Walk) -> None:
            walk.visited[identifier] = record
            content = self.likeness.content_of(element, node := nodes[start])
            shortcut_for(len(content), read_nodes)(node, content, record, walk)

        is_reshaped = element.tag == "table" or element.repairs or element.nested or element.anchors
        return reshape_and_read if is_reshaped else read

    def siblings_action(self, slot: Element) -> Action:
        """Reads siblings as the content of an element whose own tag the page lacks."""
        if lone := only_text(slot):
            return self.string_action(self.sources.get(lone.id, ()))
        visit = self._visit(slot)

        def read(nodes: Sequence[Dom], start: int, stop: int, record: RawRecord, walk: Walk) -> None:
            walk.visited[slot.id] = record
            visit.read_nodes(nodes[start].parent or nodes[start], nodes[start:stop], record, walk)

        return read

    def _is_wanted(self, term: Term) -> bool:
        return any(map(self._is_wanted, term.body)) if isinstance(term, Option) else term.id in self.wanted

    def _visit(self, element: Element) -> Visit:
        placer, strays = Placer(element, self.likeness, wanted=self.wanted), Strays(element, self.anchors, self)
        return Visit(placer, strays, self.tables, self.item_texts, partial(self._action_for, placer, strays))

    def _action_for(self, placer: Placer, strays: Strays, step: Instruction) -> Action | int | None:
        if step.job == NEW_RECORD:
            return step.subject
        if step.job == ITEM:
            return self.item_action(step.subject)
        if step.job == STRAY:
            return strays.read_further_records if strays.is_near_a_list else None
        # Prose goes on wherever it likes between the blocks in it.
        prose = [source for source in self.sources.get(placer.element.id, ()) if source.read == STRINGS]
        if step.job == PROSE:
            return self.string_action(prose) if prose else None
        slot = placer.slots[step.subject if step.job == BARE else step.job]
        if isinstance(slot, Text):
            sources = [*self.sources.get(slot.id, ()), *(() if slot.label or slot.after else prose)]
            return self.string_action(sources, slot.kind == "price") if sources else None
        if slot.id not in self.wanted:
            return None
        if step.job == BARE:
            if slot.id not in self._sibling_actions:
                self._sibling_actions[slot.id] = self.siblings_action(slot)
            return self._sibling_actions[slot.id]
        return in_own_scope(self.action(slot), slot) if placer.automaton.repeats[step.job] else self.action(slot)
