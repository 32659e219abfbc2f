"""From the element that holds a value to the value: its strings, attributes and cuts."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from roadrunner.align.anchors import DEPTH
from roadrunner.grammar.terms import Element, Text
from roadrunner.page.attributes import BACKGROUND, LAZY, REAL
from roadrunner.page.metadata import META
from roadrunner.schema.model import STRINGS, UNFOUND, Cut, Source
from roadrunner.xpath.conditions import attribute, lowered, name_test, on_marks, quoted, texts_in
from roadrunner.xpath.manners import Manner
from roadrunner.xpath.paths import BY_PLACE, PathFinder, Standing, XPath, likely_position, position, standings

# A suffix this long, such as a site's name, does not also stand inside the value.
UNMISTAKABLE = 5
STRING = "text()[normalize-space()]"
# Comments break a string into text nodes. So many of those are joined.
MOST_PIECES = 4
_NEXT_PIECE = "/following-sibling::node()[1][self::comment()]/following-sibling::node()[1][self::text()]"
_LATER_PIECE = _NEXT_PIECE[1:].replace("following", "preceding") + "[normalize-space()]"
MARKUP = "text that inline markup interrupts is given up to that markup"
BLOCKS = "it includes the text of blocks that the wrapper gives as other fields"
WHOLE_ATTRIBUTE = "it gives the whole attribute, of which the wrapper takes a part"
_IS_LAZY = f'contains(" {" ".join(LAZY)} ", concat(" ", name(), " "))'
_REAL_ADDRESS = f'@*[{_IS_LAZY} or (name()="src" and not(../@*[{_IS_LAZY}]))]'
BACKWARDS = "XPath 1.0 cannot search from the end of a string, so its parts are counted from the start"


class Value(NamedTuple):
    nodes: str  # the nodes that hold it
    doubt: str = ""
    text: str = ""  # its string, where that is not simply the first node's


def below(path: str, step: str) -> str:
    """`step` is a relative path, such as `a`, `.` or `.//a`."""
    if path == "." or step == ".":
        return step if path == "." else path
    return path + step[1:] if step.startswith(".//") else f"{path}/{step}"


def metadata(source: Source) -> Value | None:
    """JSON-LD has no XPath, nor has a column that is always empty."""
    if not source.read.startswith(META) or source == UNFOUND:
        return None
    key = source.read.removeprefix(META)
    if key == "canonical":
        return Value('//link[@rel="canonical"]/@href')
    return Value(f"//meta[(@name | @property)[{lowered('.', key)}={quoted(key)}]]/@content[normalize-space()]")


class ValuePaths:
    """`reach` gives the path to an element from where the expression is evaluated."""

    def __init__(self, finder: PathFinder, reach: Callable[[Element], XPath], friends: Collection[int]) -> None:
        self._finder, self._reach, self._friends = finder, reach, friends

    def of(self, source: Source) -> Value:
        slot = self._finder.places[source.slot].term
        if isinstance(slot, Text):
            return self._string(slot)
        assert isinstance(slot, Element)
        path, doubt = self._reach(slot)
        if source.read == "@" + REAL:
            return Value(below(path, _REAL_ADDRESS), doubt)
        if source.read == "@" + BACKGROUND:
            style, quotes = below(path, "@style"), quoted("'\"")
            address = f'substring-before(substring-after({style}, "url("), ")")'
            return Value(style, doubt, f'translate({address}, {quotes}, "")')
        if source.read == "@" + DEPTH and self._finder.is_nested(slot):
            outer = name_test(slot.tag) + "".join(f"[{mark.text}]" for mark in on_marks(slot)[:1])
            return Value(path, doubt, f"string(count({below(path, f'ancestor::{outer}')}))")
        if "/" in source.read:
            return Value(below(path, source.read.partition("/")[0]), WHOLE_ATTRIBUTE)
        if source.read != STRINGS:
            return Value(below(path, attribute(source.read[1:]) if source.read else "."), doubt)
        return self._prose(slot, path, doubt)

    def _prose(self, slot: Element, path: str, doubt: str) -> Value:
        """An element's own strings, without the blocks that are other fields."""
        around = [each for each in standings(slot.content) if texts_in(each.slot)]
        own = sum(isinstance(each, Text) and not each.label + each.after for each, _, _ in around)
        if self._finder.manner is Manner.NARROW:
            return Value(below(path, STRING), doubt)
        return Value(path, doubt or BLOCKS * (0 < own < len(around)))

    def _string(self, slot: Text) -> Value:
        parent = self._finder.parent(slot)
        path, doubt = self._reach(parent)
        siblings = [
            each for each in standings(parent.content) if each.slot is slot or each.slot.id not in self._friends
        ]
        around = [each for each in siblings if texts_in(each.slot)]
        manner = self._finder.manner
        if len(around) == 1 and not around[0].repeated and manner is not Manner.NARROW:
            return Value(path, doubt)
        step, unsure = self._text_node(slot, parent, siblings)
        node = below(path, step)
        doubt = doubt or unsure or MARKUP * (parent.flow != "none")
        return Value(node, doubt, _across_comments(node) if manner is Manner.GUARDED else "")

    def _text_node(self, slot: Text, parent: Element, siblings: Sequence[Standing]) -> XPath:
        labels = self._finder.labels
        if wording := labels.wording(slot):
            return XPath(f"text()[contains(normalize-space(), {quoted(wording)})]")
        like = [each for each in siblings if isinstance(each.slot, Text)]
        if len(like) == 1:
            return XPath(STRING)
        at = next(at for at, each in enumerate(siblings) if each.slot.id == slot.id)
        sides = [(siblings[at - 1], "following")] if at else []
        sides += [(each, "preceding") for each in siblings[at + 1 : at + 2]]
        place = position(slot, like)
        for each, axis in sides:
            is_head = bool(slot.after) and each.slot.label == slot.after
            is_tied = not place and (each.once or (each.repeated and siblings[at].repeated))
            if isinstance(each.slot, Element) and (is_head or is_tied):
                path, doubt = self._finder.path(each.slot, parent)
                return XPath(f"{path}/{axis}-sibling::node()[1][self::text()]", doubt)
        if place:
            return XPath(f"{STRING}[{place}]")
        if slot.literal:
            return XPath(f"text()[normalize-space()={quoted(slot.literal)}]")
        place = likely_position(slot, like)
        return XPath(f"{STRING}[{place}]" if place else STRING, BY_PLACE)


