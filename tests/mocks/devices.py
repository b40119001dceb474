"""A GPU that draws as Stable Diffusion 1.4 would, at any speed, by a clock of its own."""

import functools
import math
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.stand_ins import H200_DECODE, H200_STEP
from engine.core import result
from engine.errors import Stopped
from engine.models import batches, countdown, device, executor, pace, registry, time_estimates
from engine.models.generators import catalogue, diffusion
from engine.models.image_request import mean_effort
from engine.settings import EXAMPLES
from tabs.hosting import zerogpu
from tests.helpers import portrait
from tests.mocks.clocks import Clock


@dataclass(frozen=True)
class Speed:
    times_slower: float
    everything: bool = True
    """Whether even a small batch's wait for the CPU is slower. Otherwise only the GPU's own arithmetic is."""

    def step(self, pictures):
        on_an_h200 = float(np.interp(pictures, list(H200_STEP), list(H200_STEP.values())))
        if self.everything:
            return self.times_slower * on_an_h200
        return max(on_an_h200, self.times_slower * pictures * H200_STEP[25] / 25)


_portrait = functools.cache(portrait)


class SimulatedDevice(diffusion.DiffusersGenerator):
    """The real generator, with its own choice of batches. Only the pipeline's call is replaced."""

    def __init__(self, speed, clock):
        spec = catalogue.Spec(str(EXAMPLES / "practice"), catalogue.NAMED["sd-1.4"].profile)
        super().__init__("sd-1.4", spec)
        self.abilities = replace(self.abilities, screened=True)
        self.speed, self.clock, self.batches = speed, clock, []
        self.must_stop_after = math.inf
        """Past this time, the clock stands still until the caller says stop."""

    def _draw(self, generation, requests, stop):
        for _ in range(generation.steps):
            if stop.wait(60 if self.clock.monotonic() > self.must_stop_after else 0):
                raise Stopped
            self.clock.sleep(self.speed.step(len(requests) * mean_effort(requests)))
        self.clock.sleep(len(requests) * H200_DECODE * self.speed.times_slower)
        self.batches.append(len(requests))
        return [_portrait(request.seed).copy() for request in requests]


def install(monkeypatch, speed, clock=None):
    """Make this process's `sd-1.4` a simulated one, on a machine that has never been timed."""
    simulated = SimulatedDevice(speed, clock or Clock())
    for module in (batches, countdown, executor, result, time_estimates, zerogpu):
        monkeypatch.setattr(module, "time", simulated.clock)
    for module in (device, diffusion):
        monkeypatch.setattr(module, "draws_in_batches", lambda: True)
    monkeypatch.setattr(diffusion, "free_memory", lambda: 70 * 10**9)
    monkeypatch.setitem(registry._loaded, ("generator", "sd-1.4", ""), simulated)
    restart(monkeypatch)
    return simulated


def restart(monkeypatch):
    """Forget all that is known of the pace, except what is on disk."""
    monkeypatch.setattr(pace, "measured", pace.Pace())
