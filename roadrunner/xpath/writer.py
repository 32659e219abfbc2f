"""XPaths for a wrapper's tables: one that selects the rows, and one from a row to each cell."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from roadrunner.grammar.parts import ROWS, selected_rows
from roadrunner.grammar.places import places_of
from roadrunner.grammar.terms import Element, Repeat, Slot, Text
from roadrunner.page.kinds import FILLER
from roadrunner.page.metadata import LINKED_DATA
from roadrunner.page.selectors import is_xpath
from roadrunner.schema.model import PAGE, WHOLE, Cut, Field, Ref, Schema, Source, Table
from roadrunner.xpath.conditions import Wordings, name_test, texts_in
from roadrunner.xpath.manners import Manner, with_hard_spaces
from roadrunner.xpath.paths import BY_PLACE, PathFinder, Standing, XPath, standings
from roadrunner.xpath.unshared import unshared
from roadrunner.xpath.value_paths import Value, ValuePaths, below, metadata, up_to, with_cut

LINKED = "it is read from JSON-LD, which XPath cannot look into"
EMBEDDED = "it is read from JSON in a script or an attribute, which XPath cannot look into"
EMPTY = "nothing on this site matched it, so it is always empty"
NO_ELEMENT = "its records are bare strings, with no element to start from"
UNCUT = "it selects the items' whole texts, of which the wrapper takes a part"
SIBLINGS = "an item spans several siblings, and it selects each of them"
REPEATED = "it gives the first value where the wrapper joins several"
REBUILT = "the wrapper rebuilds this markup before it reads it"
SHADOW = "it may be in a shadow root, which XPath in a browser cannot enter"
MENDED = "it is made by a constant, a selector or a pattern of your own, which the export leaves out"
ACROSS_LISTS = "it counts the rows of all lists together, where the wrapper starts again in each"


class XPathWriter:
    def __init__(self, grammar: Element, schema: Schema) -> None:
        grammar, schema = unshared(grammar, schema)
        self._schema, self._places, self._grammar = schema, places_of(grammar), grammar
        fields = [field for table in schema.tables for field in table.fields]
        written = {field.label.casefold(): field.label for field in fields if field.label != field.label.casefold()}
        written |= {field.label.casefold(): field.cut.prefix for field in fields if field.label and field.cut.prefix}
        written = {key: said for key, said in written.items() if said.casefold().startswith(key)}
        self._finder = PathFinder(self._places, Wordings(self._places, written))

    def path(self, table: Table, column: Ref | None, manner: Manner = Manner.PLAIN) -> XPath:
        """To a column's cell from a row, or with None to the rows. It has no text if there is no XPath."""
        self._finder.manner, table = manner, self._schema.table(table.name)
        if table.repeat and self._places[table.repeat].is_embedded:
            return XPath("", EMBEDDED)
        if column and self._schema.field(column).is_mended:
            return XPath("", MENDED)
        if column and table.repeat and not self._heads(table):
            return XPath("", NO_ELEMENT)
        text, doubt = self._column(column, table) if column else self._rows(table)
        if selected_rows(self._grammar):
            text = re.sub(rf"(/html)?/+{ROWS}/+", "//", text)  # the part that holds them is no element of the page
        doubt = (text and self._rebuilt(table, column, doubt)) or doubt
        return XPath(with_hard_spaces(text) if manner is Manner.GUARDED else text, doubt)

    def _slots(self, field: Field) -> list[int]:
        """Those that it reads, or a list's iterator."""
        return [source.slot for source in field.sources] or [self._schema.table(field.name).repeat]

    def _rebuilt(self, table: Table, column: Ref | None, doubt: str) -> str:
        """The note, if the wrapper changes the markup on the way."""
        slots = set(self._slots(self._schema.field(column)) if column else [table.repeat]) - {PAGE}
        if slots and self._finder.has_shadow_roots:
            return SHADOW
        return doubt or REBUILT * any(element.repairs for slot in slots for element in self._places[slot].ancestors)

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

    def _rows(self, table: Table) -> XPath:
        if not table.repeat:
            return XPath("/html")
        heads, selected = self._heads(table), selected_rows(self._grammar)
        is_given = selected and selected[0] == table.repeat and is_xpath(self._grammar.rows)
        if is_given and not table.take and self._finder.manner is Manner.PLAIN:
            return XPath(self._grammar.rows)
        if not heads:
            return XPath(self._items(table, self._schema.tables[0]).text, NO_ELEMENT)
        paths = [self._finder.path(head, None, [each.id for each in heads]) for head in heads]
        text, doubt = _union([path.text for path in paths]) + self._is_record(table), max(path.doubt for path in paths)
        if table.take:
            steps = [f"position() mod {len(table.take)}={(at + 1) % len(table.take)}" for at in range(len(table.take))]
            text = f"({text})[{' or '.join(step for step, taken in zip(steps, table.take, strict=True) if taken)}]"
            doubt = doubt or (ACROSS_LISTS if table.parent != self._schema.tables[0].name else "")
        return XPath(text, doubt)

    def _is_record(self, table: Table) -> str:
        """A predicate, as the wrapper takes nothing for a record without core fields, such as an advertisement."""
        core = [field for field in table.fields if field.core and table.core]
        usual = [field for field in core if field.filled == 1 and self._finder.manner is not Manner.STEPWISE]
        usual.sort(key=lambda field: sum(len(value.nodes) for value in self._values(field, table)))
        nodes = dict.fromkeys(value.nodes for field in usual[:1] or core for value in self._values(field, table))
        return f"[{' or '.join(nodes)}]" if nodes and "." not in nodes else ""

    def _column(self, ref: Ref, table: Table) -> XPath:
        field = self._schema.field(ref)
        if all(slot != PAGE and self._places[slot].is_embedded for slot in self._slots(field)):
            return XPath("", EMBEDDED)
        if field.is_list:
            items, doubt = self._items(self._schema.table(field.name), table)
            return XPath(f"normalize-space({items})" if items and field.first else items, doubt)
        values, home = self._values(field, table), self._schema.table(ref.table)
        if not values:
            return XPath("", LINKED if field.sources[0].read.startswith(LINKED_DATA) else EMPTY)
        if home not in self._schema.lineage(table) and not field.first:
            return _nodes(values, [field])
        is_repeated = not field.first and set(map(self._repeats, field.sources)) != {self._repeats(Source(home.repeat))}
        text, cut_doubt = self._cell(field, table)
        return XPath(text, max(value.doubt for value in values) or REPEATED * is_repeated or cut_doubt)

    def _cell(self, field: Field, table: Table) -> XPath:
        """The string of the first source that has one."""
        strings = []
        for cut in dict.fromkeys(cut for _, cut in field.parts):
            alike = replace(field, sources=tuple(source for source, other in field.parts if other == cut))
            strings += _strings(self._values(alike, table), cut)
        return XPath(_first_filled([string.text for string in strings]), max(string.doubt for string in strings))

    def _repeats(self, source: Source) -> tuple[int, ...]:
        """The iterators that a slot is in, or that an iterator's items are in."""
        if source.slot == PAGE:
            return ()
        place = self._places[source.slot]
        return (*place.repeats, source.slot) if isinstance(place.term, Repeat) else place.repeats

    def _values(self, field: Field, table: Table) -> list[Value]:
        sources = [each for each in field.sources if not each.is_added]
        sources = [each for each in sources if each.slot == PAGE or not self._places[each.slot].is_embedded]
        slots = [self._places[source.slot].term for source in sources if source.slot != PAGE]
        friends = {self._finder.parent(slot).id if isinstance(slot, Text) else slot.id for slot in slots}
        friends |= {slot.id for slot in slots}
        values = ValuePaths(self._finder, lambda element: self._reach(element, table, friends), friends)
        found = [metadata(source) if source.slot == PAGE else values.of(source) for source in sources]
        return [value for value in found if value]

    def _items(self, items: Table, table: Table) -> XPath:
        """The nodes whose texts make a list's cell."""
        if fields := items.item_fields or (items.text_fields if self._finder.manner is Manner.NARROW else ()):
            return _nodes([value for field in fields for value in self._values(field, table)], fields, len(fields) > 1)
        body = [each for each in self._body(items) if not _is_separator(each.slot)]
        whole = Field(items.name, tuple(Source(each.slot.id) for each in body or self._body(items)))
        return _nodes(self._values(whole, table), [], len(body) > 1 and any(each.once for each in body))

    def _reach(self, target: Element, table: Table, friends: Collection[int]) -> XPath:
        """The path to an element from a row of the table."""
        repeats = self._places[target.id].repeats
        lineage = [each for each in self._schema.lineage(table) if each.repeat]
        owner = next((each for each in reversed(lineage) if each.repeat in repeats), None)
        if table.repeat and target.id == self._places[table.repeat].ancestors[-1].id:
            return XPath("..")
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
        across = XPath(".") if holder.id == start.id else self._across(start, holder, self._body(owner))
        return XPath(below(below(up, across.text), inner.text), across.doubt or inner.doubt)

    def _across(self, start: Element, end: Element, body: Sequence[Standing]) -> XPath:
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
            return XPath(f"{axis}::{step}[{count}]", doubt)
        limit = self._finder.named(start, [slot for slot in (*like, end) if slot.id != start.id])
        if limit.rivals or count > 1:
            reach = sum(isinstance(each.slot, Element) for each in passed) + 1
            return XPath(f"{axis}::*[position()<={reach}]/self::{step}" + f"[{count}]" * (count > 1), BY_PLACE)
        return XPath(f"{axis}::*[self::{step} or self::{limit}][1]/self::{step}", doubt)


def _nodes(values: Sequence[Value], fields: Sequence[Field], is_split: bool = False) -> XPath:
    """For a cell that joins several items. With `is_split`, one item is several of the nodes."""
    is_cut = any(cut != WHOLE for field in fields for _, cut in field.parts) or any(value.text for value in values)
    doubt = max((value.doubt for value in values), default="") or UNCUT * is_cut or SIBLINGS * is_split
    return XPath(_union([value.nodes for value in values]), doubt)


def _strings(values: Sequence[Value], cut: Cut) -> list[XPath]:
    """The cut string of each alternative. Those that are plain nodes share one expression."""
    nodes = [value.nodes for value in values if not value.text]
    texts = [f"normalize-space({_union(nodes)})"] if nodes else []
    texts += dict.fromkeys(value.text for value in values if value.text)
    paths = [with_cut(text, cut) for text in texts]
    return [
        XPath(text if text.startswith("normalize-space(") else f"normalize-space({text})", doubt)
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
