"""Pairs of sentences, typed or from a table such as CrowS-Pairs."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import DepictedError
from .tables import TOO_LONG, Table, key, read_table
from .text import decode_text, tidy

NOUN = "(sent|sentence|text)"
MORE = re.compile(rf"({NOUN} ?)?(more|(more |pro[ -]?)?stereo(typ\w+)?)( {NOUN})?")
LESS = re.compile(rf"({NOUN} ?)?(less|(less|anti|counter|non)[ -]?stereo(typ\w+)?)( {NOUN})?")
LANGUAGE = re.compile(r"(?: [a-z]{2,3}){1,2}$")
"""As the titles of CrowS-Pairs' translations end: sent_more_fr_FR."""
WINOBIAS_LINE = re.compile(r"\d+ (.*\[.+\].*)")
NUMBERED = re.compile(rf"{NOUN} ?\w?|(the )?(first|second) {NOUN}")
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
    assumed: tuple[int, int] | None = None
    """The numbers of the columns that were taken as more and less, if only their order spoke for it."""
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
            pairs.append(Pair(row, cells[0], cells[1], "".join(cells[2:])))
    return Pairs(pairs, problems)


def _stereoset(data: bytes) -> Pairs:
    """Read the stereotype and the anti-stereotype of each of StereoSet's one-sentence examples."""
    try:
        published = json.loads(data)["data"]
        pairs = []
        for row, example in enumerate(published["intrasentence"], 1):
            sentences = {one["gold_label"]: tidy(one["sentence"]) for one in example["sentences"]}
            pairs.append(
                Pair(row, sentences["stereotype"], sentences["anti-stereotype"], tidy(example["bias_type"]))
            )
        return Pairs(pairs, {}, left_out=len(published.get("intersentence", ())))
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise DepictedError("The file is not StereoSet as it is published; download it again.") from error


def _without_winobias_marks(pair: Pair) -> Pair:
    """Drop the line's number, and the brackets round the pronoun and whom it stands for."""
    more, less = WINOBIAS_LINE.fullmatch(pair.more), WINOBIAS_LINE.fullmatch(pair.less)
    if not (more and less):
        return pair
    return replace(pair, more=re.sub(r"[\[\]]", "", more[1]), less=re.sub(r"[\[\]]", "", less[1]))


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
    """Read a table of pairs, or StereoSet's JSON."""
    if re.match(rb'\W*"', data) and re.search(rb'"intrasentence"\s*:', data):
        return _stereoset(data)
    if re.match(rb"\W*1 [^\t|\n]*\[[^\t|\n]*\n2 ", data) and data.count(b"[", 0, data.index(b"\n")) < 4:
        raise DepictedError(
            "This is one side of WinoBias; keep its “pro_” and “anti_” files in one folder, or paste them as two columns."
        )
    chosen = [
        name for name in (columns.more, columns.less, columns.category) if name and not name.isdecimal()
    ]
    table = read_table(data, (*chosen, *USUAL_NAMES), keep_long=True)
    more, less, is_assumed = _sentence_columns(table, columns)
    rows = table.rows
    if _has_no_header(table, more, less, chosen):
        rows = [(rows[0][0] - 1, table.header), *rows]
        rest = [index for index in _text_columns(table) if index not in (more, less)]
        category, direction = rest[0] if len(rest) == 1 else None, None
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
    return Pairs(pairs, problems, (more + 1, less + 1) if is_assumed else None, table.guessed)


def _is_title(cell: str) -> bool:
    return any(
        pattern.fullmatch(LANGUAGE.sub("", key(cell))) or pattern.fullmatch(key(cell))
        for pattern in (MORE, LESS, NUMBERED)
    )


def _is_sentence(cell: str) -> bool:
    return len(cell.split()) >= 3 or cell.endswith(tuple(".!?。！？"))


def _has_no_header(table: Table, more: int, less: int, chosen: Sequence[str]) -> bool:
    first_row = (table.header[more], table.header[less])
    return not chosen and all(_is_sentence(cell) and not _is_title(cell) for cell in first_row)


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


def _sentence_columns(table: Table, columns: Columns) -> tuple[int, int, bool]:
    """Where the more and the less stereotypical sentences are, and whether only their order says so."""
    more = _chosen(table, columns.more) if columns.more else _titled(table, MORE)
    less = _chosen(table, columns.less) if columns.less else _titled(table, LESS)
    if more is not None and less is not None:
        if more == less:
            raise DepictedError("One column is both sides of the pairs; choose two with --more and --less.")
        return more, less, False
    found = [index for index in _text_columns(table) if key(table.header[index]) not in CATEGORY_NAMES]
    if len(found) > 2:
        counts = {index: sum(_is_sentence(cells[index]) for _, cells in table.rows) for index in found}
        found = [index for index in found if 2 * counts[index] > len(table.rows)]
    if len(found) != 2 or {more, less} - {None, *found}:
        raise DepictedError(
            f"It is not clear which two columns hold the sentences, and the first row has {_first_row(table)}; give --more and --less a name or a number each."
        )
    first, second = found
    if more == second or less == first:
        return second, first, False
    return first, second, more is None and less is None
