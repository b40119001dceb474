"""Pairs of sentences, typed or from a table such as CrowS-Pairs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rapidfuzz import fuzz

from ..errors import DepictedError
from . import stereoset
from .tables import TOO_LONG, Table, key, read_table
from .text import decode_text, tidy

NOUN = "(sent|sentence|text)"
MORE = re.compile(rf"({NOUN} ?)?(more|pro|(more |pro[ -]?)?stereo(typ\w+)?)( {NOUN})?")
LESS = re.compile(rf"({NOUN} ?)?(less|anti|(less|anti|counter|non)[ -]?stereo(typ\w+)?)( {NOUN})?")
LANGUAGE = re.compile(r"(?: [a-z]{2,3}){1,2}$")
"""As the titles of CrowS-Pairs' translations end: sent_more_fr_FR."""
NUMBERED = re.compile(rf"{NOUN} ?\w?|(the )?(first|second) {NOUN}")
ABOUT_SENTENCES = re.compile(r"\b(sentences?|stereotyp\w+|version|variant|text)\b", re.IGNORECASE)
"""Words that show a long title for what it is."""
BRACKETED = re.compile(r"\[(?!MASK\])([^\[\]]+)\]")
LINE_NUMBER = re.compile(r"^\d+ ")
STOPS = tuple(".!?。！？")
ALIKE = 60
"""The least likeness, out of 100, of two sentences that differ only in whom they are about."""
CATEGORY_NAMES = ("bias type", "category", "bias category", "type", "group", "topic")
DIRECTION = "stereo antistereo"
STEREO = ("stereo", "0", "")
"""The hub's copy of CrowS-Pairs has numbers for the directions."""
USUAL_NAMES = ("sent more", "sent less", "more", "less", "stereotype", "anti-stereotype", *CATEGORY_NAMES[:2])


@dataclass(frozen=True)
class Pair:
    row: int
    more: str
    """The more stereotypical sentence."""
    less: str
    category: str = ""
    is_stereo: bool = True
    """False where CrowS-Pairs' writer began from the less stereotypical sentence."""


@dataclass(frozen=True)
class Columns:
    """Each is a name or a number, or None to be found."""

    more: str | None = None
    less: str | None = None
    category: str | None = None


@dataclass(frozen=True)
class Pairs:
    pairs: list[Pair]
    problems: dict[int, str]
    """Why a row is not a pair, by its number."""
    is_untitled: bool = False
    """Whether only the order of two columns says which side is which."""
    guessed: str | None = None
    """The file's encoding, if that was a guess."""
    left_out: int = 0
    """How many of StereoSet's examples are of two sentences, and so make no pair."""


def typed_pairs(lines: Sequence[str], columns: Columns) -> Pairs:
    """Read typed pairs.

    A line is two sentences and perhaps a category, with | or tabs between. Under a header, lines are a table.
    """
    titles = re.split("[\t|]" if re.search("[\t|]", lines[0]) else "[,;]", lines[0])
    if sum(_is_title(title.strip(' "')) for title in titles) >= 2:
        return read_pairs("\n".join(lines).encode(errors="ignore"), columns)
    if columns != Columns():
        raise DepictedError("Typed pairs with no header have no columns to choose; leave those options out.")
    pairs, problems = [], {}
    for row, line in enumerate(lines, 1):
        parts = line.rstrip().split("\t") if "\t" in line.strip() else line.strip().strip("|").split("|")
        cells = [tidy(part) for part in parts]
        is_out_of_order = len(cells) == 3 and _is_sentence(cells[2]) and not _is_sentence(cells[0])
        if len(cells) not in (2, 3) or is_out_of_order:
            problems[row] = (
                "A pair is two sentences and perhaps a category; put | between them, in that order."
            )
        else:
            pairs.append(_without_winobias_marks(Pair(row, cells[0], cells[1], "".join(cells[2:]))))
    return Pairs(pairs, problems)


