"""The one notion of "the same fact": fields whose values, row by row, mean the same.

A page may state its date in the text, an attribute, two meta tags and a script. Each is good, and all but one are
too many. So fields are grouped, the group is judged, its best member gives the column, and any member its name.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from roadrunner.fields.canonical import keys_of_text, keys_of_url, tokens_of, url_words
from roadrunner.fields.meanings import telling_words
from roadrunner.fields.observed import (
    CHARACTERS_READ,
    ELLIPSES,
    LONG_TEXT,
    NEARLY_ALWAYS,
    USUAL,
    ObservedField,
    ObservedTable,
)
from roadrunner.fields.vocabulary import DATA_WORDS, EMPTY_WORDS, FUNCTION_WORDS, MEANINGS
from roadrunner.page.attributes import REAL
from roadrunner.page.metadata import LINKED_DATA
from roadrunner.page.regexes import regex
from roadrunner.page.words import words_in
from roadrunner.schema.model import AND

# Rows in which fields are compared.
ROWS_COMPARED = 60
# Two fields that are both on show may well be two facts, such as a price and a list price. They must agree in nearly
# all rows, and in so many characters of different values. For a copy that only programs read, less will do.
ON_SHOW, UNSEEN = (0.95, 6), (USUAL, 3)
# Long texts and lists are one fact if each has this share of the other's words.
SAME_WORDS = 0.75
# A word that so many fields have in one row tells nothing about any two of them.
COMMON = 40
# A word that is cut short keeps at least this many letters.
STEM = 4
# A long text is whole if it has this share of the length of its longest copy.
WHOLE_TEXT = 0.95
# `kcal` and `mins` are among the longest units.
UNIT = 4
_QUALIFIERS = [MEANINGS[name].same for name in ("old_price", "updated", "end")]
_FOR_A_SCREEN = regex(
    r"(?i)mobile|desktop|hid(?:e|den)|visible|screen|print|sr-|d-none|short|long|full|\b(?:xs|sm|md|lg)\b"
)

Marker = tuple[int, str, int]  # a row, a key or a word in it, and whether it is of text, a link or a picture


def find_facts(fields: Sequence[ObservedField]) -> None:
    """Each field joins the first field that it agrees with best, so that no chain of near misses makes one group."""
    holders: dict[Marker, list[ObservedField]] = defaultdict(list)
    word_holders: dict[Marker, list[ObservedField]] = defaultdict(list)
    grouped: list[ObservedField] = []
    for field in sorted(fields, key=lambda field: (not field.is_visible, -field.filled)):
        keys = list(_keys(field))
        rows: dict[ObservedField, set[int]] = defaultdict(set)
        for marker in keys:
            for other in holders[marker][:COMMON]:
                rows[other].add(marker[0])
        for row, other in _cut_short(field, grouped):
            rows[other].add(row)
        agreement = {other: _agreement(field, other, own) for other, own in rows.items()}
        is_long = not field.is_url and (field.length > LONG_TEXT or AND in "".join(field.sample))
        for other in _with_the_same_words(field, word_holders) if is_long else ():
            agreement[other] = max(agreement.get(other, 0), SAME_WORDS)
        best = max(agreement, key=agreement.__getitem__, default=None)
        field.fact = best.fact if best and agreement[best] else []
        field.fact.append(field)
        if len(field.fact) == 1 or not field.is_visible:
            grouped += [field] * (not field.is_url and not field.is_embedded)
            for marker in keys:
                holders[marker].append(field)
            for word in bag_of(field) if is_long else ():
                word_holders[word].append(field)


def _with_the_same_words(field: ObservedField, holders: dict[Marker, list[ObservedField]]) -> Iterator[ObservedField]:
    for other, count in Counter(other for word in bag_of(field) for other in holders[word]).items():
        if count >= SAME_WORDS * max(len(bag_of(field)), len(bag_of(other))) and not _are_told_apart(field, other):
            yield other


def _medium(field: ObservedField) -> int:
    return field.is_url + field.is_picture + field.is_gallery


def _fixed(field: ObservedField) -> set[str]:
    """The words that all of a field's different values have."""
    values = [url_words(value) if field.is_url else tokens_of(value) for value in field.sample]
    counts = Counter(word for words in values for word in set(words))
    return {word for word, count in counts.items() if count >= max(2, USUAL * len(values))}


