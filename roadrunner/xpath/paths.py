"""The path to an element of the grammar.

A path grows from the element upwards. Its *rivals* are the other elements of the grammar that it would select too.
Each step gets the predicates that shed rivals: labels first, then classes and template text, and a position only
where nothing else tells siblings apart. The path is done when no rival is left and it hangs on something with a name.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, Option, Repeat, Slot, Terms, walk
from roadrunner.xpath.conditions import Condition, Labels, name_test, on_children, on_marks, on_text

# Tags that say what they hold without a class.
_LANDMARKS = ("head", "body", "h1")
# A label this many elements above a value belongs in its path, even if no other row of the sample needs it.
LABEL_REACH = 3
# Predicates of one kind that a step may have, and template texts that are tried for it.
MOST_PREDICATES, TEXTS_TRIED = 3, 4
BY_PLACE = "it goes by its place among like elements, some of which a page may lack"


class Path(NamedTuple):
    text: str
    doubt: str = ""  # why it may select something else than the wrapper does


class Standing(NamedTuple):
    """A slot among its siblings."""

    slot: Slot
    optional: bool
    repeated: bool

    @property
    def once(self) -> bool:
        return not self.optional and not self.repeated


def standings(terms: Terms, optional: bool = False, repeated: bool = False) -> list[Standing]:
    found: list[Standing] = []
    for term in terms:
        if isinstance(term, Option | Repeat):
            found += standings(term.body, optional or isinstance(term, Option), repeated or isinstance(term, Repeat))
        else:
            found.append(Standing(term, optional, repeated))
    return found


def position(slot: Slot, like: Sequence[Standing]) -> str | None:
    """A predicate for the slot's place among like siblings, if that place is the same on every page."""
    at = [index for index, each in enumerate(like) if each.slot.id == slot.id]
    before, own, after = like[: at[0]], like[at[0]], like[at[0] + 1 :]
    if len(at) > 1:
        return None
    if own.repeated:
        bounds = [f"position()>{len(before)}"] * bool(before) + [f"position()<=last()-{len(after)}"] * bool(after)
        return " and ".join(bounds) if all(each.once for each in (*before, *after)) else None
    if all(each.once for each in before) and not (own.optional and after):
        return str(len(before) + 1)
    if all(each.once for each in after) and not (own.optional and before):
        return f"last()-{len(after)}" if after else "last()"
    return None


def likely_position(slot: Slot, like: Sequence[Standing]) -> str:
    """Counted from the end that has fewer siblings which come and go."""
    at = next(index for index, each in enumerate(like) if each.slot.id == slot.id)
    before, after = ([each.once for each in side] for side in (like[:at], like[at + 1 :]))
    if like[at].repeated:
        return f"position()>{sum(before)}" if any(before) else ""
    if after.count(False) < before.count(False):
        return f"last()-{sum(after)}" if any(after) else "last()"
    return str(sum(before) + 1)


class Step:
    def __init__(self, element: Element, rivals: Iterable[Element]) -> None:
        self.element, self.rivals = element, list(rivals)
        self.conditions: list[Condition] = []
        self.place = self.doubt = ""
        self.is_named = element.tag in _LANDMARKS

    def __str__(self) -> str:
        predicates = [*(condition.text for condition in self.conditions), *filter(None, [self.place])]
        return name_test(self.element.tag) + "".join(f"[{each}]" for each in predicates)

    def passes(self, other: Slot) -> bool:
        is_like = isinstance(other, Element) and other.tag == self.element.tag
        return is_like and all(isinstance(other, Element) and each.may_hold(other) for each in self.conditions)

    def add(self, condition: Condition) -> None:
        self.conditions.append(condition)
        self.rivals = [rival for rival in self.rivals if condition.may_hold(rival)]

    def shed(self, options: Sequence[Condition], among: Collection[int] | None = None) -> None:
        """Adds the conditions that shed most rivals, or most of those that are `among` some."""
        for _ in range(MOST_PREDICATES):
            rivals = [rival for rival in self.rivals if among is None or rival.id in among]
            best = min(options, key=lambda option: sum(map(option.may_hold, rivals)), default=None) if rivals else None
            if best is None or all(map(best.may_hold, rivals)):
                return
            self.add(best)


