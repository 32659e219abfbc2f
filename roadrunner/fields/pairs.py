"""Every label on a page with its value, whether or not the sample had it.

Pairs are read from the page itself, one element's children at a time. The grammar only says which words are
template, and so may be labels without a colon, and which strings are data, and so are no labels despite one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from roadrunner.extract.extractor import Extracted, Extractor, Style
from roadrunner.extract.survey import all_records
from roadrunner.extract.walker import Walker
from roadrunner.fields.vocabulary import ASIDE_WORDS, FUNCTION_WORDS, NAVIGATION_WORDS
from roadrunner.grammar.places import Place, places_of
from roadrunner.grammar.terms import Element, Repeat, Text
from roadrunner.page.dom import HEADINGS, INLINE, OPAQUE, TEXT, Dom, children, marks_of, strings, text_between, text_of
from roadrunner.page.kinds import FILLER, WORDS, is_filler, kind_of
from roadrunner.page.parser import Page
from roadrunner.page.tables import COLUMN, HEADER, square_up
from roadrunner.page.tokens import COLONS, LONGEST_LABEL, split_label
from roadrunner.page.words import words_of
from roadrunner.schema.model import AND, STRINGS, Field, Schema, Source

# More words before a colon are a sentence.
WORDS_IN_A_LABEL = 6
# A label may come in pieces, such as its words, a footnote mark and the colon.
STRINGS_IN_A_LABEL = 3
# Under a label that only the template vouches for, more strings than this are a section of the page.
STRINGS_IN_AN_IMPLIED_VALUE = 12
# Menus and margins hold no more than this share of a page's text.
MARGIN_SHARE = 0.5

_EDGE = " :：|•·,;"
_NO_TEXT = OPAQUE | {"head", "nav", "select", "button"}
_CONTROLS = "select, textarea, input:not([type=hidden])"
# What the markup of a label looks like: its parent's tag, its own, and its marks.
_Look = tuple[str | None, str | None, frozenset[str]]


@dataclass(eq=False)
class _Pair:
    label: str
    value: str
    sure: bool  # a colon or the markup says that it is a label
    is_section: bool = False  # it only heads other pairs


class _Around(NamedTuple):
    """What an element's children inherit."""

    looks: frozenset[_Look] = frozenset()  # of the labels in the rows beside it
    colon_rows: bool = False  # several of those rows start with words and a colon
    outer: _Pair | None = None  # the pair whose value it is in
    titled: bool = False  # it is in a link or heading, where a colon only sets off a subtitle
    aside: bool = False


class PairFinder:
    def __init__(self, grammar: Element, schema: Schema) -> None:
        self._extractor = Extractor(grammar, schema, Style(), schema.table())
        places = [place for place in places_of(grammar).values() if not place.is_embedded]
        fields = [field for table in schema.tables for field in table.fields]
        texts = [place.term for place in places if isinstance(place.term, Text)]
        slots = [place.term for place in places if not isinstance(place.term, Repeat)]
        self.labels = {slot.label for slot in slots} | {field.label.casefold() for field in fields}
        read = _value_slots(places, fields)
        self.template = {text.literal.strip(_EDGE) for text in texts if text.literal and text.id not in read}
        self.is_list = schema.table().parent is not None
        data = [Source(text.id) for text in texts if text.literal is None and not text.label]
        self._walker = Walker(grammar, data, {place.term.id for place in places if isinstance(place.term, Repeat)})

    def extract(self, page: Page) -> Extracted:
        fit, error, _, _ = self._extractor.extract(page)
        if error:
            return Extracted(fit, error, None, [])
        records = all_records(self._walker.walk(page.root).record)
        data = {text for record in records for text in record.values() if isinstance(text, str)}
        found = list(_Reader(self, data).pairs(page.root))
        once = dict.fromkeys((pair.label, pair.value) for pair in found if not pair.is_section)
        return Extracted(fit, None, [list(pair) for pair in once], [])


def _value_slots(places: Sequence[Place], fields: Sequence[Field]) -> set[int]:
    """Slots whose text is a value even if it never varied: it has a label, or only some pages or records have it."""
    slots = {slot for field in fields if field.label for slot, how in field.sources if how in ("", STRINGS)}
    slots |= {slot for field in fields if field.filled < 1 for slot, how in field.sources if not how}
    return slots | {place.term.id for place in places if place.repeats and place.optional}


