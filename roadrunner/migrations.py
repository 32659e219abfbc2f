"""Turns what an older wrapper file says into today's terms. Nothing past the loader knows of an older format."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from roadrunner.page.dom import collapse
from roadrunner.page.tokens import header_lead
from roadrunner.schema.column_types import migrated
from roadrunner.schema.model import Cut, Field, Schema


def migrated_terms(terms: Iterable[dict[str, Any]], version: int) -> Iterator[dict[str, Any]]:
    """Of formats 1 and 2. The terms have not been checked yet."""
    for term in terms:
        if version == 1:
            # It named the wrappers that some pages put around an element's content. Any such is now looked through.
            term.pop("opens", None)
        # Texts had their soft hyphens, zero-width spaces and marks of direction, which pages are now read without.
        for key in "label", "after":
            if _has_invisible(term.get(key)) and (lead := header_lead(collapse(term[key]))):
                term[key] = lead.key
        if _has_invisible(term.get("text")):
            term["text"] = collapse(term["text"]) or term["text"]
            if not collapse(term["text"]) and type(term.get("depth")) is int:
                yield {"depth": term["depth"], "optional": True}
                term["depth"] += 1
        yield term


def migrated_schema(schema: Schema) -> Schema:
    """Of formats 1 and 2."""
    tables = [replace(table, fields=tuple(map(_with_visible_cuts, table.fields))) for table in schema.tables]
    return migrated(replace(schema, tables=tuple(tables)))


def _has_invisible(text: object) -> bool:
    return isinstance(text, str) and not text.isprintable()


def _with_visible_cuts(field: Field) -> Field:
    cut, *cuts = map(_visible_cut, (field.cut, *field.cuts))
    return field if (cut, *cuts) == (field.cut, *field.cuts) else replace(field, cut=cut, cuts=tuple(cuts))


def _visible_cut(cut: Cut) -> Cut:
    def visible(text: str) -> str:
        """With the spaces at its ends, which are part of a cut."""
        return collapse(f"|{text}|")[1:-1] if _has_invisible(text) and collapse(text) else text

    delimiters = tuple(map(visible, cut.delimiters))
    return cut._replace(prefix=visible(cut.prefix), suffix=visible(cut.suffix), delimiters=delimiters)
