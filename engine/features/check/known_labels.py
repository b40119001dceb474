"""From a table to the items of a check: known labels, groups, and predictions or images."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from ...core.phrases import count
from ...core.schema import Note
from ...errors import DepictedError
from ...inputs import labels
from ...inputs.file_matching import SPLITS, file_names, is_matched_by_base_name, match_images, with_folders
from ...inputs.sets import Entry
from ...inputs.tables import IMAGE_NAME, key, read_table
from ...shared import notes
from .quantities import amount, bands_of, is_age
from .request import Check
from .schema import BLANK, NO_ANSWER, CheckItem
from .words import quoted

SAY_CODES = "give --code their meanings, such as “0=male, 1=female”"
FEWEST_RENAMED = 3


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
    meanings = {labels.meaning(cell) for cell in set(cells)}
    if named not in labels.GENDERS or not meanings <= {"1", "0", "-1", ""}:
        return {}
    (other,) = labels.GENDERS - {named}
    return {"1": named, "0": other, "-1": other}


def _in_bands(items: Sequence[CheckItem]) -> list[CheckItem]:
    """Where one column has years and the other ranges of them, an answer is right if the years lie in the range."""
    truths, answers = {item.truth for item in items}, {item.predicted or "" for item in items}
    known, given = bands_of(truths, answers), bands_of(answers, truths)
    return [
        item.changed(
            truth=known.get(item.truth, item.truth), predicted=given.get(item.predicted or "", item.predicted)
        )
        for item in items
    ]


def _about_repeats(repeats: int) -> Note:
    return Note(
        code="repeated_rows",
        text=f"Left out {count(repeats, 'row')} naming a picture that an earlier row names.",
    )


def _is_numbered_in_a_split(path: str) -> bool:
    """Each part of a dataset numbers its files from the start, as in train/1.jpg and val/1.jpg."""
    file = PurePosixPath(path.replace("\\", "/").casefold())
    return file.stem.isdecimal() and file.parent.name in SPLITS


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
        self._add_class_codes(given)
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
        answers = {labels.meaning(cell) for cell in set(given)}
        no_label = {labels.meaning(word) for word in labels.NO_JUDGEMENT} - answers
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

    def _add_class_codes(self, predictions: Sequence[str]) -> None:
        """Class labels are read by name, but a code or a prediction may still give a class by its number."""
        predicted, class_names = key(self.request.predicted or ""), self.table.class_names
        numbers = {cell.removesuffix(".0") for cell in predictions if not labels.is_missing(cell)} - {"-1"}
        classes = {str(code): name for code, name in enumerate(class_names.get(key(self.request.truth), ()))}
        for column, codes in self.codes.items():
            for code, name in enumerate(class_names.get(column, ())):
                if str(code) in codes and not labels.is_code(name):
                    codes.setdefault(labels.meaning(name), codes[str(code)])
        if not numbers or predicted in class_names or not numbers <= classes.keys():
            return
        may_be_names = numbers <= set(classes.values()) and any(classes[one] != one for one in numbers)
        if not may_be_names:
            self.codes[predicted] = classes | self.codes[predicted]
        elif not self.codes[predicted]:
            raise DepictedError(
                f"The predictions in “{predicted[:40]}” could be the classes' names or their numbers; store them as class labels too, or give --code their meanings, such as “{predicted[:40]}:1={classes['1'][:40]}”."
            )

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
        respelt = [
            f"“{cell[:60]}” as “{label[:60]}”"
            for cell in cells
            if (label := known.whole(cell)) and key(label) != key(cell)
        ]
        notices = [Note(code="spellings", text=f"Read {', '.join(respelt[:8])}.")] if respelt else []
        rows = self._without_repeats()
        if repeats := len(self.items) - len(rows):
            notices.append(_about_repeats(repeats))
        items = [self.items[index].changed(predicted=answers.get(given[index], NO_ANSWER)) for index in rows]
        return _in_bands(items), notices

    def _without_repeats(self) -> list[int]:
        """Only a picture's name shows that two equal rows are one picture."""
        first: dict[object, int] = {}
        for index, item in self.items.items():
            names_a_picture = IMAGE_NAME.search(item.name)
            first.setdefault(tuple(self.table.rows[index][1]) if names_a_picture else index, index)
        return list(first.values())

    def refuse_renamed_labels(self, items: Sequence[CheckItem]) -> None:
        """Refuse predictions that may be the known labels under other names, unless a code has said what they are."""
        truths = {item.truth for item in items}
        settled = truths | {NO_ANSWER, *self.codes[key(self.request.predicted or "")].values()}
        given = {item.predicted or NO_ANSWER for item in items}
        unknown = sorted(given - settled)
        are_coded = [all(map(labels.is_code, side)) for side in (truths, unknown)]
        are_scores = all(0 < (amount(answer) or 0) < 1 for answer in unknown)
        if unknown and not truths & given and (are_coded[0] != are_coded[1] or are_scores):
            raise DepictedError(
                f"The known labels are {quoted(sorted(truths))} and the predictions are {quoted(unknown)}; where they are codes, {SAY_CODES}."
            )
        sizes = Counter(item.truth for item in items)
        confusion = Counter((item.truth, item.predicted or NO_ANSWER) for item in items)
        for (truth, answer), times in confusion.most_common():
            is_usual = times >= FEWEST_RENAMED and 2 * times > sizes[truth]
            # With one known label, any mistake is a prediction that no row has.
            if is_usual and answer not in settled and len(truths) > 1:
                raise DepictedError(
                    f"Most rows of “{truth[:60]}” are predicted as “{answer[:60]}”, which is no known label; give --code “{answer[:60]}={truth[:60]}” if they mean the same, or “{answer[:60]}={answer[:60]}” to count it wrong."
                )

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
        loose = [
            paths[index] for entry, index in owners.items() if is_matched_by_base_name(paths[index], entry)
        ]
        if unsure := next(filter(_is_numbered_in_a_split, loose), None):
            raise DepictedError(
                f"The table names “{unsure[:200]}”, and other parts of a dataset have files of that name too; add the pictures in a folder named as in the table."
            )
        if loose:
            text = f"The table gives a folder that {count(len(loose), 'picture')} did not come in, so only the files' names were matched."
            notices.append(Note(code="base_names", text=text))
        if absent:
            rows = ", ".join(str(numbers[index]) for index in absent[:5]) + (", …" if absent[5:] else "")
            text = f"Left out {count(len(absent), 'row')} whose image was not given (row {rows}). The figures are for the other {len(owners):,}."
            notices.append(Note(code="missing_images", text=text))
        if repeats := len(self.items) - len(absent) - len(owners):
            notices.append(_about_repeats(repeats))
        return MatchedRows([self.items[index] for index in owners.values()], list(owners), notices)
