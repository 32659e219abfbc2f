"""Sorts pages into classes, one a template, in time about linear in their number.

First by their markup and their recurring text, which tell sites apart. Then, within a site, by the places that
hold varying text, which tells a product page from an error page in the same frame.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import filterfalse
from typing import NamedTuple
from zlib import crc32

from roadrunner.page.dom import OPAQUE, TEXT, Dom, children, marks_of, text_of
from roadrunner.page.embedded import state_of
from roadrunner.page.signs import looks_like_refusal

# The share of features that a page and a class must have in common, in each of the rounds.
SAME_SITE = 0.3
SAME_WORDING = 0.3
SAME_TEMPLATE = 0.35
# Pages with fewer recurring strings than this cannot be told apart by them.
SOME_WORDING = 3
# A feature is typical of a class when this share of its pages have it.
TYPICAL = 0.4
# Classes compared in full with a page: those that share most features with it.
NEAREST = 4
# Classes listed under one feature. A feature that more have says nothing, and would make the search quadratic.
CLASSES_A_FEATURE = 20
# A page with less text may be only a frame, whose content is in its scripts.
FRAME_ALONE = 3000
_TITLE = crc32(b"htmlheadtitle")  # every page has one, so it tells nothing apart


class Signature(NamedTuple):
    digest: bytes  # equal for pages with the same tags, text and links
    markup: frozenset[int]
    texts: dict[int, int]  # for each place that has text, a checksum of it
    is_refusal: bool
    size: int  # in nodes


def signature_of(root: Dom) -> Signature:
    digest = blake2b(digest_size=16)
    markup: set[int] = set()
    texts: dict[int, int] = {}
    # Each node with its path of tags, and with its place: the marks of the nearest marked element, and the tags since.
    stack = [(root, 0, 0)]
    size = characters = 0
    while stack:
        node, path, place = stack.pop()
        size += 1
        if (tag := node.tag or "") == TEXT:
            digest.update(text := text_of(node).encode())
            characters += len(text)
            if text and place != _TITLE:
                texts[place] = crc32(text, texts.get(place, 0))
            continue
        attributes = node.attributes
        name, marks = _checksums(tag, marks_of(attributes))
        digest.update(f"<{tag}{marks}{attributes.get('href')}{attributes.get('src')}>".encode())
        markup.add(path := crc32(name, path))
        markup.update(marks)
        place = marks[0] if marks and tag not in ("html", "body") else crc32(name, place)
        if tag not in OPAQUE:
            stack += [(child, path, place) for child in reversed(children(node))]
    if characters < FRAME_ALONE:
        digest.update(state_of(root))
    return Signature(digest.digest(), frozenset(markup), texts, looks_like_refusal(root), size)


@lru_cache(maxsize=4096)
def _checksums(tag: str, marks: frozenset[str]) -> tuple[bytes, tuple[int, ...]]:
    return tag.encode(), tuple(crc32(f"{tag}{mark}".encode()) for mark in sorted(marks))


def sort_into_classes(pages: Sequence[Signature]) -> list[list[int]]:
    """The indexes of each class's pages, the largest class first. The order of the pages does not matter."""
    order = sorted(range(len(pages)), key=lambda index: pages[index].digest)
    classes: list[list[int]] = []
    kinds = _groups({index: pages[index].markup for index in order}, SAME_SITE)
    for site in [site for kind in kinds for site in _by_wording(pages, kind)]:
        classes += _by_template(pages, site)

    def rank(members: list[int]) -> tuple[int, int, bytes]:
        distinct = {pages[index].digest for index in members if not pages[index].is_refusal}
        return -len(distinct), -max(len(pages[index].texts) for index in members), pages[members[0]].digest

    return [sorted(members) for members in sorted(classes, key=rank)]


def _by_template(pages: Sequence[Signature], site: list[int]) -> Iterator[list[int]]:
    """The templates of one site differ in the places that hold varying text."""
    seen: dict[int, set[int]] = defaultdict(set)
    for index in site:
        for place, checksum in pages[index].texts.items():
            seen[place].add(checksum)
    counts = Counter(place for index in site for place in pages[index].texts)
    frame = {place for place, checksums in seen.items() if len(checksums) == 1 and 2 * counts[place] > len(site)}
    for members in _groups({index: frozenset(pages[index].texts.keys() - frame) for index in site}, SAME_TEMPLATE):
        # An error page is so short that its heading and its one line look like the start of any page.
        sizes = {index: len(pages[index].texts.keys() - frame) for index in members}
        errors = [index for index in members if pages[index].is_refusal and 2 * sizes[index] <= max(sizes.values())]
        yield from filter(None, (list(filterfalse(set(errors).__contains__, members)), errors))


def _by_wording(pages: Sequence[Signature], members: list[int]) -> list[list[int]]:
    """Sites that are built with the same software differ in their menus and footers."""
    counts = Counter(text for index in members for text in pages[index].texts.items())
    wording = {
        index: frozenset(hash(text) for text in pages[index].texts.items() if counts[text] > 1) for index in members
    }
    return _groups(wording, SAME_WORDING) if min(map(len, wording.values())) >= SOME_WORDING else [members]


class _Class:
    def __init__(self) -> None:
        self.members: list[int] = []
        self.counts: Counter[int] = Counter()
        self.typical: frozenset[int] = frozenset()

    def likeness(self, features: frozenset[int]) -> float:
        # Halfway between the smaller set and the larger: a short page of a class has few of a long one's features.
        shared = len(features & self.typical)
        sizes = sorted((len(features), len(self.typical)))
        return shared / (sizes[0] * sizes[1]) ** 0.5 if sizes[0] else float(not sizes[1])


def _groups(pages: dict[int, frozenset[int]], threshold: float) -> list[list[int]]:
    """Each page joins the class that it is most like, or starts one. Then classes that grew alike are joined."""
    counts = Counter(feature for features in pages.values() for feature in features)
    common = {
        index: sum(counts[feature] for feature in features) / (1 + len(features)) for index, features in pages.items()
    }
    # Typical pages go first, so that odd ones find a class to join.
    first = _gather(
        [([index], Counter(pages[index]), pages[index]) for index in sorted(pages, key=lambda i: -common[i])], threshold
    )
    first.sort(key=lambda each: -len(each.members))
    return [each.members for each in _gather([(c.members, c.counts, c.typical) for c in first], threshold)]


def _gather(parts: list[tuple[list[int], Counter[int], frozenset[int]]], threshold: float) -> list[_Class]:
    classes: list[_Class] = []
    having: dict[int, list[int]] = defaultdict(list)
    for members, counts, features in parts:
        votes = Counter(number for feature in features for number in having.get(feature, ()))
        near = [classes[number] for number in sorted(votes, key=lambda n: (-votes[n], n))[:NEAREST]] or classes[
            :NEAREST
        ]
        best = max(near, key=lambda each: each.likeness(features), default=None)
        if best is None or best.likeness(features) < threshold:
            for feature in features:
                if len(having[feature]) < CLASSES_A_FEATURE:
                    having[feature].append(len(classes))
            classes.append(best := _Class())
        before = len(best.members)
        best.members += members
        best.counts.update(counts)
        # Recounted as the class doubles, which keeps the work linear.
        if len(best.members).bit_length() > before.bit_length():
            best.typical = frozenset(f for f, count in best.counts.items() if count >= TYPICAL * len(best.members))
    return classes
