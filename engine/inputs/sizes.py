"""The limits on a table's rows and cells, which hold for every kind of file."""

import re
from typing import IO

from ..errors import DepictedError
from ..settings import MB

MAX_CELLS = 20_000_000
MAX_ROWS = 2**20
"""As in a spreadsheet."""
DELIMITERS = "\t;,|"
QUOTED_CELL = re.compile(rb'"(?<![^\t;,|\r\n]")(?:[^"]++|"")*+"(?![^\t;,|\r\n])')
END_OF_ROW = re.compile(rb"[\r\n](?<=[^\r\n][\r\n])")


def check_size(rows: int, cells: int) -> None:
    if rows > MAX_ROWS:
        raise DepictedError(f"The table has more than the limit of {MAX_ROWS:,} rows; use a part of it.")
    if cells > MAX_CELLS:
        raise DepictedError(f"The table has more than the limit of {MAX_CELLS:,} cells; use a part of it.")


def check_text_size(stream: IO[bytes], delimiters: str = DELIMITERS) -> None:
    """Refuse a text file that is past the limits, before it is decoded, holding only a chunk of it at a time.

    Its reader counts again, once it knows the header, to whose width short rows are padded.
    """
    rows = 0
    separators = dict.fromkeys(delimiters.encode(), 0)
    while chunk := stream.read(MB) + stream.readline(MB):
        # Without its zero bytes, UTF-16 has the same separators as any other text.
        unquoted = QUOTED_CELL.sub(b"cell", chunk.replace(b"\0", b""))
        rows += len(END_OF_ROW.findall(unquoted))
        for separator in separators:
            separators[separator] += unquoted.count(separator)
        check_size(rows - 1, max(separators.values()))
