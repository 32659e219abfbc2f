"""How much a person would want each field, and which ones therefore make the default table."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import regex

from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, Repeat, Text
from roadrunner.page.dom import HEADINGS, INLINE
from roadrunner.page.kinds import FILLER, WORDS
from roadrunner.page.metadata import LINKED_DATA
from roadrunner.schema.candidates import USUAL, Candidate, Draft
from roadrunner.schema.mark_names import words_of
from roadrunner.schema.names import CLASS, LABEL, LONG_TEXT, PROPERTY
from roadrunner.schema.vocabulary import ACTION_WORDS, ASIDE_WORDS, CHANGING_WORDS, NAVIGATION_WORDS, OTHERS_WORDS

# Worth is on a scale where a plain value that varies and is always there has 2.
WANTED = 1.5
TOLERATED = 0.5
# Tolerated fields fill a table up to the first width, wanted ones up to the second, labelled ones to the third.
NARROW = 10
WIDE_LIST, WIDE_PAGE = 24, 50
WIDEST = 120
# A flag such as `New` is a word or two.
LONGEST_FLAG = 25
MOST = 0.5
MUCH = 0.3
# Added to the worth of the heading, and less by this factor to each field after it.
NEAR_HEADING = 2
FADING = 0.9
# Text with one wording for more pages than this is the site talking.
FEW_WORDINGS = 1.5
# What looks like a menu gives way to richer records, but an index of links still beats a few lines of footer.
IN_MENU = 0.2

_CONTROLS = ("button", "select", "option", "input", "label", "iframe")
_MACHINE_NAME = regex.compile(r"(?i)token|csrf|nonce|session|verif|track|pixel|request|trace|twitter:|^meta:(al|fb|ms)")
_BOILERPLATE = regex.compile(
    r"(?i)^ld:(BreadcrumbList|WebSite|Organization|ImageObject|Person|SiteNavigationElement|VideoObject)"
    r"|potentialAction|(width|height|type|locale|robots|viewport)$|\.(review|comment|video|publisher|isPartOf)\b"
    r"|\.(url|sameAs|name|image)$(?<=Instructions\.\w+)"
)
_ABOUT_THE_DOCUMENT = regex.compile(r"^ld:\w*Page\.|wordCount|commentCount|dateModified|thumbnail|image|inLanguage")
_USUAL_META = regex.compile(
    r"^meta:(description|author|keywords|canonical|og:(image|description)|product:.*|.*published_time)$"
)
_TRACKER = regex.compile(r"(?i)^(javascript:|data:|#)|pixel|beacon|track|spacer|blank\.gif|1x1|doubleclick|[?&]ord=")
_OPAQUE = regex.compile(r"(?=.*\d)(?=.*\p{L})[\w+/=-]{20,}")


@lru_cache(maxsize=4096)
def _zone_words(marks: frozenset[str]) -> frozenset[str]:
    return (ASIDE_WORDS | NAVIGATION_WORDS).intersection(word for mark in marks for word in words_of(mark))


def _is_about_others(place: Place) -> bool:
    return any(not OTHERS_WORDS.isdisjoint(_zone_words(element.marks)) for element in place.elements[2:])


class Zones:
    """Tells the parts of a page that are about something else: menus, comments, advertisements."""

    def __init__(self, page: Draft) -> None:
        fields = [field for draft in page.family() for field in draft.fields if field.is_text and not field.in_menu]
        # On a lone page no text is known to be template, so all of it counts.
        is_lone = len(page.rows) == 1
        sizes = {field: sum(map(len, field.distinct)) if is_lone else mass_of(field) for field in fields}
        mass: Counter[int] = Counter()
        for field, size in sizes.items():
            mass.update(dict.fromkeys((element.id for element in field.place.elements), size))
        # A wrapper named `has-sidebar` is no sidebar: it holds the heading, or much of the data.
        heading = next((f.place for f in page.fields if f.place.is_in(("h1",)) and len(f.distinct) > 1), None)
        self._around_heading = {element.id for element in heading.elements} if heading else set()
        # Measured without comments and related items, which may dwarf the rest.
        total = 1 + sum(size for field, size in sizes.items() if not (heading and _is_about_others(field.place)))
        self._shares = {identifier: size / total for identifier, size in mass.items() if size}

    def _is_exempt(self, element: Element, words: frozenset[str]) -> bool:
        share = self._shares.get(element.id, 0)
        if element.id in self._around_heading:
            return True
        # Comments may outweigh all else on a page, and still are not what it is about.
        return share > MUCH if OTHERS_WORDS.isdisjoint(words) else share > MOST and not self._around_heading

    def is_navigation(self, place: Place) -> bool:
        around = [element for element in place.elements if not self._is_exempt(element, frozenset())]
        return any(each.tag == "nav" or not NAVIGATION_WORDS.isdisjoint(_zone_words(each.marks)) for each in around)

    def is_aside(self, place: Place) -> bool:
        leads_away = isinstance(place.term, Repeat) or place.is_in(("a",))
        for element in place.elements[2:]:
            words = _zone_words(element.marks) | {element.tag} & (ASIDE_WORDS | NAVIGATION_WORDS)
            if words and (leads_away or not words <= NAVIGATION_WORDS) and not self._is_exempt(element, words):
                return True
        return False


def mass_of(field: Candidate) -> int:
    """How much a field says: each different value once, and long ones no more than a few lines."""
    if field.is_url:
        said = 10 * len(field.distinct)
    elif len(field.distinct) < 2:
        said = 0
    else:
        said = sum(1 if value in field.stock else min(len(value), 2 * LONG_TEXT) + 10 for value in field.distinct)
    return round(said * IN_MENU) if field.in_menu else said


def worth_of(field: Candidate, draft: Draft, zones: Zones) -> float:
    if not field.present or (field.kind == FILLER and not field.label):
        return 0
    if field.is_metadata:
        return _metadata_worth(field)
    worth = _text_worth(field, draft) if field.is_text else _attribute_worth(field, draft)
    if not draft.repeat and zones.is_aside(field.place):
        worth *= (
            0.65
            if field.evidence == LABEL and field.sources and (len(field.distinct) > 1 or not field.place.is_in(("a",)))
            else 0.1
        )
    if draft.repeat and field.filled < MOST and _is_insert(field, draft):
        return TOLERATED / 2
    # A label vouches for a rare value; otherwise a column that is mostly empty is mostly noise.
    return worth * min(1, (0.3 if field.evidence == LABEL else 0.15) + field.filled * (2 if draft.repeat else 1))


def _is_insert(field: Candidate, draft: Draft) -> bool:
    """Whether a field is in a block between the records, such as an advertisement, and not in a record."""
    block = next(iter(field.place.elements[len(draft.place.ancestors) :]), None)
    if block is None or block.tag in INLINE:
        return False
    if any(other.filled >= MOST and other.place.is_under(block) for other in draft.fields):
        return False
    return bool(_zone_words(block.marks)) or block.tag == "aside" or len(field.distinct) <= USUAL * len(field.present)


def _text_worth(field: Candidate, draft: Draft) -> float:
    place = field.place
    if place.is_in(_CONTROLS[:3]):
        return TOLERATED / 2
    if field.label and all(
        value.rstrip("s:：").casefold() == field.label.rstrip("s").casefold() for value in field.distinct
    ):
        return 0  # the label itself, in the singular and the plural
    # One value here, where the grammar has seen others, is what widening by a single page looks like.
    varies = isinstance(place.term, Text) and place.term.literal is None and not any(field.cut)
    if len(field.distinct) == 1 and not varies:
        value = field.present[0]
        if field.label and not value.casefold().startswith(field.label.casefold()):
            return 2.5 if _is_labelled_constant(field, draft) else TOLERATED / 2
        is_changing = field.kind == "price" or (
            field.evidence >= CLASS and not CHANGING_WORDS.isdisjoint(field.names[0].split("_"))
        )
        if (
            is_changing
            and len(value) <= LONGEST_FLAG
            and not value.endswith(":")
            and not place.is_in(("a", "th", *HEADINGS))
        ):
            return WANTED if field.evidence >= CLASS or draft.repeat else TOLERATED
        if field.filled == 1 or field.label or value.endswith((":", "：")) or place.is_in(("a", "label", "th", "dt")):
            return 0
        if len(field.present) == 1:
            return WANTED
        # A flag says something only if it comes and goes by itself, not with another value.
        pattern = list(map(bool, field.values))
        is_own = not any(
            len(f.distinct) > 1 and f.is_text and list(map(bool, f.values)) == pattern for f in draft.fields
        )
        return (
            WANTED if draft.repeat and len(value) <= LONGEST_FLAG and is_own and not value.endswith(("...", "…")) else 0
        )
    is_labelled = field.evidence == LABEL and (not field.sources or _follows_label(field))
    if not draft.repeat and not is_labelled and _is_boilerplate(field):
        return TOLERATED
    if not draft.repeat and field.evidence < CLASS and field.kind in ("number", "time"):
        return 2 * TOLERATED  # a figure that nothing explains
    worth = 2.0 + (2 if is_labelled else 1 if field.evidence >= CLASS else 0)
    worth += 4 if place.is_in(("h1",)) else 0.5 if place.is_in(HEADINGS) else 0
    worth += 1 if field.kind not in (WORDS, "number") or field.length >= LONG_TEXT else 0
    return worth * (0.7 if place.is_in(("title",)) else 1)


def _is_labelled_constant(field: Candidate, draft: Draft) -> bool:
    """`Team: Boston` is a value that happened not to vary. `Help: see our guide` and a menu's first link are not."""
    place, words = field.place, field.present[0].casefold().split()
    is_cell = any(element.tag in ("td", "dd") for element in place.ancestors[-2:])
    is_set_off = is_cell or field.cut.prefix or (place.before and place.before.literal.endswith((":", "：")))
    is_set_off = is_set_off or any(len(element.content) == 2 and element.label for element in place.ancestors[-2:])
    if not is_set_off or not _follows_label(field) or (place.is_in(("a",)) and words[0] in ACTION_WORDS):
        return False
    return bool(field.cut.prefix) or not any(
        f.label == field.label and len(f.distinct) > 1 and f.is_text for f in draft.fields
    )


