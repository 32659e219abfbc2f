"""Finds where the samples' trees must be reshaped before their children can be compared."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, pairwise, takewhile

from roadrunner.page.dom import INLINE, TEXT
from roadrunner.page.grids import table_repairs
from roadrunner.page.icons import SAMPLES_READ, are_labels
from roadrunner.page.repairs import unclosed
from roadrunner.page.tokens import split_label
from roadrunner.page.tree import Node, resemblance
from roadrunner.page.widgets import widget_repairs

# So many like things in a row are records.
RECORDS = 3
# Records are this much alike in shape.
LIKE_SHAPE = 0.6
# A block of facts has no more rows, and this share of them have a label that another sample has too.
MOST_FACTS, STEADY = 12, 0.5
_LABEL_TAGS = ("dt", "th", "label")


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
    if _have_labels_last(parents):
        return ("labels last",)
    signs = {"first paragraph": _starts_outside_paragraph, "lines": _has_records_in_lines, "unclosed": _has_chain}
    return tuple(name for name, shows in signs.items() if 2 * sum(map(shows, parents)) >= len(parents))


def _have_labels_last(parents: Sequence[Node]) -> bool:
    """Whether like rows end in words that recur, once in each sample, behind values that do not."""
    if len(parents) < 2 or not 1 < max(len(parent.children) for parent in parents) <= MOST_FACTS:
        return False
    rows = [[child for child in parent.children if child.size] for parent in parents[:SAMPLES_READ]]
    if len({row.tag for own in rows for row in own}) > 1:
        return False
    values: dict[str, list[int]] = defaultdict(list)
    for own in rows:
        pairs = [pair for row in own if (pair := _value_and_label(row))]
        if len({label for _, label in pairs}) < len(own):
            return False
        for value, label in pairs:
            values[label].append(value.digest)
    return 1 < len(values) <= MOST_FACTS and _recur_and_vary(list(values.values()))


def _recur_and_vary(values: Sequence[Sequence[int]]) -> bool:
    recurring = [own for own in values if len(own) > 1]
    # Where the first parts have no more wordings than the last, as `Step 1` has, they are no values.
    is_steady = sum(map(len, recurring)) >= STEADY * sum(map(len, values)) and len(set(chain(*values))) > len(values)
    return is_steady and 2 * sum(len(set(own)) > 1 for own in recurring) > len(recurring)


def _value_and_label(row: Node) -> tuple[Node, str] | None:
    parts = [child for child in row.children if child.size]
    if len(parts) != 2 or TEXT in (parts[0].tag, parts[1].tag) or parts[0].strings > 2 or parts[1].strings > 1:
        return None
    lead = None if parts[0].tag in _LABEL_TAGS else parts[1].lead
    return (parts[0], lead.key) if lead and lead.bare and not any(map(str.isdigit, lead.key)) else None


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
        links = [child]
        while len(links) <= RECORDS and links[-1].children and unclosed(links[-1].dom):
            links.append(links[-1].children[-1])
        own = [frozenset(inner.tag for inner in link.children[:-1]) for link in links[:RECORDS]]
        has_text = all(link.size > inner.size for link, inner in pairwise(links))
        if len(links) > RECORDS and has_text and min(map(resemblance, own, own[1:])) >= LIKE_SHAPE:
            return True
    return False
