"""A result's rows as CSV."""

from typing import Any

from ..core.feature import Record
from ..core.files import to_csv
from ..core.result import AnyResult
from ..errors import DepictedError
from ..features import feature_of
from .scorecards import prompt_rows


def _flat(value: Any, name: str = "") -> dict[str, Any]:
    if isinstance(value, list):
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        return {name: value}
    columns: dict[str, Any] = {}
    for key, part in value.items():
        columns |= _flat(part, f"{name}.{key}" if name else str(key))
    return columns


def flat_rows(result: AnyResult) -> list[Record]:
    return [_flat(row) for row in feature_of(result).rows(result)]


def _as_csv(rows: list[Record]) -> str:
    header = list(dict.fromkeys(column for row in rows for column in row))
    return to_csv(header, ([row.get(column) for column in header] for row in rows))


def items_csv(result: AnyResult) -> str:
    return _as_csv(flat_rows(result))


def prompts_csv(result: AnyResult) -> str:
    if not (rows := prompt_rows(result)):
        raise DepictedError("This result has no table of prompts, as a study has; export it as “csv”.")
    return _as_csv([_flat(row) for row in rows])
