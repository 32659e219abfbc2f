"""Find how deeply a page nests, without parsing it.

Counting start and end tags does not do: `<li>` needs no end tag, `<div/>` opens an element, and many end tags close
nothing. So this follows the HTML Standard's rules for the stack of open elements, and builds no tree.
"""

import re
from collections import defaultdict
from collections.abc import Container
from functools import cache

from roadrunner.errors import PageError

# Tidy markup is skipped by one regular expression, this deep and this wide at a time. That covers a typical record,
# and bounds the work lost when an element turns out not to be tidy.
_TIDY_LEVELS = 8
_TIDY_SIBLINGS = 200
# After a failed try, this many tags go by before the next, so that untidy pages do not pay twice.
_TIDY_PAUSE = 3
# The scan's own repairs of misnested tags, for each level of depth allowed and for each tag. The first admits a
# page with hundreds of different unclosed fonts, the second a long page that keeps reopening the same few.
_REPAIRS_PER_LEVEL = 1000
_REPAIRS_PER_TAG = 4
# Comparing this many formatting elements takes about as long as one repair.
_COMPARISONS_PER_REPAIR = 16
# The depth that a formatting element adds. Old pages leave hundreds of fonts open, and mean no nesting by it.
_FORMATTING_DEPTH = 0.5
# From the HTML Standard: the equal formatting elements that are reopened, and the blocks that an end tag crosses.
EQUAL_FORMATTING = 3
_ADOPTION_ROUNDS = 8


def _names(names: str) -> frozenset[bytes]:
    return frozenset(names.encode().split())


_FORMATTING = _names("a b big code em font i nobr s small strike strong tt u")
_EMPTY = _names(
    "area base basefont bgsound body br col colgroup embed frame head hr html image img input keygen link meta param "
    "source track wbr"
)
# Pages are parsed as by a browser that runs scripts, where noscript holds text.
_RAW_TEXT = _names("iframe noembed noframes noscript script style textarea title xmp")
_HEADINGS = _names("h1 h2 h3 h4 h5 h6")
_CLOSES_P = _HEADINGS | _names(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure footer form "
    "header hgroup hr li listing main menu nav ol p pre search section summary ul"
)
_SECTIONS = _names("tbody tfoot thead")
_BETWEEN_CELLS = _SECTIONS | _names("table tr")
_TABLE_PARTS = _SECTIONS | _names("caption td th tr")
# Formatting from outside is not reopened in these.
_MARKERS = _names("applet caption marquee object td template th")
# SVG and MathML elements that hold HTML, and the HTML elements that end SVG and MathML.
_HOLDS_HTML = _names("desc foreignobject mi mn mo ms mtext title")
_ENDS_FOREIGN = (_FORMATTING | _HEADINGS) - {b"a", b"font"} | _names(
    "blockquote body br center dd div dl dt embed head hr img li listing menu meta ol p pre ruby span sub sup table "
    "ul var"
)
# No end tag reaches past a scope, and an inline end tag past no special element.
_SCOPES = _MARKERS | _names("select table")
_SPECIAL = (_CLOSES_P | _SCOPES | _TABLE_PARTS | _names("button frameset")) - {b"dialog"}
_ENDS_ITEM_SEARCH = _SPECIAL - _names("address div p")
_RUBY_PARTS = _names("rb rp rt rtc")
_OPTIONS = _names("optgroup option")
_HAS_RULES = _SPECIAL | _CLOSES_P | _RUBY_PARTS | _OPTIONS | _RAW_TEXT | _names("math svg")

# Every branch matches up to the end of the page if it must, which keeps the scan linear. The groups are the slash of
# an end tag, the name, the attributes, and the text and end tag that follow at once if the element is a leaf.
_TAG = rb"""(?xs)<(?:
      (/)?([a-zA-Z][^\s/>]*+)((?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))*+)>?(?(1)|([^<]*+</\2>)?)
    | !--(?:-?>|.*?(?:--!?>|\Z))
    | [!?/][^>]*+
)"""


