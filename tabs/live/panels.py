"""One place on the page where results are shown."""

import hashlib
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.core.pictures import Thumbnails
from engine.core.result import Outcome
from engine.errors import DepictedError
from engine.features import feature_of
from engine.formats.html import document
from tabs.live.feed import Feed, versions
from tabs.live.history import History, HistoryEntry
from tabs.live.layout import NextStep
from tabs.live.messages import note_in_page_words
from tabs.live.runs import Run

FIRST_EXAMPLE = "example"
RESET_FORM = "Reset the form to this result"


@dataclass(frozen=True)
class RenderedView:
    """A document and its pictures, which are taken from one result at one moment."""

    of: object = None
    id: str | None = None
    doc: dict[str, Any] | None = None
    pictures: Thumbnails = field(default_factory=dict)
    fresh_until: float = 0


class ResultPanel:
    """The result on show stays until a new run has something to put in its place, and then stays in the history."""

    def __init__(
        self,
        example: HistoryEntry | None = None,
        offers: Callable[[HistoryEntry], Iterable[NextStep]] = lambda kept: (),
    ) -> None:
        self._offers_for = offers
        self._offers: tuple[HistoryEntry | None, list[NextStep]] = None, []
        self.lock = threading.RLock()
        self.history = History()
        self.current: str | None = None
        self.run: Run | None = None
        self.problem = ""
        self.offer: Run | None = None
        self._candidate: Run | None = None
        """A run that replaces the present one once its request is found to be sound."""
        self._ending: list[Run] = []
        self._last_stopped: Run | None = None
        self._source: str | None = None
        self._opened = 0
        """Changes when the form should be filled in from the result."""
        self.agreed: dict[str, Any] = {}
        """The values that the form was last given, or last ran with. What differs from them is a draft."""
        self.drafts: list[tuple[str, Any]] = []
        """The values that the form kept in place of the result's, as the visitor has not run them yet."""
        self.given_up: list[tuple[str, Any]] = []
        self.about_drafts = ""
        self._drawn, self._feed = RenderedView(), Feed()
        if example:
            self.history.put(example)
            self.current = example.id

    def begin(self, run: Run) -> None:
        with self.lock:
            self._collect()
            self._drop_candidate()
            self.report("")
            self.drafts = []
            if self.run:
                self._candidate = run
            else:
                self.run = run
        run.begin(self._accept)

    def _accept(self, run: Run) -> None:
        with self.lock:
            if run is self._candidate:
                self._retire()
                self.run, self._candidate = run, None

    def _drop_candidate(self) -> None:
        if self._candidate:
            self._candidate.stop.set()
        self._candidate = None

    def _retire(self) -> None:
        """Stop the run without waiting for it. What it has made joins the history when it ends."""
        if run := self.run:
            run.stop.set()
            self._ending.append(run)
            if run.last or run.kept:
                self._last_stopped = run
                self._note_form(run)
        self.run = None

    def _note_form(self, run: Run) -> None:
        if run.is_as_typed:
            self.agreed |= run.form

    def stop(self) -> None:
        with self.lock:
            self._collect()
            self._drop_candidate()
            if self.run and self.run.last:
                self.run.stop.set()
            else:
                # A model that is loading cannot be interrupted, and the visitor need not wait for it.
                self._retire()

    def report(self, problem: str, offer: Run | None = None) -> None:
        self.problem, self.offer = problem, offer

    def take_offer(self) -> Run | None:
        with self.lock:
            offer, self.offer = self.offer, None
            self.fill_form()
            return offer

    def show(self, kept: HistoryEntry) -> None:
        with self.lock:
            self._collect()
            self._drop_candidate()
            self._retire()
            self._select(kept)
            self.report("")
            self.fill_form()

    def fill_form(self) -> None:
        """Have the browser ask for the form of the result on show."""
        self._opened, self.drafts = next(versions), []

    def _give_up_drafts(self) -> None:
        self.given_up = self.drafts
        self.fill_form()

    def show_example(self, name: str, outcome: Outcome) -> None:
        """Show a saved example. An example is in the history only once, with whatever the visitor has done to it."""
        key = hashlib.sha256(name.encode()).hexdigest()[:12]
        with self.lock:
            opened = (
                kept for kept in self.history.entries.values() if kept.id == key or kept.outcome is outcome
            )
            self.show(next(opened, HistoryEntry(outcome, key, is_example=True)))

    def _select(self, kept: HistoryEntry) -> None:
        self.history.put(kept)
        self.current, self._last_stopped = kept.id, None

    def restore(self, kept: HistoryEntry, was_shown: bool) -> None:
        with self.lock:
            if was_shown and kept.source == self._source and self.current in (None, FIRST_EXAMPLE):
                self.current = kept.id
            self.history.put(kept, self.current)

    def follow(self, source: str | None) -> None:
        """Show only what was made from this result of the source panel."""
        with self.lock:
            self._collect()
            if source == self._source:
                return
            self._source = source
            if self.run and self.run.source != source:
                self._drop_candidate()
                self._retire()
            shown = self.history.entries.get(self.current or "")
            if not shown or shown.source != source:
                self.current = self.history.latest_from(source)
            self._last_stopped = None
            if not self.run:
                self.report("")

    def shown(self) -> HistoryEntry | None:
        with self.lock:
            self._collect()
            return self.history.entries.get(self.current or "")

    def holds(self, kept: HistoryEntry) -> bool:
        """Whether this result is in the history, unchanged."""
        found = self.history.entries.get(kept.id)
        return found is not None and found.result is kept.result and found.name == kept.name

    def shown_family(self) -> str | None:
        with self.lock:
            shown = self.shown()
            if self.run and self.run.last:
                return self.run.grown_from or self.run.id
            return shown.family if shown else None

    def offers(self) -> list[NextStep]:
        """The buttons under the result on show."""
        with self.lock:
            shown = self.shown()
            if shown is not self._offers[0]:
                self._offers = shown, list(self._offers_for(shown)) if shown else []
            reset = NextStep(RESET_FORM, lambda visit: self._give_up_drafts())
            return [*self._offers[1], reset] if self.drafts else self._offers[1]

    def needed_uploads(self) -> set[Path]:
        with self.lock:
            shown = self.shown()
            if not shown or not any(offer.needs_uploads for offer in self.offers()):
                return set()
            return {entry.path for entries in shown.uploads.values() for entry in entries}

    def finished(self, key: str | None = None) -> HistoryEntry:
        """The result with this id, or else the one on show."""
        with self.lock:
            shown = self.shown()
            if key:
                return self.history[key]
            if self.run or not shown:
                raise DepictedError("There is no finished result here yet; let the run end, or stop it.")
            return shown

    def _collect(self) -> None:
        for ended in [run for run in self._ending if not run.busy]:
            self._ending.remove(ended)
            if ended.kept and ended is self._last_stopped:
                self._select(ended.kept)
            elif ended.kept:
                self.history.put(ended.kept, self.current)
        if (refused := self._candidate) and not refused.busy:
            self._candidate = None
            self.report(refused.problem, refused.offer)
        if (run := self.run) and not run.busy:
            if run.kept:
                self._select(run.kept)
                self._note_form(run)
            self.run, self._candidate = self._candidate, None
            if run.problem:
                self.report(run.problem, run.offer)

    def _draw(self, shown: HistoryEntry | None) -> RenderedView:
        run, drawn = self.run, self._drawn
        if run and (last := run.last):
            if drawn.id == run.id and (last is drawn.of or time.monotonic() < drawn.fresh_until):
                return drawn
            started = time.monotonic()
            doc = document(run.result(last, "live"), note_in_page_words)
            # Some summaries resample for their intervals, and must not take the models' cores.
            pause = min(max(0.3, 20 * (time.monotonic() - started)), 1)
            return RenderedView(last, run.id, doc, run.pictures, time.monotonic() + pause)
        if run and drawn.doc:
            return drawn
        if not shown:
            return RenderedView() if drawn.doc else drawn
        if shown is drawn.of:
            return drawn
        return RenderedView(
            shown,
            shown.id,
            document(shown.result, note_in_page_words, shown.outcome.pictures),
            shown.outcome.pictures,
        )

    def _state(self) -> dict[str, Any]:
        shown, run = self.shown(), self.run
        drawn = self._drawn = self._draw(shown)
        last = run.last if run else None
        kept = drawn.of if isinstance(drawn.of, HistoryEntry) else None
        notices = [kept.notice if kept else "", self.about_drafts if self.drafts else ""]
        return {
            "id": drawn.id,
            "doc": drawn.doc,
            "busy": bool(run),
            "unsettled": bool(self._ending),
            "stale": bool(run and run.id != drawn.id),
            "status": run.status() if run else "",
            "progress": last.done / last.total if last and last.total else None,
            "problem": self.problem,
            "offer": self.offer.label if self.offer else None,
            "example": bool(kept and kept.is_example),
            "notice": " ".join(filter(None, notices)),
            "tools": _tools(shown) if shown and not run else None,
            "offers": [] if run else [offer.label for offer in self.offers()],
            "history": self.history.listed(),
            "opened": self._opened,
        }

    def news(self, have: Mapping[str, int]) -> dict[str, Any] | None:
        with self.lock:
            state = self._state()
            return self._feed.news(state, self._drawn.pictures, have)


def _tools(kept: HistoryEntry) -> dict[str, Any]:
    editor = feature_of(kept.result).editor
    return {
        "again": kept.result.settings.from_link,
        "controls": dict(editor.controls(kept.result)) if editor else {},
        "files": list(kept.files),
    }
