"""Run a job to its end, save it, and open or export a result. The command line and Python share this."""

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.config import NO_LIMITS, base_url
from engine.errors import DepictedError, explain
from engine.inputs.sets import Entry
from engine.inputs.text import read_bytes
from engine.jobs import balance, check, comparison, probe, requests, spectrum
from engine.jobs.backend import Backend, Job, Update, local, thumbnail_of
from engine.jobs.suite.folder import StudyFolder
from engine.jobs.suite.run import process_rank, suite
from engine.report.render import report
from engine.results import link
from engine.results.result import Result, from_json
from engine.results.sheet import items_csv
from engine.results.store import open_store, unpack_pictures, write_whole
from engine.results.study import SHOWN

JOBS: dict[str, tuple[type[requests.Request], Callable[[Any, Backend], Job]]] = {
    "audit": (requests.Audit, spectrum.audit),
    "label": (requests.Label, spectrum.label),
    "compare": (requests.Compare, comparison.compare),
    "probe": (requests.Probe, probe.probe),
    "check": (requests.Check, check.check),
    "slider": (requests.Slider, balance.slider),
    "suite": (requests.Suite, suite),
}
REPORT_PICTURES = 1000


@dataclass(frozen=True)
class Outcome:
    result: Result
    pictures: Mapping[str, bytes] = field(default_factory=dict)


def start(job: str, options: Mapping[str, Any], backend: Backend) -> Job:
    request, run_job = JOBS[job]
    return run_job(request.of(**options), backend)


def run(
    job: str,
    options: Mapping[str, Any],
    out: str | Path | None = None,
    watch: Callable[[Update], None] | None = None,
    stoppable: bool = False,
) -> Outcome:
    """With `stoppable`, Ctrl-C ends the run and keeps what is there."""
    folder = None if out is None else Path(out)
    if folder and folder.exists() and not folder.is_dir():
        raise DepictedError(f"{folder} is a file; give a folder to save into.")
    if folder and job != "suite":
        refuse_study(folder)
    backend = local("thumbnail", "original") if folder else local()
    last, pictures, stopped = None, dict[str, bytes](), False
    try:
        with closing(
            start(job, {**options, "out": folder} if job == "suite" else options, backend)
        ) as updates:
            for last in updates:
                pictures |= last.pictures if len(pictures) < REPORT_PICTURES else {}
                for name, data in last.files.items():
                    if folder:
                        write_whole(folder / name, data)
                if watch:
                    watch(last)
    except KeyboardInterrupt:
        if not stoppable or last is None:
            raise
        stopped = True
    except OSError as error:
        raise DepictedError(explain(error)) from error
    assert last
    outcome = Outcome(last.result("stopped" if stopped else "done"), pictures)
    # A study that is stopped while it runs again must not lose its finished result.
    if folder and not (
        job == "suite" and (process_rank()[0] or (stopped and (folder / "result.json").exists()))
    ):
        save(outcome, folder)
    return outcome


def refuse_study(folder: Path) -> None:
    """Saving any other result into a study's folder would replace the study's own."""
    if (folder / "study.json").exists():
        raise DepictedError(f"{folder} holds a study, which is left as it is; choose another folder.")


def save(outcome: Outcome, folder: Path) -> None:
    try:
        write_whole(folder / "result.json", outcome.result.to_json().encode())
        write_whole(folder / "report.html", export(outcome, "html").encode())
    except OSError as error:
        raise DepictedError(explain(error)) from error


def load(source: str | Path) -> Outcome:
    """A link, a result.json, or a folder that holds one."""
    if (
        isinstance(source, str)
        and (link.is_link(source) or source.startswith(("http://", "https://")))
        and not _exists(source)
    ):
        result = link.decode(source)
        return Outcome(result, _stored_pictures(result))
    try:
        path = Path(source) / "result.json" if Path(source).is_dir() else Path(source)
        result = from_json(read_bytes(path, NO_LIMITS))
        return Outcome(result, _stored_pictures(result) or saved_pictures(result, path.parent))
    except OSError as error:
        raise DepictedError(explain(error)) from error


def _exists(path: str) -> bool:
    return len(path) < 255 and Path(path).exists()


def _stored_pictures(result: Result) -> dict[str, bytes]:
    return unpack_pictures(open_store().get(result.settings.pictures)) if result.settings.pictures else {}


def saved_pictures(result: Result, folder: Path) -> dict[str, bytes]:
    """Thumbnails of the generated images that were saved beside a result."""
    files = {}
    if result.kind == "suite":
        study, prompts = StudyFolder(folder), [item for item in result.items if hasattr(item, "pictures")]
        return {
            key: data
            for number, item in enumerate(prompts[: REPORT_PICTURES // SHOWN])
            for key, data in study.thumbnails(item, f"{number}.", SHOWN).items()
        }
    for index, item in enumerate(result.items[:REPORT_PICTURES]):
        if result.kind == "slider":
            files[str(index)] = folder / "images" / f"stop-{index + 1}.png"
        elif (seed := getattr(item, "seed", None)) is not None:
            files[str(index)] = folder / "images" / getattr(item, "set", "") / f"seed-{seed}.png"
            files[f"b{index}"] = folder / "before" / f"seed-{seed}.png"
    return {key: thumbnail_of(Entry(key, file)) for key, file in files.items() if file.is_file()}


def export(outcome: Outcome, form: str) -> str:
    writers: dict[str, Callable[[], str]] = {
        "json": outcome.result.to_json,
        "csv": lambda: items_csv(outcome.result),
        "html": lambda: report(outcome.result, outcome.pictures),
        "link": lambda: link.encode(outcome.result, base_url()),
    }
    if form not in writers:
        raise DepictedError(f"There is no export as “{form}”; choose from {', '.join(writers)}.")
    return writers[form]()
