"""Tables as people save them."""

import csv
import functools
import io
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import DepictedError
from ..settings import MB
from . import records
from .text import Decoded, decode_text, tidy

Rows = list[tuple[int, list[str]]]
TOO_LONG = "has more cells than the header; put quotes round any cell that holds the separator."
DELIMITERS = "\t;,|"
TOTALS = ("total", "totals", "grand total", "sum")
IMAGE_NAME = re.compile(r"\.(jpe?g|png|webp|avif|hei[cf]|tiff?|bmp|gif)$", re.IGNORECASE)


def key(text: str) -> str:
    """A header or label, without the case and spacing that vary by accident."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", tidy(text)).casefold()).rstrip(".").strip()


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: Rows
    """Each row with its number as a spreadsheet shows it."""
    guessed: str | None = None
    """The file's encoding, if that was a guess."""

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


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


class TableFile:
    """A file's bytes, decoded once."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        decoded = Decoded("") if is_workbook(data) or records.is_parquet(data) else decode_text(data)
        self.text, self.guessed = decoded.text, decoded.guessed
        self.has_names = records.is_parquet(data) or records.is_json(self.text)
        self.has_cells = self.has_names or is_workbook(data)

    def candidates(self, *, percents: bool = False) -> list[Rows]:
        """The file's rows as read with each separator, or from each sheet.

        With `percents`, a workbook's cell that shows 30% reads so, and not as the 0.3 that it holds.
        """
        if is_workbook(self.data):
            return _sheets(self.data, percents)
        if records.is_parquet(self.data):
            return [_filled(records.parquet_lines(self.data), first=0)]
        if records.is_json(self.text):
            return [_filled(records.json_lines(self.text), first=0)]
        return _separated(self.text)


def read_table(data: bytes, expected: Collection[str] = (), *, keep_long: bool = False) -> Table:
    """The table under any title rows. `expected` holds column names that help to find its header.

    A row with more cells than the header is an error, or with `keep_long` is left for the caller to report.
    """
    wanted = {key(name) for name in expected}
    file = TableFile(data)
    readings = [rows for rows in file.candidates() if rows]
    if readings and not file.has_cells and (spaced := _spaced(file.text)):
        readings = [spaced]
    if not readings:
        raise DepictedError("The table is empty; add a header and at least one row.")
    ranked = sorted(
        ((_header(rows, wanted), rows) for rows in readings), key=lambda pair: pair[0][0], reverse=True
    )
    (fit, start), rows = ranked[0]
    if len(ranked) > 1 and ranked[1][1] != rows:
        rival = ranked[1][0][0]
        if is_workbook(data) and rival[0] == fit[0] and (fit[0] or not wanted):
            raise DepictedError(
                "More than one sheet of the workbook could be the table; keep only the one to use."
            )
        # Tabs are tried first, and win a tie: text holds commas far more often.
        if rival == fit and fit[-1] > 1 and b"\t" not in data:
            raise DepictedError(
                "The table could be split at more than one separator; save it with commas or as xlsx."
            )
    start = 0 if file.has_names else start
    header, body = rows[start][1], []
    for number, cells in rows[start + 1 :]:
        if len(cells) > len(header) and not is_workbook(data):
            if not keep_long:
                raise DepictedError(f"Row {number} {TOO_LONG}")
            body.append((number, cells))
        elif list(map(key, cells)) != list(map(key, header)):
            body.append((number, (cells + [""] * len(header))[: len(header)]))
    if body and is_totals(body[-1][1]):
        body.pop()
    if not body:
        raise DepictedError("The table has a header but no rows; add at least one.")
    return Table(header, body, file.guessed)


def is_totals(cells: list[str]) -> bool:
    return key(cells[0]) in TOTALS and all(re.fullmatch(r"[-\d.,% ]*", cell) for cell in cells[1:])


def _separated(text: str) -> list[Rows]:
    if "\x00" in text:
        raise DepictedError("The file is not text or a workbook; save it as CSV, TSV or xlsx.")
    declared = re.match(r'"?sep=([\t;,|])"?[^\r\n]*', text, re.IGNORECASE)
    if declared:
        text = text[declared.end() :]
    readings = []
    for delimiter in declared[1] if declared else [d for d in DELIMITERS if d in text] or ",":
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE):
            # Strict reading fails on a stray quote, which would otherwise swallow the rows after it.
            source = re.sub(rf'" +(?=[{re.escape(delimiter)}\r\n])', '"', text)
            reader = csv.reader(
                io.StringIO(source, newline=""),
                delimiter=delimiter,
                skipinitialspace=True,
                strict=True,
                quoting=quoting,
            )
            try:
                readings.append(_filled(list(reader)))
                break
            except csv.Error:
                continue
    if not readings:
        raise DepictedError("The table has a cell that is far too long; save it again as CSV or xlsx.")
    return readings


def _filled(lines: Sequence[Sequence[object]], first: int = 1) -> Rows:
    rows = []
    tidied = functools.cache(tidy)
    for number, line in enumerate(lines, first):
        cells = ["" if cell is None else tidied(str(cell)) for cell in line]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not re.fullmatch(r"```\w*", cells[0]):
            rows.append((number, cells))
    return rows


def _header(rows: Rows, wanted: set[str]) -> tuple[tuple[int, bool, float, int], int]:
    """How well this reading fits, and where its header is."""
    width, count = max(Counter(len(cells) for _, cells in rows).items(), key=lambda pair: (pair[1], pair[0]))
    top = [cells for _, cells in rows[:50]]
    named = [len(wanted & {key(cell) for cell in cells}) for cells in top]
    # A table that pandas saved has no name for its first column.
    filled = [sum(map(bool, cells)) + (not cells[0] and all(cells[1:])) for cells in top]
    first_full = max(range(len(top)), key=lambda i: (min(filled[i], width), -i))
    possible = [i for i in range(len(top)) if i <= first_full or (named[i] and _is_names(rows, i, wanted))]
    start = max(possible, key=lambda i: (named[i], i == first_full))
    return (named[start], width > 1, count / len(rows), width), start


def _is_names(rows: Rows, at: int, wanted: set[str]) -> bool:
    """Whether a row is the header under a wide title, and not data that holds a wanted word."""
    cells = rows[at][1]
    if any(IMAGE_NAME.search(cell) or cell.isdecimal() for cell in cells) or len(set(cells)) == 1 < len(
        cells
    ):
        return False
    places = [index for index, cell in enumerate(cells) if key(cell) in wanted]
    others = [other for _, other in rows[:200] if other != cells]
    return not any(other[index : index + 1] == [cells[index]] for other in others for index in places)


def _spaced(text: str) -> Rows:
    """Columns with spaces between. In CelebA's layout a count comes first, and the files' column has no name."""
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    if any(delimiter in line for _, line in lines[-2:] for delimiter in ",;|"):
        return []
    rows = [
        (number, [cell.strip('"') for cell in re.findall(r'"[^"]*"|\S+', line)]) for number, line in lines
    ]
    first = next((at for at, (_, cells) in enumerate(rows) if any(map(IMAGE_NAME.search, cells))), 0)
    if not first:
        return []
    (number, header), body = rows[first - 1], rows[first:]
    lacks_a_name = len(header) == len(body[0][1]) - 1 and IMAGE_NAME.search(body[0][1][0])
    has_count = first > 1 and lines[first - 2][1].strip().isdecimal()
    if "\t" in lines[-1][1] and not (lacks_a_name and has_count):
        return []
    header = ["file", *header] if lacks_a_name else header
    if uneven := [number for number, cells in body if len(cells) != len(header)]:
        raise DepictedError(
            f"Row {uneven[0]} does not have one value a column; save the table with commas or tabs between its cells."
        )
    return [(number, header), *body]


def _as_shown(cell: Any) -> object:
    # A percent sign in quotes, or after a backslash, is only a label: the number is not scaled.
    if not isinstance(cell.value, int | float) or "%" not in cell.number_format:
        return cell.value
    is_scaled = "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format)
    return f"{cell.value * (100 if is_scaled else 1):.10g}%"


def _lines_of(sheets: Sequence[Any], percents: bool) -> Iterator[list[Sequence[object]]]:
    """A sheet need not state its size truly, so its rows are counted too as they come."""
    rows = cells = 0
    for sheet in sheets:
        records.check_size(sheet.max_row or 0, 0)
        sheet.reset_dimensions()
        lines: list[Sequence[object]] = []
        for row in sheet.iter_rows(values_only=not percents):
            rows, cells = rows + 1, cells + len(row)
            records.check_size(rows, cells)
            lines.append(tuple(map(_as_shown, row[:500]) if percents else row[:500]))
        yield lines


def _sheets(data: bytes, percents: bool) -> list[Rows]:
    import openpyxl

    try:
        unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if unpacked > 100 * MB:
            raise DepictedError("The workbook unpacks to more than the limit of 100 MB; save it as CSV.")
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        return [_filled(lines) for lines in _lines_of(sheets, percents)]
    except DepictedError:
        raise
    except Exception as error:  # openpyxl passes on whatever its XML parser raises.
        raise DepictedError(
            "The workbook is damaged, locked or in the old .xls format; save it as xlsx or CSV."
        ) from error
