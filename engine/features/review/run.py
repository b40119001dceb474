"""The review's two steps: drawing a sheet, and changing the result."""

from collections.abc import Sequence
from typing import Any

from ...attributes.tally import AttributeInfo
from ...core.phrases import count
from ...core.result import AnyResult, Job, Update
from ...core.schema import Note
from ...errors import DepictedError
from ...inputs.tables import read_table
from ...inputs.text import read_bytes
from ...labelling import disputes, labels, sample, teaching
from ...labelling.sample import PRESENTATION
from ...labelling.schema import SpectrumItem, SpectrumSettings
from ...models.runner import Runner
from ...settings import Limits
from ...shared import notes
from ..spectrum import edits as spectrum_edits
from ..study import edits as study_edits
from ..study.summary import SCHEMA as STUDY
from .request import Review
from .sheets import COLUMNS, SheetSubject, Spectrum, filled_in, sheet_to_fill, spectra_of

ONE_STEP = "A review needs either --sample or --disputed, to draw the pictures, or a change such as --labels or --reference; give one."
NOT_A_SAMPLE = Note(
    code="not_a_sample",
    text="The table's pictures are not the whole of a sample that was drawn for checking, so their labels are corrections only, and give no corrected share.",
)
WHOLE_SCENE = Note(
    code="whole_scene",
    text="A label for a whole picture of several people was not used. To correct one of them, write “NAME, person 1”, counting from the left.",
)


def _edits(result: AnyResult) -> Any:
    """The two modules have the same functions."""
    return study_edits if result.schema is STUDY else spectrum_edits


def _attribute(request: Review, settings: SpectrumSettings) -> AttributeInfo:
    attribute = spectrum_edits.attribute_named(settings, request.attribute)
    if attribute.name in settings.unsound:
        raise DepictedError(
            f"The method that read {attribute.title.lower()} here cannot be relied on, so it has no shares to correct; run it again first."
        )
    return attribute


def _to_check(request: Review, spectrum: Spectrum) -> list[int]:
    attribute = _attribute(request, spectrum.settings)
    is_counted = any(item.band for item in spectrum.items)
    if attribute.asked and is_counted and not teaching.can_be_taught(spectrum.items, attribute):
        raise DepictedError(f"This result kept no ranking for “{attribute.name}” to teach; run it again.")
    if request.sample:
        return sample.drawn(spectrum.items, attribute, request.sample)
    if attribute != PRESENTATION:
        raise DepictedError("Only presentation has a second opinion; leave out --attribute, or use --sample.")
    return disputes.disputed(spectrum.settings, spectrum.items)


def sheet(request: Review) -> str | None:
    """The table to fill in, if that is what was asked for."""
    if request.changes_the_result:
        return None
    if bool(request.sample) == request.disputed:
        raise DepictedError(ONE_STEP)
    spectra = spectra_of(request.result)
    subjects = [
        SheetSubject(number, index)
        for number, spectrum in enumerate(spectra)
        for index in _to_check(request, spectrum)
    ]
    if not subjects:
        kind = "disputed" if request.disputed else "counted"
        raise DepictedError(f"No {kind} picture is left to check; use the result as it is.")
    return sheet_to_fill(spectra, subjects, _attribute(request, spectra[0].settings))


def _judged(
    spectrum: Spectrum, attribute: AttributeInfo, given: dict[SheetSubject, str | None], notices: list[Note]
) -> list[Any]:
    items, listed = list(spectrum.items), {subject.picture for subject in given if subject.person is None}
    are_disputed = attribute == PRESENTATION and listed <= set(disputes.disputed(spectrum.settings, items))
    is_sample = not are_disputed and sample.is_drawn(items, attribute, listed)
    if not (is_sample or are_disputed):
        notices.append(NOT_A_SAMPLE)
    # A picture that was set aside, or a fix's plain one, is never drawn.
    in_sample = set(sample.waiting(items, attribute) if is_sample else ())
    for (_, index, person), label in given.items():
        if not label or not items[index].was_read:
            continue
        if person is not None:
            items[index] = labels.person_labelled(items[index], person, attribute, label)
        elif labels.fits(items[index], attribute, label):
            items[index] = labels.labelled(items[index], attribute, label, index in in_sample)
        else:
            notices.append(WHOLE_SCENE)
    return items


def _held(spectrum: Spectrum, attribute: AttributeInfo, given: dict[SheetSubject, str | None]) -> list[Any]:
    items = list(spectrum.items)
    for (_, index, person), label in given.items():
        item = items[index]
        is_new = label != sample.label_by_eye(item, attribute)
        if label and is_new and person is None and item.was_read:
            items[index] = labels.held(item, attribute, label)
    return items


