"""Shortens very long lists before a page is learnt from. A list's shape shows in a sample of its records."""

from itertools import islice

from roadrunner.page.dom import Dom, children, marks_of

# Shorter lists are learnt whole.
LONG = 1000
# Stretches are kept from all over a list, since a sorted one starts with values that are all alike.
STRETCHES, STRETCH = 10, 48
# What is cut out is a multiple of this many children, so that records of up to four siblings stay in step.
STEP = 12
# Further stretches, each around a child with markup that none before it has.
RARE_SHAPES = 40


def shorten_lists(root: Dom) -> None:
    """Changes the page in place."""
    for parent in [node for node in root.traverse() if next(islice(node.iter(), LONG, None), None)]:
        _shorten(children(parent))


def _shorten(nodes: list[Dom]) -> None:
    shapes = [frozenset((inner.tag, marks_of(inner.attributes)) for inner in node.traverse()) for node in nodes]
    firsts = sorted({shape: index for index, shape in reversed(list(enumerate(shapes)))}.values())[:RARE_SHAPES]
    starts = [part * (len(nodes) - STRETCH) // (STRETCHES - 1) for part in range(STRETCHES)]
    kept = {at for start in starts for at in range(start, start + STRETCH)}
    kept.update(at for first in firsts for at in range(first - STEP, first + STEP))
    start = 0
    while start < len(nodes):
        stop = next((at for at in range(start, len(nodes)) if at in kept), len(nodes))
        # The list goes on with a child like the first that is cut out, so no record is cut in two.
        ends = range(start + (stop - start) // STEP * STEP, start, -STEP)
        end = next((end for end in ends if end < len(nodes) and shapes[end] == shapes[start]), start)
        for node in nodes[start:end]:
            node.remove()
        start = stop + 1
