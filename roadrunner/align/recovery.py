"""Explains what a placement left over, by the small ways in which pages drift from their template."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from roadrunner.align.automaton import Step
from roadrunner.align.placement import PLAIN, SURE, WEAK, Placement, Placer, only_text
from roadrunner.grammar.terms import Element, Repeat, Slot, walk
from roadrunner.page.dom import TEXT, Dom, children
from roadrunner.page.kinds import FILLER
from roadrunner.page.tokens import Token
from roadrunner.page.tree import Node

# Elements that a redesign wraps around others, and how many layers of them are looked through.
_WRAPPERS = frozenset(("div", "section", "main", "article", "span", "center", "font", "form", "a", "b", "strong"))
LAYERS = 3
# Kinds of wrapper tried among one element's children.
WRAPPERS_TRIED = 6


class Mended(NamedTuple):
    steps: list[Step]
    bare: list[tuple[int, int, int]]  # children `start` to `stop` that are the content of a position, without its tag
    missing: list[int]
    unplaced: list[int]


def unwrapped(placer: Placer, nodes: Sequence[Dom], placement: Placement, known: dict[int, Node]) -> list[Dom] | None:
    """The children with an added wrapping element taken away, if that explains more."""
    tokens = list(map(placer.token, nodes))
    best, best_score = None, None
    for alike in list(suspects(placer, placement).values())[:WRAPPERS_TRIED]:
        opened = [(node, index in alike) for index, node in enumerate(nodes)]
        for _ in range(LAYERS):
            layers = [(children(node) if opens else [node], opens) for node, opens in opened]
            opened = [(n, opens and len(own) == 1 and n.tag in _WRAPPERS) for own, opens in layers for n in own]
            inner = [node for node, _ in opened]
            inner_tokens = list(map(placer.token, inner))
            if _firmness(placer, placer.place(inner, inner_tokens, known)) > _firmness(placer, placement):
                if best_score is None:
                    best_score = placer.place(nodes, tokens, known, look=True).alignment.score
                score = placer.place(inner, inner_tokens, known, look=True).alignment.score
                if score > best_score:
                    best, best_score = inner, score
            if not any(opens for _, opens in opened):
                break
    return best


def suspects(placer: Placer, placement: Placement) -> dict[Token, set[int]]:
    """The children that may be added wrappers, by token: those not placed, or not firmly."""
    firm = PLAIN if not placement.alignment.missing else SURE
    settled = {step.item for step in placement.alignment.steps if _gain(placer, placement, step) >= firm}
    found: dict[Token, set[int]] = {}
    for index, (token, start, _) in enumerate(placement.items):
        if index not in settled and token.tag in _WRAPPERS:
            found.setdefault(token, set()).add(start)
    return found


def _gain(placer: Placer, placement: Placement, step: Step) -> int:
    return placer.gains(placement.items[step.item].token)[step.position]


def _firmness(placer: Placer, placement: Placement) -> int:
    sure = sum(_gain(placer, placement, step) >= SURE for step in placement.alignment.steps)
    return sure - len(placement.alignment.missing)


def mend(placer: Placer, placement: Placement) -> Mended:
    """Also place rows that moved, and further copies of what stood once in the sample."""
    steps = {step.item: step for step in placement.alignment.steps}
    filled = {step.position for step in steps.values()}
    for index, item in enumerate(placement.items):
        if index in steps:
            continue
        gains = placer.gains(item.token)
        for position, gain in gains.items():
            is_free = position not in filled and not placer.automaton.repeats[position]
            if is_free and (gain >= SURE or (item.token.after and gain >= WEAK)):
                steps[index] = Step(index, position, ())
                filled.add(position)
                break
    for order in (range(len(placement.items)), reversed(range(len(placement.items)))):
        neighbour = None
        for index in order:
            token = placement.items[index].token
            if index in steps:
                neighbour = neighbour if token.text == FILLER else steps[index].position
            elif neighbour is not None and _is_copy(placer, token, neighbour):
                steps[index] = Step(index, neighbour, ())
            elif token.text != FILLER and token.tag != "br":
                neighbour = None
    missing = [position for position in placement.alignment.missing if position not in filled]
    unplaced = [index for index in range(len(placement.items)) if index not in steps]
    ordered = [steps[index] for index in sorted(steps)]
    return Mended(ordered, list(_bare(placer, placement, steps, missing)), missing, unplaced)


def _is_copy(placer: Placer, token: Token, position: int) -> bool:
    """A second author, paragraph or group of items, where every sample happened to have one."""
    slot, gains = placer.slots[position], placer.gains(token)
    if not isinstance(slot, Element) or gains.get(position, 0) < PLAIN or sum(g >= PLAIN for g in gains.values()) > 1:
        return False
    if placer.automaton.repeats[position]:
        return False
    return (
        slot.tag in ("li", "p", "dd", "a")
        or bool(slot.after or (slot.marks and slot.marks == token.marks and only_text(slot)))
        or _has_list(slot)
    )


def _has_list(slot: Slot) -> bool:
    return any(isinstance(term, Repeat) for term in walk(slot))


def _bare(
    placer: Placer, placement: Placement, steps: dict[int, Step], missing: list[int]
) -> Iterator[tuple[int, int, int]]:
    """Runs of unplaced children that stand just where one required element is missing."""
    items = placement.items
    for is_placed, run in groupby(range(len(items)), steps.__contains__):
        indexes = list(run)
        first, last = indexes[0], indexes[-1]
        if is_placed:
            continue
        low = steps[first - 1].position if first else -1
        high = steps[last + 1].position if last + 1 < len(items) else len(placer.slots)
        between = [position for position in missing if low < position < high]
        if len(between) != 1 or not isinstance(slot := placer.slots[between[0]], Element):
            continue
        # A string is taken for a link or emphasis that lost its tag, but not for a value with marks of its own.
        is_string = first == last and items[first].token.tag == TEXT and items[first].token.text != FILLER
        if not slot.label and (not only_text(slot) or (is_string and (slot.tag == "a" or not slot.marks))):
            yield items[first].start, items[last].stop, between[0]
