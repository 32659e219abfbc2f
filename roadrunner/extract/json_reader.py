"""Reads embedded data into a raw record. Keys say which slot a value has, so nothing needs aligning."""

from collections.abc import Callable, Collection
from typing import Any

from roadrunner.grammar.parts import ENTRIES, key_of
from roadrunner.grammar.terms import Element, Option, Repeat, Terms, Text, slots_of
from roadrunner.page.dom import Dom
from roadrunner.page.embedded import embedded_data, entries_of, items_of
from roadrunner.page.literals import text_of_value
from roadrunner.schema.model import ITEM_TEXT, RawRecord, Source

Store = Callable[[RawRecord, Source, str], None]
# Reads a value into a record, and adds its texts to those of the list item that it is in.
_Read = Callable[[Any, RawRecord, list[str]], None]


class EmbeddedReader:
    def __init__(
        self, part: Element, wanted: Collection[int], tables: Collection[int], item_texts: Collection[int], store: Store
    ) -> None:
        """`wanted` holds the terms that lead to something wanted."""
        self._wanted, self._tables, self._item_texts, self._store = wanted, tables, item_texts, store
        self._names = {key_of(s) for s in slots_of(part.content) if isinstance(s, Element) and s.id in wanted}
        self._read = self._reader(part.content, False)

    def read(self, root: Dom, record: RawRecord) -> None:
        self._read(embedded_data(root, self._names), record, [])

    def _reader(self, terms: Terms, whole: bool) -> _Read:
        """With `whole`, all texts are needed, as those of a list's item."""
        while len(terms) == 1 and isinstance(terms[0], Option):
            terms = terms[0].body
        first = terms[0] if terms else None
        if isinstance(first, Repeat):
            return self._list(first, whole)
        return self._text(first) if isinstance(first, Text) else self._object(terms, whole)

    def _text(self, slot: Text) -> _Read:
        source, is_wanted, store = Source(slot.id), slot.id in self._wanted, self._store

        def read(value: Any, record: RawRecord, texts: list[str]) -> None:
            for item in items_of(value):
                if text := text_of_value(item):
                    texts += [text] * (slot.literal is None)
                    if is_wanted:
                        store(record, source, text)

        return read

    def _object(self, terms: Terms, whole: bool) -> _Read:
        slots = [slot for slot in slots_of(terms) if isinstance(slot, Element) and (whole or slot.id in self._wanted)]
        members = [(key_of(slot), ENTRIES in slot.marks, self._reader(slot.content, whole)) for slot in slots]
        has_entries = any(ENTRIES in slot.marks for slot in slots)

        def read(value: Any, record: RawRecord, texts: list[str]) -> None:
            for item in items_of(value):
                if isinstance(item, dict):
                    entries = entries_of(item) if has_entries else {}
                    for key, is_entries, read_member in members:
                        read_member(entries.get(key, []) if is_entries else item.get(key), record, texts)

        return read

    def _list(self, repeat: Repeat, whole: bool) -> _Read:
        content = tuple(term for slot in slots_of(repeat.body) if isinstance(slot, Element) for term in slot.content)
        has_text = repeat.id in self._item_texts
        read_item = self._reader(content, whole or has_text)
        if repeat.id not in self._tables:
            return read_item

        def read(value: Any, record: RawRecord, texts: list[str]) -> None:
            if value == []:
                record.setdefault(repeat.id, [])  # the list is there, and has no items
            for item in items_of(value):
                row: RawRecord = {}
                own: list[str] = []
                read_item(item, row, own)
                if has_text and own:
                    self._store(row, ITEM_TEXT, " ".join(own))
                record.setdefault(repeat.id, []).append(row)
                texts += own

        return read
