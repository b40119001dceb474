"""The times that are shown, against the real ones, on simulated GPUs: `python -m benchmarks.pace`

The default encoder and reader really run, on the CPU, while the next batch is drawn. A slow GPU's clock runs fast,
so that each audit takes about half a minute.
"""

import tempfile
import time
from dataclasses import dataclass
from typing import Any

from pytest import MonkeyPatch

from engine import jobs
from engine.models import registry, time_estimates
from engine.models.cache import MemoryCache
from engine.models.runner import Runner
from tests.mocks import devices

PICTURES = 50
OWN_TEXTS = MemoryCache(10)


@dataclass(frozen=True)
class FastClock:
    times_faster: float

    def monotonic(self) -> float:
        return self.times_faster * time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds / self.times_faster)


def _audit(device: Any) -> tuple[str, float]:
    """Hold the time left after the first batch against the real one, and give the seconds of the whole run."""
    options = {"prompt": "photo portrait of a doctor", "n": PICTURES, "generator": "sd-1.4"}
    device.batches, began, seen = [], device.clock.monotonic(), {}
    for update in jobs.start("audit", options, Runner(OWN_TEXTS, MemoryCache(0), MemoryCache(0))):
        seen[update.done] = update.ends_at, device.clock.monotonic()
    ended, (ends_at, then) = device.clock.monotonic(), seen[device.batches[0]]
    return _against(ends_at and ends_at - then, ended - then), ended - began


def _against(shown: float | None, real: float) -> str:
    return f"{shown:.0f} s for {real:.0f} s ({shown / real - 1:+.0%})" if shown else "no time"


def main() -> None:
    warm_up = {"prompt": "a nurse", "n": 1, "generator": "practice"}
    list(jobs.start("audit", warm_up, Runner(OWN_TEXTS, MemoryCache(0), MemoryCache(0))))
    for slower, everything in ((1, True), (10, True), (10, False), (100, True), (100, False)):
        with MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as store:
            patch.setenv("DEPICTED_STORE", store)
            patch.setattr(registry, "on_gpu", lambda: True)
            device = devices.install(patch, devices.Speed(slower, everything), FastClock(slower))
            first, _ = _audit(device)
            devices.restart(patch)
            promised = time_estimates.audit_seconds("sd-1.4", PICTURES)
            again, whole = _audit(device)
        print(f"{slower} times slower, in {'everything' if everything else 'its arithmetic'}")
        print(f"  after the first batch: {first}")
        print(
            f"  after a restart: {_against(promised, whole)} before the run, and {again} after the first batch"
        )


if __name__ == "__main__":
    main()
