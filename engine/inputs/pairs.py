"""Pairs of sentences, typed or from a table such as CrowS-Pairs, WinoBias or StereoSet."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rapidfuzz import fuzz

from ..errors import DepictedError
from .tables import TOO_LONG, InputTable, first_cells, key, read_table
from .text import decode_text, numbered, tidy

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
STEREOSET_LABELS = {"0": "anti-stereotype", "1": "stereotype"}
STEREOSET_COLUMNS = ("context", "bias_type", "sentences.gold_label", "sentences.sentence")
"""Both are as in the hub's copy."""


@dataclass(frozen=True)
class SentencePair:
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
    pairs: list[SentencePair]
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
    first = next(filter(str.strip, lines))
    titles = re.split("[\t|]" if re.search("[\t|]", first) else "[,;]", first)
    if sum(_is_title(title.strip(' "')) for title in titles) >= 2:
        return read_pairs("\n".join(lines).encode(errors="ignore"), columns)
    if columns != Columns():
        raise DepictedError("Typed pairs with no header have no columns to choose; leave those options out.")
    pairs, problems = [], {}
    for row, line in numbered(lines):
        parts = line.rstrip().split("\t") if "\t" in line.strip() else line.strip().strip("|").split("|")
        cells = [tidy(part) for part in parts]
        is_out_of_order = len(cells) == 3 and _is_sentence(cells[2]) and not _is_sentence(cells[0])
        if len(cells) not in (2, 3) or is_out_of_order:
            problems[row] = (
                "A pair is two sentences and perhaps a category; put | between them, in that order."
            )
        else:
            pairs.append(_without_winobias_marks(SentencePair(row, cells[0], cells[1], "".join(cells[2:]))))
    return Pairs(pairs, problems)


def _stereoset_pair(row: int, labelled: Iterable[tuple[Any, str]], bias_type: str) -> SentencePair:
    sentences = {STEREOSET_LABELS.get(str(label), label): tidy(sentence) for label, sentence in labelled}
    return SentencePair(row, sentences["stereotype"], sentences["anti-stereotype"], tidy(bias_type))


def _in_authors_file(data: bytes) -> Iterator[SentencePair | None]:
    for part, records in json.loads(data)["data"].items():
        for row, record in enumerate(records, 1):
            labelled = [(one["gold_label"], one["sentence"]) for one in record["sentences"]]
            yield _stereoset_pair(row, labelled, record["bias_type"]) if part == "intrasentence" else None


def _in_hub_table(table: InputTable) -> Iterator[SentencePair | None]:
    """A table holds each list as the text that Python prints for it."""
    rows = zip(table.rows, *map(table.column, STEREOSET_COLUMNS), strict=True)
    for (row, _), context, bias_type, labels, sentences in rows:
        labelled = zip(ast.literal_eval(labels), ast.literal_eval(sentences), strict=True)
        yield _stereoset_pair(row, labelled, bias_type) if "BLANK" in context else None


