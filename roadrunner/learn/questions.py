"""DOM-LM, fine-tuned to answer a question with a span of a page's text, or with yes or no."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from roadrunner.learn.cleaning import CleanNode, CleanPage
from roadrunner.learn.finding import Finder, Tally
from roadrunner.learn.fitting import Trainer, device_of
from roadrunner.learn.label_table import LabelledRows
from roadrunner.learn.tree_encoder import TreeEncoder
from roadrunner.learn.windows import Window, after_question

# An answer may stand anywhere in a node, so more of each text is read.
SIZES = {"window": 128, "stride": 104, "text tokens": 64, "mark tokens": 1}
_QUESTION_TOKENS, _ANSWER_TOKENS = 48, 64
# These stand before the question. The token before them, at 0, is the answer of a subtree that has none.
_VERDICTS = ("yes", "no")
# All of a question's words move a weight at once, so its steps are scaled down by this much.
_HEED = 0.2

Span = tuple[CleanNode, int, int]


class LabelledQuestion(NamedTuple):
    page: CleanPage
    text: str
    verdict: str | None  # if the answer is yes or no
    answers: list[list[Span]]  # or else the places that show it


def found_questions(labelled: LabelledRows, tally: Tally) -> list[LabelledQuestion]:
    finder, questions = Finder(labelled.page), []
    for text, answer in labelled.rows:
        verdict = answer.lower() if answer.lower() in _VERDICTS else None
        answers = [] if verdict else [_spans(showing, answer) for showing in finder.showings(answer)]
        if answer and not verdict and not answers:
            answers = [_spans([node], answer) for node in labelled.page.lines if answer.lower() in node.text.lower()]
        if answer:
            tally.add("answer", labelled.name, bool(verdict or answers))
        if verdict or answers or not answer:
            questions.append(LabelledQuestion(labelled.page, text, verdict, answers))
    return questions


def _spans(showing: Sequence[CleanNode], answer: str) -> list[Span]:
    leaves = list(showing)
    while any(node.children for node in leaves):
        leaves = [leaf for node in leaves for leaf in node.children or [node]]
    for leaf in leaves:
        if (at := leaf.text.lower().find(answer.lower())) >= 0:
            return [(leaf, at, at + len(answer))]
    return [(leaf, 0, len(leaf.text)) for leaf in leaves]


class _SpanHead(nn.Module):
    """A little training does not teach the encoder to heed the question, so its words also set the head's weights."""

    def __init__(self, size: int, word_size: int) -> None:
        super().__init__()
        self.ends, self.for_question = nn.Linear(size, 2), nn.Linear(word_size, 2 * size)

    def forward(self, tokens: Tensor, words: Tensor) -> Tensor:
        """The logits of each token as the start, and as the end."""
        weights = self.for_question(nn.functional.normalize(words.sum(0), dim=0)).view(2, -1)
        logits: Tensor = self.ends(tokens).T + _HEED * weights @ tokens.T
        return logits


class QuestionReader(nn.Module):
    def __init__(self, settings: dict[str, Any], encoder: TreeEncoder | None = None) -> None:
        super().__init__()
        self.settings = settings
        self.encoder = encoder or TreeEncoder(settings)
        self.head = _SpanHead(self.encoder.size, self.encoder.text.get_input_embeddings().embedding_dim)

    def _words(self, question: str) -> Tensor:
        tokens = torch.tensor(self.encoder.cutter.tokens_of(question), device=device_of(self))
        words: Tensor = self.encoder.text.get_input_embeddings()(tokens)
        return words

    def _asked(self, question: str, window: Window) -> Window:
        tokens_of = self.encoder.cutter.tokens_of
        verdicts = [tokens_of(verdict)[0] for verdict in _VERDICTS]
        return after_question(verdicts + tokens_of(question)[:_QUESTION_TOKENS], window)

    @torch.no_grad()
    def answer(self, page: CleanPage, question: str) -> str | None:
        """The span that beats having no answer by most."""
        best, answer = 0.0, None
        for window, vectors in self.encoder.read([self._asked(question, w) for w in self.encoder.cutter.windows(page)]):
            starts, ends = self.head(vectors, self._words(question)).cpu()
            in_text = torch.tensor([span is not None for span in window.spans])
            allowed = (in_text.unsqueeze(1) & in_text).triu().tril(_ANSWER_TOKENS)
            allowed.diagonal()[: 1 + len(_VERDICTS)] = True
            scores = (starts.unsqueeze(1) + ends - starts[0] - ends[0]).masked_fill(~allowed, -torch.inf)
            if (score := float(scores.max())) > best:
                start, end = divmod(int(scores.argmax()), len(ends))
                if start:
                    best, answer = score, _text(window, start, end) if in_text[start] else _VERDICTS[start - 1]
        return answer

    @classmethod
    def trained(cls, encoder: TreeEncoder, questions: Sequence[LabelledQuestion], trainer: Trainer) -> "QuestionReader":
        model = cls(encoder.settings, encoder)
        windows = {page: encoder.cutter.windows(page) for page in dict.fromkeys(each.page for each in questions)}
        examples = [(each, window) for each in questions for window in windows[each.page]]

        def losses_of(batch: list[int]) -> Tensor:
            asked = [model._asked(examples[at][0].text, examples[at][1]) for at in batch]
            losses = []
            for at, window, vectors in zip(batch, asked, encoder(asked), strict=True):
                wanted = torch.tensor(_ends(examples[at][0], window), device=trainer.device)
                logits = model.head(vectors[: len(window.tokens)], model._words(examples[at][0].text))
                losses.append(nn.functional.cross_entropy(logits, wanted))
            return torch.stack(losses)

        encoder.fine_tune(model.head, [any(_ends(*example)) for example in examples], losses_of, trainer)
        return model.eval()


def _ends(question: LabelledQuestion, window: Window) -> tuple[int, int]:
    """The first and the last token of the answer."""
    if question.verdict:
        return (1 + _VERDICTS.index(question.verdict),) * 2
    for spans in question.answers:
        if all(node in window.nodes for node, _, _ in spans):
            places = [
                at
                for at, own in enumerate(window.spans)
                if own and any(own[0] is node and own[1] < end and start < own[2] for node, start, end in spans)
            ]
            if places:
                return places[0], places[-1]
    return 0, 0


def _text(window: Window, first: int, last: int) -> str:
    spans = (span for span in window.spans[first : last + 1] if span)
    by_node = [list(own) for _, own in groupby(spans, lambda span: span[0])]
    return " ".join(own[0][0].text[own[0][1] : own[-1][2]] for own in by_node)
