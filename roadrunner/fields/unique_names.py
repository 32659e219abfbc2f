"""Gives each table and field its one name. The surest claims are settled first."""

from collections.abc import Iterator

from roadrunner.fields.clues import CAPTION, RECORDS
from roadrunner.fields.names import NOTHING, ON_THE_PAGE
from roadrunner.fields.observed import ObservedField, ObservedTable
from roadrunner.fields.scoring import chance
from roadrunner.page.words import snake
from roadrunner.schema.model import LONGEST_NAME, numbered

# A workbook takes no sheet name over 31 characters, and a number may be added.
LONGEST_TABLE_NAME = 26
# A name of more words is a sentence about the results, not their name.
WORDS_IN_A_TABLE_NAME = 2
# Where a field's best name is taken, that name with a further word or a number is this much less good.
QUALIFIED, NUMBERED = 0.15, 0.02
# So is another name that the page does not give, since a wrong name misleads.
SECOND_GUESS = 0.5
# Only these say what the main table's records are.
_NAME_RECORDS = {RECORDS, CAPTION}


def settle_names(page: ObservedTable, main: ObservedTable) -> None:
    page.name = "page"
    tables = {page.name}
    for table in page.family():
        # A field that is a column of the table above has its name from there, if it got a telling one.
        lifts = [field for field in (table.parent.lifts if table.parent else ()) if field.shown and field.home is table]
        given = {each.origin: each.name for each in lifts if NOTHING not in each.proposals.get(each.name, [NOTHING])}
        taken = set(given.values())
        for field in table.members:
            field.name = given.get(field, "")
        claims = [(field, *claim) for field in table.members for claim in _claims(field, field.inner is main)]
        for field, name, _, is_last in sorted(
            claims, key=lambda claim: (not claim[0].shown, -claim[2] * chance(claim[0].worth))
        ):
            used = taken | tables if field.inner else taken
            name = snake(name, LONGEST_TABLE_NAME) if field.inner else name
            if not field.name and (is_last or name not in used):
                field.name = numbered(name, used)
                taken.add(field.name)
                if field.inner:
                    field.inner.name = field.name
                    tables.add(field.name)


def _claims(field: ObservedField, is_main: bool) -> Iterator[tuple[str, float, bool]]:
    """Names with how good each is, and whether it may take a number."""
    if is_main:
        marked = [name for name in field.names if field.proposals[name].keys() & _NAME_RECORDS]
        yield next((name for name in marked if name.count("_") < WORDS_IN_A_TABLE_NAME), "results"), 2, True
        return
    best, sureness = next(iter(field.names.items()))
    for name, each in field.names.items():
        yield name, each if name == best or ON_THE_PAGE in field.proposals[name] else each * SECOND_GUESS, False
    own = [name for name in field.names if ON_THE_PAGE in field.proposals[name]]
    words = [max(rest, key=len) for name in own if (rest := [word for word in name.split("_") if word not in best])]
    # Only the record's own name is a title, whatever further word is added.
    for word in words if best not in ("title", "name") else ():
        if len(name := f"{word}_{best}") <= LONGEST_NAME:
            yield name, QUALIFIED * sureness, False
    yield best, NUMBERED * sureness * (best not in ("title", "name")), True
