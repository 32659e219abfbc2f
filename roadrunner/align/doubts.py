"""Which children must be read to be placed. Reading is slow, so these are as few as can be."""

from collections import Counter, defaultdict
from itertools import pairwise

from roadrunner.align.automaton import Automaton
from roadrunner.align.likeness import PLAIN, RIVALRY
from roadrunner.align.placement import Gains, Placement
from roadrunner.page.dom import TEXT
from roadrunner.page.kinds import FILLER

_EMPTY = ("br", "hr", "img", "input", "meta")


def doubtful_items(automaton: Automaton, placement: Placement, is_tied: bool) -> list[int]:
    """The items whose outside does not settle their place."""
    gains, steps = placement.gains, placement.steps
    is_open = bool(placement.missing) or any(own and i not in steps for i, own in enumerate(gains))
    rivals = _rivals(automaton, placement)
    shifting = _shifting(automaton, rivals) if is_tied and not is_open else ()
    claims = defaultdict(list)
    for own in rivals if is_open else ():
        for at, gain in own.items():
            claims[at].append(gain)
    for each in claims.values():
        each.sort()

    def is_doubtful(index: int) -> bool:
        own, at, token = rivals[index], steps[index].position if index in steps else None, placement.items[index][0]
        if not own or token.text == FILLER or token.tag in _EMPTY:
            return False
        if at is not None and gains[index][at] < PLAIN and token.tag != TEXT and automaton.may_lack(at):
            return True
        if index in shifting or (is_tied and sum(bool(automaton.repeats[other]) for other in own) > 1):
            return True
        if not is_open:
            # A record fills the slot of a missing header or pager exactly.
            return at is not None and not automaton.may_lack(at) and any(automaton.repeats[other] for other in own)
        contested = (claims[other][-2:] for other in own if not automaton.repeats[other])
        return len(own) > 1 or any(len(best) > 1 and best[0] + RIVALRY > best[1] for best in contested)

    return [index for index in range(len(gains)) if is_doubtful(index)]


def _shifting(automaton: Automaton, gains: list[Gains]) -> set[int]:
    """The items that stand elsewhere in the earliest of the best alignments than in the latest."""
    nudge = 1 / (1 + len(gains) * len(automaton.slots))
    early, late = (
        automaton.align([{at: gain + sign * nudge * at for at, gain in own.items()} for own in gains]).steps
        for sign in (-1, 1)
    )
    return {item for item, _ in {step[:2] for step in early} ^ {step[:2] for step in late}}


def _rivals(automaton: Automaton, placement: Placement) -> list[Gains]:
    """For each item its best matches, of those that lie between its neighbours whose place is beyond doubt."""
    tops = list(map(_best_of, placement.gains))
    claims = Counter(at for top in tops for at in top)
    posts = [
        (index, at)
        for index, top in enumerate(tops)
        for at, gain in top.items()
        if len(top) == claims[at] == 1 and gain > PLAIN + RIVALRY and not automaton.repeats[at]
        if index in placement.steps and placement.steps[index].position == at
    ]
    for (start, low), (stop, high) in pairwise([(-1, -1), *posts, (len(tops), len(automaton.slots))]):
        for index in range(start + 1, stop):
            tops[index] = {at: gain for at, gain in tops[index].items() if low < at < high} or tops[index]
    return tops


def _best_of(gains: Gains) -> Gains:
    least = max(gains.values(), default=0) - RIVALRY
    return {at: gain for at, gain in gains.items() if gain > least}
