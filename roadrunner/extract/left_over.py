"""Values that found no place, though a column beside them is empty and they look like its own.

They may have moved or been wrapped, or be a badge in the same markup. That is too little to fill the cell, and enough
to say so.
"""

from collections.abc import Iterator, Mapping

from roadrunner.align.anchors import css_for
from roadrunner.extract.values import Values
from roadrunner.extract.walk import Deviation, records_under
from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, only_text, slots_of
from roadrunner.page.dom import text_of
from roadrunner.schema.model import Source

# The text must be less surprising than this, in nats.
LIKE_ITS_OWN = 1.0


class LeftOver:
    def __init__(self, places: Mapping[int, Place], values: Values, written: Mapping[Source, str]) -> None:
        """`written` has the name of each source that goes into the output."""
        self._places, self._values, self._written = places, values, written
        self._columns: dict[int, list[tuple[Source, str]]] = {}

    def in_(self, deviation: Deviation) -> Iterator[tuple[str, str]]:
        """Each such text, after the name of its column."""
        nodes = [first for first, _ in deviation.unplaced if first.is_element_node]
        for source, css in self._columns_of(deviation.element) if nodes else ():
            lists = self._places[source.slot].repeats[len(self._places[deviation.element.id].repeats) :]
            if any(source not in record for record in records_under(deviation.record, lists)):
                texts = (text for node in nodes if (text := text_of(node)) and text in map(text_of, node.css(css)))
                yield from ((self._written[source], text) for text in texts if self._is_usual(source, text))

    def _is_usual(self, source: Source, text: str) -> bool:
        surprise = self._values.surprise_in(source, text)
        return surprise is not None and surprise < LIKE_ITS_OWN

    def _columns_of(self, element: Element) -> list[tuple[Source, str]]:
        """The written texts that have a child of their own and no label, each with a selector for that child."""
        if element.id not in self._columns:
            self._columns[element.id] = [
                (Source(text.id), css_for(slot.tag, slot.marks))
                for slot in slots_of(element.content)
                if isinstance(slot, Element) and not (slot.label or slot.after)
                if (text := only_text(slot)) and Source(text.id) in self._written
            ]
        return self._columns[element.id]
