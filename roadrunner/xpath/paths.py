"""The path to an element of the grammar.

A path grows from the element upwards. Its *rivals* are the other elements of the grammar that it would select too.
Each step gets the predicates that shed rivals: labels first, then classes and template text, and a position only
where nothing else tells siblings apart. Once the path has a name in it, it skips with `//` to an ancestor that holds no
rival, so that the elements between them may change. It is done when no rival is left.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, Option, Repeat, Slot, Terms
from roadrunner.xpath.conditions import Condition, Wordings, name_test, on_children, on_marks, on_text
from roadrunner.xpath.manners import LIVE, Manner

# Tags that say what they hold without a class.
_LANDMARKS = ("head", "body", "h1")
# A label this many elements above a value belongs in its path, even if no other row of the sample needs it.
LABEL_REACH = 3
# Predicates of one kind that a step may have, and template texts that are tried for it.
MOST_PREDICATES, TEXTS_TRIED = 3, 4
BY_PLACE = "it goes by its place among like elements, some of which a page may lack"


class XPath(NamedTuple):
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


class LocationStep:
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


class PathFinder:
    def __init__(self, places: Mapping[int, Place], labels: Wordings) -> None:
        self.places, self.labels, self.manner = places, labels, Manner.PLAIN
        self._by_tag: dict[str, list[Element]] = {}
        for place in places.values():
            if isinstance(place.term, Element):
                self._by_tag.setdefault(place.term.tag, []).append(place.term)
        self.has_shadow_roots = any("shadow" in name for name in next(iter(places.values())).elements[0].repairs)
        self._paths: dict[object, XPath] = {}
        self._carriers = Counter(mark for like in self._by_tag.values() for each in like for mark in each.marks)

    def parent(self, slot: Slot) -> Element:
        return self.places[slot.id].ancestors[-1]

    def is_under(self, slot: Slot, element: Element) -> bool:
        ancestors, depth = self.places[slot.id].ancestors, len(self.places[element.id].ancestors)
        return depth < len(ancestors) and ancestors[depth].id == element.id

    def is_nested(self, element: Element) -> bool:
        return any(element.tag + mark == self.parent(element).nested for mark in ("", *element.marks))

    def _is_open(self, parent: Element) -> bool:
        """Whether a page may have other elements between it and its slots: wrappers, or a shadow root's template."""
        return bool(parent.anchors or parent.nested) or (self.has_shadow_roots and "-" in parent.tag)

    def path(self, target: Element, start: Element | None, friends: Collection[int] = ()) -> XPath:
        """From `start`, or from anywhere on the page. `friends` are elements that it may select as well."""
        manner = Manner.PLAIN if self.manner is Manner.NARROW else self.manner
        key = target.id, start and start.id, frozenset(friends), manner
        if key not in self._paths:
            self._paths[key] = self._path(target, start, friends)
        return self._paths[key]

    def _path(self, target: Element, start: Element | None, friends: Collection[int]) -> XPath:
        top = start or self.places[target.id].elements[0]
        if target.id == top.id:
            return XPath("." if start else "/html")
        rivals = [each for each in self._by_tag[target.tag] if each.id not in friends]
        element, text, doubt, is_named = target, "", "", False
        # A record that holds others of its kind must not take their values.
        is_stepwise = self.manner is Manner.STEPWISE or bool(start and (start.nested or self.is_nested(start)))
        while True:
            step = self._step(element, self._rivals_of(element, rivals, top), friends)
            if self.manner is Manner.GUARDED and not text:
                step.add(Condition(LIVE, lambda _: True))
            text, doubt, is_named = f"{step}{text}", doubt or step.doubt, is_named | step.is_named
            above = self.places[element.id].ancestors[len(self.places[top.id].ancestors) + 1 :][::-1]
            upper, is_child = self._next_up(step, above, top, is_named, is_stepwise)
            if upper is top:
                joints = (".//", "") if start else ("//", "/html/")
                return XPath(joints[is_child] + text, doubt)
            element, text = upper, ("/" if is_child else "//") + text
            rivals = [each for r in step.rivals for each in self.places[r.id].ancestors[-1 if is_child else 0 :]]

    def _rivals_of(self, element: Element, others: Iterable[Element], top: Element) -> Iterable[Element]:
        like = {each.id: each for each in others if each.tag == element.tag}
        like.pop(element.id, None)
        like.pop(top.id, None)
        is_anywhere = not self.places[top.id].ancestors
        return like.values() if is_anywhere else [each for each in like.values() if self.is_under(each, top)]

    def _next_up(
        self, step: LocationStep, above: Sequence[Element], top: Element, is_named: bool, is_stepwise: bool
    ) -> tuple[Element, bool]:
        """The element that the path hangs on next, and whether the step's element is always its child."""
        may_skip, way = is_named and not (is_stepwise and above), [*above, top]
        if may_skip and not step.rivals and not any(map(self._labelled, above[:LABEL_REACH])):
            return top, not above and (is_stepwise or top.tag == "tr") and top.tag != "html" and not self._is_open(top)
        anchors = self._anchors(way, step.rivals) if may_skip else []
        # Raw pages often lack the `tbody` that a browser supplies.
        upper = anchors[0] if anchors else way[bool(above) and way[0].tag == "tbody" and not way[0].marks]
        return upper, upper is way[0] and not self._is_open(upper)

    def _anchors(self, way: Sequence[Element], rivals: Sequence[Element]) -> list[Element]:
        """The elements on the way up that hold no rival: those with a label first, then those with marks."""
        clear = list(takewhile(lambda each: not any(self.is_under(rival, each) for rival in rivals), way))
        labelled = [each for each in clear[:LABEL_REACH] if each is not way[-1] and self._labelled(each)]
        return labelled + [each for each in clear if each.marks]

    def _labelled(self, element: Element) -> Sequence[Condition]:
        return () if self.manner is Manner.STEPWISE else self.labels.conditions(element)

    def _step(self, element: Element, rivals: Iterable[Element], friends: Collection[int] = ()) -> LocationStep:
        step, parent = LocationStep(element, rivals), self.parent(element)
        for condition in self._labelled(element):
            step.add(condition)
        marks = on_marks(element, self._carriers)
        step.shed(marks)
        if marks and not step.conditions:
            step.add(marks[0])
        others = {each.id: each for each in step.rivals if self.parent(each) is parent and each.id not in friends}
        step.shed(list(islice(on_text(element), TEXTS_TRIED)) if others else (), others)
        step.is_named |= bool(step.conditions)
        if any(rival.id in others for rival in step.rivals):
            ignored = set(friends) - {element.id}
            siblings = [each for each in standings(parent.content) if each.slot.id not in ignored]
            self._tell_apart(step, siblings, others)
        if parent.tag == "tbody" and not parent.marks:
            self._tell_from_other_rows(step, self.parent(parent))
        return step

    def _tell_from_other_rows(self, step: LocationStep, table: Element) -> None:
        """With no `tbody` in its path, a row must be told from the head, the foot and the rows of inner tables."""
        inner = {rival.id for rival in step.rivals if self.is_under(rival, table)}
        depth = self._tables_around(step.element)
        options = [
            Condition(f"count(ancestor::table)={depth}", lambda other: self._tables_around(other) == depth),
            Condition("not(parent::thead)", lambda other: self.parent(other).tag != "thead"),
            Condition("not(parent::tfoot)", lambda other: self.parent(other).tag != "tfoot"),
        ]
        step.shed(options, inner)

    def named(self, element: Element, others: Iterable[Element]) -> LocationStep:
        """A step that tells the element from others, as far as that can be done without a position."""
        step = LocationStep(element, [other for other in others if other.tag == element.tag])
        own = *self._labelled(element), *on_marks(element, self._carriers), *islice(on_text(element), 1)
        step.shed([*own, *on_children(element)])
        return step

    def _tables_around(self, element: Element) -> int:
        return sum(each.tag == "table" for each in self.places[element.id].ancestors)

    def _tell_apart(self, step: LocationStep, siblings: Sequence[Standing], others: Mapping[int, Element]) -> None:
        """Sheds the rivals among the element's own siblings."""
        element = step.element

        def like() -> list[Standing]:
            return [each for each in siblings if each.slot.id == element.id or step.passes(each.slot)]

        is_row = any(each.repeated for each in siblings if each.slot.id == element.id)
        if is_row or not position(element, like()):
            step.shed(list(on_children(element)), others)
        if is_row or not position(element, like()):
            step.shed(self._denials(element, [rival for rival in step.rivals if rival.id in others]), others)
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
            own = *on_marks(rival, self._carriers), *self.labels.conditions(rival), *on_children(rival)
            for condition in (*own, *islice(on_text(rival), 1)):
                found.setdefault(condition.text, (condition, set()))[1].add(rival.id)
        return [denial(condition, sure) for condition, sure in found.values() if not condition.may_hold(element)]
