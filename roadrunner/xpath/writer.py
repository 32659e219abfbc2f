"""XPaths for a wrapper's tables: one that selects the rows, and one from a row to each cell."""

import re
from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import replace

from roadrunner.grammar.parts import ROWS, selected_rows
from roadrunner.grammar.places import places_of
from roadrunner.grammar.terms import Element, Repeat, Slot, Text
from roadrunner.page.kinds import FILLER
from roadrunner.page.metadata import LINKED_DATA
from roadrunner.page.selectors import is_xpath
from roadrunner.schema.model import PAGE, WHOLE, Cut, Field, Ref, Schema, Source, Table
from roadrunner.xpath.conditions import Labels, name_test, texts_in
from roadrunner.xpath.manners import Manner, with_hard_spaces
from roadrunner.xpath.paths import BY_PLACE, Finder, Path, Standing, standings
from roadrunner.xpath.values import Value, Values, below, metadata, up_to, with_cut

LINKED = "it is read from JSON-LD, which XPath cannot look into"
EMBEDDED = "it is read from JSON in a script or an attribute, which XPath cannot look into"
EMPTY = "nothing on this site matched it, so it is always empty"
NO_ELEMENT = "its records are bare strings, with no element to start from"
UNCUT = "it selects the items' whole texts, of which the wrapper takes a part"
SIBLINGS = "an item spans several siblings, and it selects each of them"
REPEATED = "it gives the first value where the wrapper joins several"
REBUILT = "the wrapper rebuilds this markup before it reads it"
ACROSS_LISTS = "it counts the rows of all lists together, where the wrapper starts again in each"


