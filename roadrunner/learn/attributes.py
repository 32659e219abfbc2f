"""Turns a table with one row a page into labelled nodes, and notes what each column's values are like."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from roadrunner.learn.cleaning import CleanPage
from roadrunner.learn.finding import Finder, Showing, Tally
from roadrunner.learn.fitting import LabelledPage
from roadrunner.learn.label_table import LabelledRows
from roadrunner.learn.values import Attribute
from roadrunner.schema.model import AND

# A column is a list if this share of its cells have several items. A title may have a bar in it by chance.
_LIST_SHARE = 0.2
# It is prose if this share of its values take several lines.
_PROSE_SHARE = 0.02
# It varies if it does so on this share of the sites that have several pages.
_VARYING_SHARE = 0.9


class _Label(NamedTuple):
    page: CleanPage
    value: str
    showings: list[Showing]  # of a list, one with all its nodes


def labelled_pages(
    columns: Sequence[str], pages: Sequence[LabelledRows], tally: Tally
) -> tuple[list[Attribute], list[LabelledPage]]:
    """Without the columns that no page shows, such as links."""
    cells = [[each.rows[0][at] for each in pages if each.rows[0][at]] for at in range(len(columns))]
    lists = [sum(AND in cell for cell in own) > _LIST_SHARE * len(own) for own in cells]
    labels: dict[str, list[_Label]] = {column: [] for column in columns}
    for name, page, (row, *_) in pages:
        finder = Finder(page)
        for column, is_list, value in zip(columns, lists, row, strict=True):
            if value:
                showings = [finder.list_nodes(value.split(AND))] if is_list else finder.showings(value)
                labels[column].append(_Label(page, value, list(filter(None, showings))))
                tally.add(column, name, any(showings))
    attributes = [
        _attribute(*each, labels[each[0]]) for each in zip(columns, lists, strict=True) if tally.found[each[0]]
    ]
    labelled = {each.page: LabelledPage(each.page, {}, set()) for each in pages}
    for at, attribute in enumerate(attributes):
        for page, _, showings in labels[attribute.name]:
            for node in chain(*showings):
                labelled[page].values.setdefault(node, at)
            if not showings:
                labelled[page].unknown.add(at)
    return attributes, [each for each in labelled.values() if each.values]


def _attribute(name: str, is_list: bool, labels: Sequence[_Label]) -> Attribute:
    by_site: dict[str, list[str]] = {}
    for label in labels:
        by_site.setdefault(label.page.site, []).append(label.value)
    varying = [len(set(values)) > 1 for values in by_site.values() if len(values) > 1]
    shown = [(value.lower(), showings[0]) for _, value, showings in labels if showings and not is_list]
    around = [parts for value, nodes in shown if (parts := nodes[0].text.lower().partition(value))[1]]
    prefixes, suffixes = Counter(parts[0] for parts in around), Counter(parts[2] for parts in around)
    # An affix is cut off if the labels do so more than once, and more often than they keep it.
    return Attribute(
        name,
        is_list,
        sum(len(nodes) > 1 for _, nodes in shown) > _PROSE_SHARE * len(shown),
        bool(varying) and sum(varying) >= _VARYING_SHARE * len(varying),
        [text for text, n in prefixes.most_common() if n > max(1, sum(value.startswith(text) for value, _ in shown))],
        [text for text, n in suffixes.most_common() if n > max(1, sum(value.endswith(text) for value, _ in shown))],
    )
