"""Writing files that a crash cannot damage and a spreadsheet will not run."""

import csv
import io
import os
import re
import secrets
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..errors import CONTROLS

STUDY_MARKER = "study.json"
"""A folder with this file in it belongs to a study."""
DRAFT = re.compile(r"\._([0-9a-f]{16}|result\.json|report\.html)")
"""How a file is named until it is complete."""


def atomic_write(path: Path, data: bytes, *, replace: bool = True) -> None:
    """Write a file atomically. After any crash or full disk, the file is either as it was or complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"._{secrets.token_hex(8)}")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if replace or not path.exists():
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_writable(folder: Path) -> None:
    """Raises the `OSError` that writing a file there would."""
    trial = folder / f"._{secrets.token_hex(8)}"
    atomic_write(trial, b"trial")
    trial.unlink()


def _as_text(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = CONTROLS.sub(lambda found: found[0] if found[0] in "\t\r\n" else " ", cell)
    is_formula = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{text}" if is_formula else text


def to_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    # Quoting all text keeps a semicolon from starting a new cell, and so a formula, in other locales.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([_as_text(cell) for cell in row] for row in (header, *rows))
    return text.getvalue()
