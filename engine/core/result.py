"""A result is its settings and items. Its summary and notes are always computed from those."""

import time
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import TypeAdapter

from ..stats.spectrum import Vectors
from .phrases import format_duration
from .pictures import Thumbnails
from .schema import Data, Note, Settings, State

S = TypeVar("S", bound=Settings)
I = TypeVar("I", bound=Data)  # noqa: E741
T = TypeVar("T")
M = TypeVar("M", bound=Data)


@dataclass(frozen=True)
class Schema(Generic[S, I, M]):
    """One kind of result: its name in files and links, its types, and how it is summed up."""

    kind: str
    settings: type[S]
    item: TypeAdapter[I]
    summarise: Callable[[S, Sequence[I]], tuple[M, list[Note]]]
    recompute: Callable[[S, I], I] | None = None
    """Sets the fields of a stored item that follow from its others."""
    reconcile: Callable[[S, Sequence[I]], Sequence[I]] | None = None
    """Sets the fields of each item that follow from the other items."""

    def build(self, settings: S, items: Sequence[I]) -> "Result[S, I, M]":
        items = self.reconcile(settings, items) if self.reconcile else items
        summary, notes = self.summarise(settings, items)
        return Result(self, settings, tuple(items), summary, tuple(notes))

    def validate(self, settings: object, items: Iterable[object]) -> "Result[S, I, M]":
        """A result from data that cannot be trusted."""
        valid = self.settings.model_validate(settings)
        checked = [self.item.validate_python(item) for item in items]
        if self.recompute:
            checked = [self.recompute(valid, item) for item in checked]
        return self.build(valid, checked)


class Embeddings(NamedTuple):
    """Of one whole picture."""

    by_encoder: Vectors | None
    by_reader: Vectors


@dataclass(frozen=True)
class Result(Generic[S, I, M]):
    schema: Schema[S, I, M] = field(repr=False)
    settings: S
    items: tuple[I, ...]
    summary: M
    notes: tuple[Note, ...]
    embeddings: Mapping[int, Embeddings] = field(default_factory=dict, compare=False, repr=False)
    """Of its items' pictures, for further questions. They are never stored."""

    @property
    def kind(self) -> str:
        return self.schema.kind

    def changed(self, items: Sequence[I] | None = None, **settings: object) -> "Result[S, I, M]":
        built = self.schema.build(self.settings.changed(**settings), self.items if items is None else items)
        return replace(built, embeddings=self.embeddings)


AnyResult = Result[Any, Any, Any]
"""For code that serves every feature alike."""


@dataclass(frozen=True)
class Outcome:
    result: AnyResult
    pictures: Thumbnails = field(default_factory=dict)
    folder: Path | None = None
    """Where it was saved, or opened from."""


@dataclass(frozen=True)
class Update:
    """One step of a job. The result is built only on demand, since a summary costs more than an item."""

    done: int
    total: int
    result: Callable[[State], AnyResult]
    pictures: Thumbnails = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)
    """To be saved beside the result, by their paths from there."""
    ends_at: float | None = None
    """When the job is expected to end, by `time.monotonic`."""

    def amended(self, amend: Callable[[AnyResult], AnyResult]) -> "Update":
        """Give the same step, with each result that is asked of it passed through `amend`."""
        return replace(self, result=lambda state: amend(self.result(state)))

    def progress(self) -> str:
        """Say how far the job has come, and how long it will take from now."""
        left = self.ends_at - time.monotonic() if self.ends_at and self.done < self.total else 0
        return f"{self.done} of {self.total}" + (f", {format_duration(left)} left" if left > 0 else "")


Job = Generator[Update, None, None]


class Collector(Generic[T]):
    """Gathers a job's items, and makes the update for each step.

    Args:
        total: how many steps the job has.
        build: makes a result from the items so far, and the job's state. It is called only on demand.
    """

    def __init__(self, total: int, build: Callable[[list[T], State], AnyResult]) -> None:
        self.items: list[T] = []
        self._total, self._build = total, build

    @classmethod
    def of(cls, schema: Schema[Any, Any, Any], settings: Settings, total: int) -> "Collector[Any]":
        """Make one for a job whose settings are known before its first item."""
        return cls(total, lambda items, state: schema.build(settings.changed(state=state), items))

    def add(
        self, item: T, pictures: Thumbnails | None = None, files: Mapping[str, bytes] | None = None
    ) -> Update:
        self.items.append(item)
        return self.update(len(self.items), pictures, files)

    def update(
        self, done: int, pictures: Thumbnails | None = None, files: Mapping[str, bytes] | None = None
    ) -> Update:
        """Make the update after `done` steps. It keeps to the items that there are now."""
        count = len(self.items)
        return Update(
            done,
            self._total,
            lambda state: self._build(self.items[:count], state),
            pictures or {},
            files or {},
        )
