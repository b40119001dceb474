"""Tables that name their own columns: JSON, JSON Lines and Parquet."""

import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..errors import DepictedError
from ..settings import MB
from .class_labels import ClassNames, class_names, has_labels, named
from .sizes import check_size

Lines = Sequence[Sequence[object]]
# Numbers stay as they were written, so that the model "1.10" is not "1.1".
DECODER = json.JSONDecoder(parse_float=str)
DAMAGED_PARQUET = "The Parquet file is damaged or cut off; save it again."
BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")
COMMENTS = r"\s*+(?:(?://|#).*+\s*+)*+"
CLASS_NAMES = "depicted_class_names"
"""The first key of a DataFrame's JSON, which keeps the order of its classes."""


def has_records(text: str) -> bool:
    """Say whether the text is JSON objects, which name their columns."""
    return bool(re.match(COMMENTS + r'(\[\s*)?\{\s*"', text))


def is_array(text: str) -> bool:
    """Say whether the text is a JSON array of texts, or of rows of them."""
    return bool(re.match(r'\s*\[\s*(\[\s*)?"', text)) and text.rstrip().endswith("]")


def json_lines(text: str) -> Lines:
    """Give a line a row, after the header if the rows are records."""
    check_size(0, text.count(","))
    try:
        if is_array(text):
            array = DECODER.decode(text)
            check_size(len(array), 0)
            return [row if isinstance(row, list) else [row] for row in array]
        # Counting first takes no memory.
        for rows, _ in enumerate(_objects(text), 1):
            check_size(rows, 0)
        return _at_their_lines(_lines(list(_objects(text))), text)
    except json.JSONDecodeError as error:
        raise DepictedError(f"Line {error.lineno} of the table is not valid JSON; correct it.") from error
    except (RecursionError, AttributeError, TypeError, ValueError) as error:
        raise DepictedError("The JSON is not a list of records; save one object a row.") from error


def _at_their_lines(lines: Lines, text: str) -> Lines:
    """Put back the blank lines of JSON Lines, so that each record has the number of its line."""
    header, *rows = lines
    are_records = [line.lstrip().startswith("{") for line in text.split("\n")]
    if sum(are_records) != len(rows):
        return lines
    records = iter(rows)
    return [header, *(next(records) if is_record else [] for is_record in are_records)]


def _objects(text: str) -> Iterator[Any]:
    """Parse one at a time. pandas.read_json holds them all, and takes "007" for 7 and a column of seeds for floats."""
    at = 0
    while (gap := BETWEEN_RECORDS.match(text, at)) and gap.end() < len(text):
        record, at = DECODER.raw_decode(text, gap.end())
        yield record
    if text.lstrip().startswith("[") and "]" not in text[at:]:
        raise DepictedError("The JSON is cut off; save it again.")


def _is_column(value: Any) -> bool:
    """As pandas' to_json writes one, or as a list."""
    if isinstance(value, dict):
        return all(map(str.isdecimal, value))
    return isinstance(value, list) and not any(isinstance(cell, dict | list) for cell in value)


def _lines(objects: Sequence[Mapping[str, Any]]) -> Lines:
    import pandas

    rows: Any = objects[0]
    if len(objects) == 1 and rows.keys() - {CLASS_NAMES} == {"columns", "data"}:
        # As pandas' to_json splits a table. The empty line gives each row the number that it has in a CSV.
        return [[], *map(list, [rows["columns"], *rows["data"]])]
    if len(objects) == 1 and all(map(_is_column, rows.values())):
        length, width = max(map(len, rows.values())), len(rows)
    else:
        rows = [_flat(row) for record in objects for row in _by_annotation(record)]
        length, width = len(rows), len(set().union(*rows))
    check_size(length, length * width)
    table = pandas.DataFrame(rows, dtype=object)
    return [list(table.columns), *table.to_numpy(na_value=None).tolist()]


def _by_annotation(record: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Give a row for each rater of a task, as Label Studio's own CSV does."""
    annotations = record.get("annotations")
    if not isinstance(annotations, list) or len(annotations) < 2:
        return [record]
    return [{**record, "annotations": annotation} for annotation in annotations]


def unwrapped(cell: Any) -> Any:
    """A list of one value is that value, and an empty one is a gap."""
    return next(iter(cell), None) if isinstance(cell, list) and len(cell) < 2 else cell


def _flat(record: Mapping[str, Any], prefix: str = "") -> dict[str, object]:
    cells: dict[str, object] = {}
    for name, value in record.items():
        value = unwrapped(value)
        cells |= _flat(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return cells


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
        names = class_names(file.schema_arrow)
        columns = [_column(table.column(at), title, names) for at, title in enumerate(table.column_names)]
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise DepictedError(DAMAGED_PARQUET) from error
    return [table.column_names, *map(list, zip(*columns, strict=True))]


def _column(column: Any, title: str, names: ClassNames) -> list[object]:
    cells = (cell for chunk in column.chunks for cell in _cells(chunk))
    if has_labels(title, names):
        cells = (named(cell, title, names) for cell in cells)
    return list(map(unwrapped, cells))


def _cells(chunk: Any) -> list[object]:
    if not hasattr(chunk, "dictionary"):
        return chunk.to_pylist()
    values = chunk.dictionary.to_pylist()
    return [None if index is None else values[index] for index in chunk.indices.to_pylist()]


def parquet_class_names(data: bytes) -> ClassNames:
    from pyarrow import parquet

    return class_names(parquet.read_schema(io.BytesIO(data)))


def json_class_names(text: str) -> ClassNames:
    start = f'{{"{CLASS_NAMES}": '
    names = DECODER.raw_decode(text, len(start))[0] if text.startswith(start) else {}
    try:
        return {title: list(map(str, own)) for title, own in names.items()}
    except (AttributeError, TypeError):
        return {}