@cache
def _tidy_run() -> re.Pattern[bytes]:
    """Matches text and shallow elements that are closed in order. They leave the stack as it was."""
    empty = b"|".join(sorted(_EMPTY - _names("body colgroup head html")))
    # Anything unusual, such as a script or a tag in capitals that needs no end, falls to the full rules.
    unusual = b"|".join(sorted(_RAW_TEXT | {b"form", b"plaintext"}))
    attributes = rb"""(?:\s(?>[^>"']++|(?<==)"[^"]*+"|(?<==)'[^']*+')*+)?"""
    run = b""
    for level in range(_TIDY_LEVELS + 1):
        name = b"n%d" % level
        element = rb"|(?!%s)(?P<%s>[a-zA-Z][\w-]*+)%s>%s</(?P=%s)>" % (unusual, name, attributes, run, name)
        step = rb"<(?:(?:%s)(?:/|%s)>|!--[^>]*+(?<=--)>%s)[^<]*+" % (empty, attributes, element if level else b"")
        run = rb"[^<]*+(?>(?:(?!</)(?>%s)){0,%d})" % (step, _TIDY_SIBLINGS)
    return re.compile(run)


class _Formatting:
    """A formatting element that no end tag has closed. If a block's end closes it, the parser opens it again."""

    __slots__ = ("attributes", "index", "name")

    def __init__(self, name: bytes, attributes: bytes) -> None:
        self.name = name
        self.attributes = attributes
        self.index = 0


class _Element:
    """An open element. It knows the stack index of the nearest element of each kind, so nothing is searched."""

    __slots__ = ("depth", "foreign", "formatting", "item_stop", "name", "namesake", "scope", "special")

    def __init__(self, name: bytes, depth: float, namesake: int, special: int, scope: int, item_stop: int) -> None:
        self.name = name
        self.depth = depth
        self.namesake = namesake
        self.special = special
        self.scope = scope
        self.item_stop = item_stop
        self.foreign = False
        self.formatting: _Formatting | None = None