def _is_boilerplate(field: Candidate) -> bool:
    """A few wordings of one phrase, such as `See larger image` and `See larger image and other views`."""
    wordings = [set(value.casefold().split()) for value in field.distinct]
    is_phrase = (
        field.kind == WORDS and not any(map(str.isdigit, "".join(field.distinct))) and set.intersection(*wordings)
    )
    return bool(is_phrase) and FEW_WORDINGS * len(field.distinct) < len(field.present)


def _follows_label(field: Candidate) -> bool:
    """Whether a constant is the value of its label, and not more template text in the same row."""
    before = field.place.before
    is_cell = any(element.tag in ("td", "dd") and element.label for element in field.place.elements[-1:])
    said = field.cut.prefix or (before.literal if before else "")
    return is_cell or field.label.casefold() in said.casefold()


def _attribute_worth(field: Candidate, draft: Draft) -> float:
    element = field.place.term
    assert isinstance(element, Element)
    if field.read == "@class" and field.evidence == LABEL and field.filled < 1 and field.place.is_in(("td",)):
        return 2 if draft.repeat else TOLERATED  # a tick under a header
    if len(field.distinct) < 2 or element.tag in _CONTROLS or element.tag == "area":
        return 0
    if 2 * sum(
        bool(_TRACKER.search(value) if field.is_url else _OPAQUE.fullmatch(value)) for value in field.distinct
    ) > len(field.distinct):
        return 0
    if field.read == "@class":
        is_one_word = all(" " not in value for value in field.present)
        return 2 if is_one_word and field.evidence >= CLASS and field.filled > 0.9 else 0
    if not field.is_url:
        return 2 if field.evidence == PROPERTY or field.read == "@datetime" else 1 if draft.repeat else TOLERATED
    if field.read != "@href":
        is_photo = 2 * len(field.distinct) > len(field.present)
        return (1.9 if draft.repeat or field.evidence >= CLASS else 1) if is_photo else TOLERATED / 2
    # A link is worth about what its text is: `Buy now` leads nowhere new.
    inner = [other for other in draft.fields if other is not field and other.place.is_under(element)]
    leads = any(len(other.distinct) > 1 and (other.is_text or other.is_url) for other in inner)
    if draft.repeat:
        return 1.8 if leads else 1
    return WANTED if field.label and not leads and _is_external(field) else TOLERATED


