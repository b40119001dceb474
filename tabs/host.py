"""What this copy of the app offers: its models, its limits, and how long a run takes on it."""

import functools
import os
import platform
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from engine.config import Limits, number
from engine.errors import DepictedError
from engine.models import registry
from engine.models.catalogue import GENERATORS, GeneratorSpec, default_generator
from engine.results.store import DiskShelf, open_store

DEFAULT = "default"
# Each option that names a model, and the host's list that it must come from.
MODEL_OPTIONS = {
    "generator": "generators",
    "encoder": "encoders",
    "other_encoder": "encoders",
    "model": "masked_lms",
    "other_model": "masked_lms",
}


def on_zero_gpu() -> bool:
    return os.environ.get("SPACES_ZERO_GPU", "").casefold() in ("1", "t", "true")


@functools.cache
def has_gpu() -> bool:
    """A guess that needs no torch, so that the page is up before any library is loaded."""
    if device := os.environ.get("DEPICTED_DEVICE"):
        return device != "cpu"
    return (
        on_zero_gpu()
        or (bool(shutil.which("nvidia-smi")) and os.path.exists("/dev/nvidiactl"))
        or (platform.system(), platform.machine()) == ("Darwin", "arm64")
    )


def seconds_each(generator: str, steps: int | None = None, size: int | None = None) -> float:
    """A first guess at making and reading one picture. A run then measures its own pace."""
    spec = GENERATORS.get(generator) or GeneratorSpec(generator)
    area = (size / (spec.size or size)) ** 2 if size else 1
    return spec.seconds[has_gpu()] * (steps or spec.steps or 50) * area + (0.05 if has_gpu() else 0.3)


def about(seconds: float) -> str:
    return (
        f"about {max(5, 5 * round(seconds / 5))} seconds"
        if seconds < 90
        else f"about {round(seconds / 60)} minutes"
    )


@dataclass(frozen=True)
class Host:
    generators: list[str]
    encoders: list[str]
    masked_lms: list[str]
    limits: Limits
    store: DiskShelf
    queue: int

    def offered(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """The options with each model checked against the host's lists."""
        vetted = dict(options)
        for option, listed in MODEL_OPTIONS.items():
            if option not in options:
                continue
            choices, name = getattr(self, listed), options[option]
            if not name:
                name = None if option.startswith("other_") else choices[0]
            elif name not in choices and not (DEFAULT in choices and name == self._default_name(option)):
                raise DepictedError(
                    f"This app does not offer “{str(name)[:80]}”; choose {', '.join(choices)}."
                )
            if name == DEFAULT and option == "other_encoder":
                name = self._default_name(option)
            vetted[option] = None if name == DEFAULT else name
        return vetted

    @staticmethod
    def _default_name(option: str) -> str:
        return (registry.choose_generator if option == "generator" else registry.choose_encoder)(None).name

    def likely_generator(self, chosen: str | None) -> str:
        name = chosen or self.generators[0]
        return _default_generator() if name == DEFAULT else name

    def default_count(self, generator: str | None, steps: int | None = None, size: int | None = None) -> int:
        """As many as fit a short wait. On ZeroGPU, two runs must fit a visitor's daily quota."""
        fits = int(
            (50 if on_zero_gpu() else 120) / seconds_each(self.likely_generator(generator), steps, size)
        )
        return min(max(fits, 10), 50, self.limits.generated)

    def load_models(self) -> None:
        """ZeroGPU needs every model on the device before the first request."""
        for name in self.generators:
            generator = registry.generator(registry.choose_generator(None if name == DEFAULT else name).name)
            if generator.needs_checker:
                registry.safety_checker()
        for name in self.encoders:
            registry.choose_encoder(None if name == DEFAULT else name)
        for name in self.masked_lms:
            registry.masked_lm(name)
        registry.detector()


@functools.cache
def _default_generator() -> str:
    from engine.models import hub

    name = default_generator(has_gpu())
    try:
        hub.locate(GENERATORS[name].source, "model_index.json")
    except (hub.Unavailable, OSError):
        return "practice"
    return name


def _listed(variable: str, default: str) -> list[str]:
    return [
        name.strip() for name in os.environ.get(variable, "").split(",") if name.strip()
    ] or default.split()


@functools.cache
def host() -> Host:
    return Host(
        generators=_listed("DEPICTED_GENERATORS", "default practice"),
        encoders=_listed("DEPICTED_ENCODERS", "default siglip dinov2"),
        masked_lms=_listed("DEPICTED_MASKED_LMS", "bert-base roberta"),
        limits=Limits.for_page(),
        store=open_store(),
        queue=number("DEPICTED_MAX_QUEUE", 40),
    )
