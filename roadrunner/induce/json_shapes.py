"""The grammar of the data that pages hold in scripts.

It has the same terms as the grammar of their markup, but takes no search, because JSON says what is what: a key
that some samples lack is an optional, and an array is an iterator. What all pages have alike is left out, so
translations and settings cost nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from roadrunner.grammar.parts import ENTRIES, JSON, embedded_part
from roadrunner.grammar.terms import Element, Option, Repeat, Term, Terms, Text, inside, last_id, slots_of
from roadrunner.induce.matcher import usual_kind
from roadrunner.page.dom import Dom
from roadrunner.page.embedded import embedded_data, entries_of, items_of
from roadrunner.page.literals import text_of_value
from roadrunner.page.stores import DEEPEST

# These keep inference quick and wrapper files small. The fields that most pages have, nearest the top, stay.
MOST_FIELDS = 300
MOST_VALUES = 40_000
DEEPEST_LIST = 3
# Items of one array that are learnt from.
ITEMS_LEARNT = 100
# From so many pages on, what only one of them has is an accident.
PAGES_TO_TELL_ACCIDENTS = 4
# An object is keyed by ids if this share of its members are objects, and their keys change or they are many alike.
MOSTLY = 0.8
MANY_ALIKE = 5
# In an object of which this share varies, a short constant is a value that happened not to.
DATA_SHARE = 0.5
LONGEST_CONSTANT = 60
LONGEST_KEY = 80


class _Sample(NamedTuple):
    page: int
    value: Any


def with_embedded(grammar: Element, roots: Sequence[Dom], is_update: bool = False) -> Element:
    """The grammar with that of the pages' embedded data. An update adds to what the grammar has of it, if any."""
    earlier = embedded_part(grammar)
    if is_update and not earlier:
        return grammar
    shapes = _Shapes(len(roots), count(last_id(grammar) + 1))
    samples = [_Sample(page, embedded_data(root)) for page, root in enumerate(roots)]
    part = Element(next(shapes.ids), JSON, shapes.members(samples, 0, 0))
    learnt = _only((part,), shapes.best_fields())
    if not learnt:
        return grammar
    return replace(grammar, content=_joined(grammar.content, learnt) if earlier else (*grammar.content, Option(learnt)))


