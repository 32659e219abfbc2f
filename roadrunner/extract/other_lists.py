"""Tells a list that goes on from another list in the same markup, such as "Similar flats" below the results."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from roadrunner.extract.walk import Interruption, Walk
from roadrunner.grammar.places import Place
from roadrunner.page.dom import HEADINGS, Dom, first_strings, marks_of, strings, text_of
from roadrunner.page.signs import OTHER_CLASS, OTHER_HEADING, says_no_results

# The count of the results is looked for in so many strings before them, and this many levels up.
STRINGS_BEFORE, LEVELS_UP = 30, 3
LONGEST_HEADING = 100
# Fewer words between records, unless they are a heading, are a badge or the place of an advertisement.
WORDS_OF_A_DIVIDER = 3
_SAME_HEADING = r"(?i)\W*(?:more(?: \w+)?|continued|page \d+)?\W*"
_COUNT = r"\D*?(\d{1,6}) ?[^\W\d]\D*"


def end_list(walk: Walk, records: Place) -> int:
    """Empties the records of other lists. Gives the number of those that may have been the page's own after all."""
    doubted, classes = 0, _classes(mark for each in records.ancestors for mark in each.marks | each.variants)
    own = [each for each in walk.interruptions if each.repeat == records.term.id]
    headings = [each for each in own if not each.held and _is_bare_heading(each.node)]
    for each in (each for each in own if each.held or each in headings):
        every = each.record.get(each.repeat, [])
        part = every[each.before : _end_of(each, headings)]
        if any(part) and (is_other := _is_other(each, len(every), classes)) is not False:
            doubted += len(part) * (is_other is None)
            for record in part:
                record.clear()
    return doubted


def _end_of(start: Interruption, headings: list[Interruption]) -> int | None:
    """A container ends with its records, and a heading reaches to the next one."""
    if start.held:
        return start.before + len(start.held)
    return min(
        (each.before for each in headings if each.record is start.record and each.before > start.before), default=None
    )


def _is_other(interruption: Interruption, total: int, classes: set[str]) -> bool | None:
    """None if it may be either. `classes` are those of the list's own container."""
    node, _, _, before, held = interruption
    heading = _heading_of(node, held[0]) if held else text_of(node)
    says_other = bool(re.search(OTHER_HEADING, heading))
    if not before:
        return (says_other or bool(held and heading)) and any(map(says_no_results, (heading, *_strings_before(node))))
    own = _classes_around(node, held[0]) if held else set()
    if re.search(OTHER_CLASS, " ".join(own)):
        return True
    if re.fullmatch(_SAME_HEADING, heading):
        return False
    counts = _counts_before(node)
    is_set_off = bool(held) or _holds_heading(node) or len(heading.split()) >= WORDS_OF_A_DIVIDER
    if says_other:
        return (is_set_off or before in counts) or None
    if not is_set_off or total in counts:
        return False
    return before in counts or (None if own - classes else False)


def _classes(marks: Iterable[str]) -> set[str]:
    return {mark for mark in marks if mark[0] == "."}


def _classes_around(container: Dom, record: Dom) -> set[str]:
    """Those of the elements from a container down to a record in it."""
    if record.mem_id == container.mem_id:
        return set()
    way = [container, *takewhile(lambda each: each.mem_id != container.mem_id, _ancestors(record))]
    return _classes(mark for each in way for mark in marks_of(each.attributes))


def _counts_before(node: Dom) -> set[int]:
    """The numbers in texts such as "12 results"."""
    return {int(found[1]) for text in _strings_before(node) if (found := re.fullmatch(_COUNT, text))}


def _is_bare_heading(node: Dom) -> bool:
    texts = first_strings(node, 3)
    is_short = 0 < len(texts) < 3 and len(texts[0]) <= LONGEST_HEADING
    return node.tag in HEADINGS or (is_short and node.css_first("a, img") is None)


def _holds_heading(node: Dom) -> bool:
    return node.tag in HEADINGS or node.css_first(",".join(HEADINGS)) is not None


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