class _Reader:
    """Reads one page. `data` holds the strings that stand where the sample had values without labels."""

    def __init__(self, known: PairFinder, data: set[str]) -> None:
        self._known, self._data = known, data

    def pairs(self, root: Dom) -> Iterator[_Pair]:
        # A stack, not recursion: pages may nest deeper than Python does.
        stack: list[tuple[Dom | _Pair, _Around]] = [(root, _Around())]
        size = len(text_of(root))
        while stack:
            item, around = stack.pop()
            if isinstance(item, _Pair):
                if outer := around.outer:
                    outer.is_section |= not outer.sure or outer.value.startswith(item.label)
                yield item
                continue
            zone = _zone_words(marks_of(item.attributes), item.tag)
            # A wrapper named `has-menu` is no menu: it holds the page's heading, or much of its text.
            if zone and (item.css_first("h1") or len(text_of(item)) > MARGIN_SHARE * size):
                zone = frozenset()
            if item.tag in _NO_TEXT or "footer" in zone or (zone & NAVIGATION_WORDS and _is_link(item)):
                continue
            if item.tag == "table":
                square_up(item)
            titled = around.titled or item.tag == "a" or item.tag in HEADINGS
            around = around._replace(titled=titled, aside=around.aside or bool(zone))
            stack += reversed(list(self._among(item, around)))

    def _among(self, parent: Dom, around: _Around) -> Iterator[tuple[Dom | _Pair, _Around]]:
        """The pairs that an element's children make, and the children to look into."""
        nodes = [node for node in children(parent) if node.tag in ("br", "hr") or any(strings(node))]
        if parent.tag == "tr" and parent.attributes.get(COLUMN) == HEADER:
            return
        if (cells := self._under_headers(parent, nodes)) is not None:
            yield from ((pair, around) for pair in cells)
        elif pair := self._figure(nodes):
            yield pair, around
        else:
            yield from self._in_order(nodes, around)

    def _settings(self, nodes: Sequence[Dom], around: _Around) -> tuple[_Around, _Around]:
        """What holds for these siblings, and what their children inherit."""
        firsts = [parts for node in nodes if node.tag != TEXT and len(parts := _parts(node)) > 1]
        looks = frozenset(_look(run[0]) for run in firsts if self._is_sure(run[0]))
        own = around.looks | {_look(node) for node in nodes if node.tag != TEXT and self._is_sure(node)}
        inner = around._replace(looks=looks, colon_rows=_are_colon_rows(nodes))
        return around._replace(looks=own, colon_rows=inner.colon_rows or around.colon_rows), inner

    def _in_order(self, nodes: Sequence[Dom], outer: _Around) -> Iterator[tuple[Dom | _Pair, _Around]]:
        around, inner = self._settings(nodes, outer)
        index = 0
        while index < len(nodes):
            pair, stop = self._pair_at(nodes, index, around)
            if pair:
                yield pair, around
            for node in nodes[index + bool(pair) : stop]:
                if node.tag != TEXT:
                    yield node, inner._replace(outer=pair) if pair else inner
            index = stop

    def _under_headers(self, row: Dom, cells: Sequence[Dom]) -> list[_Pair] | None:
        """The cells of a data table's row. Many rows beside a page's own facts are a list, and give no pairs."""
        if row.tag != "tr" or not any(COLUMN in cell.attributes for cell in cells):
            return None
        if len(cells) == 2 and (label := self._label(cells[0], _Around())):
            return [_Pair(label[0], text_of(cells[1]), True)]
        rows = (other for other in (row.parent or row).iter() if other.attributes.get(COLUMN) != HEADER)
        if not self._known.is_list and len(list(islice(rows, 2))) > 1:
            return []
        headers = [(cell.attributes.get(COLUMN) or "").strip(_EDGE) for cell in cells]
        return [_Pair(header, text_of(cell), True) for header, cell in zip(headers, cells, strict=True) if header]

    def _figure(self, nodes: Sequence[Dom]) -> _Pair | None:
        """A number with its caption after it."""
        if len(nodes) != 2 or not (label := _bare(nodes[1])) or label not in self._known.template:
            return None
        texts = list(islice(strings(nodes[0]), 2))
        is_figure = len(texts) == 1 and kind_of(texts[0]) in ("number", "price") and not _is_link(nodes[1])
        return _Pair(label, texts[0], False) if is_figure and label[0].isalpha() and _is_term(label) else None

    def _is_sure(self, node: Dom) -> bool:
        label = self._label(node, _Around())
        return label is not None and label[1]

    def _label(self, node: Dom, around: _Around) -> tuple[str, bool] | None:
        """The words of a node that is a label and nothing else, and whether that is sure."""
        if not (text := _bare(node)) or not (label := text.strip(_EDGE)):
            return None
        if _has_colon(node):
            return (label, True) if _is_term(label) or label.casefold() in self._known.labels else None
        if split_label(text) or node.tag in ("li", "h1"):
            return None
        if node.tag in ("dt", "th") or (node.tag != TEXT and _look(node) in around.looks and _is_term(label)):
            return label, True
        if node.tag == "tr" and [cell.tag for cell in _parts(node)] == ["th"]:
            return label, False
        return None if _is_link(node) or around.titled or not _is_term(label) else self._learnt(node, label, around)

    def _learnt(self, node: Dom, label: str, around: _Around) -> tuple[str, bool] | None:
        """Words that only the sample shows to be a label."""
        if label.casefold() in self._known.labels and (node.tag == TEXT or COLUMN not in node.attributes):
            return label, node.tag not in HEADINGS and node.tag != "tr"
        is_implied = node.tag != TEXT and label in self._known.template and not around.aside
        return (label, False) if is_implied else None

    def _leading(self, node: Dom, around: _Around) -> tuple[str, str] | None:
        """The label that a string starts with, and the rest of the string."""
        text = text_of(node) if node.tag == TEXT else ""
        parts = split_label(text)
        if not parts or not parts[1] or parts[0].casefold() in self._known.labels:
            return parts if parts and parts[1] else None
        if around.titled or not _is_term(parts[0]):
            return None
        # A title may have a colon, but its subtitle is no price or date.
        if kind_of(parts[1]) not in (WORDS, FILLER, "number"):
            return parts
        is_data = text in self._data or (node.parent is not None and text_of(node.parent) in self._data)
        is_value = around.outer and around.outer.sure
        return None if around.aside or is_value or (is_data and not around.colon_rows) else parts

    def _pair_at(self, nodes: Sequence[Dom], index: int, around: _Around) -> tuple[_Pair | None, int]:
        """The pair that starts at a child, if any, and where the next may start."""
        head = nodes[index]
        if leading := self._leading(head, around):
            stop = self._line_end(nodes, index + 1, around, one_line=True)
            rest = text_between(head, nodes[stop - 1]).partition(leading[0])[2]
            return _Pair(leading[0], rest.strip(_EDGE), True), stop
        if not (label := self._label(head, around)):
            return None, index + 1
        start = index + 1
        while start < len(nodes) and nodes[start].tag != "hr" and all(map(is_filler, strings(nodes[start]))):
            start += 1
        if start == len(nodes) or _bare(nodes[start]).endswith(COLONS) or nodes[start].tag in ("dt", "hr", "h1"):
            return None, index + 1
        if not _has_colon(head) and not _stands_apart(nodes, index, start):
            return None, index + 1
        value, stop = self._value_at(nodes, start, head, around)
        is_form = any(node.tag != TEXT and node.css_first(_CONTROLS) for node in nodes[start:stop])
        if is_filler(value) or is_form or not (label[1] or self._is_value(nodes[start:stop], around)):
            return None, index + 1
        return _Pair(label[0], value, label[1]), stop

    def _value_at(self, nodes: Sequence[Dom], start: int, head: Dom, around: _Around) -> tuple[str, int]:
        if _is_inline(nodes[start]):
            stop = self._line_end(nodes, start + 1, around, one_line=False)
            return text_between(nodes[start], nodes[stop - 1]).strip(_EDGE), stop
        stop = start + 1
        while stop < len(nodes) and _look(nodes[stop]) == _look(nodes[start]) and nodes[stop].tag != head.tag:
            stop += 1
        return AND.join(text for node in nodes[start:stop] for text in _items(node)).lstrip(_EDGE), stop

    def _is_value(self, run: Sequence[Dom], around: _Around) -> bool:
        """Whether what follows template words is a value, and not more template or a menu."""
        texts = list(islice((text for node in run for text in strings(node)), STRINGS_IN_AN_IMPLIED_VALUE + 1))
        if len(texts) > STRINGS_IN_AN_IMPLIED_VALUE or texts[0].strip(_EDGE) in self._known.template:
            return False
        return not (around.aside or any(_is_link(node) and node.tag in ("ul", "ol") for node in run))

    def _line_end(self, nodes: Sequence[Dom], start: int, around: _Around, one_line: bool) -> int:
        """Where a value of strings and inline markup ends, less the template's links after it."""
        stop = start
        for index in range(start, len(nodes)):
            node, new_line = nodes[index], nodes[index - 1].tag == "br"
            if not _is_inline(node) or (node.tag == "br" and (one_line or new_line)):
                break
            first = next(strings(node), "")
            parts = split_label(first)
            is_template = first.strip(_EDGE) in self._known.template and not is_filler(first)
            if (
                (parts and (new_line or not parts[1] or parts[0].casefold() in self._known.labels))
                or (node.tag != TEXT and (label := self._label(node, around)) and label[1])
                or (is_template and (new_line or _is_link(node)))
            ):
                break
            if first and (not is_filler(first) or first[0] in ")]%"):
                stop = index + 1
        return stop


