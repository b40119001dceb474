"""A result's items as CSV that a spreadsheet will not run."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from engine.results.result import Result


def _safe(cell: Any) -> Any:
    dangerous = isinstance(cell, str) and (
        cell.startswith(("\t", "\r", "\n")) or cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    )
    return f"'{cell}" if dangerous else cell


def to_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    text = io.StringIO()
    # Quoting all text keeps a semicolon from starting a new cell, and so a formula, in other locales.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(
        [_safe(cell) for cell in row] for row in (header, *rows)
    )
    return text.getvalue()


def _flat(value: Any, name: str = "") -> dict[str, Any]:
    if isinstance(value, list):
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        return {name: value}
    return {
        column: cell
        for key, part in value.items()
        for column, cell in _flat(part, f"{name}.{key}" if name else str(key)).items()
    }


def items_csv(result: Result) -> str:
    records = []
    for item in result.items:
        record = item.model_dump(
            mode="json", exclude={"inside": True, "other": {"inside"}, "settings": True, "x": True, "y": True}
        )
        if result.kind == "probe":
            record["log_ratio"] = item.log_ratio(result.settings.words)
        pictures = record.pop("pictures", None)
        records += (
            [record]
            if pictures is None
            else [{"prompt": item.prompt, "values": item.values, **picture} for picture in pictures]
        )
    flat = [_flat(record) for record in records]
    header = list(dict.fromkeys(column for record in flat for column in record))
    return to_csv(header, ([record.get(column) for column in header] for record in flat))
