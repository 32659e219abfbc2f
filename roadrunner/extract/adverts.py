"""Advertisements in the very markup of a list's records. Only their values tell them."""

from collections.abc import Callable, Mapping, Sequence, Set

from roadrunner.extract.walk import records_under
from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, Text, only_text
from roadrunner.page.regexes import regex
from roadrunner.schema.model import RawRecord, Schema, Source, Table

# A value speaks for a real record if its surprise, in nats, is below the first of these; against it from the second.
USUAL, UNUSUAL = 1.0, 2.0
# So many of a record's values must be missing or speak against it.
FEWEST_SIGNS = 2
# In the sample, records are judged by the fields that this share of them have. At most the rest are advertisements.
MOST_RECORDS = 0.65
_FIGURE = regex(r"\d|^(?:N/A|\W)$")  # or a sign that there is none
_NO_VALUE = regex(r"(?i)\W*(?:n/?a|none|unknown|tb[acd])?\W*")
_DISCLOSURE = regex(r"(?i)ads?|advert\w*|sponsored|promot(?:ed|ion)|anzeige|werbung|publici(?:té|dad)|реклама")


def is_figure(place: Place | None, source: Source) -> bool:
    """Whether the sample had prices, numbers or dates there."""
    term = place and (only_text(place.term) if isinstance(place.term, Element) else place.term)
    return not source.read and isinstance(term, Text) and term.kind in ("price", "number", "date")


def suspects_among(records: Sequence[RawRecord], usual: Set[Source], figures: Sequence[Source]) -> list[RawRecord]:
    """The records that have no figure where one belongs, or, if none does, lack a usual value."""
    for source in figures:
        records = [record for record in records if not _FIGURE.search(record.get(source, ""))]
    return list(records) if figures else [record for record in records if not record.keys() >= usual]


def is_advertisement(
    values: Mapping[Source, str], surprise: Callable[[Source, str], float | None], lacks_link: bool = False
) -> bool | None:
    """Given each usual value, or an empty text. It must lack one or say what it is; with odd values alone, None."""
    present = {source: text for source, text in values.items() if text and not _NO_VALUE.fullmatch(text)}
    lacking = sum(not text for text in values.values()) + lacks_link
    is_disclosed = any(_DISCLOSURE.fullmatch(text) and surprise(source, text) for source, text in present.items())
    if not (lacking or is_disclosed or len(present) > FEWEST_SIGNS):
        return False
    surprises = [surprise(source, text) or 0 for source, text in present.items()]
    odd = sum(each >= UNUSUAL for each in surprises)
    if is_disclosed:
        return lacking + odd >= FEWEST_SIGNS
    if lacking:
        return odd >= FEWEST_SIGNS and min(surprises) >= USUAL
    return None if odd == len(surprises) else False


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


def _usual_texts(table: Table) -> set[Source]:
    shown = (field for field in table.fields if field.shown and field.filled >= MOST_RECORDS)
    return {field.sources[0] for field in shown if len(field.sources) == 1 and not field.sources[0].read}


def _by_values(table: Table, places: dict[int, Place], records: Sequence[RawRecord]) -> list[RawRecord]:
    from roadrunner.schema.profiles import profile_of

    usual = _usual_texts(table)
    suspects = suspects_among(records, usual, [each for each in usual if is_figure(places.get(each.slot), each)])
    suspected = set(map(id, suspects))
    plain = [record for record in records if id(record) not in suspected]
    if not suspects or len(plain) < MOST_RECORDS * len(records):
        return []
    profiles = {source: profile_of([record[source] for record in plain if source in record]) for source in usual}
    return [
        record
        for record in suspects
        if is_advertisement({s: record.get(s, "") for s in usual}, lambda source, text: profiles[source].surprise(text))
        is not False
    ]


def _with_own_lists(schema: Schema, table: Table, records: Sequence[RawRecord]) -> list[RawRecord]:
    """The records that give no row, if they hold a list that no row has."""
    core = [source for field in table.fields if field.core for source in field.sources]
    lists = {each.repeat for each in schema.tables if each.parent == table.name}
    lists.difference_update(*(record for record in records if not record.keys().isdisjoint(core)))
    return [record for record in records if core and not lists.isdisjoint(record)]
