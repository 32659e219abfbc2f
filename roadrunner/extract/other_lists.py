"""Tells a list that goes on from another list in the same markup, such as "Similar flats" below the results."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from roadrunner.extract.walk import Interruption, Walk
from roadrunner.grammar.places import Place
from roadrunner.page.dom import HEADINGS, Dom, first_strings, marks_of, strings, text_of
from roadrunner.page.signs import says_no_results

# The count of the results is looked for in so many strings before them, and this many levels up.
STRINGS_BEFORE, LEVELS_UP = 30, 3
LONGEST_HEADING = 100
_OTHER_HEADING = (
    r"(?i)similar|related|recommend|suggest|nearby|outside|fewer words|\balso\b|you (?:may|might)|recently viewed"
    r"|ähnlich|empf[eo]h|umgebung|similaire|simili|vergelijkba|relacionad|похож|рекоменд|おすすめ|推荐"
)
_OTHER_CLASS = r"(?i)similar|related|recommend|suggest|nearby|(?:up|cross).?sell|recently"
_SAME_HEADING = r"(?i)\W*(?:more(?: \w+)?|continued|page \d+)\W*"


def end_list(walk: Walk, records_place: Place) -> int:
    """Empties the records of other lists. Gives the number of those that may have been the page's own after all."""
    doubted, repeat = 0, records_place.term.id
    classes = {mark for mark in records_place.ancestors[-1].marks if mark[0] == "."}
    own = [each for each in walk.interruptions if each.repeat == repeat]
    headings = [each for each in own if not each.held and _is_bare_heading(each.node)]
    for each in own:
        records = each.record.get(repeat, [])
        if each.held:
            stop = each.before + len(each.held)
        elif each in headings:
            later = (other.before for other in headings if other.record is each.record and other.before > each.before)
            stop = min(later, default=len(records))
        else:
            continue
        if any(records[each.before : stop]) and (is_other := _is_other(each, len(records), classes)) is not False:
            doubted += (stop - each.before) * (is_other is None)
            for record in records[each.before : stop]:
                record.clear()
    return doubted


def _is_other(interruption: Interruption, total: int, classes: set[str]) -> bool | None:
    """None if it may be either. `classes` are those of the list's container."""
    node, _, _, before, held = interruption
    heading = _heading_of(node, held[0]) if held else text_of(node)
    if not before:
        is_introduced = bool(held and heading) or bool(re.search(_OTHER_HEADING, heading))
        return is_introduced and any(map(says_no_results, (heading, *_strings_before(node))))
    way = [node, *takewhile(lambda each: each.mem_id != node.mem_id, _ancestors(held[0]))] if held else []
    way = way if held and held[0].mem_id != node.mem_id else []
    if any(re.search(_OTHER_CLASS, mark) for each in way for mark in marks_of(each.attributes)):
        return True
    if not heading or re.fullmatch(_SAME_HEADING, heading):
        return False
    is_set_off = bool(held) or node.tag in HEADINGS or _holds_heading(node)
    counts = {found[1] for text in _strings_before(node) if (found := re.fullmatch(r"\D*?(\d+) ?[^\W\d]\D*", text))}
    if re.search(_OTHER_HEADING, heading):
        return (is_set_off or str(before) in counts) or None
    if not is_set_off or str(total) in counts:
        return False
    own = {mark for each in way for mark in marks_of(each.attributes) if mark[0] == "."}
    return str(before) in counts or (None if own and not (classes and classes <= own) else False)


def _is_bare_heading(node: Dom) -> bool:
    texts = first_strings(node, 3)
    is_short = 0 < len(texts) < 3 and len(texts[0]) <= LONGEST_HEADING
    return node.tag in HEADINGS or (is_short and node.css_first("a, img") is None)


def _holds_heading(node: Dom) -> bool:
    return node.css_first(",".join(HEADINGS)) is not None


def _heading_of(node: Dom, first_record: Dom) -> str:
    """What a container says before its first record, or the heading just before it."""
    texts = []
    for outer in (first_record, *_ancestors(first_record)):
        if outer.mem_id == node.mem_id:
            break
        texts += [text_of(each) for each in _earlier_siblings(outer)]
    before = next((each for each in _earlier_siblings(node) if text_of(each)), None)
    if not any(texts) and before is not None and before.tag in HEADINGS:
        return text_of(before)
    return " ".join(filter(None, reversed(texts)))[:LONGEST_HEADING]


def _strings_before(node: Dom) -> list[str]:
    """Those beside the list. A block of many strings is passed over, since it holds records."""
    blocks = (each for outer in islice((node, *_ancestors(node)), LEVELS_UP) for each in _earlier_siblings(outer))
    short = (texts for block in blocks if len(texts := list(islice(strings(block), 3))) < 3)
    return list(islice((text for texts in short for text in (*texts, " ".join(texts))), STRINGS_BEFORE))


def _earlier_siblings(node: Dom) -> Iterator[Dom]:
    sibling = node.prev
    while sibling is not None:
        yield sibling
        sibling = sibling.prev


def _ancestors(node: Dom) -> Iterator[Dom]:
    outer = node.parent
    while outer is not None:
        yield outer
        outer = outer.parent
