"""Each model is loaded once a process, on first use. A default that cannot be had gives way for a while."""

import functools
import gc
import os
import time
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

from ..core.phrases import count
from ..core.schema import OBJECT, Cause, ModelInfo
from ..errors import DepictedError, first_sentence
from ..settings import EngineSettings, Precision, expanded
from . import encoders, fingerprints, generators, hub, language
from .batches import cores, is_out_of_memory
from .downloads import Unavailable
from .generators import vqgan
from .generators.base import Generator, Profile
from .generators.services import addresses
from .threads import ProcessLock

if TYPE_CHECKING:
    import torch

    from .detector import Detector
    from .encoders.base import Encoder
    from .generators.safety import SafetyChecker
    from .language.base import LanguageModel

T = TypeVar("T")
FALLBACK_SECONDS = 60
"""How long a default that failed is left alone before it is tried again."""
WAYS_OUT: dict[Cause, str] = {
    "gated": "accept its terms on huggingface.co and set HF_TOKEN",
    "offline": "check the connection and try again",
    "busy": "try again in a minute",
    "memory": "free some memory",
}

texts_on_cpu = False
"""Set where time on the GPU is rationed. Sentences and texts are then read on the CPU."""


class CannotLoad(DepictedError):
    def __init__(self, message: str, cause: Cause) -> None:
        super().__init__(message)
        self.cause: Cause = cause


@dataclass(frozen=True)
class _FailedLoad:
    cause: Cause
    at: float


_loaded: dict[tuple[str, str, str], Any] = {}
_loaded_from: dict[str, set[fingerprints.Stamp]] = {}
"""The files that were at a local model's path when it was loaded."""
_failed_defaults: dict[str, _FailedLoad] = {}
# The libraries' lazy imports and weight initialisers are process-wide, so loads take turns.
_loading = ProcessLock()
_makes_room = ContextVar("makes_room", default=False)


def loaded_once(role: str, name: str, choices: Collection[str], load: Callable[[], T], copy: str = "") -> T:
    key = (role, name, copy)
    if key not in _loaded:
        with _loading:
            if key not in _loaded:
                if name not in choices and (files := _files_at(name)):
                    _loaded_from.setdefault(name, files)
                _loaded[key] = _load(role, name, choices, load)
    return _loaded[key]


def _files_at(name: str) -> set[fingerprints.Stamp]:
    path = name.removeprefix(vqgan.PREFIX)
    return fingerprints.stamps(expanded(path)) if os.path.exists(os.path.expanduser(path)) else set()


def release_changed() -> None:
    """Let go of each local model whose files have changed, as they do when a notebook saves a fine-tune over them."""
    release(*(name for name, files in list(_loaded_from.items()) if _files_at(name) != files))


def _load(role: str, name: str, choices: Collection[str], load: Callable[[], T]) -> T:
    try:
        with _collector_paused(), _quietly_and_without_remote_code():
            return load()
    except DepictedError:
        raise
    except Exception as error:  # Every library has its own errors for a bad checkpoint.
        why = _diagnosed(error)
        ways_out = [WAYS_OUT[why.cause]] if why.cause in WAYS_OUT else []
        if others := ", ".join(choice for choice in choices if choice != name):
            ways_out.append(f"choose {others}, a hub id or a folder")
        way_out = ", or ".join(ways_out) or "try again later"
        raise CannotLoad(
            f"The {role} “{name}” cannot be used because {why}; {way_out}.", why.cause
        ) from error


def _diagnosed(error: Exception) -> Unavailable:
    if isinstance(error, Unavailable):
        return error
    if is_out_of_memory(error):
        return Unavailable("memory", "loading it ran out of memory")
    if "trust_remote_code" in str(error):
        return Unavailable("broken", "it needs remote code, which is never run")
    return Unavailable("broken", f"loading it failed with “{first_sentence(error)}”")


@contextmanager
def _collector_paused() -> Iterator[None]:
    """The libraries make millions of objects as they are imported, and searching those for garbage is a quarter of the wait."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@contextmanager
def _quietly_and_without_remote_code() -> Iterator[None]:
    # Unless it is told not to, transformers fetches kernels, which are code, from the hub.
    before = os.environ.get("USE_HUB_KERNELS")
    os.environ["USE_HUB_KERNELS"] = "0"
    try:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        with warnings.catch_warnings():
            # The libraries warn about each other, which no user can act on.
            warnings.simplefilter("ignore", FutureWarning)
            yield
    finally:
        if before is None:
            del os.environ["USE_HUB_KERNELS"]
        else:
            os.environ["USE_HUB_KERNELS"] = before


@functools.cache
def _devices() -> ModuleType:
    """Import the module that knows the device, and torch with it, only once that is needed."""
    with _collector_paused():
        from . import device

    return device


def _device(for_texts: bool = False) -> "torch.device":
    return _devices().CPU if for_texts and texts_on_cpu else _devices().device()


def release(*names: str) -> None:
    """Let go of the models with these names, and free their memory. They load again when they are next used."""
    with _loading:
        keys = [key for key in _loaded if key[1] in names]
        for key in keys:
            del _loaded[key]
        for name in names:
            _loaded_from.pop(name, None)
    if any(not name.startswith(OBJECT) and not generators.family_of(name).requests for _, name, _ in keys):
        from .device import release_memory

        # A pipeline's parts refer to each other.
        gc.collect()
        release_memory()


def _generators() -> list[str]:
    return [name for role, name, _ in list(_loaded) if role == "generator"]


@contextmanager
def one_generator_at_a_time() -> Iterator[None]:
    """Free the earlier generator whenever another loads, for a job of Python or the command line.

    A host's jobs do without, so its models stay loaded.
    """
    before = _makes_room.set(True)
    try:
        yield
    finally:
        _makes_room.reset(before)
        # A key or a checkpoint may be another by the next job.
        release(*(name for name in _generators() if generators.family_of(name).requests))


def generator(name: str) -> Generator:
    if addresses.is_address(name):
        # It came from a file, such as a suite, whose author must not choose where a key is sent.
        raise DepictedError("A generator's address cannot come from a file; give it with --generator.")
    if _makes_room.get() and name not in _generators():
        # The fallback takes next to no memory.
        release(*(other for other in _generators() if other != generators.FALLBACK))
    return loaded_once("generator", name, generators.names(), lambda: _load_generator(name))


def _load_generator(name: str) -> Generator:
    loaded = generators.family_of(name).load(name)
    loaded.encoder_named = encoder
    return loaded


def profile(name: str) -> Profile:
    """A generator's defaults and cost, as far as they are known without loading it."""
    loaded = _loaded.get(("generator", name, ""))
    return loaded.profile if loaded else generators.family_of(name).profile(name)


