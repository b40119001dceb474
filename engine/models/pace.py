"""How fast this machine was last seen to draw and read pictures. It is kept in the store, and so outlives a restart."""

import functools
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import NonNegativeFloat, TypeAdapter, ValidationError

from ..core.files import atomic_write
from ..core.schema import as_digest
from ..settings import EngineSettings
from . import registry
from .generators.base import Profile

ENOUGH_SECONDS = 2
"""Less than this says more about warming up than about the machine."""
MOST_KEPT = 100
FILES = ""
"""The source of pictures that no generator drew here."""


@dataclass(frozen=True)
class Rate:
    """Some work, and the seconds that it took."""

    work: NonNegativeFloat = 0
    seconds: NonNegativeFloat = 0

    def seconds_for(self, work: float) -> float:
        return work * self.seconds / self.work if self.work else 0

    def followed_by(self, latest: "Rate") -> "Rate":
        """Keep only as much of the past as makes enough seconds, so that a change of speed shows at once."""
        kept = min(1, max(0, ENOUGH_SECONDS - latest.seconds) / self.seconds) if self.seconds else 0
        return Rate(latest.work + kept * self.work, latest.seconds + kept * self.seconds)


@dataclass(frozen=True)
class Measurement:
    """Of one source of pictures: files, or a generator at some steps and size."""

    drawing: Rate = Rate()
    reading: Rate = Rate()
    profile: Profile | None = None
    """The generator's, which would otherwise be unknown until it is loaded again."""

    @property
    def seconds(self) -> float:
        return self.drawing.seconds + self.reading.seconds


_STORED = TypeAdapter(dict[str, Measurement])


class Pace:
    def __init__(self) -> None:
        self.assumed: Measurement | None = None
        """Stands in for what is not yet measured, where time must be requested before any work is done."""
        self._lock = threading.Lock()
        self._unsaved = defaultdict[str, float](float)
        """Seconds that were timed since each source was saved. Saving after every quick batch would slow a run."""

    @functools.cached_property
    def _file(self) -> Path:
        """Machines may share a store, so each kind has its own file."""
        settings = EngineSettings.read()
        machine = as_digest(f"{registry.hardware()} {settings.precision}".encode())
        return settings.store_folder() / "pace" / f"{machine}.json"

    def _stored(self) -> dict[str, Measurement]:
        with suppress(OSError, ValidationError):
            return _STORED.validate_json(self._file.read_bytes())
        return {}

    @functools.cached_property
    def _measurements(self) -> dict[str, Measurement]:
        return self._stored()

    def sources(self) -> list[str]:
        return [source for source in list(self._measurements) if self._known(source)]

    def _known(self, source: str) -> Measurement | None:
        found = self._measurements.get(source, Measurement())
        has_main_part = found.reading.work if source == FILES else found.drawing.work
        return found if has_main_part and round(found.seconds, 6) >= ENOUGH_SECONDS else None

    def of(self, *sources: str) -> Measurement | None:
        """Give the pace of the first of these of which enough has been timed."""
        return next(filter(None, map(self._known, sources)), self.assumed)

    def record(self, source: str, latest: Measurement) -> None:
        with self._lock:
            earlier = self._measurements.get(source, Measurement())
            self._measurements[source] = now = Measurement(
                earlier.drawing.followed_by(latest.drawing),
                earlier.reading.followed_by(latest.reading),
                latest.profile,
            )
            self._unsaved[source] += latest.seconds
            if self._unsaved[source] < ENOUGH_SECONDS:
                return
            del self._unsaved[source]
            # The file is read again, since another process may have timed another generator.
            with suppress(OSError):
                others = [pair for pair in self._stored().items() if pair[0] != source][1 - MOST_KEPT :]
                atomic_write(self._file, _STORED.dump_json(dict(others) | {source: now}))


measured = Pace()
