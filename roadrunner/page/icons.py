"""Icons, emoji and tooltips that stand for labels, as a heart does before the likes. A repair writes them out."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from zlib import crc32

from roadrunner.page.dom import TEXT, Dom, children, first_strings, text_of
from roadrunner.page.regexes import regex
from roadrunner.page.tokens import COLONS

# Icons label a few short facts. More names than this are pictures of the data, such as flags.
MOST_NAMES, STRINGS_IN_A_FACT = 12, 2
# Of a sample's icons, at most this share may repeat one of their siblings, and of its names, may have one value only.
REPEATED, CONSTANT = 0.05, 0.5
# So many samples tell.
SAMPLES_READ = 60
LONGEST_NAME = 40
_EMOJI = regex("[\u2600-\u27bf\u23e9-\u23fa\U0001f300-\U0001faff]")
_DIGIT = regex(r"\d")
_NO_ICON = regex(r"(?i)spac(?:e|er|ing)\b|separator|divider|strike")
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
        if icon.tag != TEXT:
            icon.insert_after(label)
            continue
        icon.insert_before(label)
        if _EMOJI.match(text := (icon.text_content or "").lstrip()):
            icon.replace_with(text[1:].lstrip("\ufe0f"))


def _look_of(child: Dom) -> tuple[str | None, str | None]:
    """A lone icon's own class does not tell the value after it from others."""
    return child.tag, child.attributes.get("class") if _holds_text(child) else None


def _holds_text(node: Dom) -> bool:
    return bool(first_strings(node, 1))


def _facts(parent: Dom) -> Iterator[tuple[Dom, Dom, str, str]]:
    """Each child that is named by an icon or a tooltip and not in words: with the sign, its name and the value."""
    nodes = children(parent)
    for child, following in zip(nodes, [*nodes[1:], None], strict=False):
        if child.tag == TEXT or not (sign := _sign_of(child)):
            continue
        holder = child if _holds_text(child) else following
        texts = first_strings(holder, STRINGS_IN_A_FACT + 1) if holder else []
        if 0 < len(texts) <= STRINGS_IN_A_FACT and not texts[0].endswith(COLONS):
            yield child, *sign, " ".join(texts)


def _sign_of(child: Dom) -> tuple[Dom, str] | None:
    """The icon that it starts with, or else its first string, with the name of the icon, an emoji or the tooltip."""
    node = child
    while node.tag not in ("svg", "img") and (inner := children(node)):
        node = inner[0]
    if node.tag == TEXT:
        emoji = _EMOJI.match(text_of(node))
        hint = child.attributes.get("aria-label") or child.attributes.get("title") or ""
        name = unicodedata.name(emoji[0], "") if emoji else "" if child.tag == "a" or _DIGIT.search(hint) else hint
        return (node, name.casefold()[:LONGEST_NAME]) if name else None
    is_drawn = node.tag in ("i", "span", "em") and not _NO_ICON.search(node.attributes.get("class") or "")
    return (node, name) if (is_drawn or node.tag in ("svg", "img")) and (name := _name_of(node)) else None


def _name_of(icon: Dom) -> str:
    """From what it refers to, its description or its classes; for a bare drawing, from its outline."""
    use, path, title = map(icon.css_first, ("use", "path", "title"))
    values = {"title": title and title.text(), **icon.attributes, **(use.attributes if use else {})}
    for key in _NAMING:
        text = re.split(r"[/#]", (values.get(key) or "").partition("?")[0])[-1]
        if words := [word for word in re.findall(r"[^\W\d_]{2,}", text.casefold()) if not re.fullmatch(_NO_NAME, word)]:
            return " ".join(dict.fromkeys(words))[:LONGEST_NAME]
    return f"icon {crc32((path.attributes.get('d') or '').encode()) % 1000}" if path else ""
