"""Run a command, with progress on standard error and the answer on standard output."""

import re
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from engine import api
from engine.jobs.backend import Update
from engine.jobs.suite.run import process_rank
from engine.jobs.suite.versus import versus
from engine.report.render import view
from engine.results.result import Result
from engine.results.wording import sentences

MOST_ROWS = 50


class Progress:
    """One line that rewrites itself in a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self.started, self.shown, self.live = time.monotonic(), 0.0, sys.stderr.isatty()

    def __call__(self, update: Update) -> None:
        now = time.monotonic()
        if not self.shown:
            self.started, self.first = now, update.done
        if now - self.shown < (0.2 if self.live else 10) and update.done < update.total:
            return
        self.shown, made = now, update.done - self.first
        left = (
            f", about {(now - self.started) / made * (update.total - update.done):.0f} s left"
            if made and update.done < update.total
            else ""
        )
        print(
            f"{update.done} of {update.total}{left}",
            end="\x1b[K\r" if self.live else "\n",
            file=sys.stderr,
            flush=True,
        )


def execute(options: dict[str, Any]) -> None:
    command, as_json, out = options.pop("command"), options.pop("json", None), options.pop("out", None)
    if command == "export":
        print(api.export(api.load(options["source"]), options["form"]).rstrip("\n"))
        return
    if command == "versus":
        outcome = api.Outcome(versus(api.load(options["first"]).result, api.load(options["second"]).result))
        if out:
            api.refuse_study(Path(out))
            api.save(outcome, Path(out))
    else:
        # With a prompt for X alone, the one set on the command line is Y.
        if (
            command == "compare"
            and options["x_prompt"]
            and options["x"]
            and not (options["y"] or options["y_prompt"])
        ):
            options |= {"x": None, "y": options["x"]}
        with redirect_stdout(sys.stderr):
            outcome = api.run(command, options, out, Progress(), stoppable=True)
        if command == "suite" and process_rank()[0]:
            return
    for note in outcome.result.notes:
        if note.code == "fallback":
            print(note.text, file=sys.stderr)
    if as_json:
        print(outcome.result.to_json())
        return
    _summarise(outcome.result)
    if out:
        print(f"Saved result.json and report.html in {out}.")


def _printable(text: object) -> str:
    """A link's or a file's text must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(text))


def _summarise(result: Result) -> None:
    console = Console(highlight=False, width=None if sys.stdout.isatty() else 160)
    print("\x1b[K" * sys.stdout.isatty() + "\n".join(map(_printable, sentences(result))))
    for block in view(result).blocks:
        if block.printed and block.table:
            table = Table(box=box.SIMPLE_HEAD, show_edge=False)
            for name in block.table.head:
                table.add_column(Text(_printable(name)), overflow="fold")
            for row in block.table.rows[:MOST_ROWS]:
                table.add_row(*(Text(_printable(cell)) for cell in row))
            print(f"\n{_printable(block.title)}")
            console.print(table)
            if len(block.table.rows) > MOST_ROWS:
                print(f"… and {len(block.table.rows) - MOST_ROWS} more rows, in the report (--out).")
    for note in result.notes:
        if note.code != "fallback":
            print(f"Note: {_printable(note.text)}")
