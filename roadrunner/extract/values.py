"""What the sample's values were like, by slot. Profiles are read only when a page gives cause to ask."""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING

from roadrunner.schema.model import Cut, Field, Schema, Source
from roadrunner.schema.splits import part_of

if TYPE_CHECKING:
    from roadrunner.schema.profiles import Profile

# A placeholder such as "N/A" comes again and again.
VALUES_REMEMBERED = 256


class Values:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self.surprise_in = lru_cache(VALUES_REMEMBERED)(self._surprise_in)
        self._profiles: dict[Source, dict[Cut, Profile]] = {}

    @cached_property
    def _fields(self) -> dict[Source, dict[Cut, Field]]:
        fields: dict[Source, dict[Cut, Field]] = {}
        for field in (field for table in self._schema.tables for field in table.fields):
            for source, cut in field.parts:
                fields.setdefault(source, {}).setdefault(cut, field)
        return fields

    def profiles(self, source: Source) -> dict[Cut, "Profile"]:
        """Of the fields that are cut from a source, as far as the wrapper knows their values."""
        if source not in self._profiles:
            from roadrunner.schema.profiles import saved_profile

            own = {cut: saved_profile(field) for cut, field in self._fields.get(source, {}).items()}
            self._profiles[source] = {cut: profile for cut, profile in own.items() if profile.count}
        return self._profiles[source]

    def surprise(self, slot: int, text: str) -> float | None:
        return self.surprise_in(Source(slot), text)

    def whole(self, slot: int) -> "Profile | None":
        """The profile of a slot's text, unless that is cut into parts."""
        own = self.profiles(Source(slot))
        return next((profile for cut, profile in own.items() if not cut.delimiters), None)

    def are_kin(self, slot: int, other: int) -> bool:
        """Whether two slots have held the same words, as two tags or two teams do."""
        a, b = self.whole(slot), self.whole(other)
        return bool(a and b and not (a.digits or b.digits or a.digests.isdisjoint(b.digests)))

    def examples(self, source: Source) -> list[str]:
        """With the unit that was cut off."""
        fields = self._fields.get(source, {}).items()
        return [example + cut.suffix for cut, field in fields if not cut.delimiters for example in field.examples]

    def length(self, slot: int) -> float:
        return max((profile.length for profile in self.profiles(Source(slot)).values()), default=0)

    def _surprise_in(self, source: Source, text: str) -> float | None:
        """None if nothing is known of the source's values."""
        each = [profile.surprise(cut.apply(text) or text) for cut, profile in self.profiles(source).items()]
        return sum(each) / len(each) if each else None

    def cutter(self, source: Source, cut: Cut) -> Callable[[str], str | None]:
        """Applies a cut. It gives None where a string's parts cannot be told apart."""

        def profiles() -> list["Profile | None"]:
            return [self.profiles(source).get(cut._replace(part=part)) for part in range(len(cut.delimiters) + 1)]

        if cut.pattern and cut.delimiters:
            part, match = self.cutter(source, cut._replace(pattern="")), Cut(pattern=cut.pattern).apply
            return lambda text: (found := part(text)) and match(found)
        return partial(part_of, cut, profiles) if cut.delimiters else cut.apply
