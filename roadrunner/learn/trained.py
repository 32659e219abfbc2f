"""The `Model` that users hold, and how it reads pages."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Unpack

from roadrunner.errors import PageError, RoadrunnerError
from roadrunner.extract.run import Result, Run
from roadrunner.extraction import PAIRS, Extraction, Part, Request
from roadrunner.io.layouts import Layout
from roadrunner.io.pages import Input, Pages, many_pages, open_page
from roadrunner.io.voice import Voice
from roadrunner.learn import model_file
from roadrunner.learn.cleaning import CleanPage, cleaned
from roadrunner.learn.naming import Naming, with_names
from roadrunner.learn.values import Attribute
from roadrunner.learn.voting import voted
from roadrunner.page.parser import Parsing, ReadOptions
from roadrunner.tabular import Tabular
from roadrunner.wrapper import Wrapper

# So many pages are held at a time, and those of one site among them vote.
_VOTERS = 200
# What a model is for, by the method of its network that does it.
_USES = {
    "chances": "fills columns; use `roadrunner extract` without --pairs",
    "labels_and_values": "finds labels with their values; use `roadrunner extract --pairs`",
    "answer": "answers questions; use `roadrunner ask`",
}

Rows = list[list[str | None]]
# Gives each page's rows, or None if the page is not of the model's kind.
Reader = Callable[[Sequence[CleanPage]], Sequence[Rows | None]]


class Model(Tabular):
    """Reads pages of any site. Get one from `train` or `load`."""

    def __init__(self, network: Any, attributes: Sequence[Attribute] = ()) -> None:
        self._network, self._attributes = network, list(attributes)

    def __repr__(self) -> str:
        return f"<Model: {type(self._network).__name__}({', '.join(self.columns())})>"

    def columns(self) -> list[str]:
        """The keys of the rows, after `_source`."""
        return [attribute.name for attribute in self._attributes]

    def save(self, folder: str | os.PathLike[str]) -> None:
        model_file.write(Path(folder), self._network, self._attributes)

    def ask(self, pages: Pages, questions: Sequence[str], **options: Unpack[ReadOptions]) -> Iterator[dict[str, Any]]:
        """Rows of `_source`, `question` and `answer`, which is None where the model finds none."""
        how = Parsing(**options)
        return Asked(self, questions)._extraction(Request(), "", how, Voice()).all_dicts(many_pages(pages, how))

    def _require(self, use: str) -> None:
        if not hasattr(self._network, use):
            raise RoadrunnerError("this model " + next(_USES[own] for own in _USES if hasattr(self._network, own)))

    def _chosen(self, names: Sequence[str] | None) -> list[str]:
        self._require("chances")
        if unknown := [name for name in names or () if name not in ("_source", *self.columns())]:
            raise RoadrunnerError(f"the model has no column {unknown[0]!r}; choose from {', '.join(self.columns())}")
        return [name for name in dict.fromkeys(names or self.columns()) if name != "_source"]

    def _extraction(self, request: Request, form: str, how: Parsing, voice: Voice) -> Extraction:
        if form == PAIRS:
            self._require("labels_and_values")
            pairs = partial(_each, self._network.labels_and_values)
            return _extraction(PAIRS, ["label", "value"], pairs, request, how, voice)
        names = self._chosen(request.fields)

        def read(pages: Sequence[CleanPage]) -> list[Rows | None]:
            return [
                [[request.list_separator.join(items[name]) or None for name in names]] if any(items.values()) else None
                for items in self._items(pages)
            ]

        return _extraction("page", names, read, request, how, voice)

    def _items(self, pages: Sequence[CleanPage]) -> list[dict[str, list[str]]]:
        """For each page and column, the value or the items of the list."""
        found: dict[CleanPage, dict[str, list[str]]] = {page: {name: [] for name in self.columns()} for page in pages}
        for site in dict.fromkeys(page.site for page in pages):
            own = [page for page in pages if page.site == site and page.texts]
            tables = [self._network.chances(page).T.tolist() for page in own]
            for at, attribute in enumerate(self._attributes):
                chances = [
                    dict(zip(page.texts, table[at], strict=True)) for page, table in zip(own, tables, strict=True)
                ]
                for page, guess in zip(own, voted(attribute, chances), strict=True):
                    found[page][attribute.name] = guess.items(attribute)
        return [found[page] for page in pages]

    def _namer(
        self, want: Sequence[str] | None, likes: int
    ) -> Callable[[Wrapper, Sequence[Input], Parsing], tuple[Wrapper, list[Naming]]]:
        """For `infer`, which was given so many wrappers and models to be like."""
        if likes > 1:
            raise RoadrunnerError("a model names the columns alone; leave out the other wrappers and models")
        names = self._chosen(want)

        def named(wrapper: Wrapper, sample: Sequence[Input], how: Parsing) -> tuple[Wrapper, list[Naming]]:
            items = self._items([cleaned(open_page(source, how)) for source in sample])
            return with_names(wrapper, sample, {name: [each[name] for each in items] for name in names}, how)

        return named


class Asked(Tabular):
    """A model with questions, which together make a table."""

    def __init__(self, model: Model, questions: Sequence[str]) -> None:
        model._require("answer")
        if isinstance(questions, str) or not questions or not all(isinstance(q, str) and q.strip() for q in questions):
            raise RoadrunnerError('questions are a list of texts, such as ["What is the price?"]')
        self._network, self._questions = model._network, questions

    def _extraction(self, request: Request, form: str, how: Parsing, voice: Voice) -> Extraction:
        def answers(page: CleanPage) -> Rows:
            return [[question, self._network.answer(page, question)] for question in self._questions]

        return _extraction("answers", ["question", "answer"], partial(_each, answers), request, how, voice)


def load(folder: str | os.PathLike[str]) -> Model:
    """Opens a model that `Model.save` or `roadrunner train` wrote."""
    return Model(*model_file.read(Path(folder)))


def _each(read: Callable[[CleanPage], Rows], pages: Sequence[CleanPage]) -> list[Rows | None]:
    return [read(page) if page.texts else None for page in pages]


def _extraction(
    table: str, columns: Sequence[str], read: Reader, request: Request, how: Parsing, voice: Voice
) -> Extraction:
    for_wrappers = {
        "--table": request.table,
        "--typed": request.typed,
        "--text": request.text != "plain",
        "--absolute-urls": request.absolute_urls,
        "--scheduler": request.executor,
    }
    if given := [option for option, value in for_wrappers.items() if value]:
        raise RoadrunnerError(f"a model gives one table of plain text, in this process; leave out {given[0]}")

    def results(sources: Iterable[Input]) -> Generator[tuple[int, Result], None, None]:
        waiting = (_opened(source, how) for source in sources)
        while opened := list(islice(waiting, _VOTERS)):
            tables = iter(read([page for _, page in opened if page]))
            for result, page in opened:
                if page and (rows := next(tables)) is not None:
                    yield 0, result._replace(fit=1.0, error=None, data=rows)
                else:
                    yield 0, result

    layout = Layout(table, ("_source", *columns), ("text",) * (1 + len(columns)))
    return Extraction([Part(layout, Run(None, strict=request.strict))], results, request, voice)


def _opened(source: Input, how: Parsing) -> tuple[Result, CleanPage | None]:
    """The result is that of a page that gives nothing."""
    try:
        page = open_page(source, how)
    except PageError as error:
        return Result(source.name, 0.0, str(error)), None
    cause = "the model is sure of no value on it; check that it is of the kind that the model was trained on"
    return Result(source.name, 0.0, cause, guessed_encoding=page.guessed_encoding), cleaned(page)
