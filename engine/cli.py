"""The `depicted` command, with progress on standard error and the answer on standard output."""

import io
import os
import sys
from collections.abc import Sequence
from contextlib import closing, redirect_stdout
from typing import Any

from . import jobs, terminal
from .arguments import parse
from .errors import DepictedError, explain
from .features import COMMANDS
from .formats.folder import export, load


def _execute(options: dict[str, Any]) -> None:
    name = options.pop("command")
    if name == "export":
        print(export(load(options["source"]), options["form"]).rstrip("\n"))
        return
    as_json, out = options.pop("json"), options.pop("out")
    given = COMMANDS[name].request.from_command_line(options)
    if given.get("dry_run"):
        plan = jobs.plan(name, {**given, "out": out})
        if as_json:
            print(plan.model_dump_json())
        else:
            terminal.print_plan(plan)
        return
    with redirect_stdout(sys.stderr), closing(terminal.Progress()) as progress:
        outcome = jobs.run(name, given, out, progress.show, stoppable=True)
    if not jobs.reports(name):
        return
    terminal.print_fallbacks(outcome.result)
    if as_json:
        print(export(outcome, "json"))
        return
    terminal.print_result(outcome.result)
    if out:
        print(f"Saved result.json and report.html in {out}.")


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        _execute(parse(sys.argv[1:] if argv is None else argv))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (DepictedError, OSError) as error:
        print(explain(error), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
