"""The `depicted` command, with progress on standard error and the answer on standard output."""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, redirect_stdout
from typing import Any

from . import jobs, terminal
from .arguments import parse
from .core.result import Outcome
from .errors import DepictedError, explain, printable
from .features import COMMANDS
from .formats.folder import export, load
from .formats.scorecards import gap_checked

OVER_LIMIT = 3


def _execute(options: dict[str, Any]) -> int:
    name = options.pop("command")
    if name == "export":
        print(export(load(options["source"]), options["form"]).rstrip("\n"))
        return 0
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
    if given.get("max_gap") is None:
        return 0
    checked = gap_checked(outcome.result, given["max_gap"])
    print(printable(checked.text), file=sys.stderr)
    return OVER_LIMIT if checked.is_over else 0


def _print(outcome: Outcome, as_json: bool) -> None:
    terminal.print_fallbacks(outcome.result)
    if as_json:
        print(export(outcome, "json"))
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


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        with _reader_may_leave():
            return _execute(parse(sys.argv[1:] if argv is None else argv))
    except (DepictedError, OSError) as error:
        print(explain(error), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
