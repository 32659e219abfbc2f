"""Reads the children of the elements that stand in one slot.

Their tokens select a plan, which says what to do with which child. A plan is made by aligning the tokens with the
element's content. It is kept, so children like those seen before take no alignment, and children that come often get a
shortcut. Either way the result is that of aligning them afresh.
"""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence

from roadrunner.align.anchors import opened
from roadrunner.align.placement import Answer, Question
from roadrunner.align.placer import Placer
from roadrunner.align.recovery import LAYERS, wrappers_among
from roadrunner.extract.plans import Instruction, Plan, plan_of
from roadrunner.extract.shortcuts import Reading, Shortcut, Task
from roadrunner.extract.strays import Strays
from roadrunner.extract.walk import Action, Walk
from roadrunner.page.dom import Dom
from roadrunner.schema.model import RawRecord

# The plans kept for one element have so many children in all, so memory stays flat. A plan itself counts as a few.
CHILDREN_KEPT, _A_PLAN = 30_000, 20
# A shortcut costs about as much to make as it saves in so many uses.
USES_BEFORE_SHORTCUT = 24
# Those for the same number of children are tried in turn, so more of them would be slower than none.
SHORTCUTS_OF_A_SIZE = 6
# With more children, a loop over them is as quick, and they are seldom the same twice.
MOST_CHILDREN = 40


class _Prepared:
    def __init__(self, plan: Plan, tasks: list[Task]) -> None:
        self.plan, self.tasks, self.uses = plan, tasks, 0
        self.is_exact = not (plan.missing or plan.strays or plan.changed)


class _Fork:
    """Where tokens do not settle the plan: the content to look at, and what follows from each answer."""

    def __init__(self, question: Question) -> None:
        self.question, self.uses = question, 0
        self.branches: dict[Hashable, _Fork | _Prepared] = {}


class Visit:
    def __init__(
        self,
        placer: Placer,
        strays: Strays,
        tables: Collection[int],
        item_texts: Collection[int],
        action_for: Callable[[Instruction], Action | int | None],
    ) -> None:
        self._placer, self._tokenizer, self._strays = placer, placer.tokenizer, strays
        self._tables, self._item_texts, self._action_for = tables, item_texts, action_for
        self._plans: dict[Hashable, _Fork | _Prepared] = {}  # by the children's tokens
        self._size = 0
        self.shortcuts: dict[int, Reading] = {}  # by the number of children
        self._shortcuts_made: dict[int, int] = {}

    def read_children(self, parent: Dom, children: Sequence[Dom], record: RawRecord, walk: Walk) -> None:
        """`children` are as the parser has them, with comments and scripts."""
        nodes, key = self._tokenizer.read(children)
        self._count_use(children, nodes, key, are_siblings=True)
        self._follow(parent, nodes, key, record, walk)

    def read_nodes(self, parent: Dom, nodes: Sequence[Dom], record: RawRecord, walk: Walk) -> None:
        """Each of the `nodes` is a token."""
        key = self._tokenizer.key(nodes)
        self._count_use(nodes, nodes, key, are_siblings=False)
        self._follow(parent, nodes, key, record, walk)

    def _follow(self, parent: Dom, nodes: Sequence[Dom], key: Hashable, record: RawRecord, walk: Walk) -> None:
        if not isinstance(prepared := self._plans.get(key), _Prepared):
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

    def _count_use(self, children: Sequence[Dom], nodes: Sequence[Dom], key: Hashable, are_siblings: bool) -> None:
        """Makes a shortcut once these tokens have often been read without one."""
        size, made = len(children), self._shortcuts_made.get(len(children), 0)
        if size > MOST_CHILDREN or made >= SHORTCUTS_OF_A_SIZE or not (found := self._plans.get(key)):
            return
        found.uses += 1
        if found.uses % USES_BEFORE_SHORTCUT == 0:
            tasks = found.tasks if isinstance(found, _Prepared) and found.is_exact and not found.plan.suspects else None
            otherwise = self.shortcuts.get(size, self.read_children if are_siblings else self.read_nodes)
            shortcut = Shortcut(self._tokenizer, children, nodes, are_siblings)
            self.shortcuts[size] = shortcut.compiled(key, tasks, self._follow, otherwise)
            self._shortcuts_made[size] = made + 1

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
        placer, found = self._placer, self._plans.get(key)
        answers: dict[Question, Answer] = {}
        while isinstance(found, _Fork):
            answers[found.question] = answer = placer.answer(nodes, found.question)
            found = found.branches.get(answer)
        if found:
            return found
        tokens = list(map(placer.token, nodes))
        placement = placer.place(nodes, tokens, known=answers)
        plan = plan_of(placer, placement, tokens, self._tables, self._item_texts)
        tasks = [(*step[:3], action) for step in plan.steps if (action := self._action_for(step))]
        prepared = _Prepared(plan, tasks)
        self._keep(key, placement.answers, prepared, len(nodes) + _A_PLAN)
        return prepared

    def _keep(self, key: Hashable, answers: Mapping[Question, Answer], prepared: _Prepared, size: int) -> None:
        if size > CHILDREN_KEPT:
            return
        self._size += size
        if self._size > CHILDREN_KEPT:
            self._plans, self._size = {}, size
        branches = self._plans
        for question, answer in answers.items():
            fork = branches.setdefault(key, _Fork(question))
            assert isinstance(fork, _Fork)
            branches, key = fork.branches, answer
        branches[key] = prepared
