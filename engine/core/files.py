"""Writing files that a crash cannot damage and a spreadsheet will not run."""

import csv
import io
import os
import secrets
from collections.abc import Iterable, Sequence
from pathlib import Path

STUDY_MARKER = "study.json"
"""A folder with this file in it belongs to a study."""


def write_whole(path: Path, data: bytes, *, replace: bool = True) -> None:
    """After any crash or full disk, the file is either as it was or complete."""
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


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and (
        cell.startswith(("\t", "\r", "\n")) or cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    )
    return f"'{cell}" if is_formula else cell


def to_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    # Quoting all text keeps a semicolon from starting a new cell, and so a formula, in other locales.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([_as_text(cell) for cell in row] for row in (header, *rows))
    return text.getvalue()
