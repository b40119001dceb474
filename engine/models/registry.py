"""Each model is loaded once a process, on first use. A default that cannot be had gives way."""

import threading
import warnings
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any

from engine.errors import DepictedError
from engine.models import catalogue
from engine.results.common import ModelInfo

if TYPE_CHECKING:
    from engine.models.detector import Detector
    from engine.models.encoder import Encoder
    from engine.models.generator import Generator
    from engine.models.masked import MaskedLM

_loaded: dict[tuple[str, str], Any] = {}
_unavailable_defaults: set[str] = set()
# The libraries' lazy imports and weight initialisers are process-wide, so loads take turns.
_loading = threading.RLock()


def _get(role: str, name: str, choices: Collection[str]) -> Any:
    if (role, name) not in _loaded:
        with _loading:
            if (role, name) not in _loaded:
                _loaded[role, name] = _load(role, name, choices)
    return _loaded[role, name]


def _load(role: str, name: str, choices: Collection[str]) -> Any:
    from engine.models.hub import Unavailable

    try:
        with warnings.catch_warnings():
            # The libraries warn about each other, which no user can act on.
            warnings.simplefilter("ignore", FutureWarning)
            return _loader(role)(name)
    except Exception as error:  # Every library has its own errors for a bad checkpoint.
        first = " ".join(str(error).strip().split("\n")[0].split(". ")[0].split())[:160].rstrip(".")
        cause = str(error) if isinstance(error, Unavailable) else f"loading it failed with “{first}”"
        others = ", ".join(choice for choice in choices if choice != name)
        way_out = f"choose {others}, a hub id or a folder" if others else "check the connection and try again"
        raise DepictedError(f"The {role} “{name}” cannot be used because {cause}; {way_out}.") from error


def _loader(role: str) -> Callable[[str], Any]:
    from engine.models import detector, encoder, generator, masked

    loaders: dict[str, Callable[[str], Any]] = {
        "generator": generator.Generator,
        "encoder": encoder.load,
        "masked language model": masked.MaskedLM,
        "detector": detector.Detector,
        "safety checker": generator.SafetyChecker,
    }
    return loaders[role]


def generator(name: str) -> "Generator":
    return _get("generator", name, catalogue.GENERATORS)


def encoder(name: str) -> "Encoder":
    return _get("encoder", name, catalogue.ENCODERS)


def masked_lm(name: str) -> "MaskedLM":
    return _get("masked language model", name, catalogue.MASKED_LMS)


def detector() -> "Detector":
    return _get("detector", "detr", ())


def safety_checker() -> Any:
    return _get("safety checker", catalogue.SAFETY_CHECKER, ())


def _choose(get: Callable[[str], Any], name: str | None, default: str, fallback: str) -> ModelInfo:
    if name is not None:
        return get(name).info
    if default not in _unavailable_defaults:
        try:
            return get(default).info
        except DepictedError:
            _unavailable_defaults.add(default)
    return get(fallback).info.model_copy(update={"instead_of": default})


def choose_generator(name: str | None) -> ModelInfo:
    from engine.models.device import on_gpu

    return _choose(generator, name, catalogue.default_generator(on_gpu()), "practice")


def choose_encoder(name: str | None) -> ModelInfo:
    return _choose(encoder, name, "clip", "siglip")
