"""The sheet that people fill in: a row a picture, with its name, an empty label, and its digest."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ...attributes.tally import AttributeInfo
from ...core.files import to_csv
from ...core.phrases import count
from ...core.result import AnyResult
from ...core.schema import Note
from ...errors import DepictedError, printable
from ...inputs import labels
from ...inputs.file_matching import file_names, match_images
from ...inputs.sets import Entry
from ...inputs.tables import InputTable, key
from ...labelling.schema import PLAIN, SpectrumItem, SpectrumSettings
from ...labelling.summary import SCHEMA as SPECTRUM
from ...stats.agreement import kappa
from ..study.schema import StudyItem, by_model, prompt_items
from ..study.summary import SCHEMA as STUDY
from . import answers

COLUMNS = ("name", "label", "digest")
LABEL_TITLE = re.compile(r"(label|rater|choice)s?([\W\d].*)?|.*\.choices")
TITLE_OF_YEARS = re.compile(r"age|years|(label|rater)\W*(\d+|\b[a-z])|label")
PLAIN_FILE = re.compile(r"^(?:.*[/\\])?before[/\\]seed-(\d+)\.png$")
RATER_TITLES = ("annotator", "annotations.completed_by", "annotations.completed_by.id")
"""Label Studio's exports have a row for each rater."""


@dataclass(frozen=True)
class Spectrum:
    """An audit, a labelled set, or one prompt of a study."""

    settings: SpectrumSettings
    items: Sequence[SpectrumItem]
    prefix: str = ""

    def name_of(self, item: SpectrumItem) -> str:
        """Give a picture's name in a sheet."""
        folder = f"{PLAIN}/" if item.condition == PLAIN else self.prefix
        return folder + item.name


class SheetSubject(NamedTuple):
    """What a row is about."""

    spectrum: int
    picture: int
    person: int | None = None


def spectra_of(result: AnyResult) -> list[Spectrum]:
    if result.schema is SPECTRUM:
        return [Spectrum(result.settings, result.items)]
    if result.schema is not STUDY or not (prompts := prompt_items(result.items)):
        raise DepictedError(
            "Only an audit, a labelled set or a study of prompts can be reviewed; give one of those."
        )
    folders = {one.folder for one in prompts}
    needs_models = len(by_model(prompts)) > 1 and len(folders) < len(prompts)

    def prefix(item: StudyItem) -> str:
        folder = f"{item.condition}/{item.folder}/" if item.condition else f"{item.folder}/"
        return f"{item.model}/{folder}" if needs_models else folder

    return [Spectrum(item.settings, item.pictures, prefix(item)) for item in prompts]


def sheet_to_fill(
    spectra: Sequence[Spectrum], subjects: Sequence[SheetSubject], attribute: AttributeInfo
) -> str:
    """Write the sheet. Its labels are empty, but for those that an unfinished sheet gave."""
    spelling = answers.spelling(attribute, spectra[0].settings)

    def row(subject: SheetSubject) -> tuple[str, str, str]:
        spectrum = spectra[subject.spectrum]
        item = spectrum.items[subject.picture]
        label = item.held.get(attribute.name, "")
        return spectrum.name_of(item), spelling.get(label, label), item.digests[0]

    return to_csv(COLUMNS, map(row, subjects))


class PictureFinder:
    """Finds the picture that a row means."""

    def __init__(self, spectra: Sequence[Spectrum]) -> None:
        self._spectra = spectra
        self._exact: dict[str, list[SheetSubject]] = defaultdict(list)
        self._loose: dict[str, list[SheetSubject]] = defaultdict(list)
        self._by_digest: dict[str, list[SheetSubject]] = defaultdict(list)
        for subject, name in self._named():
            self._exact[name].append(subject)
            # A sheet guards a name that a spreadsheet would run with an apostrophe, and a reader trims its spaces.
            for mark in ("", "'"):
                self._loose[key(mark + printable(name))].append(subject)
            for digest in self._digests(subject) if subject.person is None else ():
                self._by_digest[digest].append(subject)

    def _named(self) -> Iterator[tuple[SheetSubject, str]]:
        for number, spectrum in enumerate(self._spectra):
            for index, item in enumerate(spectrum.items):
                yield SheetSubject(number, index), spectrum.name_of(item)
                for person in range(len(item.persons)):
                    yield (
                        SheetSubject(number, index, person),
                        f"{spectrum.name_of(item)}, person {person + 1}",
                    )

    def _digests(self, subject: SheetSubject) -> list[str]:
        return self._spectra[subject.spectrum].items[subject.picture].digests

    def as_in_a_sheet(self, names: Sequence[str], rows: Sequence[int]) -> list[str]:
        """Turn the names of pictures' own files, with any path or prefix that a tool gave them, into a sheet's."""
        # A fix has two files of each name. One is the plain picture only if its path says so.
        in_sheet = {}
        for spectrum in self._spectra:
            for item in (item for item in spectrum.items if item.condition != PLAIN):
                file = f"seed-{item.seed}.png" if spectrum.settings.generation else item.name
                in_sheet[Entry(spectrum.prefix + file, Path(), member=0)] = spectrum.name_of(item)
        is_a_fix = self._spectra[0].settings.fix and not self._spectra[0].prefix
        names = [PLAIN_FILE.sub(rf"{PLAIN}/seed \1", name) if is_a_fix else name for name in names]
        unknown = ["" if name in self._exact or key(name) in self._loose else name for name in names]
        matched = match_images(unknown, rows, list(in_sheet))
        return [in_sheet[entry] if entry else name for name, entry in zip(names, matched, strict=True)]

    def find(self, row: int, name: str, digest: str) -> SheetSubject:
        named = self._exact.get(name) or self._loose.get(key(name), [])
        found = {one for one in named if not digest or digest in self._digests(one)}
        # A name may have been edited, or be the ordinal that a link gave the picture.
        found = found or set(self._by_digest.get(digest, ()) if ", person " not in name else ())
        if len(found) == 1:
            return found.pop()
        if found:
            raise DepictedError(
                f"Row {row} names “{name[:80]}”, which is {len(found)} pictures in this result; draw the sheet again, as a new one tells them apart."
            )
        what = "is another picture in this result" if named else "is not in this result"
        raise DepictedError(
            f"Row {row} names “{name[:80]}”, which {what}; use the table that was drawn for it."
        )


