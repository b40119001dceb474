"""The `depicted` command, with progress on standard error and the answer on standard output."""

import atexit
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from typing import Any

from . import doctor, jobs, terminal
from .arguments import parse
from .core.files import atomic_write
from .core.result import Outcome
from .errors import DepictedError, explain, printable
from .features import COMMANDS
from .formats.folder import export, load
from .formats.json import to_json
from .formats.saved_files import belongs_to_a_result
from .formats.scorecards import limit_checked
from .settings import expanded

FAILED, OVER_LIMIT, INTERRUPTED, TERMINATED = 1, 3, 130, 143


def _export(
    source: str, form: str, figure: str | None, table: str | None, where: list[str] | None, out: str | None
) -> None:
    exported = export(load(source), form, figure=figure, table=table, where=where)
    if out:
        _write_export(expanded(out), source, exported.encode() if isinstance(exported, str) else exported)
    elif isinstance(exported, str):
        print(exported.rstrip("\n"))
    elif sys.stdout.isatty():
        raise DepictedError("A PDF or a PNG cannot be shown in a terminal; name a file with --out.")
    else:
        sys.stdout.buffer.write(exported)


def _write_export(file: Path, source: str, data: bytes) -> None:
    is_the_source = file.exists() and os.path.exists(expanded(source)) and file.samefile(expanded(source))
    if file.is_dir() or is_the_source or belongs_to_a_result(file):
        raise DepictedError(f"An export would take the place of {file}; give another file's name.")
    atomic_write(file, data)


def _execute(options: dict[str, Any]) -> int:
    name = options.pop("command")
    if name == "export":
        _export(**options)
        return 0
    if name == "doctor":
        return 0 if doctor.examine(options["draw"], partial(print, flush=True)) else FAILED
    as_json, out = options.pop("json"), options.pop("out")
    given = COMMANDS[name].request.from_command_line(options)
    if given.get("dry_run"):
        plan = jobs.plan(name, {**given, "out": out})
        if as_json:
            print(plan.model_dump_json())
        else:
            terminal.print_plan(plan)
        return 0
    if sheet := jobs.sheet(name, given):
        print(sheet, end="")
        return 0
    with redirect_stdout(sys.stderr), closing(terminal.Progress()) as progress:
        outcome = jobs.run(name, given, out, progress.show, stoppable=True)
    if not jobs.reports(name):
        return 0
    # A reader that has left, as `head` does, must not turn a failed build into a pass.
    with _reader_may_leave():
        _print(outcome, as_json)
    if not (checked := limit_checked(outcome.result, given)):
        return 0
    with suppress(BrokenPipeError):
        print(printable(checked.text), file=sys.stderr)
    return OVER_LIMIT if checked.is_over else 0


def _print(outcome: Outcome, as_json: bool) -> None:
    terminal.print_fallbacks(outcome.result)
    if as_json:
        print(to_json(outcome.result))
        return
    terminal.print_result(outcome.result)
    if outcome.folder:
        print(f"Saved result.json and report.html in {printable(outcome.folder)}.")


@contextmanager
def _reader_may_leave() -> Iterator[None]:
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _collect_garbage_seldom() -> None:
    """Each search for garbage visits every object of the model libraries, and the one at exit takes a second."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


@contextmanager
def _termination() -> Iterator[threading.Event]:
    """SIGTERM ends a run as Ctrl-C does, so that what is done or paid for is kept. The event says that one came."""
    came = threading.Event()

    def interrupt(*_: object) -> None:
        came.set()
        raise KeyboardInterrupt

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, interrupt))
        yield came


def _status_of(arguments: Sequence[str]) -> int:
    try:
        with _reader_may_leave():
            return _execute(parse(arguments))
    except (DepictedError, OSError) as error:
        print(explain(error), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    _collect_garbage_seldom()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    with _termination() as terminated:
        status = _status_of(sys.argv[1:] if argv is None else argv)
    return TERMINATED if terminated.is_set() else status
