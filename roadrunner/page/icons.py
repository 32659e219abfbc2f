"""Icons that stand for labels, as a heart does before the likes. A repair writes their names beside them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from zlib import crc32

from roadrunner.page.dom import TEXT, Dom, children, first_strings, text_of
from roadrunner.page.tokens import COLONS

# Icons label a few short facts. More names than this are pictures of the data, such as flags.
MOST_NAMES, STRINGS_IN_A_FACT = 12, 2
# Of a sample's icons, at most this share may repeat one of their siblings, and of its names, may have one value only.
REPEATED, CONSTANT = 0.05, 0.5
# So many samples tell.
SAMPLES_READ = 60
_NAMING = ("href", "xlink:href", "data-icon", "data-lucide", "aria-label", "alt", "title", "class", "src")
_NO_NAME = (
    r"icons?|ico|svg|png|gif|img|fa[srlb]?|solid|regular|fw|bi|glyphicon|lucide|feather|octicon|outline|inline"
    r"|sm|md|lg|xs|text|m[rles]"
)


def are_labels(parents: Sequence[Dom]) -> bool:
    """Whether like siblings start with different icons, which recur from sample to sample before changing values."""
    values: dict[str, set[str]] = defaultdict(set)
    names: list[list[str]] = []
    are_alike = False
    for parent in parents[:SAMPLES_READ]:
        facts = [(child, name, text) for child, _, name, text in _facts(parent)]
        names.append([name for _, name, _ in facts])
        are_alike |= len({_look_of(child) for child, _, _ in facts}) < len(facts)
        for _, name, text in facts:
            values[name].add(text)
    total = sum(map(len, names))
    if not are_alike or not 1 < len(values) <= MOST_NAMES or total <= len(names):
        return False
    repeated = sum(times - 1 for own in names for times in Counter(own).values())
    return repeated <= REPEATED * total and sum(len(own) == 1 for own in values.values()) < CONSTANT * len(values)


def write_labels(parent: Dom) -> None:
    for _, icon, name, _ in list(_facts(parent)):
        label = parent.parser.create_node("b")
        label.insert_child(f"{name}:")
        icon.insert_after(label)


def _look_of(child: Dom) -> tuple[str | None, str | None]:
    """A lone icon's own class does not tell the value after it from others."""
    return child.tag, child.attributes.get("class") if _holds_text(child) else None


def _holds_text(node: Dom) -> bool:
    return bool(first_strings(node, 1))


def _facts(parent: Dom) -> Iterator[tuple[Dom, Dom, str, str]]:
    """Each child that starts with an icon and has no label in words: with the icon, its name and the value."""
    nodes = children(parent)
    for child, following in zip(nodes, [*nodes[1:], None], strict=False):
        if child.tag == TEXT or not (icon := _leading_icon(child)):
            continue
        holder = child if _holds_text(child) else following
        texts = first_strings(holder, STRINGS_IN_A_FACT + 1) if holder else []
        if 0 < len(texts) <= STRINGS_IN_A_FACT and not texts[0].endswith(COLONS) and (name := _name_of(icon)):
            yield child, icon, name, " ".join(texts)


def _leading_icon(node: Dom) -> Dom | None:
    while node.tag not in ("svg", "img") and (inner := children(node)):
        node = inner[0]
    is_drawn = node.tag in ("i", "span", "em") and bool(node.attributes.get("class"))
    return node if node.tag in ("svg", "img") or (is_drawn and not text_of(node)) else None


def _name_of(icon: Dom) -> str:
    """From what it refers to, its description or its classes; for a bare drawing, from its outline."""
    use, path = icon.css_first("use"), icon.css_first("path")
    values = {**icon.attributes, **(use.attributes if use else {})}
    for key in _NAMING:
        text = re.split(r"[/#]", (values.get(key) or "").partition("?")[0])[-1]
        if words := [word for word in re.findall(r"[^\W\d_]{2,}", text.casefold()) if not re.fullmatch(_NO_NAME, word)]:
            return " ".join(dict.fromkeys(words))[:40]
    return f"icon {crc32((path.attributes.get('d') or '').encode()) % 1000}" if path else ""
