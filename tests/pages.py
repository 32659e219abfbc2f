"""Small pages for tests, and what roadrunner makes of them."""

import roadrunner
from roadrunner.grammar.notation import one_line
from roadrunner.induce.matcher import Matcher
from roadrunner.page.parser import Parsing, parse
from roadrunner.page.tree import Node

NAMES = ["Alder", "Birch", "Cedar", "Damson", "Elm", "Fir", "Gorse", "Hazel", "Ivy", "Juniper", "Kapok", "Larch"]
NAMES += [f"{shade} {name}" for shade in ("Red", "Silver", "Dwarf", "Weeping") for name in NAMES]


def page(body, head=""):
    return f"<!doctype html><html><head>{head}</head><body>{body}</body></html>"


def each(template, numbers):
    """The template for each number, with `{n}` the number and `{name}` a name that goes with it."""
    return "".join(template.format(n=n, name=NAMES[n % len(NAMES)]) for n in numbers)


def listing(template, around="<ul>{}</ul>", sizes=(4, 6, 5)):
    """Pages of different items, as many on each as `sizes` says."""
    starts = [sum(sizes[:index]) for index in range(len(sizes))]
    return [page(around.format(each(template, range(s, s + size)))) for s, size in zip(starts, sizes, strict=True)]


def grammar_of(*bodies):
    trees = [Node(parse(page(body), Parsing()).root, number) for number, body in enumerate(bodies)]
    return " ".join(map(one_line, Matcher(trees).element(trees).content[1].content))


def rows(wrapper, pages, **options):
    """Rows as tuples, without `_source`."""
    return [tuple(row.values())[1:] for row in wrapper.rows(pages, strict=True, **options)]


def table(pages, unseen=None):
    """The default table's columns and rows, on the unseen pages if there are any."""
    wrapper = roadrunner.infer(pages)
    return wrapper.columns(), rows(wrapper, unseen or pages)
