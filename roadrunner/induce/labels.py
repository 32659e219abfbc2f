"""Decides which leading words, among the children of like elements, are labels.

A label is part of its row's identity, so labelled rows never form a list and never take each other's place.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import fmean, median

from roadrunner.grammar.terms import Element, Terms, slots_of
from roadrunner.induce.recurring import (
    Led,
    are_in_step,
    are_values,
    counts_a_list,
    heads_groups,
    sub_headings,
    take_turns,
    tell_their_values,
)
from roadrunner.page.dom import HEADINGS, TEXT
from roadrunner.page.kinds import is_filler
from roadrunner.page.tables import COLUMN
from roadrunner.page.tokens import Lead, split_label
from roadrunner.page.tree import Node, resemblance

# Values recur by chance; a label is in a good share of the places where it could be.
RECURRING_SHARE = 0.3
# Like siblings are label rows when this share of them have recurring labels.
FAMILY_SHARE = 0.5
# A label may stand twice in a few places and still be one field.
REPEATS_ALLOWED = 1.2
# Where records have no element, a second label may be optional, but is in this share of them.
IN_MOST_RECORDS = 0.5
# A row of a label and a value has few strings, and a page has few like sections; else they are records.
STRINGS_IN_A_ROW = 3
LIKE_SECTIONS = 4
LIKE_SHAPE = 0.6
# Anything with more strings is a part of the page, which only a heading of its own can label.
STRINGS_IN_A_LONG_ROW = 12
_TITLE_TAGS = frozenset(("dt", "th", "legend", "caption", "summary")) | HEADINGS
_LABEL_TAGS = _TITLE_TAGS | {"b", "strong", "label"}
_LABEL_MARK = re.compile(r"(?i)head|title|label|caption")
# Siblings of these tags are one family whatever their classes.
_ROW_TAGS = _TITLE_TAGS | {"tr", "li"}
# Rows themselves, even if they hold a second label.
_LINE_TAGS = ("tr", "li", "p", TEXT)


def find_labels(parents: Sequence[Node], own_label: str, page_count: int) -> frozenset[tuple[str, str]]:
    """The pairs of tag and label. `own_label` is the label that the parents themselves start with."""
    peers: dict[tuple[str, frozenset[str] | None], list[tuple[int, Led | None]]] = defaultdict(list)
    labels, over_lists = set(), set()
    for place, parent in enumerate(parents):
        for child, row in _leads_in(parent, place, own_label):
            peers[child.tag, child.marks].append((place, row))
            peers[child.tag, None].append((place, row))
            if row and row.lead.key == own_label:
                labels.add((child.tag, own_label))
            if row and (heads_groups(row) or counts_a_list(row)):
                over_lists.add((child.tag, row.lead.key))
    is_mixed = len({tag for tag, _ in peers}) > 1
    for (tag, marks), group in peers.items():
        labels.update((tag, key) for key in _labels_among(group, marks, page_count, is_mixed))
    for tag in {tag for tag, _ in labels}:
        rows = [row for _, row in peers[tag, None] if row and COLUMN not in row.node.attributes]
        over_lists.update((tag, key) for key in sub_headings(rows))
    labels -= over_lists
    return frozenset((tag, key) for tag, key in labels if not key.endswith("s") or (tag, key[:-1]) not in labels)


def _leads_in(parent: Node, place: int, own_label: str) -> Iterator[tuple[Node, Led | None]]:
    """Each child that holds something, with its leading words if they may be a label."""
    is_value = False
    for index, child in enumerate(parent.children):
        is_cell = COLUMN in child.attributes and child.tag != "tr"
        if not is_cell and (not child.size or (child.text and is_filler(child.text))):
            continue
        lead, row = child.lead, None
        announces = lead is not None and lead.bare and (lead.explicit or lead.key == own_label)
        if lead and (announces or not is_value or child.tag in _ROW_TAGS) and _may_be_label(child, lead, parent):
            row = Led(place, index, child, lead, parent.children)
        yield child, row
        is_value = announces and child.tag not in ("p", "li", "tr", *HEADINGS)


def _labels_among(
    siblings: Sequence[tuple[int, Led | None]], marks: frozenset[str] | None, page_count: int, is_mixed: bool
) -> list[str]:
    """The labels of children with one tag, and with these marks unless they are None."""
    rows: dict[str, list[Led]] = defaultdict(list)
    for _, row in siblings:
        if row:
            rows[row.lead.key].append(row)
    places = len({place for place, _ in siblings})
    found = _family(rows, len(siblings), places, marks)
    if page_count == places == 1:
        found += _on_a_lone_page(rows, len(siblings))
    if marks is not None:
        found += _lone(rows, places, is_mixed)
    judged = [row for key in dict.fromkeys(found) for row in rows[key]]
    with_colon = [row for same in rows.values() for row in same if row.lead.explicit]
    # One status among many may happen to stand once on each page, so it is judged with the others.
    if judged and are_values(with_colon if 2 * len(judged) < len(with_colon) else judged, places):
        found = []
    taking_turns = take_turns({key: rows[key] for key in found}, places)
    return [*(key for key in found if key not in taking_turns), *_headers(rows, page_count)]


def is_borrowed(label: str, tag: str, content: Terms) -> bool:
    """Whether a block's label is only its first row's, which another page may lack."""
    return tag not in _LINE_TAGS and _starts_with_row(content, label)


def _starts_with_row(content: Terms, label: str) -> bool:
    """Whether the label is that of the first of several like rows, at any depth."""
    slots = list(slots_of(content))
    rows = [slot for slot in slots if slot.label and isinstance(slot, Element)]
    if len(rows) > 1 and rows[0].label == label != rows[1].label and rows[0].tag == rows[1].tag:
        return rows[0].tag not in HEADINGS
    return any(_starts_with_row(slot.content, label) for slot in slots if isinstance(slot, Element))


def _path_to_lead(node: Node) -> list[Node]:
    path = [node]
    while inner := next((c for c in path[-1].children if c.size and not (c.text and is_filler(c.text))), None):
        path.append(inner)
    return path


def _may_be_label(node: Node, lead: Lead, parent: Node) -> bool:
    """Titles and links are data, even where they hold a colon or recur."""
    if COLUMN in node.attributes:
        return True
    path = _path_to_lead(node)
    tags = [parent.tag, *(each.tag for each in path)]
    if "h1" in tags or "title" in tags or "option" in tags:
        return False
    is_titled = not (HEADINGS.isdisjoint(tags[1:]) and _TITLE_TAGS.isdisjoint(tags[1:3]))
    if not is_titled and not _may_start_a_row(node, lead, tags):
        return False
    if "a" not in tags:
        return True
    if lead.explicit:
        return node.tag != TEXT if parent.tag == "a" else not split_label(path[-1].text)
    return not lead.bare and (not {"th", "dt"}.isdisjoint(tags[: tags.index("a")]) or _explains_a_figure(node))


def _explains_a_figure(node: Node) -> bool:
    """A label may link to what it means. Its value then stands beside it, in markup of its own."""
    parts = [child for child in node.children if child.size]
    return node.strings == len(parts) == 2 and parts[0].tag == "a" and parts[1].tag in ("b", "strong", "span")


def _may_start_a_row(node: Node, lead: Lead, tags: Sequence[str]) -> bool:
    if not lead.explicit:
        return node.strings <= STRINGS_IN_A_LONG_ROW and not lead.words[:1].isdigit()
    is_one_line = node.tag in _LINE_TAGS and not {"table", "ul", "dl"}.intersection(tags[2:])
    # A block of labelled rows has no label itself, since its first row may be absent on another page.
    return (is_one_line and node.strings <= STRINGS_IN_A_LONG_ROW) or not _has_two_labels(node)


def _has_two_labels(node: Node) -> bool:
    labels = (each for each in node.walk() if each.text.startswith((":", "：")) or split_label(each.text))
    return any(islice(labels, 1, None))


def _support(rows: list[Led]) -> int:
    return len({row.place for row in rows})


def _once_each(rows: list[Led]) -> bool:
    return len(rows) <= REPEATS_ALLOWED * _support(rows)


def _headers(rows: dict[str, list[Led]], page_count: int) -> Iterator[str]:
    for key, cells in rows.items():
        if COLUMN in cells[0].node.attributes and len({cell.node.page for cell in cells}) >= min(2, page_count):
            yield key


def _on_a_lone_page(rows: dict[str, list[Led]], peers: int) -> list[str]:
    """Nothing can recur, so the form must tell: most siblings start with different words, set apart by a colon."""
    keys = [key for key, (row, *more) in rows.items() if not more and row.lead.explicit and _is_set_apart(row)]
    keys = [key for key in keys if COLUMN not in rows[key][0].node.attributes]
    return keys if len(keys) > max(1, FAMILY_SHARE * peers) else []


def _lone(rows: dict[str, list[Led]], places: int, is_mixed: bool) -> Iterator[str]:
    """Labels that a colon vouches for, whatever their siblings are."""
    for key, same in rows.items():
        if len(same) < 2 or not all(row.lead.explicit and COLUMN not in row.node.attributes for row in same):
            continue
        # A line among records that have no element of their own stands once a record, not once a sample.
        is_line = same[0].node.tag == TEXT and len(same) > _support(same) > 1 and is_mixed
        if (
            is_line
            or all(row.lead.bare for row in same)
            or (_once_each(same) and _support(same) >= FAMILY_SHARE * places and all(map(_is_one_row, same)))
        ):
            yield key


def _is_one_row(row: Led) -> bool:
    """A label and its value, and not a card that happens to start with one."""
    is_small = row.node.strings <= STRINGS_IN_A_ROW or len(_path_to_lead(row.node)) <= STRINGS_IN_A_ROW
    return is_small and not _has_two_labels(row.node)


def _family(rows: dict[str, list[Led]], peers: int, places: int, marks: frozenset[str] | None) -> list[str]:
    """The labels of like siblings, most of which start with recurring words. Their rare labels count too."""
    rows = {key: same for key, same in rows.items() if COLUMN not in same[0].node.attributes}
    recurring = {key: same for key, same in rows.items() if _support(same) >= max(2, RECURRING_SHARE * places)}
    members = [row for same in recurring.values() for row in same]
    if len(recurring) < 2 or len(members) < FAMILY_SHARE * peers or _support(members) == len(members):
        return []
    explicit = fmean(row.lead.explicit for row in members) >= FAMILY_SHARE
    if not all(map(_once_each, recurring.values())) and not _repeat_with_records(recurring, members, explicit):
        rows = {key: same for key, same in rows.items() if _once_each(same)}
        recurring = {key: same for key, same in recurring.items() if key in rows}
        if sum(map(len, recurring.values())) < FAMILY_SHARE * peers or len(recurring) < 2:
            return []
    return _with_colons(rows, recurring, members) if explicit else _without_colons(rows, recurring, members, marks)


def _repeat_with_records(recurring: dict[str, list[Led]], members: list[Led], explicit: bool) -> bool:
    """Labels that repeat in step belong to records that have no element of their own."""
    first, second, *_ = sorted(map(len, recurring.values()), reverse=True)
    is_vouched = explicit or all(map(_is_plain_row, members)) or tell_their_values(members)
    return second >= IN_MOST_RECORDS * first and is_vouched and are_in_step(members)


def _with_colons(rows: dict[str, list[Led]], recurring: dict[str, list[Led]], members: list[Led]) -> list[str]:
    forms = set(map(_is_set_apart, members))
    return [
        key
        for key, (row, *_) in rows.items()
        if (key in recurring and (row.lead.explicit or row.node.tag in _ROW_TAGS or not row.lead.bare))
        or (row.lead.explicit and _is_set_apart(row) in forms)
    ]


def _without_colons(
    rows: dict[str, list[Led]], recurring: dict[str, list[Led]], members: list[Led], marks: frozenset[str] | None
) -> list[str]:
    bare = fmean(row.lead.bare for row in members) >= FAMILY_SHARE
    if (marks is None and members[0].node.tag not in _ROW_TAGS) or not _implied(recurring, members, bare, bool(marks)):
        return []
    return [key for key, same in rows.items() if key in recurring or same[0].lead.explicit or _is_plain_row(same[0])]


def _is_set_apart(row: Led) -> bool:
    """Whether the label is a string of its own."""
    return not (split_label(_path_to_lead(row.node)[-1].text) or ("", ""))[1]


def _is_plain_row(row: Led) -> bool:
    """Whether it is built as a label and a value, so that its label needs no other proof."""
    parts = [child for child in row.node.children if child.size]
    if row.node.tag in ("dt", "th") or (len(parts) == 2 and parts[0].tag in ("dt", "th")):
        return True
    return len(parts) == 2 and parts[0].strings == 1 and parts[0].tag != TEXT and parts[0].tag not in HEADINGS


def _is_section(node: Node) -> bool:
    path = _path_to_lead(node)
    is_headed = any(each.tag in _LABEL_TAGS or any(map(_LABEL_MARK.search, each.marks)) for each in path[1:])
    return is_headed or node.strings == 2


def _implied(recurring: dict[str, list[Led]], members: list[Led], bare: bool, marked: bool) -> bool:
    """Whether recurring words with no colon are labels, and not a menu or the names of records."""
    tags = {node.tag for node in _path_to_lead(members[0].node)}
    varies = any(len({tuple(node.digest for node in row.value) for row in same}) > 1 for same in recurring.values())
    if not varies and not tags & {"dt", "th"}:
        return False
    if bare:
        return members[0].node.tag in _LABEL_TAGS or (marked and members[0].node.tag in ("div", "span", "td", "p"))
    if fmean(_is_plain_row(row) or _is_section(row.node) for row in members) < FAMILY_SHARE:
        return False
    per_parent = median(Counter(row.place for row in members).values())
    if (
        per_parent <= LIKE_SECTIONS
        or median(row.node.strings for row in members) < STRINGS_IN_A_ROW
        or tags & {"dt", "th"}
    ):
        return True
    shapes = [same[0].node.shape for same in recurring.values()]
    return fmean(map(resemblance, shapes, shapes[1:])) < LIKE_SHAPE
