"""Turns a table with one row a page into labelled nodes, and notes what each column's values are like."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from roadrunner.learn.cleaning import CleanNode, CleanPage
from roadrunner.learn.finding import Finder, Tally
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


@dataclass
class _Sighting:
    """What is known of one column so far."""

    name: str
    is_list: bool
    by_site: dict[str, list[str]] = field(default_factory=dict)
    shown: list[tuple[str, str]] = field(default_factory=list)  # each value, and the text of its node
    in_several_lines: int = 0

    def nodes(self, value: str, page: CleanPage, finder: Finder) -> list[CleanNode]:
        self.by_site.setdefault(page.site, []).append(value)
        if self.is_list:
            return finder.list_nodes(value.split(AND))
        showings = finder.showings(value)
        if showings:
            self.shown.append((value.lower(), showings[0][0].text.lower()))
            self.in_several_lines += len(showings[0]) > 1
        return [node for showing in showings for node in showing]

    def attribute(self) -> Attribute:
        varying = [len(set(values)) > 1 for values in self.by_site.values() if len(values) > 1]
        around = [text.partition(value) for value, text in self.shown if value in text]
        prefixes, suffixes = Counter(parts[0] for parts in around), Counter(parts[2] for parts in around)
        values = [value for value, _ in self.shown]
        # An affix is cut off if the labels do so more than once, and more often than they keep it.
        return Attribute(
            self.name,
            self.is_list,
            self.in_several_lines > _PROSE_SHARE * len(self.shown),
            bool(varying) and sum(varying) >= _VARYING_SHARE * len(varying),
            [text for text, n in prefixes.most_common() if n > max(1, sum(v.startswith(text) for v in values))],
            [text for text, n in suffixes.most_common() if n > max(1, sum(v.endswith(text) for v in values))],
        )


def labelled_pages(
    columns: Sequence[str], pages: Sequence[LabelledRows], tally: Tally
) -> tuple[list[Attribute], list[LabelledPage]]:
    cells = [[each.rows[0][at] for each in pages if each.rows[0][at]] for at in range(len(columns))]
    sightings = [
        _Sighting(name, sum(AND in cell for cell in own) > _LIST_SHARE * len(own))
        for name, own in zip(columns, cells, strict=True)
    ]
    labelled = []
    for name, page, (row, *_) in pages:
        finder = Finder(page)
        values: dict[CleanNode, int] = {}
        unknown = set()
        for at, (sighting, value) in enumerate(zip(sightings, row, strict=True)):
            if value:
                nodes = sighting.nodes(value, page, finder)
                tally.add(sighting.name, name, bool(nodes))
                values = dict.fromkeys(nodes, at) | values
                unknown |= set() if nodes else {at}
        if values:
            labelled.append(LabelledPage(page, values, frozenset(unknown)))
    return [sighting.attribute() for sighting in sightings], labelled
