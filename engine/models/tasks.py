"""What model work is asked. Tasks can be pickled, so that it can run in another process."""

import io
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, NamedTuple, Protocol, Self, TypeVar

from PIL import Image

from ..core.schema import Generation, ModelInfo
from ..inputs.sets import Entry
from . import faces, keys, registry
from .image_request import ImageRequest, mean_effort
from .readings import Extra, ImageReading, PictureReading, Reading, TextReading

P = TypeVar("P")
R = TypeVar("R", bound=Reading)


@dataclass(frozen=True)
class ReadOptions:
    """What to take from each picture."""

    encoders: tuple[ModelInfo, ...]
    extras: frozenset[Extra] = frozenset()
    megapixels: int = 100


class Placeable(Protocol):
    def place(self) -> None:
        """Move to the device, if that has not been done."""


class CacheKey(NamedTuple):
    cache: Literal["public", "private", "generated"]
    """Which of a runner's caches it is in."""
    key: str


@dataclass(frozen=True, eq=False)
class Task(ABC, Generic[P, R]):
    """Gives one reading, of type R, for each of its parts."""

    parts: tuple[P, ...]
    needs_gpu: ClassVar[bool] = False

    def only(self, parts: tuple[P, ...]) -> Self:
        return replace(self, parts=parts)

    @abstractmethod
    def load_models(self) -> Sequence[Placeable]:
        """Load every model that it needs."""

    def cache_key(self, part: P) -> CacheKey | None:
        """Say where a part's reading is cached, or None if it must not be."""
        return None

    @property
    def extras(self) -> frozenset[Extra]:
        """What a cached reading must hold besides its embedding."""
        return frozenset()

    @property
    def is_remote(self) -> bool:
        """Whether a service does its first part."""
        return False


@dataclass(frozen=True, eq=False)
class CustomTask(Task[P, R], ABC):
    """A task that calls its own models, and so needs none of the stages that pictures go through."""

    @abstractmethod
    def perform(self, stop: threading.Event) -> Iterator[Sequence[R]]:
        """Give a reading for each part, in batches.

        Args:
            stop: is set when nobody wants the rest. Long work should look at it between steps.
        """


@dataclass(frozen=True, eq=False)
class Texts(CustomTask[str, TextReading]):
    model: ModelInfo
    built_in: bool = False
    """Our own texts may be cached for everyone."""

    def load_models(self) -> Sequence[Placeable]:
        return [registry.text_encoder(self.model.name)]

    def cache_key(self, part: str) -> CacheKey | None:
        if _any_is_an_object(self.model):
            return None
        return CacheKey("public" if self.built_in else "private", keys.text_key(part, self.model))

    def perform(self, stop: threading.Event) -> Iterator[Sequence[TextReading]]:
        encoder = registry.text_encoder(self.model.name)
        vectors = encoder.texts(self.parts)
        yield [
            TextReading(vector, encoder.cuts(text)) for text, vector in zip(self.parts, vectors, strict=True)
        ]


@dataclass(frozen=True, eq=False)
class StoredThumbnails(CustomTask[bytes, PictureReading]):
    """Embeds a result's thumbnails, where nothing else of its pictures is left.

    They are read where texts are, so they cost none of a visitor's GPU quota.
    """

    model: ModelInfo

    def load_models(self) -> Sequence[Placeable]:
        return [registry.text_encoder(self.model.name)]

    def perform(self, stop: threading.Event) -> Iterator[Sequence[PictureReading]]:
        encoder = registry.text_encoder(self.model.name)
        for start in range(0, len(self.parts), encoder.batch_size):
            batch = self.parts[start : start + encoder.batch_size]
            pictures = [Image.open(io.BytesIO(data)).convert("RGB") for data in batch]
            yield [PictureReading((embedding.vector,)) for embedding in encoder.images(pictures)]


def _any_is_an_object(*models: ModelInfo) -> bool:
    """An object can change between two jobs, and nothing would show it, so its readings are never cached."""
    return any(model.is_object for model in models)


@dataclass(frozen=True, eq=False)
class PictureTask(Task[P, ImageReading], ABC):
    """A task whose pictures are prepared and embedded by the executor's stages."""

    measure: ReadOptions
    needs_gpu: ClassVar[bool] = True

    @property
    def extras(self) -> frozenset[Extra]:
        return self.measure.extras

    @property
    @abstractmethod
    def needs_checker(self) -> bool:
        """Whether our own safety checker must see its pictures."""

    def load_models(self) -> Sequence[Placeable]:
        faces.asked_for(self.extras)
        models: list[Placeable] = [registry.same_encoder(info) for info in self.measure.encoders]
        if "bodies" in self.extras:
            models.append(registry.detector())
        if self.needs_checker:
            models.append(registry.safety_checker())
        return models


@dataclass(frozen=True, eq=False)
class Files(PictureTask[Entry]):
    whole: bool = False
    """If any part is not cached, read them all, so that each is always in the same batch."""
    safety: bool = False
    """For pictures that a service drew."""

    @property
    def needs_checker(self) -> bool:
        return self.safety

    def cache_key(self, part: Entry) -> CacheKey | None:
        if self.safety or _any_is_an_object(*self.measure.encoders):
            return None
        return CacheKey("private", keys.file_key(part.digest, self.measure.encoders))


@dataclass(frozen=True, eq=False)
class Drawing(PictureTask[ImageRequest]):
    generation: Generation
    safety: bool = False
    watched: bool = True
    """Someone is waiting to see the first picture."""
    folder: Path | None = None
    """Where a service's pictures are kept, by seed. Those that are there already are not asked for."""

    @property
    def needs_checker(self) -> bool:
        return self.safety and not registry.generator(self.generation.model.name).abilities.screened

    @property
    def effort(self) -> float:
        return mean_effort(self.parts)

    @property
    def is_remote(self) -> bool:
        return self.generation.provider is not None

    def load_models(self) -> Sequence[Placeable]:
        # Last, since it is the one that can make do with the memory that is left.
        return [*super().load_models(), registry.generator(self.generation.model.name)]

    def cache_key(self, part: ImageRequest) -> CacheKey | None:
        if "original" in self.extras or _any_is_an_object(*self.measure.encoders, self.generation.model):
            return None
        key = keys.drawing_key(part, self.generation, self.measure.encoders, self.safety)
        return CacheKey("generated", key)


AnyTask = Task[Any, Any]
AnyPictureTask = Files | Drawing


def first_parts(tasks: Sequence[AnyTask], count: int) -> list[AnyTask]:
    """The tasks, cut off after this many parts."""
    cut = []
    for task in tasks:
        if parts := task.parts[:count]:
            cut.append(task.only(parts))
            count -= len(parts)
    return cut


def after_parts(tasks: Sequence[AnyTask], count: int) -> list[AnyTask]:
    """What `first_parts` leaves."""
    rest = []
    for task in tasks:
        if parts := task.parts[count:]:
            rest.append(task.only(parts))
        count = max(0, count - len(task.parts))
    return rest


@dataclass(frozen=True)
class Timing:
    """How many pictures were timed while they were drawn and while they were read, and the seconds of each."""

    drawn: int = 0
    drawing: float = 0.0
    read: int = 0
    reading: float = 0.0


@dataclass(frozen=True)
class Batch:
    """Some readings, in order. An empty batch only shows that the work goes on."""

    readings: list[Reading]
    timing: Timing | None = None
    """Comes with the last of the pictures that were drawn, or opened, together."""
