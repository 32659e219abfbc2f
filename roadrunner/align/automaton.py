"""Aligns a string of items with one element's content, at the least cost.

The states are the content's slots. Going from one slot to another costs the required slots that are passed
over, and may start a new turn of an iterator. An item may also be left out. So there is always an alignment,
and it is exact when nothing is missing or left out.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from heapq import nlargest
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from roadrunner.grammar.terms import Repeat, Slot, Terms, Text, are_builds, inside, slots_of

EDGE = -1  # the state before the first slot, and after the last
# What a missing slot costs. Gains for matches are on the same scale.
MISSING = 100
MISSING_FILLER = 20
# What it costs beyond that if one turn lacks its end and the next its start. More likely one record has a child more.
TORN = 400
# Alignments followed at once, and slots tried for one item. Among hundreds of like slots the work would be cubic.
BEAM = 16
_SCORE = itemgetter(0)


class Step(NamedTuple):
    item: int
    position: int
    turns: tuple[Repeat, ...]  # the iterators that start a turn here, outermost first


class Alignment(NamedTuple):
    steps: list[Step]
    score: float
    missing: list[int]  # the positions of required slots that were passed over
    tied: bool  # another alignment scores the same


# One of the nested sequences around a slot: the slots that each of its terms requires, the index of the
# term that holds the slot, and the iterator whose body the sequence is.
_Level = tuple[list[list[int]], int, Repeat | None]
_Move = tuple[int, list[int], tuple[Repeat, ...]]  # its cost, the slots passed over and the turns started


class _Path(NamedTuple):
    score: float
    tied: bool
    item: int
    position: int
    before: "_Path | None"


def _likeliest(options: Mapping[int, float], expected: int) -> dict[int, float]:
    """The positions nearest to the expected one, and those that are worth most."""
    near = sorted(options, key=lambda at: abs(at - expected))
    return {at: options[at] for at in sorted({*near[: BEAM // 2], *nlargest(BEAM // 2, near, key=options.__getitem__)})}


class Automaton:
    def __init__(self, content: Terms) -> None:
        self.slots: list[Slot] = list(slots_of(content))
        self._levels: list[list[_Level]] = []
        self.required = self._lay_out(content, [], None)
        self._required = frozenset(self.required)
        self.repeats = [tuple(repeat for _, _, repeat in levels if repeat) for levels in self._levels]
        self._is_flat = all(isinstance(term, Slot) for term in content)
        # By target, and then by source.
        self._moves: dict[int, dict[int, _Move]] = defaultdict(dict)

    def may_lack(self, position: int) -> bool:
        """Whether the content is whole without one more child in this slot."""
        return position not in self._required or bool(self.repeats[position])

    def _lay_out(self, terms: Terms, outer: list[_Level], repeat: Repeat | None) -> list[int]:
        """Note the levels around each slot, and return the slots that the terms require."""
        needs: list[list[int]] = []
        for index, term in enumerate(terms):
            levels = [*outer, (needs, index, repeat)]
            if isinstance(term, Slot):
                needs.append([len(self._levels)])
                self._levels.append(levels)
            else:
                inner = self._lay_out(inside(term), levels, term if isinstance(term, Repeat) else None)
                needs.append(inner if isinstance(term, Repeat) else [])
        return [position for need in needs for position in need]

    def _leaving(self, position: int, depth: int) -> list[int]:
        return [
            p for needs, index, _ in self._levels[position][depth:] for p in chain.from_iterable(needs[index + 1 :])
        ]

    def _entering(self, position: int, depth: int) -> list[int]:
        return [p for needs, index, _ in self._levels[position][depth:] for p in chain.from_iterable(needs[:index])]

    def _turns(self, position: int, depth: int) -> tuple[Repeat, ...]:
        return tuple(repeat for _, _, repeat in self._levels[position][depth:] if repeat)

    def _ways(self, source: int, target: int) -> list[_Move]:
        """The ways from slot to slot: straight on first, then round each iterator from the innermost."""
        if source == EDGE:
            passed, turns = (
                (self.required, ()) if target == EDGE else (self._entering(target, 0), self._turns(target, 0))
            )
            return [self._way(passed, turns)]
        if target == EDGE:
            return [self._way(self._leaving(source, 0), ())]
        ways = []
        for depth, ((needs, start, repeat), (_, end, _)) in enumerate(
            zip(self._levels[source], self._levels[target], strict=False)
        ):
            if repeat:
                tail, head = self._leaving(source, depth), self._entering(target, depth)
                ways.append(self._way(tail + head, self._turns(target, depth), TORN * bool(tail and head)))
            if start < end and not (repeat and are_builds(self.slots[source], self.slots[target])):
                between = [*chain.from_iterable(needs[start + 1 : end])]
                passed = self._leaving(source, depth + 1) + between + self._entering(target, depth + 1)
                ways.append(self._way(passed, self._turns(target, depth + 1)))
            if start != end:
                break
        return ways[::-1]

    def _way(self, passed: list[int], turns: tuple[Repeat, ...], extra: int = 0) -> _Move:
        return sum(map(self._weight, passed)) + extra, passed, turns

    def _move(self, source: int, target: int) -> _Move:
        """The cheapest way. Its cost is negative where there is none."""
        move = self._moves[target][source] = min(self._ways(source, target), key=_SCORE, default=(-1, [], ()))
        return move

    def _weight(self, position: int) -> int:
        slot = self.slots[position]
        is_filler = slot.kind == "filler" if isinstance(slot, Text) else not slot.content and not slot.attributes
        return MISSING_FILLER if is_filler else MISSING

    def align(self, gains: Sequence[Mapping[int, float]]) -> Alignment:
        """`gains` gives, for each item, the positions where it may stand and what each is worth."""
        if self._is_flat and len(gains) == len(self.slots) and all(at in options for at, options in enumerate(gains)):
            score = sum(options[at] for at, options in enumerate(gains))
            if score == sum(max(options.values()) for options in gains):
                return Alignment([Step(at, at, ()) for at in range(len(gains))], score, [], False)
        return self._at_once(gains) or self._searched(gains)

    def _at_once(self, gains: Sequence[Mapping[int, float]]) -> Alignment | None:
        """Where each item has one best position, and those follow each other at no cost, nothing can do as well."""
        steps, score, source = [], 0.0, EDGE
        for item, options in enumerate(gains):
            if options:
                top = max(options.values())
                target, *rivals = [at for at, gain in options.items() if gain == top]
                cost, _, turns = self._moves[target].get(source) or self._move(source, target)
                if rivals or cost or top <= 0:
                    return None
                steps.append(Step(item, target, turns))
                score, source = score + top, target
        is_whole = not (self._moves[EDGE].get(source) or self._move(source, EDGE))[0]
        return Alignment(steps, score, [], False) if is_whole else None

    def _searched(self, gains: Sequence[Mapping[int, float]]) -> Alignment:
        best = {EDGE: _Path(0, False, -1, EDGE, None)}
        for item, options in enumerate(gains):
            best = self._advance(best, item, options)
        end = self._arrive(best, len(gains), EDGE, 0)
        assert end is not None
        steps, missing, path = [], [], end
        while path.before is not None:
            _, passed, turns = self._moves[path.position][path.before.position]
            missing += passed
            steps.append(Step(path.item, path.position, turns))
            path = path.before
        return Alignment(steps[:0:-1], end.score, missing, end.tied)

    def _advance(self, best: dict[int, _Path], item: int, options: Mapping[int, float]) -> dict[int, _Path]:
        """The best path to each position, once one more item is placed or left out."""
        if len(best) > 2 * BEAM:
            best = {path.position: path for path in nlargest(BEAM, best.values(), key=_SCORE)}
        if len(options) > BEAM:
            options = _likeliest(options, max(best.values(), key=_SCORE).position + 1)
        for path in [path for target, gain in options.items() if (path := self._arrive(best, item, target, gain))]:
            rival = best.get(path.position)
            if rival is None or path.score > rival.score:
                best[path.position] = path
            elif path.score == rival.score:
                best[path.position] = rival._replace(tied=True)
        return best

    def _arrive(self, best: dict[int, _Path], item: int, target: int, gain: float) -> _Path | None:
        top, before, tied = 0.0, None, False
        moves = self._moves[target]
        for source, path in best.items():
            cost = (moves.get(source) or self._move(source, target))[0]
            if cost < 0:
                continue
            if before is None or path.score - cost > top:
                top, before, tied = path.score - cost, path, path.tied
            elif path.score - cost == top:
                tied = True
        return None if before is None else _Path(top + gain, tied, item, target, before)
