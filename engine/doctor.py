"""`depicted doctor`: what this machine has, and whether an audit works on it, as text to paste into a report."""

import platform
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import psutil
from huggingface_hub import get_token

from . import first_run, jobs
from .core.phrases import count, exclusions, format_duration, format_size
from .errors import DepictedError, first_sentence, safe_to_show
from .formats.rerun import library_versions
from .labelling import reader
from .models import encoders, faces, generators, hub, language, pace, registry, time_estimates
from .models.cache import MemoryCache, open_store
from .models.downloads import Unavailable
from .models.generators.base import FREE_BATCH
from .models.runner import Runner
from .settings import VERSION

PROMPT = "photo portrait of a doctor"
AUDIT = 50
Say = Callable[[str], None]


def _machine() -> Iterator[str]:
    yield f"Depicted {VERSION}, on Python {platform.python_version()} and {platform.platform(terse=True)}"
    yield "Libraries: " + ", ".join(f"{name} {version}" for name, version in library_versions().items())
    yield f"Device: {registry.hardware()}"
    memory = psutil.virtual_memory()
    yield f"Memory: {format_size(memory.available)} free of {format_size(memory.total)}"
    drawing, encoding, reading = registry.precisions()
    yield f"Precision: {drawing} for the generator, {encoding} for the encoder and {reading} for the reader"
    yield f"Hub: {'a' if get_token() else 'no'} token is set, and models are kept in {first_run.cache_folder()}"


def _state(files: hub.Files | None) -> str:
    try:
        lacking = hub.survey(files).lacking if files else 0
    except Unavailable as why:
        return f"refused, because {why}"
    return f"not cached; {format_size(lacking)} to download" if lacking else "cached"


def _face_finder() -> str:
    finder = faces.choose()
    return f"ready ({finder.info.id})" if finder else f"missing; {faces.HOW_TO_GET_IT}"


def _models() -> Iterator[str]:
    generator = registry.default_generator()
    yield f"Generator {generator}: {_state(generators.family_of(generator).files(generator))}"
    yield f"Encoder {encoders.DEFAULT}: {_state(encoders.files_of(encoders.DEFAULT))}"
    for name in first_run.readers(None)[:1]:
        yield f"Reader {name}: {_state(encoders.files_of(name))}"
    yield f"Face finder: {_face_finder()}"
    yield f"Safety checker, for the page: {_state(registry.safety_checker_files())}"
    bert = hub.Files(language.NAMED[language.DEFAULT], hub.TRANSFORMERS)
    yield f"Language model {language.DEFAULT}: {_state(bert)}"


def _paces() -> Iterator[str]:
    timed = [name for name in generators.names() if pace.measured.of(name)]
    for name in timed:
        seconds = time_estimates.audit_seconds(name, AUDIT) or 0
        yield f"Pace of {name}: {seconds / AUDIT:.2f} s a picture, so an audit of {AUDIT} takes {format_duration(seconds)}"
    if not timed:
        yield "Pace: not measured yet. The first few seconds of drawing will measure it."


def _failure(error: Exception) -> str:
    """Word an error for whoever must mend it. A library's own is given with the place that it came from."""
    if isinstance(error, DepictedError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    file = "/".join(Path(place.filename).parts[-3:])
    return f"{type(error).__name__}: {first_sentence(error)} (in {file}, line {place.lineno})"


def _load_generator(name: str) -> str:
    generator = registry.generator(name)
    generator.place()
    return f"revision {generator.info.revision[:12]}, in {generator.info.precision}"


def _load_encoder() -> str:
    return f"revision {registry.encoder(encoders.DEFAULT).info.revision[:12]}"


def _load_reader(name: str) -> str:
    loaded = reader.need_reader(reader.choose_reader(name), "An audit")
    return f"revision {loaded.info.revision[:12]}, in {loaded.info.precision}"


def _audit(generator: str, pictures: int) -> str:
    """Audit a few pictures, none of which may come from a cache."""
    nothing = MemoryCache(0)
    options = {"prompt": PROMPT, "n": pictures, "generator": generator}
    with closing(jobs.start("audit", options, Runner(open_store(), nothing, nothing))) as updates:
        *_, last = updates
    items = last.result("done").items
    excluded = Counter[str](item.excluded for item in items if item.excluded)
    reasons = " ".join(exclusions(excluded))
    if excluded.total() == len(items):
        raise DepictedError(f"All were drawn, and none could be read. {reasons}")
    with_faces = sum(bool(item.face) for item in items)
    read = f"{len(items) - excluded.total()} read, and a face found in {with_faces}"
    return f"{read}. {reasons}" if excluded else read


def _try(what: str, step: Callable[[], str], say: Say) -> bool:
    started = time.monotonic()
    try:
        say(f"{what}: {step()} ({time.monotonic() - started:.1f} s)")
    except Exception as error:  # Whatever it is, it is what the user has come to find.
        say(f"{what}: FAILED. {_failure(error)}")
        return False
    return True


def _draw(say: Say) -> bool:
    generator = registry.default_generator()
    worked = [_try(f"Loading {generator}", partial(_load_generator, generator), say)]
    if not worked[0]:
        # The rest can still be tried.
        generator = generators.FALLBACK
    worked.append(_try(f"Loading {encoders.DEFAULT}", _load_encoder, say))
    for name in first_run.readers(None)[:1]:
        worked.append(_try(f"Loading {name}", partial(_load_reader, name), say))
    # A GPU's pace shows only in a batch.
    pictures = FREE_BATCH if registry.draws_in_batches() else 3
    worked.append(
        _try(
            f"Auditing {count(pictures, 'picture')} from {generator}",
            partial(_audit, generator, pictures),
            say,
        )
    )
    return all(worked)


def examine(draw: bool, show: Say) -> bool:
    """Show the report a line at a time. Say whether all that was tried worked."""

    def say(line: str) -> None:
        show(safe_to_show(line.replace(str(Path.home()), "~") if Path.home().name else line))

    for line in (*_machine(), ""):
        say(line)
    for line in _models():
        say(line)
    say("")
    worked = _draw(say) if draw else True
    for line in _paces():
        say(line)
    return worked
