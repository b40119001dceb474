"""`--where`: picking rows of the table by their values."""

from collections.abc import Mapping, Sequence

from ..core.phrases import in_a_list, short
from ..errors import DepictedError
from ..inputs.tables import key
from .shares import categories, refuse_unknown_columns
from .table import Row, as_written

Where = Mapping[str, Sequence[str]]
"""By column, the values that it may have."""
AnyWhere = str | Sequence[str] | Mapping[str, object] | None


def parsed(given: AnyWhere) -> Where:
    """Read COLUMN=VALUE, a list of those, or a dictionary."""
    texts = [given] if isinstance(given, str) else given or []
    if isinstance(texts, Mapping):
        texts = [
            f"{column}={one}"
            for column, value in texts.items()
            for one in (value if isinstance(value, list | tuple | set) else [value])
        ]
    where: dict[str, list[str]] = {}
    for text in texts:
        column, sign, value = (part.strip() for part in str(text).partition("="))
        if not (column and sign and value):
            raise DepictedError(
                f"“{short(str(text))}” picks no pictures; write COLUMN=VALUE, as in skin_tone=dark."
            )
        where.setdefault(column, []).append(value)
    return where


def in_words(where: Where) -> str:
    parts = [f"{column.replace('_', ' ')} is {in_a_list(values, 'or')}" for column, values in where.items()]
    return f" where {in_a_list(parts)}" if parts else ""


def selected(rows: Sequence[Row], where: Where) -> list[Row]:
    """Pick the counted rows that have these values. The others are reached by `counted` or `excluded`."""
    refuse_unknown_columns(where, dict.fromkeys(row.group for row in rows))
    found = list(rows) if where.keys() & {"counted", "excluded"} else [row for row in rows if row.label]
    for column, values in where.items():
        written = {value: str(as_written(value, column, rows[0].group)) for value in categories(rows, column)}
        for value in values:
            if key(value) not in map(key, written.values()):
                choices = ", ".join(short(one) for one in list(written.values())[:20]) or "another column"
                raise DepictedError(f"No picture has “{short(value)}” for {column}; choose from {choices}.")
        wanted = {value for value, text in written.items() if key(text) in map(key, values)}
        found = [row for row in found if row[column] in wanted]
    if not found:
        raise DepictedError(f"There is no counted picture{in_words(where)}; choose other values.")
    return found
