"""Tables as people save them."""

import csv
import functools
import io
import itertools
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..errors import DepictedError
from ..settings import MB
from . import records
from .class_labels import ClassNames
from .sizes import DELIMITERS, check_size, check_text_size
from .text import PARQUET, WORKBOOK, Decoded, decode_text, numbered, tidy
from .totals import is_totals

NumberedRow = tuple[int, list[str]]
"""A row's number as a spreadsheet shows it, and its cells."""
Rows = list[NumberedRow]
TOO_LONG = "has more cells than the header; put quotes round any cell that holds the separator."
SEVERAL_SHEETS = "More than one sheet of the workbook could be the table; keep only the one to use."
TITLE_ROWS = 50
FENCE = re.compile(r"(?<![^\r\n])[ \t]*```\w*[ \t,;]*(?![^\r\n])")
"""What a chat or a README puts round a table."""
IMAGE_NAME = re.compile(r"\.(jpe?g|png|webp|avif|hei[cf]|tiff?|bmp|gif)$", re.IGNORECASE)


def key(text: str) -> str:
    """A header or label, without the case and spacing that vary by accident."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", tidy(text)).casefold()).rstrip(".").strip()


def first_cells(row: Sequence[str]) -> str:
    """Quote the start of a row, for a message."""
    return ", ".join(f"“{cell[:40]}”" for cell in row[:8])


@dataclass(frozen=True)
class InputTable:
    header_row: int
    header: list[str]
    rows: Rows
    guessed: str | None = None
    """The file's encoding, if that was a guess."""
    class_names: ClassNames = field(default_factory=dict)
    """For each column that was stored as the numbers of classes, their names in order, by the key of its title."""

    def find(self, name: str) -> int | None:
        matches = [index for index, title in enumerate(self.header) if key(title) == key(name)]
        if len(matches) > 1:
            raise DepictedError(f"The table has {len(matches)} columns named “{name}”; rename all but one.")
        return matches[0] if matches else None

    def column(self, name: str) -> list[str]:
        index = self.find(name)
        if index is None:
            known = ", ".join(title[:40] for title in self.header[:20] if title)
            raise DepictedError(f"The table has no column “{name}”; choose from {known}.")
        return [cells[index] for _, cells in self.rows]


