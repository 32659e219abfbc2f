"""The candidates for a column: an offer or a part of one, read for each row of a table, and what speaks for it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from statistics import fmean

from roadrunner.choose.columns import Column, column_of, echo_of, label_at, level_of
from roadrunner.choose.cuts import USUALLY, best_cut, likely_parts
from roadrunner.choose.offers import Catalogue, Offer, sources_in
from roadrunner.choose.rows import Row
from roadrunner.extract.walker import Located
from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, Text, walk
from roadrunner.page.kinds import FILLER, WORDS, kind_of
from roadrunner.page.tokens import COLONS
from roadrunner.schema.model import Cut, Ref, Source, Table
from roadrunner.schema.profiles import profile_of, saved_profile
from roadrunner.schema.scoring import Features

# Rows that are compared; a column shows what it is like well before.
MOST_ROWS = 200
# Longer strings are prose, whose punctuation parts no values. So many strings of a field are searched for parts.
LONGEST_CUT, STRINGS_CUT = 150, 8
# An element with more terms than this is a section, not one value.
TERMS_IN_A_VALUE = 30
# Assumed of a place that some sample lacked, where nothing says how many.
OPTIONAL_FILLED = 0.6


@dataclass(eq=False)
class Match:
    """An offer as it would fill a column."""

    offer: Offer  # with the cut, if one is needed
    origin: Offer  # without it
    rows: list[Row] = field(default_factory=list)  # where each example stands
    is_exact: bool = True
    promise: float = 0.0  # of the cut


@dataclass(frozen=True, eq=False)
class Option:
    match: Match
    table: str  # whose rows it is read for
    values: tuple[str, ...]  # one for each row, perhaps empty
    pages: Sequence[int]  # the page of each row
    column: Column
    names: Features  # what inference might call it, each with its chance
    standing: Features  # what tells whether it is a column of any kind

    @property
    def offer(self) -> Offer:
        return self.match.offer


class Options:
    """Unless the catalogue's pages are the sample, the wrapper tells how often a place is filled, and if it varies."""

    def __init__(self, catalogue: Catalogue, is_sample: bool = False) -> None:
        self._catalogue, self._schema, self._is_sample = catalogue, catalogue.schema, is_sample
        self._shown = {table.name for table in self._schema.shown_tables()}
        self._title = next((each for each in catalogue.offers if each.place and each.place.is_in(("title",))), None)
        self._chains, self._values = cache(self._find_chains), cache(self._find_values)
        self._profile = cache(profile_of)  # nested elements often have the same text

    def for_table(self, table: Table) -> list[Option]:
        """All that its rows hold, and the fields of the tables around it and of the lists in it."""
        lineage, options, seen = [each.name for each in self._schema.lineage(table)], [], set()
        for offer in self._catalogue.offers:
            is_near = offer.table in lineage or self._schema.table(offer.table).parent == table.name
            is_own, is_way = offer.table == table.name, offer.field.is_list and offer.field.name in lineage
            if not is_way and (is_own or (is_near and not offer.is_new and offer.field.shown)):
                for match in self._matches(offer) if is_own else [Match(offer, offer)]:
                    values = self._values(match.offer, table.name)
                    if any(values) and not (match.offer.is_new and values in seen):
                        seen.add(values)
                        options.append(self.option(match, table))
        return [option for option in options if option.column.profile.kind != FILLER]

    def _matches(self, offer: Offer) -> list[Match]:
        """The offer, if it may be data, and the parts that its strings have."""
        rows = [row for page in self._catalogue.rows for row in page[offer.table]][:MOST_ROWS]
        strings = {value: offer.uncut(row) for row in rows if (value := offer.value(row))}
        if not strings or (offer.is_new and not _may_be_data(offer, list(strings))):
            return []
        matches, values = [Match(offer, offer)], list(strings)[:STRINGS_CUT]
        is_plain = not offer.field.is_list and not offer.field.is_url and kind_of(values[0]) == WORDS
        is_plain = is_plain and not (offer.is_new and _is_container(offer)) and max(map(len, values)) <= LONGEST_CUT
        for parts in likely_parts(values) if is_plain else ():
            (text, part), *others = [(strings[value], part) for value, part in parts.items()]
            if part and (best := best_cut(text, part, [whole for whole, _ in others], partial(_holds, others))):
                matches.append(Match(offer.cut_by(best[0]), offer, promise=best[1]))
        return matches

    def _find_chains(self, name: str) -> list[tuple[int, tuple[Row, ...]]]:
        """Each row of the table, after its page's number and the rows that it is in."""
        if (parent := self._schema.table(name).parent) is None:
            return [(page, (rows[name][0],)) for page, rows in enumerate(self._catalogue.rows)]
        return [(page, (*chain, row)) for page, chain in self._chains(parent) for row in chain[-1].lists[name]][
            :MOST_ROWS
        ]

    def _find_values(self, offer: Offer, table: str) -> tuple[str, ...]:
        chains, lineage = self._chains(table), [each.name for each in self._schema.lineage(self._schema.table(table))]
        if offer.table in lineage:
            depth = lineage.index(offer.table)
            return tuple(offer.value(chain[depth]) for _, chain in chains)
        return tuple(offer.joined(map(offer.value, chain[-1].lists[offer.table])) for _, chain in chains)

    def option(self, match: Match, table: Table) -> Option:
        offer, origin, chains = match.offer, match.origin, self._chains(table.name)
        own, place, values = origin.field, origin.place, self._values(offer, table.name)
        profile = self._profile(tuple(filter(None, values)), every_digest=True)
        titles = [self._title.value(chain[0]) for _, chain in chains] if self._title and not table.parent else []
        filled = profile.count / len(values) if self._is_sample else self._filled(origin)
        level = level_of(own, offer.table, self._schema.lineage(table))
        column = column_of(offer.field, place, profile, level, filled, fmean([*map(echo_of, values, titles)] or [0]))
        is_shown = not origin.is_new and own.shown and offer.table in self._shown
        judged = saved_profile(own)
        is_constant = len(set(values) - {""}) == 1 < profile.count if self._is_sample else _is_constant(origin)
        standing = {
            "is a field": not origin.is_new,
            "is shown": is_shown,
            "is worth having": judged.worth if judged.names else is_shown,
            "is often empty": 1 - filled,
            # A value that one sample page alone had is rare, not constant.
            "is constant": is_constant * filled,
            "is a part of a string": offer is not origin,
            "is cut in a doubtful way": -match.promise,
            "is several strings": _is_container(origin),
            "is not on show": column.medium == "text" and (column.order is None or "@" in str(own.sources)),
            "is folded away": any(_is_folded_away(origin.uncut(row)) for row in match.rows),
        }
        names = {own.name: 1.0} if not origin.is_new and (own.chosen or not judged.names) else dict(judged.names)
        return Option(match, table.name, values, [page for page, _ in chains], column, names, standing)

    def _filled(self, offer: Offer) -> float:
        """In the sample, as far as the wrapper tells."""
        lineage = self._schema.lineage(self._schema.table(offer.table))
        own = OPTIONAL_FILLED if offer.is_new and offer.place and offer.place.optional else offer.field.filled
        return own * math.prod(self._schema.field(Ref(t.parent, t.name)).filled for t in lineage if t.parent)


