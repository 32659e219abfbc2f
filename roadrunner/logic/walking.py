"""Reads a tree-walking automaton, walks it over a page, and draws it."""

import re
from collections import defaultdict
from typing import NamedTuple

from roadrunner.errors import RoadrunnerError
from roadrunner.logic.nodes import Facts, is_label

_MOVE = r"\s*(down|right|up|stay)\s+(\w+)\s*"
_RULE = re.compile(rf"(\w+)([\w\s]*):({_MOVE}(?:\belse\b{_MOVE})*)", re.ASCII)
_START, _MARK = re.compile(r"start\s+(\w+)", re.ASCII), re.compile(r"(\w+)\s+marks\s+(\w+)", re.ASCII)


class Transition(NamedTuple):
    labels: list[str]
    moves: list[tuple[str, str]]  # each direction with its next state


def is_automaton(text: str) -> bool:
    return any(_START.fullmatch(line.partition("%")[0].strip()) for line in text.splitlines())


class WalkingAutomaton:
    """At a node it takes its state's first rule whose labels hold, and makes that rule's first possible move."""

    def __init__(self, text: str) -> None:
        self._start = ""
        self._rules: dict[str, list[Transition]] = defaultdict(list)
        self._marks: dict[str, list[str]] = defaultdict(list)
        for line in filter(None, (line.partition("%")[0].strip() for line in text.splitlines())):
            if found := _START.fullmatch(line):
                self._start = found[1]
            elif found := _MARK.fullmatch(line):
                self._marks[found[1]].append(found[2])
            elif (found := _RULE.fullmatch(line)) and all(map(is_label, found[2].split())):
                self._rules[found[1]].append(Transition(found[2].split(), re.findall(_MOVE, found[3])))
            else:
                raise RoadrunnerError(
                    f"cannot run the line `{line}`: write `start STATE`, `STATE marks NAME`, or a state, labels that"
                    " exist and moves, as in `look label_a: down inside else right look`"
                )

    def run(self, page: Facts) -> dict[str, list[int]]:
        """The nodes that are marked with each name. The walk ends where it has no move, or would go round."""
        ways = {"down": page.down, "right": page.right, "up": page.up, "stay": range(len(page.nodes))}
        marked: dict[str, set[int]] = {name: set() for names in self._marks.values() for name in names}
        seen: set[tuple[str, int]] = set()
        step: tuple[str, int] | None = self._start, 0
        while step and step not in seen:
            seen.add(step)
            state, node = step
            for name in self._marks.get(state, ()):
                marked[name].add(node)
            rules = (moves for labels, moves in self._rules[state] if all(page.holds(each, node) for each in labels))
            step = next(((then, to) for way, then in next(rules, ()) if (to := ways[way][node]) is not None), None)
        return {name: sorted(nodes) for name, nodes in marked.items()}

    def graphviz(self) -> str:
        """A state's edges are numbered in the order in which they are tried."""
        lines = ['"" [shape=point];', f'"" -> "{self._start}";']
        lines += [f'"{state}" [peripheries=2, xlabel="{" ".join(names)}"];' for state, names in self._marks.items()]
        for state, rules in self._rules.items():
            edges = [(" ".join([*labels, "→", way]), then) for labels, moves in rules for way, then in moves]
            lines += [f'"{state}" -> "{then}" [label="{at}. {text}"];' for at, (text, then) in enumerate(edges, 1)]
        return "digraph automaton {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"