@lru_cache(maxsize=4096)
def _zone_words(marks: frozenset[str], tag: str) -> frozenset[str]:
    return (ASIDE_WORDS | NAVIGATION_WORDS) & {tag, *(word for mark in marks for word in words_of(mark))}


def _bare(node: Dom) -> str:
    """The text of a node that is short enough to be a label."""
    texts = list(islice(strings(node), STRINGS_IN_A_LABEL + 1))
    if len(texts) > STRINGS_IN_A_LABEL or sum(map(len, texts)) > LONGEST_LABEL:
        return ""
    is_one = all(is_filler(text) or text[0] in "([" for text in texts[1:]) or texts[-1].endswith(COLONS)
    text = text_of(node)
    return text if is_one and kind_of(text) == WORDS and ":" not in text[:-1] else ""


def _has_colon(node: Dom) -> bool:
    beside = node.next if node.tag != TEXT else None
    return text_of(node).endswith(COLONS) or (beside is not None and next(strings(beside), "").startswith(COLONS))


def _are_colon_rows(nodes: Sequence[Dom]) -> bool:
    lines = [node for index, node in enumerate(nodes) if node.tag != "br" and _starts_line(nodes, index)]
    return sum(bool(split_label(next(strings(node), ""))) for node in lines) > max(1, len(lines) / 2)


