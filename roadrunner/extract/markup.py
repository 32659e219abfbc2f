"""Values as Markdown (CommonMark) or HTML. All markup is written here, and all that comes from the page is escaped."""

import re
from collections.abc import Callable, Iterator, Sequence
from html import escape
from itertools import groupby, takewhile
from operator import itemgetter
from urllib.parse import quote

from roadrunner.extract.paragraphs import Box, Look, Paragraph, paragraphs_of

# A link of another scheme, such as `javascript:` or `data:`, may run code. Its text stays.
_SAFE_LINK = re.compile(r"(?:https?|ftp|mailto|tel):|[^:/?#]*(?:[/?#]|$)", re.I)
_UNFIT_FOR_A_LINK = re.compile(r'[\x00-\x20\x7f"<>\\()`|]')
_MARKDOWN_SIGN = re.compile(r"[\\`*\[\]<~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
# What would make a line a heading, a quote, a list, a rule or a table's frame. The backslash goes at the match's end.
_MARKDOWN_START = re.compile(r"^(?:[0-9]+(?=[.)](?: |$))|(?=#+(?: |$)|>|[-+](?: |$)|[-=|: ]+\\?$))", re.M)
_MARKDOWN_EMPHASES = {"strong": "**", "em": "*", "code": ""}


def marked_up(value: str, form: str, resolve: Callable[[str], str], separator: str | None = None) -> str:
    """`value` may be `Located`. `resolve` gives the address of a link, and `separator` is that of a list's cell."""
    paragraphs = paragraphs_of(value, getattr(value, "runs", ()), separator)
    for paragraph in paragraphs:
        paragraph.spans[:] = [
            (text, look._replace(link=_address(look.link, resolve))) for text, look in paragraph.spans
        ]
    return "".join((_html if form == "html" else _markdown)(paragraphs))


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
            start = boxes[at + 1].number if box.tag == "ol" else 1
            yield f"<{box.tag}>" if start == 1 else f'<ol start="{start}">'
        is_alone = (
            sizes[boxes] == 1 and shared < len(boxes) and boxes[-1].tag == "li" if boxes else len(paragraphs) == 1
        )
        inner = escape(spans[0][0], quote=False) if kind == "pre" else "".join(_html_spans(spans))
        yield inner if is_alone and kind == "p" else f"<{kind}>{inner}</{kind}>"
        around = boxes
    yield from (f"</{box.tag}>" for box in reversed(around))


def _html_spans(spans: Sequence[tuple[str, Look]]) -> Iterator[str]:
    for text, look in spans:
        text = escape(text, quote=False).replace("\n", "<br>")
        for tag in reversed(look.emphases):
            text = f"<{tag}>{text}</{tag}>"
        yield f'<a href="{escape(look.link)}">{text}</a>' if look.link else text


def _markdown(paragraphs: Sequence[Paragraph]) -> Iterator[str]:
    around: tuple[Box, ...] | None = None
    for boxes, kind, spans in paragraphs:
        shared = _shared(around or (), boxes)
        # Bullets are stars, since a cell that starts with a dash is guarded as a formula in CSV.
        starts = [
            {"blockquote": "> ", "li": f"{b.number}. " if b.number is not None else "* "}.get(b.tag, "") for b in boxes
        ]
        indents = [start if start == "> " else " " * len(start) for start in starts]
        if around is not None:
            # A list under an item needs a blank line only if it starts at another number than 1.
            is_next_item = 0 < shared < len(boxes) and boxes[shared].tag == "li"
            is_inner_list = (
                shared == len(around) > 0 and around[-1].tag == "li" and starts[shared:] in (["", "* "], ["", "1. "])
            )
            yield "\n" if is_next_item or is_inner_list else "\n" + "".join(indents[:shared]).rstrip() + "\n"
        yield "".join(indents[:shared] + starts[shared:])
        yield _markdown_block(kind, spans).replace("\n", "\n" + "".join(indents))
        around = boxes


def _markdown_block(kind: str, spans: Sequence[tuple[str, Look]]) -> str:
    if kind == "pre":
        fence = _fence(spans[0][0], 3)
        return f"{fence}\n{spans[0][0].replace(chr(13), chr(10))}\n{fence}"
    text = "".join(_markdown_spans(spans))
    if kind != "p":
        return "#" * int(kind[1]) + " " + re.sub(r"#$", r"\\#", " ".join(text.split("\n")))
    text = _MARKDOWN_START.sub(lambda found: found[0] + "\\", text)
    # Two line breaks part paragraphs, and one is kept by a backslash.
    return "\n\n".join(part.replace("\n", "\\\n") for part in text.split("\n\n"))


def _markdown_spans(spans: Sequence[tuple[str, Look]]) -> Iterator[str]:
    # Neighbours that Markdown does not tell apart are joined, so that they are escaped as the one text that they are.
    spans = [("".join(text for text, _ in group), look) for look, group in groupby(_marked(spans), itemgetter(1))]
    for at, (text, look) in enumerate(spans):
        if "code" in look.emphases:
            fence, pad = _fence(text, 1), " " * ("`" in text)
            yield fence + pad + text + pad + fence
            continue
        text = _MARKDOWN_SIGN.sub(lambda found: "\\" + found[0], text)
        if text.endswith("!") and at + 1 < len(spans) and spans[at + 1][1].link and not look.link:
            text = text[:-1] + "\\!"  # or the link would be an image
        stars = "".join(_MARKDOWN_EMPHASES[each] for each in look.emphases)
        text = stars + text + stars
        yield f"[{text}]({_link_in_markdown(look.link)})" if look.link else text


def _marked(spans: Sequence[tuple[str, Look]]) -> Iterator[tuple[str, Look]]:
    """The spans with the emphases that Markdown can give them. Stars that touch other signs would show as stars."""
    padded = [(" ", Look()), *spans, (" ", Look())]
    for (before, left), (text, look), (after, right) in zip(padded, spans, padded[2:], strict=False):
        is_free = left == right == Look() and _is_edge(before[-1], text[0]) and _is_edge(after[0], text[-1])
        usable = ("strong", "em") if look.link else _MARKDOWN_EMPHASES
        yield text, look._replace(emphases=tuple(each for each in look.emphases if each in usable and is_free))


def _link_in_markdown(address: str) -> str:
    return re.sub(r"&(?=#?\w+;)", r"\\&", address)


def _is_edge(outside: str, inside: str) -> bool:
    return outside.isspace() or outside in ".,;:?!()\"'" or (inside.isalnum() and outside.isalnum())


def _fence(code: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])
