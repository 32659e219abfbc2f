"""Decides which markup inside like elements is part of their text, and which is structure."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import chain, groupby, pairwise
from statistics import fmean
from typing import NamedTuple

from roadrunner.page.dom import HEADINGS, INLINE, STRUCK, TEXT, text_of
from roadrunner.page.kinds import FILLER, WORDS, kind_of
from roadrunner.page.tables import COLUMN
from roadrunner.page.tokens import Flow, known_label, split_label
from roadrunner.page.tree import Node

# Something that nearly every sample has, once, is template.
REGULAR_SHARE = 0.8
# A string in this share of the samples is template, not running text.
TEMPLATE_SHARE = 0.3
# Markup is inside running text when this share of it has text before, and this share after.
EMBEDDED_SHARE = 0.12
# Emphasis is structure only where it is nearly always in one place; links are so more readily.
STEADY_EMPHASIS = 0.95
STEADY_LINK = 0.6
# Recurring words are highlights, not labels, when this share of them follow another word.
AMID_SHARE = 0.4
# More lines in a cell are a list.
WRAPPED_LINES = 3
# Characters in a sentence, at the least.
SENTENCE = 45
# Prose is mostly paragraphs, and has far fewer titles than a list of results has.
PARAGRAPH_SHARE = 0.4
TITLES_PER_PARAGRAPH = 0.45
# Enough samples to tell what sort of text an element holds.
SAMPLES_JUDGED = 400
_EMPHASIS = frozenset(("b", "strong", "em", "i", "u", "mark", "sup", "sub", "code", "abbr", "q", "tt", "font", "span"))
_OF_PROSE = frozenset(("p", "blockquote", "figure", "pre", "h2", "h3", "h4"))
_CONTAINERS = frozenset(("h1", "ul", "ol", "dl", "table"))
_STOPS = (".", "!", "?", "。")
_WORD = re.compile(r"[^\W\d_]")
_Labels = Container[tuple[str, str]]


def choose_flow(parents: Sequence[Node], labels: _Labels) -> tuple[Flow, frozenset[str]]:
    """Which children melt into strings, and the selectors of those that are kept."""
    judged = parents[:: 1 + len(parents) // SAMPLES_JUDGED]
    if _is_amount(judged) or _is_run_on(judged) or _is_wrapped(judged):
        return "prose", frozenset()
    if _is_prose(judged, labels):
        return "prose", regular_blocks(parents)
    if not any(child.text for parent in parents for child in parent.children):
        return "none", frozenset()
    return "inline", _structural_inline(parents, labels)


def without_highlights(labels: frozenset[tuple[str, str]], parents: Sequence[Node]) -> frozenset[tuple[str, str]]:
    """Searched words recur as labels do. But they stand amid a line's words, and in no steady order."""
    if labels and _is_wrapped(parents):
        return frozenset()  # nor is a line that several values end in
    for tag in _EMPHASIS.intersection(tag for tag, _ in labels):
        orders, amid = Counter[tuple[str, ...]](), []
        for parent in parents:
            words = []
            for before, node in pairwise((None, *parent.children)):
                if node and node.tag == tag and node.lead and (tag, node.lead.key) in labels:
                    words.append(node.lead.key)
                    amid.append(not node.lead.explicit and before is not None and before.text[-1:].isalnum())
            orders.update([tuple(words)] if words else [])
        if amid and fmean(amid) >= AMID_SHARE and 2 * max(orders.values()) <= len(parents):
            labels = frozenset(label for label in labels if label[0] != tag)
    return labels


def _is_wrapped(parents: Sequence[Node]) -> bool:
    """Whether `<br>` only wraps one value: a cell under a header, a heading, a link, a few words or a text."""
    nodes = [child for parent in parents for child in parent.children]
    if {node.tag for node in nodes} != {TEXT, "br"} or sum(bool(split_label(node.text)) for node in nodes) >= len(
        parents
    ):
        return False
    if parents[0].tag in HEADINGS or parents[0].tag == "a" or COLUMN in parents[0].attributes:
        return True
    lines = {parent.strings for parent in parents if parent.size}
    if len(lines) < 2 or any(kind_of(node.text) != WORDS for node in nodes if node.text):
        return False
    return (parents[0].tag == "td" and max(lines) <= WRAPPED_LINES) or _start_with_sentences(parents)


def _start_with_sentences(parents: Sequence[Node]) -> bool:
    firsts = [parent.children[0].text for parent in parents if parent.size]
    return 2 * sum(len(text) >= SENTENCE and text.endswith(_STOPS) for text in firsts) > len(firsts)


def _is_label(node: Node, labels: _Labels) -> bool:
    return bool(labels) and node.lead is not None and bool(known_label(node.tag, node.lead, labels))


