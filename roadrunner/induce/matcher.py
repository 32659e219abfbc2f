"""Generalizes sample pages into one grammar.

Theory of operation. Pages are trees, so every mismatch lies among the children of one element. The matcher
takes all the samples of one element at once, starting with the roots, and for their children:

1. finds the labels (`labels`) and the markup that is only part of a text (`prose`);
2. names the tokens (`symbols`), which turns each sample into a string;
3. searches for the cheapest union-free expression over those strings (`search`), in which tag mismatches
   become iterators (`squares`) or optionals (`optionals`), ranked by description length (`cost`);
4. does the same for the samples that meet in each place. Strings that differ there become `#PCDATA`.

A block that no expression explains becomes one text field, and the failure goes no further. `widening` takes
the same steps from a wrapper that already exists.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from roadrunner.grammar.terms import Element, Option, Repeat, Slot, Term, Terms, Text
from roadrunner.induce.explanation import describe
from roadrunner.induce.labels import find_labels, is_borrowed
from roadrunner.induce.optionals import Column
from roadrunner.induce.pieces import Piece, Pieces, String
from roadrunner.induce.prose import choose_flow, regular_blocks, without_highlights
from roadrunner.induce.repairs import added_wrappers, needed_repairs
from roadrunner.induce.search import Layout, Unexplained, search
from roadrunner.induce.symbols import accidental_marks, name_symbols
from roadrunner.page.attributes import varying_names
from roadrunner.page.dom import INLINE, TEXT, text_between
from roadrunner.page.kinds import FILLER, WORDS, kind_of
from roadrunner.page.tokens import LONGEST_LABEL, Flow, Item, Token, labelled, read_items, text_class
from roadrunner.page.tree import Node, cues_of, text_traits

# Text on this share of the pages is a landmark. On a lone page, text that stands this many times.
LANDMARK_SHARE = 0.5
LANDMARK_REPEATS = 3
# A block is irregular when at least this many of its places, with this share of its text, are hardly ever filled.
IRREGULAR_PLACES = 6
IRREGULAR_SHARE = 0.5
HARDLY_EVER = 0.2
# Kinds this common describe a slot.
USUAL_KIND = 0.8
# Fewer values than this share words by chance.
CUE_SAMPLES = 3
_FIRST_STEP = re.compile(r"(?:(?:https?:)?//[^/]+)?[./]*([A-Za-z_.-]+)[/?]")


class Member(NamedTuple):
    """One item of one sample: an element, or a string with the node that it starts at."""

    token: Token
    node: Node
    text: str


def members_of(parent: Node, items: Sequence[Item]) -> list[Member]:
    members = []
    for token, start, stop in items:
        first, last = parent.children[start], parent.children[stop - 1]
        whole = first is last and first.tag == TEXT
        text = "" if token.tag != TEXT else first.text if whole else text_between(first.dom, last.dom)
        members.append(Member(token, first, text))
    return members


def usual_kind(texts: Sequence[str]) -> str:
    kind, times = Counter(map(kind_of, texts)).most_common(1)[0]
    return kind if times >= (len(texts) if kind == FILLER else USUAL_KIND * len(texts)) else WORDS


def varying_attributes(nodes: Sequence[Node]) -> tuple[str, ...]:
    return varying_names([node.attributes for node in nodes])


class Matcher:
    def __init__(self, pages: Sequence[Node], first_id: int = 1, explain: Callable[[str], None] | None = None) -> None:
        self.ids = count(first_id)
        self._page_count = len(pages)
        self._landmarks = _landmarks(pages)
        self._accidents = accidental_marks(pages)
        self._explain = explain
        self._path: list[str] = []

    def element(self, nodes: Sequence[Node], label: str = "", after: str = "", own_label: str = "") -> Element:
        """The grammar of the elements that stand in one place."""
        identifier, tag = next(self.ids), nodes[0].tag
        marks = frozenset.intersection(*(node.marks for node in nodes))
        attributes = varying_attributes(nodes)
        fixed = len(nodes) > 1 and len({node.digest for node in nodes}) == 1
        if fixed:
            nodes = (nodes[0], nodes[-1])
        repairs = () if fixed else needed_repairs(nodes)
        nodes = [node.repaired(repairs) for node in nodes]
        opens = frozenset[str]() if fixed else added_wrappers(nodes)
        nodes = [node.opened(opens) for node in nodes]
        labels: frozenset[tuple[str, str]] = frozenset()
        if any(len(node.children) > 1 for node in nodes):
            labels = without_highlights(find_labels(nodes, label or own_label, self._page_count), nodes)
        self._path.append(tag + min(marks, default=""))
        if fixed:
            flow, keeps = _as_it_stands(nodes[0])
            strings = strings_of(nodes, labels, flow, keeps)
            content: Terms = tuple(self._slot(members, label) for members in zip(*strings, strict=True))
        else:
            flow, keeps = choose_flow(nodes, labels)
            try:
                content = self.sequence(strings_of(nodes, labels, flow, keeps), label or own_label, flow)
            except Unexplained:
                if self._explain:
                    self._explain(f"{' > '.join(self._path)}\n  irregular, so it is one text field")
                flow, keeps = "prose", regular_blocks(nodes) if flow != "prose" else frozenset()
                content = self.sequence(strings_of(nodes, labels if keeps else frozenset(), flow, keeps), "", flow)
        self._path.pop()
        if label and is_borrowed(label, tag, content):
            label = ""
        return Element(identifier, tag, content, marks, label, after, attributes, flow, keeps, opens, repairs)

    def sequence(self, strings: Sequence[Sequence[Member]], own_label: str = "", flow: Flow | None = None) -> Terms:
        """The expression that covers these strings of siblings. With no `flow`, however irregular they are."""
        if not any(strings):
            return ()
        pieces = Pieces()
        symbols = name_symbols(
            [[(member.token, member.node) for member in string] for string in strings], self._accidents
        )
        numbered = [
            tuple(pieces.number(self._piece(symbol, member)) for symbol, member in zip(names, string, strict=True))
            for names, string in zip(symbols, strings, strict=True)
        ]
        observe = self._explain and describe(" > ".join(self._path), symbols, strings, pieces, self._explain)
        layout = search(Counter(numbered), pieces, flow != "prose", observe)
        filling = _Filling(pieces)
        for numbers, string in zip(numbered, strings, strict=True):
            filling.deal(layout, numbers, iter(string))
        if flow in ("none", "inline") and len(strings) > 1 and filling.is_irregular(len(strings)):
            raise Unexplained
        return self._terms(layout, filling, own_label)

    def _piece(self, symbol: int, member: Member) -> Piece:
        token, node, text = member
        is_text = token.tag == TEXT
        traits = text_traits(text, self._landmarks) if is_text else node.traits(self._landmarks)
        link = _lone_link(node)
        if not is_text and node.strings <= 1:
            traits = traits.union(node.marks, _destination(link)) if node.marks or link else traits
        # A cell that is one link, or a whole card, may be an item of a grid.
        is_cell = token.tag in ("td", "th") and link is None and (node.strings <= 1 or "td>a" not in node.shape)
        is_filler = token.text == FILLER or (token.tag in INLINE and not node.size and not node.attributes)
        return Piece(symbol, traits, bool(token.label or token.after), is_cell, is_filler)

    def _terms(self, layout: Layout, filling: "_Filling", own_label: str) -> Terms:
        made: dict[Column, Terms] = {}
        for column in layout.columns:
            if column in layout.bodies:
                repeats = any(len(filling.pieces[number].squares) > 1 for number in column.members)
                identifier = next(self.ids) if repeats else 0
                body = self._terms(layout.bodies[column], filling, own_label)
                made[column] = (Repeat(identifier, body),) if repeats else body
            elif column not in made:
                twins = filling.twins(column, layout)
                slot = self._slot([member for twin in twins for member in filling.members[twin]], own_label)
                made.update(dict.fromkeys(twins, (slot,)))
        parts = [(made[column], filling.presence[column]) for column in layout.columns]
        return _with_options(parts, filling.samples[id(layout)])

    def _slot(self, members: Sequence[Member], own_label: str) -> Slot:
        token = members[0].token
        if token.tag != TEXT:
            return self.element([member.node for member in members], token.label, token.after, own_label)
        texts = [member.text for member in members]
        literal = texts[0] if len(set(texts)) == 1 else None
        counts = Counter(cue for text in texts for cue in set(cues_of(text))) if literal is None else {}
        cues = frozenset(cue for cue, count in counts.items() if count >= max(CUE_SAMPLES, USUAL_KIND * len(texts)))
        return Text(next(self.ids), literal, usual_kind(texts), token.label, token.after, cues)


class _Filling:
    """The samples' members, dealt out to the columns of a layout."""

    def __init__(self, pieces: Pieces) -> None:
        self.pieces = pieces
        self.members: dict[Column, list[Member]] = defaultdict(list)
        self.presence: dict[Column, set[int]] = defaultdict(set)  # which of the layout's samples have the column
        self.samples: dict[int, set[int]] = defaultdict(set)

    def deal(self, layout: Layout, string: String, members: Iterator[Member]) -> None:
        samples = self.samples[id(layout)]
        samples.add(sample := len(samples))
        folded = layout.folded[string]
        for column, number in zip(layout.paths[folded], folded, strict=True):
            self.presence[column].add(sample)
            if column not in layout.bodies:
                self.members[column].append(next(members))
            for square in self.pieces[number].squares:
                self.deal(layout.bodies[column], square, members)

    def twins(self, column: Column, layout: Layout) -> list[Column]:
        """The columns of a labelled row that changes places: they are one slot."""
        if not self.pieces[next(iter(column.members))].labelled:
            return [column]
        twins = [other for other in layout.columns if other.symbol == column.symbol]
        presences = [self.presence[twin] for twin in twins]
        return twins if sum(map(len, presences)) == len(set().union(*presences)) else [column]

    def is_irregular(self, samples: int) -> bool:
        sizes = {
            column: sum(len(member.text) or member.node.size for member in members)
            for column, members in self.members.items()
        }
        rare = [
            sizes[column]
            for column, members in self.members.items()
            if len(members) <= max(1, HARDLY_EVER * samples) and sizes[column] and not members[0].token.label
        ]
        return len(rare) >= IRREGULAR_PLACES and sum(rare) >= IRREGULAR_SHARE * sum(sizes.values())


