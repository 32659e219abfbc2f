"""What the user asked for, and when a page's text counts as an example's value."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from roadrunner.errors import RoadrunnerError
from roadrunner.fields.clues import clues_of
from roadrunner.fields.observed import ObservedField
from roadrunner.fields.saved import Observation
from roadrunner.grammar.terms import Element
from roadrunner.page.dom import collapse
from roadrunner.schema.consistency import name_fault
from roadrunner.schema.model import Schema

_KEY = regex.compile(r"(?s)(?P<name>[^@]*)(?:@(?P<pin>.*?)(?:#(?P<row>[1-9]\d{0,8}))?)?")
# Copied with a value from beside its label, or from between it and the next.
_STRAY = " :：|"
# A number keeps its sign and its marks: 9.99 is not 999, nor -5 5.
_WORD = regex.compile(r"(?:(?<!\w)[-−])?\d+(?:[.,]\d+)*|[\p{L}\p{M}]+")


class Example(NamedTuple):
    text: str  # empty for whatever stands in the row
    row: int | None = None  # counted from 0 over the page, if the user said which

    @property
    def bare(self) -> str:
        return self.text.strip(_STRAY) or self.text


@dataclass(eq=False)
class Wish:
    """A column that the user wants, and all that they said about it."""

    name: str
    question: str = ""
    known: dict[int, ObservedField] = field(
        default_factory=dict
    )  # the column on other sites, by the number of the wrapper
    required: bool = False
    pin: str = ""  # the field or place that the user insists on
    examples: list[Example] = field(default_factory=list)

    def __post_init__(self) -> None:
        if fault := name_fault(self.name):
            raise RoadrunnerError(f"{self.name!r} cannot be a name: {fault}")


def wishes_for(want: Sequence[str] | Mapping[str, str] | None, known: Iterable[tuple[Element, Schema]]) -> list[Wish]:
    """`want` has names, each perhaps with a question. Without it, all the known wrappers' columns are wanted."""
    if want is not None:
        is_list = isinstance(want, Mapping | Sequence) and not isinstance(want, str)
        if not want or not is_list or not all(isinstance(each, str) for each in want):
            raise RoadrunnerError('the wanted columns are a list of names, such as ["title", "price"]')
    pairs = want.items() if isinstance(want, Mapping) else [each.partition("=")[::2] for each in want or ()]
    wishes = {name.strip(): Wish(name.strip(), str(question or "")) for name, question in pairs}
    if len(wishes) < len(pairs):
        raise RoadrunnerError("a column is wanted twice; give each its own name")
    for number, (grammar, schema) in enumerate(known):
        for name, column in _columns_of(grammar, schema):
            if name in wishes or want is None:
                wish = wishes.setdefault(name, Wish(name))
                wish.known |= {} if column.spec.is_unfound else {number: column}
                wish.required |= column.spec.required
    return list(wishes.values())


def _columns_of(grammar: Element, schema: Schema) -> Iterator[tuple[str, ObservedField]]:
    """A wrapper's columns that the user chose, or else all."""
    table, observation = schema.table(), Observation(grammar, schema, [])
    has_chosen = any(schema.field(ref).chosen for ref in table.columns)
    for name, ref in zip(schema.headers(table), table.columns, strict=True):
        column = observation.field_at(".".join(ref))
        if column and (column.spec.chosen or not has_chosen):
            column.names |= dict(column.profile.names)
            clues_of(column, observation.outline)
            yield name, column


def wishes_of(examples: Mapping[str, str | Sequence[str]]) -> list[Wish]:
    """Keys are `NAME`, `NAME@PLACE` or `NAME@PLACE#ROW`. A pinned name needs no value."""
    if not isinstance(examples, Mapping) or not examples:
        raise RoadrunnerError('there are no examples; give names with their values, such as {"title": "Dune"}')
    wishes: dict[str, Wish] = {}
    for key, given in examples.items():
        name, pin, given_examples = _parsed(key, given)
        wish = wishes.setdefault(name, Wish(name))
        if pin and wish.pin not in ("", pin):
            raise RoadrunnerError(f"{name} is said to be both @{wish.pin} and @{pin}; keep one of the two")
        wish.pin = pin or wish.pin
        wish.examples += given_examples
    return list(wishes.values())


def _parsed(key: str, given: str | Sequence[str]) -> tuple[str, str, list[Example]]:
    values = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    parts = _KEY.fullmatch(key) if isinstance(key, str) else None
    if parts is None or not all(isinstance(value, str) for value in values):
        raise RoadrunnerError(f"the example for {key!r} is not text; give names and values as str")
    name, pin, texts = parts["name"], parts["pin"] or "", [collapse(value) for value in values]
    if not pin and not (texts and all(texts)):
        raise RoadrunnerError(f"the example for {name} is empty; give a value that is on the page")
    row = int(parts["row"]) - 1 if parts["row"] else None
    return name, pin, [Example(text, row) for text in texts if text or row is not None]


def squeezed(text: str) -> str:
    """Markup decides where spaces fall, and the user cannot see markup."""
    return unicodedata.normalize("NFC", text.replace(" ", ""))


def is_same(text: str, example: Example) -> bool:
    return not example.text or squeezed(text) in (squeezed(example.text), squeezed(example.bare))


def is_alike(text: str, example: Example) -> bool:
    """The same words: style sheets change case, and lists are joined in many ways."""
    return bool(wanted := words(example.text)) and len(text) < 3 * len(example.text) and words(text) == wanted


def words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
