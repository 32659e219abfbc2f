"""Decides what a row is: a record of the page's main list, or the page itself."""

from roadrunner.schema.candidates import Candidate, Draft
from roadrunner.schema.names import LABEL
from roadrunner.schema.worth import Zones, text_mass

# A list inside the records takes their place when it holds this share of their data.
INNER_SHARE = 0.7


def _own_fields(draft: Draft) -> list[Candidate]:
    return [field for field in draft.fields if field.shown and not field.is_metadata]


def _own_mass(draft: Draft) -> float:
    return sum(text_mass(f) if not f.is_url else 10 * len(f.distinct) for f in _own_fields(draft))


def mass(draft: Draft) -> float:
    return sum(map(_own_mass, draft.family()))


def main_list(page: Draft, zones: Zones) -> Draft | None:
    """The list that is most like results: much data, in several fields, on every page, and not in a margin."""

    def appeal(draft: Draft) -> float:
        width = sum(field.filled for each in draft.family() for field in _own_fields(each))
        spread = len(set(draft.pages)) / len(page.rows)
        return mass(draft) * min(width, 6) * spread * (0.2 if zones.is_aside(draft.place) else 1)

    best = max(page.children, key=appeal, default=None)
    if best is None or not appeal(best):
        return None
    while inner := max(best.children, key=mass, default=None):
        own, theirs = (sum(field.is_text for field in _own_fields(each)) for each in (best, inner))
        if mass(inner) < INNER_SHARE * mass(best) or (own > 1 and theirs < 2) or (own > 2 and len(_own_fields(inner)) < own):
            break
        best = inner
    return best


def is_about_list(page: Draft, records: Draft, zones: Zones) -> bool:
    import os
    top = records
    while top.parent is not page and top.parent is not None:
        top = top.parent
    own = [f for f in _own_fields(page) if f.is_text and not zones.is_aside(f.place) and not f.place.is_in(("title",))]
    before = [f for f in own if f.place.order < top.place.order]
    others = [c for c in page.children if c is not top and not zones.is_aside(c.place)]
    n = len(page.rows)
    if os.environ.get("DBG"):
        print(f"rows {len(records.rows)/n:.0f} spread {len(set(top.pages))/n:.1f} w {len(_own_fields(records))} list {mass(top)/n:.0f} own {sum(map(text_mass, own))/n:.0f} before {sum(map(text_mass, before))/n:.0f} lab {sum(f.evidence == LABEL and len(f.distinct)>1 for f in own)} others {sum(map(mass, others))/n:.0f} ob {sum(mass(c) for c in others if c.place.order<top.place.order)/n:.0f} aside {zones.is_aside(top.place)}")
    return mass(top) > 8 * sum(map(text_mass, own))
