"""What the user asked for, and when a page's text counts as an example's value."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from roadrunner.errors import RoadrunnerError
from roadrunner.page.dom import collapse
from roadrunner.schema.consistency import name_fault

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


@dataclass
class Wish:
    name: str
    pin: str = ""  # the field or place that the user insists on
    examples: list[Example] = field(default_factory=list)


def wishes_of(examples: Mapping[str, str | Sequence[str]]) -> list[Wish]:
    """Keys are `NAME`, `NAME@PLACE` or `NAME@PLACE#ROW`. A pinned name needs no value."""
    if not isinstance(examples, Mapping) or not examples:
        raise RoadrunnerError('there are no examples; give names with their values, such as {"title": "Dune"}')
    wishes: dict[str, Wish] = {}
    for key, given in examples.items():
        values = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
        parts = _KEY.fullmatch(key) if isinstance(key, str) else None
        if parts is None or not all(isinstance(value, str) for value in values):
            raise RoadrunnerError(f"the example for {key!r} is not text; give names and values as str")
        name, pin = parts["name"], parts["pin"] or ""
        if fault := name_fault(name):
            raise RoadrunnerError(f"{name!r} cannot be a name: {fault}")
        texts = [collapse(value) for value in values]
        if not pin and not (texts and all(texts)):
            raise RoadrunnerError(f"the example for {name} is empty; give a value that is on the page")
        wish = wishes.setdefault(name, Wish(name))
        if pin and wish.pin not in ("", pin):
            raise RoadrunnerError(f"{name} is pinned to both {wish.pin} and {pin}; give it one place")
        wish.pin = pin or wish.pin
        row = int(parts["row"]) - 1 if parts["row"] else None
        wish.examples += [Example(text, row) for text in texts if text or row is not None]
    return list(wishes.values())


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