def _is_amount(parents: Sequence[Node]) -> bool:
    """`$<b>73</b><sup>.98</sup>` is one value."""
    filled = [parent for parent in parents if parent.size]
    if not any(parent.strings > 1 and len(parent.children) > 1 for parent in filled):
        return False
    if any(parent.size > SENTENCE or any(child.tag in STRUCK for child in parent.children) for parent in filled):
        return False
    return fmean(map(_reads_as_one_number, filled)) >= REGULAR_SHARE


def _reads_as_one_number(node: Node) -> bool:
    text = text_of(node.dom)
    numbers = [each.text for each in node.walk() if any(map(str.isdigit, each.text))]
    if kind_of(text) == "price" and (len(numbers) > 1 or not _WORD.search(text)):
        return len(numbers) < 2 or (
            len(numbers) == 2 and len(numbers[1].strip(".,")) <= 4 and "." not in numbers[0][:-1]
        )
    return kind_of(text) == "number" and " " not in text and any(mark in text for mark in ".,%")


def _is_run_on(parents: Sequence[Node]) -> bool:
    """A sentence that is all in spans, cut in a different place each time, as around highlighted words."""
    cut = [parent.children for parent in parents if len(parent.children) > 1]
    if not cut or not all(child.tag in _EMPHASIS and child.strings <= 1 for parts in cut for child in parts):
        return False
    is_sentence = fmean(any(part.size >= SENTENCE and not part.marks for part in parts) for parts in cut) >= 1 / 2
    return is_sentence and len({len(parent.children) for parent in parents if parent.size}) > 2


def _lines(parent: Node) -> Iterator[list[Node]]:
    """Runs of strings and inline elements between breaks, and each block alone."""
    for inline, run in groupby(parent.children, lambda n: n.tag == TEXT or (n.tag in INLINE and n.tag != "br")):
        if inline:
            yield list(run)
        else:
            yield from ([block] for block in run)


def _plain_size(nodes: Sequence[Node]) -> int:
    """The characters that are in no markup beyond emphasis."""
    return sum(
        node.size if node.tag == TEXT else _plain_size(node.children)
        for node in nodes
        if node.tag == TEXT or (node.tag in _EMPHASIS and (not node.marks or len(nodes) == 1))
    )


def _link_size(nodes: Sequence[Node]) -> int:
    return sum(node.size if node.tag == "a" else _link_size(node.children) for node in nodes)


def _is_prose(parents: Sequence[Node], labels: _Labels) -> bool:
    if not any(child.size >= SENTENCE and child.tag in (TEXT, "p") for p in parents for child in p.children):
        return False
    if len(parents) > 2 and len({tuple(child.tag for child in parent.children) for parent in parents}) == 1:
        return False
    kept = regular_blocks(parents)
    return _are_paragraphs([list(_free_lines(parent, labels, kept)) for parent in parents])


def _are_paragraphs(lines: Sequence[Sequence["_Line"]]) -> bool:
    """Given the lines of each sample: whether they are mostly paragraphs, and no list of results."""
    counts = [count for own in lines if (count := sum(line.is_paragraph for line in own))]
    several = sum(count > 1 for count in counts)
    if not several or several < (1 - REGULAR_SHARE) * len(counts):
        return False
    paragraphs = [line for line in chain(*lines) if line.is_paragraph]
    if sum(line.size for line in paragraphs) < PARAGRAPH_SHARE * sum(line.size for line in chain(*lines)):
        return False
    titles = sum(line.as_title for line in chain(*lines))
    if titles > 4 * len(lines) and titles >= 2 * TITLES_PER_PARAGRAPH * len(paragraphs):
        return False
    return len(paragraphs) <= 2 * len(lines) or not _have_the_same_markup(paragraphs)


class _Line(NamedTuple):
    nodes: Sequence[Node]
    size: int
    is_paragraph: bool
    as_title: int  # 2 for a link, 1 for a heading, and else 0


def _free_lines(parent: Node, labels: _Labels, kept: frozenset[str]) -> Iterator[_Line]:
    """The lines with text that are neither labelled nor template."""
    for line in _lines(parent):
        nodes = line[0].children if line[0].tag == "p" else line
        size = sum(node.size for node in nodes)
        if not size or _is_label(line[0], labels) or any(line[0].tag + mark in kept for mark in ("", *line[0].marks)):
            continue
        if size >= SENTENCE and 2 * _plain_size(nodes) >= size:
            yield _Line(nodes, size, True, 0)
        else:
            yield _Line(nodes, size, False, 2 if 2 * _link_size(nodes) > size else int(line[0].tag in HEADINGS))


