"""Repairs of one element whose markup shows a value that is not plainly its text.

All the elements that stand in one place decide together, and the grammar names the repair there. So it costs nothing
anywhere else, and nothing at all if no wanted field lies in that place.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

from roadrunner.page.attributes import REAL, attribute, is_placeholder
from roadrunner.page.dom import (
    READINGS,
    SHOWN_BESIDE,
    Dom,
    children,
    is_custom,
    is_custom_inline,
    shown_options,
    text_of,
    touches,
)
from roadrunner.page.folds import fold_in, unfold
from roadrunner.page.hidden import parsed
from roadrunner.page.listings import is_listing, make_table
from roadrunner.page.regexes import regex

_FEWEST_STARS, _MOST_STARS = 3, 10
_PARTS_OF_ICON = 4
# So many elements of one place tell whether it has stars.
_SAMPLES_JUDGED = 30
_STATED = ("aria-label", "title", "data-rating", "data-score", "data-average")
_STAR = regex(r"(?i)star(?!t)|rating|[★☆]")
_STAR_TEXT = regex(r"(?:star\w*|[★☆])?")
_ICON_ATTRIBUTES = ("class", "src", "href", "xlink:href", "data-icon", "data-prefix", "fill")
_EMPHASES = ("b", "strong", "em", "i", "mark", "span")
_LIT = frozenset(["active", "checked", "fas", "fill", "filled", "full", "gold", "lit", "on", "selected", "solid", "★"])
_UNLIT = frozenset(["blank", "border", "disabled", "empty", "far", "gray", "grey", "inactive", "line", "muted", "☆"])
_UNLIT |= {"none", "o", "off", "outline", "regular", "unchecked", "unfilled"}


def _show(value: str, name: str, before: Dom) -> None:
    span = before.parser.create_node("span")
    span.attrs["class"] = name
    span.insert_child(value)
    before.insert_before(span)


def _tagged(parent: Dom, tag: str) -> list[Dom]:
    return [child for child in parent.iter() if child.tag == tag]


def show_choices(parent: Dom) -> None:
    """The choice of a drop-down list is written before it, and its options stay. Radio buttons leave only theirs."""
    for select in _tagged(parent, "select"):
        if shown_options(select):
            _show(text_of(select), f"selected {select.attributes.get('name') or ''}", select)
            select.attrs[SHOWN_BESIDE] = ""
    if buttons := _radio_buttons(parent):
        _show(" ".join(text_of(label) for label, is_on in buttons if is_on), "selected", buttons[0][0])
        for node in (*parent.css("input[type=radio]"), *(label for label, _ in buttons)):
            node.remove()


def _radio_buttons(parent: Dom) -> list[tuple[Dom, bool]]:
    """The label of each, and whether it is chosen."""
    labels = _tagged(parent, "label")
    inputs = parent.css("input[type=radio]") if len(labels) > 1 else []
    is_on = ["checked" in each.attributes for each in inputs]
    return list(zip(labels, is_on, strict=True)) if len(labels) == len(inputs) and all(map(text_of, labels)) else []


def _choices(parent: Dom) -> tuple[str, ...]:
    selects = (select for select in _tagged(parent, "select") if select.css_first("[selected]"))
    return tuple(map(text_of, (*selects, *(label for label, is_on in _radio_buttons(parent) if is_on))))


def _stars(parent: Dom) -> list[tuple[Dom, frozenset[str]]]:
    """The children that are stars, each with the words that describe it."""
    icons = [node for node in parent.iter() if node.tag in ("i", "span", "svg", "img", "li", "div", "mat-icon")]
    if len(icons) > _MOST_STARS + 1:
        return []
    stars = []
    for icon in icons:
        parts = list(islice(icon.traverse(), _PARTS_OF_ICON + 1))
        if len(parts) <= _PARTS_OF_ICON and _STAR_TEXT.fullmatch(text := text_of(icon)):
            parts = [part for part in parts if part.is_element_node]
            names = " ".join([text, *(part.attributes.get(name) or "" for part in parts for name in _ICON_ATTRIBUTES)])
            if _STAR.search(f"{names} {parent.attributes.get('class')}"):
                stars.append((icon, frozenset(map(str.lower, re.findall("[A-Z]?[a-z]+|[★☆]", names)))))
    return [star for star in stars if star[0].tag == stars[0][0].tag]


def count_stars(parent: Dom, lit_is_marked: bool) -> None:
    """A row of stars becomes their number. A site marks either those that are lit, or those that are not."""
    if stars := _stars(parent):
        _show(f"{_rating([words for _, words in stars], lit_is_marked):g}", "rating", stars[0][0])
        for icon, _ in stars:
            icon.remove()


def _rating(stars: Sequence[frozenset[str]], lit_is_marked: bool) -> float:
    # A filled ★ may be greyed by its class, so the sign alone marks nothing.
    lit = (bool(words & _LIT - {"★"}) if lit_is_marked else not words & _UNLIT for words in stars)
    return sum(0.5 if "half" in words else is_lit for words, is_lit in zip(stars, lit, strict=True))


def _star_repair(parents: Sequence[Dom]) -> tuple[str, ...]:
    if not any(_may_have_stars(parent) and _stars(parent) for parent in parents[:_SAMPLES_JUDGED]):
        return ()
    rows = [[words for _, words in stars] for parent in parents if (stars := _stars(parent))]
    if 2 * len(rows) < len(parents) or max(map(len, rows)) < _FEWEST_STARS or any(map(_states_rating, parents)):
        return ()
    return ("lit stars",) if _can_count(rows, True) else ("stars",) if _can_count(rows, False) else ()


def _may_have_stars(parent: Dom) -> bool:
    tags = [child.tag for child in islice(parent.iter(), _MOST_STARS + 2)]
    return len(tags) - len(set(tags)) >= _FEWEST_STARS - 1


def _states_rating(parent: Dom) -> bool:
    """A figure says it more exactly than stars can."""
    return any(re.search(r"\d", parent.attributes.get(name) or "") for name in _STATED)


def _can_count(rows: list[list[frozenset[str]]], lit_is_marked: bool) -> bool:
    """Whether the rating varies if it is counted this way, and no star is lit after one that is not."""
    values = [[_rating([star], lit_is_marked) for star in row] for row in rows]
    return len(set(map(sum, values))) > 1 and all(row == sorted(row, reverse=True) for row in values)


def _spare_pictures(parent: Dom) -> list[tuple[Dom, Dom]]:
    """Each `<noscript>` with its picture, unless that is a tracker or an advertisement, or is there anyway."""
    found = []
    for noscript in () if _tagged(parent, "script") else _tagged(parent, "noscript"):
        picture = parsed(text).css_first("img") if "<img" in (text := noscript.text()).lower() else None
        if picture is not None and picture.attributes.get("width") not in ("0", "1"):
            found.append((noscript, picture))
    own = {attribute(img.attributes, REAL).partition("?")[0] for img in parent.css("img")} if found else set()
    return [each for each in found if attribute(each[1].attributes, REAL).partition("?")[0] not in own]


def show_pictures(parent: Dom) -> None:
    """A picture that only a script would load is also given in `<noscript>`."""
    for noscript, picture in _spare_pictures(parent):
        for placeholder in _tagged(parent, "img"):
            if is_placeholder(attribute(placeholder.attributes, REAL)):
                placeholder.remove()
        noscript.replace_with(picture)


def _pictures(parent: Dom) -> tuple[str, ...]:
    return tuple(attribute(picture.attributes, REAL) for _, picture in _spare_pictures(parent))


def _word_parts(parent: Dom) -> list[Dom]:
    """Ruby, and custom elements that hold only some words of a line."""
    custom = [node for node in parent.iter() if is_custom(node) and _is_one_string(node)]
    is_alone = len(custom) == 1 == len(children(parent))
    return [*_tagged(parent, "ruby"), *(node for node in custom if is_alone or is_custom_inline(node))]


def _is_one_string(node: Dom) -> bool:
    while (inner := node.first_child) is not None and inner.next is None and inner.tag in _EMPHASES:
        node = inner
    return node.text(deep=False) == node.text() != ""


def join_words(parent: Dom) -> None:
    for node in _word_parts(parent):
        for reading in [child for child in node.iter() if child.tag in READINGS]:
            reading.remove()
        node.unwrap_tags(["rb", *_EMPHASES])
        node.unwrap()


def _cut_words(parents: Sequence[Dom]) -> bool:
    """Whether such an element stands in running text. After a label it holds a value of its own."""
    before = set()
    for node in (node for parent in parents for node in _word_parts(parent)):
        if touches(node, str.isalpha) or (node.tag == "ruby" and len(children(node.parent or node)) > 1):
            return True
        before.add(tuple(_words(each) for each in (node.prev, node.next)))
    return len(before) > 2


def _words(node: Dom | None) -> str:
    text = (node and node.text_content) or ""
    return text if text.rstrip()[-1:].isalpha() else ""


WIDGET_REPAIRS: dict[str, Callable[[Dom], object]] = {
    "folded text": unfold,
    "words": join_words,
    "choices": show_choices,
    "stars": partial(count_stars, lit_is_marked=False),
    "lit stars": partial(count_stars, lit_is_marked=True),
    "spare pictures": show_pictures,
    "columns": make_table,
}


def widget_repairs(parents: Sequence[Dom]) -> tuple[str, ...]:
    """The repairs that these elements, which stand in one place, call for."""
    if parents[0].tag == "pre":
        return ("columns",) if 2 * sum(map(is_listing, parents)) >= len(parents) else ()
    # One child of each tag, so that only the tests that can succeed are run.
    kinds = {child.tag: child for parent in parents for child in parent.iter() if child.is_element_node}
    needs = {
        "folded text": not kinds.keys().isdisjoint(("span", "div", "p")) and any(map(fold_in, parents)),
        "words": ("ruby" in kinds or any(map(is_custom, kinds.values()))) and _cut_words(parents),
        "choices": not kinds.keys().isdisjoint(("select", "label")) and len(set(map(_choices, parents))) > 1,
        "spare pictures": "noscript" in kinds and len(set(map(_pictures, parents)) - {()}) > 1,
    }
    return (*filter(needs.get, needs), *(_star_repair(parents) if kinds else ()))
