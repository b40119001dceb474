"""One place on the page where a result is shown, and what each browser still needs to be sent."""

import itertools
import threading
import time
from collections.abc import Mapping
from typing import Any

from engine.core.pictures import Thumbnails
from engine.core.result import AnyResult, Outcome
from engine.errors import DepictedError
from engine.features import feature_of
from engine.formats.html import data_uris, document
from tabs.live.runs import Offer, Run

Patch = tuple[str, list[str | int], Any]
# A version from before a restart must not match one from after it.
_versions = itertools.count(int(time.time()) * 1000)


def patches(old: Any, new: Any, path: tuple[str | int, ...] = ()) -> list[Patch]:
    """What turns one document into the next. A list that only grew sends its new end alone."""
    if old == new:
        return []
    if isinstance(old, dict) and isinstance(new, dict):
        found: list[Patch] = [("delete", [*path, key], None) for key in old if key not in new]
        for key, value in new.items():
            found += patches(old[key], value, (*path, key)) if key in old else [("set", [*path, key], value)]
        return found
    if isinstance(old, list) and isinstance(new, list):
        if new[: len(old)] == old:
            return [("append", list(path), new[len(old) :])]
        if len(old) == len(new) and isinstance(old[0], dict):
            return [
                patch
                for index, pair in enumerate(zip(old, new, strict=True))
                for patch in patches(*pair, (*path, index))
            ]
    return [("set", list(path), new)]


class Panel:
    """The result on show stays until a new run has something to put in its place."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.run: Run | None = None
        self.result: AnyResult | None = None
        self.pictures: Thumbnails = {}
        self.files: Mapping[str, bytes] = {}
        self.example, self.problem, self.epoch = False, "", 0
        self.offer: Offer | None = None
        self.source: object = None
        self.doc: dict[str, Any] | None = None
        self.next_drawing = 0.0
        self.sent: tuple[int, dict[str, Any]] = (0, {})

    def begin(self, run: Run | None) -> None:
        with self.lock:
            self.stop()
            self.run, self.next_drawing = run, 0.0
            self.report("")
        if run:
            run.begin()

    def report(self, problem: str, offer: Offer | None = None) -> None:
        self.problem, self.offer = problem, offer

    def stop(self) -> None:
        if run := self.run:
            run.stop.set()

    def show(self, outcome: Outcome, example: bool = False) -> None:
        with self.lock:
            self.begin(None)
            self._adopt(outcome.pictures, {})
            self.result, self.example = outcome.result, example

    def _adopt(self, pictures: Thumbnails, files: Mapping[str, bytes]) -> None:
        if pictures is not self.pictures:
            self.pictures, self.files, self.example, self.epoch = pictures, files, False, next(_versions)

    def finished(self) -> AnyResult:
        with self.lock:
            self._collect()
            if self.run or not self.result:
                raise DepictedError("There is no finished result here yet; let the run end, or stop it.")
            return self.result

    def _collect(self) -> None:
        if (run := self.run) and not run.busy:
            if run.result:
                self._adopt(run.pictures, run.files)
            self.result, self.run = run.result or self.result, None
            self.report(run.problem, run.offer)

    def _state(self) -> dict[str, Any]:
        self._collect()
        run = self.run
        last = run.last if run else None
        if run and last:
            if last is not self.source and time.monotonic() >= self.next_drawing:
                self._adopt(run.pictures, run.files)
                started = time.monotonic()
                self.source, self.doc = last, document(last.result("live"))
                # Some summaries resample for their intervals, and must not take the models' cores.
                spent = time.monotonic() - started
                self.next_drawing = time.monotonic() + min(max(0.3, 20 * spent), 1)
        elif self.result is not self.source and not (run and run.pictures is self.pictures):
            self.source, self.doc = self.result, document(self.result) if self.result else None
        return {
            "doc": self.doc,
            "busy": bool(run),
            "stale": bool(run and run.pictures is not self.pictures),
            "status": run.status() if run else "",
            "progress": last.done / last.total if last and last.total else None,
            "problem": self.problem,
            "offer": self.offer.label if self.offer else None,
            "example": self.example,
            "tools": self._tools(self.result) if self.result and not run else None,
        }

    def _tools(self, result: AnyResult) -> dict[str, Any]:
        editor = feature_of(result).editor
        return {
            "again": result.settings.from_link,
            "controls": dict(editor.controls(result)) if editor else {},
            "files": list(self.files),
        }

    def news(self, have: Mapping[str, int]) -> dict[str, Any] | None:
        """What a browser that holds this version, and this many pictures, lacks."""
        with self.lock:
            state, (version, old) = self._state(), self.sent
            if state != old:
                self.sent = (next(_versions), state)
            known = have.get("pictures", 0) if have.get("epoch") == self.epoch else 0
            pictures = data_uris(dict(list(self.pictures.items())[known:]))
            if have.get("version") == self.sent[0] and not pictures:
                return None
            body = (
                {"edits": patches(old, state)} if old and have.get("version") == version else {"state": state}
            )
            return {"version": self.sent[0], "epoch": self.epoch, "pictures": pictures, **body}
