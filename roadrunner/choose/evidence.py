"""What speaks for an option as the column that a wish means: its own standing, and how it suits the wish."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from statistics import fmean

from roadrunner.choose.columns import Column
from roadrunner.choose.cuts import likeness
from roadrunner.choose.meanings import Words, agreement, implied_kind, synonyms, telling_words
from roadrunner.choose.options import Option
from roadrunner.choose.wishes import Wish
from roadrunner.page.kinds import WORDS
from roadrunner.page.words import words_of
from roadrunner.schema.candidates import LONG_TEXT
from roadrunner.schema.profiles import WORDS_KEPT, Profile
from roadrunner.schema.scoring import Features

# Fewer values than this say nothing about how often they differ.
ENOUGH_VALUES = 3
# Values shorter than this, such as ratings, are equal by chance.
TELLING_LENGTH = 6
_REWEIGHED = ("is a part of a string", "its inferred name is the name", "some words on the page are the name")


def features_of(wish: Wish, option: Option) -> dict[str, float]:
    features = {**option.standing, **_naming(wish, option)}
    if wish.is_by_example:
        return {**features, **_beside_examples(wish, option)}
    if not wish.known:
        return {**features, **_by_name_alone(wish, option)}
    totals: Counter[str] = Counter()
    for known in wish.known.values():
        totals.update(_beside_known(known, option))
    # Beside a known column, names and wholeness need not count as they do alone.
    features |= {f"{name}, beside a known column": features[name] for name in _REWEIGHED}
    return features | {name: total / len(wish.known) for name, total in totals.items()}


def _naming(wish: Wish, option: Option) -> Features:
    """The user's words, and the labels of known sites, against the page's and inference's."""
    labels = (label for known in wish.known.values() for label in known.said["label"])
    ours = frozenset(filter(None, (telling_words(wish.name), telling_words(wish.question), *labels)))
    found = {f"its {where}": _meets(ours, said) for where, said in option.column.said.items() if said}
    if option.offer is not option.match.origin:
        found.pop("its wording", None)  # what was cut off may be about another part
    names = [(_meets(ours, frozenset([telling_words(name)])), sure**0.5) for name, sure in option.names.items()]
    same, alike = (max((met[at] * sure for met, sure in names), default=0.0) for at in (0, 1))
    features = {
        "some words on the page are the name": max((met[0] for met in found.values()), default=0),
        "some words on the page mean the name": max((met[1] for met in found.values()), default=0),
        "its label says something else": found.get("its label") == (0, 0),
        "its key says something else": found.get("its key") == (0, 0),
        "inference is sure of another name": max((sure**2 for met, sure in names if not met[1]), default=0),
    }
    for where, (is_same, is_alike) in (found | {"its inferred name": (same, alike)}).items():
        features |= {f"{where} is the name": is_same, f"{where} means the name": is_alike}
    return features


@lru_cache(maxsize=16384)
def _meets(ours: frozenset[Words], theirs: frozenset[Words]) -> tuple[float, float]:
    """How well the best pair agrees: as it is, and with synonyms allowed."""

    def best(names: Iterable[Words]) -> float:
        return max((agreement(name, other) for name in names for other in theirs), default=0.0)

    return best(ours), best(ours.union(*map(synonyms, ours)))


def _by_name_alone(wish: Wish, option: Option) -> Features:
    column, kind = option.column, implied_kind(wish.name, wish.question)
    profile, is_words = column.profile, column.profile.kind == WORDS and column.medium == "text"
    is_short, has_figures = profile.length < LONG_TEXT / 2, profile.digits > 0 and column.medium == "text"
    # How surely the values are of each kind, and whether they could be.
    is_kind, may_be = {
        "title": (_is_title(column), is_words and profile.length < 2 * LONG_TEXT),
        "prose": (is_words * min(1.0, math.log1p(profile.length / LONG_TEXT)), is_words and not is_short),
        "person": (is_words and is_short and not has_figures and profile.capitals > 1 / 2, is_words),
        "date": (profile.kind in ("date", "time"), has_figures and is_short),
        "link": (column.medium == "link", column.medium == "link" or profile.kind == "url"),
        "picture": (column.medium == "picture", column.medium != "text"),
        "": (False, column.medium == "text"),
    }.get(kind, (profile.kind == kind, has_figures and is_short))
    is_plural = wish.name.endswith("s") and kind != "number"
    return {
        "any option for a name": 1,
        "is of the kind that the name implies": is_kind,
        "is the title that is wanted": is_kind * (kind == "title"),
        "is the part that has the wanted kind": _is_special_part(option, kind),
        "cannot be what the name implies": not may_be,
        "is long, unlike most values": min(1.0, profile.length / LONG_TEXT / 2) * (kind != "prose" and not is_plural),
        "is the title, which is not wanted": _is_title(column) * (kind != "title"),
        "is a list for a plural": column.level > 0 and is_plural,
        "is a list for a singular": column.level > 0 and not is_plural,
        "is one field of a list": column.level > 0 and not option.offer.field.is_list,
        "is outside the row": column.level < 0,
        "differs from row to row": profile.unique,
    }