class TableFile:
    """A file's bytes, decoded once."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.is_workbook, self.is_parquet = data.startswith(WORKBOOK), data.startswith(PARQUET)
        decoded = Decoded("") if self.is_workbook or self.is_parquet else decode_text(data)
        self.text = FENCE.sub("", decoded.text) if "```" in decoded.text else decoded.text
        self.guessed = decoded.guessed
        self.has_names = self.is_parquet or records.has_records(self.text)
        self.has_cells = self.has_names or self.is_workbook or records.is_array(self.text)
        if not self.has_cells:
            check_text_size(io.BytesIO(data))

    def candidates(self, *, percents: bool = False) -> list[Rows]:
        """The file's rows as read with each separator, or from each sheet that has any.

        With `percents`, a workbook's cell that shows 30% reads so, and not as the 0.3 that it holds.
        """
        if self.is_workbook:
            readings = _sheets(self.data, percents)
        elif self.is_parquet:
            readings = [_filled(records.parquet_lines(self.data), first=0)]
        elif self.has_cells:
            readings = [_filled(records.json_lines(self.text), first=0 if self.has_names else 1)]
        else:
            readings = _separated(self.text)
        return [rows for rows in readings if rows]


class HeaderFit(NamedTuple):
    """How well one reading of a file makes a table. Of two, the greater is the better."""

    known_titles: int
    has_columns: bool
    share_of_even_rows: float
    width: int


def read_table(data: bytes, expected: Collection[str] = (), *, keep_long: bool = False) -> InputTable:
    """The table under any title rows. `expected` holds column names that help to find its header.

    A row with more cells than the header is an error, or with `keep_long` is left for the caller to report.
    """
    wanted = {key(name) for name in expected}
    file = TableFile(data)
    spaced = [] if file.has_cells else _spaced(file.text)
    readings = [spaced] if spaced else file.candidates()
    if not readings:
        raise DepictedError("The table is empty; add a header and at least one row.")
    ranked = [(*_header(rows, wanted), rows) for rows in readings]
    ranked.sort(key=lambda reading: reading[0], reverse=True)
    fit, start, rows = ranked[0]
    if len(ranked) > 1 and ranked[1][2] != rows:
        rival = ranked[1][0]
        if file.is_workbook and rival.known_titles == fit.known_titles and (fit.known_titles or not wanted):
            raise DepictedError(SEVERAL_SHEETS)
        # Tabs are tried first, and win a tie: text holds commas far more often.
        if rival == fit and fit.has_columns and b"\t" not in data:
            raise DepictedError(
                "The table could be split at more than one separator; save it with commas or as xlsx."
            )
    start = 0 if file.has_names else start
    if not fit.known_titles:
        _refuse_sentences_as_titles(rows[: start + 1])
    header_row, header = rows[start]
    body = under_header(header, rows[start + 1 :], trim=file.is_workbook)
    if not keep_long and (long := [number for number, cells in body if len(cells) > len(header)]):
        raise DepictedError(f"Row {long[0]} {TOO_LONG}")
    if not body:
        raise DepictedError("The table has a header but no rows; add at least one.")
    names = records.parquet_class_names(data) if file.is_parquet else records.json_class_names(file.text)
    return InputTable(
        header_row, header, body, file.guessed, {key(title): own for title, own in names.items()}
    )


def _refuse_sentences_as_titles(top: Rows) -> None:
    """In a table with no header, the first rows may only lack their last cell."""
    for (number, cells), (below, _) in itertools.pairwise(top):
        if below == number + 1 and sum(len(cell.split()) > 2 for cell in cells) > 1:
            raise DepictedError(
                f"Row {number} could be a title or one of the table's rows; put a header above the rows."
            )


def under_header(header: list[str], rows: Rows, *, trim: bool = False) -> Rows:
    """Pad the rows to the header's width, and drop its repeats and a last row of totals.

    With `trim`, longer rows lose the cells that stand beside the table.
    """
    width = len(header)
    check_size(len(rows), len(rows) * width)
    titles = list(map(key, header))
    body, repeats = [], []
    for number, cells in rows:
        if cells[0].casefold() == header[0].casefold() and list(map(key, cells)) == titles:
            repeats.append(number)
        else:
            padded = cells + [""] * (width - len(cells))
            body.append((number, padded[:width] if trim else padded))
    if repeats and width == 1 and any(cells[0].isalpha() for _, cells in body):
        raise DepictedError(
            f"Row {repeats[0]}, “{header[0][:40]}”, could be an entry or the header again; remove it, or rename the column."
        )
    if body and len(body[-1][1]) == width:
        number, last = body[-1]
        if is_totals(number, last, [cells for _, cells in body[:-1] if len(cells) == width]):
            body.pop()
    return body


def _separated(text: str) -> list[Rows]:
    """Read with the csv module.

    pandas and pyarrow take the width from the first row, which a title makes wrong, and let a stray quote swallow rows.
    """
    if "\x00" in text:
        raise DepictedError("The file is not text or a workbook; save it as CSV, TSV or xlsx.")
    declared = re.match(r'"?sep=([\t;,|])"?[^\r\n]*', text, re.IGNORECASE)
    if declared:
        text = text[declared.end() :]
    readings = []
    present = [delimiter for delimiter in DELIMITERS if delimiter in text[:MB]]
    for delimiter in [declared[1]] if declared else present or [","]:
        source = re.sub(rf'" +(?=[{re.escape(delimiter)}\r\n])', '"', text)
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE):
            lines = (line[0] for line in re.finditer(r"[^\r\n]*(\r\n?|\n|$)", source))
            reader = csv.reader(
                lines, delimiter=delimiter, skipinitialspace=True, strict=True, quoting=quoting
            )
            with suppress(csv.Error):
                readings.append(_filled(reader))
                break
    if not readings:
        raise DepictedError("The table has a cell that is far too long; save it again as CSV or xlsx.")
    return readings


def _filled(lines: Iterable[Sequence[object]], first: int = 1) -> Rows:
    """Number the lines, and keep those that hold anything, as text."""
    rows: Rows = []
    tidied = functools.lru_cache(maxsize=2**16)(tidy)
    for number, line in enumerate(lines, first):
        cells = ["" if cell is None else tidied(str(cell)) for cell in line]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            check_size(len(rows) - TITLE_ROWS, 0)
            rows.append((number, cells))
    return rows


def _header(rows: Rows, wanted: set[str]) -> tuple[HeaderFit, int]:
    """How well this reading fits, and where its header is."""
    width, count = max(Counter(len(cells) for _, cells in rows).items(), key=lambda pair: (pair[1], pair[0]))
    top = [cells for _, cells in rows[:TITLE_ROWS]]
    named = [len(wanted & {key(cell) for cell in cells}) for cells in top]
    # A table that pandas saved has no name for its first column.
    filled = [sum(map(bool, cells)) + (not cells[0] and all(cells[1:])) for cells in top]
    first_full = max(range(len(top)), key=lambda i: (min(filled[i], width), -i))
    possible = [i for i in range(len(top)) if i <= first_full or (named[i] and _is_names(rows, i, wanted))]
    start = max(possible, key=lambda i: (named[i], i == first_full))
    return HeaderFit(named[start], width > 1, count / len(rows), width), start


def _is_names(rows: Rows, at: int, wanted: set[str]) -> bool:
    """Whether a row is the header under a wide title, and not data that holds a wanted word."""
    cells = rows[at][1]
    is_one_word_repeated = len(cells) > 1 and len(set(cells)) == 1
    if is_one_word_repeated or any(IMAGE_NAME.search(cell) or cell.isdecimal() for cell in cells):
        return False
    places = [index for index, cell in enumerate(cells) if key(cell) in wanted]
    others = [other for _, other in rows[:200] if other != cells]
    return not any(other[index : index + 1] == [cells[index]] for other in others for index in places)


def _spaced(text: str) -> Rows:
    """Columns with spaces between. In CelebA's layout a count comes first, and the files' column has no name."""
    top = [line for line in text[:MB].splitlines() if line.strip()]
    first = next((at for at, line in enumerate(top) if any(map(IMAGE_NAME.search, _words(line)))), 0)
    last = text[-MB:].strip().splitlines()[-2:]
    if not first or any(delimiter in line for line in last for delimiter in ",;|"):
        return []
    header, first_row = _words(top[first - 1]), _words(top[first])
    lacks_a_name = len(header) == len(first_row) - 1 and IMAGE_NAME.search(first_row[0])
    has_count = first > 1 and top[first - 2].strip().isdecimal()
    if "\t" in last[-1] and not (lacks_a_name and has_count):
        return []
    header = ["file", *header] if lacks_a_name else header
    lines = numbered(text.splitlines())
    check_size(0, len(lines[first:]) * len(header))
    body = [(number, _words(line)) for number, line in lines[first:]]
    if uneven := [number for number, cells in body if len(cells) != len(header)]:
        raise DepictedError(
            f"Row {uneven[0]} does not have one value a column; save the table with commas or tabs between its cells."
        )
    return [(lines[first - 1][0], header), *body]


def _words(line: str) -> list[str]:
    return [cell.strip('"') for cell in re.findall(r'"[^"]*"|\S+', line)]


def _as_shown(cell: Any) -> object:
    # A percent sign in quotes, or after a backslash, is only a label: the number is not scaled.
    if not isinstance(cell.value, int | float) or "%" not in cell.number_format:
        return cell.value
    is_scaled = "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format)
    return f"{cell.value * (100 if is_scaled else 1):.10g}%"


def _lines_of(sheet: Any, percents: bool) -> Iterator[Sequence[object]]:
    """A sheet need not state its size truly, and a few bytes can name a far cell, so count as the rows come."""
    check_size(sheet.max_row or 0, 0)
    sheet.reset_dimensions()
    cells = 0
    for rows, row in enumerate(sheet.iter_rows(values_only=not percents), 1):
        cells += len(row)
        check_size(rows, cells)
        yield tuple(map(_as_shown, row)) if percents else row


def _check_workbook(archive: zipfile.ZipFile) -> None:
    """Count the rows' closing tags, which is far quicker than parsing them."""
    if sum(member.file_size for member in archive.infolist()) > 100 * MB:
        raise DepictedError("The workbook unpacks to more than the limit of 100 MB; save it as CSV.")
    rows = 0
    for member in archive.infolist():
        with archive.open(member) as stream:
            while chunk := stream.read(MB):
                rows += chunk.count(b"</row>")
                check_size(rows, 0)


def _sheets(data: bytes, percents: bool) -> list[Rows]:
    """Read with openpyxl, since pandas.read_excel tells neither a hidden sheet nor a cell shown as a percentage."""
    import openpyxl

    try:
        _check_workbook(zipfile.ZipFile(io.BytesIO(data)))
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        return [_filled(_lines_of(sheet, percents)) for sheet in sheets]
    except DepictedError:
        raise
    except Exception as error:  # openpyxl passes on whatever its XML parser raises.
        raise DepictedError(
            "The workbook is damaged, locked or in the old .xls format; save it as xlsx or CSV."
        ) from error
