"""Labels that a site may have reworded, as "Weight" to "Net weight".

No page tells whether the new label names the same fact, so the value is not taken. It is reported, if it is like the
old label's values, and either the two labels share a word or the new one took the place of one that every sample had.
"""

from collections.abc import Iterator
from functools import cached_property

from roadrunner.extract.values import Values
from roadrunner.extract.walk import Deviation
from roadrunner.grammar.terms import Element, Slot, slots_of, walk
from roadrunner.page.dom import text_between
from roadrunner.page.kinds import is_filler
from roadrunner.page.tokens import lead_of
from roadrunner.schema.model import Source

# The value must be less surprising than this, in nats, if the labels share a word; and than this, if they do not.
LIKE_THE_OLD, MUCH_LIKE_THE_OLD = 3.0, 1.0
# Shorter words, such as "of", link no labels.
SHORTEST_WORD = 3


class Rewordings:
    def __init__(self, root: Element, values: Values) -> None:
        self._root, self._values = root, values
        self._facts: dict[int, dict[str, list[Slot]]] = {}

    @cached_property
    def _labels(self) -> set[str]:
        return {term.label for term in walk(self._root) if isinstance(term, Slot)}

    def in_(self, deviation: Deviation) -> Iterator[tuple[list[Slot], str]]:
        """The slots of each fact that seems to have a new label, with that label."""
        facts = self._facts_of(deviation.element) if deviation.unplaced else {}
        absent = {label: slots for label, slots in facts.items() if _is_empty(slots, deviation)}
        for new, value in self._new_facts(deviation) if absent else ():
            for old, slots in absent.items():
                is_replaced = any(slot in deviation.missing for slot in slots)
                most = LIKE_THE_OLD if _words(old) & _words(new) else MUCH_LIKE_THE_OLD * is_replaced
                if any(each is not None and each < most for each in self._surprises(slots, value)):
                    yield slots, new

    def _facts_of(self, element: Element) -> dict[str, list[Slot]]:
        if element.id not in self._facts:
            facts = self._facts[element.id] = {}
            for slot in slots_of(element.content):
                if label := slot.label or slot.after:
                    facts.setdefault(label, []).append(slot)
        return self._facts[element.id]

    def _new_facts(self, deviation: Deviation) -> Iterator[tuple[str, str]]:
        runs = deviation.unplaced
        for at, (first, last) in enumerate(runs):
            if not (lead := lead_of(first)) or lead.key in self._labels:
                continue
            text = text_between(first, last)
            value = text.partition(lead.words)[2] if text.find(lead.words) in (0, 1, 2) else text
            if is_filler(value) and at + 1 < len(runs):
                value = text_between(*runs[at + 1])
            if not is_filler(value):
                yield lead.words, value.lstrip(" :：")

    def _surprises(self, slots: list[Slot], value: str) -> Iterator[float | None]:
        inner = (term for slot in slots for term in walk(slot) if isinstance(term, Slot))
        return (self._values.surprise(term.id, value) for term in inner)


def _is_empty(slots: list[Slot], deviation: Deviation) -> bool:
    inner = {term.id for slot in slots for term in walk(slot) if hasattr(term, "id")}
    return inner.isdisjoint(key.slot if isinstance(key, Source) else key for key in deviation.record)


def _words(label: str) -> set[str]:
    from roadrunner.page.words import words_in

    return {word for word in words_in(label) if len(word) >= SHORTEST_WORD}
