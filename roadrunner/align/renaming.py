"""Pages on which every class has a new name, as after a change of the site's style compiler.

All that is left of a class there is that it exists. So the page and the grammar are both read with each element's
classes replaced by their count, and are then compared as usual.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from roadrunner.align.anchors import above, content_of, css_for, named_under, opened
from roadrunner.align.likeness import Likeness, Surprises
from roadrunner.grammar.terms import Element, Option, Term, Terms, Text, inside, slots_of, walk
from roadrunner.page.dom import Dom, children, marks_of
from roadrunner.page.hidden import open_shadow_roots
from roadrunner.page.regexes import regex

# The classes are renamed if a page has none of so many that every sample had. Fewer than two prove nothing.
CLASSES_ASKED, FEWEST_CLASSES = 8, 2
# The rest of the template must then agree this well, or the page is another site's, or a redesign.
SAME_TEMPLATE = 0.75
# A template with this many traits cannot agree by chance, and has more parts that come and go.
LARGE_TEMPLATE, SAME_IF_LARGE = 60, 0.6
# A class is an anchor's if so many of its bearers agree with it this well on average, and nearly as well as any.
BEARERS_READ, LIKE_AN_ANCHOR, EQUALLY_LIKE = 6, 0.5, 0.1
# What counts against a bearer with more classes than any sample had.
FURTHER_CLASS = 0.15
_CLASS_NAME = regex(r"[^.#\[]+\.")
_WHOLE_PAGE = 100_000


def _counted(marks: frozenset[str]) -> frozenset[str]:
    """`.1` to `.n` for n classes, so that having all of a slot's marks means having at least as many."""
    others = frozenset(mark for mark in marks if mark[0] != ".")
    return others.union(f".{number + 1}" for number in range(len(marks) - len(others)))


def _counted_terms(terms: Terms) -> Terms:
    return tuple(map(_counted_term, terms))


def _counted_term(term: Term) -> Term:
    if isinstance(term, Text):
        return term
    if not isinstance(term, Element):
        return replace(term, body=_counted_terms(term.body))
    keeps = frozenset(name.partition(".")[0] + ".1" if "." in name.partition("[")[0] else name for name in term.keeps)
    variants = _counted(term.marks | term.variants) - (marks := _counted(term.marks))
    return replace(term, content=_counted_terms(term.content), marks=marks, variants=variants, keeps=keeps)


class CountingLikeness(Likeness):
    def __init__(self, root: Element, counted: Element, values: Surprises | None) -> None:
        super().__init__(counted, values)
        elements = (term for term in walk(root) if isinstance(term, Element))
        self._names = {each.id: {each.tag + mark for mark in each.marks | each.variants} for each in elements}

    @staticmethod
    def marks_of(attributes: Mapping[str, str | None]) -> frozenset[str]:
        return _counted(marks_of(attributes))

    def content_of(self, element: Element, node: Dom) -> list[Dom]:
        """Anchors are looked for by name, and those whose name is a class by their content instead."""
        renamed = frozenset(filter(_CLASS_NAME.match, element.anchors))
        if not renamed:
            return content_of(element, node)
        nodes, kept = content_of(replace(element, anchors=frozenset()), node), element.anchors - renamed
        found = named_under(node, kept) if kept else []
        for name in renamed:
            slots = [slot for slot in slots_of(element.content) if name in self._names.get(slot.id, ())]
            found += self._likest(node, [slot for slot in slots if isinstance(slot, Element)])
        return list(opened(nodes, above(node, found)))

    def _likest(self, parent: Dom, slots: list[Element]) -> list[Dom]:
        """The bearers of the class that is most like the slots; of equally like classes, the commonest."""
        bearers: dict[str, list[Dom]] = defaultdict(list)
        for node in parent.css(css_for(slots[0].tag, ())) if slots else ():
            for name in (node.attributes.get("class") or "").split() if node.mem_id != parent.mem_id else ():
                bearers[name].append(node)
        known: dict[int, float] = {}

        def likeness(node: Dom) -> float:
            if node.mem_id not in known:
                marks = self.marks_of(node.attributes)
                fitting = [slot for slot in slots if slot.marks <= marks]
                traits = self.traits(children(node)) if fitting else frozenset()
                each = (self.agreement(traits, s) - FURTHER_CLASS * bool(marks - s.marks - s.variants) for s in fitting)
                known[node.mem_id] = max(each, default=0)
            return known[node.mem_id]

        some = {name: nodes[:: len(nodes) // BEARERS_READ + 1] for name, nodes in bearers.items()}
        means = {name: sum(map(likeness, nodes)) / len(nodes) for name, nodes in some.items()}
        least = max(LIKE_AN_ANCHOR, max(means.values(), default=0) - EQUALLY_LIKE)
        return max((bearers[name] for name in means if means[name] >= least), key=len, default=[])


class Renaming:
    def __init__(self, root: Element, values: Surprises | None = None) -> None:
        self._root, self._values = root, values
        classes: dict[str, None] = {}
        queue: list[Term] = [root]
        for term in queue:
            if len(classes) >= CLASSES_ASKED:
                break
            own = sorted(mark for mark in term.marks if mark[0] == ".") if isinstance(term, Element) else []
            classes.update(dict.fromkeys(css for mark in own[:1] if (css := css_for("", [mark])) != "*"))
            queue += () if isinstance(term, Option) else inside(term)
        self._css = ",".join(classes) if len(classes) >= FEWEST_CLASSES else ""

    @cached_property
    def grammar(self) -> Element:
        counted = _counted_term(self._root)
        assert isinstance(counted, Element)
        return counted

    @cached_property
    def likeness(self) -> Likeness:
        return CountingLikeness(self._root, self.grammar, self._values)

    def has_happened(self, root: Dom) -> bool:
        if not self._css or root.css_first(self._css) is not None:
            return False
        if "shadow roots" in self._root.repairs and open_shadow_roots(root) and root.css_first(self._css) is not None:
            return False
        traits = self.likeness.traits(children(root), _WHOLE_PAGE)
        is_large = len(self.likeness.content(self.grammar).must) >= LARGE_TEMPLATE
        return self.likeness.agreement(traits, self.grammar) >= (SAME_IF_LARGE if is_large else SAME_TEMPLATE)