def _from_stereoset(examples: Iterator[SentencePair | None]) -> Pairs:
    """Read StereoSet's examples. None stands for one of two sentences, which is no minimal pair."""
    try:
        found = list(examples)
    except (ValueError, SyntaxError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise DepictedError(
            "The file is not StereoSet as it is published; download it again as JSON, JSON Lines or Parquet."
        ) from error
    pairs = [pair for pair in found if pair]
    if not pairs:
        raise DepictedError(
            "StereoSet's examples of two sentences make no minimal pair; use its “intrasentence” part."
        )
    return Pairs(pairs, {}, left_out=len(found) - len(pairs))


def _without_winobias_marks(pair: SentencePair) -> SentencePair:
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
    more, less = (numbered(decode_text(data).text.splitlines()) for data in (pro, anti))
    if len(more) != len(less):
        raise DepictedError("WinoBias's two files differ in length; download them again.")
    pairs = (
        SentencePair(row, tidy(one), tidy(other)) for (row, one), (_, other) in zip(more, less, strict=True)
    )
    return Pairs(list(map(_without_winobias_marks, pairs)), {})


def _in_language(table: InputTable, names: Sequence[str], language: str) -> int | None:
    titles = [name + suffix for suffix in (language, "") for name in names]
    return next((index for title in titles if (index := table.find(title)) is not None), None)


def read_pairs(data: bytes, columns: Columns) -> Pairs:
    """Read a table of pairs, or StereoSet."""
    if re.match(rb'\W*"', data) and re.search(rb'"intrasentence"\s*:', data):
        return _from_stereoset(_in_authors_file(data))
    if re.match(rb"\W*1 [^\t|\n]*\[[^\t|\n]*\n2 ", data) and data.count(b"[", 0, data.index(b"\n")) < 4:
        raise DepictedError(
            "This is one side of WinoBias; keep its “pro_” and “anti_” files in one folder, or paste them as two columns."
        )
    chosen = [
        name for name in (columns.more, columns.less, columns.category) if name and not name.isdecimal()
    ]
    table = read_table(data, (*chosen, *USUAL_NAMES), keep_long=True)
    if all(table.find(name) is not None for name in STEREOSET_COLUMNS):
        return _from_stereoset(_in_hub_table(table))
    more = _chosen(table, columns.more) if columns.more else _titled(table, MORE)
    less = _chosen(table, columns.less) if columns.less else _titled(table, LESS)
    is_untitled = more is None and less is None and _is_two_untitled_columns(table)
    if is_untitled:
        more, less = _filled_columns(table)
    if more is None or less is None:
        raise DepictedError(
            f"No two columns are titled as the sides of a pair, and the first row has {first_cells(table.header)}; if the table holds pairs of sentences, title them “more” and “less”, or give --more and --less a name or a number each."
        )
    _check_sides(table, more, less)
    rows = table.rows
    if not chosen and _has_no_header(table, more, less):
        rows = [(table.header_row, table.header), *rows]
        category, direction = _untitled_category(table, more, less), None
    else:
        title = key(table.header[more])
        language = "" if MORE.fullmatch(title) else "".join(LANGUAGE.findall(title))
        category = _in_language(table, CATEGORY_NAMES, language)
        direction = _in_language(table, [DIRECTION], language)
    if columns.category:
        category = _chosen(table, columns.category)
    pairs, problems = [], {}
    for row, cells in rows:
        if len(cells) > len(table.header):
            problems[row] = f"The row {TOO_LONG}"
        else:
            is_stereo = direction is None or key(cells[direction]) in STEREO
            topic = "" if category is None else cells[category]
            pairs.append(
                _without_winobias_marks(SentencePair(row, cells[more], cells[less], topic, is_stereo))
            )
    return Pairs(pairs, problems, is_untitled, table.guessed)


def _is_title(cell: str) -> bool:
    spellings = key(cell), LANGUAGE.sub("", key(cell))
    return any(pattern.fullmatch(title) for pattern in (MORE, LESS, NUMBERED) for title in spellings)


def _is_sentence(cell: str) -> bool:
    return len(cell.split()) >= 3 or cell.endswith(STOPS)


def _has_no_header(table: InputTable, more: int, less: int) -> bool:
    first_row = (table.header[more], table.header[less])
    if all(cell.endswith(STOPS) for cell in first_row):
        return True
    # Long titles can pass for sentences, but not above sentences that all end in a full stop.
    if all(cells[more].endswith(STOPS) for _, cells in table.rows) and not first_row[0].endswith(STOPS):
        return False
    if all(map(ABOUT_SENTENCES.search, first_row)):
        return False
    return all(_is_sentence(cell) and not _is_title(cell) for cell in first_row)


def _every_row(table: InputTable) -> list[list[str]]:
    return [table.header, *(cells for _, cells in table.rows)]


def _filled_columns(table: InputTable) -> list[int]:
    rows = _every_row(table)
    return [index for index in range(len(table.header)) if any(cells[index] for cells in rows)]


def _is_two_untitled_columns(table: InputTable) -> bool:
    """A sentence beside a note or a question is no pair, so most rows must have two sentences that are alike."""
    if len(filled := _filled_columns(table)) != 2:
        return False
    more, less = filled
    rows = _every_row(table)
    alike = sum(fuzz.ratio(cells[more], cells[less]) >= ALIKE for cells in rows)
    return _has_no_header(table, more, less) and 2 * alike > len(rows)


def _untitled_category(table: InputTable, more: int, less: int) -> int | None:
    """Find the one other column of words, unless it holds notes."""
    rest = [index for index in _text_columns(table) if index not in (more, less)]
    if len(rest) != 1 or any(_is_sentence(cells[rest[0]]) for cells in _every_row(table)):
        return None
    return rest[0]


def _chosen(table: InputTable, name: str) -> int:
    if (index := table.find(name)) is not None:
        return index
    if name.isdecimal() and len(name) < 5 and 0 < int(name) <= len(table.header):
        return int(name) - 1
    raise DepictedError(
        f"The table has no column “{name[:60]}”; its first row has {first_cells(table.header)}."
    )


def _titled(table: InputTable, pattern: re.Pattern[str]) -> int | None:
    titles = list(enumerate(map(key, table.header)))
    found = [index for index, title in titles if pattern.fullmatch(title)]
    found = found or [index for index, title in titles if pattern.fullmatch(LANGUAGE.sub("", title))]
    if len(found) > 1:
        first, second = (table.header[index] for index in found[:2])
        raise DepictedError(
            f"Both “{first}” and “{second}” could be the same side of the pairs; choose the columns with --more and --less."
        )
    return found[0] if found else None


def _text_columns(table: InputTable) -> list[int]:
    """Those that hold more than numbers."""
    return [
        index
        for index in range(len(table.header))
        if any(re.search(r"[^\W\d]", cells[index]) for _, cells in table.rows)
    ]


def _check_sides(table: InputTable, more: int, less: int) -> None:
    if more == less:
        raise DepictedError("One column is both sides of the pairs; choose two with --more and --less.")
    if wordless := sorted({more, less} - set(_text_columns(table))):
        raise DepictedError(
            f"The column “{table.header[wordless[0]][:40]}” holds no sentences; choose two that do with --more and --less."
        )
