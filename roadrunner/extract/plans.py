"""Plans: what to do with each child of an element, for one sequence of tokens."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from roadrunner.align.likeness import tag_of
from roadrunner.align.placement import Placement
from roadrunner.align.placer import Placer
from roadrunner.align.recovery import Suspects, suspects_in
from roadrunner.grammar.terms import Element, Option, Slot, Text, slots_of, walk
from roadrunner.page.dom import HEADINGS, INLINE, TEXT
from roadrunner.page.kinds import FILLER
from roadrunner.page.tokens import Token

# What a step does with its children. A number from 0 is the position of the slot that they fill.
NEW_RECORD, ITEM, PROSE, BARE, STRAY = range(-5, 0)


class Instruction(NamedTuple):
    start: int  # children `start` to `stop`
    stop: int
    depth: int  # how many tables below the element's own record they are
    job: int
    subject: int = 0  # the iterator that gets a new record, or the position whose element is not there


class Plan(NamedTuple):
    steps: list[Instruction]
    missing: list[Slot]
    changed: list[Slot]
    tied: list[Slot]
    relabelled: list[Slot]
    strays: list[tuple[int, int]]
    suspects: Suspects | None


def plan_of(
    placer: Placer, placement: Placement, tokens: Sequence[Token], tables: Collection[int], item_texts: Collection[int]
) -> Plan:
    """`tables` are the iterators that make records, and `item_texts` those whose records keep their whole text."""
    items, slots = placement.items, placer.slots
    is_prose = placer.element.flow == "prose"
    strays = [items[index] for index in placement.strays() if not (is_prose and items[index].token.tag == TEXT)]
    placed = [(index, step.position) for index, step in placement.steps.items()]
    unlinked = [slots[at] for _, at in placement.bare.values() if tag_of(slots[at]) == "a"]
    return Plan(
        [step for step in _steps(placer, placement, tables, item_texts) if step.start < step.stop],
        [slots[at] for at in placement.missing],
        [slots[at] for index, at in placed if at not in placer.exact(items[index].token)] + unlinked,
        [slots[at] for at in placement.tied],
        [slots[at] for index, at in placed if placement.stand_ins.get((index, at))],
        [(item.start, item.stop) for item in strays],
        suspects_in(placer, placement, tokens),
    )


def _steps(
    placer: Placer, placement: Placement, tables: Collection[int], item_texts: Collection[int]
) -> list[Instruction]:
    strays = set(placement.strays())
    steps: list[Instruction] = []
    open_texts: dict[int, int] = {}  # for each depth, the step that reads the current record's whole text
    for index, (token, start, stop) in enumerate(placement.items):
        if not (step := placement.steps.get(index)):
            steps += _steps_without_slot(placer, placement, index, index in strays)
            continue
        depth = sum(repeat.id in tables for repeat in placer.automaton.repeats[step.position])
        turns = [repeat.id for repeat in step.turns if repeat.id in tables]
        for level, table in enumerate(turns, depth - len(turns)):
            steps.append(Instruction(start, stop, level, NEW_RECORD, table))
            open_texts.pop(level + 1, None)
            if table in item_texts:
                open_texts[level + 1] = len(steps)
                steps.append(Instruction(start, start, level + 1, ITEM, table))
        for level, at in open_texts.items():
            if level <= depth and token.text != FILLER and not _is_interlude(placer, step.position):
                first = steps[at].start if steps[at].start < steps[at].stop else start
                steps[at] = steps[at]._replace(start=first, stop=stop)
        steps.append(Instruction(start, stop, depth, step.position))
    return steps


def _steps_without_slot(placer: Placer, placement: Placement, index: int, is_stray: bool) -> Iterator[Instruction]:
    token, start, stop = placement.items[index]
    if index in placement.bare:
        end, position = placement.bare[index]
        yield Instruction(start, placement.items[end - 1].stop, 0, BARE, position)
    if token.tag == TEXT and placer.element.flow == "prose":
        yield Instruction(start, stop, 0, PROSE)
    elif is_stray and token.tag != TEXT:
        yield Instruction(start, stop, 0, STRAY)


def _is_interlude(placer: Placer, position: int) -> bool:
    """Whether a slot is a subheading: a heading, or an item of another class, that only some items have before them."""
    repeats, slot = placer.automaton.repeats[position], placer.slots[position]
    if not repeats or not isinstance(slot, Element) or slot.tag in INLINE:
        return False
    body = repeats[-1].body
    items = [term for term in body if isinstance(term, Element) and term.tag not in INLINE and _strings_in(term)]
    is_apart = slot.tag in HEADINGS or any(item.tag == slot.tag and item.marks.isdisjoint(slot.marks) for item in items)
    if Option((slot,)) not in body or not items or not is_apart or _strings_in(slot) != 1:
        return False
    # Where it ends the square, it belongs to the next item all the same if one like it stands before the list.
    start = position - sum(1 for _ in slots_of(body[: body.index(Option((slot,)))]))
    before = placer.slots[start - 1] if start else None
    return start == position or (isinstance(before, Element) and (before.tag, before.marks) == (slot.tag, slot.marks))


def _strings_in(slot: Element) -> int:
    return sum(isinstance(term, Text) for term in walk(slot))
