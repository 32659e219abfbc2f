"""Tells labels from values that merely recur, such as the ingredients of recipes or the sub-headings of a list.

Labels are part of the template, so they keep their order, some are always there, and each has its own sort of value.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, takewhile
from statistics import fmean
from typing import NamedTuple

from roadrunner.page.dom import HEADINGS, TEXT
from roadrunner.page.kinds import kind_of
from roadrunner.page.regexes import regex
from roadrunner.page.signs import OTHER_HEADING
from roadrunner.page.tokens import Lead
from roadrunner.page.tree import Node, resemblance

# Values in no order come the other way round about half the time, and labels hardly ever.
DISORDER = 0.2
# Of a template's labels, at least one is in this share of the samples.
STEADY = 0.8
# Labels that repeat, once for each record, are followed by the same label this often.
IN_STEP = 0.6
# The values of different labels have less in common than this share of what the values of one label have.
ALIKE = 0.85
# One label may have this many wordings.
FEW_WORDINGS = 4
# Fewer items under a label may be the parts of one value.
ITEMS_OF_A_LIST = 3
# Samples that are compared. More would say the same.
SAMPLES_COMPARED = 30
_LISTS = ("ul", "ol", "dl", "table")
_ITEMS = ("li", "tr", "dd", "p", "article")
_FOR = regex(r"(?i)(?:for the |für d\w\w|pour l|para (?:el|la|l[oa]s|[oa]s?) |per (?:il|l)|voor (?:de|het) |для )")
_AMOUNT = regex(r"[\d½¼¾][\d.,/½¼¾ -]{0,6}[^\W\d]+\.? [^\W\d]\D*$")
_NUMBER = regex(r"\d+")
# A figure that stands alone, and is no year.
_COUNT = regex(r"(?<![^\s(])(?!(?:19|20)\d\d\b)\d[\d,.]*(?![^\s)])")


class Led(NamedTuple):
    """A child that starts with words that may be a label."""

    place: int  # which parent
    at: int  # which child of it
    node: Node
    lead: Lead
    siblings: Sequence[Node]

    @property
    def value(self) -> Sequence[Node]:
        """The child itself, or what follows a bare label."""
        return self.siblings[self.at + 1 : self.at + 3] if self.lead.bare else [self.node]


def are_values(rows: Sequence[Led], places: int) -> bool:
    """Whether the leading words of these like siblings are data. `places` is the number of their parents."""
    orders = _orders(rows)
    support = Counter(key for order in orders for key in set(order))
    if len(support) < 2 or places < 2:
        return False
    if _are_numbered(orders):
        return True
    is_steady = max(support.values()) >= STEADY * len(orders) * places / len({row.place for row in rows})
    # A colon vouches for rare labels, unless they head lists, or take turns in one position, as a status does.
    is_in_records = len(rows) > FEW_WORDINGS * len({row.node.page for row in rows}) and rows[0].lead.bare
    is_status = (len(support) > FEW_WORDINGS or is_in_records) and max(map(len, orders)) == 1
    may_be_rare = not is_status and 2 * sum(row.lead.explicit and not _heads_a_list(row) for row in rows) > len(rows)
    return (not (is_steady or may_be_rare) or is_disordered(orders)) and not tell_their_values(rows)


def take_turns(rows: Mapping[str, Sequence[Led]], places: int) -> set[str]:
    """The words, with no colon, of which nearly every sample has one in the same position. They are a value's."""
    positions = defaultdict(list)
    for key, same in rows.items():
        if len({row.at for row in same}) == 1 and not same[0].lead.explicit and len(same) < STEADY * places:
            positions[same[0].at].append(key)
    turns = (keys for keys in positions.values() if len(keys) > 2)
    return {key for keys in turns if sum(len(rows[key]) for key in keys) >= STEADY * places for key in keys}


def are_in_step(rows: Sequence[Led]) -> bool:
    """Whether words that repeat in one parent follow each other in a cycle, as the labels of records do."""
    following: dict[str, Counter[str]] = defaultdict(Counter)
    for order in _orders(rows):
        for key, other in pairwise(order):
            following[key][other] += 1
    usual = sum(max((n for other, n in own.items() if other != key), default=0) for key, own in following.items())
    return usual >= IN_STEP * sum(own.total() for own in following.values())


def tell_their_values(rows: Sequence[Led]) -> bool:
    """Whether the values behind the same words are more alike than those behind different words."""
    forms: dict[str, list[frozenset[str]]] = defaultdict(list)
    is_bare = 2 * sum(row.lead.bare for row in rows) > len(rows)
    for row in rows:
        # A few headings among the rows say nothing about the rows.
        if row.lead.bare == is_bare and len(forms[row.lead.key]) < SAMPLES_COMPARED:
            forms[row.lead.key].append(_form_of(row))
    same = [resemblance(a, b) for own in forms.values() for a, b in pairwise(own)]
    other = [resemblance(a, b) for x, y in pairwise(forms.values()) for a, b in zip(x, reversed(y), strict=False)]
    return fmean(other or [1]) < ALIKE * fmean(same or [1])


def _form_of(row: Led) -> frozenset[str]:
    node = next((node for node in row.value if node.size), row.node)
    last = node
    while inner := next((child for child in reversed(last.children) if child.size), None):
        last = inner
    if _heads_a_list(row):
        return node.shape | {node.tag}
    is_counted = any(map(str.isdigit, last.text))
    return frozenset((node.tag, f"{kind_of(last.text)} {is_counted}", str(hash(node.shape))))


