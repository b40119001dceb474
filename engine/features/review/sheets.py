"""The sheet that people fill in: a row a picture, with its name, an empty label, and its digest."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...attributes.tally import AttributeInfo
from ...core.files import to_csv
from ...core.result import AnyResult
from ...errors import DepictedError, printable
from ...inputs import labels
from ...inputs.tables import Table, key
from ...labelling.labels import digests
from ...labelling.rows import OWN_POLES
from ...labelling.sample import PRESENTATION
from ...labelling.schema import EXCLUDED, SpectrumItem, SpectrumSettings
from ...labelling.summary import SCHEMA as SPECTRUM
from ..study.schema import StudyItem, by_model, prompt_items
from ..study.summary import SCHEMA as STUDY

UNREADABLE = (EXCLUDED, "exclude", "unreadable", "unclear", "can't tell")
COLUMNS = ("name", "label", "digest")


@dataclass(frozen=True)
class Spectrum:
    """An audit, a labelled set, or one prompt of a study."""

    settings: SpectrumSettings
    items: Sequence[SpectrumItem]
    prefixes: tuple[str, ...] = ("",)
    """What goes before a picture's name in a sheet: in a new one, and then in those of version 1."""


class Subject(NamedTuple):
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

    def prefixes(item: StudyItem) -> tuple[str, ...]:
        folder = f"{item.condition}/{item.folder}/" if item.condition else f"{item.folder}/"
        return (f"{item.model}/{folder}", folder) if needs_models else (folder,)

    return [Spectrum(item.settings, item.pictures, prefixes(item)) for item in prompts]


def empty_sheet(spectra: Sequence[Spectrum], subjects: Sequence[Subject]) -> str:
    def row(subject: Subject) -> tuple[str, str, str]:
        spectrum = spectra[subject.spectrum]
        item = spectrum.items[subject.picture]
        return spectrum.prefixes[0] + item.name, "", digests(item)[0]

    return to_csv(COLUMNS, map(row, subjects))


class Names:
    """Finds the picture that a row means."""

    def __init__(self, spectra: Sequence[Spectrum]) -> None:
        self._spectra = spectra
        self._exact: dict[str, list[Subject]] = defaultdict(list)
        self._loose: dict[str, list[Subject]] = defaultdict(list)
        self._by_digest: dict[str, list[Subject]] = defaultdict(list)
        for subject, name in self._named():
            self._exact[name].append(subject)
            # A sheet guards a name that a spreadsheet would run with an apostrophe, and a reader trims its spaces.
            for mark in ("", "'"):
                self._loose[key(mark + printable(name))].append(subject)
            for digest in self._digests(subject) if subject.person is None else ():
                self._by_digest[digest].append(subject)

    def _named(self) -> Iterator[tuple[Subject, str]]:
        for number, spectrum in enumerate(self._spectra):
            for index, item in enumerate(spectrum.items):
                for name in (prefix + item.name for prefix in spectrum.prefixes):
                    yield Subject(number, index), name
                    for person in range(len(item.persons)):
                        yield Subject(number, index, person), f"{name}, person {person + 1}"

    def _digests(self, subject: Subject) -> list[str]:
        return digests(self._spectra[subject.spectrum].items[subject.picture])

    def find(self, row: int, name: str, digest: str) -> Subject:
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


def _label_reader(attribute: AttributeInfo, settings: SpectrumSettings) -> Callable[[str, int], str | None]:
    words = {category: category for category in attribute.categories}
    if attribute == PRESENTATION and not settings.gendered:
        words = {side: band for band, side in OWN_POLES.items()}
    spelt = {labels.meaning(word): EXCLUDED for word in UNREADABLE}
    spelt |= {labels.meaning(word): category for word, category in words.items()}

    def read(cell: str, row: int) -> str | None:
        if labels.is_missing(cell):
            return None
        if labels.meaning(cell) not in spelt:
            raise DepictedError(
                f"Row {row} has the label “{cell[:60]}”; write {', '.join(words)} or {EXCLUDED}."
            )
        return spelt[labels.meaning(cell)]

    return read


def filled_in(
    table: Table, spectra: Sequence[Spectrum], attribute: AttributeInfo
) -> dict[Subject, str | None]:
    """The label in each row, or None where it was left empty."""
    read, names = _label_reader(attribute, spectra[0].settings), Names(spectra)
    has_digests = table.find("digest") is not None
    written = table.column("digest") if has_digests else [""] * len(table.rows)
    given: dict[Subject, str | None] = {}
    for (row, _), name, cell, digest in zip(
        table.rows, table.column("name"), table.column("label"), written, strict=True
    ):
        label = read(cell, row)
        subject = names.find(row, name, "" if labels.is_missing(digest) else digest.casefold())
        if given.get(subject) and label and given[subject] != label:
            raise DepictedError(f"“{name[:80]}” has two different labels (row {row}); keep one.")
        given[subject] = label or given.get(subject)
    if not any(given.values()):
        raise DepictedError("The table's labels are all empty; fill them in.")
    return given