class Writer:
    def __init__(self, grammar: Element, schema: Schema) -> None:
        self._schema, self._places, self._grammar = schema, places_of(grammar), grammar
        fields = [field for table in schema.tables for field in table.fields]
        written = {field.label.casefold(): field.label for field in fields if field.label != field.label.casefold()}
        written |= {field.label.casefold(): field.cut.prefix for field in fields if field.label and field.cut.prefix}
        written = {key: said for key, said in written.items() if said.casefold().startswith(key)}
        self._finder = Finder(self._places, Labels(self._places, written))

    def in_manner(self, manner: Manner) -> "Writer":
        writer = copy(self)
        writer._finder = copy(self._finder)
        writer._finder.manner = manner
        return writer

    def path(self, table: Table, column: Ref | None) -> Path:
        """To a column's cell from a row, or with None to the rows. It has no text if there is no XPath."""
        if table.repeat and self._places[table.repeat].is_embedded:
            return Path("", EMBEDDED)
        if column and table.repeat and not self._heads(table):
            return Path("", NO_ELEMENT)
        text, doubt = self._column(column, table) if column else self._rows(table)
        if selected := selected_rows(self._grammar):
            text = re.sub(rf"(/html)?/+{ROWS}/+", "//", text)  # the part that holds them is no element of the page
            is_plain = not column and not table.take and self._finder.manner is Manner.PLAIN
            if is_plain and table.repeat == selected[0] and is_xpath(self._grammar.rows):
                text, doubt = self._grammar.rows, ""
        doubt = doubt or (REBUILT if text and self._is_rebuilt(table, column) else "")
        return Path(with_hard_spaces(text) if self._finder.manner is Manner.GUARDED else text, doubt)

    def _slots(self, field: Field) -> list[int]:
        """Those that it reads, or a list's iterator."""
        return [source.slot for source in field.sources] or [self._schema.table(field.name).repeat]

    def _is_rebuilt(self, table: Table, column: Ref | None) -> bool:
        slots = self._slots(self._schema.field(column)) if column else [table.repeat]
        return any(element.repairs for slot in slots if slot != PAGE for element in self._places[slot].ancestors)

    def _body(self, table: Table) -> list[Standing]:
        repeat = self._places[table.repeat].term
        assert isinstance(repeat, Repeat)
        return standings(repeat.body)

    def _holder(self, slot: int, table: Table) -> Slot:
        """The child of the list's element that a slot is, or is in."""
        place = self._places[slot]
        holder = (*place.ancestors, place.term)[len(self._places[table.repeat].ancestors)]
        assert not isinstance(holder, Repeat)
        return holder

    def _heads(self, table: Table) -> list[Element]:
        """The element that stands for a record; several, if records come in alternative forms."""
        elements = [each for each in self._body(table) if isinstance(each.slot, Element)]
        cores = [[self._holder(s.slot, table).id for s in field.sources] for field in table.fields if field.core]
        best = max(elements, key=lambda each: (each.once, sum(each.slot.id in ids for ids in cores)), default=None)
        if best is None:
            return []
        ids = {best.slot.id, *(() if best.once else next((ids for ids in cores if best.slot.id in ids), ()))}
        is_one_form = any(each.slot.id in ids for each in elements if each.once) or table.core
        heads = [each.slot for each in elements if each.slot.id in ids or not (is_one_form or best.repeated)]
        return list({head.id: head for head in heads if isinstance(head, Element)}.values())

    def _rows(self, table: Table) -> Path:
        if not table.repeat:
            return Path("/html")
        heads = self._heads(table)
        if not heads:
            return Path(self._items(table, self._schema.tables[0]).text, NO_ELEMENT)
        paths = [self._finder.path(head, None, [each.id for each in heads]) for head in heads]
        text, doubt = _union([path.text for path in paths]), max(path.doubt for path in paths)
        # The wrapper takes nothing for a record that has none of its core fields, such as an advertisement.
        core = [field for field in table.fields if field.core and table.core]
        usual, manner = [field for field in core if field.filled == 1], self._finder.manner
        usual.sort(key=lambda field: sum(len(value.nodes) for value in self._values(field, table)))
        if manner is Manner.BROAD or not usual:
            tests = [core]
        else:
            tests = [[field] for field in (usual if manner is Manner.NARROW else usual[:1])]
        for fields in tests:
            nodes = dict.fromkeys(value.nodes for field in fields for value in self._values(field, table))
            text += f"[{' or '.join(nodes)}]" if nodes and "." not in nodes else ""
        if table.take:
            steps = [f"position() mod {len(table.take)}={(at + 1) % len(table.take)}" for at in range(len(table.take))]
            text = f"({text})[{' or '.join(step for step, taken in zip(steps, table.take, strict=True) if taken)}]"
            doubt = doubt or (ACROSS_LISTS if table.parent != self._schema.tables[0].name else "")
        return Path(text, doubt)

    def _column(self, ref: Ref, table: Table) -> Path:
        field = self._schema.field(ref)
        if all(slot != PAGE and self._places[slot].is_embedded for slot in self._slots(field)):
            return Path("", EMBEDDED)
        if field.is_list:
            items, doubt = self._items(self._schema.table(field.name), table)
            return Path(f"normalize-space({items})" if items and field.first else items, doubt)
        values = self._values(field, table)
        if not values:
            return Path("", LINKED if field.sources[0].read.startswith(LINKED_DATA) else EMPTY)
        doubt = max(value.doubt for value in values)
        if self._schema.table(ref.table) not in self._schema.lineage(table) and not field.first:
            is_cut = any(cut != WHOLE for _, cut in field.parts) or any(value.text for value in values)
            return Path(_union([value.nodes for value in values]), doubt or (UNCUT if is_cut else ""))
        own = self._repeats(Source(self._schema.table(ref.table).repeat))
        if not field.first and any(self._repeats(source) != own for source in field.sources):
            doubt = doubt or REPEATED
        strings = []
        for cut in dict.fromkeys(cut for _, cut in field.parts):
            alike = replace(field, sources=tuple(source for source, other in field.parts if other == cut))
            strings += _strings(self._values(alike, table) if field.cuts else values, cut)
        text = _first_filled([string.text for string in strings])
        return Path(text, doubt or max(string.doubt for string in strings))

    def _repeats(self, source: Source) -> tuple[int, ...]:
        """The iterators that a slot is in, or that an iterator's items are in."""
        if source.slot == PAGE:
            return ()
        place = self._places[source.slot]
        return (*place.repeats, source.slot) if isinstance(place.term, Repeat) else place.repeats

    def _values(self, field: Field, table: Table) -> list[Value]:
        sources = [
            source for source in field.sources if source.slot == PAGE or not self._places[source.slot].is_embedded
        ]
        slots = [self._places[source.slot].term for source in sources if source.slot != PAGE]
        friends = {self._finder.parent(slot).id if isinstance(slot, Text) else slot.id for slot in slots}
        friends |= {slot.id for slot in slots}
        values = Values(self._finder, lambda element: self._reach(element, table, friends), friends)
        found = [metadata(source) if source.slot == PAGE else values.of(source) for source in sources]
        return [value for value in found if value]

    def _items(self, items: Table, table: Table) -> Path:
        """The nodes whose texts make a list's cell."""
        own = [field for field in items.fields if field.shown and not field.is_list]
        texts = [field for field in own if not field.is_url]
        is_visible = any(not field.sources[0].read.startswith("@") for field in texts)
        if own and (any(field.chosen for field in own) or not is_visible or self._finder.manner is Manner.NARROW):
            values = [value for field in texts or own for value in self._values(field, table)]
            is_cut = any(field.cut != WHOLE for field in texts or own) or any(value.text for value in values)
            doubt = UNCUT if is_cut else SIBLINGS if len(texts or own) > 1 else ""
        else:
            body = [each for each in self._body(items) if texts_in(each.slot) and not _is_separator(each.slot)]
            sources = tuple(Source(each.slot.id) for each in body or self._body(items))
            values = self._values(Field(items.name, sources), table)
            doubt = SIBLINGS if len(body) > 1 and any(each.once for each in body) else ""
        return Path(
            _union([value.nodes for value in values]), max((value.doubt for value in values), default="") or doubt
        )

    def _reach(self, target: Element, table: Table, friends: Collection[int]) -> Path:
        """The path to an element from a row of the table."""
        repeats = self._places[target.id].repeats
        lineage = [each for each in self._schema.lineage(table) if each.repeat]
        owner = next((each for each in reversed(lineage) if each.repeat in repeats), None)
        if table.repeat and target.id == self._places[table.repeat].ancestors[-1].id:
            return Path("..")
        if owner is None:
            return self._finder.path(target, None, friends)
        heads, holder = self._heads(table), self._holder(target.id, owner)
        assert isinstance(holder, Element)
        inner = self._finder.path(target, holder, friends)
        if holder in heads:
            return inner
        start = self._holder(heads[0].id, owner)
        assert isinstance(start, Element)
        between = self._places[heads[0].id].ancestors[len(self._places[start.id].ancestors) :]
        up = f"ancestor::{name_test(start.tag)}[{sum(e.tag == start.tag for e in between)}]" if between else "."
        across = Path(".") if holder.id == start.id else self._across(start, holder, self._body(owner))
        return Path(below(below(up, across.text), inner.text), across.doubt or inner.doubt)

    def _across(self, start: Element, end: Element, body: Sequence[Standing]) -> Path:
        """From one sibling of a record to another, without running into the next record."""
        order = [each.slot.id for each in body]
        here, there = order.index(start.id), order.index(end.id)
        axis = "following-sibling" if here < there else "preceding-sibling"
        passed = body[here + 1 : there] if here < there else body[there + 1 : here]
        like = [each.slot for each in body if isinstance(each.slot, Element) and each.slot.id != end.id]
        step = self._finder.named(end, like)
        rivals = [each for each in passed if step.passes(each.slot)]
        doubt = "" if all(each.once for each in rivals) else BY_PLACE
        count = sum(each.once for each in rivals) + 1
        if not body[there].optional:
            return Path(f"{axis}::{step}[{count}]", doubt)
        limit = self._finder.named(start, [slot for slot in (*like, end) if slot.id != start.id])
        if limit.rivals or count > 1:
            reach = sum(isinstance(each.slot, Element) for each in passed) + 1
            return Path(f"{axis}::*[position()<={reach}]/self::{step}" + f"[{count}]" * (count > 1), BY_PLACE)
        return Path(f"{axis}::*[self::{step} or self::{limit}][1]/self::{step}", doubt)


def _strings(values: Sequence[Value], cut: Cut) -> list[Path]:
    """The cut string of each alternative. Those that are plain nodes share one expression."""
    nodes = [value.nodes for value in values if not value.text]
    texts = [f"normalize-space({_union(nodes)})"] if nodes else []
    texts += dict.fromkeys(value.text for value in values if value.text)
    paths = [with_cut(text, cut) for text in texts]
    return [
        Path(text if text.startswith("normalize-space(") else f"normalize-space({text})", doubt)
        for text, doubt in paths
    ]


def _first_filled(strings: Sequence[str]) -> str:
    """XPath 1.0 has no `if`. With their own spaces hidden, the strings are words, of which the first is taken."""
    if len(strings) == 1:
        return strings[0]
    words = ', " ", '.join(f'translate({string}, " ", "¶")' for string in strings)
    first = up_to(f"normalize-space(concat({words}))", " ")
    return f'translate({first}, "¶", " ")'


def _is_separator(slot: Slot) -> bool:
    return all(text.kind == FILLER for text in texts_in(slot))


def _union(paths: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(paths))
    return distinct[0] if len(distinct) == 1 else f"({' | '.join(distinct)})"
