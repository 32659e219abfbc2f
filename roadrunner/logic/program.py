"""Writes a wrapper's main table as a program of monadic Datalog.

A position that labels alone cannot tell is *reached* from the siblings before it, and confirmed by those after it.
Clauses are written for every position on the way to a column, and those that no column needs are left out at the end.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from roadrunner.grammar.notation import one_line
from roadrunner.logic.goals import Aim, Goals
from roadrunner.logic.nodes import NOT, RELATIONS, comment, is_label
from roadrunner.logic.positions import Content, Position
from roadrunner.schema.model import PAGE, Table

# So much of a term is quoted in a comment.
LONGEST_QUOTE = 100
UNSURE = "like siblings that come and go leave its slot open, so it selects every node that may stand there"

# The axes of the tree. A name such as `child_of_slot_7` defines itself, with `slot_7` for {p}.
_AXES = {
    "child_of": """
        child_of_{p}(X) :- {p}(Y), firstchild(Y,X).
        child_of_{p}(X) :- child_of_{p}(Y), nextsibling(Y,X).""",
    "in": """
        in_{p}(X) :- {p}(X).
        in_{p}(X) :- child_of_in_{p}(X).""",
    "holds": """
        holds_{p}(X) :- firstchild(X,Y), ahead_{p}(Y).
        ahead_{p}(X) :- {p}(X).
        ahead_{p}(X) :- holds_{p}(X).
        ahead_{p}(X) :- nextsibling(X,Y), ahead_{p}(Y).""",
    "not_holds": """
        not_holds_{p}(X) :- leaf(X).
        not_holds_{p}(X) :- firstchild(X,Y), never_{p}(Y).
        never_{p}(X) :- not_{p}(X), not_holds_{p}(X), lastsibling(X).
        never_{p}(X) :- not_{p}(X), not_holds_{p}(X), nextsibling(X,Y), never_{p}(Y).""",
}
_AXIS = re.compile(rf"({'|'.join(_AXES)})_(\w+)")
# The order of the children of {c}, which passes over blank markup, and goes into wrappers and out of them.
_ORDER = """
    after_{p}(X) :- {p}(Y), nextsibling(Y,X).
    after_{p}(X) :- after_{p}(Y), blank_in_{c}(Y), nextsibling(Y,X).
    after_{p}(X) :- after_{p}(Y), wrapper_in_{c}(Y), firstchild(Y,X).
    after_{p}(X) :- wrapper_in_{c}(Y), firstchild(Y,Z), ends_{p}(Z), nextsibling(Y,X).
    ends_{p}(X) :- nextsibling(X,Y), ends_{p}(Y).
    ends_{p}(X) :- lastsibling(X), {p}(X).
    ends_{p}(X) :- lastsibling(X), blank_in_{c}(X), after_{p}(X).
    ends_{p}(X) :- lastsibling(X), wrapper_in_{c}(X), firstchild(X,Y), ends_{p}(Y).
    before_{p}(X) :- nextsibling(X,Y), {p}(Y).
    before_{p}(X) :- nextsibling(X,Y), blank_in_{c}(Y), before_{p}(Y).
    before_{p}(X) :- nextsibling(X,Y), wrapper_in_{c}(Y), firstchild(Y,Z), opens_{p}(Z).
    before_{p}(X) :- lastsibling(X), child_of_wrapper_in_{c}(X), child_of_before_{p}(X).
    opens_{p}(X) :- {p}(X).
    opens_{p}(X) :- blank_in_{c}(X), before_{p}(X).
    opens_{p}(X) :- wrapper_in_{c}(X), firstchild(X,Y), opens_{p}(Y)."""
_EDGES = """
    after_edge_of_{c}(X) :- {c}(Y), firstchild(Y,X).
    before_edge_of_{c}(X) :- child_of_{c}(X), lastsibling(X)."""
# A wrapper stands between {c} and an anchor, and is looked through.
_WRAPPERS = """
    holder_in_{c}(X) :- {c}(X).
    holder_in_{c}(X) :- wrapper_in_{c}(X).
    wrapper_in_{c}(X) :- child_of_holder_in_{c}(X), not_anchor_in_{c}(X), holds_anchor_in_{c}(X)."""
# A record is the siblings of one turn of the iterator {r}, if one of them has a value by which records are known.
_RECORDS = """
    record_{r}(X) :- begins_{r}(X), filled_{r}(X).
    record_{r}(X) :- continues_{r}(X), after_record_{r}(X).
    filled_{r}(X) :- sign_{r}(X).
    filled_{r}(X) :- holds_sign_{r}(X).
    filled_{r}(X) :- before_later_{r}(X).
    later_{r}(X) :- continues_{r}(X), filled_{r}(X)."""


class ProgramWriter:
    def __init__(self, goals: Goals) -> None:
        self._goals = goals
        self._clauses: dict[str, dict[str, None]] = defaultdict(dict)  # by the predicate that they define
        self._terms: dict[str, int] = {}  # the term of the grammar that each predicate comes from
        self._written: set[Content] = set()

    def doubt(self, positions: Iterable[Position]) -> str:
        return UNSURE * any(each in home.unsure for position in positions for home, each in position.way())

    def lines(self) -> Iterator[str]:
        goals = self._goals
        for top in goals.root, *goals.selected:
            self._rule(top.slot.id, top.name, *top.test)
        for name, predicate in goals.rows.items():
            self._rows(goals.schema.table(name), predicate)
        for goal in goals.columns:
            self._select(PAGE, goal.predicate, goal.aims, self._guards(goal.home))
        shown = [*goals.rows.values(), *(goal.predicate for goal in goals.columns)]
        needed = self._needed(shown)
        order = {term: place.order for term, place in goals.places.items()} | {PAGE: len(goals.places)}
        for term, names in groupby(sorted(needed, key=lambda name: order[self._term(name)]), self._term):
            quote = f"{term}: {one_line(goals.places[term].term)}" if term else "The table, and what its rules share"
            yield "\n" + comment(quote if len(quote) <= LONGEST_QUOTE else quote[:LONGEST_QUOTE] + " ...")
            # A predicate that never holds must have a clause all the same.
            yield from (clause for name in names for clause in needed[name] or [f"{name}(X) :- {name}(X)."])
        yield "\n" + " ".join(f"#show {name}/1." for name in shown)

    def _term(self, name: str) -> int:
        return self._terms.get(name, PAGE)

    def _write(self, term: int, template: str, **names: object) -> None:
        for clause in map(str.strip, template.format(**names).strip().splitlines()):
            head = clause.partition("(")[0]
            self._clauses[head][clause] = None
            self._terms.setdefault(head, term)

    def _rule(self, term: int, head: str, *body: str) -> None:
        self._write(term, f"{head}(X) :- {', '.join(f'{name}(X)' for name in body)}.")

    def _exists(self, name: str) -> bool:
        """Whether a predicate is given or has clauses. An axis of one that exists gets its clauses here."""
        if name not in self._clauses and (axis := _AXIS.fullmatch(name)) and self._exists(axis[2]):
            self._write(self._term(axis[2]), _AXES[axis[1]], p=axis[2])
        return name in self._clauses or name in RELATIONS or is_label(name)

    def _needed(self, shown: list[str]) -> dict[str, list[str]]:
        """The clauses that lead to these predicates, without those that ask for one that does not exist."""
        needed: dict[str, list[str]] = {}
        waiting = shown[::-1]
        while waiting:
            if (name := waiting.pop()) not in needed:
                atoms = {clause: re.findall(r"(\w+)\(", clause) for clause in self._clauses.get(name, ())}
                needed[name] = [clause for clause in atoms if all(map(self._exists, atoms[clause]))]
                waiting += [each for clause in needed[name] for each in atoms[clause] if each in self._clauses]
        return needed

    def _defined(self, position: Position) -> str:
        for home, _ in position.way():
            if home not in self._written:
                self._written.add(home)
                self._content(home)
        return position.name

    def _content(self, content: Content) -> None:
        term, owner = content.element.id, content.owner.name
        self._write(term, _EDGES + _ORDER, p=content.edge.name, c=owner)
        if content.anchors:
            self._write(term, _WRAPPERS, c=owner)
            self._rule(term, f"not_anchor_in_{owner}", *(NOT + anchor for anchor in content.anchors))
            for anchor in content.anchors:
                self._rule(term, f"anchor_in_{owner}", anchor)
        for position in content.passed:
            self._rule(term, position.name, *_test(content, position))
        for position in content.positions:
            term, name, reached = position.slot.id, position.name, _reached(content, position)
            self._write(term, _ORDER, p=name, c=owner)
            if position in content.free:
                self._rule(term, name, *_test(content, position))
                continue
            self._write(term, _ORDER, p=reached, c=owner)
            self._rule(term, f"like_{name}", *_test(content, position))
            for other in position.precede:
                self._rule(term, reached, f"like_{name}", f"after_{_reached(content, other)}")
            for other in position.follow:
                self._rule(term, name, reached, f"before_{other.name}")

    def _select(self, term: int, name: str, aims: Iterable[Aim], guards: Iterable[str] = ()) -> None:
        for position, label in aims:
            self._rule(term, name, *((self._defined(position), label, *guards) if position else (label,)))

    def _core(self, table: Table) -> list[Aim]:
        fields = [field for field in table.fields if field.core and table.core]
        return [aim for field in fields for source in field.sources for aim in self._goals.aims(source)]

    def _guards(self, table: Table) -> list[str]:
        """The wrapper takes nothing from a record without core fields, such as an advertisement."""
        lineage = self._goals.schema.lineage(table)
        tables = [each for each in lineage if self._goals.positions(each.repeat) and self._core(each)]
        return [f"in_{self._records(each)}" for each in tables]

    def _rows(self, table: Table, name: str) -> None:
        if table.repeat == PAGE:
            self._rule(PAGE, name, "root")
        else:
            guards = self._guards(self._goals.schema.table(table.parent))
            self._rule(PAGE, name, f"begins_{table.repeat}", self._records(table), *guards)

    def _records(self, table: Table) -> str:
        goals, repeat = self._goals, table.repeat
        body = goals.positions(repeat)
        own = [aim for goal in goals.columns if table in goals.schema.lineage(goal.home) for aim in goal.aims]
        self._select(repeat, f"sign_{repeat}", self._core(table) or own + [Aim(each, NOT + "blank") for each in body])
        self._write(repeat, _RECORDS, r=repeat)
        for position in body:
            name = self._defined(position)
            roles = {each: "begins" if repeat in each.follow[position] else "continues" for each in position.precede}
            if len(set(roles.values())) <= 1:
                self._rule(repeat, f"{min(roles.values(), default='begins')}_{repeat}", name)
            else:
                for other, role in roles.items():
                    self._rule(repeat, f"{role}_{repeat}", name, f"after_{other.name}")
            if position.home and "continues" in roles.values():
                for base in "record", "later":
                    self._write(repeat, _ORDER, p=f"{base}_{repeat}", c=position.home.owner.name)
        return f"record_{repeat}"


def _reached(content: Content, position: Position) -> str:
    return position.name if position is content.edge or position in content.free else f"reached_{position.name}"


def _test(content: Content, position: Position) -> list[str]:
    owner = content.owner.name
    if not content.anchors:
        return [f"child_of_{owner}", *position.test]
    no_wrapper = [] if content.is_anchor(position) else [f"not_holds_anchor_in_{owner}"]
    return [f"child_of_holder_in_{owner}", *position.test, *no_wrapper]
