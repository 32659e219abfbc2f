"""Where the page repeats a column's value. Pointing at such a copy finds the column."""

from collections.abc import Sequence

from roadrunner.choose.offers import Catalogue, Offer

# Of the rows that have both, a copy agrees in nearly all. Chance agreement in a few rows is common.
AGREEMENT = 0.9
_ELLIPSES = ("...", "…")


def copies_of(catalogue: Catalogue, offers: Sequence[Offer]) -> dict[int, list[int]]:
    """For each shown field, the hidden offers of its table that say the same, all by their number."""
    pages = range(len(catalogue.rows))
    texts = {
        number: [cell.text for page in pages for cell in catalogue.cells(offer, page)]
        for number, offer in enumerate(offers)
        if not offer.field.is_list
    }
    shown = [number for number in texts if offers[number].field.shown and not offers[number].is_new]
    # Constant text is no evidence of anything.
    hidden = [number for number in texts.keys() - shown if len(set(texts[number]) - {""}) > 1]
    return {
        number: found
        for number in shown
        if (
            found := [
                other
                for other in sorted(hidden)
                if offers[other].table == offers[number].table and _is_copy(texts[other], texts[number], offers[number])
            ]
        )
    }


def _is_copy(copies: Sequence[str], texts: Sequence[str], offer: Offer) -> bool:
    pairs = [(copy, text) for copy, text in zip(copies, texts, strict=True) if copy]
    whole = sum(copy == text for copy, text in pairs)
    shortened = sum(
        copy != text and copy.endswith(_ELLIPSES) and text.startswith(copy.rstrip(" .…")) for copy, text in pairs
    )
    # Text that is there to be read needs no stand-in, but nobody wants its shortened copy.
    is_visible = offer.place is not None and not offer.field.sources[0].read.startswith("@")
    return whole + shortened >= AGREEMENT * len(pairs) and (shortened > 0 or not is_visible)
