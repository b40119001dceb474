"""Start a job, or run one to its end and save it. The command line, Python and the page share this."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from . import first_run
from .core.feature import Opened
from .core.files import STUDY_MARKER, check_writable
from .core.folder_lock import locked
from .core.pictures import MAX_THUMBNAILS, PictureId, to_show
from .core.plan import Plan, PlannedCommand
from .core.processes import process_rank
from .core.request import Options, Request, refuse_addresses
from .core.result import AnyResult, Job, Outcome, Result, Update
from .core.schema import State
from .errors import DepictedError, ServiceError, explain
from .features import COMMANDS
from .formats import migrations, rerun
from .formats.destination import RunDestination, StudyDestination, holds_a_study
from .formats.folder import RESULT_FILE, load, opened
from .formats.saved_files import refuse_replaced_pictures
from .inputs.objects import as_sources
from .models import registry, user_objects
from .models.countdown import Countdown
from .models.generators.services import addresses
from .models.purchases import Purchases
from .models.runner import Runner, local_runner
from .settings import NO_LIMITS, expanded


def _result(given: object) -> object:
    loaded = load(given, with_pictures=False) if isinstance(given, str | Path) else given
    return loaded.result if isinstance(loaded, Outcome) else loaded


def _opened(given: object) -> object:
    if isinstance(given, list | tuple):
        return list(map(_opened, given))
    if isinstance(given, Outcome):
        saved_in = given.folder.resolve().name if given.folder else ""
        return Opened(given.result, pictures=lambda: given.pictures, saved_in=saved_in)
    if isinstance(given, Result):
        return Opened(given)
    return opened(given) if isinstance(given, str | Path) else given


def _request(name: str, options: Options) -> Request:
    command, given = COMMANDS[name], dict(options)
    for field, option in command.request.options().items():
        if option.holds == "result" and (value := given.get(field)) is not None:
            given[field] = _opened(value) if option.joined else _result(value)
    return command.request.of(**given)


def _continued(name: str, options: Options) -> dict[str, Outcome]:
    """The result that the job goes on from, if any, by the name of its option."""
    fields = (field for field, option in COMMANDS[name].request.options().items() if option.continues)
    given = {field: options.get(field) for field in fields}
    given |= {field: load(value) for field, value in given.items() if isinstance(value, str | Path)}
    given |= {field: Outcome(value) for field, value in given.items() if isinstance(value, Result)}
    return {field: value for field, value in given.items() if isinstance(value, Outcome)}


def _inputs(name: str, options: Options) -> Iterator[Path]:
    """The files and folders that the job reads, apart from the result that it goes on from."""
    for field, option in COMMANDS[name].request.options().items():
        if not option.holds or option.continues or field == "out":
            continue
        given = options.get(field)
        for value in given if isinstance(given, list | tuple) else [given]:
            if isinstance(value, str | Path) and os.path.exists(path := expanded(value)):
                yield path / RESULT_FILE if option.holds == "result" and path.is_dir() else path


def _models(name: str, options: Options) -> dict[str, str | None]:
    """Give the name in each of the job's options for a model, or None for its default."""
    fields = (field for field, option in COMMANDS[name].request.options().items() if option.model)
    return {field: str(options[field]) if options.get(field) else None for field in fields}


def _migration(name: str) -> Options:
    """A job that works in its own folder is handed what brings that folder to today's format."""
    return {"migrate": migrations.study_marker} if COMMANDS[name].has_own_folder else {}


def start(name: str, options: Options, runner: Runner) -> Job:
    """Begin a command's job. Nothing runs until its first update is asked for."""
    command, request = COMMANDS[name], _request(name, options)
    countdown = Countdown(runner.perform)
    job = command.job(request, replace(runner, perform=countdown.perform), **_migration(name))
    return _with_ending(job if command.revises else _with_provenance(job, request), countdown)


def _with_ending(job: Job, countdown: Countdown) -> Job:
    with closing(job):
        for update in job:
            yield replace(update, ends_at=countdown.ends_at(update.done, update.total))


def _with_provenance(job: Job, request: Request) -> Job:
    """Record the libraries, and how files were to be read, in each of the job's results."""
    names = [name for name, option in request.options().items() if option.reads_files]
    file_options = {name: getattr(request, name) for name in names if getattr(request, name)}

    def recorded(result: AnyResult) -> AnyResult:
        made = rerun.with_libraries(result)
        # A result that is revised or added to keeps its reference table's columns.
        settings = made.settings.changed(file_options=made.settings.file_options | file_options)
        return replace(made, settings=settings)

    with closing(job):
        yield from (update.amended(recorded) for update in job)


def sheet(name: str, options: Options) -> str | None:
    """The table to fill in, if that is all that is asked for."""
    make = COMMANDS[name].sheet
    return make(_request(name, options)) if make else None


@contextmanager
def _by_name(name: str, options: Options) -> Iterator[Options]:
    """The options with objects and addresses as the files and names that requests hold, for the length of a job."""
    given = dict(options)
    with ExitStack() as stack:
        for field, option in COMMANDS[name].request.options().items():
            value = given.get(field)
            if option.model in ("generator", "encoder") and callable(value):
                given[field] = stack.enter_context(user_objects.named(value))
                stack.callback(registry.release, given[field])
            elif option.model == "generator" and isinstance(value, str):
                given[field] = addresses.numbered(value)
            elif option.holds == "images" and not isinstance(value, str | Path | None):
                folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="depicted-"))
                given[field] = list(as_sources(value, Path(folder)))
        yield given