def _orders(rows: Sequence[Led]) -> list[list[str]]:
    orders: dict[int, list[str]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: (row.place, row.at)):
        orders[row.place].append(row.lead.key)
    return list(orders.values())[:SAMPLES_COMPARED]


def _are_numbered(orders: Sequence[Sequence[str]]) -> bool:
    """Whether the words only count the items, as `Step 1` and `Step 2` do. The count differs between samples."""
    wordings = Counter(_NUMBER.sub("0", key) for order in orders for key in order if _NUMBER.search(key))
    is_one_wording = max(wordings.values(), default=0) >= STEADY * sum(map(len, orders))
    return is_one_wording and (len(set(map(len, orders))) > 1 or len(orders[0]) > FEW_WORDINGS)


def is_disordered(orders: Sequence[Sequence[str]]) -> bool:
    positions = [{key: at for at, key in reversed(list(enumerate(order)))} for order in orders]
    reversals = chances = 0
    for a, b in {tuple(sorted(pair)) for own in positions for pair in pairwise(sorted(own, key=own.__getitem__))}:
        ways = [own[a] < own[b] for own in positions if a in own and b in own]
        reversals += min(sum(ways), len(ways) - sum(ways))
        chances += len(ways) - 1
    return reversals >= max(1, DISORDER * chances)


def sub_headings(rows: Sequence[Led]) -> set[str]:
    """The words that head the parts of one list, however steady they are: the courses of a menu, or of a recipe."""
    lists: dict[str, list[Sequence[Node]]] = defaultdict(list)
    for row in rows:
        if len(lists[row.lead.key]) < SAMPLES_COMPARED and not re.search(OTHER_HEADING, row.lead.key):
            lists[row.lead.key].append(_items_under(row))
    parts: dict[object, set[str]] = defaultdict(set)
    for key, own in lists.items():
        items = [item for each in own for item in each]
        if items and all(own):
            [(build, _)] = Counter((item.tag, item.marks) for item in items).most_common(1)
            for sign in filter(None, (_sort_of_items(items, len(own)), names_a_part(key))):
                parts[sign, build].add(key)
    are_lists = (keys for keys in parts.values() if fmean(len(each) > 1 for key in keys for each in lists[key]) > 1 / 4)
    return {key for keys in are_lists if len(keys) > 1 for key in keys}


def names_a_part(heading: str) -> bool:
    """As "For the sauce" does."""
    return bool(_FOR.match(heading))


def _items_under(row: Led) -> Sequence[Node]:
    """What a heading stands over: its siblings up to the next like it, or what the one container there holds."""
    head, *rest = row.siblings[row.at :] if row.lead.bare else _filled(row.node.children) or [row.node]
    items = _filled(takewhile(lambda node: (node.tag, node.shape) != (head.tag, head.shape), rest))
    items = items[:1] if items and items[0].tag in _LISTS else items
    while len(items) == 1 and items[0].tag not in _ITEMS and len(inner := _filled(items[0].children)):
        if inner[-1].tag != "tbody" and (len({node.tag for node in inner}) > 1 or inner[0].tag == TEXT):
            break
        items = inner[-1:] if inner[-1].tag == "tbody" else inner
    return list(takewhile(lambda node: node.tag == items[0].tag, items)) if head.strings == 1 else ()


def _filled(nodes: Iterable[Node]) -> list[Node]:
    return [node for node in nodes if node.size]


def _sort_of_items(items: Sequence[Node], samples: int) -> str:
    """What shows that they are of one list with others of that sort. Mere names do not: pros and cons are two lists."""
    texts = [[each.text for each in item.walk() if each.text] for item in items]
    starts = Counter(own[0].partition(":")[0] for own in texts if own)
    if sum(times for times in starts.values() if times >= max(2, STEADY * samples)) > len(items) / 2:
        return ""  # rows with labels of their own
    are_titled = [not HEADINGS.isdisjoint(each.tag for each in item.walk()) for item in items]
    are_records = (
        len(own) > 1 and (titled or "price" in map(kind_of, own)) for own, titled in zip(texts, are_titled, strict=True)
    )
    if fmean(are_records) >= STEADY:
        return "records"
    return "amounts" if fmean(bool(_AMOUNT.match(" ".join(own))) for own in texts) > 1 / 2 else ""


def heads_groups(row: Led) -> bool:
    """Whether a heading stands over sub-headings and their lists. As a label it would take only the first of them."""
    if not row.lead.bare or len(row.value) < 2 or row.value[1].tag not in _LISTS:
        return False
    first = row.value[0]
    is_bold = [child.tag for child in first.children] in (["b"], ["strong"])
    return first.tag != row.node.tag and (first.tag in HEADINGS or is_bold)


def counts_a_list(row: Led) -> bool:
    """As "12 results:" does. The sample may have one count throughout, but the next page has another."""
    if not row.lead.explicit or not _COUNT.search(row.lead.key):
        return False
    with_one_block = row._replace(siblings=row.siblings[: row.at + 2])
    return max(len(_items_under(row)), len(_items_under(with_one_block))) >= ITEMS_OF_A_LIST


def _heads_a_list(row: Led) -> bool:
    first, *others = row.value or [row.node]
    is_run = first.tag in ("li", "tr", "p") and any(other.tag == first.tag for other in others)
    return row.lead.bare and (is_run or first.tag in _LISTS)
