"""Labels that a site may have reworded, as "Weight" to "Net weight".

No page tells whether the new label names the same fact, so the value is not taken. It is reported, if it is like the
old label's values, and either the two labels share a word or the new one took the place of one that every sample had.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from roadrunner.extract.values import Values
from roadrunner.extract.walk import Deviation
from roadrunner.grammar.terms import Element, Slot, slots_of, walk
from roadrunner.page.dom import text_between
from roadrunner.page.kinds import is_filler
from roadrunner.page.tokens import Lead, lead_of
from roadrunner.schema.model import Source

# The value must be less surprising than this, in nats, if the labels share a word; and than this, if they do not.
LIKE_THE_OLD, MUCH_LIKE_THE_OLD = 3.0, 1.0
# Shorter words, such as "of", link no labels. A new label has at most so many words more than the old one.
SHORTEST_WORD, WORDS_ADDED = 3, 2
# Words that start these elements are a label even without a colon.
_ROWS = ("dt", "th", "tr", "td", "li")


class _Fact(NamedTuple):
    words: list[str]  # of its label
    slots: list[Slot]
    sources: list[Source]  # of its text, as far as that is written


class Rewordings:
    def __init__(self, root: Element, values: Values, written: Mapping[Source, str]) -> None:
        """`written` has the name of each source that goes into the output."""
        self._root, self._values, self._written = root, values, written
        self._facts: dict[int, list[_Fact]] = {}

    @cached_property
    def _labels(self) -> set[str]:
        return {term.label for term in walk(self._root) if isinstance(term, Slot)}

    def in_(self, deviation: Deviation) -> Iterator[tuple[str, str]]:
        """The name of each field that seems to have a new label, with that label."""
        record = deviation.record.keys()
        absent = [fact for fact in self._facts_of(deviation.element) if record.isdisjoint(fact.sources)]
        for lead, value, is_row in self._new_facts(deviation) if absent else ():
            words = lead.key.split()
            for fact in (fact for fact in absent if len(words) <= len(fact.words) + WORDS_ADDED):
                is_replaced = (lead.explicit or is_row) and any(slot in deviation.missing for slot in fact.slots)
                most = LIKE_THE_OLD if _share_a_word(words, fact.words) else MUCH_LIKE_THE_OLD * is_replaced
                for source in fact.sources if most else ():
                    if (self._values.surprise_in(source, value) or 0) < most:
                        yield self._written[source], lead.words

    def _facts_of(self, element: Element) -> list[_Fact]:
        if element.id not in self._facts:
            slots = list(slots_of(element.content))
            facts = self._facts[element.id] = []
            for label in dict.fromkeys(slot.label for slot in slots if slot.label):
                own = [slot for slot in slots if label in (slot.label, slot.after)]
                inner = (Source(term.id) for slot in own for term in walk(slot) if isinstance(term, Slot))
                if sources := [source for source in inner if source in self._written]:
                    facts.append(_Fact(label.split(), own, sources))
        return self._facts[element.id]

    def _new_facts(self, deviation: Deviation) -> Iterator[tuple[Lead, str, bool]]:
        runs = deviation.unplaced
        for at, (first, last) in enumerate(runs):
            if not (lead := lead_of(first)) or lead.key in self._labels or any(map(str.isdigit, lead.key)):
                continue
            text = text_between(first, last)
            value = text.partition(lead.words)[2] if lead.words in text[: len(lead.words) + 2] else text
            if is_filler(value) and at + 1 < len(runs):
                value = text_between(*runs[at + 1])
            if not is_filler(value):
                yield lead, value.lstrip(" :："), first.tag in _ROWS


def _share_a_word(new: Sequence[str], old: Sequence[str]) -> bool:
    return any(len(word) >= SHORTEST_WORD and word.strip("()") in old for word in new)