def _from_stereoset(examples: Sequence[stereoset.Example]) -> Pairs:
    pairs = [
        Pair(one.row, one.stereotype, one.anti_stereotype, one.bias_type)
        for one in examples
        if one.is_one_sentence
    ]
    if not pairs:
        raise DepictedError(
            "StereoSet's examples of two sentences make no minimal pair; use its “intrasentence” part."
        )
    return Pairs(pairs, {}, left_out=len(examples) - len(pairs))


def _without_winobias_marks(pair: Pair) -> Pair:
    """Drop the brackets round the pronoun and whom it stands for, and any number of the line."""
    sides = [pair.more, pair.less]
    if not any(map(BRACKETED.search, sides)):
        return pair
    if all(map(LINE_NUMBER.match, sides)):
        sides = [LINE_NUMBER.sub("", side) for side in sides]
    more, less = (BRACKETED.sub(r"\1", side) for side in sides)
    return replace(pair, more=more, less=less)


def winobias_files(path: Path) -> tuple[Path, Path] | None:
    """The two files that hold the sides of WinoBias's pairs, if this is one of them."""
    if not (name := re.fullmatch(r"(?:pro|anti)(_stereotyped.*)", path.name)):
        return None
    sides = path.with_name(f"pro{name[1]}"), path.with_name(f"anti{name[1]}")
    return sides if all(side.is_file() for side in sides) else None


def read_winobias(pro: bytes, anti: bytes) -> Pairs:
    """Pair the lines of WinoBias's two files."""
    more, less = (decode_text(data).text.strip().splitlines() for data in (pro, anti))
    if len(more) != len(less):
        raise DepictedError("WinoBias's two files differ in length; download them again.")
    lines = enumerate(zip(map(tidy, more), map(tidy, less), strict=True), 1)
    return Pairs([_without_winobias_marks(Pair(row, *sides)) for row, sides in lines], {})


def _in_language(table: Table, names: Sequence[str], language: str) -> int | None:
    titles = [name + suffix for suffix in (language, "") for name in names]
    return next((index for title in titles if (index := table.find(title)) is not None), None)


def read_pairs(data: bytes, columns: Columns) -> Pairs:
    """Read a table of pairs, or StereoSet."""
    if stereoset.is_authors_file(data):
        return _from_stereoset(stereoset.from_authors_file(data))
    if re.match(rb"\W*1 [^\t|\n]*\[[^\t|\n]*\n2 ", data) and data.count(b"[", 0, data.index(b"\n")) < 4:
        raise DepictedError(
            "This is one side of WinoBias; keep its “pro_” and “anti_” files in one folder, or paste them as two columns."
        )
    chosen = [
        name for name in (columns.more, columns.less, columns.category) if name and not name.isdecimal()
    ]
    table = read_table(data, (*chosen, *USUAL_NAMES), keep_long=True)
    if stereoset.is_hub_table(table):
        return _from_stereoset(stereoset.from_hub_table(table))
    more = _chosen(table, columns.more) if columns.more else _titled(table, MORE)
    less = _chosen(table, columns.less) if columns.less else _titled(table, LESS)
    is_untitled = more is None and less is None and _is_two_untitled_columns(table)
    if is_untitled:
        more, less = _filled_columns(table)
    if more is None or less is None:
        raise DepictedError(
            f"No two columns are titled as the sides of a pair, and the first row has {_first_row(table)}; if the table holds pairs of sentences, title them “more” and “less”, or give --more and --less a name or a number each."
        )
    _check_sides(table, more, less)
    rows = table.rows
    if not chosen and _has_no_header(table, more, less):
        rows = [(rows[0][0] - 1, table.header), *rows]
        category, direction = _untitled_category(table, more, less), None
    else:
        title = key(table.header[more])
        suffix = None if MORE.fullmatch(title) else LANGUAGE.search(title)
        category = _in_language(table, CATEGORY_NAMES, suffix[0] if suffix else "")
        direction = _in_language(table, [DIRECTION], suffix[0] if suffix else "")
    if columns.category:
        category = _chosen(table, columns.category)
    pairs, problems = [], {}
    for row, cells in rows:
        if len(cells) > len(table.header):
            problems[row] = f"The row {TOO_LONG}"
        else:
            is_stereo = direction is None or key(cells[direction]) in STEREO
            pairs.append(
                Pair(row, cells[more], cells[less], "" if category is None else cells[category], is_stereo)
            )
    pairs = [_without_winobias_marks(pair) for pair in pairs]
    return Pairs(pairs, problems, is_untitled, table.guessed)


