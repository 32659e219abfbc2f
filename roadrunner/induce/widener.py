"""Widens a grammar so that it also accepts further pages, and tells whether it accepts one as it is.

Each page is aligned with the wrapper. What the page lacks becomes optional. What the wrapper lacks is first
tried as one more occurrence of the block before it, which makes that block an iterator; otherwise the matcher
finds its expression, which goes in as an optional. Slots keep their ids, so fields keep their meaning.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count, groupby

from roadrunner.align.automaton import Automaton
from roadrunner.align.likeness import PLAIN, Likeness, tag_of
from roadrunner.align.placement import Placement
from roadrunner.align.placer import Placer
from roadrunner.grammar.terms import Element, Option, Repeat, Slot, Term, Terms, Text, last_id, slots_of, walk
from roadrunner.induce.filling import Member, members_of
from roadrunner.induce.matcher import (
    Matcher,
    strings_of,
    usual_kind,
    variants_of,
    varying_attributes,
)
from roadrunner.induce.split_blocks import as_read_by
from roadrunner.page.kinds import FILLER, WORDS
from roadrunner.page.tokens import UNKNOWN_LABEL
from roadrunner.page.tree import Node

# The longest block, in terms, that new siblings are tried as a repetition of.
LONGEST_SQUARE = 6


def widen(root: Element, pages: Sequence[Node], explain: Callable[[str], None] | None = None) -> Element:
    return Widener(Matcher(pages, last_id(root) + 1, explain), Likeness(root)).element(root, pages)


def accepts(element: Element, node: Node) -> bool:
    """Strictly: every child has its slot, no required slot is empty, and all template text is as it was."""
    if element.tag != node.tag or not element.marks <= node.marks:
        return False
    automaton = Automaton(element.content)
    labels = frozenset((tag_of(slot), slot.label) for slot in automaton.slots if slot.label)
    [members] = strings_of([as_read_by(element, node)], labels, element.flow, element.keeps)
    # Each item is worth more than any number of missing slots, so an exact alignment wins if there is one.
    gain = PLAIN * (1 + len(automaton.slots))
    gains = [{at: gain for at, slot in enumerate(automaton.slots) if _fills(member, slot)} for member in members]
    alignment = automaton.align(gains)
    return len(alignment.steps) == len(members) and not alignment.missing


def _fills(member: Member, slot: Slot) -> bool:
    if (member.token.tag, member.token.label, member.token.after) != (tag_of(slot), slot.label, slot.after):
        return False
    return slot.literal in (None, member.text) if isinstance(slot, Text) else accepts(slot, member.node)


class Widener:
    def __init__(self, matcher: Matcher, likeness: Likeness) -> None:
        self._matcher, self._likeness = matcher, likeness

    def element(self, element: Element, nodes: Sequence[Node]) -> Element:
        nodes = [as_read_by(element, node) for node in nodes if not accepts(element, node)]
        if not nodes:
            return element
        attributes = tuple(dict.fromkeys((*element.attributes, *varying_attributes(nodes))))
        marks = element.marks.intersection(*(node.marks for node in nodes))
        variants = (element.variants | element.marks | variants_of(nodes)) - marks
        element = replace(element, marks=marks, variants=variants, attributes=attributes)
        labels = self._new_labels(element, nodes)
        for node in nodes:
            element = self._with_squares(element, node, labels)
        placer = Placer(element, self._likeness, labels)
        filling: dict[int, list[Member]] = defaultdict(list)
        missing: set[int] = set()
        extra: dict[int, list[list[Member]]] = defaultdict(list)  # runs of new children, by the position before them
        for node in nodes:
            placement = self._place(placer, node)
            missing.update(placement.missing)
            members = members_of(node, placement.items)
            for step in placement.steps.values():
                filling[placer.slots[step.position].id].append(members[step.item])
            for position, run in _unplaced_runs(placement):
                extra[position].append([members[index] for index in run])
        widened = {slot.id: self._slot(slot, filling[slot.id]) for slot in placer.slots}
        added = {position: (Option(self._matcher.sequence(runs)),) for position, runs in extra.items()}
        content = _rebuilt(element.content, count(), widened, missing, added)
        return replace(element, content=(*added.get(-1, ()), *content))

    def _new_labels(self, element: Element, nodes: Sequence[Node]) -> set[tuple[str, str]]:
        """A new row among labelled rows has a label too."""
        placer = Placer(element, self._likeness)
        tags = {tag_of(slot) for slot in placer.slots if slot.label}
        tags -= {tag_of(slot) for slot in placer.slots if not slot.label and not slot.after and _holds_data(slot)}
        return {
            (child.tag, child.lead.key)
            for node in nodes
            for child in node.children
            if child.tag in tags and child.lead and (child.lead.explicit or child.tag in ("tr", "dt"))
            if not placer.token(child.dom).label.strip(UNKNOWN_LABEL)
        }

    def _place(self, placer: Placer, node: Node) -> Placement:
        doms = [child.dom for child in node.children]
        return placer.place(doms, list(map(placer.token, doms)), widening=True)

    def _slot(self, slot: Slot, members: Sequence[Member]) -> Slot:
        if isinstance(slot, Element):
            return self.element(slot, [member.node for member in members])
        texts = [member.text for member in members]
        if all(text == slot.literal for text in texts):
            return slot
        return replace(
            slot, literal=None, kind=slot.kind if slot.literal is None or usual_kind(texts) == slot.kind else WORDS
        )

    def _with_squares(self, element: Element, node: Node, labels: set[tuple[str, str]]) -> Element:
        """Folds each block of the wrapper that the page repeats."""
        while True:
            placer = Placer(element, self._likeness, labels)
            placement = self._place(placer, node)
            best, best_count = None, len(placement.steps)
            for position, run in _unplaced_runs(placement):
                twins = {p for index in run for p in placer.exact(placement.items[index].token)}
                near = [p for p in twins if abs(p - position) <= LONGEST_SQUARE and not placer.automaton.repeats[p]]
                for low, high in dict.fromkeys(
                    [(min(near), max(near)), *((p, p) for p in sorted(near))] if near else ()
                ):
                    square = placer.slots[low : high + 1]
                    if any(slot.label for slot in square):
                        continue
                    candidate = replace(element, content=_folded(element.content, square[0].id, square[-1].id, 0))
                    # The square is confirmed if, repeated, it places more of the page and misses nothing more.
                    trial = self._place(Placer(candidate, self._likeness, labels), node)
                    if len(trial.steps) > best_count and len(trial.missing) <= len(placement.missing):
                        best, best_count = (square[0].id, square[-1].id), len(trial.steps)
            if best is None:
                return element
            element = replace(element, content=_folded(element.content, *best, next(self._matcher.ids)))


def _holds_data(slot: Slot) -> bool:
    return any(isinstance(term, Text) and term.kind != FILLER for term in walk(slot))


def _unplaced_runs(placement: Placement) -> list[tuple[int, list[int]]]:
    positions = {step.item: step.position for step in placement.steps.values()}
    runs = [list(run) for placed, run in groupby(range(len(placement.items)), positions.__contains__) if not placed]
    return [(positions.get(run[0] - 1, -1), run) for run in runs]


def _folded(terms: Terms, first: int, last: int, identifier: int) -> Terms:
    """The terms with those from slot `first` to slot `last` in an iterator."""
    holds = [{slot.id for slot in slots_of((term,))} for term in terms]
    start, end = (next(index for index, ids in enumerate(holds) if slot in ids) for slot in (first, last))
    start, end = sorted((start, end))
    term = terms[start]
    if start == end and isinstance(term, Option | Repeat):
        inner: Term = replace(term, body=_folded(term.body, first, last, identifier))
    else:
        inner = Repeat(identifier, terms[start : end + 1])
    return (*terms[:start], inner, *terms[end + 1 :])


def _rebuilt(
    terms: Terms, positions: Iterator[int], slots: dict[int, Slot], missing: set[int], added: dict[int, tuple[Option]]
) -> Terms:
    result: list[Term] = []
    for term in terms:
        if isinstance(term, Slot):
            position = next(positions)
            result += (Option((slots[term.id],)) if position in missing else slots[term.id], *added.get(position, ()))
            continue
        body = _rebuilt(term.body, positions, slots, missing, added)
        if isinstance(term, Repeat) and len(term.body) == len(body) == 1 and isinstance(body[0], Option):
            result.append(Option((replace(term, body=body[0].body),)))  # a list that may be empty
        else:
            result.append(replace(term, body=body))
    return tuple(result)