def _label_columns(table: InputTable, attribute: AttributeInfo) -> list[str]:
    """The column of each rater: by its title, or else the one column that holds this attribute's categories."""

    def holds_answers(title: str) -> bool:
        cells = {cell for cell in table.column(title) if not labels.is_missing(cell)}
        # In any other column, a number may be a rater's id or a confidence.
        if answers.takes_years(attribute) and TITLE_OF_YEARS.fullmatch(key(title)):
            return any(answers.years_in(cell) or answers.category_in(cell, attribute) for cell in cells)
        return any(answers.category_in(cell, attribute) for cell in cells if not labels.is_number(cell))

    titled = [title for title in table.header if LABEL_TITLE.fullmatch(key(title))]
    filled = [title for title in table.header if title and holds_answers(title)]
    named = [title for title in filled if key(title) == key(attribute.name)]
    if named and not set(titled) & set(filled):
        return named
    if titled:
        others = [title for title in titled if key(title) != "label"]
        return [title for title in titled if title not in others] + [
            title for title in others if len(titled) == 1 or title in filled
        ] or titled
    if len(filled) != 1:
        raise DepictedError("It is not clear which column of the table holds the labels; call it “label”.")
    return filled


def _about_raters(by_rater: Sequence[dict[str, str]]) -> Iterator[Note]:
    shared = [list(given.values()) for given in by_rater if len(given) > 1]
    if not shared:
        return
    differing = sum(len(set(given)) > 1 for given in shared)
    agreement = kappa([(given[0], given[1]) for given in shared]) if set(map(len, shared)) == {2} else None
    text = f"The raters differ on {differing} of {count(len(shared), 'picture')} that more than one labelled"
    text += f" (Cohen's kappa {agreement[0]:.2f})." if agreement else "."
    text += (
        " Where they differ, the majority's label is used, or in a tie the first rater's."
        if differing
        else ""
    )
    yield Note(code="raters", text=text)


def filled_in(
    table: InputTable, spectra: Sequence[Spectrum], attribute: AttributeInfo
) -> tuple[dict[SheetSubject, str | None], list[Note]]:
    """Read each picture's label, or None where it was left empty, and say how far the raters agree."""
    reader, names = answers.AnswerReader(attribute, spectra[0].settings), PictureFinder(spectra)
    rows, blank = [number for number, _ in table.rows], [""] * len(table.rows)
    columns = {title: reader.column(table.column(title), rows) for title in _label_columns(table, attribute)}
    named = next((title for title in ("name", "data.image") if table.find(title) is not None), None)
    listed = table.column(named) if named else file_names(table, list(columns))
    if listed is None:
        raise DepictedError("No column of the table names the pictures; call it “name”.")
    written = table.column("digest") if table.find("digest") is not None else blank
    raters = next((table.column(title) for title in RATER_TITLES if table.find(title) is not None), blank)
    by_rater: dict[SheetSubject, dict[str, str]] = {}
    for at, name in enumerate(names.as_in_a_sheet(listed, rows)):
        given = {f"{title} {raters[at]}": cells[at] for title, cells in columns.items()}
        digest = "" if labels.is_missing(written[at]) else written[at].casefold()
        known = by_rater.setdefault(names.find(rows[at], name, digest), {})
        for rater, label in given.items():
            if label and known.setdefault(rater, label) != label:
                raise DepictedError(f"“{name[:80]}” has two different labels (row {rows[at]}); keep one.")
    if not any(by_rater.values()):
        raise DepictedError("The table's labels are all empty; fill them in.")
    chosen = {
        subject: Counter(given.values()).most_common(1)[0][0] if given else None
        for subject, given in by_rater.items()
    }
    return chosen, list(_about_raters(list(by_rater.values())))
