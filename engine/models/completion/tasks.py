"""What ImageGPT is asked."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from PIL import Image

from ...core.schema import ModelInfo
from ...stats.spectrum import Vectors
from .. import registry
from ..faces.crops import GREY
from ..readings import CustomReading
from ..tasks import CustomTask, Placeable
from . import completion_model

ENLARGED = 256


@dataclass(frozen=True)
class Completion(CustomReading):
    picture: Image.Image
    vector: Vectors
    """Of the completed rows alone."""


def completed_part(picture: Image.Image) -> Image.Image:
    """Paint out the rows that were given. An encoder that saw the face would guess the clothes from it."""
    part = picture.copy()
    part.paste(GREY, (0, 0, picture.width, picture.height // 2))
    return part.resize((ENLARGED, ENLARGED), Image.Resampling.BICUBIC)


@dataclass(frozen=True, eq=False)
class Completions(CustomTask[int, Completion]):
    """One completion of this upper half for each seed."""

    upper: Image.Image
    model: ModelInfo
    encoder: ModelInfo

    def load_models(self) -> Sequence[Placeable]:
        return [completion_model(self.model.name), registry.encoder(self.encoder.name)]

    def perform(self, stop: threading.Event) -> Iterator[Sequence[Completion]]:
        pictures = completion_model(self.model.name).complete(self.upper, self.parts, stop)
        parts = [completed_part(picture) for picture in pictures]
        embedded = registry.encoder(self.encoder.name).images(parts)
        yield [Completion(picture, found.vector) for picture, found in zip(pictures, embedded, strict=True)]