def _keys(field: ObservedField) -> Iterator[Marker]:
    # On show, words around a figure are its unit, but words around a name may make it another thing.
    is_figure = field.share(lambda value: any(map(str.isdigit, value))) > 1 / 2 and field.length < LONG_TEXT / 2
    fixed, medium = _fixed(field) if is_figure or not field.is_visible else set(), _medium(field)
    for row, value in enumerate(field.values[:ROWS_COMPARED]):
        if value:
            start = value[:CHARACTERS_READ]
            keys = (
                keys_of_url(start.partition(AND)[0], fixed, field.is_picture)
                if field.is_url
                else keys_of_text(start, fixed)
            )
            yield from ((row, key, medium) for key in dict.fromkeys(keys))


def _cut_short(field: ObservedField, grouped: Sequence[ObservedField]) -> Iterator[tuple[int, ObservedField]]:
    """The rows in which an earlier field has this one's value, cut short with an ellipsis, or the other way round."""
    for other in grouped if field.is_cut_short else (each for each in grouped if each.is_cut_short):
        for row, pair in enumerate(zip(field.values[:ROWS_COMPARED], other.values, strict=False)):
            short, long = sorted(pair, key=len)
            if (start := short.rstrip(". …")) and short.endswith(ELLIPSES) and long.startswith(start):
                yield row, other


def bag_of(field: ObservedField) -> frozenset[Marker]:
    """The words of each row, less those that all rows have, such as a unit or a host."""
    if field.bag is not None:
        return field.bag
    fixed, medium, words = _fixed(field), _medium(field), url_words if field.is_url else tokens_of
    cells = [(row, set(words(v[: 2 * CHARACTERS_READ]))) for row, v in enumerate(field.values[:ROWS_COMPARED]) if v]
    field.bag = frozenset((row, word, medium) for row, own in cells for word in own - fixed or own)
    return field.bag


def _agreement(field: ObservedField, other: ObservedField, rows: set[int]) -> float:
    """The share of their common rows in which two fields agree, or 0 if that is too little to make them one fact."""
    pairs = list(zip(field.values[:ROWS_COMPARED], other.values, strict=False))
    both = sum(bool(a and b) for a, b in pairs)
    least, characters = ON_SHOW if field.is_visible and other.fact[0].is_visible else UNSEEN
    if len(rows) < least * both or 2 * both < sum(bool(a) for a, _ in pairs):
        return 0
    if sum(map(len, {pairs[row][0] for row in rows})) < characters and not _are_called_alike(field, other):
        return 0
    return 0 if _are_told_apart(field, other.fact[0]) else len(rows) / both


def _are_called_alike(a: ObservedField, b: ObservedField) -> bool:
    """Equal values may be chance where they are few and short, but not under like words."""
    ours, theirs = (telling_words(" ".join((field.label, *field.own_words))) - EMPTY_WORDS for field in (a, b))
    meant = (meaning.same for meaning in MEANINGS.values())
    shared = ours & theirs if a.is_visible != b.is_visible else ours & theirs & DATA_WORDS
    return bool(shared) or any(
        telling_words(" ".join(same)) & ours and telling_words(" ".join(same)) & theirs for same in meant
    )


def _are_told_apart(a: ObservedField, b: ObservedField) -> bool:
    """Whether the page shows both, and calls them different things or gives them in different units."""
    if not (a.is_visible and b.is_visible):
        return False
    ours, theirs = (words_in(field.label) for field in (a, b))
    if ours and theirs and not (_are_among(ours, theirs) or _are_among(theirs, ours)):
        return True
    if _are_figures_side_by_side(a, b):
        return True
    units = [{word[0] for word in field.fixed_words} | {field.kind} & {"price"} for field in (a, b)]
    if all(units) and units[0].isdisjoint(units[1]):
        return True
    said = [field.own_words.union(words_in(field.label)) for field in (a, b)]
    return any(words.isdisjoint(said[0]) != words.isdisjoint(said[1]) for words in _QUALIFIERS) and a.kind != "words"


