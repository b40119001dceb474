"""The `LanguageModel` seam: the log probability of a span in its context."""

import itertools
import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import torch
from torch import Tensor

from ...errors import DepictedError, Stopped
from .. import pretrained
from ..batches import in_batches
from ..device import SingleNetwork
from ..hub import Snapshot

T = TypeVar("T")
Tokens = tuple[int, ...]
TOKENS_AT_ONCE = 1024


@dataclass(frozen=True)
class Span:
    """A sentence's tokens, and where the part to score starts and ends."""

    ids: Tokens
    start: int
    end: int

    @classmethod
    def whole(cls, ids: Tokens) -> "Span":
        """All that follows a causal model's start token."""
        return cls(ids, 1, len(ids))

    @property
    def pieces(self) -> list[int]:
        return list(self.ids[self.start : self.end])


class LanguageModel(SingleNetwork, ABC):
    """Its lock guards the tokenizer as well as the network."""

    causal: ClassVar[bool]
    """Whether it sees only what comes before a token. If not, it sees both sides."""

    def __init__(self, auto: Any, name: str, source: str, snapshot: Snapshot, target: torch.device) -> None:
        self.tokenizer = pretrained.tokenizer(snapshot)
        super().__init__(pretrained.model(auto, snapshot, target))
        self.info = snapshot.info(name, source, self.network.precision)
        positions = getattr(self.network.module.config.get_text_config(), "max_position_embeddings", 512)
        tokens = self.tokenizer.model_max_length
        self.limit: int = tokens if tokens <= positions else positions - 2

    @staticmethod
    @abstractmethod
    def fits(config: Any) -> bool:
        """Whether a checkpoint with this configuration is of this kind."""

    @abstractmethod
    def _encode(self, text: str) -> Tokens:
        """Tokenize a sentence, with the special tokens that the model expects around it."""

    @abstractmethod
    def _score(self, spans: Sequence[Span], stop: threading.Event) -> list[float]:
        """Give the natural log of each span's probability.

        Args:
            spans: each a sentence's tokens, and which of them to score.
            stop: is set when nobody wants the rest.
        """

    def encode(self, text: str) -> Tokens:
        ids = self._encode(text)
        if len(ids) > self.limit:
            raise DepictedError(
                f"The sentence has {len(ids)} tokens and {self.info.name} holds {self.limit}; shorten it."
            )
        return ids

    def work(self, sentences: Sequence[str]) -> int:
        """How many tokens go through the network to score every token of these."""
        with self.lock:
            lengths = [len(self._encode(sentence)) for sentence in sentences]
        return sum(length if self.causal else length**2 for length in lengths)

    def log_probabilities(self, spans: Sequence[Span], stop: threading.Event) -> dict[Span, float]:
        """A span's score does not depend on the others. Once `stop` is set, this raises `Stopped`."""
        self.place()
        distinct = list(dict.fromkeys(spans))
        with self.lock, torch.inference_mode():
            scores = self._score(distinct, stop)
        if not all(map(math.isfinite, scores)):
            raise DepictedError(
                f"“{self.info.name}” gave scores that are not numbers in {self.info.precision}; check its weights, or set DEPICTED_DEVICE to cpu."
            )
        return dict(zip(distinct, scores, strict=True))

    def _forward(self, sentences: Sequence[Tokens], **options: Any) -> Tensor:
        """The logits of sentences that are equally long."""
        ids = torch.tensor(sentences)
        inputs = self.network.inputs({"input_ids": ids, "attention_mask": torch.ones_like(ids)})
        return self.network.module(**inputs, **options).logits


def by_length(
    work: Callable[[Sequence[T]], list[Tensor]],
    parts: Sequence[T],
    length: Callable[[T], int],
    stop: threading.Event,
) -> Iterator[tuple[T, Tensor]]:
    """Each part with its result. A batch holds parts of one length, so no work goes on padding."""
    for tokens, group in itertools.groupby(sorted(parts, key=length), length):
        alike = list(group)
        waiting = iter(alike)
        for batch in in_batches(work, alike, max(1, TOKENS_AT_ONCE // tokens)):
            if stop.is_set():
                raise Stopped
            yield from ((next(waiting), result) for result in batch)
