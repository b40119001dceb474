"""A job running in its own thread, so that it outlives a dropped connection."""

import contextvars
import functools
import logging
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any

from engine import api
from engine.errors import DepictedError, explain
from engine.jobs.backend import Backend, Job, Update
from engine.jobs.suite.folder import finished_studies
from engine.results.result import Result
from engine.results.store import Shelf
from tabs import gpu
from tabs.host import MODEL_OPTIONS, about, host
from tabs.line import Line, Stopped


@functools.cache
def line() -> Line:
    return Line(host().queue)


def backend(private: Shelf, stop: threading.Event, tell: Callable[[int], None], *keep: str) -> Backend:
    return Backend(
        public=host().store,
        private=private,
        generated=host().store,
        perform=gpu.perform,
        turn=lambda: line().turn(stop, tell),
        limits=host().limits,
        keep=frozenset(keep),
        safety=True,
        studies=tuple(study.readings for study in finished_studies().values()),
    )


def start(job: str, options: Mapping[str, Any], chosen: Backend) -> Job:
    """A job on the host's own models, also where the options name none."""
    models = {name: None for name in MODEL_OPTIONS if name in api.JOBS[job][0].model_fields}
    return api.start(job, host().offered({**models, **options}), chosen)


def sentence_for(error: Exception) -> str:
    """What a visitor may be told. The server's paths and tracebacks stay in its log."""
    if isinstance(error, DepictedError):
        return str(error)
    logging.getLogger("depicted").error("A request failed", exc_info=error)
    if isinstance(error, OSError):
        return explain(OSError(error.errno, error.strerror))
    return "Something went wrong on the server; what was done is kept, and you can try again."


class Run:
    def __init__(self, start: Callable[[Backend], Job], private: Shelf) -> None:
        self.stop, self.busy = threading.Event(), True
        self.last: Update | None = None
        self.result: Result | None = None
        self.pictures: dict[str, bytes] = {}
        self.files: dict[str, bytes] = {}
        self.problem = ""
        self.ahead, self.first = 0, (0.0, 0)
        chosen = backend(private, self.stop, lambda ahead: setattr(self, "ahead", ahead), "thumbnail")
        # ZeroGPU finds whose quota to use in the request's context.
        threading.Thread(
            target=contextvars.copy_context().run, args=(self._work, start, chosen), daemon=True
        ).start()

    def _work(self, start: Callable[[Backend], Job], chosen: Backend) -> None:
        finished = False
        try:
            with closing(start(chosen)) as updates:
                for update in updates:
                    self.pictures.update(update.pictures)
                    self.files.update(update.files)
                    self.first = self.first if self.last else (time.monotonic(), update.done)
                    self.last = update
                    if self.stop.is_set() and update.done < update.total:
                        raise Stopped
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

    def status(self) -> str:
        if self.stop.is_set():
            return "Stopping…"
        if self.ahead:
            return f"You are number {self.ahead} in the queue."
        if not (last := self.last):
            return "Starting. The first run also loads the models, which can take a minute."
        made = last.done - self.first[1]
        left = (
            f", {about((time.monotonic() - self.first[0]) / made * (last.total - last.done))} left"
            if made > 1 and last.done < last.total
            else ""
        )
        return f"{last.done} of {last.total}{left}"
