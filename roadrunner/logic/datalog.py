"""Reads a program of monadic Datalog, and evaluates it in time linear in the page.

Each of the two relations leads from a node to at most one other, in both directions. So one variable of a connected
clause fixes all the rest, and the clause has at most one ground instance for each node. These instances are
propositional Horn clauses. Each is made when one of its atoms has just been derived, which happens once for each atom.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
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
    body: tuple[Atom, ...]

    @property
    def first_variable(self) -> str:
        return next((name for atom in (self.head, *self.body) for name in atom.variables), "")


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
    return Clause(first, tuple(rest))


@lru_cache(maxsize=4096)
def _route(body: tuple[Atom, ...], start: str) -> list[tuple[str, str, Atom]]:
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
    reached = {clause.first_variable, *(other for _, other, _ in _route(body, clause.first_variable))}
    if apart := tuple(atom for atom in body if not reached.issuperset(atom.variables)):
        extra = Atom(f"{head.name} {number}")
        yield from _connected(Clause(extra, apart), number)
        body = (*(atom for atom in body if atom not in apart), extra)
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
        asked = {name for _, body in self._clauses for name, _ in body}
        self.labels = sorted(asked - self._defined - set(RELATIONS))

    def run(self, page: Facts) -> dict[str, list[int]]:
        """The nodes that each shown predicate selects. A nullary one selects the root if it is true."""
        true: dict[str, set[int]] = {name: set() for name in self._defined}
        # A clause is to be tried, with this variable at these nodes.
        everywhere, agenda = range(len(page.nodes)), list[tuple[Clause, str, Sequence[int]]]()
        waiting: dict[str, list[tuple[Clause, tuple[str, ...]]]] = defaultdict(list)
        for clause in self._clauses:
            for name, variables in clause.body:
                waiting[name].append((clause, variables))
            if self._defined.isdisjoint(name for name, _ in clause.body):
                agenda.append((clause, clause.first_variable, everywhere))
        while agenda:
            clause, variable, nodes = agenda.pop()
            for node in _heads(clause, variable, nodes, page, true):
                if node not in true[name := clause.head.name]:
                    true[name].add(node)
                    for other, own in waiting[name]:
                        agenda.append((other, own[0], [node]) if own else (other, other.first_variable, everywhere))
        return {name: sorted(true.get(name, ())) for name in self.shown}


def _heads(clause: Clause, start: str, nodes: Sequence[int], page: Facts, true: dict[str, set[int]]) -> Iterator[int]:
    """Of the clause's ground instances that have `start` at one of these nodes and a true body."""
    route = _route(clause.body, start)
    for node in nodes:
        at = {start: node, "": _ROOT}
        for known, other, (relation, variables) in route:
            found = page.beside[relation, variables[0] == known][at[known]]
            if found is None or at.setdefault(other, found) != found:
                break
        else:
            tests = ((name, at["".join(variables)]) for name, variables in clause.body if name not in RELATIONS)
            if all(node in true[name] if name in true else page.holds(name, node) for name, node in tests):
                yield at["".join(clause.head.variables)]