def _holds(examples: Sequence[tuple[str, str]], cut: Cut) -> bool:
    return sum(cut.apply(whole) == part for whole, part in examples) >= USUALLY * len(examples)


def likely_sources(places: Mapping[int, Place]) -> Iterator[Source]:
    """What may be data although it is no field: strings, attributes that vary, and the text of small elements."""
    for source in sources_in(places):
        term = places[source.slot].term
        is_small = not source.read and not any(islice(walk(term), TERMS_IN_A_VALUE, None))
        if is_small or (isinstance(term, Element) and source.read[1:] in term.attributes):
            yield source


def _is_container(offer: Offer) -> bool:
    """Whether it is the whole text of an element that has several slots."""
    return offer.place is not None and isinstance(offer.place.term, Element) and not offer.field.sources[0].read


def _may_be_data(offer: Offer, values: Sequence[str]) -> bool:
    """Of what inference left out, styles never are, and constants only as a label's value."""
    read, label = offer.field.sources[0].read, label_at(offer.place).casefold()
    if len(values) > 1:
        return read != "@class"
    return not read and bool(label) and not values[0].endswith(COLONS) and values[0].casefold() != label


def _is_constant(offer: Offer) -> bool:
    """In the sample, as far as the wrapper tells."""
    if not offer.is_new:
        return len(offer.field.examples) == 1
    if offer.place is None:
        return True  # metadata that varies is a field already
    term, read = offer.place.term, offer.field.sources[0].read
    if read and isinstance(term, Element):
        return read[1:] not in term.attributes
    return all(each.literal is not None for each in walk(term) if isinstance(each, Text))


def _is_folded_away(value: str) -> bool:
    node = value.runs[0][0] if isinstance(value, Located) and value.runs else None
    while node is not None:
        attributes = node.attributes if node.is_element_node else {}
        if "hidden" in attributes or "display:none" in (attributes.get("style") or "").replace(" ", "").lower():
            return True
        node = node.parent
    return False
