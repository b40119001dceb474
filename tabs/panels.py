"""One place on the page where a result is shown, and what each browser still needs to be sent."""

import itertools
import threading
import time
from collections.abc import Mapping
from typing import Any

from engine.errors import DepictedError
from engine.report.render import data_uri, document
from engine.results.result import Result
from tabs.runs import Run

Edit = tuple[str, list[str | int], Any]
# A version from before a restart must not match one from after it.
_versions = itertools.count(int(time.time()) * 1000)


def edits(old: Any, new: Any, path: tuple[str | int, ...] = ()) -> list[Edit]:
    """What turns one document into the next. A list that only grew sends its new end alone."""
    if old == new:
        return []
    if isinstance(old, dict) and isinstance(new, dict):
        found: list[Edit] = [("delete", [*path, key], None) for key in old if key not in new]
        for key, value in new.items():
            found += edits(old[key], value, (*path, key)) if key in old else [("set", [*path, key], value)]
        return found
    if isinstance(old, list) and isinstance(new, list):
        if new[: len(old)] == old:
            return [("append", list(path), new[len(old) :])]
        if len(old) == len(new) and isinstance(old[0], dict):
            return [
                edit
                for index, pair in enumerate(zip(old, new, strict=True))
                for edit in edits(*pair, (*path, index))
            ]
    return [("set", list(path), new)]


class Panel:
    """The result on show stays until a new run has something to put in its place."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.run: Run | None = None
        self.result: Result | None = None
        self.pictures: Mapping[str, bytes] = {}
        self.files: Mapping[str, bytes] = {}
        self.example, self.problem, self.epoch = False, "", 0
        self.source: object = None
        self.doc: dict[str, Any] | None = None
        self.next_drawing = 0.0
        self.sent: tuple[int, dict[str, Any]] = (0, {})

    def begin(self, run: Run | None) -> None:
        with self.lock:
            self.stop()
            self.run, self.problem, self.next_drawing = run, "", 0.0

    def stop(self) -> None:
        if run := self.run:
            run.stop.set()

    def show(self, result: Result, pictures: Mapping[str, bytes], example: bool = False) -> None:
        with self.lock:
            self.begin(None)
            self._adopt(pictures, {})
            self.result, self.example = result, example

    def _adopt(self, pictures: Mapping[str, bytes], files: Mapping[str, bytes]) -> None:
        if pictures is not self.pictures:
            self.pictures, self.files, self.example, self.epoch = pictures, files, False, next(_versions)

    def finished(self) -> Result:
        with self.lock:
            self._collect()
            if self.run or not self.result:
                raise DepictedError("There is no finished result here yet; let the run end, or stop it.")
            return self.result

    def _collect(self) -> None:
        if (run := self.run) and not run.busy:
            if run.result:
                self._adopt(run.pictures, run.files)
            self.result, self.problem, self.run = run.result or self.result, run.problem, None

    def _state(self) -> dict[str, Any]:
        self._collect()
        run = self.run
        last = run.last if run else None
        if run and last:
            if last is not self.source and time.monotonic() >= self.next_drawing:
                self._adopt(run.pictures, run.files)
                live = last.result("live")
                self.source, self.doc = last, document(live)
                # Other kinds resample for their intervals, which is done at most once a second.
                self.next_drawing = time.monotonic() + (0.3 if live.kind == "spectrum" else 1)
        elif self.result is not self.source and not (run and run.pictures is self.pictures):
            self.source, self.doc = self.result, document(self.result) if self.result else None
        return {
            "doc": self.doc,
            "busy": bool(run),
            "stale": bool(run and run.pictures is not self.pictures),
            "status": run.status() if run else "",
            "progress": last.done / last.total if last and last.total else None,
            "problem": self.problem,
            "example": self.example,
            "tools": self._tools(self.result) if self.result and not run else None,
        }

    def _tools(self, result: Result) -> dict[str, Any]:
        settings, spectrum = result.settings, result.kind == "spectrum"
        # With no encoder that reads text, the gate never ran.
        gated = spectrum and (settings.gate_encoder or not settings.midpoint)
        return {
            "again": settings.from_link,
            "review": spectrum and not settings.from_link,
            "keep": settings.keep_unclear if gated else None,
            "occupation": (settings.labour.occupation if settings.labour else "")
            if spectrum and settings.gendered
            else None,
            "files": list(self.files),
        }

    def news(self, have: Mapping[str, int]) -> dict[str, Any] | None:
        """What a browser that holds this version, and this many pictures, lacks."""
        with self.lock:
            state, (version, old) = self._state(), self.sent
            if state != old:
                self.sent = (next(_versions), state)
            known = have.get("pictures", 0) if have.get("epoch") == self.epoch else 0
            pictures = {key: data_uri(data) for key, data in list(self.pictures.items())[known:]}
            if have.get("version") == self.sent[0] and not pictures:
                return None
            body = (
                {"edits": edits(old, state)} if old and have.get("version") == version else {"state": state}
            )
            return {"version": self.sent[0], "epoch": self.epoch, "pictures": pictures, **body}
