"""DOM-LM's tree processor, which cuts a tree into overlapping subtrees that each fit the encoder."""

from collections.abc import Iterator, Sequence

from roadrunner.learn.cleaning import CleanNode


def subtrees(nodes: Sequence[CleanNode], sizes: Sequence[int], most: int, stride: int) -> Iterator[list[CleanNode]]:
    """Each in pre-order, with at most `most` tokens, of which up to `stride` are new. `sizes` are the nodes' tokens."""
    window: list[CleanNode] = []
    start = 0
    while start < len(nodes):
        end, size = start + 1, sizes[start]
        while end < len(nodes) and size + sizes[end] <= (stride if start else most):
            end, size = end + 1, size + sizes[end]
        window = _pruned(window, list(nodes[start:end]), sizes, most)
        yield window
        start = window[-1].index + 1


def _pruned(earlier: Sequence[CleanNode], new: list[CleanNode], sizes: Sequence[int], most: int) -> list[CleanNode]:
    ancestors = list(new[0].lineage())[:0:-1]
    # In post-order, so that the farthest branch goes first, and a parent after its children.
    visited = {each for node in earlier for each in node.lineage()}
    others = sorted(visited - set(ancestors), key=lambda node: (node.end, -node.index))
    size = sum(sizes[node.index] for node in (*ancestors, *others, *new))
    while size > most and (others or ancestors or len(new) > 1):
        if others:
            gone = others.pop(0)
        elif ancestors and (ancestors[1] if len(ancestors) > 1 else new[0]).holds(new[-1]):
            gone = ancestors.pop(0)  # the root has one child, so the tree stays whole without it
        else:
            gone = new.pop()
        size -= sizes[gone.index]
    return sorted((*ancestors, *others, *new), key=lambda node: node.index)
