"""Advertisements in the very markup of a list's records. Only their values and their links tell them."""

from collections import Counter
from collections.abc import Callable, Sequence

from roadrunner.extract.walk import records_under
from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, Text, only_text
from roadrunner.page.regexes import regex
from roadrunner.schema.model import Field, RawRecord, Schema, Source, Table

# A value speaks for a real record if its surprise, in nats, is below the first of these; against it from the second.
USUAL, UNUSUAL = 1.0, 2.0
# So many signs must speak against a record.
FEWEST_SIGNS = 2
# What this share of the records have is usual. At most the rest are advertisements.
MOST_RECORDS = 0.7
_FIGURE = regex(r"\d|^(?:N/A|\W)$")  # or a sign that there is none
_NO_VALUE = regex(r"(?i)\W*(?:n/?a|none|unknown|tb[acd])?\W*")
_DISCLOSURE = regex(r"(?i)ads?|advert\w*|sponsored|promot(?:ed|ion)|anzeige|werbung|publici(?:té|dad)|реклама")
# The host, and the first step of the path if more follows: the sort of page that a link leads to.
_START = regex(r"(?:(?:https?:)?//[^/]+)?[./]*(?:[A-Za-z_.-]+[/?])?")


class Adverts:
    def __init__(
        self, table: Table, fields: Sequence[Field], places: dict[int, Place], sample: Sequence[RawRecord] = ()
    ) -> None:
        """Records are known by `fields` and their link. Without a `sample`, the link's examples stand for it."""
        self._fields = fields
        self.usual = frozenset(field.sources[0] for field in fields)
        self.figures = [source for source in self.usual if _is_figure(places.get(source.slot), source)]
        links = (field for field in table.fields if table.repeat and field.filled >= MOST_RECORDS and field.sources)
        link = next((field for field in links if field.sources[0].read == "@href"), None)
        self.links = link.sources if link else ()
        known = list(map(self._link_of, sample)) or (link.examples if link else ())
        starts = Counter(found[0] for each in known if (found := _START.match(each)))
        self._start = next((start for start, times in starts.items() if times >= MOST_RECORDS * len(known)), "")

    def _link_of(self, record: RawRecord) -> str:
        return next(filter(None, map(record.get, self.links)), "")

    def suspects(self, records: Sequence[RawRecord]) -> list[RawRecord]:
        """Those that lead to another sort of page, or have none of the figures, or if there are none, lack a value."""
        lacking = records if self.figures else [record for record in records if not record.keys() >= self.usual]
        for source in self.figures:
            lacking = [record for record in lacking if not _FIGURE.search(record.get(source, ""))]
        link, start = self.links[0] if self._start else None, self._start
        astray = [record for record in records if not record.get(link, start).startswith(start)] if link else []
        if len(astray) > max(FEWEST_SIGNS, (1 - MOST_RECORDS) * len(records)):
            astray = []
        return list({id(record): record for record in (*lacking, *astray)}.values())

    def is_one(self, record: RawRecord, surprise: Callable[[Source, str], float | None]) -> bool | None:
        """It must lack a value or the usual link, or say what it is. With odd values alone, None."""
        sources = (next(filter(record.__contains__, field.sources), field.sources[0]) for field in self._fields)
        values = {source: record.get(source, "") for source in sources}
        present = {source: text for source, text in values.items() if not _NO_VALUE.fullmatch(text)}
        link = self._link_of(record)
        is_astray = bool(self.links) and not (link and link.startswith(self._start))
        if not present:
            return bool(link) and is_astray  # a grey box that waits for a script
        lacking = sum(not text for text in values.values()) + is_astray
        is_disclosed = any(_DISCLOSURE.fullmatch(text) and surprise(source, text) for source, text in present.items())
        if not (lacking or is_disclosed or len(present) > FEWEST_SIGNS):
            return False
        return _by_surprise(present, surprise, lacking, is_disclosed)


def _by_surprise(
    values: dict[Source, str], surprise: Callable[[Source, str], float | None], lacking: int, is_disclosed: bool
) -> bool | None:
    odd = 0
    # Short values recur, so their surprise is at hand, and one usual value settles it.
    for source, text in sorted(values.items(), key=lambda each: len(each[1])):
        if (nats := surprise(source, text) or 0) < USUAL and not is_disclosed:
            return False
        odd += nats >= UNUSUAL
    if is_disclosed or lacking:
        return odd + lacking * is_disclosed >= FEWEST_SIGNS
    return None if odd == len(values) else False


def _is_figure(place: Place | None, source: Source) -> bool:
    """Whether the sample had prices, numbers or dates there."""
    term = place and (only_text(place.term) if isinstance(place.term, Element) else place.term)
    return not source.read and isinstance(term, Text) and term.kind in ("price", "number", "date")


def drop_advertisements(schema: Schema, places: dict[int, Place], pages: Sequence[RawRecord]) -> bool:
    """Takes them out of a sample, and tells whether there were any.

    They would spoil its profiles, and a list that only they have would be a table without rows.
    """
    table = next(table for table in schema.tables if table.core)
    way = [outer.repeat for outer in schema.lineage(table)[1:-1]]
    holders = [holder for page in pages for holder in records_under(page, way)]
    records = [record for holder in holders for record in holder.get(table.repeat, ())] if table.repeat else []
    adverts = set(map(id, (*_by_values(table, places, records), *_with_own_lists(schema, table, records))))
    for holder in holders if adverts else ():
        holder[table.repeat] = [record for record in holder.get(table.repeat, ()) if id(record) not in adverts]
    return bool(adverts)


def _by_values(table: Table, places: dict[int, Place], records: Sequence[RawRecord]) -> list[RawRecord]:
    """The suspects are judged by profiles of the other records alone."""
    from roadrunner.schema.profiles import profile_of

    shown = (field for field in table.fields if field.shown and field.filled >= MOST_RECORDS)
    adverts = Adverts(table, [f for f in shown if len(f.sources) == 1 and not f.sources[0].read], places, records)
    suspects = {id(record): record for record in adverts.suspects(records)}
    plain = [record for record in records if id(record) not in suspects]
    if not suspects or len(plain) < MOST_RECORDS * len(records):
        return []
    profiles = {each: profile_of([record[each] for record in plain if each in record]) for each in adverts.usual}
    return [
        record
        for record in suspects.values()
        if adverts.is_one(record, lambda source, text: profiles[source].surprise(text)) is not False
    ]


def _with_own_lists(schema: Schema, table: Table, records: Sequence[RawRecord]) -> list[RawRecord]:
    """The records that give no row, if they hold a list that no row has."""
    core = [source for field in table.fields if field.core for source in field.sources]
    lists = {each.repeat for each in schema.tables if each.parent == table.name}
    lists.difference_update(*(record for record in records if not record.keys().isdisjoint(core)))
    return [record for record in records if core and not lists.isdisjoint(record)]
