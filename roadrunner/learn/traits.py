"""The discrete features of a node: words for its markup, its place and what its text is like."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from roadrunner.learn.cleaning import BOX, LINE, CleanNode, CleanPage
from roadrunner.learn.finding import plain_words
from roadrunner.page.dom import HEADINGS
from roadrunner.page.kinds import kind_of

# A node has a bag of each of these, with no more than so many traits.
BAGS = {"tags": 12, "checks": 24, "marks": 12, "near marks": 16, "far marks": 24, "heading": 6, "before": 4}
PADDING, UNKNOWN = 0, 1
# The marks of this many ancestors are near.
_NEAR = 2
# A page's position is told in this many parts.
_PARTS = 10
# A shorter text is found within a longer one by chance.
_SHORTEST_ECHO = 5
# The head's description is often the start of a paragraph, cut off.
_START = 40
_LONGEST_STATEMENT = 1000
_MOST_TRAITS = 6000

Bags = list[list[str]]


class Vocabulary:
    """Numbers the words that training saw."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._numbers = {word: number for number, word in enumerate(words, UNKNOWN + 1)}

    @classmethod
    def of_sites(cls, pages: Iterable[tuple[str, Iterable[str]]], most: int) -> "Vocabulary":
        """Of each page's site and words. A word of one site says nothing about others, unless sites are few."""
        sites: dict[str, set[str]] = {}
        for site, words in pages:
            sites.setdefault(site, set()).update(words)
        counts = Counter(word for words in sites.values() for word in words)
        least = 2 if len(sites) > 2 else 1
        return cls(sorted((word for word in counts if counts[word] >= least), key=lambda w: (-counts[w], w))[:most])

    def __len__(self) -> int:
        return len(self.words) + UNKNOWN + 1

    def number(self, word: str) -> int:
        return self._numbers.get(word, UNKNOWN)

    def numbers(self, words: Iterable[str], length: int) -> list[int]:
        """Cut or padded to the length."""
        numbers = [self.number(word) for word in islice(words, length)]
        return numbers + [PADDING] * (length - len(numbers))

    def of_bags(self, bags: Bags) -> list[int]:
        """The known traits of all bags in one row, each bag at its own columns."""
        known = ([trait for trait in bag if trait in self._numbers] for bag in bags)
        return [number for bag, size in zip(known, BAGS.values(), strict=True) for number in self.numbers(bag, size)]


def magnitude(number: int) -> int:
    """0, 1, 2, 3 for 4 to 7, 4 for 8 to 15, and so on; with the number's sign."""
    return abs(number).bit_length() * (1 if number >= 0 else -1)


def traits_of(page: CleanPage) -> dict[CleanNode, Bags]:
    letters = {node: "".join(plain_words(node.text)) for node in page.nodes}
    copies = Counter(letters.values())
    alike = Counter(node.path for node in page.nodes)
    stated = page.statements | {"h1": " ".join(n.text for n in page.lines if n.tag == "h1")}
    echoes = {key: "".join(plain_words(text[:_LONGEST_STATEMENT])) for key, text in stated.items()}
    traits, lines, since_heading, since_title = {}, 0, 0, -1
    heading: Sequence[str] = ()
    before: Sequence[str] = ()  # the last words before the node, which are often its label
    for node in page.nodes:
        above = list(node.lineage())[1:]
        place = [
            f"part {_PARTS * node.index // len(page.nodes)}",
            f"alike {magnitude(alike[node.path])}",
            f"sibling {magnitude(node.sibling)}",
            f"children {magnitude(len(node.children))}",
            f"after heading {magnitude(lines - since_heading)}",
            f"after title {magnitude(lines - since_title) if since_title >= 0 else None}",
        ]
        if node.kind != BOX:
            place += [
                f"copies {magnitude(copies[letters[node]])}",
                *_checks(node.text),
                *_echoes(letters[node], echoes),
            ]
        tags = [node.kind, *node.tags[-3:], *(f"in {tag}" for each in above for tag in each.tags)]
        near, far = ([mark for each in part for mark in each.marks] for part in (above[:_NEAR], above[_NEAR:]))
        bags = [tags, place, node.marks, near, far, heading, before]
        traits[node] = [[f"{name}:{each}" for each in dict.fromkeys(bag)] for name, bag in zip(BAGS, bags, strict=True)]
        before = before if node.children else plain_words(node.text)[-BAGS["before"] :]
        lines += node.kind == LINE
        if node.kind == LINE and node.tag in HEADINGS:
            heading, since_heading = [node.tag, *plain_words(node.text)], lines
            since_title = lines if node.tag == "h1" else since_title
    return traits


def known_traits(pages: Iterable[CleanPage]) -> Vocabulary:
    own = ((page.site, (each for bags in traits_of(page).values() for bag in bags for each in bag)) for page in pages)
    return Vocabulary.of_sites(own, _MOST_TRAITS)


def _checks(text: str) -> Iterator[str]:
    words = text.split()
    yield kind_of(text)
    yield f"words {magnitude(len(words))}"
    yield f"letters {magnitude(len(text))}"
    yield f"capitals {3 * sum(word[0].isupper() for word in words) // len(words)}"
    yield f"digits {magnitude(sum(map(str.isdigit, text)))}"
    for end, character in ("starts", text[0]), ("ends", text[-1]):
        yield f"{end} {'0' if character.isnumeric() else 'a' if character.isalpha() else character}"


def _echoes(letters: str, echoes: dict[str, str]) -> Iterator[str]:
    """Where the page's head says the same."""
    for key, stated in echoes.items():
        if letters and letters == stated:
            yield f"is {key}"
        elif len(letters) >= _SHORTEST_ECHO and letters in stated:
            yield f"{'most' if 2 * len(letters) > len(stated) else 'part'} of {key}"
        elif len(stated) >= _SHORTEST_ECHO and stated[:_START] in letters:
            yield f"holds {key}"
