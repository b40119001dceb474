"""What a run must download before it can begin, so that this can be said beforehand."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from cachetools import TTLCache, cached
from huggingface_hub import constants

from .core.phrases import format_size, in_a_list
from .labelling import reader
from .models import downloads, encoders, generators, hub, registry
from .models.downloads import Unavailable
from .settings import EngineSettings

Sizes = dict[str, int]
"""Bytes to download, by repository."""


def readers(name: str | None) -> list[str]:
    """List the reader that would be used, and then any that would take its place."""
    name = name or EngineSettings.read().reader
    if not name:
        return [reader.DEFAULT, reader.FALLBACK]
    return [] if name == reader.NONE else [name]


def _first_to_be_had(candidates: Sequence[str]) -> Sizes:
    for name in candidates:
        with suppress(Unavailable):
            files = encoders.files_of(name)
            return {files.source: hub.survey(files).lacking}
    return {}


def _to_read(encoder: str | None, reader_name: str | None) -> Sizes:
    encoder_names = [encoder] if encoder else [encoders.DEFAULT, encoders.FALLBACK]
    return _first_to_be_had(encoder_names) | _first_to_be_had(readers(reader_name))


def _to_draw_safely(generator: str) -> Sizes:
    sizes = {}
    with suppress(Unavailable):
        if files := generators.family_of(generator).files(generator):
            found = hub.survey(files)
            sizes[files.source] = found.lacking
            if found.names and not any(name.startswith("safety_checker/") for name in found.names):
                checker = registry.safety_checker_files()
                sizes[checker.source] = hub.survey(checker).lacking
    return sizes


@cached(TTLCache(32, registry.FALLBACK_SECONDS), lock=threading.Lock())
def _for_a_visitor(generator: str, encoder: str | None, reader_name: str | None, finished: int) -> int:
    return sum((_to_draw_safely(generator) | _to_read(encoder, reader_name)).values())


def bytes_for_a_visitor(generator: str, encoder: str | None, reader_name: str | None) -> int:
    """Size what an audit on the page would download. The hub is asked once a minute, or again after a download."""
    return _for_a_visitor(generator, encoder, reader_name, downloads.finished)


def cache_folder() -> str:
    folder = Path(constants.HF_HUB_CACHE)
    return str("~" / folder.relative_to(Path.home()) if folder.is_relative_to(Path.home()) else folder)


@contextmanager
def downloads_announced(models: Mapping[str, str | None], announce: Callable[[str], None]) -> Iterator[None]:
    """Before a job's first download, say all that it will download. A job with nothing to fetch asks the hub nothing.

    `models` has each of the job's options that names a model, with None for its default.
    """
    has_announced = False

    def before(download: downloads.Transfer) -> None:
        nonlocal has_announced
        if has_announced:
            return
        has_announced = True
        # A generator or a language model is loaded first, so only the models that read are still to come.
        sizes = {download.source: download.size}
        if "encoder" in models:
            for source, size in _to_read(models["encoder"], models.get("reader", reader.NONE)).items():
                sizes.setdefault(source, size)
        each = in_a_list([f"{source} ({format_size(size)})" for source, size in sizes.items() if size])
        announce(
            f"This run first downloads up to {format_size(sum(sizes.values()))} into {cache_folder()}, once: {each}."
        )

    earlier = downloads.before_each.set(before)
    try:
        yield
    finally:
        downloads.before_each.reset(earlier)
