"""What tells whether a person would want a field. A fact is worth as much as the best of its fields."""

import math
from collections import Counter
from collections.abc import Sequence

import regex

from roadrunner.fields.canonical import path_of, tokens_of
from roadrunner.fields.forms import is_figure
from roadrunner.fields.mark_names import KNOWN_WORD
from roadrunner.fields.observed import (
    CHARACTERS_READ,
    ELLIPSES,
    FEW_WORDS,
    LONG_TEXT,
    USUAL,
    VALUES_READ,
    ObservedField,
    ObservedTable,
)
from roadrunner.fields.outline import MARGIN, Outline, mark_words
from roadrunner.fields.sample import CONTROLS
from roadrunner.fields.scoring import Features
from roadrunner.fields.vocabulary import (
    ACTION_WORDS,
    ASIDE_WORDS,
    DATA_WORDS,
    GROUPING_KEYS,
    LINK_ACTIONS,
    MEANINGS,
    TECHNICAL_WORDS,
)
from roadrunner.page.dom import HEADINGS, INLINE
from roadrunner.page.kinds import WORDS
from roadrunner.page.metadata import LINKED_DATA
from roadrunner.page.tokens import COLONS
from roadrunner.page.words import words_in, words_of
from roadrunner.schema.model import AND

# A list of facts has this many labels, and its values stand at most this many elements down.
MANY_LABELS, LABEL_DEPTH = 4, 3
# Characters from which words are a sentence, and no longer a value with its unit.
SENTENCE = 25
# A form with more of the page's data than this is the page's frame, and not something to fill in.
SMALL_FORM = 0.1
LABELLED_FACT, IS_HEADING = "is one of many labelled facts", "is the page's heading"
# A table of facts is wanted whole, wherever it stands, so these count for less in one.
_NOT_FOR_FACTS = ("late on the page", "among links", "is often empty", "is constant", MARGIN)

# Types and properties of JSON-LD that describe the site, the document or other things, and not the page's subject.
_NOT_THE_SUBJECT = regex.compile(
    r"^ld:(BreadcrumbList|Web\w+|Organization|\w+Object|Person|SiteNavigationElement|FAQPage|ItemList|Question|Review)\b"
    r"|\.(reviews?|comment|video|publisher|isPartOf|breadcrumb|potentialAction|logo)\."
)
_RANDOM = regex.compile(r"(?=(.*\d[a-zA-Z]){2})(?=.*[a-z])[\w+/=-]{8,}")
_CODE = regex.compile(r"^[^ ]*(/|_|[a-z][A-Z]|[a-z]-[a-z\d]+-)[^ ]*$|</|[{}]|\w[(=]")
_OWN_ADDRESS = regex.compile(r"^meta:(canonical|og:url)$|^ld:\w+\.(url|offers\.url|mainEntityOfPage)$")
_ICON = regex.compile(r"\.(gif|svg)|\w/.*(icon|avatar|flag|badge)")
_RATING_WORDS = MEANINGS["rating"].same | {"star"}


def features_of(field: ObservedField, outline: Outline) -> Features:
    table = field.table
    features = {"any field": 1.0, "is in a record": bool(table.repeat)} | _variety(field) | _standing(field, outline)
    features |= _address(field) if field.is_url else _wording(field, outline)
    features |= {} if field.is_visible else _unseen(field)
    if field.is_metadata:
        return features
    features |= outline.zones(field.place, max(2, table.captions.depth + 1))
    if inner := field.inner or (field.home is not table and field.home):
        features |= _list(inner) | {"is one field of a list": not field.inner}
    if field.is_embedded:
        return features | {"is embedded JSON": 1, "is all that the page has": outline.bareness}
    if not table.repeat and "title" not in field.tags:
        features |= outline.position(field.place)
        features["is in the page's summary"] = field.varies and field.is_visible and outline.mentioned(field)
        features["is a subheading"] = "h1" not in field.tags and not field.tags.isdisjoint(HEADINGS)
    features |= _markup(field, outline)
    return features | {
        name: features[name] * (1 - features[LABELLED_FACT]) for name in features.keys() & _NOT_FOR_FACTS
    }


def _variety(field: ObservedField) -> dict[str, float]:
    count = len(field.present)
    # A tick is the same wherever it stands. That it stands there is the value.
    is_constant = not field.varies and count > 1 and field.read != "@class"
    return {
        "is constant": is_constant * (1 + math.log(len(set(field.table.pages))) / 4),
        "differs from row to row": (len(field.distinct) - 1) / max(1, count - 1),
        "is the same in all records": bool(field.table.repeat) and not field.varies,
        "is often empty": 1 - field.filled,
        "is nearly always empty": max(0.0, 1 - 5 * field.filled),
        "is between the records": bool(field.table.repeat) and _is_insert(field),
    }


