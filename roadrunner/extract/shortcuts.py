"""Straight-line code for a plan that is used often: it checks that the children are the same tokens, and follows it.

For an element with a link and a price, of which only the price is wanted:

    def shortcut(parent, children, r0, walk):
        n0, n1, = children
        if n0.tag_id == k0 and n1.tag_id == k1 and (n0.attrs.get(k2) == k3 or k4(n0) == k5) and ...:
            k10(children, 1, 2, r0, walk)
        else:
            k11(parent, children, r0, walk)

The code is made of this file's own phrases and of numbers that count children. Every tag, class and action is a `k`,
handed over as a value, so nothing from a wrapper file or a page is ever code. Plans of one shape share their code.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from roadrunner.align.tokenizer import Tokenizer
from roadrunner.extract.walk import Action, Walk
from roadrunner.page.dom import Dom, string_at
from roadrunner.page.kinds import WORDS
from roadrunner.page.tables import COLUMN
from roadrunner.page.tokens import Token, plain_start
from roadrunner.schema.model import RawRecord

# Reads the children of a node into a record.
Reading = Callable[[Dom, Sequence[Dom], RawRecord, Walk], None]
# Some children, how many tables deep they are, and what to do with them; or the id of a table that gets a new record.
Task = tuple[int, int, int, Action | int]

# With more children, a loop over them is as quick, and they are seldom the same twice.
MOST_CHILDREN = 40
# A shortcut that does not apply has read text for nothing, so it may do that for only so many children.
MOST_READ = 16
# The parser numbers the tags of HTML below this, and any other by its place in memory.
_STANDARD_TAGS = 1000
_NUMBER = re.compile(r"\d+")


def shortcut(
    tokenizer: Tokenizer, children: Sequence[Dom], nodes: Sequence[Dom], tasks: Sequence[Task], otherwise: Reading
) -> Reading | None:
    """Does the tasks where children are like these. `nodes` are those of them that are tokens, as tasks count them."""
    if len(children) > MOST_CHILDREN or sum(not tokenizer.is_settled(node) for node in nodes) > MOST_READ:
        return None
    code = _Code(tokenizer)
    kept = {node.mem_id for node in nodes}
    names = [f"n{at}" for at in range(len(children))]
    checks = sorted(
        check for name, node in zip(names, children, strict=True) for check in code.checks(name, node, kept)
    )
    tokens = [name for name, node in zip(names, children, strict=True) if node.mem_id in kept]
    body = [f"children = [{', '.join(tokens)}]"] if len(nodes) < len(children) else []
    body += [line for task in tasks for line in code.lines(*task)]
    return code.function(
        f"[{', '.join(names)}] = children",
        f"if {' and '.join(text for _, _, text in checks) or 'True'}:",
        *("    " + line for line in body or ["pass"]),
        "else:",
        f"    {code.name(otherwise)}(parent, children, r0, walk)",
    )


class _Code:
    """The source of one function, and the values that it refers to."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._values: list[object] = []

    def name(self, value: object) -> str:
        self._values.append(value)
        return f"k{len(self._values) - 1}"

    def checks(self, name: str, node: Dom, kept: set[int]) -> Iterator[tuple[int, int, str]]:
        """Conditions that hold for a child that is the same token, each after its cost and its turn."""
        turn = len(self._values)
        yield 0, turn, self._has_same_tag(name, node)
        if node.tag == "meta":
            yield 1, turn, f"('itemprop' in {name}.attributes) == {self.name(node.mem_id in kept)}"
        if node.mem_id in kept:
            token = self._tokenizer.token(node)
            ways = (
                self._looks_the_same(name, node, token),
                f"{self.name(self._tokenizer.token)}({name}) == {self.name(token)}",
            )
            yield 1 if self._tokenizer.is_settled(node) else 2, turn, f"({' or '.join(filter(None, ways))})"

    def _has_same_tag(self, name: str, node: Dom) -> str:
        if node.tag_id < _STANDARD_TAGS:
            return f"{name}.tag_id == {self.name(node.tag_id)}"
        return f"{name}.tag == {self.name(node.tag)}"

    def _looks_the_same(self, name: str, node: Dom, token: Token) -> str | None:
        """A quick condition that proves the token to be the same, if there is one that will often hold."""
        if node.is_text_node:
            is_constant = token.text != WORDS
            return f"{self.name(string_at)}({name}) == {self.name(string_at(node))}" if is_constant else None
        if self._tokenizer.is_settled(node):
            return self._has_same_marking(name, node, self._tokenizer.marking)
        start = plain_start(node)
        if not token.label or not start or start[0].strip(" :：").casefold() != token.label:
            return None
        # A table's header is a label too.
        marking = dict.fromkeys((*self._tokenizer.marking, *[COLUMN] * (node.tag in ("td", "th", "tr"))))
        is_labelled_alike = f"{self.name(plain_start)}({name}) == {self.name(start)}"
        return f"{self._has_same_marking(name, node, tuple(marking))} and {is_labelled_alike}"

    def _has_same_marking(self, name: str, node: Dom, marking: Sequence[str]) -> str:
        """`attrs` finds one attribute quickly, unless it is absent. `attributes` reads them all."""
        values = node.attributes
        if not values:
            return f"not {name}.attributes"
        is_sparse = len(values) > len(marking) and all(each in values for each in marking)
        first = f"{name}.attrs" if is_sparse else f"{name}.attributes"
        holders = [f"(a := {first})", *"a" * (len(marking) - 1)]
        return " and ".join(
            self._is_like(f"{holder}.get({self.name(each)})", values.get(each), each != COLUMN)
            for holder, each in zip(holders, marking, strict=True)
        )

    def _is_like(self, expression: str, value: str | None, is_mark: bool) -> str:
        """The numbers in marks do not count, and often differ from record to record."""
        if not (is_mark and value and _NUMBER.search(value)):
            return f"{expression} == {self.name(value)}"
        levelled = f"{self.name(_NUMBER.sub)}('0', v) == {self.name(_NUMBER.sub('0', value))}"
        return f"((v := {expression}) == {self.name(value)} or v and {levelled})"

    def lines(self, start: int, stop: int, depth: int, action: Action | int) -> list[str]:
        if not isinstance(action, int):
            return [f"{self.name(action)}(children, {start:d}, {stop:d}, r{depth:d}, walk)"]
        return [
            f"walk.rows = rows = r{depth:d}.setdefault({self.name(action)}, [])",
            f"rows.append(r{depth + 1:d} := {{}})",
        ]

    def function(self, *lines: str) -> Reading:
        made: Reading = _maker(len(self._values), lines)(*self._values)
        return made


@lru_cache(maxsize=1024)
def _maker(values: int, lines: tuple[str, ...]) -> Any:
    source = (
        f"def make({', '.join(f'k{at}' for at in range(values))}):",
        "    def shortcut(parent, children, r0, walk):",
        *("        " + line for line in lines),
        "    return shortcut",
    )
    scope: dict[str, Any] = {"__builtins__": {}}
    exec("\n".join(source), scope)
    return scope["make"]
