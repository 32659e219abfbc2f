"""Puts the search's steps into words, for `infer --explain`."""

from collections.abc import Callable, Sequence
from itertools import groupby

from roadrunner.induce.filling import Member
from roadrunner.induce.pieces import Pieces, Sample, String
from roadrunner.induce.search import Trial
from roadrunner.induce.squares import Square
from roadrunner.page.dom import TEXT
from roadrunner.page.kinds import FILLER
from roadrunner.page.tokens import Token

# Enough of a mismatch to find it on the page.
_TOKENS_SHOWN = 10
_STRINGS_SHOWN = 3


def describe(
    place: str,
    symbols: Sequence[Sequence[int]],
    strings: Sequence[Sequence[Member]],
    pieces: Pieces,
    say: Callable[[str], None],
) -> Callable[[Sample, list[Trial]], None]:
    """An observer for the search among the children of one place."""
    names: dict[int, str] = {}
    for row, string in zip(symbols, strings, strict=True):
        for symbol, member in zip(row, string, strict=True):
            names.setdefault(symbol, _name(member.token))
    names |= {-1 - symbol: f"({name} …)+" for symbol, name in names.items()}

    def spell(string: String) -> str:
        words = []
        for symbol, run in groupby(pieces.symbols(string)):
            times = len(list(run))
            words.append(names[symbol] + f"×{times}" * (times > 1))
        return " ".join(words[:_TOKENS_SHOWN]) + " …" * (len(words) > _TOKENS_SHOWN) or "(nothing)"

    def observe(sample: Sample, trials: list[Trial]) -> None:
        variants = list(dict.fromkeys(map(spell, sample)))
        if len(variants) == len(trials) == 1:
            return
        lines = [place, "  tag mismatch:" if len(variants) > 1 else "  repetition:"]
        lines += [f"    {variant}" for variant in variants[:_STRINGS_SHOWN]]
        for square, bits, chosen in trials:
            candidate = _iterator(square, names) if square else "optionals" if len(variants) > 1 else "separate fields"
            lines.append(f"  {'chose' if chosen else 'tried'} {candidate} ({bits:.0f} bits)")
        say("\n".join(lines))

    return observe


def _name(token: Token) -> str:
    if token.tag == TEXT:
        return "separator" if token.text == FILLER else "#PCDATA"
    return f"<{token.tag}{min(token.marks, default='')}{f' {token.label!r}' * bool(token.label)}>"


def _iterator(square: Square, names: dict[int, str]) -> str:
    start = " ".join(names[symbol] for symbol in (*square.lead[::-1], square.anchor))
    return (
        f"iterator {'ending with' if square.closes else 'from'} {start}"
        + f", {square.stride} to a square" * (square.stride > 1)
        + ", in unbroken runs" * square.strict
    )