def _across_comments(string: str) -> str:
    first = string.replace(STRING, f"{STRING}[not({_LATER_PIECE})]")
    return f"normalize-space(concat({', '.join(first + _NEXT_PIECE * count for count in range(MOST_PIECES))}))"


def up_to(text: str, delimiter: str) -> str:
    """All of the text, if it lacks the delimiter."""
    end = quoted(delimiter)
    return f"substring-before(concat({text}, {end}), {end})"


def with_cut(text: str, cut: Cut) -> XPath:
    """A string expression, cut as the wrapper cuts its value."""
    if cut.prefix:
        text = f"substring-after({text}, {quoted(cut.prefix.strip() or cut.prefix)})"
    if len(cut.suffix) >= UNMISTAKABLE:
        text = up_to(text, cut.suffix)
    elif cut.suffix:
        # Only at the very end is the suffix followed by the mark.
        end = quoted(cut.suffix + "¶")
        text = f'translate(substring-before(concat({text}, "¶", {end}), {end}), "¶", "")'
    delimiters, part = cut.delimiters, cut.part
    if cut.from_end:
        delimiters, part = delimiters[::-1], len(delimiters) - part
    for delimiter in delimiters[:part]:
        text = f"substring-after({text}, {quoted(delimiter)})"
    if part < len(delimiters):
        text = up_to(text, delimiters[part])
    return XPath(text, BACKWARDS if cut.from_end else "")
