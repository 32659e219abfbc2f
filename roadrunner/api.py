"""The library's functions that start from pages."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, Unpack

from roadrunner.errors import PageError, RoadrunnerError
from roadrunner.extraction import ROWS, Request
from roadrunner.induce.classes import signature_of, sort_into_classes
from roadrunner.inference import Account, infer_from
from roadrunner.io.pages import Input, PageLike, Pages, as_given, many_pages, one_page, open_page
from roadrunner.io.voice import Silence, Voice
from roadrunner.learner import learn
from roadrunner.page.metadata import meta_values
from roadrunner.page.parser import Page, Parsing, ReadOptions
from roadrunner.page.selectors import check_selector
from roadrunner.page.urls import base_url
from roadrunner.schema.locales import language_of
from roadrunner.schema.model import LONGEST_NAME, numbered
from roadrunner.sites import Wrappers
from roadrunner.tabular import Tabular
from roadrunner.wrapper import Wrapper

if TYPE_CHECKING:
    from roadrunner.fields.asking import Pairing
    from roadrunner.fields.wishes import Wish

_In = TypeVar("_In", bound=Input)
Want = Sequence[str] | Mapping[str, str] | None
# Pages of the sample whose `lang` is looked at.
_PAGES_FOR_LANGUAGE = 3


def infer(
    pages: Pages,
    *,
    want: Want = None,
    rows: str | None = None,
    like: Tabular | Sequence[Wrapper] = (),
    update: Wrapper | None = None,
    sample: int | None = None,
    explain: Callable[[str], None] | None = None,
    **options: Unpack[ReadOptions],
) -> Wrapper:
    """The wrapper of the pages' template. Pages that are left out are named in warnings.

    `want` names the columns, or maps each name to a few words or a question that it answers.
    `rows` says what a row is: a CSS selector, an XPath, or "page".
    `like` are wrappers of other sites, whose names and columns the new one gets, or one model.
    `update` is a wrapper to widen, keeping its names and edits. `sample` is the number of pages to learn from.
    `explain`, such as `print`, is given each mismatch with the candidates that were tried.
    """
    how, voice = Parsing(**options), Voice()
    learnt = Lesson(want, _wrappers(like), rows, sample, update, explain).learn(many_pages(pages, how), how, voice)
    learnt.tell(voice)
    return learnt.to_save()


def infer_all(
    pages: Pages,
    *,
    want: Want = None,
    like: Tabular | Sequence[Wrapper] = (),
    rows: str | None = None,
    sample: int | None = None,
    **options: Unpack[ReadOptions],
) -> Wrappers:
    """Sorts pages of several sites by template, and infers a wrapper for each, with the columns of `want` or `like`."""
    how, voice = Parsing(**options), Voice()
    classes = Lesson(want, _wrappers(like), rows, sample).learn_all(many_pages(pages, how), how, voice, voice.left_out)
    for name, learnt in classes.items():
        learnt.tell(voice, name)
    return Wrappers({name: learnt.to_save() for name, learnt in classes.items()})


class Learnt(NamedTuple):
    wrapper: Wrapper
    account: Account
    pairings: Sequence["Pairing"]  # one for each column that was asked for

    @property
    def is_met(self) -> bool:
        return all(pairing.found for pairing in self.pairings)

    def tell(self, voice: Voice, name: str = "", *, left_out: bool = True) -> None:
        """`name` says which wrapper it is, where there are several."""
        for page, cause in self.account.left_out if left_out else ():
            voice.left_out(page, cause)
        for problem in self.account.problems if left_out else ():
            voice.warning(problem)
        for pairing in self.pairings:
            say = voice.warning if not pairing.found else voice.note if pairing.is_close else voice.progress
            say(f"{name}: {pairing.description}" if name else pairing.description)

    def to_save(self) -> Wrapper:
        return self.wrapper._with_checked_xpaths(self.account.sample, self.account.how)


@dataclass
class Lesson:
    """What to learn from pages. The command and the library both infer through this."""

    want: Want = None
    like: Sequence[Any] = ()  # wrappers, or one model
    rows: str | None = None
    sample: int | None = None
    update: Wrapper | None = None
    explain: Callable[[str], None] | None = None

    def __post_init__(self) -> None:
        models = [each for each in self.like if not isinstance(each, Wrapper)]
        self._namer = models[0]._namer(self.want, len(self.like)) if models else None
        self._wishes = [] if models else wishes_in(self.want, self.like)
        if (self._wishes or models) and self.update is not None:
            other = "like" if self.like else "want"
            raise RoadrunnerError(f"update keeps the wrapper's own names, so it cannot be combined with {other}")

    def learn(self, sources: Iterable[Input], how: Parsing, voice: Voice, account: Account | None = None) -> Learnt:
        account = account or Account()
        earlier = None if self.update is None else (_wrapper(self.update)._grammar, self.update._schema)
        grammar, schema = infer_from(sources, how, account, self.sample, earlier, self.explain, self.rows)
        for encoding, name in account.guessed.items():
            voice.guessed(encoding, name)
        if not earlier:
            languages = Counter(language_of(open_page(each, how).root) for each in account.sample[:_PAGES_FOR_LANGUAGE])
            schema = schema.with_table(replace(schema.tables[0], language=languages.most_common(1)[0][0]))
        wrapper, pairings = with_wishes(Wrapper(grammar, schema), self._wishes, account)
        if self._namer:
            wrapper, pairings = self._namer(wrapper, account.sample, how)
        return Learnt(wrapper, account, pairings)

    def learn_all(
        self, sources: Iterable[Input], how: Parsing, voice: Voice, leave_out: Callable[[str, str], None]
    ) -> dict[str, Learnt]:
        """A wrapper for each template, by name. `leave_out` is told of the pages that get none."""
        if not self._wishes and not self._namer:
            raise RoadrunnerError("several sites make one table only if you name its columns; pass want= or like=")
        if self.rows is not None:
            check_selector(self.rows)
        classes: dict[str, Learnt] = {}
        cause = "no page can be read"
        groups = group_sources(sources, how, leave_out)
        for group in groups:
            name = _site_name(group, [each[0] for each in groups if each is not group], how)
            if name in classes and _gives_all(classes[name].wrapper, group, how):
                continue
            try:
                learnt = self.learn(group, how, voice)
                if not any(pairing.found for pairing in learnt.pairings):
                    raise RoadrunnerError("it has none of the columns that were asked for")
                classes[numbered(name, classes)] = learnt
            except RoadrunnerError as error:
                cause = str(error)
                for source in group:
                    leave_out(source.name or "a page", f"its template gets no wrapper: {error}")
        if not classes:
            raise RoadrunnerError(f"no template gets a wrapper: {cause}")
        return classes


def _gives_all(wrapper: Wrapper, pages: Sequence[Input], how: Parsing) -> bool:
    """Whether these pages need no wrapper of their own, as this one takes them without fault, and fills its columns."""
    extraction = Wrappers({"site": wrapper})._extraction(Request(), ROWS, how, Silence())
    rows = list(extraction.dicts(pages))
    schema = wrapper._schema
    columns = zip(wrapper.columns(), map(schema.field, schema.table().columns), strict=True)
    found = [name for name, field in columns if not field.is_unfound]
    return extraction.is_complete and all(any(row[name] for row in rows) for name in found)


def _site_name(pages: Sequence[Input], others: Iterable[Input], how: Parsing) -> str:
    """The pages' host, or else the folder that is theirs alone, so that the name stays when other sites come and go."""
    page = open_page(pages[0], how, quick=True)
    addresses = (base_url(page.root, page.url), meta_values(page.root).get("meta:og:url"))
    hosts = [found[1] for each in addresses if (found := re.match(r"\w+://(?:www\.)?([\w.-]+)", each or ""))]
    shared = {folder for each in others for folder in PurePath(each.name or "").parent.parts}
    folders = [folder for folder in PurePath(pages[0].name or "").parent.parts if folder not in shared]
    name = [*hosts, *folders[::-1], ""][0]
    return re.sub(r"[^\w.-]", "-", name.lower())[:LONGEST_NAME].strip(".-") or "site"