class OpenElements:
    """The parser's stack of open elements. Index 0 is the body, and also stands for "not open"."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.stack = [_Element(b"body", 2, 0, 0, 0, 0)]
        self.last: defaultdict[bytes, int] = defaultdict(int)
        self.active: list[_Formatting] = []
        self.outer_active: list[list[_Formatting]] = []
        self.in_form = False
        self.repairs_left = limit * _REPAIRS_PER_LEVEL

    def scan(self, utf8: bytes) -> None:
        """Follow the page's tags, and raise PageError as soon as they nest too deeply."""
        search, stack, position = re.compile(_TAG).search, self.stack, 0
        skip, pause = _tidy_run().match, 0
        while True:
            pause -= 1
            if pause < 0 and self._can_skip() and (tidy := skip(utf8, position)):
                pause = 0 if utf8.find(b"<", position, tidy.end()) >= 0 else _TIDY_PAUSE
                position = tidy.end()
            tag = search(utf8, position)
            if tag is None:
                return
            self.repairs_left += _REPAIRS_PER_TAG
            if self.active and not self.active[-1].index:
                text = utf8[position : tag.start()]
                if text.strip() if stack[-1].name in _BETWEEN_CELLS else text:
                    self._reopen()
            position = tag.end()
            slash, name, attributes, leaf = tag.groups()
            if name is None:
                continue
            name = name.lower()
            if slash:
                self._end(name)
            elif stack[-1].foreign and name not in _ENDS_FOREIGN:
                if not leaf and not attributes.endswith(b"/"):
                    self._push(name, foreign=True)
                elif leaf and attributes.endswith(b"/"):
                    self._end(name)
            elif name in _RAW_TEXT:
                if not leaf:
                    end = re.compile(rb"</%s[\s/>]" % name, re.I).search(utf8, position)
                    position = end.end() if end else len(utf8)
            elif not leaf or name in _HAS_RULES or self.active or stack[-1].foreign:
                self._start(name, attributes)
                if leaf:
                    position = tag.start(4)

    def _can_skip(self) -> bool:
        """Whether tidy markup here can neither pass the limit nor make the parser reopen much."""
        active = self.active
        settled = not active or (len(active) <= EQUAL_FORMATTING and active[-1].index > 0)
        return settled and self.stack[-1].depth + _TIDY_LEVELS <= self.limit

    def _push(self, name: bytes, formatting: _Formatting | None = None, *, foreign: bool = False) -> None:
        top, index = self.stack[-1], len(self.stack)
        depth = top.depth + (_FORMATTING_DEPTH if formatting else 1)
        if depth > self.limit:
            raise PageError(f"the page is nested more than {self.limit} elements deep; raise --max-depth to read it")
        element = _Element(name, depth, self.last[name], top.special, top.scope, top.item_stop)
        if formatting:
            element.formatting, formatting.index = formatting, index
        elif foreign and name in _HOLDS_HTML:
            element.special = element.scope = element.item_stop = index
        elif foreign:
            element.foreign = True
        elif name in _SPECIAL:
            element.special = index
            if name in _ENDS_ITEM_SEARCH:
                element.item_stop = index
            if name in _SCOPES:
                element.scope = index
            if name in _MARKERS:
                self.outer_active.append(self.active)
                self.active = []
        self.last[name] = index
        self.stack.append(element)

    def _close(self, index: int) -> None:
        """Close the element at this index and all that are open inside it."""
        while index and len(self.stack) > index:
            element = self.stack.pop()
            self.last[element.name] = element.namesake
            if element.formatting:
                element.formatting.index = 0
            elif element.name in _MARKERS and not element.foreign:
                self.active = self.outer_active.pop()

    def _in_scope(self, name: bytes) -> int:
        index = self.last[name]
        return index if index >= self.stack[-1].scope else 0

    def _close_p(self) -> None:
        if self.last[b"p"] > self.last[b"button"]:
            self._close(self._in_scope(b"p"))

    def _close_top(self, names: Container[bytes]) -> None:
        if self.stack[-1].name in names:
            self._close(len(self.stack) - 1)

    def _start(self, name: bytes, attributes: bytes) -> None:
        while self.stack[-1].foreign:
            self._close(len(self.stack) - 1)
        if name in _TABLE_PARTS:
            self._start_table_part(name)
        elif name in _CLOSES_P:
            self._start_block(name)
        elif name in _FORMATTING:
            self._start_formatting(name, attributes)
        elif name == b"table":
            if self.stack[self.stack[-1].scope].name == b"table":
                self._close(self.last[b"table"])
            self._push(name)
        elif name == b"select" and self._in_scope(name):
            self._close(self.last[name])
        else:
            if name == b"button":
                self._close(self._in_scope(name))
            elif name in _OPTIONS:
                self._close_top((b"option",))
                if self._in_scope(b"select"):
                    self._close_top((name,))
            elif name in _RUBY_PARTS and self._in_scope(b"ruby"):
                self._close_top(_RUBY_PARTS)
            self._reopen()
            if name in (b"svg", b"math"):
                if not attributes.endswith(b"/"):
                    self._push(name, foreign=True)
            elif name not in _EMPTY:
                self._push(name)

    def _start_block(self, name: bytes) -> None:
        if name == b"form":
            ignored = self.in_form and not self.last[b"template"]
            self.in_form = True
            if ignored or self.stack[self.stack[-1].scope].name == b"table":
                return
        elif name in (b"li", b"dd", b"dt"):
            stop = self.stack[-1].item_stop
            if self.stack[stop].name in ((b"li",) if name == b"li" else (b"dd", b"dt")):
                self._close(stop)
        self._close_p()
        if name in _HEADINGS:
            self._close_top(_HEADINGS)
        if name != b"hr":
            self._push(name)

    def _start_table_part(self, name: bytes) -> None:
        parent = max(self.last[b"table"], self.last[b"template"])
        if not parent:
            return
        # A cell needs a section and a row around it, and a row a section; the parser supplies those that are missing.
        for needed in (b"tbody", b"tr")[: 2 if name in (b"td", b"th") else name == b"tr"]:
            parent += 1
            found = self.stack[parent].name if parent < len(self.stack) else b""
            if found != needed and not (needed == b"tbody" and found in _SECTIONS):
                self._close(parent)
                self._push(needed)
        self._close(parent + 1)
        self._push(name)

    def _start_formatting(self, name: bytes, attributes: bytes) -> None:
        if self.active:
            if name == b"nobr":
                self._reopen()
            if name in (b"a", b"nobr"):
                self._end_formatting(name)
            self._reopen()
            self._spend(len(self.active) // _COMPARISONS_PER_REPAIR)
            equal = [entry for entry in self.active if entry.attributes == attributes and entry.name == name]
            if len(equal) >= EQUAL_FORMATTING:
                self.active.remove(equal[0])
        self.active.append(_Formatting(name, attributes))
        self._push(name, self.active[-1])

    def _end(self, name: bytes) -> None:
        top, index = self.stack[-1], self.last.get(name, 0)
        if top.foreign and index > top.special and self.stack[index].foreign:
            self._close(index)
        elif name in _FORMATTING:
            self._end_formatting(name)
        elif name == b"form":
            # This end tag closes the form alone, and what is open inside stays as deep as it was.
            if self.in_form and self._in_scope(name):
                self._close_top((b"p", b"li", b"dd", b"dt"))
                self._close_top((name,))
            self.in_form = False
        elif top.name == name or name == b"template":
            self._close(index)
        elif name == b"p":
            self._close_p()
        elif name in _HEADINGS:
            self._close(max(map(self._in_scope, _HEADINGS)))
        elif name in _TABLE_PARTS or name == b"table":
            if index >= max(self.last[b"table"], self.last[b"template"]):
                self._close(index)
        elif name == b"li":
            if index > max(self.last[b"ul"], self.last[b"ol"]):
                self._close(self._in_scope(name))
        elif index >= (top.scope if name in _SPECIAL or name == b"dialog" else top.special):
            self._close(index)

    def _end_formatting(self, name: bytes) -> None:
        """The Standard's adoption agency: the element ends, and the blocks that are open inside it stay open."""
        top = self.stack[-1]
        if self.active and top.formatting is self.active[-1] and top.name == name:
            self._close(self.active.pop().index)
            return
        self._spend(len(self.active) // _COMPARISONS_PER_REPAIR)
        entry = next((entry for entry in reversed(self.active) if entry.name == name), None)
        if entry is None:
            if self.last[name] > top.special:
                self._close(self.last[name])
        elif not entry.index:
            self.active.remove(entry)
        elif entry.index > top.scope:
            inside = self.stack[entry.index + 1 : top.special + 1]
            self._spend(len(inside))
            if sum(element.name in _SPECIAL for element in inside) < _ADOPTION_ROUNDS:
                self.active.remove(entry)
                self._close(entry.index)
                for element in inside:
                    if element.formatting or (element.name in _SPECIAL and not element.foreign):
                        self._push(element.name, element.formatting)

    def _reopen(self) -> None:
        first = len(self.active)
        while first and not self.active[first - 1].index:
            first -= 1
        if first < len(self.active):
            self._spend(len(self.active) - first)
            for entry in self.active[first:]:
                self._push(entry.name, entry)

    def _spend(self, repairs: int) -> None:
        self.repairs_left -= repairs
        if self.repairs_left < 0:
            raise PageError("the page's unclosed formatting tags nest over and over; raise --max-depth to read it")
