"""From a table to the items of a check: known labels, groups, and predictions or images."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...core.phrases import count
from ...core.schema import Note
from ...errors import DepictedError
from ...inputs import labels
from ...inputs.file_matching import file_names, is_matched_by_base_name, match_images, with_folders
from ...inputs.sets import Entry
from ...inputs.tables import key, read_table
from ...shared import notes
from .request import Check
from .schema import BLANK, NO_ANSWER, CheckItem
from .words import quoted

SAY_CODES = "give --code their meanings, such as “0=male, 1=female”"


def is_age(column: str) -> bool:
    return bool(re.search(r"\bages?\b", key(column)))


def _codes(request: Check) -> dict[str, dict[str, str]]:
    """By column, the label of each code. With no column named, a code is for the truth and the predictions."""
    scored = [key(request.truth), *([key(request.predicted)] if request.predicted else [])]
    codes: dict[str, dict[str, str]] = {key(column): {} for column in (*scored, *request.by)}
    for rule in (rule for typed in request.codes for rule in re.split(r"[,;](?=[^,;=]+=)", typed)):
        found = re.fullmatch(r"(?:([^=]+):)?([^=:]+)=\s*(\S.*)", rule.strip())
        if not found or not labels.meaning(found[2]) or (found[1] and key(found[1]) not in codes):
            raise DepictedError(
                f"The code “{rule[:60]}” cannot be used; write it as 0=male, or as race:3=White for a grouping column."
            )
        for column in [key(found[1])] if found[1] else scored:
            codes[column][labels.meaning(found[2])] = found[3]
    return codes


def _flag_codes(column: str, cells: Sequence[str]) -> dict[str, str]:
    """A column called "Male", of yes and no, says itself what they mean."""
    named = labels.meaning(key(column).removeprefix("is "))
    if named not in labels.GENDERS or not {labels.meaning(cell) for cell in set(cells)} <= {
        "1",
        "0",
        "-1",
        "",
    }:
        return {}
    (other,) = labels.GENDERS - {named}
    return {"1": named, "0": other, "-1": other}


@dataclass(frozen=True)
class MatchedRows:
    items: list[CheckItem]
    entries: list[Entry]
    notices: list[Note]


class KnownLabelTable:
    """The labelled rows of the table."""

    def __init__(self, request: Check, data: bytes) -> None:
        self.request, self.codes = request, _codes(request)
        self.by = tuple({key(column): column for column in request.by}.values())
        asked = [request.truth, *self.by, *filter(None, [request.predicted])]
        self.table = table = read_table(data, asked)
        given = table.column(request.predicted) if request.predicted else []
        if not any(labels.is_code(cell) for cell in set(given)):
            implied = _flag_codes(request.truth, table.column(request.truth))
            self.codes[key(request.truth)] = implied | self.codes[key(request.truth)]
        truth = labels.one_spelling(self._column(request.truth))
        if dates := labels.dates_among_bands([*truth, *given], is_age(request.truth)):
            raise DepictedError(
                f"A spreadsheet has made dates of some bands, such as “{dates[0]}”; set the column to text, and enter or import them again."
            )
        groups = [labels.one_spelling(self._column(column)) for column in self.by]
        self.names = file_names(table, asked)
        # Where the labeller gives such a word too, it is one of the classes.
        no_label = {labels.meaning(word) for word in labels.NO_JUDGEMENT} - set(
            map(labels.meaning, set(given))
        )
        unjudged = {label for label in set(truth) if labels.meaning(label) in no_label}
        self.items = {
            index: CheckItem(
                name=self.names[index][:900] if self.names else f"row {table.rows[index][0]}",
                truth=label,
                groups=tuple(column[index] or BLANK for column in groups),
            )
            for index, label in enumerate(truth)
            if label and label not in unjudged
        }
        if not self.items:
            raise DepictedError(f"The column “{request.truth}” is empty; choose another.")
        self.unlabelled = truth.count("")
        self.notices = [*notes.guessed_encoding(table.guessed), *self._spelt_missing()]
        if unjudged:
            rows = count(len(truth) - len(self.items) - self.unlabelled, "row")
            text = f"Left out {rows} whose known label is {quoted(sorted(unjudged))}, as no answer to those is right or wrong."
            self.notices.append(Note(code="unjudged", text=text))

    def _column(self, name: str) -> list[str]:
        cells, codes = self.table.column(name), self.codes[key(name)]
        decoded = {cell: codes.get(labels.meaning(cell), cell) for cell in set(cells)}
        return [decoded[cell] for cell in cells]

    def _spelt_missing(self) -> Iterator[Note]:
        cells = {cell for column in (self.request.truth, *self.by) for cell in self._column(column)}
        if missing := sorted(cell for cell in cells if cell and labels.is_missing(cell)):
            yield Note(code="missing_values", text=f"Read as no value: {quoted(missing)}.")

    def answered(self, column: str) -> tuple[list[CheckItem], list[Note]]:
        """The items with the column's predictions."""
        truths, given = {item.truth for item in self.items.values()}, self._column(column)
        others = [
            {cells[index] for _, cells in self.table.rows}
            for index, name in enumerate(self.table.header)
            if key(name) != key(column)
        ]
        known = labels.KnownLabels(truths, [values for values in others if len(values) <= 200])
        cells = sorted({given[index] for index in self.items})
        cells = [cell for cell in cells if not labels.is_missing(cell)]
        answers = {cell: known.whole(cell) or known.joined(cell) or cell[:200] for cell in cells}
        are_coded = [all(map(labels.is_code, values)) for values in (truths, cells)]
        if cells and not truths & set(answers.values()) and are_coded[0] != are_coded[1]:
            raise DepictedError(
                f"The known labels are {quoted(sorted(truths))} and the predictions are {quoted(cells)}; where they are codes, {SAY_CODES}."
            )
        respelt = [
            f"“{cell[:60]}” as “{label[:60]}”"
            for cell in cells
            if (label := known.whole(cell)) and key(label) != key(cell)
        ]
        notices = [Note(code="spellings", text=f"Read {', '.join(respelt[:8])}.")] if respelt else []
        items = [item.changed(predicted=answers.get(given[i], NO_ANSWER)) for i, item in self.items.items()]
        return items, notices

    def pictured(self, entries: Sequence[Entry]) -> MatchedRows:
        """The items whose images were given, each image once."""
        if self.names is None:
            raise DepictedError("No column of the table names the images; add one called “file”.")
        numbers = [number for number, _ in self.table.rows]
        paths = with_folders(self.table, self.names)
        matched = match_images(paths, numbers, entries)
        owners: dict[Entry, int] = {}
        for index, item in self.items.items():
            if entry := matched[index]:
                owner = owners.setdefault(entry, index)
                if self.items[owner].truth != item.truth:
                    raise DepictedError(
                        f"Rows {numbers[owner]} and {numbers[index]} give “{item.name}” different labels; keep one row a picture."
                    )
        absent = [index for index in self.items if not matched[index]]
        if not owners:
            named = ", ".join(f"“{paths[index]}” (row {numbers[index]})" for index in absent[:3])
            raise DepictedError(f"The images include none that the table names, such as {named}; add those.")
        notices = []
        if loose := sum(is_matched_by_base_name(paths[index], entry) for entry, index in owners.items()):
            text = f"The table gives a folder that {count(loose, 'picture')} did not come in, so only the files' names were matched. If they are from another folder, these figures mean nothing: add them in their own."
            notices.append(Note(code="base_names", text=text))
        if absent:
            rows = ", ".join(str(numbers[index]) for index in absent[:5]) + (", …" if absent[5:] else "")
            text = f"Left out {count(len(absent), 'row')} whose image was not given (row {rows}). The figures are for the other {len(owners):,}."
            notices.append(Note(code="missing_images", text=text))
        if repeats := len(self.items) - len(absent) - len(owners):
            text = f"Left out {count(repeats, 'row')} naming a picture that an earlier row names."
            notices.append(Note(code="repeated_rows", text=text))
        return MatchedRows([self.items[index] for index in owners.values()], list(owners), notices)
