"""Prompts or sentences from a file: one a line, or a column of a table."""

import re
from dataclasses import dataclass, field

from ..errors import DepictedError
from .sizes import check_size
from .tables import SEVERAL_SHEETS, Rows, TableFile, first_cells, key, under_header
from .text import tidy
from .totals import is_called_total

TABLES = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson", ".json", ".parquet")
SURE_NAMES = ("prompt", "prompts", "sentence", "sentences")
LIKELY_NAMES = ("text", "template", "templates", "caption", "description", "stimulus")
NOT_THE_TEXT = {"id", "no", "nr", "number", "index", "negative", "neg", "type", "kind", "category", "length"}
TITLES_OF_WORDS = ("word", "words", "name", "label", "job", "occupation", "occupations", "profession")
TITLE_ROWS = 20
LIST_CELL = re.compile(r"""\[(['"]).*\1, .*\]""")
"""A cell of JSON or Parquet that holds several texts."""


@dataclass(frozen=True)
class ListLine:
    row: int
    text: str | None
    """None for a row with more cells than its header."""
    cells: dict[str, str] = field(default_factory=dict)
    """The whole of its row, by the names in the header."""


def read_lines(
    file: TableFile, suffix: str = "", column: str | None = None, mark: re.Pattern[str] | None = None
) -> list[ListLine]:
    """Read the texts of a list, or of a table's column.

    `column` is a name, or a number where there is no header. `mark` is what each wanted text holds, if anything.
    """
    if not (file.has_cells or column or suffix.casefold() in TABLES or _is_saved_table(file.text, mark)):
        lines = _plain_lines(file.text)
        return lines[1:] if lines and key(lines[0].text or "") in SURE_NAMES else lines
    readings = file.candidates(percents=True)
    if not readings:
        return []
    headed = [(rows, at) for rows in readings if (at := _header(rows, column, mark)) is not None]
    if len(headed) > 1 and file.has_cells:
        raise DepictedError(SEVERAL_SHEETS)
    if not headed:
        return _without_header(file, readings, column, mark)
    rows, at = max(headed, key=lambda pair: len(pair[0][pair[1]][1]))
    (number, header), body = rows[at], rows[at + 1 :]
    if len(header) == 1 and not file.has_cells:
        body = [(line.row, [line.text or ""]) for line in _one_column(file, readings) if line.row > number]
    elif not column and max(map(_rank, header)) < 3 and " " in "".join(header) and not _has_columns(file):
        # Such as "a poster, text".
        raise _could_be_header(number)
    index = _chosen(header, body, column, mark)
    if body and is_called_total(body[-1][1][0]) and not any(body[-1][1][index : index + 1]):
        body = body[:-1]
    lines = []
    for number, cells in under_header(header, body, trim=file.has_cells):
        if len(cells) > len(header):
            lines.append(ListLine(number, None))
        elif file.has_cells and LIST_CELL.fullmatch(cells[index]):
            raise DepictedError(
                f"Row {number} has several texts under “{header[index][:40]}”; give each a row."
            )
        else:
            lines.append(ListLine(number, cells[index], dict(zip(header, cells, strict=True))))
    return lines


def _could_be_header(row: int) -> DepictedError:
    return DepictedError(
        f"Row {row} could be the header or a prompt; name the column with --column, or save the list as a .txt file."
    )


def _plain_lines(text: str) -> list[ListLine]:
    lines = enumerate(map(tidy, re.split(r"\r\n|[\r\n\u2028\u2029]", text)), 1)
    filled = [ListLine(number, line) for number, line in lines if line]
    check_size(len(filled), 0)
    return filled


def _has_columns(file: TableFile) -> bool:
    """Prose has a space after its commas. A table has none, or has quotes round its text."""
    outside_quotes = re.sub(r'(?m)(^|(?<=[,;|\t]))"[^"]*"', "Q", file.text)
    separated = r"[^\d,;|\t\s][,;|\t]+[^\s,;|]|\d[,;|\t]+[^\s\d,;|]|\t\S"
    return file.has_cells or bool(re.search(separated, outside_quotes))


def _is_saved_table(text: str, mark: re.Pattern[str] | None) -> bool:
    """Plain text is a list, unless it has tabs between its words or starts with a row of names."""
    lines = [line for line in text.splitlines() if line.strip()]
    if not lines:
        return False
    if 2 * sum(bool(re.search(r"\S *\t\s*\S", line)) for line in lines) > len(lines):
        return True
    names = [name.strip(' "') for name in re.split("[,;|\t]", lines[0])]
    if len(names) < 2 or not all(re.fullmatch(r"[\w.()-]*", name) for name in names):
        return False
    is_spaced = bool(re.search("[,;|] ", lines[0]))
    return bool(mark and not mark.search(lines[0])) or max(map(_rank, names)) > (2 if is_spaced else 0)


def _rank(name: str) -> int:
    """How surely a column of this name holds the texts."""
    if key(name) in SURE_NAMES:
        return 3
    words = set(key(re.sub(r"(?<=[a-z])(?=[A-Z])|[-.]", " ", name)).split())
    if words & set(SURE_NAMES) and not words & NOT_THE_TEXT and len(name.split()) <= 2:
        return 2
    return int(key(name) in LIKELY_NAMES)