def _lone_link(node: Node) -> Node | None:
    """The link around a node's only string."""
    while node.strings == 1 and node.children and node.tag != "a":
        node = next(child for child in node.children if child.strings)
    return node if node.tag == "a" and node.strings == 1 else None


def _destination(link: Node | None) -> set[str]:
    """What sort of page a link leads to, such as `/team/`."""
    found = _FIRST_STEP.match(link.attributes.get("href") or "") if link else None
    return {"@" + found[1]} if found else set()


def _with_options(parts: list[tuple[Terms, set[int]]], everywhere: set[int]) -> Terms:
    """Neighbours that come and go together share one optional."""
    terms: list[Term] = []
    start = 0
    while start < len(parts):
        own, present = parts[start]
        end = start + 1
        if len(present) == len(everywhere):
            terms += own
        else:
            while end < len(parts) and parts[end][1] <= present and not _starts_row(parts[end][0]):
                end += 1
            terms.append(Option(_with_options(parts[start:end], present)))
        start = end
    return tuple(terms)


def _starts_row(terms: Terms) -> bool:
    return isinstance(terms[0], Slot) and bool(terms[0].label)


def _as_it_stands(node: Node) -> tuple[Flow, frozenset[str]]:
    if not any(child.text for child in node.children):
        return "none", frozenset()
    return "inline", INLINE.intersection(child.tag for child in node.children)