def _starts_line(nodes: Sequence[Dom], index: int) -> bool:
    return not index or nodes[index - 1].tag == "br" or not (_is_inline(nodes[index]) and _is_inline(nodes[index - 1]))


def _stands_apart(nodes: Sequence[Dom], head: int, value: int) -> bool:
    """Whether words with no colon are set as a label: not as part of a sentence, nor as one of a row of equals."""
    text = text_of(nodes[head])
    in_sentence = text[0].islower() or text.endswith((".", "?")) or text_of(nodes[value]).startswith((". ", ", "))
    is_equal = _look(nodes[head]) == _look(nodes[value]) and len(nodes) > 2
    return _starts_line(nodes, head) and not (in_sentence and _is_inline(nodes[head])) and not is_equal


def _is_term(label: str) -> bool:
    """Whether words could name something, unlike a sentence or a lone `by`."""
    words = label.casefold().split()
    return len(words) <= WORDS_IN_A_LABEL and not label.endswith(("!", "…", "...")) and not set(words) <= FUNCTION_WORDS


def _is_inline(node: Dom) -> bool:
    return node.tag == TEXT or node.tag in INLINE


def _is_link(node: Dom) -> bool:
    """Whether all of a node's words are in links."""
    if node.tag in (TEXT, "a"):
        return node.tag == "a"
    return is_filler(text_of(node)) or sum(len(text_of(link)) for link in node.css("a")) * 2 > len(text_of(node))


def _look(node: Dom) -> _Look:
    return node.parent.tag if node.parent else None, node.tag, marks_of({} if node.tag == TEXT else node.attributes)


def _parts(node: Dom) -> list[Dom]:
    return list(islice((child for child in children(node) if any(strings(child))), 2))


def _items(node: Dom) -> list[str]:
    return [text for each in (children(node) if node.tag in ("ul", "ol") else [node]) if (text := text_of(each))]
