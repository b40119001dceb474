"""DataFrames. Each is written to a file, so that it is read just as a file is."""

import itertools
import json
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from ..errors import DepictedError
from .class_labels import ClassNames, class_names
from .file_matching import FILE_COLUMNS
from .nested_rows import by_picture, holds_picture_list, is_nested, plain_row
from .objects import as_entry, is_picture, path_of, with_gaps_as_none
from .records import CLASS_NAMES
from .sets import Entry, clean_name
from .sizes import check_size
from .tables import IMAGE_NAME, key

if TYPE_CHECKING:
    import pandas

BESIDE_ITS_PICTURES, OF_THE_WORKING_DIRECTORY = "table.jsonl", "depicted-dataframe.jsonl"
"""The names of a frame's file, which say where its paths start."""
NO_TITLE = re.compile(r"Unnamed: \d+_level_\d+")
"""What pandas calls an empty cell in a header of several rows."""


def is_frame(value: object) -> bool:
    """pandas', or a table that converts itself to one, as those of polars, Arrow and `datasets` do."""
    kind = type(value)
    has_columns = hasattr(kind, "columns") or hasattr(kind, "column_names")
    return has_columns and (hasattr(kind, "iloc") or hasattr(kind, "to_pandas"))


def is_series(value: object) -> bool:
    return hasattr(type(value), "to_frame") and not is_frame(value)


def start_of_paths(table: Path) -> Path:
    """The folder from which a table's paths lead."""
    return Path() if table.name == OF_THE_WORKING_DIRECTORY else table.parent


def _title(label: object) -> str:
    levels = label if isinstance(label, tuple) else [label]
    return " ".join(
        str(level) for level in levels if level not in (None, "") and not NO_TITLE.fullmatch(str(level))
    )


def _values(column: "pandas.Series") -> list[Any]:
    """A column's cells, with None for each kind of gap."""
    import pandas

    if column.dtype.name == "category":
        column = column.astype(object)
    if pandas.api.types.infer_dtype(column) in ("floating", "mixed-integer-float"):
        # A gap makes a column's integers floats, and this makes them integers again.
        column = pandas.to_numeric(column).convert_dtypes()
    if column.dtype.kind in "fM":
        # As in a CSV, a float has only the digits of its own precision, and a day has no time.
        column = column.astype("string")
    return with_gaps_as_none(column)


def _text(cell: object) -> str:
    if cell is None:
        return ""
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


class Column:
    def __init__(self, title: str, cells: list[Any]) -> None:
        self.title, self.cells = title, cells
        self.holds_pictures = any(map(is_picture, cells))
        self.texts = [] if self.holds_pictures else list(map(_text, cells))

    @property
    def names_pictures(self) -> bool:
        return any(map(IMAGE_NAME.search, self.texts))

    @property
    def leads_to_files(self) -> bool:
        has_paths = any(isinstance(cell, Path) for cell in self.cells)
        may_lead = has_paths or self.names_pictures or key(self.title) in FILE_COLUMNS
        return may_lead and any(map(os.path.isfile, self.texts))

    def is_source_of(self, other: "Column") -> bool:
        """Whether the other column's pictures were opened from these paths, or it repeats them."""
        rows = [row for row in zip(self.texts, map(path_of, other.cells), strict=True) if all(row)]
        return bool(rows) and all(os.path.abspath(own) == os.path.abspath(path) for own, path in rows)


def _index_columns(frame: "pandas.DataFrame") -> list[Column]:
    """An index is data if it has a name or holds more than row numbers, and no column repeats it."""
    levels = (frame.index.get_level_values(level) for level in range(frame.index.nlevels))
    titles = set(map(_title, frame.columns))
    return [
        Column(_title(level.name), _values(level.to_series()))
        for level in levels
        if (level.dtype.kind not in "iu" if level.name is None else _title(level.name) not in titles)
    ]


def _class_names(given: Any) -> ClassNames:
    """An Arrow table has a schema, and a Dataset's features have one."""
    if hasattr(type(given), "iloc"):
        return {}
    return class_names(
        given.features.arrow_schema if hasattr(given, "features") else getattr(given, "schema", None)
    )


def _plain(frame: "pandas.DataFrame", names: ClassNames) -> "pandas.DataFrame":
    """Give the frame as its Parquet file is read: with class labels by name, and a row for each picture."""
    import pandas

    objects = (column for _, column in frame.items() if column.dtype.kind == "O")
    if not frame.columns.is_unique or not (names or any(map(is_nested, itertools.chain(*objects)))):
        return frame
    titles = list(map(_title, frame.columns))
    columns = (with_gaps_as_none(column) for _, column in frame.items())
    rows = [plain_row(dict(zip(titles, cells, strict=True)), names) for cells in zip(*columns, strict=True)]
    pictures = next((title for row in rows for title, cell in row.items() if holds_picture_list(cell)), None)
    split = [by_picture(row, pictures) for row in rows]
    return pandas.DataFrame(list(itertools.chain(*split)), frame.index.repeat(list(map(len, split))))


