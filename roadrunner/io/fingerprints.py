"""What tells one site's wrappers from another's, though each run may infer them afresh from other pages."""

from collections.abc import Sequence
from zlib import crc32

from roadrunner.grammar.terms import Element, Text
from roadrunner.page.dom import looks_generated

# Digests kept of each kind. The smallest ones are a fair sample, and the same sample in every wrapper of a site.
_DIGESTS_KEPT = 64
# More pages leave fewer things constant, so of two wrappers of a site, one has nearly all that the other has.
_SHARED = 0.8


def fingerprint(root: Element) -> list[list[str]]:
    """Digests of the text, and of the tags and marks, that every sample page had."""
    texts: set[str] = set()
    tags, waiting = set(), [root]
    for element in waiting:
        tags.add(element.tag)
        tags.update(element.tag + mark for mark in element.marks if not looks_generated(mark))
        texts.update(term.literal for term in element.content if isinstance(term, Text) and term.literal)
        waiting += [term for term in element.content if isinstance(term, Element)]
    digests = [{f"{crc32(text.encode('utf-8', 'replace')):08x}" for text in kind} for kind in (texts, tags)]
    return [sorted(kind)[:_DIGESTS_KEPT] for kind in digests]


def is_same_site(one: Sequence[Sequence[str]], other: Sequence[Sequence[str]]) -> bool:
    return len(one) == len(other) and all(map(_are_alike, one, other))


def _are_alike(one: Sequence[str], other: Sequence[str]) -> bool:
    # Beyond the end of a list that was cut short, nothing can be compared.
    end = min((kind[-1] for kind in (one, other) if len(kind) >= _DIGESTS_KEPT), default="g")
    a, b = ({digest for digest in kind if digest <= end} for kind in (one, other))
    return len(a & b) >= _SHARED * min(len(a), len(b)) if a and b else a == b
