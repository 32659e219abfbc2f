"""Values as HTML, written here with all of the page's text escaped, or as the Markdown that turbohtml makes of it."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from html import escape, unescape
from itertools import groupby, takewhile
from typing import Any
from urllib.parse import quote

from roadrunner.extract.paragraphs import Box, Look, Paragraph, paragraphs_of

# A link of another scheme, such as `javascript:` or `data:`, may run code. Its text stays.
_SAFE_LINK = re.compile(r"(?:https?|ftp|mailto|tel):|[^:/?#]*(?:[/?#]|$)", re.I)
_UNFIT_FOR_A_LINK = re.compile(r'[\x00-\x20\x7f"<>\\()`|]')
# A text with none of this, such as `-5` or `A_1`, is its own Markdown.
_MAY_BE_MARKDOWN = re.compile(r"[\\`*\[\]<~]|(?<![^\W_])_|_(?![^\W_])|&#?\w+;|^(?:(?:\d+[.)]|[-+]|#+)(?: |$)|>|\W*$)")


def marked_up(value: str, form: str, resolve: Callable[[str], str], separator: str | None = None) -> str:
    """`value` may be `Located`. `resolve` gives the address of a link, and `separator` is that of a list's cell."""
    paragraphs = paragraphs_of(value, getattr(value, "runs", ()), separator)
    for paragraph in paragraphs:
        paragraph.spans[:] = [
            (text, look._replace(link=_address(look.link, resolve))) for text, look in paragraph.spans
        ]
    html = "".join(_html(paragraphs))
    if form == "html":
        return html
    if "<" not in html and not _MAY_BE_MARKDOWN.search(text := unescape(html)):
        return text
    return _markdown(html.replace("<br><br>", "<p>"))


def _address(link: str | None, resolve: Callable[[str], str]) -> str | None:
    if not link or not link.strip():
        return None
    address = _UNFIT_FOR_A_LINK.sub(lambda found: quote(found[0]), re.sub("[\t\r\n]", "", resolve(link).strip()))
    return address if _SAFE_LINK.match(address) else None


def _shared(one: Sequence[Box], other: Sequence[Box]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def _html(paragraphs: Sequence[Paragraph]) -> Iterator[str]:
    around: tuple[Box, ...] = ()
    sizes = {boxes: len(list(group)) for boxes, group in groupby(paragraph.boxes for paragraph in paragraphs)}
    for boxes, kind, spans in paragraphs:
        shared = _shared(around, boxes)
        yield from (f"</{box.tag}>" for box in reversed(around[shared:]))
        for at, box in enumerate(boxes[shared:], shared):
            yield _start_tag(
                box, boxes[at + 1] if box.tag == "ol" else around[at] if at == shared < len(around) else None
            )
        is_alone = (
            sizes[boxes] == 1 and shared < len(boxes) and boxes[-1].tag == "li" if boxes else len(paragraphs) == 1
        )
        inner = escape(spans[0][0], quote=False) if kind == "pre" else "".join(_html_spans(spans))
        yield inner if is_alone and kind == "p" else f"<{kind}>{inner}</{kind}>"
        around = boxes
    yield from (f"</{box.tag}>" for box in reversed(around))


def _start_tag(box: Box, item: Box | None) -> str:
    """`item` is the first in a list, or the one before an item."""
    if item and box.tag == "ol" and item.number != 1:
        return f'<ol start="{item.number}">'
    if item and item.number is not None and box.number not in (None, item.number + 1):
        return f'<li value="{box.number}">'
    return f"<{box.tag}>"


def _html_spans(spans: Sequence[tuple[str, Look]]) -> Iterator[str]:
    for text, look in spans:
        text = escape(text, quote=False).replace("\n", "<br>")
        for tag in reversed(look.emphases):
            text = f"<{tag}>{text}</{tag}>"
        yield f'<a href="{escape(look.link)}">{text}</a>' if look.link else text


def _markdown(html: str) -> str:
    import turbohtml

    return turbohtml.parse(html, positions=False).to_markdown(_markdown_style())


@cache
def _markdown_style() -> Any:
    from turbohtml import Markdown

    # Bullets are stars, since a cell that starts with a dash is guarded as a formula in CSV.
    return Markdown(
        lists=Markdown.Lists(bullets="*"),
        links=Markdown.Links(autolink=False),
        document=Markdown.Document(line_break="backslash"),
    )