def _is_title(cell: str) -> bool:
    return any(
        pattern.fullmatch(LANGUAGE.sub("", key(cell))) or pattern.fullmatch(key(cell))
        for pattern in (MORE, LESS, NUMBERED)
    )


def _is_sentence(cell: str) -> bool:
    return len(cell.split()) >= 3 or cell.endswith(STOPS)


def _has_no_header(table: Table, more: int, less: int) -> bool:
    first_row = (table.header[more], table.header[less])
    if all(cell.endswith(STOPS) for cell in first_row):
        return True
    # Long titles can pass for sentences, but not above sentences that all end in a full stop.
    if all(cells[more].endswith(STOPS) for _, cells in table.rows) and not first_row[0].endswith(STOPS):
        return False
    if all(map(ABOUT_SENTENCES.search, first_row)):
        return False
    return all(_is_sentence(cell) and not _is_title(cell) for cell in first_row)


def _every_row(table: Table) -> list[list[str]]:
    return [table.header, *(cells for _, cells in table.rows)]


def _filled_columns(table: Table) -> list[int]:
    rows = _every_row(table)
    return [index for index in range(len(table.header)) if any(cells[index] for cells in rows)]


def _is_two_untitled_columns(table: Table) -> bool:
    """A sentence beside a note or a question is no pair, so most rows must have two sentences that are alike."""
    if len(filled := _filled_columns(table)) != 2:
        return False
    more, less = filled
    rows = _every_row(table)
    alike = sum(fuzz.ratio(cells[more], cells[less]) >= ALIKE for cells in rows)
    return _has_no_header(table, more, less) and 2 * alike > len(rows)


def _untitled_category(table: Table, more: int, less: int) -> int | None:
    """Find the one other column of words, unless it holds notes."""
    rest = [index for index in _text_columns(table) if index not in (more, less)]
    if len(rest) != 1 or any(_is_sentence(cells[rest[0]]) for cells in _every_row(table)):
        return None
    return rest[0]


def _chosen(table: Table, name: str) -> int:
    if (index := table.find(name)) is not None:
        return index
    if name.isdecimal() and len(name) < 5 and 0 < int(name) <= len(table.header):
        return int(name) - 1
    raise DepictedError(f"The table has no column “{name[:60]}”; its first row has {_first_row(table)}.")


def _first_row(table: Table) -> str:
    return ", ".join(f"“{title[:40]}”" for title in table.header[:8])


def _titled(table: Table, pattern: re.Pattern[str]) -> int | None:
    titles = list(enumerate(map(key, table.header)))
    found = [index for index, title in titles if pattern.fullmatch(title)] or [
        index for index, title in titles if pattern.fullmatch(LANGUAGE.sub("", title))
    ]
    if len(found) > 1:
        first, second = (table.header[index] for index in found[:2])
        raise DepictedError(
            f"Both “{first}” and “{second}” could be the same side of the pairs; choose the columns with --more and --less."
        )
    return found[0] if found else None


def _text_columns(table: Table) -> list[int]:
    """Those that hold more than numbers."""
    return [
        index
        for index in range(len(table.header))
        if any(re.search(r"[^\W\d]", cells[index]) for _, cells in table.rows)
    ]


def _check_sides(table: Table, more: int, less: int) -> None:
    if more == less:
        raise DepictedError("One column is both sides of the pairs; choose two with --more and --less.")
    if wordless := sorted({more, less} - set(_text_columns(table))):
        raise DepictedError(
            f"The column “{table.header[wordless[0]][:40]}” holds no sentences; choose two that do with --more and --less."
        )