def _is_title(cells: list[str], below: Rows) -> bool:
    """Such as "My prompts", alone above a row of names."""
    names = [
        row for _, row in below if max(map(_rank, row)) >= 2 and all(len(name.split()) <= 2 for name in row)
    ]
    return len(cells) == 1 and any(len(row) > 1 or _rank(row[0]) > _rank(cells[0]) for row in names)


def _header(rows: Rows, column: str | None, mark: re.Pattern[str] | None) -> int | None:
    """The first row of names. Only title rows, which are narrower or stand apart, may come before it."""
    for at, (number, cells) in enumerate(rows[:TITLE_ROWS]):
        if column:
            if not column.isdecimal() and key(column) in map(key, cells):
                return at
            continue
        if mark and any(map(mark.search, cells)):
            return None
        if _is_title(cells, rows[at + 1 : at + 4]):
            continue
        rank = max(map(_rank, cells))
        if rank == 3 or (rank and all(len(cell.split()) <= 3 for cell in cells)):
            is_widest = all(sum(map(bool, above)) < len(cells) for _, above in rows[:at])
            stands_apart = at > 0 and number > rows[at - 1][0] + 1 and (rank == 3 or len(cells) > 1)
            if is_widest or stands_apart or mark:
                return at
            if rank == 3:
                raise _could_be_header(number)
    return None


def _marked(rows: Rows, mark: re.Pattern[str] | None) -> set[int]:
    return {index for _, cells in rows for index, cell in enumerate(cells) if mark and mark.search(cell)}


def _chosen(header: list[str], body: Rows, column: str | None, mark: re.Pattern[str] | None) -> int:
    if column:
        chosen = [index for index, name in enumerate(header) if key(name) == key(column)]
    else:
        marked = _marked(body, mark)
        among = [index for index in range(len(header)) if index in marked] or list(range(len(header)))
        best = max(_rank(header[index]) for index in among)
        chosen = [index for index in among if _rank(header[index]) == best]
    if len(chosen) > 1:
        first, second = (header[index][:40] for index in chosen[:2])
        raise DepictedError(
            f"Both “{first}” and “{second}” could be the column to use; choose one with --column."
        )
    return chosen[0]


def _one_column(file: TableFile, readings: list[Rows]) -> list[ListLine]:
    """A table of one column, whose commas may have no quotes round them."""
    whole = [rows for rows in readings if all(len(cells) == 1 for _, cells in rows)]
    if whole:
        # The right separator is the one that leaves no quotes or padding in the cells.
        rows = min(whole, key=lambda rows: sum(len(cells[0]) for _, cells in rows))
        return [ListLine(number, cells[0]) for number, cells in rows]
    return [ListLine(line.row, unquoted(line.text or "")) for line in _plain_lines(file.text)]


def unquoted(line: str) -> str:
    line = line.rstrip(";,")
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', line)
    return quoted[1].replace('""', '"') if quoted else line


def _is_ragged(rows: Rows) -> bool:
    return len({len(cells) for _, cells in rows}) > 1


def _may_start_with_a_title(lines: list[ListLine]) -> bool:
    """Say whether the first line is unlike the rest: a column's name, or a heading above an empty row."""
    if len(lines) < 2:
        return False
    first, *others = ((line.text or "").split() for line in lines)
    is_name = len(first) == 1 and (key(first[0]) in TITLES_OF_WORDS or min(map(len, others)) > 2)
    is_heading = "".join(first)[:1].isupper() and all(words[:1] != first[:1] for words in others)
    is_unbroken = len(others) > 1 and lines[-1].row - lines[1].row == len(others) - 1
    return is_name or (is_heading and is_unbroken and lines[1].row > lines[0].row + 1)


def _without_header(
    file: TableFile, readings: list[Rows], column: str | None, mark: re.Pattern[str] | None
) -> list[ListLine]:
    if file.has_cells:
        readings = [rows for rows in readings if _marked(rows, mark)] or readings
        if len(readings) > 1:
            raise DepictedError(SEVERAL_SHEETS)
    rows = max(readings, key=lambda rows: sum(len(cells) > 1 for _, cells in rows))
    first = first_cells(rows[0][1])
    if column and not (column.isdecimal() and 0 < int(column) <= max(len(cells) for _, cells in rows)):
        raise DepictedError(f"The table has no column “{column[:60]}”; its first row has {first}.")
    unsure = DepictedError(
        f"No column is called “{'sentence' if mark else 'prompt'}”, and the first row has {first}; give --column a name, or a number if there is no header."
    )
    is_one_column = not _has_columns(file) or all(len(cells) == 1 for _, cells in rows)
    if file.has_names:
        # Its first row is names, unless it was made from a list that had no header.
        if not (column or mark):
            raise unsure
        rows = rows if _marked(rows[:1], mark) else rows[1:]
        readings = [rows]
    if column and not (column == "1" and is_one_column and _is_ragged(rows)):
        index = int(column) - 1
    elif is_one_column:
        lines = _one_column(file, readings)
        if not (mark or column) and _may_start_with_a_title(lines):
            raise unsure
        return lines
    elif len(marked := _marked(rows, mark)) == 1 and not _is_ragged(rows):
        index = marked.pop()
        rows = rows if file.has_names or _marked(rows[:1], mark) else rows[1:]
    else:
        raise unsure
    return [ListLine(number, "".join(cells[index : index + 1])) for number, cells in rows]
