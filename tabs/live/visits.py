"""What belongs to one visitor: their runs, results and uploads. It all goes when they do."""

import atexit
import functools
import re
import secrets
import shutil
import tempfile
import threading
import time
from pathlib import Path

from engine.core.request import Options
from engine.errors import DepictedError
from engine.inputs.sets import Entry, check_count, clean_name, distinct_names, gather
from engine.models.cache import MemoryCache
from tabs.hosting.host import host
from tabs.live.layout import PANELS
from tabs.live.panels import Panel
from tabs.live.runs import Order, Run

# Seconds of silence before runs are stopped, and before the visit is forgotten. A locked phone is
# silent too, so these are generous; a page that says goodbye gets only the time that a reload takes.
STOP_AFTER, FORGET_AFTER = 100, 600
STOP_AFTER_GOODBYE, FORGET_AFTER_GOODBYE = 5, 15
MOST_VISITS = 2000


@functools.cache
def _uploads() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="depicted-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    threading.Thread(target=_keep_house, daemon=True).start()
    return folder


class Visit:
    def __init__(self) -> None:
        self.folder = _uploads() / secrets.token_hex(8)
        self.lock = threading.Lock()
        self.panels: dict[str, Panel] = {}
        self.zones: dict[str, dict[str, Entry]] = {}
        self.cache = MemoryCache(128)
        self.seen, self.leaving = time.monotonic(), False

    def panel(self, name: str) -> Panel:
        if name not in PANELS:
            raise DepictedError("The page is out of date; reload it.")
        with self.lock:
            if name not in self.panels:
                self.panels[name] = Panel()
                if example := PANELS[name]:
                    self.panels[name].show(example(), example=True)
            return self.panels[name]

    def order(self, command: str, options: Options) -> Order:
        return Order(command, options, self.cache, self.new_path)

    def start(self, panel: str, command: str, options: Options) -> None:
        self.panel(panel).begin(Run(self.order(command, options)))

    def new_path(self) -> Path:
        """Uploads are stored under random names, so their own never reach the disk."""
        self.folder.mkdir(parents=True, exist_ok=True)
        return self.folder / secrets.token_hex(8)

    def entries(self, zone: str) -> list[Entry]:
        with self.lock:
            return distinct_names(list(self.zones.get(zone, {}).values()))

    def file(self, zone: str) -> Path | None:
        return next((entry.path for entry in self.entries(zone)), None)

    def add_images(self, zone: str, path: Path, name: str, apart: bool = True) -> dict[str, Entry]:
        return self.add(zone, gather([path], host().limits, shown_as=name, apart=apart))

    def add(self, zone: str, entries: list[Entry]) -> dict[str, Entry]:
        added = {secrets.token_hex(6): entry for entry in entries}
        with self.lock:
            check_count(len(self.zones.get(zone, ())) + len(added), host().limits)
            self.zones.setdefault(zone, {}).update(added)
        return added

    def set_file(self, zone: str, path: Path, name: str) -> dict[str, Entry]:
        self.remove(zone)
        return self.add(zone, [Entry(clean_name(name), path)])

    def remove(self, zone: str, key: str | None = None) -> None:
        with self.lock:
            held = self.zones.get(zone, {})
            gone = {held.pop(name).path for name in list(held) if key in (None, name)}
            for path in gone - {entry.path for entry in held.values()}:
                path.unlink(missing_ok=True)


_visits: dict[str, Visit] = {}
_lock = threading.Lock()


def find_visit(key: object) -> Visit:
    """The key is a secret that the visitor's browser made up."""
    if not isinstance(key, str) or not re.fullmatch(r"[0-9a-f]{32}", key):
        raise DepictedError("The page is out of date; reload it.")
    with _lock:
        if key not in _visits:
            if len(_visits) >= MOST_VISITS:
                raise DepictedError("The app is busy with too many visitors; try again in a few minutes.")
            _visits[key] = Visit()
        _visits[key].seen, _visits[key].leaving = time.monotonic(), False
        return _visits[key]


def say_goodbye(key: str) -> None:
    if found := _visits.get(key):
        found.seen, found.leaving = time.monotonic(), True


def sweep(now: float) -> None:
    for key, visit in list(_visits.items()):
        stop, forget = (
            (STOP_AFTER_GOODBYE, FORGET_AFTER_GOODBYE) if visit.leaving else (STOP_AFTER, FORGET_AFTER)
        )
        if now - visit.seen > stop:
            for panel in list(visit.panels.values()):
                panel.stop()
        if now - visit.seen > forget:
            with _lock:
                _visits.pop(key, None)
            shutil.rmtree(visit.folder, ignore_errors=True)


def _keep_house() -> None:
    while True:
        time.sleep(1)
        sweep(time.monotonic())
