"""The printed form of a grammar: `<ul> ( <li> #PCDATA </li> )+ </ul>`."""

from collections.abc import Iterator

from roadrunner.grammar.terms import Element, Option, Term, Text, inside

# A term that fits in this many characters is printed on one line.
_LINE = 100
VOID = frozenset(("area", "br", "col", "embed", "hr", "img", "input", "meta", "source", "track", "wbr"))


def one_line(term: Term) -> str:
    start, end = _ends(term)
    return " ".join(filter(None, (start, *map(one_line, inside(term)), end)))


def indented(term: Term) -> str:
    return "\n".join(_lines(term, ""))


def _lines(term: Term, indent: str) -> Iterator[str]:
    line = one_line(term)
    if len(line) <= _LINE or not inside(term):
        yield indent + line
        return
    start, end = _ends(term)
    yield indent + start
    for part in inside(term):
        yield from _lines(part, indent + "  ")
    yield indent + end


def _ends(term: Term) -> tuple[str, str]:
    if isinstance(term, Text):
        return term.literal or "#PCDATA", ""
    if not isinstance(term, Element):
        return "(", ")?" if isinstance(term, Option) else ")+"
    marks = "".join(sorted(term.marks))
    start = " ".join((term.tag + marks, *(f"{name}=#PCDATA" for name in term.attributes)))
    return (f"<{start}/>", "") if term.tag in VOID else (f"<{start}>", f"</{term.tag}>")