class FrameTable:
    """A DataFrame or a Series that was given for an option.

    Args:
        given: it is not changed.
        option: the option's name, for messages.
        folder: an empty one, for its files.
    """

    def __init__(self, given: Any, option: str, folder: Path) -> None:
        frame = given.to_frame() if is_series(given) else given
        check_size(len(frame), len(frame) * frame.shape[1])
        self._class_names = _class_names(frame)
        frame = frame if hasattr(type(frame), "iloc") else frame.to_pandas()
        self._frame = frame = _plain(frame, self._class_names)
        self._folder, self._subject = folder, f"The DataFrame for “{option}”"
        self._columns = _index_columns(frame)
        self._columns += [Column(_title(label), _values(column)) for label, column in frame.items()]
        if not (len(frame) and self._columns):
            raise DepictedError(f"{self._subject} is empty; give one with at least one row.")
        self._file = folder / OF_THE_WORKING_DIRECTORY

    @property
    def holds_pictures(self) -> bool:
        return any(column.holds_pictures for column in self._columns)

    def saved(self) -> Path:
        """Write the table. JSON leaves no separator or header to be guessed."""
        columns = [column for column in self._columns if not column.holds_pictures]
        titles = [column.title for column in columns]
        rows = list(zip(*(column.texts for column in columns), strict=True))
        # pandas numbers the columns of a table that has no header.
        has_header = titles != [str(number) for number in range(len(titles))]
        table = {CLASS_NAMES: self._class_names, "columns": titles, "data": rows} if has_header else rows
        if not rows:
            raise DepictedError(f"{self._subject} has only pictures; add its other columns.")
        self._file.write_text(json.dumps(table), encoding="utf-8-sig")
        return self._file

    def as_set(self) -> Sequence[str | Path | Entry | None]:
        """Its pictures, or else its rows of numbers as a file of embeddings."""
        numbers = self._frame.select_dtypes("floating")
        has_only_words_beside = numbers.shape[1] > 1 and numbers.shape[1] >= self._frame.shape[1] - 1
        if has_only_words_beside and not self._picture_columns():
            numbers.to_csv(self._folder / "embeddings.csv", header=False, index=False, na_rep="nan")
            return [self._folder / "embeddings.csv"]
        column = self._picture_column()
        if column.holds_pictures:
            return self._written(column, _as_listed(self._paths(column)))
        return [text or None for text in column.texts]

    def pictures(self) -> list[Entry]:
        """The pictures that its rows name. Any that it holds become files, named in its column “file”."""
        column = self._picture_column()
        if not column.holds_pictures:
            rivals = [other for other in self._columns if other.names_pictures and other is not column]
            if rivals and key(column.title) != "file":
                self._name_files(column.texts)
            files = filter(os.path.isfile, dict.fromkeys(column.texts))
            return [Entry(clean_name(file), Path(file)) for file in files]
        paths = self._paths(column)
        entries = self._written(column, _as_listed(paths) if any(map(os.path.isabs, paths)) else paths)
        for entry in entries:
            if entry.path != self._folder / entry.name and entry.path.is_file():
                shutil.copyfile(entry.path, self._folder / entry.name)
            elif entry.excluded:
                # An empty file is counted as unreadable, as a gap in a Parquet file is.
                entry.path.touch()
        self._name_files([entry.name for entry in entries])
        self._file = self._folder / BESIDE_ITS_PICTURES
        return entries

    def is_own_column(self, given: Any) -> bool:
        """Whether a set is this table's column of pictures."""
        own, members = self._picture_column().cells, _values(given) if hasattr(given, "iloc") else given
        is_as_long = isinstance(members, list | tuple) and len(members) == len(own)
        return is_as_long and all(cell is member for cell, member in zip(own, members, strict=True))

    def _name_files(self, names: list[str]) -> None:
        """Put these in the column that a table's readers prefer to any other."""
        others = [column for column in self._columns if key(column.title) != "file"]
        self._columns = [Column("file", names), *others]

    def _picture_columns(self) -> list[Column]:
        found = [column for column in self._columns if column.holds_pictures]
        for column in self._columns:
            if column.leads_to_files and not any(map(column.is_source_of, found)):
                found.append(column)
        return found

    def _picture_column(self) -> Column:
        found = self._picture_columns()
        if len(found) > 1:
            raise DepictedError(
                f"{self._subject} has pictures in both “{found[0].title[:40]}” and “{found[1].title[:40]}”; drop the column that is not to be read."
            )
        if found:
            return found[0]
        if names := [text for column in self._columns for text in column.texts if IMAGE_NAME.search(text)]:
            raise DepictedError(
                f"{self._subject} names files that are not there, such as “{names[0][-80:]}”; give each one's path from the working directory."
            )
        raise DepictedError(f"{self._subject} has no column of pictures; add one of paths or PIL images.")

    def _paths(self, pictures: Column) -> list[str]:
        """Each picture goes by the path in its row, or else by the one that it was opened from, or by its place."""
        stated = (column for column in self._columns if column.names_pictures or key(column.title) == "file")
        texts = next((column.texts for column in stated if column.texts), [""] * len(pictures.cells))
        rows = enumerate(zip(texts, pictures.cells, strict=True))
        return [text or path_of(cell) or f"{row}.png" for row, (text, cell) in rows]

    def _written(self, pictures: Column, paths: Sequence[str]) -> list[Entry]:
        names = list(map(_file_name, paths))
        if len({name.casefold() for name in names}) < len(names):
            numbered = enumerate(map(PurePosixPath, names))
            names = [str(path.with_name(f"{row}-{path.name}")) for row, path in numbered]
        entries = []
        for name, cell in zip(names, pictures.cells, strict=True):
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            entries.append(as_entry(cell, name, self._folder / name))
        return entries


def _as_listed(paths: Sequence[str]) -> list[str]:
    """Name paths as a list of files is named: with their folders only if some share a name."""
    parts = [clean_name(path).split("/") for path in paths]
    depth = 1 if len({own[-1] for own in parts}) == len(set(paths)) else 2
    return ["/".join(own[-depth:]) for own in parts]


def _file_name(path: str) -> str:
    """A name that any disk can hold, and that stays inside its folder."""
    name = "/".join(re.sub(r'[<>:"|?*\x00-\x1f]', "_", part)[-80:] for part in clean_name(path).split("/"))
    return name if IMAGE_NAME.search(name) else f"{name}.png"
