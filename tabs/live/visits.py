"""What belongs to one visitor: their runs, results and uploads. It all goes when they do."""

import functools
import re
import secrets
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import Any

from engine.core.request import Options
from engine.core.result import AnyResult, Outcome
from engine.errors import DepictedError
from engine.features import feature_of
from engine.inputs.sets import (
    Entry,
    check_count,
    clean_name,
    distinct_names,
    files_beside,
    gather,
    is_caption,
)
from engine.models.cache import MemoryCache
from tabs.hosting.host import host
from tabs.hosting.scratch import random_name, scratch_folder
from tabs.live.history import HistoryEntry
from tabs.live.job_requests import JobRequest, model_queue
from tabs.live.layout import PANELS, ZONES
from tabs.live.panels import FIRST_EXAMPLE, ResultPanel
from tabs.live.runs import Run

# Seconds of silence before runs are stopped, and before the visit is forgotten. A locked phone is
# silent too, so these are generous; a page that says goodbye gets the time that a slow reload takes.
STOP_AFTER, FORGET_AFTER = 100, 600
STOP_AFTER_GOODBYE, FORGET_AFTER_GOODBYE = 30, 60
STOP_FOR_OTHERS = 5
"""After a goodbye, while someone else waits for the models."""


@functools.cache
def _uploads() -> Path:
    threading.Thread(target=_sweep_loop, daemon=True).start()
    return scratch_folder(Path(tempfile.gettempdir()))


class Visit:
    def __init__(self, client: str | None = None) -> None:
        self.id = secrets.token_hex(8)
        """By a new one, a browser sees that the server has forgotten it."""
        self.client = client or self.id
        self.folder = _uploads() / secrets.token_hex(8)
        self.lock = threading.Lock()
        self.panels: dict[str, ResultPanel] = {}
        self.zones: dict[str, dict[str, Entry]] = {}
        self.sizes: dict[Path, int] = {}
        self.lost: set[str] = set()
        """The drop zones whose file the browser had added, and this server does not have."""
        self._runs: list[Run] = []
        self._discarded: dict[Path, list[Run]] = {}
        """Uploads that were removed, each with the runs that may still read it."""
        self.corrections: dict[Hashable, object] = {}
        self.links: dict[str, HistoryEntry] = {}
        """The result behind each link that was copied here, by its fragment."""
        self.cache = MemoryCache(128)
        self.seen, self.leaving = time.monotonic(), False

    def panel(self, name: str) -> ResultPanel:
        if name not in PANELS:
            raise DepictedError("The page is out of date; reload it.")
        place = PANELS[name]
        with self.lock:
            if name not in self.panels:
                example = (
                    HistoryEntry(place.example(), FIRST_EXAMPLE, is_example=True) if place.example else None
                )
                self.panels[name] = ResultPanel(example, place.offers)
        if place.source:
            self.panels[name].follow(self.panel(place.source).shown_family())
        return self.panels[name]

    def order(self, command: str, options: Options) -> JobRequest:
        return JobRequest(command, options, self.client, self.cache, self.new_path)

    def start(
        self,
        panel: str,
        command: str,
        options: Options,
        form: Mapping[str, Any] | None = None,
        mark: Callable[[AnyResult], AnyResult] = lambda result: result,
        grows: HistoryEntry | None = None,
        is_as_typed: bool = True,
    ) -> None:
        """Start a command in a panel.

        `mark` adds to the result what only its tab knows. `grows` is a result that the run adds pictures to.
        """
        source_panel = PANELS[panel].source
        source = self.panel(source_panel).finished() if source_panel else None
        if source:
            self.learn_corrections(source.result)

        def amend(outcome: Outcome) -> AnyResult:
            return mark(self.corrected(outcome.result))

        family = source.family if source else None
        run = Run(self.order(command, options), form, family, amend, PANELS[panel].on_done)
        run.is_as_typed = is_as_typed
        if grows:
            run.pictures.update(grows.outcome.pictures)
            run.grown_from = grows.family
        self.begin(panel, run)

    def begin(self, panel: str, run: Run) -> None:
        with self.lock:
            self._runs = [*(other for other in self._runs if other.busy), run]
        self.panel(panel).begin(run)

    def learn_corrections(self, result: AnyResult, before: AnyResult | None = None) -> None:
        """Note a result's corrections by eye, or how they differ from what they were `before`. A link's are its sender's."""
        if (editor := feature_of(result).editor) and not result.settings.from_link:
            earlier = editor.corrections(before) if before else {}
            found = editor.corrections(result).items()
            self.corrections.update({key: label for key, label in found if label != earlier.get(key)})

    def corrected(self, result: AnyResult) -> AnyResult:
        editor = feature_of(result).editor
        return editor.corrected(result, self.corrections) if editor and self.corrections else result

    def new_path(self, name: str = "") -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        return self.folder / random_name(name)

    def reserve(self, path: Path, size: int) -> None:
        """Count an upload against the visit's disk while it arrives."""
        with self.lock:
            self.sizes[path] = size
            host().check_disk(sum(self.sizes.values()))

    def delete(self, path: Path) -> None:
        with self.lock:
            self.sizes.pop(path, None)
        path.unlink(missing_ok=True)

    def entries(self, zone: str) -> list[Entry]:
        with self.lock:
            return distinct_names(list(self.zones.get(zone, {}).values()))

    def file(self, zone: str) -> Path | None:
        if zone in self.lost:
            raise DepictedError(
                f"The file that you added under “{ZONES[zone].label}” is no longer on the server; add it again, or press “Go on without it” there."
            )
        return next((entry.path for entry in self.entries(zone)), None)

    def _free_name(self, zone: str, name: str) -> str:
        """A ZIP becomes a folder of its name, so a second one of that name gets a number."""
        stem = free = clean_name(name).removesuffix(".zip")
        if stem == clean_name(name):
            return name
        held, number = self.entries(zone), 1
        while any(entry.name.startswith(f"{free}/") for entry in held):
            number += 1
            free = f"{stem} ({number})"
        return f"{free}.zip"

    def add_images(self, zone: str, path: Path, name: str, apart: bool = True) -> dict[str, Entry]:
        name = self._free_name(zone, name)
        entries = gather([path], host().limits, shown_as=name, apart=apart)
        if zone in ZONES and ZONES[zone].keeps_tables:
            pictures = {entry.name for entry in entries}
            entries += [file for file in files_beside(path, host().limits, name) if file.name not in pictures]
        return self.add(zone, entries)

    def add(self, zone: str, entries: list[Entry]) -> dict[str, Entry]:
        added = {secrets.token_hex(6): entry for entry in entries}
        with self.lock:
            held = [*self.zones.get(zone, {}).values(), *entries]
            beside = sum(is_caption(entry.name) for entry in held)
            check_count(max(beside, len(held) - beside), host().limits)
            self.zones.setdefault(zone, {}).update(added)
        return added

    def set_file(self, zone: str, path: Path, name: str) -> dict[str, Entry]:
        self.remove(zone)
        return self.add(zone, [Entry(clean_name(name), path)])

    def remove(self, zone: str, key: str | None = None) -> None:
        with self.lock:
            held = self.zones.get(zone, {})
            gone = {held.pop(name).path for name in list(held) if key in (None, name)}
            gone -= {entry.path for entry in held.values()}
            self._discarded |= dict.fromkeys(gone, self._runs)
            self.lost.discard(zone)
        self.delete_discarded()

    def exchange(self, zone: str, other: str) -> None:
        """Put the uploads of two drop zones in each other's places."""
        with self.lock:
            self.zones[zone], self.zones[other] = self.zones.get(other, {}), self.zones.get(zone, {})

    def delete_discarded(self) -> None:
        """Delete the removed uploads that no run reads, and that no button under a result on show needs."""
        if not self._discarded:
            return
        needed = {path for panel in list(self.panels.values()) for path in panel.needed_uploads()}
        with self.lock:
            unread = [
                path
                for path, runs in self._discarded.items()
                if path not in needed and not any(run.busy for run in runs)
            ]
            for path in unread:
                del self._discarded[path]
        for path in unread:
            self.delete(path)


