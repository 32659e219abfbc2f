"""Finds the offers that give a name's examples, whole or through a cut."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher

from roadrunner.choose.cuts import best_cut
from roadrunner.choose.offers import Catalogue, Cell, Offer
from roadrunner.choose.options import Match
from roadrunner.choose.rows import Row
from roadrunner.choose.wishes import Example, Wish, is_alike, is_same, squeezed
from roadrunner.errors import RoadrunnerError
from roadrunner.schema.edits import find
from roadrunner.schema.model import Cut

# Strings that a cut is tried on, and rows that cuts are drawn from: more change nothing, and take time.
STRINGS_TRIED = 30
ROWS_TRIED = 3
# The text of a whole section holds every value in it, and is no string to cut them from.
LONGEST_SURROUNDINGS = 400
# Values offered when an example is not there, and how like it they must be.
NEAREST, NEAR_ENOUGH = 3, 0.4
LONGEST_QUOTE = 60


def matches_for(wish: Wish, catalogue: Catalogue) -> list[Match]:
    offers = [_pinned(wish, catalogue)] if wish.pin else catalogue.offers
    if not any(each.text for each in wish.examples):
        cells = catalogue.cells(offers[0])
        rows = _rows_of(wish.examples, cells, is_same)
        if len(rows) < len(wish.examples):
            raise RoadrunnerError(f"{wish.name}: {wish.pin} has {len(cells)} rows on the page; name one of those")
        return [Match(offers[0], offers[0], rows)]
    # Examples that are not rows of one list may be the lines of one value.
    joined = [[Example(" ".join(each.bare for each in wish.examples))]] if len(wish.examples) > 1 else []
    for examples in (wish.examples, *joined):
        if found := [match for offer in offers for match in _matches(offer, examples, catalogue)]:
            return [match for match in found if not _is_item_cut_out(match, found)]
    raise RoadrunnerError(_absence(wish, offers, catalogue))


def _is_item_cut_out(match: Match, matches: Sequence[Match]) -> bool:
    """Cutting an item out of the text around its list would lose the other items."""
    outer = match.origin.place
    if outer is None or match.offer is match.origin:
        return False
    inner = [
        each.origin.place for each in matches if each.offer is each.origin and each.offer.table != match.offer.table
    ]
    return any(place and any(element is outer.term for element in place.ancestors) for place in inner)


def _pinned(wish: Wish, catalogue: Catalogue) -> Offer:
    address = wish.pin if wish.pin.startswith("/") else ".".join(find(catalogue.schema, wish.pin))
    if offer := catalogue.offer_at(address):
        return offer
    raise RoadrunnerError(f"the wrapper has no place {wish.pin}; leave out @{wish.pin}, or make the report again")


def _matches(offer: Offer, examples: Sequence[Example], catalogue: Catalogue) -> Iterator[Match]:
    cells = catalogue.cells(offer)
    if rows := _rows_of(examples, cells, is_same):
        yield Match(offer, offer, rows)
    elif cut := _best_cut(offer, examples, catalogue):
        yield cut
    elif rows := _rows_of(examples, cells, is_alike):
        # A list's separators are not on the page, so the user could not have copied them.
        yield Match(offer, offer, rows, is_exact=offer.field.is_list)
    elif rows := _rows_of(examples, catalogue.joined_cells(offer), is_alike):
        yield Match(offer, offer, rows)


def _rows_of(examples: Sequence[Example], cells: Sequence[Cell], agrees: Callable[[str, Example], bool]) -> list[Row]:
    """A row for each example, or none at all. Of rows with equal values, the next after the last example counts."""
    chosen: list[int] = []
    for example in examples:
        found = [at for at, cell in enumerate(cells) if example.row in (None, at) and agrees(cell.text, example)]
        if not found:
            return []
        last = chosen[-1] if chosen else -1
        chosen.append(min(found, key=lambda at: (at in chosen, at < last)))
    return [cells[at].row for at in chosen]


def _best_cut(offer: Offer, examples: Sequence[Example], catalogue: Catalogue) -> Match | None:
    value = next((each.bare for each in examples if each.text), "")
    wanted, longest = squeezed(value), len(value) + LONGEST_SURROUNDINGS
    texts = dict.fromkeys(offer.uncut(row) for row in catalogue.rows[0][offer.table])
    holders = [text for text in texts if len(text) <= longest and wanted in squeezed(text)][:ROWS_TRIED]
    if not value or not holders:
        return None
    seen = [offer.uncut(row) for rows in catalogue.rows for row in rows[offer.table]]
    known = [text for text in dict.fromkeys((*saved_strings(offer), *seen)) if text][:STRINGS_TRIED]

    def rows_by(cut: Cut) -> list[Row]:
        return _rows_of(examples, catalogue.cells(offer.cut_by(cut)), is_same)

    cuts = [best_cut(text, value, [other for other in known if other != text], rows_by) for text in holders]
    best = max(filter(None, cuts), key=lambda each: each[1], default=None)
    return best and Match(offer.cut_by(best[0]), offer, rows_by(best[0]), promise=best[1])


def saved_strings(offer: Offer) -> list[str]:
    """The strings that a field's saved examples were cut from, where that can be told."""
    cut = offer.field.cut
    whole = [] if cut.delimiters else [each for each in offer.field.examples if not each.endswith("…")]
    return [cut.prefix + " " * cut.prefix.endswith(":") + each + cut.suffix for each in whole]


def _absence(wish: Wish, offers: Sequence[Offer], catalogue: Catalogue) -> str:
    lost = [each for each in wish.examples if not any(any(_matches(offer, [each], catalogue)) for offer in offers)]
    if not lost:
        return f"the examples for {wish.name} are on the page, but not in one field; give each its own name"
    texts = dict.fromkeys(cell.text for offer in offers for cell in catalogue.cells(offer) if cell.text)
    near = ", ".join(map(quoted, _nearest(lost[0].bare, list(texts))))
    where = f"in {wish.pin}" if wish.pin else "on the page"
    if lost[0].row is not None:
        where = f"in row {lost[0].row + 1} of {wish.pin}"
    advice = f"the nearest values are {near}" if near else "copy a value from the page, or see `roadrunner report`"
    if any(squeezed(lost[0].bare) in squeezed(text) for text in texts) and not near and not wish.pin:
        return f"{wish.name}: {quoted(lost[0].text)} has no place of its own in the wrapper; give more of its text"
    return f"{wish.name}: {quoted(lost[0].text)} is not {where}; {advice}"


def _nearest(value: str, texts: Sequence[str]) -> list[str]:
    matcher = SequenceMatcher(b=value.casefold()[:LONGEST_SURROUNDINGS], autojunk=False)
    ratios = {}
    for text in texts:
        matcher.set_seq1(text.casefold()[:LONGEST_SURROUNDINGS])
        if matcher.real_quick_ratio() >= NEAR_ENOUGH <= matcher.quick_ratio() and matcher.ratio() >= NEAR_ENOUGH:
            ratios[text] = matcher.ratio()
    return sorted(ratios, key=lambda text: -ratios[text])[:NEAREST]


def quoted(text: str) -> str:
    return repr(text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 1] + "…")