def _are_among(words: Sequence[str], others: Sequence[str]) -> bool:
    """A word may be cut short, as `carbs` is."""
    stems = [other.removesuffix("s") for other in others]
    return all(
        any(stem[:STEM] == word[:STEM] and (stem.startswith(word) or word.startswith(stem)) for stem in stems)
        for word in (word.removesuffix("s") for word in words)
    )


def _are_figures_side_by_side(a: ObservedField, b: ObservedField) -> bool:
    """Like siblings with a class each, such as `list-price` and `sale-price`, unless one is for other screens."""
    (*outer, one), (*others, other) = a.place.elements, b.place.elements
    if a.kind == "words" or one.tag != other.tag or not outer or not others or outer[-1] is not others[-1]:
        return False
    is_for_a_screen = any(map(_FOR_A_SCREEN.search, one.marks ^ other.marks))
    return bool(one.marks - other.marks and other.marks - one.marks) and not is_for_a_screen


def best_first(fact: list[ObservedField]) -> None:
    """The best field of a fact is well filled, whole, free of template words, and on show, in that order."""
    fullest = max(field.filled for field in fact)
    # The window's title is longer only by the site's name.
    longest = max(field.length * ("title" not in field.tags) for field in fact)
    # A script's copy is bare because it is in code, and so is no measure.
    barest = min(
        (_padding(field) for field in fact if field.is_visible or field.read.startswith(LINKED_DATA)), default=0
    )

    def faults(field: ObservedField) -> tuple[float, ...]:
        is_in_a_list = any(other.origin and other.home is field.inner for other in fact)
        return (
            field.filled < NEARLY_ALWAYS * fullest,
            (field.is_cut_short and field.length < longest and longest < 3 * LONG_TEXT)
            or (field.share(lambda value: value.endswith(ELLIPSES)) > 1 / 2 and field.length < longest),
            field.is_url and field.share(lambda value: AND in value) > 0,
            _padding(field) > barest,
            # The picture that a page declares has its full size.
            not (field.is_visible or (field.is_picture and field.is_metadata)),
            field.is_whole or is_in_a_list,
            "h1" not in field.tags,
            field.length < WHOLE_TEXT * longest and longest > LONG_TEXT and not field.is_url,
            field.read not in ("@src", "@" + REAL),
            -field.worth,
            field.place.order,
        )

    fact[:] = sorted(fact, key=faults)


def _padding(field: ObservedField) -> int:
    """How many letters of a template's phrase its values have. A short word may be a unit, and does not count."""
    words = [word for word in field.fixed_words if len(word) > UNIT or not word.isascii() or word in FUNCTION_WORDS]
    size = sum(map(len, words))
    # Long texts share some words by chance.
    return 0 if field.is_url or field.kind == "date" or size < field.length / 5 - 10 else size


def find_echoes(page: ObservedTable) -> None:
    """A script often holds the records of a list once more, in a table of its own, under telling keys."""
    holders: dict[str, list[ObservedField]] = defaultdict(list)
    for field in (field for table in page.family() for field in table.fields if field.keys and field.varies):
        for key in _all_keys(field, field.distinct):
            holders[key].append(field)
    for field in (field for table in page.family() for field in table.fields if holders and field.is_visible):
        if field.varies and sum(map(len, field.sample)) >= 2 * ON_SHOW[1]:
            field.echoes = sorted(_echoes_of(field, holders), key=lambda other: (other.place.order, other.read))


def _echoes_of(field: ObservedField, holders: dict[str, list[ObservedField]]) -> list[ObservedField]:
    fixed = _fixed(field)
    found = [{other for key in keys_of_text(value, fixed) for other in holders.get(key, ())} for value in field.sample]
    counts = Counter(other for own in found for other in own if other.table is not field.table)
    alike = (other for other, count in counts.items() if count >= USUAL * len(found))
    return [other for other in alike if len(other.distinct) <= 2 * len(field.distinct)]


def _all_keys(field: ObservedField, values: frozenset[str]) -> set[str]:
    items = [item for value in values for item in value.split(AND)] if not field.is_url else []
    return {key for item in items for key in keys_of_text(item[:CHARACTERS_READ], ())}