class _Shapes:
    def __init__(self, page_count: int, ids: Iterator[int]) -> None:
        self.ids, self._page_count = ids, page_count
        self._fields: list[tuple[tuple[object, ...], int, int]] = []  # rank, id and number of values

    def members(self, objects: Sequence[_Sample], depth: int, lists: int) -> Terms:
        is_keyed = depth > 0 and _is_keyed_by_ids([each.value for each in objects])
        by_key: dict[str, list[_Sample]] = defaultdict(list)
        for page, value in objects:
            for key, inner in (entries_of(value) if is_keyed else value).items():
                if inner is not None and len(key) <= LONGEST_KEY and key.isprintable():
                    by_key[key].append(_Sample(page, inner))
        varying = {key for key, samples in by_key.items() if self._varies(samples)}
        is_data = depth > 0 and len(varying) >= DATA_SHARE * len(by_key)
        terms: list[Term] = []
        for key, samples in by_key.items():
            if key in varying:
                content = self._content(samples, depth + 1, lists)
            else:
                content = self._constant(samples, depth + 1, lists) if is_data else ()
            if content and (key or is_keyed):
                marks = frozenset(["." + key] * bool(key) + [ENTRIES] * is_keyed)
                element = Element(next(self.ids), JSON, content, marks)
                terms.append(element if key in varying and len(samples) == len(objects) else Option((element,)))
        return tuple(terms)

    def _varies(self, samples: Sequence[_Sample]) -> bool:
        pages: dict[int, list[Any]] = defaultdict(list)
        for page, value in samples:
            pages[page].append(value)
        first, *others = pages.values()
        if not others:
            is_unknown = len(first) == 1 and isinstance(first[0], dict | list)  # it may hold a list that varies
            varies = is_unknown or any(value != first[0] for value in first)
            return varies and self._page_count < PAGES_TO_TELL_ACCIDENTS
        return any(other != first for other in others) and any(value != first[0] for _, value in samples)

    def _content(self, samples: Sequence[_Sample], depth: int, lists: int) -> Terms:
        arrays = [(page, items_of(value)) for page, value in samples]
        items = [_Sample(page, item) for page, array in arrays for item in array[:ITEMS_LEARNT]]
        repeats = any(len(array) > 1 for _, array in arrays)
        if depth > DEEPEST or lists + repeats > DEEPEST_LIST or not items:
            return ()
        objects = [each for each in items if isinstance(each.value, dict)]
        if 2 * len(objects) >= len(items):
            content = self.members(objects, depth, lists + repeats)
        else:
            content = self._text(items, depth, lists + repeats, sum(len(array) for _, array in arrays))
        if content and repeats:
            return (Option((Repeat(next(self.ids), (Element(next(self.ids), JSON, content),)),)),)
        return content

    def _constant(self, samples: Sequence[_Sample], depth: int, lists: int) -> Terms:
        text = text_of_value(samples[0].value)
        is_steady = len({page for page, _ in samples}) == self._page_count and len(samples) > 1
        is_plain = len(text) <= LONGEST_CONSTANT and all(value == samples[0].value for _, value in samples)
        return self._text(samples, depth, lists, len(samples)) if is_steady and is_plain else ()

    def _text(self, samples: Sequence[_Sample], depth: int, lists: int, values: int) -> Terms:
        found = [(page, text) for page, value in samples if (text := text_of_value(value))]
        texts = [text for _, text in found]
        if not texts:
            return ()
        is_constant = len(set(texts)) == 1 and len(texts) > 1
        slot = Text(next(self.ids), texts[0] if is_constant else None, usual_kind(texts))
        is_rare = 2 * len({page for page, _ in found}) <= self._page_count
        self._fields.append(((is_constant, is_rare, lists > 1, depth), slot.id, values))
        return (slot,)

    def best_fields(self) -> set[int]:
        kept: set[int] = set()
        room = MOST_VALUES
        for _, identifier, values in sorted(self._fields)[:MOST_FIELDS]:
            # One huge list must not crowd out the rest, nor lose all its own fields.
            room -= min(values, MOST_VALUES // ITEMS_LEARNT * MANY_ALIKE)
            if room >= 0:
                kept.add(identifier)
        return kept


def _is_keyed_by_ids(objects: Sequence[dict[str, Any]]) -> bool:
    records = [(key, value) for each in objects for key, value in each.items() if isinstance(value, dict)]
    if not records or len(records) < MOSTLY * sum(map(len, objects)):
        return False
    keys = Counter(key for key, _ in records)
    if len(objects) > 1 and 2 * sum(times == 1 for times in keys.values()) > len(keys) >= len(objects):
        return True
    shapes = Counter(frozenset(value) for _, value in records)
    is_alike = len(records) >= MANY_ALIKE * len(objects) and max(shapes.values()) >= MOSTLY * len(records)
    return is_alike or all(key[:1].isdigit() for key in keys)


def _only(terms: Terms, fields: set[int]) -> Terms:
    """The terms that lead to those fields."""
    kept: list[Term] = []
    for term in terms:
        if isinstance(term, Text):
            kept += [term] * (term.id in fields)
        elif inner := _only(inside(term), fields):
            kept.append(replace(term, content=inner) if isinstance(term, Element) else replace(term, body=inner))
    return tuple(kept)


def _joined(old: Terms, new: Terms) -> Terms:
    """The old terms, which keep their ids, with the keys that only the new ones have."""
    added = {slot.marks: slot for slot in slots_of(new) if isinstance(slot, Element)}

    def widened(term: Term) -> Term:
        if isinstance(term, Option | Repeat):
            return replace(term, body=tuple(map(widened, term.body)))
        if isinstance(term, Element) and term.tag == JSON and (other := added.pop(term.marks, None)):
            return replace(term, content=_joined(term.content, other.content))
        return term

    terms = tuple(map(widened, old))
    is_object = all(isinstance(slot, Element) and slot.marks for slot in slots_of(old))
    return terms + tuple(Option((slot,)) for marks, slot in added.items() if marks and is_object)