def _earlier_answer(item: SpectrumItem, attribute: AttributeInfo) -> str | None:
    return item.held.get(attribute.name) or sample.label_by_eye(item, attribute)


def _on_the_original(subject: SheetSubject, spectrum: Spectrum) -> SheetSubject:
    """A label for a copy goes to the file that is counted in its place."""
    item = spectrum.items[subject.picture]
    if item.is_a_copy and item.duplicate_of is not None and item.duplicate_of < len(spectrum.items):
        return subject._replace(picture=item.duplicate_of)
    return subject


def _with_sheet(result: AnyResult, request: Review, runner: Runner) -> AnyResult:
    """Apply a sheet that is filled in, or hold the answers of one that is not.

    People fill in the easy or the wrong-looking pictures first, so a part of a sheet is no random sample.
    """
    assert request.labels
    spectra = spectra_of(result)
    attribute = _attribute(request, spectra[0].settings)
    table = read_table(read_bytes(request.labels, runner.limits, request.encoding), COLUMNS[:2])
    chosen, about_raters = filled_in(table, spectra, attribute)
    by_spectrum: list[dict[SheetSubject, str | None]] = [{} for _ in spectra]
    empty: list[list[str]] = [[] for _ in spectra]
    for subject, written in chosen.items():
        spectrum = spectra[subject.spectrum]
        subject = _on_the_original(subject, spectrum)
        item = spectrum.items[subject.picture]
        label = written or by_spectrum[subject.spectrum].get(subject)
        label = label or (_earlier_answer(item, attribute) if subject.person is None else None)
        by_spectrum[subject.spectrum][subject] = label
        if item.band and not label:
            empty[subject.spectrum].append(spectrum.name_of(item))
    sheets = zip(spectra, by_spectrum, strict=True)
    if any(len(own) > sample.MOST_LEFT_OUT * len(rows) for own, rows in zip(empty, by_spectrum, strict=True)):
        names = [name for own in empty for name in own]
        runner.announce(
            f"The sheet has no label for {len(names):,} of its {count(len(chosen), 'picture')}, starting with “{names[0][-80:]}”, so it changes nothing yet. Fill in the rest, or delete those rows to use the others as corrections only."
        )
        return _with_items(result, [_held(one, attribute, given) for one, given in sheets])
    earlier = [notice for notice in result.settings.notices if notice.code != NOT_A_SAMPLE.code]
    notices = [*earlier, *notes.guessed_encoding(table.guessed), *about_raters]
    judged = [_judged(one, attribute, given, notices) for one, given in sheets]
    return _with_items(result, judged).changed(notices=tuple(dict.fromkeys(notices)))


def _with_items(result: AnyResult, by_spectrum: list[list[Any]]) -> AnyResult:
    if result.schema is not STUDY:
        return result.changed(by_spectrum[0])
    remaining = iter(by_spectrum)
    return study_edits.each_prompt(result, lambda item: (item.settings, next(remaining)))


def _with_labels_from(result: AnyResult, source: AnyResult) -> AnyResult:
    spectra_of(source)
    known = {key: label for key, label in _edits(source).corrections(source).items() if label}
    changed = _edits(result).corrected(result, known)
    if changed is result and not any(_edits(result).corrections(result).values()):
        raise DepictedError(
            "That result has no label on any of these pictures; give one that was reviewed, with the same pictures and poles."
        )
    return changed


def _with_filter(result: AnyResult, request: Review, spectra: Sequence[Spectrum]) -> AnyResult:
    if request.keep_unclear and request.drop_unclear:
        raise DepictedError("Unclear pictures cannot be both kept and set aside; give one of the two.")
    if request.drop_unclear and spectra[0].settings.no_reader:
        raise DepictedError("No filter has looked at these pictures; run it again with a reader.")
    return _edits(result).with_filter(result, request.keep_unclear)


def _with_reference(result: AnyResult, request: Review, limits: Limits) -> AnyResult:
    reference = None if request.reference is None else request.load_reference(limits)
    if result.schema is not STUDY:
        return spectrum_edits.with_reference(result, reference, request.occupation)
    if not reference or request.occupation is not None:
        raise DepictedError("Each prompt of a study has its own occupation; give --reference alone.")
    return study_edits.with_reference(result, reference)


def review(request: Review, runner: Runner) -> Job:
    if request.asks_for_a_sheet or not request.changes_the_result:
        raise DepictedError(ONE_STEP)
    result, spectra = request.result, spectra_of(request.result)
    if request.labels_from:
        result = _with_labels_from(result, request.labels_from)
    if request.labels:
        result = _with_sheet(result, request, runner)
    if request.keep_unclear or request.drop_unclear:
        result = _with_filter(result, request, spectra)
    if request.reference is not None or request.occupation is not None:
        result = _with_reference(result, request, runner.limits)
    yield Update(1, 1, lambda state: result)
