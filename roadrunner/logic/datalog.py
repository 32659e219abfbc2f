"""Reads a program of monadic Datalog, and evaluates it in time linear in the page.

Each of the two relations leads from a node to at most one other, in both directions. So one variable of a connected
clause fixes all the rest, and the clause has at most one ground instance for each node. These instances are
propositional Horn clauses. Each is made when one of its atoms has just been derived, which happens once for each atom.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from textwrap import shorten
from typing import NamedTuple, NoReturn

from roadrunner.errors import RoadrunnerError
from roadrunner.logic.nodes import RELATIONS, Facts, is_label

LONGEST_CLAUSE_QUOTED = 200
# A string is matched whole, so that a `%` or a full stop in it ends nothing.
_COMMENT = re.compile(r'("[^"\n]*")|%\*.*?\*%|%[^\n]*', re.DOTALL)
_STATEMENT = re.compile(r'((?:"[^"\n]*"|[^.])*+)(\.?)')
_DIRECTIVE = re.compile(r"#(show|defined)\s+(\w+)\s*/\s*[01]")
_ATOM = re.compile(r"\s*([a-z]\w*)\s*(?:\(([^()]*)\)\s*)?")
_VARIABLE = re.compile(r"[A-Z]\w*|_")
# A nullary atom is true at the root, or nowhere.
_ROOT = 0


class Atom(NamedTuple):
    name: str
    variables: tuple[str, ...] = ()


class Clause(NamedTuple):
    head: Atom
    body: list[Atom]


def _refuse(statement: str, fault: str) -> NoReturn:
    raise RoadrunnerError(f"cannot run the clause `{shorten(statement, LONGEST_CLAUSE_QUOTED)}.`: {fault}")


def _atom(text: str, statement: str, number: int) -> Atom:
    if not (found := _ATOM.fullmatch(text)):
        _refuse(statement, f"{text.strip()!r} is no atom; write Horn clauses, such as p(X) :- q(X), not_label_a(X).")
    variables = [each.strip() for each in found[2].split(",")] if found[2] else []
    if len(variables) > 1 and (found[1] not in RELATIONS or not number):
        _refuse(statement, f"it is not monadic, as {found[1]} has {len(variables)} arguments; use one or none")
    if found[1] in RELATIONS and len(variables) != 2:
        _refuse(statement, f"{found[1]} is given, and takes two arguments")
    if not all(map(_VARIABLE.fullmatch, variables)):
        _refuse(statement, "an argument must be a variable, such as X")
    return Atom(found[1], tuple(f"_{number}_{at}" if name == "_" else name for at, name in enumerate(variables)))


def _clause(statement: str) -> Clause:
    head, _, body = re.sub(r'"[^"]*"', '""', statement).partition(":-")
    parts = [head, *(re.split(r",(?![^()]*\))", body) if body else ())]
    first, *rest = (_atom(part, statement, number) for number, part in enumerate(parts))
    if not all(any(name in atom.variables for atom in rest) for name in first.variables):
        _refuse(statement, "the variable of its head must stand in its body")
    return Clause(first, rest)


def _route(body: Sequence[Atom], start: str) -> list[tuple[str, str, Atom]]:
    """The links of a body that one variable reaches, each from a variable that is known by then to another."""
    known, route = [start], list[tuple[str, str, Atom]]()
    for name in known:
        for link in body:
            if len(link.variables) == 2 and name in link.variables and all(link != each for _, _, each in route):
                route.append((name, other := link.variables[link.variables[0] == name], link))
                known += [other] * (other not in known)
    return route


def _connected(clause: Clause, number: int) -> Iterator[Clause]:
    """A part of the body that shares no variable with the rest becomes a nullary atom, with a clause of its own."""
    head, body = clause
    names = [name for atom in (head, *body) for name in atom.variables]
    reached = {*names[:1], *(other for name in names[:1] for _, other, _ in _route(body, name))}
    if apart := [atom for atom in body if not reached.issuperset(atom.variables)]:
        extra = Atom(f"{head.name} {number}")
        yield from _connected(Clause(extra, apart), number)
        body = [*(atom for atom in body if atom not in apart), extra]
    yield Clause(head, body)


def _statements(text: str) -> Iterator[str]:
    for statement, stop in _STATEMENT.findall(_COMMENT.sub(lambda found: found[1] or " ", text)):
        if statement.strip() and not stop:
            _refuse(statement, "it must end with a full stop")
        if statement.strip():
            yield statement.strip()


def _check_names(written: dict[str, Clause]) -> None:
    arities = {head.name: len(head.variables) for head, _ in written.values()}
    for statement, (head, body) in written.items():
        for name, variables in (head, *body):
            if name not in RELATIONS and arities.get(name, 1 if is_label(name) else None) != len(variables):
                _refuse(statement, f"{name}/{len(variables)} is no label, and no clause defines it")


class Program:
    def __init__(self, text: str) -> None:
        directives = {statement: _DIRECTIVE.fullmatch(statement) for statement in _statements(text)}
        written = {statement: _clause(statement) for statement, found in directives.items() if not found}
        _check_names(written)
        shown = [found[2] for found in directives.values() if found and found[1] == "show"]
        self.shown = shown or [head.name for head, _ in written.values()]
        self._clauses = [part for at, clause in enumerate(written.values()) for part in _connected(clause, at)]
        self._defined = {clause.head.name for clause in self._clauses}

    def tested(self) -> set[tuple[str, ...]]:
        """The labels that a clause asks of one node."""
        return {
            tuple(name for name, own in body if own == variables and name not in self._defined)
            for _, body in self._clauses
            for _, variables in body
            if len(variables) == 1
        }

    def run(self, page: Facts) -> dict[str, list[int]]:
        """The nodes that each shown predicate selects. A nullary one selects the root if it is true."""
        true: dict[str, set[int]] = {name: set() for name in self._defined}
        news: list[tuple[str, int]] = []
        waiting: dict[str, list[_Grounder]] = defaultdict(list)

        def derive(grounder: "_Grounder", node: int) -> None:
            for found in grounder.heads(node, true):
                if found not in true[name := grounder.head.name]:
                    true[name].add(found)
                    news.append((name, found))

        for clause in self._clauses:
            triggers = [atom for atom in clause.body if atom.name in true]
            for atom in triggers:
                waiting[atom.name].append(_Grounder(clause, atom.variables, page))
            if not triggers:
                derive(_Grounder(clause, (), page), _ROOT)
        while news:
            name, node = news.pop()
            for grounder in waiting[name]:
                derive(grounder, node)
        return {name: sorted(true.get(name, ())) for name in self.shown}


class _Grounder:
    """Makes a clause's ground instances from the node of one variable; with no variable given, from every node."""

    def __init__(self, clause: Clause, given: Collection[str], page: Facts) -> None:
        self.head, self._page, self._is_given = clause.head, page, bool(given)
        self._start = next(iter([*given, *(name for atom in clause.body for name in atom.variables)]), "")
        self._route = _route(clause.body, self._start)
        self._tests = [(name, (*variables, "")[0]) for name, variables in clause.body if len(variables) < 2]

    def heads(self, node: int, true: dict[str, set[int]]) -> Iterator[int]:
        for start in (node,) if self._is_given or not self._start else range(len(self._page.nodes)):
            if (at := self._bound(start)) and all(
                at[variable] in true[name] if name in true else self._page.holds(name, at[variable])
                for name, variable in self._tests
            ):
                yield at[(*self.head.variables, "")[0]]

    def _bound(self, start: int) -> dict[str, int] | None:
        page, at = self._page, {self._start: start, "": _ROOT}
        for known, other, (relation, variables) in self._route:
            node, is_forward = at[known], variables[0] == known
            if relation == "nextsibling":
                found = (page.right if is_forward else page.left)[node]
            else:
                found = page.down[node] if is_forward else page.up[node] if page.left[node] is None else None
            if found is None or at.setdefault(other, found) != found:
                return None
        return at
