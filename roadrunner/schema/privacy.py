"""Takes the sample's values out of a wrapper."""

from dataclasses import replace

from roadrunner.grammar.terms import Element, Terms, Text
from roadrunner.schema.model import STRINGS, Schema


def without_values(grammar: Element, schema: Schema) -> tuple[Element, Schema]:
    """Drops examples and profiles, and the template text that is a field's value, having stood in one sample only."""
    sources = [source for table in schema.tables for field in table.fields for source in field.sources]
    read = {slot for slot, how in sources if how in ("", STRINGS)}

    def cleared(terms: Terms, parent: int) -> Terms:
        return tuple(
            replace(term, literal=None if read & {term.id, parent} else term.literal)
            if isinstance(term, Text)
            else replace(term, content=cleared(term.content, term.id))
            if isinstance(term, Element)
            else replace(term, body=cleared(term.body, parent))
            for term in terms
        )

    tables = [
        replace(table, fields=tuple(replace(field, examples=(), profile="") for field in table.fields))
        for table in schema.tables
    ]
    return replace(grammar, content=cleared(grammar.content, grammar.id)), replace(schema, tables=tuple(tables))
