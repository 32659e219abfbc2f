"""The five questions that make a grammar a table, in the order in which they are asked.

1. Are two slots one field? (`copies`)
2. Would a person want this field? (`worth`)
3. What is it called? (`names`, `roles`)
4. Does it add something to the table? (`selection`)
5. Which table is the main one? (`main_table`)

Each is answered by a weighted sum of named features (`scoring`). `benchmarks/fit.py` fits the weights (`weights`).
"""

from collections.abc import Sequence

from roadrunner.grammar.places import Place
from roadrunner.schema.candidates import Draft, draft_tables
from roadrunner.schema.captions import Captions
from roadrunner.schema.copies import find_twins, joined
from roadrunner.schema.cuts import cut_up
from roadrunner.schema.main_table import table_features
from roadrunner.schema.model import RawRecord, Source
from roadrunner.schema.names import Namer
from roadrunner.schema.outline import Outline
from roadrunner.schema.scoring import Weights, chances, reasons, score
from roadrunner.schema.selection import contenders
from roadrunner.schema.worth import could_be_data, features_of


class Judge:
    """Of one site's sample. Each step needs those before it."""

    def __init__(
        self, places: dict[int, Place], metadata: Sequence[Source], records: list[RawRecord], main: int | None = None
    ) -> None:
        self.page = draft_tables(places, metadata, records, main)
        self.outline = Outline(self.page, list(places.values()))
        self.captions = {draft: Captions(draft) for draft in self.page.family()}
        for draft, captions in self.captions.items():
            draft.fields = [part for field in draft.raw for part in cut_up(field, bool(draft.repeat))]
            for field in draft.members:
                field.label = field.label or ("" if field.is_metadata else captions.label(field.place))
            draft.fields = [field for field in draft.fields if could_be_data(field, captions)]

    def join(self, weights: Weights) -> None:
        for draft, captions in self.captions.items():
            draft.fields = joined(draft.fields, captions, weights)
            find_twins(draft.members)
        for draft, captions in self.captions.items():
            for field in draft.members:
                field.features = features_of(field, draft, captions, self.outline)

    def weigh(self, of_page: Weights, of_record: Weights) -> None:
        """Of twins, the fullest and then the best stands for all."""
        for draft in self.captions:
            members, weights = draft.members, of_record if draft.repeat else of_page
            for field in members:
                field.worth = score(field.features, weights)
                telling = {name: value for name, value in field.features.items() if name != "any field"}
                field.why = tuple(reasons(telling, weights, against=field.worth < 0))
            for twins in {id(field.twins): field.twins for field in members}.values():
                best = max(twins, key=lambda field: (not field.is_copy, field.is_visible, field.worth))
                best.worth = max(field.worth for field in twins)
                for field in twins:
                    field.is_copy = field is not best

    def name(self, weights: Weights, only: Draft | None = None) -> None:
        for draft in [only] if only else self.captions:
            namer = Namer(draft, self.captions[draft], self.outline)
            # Links come last, as they may be named after their text.
            for field in sorted(draft.members, key=lambda field: field.is_url):
                field.proposals = namer.proposals(field)
                sureness = chances([score(features, weights) for features in field.proposals.values()])
                field.names = dict(sorted(zip(field.proposals, sureness, strict=True), key=lambda pair: -pair[1]))

    def select(self, of_page: Weights, of_record: Weights) -> None:
        for draft in self.captions:
            weights = of_record if draft.repeat else of_page
            for field, features in contenders(draft):
                field.shown = score(features, weights) > 0
                if field.shown != (field.worth > 0):
                    telling = {name: value for name, value in features.items() if name not in ("any field", "worth")}
                    field.why = tuple(reasons(telling, weights, against=not field.shown))
            # A list's items are their text, however little that is worth as a column.
            texts = [field for field in draft.members if not field.is_url and field.present]
            if draft.fields and not any(field.shown for field in texts or draft.fields):
                max(texts or draft.fields, key=lambda field: (not field.is_copy, field.worth)).shown = True

    def rank(self, weights: Weights) -> dict[Draft, float]:
        """The tables, best first, each with the chance that it is the main one."""
        tables = table_features(self.outline)
        sureness = chances([score(features, weights) for features in tables.values()])
        return dict(sorted(zip(tables, sureness, strict=True), key=lambda pair: -pair[1]))