def _have_the_same_markup(lines: Sequence[_Line]) -> bool:
    """Such lines are records. Emphasis counts only at the start of a line, and not around all of it."""
    counts: Counter[str] = Counter()
    for nodes, *_ in lines:
        first = nodes[0] if len(nodes) > 1 else None
        inner = [node for node in nodes if node.tag != TEXT and node.size]
        counts.update({node.tag for node in inner if node is first or node.marks or node.tag not in _EMPHASIS})
    return max(counts.values(), default=0) >= REGULAR_SHARE * len(lines)


def regular_blocks(parents: Sequence[Node]) -> frozenset[str]:
    """Selectors of the children that nearly every parent has exactly once: template inside prose."""
    once: Counter[str] = Counter()
    for parent in parents:
        is_all_blocks = not any(child.text for child in parent.children)
        selectors = Counter(
            child.tag + mark
            for child in parent.children
            for mark in ("", *child.marks)
            if child.tag != TEXT
            and (mark or child.tag in _CONTAINERS or (len(parents) > 2 and child.tag not in _OF_PROSE))
            if mark or child.tag not in INLINE or (is_all_blocks and child.size)
        )
        once.update(selector for selector, count in selectors.items() if count == 1)
    return frozenset(selector for selector, count in once.items() if count >= REGULAR_SHARE * len(parents))


class _Usage:
    """How one kind of inline element stands among the strings."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.places: set[int] = set()
        self.lines: list[tuple[tuple[int, int], ...]] = []  # the free text before and after each, by line


def _structural_inline(parents: Sequence[Node], labels: _Labels) -> frozenset[str]:
    texts = Counter(child.text for parent in parents for child in parent.children if child.text)
    marks = Counter(mark for parent in parents for child in parent.children for mark in child.marks)

    def free(line: list[Node], index: int) -> int:
        text = line[index].text if 0 <= index < len(line) else ""
        is_template = texts[text] >= max(2, TEMPLATE_SHARE * len(parents))
        return len(text) if not is_template and _WORD.search(text) and kind_of(text) in (WORDS, FILLER) else 0

    usages: dict[tuple[str, str], _Usage] = defaultdict(_Usage)
    with_text = set()
    for place, parent in enumerate(parents):
        for line in _lines(parent):
            sides = defaultdict(list)
            for index, node in enumerate(line):
                if free(line, index):
                    with_text.add(place)
                if node.tag in INLINE and node.tag != "wbr" and not _is_label(node, labels):
                    kind = (node.tag, max(sorted(node.marks), key=marks.__getitem__, default=""))
                    usages[kind].nodes.append(node)
                    usages[kind].places.add(place)
                    before = free(line, index - 1)
                    ends_sentence = 2 * before >= SENTENCE and _stop_follows(line, index)
                    sides[kind].append((before, free(line, index + 1) or ends_sentence))
            for kind, around in sides.items():
                usages[kind].lines.append(tuple(around))
    return _kept(usages, len(with_text))


def _kept(usages: dict[tuple[str, str], _Usage], places_with_text: int) -> frozenset[str]:
    """Selectors of the kinds that do not melt: a tag, with its mark if others of that tag do."""
    melted = {kind for kind, usage in usages.items() if _melts(usage, places_with_text)}
    mixed = {tag for tag, _ in melted}
    return frozenset(tag + mark if tag in mixed else tag for tag, mark in usages.keys() - melted)


def _stop_follows(line: Sequence[Node], index: int) -> bool:
    return index + 1 < len(line) and line[index + 1].text[:1] in _STOPS


def _is_emphasis_at_an_end(usage: _Usage, times: int, share: float) -> bool:
    """Markup that is now and then at one end of a string is emphasis, unless it is always one word, as a badge is."""
    is_badge = len({each.digest for each in usage.nodes}) == 1 and (times > 1 or share > EMBEDDED_SHARE)
    return share < 1 / 2 and not is_badge


def _melts(usage: _Usage, places_with_text: int) -> bool:
    node = usage.nodes[0]
    sides = [pair for line in usage.lines for pair in line]
    if node.tag == "br" or "itemprop" in node.attributes or not any(map(any, sides)):
        return False
    emphasis = node.tag in _EMPHASIS
    plain = emphasis and not node.marks
    share = len(usage.places) / max(1, places_with_text)
    if min(fmean(map(bool, side)) for side in zip(*sides, strict=True)) < EMBEDDED_SHARE:
        return plain and _is_emphasis_at_an_end(usage, len(sides), share)
    amid = [pair for pair in sides if all(pair)]
    if 2 * len(amid) >= len(sides) and (plain or share < REGULAR_SHARE or fmean(map(sum, amid)) >= SENTENCE):
        return True
    return _steadiness(usage) < (STEADY_EMPHASIS if emphasis else STEADY_LINK)


def _steadiness(usage: _Usage) -> float:
    """The share of the lines that have it in the commonest arrangement."""
    patterns = Counter(tuple((bool(a), bool(b)) for a, b in line) for line in usage.lines)
    return max(patterns.values()) / len(usage.lines)
