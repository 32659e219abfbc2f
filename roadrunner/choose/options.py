"""What could fill a column on the new site: fields, other texts and attributes, and parts of their strings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import takewhile

from roadrunner.choose.columns import Column, column_of, label_at, level_of
from roadrunner.choose.offers import Catalogue, Offer
from roadrunner.choose.rows import Row
from roadrunner.extract.walker import AND
from roadrunner.grammar.terms import Element
from roadrunner.page.kinds import FILLER, WORDS, kind_of
from roadrunner.page.tokens import split_label
from roadrunner.schema.mark_names import words_of
from roadrunner.schema.model import Cut, Ref, Table
from roadrunner.schema.profiles import profile_of
from roadrunner.schema.vocabulary import ASIDE_WORDS, NAVIGATION_WORDS

# Rows that are compared; a column shows what it is like well before.
MOST_ROWS = 300
# Longer strings are prose, whose punctuation parts no values.
LONGEST_CUT = 150
# A delimiter parts values if this share of the strings have it.
USUALLY = 0.8
_DELIMITERS = (" (", ", ", "; ", ": ", " - ", " – ", " — ", " | ", " / ", " · ", " • ")


@dataclass(frozen=True, eq=False)
class Option:
    offer: Offer
    column: Column
    values: tuple[str, ...]  # one for each row, perhaps empty
    base: Cut  # the field's own cut; the offer has another if it is a part of the field
    is_shown: bool
    is_aside: bool

    @property
    def is_part(self) -> bool:
        return self.offer.field.cut != self.base

    @property
    def is_container(self) -> bool:
        """Whether it is the whole text of an element that has several slots."""
        place, sources = self.offer.place, self.offer.field.sources
        return place is not None and isinstance(place.term, Element) and bool(sources) and not sources[0].read


def options_for(table: Table, catalogue: Catalogue) -> list[Option]:
    """For a table's rows, from the table itself, those around it and those in it."""
    schema = catalogue.schema
    chains = [chain for rows in catalogue.rows for chain in _chains(rows[schema.tables[0].name], table)][:MOST_ROWS]
    title = next((offer for offer in catalogue.offers if offer.place and offer.place.is_in(("title",))), None)
    titles = [title.value(chain[0]) for chain in chains] if title and not table.parent else []
    shown = {each.name for each in schema.shown_tables()}
    lineage = [each.name for each in schema.lineage(table)]
    heading = next((place for place in catalogue.places.values() if place.is_in(("h1",))), None)
    central = {element.id for element in heading.elements} if heading else set()
    options: list[Option] = []
    profiles = cache(profile_of)  # nested elements often have the same text
    for offer in catalogue.offers:
        field = offer.field
        is_related = offer.table in lineage or table in schema.lineage(schema.table(offer.table))
        if not is_related or (field.is_list and field.name in lineage):
            continue
        level = level_of(schema, table, Ref(offer.table, field.name), field.is_list)
        values = _values(offer, chains, lineage)
        if not _may_be_data(offer, values):
            continue
        is_shown = not offer.is_new and field.shown and offer.table in shown
        for cut in (field.cut, *(() if level > 0 or field.is_url else _cuts(field.cut, values))):
            part = offer if cut == field.cut else replace(offer, field=replace(field, cut=cut))
            own = values if part is offer else _values(part, chains, lineage)
            profile = profiles(tuple(filter(None, own)), every_digest=True)
            if profile.count and profile.kind != FILLER:
                described = replace(part.field, filled=profile.count / len(own))
                # A title less its template words is as much the page's title as before.
                column = column_of(described, offer.place, profile, level, own if cut.delimiters else values, titles)
                options.append(Option(part, column, own, field.cut, is_shown, _is_aside(offer, central)))
    return options


def _chains(rows: Sequence[Row], table: Table, outer: tuple[Row, ...] = ()) -> Iterator[tuple[Row, ...]]:
    """Each row of the table, after the rows that it is in."""
    for row in rows:
        if row.table.name == table.name:
            yield (*outer, row)
        else:
            for inner in row.lists.values():
                yield from _chains(inner, table, (*outer, row))


def _values(offer: Offer, chains: Sequence[tuple[Row, ...]], lineage: Sequence[str]) -> tuple[str, ...]:
    if offer.table in lineage:
        depth = lineage.index(offer.table)
        return tuple(offer.value(chain[depth]) for chain in chains)
    inner = ([offer.value(row) for row in chain[-1].family() if row.table.name == offer.table] for chain in chains)
    return tuple(AND.join(filter(None, texts)) for texts in inner)


def _may_be_data(offer: Offer, values: Sequence[str]) -> bool:
    """Of what inference left out, styles never are, and constants only as a label's value."""
    distinct = set(values) - {""}
    if not offer.is_new or not distinct:
        return bool(distinct)
    read = offer.field.sources[0].read
    if len(distinct) > 1:
        return read != "@class"
    label, value = label_at(offer.place), distinct.pop().casefold()
    return not read and not value.endswith((":", "：")) and value != label.casefold()


def _is_aside(offer: Offer, central: set[int]) -> bool:
    """`central` are the elements around the page's heading, which are no margin whatever they are called."""
    elements = [each for each in (offer.place.elements[2:] if offer.place else ()) if each.id not in central]
    words = {word for element in elements for mark in (element.tag, *element.marks) for word in words_of(mark)}
    return not words.isdisjoint(ASIDE_WORDS | NAVIGATION_WORDS)


def _cuts(base: Cut, values: Sequence[str]) -> Iterator[Cut]:
    """Without the words that all values start or end with, and at the delimiters that most have."""
    texts = sorted(set(values) - {""})
    if base.delimiters or max(map(len, texts)) > LONGEST_CUT or kind_of(texts[0]) != WORDS:
        return
    words = [text.split(" ") for text in texts]
    start = "".join(word + " " for word in _shared(each[:-1] for each in words))
    end = "".join(" " + word for word in reversed(_shared(each[:0:-1] for each in words)))
    if len(texts) == 1:
        start, end = texts[0].removesuffix(parts[1]) if (parts := split_label(texts[0])) else "", ""
    # The field's own prefix was followed by a space, if it ends a label.
    prefix = base.prefix + " " * (base.prefix[-1:] not in ("", " ", "：")) + start if start else base.prefix
    trimmed = (Cut(first, last) for first in (base.prefix, prefix) for last in (base.suffix, end + base.suffix))
    yield from (cut for cut in dict.fromkeys(trimmed) if cut != base)
    for delimiter in _DELIMITERS:
        if sum(delimiter in text for text in texts) >= USUALLY * len(texts):
            closes = delimiter == " (" and all(text.endswith(")") for text in texts if delimiter in text)
            cut = base._replace(delimiters=(delimiter,))
            last = cut._replace(suffix=")" * closes + base.suffix)
            yield from (cut, last._replace(part=1))
            if any(text.count(delimiter) > 1 for text in texts):
                yield from (last._replace(from_end=True), cut._replace(from_end=True, part=1))


def _shared(texts: Iterable[list[str]]) -> list[str]:
    """The words that all start with."""
    return [each[0] for each in takewhile(lambda each: len(set(each)) == 1, zip(*texts, strict=False))]