_visits: dict[str, Visit] = {}
_lock = threading.Lock()


def find_visit(key: object) -> Visit:
    """The key is a secret that the visitor's browser made up."""
    if not isinstance(key, str) or not re.fullmatch(r"[0-9a-f]{32}", key):
        raise DepictedError("The page is out of date; reload it.")
    with _lock:
        if key not in _visits:
            if len(_visits) >= host().visits:
                raise DepictedError("The app is busy with too many visitors; try again in a few minutes.")
            _visits[key] = Visit()
        _visits[key].seen, _visits[key].leaving = time.monotonic(), False
        return _visits[key]


def say_goodbye(key: str) -> None:
    if found := _visits.get(key):
        found.seen, found.leaving = time.monotonic(), True


def _keeps_others_waiting(visit: Visit) -> bool:
    queue = model_queue()
    with queue.moved:
        return not queue.side_by_side and any(ticket.client != visit.client for ticket in queue.waiting)


def sweep(now: float) -> None:
    for key, visit in list(_visits.items()):
        stop, forget = (
            (STOP_AFTER_GOODBYE, FORGET_AFTER_GOODBYE) if visit.leaving else (STOP_AFTER, FORGET_AFTER)
        )
        visit.delete_discarded()
        if visit.leaving and _keeps_others_waiting(visit):
            stop = STOP_FOR_OTHERS
        if now - visit.seen > stop:
            for panel in list(visit.panels.values()):
                panel.stop()
        if now - visit.seen > forget:
            with _lock:
                _visits.pop(key, None)
            shutil.rmtree(visit.folder, ignore_errors=True)


def _sweep_loop() -> None:
    while True:
        time.sleep(1)
        sweep(time.monotonic())
