"""Keeps a saved schema, with its names and edits, when its grammar is widened."""

from dataclasses import replace

from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Text
from roadrunner.schema.model import PAGE, Field, Ref, Schema, Source, Table, numbered

# A field that took the place of another stands this close to it, in elements below the one that they share.
NEIGHBOURLY = 2


def carry_over(old: Schema, fresh: Schema, places: dict[int, Place]) -> Schema:
    """The old schema, with what only the fresh one has added at the end: hidden, if the user has chosen fields."""
    merger = _Merger(old, places)
    held = {*(slot for slot, _ in merger.read), *merger.tables} - {PAGE}
    # A new iterator around old fields is no table, or they would move. Their values are joined instead.
    around_old = {repeat for identifier in held for repeat in places[identifier].repeats}
    for table in fresh.tables:
        if table.repeat not in merger.tables and table.repeat not in around_old and table.parent:
            merger.add_table(table.repeat, fresh.table(table.parent).field(table.name))
    fields = [field for table in fresh.tables for field in table.fields]
    live = {source for field in fields for source in field.sources}
    for field in fields:
        merger.add_field(field, live)
    return Schema(tuple(merger.tables.values()), old.main)


class _Merger:
    def __init__(self, old: Schema, places: dict[int, Place]) -> None:
        fields = [field for table in old.tables for field in table.fields]
        self._places, self._is_curated = places, any(field.chosen for field in fields)
        self.read = {source for field in fields for source in field.sources}
        self.tables = {table.repeat: table for table in old.tables}

    def add_table(self, repeat: int, cell: Field) -> None:
        home = self._home_of(repeat)
        self.tables[repeat] = Table(self._add(home, cell), repeat, home.name, (), ())

    def add_field(self, field: Field, live: set[Source]) -> None:
        homes = {self._home_of(source.slot).repeat for source in field.sources}
        new = tuple(source for source in field.sources if source not in self.read)
        if len(homes) != 1 or not new:
            return
        home = self.tables[homes.pop()]
        if twin := _twin(field, home, live, self._places):
            # The same field in a new form, such as a name that has become a link.
            widened = replace(twin, sources=twin.sources + new)
            self.tables[home.repeat] = replace(home, fields=tuple(widened if f is twin else f for f in home.fields))
        else:
            self._add(home, replace(field, sources=new))

    def _add(self, home: Table, field: Field) -> str:
        taken = {*(each.name for each in home.fields), *(each.field for each in home.columns)}
        name = numbered(field.name, taken | {table.name for table in self.tables.values()})
        added = replace(field, name=name, shown=field.shown and not self._is_curated, core=False)
        columns = home.columns + (Ref(home.name, name),) * added.shown
        self.tables[home.repeat] = replace(home, fields=(*home.fields, added), columns=columns)
        return name

    def _home_of(self, identifier: int) -> Table:
        repeats = self._places[identifier].repeats if identifier else ()
        return self.tables[next((repeat for repeat in reversed(repeats) if repeat in self.tables), PAGE)]


def _twin(field: Field, home: Table, live: set[Source], places: dict[int, Place]) -> Field | None:
    """The old field that a fresh one is, or whose place it has taken."""
    twins = [each for each in home.fields if _is_same_field(each, field)]
    twins += [each for each in home.fields if live.isdisjoint(each.sources) and _took_place(field, each, places)]
    return next(iter(twins), None)


def _took_place(new: Field, old: Field, places: dict[int, Place]) -> bool:
    """Whether a new field stands next to where an old one has vanished, and holds the same kind of value."""
    if old.is_list or old.sources[0].read != new.sources[0].read or old.label or new.label or old.cut != new.cut:
        return False
    a, b = (places.get(field.sources[0].slot) for field in (old, new))
    if a is None or b is None or not isinstance(a.term, Text) or not isinstance(b.term, Text):
        return False
    is_beside = a.before is b or b.before is a
    return (
        a.term.kind == b.term.kind
        and is_beside
        and max(len(a.elements), len(b.elements)) - a.shared_depth(b) <= NEIGHBOURLY
    )


def _is_same_field(old: Field, new: Field) -> bool:
    if old.is_list or old.sources[0].read != new.sources[0].read:
        return False
    is_relabelled = bool(old.label) and old.label.casefold() == new.label.casefold()
    return not set(old.sources).isdisjoint(new.sources) or (is_relabelled and old.cut == new.cut)
