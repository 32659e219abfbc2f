"""From a table of labels to a model."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Unpack

import torch

from roadrunner.errors import PageError, RoadrunnerError
from roadrunner.io.pages import Input, Pages, many_pages, open_page
from roadrunner.io.voice import Voice
from roadrunner.learn.attributes import labelled_pages
from roadrunner.learn.cleaning import CleanPage, cleaned
from roadrunner.learn.finding import Tally
from roadrunner.learn.fitting import Trainer, best_device
from roadrunner.learn.freedom import ENCODERS, FreeDom
from roadrunner.learn.label_table import LabelledRows, LabelTable
from roadrunner.learn.trained import Model
from roadrunner.page.parser import Parsing, ReadOptions

if TYPE_CHECKING:
    from roadrunner.learn.tree_encoder import TreeEncoder

FREEDOM, DOM_LM = "freedom", "dom-lm"
# Labels with just these columns train DOM-LM's other heads.
_PAIRS, _QUESTIONS = ["label", "value"], ["question", "answer"]
# Pages for pre-training are held in memory, at about 1 MB each.
_MOST_UNLABELLED = 1000
# In steps. Pre-training on the labelled pages alone gains little, so it is long only where there are others.
_SHORT_PRETRAINING, _LONG_PRETRAINING = 100, 1200


def _to_standard_error(line: str) -> None:
    print(line, file=sys.stderr)


def train(
    labels: str | os.PathLike[str],
    *,
    method: str = DOM_LM,
    encoder: str | os.PathLike[str] | None = None,
    unlabelled: Pages = (),
    pretraining_steps: int | None = None,
    epochs: int | None = None,
    seed: int = 0,
    progress: Callable[[str], None] | None = _to_standard_error,
    **options: Unpack[ReadOptions],
) -> Model:
    """Learns from a CSV file with `_source`, relative to the file, and a column for each attribute.

    `method` is "freedom" or "dom-lm". The latter starts from `encoder`, a name on the model hub or a folder, and is
    pre-trained on the labelled pages and the `unlabelled` ones. `progress` is given a line now and then.
    Labels that are not found on their pages are a warning.
    """
    how = Parsing(**options)
    course = Course(method, encoder, pretraining_steps, epochs, seed, how, Voice(), progress or (lambda line: None))
    return course.model(Path(labels), many_pages(unlabelled, how) if unlabelled not in ((), []) else None)


@dataclass
class Course:
    """How a model is trained. The command and the library both go through this."""

    method: str
    encoder: str | os.PathLike[str] | None
    pretraining_steps: int | None
    epochs: int | None
    seed: int
    how: Parsing
    voice: Voice
    say: Callable[[str], None]

    def __post_init__(self) -> None:
        if self.method not in (FREEDOM, DOM_LM):
            raise RoadrunnerError(f"there is no method {self.method!r}; choose {FREEDOM} or {DOM_LM}")
        for name, least in ("pretraining_steps", 0), ("epochs", 1), ("seed", 0):
            if (value := getattr(self, name)) is not None and (type(value) is not int or not least <= value < 2**63):
                raise RoadrunnerError(f"{name} cannot be {value!r}; pass a whole number of {least} or more")
        self._trainer = Trainer(Random(self.seed), best_device(), self.say, self.epochs)
        self._tally = Tally()
        self.is_complete = True

    def model(self, labels: Path, unlabelled: Iterable[Input] | None) -> Model:
        table = LabelTable(labels)
        has_columns = table.columns not in (_PAIRS, _QUESTIONS)
        if self.method == FREEDOM and (self.encoder or self.pretraining_steps or unlabelled is not None):
            raise RoadrunnerError(f"{FREEDOM} has no encoder and no pre-training; use the method {DOM_LM}")
        if self.method == FREEDOM and not has_columns:
            raise RoadrunnerError(f"{FREEDOM} learns only fixed columns; for these labels use the method {DOM_LM}")
        if has_columns and (twice := [name for name, rows in table.rows.items() if name and len(rows) > 1]):
            raise RoadrunnerError(
                f"{labels} has several rows for {twice[0]}, but a model gives one row a page;"
                " join the items of a list with ' | ' in one cell"
            )
        pages = list(table.pages(self.how, self.voice))
        if not pages:
            raise RoadrunnerError(f"no page of {labels} can be read; its _source must be relative to that file")
        self.is_complete = len(pages) == len(table.rows)
        with torch.random.fork_rng():
            torch.manual_seed(self.seed)
            if has_columns:
                return self._for_columns(table.columns, pages, unlabelled or ())
            return (self._for_pairs if table.columns == _PAIRS else self._for_questions)(pages, unlabelled or ())

    def _for_columns(self, columns: list[str], pages: list[LabelledRows], unlabelled: Iterable[Input]) -> Model:
        attributes, labelled = labelled_pages(columns, pages, self._tally)
        self._report(pages)
        if lacking := [name for name in columns if not self._tally.found[name]]:
            self.voice.note(f"the model will have no {', '.join(lacking)}: it reads only the text that a page shows")
        if self.method == FREEDOM:
            return Model(FreeDom.trained(labelled, len(attributes), self._trainer), attributes)
        from roadrunner.learn import dom_lm

        encoder = self._encoder(pages, unlabelled, dom_lm.SIZES)
        return Model(dom_lm.DomLm.trained(encoder, labelled, len(attributes), self._trainer), attributes)

    def _for_pairs(self, pages: list[LabelledRows], unlabelled: Iterable[Input]) -> Model:
        from roadrunner.learn.label_pairs import SIZES, PairReader, found_pairs

        pairs = [(each.page, found_pairs(each, self._tally)) for each in pages]
        self._report(pages)
        return Model(PairReader.trained(self._encoder(pages, unlabelled, SIZES), pairs, self._trainer))

    def _for_questions(self, pages: list[LabelledRows], unlabelled: Iterable[Input]) -> Model:
        from roadrunner.learn.questions import SIZES, QuestionReader, found_questions

        questions = [question for each in pages for question in found_questions(each, self._tally)]
        self._report(pages)
        encoder = self._encoder(pages, unlabelled, SIZES)
        return Model(QuestionReader.trained(encoder, questions, self._trainer))

    def _report(self, pages: Sequence[LabelledRows]) -> None:
        found = self._tally.found
        for name, missed in self._tally.missed.items():
            total = len(missed) + found[name]
            self.voice.note(f"{name}: {len(missed):,} of {total:,} labels are not on their page, first in {missed[0]}")
        if not found:
            raise RoadrunnerError("no label is in the text that its page shows; check that rows name the right pages")
        where = "a GPU" if self._trainer.device.type == "cuda" else "the CPU"
        sites = len({each.page.site for each in pages})
        if sites < ENCODERS:
            self.voice.note(
                f"the pages are of fewer than {ENCODERS} sites, by their hosts or else their folders, so the model will"
                " get little right on other sites; label a page or two of many sites, each site in its own folder"
            )
        self.say(f"found {found.total():,} labels (pages: {len(pages):,}, sites: {sites:,}); training on {where}")

    def _encoder(self, pages: list[LabelledRows], unlabelled: Iterable[Input], sizes: dict[str, int]) -> "TreeEncoder":
        from roadrunner.learn.tree_encoder import DEFAULT_ENCODER, TreeEncoder

        own = [each.page for each in pages]
        encoder = TreeEncoder.pretrained(os.fspath(self.encoder or DEFAULT_ENCODER), own, sizes)
        more = self._unlabelled(unlabelled)
        most_steps = _LONG_PRETRAINING if more else _SHORT_PRETRAINING
        encoder.pretrain(own + more, self.pretraining_steps, most_steps, self._trainer)
        return encoder

    def _unlabelled(self, sources: Iterable[Input]) -> list[CleanPage]:
        pages, waiting = [], iter(sources)
        for source in islice(waiting, _MOST_UNLABELLED):
            try:
                pages.append(cleaned(open_page(source, self.how)))
            except PageError as error:
                self.voice.left_out(source.name or "an unlabelled page", str(error))
                self.is_complete = False
        if next(waiting, None) is not None:
            self.voice.note(f"only the first {_MOST_UNLABELLED:,} unlabelled pages are used")
        return pages
