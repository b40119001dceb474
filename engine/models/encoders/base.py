"""What every encoder does. A subclass gives the calls of its own library."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from ...core.schema import ModelInfo
from ...errors import DepictedError
from ...stats.spectrum import Vectors, unit
from ..batches import all_in_batches
from ..device import DTYPES, Network, SingleNetwork, usual_precision
from ..hub import Snapshot

Inputs = dict[str, Tensor]
"""A network's arguments for a batch of one, on the CPU."""


@dataclass(frozen=True)
class Checkpoint:
    """An encoder's files, what it was asked for as, and the device that it is for."""

    name: str
    source: str
    snapshot: Snapshot
    target: torch.device

    @property
    def info(self) -> ModelInfo:
        return self.snapshot.info(self.name, self.source, usual_precision(self.target))

    def network_of(self, module: Any) -> Network:
        """Put a module that was loaded in full precision into the device's."""
        return Network(module.to(DTYPES[usual_precision(self.target)]), self.target)


@dataclass(frozen=True)
class Embedding:
    vector: Vectors
    layers: tuple[Vectors, ...] = ()
    """Each layer's mean over tokens."""


def collate(batch: Sequence[Inputs]) -> Inputs:
    return {name: torch.cat([inputs[name] for inputs in batch]) for name in batch[0]}


class Encoder(SingleNetwork, ABC):
    """Embeddings come out as float32 at unit length."""

    def __init__(
        self, info: ModelInfo, network: Network, scale: float | None = None, crops: bool = True
    ) -> None:
        super().__init__(network)
        self.info = info
        self.scale = scale
        """The logit scale, or None for a model with no text side."""
        self.crops = crops
        self.batch_size = 4 if network.target.type == "cpu" else 32

    @abstractmethod
    def prepare(self, picture: Image.Image) -> Inputs:
        """Resize and normalise an upright RGB picture, on the CPU. Any number of threads may call it."""

    @abstractmethod
    def _embed_images(self, model: Any, inputs: Inputs, layers: bool) -> list[Tensor]:
        """Give the embeddings, and then, if asked, each layer's states.

        Args:
            model: the network, on its device.
            inputs: what `prepare` gave for a batch of pictures, joined and moved there.
            layers: whether the states are wanted too.
        """

    def load_text_side(self) -> object:
        """Load whatever only texts need, if that was put off."""
        return None

    def _embed_texts(self, model: Any, texts: Sequence[str]) -> Tensor:
        raise DepictedError(
            f"The encoder “{self.info.name}” reads only images, not text; choose clip or siglip."
        )

    def _cuts(self, text: str) -> bool:
        return False

    def _batched(self, batch: Sequence[Inputs]) -> Inputs:
        return self.network.inputs(collate(batch))

    def embed(self, prepared: Sequence[Inputs], layers: bool = False) -> list[Embedding]:
        def embed_batch(batch: Sequence[Inputs]) -> list[Embedding]:
            return self._run(lambda model: self._embed_images(model, self._batched(batch), layers))

        return all_in_batches(embed_batch, prepared, self.batch_size)

    def embed_with_gradients(self, inputs: Inputs) -> Tensor:
        """Embed pictures for a generator that this encoder steers.

        The embeddings stay on the device, at their own length.
        """
        with self.lock:
            return self._embed_images(self.network.placed(), self.network.inputs(inputs), False)[0].float()

    def images(self, pictures: Sequence[Image.Image], layers: bool = False) -> list[Embedding]:
        return self.embed([self.prepare(picture) for picture in pictures], layers)

    def texts(self, texts: Sequence[str]) -> list[Vectors]:
        def embed_batch(batch: Sequence[str]) -> list[Embedding]:
            return self._run(lambda model: [self._embed_texts(model, batch)])

        return [embedding.vector for embedding in all_in_batches(embed_batch, texts, self.batch_size)]

    def cuts(self, text: str) -> bool:
        """Whether the text is past the model's token limit."""
        with self.lock:
            return self._cuts(text)

    def _run(self, forward: Callable[[Any], list[Tensor]]) -> list[Embedding]:
        with self.lock:
            model = self.network.placed()
            with torch.inference_mode():
                outputs = [_pooled(output.float()).cpu() for output in forward(model)]
        if not all(output.isfinite().all() for output in outputs):
            raise DepictedError(
                f"The encoder “{self.info.name}” overflowed; set DEPICTED_DEVICE=cpu or choose another."
            )
        rows = zip(*(unit(output.numpy()) for output in outputs), strict=True)
        return [Embedding(vector, tuple(layers)) for vector, *layers in rows]


def _pooled(states: Tensor) -> Tensor:
    if states.ndim == 4:
        return states.mean(dim=(2, 3))
    return states.mean(dim=1) if states.ndim == 3 else states
