"""DOM-LM's encoder, a pretrained text encoder with embeddings of tree positions; and its pre-training."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from roadrunner.errors import RoadrunnerError
from roadrunner.learn.cleaning import CleanPage
from roadrunner.learn.fitting import Lessons, Pace, Trainer, device_of
from roadrunner.learn.node_encoder import partly_hidden
from roadrunner.learn.traits import PADDING, Vocabulary, known_traits
from roadrunner.learn.windows import DEEPEST, LAST_SIBLING, Window, WindowCutter

DEFAULT_ENCODER = "sentence-transformers/paraphrase-MiniLM-L3-v2"
# The paper's epochs for few pages, and as many steps as one core takes in some minutes.
_PACE, _BATCH_TO_READ = Pace(batch=8, epochs=20, fewest_steps=100, most_steps=1200), 16
_HARD_LOSS, _EASY_FOR_A_VALUE = 0.5, 1
# The pretrained layers learn slowly, so as not to forget, and the new ones fast.
_OLD_RATE, _NEW_RATE = 2e-4, 2e-3
_MASKED_SHARE = 0.15
_MOST_TAGS = 200


def _untyped(part: object) -> Any:
    """Which functions of transformers have annotations differs from release to release."""
    return part


class TreeEncoder(nn.Module):
    def __init__(self, settings: dict[str, Any], text: Any = None) -> None:
        """`text` is the pretrained encoder. Without it the weights are yet to be loaded."""
        super().__init__()
        self.settings = settings
        self.cutter = WindowCutter(Tokenizer.from_str(settings["tokenizer"]), settings)
        self.text: Any = text or _untyped(AutoModel).from_config(AutoConfig.for_model(**settings["encoder"]))
        self.size: int = self.text.config.hidden_size
        words = self.text.get_input_embeddings().requires_grad_(False)
        counts = [settings["window"], settings["window"], LAST_SIBLING + 1, DEEPEST + 1, len(self.cutter.tags)]
        self.positions = nn.ModuleList(nn.Embedding(each, words.embedding_dim) for each in counts)
        self.traits = nn.EmbeddingBag(len(self.cutter.traits), words.embedding_dim, mode="sum", padding_idx=PADDING)
        # At first the encoder sees only what it was trained on.
        for weights in *self.positions.parameters(), self.traits.weight:
            nn.init.zeros_(weights)
        # On a CPU, dropout takes a third of the time, and training is too short to need it.
        for layer in self.text.modules():
            if isinstance(layer, nn.Dropout):
                layer.p = 0

    @classmethod
    def pretrained(cls, name: str, pages: Sequence[CleanPage], sizes: dict[str, int]) -> "TreeEncoder":
        """On a text encoder from the model hub or a folder, with the tags and traits that these pages have."""
        _untyped(logging).set_verbosity_error()
        _untyped(logging).disable_progress_bar()
        try:
            text = AutoModel.from_pretrained(name, use_safetensors=True, trust_remote_code=False, dtype=torch.float32)
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise RoadrunnerError(
                f"cannot load the encoder {name} ({cause}); check the name and the network, or name a folder that holds"
                " its config.json, model.safetensors and tokenizer.json"
            ) from None
        if None in (tokenizer.mask_token_id, tokenizer.cls_token_id) or text.config.is_encoder_decoder:
            raise RoadrunnerError(f"{name} is not an encoder like BERT or RoBERTa; name one such as {DEFAULT_ENCODER}")
        tags = ((page.site, (node.tag for node in page.nodes)) for page in pages)
        settings = {
            "encoder": text.config.to_diff_dict(),
            "tokenizer": tokenizer.backend_tokenizer.to_str(),
            "start token": tokenizer.cls_token_id,
            "mask token": tokenizer.mask_token_id,
            "tags": Vocabulary.of_sites(tags, _MOST_TAGS).words,
            "traits": known_traits(pages).words,
        }
        return cls(settings | sizes, text)

    def forward(self, windows: Sequence[Window]) -> Tensor:
        """A vector for each token of each window, padded to the longest."""
        device = device_of(self)
        tokens = pad_sequence([window.tokens for window in windows], True, padding_value=-1).to(device)
        positions = pad_sequence([window.positions for window in windows], True).to(device)
        inputs = self.text.get_input_embeddings()(tokens.clamp(min=0))
        for number, table in enumerate(self.positions):
            inputs = inputs + table(positions[:, :, number])
        traits = torch.cat([window.traits for window in windows]).to(device)
        of_nodes = self.traits(partly_hidden(traits, PADDING) if self.training else traits)
        inputs = inputs.index_put(tag_places(windows, device), of_nodes, accumulate=True)
        # The text encoder adds the last position, which is that in the sequence.
        vectors: Tensor = self.text(inputs_embeds=inputs, attention_mask=(tokens >= 0).long()).last_hidden_state
        return vectors

    @torch.no_grad()
    def read(self, windows: Sequence[Window]) -> Iterator[tuple[Window, Tensor]]:
        """Each window with its tokens' vectors."""
        for at in range(0, len(windows), _BATCH_TO_READ):
            batch = windows[at : at + _BATCH_TO_READ]
            for window, vectors in zip(batch, self(batch), strict=True):
                yield window, vectors[: len(window.tokens)]

    def _rates(self, head: nn.Module) -> list[tuple[list[nn.Parameter], float]]:
        new = [*self.positions.parameters(), *self.traits.parameters(), *head.parameters()]
        return [(list(self.text.parameters()), _OLD_RATE), (new, _NEW_RATE)]

    def fine_tune(
        self, head: nn.Module, has_value: Sequence[bool], losses_of: Callable[[list[int]], Tensor], trainer: Trainer
    ) -> None:
        lessons = Lessons(has_value, _HARD_LOSS, _EASY_FOR_A_VALUE)
        trainer.fit("fine-tuning", nn.ModuleList([self, head]), self._rates(head), lessons, _PACE, losses_of)

    def pretrain(self, pages: Sequence[CleanPage], steps: int | None, most_steps: int, trainer: Trainer) -> None:
        """Learns to restore masked tokens and masked nodes. Without `steps` it goes over the pages once."""
        if steps == 0:
            return
        windows = [window for page in pages for window in self.cutter.windows(page)]
        words = self.text.get_input_embeddings()
        head = nn.Linear(self.size, words.embedding_dim)
        # Only the tokens of these pages are told apart, which for a few pages is much quicker.
        known = torch.unique(torch.cat([window.tokens for window in windows])).to(trainer.device)

        def losses_of(numbers: list[int]) -> Tensor:
            batch = [windows[at] for at in numbers]
            masks = [masked_places(window, trainer) for window in batch]
            vectors = self([self._masked(window, mask) for window, mask in zip(batch, masks, strict=True)])
            wanted = torch.cat([window.tokens[mask] for window, mask in zip(batch, masks, strict=True)])
            logits = head(vectors[pad_sequence(masks, True).to(trainer.device)]) @ words(known).T
            loss = nn.functional.cross_entropy(logits, torch.searchsorted(known, wanted.to(trainer.device)))
            return loss.expand(len(batch))

        pace, lessons = Pace(_PACE.batch, 1, steps or 1, steps or most_steps), Lessons([True] * len(windows))
        # The user's epochs are for the labelled pages.
        fit = replace(trainer, epochs=None).fit
        fit("pre-training", nn.ModuleList([self, head]), self._rates(head), lessons, pace, losses_of)

    def _masked(self, window: Window, mask: Tensor) -> Window:
        """As in BERT, eight in ten become the mask token, one a random token, and one stays."""
        lots = torch.rand(len(mask))
        tokens = window.tokens.masked_fill(mask & (lots < 0.8), self.settings["mask token"])
        random = torch.randint(self.cutter.tokenizer.get_vocab_size(), lots.shape)
        # The traits of a masked node would give it away.
        traits = window.traits.masked_fill(mask[window.starts].unsqueeze(1), PADDING)
        return window._replace(tokens=torch.where(mask & (lots > 0.9), random, tokens), traits=traits)


def tag_places(windows: Sequence[Window], device: torch.device) -> tuple[Tensor, Tensor]:
    """The window and the place in it of each node's first token, whose vector stands for the node."""
    places = torch.tensor(
        [(row, start) for row, window in enumerate(windows) for start in window.starts], device=device
    )
    return places[:, 0], places[:, 1]


def masked_places(window: Window, trainer: Trainer) -> Tensor:
    """Half are single tokens, and half are whole nodes."""
    size = len(window.tokens)
    mask = torch.rand(size) < _MASKED_SHARE / 2
    nodes = list(zip(window.starts, [*window.starts[1:], size], strict=True))
    trainer.random.shuffle(nodes)
    for start, end in nodes:
        mask[start:end] = True
        if mask.sum() >= _MASKED_SHARE * size:
            break
    return mask