def _beside_examples(wish: Wish, option: Option) -> Features:
    value, match = next((each.bare for each in wish.examples if each.text), "?"), option.match
    others = [text for page, text in zip(option.pages, option.values, strict=True) if page]
    return {
        "is only spelt like the example": not match.is_exact,
        "gives the example by a cut": match.offer is not match.origin,
        "is like the example on other pages": fmean([likeness(text, value) if text else 0 for text in others] or [0]),
        "is the example on all pages": bool(others) and all(text in ("", value) for text in others),
    }


def _beside_known(known: Column, option: Option) -> Features:
    new, old, now = option.column, known.profile, option.column.profile
    theirs, ours = (frozenset().union(*column.said.values()) for column in (new, known))
    # Prose is one text, whatever markup is in it.
    is_prose = old.length >= LONG_TEXT and not known.level
    features = {
        "any option for a known column": 1.0,
        "has the known column's classes and captions": fmean(
            [_meets(frozenset([each]), theirs)[0] for each in ours] or [0]
        ),
        "is the title on both sites": min(_is_title(known), _is_title(new)),
        "is the title on one site only": abs(_is_title(known) - _is_title(new)),
        "is emptier than the known column": max(0.0, known.filled - new.filled),
        "is prose in several strings": is_prose and option.standing["is several strings"],
        "is on another level": abs(known.level - new.level),
        "is one field of a list": new.level > 0 and not option.offer.field.is_list,
        "is in another medium": known.medium != new.medium,
    }
    if not old.count:
        return features
    cut, base = option.offer.field.cut, option.match.origin.field.cut
    is_trimmed = now.kind == WORDS and not cut.part and not cut.from_end and cut.prefix == base.prefix
    ending = set(words_of(" ".join((*cut.delimiters, cut.suffix.removesuffix(base.suffix)))) if is_trimmed else ())
    shared = len(old.digests & now.digests) / max(1, len(old.digests))
    return features | {
        "varies more or less": abs(old.unique - now.unique) * (min(old.count, now.count) >= ENOUGH_VALUES),
        "has the same values": math.sqrt(shared) * min(1.0, old.length / TELLING_LENGTH),
        "has another length": 1 - _ratio(old.length, now.length),
        "has the same words": _same_words(old, now),
        # The form of an address is its site's own, and says less about what it leads to.
        "has the same form": (_same_form(old, now) - 1 / 2) / (1 if known.medium == "text" else 2),
        "is the part that has the wanted kind": _is_special_part(option, old.kind),
        "lacks an ending that the known column lacks": bool(ending) and ending.isdisjoint(dict(old.words)),
    }


def _is_special_part(option: Option, kind: str) -> bool:
    return option.offer is not option.match.origin and option.column.profile.kind == kind not in (WORDS, "number")


def _is_title(column: Column) -> float:
    """How surely it is what its page or record is called."""
    is_constant = column.profile.count > 1 and round(column.profile.unique * column.profile.count) == 1
    return 0.0 if is_constant else max(column.is_heading, column.echo)


def _same_words(old: Profile, now: Profile) -> float:
    theirs = dict(now.words)
    ours = old.words[:WORDS_KEPT]
    shared = sum(min(share, theirs.get(word, 0.0)) for word, share in ours)
    sizes = sum(share for _, share in ours), sum(share for _, share in now.words[:WORDS_KEPT])
    return math.sqrt(shared / max(*sizes, shared)) if shared else 0.0


def _same_form(old: Profile, now: Profile) -> float:
    """From 0 to 1. Sites write one thing in different ways, so no single measure decides."""
    measures = [
        _ratio(old.length, now.length),
        _ratio(1 + old.digits, 1 + now.digits),
        (_same_shapes(old, now) + _same_shapes(now, old)) / 2,
    ]
    if min(old.digits, now.digits):
        measures.append(1 / (1 + abs(old.magnitude - now.magnitude)))
    else:
        measures.append(max(0.0, 1 - abs(old.capitals - now.capitals)))
    # Most things are words, so only another kind says much.
    if {old.kind, now.kind} == {"price", "number"}:
        measures.append(1 / 2)
    elif (old.kind, now.kind) != (WORDS, WORDS):
        measures += [old.kind == now.kind] * (2 if WORDS not in (old.kind, now.kind) else 1)
    return fmean(measures)


def _ratio(a: float, b: float) -> float:
    return min(a, b) / max(a, b, 1)


def _same_shapes(ours: Profile, theirs: Profile) -> float:
    total = sum(share for _, share in ours.shapes)
    best = [share * max((_alike(a, b) for b, _ in theirs.shapes), default=0.0) for a, share in ours.shapes]
    return sum(best) / total if total else 0.0


@lru_cache(maxsize=8192)
def _alike(a: str, b: str) -> float:
    first, second = ({*shape, *pairwise(f"^{shape}$")} for shape in (a, b))
    return 2 * len(first & second) / (len(first) + len(second))
