"""Landmarks: the texts, and the words beside figures, that recur and so mark a place in the template."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from roadrunner.induce.recurring import is_disordered, names_a_part
from roadrunner.page.kinds import FILLER, WORDS, kind_of
from roadrunner.page.tokens import LONGEST_LABEL
from roadrunner.page.tree import Node, cues_of

# Text on this share of the pages is a landmark. On a lone page, text that stands this many times.
LANDMARK_SHARE = 0.5
LANDMARK_REPEATS = 3
# Fewer values than this share words by chance.
CUE_SAMPLES = 3
# Strings stand in like places if so many elements around them agree.
LEVELS = 3
# What stands in like places more often on one page belongs to records, and has no order to keep.
TIMES_IN_A_LIST = 2

_Way = tuple[tuple[str, frozenset[str]], ...]


def landmarks_of(pages: Sequence[Node]) -> frozenset[str]:
    strings = [list(_strings(page)) for page in pages]
    texts = [[text for _, text in own] for own in strings]
    counts = Counter(texts[0]) if len(pages) == 1 else Counter(text for page in texts for text in set(page))
    needed = LANDMARK_REPEATS if len(pages) == 1 else max(2, LANDMARK_SHARE * len(pages))
    found = {text for text, times in counts.items() if times >= needed and kind_of(text) in (WORDS, FILLER)}
    cues = Counter(cue for page in texts for cue in {cue for text in page for cue in cues_of(text)})
    found.update(cue for cue, times in cues.items() if times >= max(CUE_SAMPLES, needed))
    return frozenset(found.difference(_items_among(found, strings), [text for text in found if names_a_part(text)]))


def _strings(page: Node) -> Iterator[tuple[_Way, str]]:
    """The short ones in page order, each with the elements around it."""
    stack: list[tuple[_Way, Node]] = [((), page)]
    while stack:
        way, node = stack.pop()
        if node.children:
            inner = (*way[1 - LEVELS :], (node.tag, node.marks))
            stack += [(inner, child) for child in reversed(node.children) if child.size]
        elif 0 < len(node.text) <= 2 * LONGEST_LABEL:
            yield way, node.text


def _items_among(found: set[str], pages: Sequence[Sequence[tuple[_Way, str]]]) -> Iterator[str]:
    """Those that recur as the items of lists do, such as salt and butter: they come and go, and in any order."""
    lists: dict[_Way, list[list[str]]] = defaultdict(lambda: [[] for _ in pages])
    for number, strings in enumerate(pages):
        for way, text in strings:
            if text in found:
                lists[way][number].append(text)
    for orders in lists.values():
        support = Counter(text for order in orders for text in set(order))
        is_steady = 2 * sum(times == len(pages) for times in support.values()) >= len(support)
        is_in_records = sum(map(len, orders)) > TIMES_IN_A_LIST * support.total()
        if not is_steady and not is_in_records and is_disordered(orders):
            yield from support
