"""Gives each table and field its one name, from those that were proposed."""

from collections.abc import Collection

from roadrunner.page.kinds import WORDS
from roadrunner.schema.candidates import NEARLY_ALWAYS, Candidate, Draft
from roadrunner.schema.model import LONGEST_NAME, numbered
from roadrunner.schema.names import CLASS, LABEL, PROPERTY, SAYS_LITTLE, TAG, snake

# A workbook takes no sheet name over 31 characters, and a number may be added.
LONGEST_TABLE_NAME = 26
# A heading of more words is a sentence about the results, not their name.
WORDS_IN_A_TABLE_NAME = 2


def settle_names(page: Draft, main: Draft) -> None:
    page.name = "page"
    tables = {page.name}
    for draft in page.family():
        _promote(draft)
        taken: set[str] = set()
        children = {child.cell: child for child in draft.children}
        # Links come late, as they are named after their text.
        for field in sorted(draft.members, key=lambda f: (not f.shown, f.is_metadata, f.read == "@href", -f.evidence)):
            if child := children.get(field):
                field.names = [snake(name, LONGEST_TABLE_NAME) for name in field.names]
                if child is main:
                    is_sure = field.evidence >= CLASS and field.names[0].count("_") < WORDS_IN_A_TABLE_NAME
                    field.names = [field.names[0] if is_sure else "results", "records"]
                field.name = child.name = _free_name(field, taken | tables)
                tables.add(child.name)
            else:
                field.names = [*_link_names(field, draft), *field.names]
                field.name = _free_name(field, taken)
            taken.add(field.name)


def title_of(draft: Draft) -> Candidate | None:
    """The field that a person would call the record by."""
    own = [field for field in draft.fields if field.shown and not field.is_url and field.kind == WORDS]
    own = [field for field in own if field.filled >= NEARLY_ALWAYS and 2 * len(field.distinct) > len(set(draft.pages))]

    def rank(field: Candidate) -> tuple[bool, ...]:
        is_named = field.names[0].rpartition("_")[2] in ("title", "name", "headline", "heading")
        is_named = (is_named and field.names[0] != "page_title") or (
            bool(draft.repeat) and field.place.is_in(("a",)) and field.evidence < CLASS
        )
        is_unique = 2 * len(field.distinct) > len(field.present)
        return is_unique, field.is_heading, is_named and field.evidence > TAG, is_named, field.is_text

    best = max(own, key=rank, default=None)
    return best if best and any(rank(best)[1:4]) else None


def _promote(draft: Draft) -> None:
    """The record's own heading, picture and link are its `title`, `image` and `url`, whatever their classes."""
    title = title_of(draft)
    if title and (title.evidence < CLASS or (title.evidence < LABEL and title.names[0].endswith(("title", "heading")))):
        title.names, title.evidence = ["title", *title.names], PROPERTY
    shown = [field for field in draft.fields if field.shown and field.is_url and not field.is_metadata]
    pictures = [field for field in shown if "image" in field.names]
    if picture := max(pictures, key=lambda field: field.worth, default=None):
        picture.names = ["image", *picture.names]
    links = [field for field in shown if field.read == "@href" and draft.repeat]
    around = [link for link in links if title and (title.place is link.place or title.place.is_under(link.place.term))]
    # The title's link may have been dropped as a copy of the picture's.
    for link in around or [link for link in links if title and not _texts_in(link, draft)][:1]:
        link.names, link.evidence = ["url"], LABEL + 1


def _texts_in(link: Candidate, draft: Draft) -> list[Candidate]:
    return [field for field in draft.fields if field.is_text and field.shown and field.place.is_under(link.place.term)]


def _link_names(field: Candidate, draft: Draft) -> list[str]:
    texts = _texts_in(field, draft) if field.read == "@href" and field.evidence <= LABEL else []
    return [f"{texts[0].name[: LONGEST_NAME - 4]}_url"] if len(texts) == 1 and texts[0].name else []


def _free_name(field: Candidate, taken: Collection[str]) -> str:
    """The best name that is free. A number is better than a name that says little."""
    names = (
        field.names
        if field.evidence == LABEL
        else [field.names[0], *(name for name in field.names[1:2] if name not in SAYS_LITTLE)]
    )
    free = [name for name in names if name not in taken and len(name) <= LONGEST_NAME]
    return free[0] if free else numbered(field.names[0], taken)
