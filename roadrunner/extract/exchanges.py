"""Bare siblings that have changed places, as a price and a town in two plain paragraphs. Their markup is as ever.

Of such twins, those that should hold a figure are glanced at. If one does not, the values are dealt out again.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, permutations
from typing import NamedTuple

from roadrunner.extract.values import Values
from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, Text, slots_of, walk
from roadrunner.page.kinds import FILLER, WORDS, kind_of
from roadrunner.page.tree import cues_of
from roadrunner.schema.model import RawRecord, Source

# More twins than this have too many orders to try.
MOST_TWINS = 6
# A twin's string is at most this many elements deep.
LEVELS = 4
# In nats: a new order must be better by the first, and a slot is unclear if two orders within the second differ in it.
MUCH_BETTER, NEARLY_AS_GOOD = 2.0, 0.7
# A value moves only to where it is less surprising than this.
USUAL = 2.5
_ONES = str.maketrans("023456789", "1" * 9)


class Twins(NamedTuple):
    repeats: tuple[int, ...]
    sources: list[Source]
    figures: list[tuple[Source, Text]]


def twins_in(places: dict[int, Place], written: Collection[Source]) -> Iterator[Twins]:
    """Siblings with one string each that markup cannot tell apart, if one is written and they differ in kind."""
    strings = (places[slot] for slot, read in written if slot in places and not read and not places[slot].is_embedded)
    parents = {element.id: element for place in strings for element in place.ancestors[-LEVELS:]}
    for parent in parents.values():
        for texts in _alike_in(parent, places):
            sources = [Source(text.id) for text in texts]
            differ = len({(text.kind, text.cues) for text in texts}) > 1
            if differ and len(texts) <= MOST_TWINS and any(source in written for source in sources):
                figures = [(Source(text.id), text) for text in texts if text.kind != WORDS or text.cues]
                yield Twins(places[texts[0].id].repeats, sources, figures)


def _alike_in(parent: Element, places: dict[int, Place]) -> Iterable[list[Text]]:
    groups: dict[object, list[Text]] = defaultdict(list)
    for slot in (slot for slot in slots_of(parent.content) if not slot.label):
        texts = list(islice((term for term in walk(slot) if isinstance(term, Text) and term.kind != FILLER), 2))
        if len(texts) == 1 and texts[0].literal is None and places[texts[0].id].repeats == places[slot.id].repeats:
            way = places[texts[0].id].ancestors[len(places[slot.id].ancestors) :]
            groups[places[slot.id].repeats, slot.after, *((each.tag, each.marks) for each in way)].append(texts[0])
    return groups.values()


def _is_like(text: str, slot: Text) -> bool:
    """Figures differ from row to row, so their form is looked up first."""
    return _has_form(text.translate(_ONES), slot.kind, slot.cues) or _has_form(text, slot.kind, slot.cues)


@lru_cache(maxsize=1024)
def _has_form(text: str, kind: str, cues: frozenset[str]) -> bool:
    return kind_of(text) == kind and (not cues or cues.issubset(cues_of(text)))


def deal_again(twins: Twins, record: RawRecord, values: Values) -> list[Source]:
    """Moves the values to where they belong. Gives the sources that it had to leave empty."""
    lacking = [slot for source, slot in twins.figures if not _is_like(record.get(source, ""), slot)]
    if not lacking:
        return []
    texts = [record.get(source, "") for source in twins.sources]
    if not any(_is_like(text, slot) for text in texts for slot in lacking):
        return []
    unclear = []
    for source, choices in zip(
        twins.sources, zip(*_best_orders(twins.sources, texts, values), strict=True), strict=True
    ):
        record.pop(source, None)
        if len(set(choices)) > 1:
            unclear.append(source)
        elif choices[0]:
            record[source] = choices[0]
    return unclear


def _best_orders(sources: Sequence[Source], texts: Sequence[str], values: Values) -> list[Sequence[str]]:
    """The present one, unless others are much better."""
    costs = [{text: values.surprise_in(source, text) or 0.0 for text in (*texts, "")} for source in sources]
    # A value that is odd where it stands may also be an added one, which has no place at all.
    odd = [at for at, text in enumerate(texts) if costs[at][text] >= USUAL]
    hands = [(texts, 0.0), *(([*texts[:at], "", *texts[at + 1 :]], USUAL) for at in odd)]
    totals: dict[Sequence[str], float] = {
        order: price + sum(own[text] for own, text in zip(costs, order, strict=True))
        for hand, price in hands
        for order in permutations(hand)
        if all(new == old or own[new] < USUAL for own, new, old in zip(costs, order, texts, strict=True))
        if not price or any(new and new != old for new, old in zip(order, texts, strict=True))
    }
    least = min(totals.values())
    if totals[tuple(texts)] - least < MUCH_BETTER:
        return [texts]
    return [order for order, total in totals.items() if total < least + NEARLY_AS_GOOD]
