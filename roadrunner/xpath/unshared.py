"""Records that are built in several ways share slots, but each way has its own path."""

from dataclasses import replace
from itertools import count

from roadrunner.grammar.terms import Element, Option, Term, Text, last_id, slots_of, walk
from roadrunner.schema.model import Field, Schema


def unshared(grammar: Element, schema: Schema) -> tuple[Element, Schema]:
    """The same wrapper, with an id for each parent that a slot has, and a source for each of those ids."""
    pairs = {
        (slot.id, each.id) for each in walk(grammar) if isinstance(each, Element) for slot in slots_of(each.content)
    }
    if len(pairs) == len(dict(pairs)):
        return grammar, schema
    ids: dict[int, dict[int, int]] = {}  # by old id and new parent
    fresh = count(last_id(grammar) + 1)

    def copy(term: Term, parent: int) -> Term:
        if isinstance(term, Option):
            return Option(tuple(copy(each, parent) for each in term.body))
        own = ids.setdefault(term.id, {parent: term.id})
        identifier = own.get(parent) or own.setdefault(parent, next(fresh))
        if isinstance(term, Text):
            return replace(term, id=identifier)
        if isinstance(term, Element):
            return replace(term, id=identifier, content=tuple(copy(each, identifier) for each in term.content))
        return replace(term, id=identifier, body=tuple(copy(each, parent) for each in term.body))

    def widened(field: Field) -> Field:
        parts = [(s._replace(slot=new), cut) for s, cut in field.parts for new in ids.get(s.slot, {0: s.slot}).values()]
        return replace(field, sources=tuple(s for s, _ in parts), cuts=tuple(cut for _, cut in parts if field.cuts))

    root = copy(grammar, 0)
    assert isinstance(root, Element)
    return root, replace(schema, tables=tuple(replace(t, fields=tuple(map(widened, t.fields))) for t in schema.tables))
