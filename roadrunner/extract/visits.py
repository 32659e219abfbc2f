"""Reads the children of the elements that stand in one slot.

Their tokens select a plan, which says what to do with which child. A plan is made by aligning the tokens with the
element's content. It is kept, so children like those seen before take no alignment, and one that is used often gets a
shortcut. Either way the result is that of aligning them afresh.
"""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass

from roadrunner.align.anchors import opened
from roadrunner.align.placement import Answer, Question
from roadrunner.align.placer import Placer
from roadrunner.align.recovery import LAYERS, wrappers_among
from roadrunner.extract.plans import Plan, Step, plan_of
from roadrunner.extract.shortcuts import Reading, Task, shortcut
from roadrunner.extract.strays import Strays
from roadrunner.extract.walk import Action, Walk
from roadrunner.page.dom import Dom
from roadrunner.schema.model import RawRecord

# Plans kept for one element, and the most children that a kept plan may have: memory stays flat.
PLANS_KEPT = 256
CHILDREN_IN_KEPT_PLAN = 400
# A shortcut costs about as much to make as it saves in so many uses.
USES_BEFORE_SHORTCUT = 24
# Those for the same number of children are tried in turn, so more of them would be slower than none.
SHORTCUTS_OF_A_SIZE = 4


@dataclass(slots=True)
class _Prepared:
    plan: Plan
    tasks: list[Task]
    is_exact: bool
    uses: int = 0


class Visit:
    def __init__(
        self,
        placer: Placer,
        strays: Strays,
        tables: Collection[int],
        item_texts: Collection[int],
        action_for: Callable[[Step], Action | int | None],
    ) -> None:
        self._placer, self._tokenizer, self._strays = placer, placer.tokenizer, strays
        self._tables, self._item_texts, self._action_for = tables, item_texts, action_for
        self._plans: dict[object, _Prepared] = {}
        self._questions: dict[object, Question] = {}  # where tokens do not settle the plan, the content to look at
        self.shortcuts: dict[int, Reading] = {}  # by the number of children
        self._shortcuts_made: dict[int, int] = {}

    def read_children(self, parent: Dom, children: Sequence[Dom], record: RawRecord, walk: Walk) -> None:
        """`children` are as the parser has them, with comments and scripts."""
        nodes, key = self._tokenizer.read(children)
        self._read(parent, children, nodes, key, record, walk, self.read_children)

    def read_nodes(self, parent: Dom, nodes: Sequence[Dom], record: RawRecord, walk: Walk) -> None:
        """Each of the `nodes` is a token."""
        self._read(parent, nodes, nodes, self._tokenizer.key(nodes), record, walk, self.read_nodes)

    def _read(
        self,
        parent: Dom,
        children: Sequence[Dom],
        nodes: Sequence[Dom],
        key: Hashable,
        record: RawRecord,
        walk: Walk,
        long_way: Reading,
    ) -> None:
        if prepared := self._plans.get(key):
            prepared.uses += 1
            if prepared.uses == USES_BEFORE_SHORTCUT and not prepared.plan.suspects:
                self._add_shortcut(children, nodes, prepared, long_way)
        else:
            prepared = self._planned(nodes, key)
        if prepared.plan.suspects:
            nodes, prepared = self._without_wrappers(nodes, prepared)
        records = [record]
        for start, stop, depth, action in prepared.tasks:
            if isinstance(action, int):
                records[depth + 1 :] = [{}]
                walk.rows = records[depth].setdefault(action, [])
                walk.rows.append(records[-1])
            else:
                action(nodes, start, stop, records[depth], walk)
        if not prepared.is_exact:
            self._strays.read_the_rest(parent, nodes, prepared.plan, record, walk)

    def _add_shortcut(
        self, children: Sequence[Dom], nodes: Sequence[Dom], prepared: _Prepared, long_way: Reading
    ) -> None:
        size, made = len(children), self._shortcuts_made.get(len(children), 0)
        if not prepared.is_exact or made >= SHORTCUTS_OF_A_SIZE:
            return
        if new := shortcut(self._tokenizer, children, nodes, prepared.tasks, self.shortcuts.get(size, long_way)):
            self.shortcuts[size], self._shortcuts_made[size] = new, made + 1

    def _without_wrappers(self, nodes: Sequence[Dom], prepared: _Prepared) -> tuple[Sequence[Dom], _Prepared]:
        """Looks through added wrappers, as long as what they hold displaces no child that had its slot."""
        for _ in range(LAYERS):
            suspects = prepared.plan.suspects
            if not suspects or not (wrappers := wrappers_among(self._placer, nodes, suspects)):
                break
            inner = list(opened(nodes, wrappers))
            other = self._planned(inner, self._tokenizer.key(inner))
            unsure = {child for child, _, _ in suspects.children}.union(start for start, _ in prepared.plan.strays)
            firm = {node.mem_id for at, node in enumerate(nodes) if at not in unsure and node.is_element_node}
            if any(inner[start].mem_id in firm for start, _ in other.plan.strays):
                break
            nodes, prepared = inner, other
        return nodes, prepared

    def _planned(self, nodes: Sequence[Dom], key: Hashable) -> _Prepared:
        placer = self._placer
        prepared = self._plans.get(key)
        answers: dict[Question, Answer] = {}
        # What a placement asks next depends on the answers so far, so the plans of one key form a tree.
        branch = key
        while prepared is None and (question := self._questions.get(branch)):
            answers[question] = placer.answer(nodes, question)
            prepared = self._plans.get(branch := (branch, answers[question]))
        if prepared is None:
            tokens = list(map(placer.token, nodes))
            placement = placer.place(nodes, tokens, known=answers)
            plan = plan_of(placer, placement, tokens, self._tables, self._item_texts)
            tasks = [(*step[:3], action) for step in plan.steps if (action := self._action_for(step))]
            prepared = _Prepared(plan, tasks, not (plan.missing or plan.strays or plan.changed))
            if len(nodes) <= CHILDREN_IN_KEPT_PLAN:
                if len(self._plans) >= PLANS_KEPT:
                    self._plans, self._questions = {}, {}
                for question, answer in placement.answers.items():
                    self._questions[key] = question
                    key = (key, answer)
                self._plans[key] = prepared
        return prepared
