"""Finds where the samples' trees must be reshaped before their children can be compared."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile

from roadrunner.page.dom import INLINE, TEXT
from roadrunner.page.grids import table_repairs
from roadrunner.page.icons import are_labels
from roadrunner.page.repairs import unclosed
from roadrunner.page.tokens import split_label
from roadrunner.page.tree import Node, resemblance
from roadrunner.page.widgets import widget_repairs

# So many like things in a row are records.
RECORDS = 3
# Records are this much alike in shape.
LIKE_SHAPE = 0.6


def needed_repairs(parents: Sequence[Node]) -> tuple[str, ...]:
    """The names of the `page.repairs` that half of the samples call for."""
    if parents[0].tag == "table":
        return table_repairs([parent.dom for parent in parents])
    if widgets := widget_repairs([parent.dom for parent in parents]):
        return widgets
    if (
        len(parents) > 1
        and any(len(parent.children) > 1 for parent in parents)
        and are_labels([p.dom for p in parents])
    ):
        return ("icons",)
    signs = {"first paragraph": _starts_outside_paragraph, "lines": _has_records_in_lines, "unclosed": _has_chain}
    return tuple(name for name, shows in signs.items() if 2 * sum(map(shows, parents)) >= len(parents))


def _starts_outside_paragraph(parent: Node) -> bool:
    paragraphs = [child for child in parent.children if child.tag == "p" and child.size and not child.marks]
    if len(paragraphs) < RECORDS - 1:
        return False
    tags = [child.tag for child in parent.children]
    lead = list(takewhile(lambda tag: tag == TEXT or tag in INLINE, reversed(tags[: tags.index("p")])))[::-1]
    first, second = ([child.tag for child in paragraph.children] for paragraph in paragraphs[:2])
    return first == second == lead[-len(first) :] and first != [TEXT]


def _has_records_in_lines(parent: Node) -> bool:
    """Preformatted text with links or recurring labels is a listing; other such text is one value, such as code."""
    if parent.tag != "pre":
        return False
    lines = parent.dom.text().split("\n")
    labels = Counter(parts[0] for line in lines if (parts := split_label(line.strip())) and parts[1])
    return max(sum(child.tag == "a" for child in parent.children), *labels.values(), 0) >= RECORDS


def _has_chain(parent: Node) -> bool:
    for child in parent.children:
        if len(child.children) < 2 or child.children[-1].tag != child.tag:
            continue
        chain = [child]
        while len(chain) <= RECORDS and chain[-1].children and unclosed(chain[-1].dom):
            chain.append(chain[-1].children[-1])
        own = [frozenset(inner.tag for inner in link.children[:-1]) for link in chain[:RECORDS]]
        has_text = all(link.size > inner.size for link, inner in pairwise(chain))
        if len(chain) > RECORDS and has_text and min(map(resemblance, own, own[1:])) >= LIKE_SHAPE:
            return True
    return False
