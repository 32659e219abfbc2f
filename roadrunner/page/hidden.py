"""Repairs of a whole page, where its tree lacks content that a reader sees, or has some that no reader does.

Each tells whether it changed anything. A grammar names at its root those that its sample needed, so other wrappers
neither pay for them nor see their effect.
"""

from collections.abc import Callable, Iterable
from functools import partial

from selectolax.lexbor import LexborHTMLParser

from roadrunner.errors import PageError
from roadrunner.page.dom import HEADINGS, MARGINS, NOT_CONTENT, Dom, is_custom, is_hidden, is_sort_key
from roadrunner.page.limits import Limits, check_page
from roadrunner.page.regexes import regex

# Shadow roots may hold shadow roots, this many deep.
_DEEPEST_SHADOW = 10
# The standard's name, its earlier one, and the one that Chrome writes in MHTML files.
_SHADOW_ROOTS = "template:is([shadowrootmode], [shadowroot], [shadowmode])"
# Any other element cannot have a shadow root, and still shows its own children.
_HOSTS = HEADINGS | MARGINS | {"article", "blockquote", "body", "div", "header", "main", "p", "section", "span"}
_DATA_TABLE = regex(r"(?is)\s*<(?:table|div|section)\b(?=.*<th\b).*</(?:table|div|section)>\s*")


def open_shadow_roots(root: Dom, fills_slots: bool = True, depth: int = 0) -> bool:
    """A saved shadow root is a `<template>` that the browser shows in place of its host's own children."""
    templates = root.css(_SHADOW_ROOTS) if depth < _DEEPEST_SHADOW else []
    for template in reversed(templates):
        holder = template
        if not template.first_child:
            # Lexbor keeps a template's content apart, and its copies lose inner templates, so it is parsed again.
            holder = parsed((template.html or "").removesuffix("</template>").partition(">")[2])
            open_shadow_roots(holder, fills_slots, depth + 1)
        host = template.parent
        if fills_slots and host and holder.first_child and (host.tag in _HOSTS or is_custom(host)):
            _fill_slots(holder, [node for node in host.iter(True) if node.mem_id != template.mem_id])
        _replace(template, holder)
    return bool(templates)


def _fill_slots(shadow: Dom, own: list[Dom]) -> None:
    """Each of the host's children stands in the first slot of its name. A slot that gets none shows its own content."""
    waiting: dict[str, list[Dom]] = {}
    for node in own:
        if node.tag not in NOT_CONTENT and node.tag != "meta":
            waiting.setdefault((node.is_element_node and node.attributes.get("slot")) or "", []).append(node)
            node.remove()
    slots = [(slot, waiting.pop(slot.attributes.get("name") or "", [])) for slot in shadow.css("slot")]
    for slot, nodes in reversed(slots):
        for node in nodes if any(not node.is_empty_text_node for node in nodes) else list(slot.iter(True)):
            slot.insert_before(node)
        slot.remove()


def uncomment_tables(root: Dom) -> bool:
    """Some sites ship a data table in a comment, and a script puts it on the page."""
    comments = [node for node in (root.parser.body or root).traverse() if node.is_comment_node]
    tables = [node for node in comments if _DATA_TABLE.fullmatch(node.comment_content or "")]
    for comment in tables:
        _replace(comment, parsed(comment.comment_content or ""))
    return bool(tables)


def parsed(markup: str) -> Dom:
    """An element that holds the markup; an empty one if that is nested too deeply to parse."""
    utf8 = b"<body>" + markup.encode()
    try:
        check_page(utf8, Limits())
    except PageError:
        utf8 = b""
    body = LexborHTMLParser(utf8).body
    assert body is not None
    return body


def _replace(place: Dom, holder: Dom) -> None:
    for node in list(holder.iter(include_text=True)):
        place.insert_before(node)
    place.remove()


def show_microdata_links(root: Dom) -> bool:
    """`<link itemprop href>` says the same as `<meta itemprop content>`."""
    links = root.css("body link[itemprop][href]")
    for link in links:
        meta = root.parser.create_node("meta")
        meta.attrs["itemprop"], meta.attrs["content"] = link.attrs["itemprop"], link.attrs["href"]
        link.replace_with(meta)
    return bool(links)


def drop_sort_keys(root: Dom) -> bool:
    suspects = root.css("[style*=none i], [style*=hidden i], [hidden], [class*=sort i], .hidden, .hide, .d-none")
    keys = [node for node in suspects if is_hidden(node) and is_sort_key(node)]
    for key in reversed(list({key.mem_id: key for key in keys}.values())):
        key.remove()
    return bool(keys)


PAGE_REPAIRS: dict[str, Callable[[Dom], bool]] = {
    "shadow trees": open_shadow_roots,
    # Wrappers that name this one were learnt with the host's children after the shadow root, not in its slots.
    "shadow roots": partial(open_shadow_roots, fills_slots=False),
    "commented tables": uncomment_tables,
    "microdata links": show_microdata_links,
    "sort keys": drop_sort_keys,
}


def repair_pages(roots: Iterable[Dom]) -> tuple[str, ...]:
    """Makes all the repairs, and names those that any page needed."""
    needed = {name for root in roots for name, repair in PAGE_REPAIRS.items() if repair(root)}
    return tuple(name for name in PAGE_REPAIRS if name in needed)
