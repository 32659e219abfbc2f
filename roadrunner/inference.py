"""Chooses the pages to learn from: of one class, each once, and few but varied if there are many."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from hashlib import blake2b
from itertools import compress
from pathlib import PurePath
from typing import NamedTuple

from roadrunner.errors import PageError, RoadrunnerError
from roadrunner.extract.extractor import Extracted, Extractor, Style
from roadrunner.fields.builder import Judged, Rival
from roadrunner.grammar.parts import WHOLE_PAGE
from roadrunner.grammar.terms import Element
from roadrunner.induce.classes import Signature, signature_of, sort_into_classes
from roadrunner.induce.long_lists import LONG, shorten_lists
from roadrunner.io.pages import Given, Input, open_page
from roadrunner.learner import is_related, learn
from roadrunner.page.embedded import state_of
from roadrunner.page.hidden import repair_pages
from roadrunner.page.parser import Page, Parsing
from roadrunner.page.selectors import check_selector
from roadrunner.page.signs import SHELL, is_script_shell
from roadrunner.schema.model import Schema

# Pages learnt from at first. Beyond 20, accuracy on the corpus no longer rises.
SAMPLE = 20
# Pages looked at, to choose from and to try the wrapper on: at least this many for each page of the sample, and
# then up to a most while they are small, so that rare variants are found where that is cheap.
LOOKED_AT = 4
MOST_LOOKED_AT = 2000
NODES_LOOKED_AT = 250_000
# Pages that fit less than this have something to teach. So many are added in a round, for so many rounds.
SETTLED = 0.75
ADDED = 8
ROUNDS = 3

Learned = tuple[Element, Schema]


class _Seen(NamedTuple):
    source: Input
    name: str
    signature: Signature


@dataclass
class Account:
    """What happened to the pages."""

    found: int = 0
    left_out: list[tuple[str, str]] = field(default_factory=list)  # name and cause
    problems: list[str] = field(default_factory=list)  # of the pages that were learnt from
    guessed: dict[str, str] = field(default_factory=dict)  # each guessed encoding, with the first page that had it
    sample: list[Input] = field(default_factory=list)
    how: Parsing = field(default_factory=Parsing)
    judged: Judged | None = None  # the sample's fields, unless a wrapper was updated

    @property
    def rivals(self) -> list[Rival]:
        return self.judged.rivals if self.judged else []


def infer_from(
    sources: Iterable[Input],
    how: Parsing,
    account: Account,
    sample: int | None = None,
    earlier: Learned | None = None,
    explain: Callable[[str], None] | None = None,
    rows: str | None = None,
) -> Learned:
    """Learns from a sample, and again with the pages that the wrapper then fits badly. `account` is filled in."""
    _check_options(sample, earlier, rows)
    seen = _look_at(sources, how, (sample or SAMPLE) * LOOKED_AT, account)
    distinct = dict(sorted({page.signature.digest: page for page in seen}.items()))
    main = _main_class(list(distinct.values()), earlier, how)
    members = {page.signature.digest for page in main}
    chosen = [page.signature.digest for page in _varied(main, sample or SAMPLE)]

    def learn_from(keys: list[bytes], explain: Callable[[str], None] | None) -> Learned:
        may_shorten = not earlier and rows in (None, WHOLE_PAGE)
        pages = [_open_to_learn(distinct[key], how, may_shorten) for key in sorted(keys)]
        return learn(pages, earlier, explain, partial(setattr, account, "judged"), rows)

    for round_number in range(ROUNDS + 1):
        learned = learn_from(chosen, None)
        trials = _trials(learned, {key: page for key, page in distinct.items() if key not in chosen}, how)
        extra = _worth_adding(trials, members)[: ADDED if sample is None else sample - len(chosen)]
        if round_number == ROUNDS or not extra:
            break
        chosen += extra
    if explain:
        learn_from(chosen, explain)
    account.left_out += _unfit(seen, trials)
    if not earlier:
        _require_data(learned[1], [distinct[key] for key in chosen], how, len(seen), len(distinct))
    _try_on_sample(learned, {key: distinct[key] for key in chosen}, seen, how, account)
    return learned


def _try_on_sample(
    learned: Learned, sample: dict[bytes, _Seen], seen: Sequence[_Seen], how: Parsing, account: Account
) -> None:
    """A page may fail even the wrapper that was learnt from it, and then it is named like any other."""
    trials = _trials(learned, sample, how)
    account.left_out += _unfit(seen, trials)
    account.problems = [f"{page.name}: {each}" for key, page in sample.items() for each in trials[key].problems]
    fitting = [page for key, page in sample.items() if not trials[key].error]
    account.sample, account.how = [page.source for page in fitting or sample.values()], how


def _worth_adding(trials: dict[bytes, Extracted], members: set[bytes]) -> list[bytes]:
    """A page of the class is added if it fits badly, and one that seemed of another class if it fits at all."""
    return [key for key, trial in trials.items() if (trial.fit < SETTLED if key in members else not trial.error)]


def _check_options(sample: int | None, earlier: Learned | None, rows: str | None) -> None:
    if rows is not None:
        if earlier:
            raise RoadrunnerError("an update keeps the wrapper's own rows; leave out one of the two")
        check_selector(rows)
    if sample is not None and sample < 1:
        raise RoadrunnerError(f"a sample of {sample} pages is impossible; ask for 1 or more")


def _open_to_learn(page: _Seen, how: Parsing, may_shorten: bool) -> Page:
    opened = open_page(page.source, how)
    if may_shorten and page.signature.size > LONG:
        shorten_lists(opened.root)
    return opened


def _unfit(seen: Sequence[_Seen], trials: dict[bytes, Extracted]) -> list[tuple[str, str]]:
    causes = {key: trial.error for key, trial in trials.items()}
    return [(page.name, cause) for page in seen if (cause := causes.get(page.signature.digest))]


def _trials(learned: Learned, pages: dict[bytes, _Seen], how: Parsing) -> dict[bytes, Extracted]:
    if not pages:
        return {}
    extractor = Extractor(*learned, Style(), replace(learned[1].table(), columns=()))
    return {key: extractor.extract(open_page(page.source, how)) for key, page in pages.items()}


def _look_at(sources: Iterable[Input], how: Parsing, least: int, account: Account) -> list[_Seen]:
    """Reads some of the pages, drawn by a hash so that neither their order nor chance plays a part."""

    def lot(entry: tuple[int, Input]) -> bytes:
        account.found, source = entry
        key = source.html if isinstance(source, Given) else PurePath(source.name).name
        return blake2b(key if isinstance(key, bytes) else key.encode("utf-8", "replace"), digest_size=8).digest()

    numbered: dict[int, _Seen] = {}
    unusable, nodes = {}, 0
    for number, source in heapq.nsmallest(max(least, MOST_LOOKED_AT), enumerate(sources, 1), key=lot):
        if len(numbered) >= least and nodes > NODES_LOOKED_AT:
            break
        name = source.name or f"page {number}"
        try:
            page = open_page(source, how)
            repair_pages([page.root])
            if is_script_shell(page.root) and not state_of(page.root):
                raise PageError(SHELL)
        except PageError as error:
            unusable[number] = (name, str(error))
            continue
        if page.guessed_encoding:
            account.guessed.setdefault(page.guessed_encoding, name)
        numbered[number] = _Seen(source, name, signature_of(page.root))
        nodes += numbered[number].signature.size
    seen = [numbered[number] for number in sorted(numbered)]
    account.left_out += [unusable[number] for number in sorted(unusable)]
    if not account.found:
        raise RoadrunnerError("no pages were given; pass two or more pages of one template")
    if not seen:
        name, cause = account.left_out[0]
        account.left_out.clear()
        raise RoadrunnerError(f"no page can be used: {name}: {cause}")
    return seen


def _main_class(pages: list[_Seen], earlier: Learned | None, how: Parsing) -> list[_Seen]:
    """The largest class; or, when a wrapper is widened, every page that still has much of its template."""
    if earlier:
        related = list(compress(pages, is_related(*earlier, (open_page(page.source, how) for page in pages))))
        if not related:
            raise RoadrunnerError(
                "none of the pages is of the wrapper's template; after a redesign, infer a new wrapper with --like"
            )
        return related
    members = [pages[index] for index in sort_into_classes([page.signature for page in pages])[0]]
    # A title such as "Not found" is suspect, unless most titles are.
    plain = [page for page in members if not page.signature.is_refusal]
    return plain if 2 * len(plain) >= len(members) and len(members) > 2 else members


def _varied(pages: Sequence[_Seen], size: int) -> list[_Seen]:
    """Half for markup that the others lack, and half as they come, so that the sample is also typical."""
    if len(pages) <= size:
        return list(pages)
    counts = Counter(feature for page in pages for feature in page.signature.markup)
    chosen: list[_Seen] = []
    # Markup that one page alone has is most often noise, so it waits until the rest is covered.
    for wanted in ({feature for feature, count in counts.items() if (count > 1) == shared} for shared in (True, False)):
        wanted.difference_update(*(page.signature.markup for page in chosen))
        while wanted and len(chosen) < size // 2:
            gains = [len(wanted & page.signature.markup) for page in pages]
            chosen.append(best := pages[gains.index(max(gains))])
            wanted -= best.signature.markup
    return chosen + [page for page in pages if page not in chosen][: size - len(chosen)]


def _require_data(schema: Schema, sample: Sequence[_Seen], how: Parsing, readable: int, distinct: int) -> None:
    main, used = schema.table(), len(sample)
    if not main.columns and is_script_shell(open_page(sample[0].source, how).root):
        raise RoadrunnerError(f"no page can be used: {sample[0].name}: {SHELL}")
    if used > 1 and main.columns:
        return
    if used > 1:
        raise RoadrunnerError("the pages differ in nothing that looks like data; pass pages with different content")
    if main.parent is None:
        problem = "one page with no list of records is not enough"
        if distinct > 1:
            problem = "the pages do not share a template (see `roadrunner cluster`)"
        elif readable > 1:
            problem = "the pages are identical"
        raise RoadrunnerError(f"{problem}: data is told from template by comparing; add more pages of the same kind")
