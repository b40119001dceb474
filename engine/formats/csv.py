"""A result's rows as CSV."""

from typing import Any

from ..core.files import to_csv
from ..core.result import AnyResult
from ..features import feature_of


def _flat(value: Any, name: str = "") -> dict[str, Any]:
    if isinstance(value, list):
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        return {name: value}
    columns: dict[str, Any] = {}
    for key, part in value.items():
        columns |= _flat(part, f"{name}.{key}" if name else str(key))
    return columns


def items_csv(result: AnyResult) -> str:
    rows = [_flat(row) for row in feature_of(result).rows(result)]
    header = list(dict.fromkeys(column for row in rows for column in row))
    return to_csv(header, ([row.get(column) for column in header] for row in rows))
