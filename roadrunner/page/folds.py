"""Text that a page folds away behind "Show more", made whole again."""

import re
from collections.abc import Sequence
from functools import lru_cache

from roadrunner.page.dom import INLINE, TEXT, Dom, children, collapse, is_hidden
from roadrunner.page.regexes import regex

_DOTS = r"[\[(]?(?:\.\.\.|…)[\])]?"
_ELLIPSIS = regex(rf"{_DOTS}\s*$")
# The page's styles are not known, so a name may have to tell that an element is the folded part.
_NAMES = ("more", "rest", "full", "hid", "collaps", "expand", "extra", "remain", "d-none")
_FOLDED_NAME = regex(rf"(?i:\b|(?<=_)|read|show)(?i:{'|'.join(_NAMES)})")
_FOLDED = ",".join(["[hidden], [style*=none i]", *(f"[class*={name} i], [id*={name} i]" for name in _NAMES)])
_MORE = regex(r"(?i)\b(?:more|less|expand|all|mehr|weniger|weiterlesen|plus|moins|más|mais|menos|meer|ещё)\b|更多|展开")
_BUTTONS = ("a", "button", "span", "label")
_TEASERS = INLINE - {"a"} | {TEXT, "p", "div"}
_LONGEST_TOGGLE = 25
# A hidden text that starts with this much of the shown one is the whole of it.
_SHORTEST_TEASER = 20


def unfolded_copy(nodes: Sequence[Dom]) -> Dom | None:
    """An element with copies of these siblings in which all folded text is whole. None if they have none."""
    if not any(map(fold_in, _holders(nodes))):
        return None
    whole = nodes[0].parser.create_node("div")
    for node in nodes:
        whole.insert_child(node)
    return whole if sum(map(unfold, _holders([whole]))) else None


def _holders(nodes: Sequence[Dom]) -> list[Dom]:
    """The parents of what may be folded, in these nodes or among them."""
    parents = (each.parent for node in nodes if node.is_element_node for each in node.css(_FOLDED))
    return list({parent.mem_id: parent for parent in parents if parent is not None}.values())


def unfold(parent: Dom) -> bool:
    """Joins the folded part to the text that is shown, and drops the ellipsis and the button between them."""
    if (fold := fold_in(parent)) is None:
        return False
    shown, rest, spare = fold
    for node in reversed(spare):
        node.remove()
    is_whole = _repeats(rest, shown)
    while len(inner := children(rest)) == 1 and inner[0].tag == "span":
        inner[0].unwrap(delete_empty=True)
    if shown.is_element_node and (is_whole or shown.tag in ("span", "p", "div")):
        for node in list(shown.iter(True)) if is_whole else ():
            node.remove()
        _drop_ellipsis(shown)
        for node in list(rest.iter(True)):
            shown.insert_child(node, move=True)
        rest.remove()
    else:
        if is_whole:
            shown.remove()
        else:
            _drop_ellipsis(shown)
        rest.unwrap()
    return True


def fold_in(parent: Dom) -> tuple[Dom, Dom, list[Dom]] | None:
    """The child that is cut short, the one with the rest, and the buttons and ellipses that go with them."""
    nodes = children(parent)
    for at, rest in enumerate(nodes):
        if not at or not _may_be_folded(rest) or _is_spare(rest):
            continue
        start = next((before for before in range(at - 1, -1, -1) if not _is_spare(nodes[before])), at)
        if start < at and (shown := nodes[start]).tag in _TEASERS and (rest.tag == "span" or _start_alike(shown, rest)):
            spare = _buttons(nodes[start : at + 2])
            if _is_continued(shown, rest, bool(spare)):
                return shown, rest, spare
    return None


def _start_alike(shown: Dom, rest: Dom) -> bool:
    return shown.text().lstrip()[:3] == rest.text().lstrip()[:3]


def _buttons(nodes: Sequence[Dom]) -> list[Dom]:
    inside = (inner for node in nodes if node.is_element_node for inner in node.css(",".join(_BUTTONS)))
    return [node for node in inside if node.text().strip() and _is_spare(node)]


def _is_continued(shown: Dom, rest: Dom, has_button: bool) -> bool:
    is_cut = bool(_ELLIPSIS.search(_text(shown)))
    if _repeats(rest, shown):
        return is_cut or has_button
    if shown.is_element_node and is_hidden(shown):
        return False
    controls = rest.css("a, button")
    plain = _letters(rest) - sum(map(_letters, controls))
    linked = sum(_letters(node) for node in controls if not _is_toggle(node))
    is_text = rest.tag == "span" and plain > linked and not rest.css_first("div, p, [itemprop]")
    return is_text and len(_text(shown)) >= _SHORTEST_TEASER and (has_button or (is_cut and is_hidden(rest)))


def _is_spare(node: Dom) -> bool:
    """Whether it is empty, an ellipsis, or a button that folds and unfolds."""
    text = node.text().strip()
    return not text or bool(_ELLIPSIS.match(text)) or (node.tag in _BUTTONS and _is_toggle(node))


def _text(node: Dom) -> str:
    return collapse(node.text() or "")


def _letters(node: Dom) -> int:
    return sum(map(str.isalpha, node.text()))


def _may_be_folded(node: Dom) -> bool:
    if node.tag not in ("span", "div", "p"):
        return False
    values = node.attributes
    return bool(values) and (_is_named_folded(f"{values.get('class')} {values.get('id')}") or is_hidden(node))


@lru_cache(maxsize=4096)
def _is_named_folded(names: str) -> bool:
    return bool(_FOLDED_NAME.search(names))


def _is_toggle(node: Dom) -> bool:
    if not 0 < len(text := _text(node)) <= _LONGEST_TOGGLE:
        return False
    if node.tag == "a" and not (node.attributes.get("href") or "#").startswith(("#", "javascript:")):
        return False
    is_named = re.search("(?i)more|less|toggle|expand", node.attributes.get("class") or "")
    says_so = len(text.split()) <= 3 and _MORE.search(text)
    return bool(is_named or says_so) if node.tag in ("a", "button") else bool(is_named and says_so)


def _repeats(rest: Dom, shown: Dom) -> bool:
    teaser = "".join(re.split(rf"{_DOTS}(?=.{{0,{_LONGEST_TOGGLE}}}$)", _text(shown))[0].split())
    whole = "".join(_text(rest).split())
    return _SHORTEST_TEASER <= len(teaser) < len(whole) and whole.startswith(teaser)


def _drop_ellipsis(shown: Dom) -> None:
    strings = [shown] if shown.is_text_node else [node for node in shown.traverse(True, True) if node.is_text_node]
    for last in strings[-1:]:
        if found := _ELLIPSIS.search(text := last.text_content or ""):
            last.replace_with(text[: found.start()])
