"""Pages on which every class has a new name, as after a change of the site's style compiler.

All that is left of a class there is that it exists. So the page and the grammar are both read with each element's
classes replaced by their count, and are then compared as usual.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from roadrunner.align.anchors import css_for
from roadrunner.align.likeness import Likeness, Surprises
from roadrunner.grammar.terms import Element, Option, Term, Terms, Text, inside
from roadrunner.page.dom import Dom, children, marks_of
from roadrunner.page.repairs import repair

# The classes are renamed if a page has none of so many that every sample had. Fewer than two prove nothing.
CLASSES_ASKED, FEWEST_CLASSES = 8, 2
# The rest of the template must then agree this well, or the page is another site's, or a redesign.
SAME_TEMPLATE = 0.75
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
    def marks_of(self, attributes: Mapping[str, str | None]) -> frozenset[str]:
        return _counted(marks_of(attributes))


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
        return CountingLikeness(self.grammar, self._values)

    def has_happened(self, root: Dom) -> bool:
        if not self._css or root.css_first(self._css) is not None:
            return False
        repair(root, self._root.repairs)  # the classes may all be in a shadow root, which this opens
        if root.css_first(self._css) is not None:
            return False
        traits = self.likeness.traits(children(root), _WHOLE_PAGE)
        return self.likeness.agreement(traits, self.grammar) >= SAME_TEMPLATE
