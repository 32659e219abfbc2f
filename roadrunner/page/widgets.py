"""Repairs of one element whose markup shows a value that is not plainly its text.

All the elements that stand in one place decide together, and the grammar names the repair there. So it costs nothing
anywhere else, and nothing at all if no wanted field lies in that place.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial

from roadrunner.page.attributes import REAL, attribute, is_placeholder
from roadrunner.page.dom import READINGS, SHOWN_BESIDE, Dom, children, is_amid_words, shown_options, text_of
from roadrunner.page.folds import fold_in, unfold
from roadrunner.page.hidden import parsed
from roadrunner.page.listings import is_listing, make_table

_FEWEST_STARS, _MOST_STARS = 3, 10
_STATED = ("aria-label", "title", "data-rating", "data-score", "data-average")
_STAR = re.compile(r"(?i)star(?!t)|rating|[★☆]")
_STAR_TEXT = re.compile(r"(?:star\w*|[★☆])?")
_ICON_ATTRIBUTES = ("class", "src", "href", "xlink:href", "data-icon", "data-prefix", "fill")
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
    """The choice of a drop-down list is written before it. Its options stay, as they may be data too."""
    for select in _tagged(parent, "select"):
        if shown_options(select):
            _show(text_of(select), "selected", select)
            select.attrs[SHOWN_BESIDE] = ""


def _choices(parent: Dom) -> tuple[str, ...]:
    return tuple(text_of(select) for select in _tagged(parent, "select") if select.css_first("[selected]"))


def _stars(parent: Dom) -> list[tuple[Dom, frozenset[str]]]:
    """The children that are stars, each with the words that describe it."""
    icons = [node for node in parent.iter() if node.tag in ("i", "span", "svg", "img", "li", "div", "mat-icon")]
    if len(icons) > _MOST_STARS + 1:
        return []
    stars = []
    for icon in icons:
        if _STAR_TEXT.fullmatch(text := text_of(icon)) and len(parts := icon.css("*")) <= 4:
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


def _star_repair(parents: Sequence[Dom]) -> str | None:
    """The way of counting under which the rating varies, and no star is lit after one that is not."""
    rows = [[words for _, words in stars] for parent in parents if (stars := _stars(parent))]
    if 2 * len(rows) < len(parents) or max(map(len, rows)) < _FEWEST_STARS:
        return None
    if any(re.search(r"\d", parent.attributes.get(name) or "") for parent in parents for name in _STATED):
        return None  # the site says it more exactly than its stars can
    for name, lit_is_marked in ("lit stars", True), ("stars", False):
        values = [[_rating([star], lit_is_marked) for star in row] for row in rows]
        if len(set(map(sum, values))) > 1 and all(row == sorted(row, reverse=True) for row in values):
            return name
    return None


def _spare_pictures(parent: Dom) -> list[tuple[Dom, Dom]]:
    """Each `<noscript>` with its picture, unless that is a tracker or an advertisement, or is there anyway."""
    found = []
    for noscript in () if _tagged(parent, "script") else _tagged(parent, "noscript"):
        picture = parsed(text).css_first("img") if "<img" in (text := noscript.text()).lower() else None
        if picture is not None and picture.attributes.get("width") not in ("0", "1"):
            found.append((noscript, picture))
    has_own = found and not all(is_placeholder(attribute(img.attributes, REAL)) for img in parent.css("img"))
    return [] if has_own else found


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
    custom = [node for node in parent.iter() if "-" in (node.tag or "") and node.text(deep=False) == node.text() != ""]
    is_alone = len(custom) == 1 == len(children(parent))
    return [*_tagged(parent, "ruby"), *(node for node in custom if is_alone or is_amid_words(node))]


def join_words(parent: Dom) -> None:
    for node in _word_parts(parent):
        for reading in [child for child in node.iter() if child.tag in READINGS]:
            reading.remove()
        for base in _tagged(node, "rb"):
            base.unwrap()
        node.unwrap()


def _cut_words(parents: Sequence[Dom]) -> bool:
    """Whether such an element stands in running text. After a label it holds a value of its own."""
    before = set()
    for node in (node for parent in parents for node in _word_parts(parent)):
        if node.tag == "ruby" and len(children(node.parent or node)) > 1:
            return True
        sides = [(each and each.is_text_node and each.text_content) or "" for each in (node.prev, node.next)]
        if sides[0][-1:].isalpha() or sides[1][:1].isalpha():
            return True
        before.add(tuple(side.rstrip()[-1:].isalpha() and side for side in sides))
    return len(before) > 2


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
    tags = {child.tag or "" for parent in parents for child in parent.iter()}
    if parents[0].tag == "pre":
        return ("columns",) if 2 * sum(map(is_listing, parents)) >= len(parents) else ()
    needs = {
        "folded text": not tags.isdisjoint(("span", "div", "p")) and any(map(fold_in, parents)),
        "words": any(tag == "ruby" or "-" in tag[1:] for tag in tags) and _cut_words(parents),
        "choices": "select" in tags and len(set(map(_choices, parents))) > 1,
        "spare pictures": "noscript" in tags and len(set(map(_pictures, parents)) - {()}) > 1,
    }
    stars = _star_repair(parents) if tags and len(parents) > 1 else None
    return (*(name for name, is_needed in needs.items() if is_needed), *filter(None, [stars]))
