"""Several wrappers that give one table. Each page goes to the wrapper that it fits."""

import os
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from roadrunner.batch import Job
from roadrunner.errors import PageError, RoadrunnerError, WrapperError
from roadrunner.extract.run import Result
from roadrunner.extraction import Extraction, Request
from roadrunner.grammar.terms import Element, Text
from roadrunner.io.files import output_folder, whole_files
from roadrunner.io.pages import Input, open_page
from roadrunner.io.voice import Voice
from roadrunner.io.workers import ordered_map
from roadrunner.page.parser import Parsing
from roadrunner.tabular import Tabular
from roadrunner.wrapper import Wrapper, load

# Shops that are built with the same software fit each other's wrappers, so a page must also have this share of a
# wrapper's fixed texts: its menus, labels and footer.
_SAME_WORDING = 0.5
# Fewer texts than this say nothing. Of more than that, the longest are looked for.
_FEWEST_TEXTS, _MOST_TEXTS = 3, 60


class Wrappers(Tabular, Mapping[str, Wrapper]):
    """Wrappers by name, whose rows make one table. Get them from `infer_all` or `load_all`, or pass a dict."""

    def __init__(self, wrappers: Mapping[str, Wrapper]) -> None:
        if not isinstance(wrappers, Mapping) or {type(each) for each in wrappers.values()} != {Wrapper}:
            raise RoadrunnerError('pass one or more wrappers by name, such as {"nord": roadrunner.load("nord.json")}')
        if wrong := [name for name in wrappers if not isinstance(name, str) or Path(name).name != name or not name]:
            raise RoadrunnerError(f"{wrong[0]!r} cannot name a wrapper's file; choose a plain name")
        self._wrappers = dict(sorted(wrappers.items()))

    def __getitem__(self, name: str) -> Wrapper:
        return self._wrappers[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._wrappers)

    def __len__(self) -> int:
        return len(self._wrappers)

    def __repr__(self) -> str:
        return f"<Wrappers: {', '.join(self)}>"

    def columns(self) -> list[str]:
        """The keys of the rows, after `_source`: those of all the wrappers."""
        return list(dict.fromkeys(name for wrapper in self.values() for name in wrapper.columns()))

    def save(self, folder: str | os.PathLike[str], *, examples: bool = True) -> None:
        """Each as `NAME.json`. Other files in the folder stay."""
        paths = [Path(folder) / f"{name}.json" for name in self]
        with output_folder(Path(folder)), whole_files(paths) as files:
            for file, wrapper in zip(files, self.values(), strict=True):
                file.write(wrapper._saved_form(examples))

    def _extraction(self, request: Request, form: str, how: Parsing, voice: Voice) -> Extraction:
        if request.table is not None:
            raise RoadrunnerError("each wrapper gives its main table here; set that with `roadrunner edit --main`")
        columns = {name: wrapper.columns(typed=request.typed) for name, wrapper in self.items()}
        known = dict.fromkeys(("_source", *(column for own in columns.values() for column in own)))
        if unknown := [name for name in request.fields or () if name not in known]:
            raise RoadrunnerError(f"no wrapper has a column {unknown[0]!r}; choose from {', '.join(list(known)[1:])}")
        parts, jobs = [], []
        for name, wrapper in self.items():
            fields = [each for each in request.fields or () if each in columns[name]]
            part, job = wrapper._part(replace(request, fields=fields or None), form, how)
            parts.append(part._replace(name=name, layout=part.layout._replace(name=form)))
            jobs.append(job)
        dispatch = _Dispatch(jobs, [_fixed_texts(wrapper._grammar) for wrapper in self.values()], list(self), how)

        def results(sources: Iterable[Input]) -> Generator[tuple[int, Result], None, None]:
            with closing(ordered_map(dispatch, sources, jobs=request.jobs, executor=request.executor)) as found:
                yield from found

        return Extraction(parts, results, request, voice)


def load_all(folder: str | os.PathLike[str]) -> Wrappers:
    """Opens each `.json` file in the folder as a wrapper."""
    paths = [path for path in Path(folder).glob("*.json") if not path.name.startswith(".")]
    if not paths:
        raise WrapperError(
            f"{os.fspath(folder)} holds no wrappers; name the wrapper first and then the pages, or use `run`"
        )
    return Wrappers({path.stem: load(path) for path in paths})


def _fixed_texts(root: Element) -> list[str]:
    """Texts that every sample page had, without white space."""
    texts: set[str] = set()
    waiting = [root]
    for element in waiting:
        texts.update(
            "".join(term.literal.split()) for term in element.content if isinstance(term, Text) and term.literal
        )
        waiting += [term for term in element.content if isinstance(term, Element)]
    return sorted(texts, key=lambda text: (-len(text), text))[:_MOST_TEXTS]


@dataclass(frozen=True)
class _Dispatch:
    """Extracts a page with the wrapper whose fixed texts it has most of, among those that it fits."""

    jobs: Sequence[Job]
    texts: Sequence[Sequence[str]]
    names: Sequence[str]
    how: Parsing

    def __call__(self, source: Input) -> tuple[int, Result]:
        try:
            text = "".join(open_page(source, self.how, quick=True).root.text().split())
        except PageError as error:
            return 0, Result(source.name, 0.0, str(error))
        shares = [_wording(own, text) for own in self.texts]
        likely = sorted((at for at, share in enumerate(shares) if share >= _SAME_WORDING), key=lambda at: -shares[at])
        failed: list[tuple[int, Result]] = []
        for _, equals in groupby(likely, shares.__getitem__):
            tried = [(at, self.jobs[at](source)) for at in equals]
            if fitting := [(at, result) for at, result in tried if not result.error]:
                return max(fitting, key=lambda each: (bool(each[1].data), each[1].fit, len(self.texts[each[0]])))
            failed += tried
        if not failed:
            return 0, Result(
                source.name, 0.0, "no wrapper fits it: its menus and labels are not theirs; infer one for it"
            )
        at, result = failed[0]
        return at, result._replace(error=f"no wrapper fits it; the nearest is {self.names[at]}: {result.error}")


def _wording(texts: Sequence[str], page: str) -> float:
    share = sum(text in page for text in texts) / len(texts) if texts else 0.0
    return share if len(texts) >= _FEWEST_TEXTS else max(share, _SAME_WORDING)