class Finder:
    def __init__(self, places: Mapping[int, Place], labels: Labels) -> None:
        self.places, self.labels = places, labels

    def parent(self, slot: Slot) -> Element:
        return self.places[slot.id].ancestors[-1]

    def is_under(self, slot: Slot, element: Element) -> bool:
        return any(each.id == element.id for each in self.places[slot.id].ancestors)

    def path(self, target: Element, start: Element | None, friends: Collection[int] = ()) -> Path:
        """From `start`, or from anywhere on the page. `friends` are elements that it may select as well."""
        top = start or self.places[target.id].elements[0]
        if target.id == top.id:
            return Path("." if start else "/html")
        rivals = [term for term in walk(top) if isinstance(term, Element) and term.id not in friends]
        element, text, doubt = target, "", ""
        while True:
            rivals = [r for r in rivals if r.tag == element.tag and r.id not in (element.id, top.id)]
            step = self.step(element, rivals, friends)
            text, doubt = f"{step}{text}", doubt or step.doubt
            above = self.places[element.id].ancestors[len(self.places[top.id].ancestors) + 1 :][::-1]
            rivals = step.rivals
            if not above and start:
                return Path(text, doubt)
            is_labelled = any(any(self.labels.conditions(each)) for each in above[:LABEL_REACH])
            if not rivals and step.is_named and not is_labelled:
                return Path(f"{'.' if start else ''}//{text}", doubt)
            if not above:
                return Path(f"/html/{text}", doubt)
            element = self._next_up(above, top, rivals, step.is_named)
            if element.id == top.id:
                return Path(f".//{text}", doubt)
            # Some pages wrap the content of an element that `opens` its children.
            if element is above[0] and not (element.opens and not any(self.is_under(r, element) for r in rivals)):
                text, rivals = f"/{text}", [self.parent(rival) for rival in rivals]
            else:
                text, rivals = f"//{text}", [each for r in rivals for each in self.places[r.id].ancestors]
            rivals = [r for r in {r.id: r for r in rivals}.values() if self.is_under(r, top)]

    def _next_up(self, above: Sequence[Element], top: Element, rivals: Sequence[Element], is_named: bool) -> Element:
        """The parent; or something higher, to pass over nameless wrappers and the `tbody` that raw pages lack."""
        named = [each for each in above if each.marks or each.label or each.after][:1] if is_named else []
        table = [(*above, top)[1]] if above[0].tag == "tbody" and not above[0].marks else []
        clear = (each for each in (*named, *table) if not any(self.is_under(rival, each) for rival in rivals))
        return next(clear, above[0])

    def step(self, element: Element, rivals: Iterable[Element], friends: Collection[int] = ()) -> Step:
        step, parent = Step(element, rivals), self.parent(element)
        siblings = [each for each in standings(parent.content) if each.slot.id not in set(friends) - {element.id}]
        others = {each.slot.id: each.slot for each in siblings if isinstance(each.slot, Element)}
        others.pop(element.id, None)
        for condition in self.labels.conditions(element):
            step.add(condition)
        marks = on_marks(element, [other for other in others.values() if other.tag == element.tag])
        step.shed(marks)
        if marks and not step.conditions:
            step.add(marks[0])
        step.shed(list(islice(on_text(element), TEXTS_TRIED)), others)
        step.is_named |= bool(step.conditions)
        if any(rival.id in others for rival in step.rivals):
            self._tell_apart(step, siblings, others)
        if parent.tag == "tbody" and any(self._is_nested(rival, parent) for rival in step.rivals):
            depth = self._tables_around(element)
            step.add(Condition(f"count(ancestor::table)={depth}", lambda other: self._tables_around(other) == depth))
        return step

    def named(self, element: Element, others: Iterable[Element]) -> Step:
        """A step that tells the element from others, as far as that can be done without a position."""
        step = Step(element, [other for other in others if other.tag == element.tag])
        own = *self.labels.conditions(element), *on_marks(element, step.rivals), *islice(on_text(element), 1)
        step.shed([*own, *on_children(element)])
        return step

    def _is_nested(self, row: Element, body: Element) -> bool:
        return self.is_under(row, body) and self.parent(row).id != body.id

    def _tables_around(self, element: Element) -> int:
        return sum(each.tag == "table" for each in self.places[element.id].ancestors)

    def _tell_apart(self, step: Step, siblings: Sequence[Standing], others: Mapping[int, Element]) -> None:
        """Sheds the rivals among the element's own siblings."""
        element = step.element

        def like() -> list[Standing]:
            return [each for each in siblings if each.slot.id == element.id or step.passes(each.slot)]

        is_row = any(each.repeated for each in siblings if each.slot.id == element.id)
        ways: tuple[Callable[[], list[Condition]], ...] = (
            lambda: list(filter(None, [self.labels.column(element)])),
            lambda: list(on_children(element)),
            lambda: self._denials(element, [rival for rival in step.rivals if rival.id in others]),
            lambda: self._neighbours(element, siblings),
        )
        for way in ways:
            if not is_row and position(element, like()):
                break
            step.shed(way(), others)
        if any(rival.id in others for rival in step.rivals):
            step.place = position(element, like()) or ""
            if not step.place:
                step.place, step.doubt = likely_position(element, like()), BY_PLACE
        step.rivals = [rival for rival in step.rivals if rival.id not in others]

    def _denials(self, element: Element, rivals: Sequence[Element]) -> list[Condition]:
        def denial(condition: Condition, sure: Collection[int]) -> Condition:
            return Condition(f"not({condition.text})", lambda other: other.id not in sure)

        found: dict[str, tuple[Condition, set[int]]] = {}
        for rival in rivals:
            own = *on_marks(rival, [element]), *self.labels.conditions(rival), *on_children(rival)
            for condition in (*own, *islice(on_text(rival), 1)):
                found.setdefault(condition.text, (condition, set()))[1].add(rival.id)
        return [denial(condition, sure) for condition, sure in found.values() if not condition.may_hold(element)]

    def _neighbours(self, element: Element, siblings: Sequence[Standing]) -> list[Condition]:
        """That a sibling which is always there, and is like no other, comes before or after."""
        order = {each.slot.id: at for at, each in enumerate(siblings)}
        elements = [each.slot for each in siblings if isinstance(each.slot, Element)]

        def beside(test: str, at: int) -> Condition:
            is_before = at < order[element.id]
            axis = "preceding" if is_before else "following"
            return Condition(
                f"{axis}-sibling::{test}", lambda other: other.id not in order or (at < order[other.id]) == is_before
            )

        found = []
        for at, (slot, optional, repeated) in enumerate(siblings):
            if isinstance(slot, Element) and not optional and not repeated and slot.id != element.id:
                mark = self.named(slot, [other for other in elements if other.id != slot.id])
                found += [] if mark.rivals else [beside(str(mark), at)]
        return found
