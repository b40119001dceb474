"""Progress and results as a terminal shows them."""

import sys

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text
from tqdm import tqdm

from .core import blocks
from .core.phrases import short
from .core.plan import Plan
from .core.result import AnyResult, Update
from .errors import printable
from .features import feature_of

MAX_ROWS = 50
MAX_IN_NOTES = 2500
"""Characters."""


class Progress:
    """The bar appears with the first update, so that a mistake is the only line printed. A job of one step has none."""

    def __init__(self) -> None:
        self.bar: tqdm | None = None
        self.ends_at: float | None = None

    def show(self, update: Update) -> None:
        is_live = sys.stderr.isatty()
        if self.bar is None and update.done == update.total:
            return
        if self.bar is None:
            self.ends_at = update.ends_at
            self.bar = tqdm(
                total=update.total,
                initial=update.done,
                desc=update.progress(),
                bar_format="{bar:20} {desc}" if is_live else "{desc}\n",
                mininterval=0.2 if is_live else 10,
                leave=not is_live,
            )
        self.bar.set_description_str(update.progress(), refresh=False)
        was_printed = self.bar.update(update.done - self.bar.n)
        # A batch's pictures come at once, and the next ones may be minutes away.
        if not was_printed and (is_live or (update.ends_at and not self.ends_at)):
            self.bar.refresh()
        self.ends_at = update.ends_at

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()


def _print_table(title: str, content: blocks.Table, most_rows: int = MAX_ROWS) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for name in content.head:
        table.add_column(Text(printable(name)), overflow="fold")
    for row in content.rows[:most_rows]:
        table.add_row(*(Text(printable(cell)) for cell in row))
    print(f"\n{printable(title)}")
    Console(highlight=False, width=None if sys.stdout.isatty() else 160).print(table)
    if len(content.rows) > most_rows:
        print(f"… and {len(content.rows) - most_rows} more rows, in the report (--out).")


def print_fallbacks(result: AnyResult) -> None:
    """On standard error, so that they are seen beside JSON too."""
    for note in result.notes:
        if note.code == "fallback":
            print(printable(note.text), file=sys.stderr)


def print_plan(plan: Plan) -> None:
    # The table cuts long prompts short, and those that are yet to be drawn must be seen whole.
    for line in (*dict.fromkeys(plan.prompts), "", plan.cost):
        print(printable(line))
    if plan.sets:
        _print_table("Each prompt and its reference", plan.table(), most_rows=len(plan.sets))
    for note in plan.notes:
        print(f"Note: {printable(note.text)}")


def print_result(result: AnyResult) -> None:
    feature = feature_of(result)
    for sentence in feature.sentences(result):
        print(printable(sentence))
    for block in feature.view(result).blocks:
        if block.printed and block.table:
            _print_table(block.title, block.table)
    notes = [note for note in result.notes if note.code != "fallback"]
    # Past a screenful, each is cut to the length of a line or two.
    is_long = sum(len(note.text) for note in notes) > MAX_IN_NOTES
    for note in notes:
        print(f"Note: {printable(short(note.text, 260) if is_long else note.text)}")
    if is_long:
        print("The report has the notes in full.")
