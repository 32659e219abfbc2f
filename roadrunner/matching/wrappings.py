"""Finds elements that some samples wrap their content in, and others do not."""

from collections import Counter
from collections.abc import Sequence

from roadrunner.page.dom import TEXT
from roadrunner.page.tree import Node

# A wrapper holds at least this many marked children that other samples have outside it.
WRAPPED = 2


def added_wrappers(parents: Sequence[Node]) -> frozenset[str]:
    """Selectors of the children to look through. Left in, each would double the grammar of all that it holds."""
    if any(child.text for parent in parents for child in parent.children):
        return frozenset()
    held = [_selectors(parent) for parent in parents]
    everywhere = Counter(selector for own in held for selector in own)
    found = set()
    for parent, own in zip(parents, held, strict=True):
        for child in parent.children:
            names = [child.tag + mark for mark in sorted(child.marks) if everywhere[child.tag + mark] < len(parents)]
            if names and 2 * child.size > parent.size and all(inner.tag != TEXT for inner in child.children):
                inner = [{each.tag + mark for mark in each.marks} for each in child.children if each.size]
                outside = [selectors for selectors in inner if any(everywhere[s] and s not in own for s in selectors)]
                if len(outside) >= WRAPPED and 2 * len(outside) > len(inner):
                    found.add(names[0])
    return frozenset(found)


def _selectors(parent: Node) -> set[str]:
    return {child.tag + mark for child in parent.children for mark in child.marks}
