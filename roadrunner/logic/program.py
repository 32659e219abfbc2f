"""Writes a wrapper's main table as a program of monadic Datalog.

Predicates are defined on demand, from the columns up, so the program has only the part of the grammar that leads to
them. A slot that labels alone cannot tell is *reached* from the siblings before it, and confirmed by those after it.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from roadrunner.grammar.notation import one_line
from roadrunner.logic.goals import Aim, Goals
from roadrunner.logic.nodes import NOT, RELATIONS
from roadrunner.logic.positions import HOLDS, Content, Position
from roadrunner.schema.model import PAGE, Table

# So much of a term is quoted in a comment.
LONGEST_QUOTE = 100
UNSURE = "like siblings that come and go leave its slot open, so it selects every node that may stand there"
_Bodies = Callable[[], Iterable[str]]


def comment(text: str) -> str:
    return "% " + "".join(each if each.isprintable() else " " for each in text)


def _all(*names: str) -> str:
    return ", ".join(f"{name}(X)" for name in names)


class ProgramWriter:
    def __init__(self, goals: Goals) -> None:
        self._goals = goals
        # Each predicate, with the term that it comes from and the bodies of its clauses. Their head is `name(X)`.
        self._defined: dict[str, tuple[int, _Bodies]] = {}

    def doubt(self, slots: Iterable[int]) -> str:
        return UNSURE * any(position in own.unsure for slot in slots for own, position in self._goals.way_to(slot))

    def lines(self) -> Iterator[str]:
        goals = self._goals
        shown = [self._row(goals.schema.table(name), predicate) for name, predicate in goals.rows.items()]
        shown += [self._selection(goal.predicate, goal.aims, self._guards(goal.home)) for goal in goals.columns]
        clauses = self._clauses()
        order = {term: place.order for term, place in goals.places.items()} | {PAGE: len(goals.places)}
        names = sorted(clauses, key=lambda name: order[self._defined[name][0]])
        for term, own in groupby(names, lambda name: self._defined[name][0]):
            quote = f"{term}: {one_line(goals.places[term].term)}" if term else "The table, and what its rules share"
            yield "\n" + comment(quote if len(quote) <= LONGEST_QUOTE else quote[:LONGEST_QUOTE] + " ...")
            yield from (clause for name in own for clause in clauses[name])
        yield "\n" + " ".join(f"#show {name}/1." for name in shown)

    def _clauses(self) -> dict[str, list[str]]:
        """Of every predicate that has been asked for. Writing them asks for more."""
        clauses: dict[str, list[str]] = {}
        while waiting := [name for name in self._defined if name not in clauses]:
            for name in waiting:
                # A predicate that never holds must have a clause all the same.
                bodies = dict.fromkeys(self._defined[name][1]()) or [_all(name)]
                clauses[name] = [f"{name}(X) :- {body}." for body in bodies]
        return clauses

    def _define(self, name: str, term: int, bodies: _Bodies) -> str:
        self._defined.setdefault(name, (term, bodies))
        return name

    def _derive(self, name: str, base: str, *bodies: str) -> str:
        """A predicate about another one. In its bodies `{0}` stands for that, and `{1}` for itself."""
        term, name = self._defined.get(base, (PAGE,))[0], f"{name}_{base}"
        return self._define(name, term, lambda: [body.format(base, name) for body in bodies])

    # The tree's axes, from its two relations.

    def _child_of(self, base: str) -> str:
        return self._derive("child_of", base, "{0}(Y), firstchild(Y,X)", "{1}(Y), nextsibling(Y,X)")

    def _under(self, base: str) -> str:
        own = self._derive("under", base, "{0}(Y), firstchild(Y,X)", *(f"{{1}}(Y), {each}(Y,X)" for each in RELATIONS))
        return self._derive("in", base, "{0}(X)", f"{own}(X)")

    def _holding(self, base: str) -> str:
        ahead = self._derive("ahead", base, "{0}(X)", "firstchild(X,Y), {1}(Y)", "nextsibling(X,Y), {1}(Y)")
        return self._derive("holds", base, f"firstchild(X,Y), {ahead}(Y)")

    def _holding_only(self, base: str) -> str:
        ends = ("lastsibling(X)", "nextsibling(X,Y), {1}(Y)")
        rest = self._derive("rest", base, *(f"{{0}}(X), only_{{0}}(X), {end}" for end in ends))
        return self._derive("only", base, "leaf(X)", f"firstchild(X,Y), {rest}(Y)")

    # Slots.

    def _slot(self, slot: int) -> str:
        goals = self._goals
        if slot == goals.root.id or goals.is_selected(slot):
            return self._define(f"slot_{slot}", slot, lambda: ["root(X)" if slot == goals.root.id else "selected(X)"])
        own = [self._position(*pair) for pair in goals.way_to(slot) if pair[1].slot.id == slot]
        return own[0] if len(own) == 1 else self._define(f"any_slot_{slot}", slot, lambda: map(_all, own))

    def _position(self, content: Content, position: Position) -> str:
        def bodies() -> Iterable[str]:
            if position in content.free:
                return [self._test(content, position)]
            following = (
                each.name if each is content.edge else self._position(content, each) for each in position.follow
            )
            return [_all(self._reached(content, position), self._before(content, each)) for each in following]

        return self._define(position.name, position.slot.id, bodies)

    def _reached(self, content: Content, position: Position) -> str:
        if position is content.edge or position in content.free:
            return position.name if position is content.edge else self._position(content, position)
        like = self._define(f"like_{position.name}", position.slot.id, lambda: [self._test(content, position)])
        return self._define(
            f"reached_{position.name}",
            position.slot.id,
            lambda: [_all(like, self._after(content, self._reached(content, each))) for each in position.precede],
        )

    def _test(self, content: Content, position: Position) -> str:
        names = [self._inner(each) if each.removeprefix(NOT).startswith(HOLDS) else each for each in position.test]
        if content.anchors and not content.is_anchor(position):
            names.append(self._holding_only(self._no_anchor(content)))
        return _all(self._child_of(self._holder(content)), *names)

    def _inner(self, label: str) -> str:
        base = label.removeprefix(NOT).removeprefix(HOLDS)
        return self._holding_only(NOT + base) if label.startswith(NOT) else self._holding(base)

    def _holder(self, content: Content) -> str:
        """The nodes whose children fill the content's slots."""
        slot = content.element.id
        if not content.anchors:
            return self._slot(slot)
        return self._define(f"holder_{slot}", slot, lambda: [_all(self._slot(slot)), _all(self._wrapper(content))])

    def _no_anchor(self, content: Content) -> str:
        slot = content.element.id
        return self._define(f"no_anchor_{slot}", slot, lambda: [_all(*(NOT + each for each in content.anchors))])

    def _wrapper(self, content: Content) -> str:
        """The elements that are looked through, as they stand between the content's element and an anchor."""
        slot = content.element.id
        anchor = self._define(f"anchor_{slot}", slot, lambda: map(_all, content.anchors))
        names = self._child_of(self._holder(content)), self._no_anchor(content), self._holding(anchor)
        return self._define(f"wrapper_{slot}", slot, lambda: [_all(*names)])

    # The order of a content's children, which passes over blank markup, and goes into wrappers and out of them.

    def _passing(self, content: Content, side: str) -> list[str]:
        return [f"{side}(X), {self._test(content, content.passed)}"] if content.passed else []

    def _after(self, content: Content, base: str) -> str:
        slot, is_edge = content.element.id, base == content.edge.name
        after, past = f"after_{base}", f"past_{base}"
        bodies = [f"{self._slot(slot)}(Y), firstchild(Y,X)" if is_edge else f"{base}(Y), nextsibling(Y,X)"]
        ends = self._passing(content, after)
        if content.anchors:
            last = [f"{name}(X), lastsibling(X)" for name in (past, base)[: 2 - is_edge]]
            to_end = self._define(f"ends_{base}", slot, lambda: [*last, f"nextsibling(X,Y), ends_{base}(Y)"])
            ends.append(f"{self._wrapper(content)}(X), firstchild(X,Y), {to_end}(Y)")
            bodies.append(f"{after}(Y), {self._wrapper(content)}(Y), firstchild(Y,X)")
        bodies += [f"{self._define(past, slot, lambda: ends)}(Y), nextsibling(Y,X)"] if ends else []
        return self._define(after, self._defined.get(base, (slot,))[0], lambda: bodies)

    def _before(self, content: Content, base: str) -> str:
        slot, is_edge = content.element.id, base == content.edge.name
        before, start = f"before_{base}", f"from_{base}"
        bodies = [_all(self._child_of(self._slot(slot)), "lastsibling") if is_edge else f"nextsibling(X,Y), {base}(Y)"]
        starts = self._passing(content, before)
        if content.anchors:
            wrapper = self._wrapper(content)
            starts += [f"{wrapper}(X), firstchild(X,Y), {name}(Y)" for name in (start, base)[: 2 - is_edge]]
            around = self._define(f"wrapper_{before}", slot, lambda: [_all(wrapper, before)])
            bodies.append(_all(self._child_of(around), "lastsibling"))
        bodies += [f"nextsibling(X,Y), {self._define(start, slot, lambda: starts)}(Y)"] if starts else []
        return self._define(before, self._defined.get(base, (slot,))[0], lambda: bodies)

    # Records and columns.

    def _selection(self, name: str, aims: Iterable[Aim], guards: Iterable[str] = (), term: int = PAGE) -> str:
        return self._define(
            name,
            term,
            lambda: [_all(self._slot(slot), label, *guards) if slot else _all(label) for slot, label in aims],
        )

    def _core(self, table: Table) -> list[Aim]:
        fields = [field for field in table.fields if field.core and table.core]
        return [aim for field in fields for source in field.sources for aim in self._goals.aims(source)]

    def _guards(self, table: Table) -> list[str]:
        """The wrapper takes nothing from a record without core fields, such as an advertisement."""
        lineage = self._goals.schema.lineage(table)
        return [
            self._under(self._record(each)) for each in lineage if self._goals.is_in_markup(each) and self._core(each)
        ]

    def _row(self, table: Table, name: str) -> str:
        goals = self._goals
        if not goals.is_in_markup(table):
            return self._define(name, PAGE, lambda: ["root(X)"] * (table.repeat == PAGE))
        guards = self._guards(goals.schema.table(table.parent))
        return self._define(name, PAGE, lambda: [_all(self._turn(table, True), self._record(table), *guards)])

    def _turn(self, table: Table, is_start: bool) -> str:
        """The nodes that start a turn of the table's iterator, or those that go on with one."""
        goals, repeat = self._goals, table.repeat

        def bodies() -> Iterator[str]:
            yield from ["selected(X)"] * (is_start and goals.is_selected(repeat))
            for content, position in goals.positions_in(repeat):
                own = [each for each in position.precede if (repeat in each.follow[position]) == is_start]
                if len(own) == len(position.precede):
                    yield _all(self._position(content, position))
                    continue
                for each in own:
                    previous = each.name if each is content.edge else self._position(content, each)
                    yield _all(self._position(content, position), self._after(content, previous))

        return self._define(f"{'begins' if is_start else 'continues'}_{repeat}", repeat, bodies)

    def _record(self, table: Table) -> str:
        """The siblings of each turn that has a value by which a record is known."""
        goals, repeat = self._goals, table.repeat
        own = [aim for goal in goals.columns if table in goals.schema.lineage(goal.home) for aim in goal.aims]
        signs = self._core(table) or [*own, *(Aim(slot.id, NOT + "blank") for slot in goals.body(table))]
        name, sign = f"record_{repeat}", self._selection(f"sign_{repeat}", signs, term=repeat)

        def bodies() -> Iterator[str]:
            turns = [self._turn(table, True)]
            for content in goals.around(repeat):
                if sum(repeat in each.repeats for each in content.positions) == 1:
                    continue
                turns.append(goes_on := self._turn(table, False))
                later = self._define(f"later_{repeat}", repeat, lambda: [_all(name, goes_on)])
                yield from (_all(goes_on, self._after(content, name)), _all(self._before(content, later)))
            yield from (_all(turn, each) for turn in turns for each in (sign, self._holding(sign)))

        return self._define(name, repeat, bodies)
