"""From parsed pages to a grammar and its schema: the matcher, a trial extraction, and the schema builder."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from roadrunner.extract.adverts import drop_advertisements
from roadrunner.extract.extractor import Extractor, Style
from roadrunner.extract.survey import Surveyor
from roadrunner.extract.verdict import FITS
from roadrunner.extract.walker import Walker
from roadrunner.fields.builder import Judged, judged
from roadrunner.fields.outline import Outline
from roadrunner.fields.sample import observe
from roadrunner.fields.sources import metadata_of, sources_of
from roadrunner.grammar.parts import WHOLE_PAGE, selected_rows, stated_table
from roadrunner.grammar.places import Place, places_of
from roadrunner.grammar.terms import Element, Repeat
from roadrunner.induce.json_shapes import with_embedded
from roadrunner.induce.matcher import Matcher
from roadrunner.induce.user_rows import match_selected, widen_selected
from roadrunner.induce.widener import widen
from roadrunner.page.hidden import repair_pages
from roadrunner.page.parser import Ending, Page
from roadrunner.page.signs import looks_like_refusal
from roadrunner.page.tree import Node
from roadrunner.schema.model import RawRecord, Schema, Source
from roadrunner.schema.updates import carry_over


def is_related(grammar: Element, schema: Schema, pages: Iterable[Page]) -> list[bool]:
    """Whether each page fits, or at least has much of the template, so that widening makes sense."""
    extractor = Extractor(grammar, schema, Style(), schema.table())
    surveyor = Surveyor(grammar, places_of(grammar))
    return [
        (fit := extractor.extract(page).fit) >= FITS
        or (fit > 0 and not looks_like_refusal(page.root) and surveyor.survey(page.root).template >= FITS)
        for page in pages
    ]


def learn(
    pages: Sequence[Page],
    earlier: tuple[Element, Schema] | None = None,
    explain: Callable[[str], None] | None = None,
    keep: Callable[[Judged], None] | None = None,
    rows: str | None = None,
) -> tuple[Element, Schema]:
    """With `earlier`, that grammar is widened, and its schema is kept and added to.

    Otherwise `keep` is given the observed fields that the schema was made of. `rows` says what a row is.
    """
    grammar = induce(pages, earlier, explain, rows)
    if earlier and grammar == earlier[0]:
        return earlier
    places, metadata, records = read_sample(grammar, pages)
    main = stated_table(grammar)
    result = judged(Outline(observe(places, metadata, records, main), places), main)
    if drop_advertisements(result.schema, places, records):
        result = judged(Outline(observe(places, metadata, records, main), places), main)
    if earlier:
        return grammar, carry_over(earlier[1], result.schema, places)
    if keep:
        keep(result)
    return grammar, result.schema


def induce(
    pages: Sequence[Page],
    earlier: tuple[Element, Schema] | None = None,
    explain: Callable[[str], None] | None = None,
    rows: str | None = None,
) -> Element:
    roots = [page.root for page in pages]
    repairs = () if earlier else repair_pages(roots)
    if earlier and selected_rows(earlier[0]):
        grammar = widen_selected(earlier[0], roots, explain)
    elif rows and rows != WHOLE_PAGE:
        grammar = match_selected(roots, rows, explain)
    else:
        trees = [Node(root, number) for number, root in enumerate(roots)]
        grammar = widen(earlier[0], trees, explain) if earlier else Matcher(trees, explain=explain).element(trees)
        grammar = replace(grammar, rows=rows or grammar.rows)
    is_closed = all(page.ending is Ending.CLOSED for page in pages)
    grammar = replace(grammar, repairs=repairs + grammar.repairs, closed=is_closed and (grammar.closed or not earlier))
    return with_embedded(grammar, roots, is_update=bool(earlier))


def read_sample(grammar: Element, pages: Sequence[Page]) -> tuple[dict[int, Place], list[Source], list[RawRecord]]:
    """Fields are judged by what extraction gives, not by what the matcher saw, so the two cannot disagree."""
    places = places_of(grammar)
    metadata = metadata_of(pages)
    repeats = {identifier for identifier, place in places.items() if isinstance(place.term, Repeat)}
    walker = Walker(grammar, [*(source for _, source in sources_of(places.values())), *metadata], repeats, repeats)
    return places, metadata, [walker.walk(page.root).record for page in pages]
