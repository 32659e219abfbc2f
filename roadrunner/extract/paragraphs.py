"""A value's text with the structure that it has on the page: paragraphs, lists, quotes, links and emphasis.

The value decides what the text is. The page's nodes only say how it is arranged, so whatever was cut from the value,
or hidden, is left out here too.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from roadrunner.page.digits import RAISED, respelled
from roadrunner.page.dom import (
    HEADINGS,
    INLINE,
    TEXT,
    Dom,
    is_custom_inline,
    is_unseen,
    siblings,
    string_at,
    text_of,
    visible,
)
from roadrunner.page.folds import unfolded_copy

_EMPHASES = {"b": "strong", "strong": "strong", "i": "em", "em": "em", "code": "code"}
_EMPHASES |= {"s": "del", "del": "del", "strike": "del", "sub": "sub", "sup": "sup"}
# These make no paragraph, but part words.
_CELLS = ("td", "th")
# Lists and quotes that nest deeper are flattened, since each level indents every line in it.
_DEEPEST = 12
_VISIBLE = re.compile(r"\S")


class Box(NamedTuple):
    """A list, an item or a quote. `key` tells it from its neighbours."""

    tag: str
    key: int
    number: int | None = None  # of an item in a numbered list


class Look(NamedTuple):
    link: str | None = None
    emphases: tuple[str, ...] = ()


class Setting(NamedTuple):
    boxes: tuple[Box, ...] = ()
    kind: str = "p"  # or a heading's tag, or `pre`
    look: Look = Look()


class Paragraph(NamedTuple):
    boxes: tuple[Box, ...]
    kind: str
    spans: list[tuple[str, Look]]  # a line break is "\n"


# A string with its place. With no place, a paragraph ends.
_Piece = tuple[str, Setting | None]
_END: _Piece = ("", None)


def paragraphs_of(value: str, runs: Sequence[tuple[Dom, Dom]], separator: str | None = None) -> list[Paragraph]:
    """`runs` are the siblings that the value was read from; with a `separator`, it joins the items of a list."""
    pieces = list(_pieces(runs, is_list=separator is not None))
    kept = _within(value, pieces) or _along(value, pieces, ["|", separator or "|"]) or [(value, Setting())]
    paragraphs: list[Paragraph] = []
    is_open = False
    for text, place in kept:
        if place is not None and not is_open and text.strip():
            paragraphs.append(Paragraph(place.boxes, place.kind, []))
            is_open = True
        if place is None:
            is_open = False
        elif is_open:
            paragraphs[-1].spans.append((text, place.look))
    return [paragraph._replace(spans=_tidied(paragraph)) for paragraph in paragraphs]


def _pieces(runs: Sequence[tuple[Dom, Dom]], is_list: bool) -> Iterator[_Piece]:
    numbers: dict[int, int] = {}
    for first, last in runs:
        nodes = siblings(first, last)
        if (whole := unfolded_copy(nodes)) is not None:
            nodes = list(whole.iter(include_text=True))
        if len(runs) == len(nodes) == 1 and not is_list and first.tag not in (TEXT, "ul", "ol", "pre", "select"):
            nodes = list(nodes[0].iter(include_text=True))  # The element is the field, not a part of its value.
        pieces = list(_pieces_of(nodes, last, numbers))
        texts = respelled([text if place else " " for text, place in pieces])
        yield from ((text, place) if place else _END for text, (_, place) in zip(texts, pieces, strict=True))


def _pieces_of(nodes: list[Dom], last: Dom, numbers: dict[int, int]) -> Iterator[_Piece]:
    # A stack, not recursion: pages may nest deeper than Python does.
    stack: list[tuple[Iterator[Dom], Setting, _Piece]] = [(iter(nodes), Setting(), (" ", Setting()))]
    while stack:
        rest, place, closing = stack[-1]
        node = next(rest, None)
        if node is None:
            stack.pop()
            yield closing
        elif (tag := node.tag or "") == TEXT:
            text = visible(string_at(node) if node.mem_id == last.mem_id else node.text_content or "")
            yield text if place.kind == "pre" else re.sub(r"\s+", " ", text), place
        elif tag == "br":
            yield "\n", place
        elif tag == "select":
            yield f" {text_of(node)} ", place
        elif not is_unseen(node):
            edge = _edge(node, place)
            yield (RAISED, place) if tag == "sup" else edge
            stack.append((node.iter(include_text=True), _inside(node, tag, place, numbers), edge))


def _edge(node: Dom, place: Setting) -> _Piece:
    if node.tag in INLINE or node.tag == "rb" or is_custom_inline(node):
        return "", place
    return (" ", place) if node.tag in _CELLS else _END


def _inside(node: Dom, tag: str, place: Setting, numbers: dict[int, int]) -> Setting:
    look = place.look
    if tag == "a":
        return place._replace(look=look._replace(link=node.attributes.get("href")))
    if tag in _EMPHASES and _EMPHASES[tag] not in look.emphases:
        return place._replace(look=look._replace(emphases=(*look.emphases, _EMPHASES[tag])))
    if tag == "pre" or (tag in HEADINGS and place.kind != "pre"):
        return place._replace(kind=tag)
    if tag == "blockquote" and len(place.boxes) < _DEEPEST:
        return place._replace(boxes=(*place.boxes, Box(tag, node.mem_id)))
    if tag == "li" and len(place.boxes) < _DEEPEST and (parent := node.parent) is not None:
        if parent.tag == "ol" and node.mem_id not in numbers:
            numbers.update(_numbers(parent))
        number = numbers.get(node.mem_id)
        boxes = Box("ul" if number is None else "ol", parent.mem_id), Box(tag, node.mem_id, number)
        return place._replace(boxes=place.boxes + boxes)
    return place


def _numbers(ordered: Dom) -> Iterator[tuple[int, int]]:
    """Each item of a list, with the number that a browser shows."""

    def given(node: Dom, name: str, default: int) -> int:
        found = re.match(r"\s*([-+]?[0-9]{1,9})", node.attributes.get(name) or "")
        return int(found[1]) if found else default

    items = [child for child in ordered.iter() if child.tag == "li"]
    step = -1 if "reversed" in ordered.attributes else 1
    number = given(ordered, "start", 1 if step > 0 else len(items))
    for item in items:
        number = given(item, "value", number)
        yield item.mem_id, number
        number += step


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _within(value: str, pieces: list[_Piece]) -> list[_Piece] | None:
    """The pieces trimmed to the value, if it is one stretch of their text."""
    wanted = _squeezed(value)
    start = "".join(_squeezed(text) for text, _ in pieces).find(wanted)
    if start < 0:
        return None
    kept, stop = [], start + len(wanted)
    for text, place in pieces:
        size = len(_squeezed(text))
        if start > 0 or size > stop:
            at = [*(found.start() for found in _VISIBLE.finditer(text)), len(text)]
            text = text[at[min(start, size)] if start > 0 else 0 : at[min(max(stop, 0), size)]]
        kept.append((text, place))
        start, stop = start - size, stop - size
    return kept


def _along(value: str, pieces: list[_Piece], joints: Sequence[str]) -> list[_Piece] | None:
    """The pieces that spell the value, if it only leaves some out, trims some, or has joints between them."""
    wanted, at = _squeezed(value), 0
    kept: list[_Piece] = []
    is_new_paragraph = False
    for text, place in pieces:
        if not text.strip():
            kept.append((text, place))
            is_new_paragraph |= place is None
            continue
        # The item of a list has lost its bullet, and the separator after it.
        for form, joint in ((form, joint) for form in (text, text.strip(" |·•▢,")) for joint in ("", *joints)):
            if form and wanted.startswith(spelled := _squeezed(joint + form), at):
                if joint and not is_new_paragraph:
                    kept.append(
                        (f" {joint.strip()} " if joint == "|" else joint, place and place._replace(look=Look()))
                    )
                kept.append((form, place))
                at, is_new_paragraph = at + len(spelled), False
                break
    return kept if at == len(wanted) else None


def _tidied(paragraph: Paragraph) -> list[tuple[str, Look]]:
    """White space collapsed and outside the links and emphases that it borders, and equal neighbours joined."""
    if paragraph.kind == "pre":
        return [("".join(text for text, _ in paragraph.spans).strip("\n").rstrip(), Look())]
    spans: list[tuple[list[str], Look]] = []
    gap = ""
    for text, look in paragraph.spans:
        gap += text[: len(text) - len(text.lstrip())]
        if not text.strip():
            continue
        gap = "\n" * min(2, gap.count("\n")) or " " * bool(gap)
        if spans and spans[-1][1] == look and "\n" not in gap:
            spans[-1][0].append(gap + text.strip())
        else:
            spans += [([gap], Look())] * bool(spans and gap) + [([text.strip()], look)]
        gap = text[len(text.rstrip()) :]
    return [("".join(texts), look) for texts, look in spans]
