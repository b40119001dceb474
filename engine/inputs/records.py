"""Tables that name their own columns: JSON, JSON Lines and Parquet."""

import io
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import DepictedError
from ..settings import MB

Lines = list[list[object]]
MAX_CELLS = 20_000_000
MAX_ROWS = 2**20
"""As in a spreadsheet."""


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1")


def is_json(text: str) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"', text))


def json_lines(text: str) -> Lines:
    """The header, then a line a record."""
    decoder, space = json.JSONDecoder(), re.compile(r"\s*")
    text, at = text.strip(), 0
    records: list[Any] = []
    try:
        while at < len(text):
            value, at = decoder.raw_decode(text, at)
            records += value if isinstance(value, list) else [value]
            at += len(space.match(text, at)[0])  # type: ignore[index]
        return _lines([_flat(row) for record in records for row in _by_annotation(record)])
    except json.JSONDecodeError as error:
        raise DepictedError(f"Line {error.lineno} of the table is not valid JSON; correct it.") from error
    except (RecursionError, AttributeError, ValueError) as error:
        raise DepictedError("The JSON is not a list of records; save one object a row.") from error


def _by_annotation(record: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Give a row for each rater of a task, as Label Studio's own CSV does."""
    annotations = record.get("annotations")
    if not isinstance(annotations, list) or len(annotations) < 2:
        return [record]
    return [{**record, "annotations": annotation} for annotation in annotations]


def _flat(record: Mapping[str, Any], prefix: str = "") -> dict[str, object]:
    cells: dict[str, object] = {}
    for name, value in record.items():
        if isinstance(value, list) and len(value) < 2:
            value = value[0] if value else None
        cells |= _flat(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return cells


def _lines(records: Sequence[Mapping[str, object]]) -> Lines:
    header = list(dict.fromkeys(name for record in records for name in record))
    check_size(len(records), len(records) * len(header))
    return [[*header], *([record.get(name) for name in header] for record in records)]


def check_size(rows: int, cells: int) -> None:
    """Refuse a table past the limits, for the kinds of file in which a few bytes can stand for very many cells."""
    if rows > MAX_ROWS:
        raise DepictedError(f"The table has more than the limit of {MAX_ROWS:,} rows; use a part of it.")
    if cells > MAX_CELLS:
        raise DepictedError(f"The table has more than the limit of {MAX_CELLS:,} cells; use a part of it.")


def parquet_lines(data: bytes) -> Lines:
    import pyarrow
    from pyarrow import parquet

    try:
        schema = parquet.read_metadata(io.BytesIO(data)).schema
        # Embedded images are not read. Text stays a dictionary, so that a repeated value is held once.
        wanted = [
            column.path
            for column in schema
            if column.physical_type != "BYTE_ARRAY" or column.logical_type.type == "STRING"
        ]
        file = parquet.ParquetFile(io.BytesIO(data), read_dictionary=wanted)
        groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
        chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
        chunks = [chunk for chunk in chunks if chunk.path_in_schema in wanted]
        check_size(sum(group.num_rows for group in groups), sum(chunk.num_values for chunk in chunks))
        if sum(chunk.total_uncompressed_size for chunk in chunks) > 100 * MB:
            raise DepictedError("The table unpacks to more than the limit of 100 MB; use a part of it.")
        table = file.read(wanted, use_threads=False).flatten()
        columns = [[cell for chunk in column.chunks for cell in _cells(chunk)] for column in table.columns]
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise DepictedError("The Parquet file is damaged or cut off; save it again.") from error
    return [table.column_names, *map(list, zip(*columns, strict=True))]


def _cells(chunk: Any) -> list[object]:
    if not hasattr(chunk, "dictionary"):
        return chunk.to_pylist()
    values = chunk.dictionary.to_pylist()
    return [None if index is None else values[index] for index in chunk.indices.to_pylist()]
