"""`--want` and `--like`: the columns that have these names, from the table that holds them."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from roadrunner.choose.choices import ALTERNATIVES, CLOSE, Choice, overlap, settled, with_columns
from roadrunner.choose.columns import label_at
from roadrunner.choose.evidence import features_of
from roadrunner.choose.matches import quoted
from roadrunner.choose.offers import Catalogue
from roadrunner.choose.options import Option, Options, likely_sources
from roadrunner.choose.weights import WEIGHTS
from roadrunner.choose.wishes import Wish
from roadrunner.grammar.parts import stated_table
from roadrunner.grammar.places import places_of
from roadrunner.grammar.terms import Element
from roadrunner.page.parser import Page
from roadrunner.schema.model import Schema
from roadrunner.schema.scoring import Features, Weights, chance, score

Tables = Mapping[str, Sequence[Option]]


class Pairing(NamedTuple):
    name: str
    found: bool
    is_close: bool  # another option was nearly as good
    description: str


def offered_by(grammar: Element, schema: Schema, sample: Sequence[Page]) -> Tables:
    """The options of each table that could give the rows."""
    options = Options(Catalogue(grammar, schema, sample, likely_sources(places_of(grammar))), is_sample=True)
    others = [each for each in schema.shown_tables() if (len(each.columns) if each.parent else len(sample)) > 1]
    tables = {each.name: each for each in (schema.table(), *(others if stated_table(grammar) is None else ()))}
    return {name: options.for_table(table) for name, table in tables.items()}


def table_features(schema: Schema, table: str, choices: Mapping[Wish, Sequence[Choice]]) -> Features:
    is_list = schema.table(table).parent is not None
    alike = [column.is_of_record == is_list for wish in choices for column in wish.known.values()]
    held = [chance(own[0].points / 2) for own in choices.values() if own and own[0].option.column.level >= 0]
    return {
        "the table holds the columns": sum(held) / len(choices),
        "the table was inferred as the main one": table == schema.main,
        "the table's rows are like the known site's": fmean(alike or [0]),
    }


def fill(
    grammar: Element, schema: Schema, tables: Tables, wishes: Sequence[Wish], weights: Weights = WEIGHTS
) -> tuple[Schema, list[Pairing]]:
    trials = {
        table: settled({wish: {each: features_of(wish, each) for each in options} for wish in wishes}, weights)
        for table, options in tables.items()
    }
    table, choices = max(trials.items(), key=lambda trial: score(table_features(schema, *trial), weights))
    chosen = {wish: own[0].option if own and own[0].points > 0 else None for wish, own in choices.items()}
    pairings = [_pairing(wish.name, own) for wish, own in choices.items()]
    return with_columns(schema, places_of(grammar), table, chosen), pairings


def _pairing(name: str, choices: Sequence[Choice]) -> Pairing:
    distinct: list[Choice] = []
    for choice in choices:
        if len(distinct) <= ALTERNATIVES and not any(overlap(choice.option, each.option) for each in distinct):
            distinct.append(choice)
    if not distinct or distinct[0].points <= 0:
        nearest = f"; the nearest: {', '.join(map(_described, distinct[:ALTERNATIVES]))}" if distinct else ""
        return Pairing(
            name, False, False, f"{name} stays empty, as nothing matches it well{nearest}; `roadrunner pick` can set it"
        )
    best, *others = distinct
    # It has to be good, and better than anything else.
    confidence = chance(best.points - max([0, *(each.points for each in others)]))
    if rivals := [_described(each) for each in others if each.points > max(0, best.points - CLOSE)]:
        text = f"{name} is ambiguous: took {_described(best)}, but it may be {' or '.join(rivals)}"
        return Pairing(name, True, True, f"{text}; `roadrunner pick` can set it")
    return Pairing(name, True, False, f"{name}: {_described(best)}, confidence {confidence:.2f}")


def _described(choice: Choice) -> str:
    option, origin = choice.option, choice.option.match.origin
    name = origin.field.name
    if origin.is_new:
        label, read = label_at(origin.place), origin.field.sources[0].read
        name = f"the value of {label!r}" if label else read
        if origin.place and not label:
            name = f"{read if read.startswith('@') else 'the text'} of <{origin.place.elements[-1].tag}>"
    return f"{'part of ' * (option.offer is not origin)}{name} ({quoted(next(filter(None, option.values)))})"
