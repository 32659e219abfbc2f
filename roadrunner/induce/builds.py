"""Records of one list that are built differently, such as a featured card among plain ones.

Their markup has little in common, but their values have: a link to the same sort of page, and the same kinds of value.
Each build gets its own optional in the iterator, and the values that correspond share their slots.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from statistics import median

from roadrunner.grammar.terms import Element, Option, Slot, Term, Terms, Text, only_text, walk
from roadrunner.induce.fact_rows import destination
from roadrunner.induce.filling import Member
from roadrunner.induce.split_blocks import RECORDS_OF_A_LIST
from roadrunner.page.dom import HEADINGS, TEXT
from roadrunner.page.kinds import FILLER, WORDS, kind_of
from roadrunner.page.tree import Node

# Nearly all records have what is typical of them.
TYPICAL = 0.8
# Another build has at most this many times as many strings, or as few.
STRINGS_APART = 2
# Records that are compared. More would say the same.
RECORDS_COMPARED = 20
_LINK, _PICTURE, _TITLE = "a", "img", "title"


def other_builds(strings: Sequence[Sequence[tuple[int, Member]]]) -> dict[int, tuple[int, Member]]:
    """The symbols that are another build of the commonest, each with a usual record to stand in for it."""
    nodes = _possible_records(strings)
    usual = max(nodes, key=lambda symbol: len(nodes[symbol]), default=0)
    if len(nodes) < 2 or len(nodes[usual]) < RECORDS_OF_A_LIST * len(strings):
        return {}
    records = nodes[usual][:RECORDS_COMPARED]
    if not (typical := _typical_signs(records)):
        return {}
    size = median(record.strings for record in records)
    addresses = {address for record in nodes[usual] for address in _addresses(record)}

    def is_record(node: Node) -> bool:
        is_as_large = size / STRINGS_APART <= node.strings <= size * STRINGS_APART
        # A second row about the same record links to the same address.
        return is_as_large and typical <= _signs(node) and addresses.isdisjoint(_addresses(node))

    return {
        symbol: next(pair for pair in chain(*strings) if pair[0] == usual)
        for symbol, own in nodes.items()
        if symbol != usual and all(map(is_record, own[:RECORDS_COMPARED])) and _is_among(symbol, usual, strings)
    }


def _possible_records(strings: Sequence[Sequence[tuple[int, Member]]]) -> dict[int, list[Node]]:
    nodes = defaultdict(list)
    for symbol, (token, node, *_) in chain(*strings):
        if token.tag != TEXT and node.strings > 1 and not token.label and not token.after:
            nodes[symbol].append(node)
    return nodes


def _typical_signs(records: Sequence[Node]) -> set[str]:
    """Empty unless they are enough to know a record by: a link and something more."""
    counts = Counter(sign for record in records for sign in _signs(record))
    typical = {sign for sign, count in counts.items() if count >= TYPICAL * len(records)}
    return typical if len(typical) > 1 and any(sign[0] == "@" for sign in typical) else set()


def _is_among(symbol: int, usual: int, strings: Sequence[Sequence[tuple[int, Member]]]) -> bool:
    """Whether it ever stands just before a usual record, or alone after the last. Several there are another list."""
    orders = [[own for own, member in string if member.text or member.node.size] for string in strings]
    pairs = {pair for order in orders for pair in pairwise(order)}
    return (symbol, usual) in pairs or ((usual, symbol) in pairs and (symbol, symbol) not in pairs)


def _title_link(node: Node) -> Node | None:
    links = [each for each in node.walk() if each.tag == "a" and each.size]
    return max(links, key=lambda link: link.size, default=None)


def _addresses(node: Node) -> list[str | None]:
    return [link.attributes.get("href")] if (link := _title_link(node)) else []


def _signs(node: Node) -> set[str]:
    """Where its longest link leads, its kinds of value, and, if it has none of those, whether it has a heading."""
    signs = {kind_of(each.text) for each in node.walk() if each.text} - {WORDS, FILLER}
    if link := _title_link(node):
        signs.add(destination(link))
        if len(signs) == 1 and signs != {"@"} and any(each.tag in HEADINGS for each in node.walk()):
            signs.add(_TITLE)
    return signs


def with_shared_slots(usual: Element, others: Sequence[Element]) -> list[Element]:
    """The builds, where each value of the others stands in the slot that the usual build has for it."""
    shared: dict[int, Slot] = {}
    twins: dict[int, int] = {}
    for other in others:
        common = _marks_in(usual) & _marks_in(other)
        theirs = _by_role(usual, common)
        for role, own in _by_role(other, common).items():
            pairs = list(zip(theirs.get(role, ()), own, strict=False))
            if role[0] in (_TITLE, _LINK):
                pairs = pairs[:1]  # of several titles or links, the first is the record's own
            elif len(own) != len(theirs.get(role, ())):
                continue
            for slot, twin in pairs:
                shared[slot.id] = _for_both(shared.get(slot.id, slot), twin)
                twins[twin.id] = slot.id
    shared |= {twin: shared[identifier] for twin, identifier in twins.items()}
    return [replace(build, content=_replaced(build.content, shared)) for build in (usual, *others)]


def _marks_in(build: Element) -> set[str]:
    return {mark for term in walk(build) if isinstance(term, Element) and only_text(term) for mark in term.marks}


def _by_role(build: Element, common: set[str]) -> dict[tuple[str, ...], list[Slot]]:
    slots: dict[tuple[str, ...], list[Slot]] = defaultdict(list)
    for role, slot in _roles(build.content, _TITLE if build.tag == _LINK else WORDS, common):
        slots[role, slot.label, slot.after].append(slot)
    return slots


def _roles(terms: Terms, role: str, common: set[str]) -> Iterator[tuple[str, Slot]]:
    """The slots that hold a value, each with what it is: a class that both builds have, a kind, or the title."""
    for term in terms:
        if isinstance(term, Option):
            yield from _roles(term.body, role, common)
        elif isinstance(term, Text):
            if term.kind not in (WORDS, FILLER):
                yield term.kind if role in (WORDS, _TITLE) else role, term
            elif term.kind == WORDS and (role != WORDS or term.literal is None):
                yield role, term
        elif isinstance(term, Element):
            if term.tag == _PICTURE or (term.tag == _LINK and only_text(term)):
                yield term.tag, term
            inner = _TITLE if term.tag in HEADINGS or term.tag == _LINK else role
            yield from _roles(term.content, min(term.marks & common, default=inner), common)


def _for_both(slot: Slot, twin: Slot) -> Slot:
    if isinstance(slot, Text) or isinstance(twin, Text):
        return replace(slot, literal=None) if isinstance(slot, Text) else slot
    marks = slot.marks & twin.marks
    variants = (slot.marks | slot.variants | twin.marks | twin.variants) - marks
    return replace(slot, marks=marks, variants=variants, flow=twin.flow if slot.flow == "none" else slot.flow)


def _replaced(terms: Terms, shared: Mapping[int, Slot]) -> Terms:
    def one(term: Term) -> Term:
        if not isinstance(term, Slot):
            return replace(term, body=_replaced(term.body, shared))
        slot = shared.get(term.id, term)
        return replace(slot, content=_replaced(slot.content, shared)) if isinstance(slot, Element) else slot

    return tuple(map(one, terms))