def plan(name: str, options: Options) -> Plan:
    """What the job would do."""
    command = COMMANDS[name]
    assert isinstance(command, PlannedCommand)
    if not command.has_own_folder:
        options = {**options, "out": None}
    with _by_name(name, options) as given:
        return command.plan(command.request.of(**given), NO_LIMITS, **_migration(name))


def reports(name: str) -> bool:
    """Say whether this process has the job's result.

    Of the processes that share a job's folder, only the first has its result.
    """
    return not COMMANDS[name].has_own_folder or process_rank().is_first


@contextmanager
def _destination(
    name: str, folder: Path | None, runner: Runner
) -> Iterator[RunDestination | StudyDestination | None]:
    """The folder is this job's alone until the end, and is known to be writable before anything is paid for."""
    if not folder:
        yield None
        return
    command, is_study = COMMANDS[name], (folder / STUDY_MARKER).exists()
    if folder.exists() and not folder.is_dir():
        raise DepictedError(f"{folder} is a file; give a folder to save into.")
    if is_study and not (command.has_own_folder or command.revises):
        raise holds_a_study(folder)
    rank = process_rank().rank if command.has_own_folder else 0
    # The first process holds the others' locks while it finishes a study.
    with locked(folder, rank, wait=rank > 0):
        check_writable(folder)
        kind = StudyDestination if is_study or command.has_own_folder else RunDestination
        yield kind(folder, runner.announce)


def run(
    name: str,
    options: Options,
    out: str | Path | None = None,
    watch: Callable[[Update], None] | None = None,
    stoppable: bool = False,
) -> Outcome:
    """Run a command's job to its end, and save it if asked.

    Args:
        name: the command.
        options: its request's fields. Objects and addresses are still as the user gave them.
        out: the folder to save into.
        watch: is called with each update.
        stoppable: whether Ctrl-C gives the result so far. Otherwise it is raised, once that is saved.
    """
    refuse_addresses({**options, "out": out})
    folder = None if out is None else expanded(out)
    if COMMANDS[name].has_own_folder:
        options = {**options, "out": folder}
    registry.release_changed()
    runner = local_runner("thumbnail", "original") if folder else local_runner("thumbnail")
    try:
        with _destination(name, folder, runner) as destination:
            record = _JobRecord(watch, destination)
            continued = _continued(name, options)
            for earlier in continued.values():
                if not COMMANDS[name].revises:
                    for place in filter(None, {earlier.folder, folder}):
                        refuse_replaced_pictures(earlier.result, place)
                record.continue_from(earlier)
            interruption = record.follow(name, {**options, **continued}, runner, Purchases(folder))
            if isinstance(interruption, KeyboardInterrupt) and not (stoppable or destination):
                raise interruption
            outcome = record.outcome("stopped" if interruption else "done")
            if destination and reports(name):
                if not continued:
                    noted = rerun.against_earlier_run(outcome.result, destination.held)
                    outcome = replace(outcome, result=noted)
                outcome = destination.finish(outcome, is_cut_short=bool(interruption))
    except OSError as error:
        raise DepictedError(explain(error)) from error
    if isinstance(interruption, ServiceError) or (interruption and not stoppable):
        raise interruption
    return outcome


class _JobRecord:
    """What a job has given so far."""

    def __init__(
        self, watch: Callable[[Update], None] | None, destination: RunDestination | StudyDestination | None
    ) -> None:
        self._watch, self._destination = watch, destination
        self._pictures: dict[PictureId, bytes] = {}
        self._thumbnails = 0
        self._last: Update | None = None

    def continue_from(self, earlier: Outcome) -> None:
        self._pictures |= earlier.pictures
        if self._destination:
            self._destination.continue_from(earlier)

    def follow(
        self, name: str, options: Options, runner: Runner, purchases: Purchases
    ) -> KeyboardInterrupt | ServiceError | None:
        """Run the job. If it is cut short with something to save, return the cause, and otherwise raise it."""
        try:
            with (
                registry.one_generator_at_a_time(),
                _by_name(name, options) as given,
                first_run.downloads_announced(_models(name, given), runner.announce),
                purchases,
                closing(start(name, given, replace(runner, purchases=purchases))) as updates,
            ):
                if self._destination:
                    self._destination.spare(_inputs(name, given))
                for update in updates:
                    self._take(update)
        except (KeyboardInterrupt, ServiceError) as interruption:
            if not self._last:
                raise
            return interruption
        return None

    def _take(self, update: Update) -> None:
        self._last = update
        # What is picked from the whole run comes at its end.
        if self._thumbnails < MAX_THUMBNAILS or update.done == update.total:
            self._pictures |= update.pictures
            self._thumbnails += len(to_show(update.pictures))
        if self._destination:
            self._destination.take(update)
        if self._watch:
            self._watch(update)

    def outcome(self, state: State) -> Outcome:
        assert self._last
        return Outcome(self._last.result(state), self._pictures)
