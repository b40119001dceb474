"""A job running in its own thread, so that it outlives a dropped connection."""

import contextvars
import threading
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any

from engine.core.pictures import PictureId
from engine.core.result import AnyResult, Outcome, Update
from engine.core.schema import State
from engine.errors import DepictedError, Stopped
from engine.models import downloads, progress
from engine.models.tasks import AnyTask, Drawing, Texts
from tabs.hosting import quota, zerogpu
from tabs.live.history import HistoryEntry, new_id
from tabs.live.job_requests import JobRequest
from tabs.live.messages import in_page_words

FEWEST_UNASKED = 10
"""A run is cut down to what the quota covers, with no question, only if this many pictures remain."""
Amend = Callable[[Outcome], AnyResult]
"""Adds to a result what only the page knows, such as earlier corrections."""


class Run:
    def __init__(
        self,
        order: JobRequest,
        form: Mapping[str, Any] | None = None,
        source: str | None = None,
        amend: Amend = lambda outcome: outcome.result,
        on_done: Callable[[HistoryEntry], None] = lambda kept: None,
    ) -> None:
        self.on_done = on_done
        self.grown_from: str | None = None
        self.is_as_typed = True
        """Whether the page's form held `form` when the run began. A button under a result makes one up."""
        self.order, self.form, self.source, self.amend = order, form or {}, source, amend
        self.id, self.stop, self.busy = new_id(), threading.Event(), True
        self.last: Update | None = None
        self.kept: HistoryEntry | None = None
        self.pictures: dict[PictureId, bytes] = {}
        self.files: dict[str, bytes] = {}
        self.problem = self.notice = ""
        self.offer: Run | None = None
        """A smaller run, for when the quota refuses this one."""
        self.ahead = 0
        self.announcement = ""
        """What the run asks of a service."""
        self._task: AnyTask | None = None

    @property
    def label(self) -> str:
        return f"Run it with {self.order.options['n']} pictures"

    def begin(self, accepted: Callable[["Run"], None]) -> None:
        """Start the run. `accepted` is called once the request has passed its checks."""
        # ZeroGPU finds whose quota to use in the request's context.
        context = contextvars.copy_context()
        threading.Thread(target=context.run, args=(self._work, lambda: accepted(self)), daemon=True).start()

    def result(self, update: Update, state: State) -> AnyResult:
        return self.amend(Outcome(update.result(state), self.pictures))

    def _told(self, ahead: int) -> None:
        self.ahead = ahead

    def _note(self, task: AnyTask) -> None:
        self._task = task

    def _work(self, accepted: Callable[[], None]) -> None:
        state: State = "stopped"
        try:
            self._follow(accepted)
            state = "done"
        except Stopped:
            pass
        except Exception as error:
            self.problem = in_page_words(error)
        try:
            if self.last and (result := self.result(self.last, state)).items:
                outcome = Outcome(result, self.pictures)
                self.kept = HistoryEntry(
                    outcome,
                    self.id,
                    self.files,
                    self.form,
                    self.source,
                    notice=self.notice,
                    uploads=self.order.uploads,
                    grown_from=self.grown_from,
                )
                if state == "done":
                    self.on_done(self.kept)
        except Exception as error:
            self.problem = in_page_words(error)
        self.busy = False

    def _follow(self, accepted: Callable[[], None]) -> None:
        def announce(sentence: str) -> None:
            self.announcement = sentence
            accepted()

        runner = self.order.runner(
            self.stop.is_set, self._told, accepted, ["thumbnail"], announce, self._note
        )
        try:
            with closing(self.order.start(runner)) as updates:
                for update in updates:
                    if not self.last:
                        accepted()
                    self.take(update)
                    if self.stop.is_set() and update.done < update.total:
                        raise Stopped
        except quota.OverQuota as refusal:
            count = self.order.count_that_fits(refusal, runner)
            if count and count >= FEWEST_UNASKED and self.source and not self.notice:
                # A run that follows from another has no count of the visitor's choosing.
                self.notice = f"Your GPU quota covered {count} of the {self.order.options['n']} pictures, so only those were drawn again."
                self.order, self.last = self.order.with_count(count), None
                return self._follow(accepted)
            if count:
                form = {**self.form, "n": str(count)} if self.form else {}
                self.offer = Run(self.order.with_count(count), form, self.source, self.amend)
                self.offer.grown_from = self.grown_from
            raise DepictedError(refusal.advice(count)) from refusal

    def take(self, update: Update) -> None:
        self.pictures.update(update.pictures)
        self.files.update(update.files)
        self.last = update

    def status(self) -> str:
        if self.stop.is_set():
            return "Stopping…"
        if self.ahead:
            return f"You are number {self.ahead} in the queue."
        if steps := progress.running:
            return f"{self.last.progress()}. {steps}" if self.last else str(steps)
        if not (last := self.last):
            if self.announcement:
                return f"{self.announcement} Waiting for the first picture."
            if download := downloads.running:
                return str(download)
            if zerogpu.is_active():
                return "Starting. This may include a wait for a free GPU."
            if isinstance(self._task, Texts):
                return "Reading the words that pictures are held against. The first time, this can take a minute."
            if isinstance(self._task, Drawing):
                return "Drawing the first picture."
            return "Starting. The first run also loads the models, which can take a minute."
        return last.progress()
