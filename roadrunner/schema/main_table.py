"""Decides what a row is: a record of the page's main list, or the page itself."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from roadrunner.page.kinds import WORDS
from roadrunner.page.metadata import LINKED_DATA
from roadrunner.schema.candidates import USUAL, Candidate, Draft
from roadrunner.schema.names import LABEL
from roadrunner.schema.vocabulary import ASIDE_HEADINGS
from roadrunner.schema.worth import WANTED, Zones, mass_of

# A list inside the records takes their place when it holds this share of their data.
INNER_SHARE = 0.7
# An iterator is layout if this share of its data hardly ever stands twice in it, or if it is short and motley.
SINGLE_SHARE = 0.4
HARDLY_EVER = 0.1
SHORT_LIST = 4
# More fields than this make a list no more like results.
RECORD_WIDTH = 6
# How many times a list must outweigh the page's own facts, if the pages have one title, and if each has its own.
OUTWEIGHS = 2
OUTWEIGHS_A_THING = 6
# What counts for less: a list in a margin, facts below the list, and the page's other lists.
ASIDE = 0.1
AFTER_THE_LIST = 0.4
OTHER_LISTS = 0.1
# On a lone page, the list has this many records at least, and this many times the text of all the rest.
RECORDS_ON_LONE_PAGE = 3
FILLS_LONE_PAGE = 2.5
# Its records have this share of their fields in common. The sections of a page about one thing have less.
SHARED_FIELDS = 0.25
# In characters: a label marks a fact about one thing, and an article is worth no more than its first page.
LABEL_WEIGHT = 40
LONGEST_WEIGHED = 1000
INTRODUCTION = 400


def _own_fields(draft: Draft) -> list[Candidate]:
    return [field for field in draft.fields if field.shown and not field.is_metadata]


def _own_mass(draft: Draft) -> float:
    return sum(map(mass_of, _own_fields(draft)))


def mass(draft: Draft) -> float:
    return sum(map(_own_mass, draft.family()))


def is_layout(draft: Draft, lengths: Sequence[int]) -> bool:
    """Whether an iterator only arranges different things. It has `lengths` items, in each row of its parent."""
    fields = _own_fields(draft)
    if not fields:
        return True
    several = [(start, end) for start, end in pairwise(accumulate(lengths, initial=0)) if end - start > 1]

    def is_single(field: Candidate) -> bool:
        repeated = sum(sum(map(bool, field.values[start:end])) > 1 for start, end in several)
        return bool(several and field.present) and repeated <= HARDLY_EVER * len(several)

    single: float = sum(mass_of(field) for field in fields if field.is_text and is_single(field))
    single += sum(mass(child) for child in draft.children if child.cell and is_single(child.cell))
    if single > SINGLE_SHARE * mass(draft):
        return True
    members = [field for field in (*fields, *(child.cell for child in draft.children)) if field and field.is_text]
    is_short = len(draft.rows) <= SHORT_LIST * sum(map(bool, lengths))
    return is_short and len(members) > 2 and max(field.filled for field in members) < USUAL


def _width(draft: Draft) -> float:
    return sum(field.filled for each in draft.family() for field in _own_fields(each))


def main_list(page: Draft, zones: Zones) -> Draft | None:
    """The list that is most like results: much data, in several fields, on every page, and not in a margin."""

    def appeal(draft: Draft) -> float:
        spread = len(set(draft.pages)) / len(page.rows)
        return mass(draft) * min(_width(draft), RECORD_WIDTH) * spread * (ASIDE if zones.is_aside(draft.place) else 1)

    best = max(page.children, key=appeal, default=None)
    if best is None or not appeal(best):
        return None
    while inner := max(best.children, key=mass, default=None):
        own, theirs = (sum(field.is_text for field in _own_fields(each)) for each in (best, inner))
        if (
            mass(inner) < INNER_SHARE * mass(best)
            or (theirs < 2 and (own > 1 or not any(field.is_url for field in _own_fields(inner))))
            or (own > 2 and len(_own_fields(inner)) < own)
        ):
            break
        best = inner
    return best


def is_about_list(page: Draft, records: Draft, zones: Zones) -> bool:
    """Whether the list outweighs what the page says about itself."""
    top = records
    while top.parent is not page and top.parent is not None:
        top = top.parent
    if len(page.rows) == 1:
        fields = _own_fields(records)
        are_alike = sum(field.filled >= USUAL for field in fields) >= SHARED_FIELDS * len(fields)
        return len(records.rows) >= RECORDS_ON_LONE_PAGE and are_alike and _fills_lone_page(page, top, zones)
    own = [field for field in _own_fields(page) if field.is_text and not zones.is_aside(field.place)]
    # A heading may be just the query or the category, and text under the results is often there for crawlers.
    facts = sum(
        _weight(field) * (1 if field.place.order < top.place.order else AFTER_THE_LIST)
        for field in own
        if not field.place.is_in(("title", "h1"))
    )
    facts += sum(
        _weight(f) for f in page.fields if f.worth >= WANTED and f.read.startswith(LINKED_DATA) and not f.is_url
    )
    others = sum(mass(child) for child in page.children if child is not top and not zones.is_aside(child.place))
    heading = set(top.cell.names[0].split("_")) if top.cell else set()
    weight = mass(top) * min(1, _width(top) / 2) * len(set(top.pages)) / len(page.rows)
    if zones.is_aside(top.place) or not ASIDE_HEADINGS.isdisjoint(heading):
        weight *= ASIDE
        facts += sum(map(_weight, own))
    # A heading and a few words of introduction, and nothing else, describe no thing.
    is_introduction = facts <= INTRODUCTION * len(page.rows) and all(f.kind == WORDS and not f.label for f in own)
    times = 1 if is_introduction else OUTWEIGHS_A_THING if _has_own_name(page) else OUTWEIGHS
    return weight > times * (facts + OTHER_LISTS * others)


def _fills_lone_page(page: Draft, top: Draft, zones: Zones) -> bool:
    """With one page nothing is known to vary, so the list must hold most of what the page says outside its links."""
    heading = set(top.cell.names[0].split("_")) if top.cell else set()
    if zones.is_aside(top.place) or not ASIDE_HEADINGS.isdisjoint(heading) or not top.cell:
        return False
    rest = [field for field in page.raw if field.is_text and not field.is_metadata]
    rest += [
        field
        for child in page.children
        if child is not top
        for each in child.family()
        for field in each.raw
        if field.is_text
    ]
    said = sum(
        (len(value) + LABEL_WEIGHT * (field.place.before is not None and field.place.before.literal.endswith(":")))
        * (1 if field.place.order < top.place.order else AFTER_THE_LIST)
        for field in rest
        if not field.place.is_in(("a", "select", "button", "title", "h1", "header")) and not zones.is_aside(field.place)
        for value in field.present
    )
    return top.cell.length > FILLS_LONE_PAGE * said


def _weight(field: Candidate) -> float:
    if len(field.distinct) < 2:
        return 0
    return sum(
        min(len(value), LONGEST_WEIGHED) + (LABEL_WEIGHT if field.evidence == LABEL else 10) for value in field.distinct
    )


def _has_own_name(page: Draft) -> bool:
    """Whether each page has its own title, page numbers apart."""
    titles = [field for field in page.fields if field.is_text and field.place.is_in(("title", "h1"))]
    names = [{"".join(filter(str.isalpha, value)) for value in field.distinct} for field in titles]
    return any(len(each) > max(1, len(page.rows) / 2) for each in names)
