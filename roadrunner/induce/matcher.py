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

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from statistics import fmean

from roadrunner.grammar.terms import Element, Option, Repeat, Slot, Term, Terms, Text
from roadrunner.induce.broken_markup import needed_repairs
from roadrunner.induce.builds import other_builds, with_shared_slots
from roadrunner.induce.cost import HEADS_A_PART
from roadrunner.induce.explanation import describe
from roadrunner.induce.fact_rows import destination, lone_link, sort_of, sort_of_text
from roadrunner.induce.filling import Filling, Member, members_of
from roadrunner.induce.labels import find_labels, is_borrowed
from roadrunner.induce.landmarks import CUE_SAMPLES, landmarks_of
from roadrunner.induce.optionals import Seat
from roadrunner.induce.pieces import Piece, Pieces, String
from roadrunner.induce.prose import choose_flow, regular_blocks, without_highlights
from roadrunner.induce.recurring import names_a_part
from roadrunner.induce.search import Seating, Unexplained, search
from roadrunner.induce.split_blocks import lifted, nested_records, split_anchors, with_anchors
from roadrunner.induce.symbols import accidental_marks, name_symbols
from roadrunner.page.attributes import varying_names
from roadrunner.page.dom import INLINE, TEXT, text_of
from roadrunner.page.kinds import FILLER, WORDS, kind_of
from roadrunner.page.tokens import Flow, Token, labelled, read_items, text_class
from roadrunner.page.tree import Node, cues_of, text_traits

# Kinds this common describe a slot.
USUAL_KIND = 0.8
# Siblings with less than this share of their record's text are a part of it. With more, it may be a row of a grid.
PART_OF_A_RECORD = 0.85
# A block with so many strings may be the body of a page.
BULKY = 32
# Enough for the classes of any element, in all its states.
MARKS_KEPT = 24


def usual_kind(texts: Sequence[str]) -> str:
    kind, times = Counter(map(kind_of, texts)).most_common(1)[0]
    return kind if times >= (len(texts) if kind == FILLER else USUAL_KIND * len(texts)) else WORDS


def varying_attributes(nodes: Sequence[Node]) -> tuple[str, ...]:
    return varying_names([node.attributes for node in nodes])


def variants_of(nodes: Sequence[Node]) -> frozenset[str]:
    """The commonest marks. Beyond these they are data, such as a class for each product."""
    counts = Counter(mark for node in nodes for mark in node.marks)
    return frozenset(sorted(counts, key=lambda mark: (-counts[mark], mark))[:MARKS_KEPT])


