"""Parquet files that hold their pictures, as Hugging Face's datasets do, unpacked into a folder with a manifest."""

import itertools
import json
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from ..errors import DepictedError
from ..settings import MB, Limits
from .class_labels import class_names
from .nested_rows import Cells, by_picture, plain_row
from .records import DAMAGED_PARQUET
from .sets import Entry, Opener, check_count, clean_name, every_file
from .tables import IMAGE_NAME


def _picture_column(file: Any) -> Any:
    """Find the column of the pictures' bytes, if there is one."""
    columns = [column for column in file.schema if column.path.endswith(".bytes")]
    if len(columns) > 1:
        raise DepictedError(
            f"Both “{_title(columns[0])[:40]}” and “{_title(columns[1])[:40]}” hold pictures; keep one of the columns."
        )
    if columns and columns[0].max_repetition_level > 1:
        raise DepictedError(
            f"“{_title(columns[0])[:40]}” holds lists of lists; give each row one list of pictures."
        )
    return columns[0] if columns else None


def _title(column: Any) -> str:
    return re.sub(r"\.list\.(element|item)\b|\.bytes$", "", column.path)


def _check_size(files: Sequence[Any], limits: Limits) -> None:
    groups = [file.metadata.row_group(index) for file in files for index in range(file.num_row_groups)]
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    check_count(sum(chunk.num_values for chunk in chunks if chunk.path_in_schema.endswith(".bytes")), limits)
    if sum(group.total_byte_size for group in groups) > limits.zip_mb * MB:
        raise DepictedError(
            f"The Parquet file unpacks to more than the limit of {limits.zip_mb:,} MB; use a part of it."
        )


def _pictures(file: Any) -> Iterator[tuple[Cells, Cells]]:
    """Give each picture's bytes and path, and the texts and numbers of its row."""
    column, names = _picture_column(file), class_names(file.schema_arrow)
    title = _title(column)
    for batch in file.iter_batches(batch_size=8):
        for row in batch.to_pylist():
            for cells in by_picture(plain_row(row, names), title if column.max_repetition_level else None):
                picture = cells.pop(title, None) or {}
                yield picture, {name: cell for name, cell in cells.items() if _is_for_a_manifest(cell)}


def _is_for_a_manifest(cell: object) -> bool:
    if isinstance(cell, list):
        return all(isinstance(member, str | None) for member in cell)
    return isinstance(cell, str | int | float)


def _unpack(files: Sequence[Any], folder: Path, limits: Limits) -> None:
    records: list[Cells] = []
    size = 0
    for picture, cells in itertools.chain.from_iterable(map(_pictures, files)):
        own_name = PurePosixPath(clean_name(picture.get("path") or "")).name
        safe_name = re.sub(r"[^\w.-]", "_", own_name)[-60:]
        name = f"{len(records) + 1}-{safe_name if IMAGE_NAME.search(own_name) else 'picture.png'}"
        # A repeated picture is stored once, so the file's own sizes can understate this.
        size += (folder / name).write_bytes(picture.get("bytes") or b"")
        if size > limits.zip_mb * MB:
            raise DepictedError(
                f"The pictures come to more than the limit of {limits.zip_mb:,} MB; use fewer."
            )
        records.append(cells | {"file": name})
    if files and not records:
        raise DepictedError("The Parquet file's column of pictures is empty; use one that holds some.")
    (folder / "manifest.jsonl").write_text("\n".join(map(json.dumps, records)), encoding="utf-8")


def _with_pictures(entries: Sequence[Entry], opener: Opener) -> list[Any]:
    from pyarrow import parquet

    files = [parquet.ParquetFile(opener.enter_context(opener.open(entry))) for entry in entries]
    return [file for file in files if _picture_column(file)]


@contextmanager
def unpacked(source: Path | None, limits: Limits) -> Iterator[Path | None]:
    """Give a temporary folder in place of a source whose pictures are all in Parquet files, and else the source."""
    with Opener() as opener:
        entries = every_file(source, opener, limits) if source and source.exists() else []
        tables = [entry for entry in entries if entry.name.casefold().endswith(".parquet")]
        if not tables or any(IMAGE_NAME.search(entry.name) for entry in entries):
            yield source
            return
        import pyarrow

        folder = Path(opener.enter_context(tempfile.TemporaryDirectory(prefix="depicted-")))
        try:
            files = _with_pictures(tables, opener)
            _check_size(files, limits)
            _unpack(files, folder, limits)
        except pyarrow.ArrowException as error:
            raise DepictedError(DAMAGED_PARQUET) from error
        yield folder if files else source