def _is_insert(field: ObservedField) -> bool:
    """Whether it is in an advertisement or the like, which stands now and then after a record."""
    depth = len(field.table.place.ancestors)
    block = next((element for element in field.place.elements[depth : depth + 1] if element.tag not in INLINE), None)
    if not block or ASIDE_WORDS.isdisjoint((block.tag, *mark_words(block.marks))):
        return False
    return not any(each.filled >= 1 / 2 and each.place.is_under(block) for each in field.table.fields)


def is_declared(field: ObservedField) -> bool:
    """Whether JSON-LD or Open Graph gives it as a property of the page's subject."""
    if field.read.startswith(LINKED_DATA):
        own = [key for key in field.keys[1:] if key not in GROUPING_KEYS]
        is_own = len(own) == 1 or (len(own) == 2 and own[1] in ("name", "text", "url", "value"))
        return is_own and not _NOT_THE_SUBJECT.search(field.read)
    is_known = field.is_metadata and not DATA_WORDS.isdisjoint(field.own_words)
    return is_known and field.keys[0] != "twitter" and TECHNICAL_WORDS.isdisjoint(field.own_words)


def _standing(field: ObservedField, outline: Outline) -> dict[str, float]:
    """Of its fact. That a site states something in several ways shows that it matters."""
    ways = {
        (each.read.startswith(LINKED_DATA), each.is_metadata, each.is_embedded, each.is_visible) for each in field.fact
    }
    return {
        IS_HEADING: any(outline.heading and each.place is outline.heading.place for each in field.fact),
        "is stated in several ways": math.log(len(ways) + bool(field.echoes)) * field.varies,
    }


def _unseen(field: ObservedField) -> dict[str, float]:
    words = words_of(" ".join(field.keys[-1:])) or field.own_words
    is_linked = field.read.startswith(LINKED_DATA)
    # Such as `<meta name="plugin:version">`.
    is_private = (
        field.read.startswith("meta:") and field.keys[0] not in GROUPING_KEYS and len(field.keys) + len(words) > 2
    )
    return {
        "is metadata": field.is_metadata,
        "is JSON-LD": is_linked,
        "has a known key": bool(field.keys) and "_".join(words) in DATA_WORDS,
        "is nowhere on show": bool(field.keys) and not any(each.is_visible for each in field.fact),
        "describes something else": is_private or (is_linked and not is_declared(field)),
        "is for programs": not TECHNICAL_WORDS.isdisjoint(words) or field.distinct <= {"true", "false", "0", "1"},
    }


def _wording(field: ObservedField, outline: Outline) -> dict[str, float]:
    titles = [set(tokens_of(value)) for value in outline.heading.values] if outline.heading else []
    mentions = [
        len(titles[page]) < len(words := set(tokens_of(value)))
        and len(titles[page] & words) > USUAL * len(titles[page])
        for page, value in zip(field.table.pages[:VALUES_READ], field.values, strict=False)
        if value and titles and len(value) < 3 * LONG_TEXT
    ]
    is_words = field.kind == WORDS
    return {
        "is a figure": field.share(is_figure) / 2 if is_words else field.is_visible or field.kind == "date",
        "is a word or two": field.share(lambda value: len(words_in(value)) < FEW_WORDS) * is_words,
        "is long": min(1.0, math.log1p(field.length / LONG_TEXT) / 3) * (not field.inner),
        "mentions the heading": sum(mentions) / max(1, len(mentions)),
        "reads like the template": field.share(_is_phrase) * is_words,
        "is a fixed sentence": is_words and field.varies and field.length > SENTENCE and _fixed_share(field) ** 2,
        "looks like code": field.share(_RANDOM.fullmatch) or (not field.is_visible and field.share(_CODE.search)),
    }


def _fixed_share(field: ObservedField) -> float:
    return min(1.0, sum(map(len, field.fixed_words)) / min(CHARACTERS_READ, field.length))


def _is_phrase(value: str) -> bool:
    """A call to action, a question, or a piece of a sentence."""
    is_piece = (
        value[0] in ".,)/&" or value.count("(") < value.count(")") or value.endswith((*COLONS, *ELLIPSES, "?", "!"))
    )
    return is_piece or (len(value) < LONG_TEXT and not ACTION_WORDS.isdisjoint(words_in(value)[:2]))


