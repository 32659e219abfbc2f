"""Twins are siblings that markup cannot tell apart, as a price and a town in two plain paragraphs.

If two change places, or a remark stands where an optional one may, the markup is as ever. So each value gets a glance,
and if one looks wrong, the values are dealt out again by their profiles.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice, permutations
from math import inf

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
# Words look wrong if they are this many times as long as the sample's, or as short.
LENGTHS_APART = 3
# Twins with more of their words in common than this hold the same sort of thing.
SHARED_WORDS = 0.25
_ONES = str.maketrans("023456789", "1" * 9)

_Order = tuple[str, ...]  # the value of each twin, or an empty text
_Costs = dict[str, float]


class Twins:
    def __init__(self, places: Sequence[Place], texts: Sequence[Text], values: Values) -> None:
        self.repeats, self.sources = places[0].repeats, [Source(text.id) for text in texts]
        self._texts, self._values = texts, values
        are_all_optional = all(place.optional for place in places)
        self._may_refuse = [
            place.optional and not are_all_optional and _has_a_form(text)
            for place, text in zip(places, texts, strict=True)
        ]

    @cached_property
    def _glances(self) -> list[tuple[Source, Callable[[str], bool]]]:
        """For each twin whose value could belong to another, a cheap test that its usual values pass."""
        return [
            (Source(text.id), self._glance_at(text))
            for text in self._texts
            if any(self._least_gain(text, other) < inf for other in self._texts if other is not text)
        ]

    def _glance_at(self, slot: Text) -> Callable[[str], bool]:
        if _has_a_form(slot):
            # Figures differ from row to row, so their form is looked up first.
            kind, cues = slot.kind, slot.cues
            return lambda text: _is_of(text.translate(_ONES), kind, cues) or _is_of(text, kind, cues)
        if not (own := self._values.whole(slot.id)):
            return bool
        others = (self._values.whole(text.id) for text in self._texts)
        foreign = {word for other in others if other for word, _ in other.words} - {word for word, _ in own.words}
        is_phrase = {"_" in shape for shape, _ in own.shapes}
        least, most = own.length / LENGTHS_APART, own.length * LENGTHS_APART
        has_figures = own.digits > 0
        return lambda text: (
            least < len(text) < most
            and (" " in text) in is_phrase
            and (has_figures or "1" not in text.translate(_ONES))
            and foreign.isdisjoint(text.lower().split())
        )

    def deal_again(self, record: RawRecord) -> list[Source]:
        """Moves the values to where they belong. Gives the sources that it had to leave empty."""
        for source, looks_right in self._glances:
            if (text := record.get(source)) and not looks_right(text):
                break
        else:
            return []
        texts = tuple(record.get(source, "") for source in self.sources)
        orders, unclear = self._best_orders(texts), []
        for source, text, choices in zip(self.sources, texts, zip(*orders, strict=True), strict=True):
            record.pop(source, None)
            if len(set(choices)) == 1 and choices[0]:
                record[source] = choices[0]
            elif any(choices) or (text and text not in orders[0]):
                unclear.append(source)
        return unclear

    def _costs(self, texts: Sequence[str]) -> list[_Costs]:
        """For each twin, the surprise of each value there. One with another twin's unit and not this one's is odd."""
        surprise = self._values.surprise_in
        costs = [{text: surprise(source, text) or 0.0 for text in (*texts, "")} for source in self.sources]
        claimed = [text for text in texts if any(s.cues and _is_of(text, s.kind, s.cues) for s in self._texts)]
        for own, slot in zip(costs, self._texts, strict=True):
            others = (text for text in claimed if _has_a_form(slot) and not _is_of(text, slot.kind, slot.cues))
            own.update({text: max(own[text], USUAL) for text in others})
        return costs

    def _best_orders(self, texts: _Order) -> list[_Order]:
        """The present one, unless others are much better."""
        costs = self._costs(texts)
        present = _total(costs, texts)
        totals = dict(self._other_orders(texts, costs)) if present >= MUCH_BETTER else {}
        least = min(totals.values(), default=present)
        if present - least < MUCH_BETTER:
            return [texts]
        return [order for order, total in totals.items() if total < least + NEARLY_AS_GOOD]

    def _other_orders(self, texts: _Order, costs: Sequence[_Costs]) -> Iterator[tuple[_Order, float]]:
        """Each with its cost. An odd value may be an added one: if another moves in, or in an optional figure."""
        takes = [{"", old, *self._better_in(to, texts, costs)} for to, old in enumerate(texts)]
        hands = [(texts, 0.0)]
        for at in (at for at, text in enumerate(texts) if costs[at][text] >= USUAL):
            hands.append((hand := (*texts[:at], "", *texts[at + 1 :]), USUAL))
            if self._may_refuse[at]:
                yield hand, _total(costs, hand)
        for hand, price in hands:
            for order in permutations(hand):
                if order != hand and all(map(set.__contains__, takes, order)):
                    yield order, price + _total(costs, order)

    def _better_in(self, to: int, texts: Sequence[str], costs: Sequence[_Costs]) -> Iterator[str]:
        """The values that may move to a twin."""
        for at, text in enumerate(texts):
            gain = costs[at][text] - costs[to][text]
            is_known = self._values.profiles(self.sources[to]) or costs[at][text] >= USUAL
            if is_known and costs[to][text] < USUAL and gain >= self._least_gain(self._texts[at], self._texts[to]):
                yield text

    def _least_gain(self, a: Text, b: Text) -> float:
        """Plain words tell less than figures, and nothing where both twins hold the same things, as two teams do."""
        if _has_a_form(a) or _has_a_form(b):
            return 0
        from roadrunner.schema.profiles import shared_words

        own, other = self._values.whole(a.id), self._values.whole(b.id)
        is_like = not own or not other or shared_words(own, other) > SHARED_WORDS or self._values.are_kin(a.id, b.id)
        return inf if is_like else NEARLY_AS_GOOD


def _total(costs: Sequence[_Costs], order: _Order) -> float:
    return sum(own[text] for own, text in zip(costs, order, strict=True))


def _has_a_form(slot: Text) -> bool:
    """Whether its values were figures, codes or sentences."""
    return slot.kind != WORDS or bool(slot.cues)


def twins_in(places: dict[int, Place], written: Collection[Source], values: Values) -> Iterator[Twins]:
    """Those with one string each, if one of them is written."""
    strings = (places[slot] for slot, read in written if slot in places and not read and not places[slot].is_embedded)
    parents = {element.id: element for place in strings for element in place.ancestors[-LEVELS:]}
    for texts in (texts for parent in parents.values() for texts in _alike_in(parent, places)):
        if 1 < len(texts) <= MOST_TWINS and any(Source(text.id) in written for text in texts):
            yield Twins([places[text.id] for text in texts], texts, values)


def _alike_in(parent: Element, places: dict[int, Place]) -> Iterable[list[Text]]:
    groups: dict[object, list[Text]] = defaultdict(list)
    for slot in (slot for slot in slots_of(parent.content) if not slot.label):
        texts = list(islice((term for term in walk(slot) if isinstance(term, Text) and term.kind != FILLER), 2))
        if len(texts) == 1 and texts[0].literal is None and places[texts[0].id].repeats == places[slot.id].repeats:
            way = places[texts[0].id].ancestors[len(places[slot.id].ancestors) :]
            groups[places[slot.id].repeats, slot.after, *((each.tag, each.marks) for each in way)].append(texts[0])
    return groups.values()


@lru_cache(maxsize=1024)
def _is_of(text: str, kind: str, cues: frozenset[str]) -> bool:
    return kind_of(text) == kind and (not cues or cues.issubset(cues_of(text)))
