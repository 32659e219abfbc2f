"""Bare siblings that have changed places, as a price and a town in two plain paragraphs. Their markup is as ever.

Of such twins, those that should hold a figure are glanced at. If one does not, the values are dealt out again.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from roadrunner.extract.values import Values
from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, Text, slots_of, walk
from roadrunner.page.kinds import FILLER, WORDS, kind_of
from roadrunner.page.tree import cues_of
from roadrunner.schema.model import RawRecord, Source

# More twins than this have too many orders to try.
MOST_TWINS = 6
# In nats: a new order must be better by the first, and a slot is unclear if two orders within the second differ in it.
MUCH_BETTER, NEARLY_AS_GOOD = 2.0, 0.7
# A value moves only to where it is less surprising than this.
USUAL = 2.5


class Twins(NamedTuple):
    repeats: tuple[int, ...]
    sources: list[Source]
    figures: list[tuple[Source, Text]]


def twins_in(places: dict[int, Place], written: Container[Source]) -> Iterator[Twins]:
    """Siblings with one string each that markup cannot tell apart, if one is written and they differ in kind."""
    for place in places.values():
        if not isinstance(parent := place.term, Element) or place.is_embedded:
            continue
        groups: dict[object, list[Text]] = defaultdict(list)
        for slot in slots_of(parent.content):
            if not slot.label:
                texts = [term for term in walk(slot) if isinstance(term, Text) and term.kind != FILLER]
                if (
                    len(texts) == 1
                    and texts[0].literal is None
                    and places[texts[0].id].repeats == places[slot.id].repeats
                ):
                    way = places[texts[0].id].ancestors[len(place.elements) :]
                    groups[places[slot.id].repeats, slot.after, *((each.tag, each.marks) for each in way)].append(
                        texts[0]
                    )
        for texts in groups.values():
            sources = [Source(text.id) for text in texts]
            kinds = {(text.kind, text.cues) for text in texts}
            if len(kinds) > 1 and len(texts) <= MOST_TWINS and any(source in written for source in sources):
                figures = [(Source(text.id), text) for text in texts if text.kind != WORDS or text.cues]
                yield Twins(places[texts[0].id].repeats, sources, figures)


def _is_like(text: str, slot: Text) -> bool:
    return kind_of(text) == slot.kind and (not slot.cues or slot.cues.issubset(cues_of(text)))


def deal_again(twins: Twins, record: RawRecord, values: Values) -> Sequence[Source]:
    """Moves the values to where they belong. Gives the sources that it had to leave empty."""
    if all(source in record and _is_like(record[source], slot) for source, slot in twins.figures):
        return ()
    texts = [record.get(source, "") for source in twins.sources]
    # Where every figure is only absent, a value must look like one of them to be in doubt.
    figures = {source for source, slot in twins.figures if source not in record or not _is_like(record[source], slot)}
    if not any(_is_like(text, slot) for text in texts for source, slot in twins.figures if text and source in figures):
        return ()
    costs = {(s, text): values.surprise_in(s, text) or 0.0 for s in twins.sources for text in texts}

    def total(order: Sequence[str]) -> float:
        return sum(map(costs.__getitem__, zip(twins.sources, order, strict=True)))

    orders = [
        order
        for order in dict.fromkeys(permutations(texts))
        if all(new == old or costs[s, new] < USUAL for s, new, old in zip(twins.sources, order, texts, strict=True))
    ]
    least = min(map(total, orders))
    if total(texts) - least < MUCH_BETTER:
        return ()
    unclear = []
    for source, choices in zip(
        twins.sources, zip(*(o for o in orders if total(o) < least + NEARLY_AS_GOOD), strict=True), strict=True
    ):
        record.pop(source, None)
        if len(set(choices)) > 1:
            unclear.append(source)
        elif choices[0]:
            record[source] = choices[0]
    return unclear
