"""Which of the places that hold an example is most likely the one meant, and will hold the value on other pages.

A score is a sum of points. One point is about the difference between a clear choice and a doubtful one.
"""

from math import prod
from statistics import fmean

import regex

from roadrunner.choose.cuts import likeness
from roadrunner.choose.examples import Wish
from roadrunner.choose.matches import Match
from roadrunner.choose.offers import Catalogue, Offer
from roadrunner.extract.walker import Located
from roadrunner.grammar.terms import Element, Text, walk
from roadrunner.schema.model import Ref, Schema

# Inference has weighed the wrapper's fields on the whole sample: first those it shows, then those it hides.
SHOWN, HIDDEN = 2.0, 1.0
# A whole value is surer than a part of one, and a part surer than a value that is only spelt alike.
PART, INEXACT = -1.5, -2.0
# For standing on every page, in proportion.
FILLED = 3.0
# Assumed of a place that some sample lacked, where nothing says how many.
OPTIONAL_FILLED = 0.6
# Template text that equals an example probably does so by chance, if something that varies does too.
CONSTANT = -1.5
# For a label, class or field name that has the user's words for it.
NAMED = 1.5
# The user copies what is visible.
UNSEEN = -0.5
# Text that the markup hides, as in a pop-up about something else, is as good as never meant.
FOLDED_AWAY = -3.0
# An element's whole text takes in whatever else a page puts there.
CONTAINER = -0.3
# An example that stands in a side list is more likely a copy of the record's own value; the more so if the list
# has other values, which the user did not give.
SIDE_LIST, AMONG_OTHERS = -1.0, -2.5
# For values like the example on the further pages, in proportion.
ALIKE = 2.0
# Elements around a value whose classes may name it.
NAMING_ELEMENTS = 2
# Words agree if one starts with the other, from this length: `author` and `authors`.
STEM = 4

_NAME_WORD = regex.compile(r"\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+|\p{Lu}+|\d+")


def score(match: Match, wish: Wish, catalogue: Catalogue) -> float:
    origin, schema = match.origin, catalogue.schema
    field = origin.field
    filled, named = _filled(origin, schema), _named(origin, wish.name)
    # A value that one sample page alone had is rare, not constant.
    points = (FILLED + CONSTANT * _is_constant(origin)) * filled + NAMED * named
    if not origin.is_new:
        is_shown = field.shown and any(table.name == origin.table for table in schema.shown_tables())
        points += SHOWN if is_shown else HIDDEN
    if match.offer is not origin:
        points += PART + match.promise
    points += INEXACT * (not match.is_exact)
    if origin.place is None or origin.place.is_in(("head",)) or any(s.read.startswith("@") for s in field.sources):
        points += UNSEEN
    elif origin.is_new and isinstance(origin.place.term, Element):
        points += CONTAINER
    points += FOLDED_AWAY * any(_is_folded_away(origin.uncut(row)) for row in match.rows)
    is_repeated = origin.place is not None and bool(origin.place.repeats)
    if is_repeated and origin.table not in {table.name for table in schema.lineage(schema.table())[1:]}:
        is_one_of_many = sum(bool(cell.text) for cell in catalogue.cells(match.offer)) > 1 == len(match.rows)
        points += SIDE_LIST + AMONG_OTHERS * (is_one_of_many and not named and match.table == origin.table)
    return points + _on_other_pages(match, wish, catalogue)


def _is_folded_away(value: str) -> bool:
    node = value.runs[0][0] if isinstance(value, Located) and value.runs else None
    while node is not None:
        attributes = node.attributes if node.is_element_node else {}
        if "hidden" in attributes or "display:none" in (attributes.get("style") or "").replace(" ", "").lower():
            return True
        node = node.parent
    return False


def _filled(offer: Offer, schema: Schema) -> float:
    lists = [Ref(table.parent, table.name) for table in schema.lineage(schema.table(offer.table)) if table.parent]
    own = OPTIONAL_FILLED if offer.is_new and offer.place and offer.place.optional else offer.field.filled
    return own * prod(schema.field(ref).filled for ref in lists)


def _is_constant(offer: Offer) -> bool:
    if not offer.is_new:
        return len(offer.field.examples) == 1
    if offer.place is None:
        return True  # metadata that varies is a field already
    term, read = offer.place.term, offer.field.sources[0].read
    if read and isinstance(term, Element):
        return read[1:] not in term.attributes
    return all(each.literal is not None for each in walk(term) if isinstance(each, Text))


def _named(offer: Offer, name: str) -> float:
    """The share of the name's words that the page or the wrapper uses for this place."""
    said = [offer.field.label, "" if offer.is_new else offer.field.name, *(s.read for s in offer.field.sources)]
    if place := offer.place:
        said += [mark for element in place.elements[-NAMING_ELEMENTS:] for mark in element.marks]
        said += [each.label + " " + each.after for each in place.elements[-NAMING_ELEMENTS:]]
        if place.before and place.before.literal.endswith(":"):
            said.append(place.before.literal)
    theirs, ours = _words(" ".join(said)), _words(name)
    share = fmean(any(_agree(a, b) for b in theirs) for a in ours) if ours else 0.0
    # Of `price` and `old_price`, the name itself is meant.
    return share * (1.0 if offer.field.name == name else 2 / 3)


def _words(text: str) -> list[str]:
    return [word.casefold() for word in _NAME_WORD.findall(text)]


def _agree(a: str, b: str) -> bool:
    return a == b or (min(len(a), len(b)) >= STEM and (a.startswith(b) or b.startswith(a)))


def _on_other_pages(match: Match, wish: Wish, catalogue: Catalogue) -> float:
    pages = [[cell.text for cell in catalogue.cells(match.offer, page)] for page in range(1, len(catalogue.rows))]
    if not pages:
        return 0.0
    value = wish.examples[0].bare
    alike = fmean(fmean([likeness(text, value) if text else 0 for text in texts] or [0]) for texts in pages)
    return ALIKE * alike + CONSTANT * all(text in ("", value) for texts in pages for text in texts)
