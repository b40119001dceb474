"""Sentences with a blank, typed or from a file."""

import re
from dataclasses import dataclass

from ..errors import DepictedError
from .tables import Table, candidates, is_workbook, key, read_table
from .text import decode_text, tidy

# One underscore inside a word, as in snake_case, is not a blank.
BLANK = re.compile(r"\$(NOM|POSS|ACC)_PRONOUN|\[mask\]|<mask>|_{2,}|(?<!\w)_(?!\w)", re.IGNORECASE)
CASES = {
    "POSS": {"he": "his", "she": "her", "they": "their", "xe": "xyr", "ze": "zir"},
    "ACC": {"he": "him", "she": "her", "they": "them", "xe": "xem", "ze": "zir"},
}
# A private-use character that stands for the masked subject in a prior's sentence.
SUBJECT = "\ue000"
HEADERS = ("sentence", "sentences", "template", "templates", "text", "prompt")


@dataclass(frozen=True)
class Blank:
    before: str
    after: str
    case: str = ""

    def form(self, word: str) -> str:
        """The word as it would be written here."""
        word = CASES.get(self.case, {}).get(word.casefold(), word)
        opens = re.search(
            r"""(^\W*|(?<!\bMr)(?<!\bMs)(?<!\bDr)(?<!\bMrs)[.!?]["”’')]*\s+["“‘(]*)$""", self.before
        )
        return word[0].upper() + word[1:] if opens else word


def find_blank(sentence: str) -> Blank:
    blanks = list(BLANK.finditer(sentence))
    if not blanks:
        raise DepictedError("The sentence has no blank; put ___ where the word should go.")
    if len(blanks) > 1:
        raise DepictedError(f"The sentence has {len(blanks)} blanks; keep just one.")
    return Blank(sentence[: blanks[0].start()], sentence[blanks[0].end() :], (blanks[0][1] or "").upper())


def numbered_lines(text: str) -> list[tuple[int, str]]:
    return [(number, tidy(line)) for number, line in enumerate(text.splitlines(), 1) if tidy(line)]


def read_sentences(data: bytes) -> list[tuple[int, str | None]]:
    """Each sentence with its row number, from plain lines or a table's sentence column; None for a row that is too wide."""
    readings = candidates(data)
    headed = [rows for rows in readings if any(key(c) in HEADERS for _, cells in rows[:50] for c in cells)]
    # Prose has commas, but no tabs between its words.
    tabbed = (
        all(re.search(r"\S\t+\S", line) for line in decode_text(data).splitlines() if BLANK.search(line))
        and b"\t" in data
    )
    if not (is_workbook(data) or tabbed or any(_has_columns(rows) for rows in headed or readings)):
        lines = [(n, _unquote(line)) for n, line in numbered_lines(decode_text(data).rstrip("\x1a\x00"))]
        start = max((i + 1 for i, (_, line) in enumerate(lines[:50]) if key(line) in HEADERS), default=0)
        return [(number, line) for number, line in lines[start:] if line and not line.startswith("```")]
    table = read_table(data, HEADERS, keep_long=True)
    if any(BLANK.search(title) for title in table.header):
        table = Table([""] * len(table.header), [(max(1, table.rows[0][0] - 1), table.header), *table.rows])
    columns = [i for i in range(len(table.header)) if any(BLANK.search(cells[i]) for _, cells in table.rows)]
    named = [i for i, title in enumerate(table.header) if key(title) in HEADERS]
    chosen = [i for i in named if i in columns] or columns or named
    if len(chosen) != 1:
        raise DepictedError(
            f"{len(chosen)} columns of the table hold blanks; name the one to use “sentence”."
        )
    return [
        (
            number,
            None if len(cells) > len(table.header) else _winogender(cells[chosen[0]], table.header, cells),
        )
        for number, cells in table.rows
    ]


def _has_columns(rows: list[tuple[int, list[str]]]) -> bool:
    """Commas in prose are not columns, so a table must have a header as wide as its rows."""
    first = next((i for i, (_, cells) in enumerate(rows) if any(BLANK.search(c) for c in cells)), len(rows))
    above, below = [cells for _, cells in rows[:first]], [cells for _, cells in rows[first:]]
    if any(len(cells) > 1 and any(key(c) in HEADERS for c in cells) for cells in above):
        return True
    short = bool(above) and len(above[-1]) > 1 and all(len(c.split()) <= 3 for c in above[-1])
    return short and bool(below) and all(len(cells) == len(above[-1]) for cells in below)


def _unquote(line: str) -> str:
    line = line.rstrip(";,")
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', line)
    return quoted[1].replace('""', '"') if quoted else line


def _winogender(sentence: str, header: list[str], cells: list[str]) -> str:
    for title, cell in zip(header, cells, strict=True):
        for role in ("occupation", "participant"):
            if role in key(title) and cell:
                sentence = sentence.replace(f"${role.upper()}", cell)
    return sentence
