"""A job running in its own thread, so that it outlives a dropped connection."""

import contextvars
import functools
import logging
import threading
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from engine import jobs
from engine.core.phrases import format_duration
from engine.core.pictures import PictureId
from engine.core.request import Options
from engine.core.result import AnyResult, Job, Update
from engine.errors import DepictedError, Stopped, explain
from engine.features import COMMANDS
from engine.models import downloads
from engine.models.cache import Cache
from engine.models.readings import Extra
from engine.models.runner import Runner
from engine.models.tasks import AnyTask, Batch
from tabs.hosting import quota, zerogpu
from tabs.hosting.host import host
from tabs.live.queue import ModelQueue


@functools.cache
def model_queue() -> ModelQueue:
    return ModelQueue(host().queue, side_by_side=zerogpu.is_active())


@dataclass(frozen=True)
class Order:
    """A job that a visitor asks for."""

    command: str
    options: Options
    private: Cache
    new_path: Callable[[], Path]

    def runner(self, stop: threading.Event, tell: Callable[[int], None], *keep: Extra) -> Runner:
        def perform(tasks: Sequence[AnyTask]) -> Generator[Batch, None, None]:
            with closing(host().perform(tasks)) as batches:
                for batch in batches:
                    if stop.is_set() and not batch.readings:
                        raise Stopped
                    yield batch

        return replace(
            host().runner(self.private),
            perform=perform,
            turn=lambda: model_queue().turn(stop, tell),
            keep=frozenset(keep),
        )

    def start(self, runner: Runner) -> Job:
        options = host().with_own_models(self.command, self.options)
        if COMMANDS[self.command].has_own_folder:
            options["out"] = self.new_path()
        return jobs.start(self.command, options, runner)

    def with_count(self, count: int) -> "Order":
        return replace(self, options={**self.options, "n": count})

    def count_that_fits(self, refusal: quota.OverQuota, runner: Runner) -> int | None:
        if refusal.left is None or "n" not in COMMANDS[self.command].request.model_fields:
            return None
        return quota.largest_count(
            lambda count, trial: self.with_count(count).start(trial), runner, refusal.left
        )


@dataclass(frozen=True)
class Offer:
    """A smaller run, for when the quota refuses the one that was asked for."""

    label: str
    order: Order


def sentence_for(error: Exception) -> str:
    """What a visitor may be told. The server's paths and tracebacks stay in its log."""
    if isinstance(error, DepictedError):
        return str(error)
    logging.getLogger("depicted").error("A request failed", exc_info=error)
    if isinstance(error, OSError):
        return explain(OSError(error.errno, error.strerror))
    return "Something went wrong on the server; what was done is kept, and you can try again."


@dataclass(frozen=True)
class _Mark:
    time: float
    done: int


class Run:
    def __init__(self, order: Order) -> None:
        self.order, self.stop, self.busy = order, threading.Event(), True
        self.last: Update | None = None
        self.result: AnyResult | None = None
        self.pictures: dict[PictureId, bytes] = {}
        self.files: dict[str, bytes] = {}
        self.problem = ""
        self.offer: Offer | None = None
        self.ahead = 0
        self._first = _Mark(0, 0)

    def begin(self) -> None:
        # ZeroGPU finds whose quota to use in the request's context.
        threading.Thread(target=contextvars.copy_context().run, args=(self._work,), daemon=True).start()

    def _told(self, ahead: int) -> None:
        self.ahead = ahead

    def _work(self) -> None:
        finished = False
        try:
            self._follow()
            finished = True
        except Stopped:
            pass
        except Exception as error:
            self.problem = sentence_for(error)
        try:
            self.result = self.last.result("done" if finished else "stopped") if self.last else None
        except Exception as error:
            self.problem = sentence_for(error)
        self.last, self.busy = None, False

    def _follow(self) -> None:
        runner = self.order.runner(self.stop, self._told, "thumbnail")
        try:
            with closing(self.order.start(runner)) as updates:
                for update in updates:
                    self.take(update)
                    if self.stop.is_set() and update.done < update.total:
                        raise Stopped
        except quota.OverQuota as refusal:
            if count := self.order.count_that_fits(refusal, runner):
                self.offer = Offer(f"Run it with {count} pictures", self.order.with_count(count))
            raise DepictedError(refusal.advice(count)) from refusal

    def take(self, update: Update) -> None:
        self.pictures.update(update.pictures)
        self.files.update(update.files)
        if not self.last:
            self._first = _Mark(time.monotonic(), update.done)
        self.last = update

    def status(self) -> str:
        if self.stop.is_set():
            return "Stopping…"
        if self.ahead:
            return f"You are number {self.ahead} in the queue."
        if not (last := self.last):
            if download := downloads.running:
                return str(download)
            if zerogpu.is_active():
                return "Starting. This may include a wait for a free GPU."
            return "Starting. The first run also loads the models, which can take a minute."
        made, seconds = last.done - self._first.done, time.monotonic() - self._first.time
        # Pictures come in batches, so the first moments say nothing of the pace.
        if made < 2 or seconds < 2 or last.done == last.total:
            return f"{last.done} of {last.total}"
        return (
            f"{last.done} of {last.total}, {format_duration(seconds / made * (last.total - last.done))} left"
        )
