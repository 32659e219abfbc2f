"""The records that a page is judged by: which of them are rows, and which were lost."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice, pairwise
from math import prod
from typing import NamedTuple

from roadrunner.align.likeness import Likeness
from roadrunner.align.recovery import LIST_REACH
from roadrunner.extract.adverts import Adverts
from roadrunner.extract.values import Values
from roadrunner.extract.walk import Walk, records_under
from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, inside, slots_of
from roadrunner.page.dom import MARGINS, TEXT, Dom, children, strings
from roadrunner.page.signs import is_refusal
from roadrunner.page.tables import COLUMN, HEADER
from roadrunner.page.tree import RICH
from roadrunner.schema.model import RawRecord, Schema, Table

# A child with no place is a lost record if it agrees this well with the records. Advertisements stay well below.
LIKE_A_RECORD = 0.5
# So is a record without its core fields, if it has so many of the fields that this share of the sample's had.
VALUES_OF_A_RECORD, USUAL_FIELD = 2, 0.5
# So is a child in any markup, with up to so many strings, if its values are less surprising than this.
STRINGS_OF_A_RECORD, USUAL_VALUE = 20, 1.5
# With more usual values than this for every field, it is a list of other things.
PRICES_OF_A_RECORD = 2
# An error page can pass for one with so few core fields, if its texts are no longer than this.
THIN_TEMPLATE, LONGEST_MESSAGE = 3, 200


class SortedRecords(NamedTuple):
    rows: list[RawRecord]
    others: list[RawRecord]  # those that have no core field, such as spacers
    doubtful: int  # how many of the rows are unlike the sample's in every value


def is_rare(schema: Schema, lists: Sequence[Table]) -> bool:
    """Whether few records have these lists, one in the other, so that a row for each of the rest would drown them."""
    share = prod(schema.table(each.parent).field(each.name).filled for each in lists)
    return share < USUAL_FIELD and not any(each.core for each in lists)


class Records:
    """Those of the core table. If that is the page's own, the page is the one record."""

    def __init__(self, root: Element, schema: Schema, places: dict[int, Place], values: Values) -> None:
        self._values = values
        self._root, self._schema, self._places, self._likeness = root, schema, places, Likeness(root)
        self.table = next(table for table in schema.tables if table.core)
        lists = schema.lineage(self.table)[1:]
        self.tables = [table.repeat for table in lists]
        self._are_optional = [schema.table(table.parent).field(table.name).filled < 1 for table in lists]
        self._core = [field for field in self.table.fields if field.core]
        self._core_sources = [source for field in self._core for source in field.sources]
        self._adverts = Adverts(self.table, self._core, places)
        self.sources = [*self._core_sources, *self._adverts.links]
        # With nothing to know a record by, it is one if it holds any text.
        self.item_texts = [] if self._core else self.tables[-1:]

    def rows_in(self, walk: Walk) -> SortedRecords:
        """Advertisements are emptied. A page that is as odd as one stays a row, but a doubtful one."""
        records = records_under(walk.record, self.tables)
        if not (suspects := self._adverts.suspects(records)) and self._core:
            return SortedRecords(records, [], 0)
        doubtful = 0
        for record in suspects:
            if (is_one := self._adverts.is_one(record, self._values.surprise_in)) and self.tables:
                record.clear()
            else:
                doubtful += is_one is not False
        rows, others = list[RawRecord](), list[RawRecord]()
        for record in filter(None, records):
            (others if self._core and record.keys().isdisjoint(self._core_sources) else rows).append(record)
        return SortedRecords(rows, others, doubtful) if self.tables else SortedRecords(records, [], doubtful)

    def may_be_none(self, page: RawRecord) -> bool:
        """Whether the sample too could lack the outermost list that this page lacks."""
        lacking = (at for at in range(len(self.tables)) if not records_under(page, self.tables[: at + 1]))
        return self._are_optional[next(lacking, 0)]

    def reads_as_an_error(self, page: RawRecord) -> bool:
        """Whether a page of a thin template, such as a heading and a paragraph, has an error message for its values."""
        if self.tables or len(self._core) > THIN_TEMPLATE:
            return False
        texts = [(source, text) for source in self._core_sources if (text := page.get(source))]
        if any(len(text) > LONGEST_MESSAGE for _, text in texts):
            return False
        return sum(is_refusal(text) and bool(self._values.surprise_in(source, text)) for source, text in texts) > 1

    def core_share(self, rows: Sequence[RawRecord]) -> float:
        partial = [row.keys() for row in rows if not row.keys() >= self._adverts.usual]
        lacking = sum(keys.isdisjoint(field.sources) for keys in partial for field in self._core)
        return 1 - lacking / len(rows) / len(self._core) if lacking else 1.0

    def absent_from(self, rows: Sequence[RawRecord]) -> list[str]:
        return [field.name for field in self._core if all(row.keys().isdisjoint(field.sources) for row in rows)]

    @cached_property
    def _slots(self) -> list[Element]:
        """The elements of one record."""
        body = inside(self._places[self.table.repeat].term) if self.tables else ()
        return [slot for slot in slots_of(body) if isinstance(slot, Element)]

    def strangers(self, walk: Walk) -> int:
        """How many children of the list have a record's tag and some text, but no place."""
        if not (tags := {slot.tag for slot in self._slots}):
            return 0
        container = self._places[self.table.repeat].ancestors[-1].id
        nodes = (node for each in walk.deviations if each.element.id == container for node, _ in each.unplaced)
        return sum(node.tag in tags and node.mem_id not in walk.searched and any(strings(node)) for node in nodes)

    def lost(self, walk: Walk, left_out: Sequence[RawRecord]) -> int:
        """How many things that are like records gave no row."""
        count = sum(map(self._has_usual_values, left_out))
        for deviation in () if walk.is_renamed else walk.deviations:
            if holder := self._holders.get(deviation.element.id):
                nodes = (node for node, _ in deviation.unplaced if node.mem_id not in walk.searched)
                count += sum(self._is_like(node, holder) for node in nodes)
        return count

    def _has_usual_values(self, record: RawRecord) -> bool:
        usual = (field for field in self.table.fields if field.shown and field.filled >= USUAL_FIELD)
        keys = (field.sources or (self._schema.table(field.name).repeat,) for field in usual)
        return sum(any(map(record.get, own)) for own in keys) >= VALUES_OF_A_RECORD

    @cached_property
    def _holders(self) -> dict[int, Element]:
        """For the list's container and the elements just above it, the slot that is or holds the records."""

        def size(slot: Element) -> int:
            return len(self._likeness.content(slot).must)

        record = max(self._slots[::-1], key=size, default=None)
        if self._root.rows or record is None or size(record) < RICH:
            return {}
        way = [*self._places[self.table.repeat].ancestors, record][-LIST_REACH - 2 :]
        return {outer.id: inner for outer, inner in pairwise(way) if size(inner) >= size(record)}

    def _is_like(self, node: Dom, slot: Element) -> bool:
        if node.tag == TEXT or (node.tag in MARGINS and not self._places[slot.id].repeats):
            return False
        agreement = self._likeness.agreement(self._likeness.traits(children(node)), slot)
        is_heading = node.attributes.get(COLUMN) == HEADER
        return (agreement >= LIKE_A_RECORD and not is_heading) or self._has_values_of_a_record(node)

    def _has_values_of_a_record(self, node: Dom) -> bool:
        """Whether it has a usual text for each core field, as a featured record has in markup of its own."""
        sources = [source for source in self._adverts.usual if not source.read]
        texts = list(islice(strings(node), STRINGS_OF_A_RECORD + 1))
        if not self._adverts.figures or not 1 < len(sources) <= len(texts) <= STRINGS_OF_A_RECORD:
            return False
        surprises = ([self._values.surprise_in(source, text) for text in texts] for source in sources)
        counts = [sum(each is not None and each < USUAL_VALUE for each in own) for own in surprises]
        return 0 < min(counts) <= PRICES_OF_A_RECORD