def _encoder_on(name: str, target: "torch.device", precision: Precision | None = None) -> "Encoder":
    from .device import usual_precision

    precision = precision or usual_precision(target)
    load = functools.partial(encoders.load, name, target, precision)
    return loaded_once("encoder", name, encoders.NAMED, load, copy=f"{target.type} {precision}")


def encoder(name: str) -> "Encoder":
    return _encoder_on(name, _device())


def reader(name: str) -> "Encoder":
    """Load an encoder as the reader, which gives up some precision for speed where the CPU allows."""
    target = _device()
    from .device import reader_precision

    return _encoder_on(name, target, reader_precision(target))


def text_encoder(name: str) -> "Encoder":
    target = _device(for_texts=True)
    found = _encoder_on(name, target)
    loaded_once("encoder", name, encoders.NAMED, found.load_text_side, copy=f"{target.type} texts")
    return found


def language_model(name: str) -> "LanguageModel":
    target = _device(for_texts=True)
    return loaded_once(
        "language model", name, language.NAMED, lambda: language.load(name, target), copy=target.type
    )


def detector() -> "Detector":
    from .detector import SOURCE, Detector

    return loaded_once("detector", "detr", (), lambda: hub.load(SOURCE, hub.TRANSFORMERS, Detector))


def safety_checker_files() -> hub.Files:
    from .generators.safety import SOURCE

    return hub.Files(SOURCE, hub.TRANSFORMERS)


def safety_checker() -> "SafetyChecker":
    from .generators.safety import SafetyChecker

    files = safety_checker_files()
    return loaded_once("safety checker", files.source, (), lambda: hub.load(*files, SafetyChecker))


def same_encoder(named: ModelInfo) -> "Encoder":
    """Load an encoder, and refuse another revision of it. A worker can load a model later than its parent did, and so find other files."""
    found = _encoder_on(named.name, _device(), "bf16" if named.precision == "bf16" else None)
    if found.info.revision != named.revision:
        raise DepictedError(f"The files of “{named.name}” changed while the app ran; restart it.")
    return found


def _recent_failure(default: str) -> _FailedLoad | None:
    failure = _failed_defaults.get(default)
    return failure if failure and time.monotonic() - failure.at < FALLBACK_SECONDS else None


def first_that_loads(get: Callable[[str], ModelInfo], default: str, fallback: str) -> ModelInfo:
    failure = _recent_failure(default)
    if not failure:
        try:
            return get(default)
        except CannotLoad as error:
            failure = _failed_defaults[default] = _FailedLoad(error.cause, time.monotonic())
    return get(fallback).changed(instead_of=default, because=failure.cause)


def on_gpu() -> bool:
    return _device().type != "cpu"


def draws_in_batches() -> bool:
    return _devices().draws_in_batches()


def hardware() -> str:
    """Name what decides how fast models run."""
    return f"{_devices().description()}, with {count(cores(), 'core')}"


def precisions() -> tuple[Precision, Precision, Precision]:
    """Give the precision of the default generator, of an encoder and of the reader."""
    usual = _devices().usual_precision(_device())
    return EngineSettings.read().precision or usual, usual, _devices().reader_precision(_device())


def default_generator() -> str:
    """Where pictures come one at a time, fifty steps would take most of a minute for each."""
    return generators.DEFAULT if draws_in_batches() else generators.ONE_STEP


def choose_generator(name: str | None) -> ModelInfo:
    if name is not None:
        return generator(name).info
    return first_that_loads(lambda name: generator(name).info, default_generator(), generators.FALLBACK)


def choose_encoder(name: str | None) -> ModelInfo:
    if name is not None:
        return encoder(name).info
    return first_that_loads(lambda name: encoder(name).info, encoders.DEFAULT, encoders.FALLBACK)


def likely_generator() -> str:
    """The generator that the default would be now. It loads no model."""
    default = default_generator()
    if ("generator", default, "") in _loaded:
        return default
    if not _recent_failure(default) and (files := generators.family_of(default).files(default)):
        try:
            hub.locate(files)
        except Unavailable as why:
            _failed_defaults[default] = _FailedLoad(why.cause, time.monotonic())
    return generators.FALLBACK if _recent_failure(default) else default