def wishes_in(want: Want, models: Sequence[Wrapper]) -> list["Wish"]:
    if want is None and not models:
        return []
    from roadrunner.fields.wishes import wishes_for

    return wishes_for(want, [(model._grammar, model._schema) for model in models])


def with_wishes(wrapper: Wrapper, wishes: Sequence["Wish"], account: Account) -> tuple[Wrapper, list["Pairing"]]:
    if not wishes:
        return wrapper, []
    from roadrunner.fields.asking import answered

    assert account.judged
    schema, pairings = answered(account.judged._replace(schema=wrapper._schema), wishes)
    return Wrapper(wrapper._grammar, schema), pairings


def match(wrapper: Wrapper, page: PageLike, **options: Unpack[ReadOptions]) -> Wrapper:
    """One step of the matcher: a wrapper that accepts this page too. Its fields keep their names."""
    earlier = _wrapper(wrapper)._grammar, wrapper._schema
    return Wrapper(*learn([_open_one(page, Parsing(**options))], earlier))


def _open_one(page: PageLike, how: Parsing) -> Page:
    opened = open_page(one_page(page, how), how)
    Voice().guessed(opened.guessed_encoding, opened.name or "the page")
    return opened


def _wrapper(given: object) -> Wrapper:
    if not isinstance(given, Wrapper):
        raise RoadrunnerError(f"a {type(given).__name__} is not a wrapper; pass what infer() or load() returns")
    return given


