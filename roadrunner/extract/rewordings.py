"""Labels that a site may have reworded, as "Weight" to "Net weight".

Where every sample had the label, placement takes a usual value in its place. Of a fact that pages may lack, no page
tells whether a new label names it. So its value is not taken, but reported: if the two labels share a word, or if it
is a figure with the unit of the fact that is absent.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from roadrunner.extract.values import Values
from roadrunner.extract.walk import Deviation
from roadrunner.grammar.terms import Element, Option, Slot, Text, slots_of, walk
from roadrunner.page.dom import text_between
from roadrunner.page.kinds import is_filler
from roadrunner.page.regexes import regex
from roadrunner.page.tokens import Lead, lead_of, split_label
from roadrunner.schema.model import RawRecord, Source

# The value must be less surprising than this, in nats.
LIKE_THE_OLD = 3.0
# Shorter words, such as "of", link no labels. A new label has at most so many words more than the old one.
SHORTEST_WORD, SHORTEST_IN_A_COMPOUND, WORDS_ADDED = 3, 5, 2
_QUANTITY = regex(r"\d[\d.,]* ?([^\W\d]\S{0,9})")


class _Fact(NamedTuple):
    words: list[str]  # of its label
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
        for lead, value in self._new_facts(deviation) if absent else ():
            for words, source in ((fact.words, source) for fact in absent for source in fact.sources):
                is_suspect = _are_kin(lead.key.split(), words) or self._has_unit(source, value)
                if is_suspect and (self._values.surprise_in(source, value) or 0) < LIKE_THE_OLD:
                    yield self._written[source], lead.words

    def _has_unit(self, source: Source, value: str) -> bool:
        units = {found and found[1] for found in map(_QUANTITY.fullmatch, (value, *self._values.examples(source)))}
        return len(units) == 1 and None not in units and len(self._values.examples(source)) > 1

    def _facts_of(self, element: Element) -> list[_Fact]:
        if element.id not in self._facts:
            slots = list(slots_of(element.content))
            facts = self._facts[element.id] = []
            for label in dict.fromkeys(slot.label for slot in slots if slot.label):
                own = [slot for slot in slots if label in (slot.label, slot.after)]
                inner = (Source(term.id) for slot in own for term in walk(slot) if isinstance(term, Slot))
                if sources := [source for source in inner if source in self._written]:
                    facts.append(_Fact(label.split(), sources))
        return self._facts[element.id]

    def _new_facts(self, deviation: Deviation) -> Iterator[tuple[Lead, str]]:
        runs = deviation.unplaced
        for at, (first, last) in enumerate(runs):
            if not (lead := lead_of(first)) or lead.key in self._labels or any(map(str.isdigit, lead.key)):
                continue
            text = text_between(first, last)
            value = text.partition(lead.words)[2] if lead.words in text[: len(lead.words) + 2] else text
            if is_filler(value) and at + 1 < len(runs):
                value = text_between(*runs[at + 1])
            if not is_filler(value):
                yield lead, value.lstrip(" :：")


def settle_new_labels(deviations: Sequence[Deviation]) -> list[tuple[Slot, bool]]:
    """The slots that were filled under a new label, and whether each keeps its value.

    Words without a figure fit many facts, so they are kept only where the page has reworded several labels.
    """
    found = [(slot, each.record) for each in deviations for slot in each.relabelled]
    are_several = len({slot.label or slot.after for slot, _ in found}) > 1
    return [(slot, _keep_or_drop(slot, record, are_several)) for slot, record in found]


def _keep_or_drop(slot: Slot, record: RawRecord, is_one_of_several: bool) -> bool:
    terms = [term for term in walk(slot) if not isinstance(term, Option)]
    texts = [source for term in terms if (source := Source(term.id)) in record]
    if not is_one_of_several and not any(char.isdigit() for source in texts for char in record[source]):
        inner = {term.id for term in terms}
        for key in [key for key in record if (key.slot if isinstance(key, Source) else key) in inner]:
            del record[key]
        return False
    # Where label and value are one string, the field's cut knows only the old label.
    first = next((Source(term.id) for term in terms if isinstance(term, Text)), Source(slot.id))
    if slot.label and (parts := split_label(record.get(first, ""))):
        record[first] = parts[1]
    return True


def _are_kin(new: Sequence[str], old: Sequence[str]) -> bool:
    """A word may be the end of a compound, as in `Nettogewicht`."""
    ends = tuple(word for word in old if len(word) >= SHORTEST_IN_A_COMPOUND)
    shares_a_word = any((len(word) >= SHORTEST_WORD and word.strip("()") in old) or word.endswith(ends) for word in new)
    return shares_a_word and len(new) <= len(old) + WORDS_ADDED