def _strength(field: ObservedField, outline: Outline) -> int:
    return max((outline.marks.of(element.marks)[0] for element in field.home.captions.around(field.place)), default=0)


def _markup(field: ObservedField, outline: Outline) -> dict[str, float]:
    is_attribute = not field.is_text and not field.is_url
    is_labelled = bool(field.label) and field.is_text
    if field.read == "@class":
        is_telling = not field.varies or not _RATING_WORDS.isdisjoint(field.own_words)  # a tick, or stars
    else:
        is_telling = field.read in ("@datetime", "@content") or not DATA_WORDS.isdisjoint(words_of(field.read)[1:])
    return {
        "is an attribute": is_attribute,
        "is an attribute that holds data": is_attribute and is_telling,
        "is the window's title": "title" in field.tags,
        "is in a control": not CONTROLS.isdisjoint(field.tags)
        or any(each.tag == "form" and outline.share(each) < SMALL_FORM for each in field.place.elements),
        "has a label": bool(field.label) and not field.is_url,
        "is the value of a label set off": field.is_set_off and field.is_answer,
        "is a fixed remark beside a value": is_labelled and not (field.is_answer or field.varies),
        "has a known word about it": not DATA_WORDS.isdisjoint(words_in(field.label))
        or _strength(field, outline) >= KNOWN_WORD,
        LABELLED_FACT: _labelled_beside(field) if field.is_answer and not _label_recurs(field) else 0,
    }


def _label_recurs(field: ObservedField) -> bool:
    """As in a list of steps, or of other things, that was not seen as one."""
    words = words_of(field.label)
    return bool(words) and sum(words_of(each.label) == words for each in field.table.fields if each.is_answer) > 2


def _labelled_beside(field: ObservedField) -> float:
    """From 0 to 1: how many other labels have a varying value in the elements around a field's label."""
    depth = max(2, len(field.place.elements) - LABEL_DEPTH)
    labelled = (each for each in field.home.fields if each.label and each.is_text and each.varies)
    labels: set[str] = set()
    for each in labelled:
        if each.label != field.label and each.place.shared_depth(field.place) >= depth:
            labels.add(each.label)
        if len(labels) >= MANY_LABELS:
            break
    return len(labels) / MANY_LABELS


def texts_in(link: ObservedField, fields: Sequence[ObservedField]) -> list[ObservedField]:
    """The fields that are the text of a link, or of its copies."""
    links = [each.place.term for each in link.fact if each.read == "@href"]
    inside = [f for f in fields if links and any(t.is_text and any(map(t.place.is_under, links)) for t in f.fact)]
    return [field for field in inside if not field.is_url]


def is_own_address(field: ObservedField) -> bool:
    return not field.is_picture and any(_OWN_ADDRESS.search(each.read) for each in field.fact)


def _address(field: ObservedField) -> dict[str, float]:
    if field.is_picture:
        return {
            "is the page's own": any(each.is_metadata for each in field.fact),
            "is an icon": field.share(_ICON.search),
            "is a gallery beside a picture": field.is_gallery
            and any(each.is_picture and each.varies for each in field.table.fields),
        }
    hosts = {value.split("/")[2] for value in field.distinct if value.startswith(("http://", "https://"))}
    return {
        "is a link": 1,
        "is the page's own": (is_own := is_own_address(field)),
        "links a value": bool(field.table.repeat) and any(text.varies for text in texts_in(field, field.table.fields)),
        "leads to other sites": len(hosts) > 1,
        "has a query": field.share(lambda value: "?" in value or "#" in value) * (not is_own),
        "does something": field.share(lambda value: not LINK_ACTIONS.isdisjoint(words_of(path_of(value)))) == 1,
        "is the same link in many rows": len(field.distinct) < len(field.present) / 2,
    }


def _list(table: ObservedTable) -> dict[str, float]:
    assert table.cell is not None
    items = Counter(item for value in table.cell.present for item in set(value.split(AND)))
    steady = [field for each in table.family() for field in each.fields if field.varies and field.filled > 1 / 2]
    is_linked = any(field.read == "@href" for field in steady) and any(field.is_text for field in steady)
    is_long = sum(map(len, items)) > len(items) * LONG_TEXT / 3
    return {
        "lists what other rows list": sum(count for count in items.values() if count > 1) / max(1, items.total()),
        "lists teasers": is_linked * (any(field.is_picture or field.kind == "date" for field in steady) or is_long / 3),
        "lists records": min(1.0, max(0, sum(field.is_text for field in steady) - 1) / FEW_WORDS),
    }