def strings_of(
    parents: Sequence[Node], labels: frozenset[tuple[str, str]], flow: Flow, keeps: frozenset[str]
) -> list[list[Member]]:
    label_tags = {tag for tag, _ in labels}

    def token(node: Node) -> Token:
        plain = Token(node.tag, node.marks, text_class(node.text) if node.tag == TEXT else WORDS if node.size else "")
        return labelled(plain, node.lead, labels) if node.tag in label_tags else plain

    return [members_of(parent, read_items(list(map(token, parent.children)), flow, keeps)) for parent in parents]


def _landmarks(pages: Sequence[Node]) -> frozenset[str]:
    texts = [[node.text for node in page.walk() if 0 < len(node.text) <= 2 * LONGEST_LABEL] for page in pages]
    counts = Counter(texts[0]) if len(pages) == 1 else Counter(text for page in texts for text in set(page))
    needed = LANDMARK_REPEATS if len(pages) == 1 else max(2, LANDMARK_SHARE * len(pages))
    found = {text for text, times in counts.items() if times >= needed and kind_of(text) in (WORDS, FILLER)}
    cues = Counter(cue for page in texts for cue in {cue for text in page for cue in cues_of(text)})
    return frozenset(found).union(cue for cue, times in cues.items() if times >= max(CUE_SAMPLES, needed))
