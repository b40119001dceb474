"""Checking a random sample by eye through a table, for a spectrum or for each prompt of a study."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, InstanceOf

from ..attributes.tally import AttributeInfo
from ..core.feature import Command
from ..core.files import to_csv
from ..core.request import Option, Request
from ..core.result import AnyResult, Job, Result, Update
from ..core.schema import Note
from ..errors import DepictedError
from ..inputs import labels
from ..inputs.tables import key, read_table
from ..inputs.text import read_bytes
from ..labelling import sample, second_opinion
from ..labelling.rows import OWN_POLES
from ..labelling.sample import PRESENTATION
from ..labelling.schema import EXCLUDED, SpectrumItem, SpectrumSettings
from ..labelling.summary import SCHEMA as SPECTRUM
from ..models.runner import Runner
from ..settings import Limits
from ..shared import notes
from .spectrum.edits import attribute_named, labelled
from .study.schema import StudyItem, prompt_items
from .study.summary import SCHEMA as STUDY

ONE_STEP = "A review needs either --sample or --disputed, to draw the pictures, or --labels, to apply them; give one."
UNREADABLE = (EXCLUDED, "exclude", "unreadable", "unclear", "can't tell")
NOT_A_SAMPLE = Note(
    code="not_a_sample",
    text="The table's pictures are not a sample that “review --sample” drew, so their labels are corrections only, and give no corrected share.",
)


class Review(Request):
    result: Annotated[
        InstanceOf[Result],
        Option("Result", "an audit, a labelled set or a study", holds="result", positional="one"),
    ]
    sample: Annotated[
        int | None,
        Field(ge=2),
        Option(
            "Sample", "print a table of this many random pictures, or as many a prompt, to label", metavar="N"
        ),
    ] = None
    disputed: Annotated[
        bool, Option("Disputed", "print a table of the pictures that encoder and reader read differently")
    ] = False
    labels: Annotated[
        Path | None,
        Option("Labels", "apply that table, with its labels filled in", holds="path", metavar="TABLE"),
    ] = None
    attribute: Annotated[
        str,
        Option("Reading", "what is labelled: presentation, or the text of a --has", metavar="NAME"),
    ] = PRESENTATION.name


@dataclass(frozen=True)
class _Pictures:
    """One spectrum's, with the name of each in the table."""

    settings: SpectrumSettings
    items: Sequence[SpectrumItem]
    names: list[str]


def _spectra(result: AnyResult) -> list[_Pictures]:
    if result.schema is SPECTRUM:
        return [_Pictures(result.settings, result.items, [item.name for item in result.items])]
    if result.schema is not STUDY or not (prompts := prompt_items(result.items)):
        raise DepictedError(
            "Only an audit, a labelled set or a study of prompts can be reviewed; give one of those."
        )
    return [
        _Pictures(one.settings, one.pictures, [f"{one.folder}/{picture.name}" for picture in one.pictures])
        for one in prompts
    ]


def _with_pictures(
    result: AnyResult, spectra: Sequence[Sequence[SpectrumItem]], notices: Sequence[Note]
) -> AnyResult:
    items: Sequence[Any] = spectra[0]
    if result.schema is STUDY:
        pairs = zip(result.items, spectra, strict=True)
        items = [
            StudyItem.model_validate(dict(item) | {"pictures": list(pictures)}) for item, pictures in pairs
        ]
    return result.changed(items, notices=tuple(dict.fromkeys((*result.settings.notices, *notices))))


def _attribute(request: Review, settings: SpectrumSettings) -> AttributeInfo:
    attribute = attribute_named(settings, request.attribute)
    if not sample.can_correct(attribute):
        raise DepictedError(
            f"“{attribute.name}” has more than two categories, and a sample corrects only presentation or a yes or no; choose one of those."
        )
    return attribute


def _to_check(request: Review, spectrum: _Pictures) -> list[int]:
    attribute = _attribute(request, spectrum.settings)
    if request.sample:
        return sample.drawn(spectrum.items, attribute, request.sample)
    if attribute != PRESENTATION:
        raise DepictedError("Only presentation has a second opinion; leave out --attribute, or use --sample.")
    return second_opinion.disputed(spectrum.items)


def sheet(request: Review) -> str | None:
    """The table to fill in, if that is what was asked for."""
    if request.labels:
        return None
    if bool(request.sample) == request.disputed:
        raise DepictedError(ONE_STEP)
    names = [
        spectrum.names[index]
        for spectrum in _spectra(request.result)
        for index in _to_check(request, spectrum)
    ]
    if not names:
        kind = "disputed" if request.disputed else "counted"
        raise DepictedError(f"No {kind} picture is left to check; use the result as it is.")
    return to_csv(("name", "label"), ((name, "") for name in names))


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


def _rows(
    request: Review, spectra: Sequence[_Pictures], limits: Limits
) -> tuple[dict[str, str | None], str | None]:
    """Each named picture's label, and the table's encoding if that was guessed."""
    assert request.labels
    table = read_table(read_bytes(request.labels, limits), ("name", "label"))
    read = _label_reader(_attribute(request, spectra[0].settings), spectra[0].settings)
    known = {name for spectrum in spectra for name in spectrum.names}
    # The table guards a name that a spreadsheet would run with an apostrophe, and a reader trims its spaces.
    as_written = {key(mark + name): name for name in known for mark in ("", "'")}
    given: dict[str, str | None] = {}
    for (row, _), cell, written in zip(table.rows, table.column("name"), table.column("label"), strict=True):
        name, label = cell if cell in known else as_written.get(key(cell)), read(written, row)
        if name is None:
            raise DepictedError(
                f"Row {row} names “{cell[:80]}”, which is not in this result; use the table that was drawn for it."
            )
        if given.get(name) and label and given[name] != label:
            raise DepictedError(f"“{name[:80]}” has two different labels (row {row}); keep one.")
        given[name] = label or given.get(name)
    if not any(given.values()):
        raise DepictedError("The table's labels are all empty; fill them in.")
    return given, table.guessed


def _judged(
    spectrum: _Pictures, attribute: AttributeInfo, given: dict[str, str | None], is_sample: bool
) -> Iterator[SpectrumItem]:
    for name, item in zip(spectrum.names, spectrum.items, strict=True):
        label = given.get(name) if item.score is not None else None
        yield labelled(item, attribute, label, is_sample) if label else item


def review(request: Review, runner: Runner) -> Job:
    if request.sample or request.disputed:
        raise DepictedError(ONE_STEP)
    spectra = _spectra(request.result)
    given, guessed = _rows(request, spectra, runner.limits)
    judged, notices = [], list(notes.guessed_encoding(guessed))
    for spectrum in spectra:
        attribute = _attribute(request, spectrum.settings)
        listed = {index for index, name in enumerate(spectrum.names) if name in given}
        are_disputed = attribute == PRESENTATION and listed <= set(second_opinion.disputed(spectrum.items))
        is_sample = not are_disputed and sample.is_drawn(spectrum.items, attribute, listed)
        if not (is_sample or are_disputed):
            notices.append(NOT_A_SAMPLE)
        judged.append(list(_judged(spectrum, attribute, given, is_sample)))
    result = _with_pictures(request.result, judged, notices)
    yield Update(1, 1, lambda state: result)


COMMAND = Command(
    "review", "check a random sample by eye, and correct the share", Review, review, sheet=sheet
)