class Matcher:
    def __init__(self, pages: Sequence[Node], first_id: int = 1, explain: Callable[[str], None] | None = None) -> None:
        self.ids = count(first_id)
        self._page_count = len(pages)
        self._landmarks = landmarks_of(pages)
        self._accidents = accidental_marks(pages)
        self._explain = explain
        self._path: list[str] = []
        self._record_sizes = [0.0]  # of the records around the element being matched, in characters

    def element(self, nodes: Sequence[Node], label: str = "", after: str = "", own_label: str = "") -> Element:
        """The grammar of the elements that stand in one place."""
        identifier, tag = next(self.ids), nodes[0].tag
        marks = frozenset.intersection(*(node.marks for node in nodes))
        attributes, variants = varying_attributes(nodes), variants_of(nodes) - marks
        fixed = len(nodes) > 1 and len({node.digest for node in nodes}) == 1
        if fixed:
            nodes = (nodes[0], nodes[-1])
        element = Element(identifier, tag, (), marks, label, after, attributes, variants=variants)
        self._path.append(tag + min(marks, default=""))
        if fixed:
            flow, keeps = _as_it_stands(nodes[0])
            strings = strings_of(nodes, self._labels(nodes, label or own_label), flow, keeps)
            content: Terms = tuple(self._slot(members, label) for members in zip(*strings, strict=True))
            element = replace(element, content=content, flow=flow, keeps=keeps)
        else:
            repairs = needed_repairs(nodes)
            nodes = [node.repaired(repairs) for node in nodes]
            nested = nested_records(nodes, self._accidents)
            element = replace(element, repairs=repairs, nested=nested)
            element = self._with_content(element, [lifted(node, nested) for node in nodes], label or own_label)
        self._path.pop()
        return replace(element, label="") if label and is_borrowed(label, tag, element.content) else element

    def _labels(self, nodes: Sequence[Node], own_label: str) -> frozenset[tuple[str, str]]:
        is_plain = all(len(node.children) < 2 for node in nodes)
        return frozenset() if is_plain else without_highlights(find_labels(nodes, own_label, self._page_count), nodes)

    def _with_content(self, element: Element, samples: Sequence[Node], own_label: str) -> Element:
        nodes = [with_anchors(node, element.anchors) for node in samples]
        labels = self._labels(nodes, own_label)
        flow, keeps = choose_flow(nodes, labels)
        keeps |= element.anchors if flow != "none" else frozenset()
        try:
            solved = self._solve(strings_of(nodes, labels, flow, keeps), flow, element.anchors)
            if not element.anchors and (anchors := split_anchors(solved.children(), len(nodes), self._accidents)):
                self._say(f"looked through what is around {', '.join(sorted(anchors))}")
                return self._with_content(replace(element, anchors=anchors), samples, own_label)
            if flow != "prose" and len(nodes) > 1 and solved.is_irregular(len(nodes)):
                raise Unexplained
        except Unexplained:
            self._say("irregular, so it is one text field")
            flow, keeps = "prose", regular_blocks(nodes) if flow != "prose" else frozenset()
            solved, own_label = self._solve(strings_of(nodes, labels if keeps else frozenset(), flow, keeps), flow), ""
        return replace(element, content=self._terms(solved.seating, solved, own_label), flow=flow, keeps=keeps)

    def _say(self, text: str) -> None:
        if self._explain:
            self._explain(f"{' > '.join(self._path)}\n  {text}")

    def sequence(self, strings: Sequence[Sequence[Member]]) -> Terms:
        """The expression that covers these strings of siblings, however irregular they are."""
        solved = self._solve(strings, "none")
        return self._terms(solved.seating, solved, "")

    def _solve(self, strings: Sequence[Sequence[Member]], flow: Flow, anchors: frozenset[str] = frozenset()) -> Filling:
        pieces = Pieces()
        size = fmean([sum(len(member.text) or member.node.size for member in string) for string in strings] or [0])
        pieces.in_record = size < PART_OF_A_RECORD * self._record_sizes[-1]
        tokens = [[(member.token, member.node) for member in string] for string in strings]
        symbols = name_symbols(tokens, self._accidents, anchors)
        named = [list(zip(names, string, strict=True)) for names, string in zip(symbols, strings, strict=True)]
        if stand_ins := other_builds(named):
            strings = [
                [member._replace(build=1 + s) if s in stand_ins else member for s, member in own] for own in named
            ]
            named = [[stand_ins.get(pair[0], pair) for pair in own] for own in named]
        numbered = self._numbered(named, pieces)
        observe = self._explain and describe(" > ".join(self._path), symbols, strings, pieces, self._explain)
        seating = search(Counter(numbered), pieces, flow != "prose", observe if any(strings) else None)
        return Filling(pieces, seating, numbered, strings)

    def _numbered(self, strings: Sequence[Sequence[tuple[int, Member]]], pieces: Pieces) -> list[String]:
        orders = {tuple(symbol for symbol, _ in string) for string in strings}
        # Where all samples have the same children, each once, their content has nothing to settle.
        is_settled = len(orders) == 1 and all(len(set(order)) == len(order) for order in orders)
        numbered = [
            tuple(pieces.number(self._piece(symbol, member, pieces.in_record)) for symbol, member in string)
            for string in (strings[:1] if is_settled else strings)
        ]
        return numbered * len(strings) if is_settled else numbered

    def record(self, nodes: Sequence[Node]) -> Element:
        """Elements that are known to be the records of one list."""
        self._record_sizes.append(sum(node.size for node in nodes) / len(nodes))
        element = self.element(nodes)
        self._record_sizes.pop()
        return element

    def _piece(self, symbol: int, member: Member, in_record: bool) -> Piece:
        token, node, text, _ = member
        is_text, link = token.tag == TEXT, lone_link(node)
        # A cell that is one link, or a whole card, may be an item of a grid.
        is_cell = token.tag in ("td", "th") and link is None and (node.strings <= 1 or "td>a" not in node.shape)
        is_filler = token.text == FILLER or (token.tag in INLINE and not node.size and not node.attributes)
        sort = sort_of_text(text, self._landmarks) if is_text else sort_of(node, self._landmarks)
        bulk = 2 ** (node.strings.bit_length() - 1) if node.strings >= BULKY and not is_text else 0
        traits = self._traits(member, link, in_record)
        return Piece(symbol, traits, bool(token.label or token.after), is_cell, is_filler, sort, bulk)

    def _traits(self, member: Member, link: Node | None, in_record: bool) -> frozenset[str]:
        token, node, text, _ = member
        traits = text_traits(text, self._landmarks) if token.tag == TEXT else node.traits(self._landmarks)
        if token.after:
            # The values of a label are one list, even if the first was the same in all samples.
            traits = frozenset(trait for trait in traits if trait[0] != '"' or token.text == FILLER)
        if in_record and any("0" in mark for mark in node.marks):
            # Among records a number in a class is their rank, but inside one it tells parts apart, as in `col-4`.
            traits = traits.union("." + name for name in (node.attributes.get("class") or "").split())
        if token.tag != TEXT and node.strings <= 1:
            traits = traits.union(node.marks, {destination(link)} - {"@"} if link else ())
            if token.tag not in INLINE and names_a_part(text_of(node.dom)):
                traits |= {HEADS_A_PART}
        return traits

    def _terms(self, seating: Seating, filling: Filling, own_label: str) -> Terms:
        made: dict[Seat, Terms] = {}
        seats = seating.seats
        moving = filling.twins(seats)
        for seat in seats:
            if seat in seating.bodies:
                repeats = any(len(filling.pieces[number].squares) > 1 for number in seat.members)
                identifier = next(self.ids) if repeats else 0
                self._record_sizes.append(
                    filling.item_size(seating.bodies[seat]) if repeats else self._record_sizes[-1]
                )
                body = self._terms(seating.bodies[seat], filling, own_label)
                self._record_sizes.pop()
                made[seat] = (Repeat(identifier, body),) if repeats else body
            elif seat not in made:
                twins = moving.get(seat, [seat])
                members = [member for twin in twins for member in filling.members[twin]]
                is_one_build = len({member.build for member in members}) == 1
                terms = (self._slot(members, own_label),) if is_one_build else self._builds(members)
                made.update(dict.fromkeys(twins, terms))
        parts = [(made[seat], filling.presence[seat]) for seat in seats]
        return _with_options(parts, filling.samples[id(seating)])

    def _builds(self, members: Sequence[Member]) -> Terms:
        """An optional for each build that the records come in."""
        builds = sorted({member.build for member in members})
        usual, *others = (self.element([each.node for each in members if each.build == build]) for build in builds)
        return tuple(Option((build,)) for build in with_shared_slots(usual, others))

    def _slot(self, members: Sequence[Member], own_label: str) -> Slot:
        token = members[0].token
        if token.tag != TEXT:
            return self.element([member.node for member in members], token.label, token.after, own_label)
        texts = [member.text for member in members]
        literal = texts[0] if len(set(texts)) == 1 else None
        counts = Counter(cue for text in texts for cue in set(cues_of(text))) if literal is None else {}
        cues = frozenset(cue for cue, count in counts.items() if count >= max(CUE_SAMPLES, USUAL_KIND * len(texts)))
        return Text(next(self.ids), literal, usual_kind(texts), token.label, token.after, cues)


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
