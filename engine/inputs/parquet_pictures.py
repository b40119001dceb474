"""Parquet files that hold their pictures, as Hugging Face's datasets do, unpacked into a folder with a manifest."""

import json
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from ..errors import DepictedError
from ..settings import MB, Limits
from .records import DAMAGED_PARQUET
from .sets import Entry, Opener, check_count, clean_name, every_file
from .tables import IMAGE_NAME


def _picture_column(file: Any) -> str | None:
    names = [column.path.removesuffix(".bytes") for column in file.schema if column.path.endswith(".bytes")]
    if len(names) > 1:
        raise DepictedError(
            f"Both “{names[0][:40]}” and “{names[1][:40]}” hold pictures; keep one of the columns."
        )
    return names[0] if names else None


def _check_size(files: Sequence[Any], limits: Limits) -> None:
    check_count(sum(file.metadata.num_rows for file in files), limits)
    groups = [file.metadata.row_group(index) for file in files for index in range(file.num_row_groups)]
    if sum(group.total_byte_size for group in groups) > limits.zip_mb * MB:
        raise DepictedError(
            f"The Parquet file unpacks to more than the limit of {limits.zip_mb:,} MB; use a part of it."
        )


def _unpack(files: Sequence[Any], folder: Path, limits: Limits) -> None:
    records: list[dict[str, object]] = []
    size = 0
    for file in files:
        column = _picture_column(file)
        for batch in file.iter_batches(batch_size=8):
            for row in batch.to_pylist():
                picture = row.pop(column) or {}
                own_name = PurePosixPath(clean_name(picture.get("path") or "")).name
                safe_name = re.sub(r"[^\w.-]", "_", own_name)[-60:]
                name = f"{len(records) + 1}-{safe_name if IMAGE_NAME.search(own_name) else 'picture.png'}"
                # A repeated picture is stored once, so the file's own sizes can understate this.
                size += (folder / name).write_bytes(picture.get("bytes") or b"")
                if size > limits.zip_mb * MB:
                    raise DepictedError(
                        f"The pictures come to more than the limit of {limits.zip_mb:,} MB; use fewer."
                    )
                cells = {title: cell for title, cell in row.items() if isinstance(cell, str | int | float)}
                records.append(cells | {"file": name})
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
