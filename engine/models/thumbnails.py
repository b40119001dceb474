"""Embedding a result's thumbnails, for when nothing else of its pictures is left."""

import io
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from PIL import Image

from ..core.schema import ModelInfo
from ..stats.spectrum import Vectors
from . import registry
from .readings import Answer
from .tasks import CustomTask, Model


@dataclass(frozen=True)
class Embedded(Answer):
    vector: Vectors


@dataclass(frozen=True, eq=False)
class Thumbnails(CustomTask[bytes, Embedded]):
    """They are read where texts are, so they cost none of a visitor's GPU quota."""

    model: ModelInfo

    def load_models(self) -> Sequence[Model]:
        return [registry.text_encoder(self.model.name)]

    def perform(self, stop: threading.Event) -> Iterator[Sequence[Embedded]]:
        encoder = registry.text_encoder(self.model.name)
        for start in range(0, len(self.parts), encoder.batch_size):
            batch = self.parts[start : start + encoder.batch_size]
            pictures = [Image.open(io.BytesIO(data)).convert("RGB") for data in batch]
            yield [Embedded(found.vector) for found in encoder.images(pictures)]
