"""Text and identifiers as words."""

from functools import lru_cache

import regex

_CAMEL = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
_LETTERS_OR_DIGITS = regex.compile(r"[\p{L}\p{M}]+|\p{N}+")
_ALPHANUMERIC = regex.compile(r"[\p{L}\p{M}\p{N}]+")


@lru_cache(maxsize=8192)
def words_of(identifier: str) -> tuple[str, ...]:
    """`productCard__sale-price2` as product, card, sale and price."""
    return tuple(_LETTERS.findall(_CAMEL.sub(" ", identifier).lower()))


@lru_cache(maxsize=8192)
def words_in(text: str) -> tuple[str, ...]:
    """`iPhone, 64GB` as iphone, 64 and gb."""
    return tuple(_LETTERS_OR_DIGITS.findall(text.casefold()))


def snake(text: str, longest: int) -> str:
    """`Height (m)` as `height_m`, with as many whole words as fit."""
    words = _ALPHANUMERIC.findall(text.lower())
    while len(words) > 1 and len("_".join(words)) > longest:
        words.pop()
    return "_".join(words)[:longest]