def _wrappers(given: object) -> list[Any]:
    several = given.values() if isinstance(given, Wrappers) else given if isinstance(given, list | tuple) else [given]
    return [each if hasattr(each, "_namer") else _wrapper(each) for each in several]


def cluster(pages: Pages, **options: Unpack[ReadOptions]) -> list[list[PageLike]]:
    """The pages, as given, in groups of one template each, the largest first. Files come as their Paths."""
    how = Parsing(**options)
    groups = group_sources(many_pages(pages, how), how, Voice().left_out)
    return [[as_given(source) for source in group] for group in groups]


def group_sources(sources: Iterable[_In], how: Parsing, skip: Callable[[str, str], None]) -> list[list[_In]]:
    readable, signatures = [], []
    for number, source in enumerate(sources, 1):
        try:
            signatures.append(signature_of(open_page(source, how).root))
            readable.append(source)
        except PageError as error:
            skip(source.name or f"page {number}", str(error))
    return [[readable[index] for index in members] for members in sort_into_classes(signatures)]


def normalize(page: PageLike, **options: Unpack[ReadOptions]) -> str:
    """The page as well-formed XHTML, without scripts, styles and comments."""
    from roadrunner.page.xhtml import to_xhtml

    return to_xhtml(_open_one(page, Parsing(**options)).root)


def query(
    program: str, page: PageLike, *, wrapper: Wrapper | None = None, **options: Unpack[ReadOptions]
) -> list[dict[str, Any]]:
    """The nodes that a program of monadic Datalog, or a tree-walking automaton, selects on a page.

    Each has `predicate`, `node`, `tag`, `text` and `attributes`. With `wrapper`, the page is as that one rebuilds it.
    """
    from roadrunner.logic.exports import selections
    from roadrunner.logic.nodes import Facts

    opened = _open_one(page, Parsing(**options))
    return selections(program, Facts(opened.root) if wrapper is None else _wrapper(wrapper)._logic().read(opened)[0])
