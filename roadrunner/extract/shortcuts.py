"""Straight-line code for children whose tags recur: it looks up their tokens, and follows the usual plan for them.

For an element with a link and a price, of which only the price is wanted:

    def shortcut(parent, children, r0, walk):
        [n0, n1] = children
        if not (n0.tag_id == k0 and n1.tag_id == k1):
            return k2(parent, children, r0, walk)
        key = (k3[n0.attrs.get(k4)] or k5(n0), k6[n1.attrs.get(k4)] or k5(n1))
        if key != k7:
            return k8(parent, children, key, r0, walk)
        k9(children, 1, 2, r0, walk)

The code is made of this file's own phrases and of numbers that count children. Every tag, class and action is a `k`,
handed over as a value, so nothing from a wrapper file or a page is ever code. Shortcuts of one shape are compiled once.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from itertools import zip_longest
from types import CodeType, FunctionType

from roadrunner.align.tokenizer import SPECIAL, Tokenizer
from roadrunner.extract.walk import Action, Walk
from roadrunner.page.dom import Dom, is_custom, string_at
from roadrunner.page.tables import COLUMN
from roadrunner.page.tokens import plain_start
from roadrunner.schema.model import RawRecord

# Reads the children of a node into a record.
Reading = Callable[[Dom, Sequence[Dom], RawRecord, Walk], None]
# The same, given those of them that are tokens, and the tokens.
Following = Callable[[Dom, Sequence[Dom], Hashable, RawRecord, Walk], None]
# Some children, how many tables deep they are, and what to do with them; or the id of a table that gets a new record.
Task = tuple[int, int, int, Action | int]


class Shortcut:
    """The source of one function, and the values that it refers to."""

    def __init__(self, tokenizer: Tokenizer, children: Sequence[Dom], nodes: Sequence[Dom], are_siblings: bool) -> None:
        """For children with the tags of these. `nodes` are those of them that are tokens."""
        self._tokenizer, self._children, self._are_siblings = tokenizer, children, are_siblings
        self._kept = {node.mem_id for node in nodes}
        self._values: dict[str, object] = {}

    def compiled(self, key: Hashable, tasks: Sequence[Task] | None, follow: Following, otherwise: Reading) -> Reading:
        """It does `tasks` for the tokens in `key`. Other tokens go to `follow`, and other tags to `otherwise`."""
        named = [(f"n{at}", *pair) for at, pair in enumerate(zip_longest(self._children, self._children[1:]))]
        kept = [each for each in named if each[1].mem_id in self._kept]
        lines = [
            f"[{', '.join(name for name, _, _ in named)}] = children",
            f"if not ({' and '.join(self._has_same_tag(name, node) for name, node, _ in named) or 'True'}):",
            f"    return {self._name(otherwise)}(parent, children, r0, walk)",
            f"key = ({''.join(self._token(*each) + ', ' for each in kept)})",
        ]
        if len(kept) < len(named):
            lines.append(f"children = [{', '.join(name for name, _, _ in kept)}]")
        leave = f"return {self._name(follow)}(parent, children, key, r0, walk)"
        lines += [leave] if tasks is None else [f"if key != {self._name(key)}:", "    " + leave]
        lines += [line for task in tasks or () for line in self._lines(*task)]
        # With a copy of the code, the interpreter adapts it to these values alone.
        return FunctionType(_code(tuple(lines)).replace(), {"__builtins__": {}, **self._values})

    def _name(self, value: object) -> str:
        self._values[name := f"k{len(self._values)}"] = value
        return name

    def _has_same_tag(self, name: str, node: Dom) -> str:
        if is_custom(node):
            return f"{name}.tag == {self._name(node.tag)}"
        same = f"{name}.tag_id == {self._name(node.tag_id)}"
        if node.tag == "meta":
            same += f" and ('itemprop' in {name}.attributes) == {self._name(node.mem_id in self._kept)}"
        return same

    def _token(self, name: str, node: Dom, after: Dom | None) -> str:
        """The quickest expression for the token of a child like this one."""
        tokenizer, tag = self._tokenizer, node.tag or ""
        if node.is_text_node:
            is_whole = self._are_siblings and (after is None or after.tag not in SPECIAL)
            text = f"{name}.text_content" if is_whole else f"{self._name(string_at)}({name})"
            return f"{self._name(tokenizer.by_text)}[{text}]"
        slowly = f"{self._name(tokenizer.token)}({name})"
        if tokenizer.is_settled(node):
            return f"{self._name(tokenizer.by_marking[tag])}[{self._marking(name, node)}] or {slowly}"
        # A table's header comes before any label inside it.
        if tag in tokenizer.label_tags and plain_start(node) and COLUMN not in node.attributes:
            is_plain = f"{self._name(COLUMN)} not in {name}.attributes and " * (tag in ("td", "th", "tr"))
            start = f"({self._marking(name, node)}), {self._name(plain_start)}({name})"
            return f"{is_plain}{self._name(tokenizer.by_start[tag])}[{start}] or {slowly}"
        return slowly

    def _marking(self, name: str, node: Dom) -> str:
        """`attrs` finds one attribute quickly, unless it is absent. `attributes` reads them all."""
        values, asked = node.attributes, [each for each in self._tokenizer.marking if each != "id"]
        is_sparse = len(values) > len(asked) and all(each in values for each in asked)
        first = f"{name}.attrs" if is_sparse else f"{name}.attributes"
        holders = iter([f"(a := {first})" if len(asked) > 1 else first, *"a" * len(asked)])
        return ", ".join(
            f"{name}.id" if each == "id" else f"{next(holders)}.get({self._name(each)})"
            for each in self._tokenizer.marking
        )

    def _lines(self, start: int, stop: int, depth: int, action: Action | int) -> list[str]:
        if not isinstance(action, int):
            return [f"{self._name(action)}(children, {start:d}, {stop:d}, r{depth:d}, walk)"]
        return [
            f"walk.rows = rows = r{depth:d}.setdefault({self._name(action)}, [])",
            f"rows.append(r{depth + 1:d} := {{}})",
        ]


@lru_cache(maxsize=1024)
def _code(lines: tuple[str, ...]) -> CodeType:
    scope: dict[str, FunctionType] = {}
    exec("\n    ".join(("def shortcut(parent, children, r0, walk):", *lines)), scope)
    return scope["shortcut"].__code__