def _is_external(field: Candidate) -> bool:
    """Whether links go to a different site on each page, as under `Website`."""
    return len({tuple(value.split("/")[:3]) for value in field.distinct if value.startswith(("http", "mailto"))}) > 1


def _metadata_worth(field: Candidate) -> float:
    is_constant = len(field.distinct) < 2 and len(field.present) != 1
    if is_constant or field.filled == 1 == len(field.distinct) or _MACHINE_NAME.search(field.read):
        return 0
    if all(map(_OPAQUE.fullmatch, field.distinct)):
        return 0
    if _BOILERPLATE.search(field.read):
        return TOLERATED / 2
    # JSON-LD about the thing itself is data. What pages say about themselves as documents is mostly for crawlers.
    if field.read.startswith(LINKED_DATA) and not _ABOUT_THE_DOCUMENT.search(field.read):
        return (3.5 if field.length >= LONG_TEXT and not field.is_url else 2) * field.filled
    return (1.9 if _USUAL_META.search(field.read) else 1.4) * field.filled


def favour_near_heading(fields: Sequence[Candidate]) -> None:
    """What follows the page's heading is about its subject; the further down, the less surely."""
    wanted = [field for field in fields if field.worth >= WANTED and field.is_text and not field.is_metadata]
    titles = [field for field in fields if field.is_text and field.place.is_in(("title",))]
    body = [field for field in wanted if field not in titles and len(field.distinct) > 1]

    def in_title(field: Candidate) -> bool:
        return field.kind == WORDS and any(
            all(a and a[:LONGEST_FLAG] in b for a, b in zip(field.values, title.values, strict=True))
            for title in titles
        )

    named = sorted(filter(in_title, body), key=lambda field: (not field.place.is_in(HEADINGS), field.evidence == LABEL))
    heading = next(iter([field for field in body if field.place.is_in(("h1",))] or named), None)
    if heading is None:
        return
    heading.is_heading, start = True, body.index(heading)
    for distance, field in enumerate(body[start:]):
        field.worth += NEAR_HEADING * FADING**distance


def choose_shown(fields: Sequence[Candidate], is_page: bool) -> None:
    count = 0
    for field in sorted(fields, key=lambda field: -field.worth):
        room = (
            NARROW
            if field.worth < WANTED
            else WIDEST
            if field.evidence == LABEL
            else WIDE_PAGE
            if is_page
            else WIDE_LIST
        )
        field.shown = not field.duplicate and field.worth >= TOLERATED and count < room
        count += field.shown
