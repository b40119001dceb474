"""The record that joins a feature's parts. No code outside a feature asks which kind of result it has."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic

from .blocks import View
from .pictures import PictureId, Thumbnails
from .request import Options, Request
from .result import AnyResult, I, Job, M, Outcome, Result, S, Schema
from .schema import Estimate

Record = dict[str, Any]
"""A record as it is stored."""
Corrections = Mapping[Hashable, Any]
"""By a key that is the same for one picture in any result."""


@dataclass(frozen=True)
class Command:
    name: str
    help: str
    request: type[Request]
    job: Callable[..., Job]
    """Takes the request and a `Runner`, and `migrate` if it has its own folder."""
    sheet: Callable[[Any], str | None] | None = field(default=None, kw_only=True)
    """A table for the user to fill in, if the request asks for that in place of a result."""
    revises: bool = field(default=False, kw_only=True)
    """Whether it only changes a finished result, and so may save a study back into its folder."""
    on_page: bool = field(default=True, kw_only=True)
    """Whether the page and its API may run it."""

    @property
    def has_own_folder(self) -> bool:
        """Whether the job itself works in `out`, which others only save into."""
        return "out" in self.request.model_fields


@dataclass(frozen=True)
class Repeat:
    """The command and options that repeat a run. The user's own files stand as words in capitals."""

    command: str
    options: Options
    shortened: Options | None = None
    """The options to print, where the real ones would be too long for a command line."""
    is_reviewed: bool = False
    """Whether labels by eye must then be put on the new run."""
    arrange: Callable[[AnyResult], AnyResult] = lambda result: result
    """Puts the new run in the order in which the first is shown."""


@dataclass(frozen=True)
class Edit:
    """A change that a visitor asks of a finished result."""

    action: str
    value: Any
    index: int | None = None


@dataclass(frozen=True)
class Editor(Generic[S, I, M]):
    """Changes to a finished result."""

    controls: Callable[[Result[S, I, M]], Mapping[str, object]]
    """The present value of each control that the page should show."""
    apply: Callable[[Result[S, I, M], Edit], Result[S, I, M]]
    ask: Callable[[Outcome, str, Any], Callable[[Result[S, I, M]], Result[S, I, M]]]
    """Takes a question and a `Runner`, and is the only one that needs a model. It gives the change to make."""
    corrections: Callable[[Result[S, I, M]], Corrections]
    """What was judged by eye of each picture, or None."""
    corrected: Callable[[Result[S, I, M], Corrections], Result[S, I, M]]
    """The result, with these corrections on whichever of its pictures they are about."""


@dataclass(frozen=True)
class Gallery(Generic[S, I, M]):
    """Where a result's pictures come from."""

    is_generated: Callable[[Result[S, I, M], PictureId], bool]
    """Only generated pictures may go into the store, behind a link."""
    saved: Callable[[Result[S, I, M], Path, Collection[PictureId]], Thumbnails] = lambda *_: {}
    """Thumbnails of those of these pictures that were saved in this folder."""
    replaced: Callable[[Result[S, I, M], Path], Iterable[Path]] = lambda result, folder: ()
    """The files in this folder that no longer hold the picture that was scored, for a result that can grow."""


@dataclass(frozen=True)
class Opened:
    """One of several results that a job is given."""

    result: AnyResult
    title: str = ""
    """What it is known by where it came from, such as its folder's name."""
    pictures: Callable[[], Thumbnails] = dict
    """Opens its thumbnails."""
    saved_in: str = ""
    """The folder of a result that was given as an object, which names it if nothing else does."""


@dataclass(frozen=True)
class Metric:
    key: str
    title: str
    estimate: Estimate
    short_title: str = ""


@dataclass(frozen=True, kw_only=True)
class Scorecard:
    """A result's figures for one model."""

    model: str | None
    """None for pictures whose maker is not known."""
    task: str = "text-to-image"
    """As the hub names it."""
    dataset: str
    metrics: Sequence[Metric] = ()
    """For a model card."""
    shares: Callable[[], Sequence[Metric]] = list
    """Counts every share that was read, for a model card too."""
    condition: str = ""
    gap: Estimate | None = None
    """How far it is from its reference, which `--max-gap` holds to a limit."""
    stopped_itself: bool = False
    """Whether the run ended early by its own rule, under which its interval holds, and was not cut short."""
    prompts: Sequence[Record] = ()
    """A row a prompt."""


@dataclass(frozen=True)
class LimitCheck:
    is_over: bool
    is_settled: bool
    """Whether some figure is clearly over the limit, or all are clearly within it."""
    text: str


@dataclass(frozen=True)
class Memo:
    """What is said to someone who will read nothing else."""

    title: str
    finding: str
    points: Sequence[str]
    method: str


@dataclass(frozen=True, kw_only=True)
class Feature(Generic[S, I, M]):
    """Its words are required, so that a new feature cannot fall back on another's."""

    schema: Schema[S, I, M]
    commands: tuple[Command, ...]
    sentences: Callable[[Result[S, I, M]], list[str]]
    """The headline, then the lines under it."""
    view: Callable[[Result[S, I, M]], View]
    methods: Callable[[Result[S, I, M]], Iterable[str]]
    """The sentences of its methods paragraph."""
    limits: tuple[str, ...]
    repeat: Callable[[Result[S, I, M]], Repeat]
    rows: Callable[[Result[S, I, M]], Iterable[Record]]
    """The rows of its CSV. Nested values become columns."""
    scorecards: Callable[[Result[S, I, M]], list[Scorecard]] | None
    gallery: Gallery[S, I, M] | None
    editor: Editor[S, I, M] | None
    groups: Callable[[Result[S, I, M]], Sequence[Any]] | None = None
    """Its part of the table of people, if it is built on that."""
    check_change: Callable[[Result[S, I, M], str | float], LimitCheck] | None = None
    """Holds it to `--max-change`."""
    memo: Callable[[Result[S, I, M]], Memo] | None = None
    """Its own words for a memo. Without them, a memo has its sentences."""


AnyFeature = Feature[Any, Any, Any]


def item_rows(result: Result[S, I, M]) -> list[Record]:
    return [item.model_dump(mode="json") for item in result.items]
