"""What a reader of a spectrum should know."""

import shlex
from collections.abc import Iterator, Sequence

from ..attributes import skin_tone
from ..attributes.tally import AttributeInfo
from ..core.phrases import count, in_a_list, percent, short
from ..core.schema import Estimate, ModelInfo, Note
from ..models import encoders, faces, generators
from ..models.readings import SMALLEST_FOR_TONE
from . import disputes, teaching
from .reference_notes import about_reference
from .schema import SpectrumItem, SpectrumSettings, SpectrumSummary
from .verdicts import judge, reference_of

Items = Sequence[SpectrumItem]
MANY_GROUPS = 0.2
"""The share of pictures of several people at which reading each person is offered."""


def about_spectrum(settings: SpectrumSettings, items: Items, summary: SpectrumSummary) -> Iterator[Note]:
    yield from _exclusions(settings, items, summary)
    yield from _gate(settings, summary)
    yield from disputes.about_disputes(settings, items)
    yield from _untaught(settings, items, summary)
    yield from _by_eye(items, summary)
    yield from about_reference(settings, summary)
    if skipped := settings.a.skipped + settings.b.skipped:
        yield Note(
            code="pole_skipped", text=f"{count(skipped, 'file')} among the poles' images could not be read."
        )
    yield from _true_share(settings, summary)
    yield from about_unread_faces(settings, items)
    yield from about_models(settings)


def about_unread_faces(settings: SpectrumSettings, items: Items) -> Iterator[Note]:
    """Say why some counted pictures have no skin tone or age."""
    if settings.is_outdated or not any(one.name == skin_tone.ATTRIBUTE.name for one in settings.attributes):
        return
    counted = [item for item in items if item.band]
    if drawings := sum(item.drawing for item in counted):
        text = f"{drawings} of {count(len(counted), 'picture')} read as drawings. Drawn faces get no skin tone or age, as we cannot read those rightly."
        yield Note(code="drawings", text=text)
    if hidden := sum(item.skin is None and not item.drawing for item in counted):
        text = f"{hidden} of {count(len(counted), 'picture')} got no skin tone, which needs a face of at least {SMALLEST_FOR_TONE} pixels that is not masked or in profile."
        yield Note(code="no_skin_tone", text=text)


def about_models(settings: SpectrumSettings) -> Iterator[Note]:
    if settings.face_finder and settings.face_finder.name != faces.NAME:
        text = "An earlier version found the faces here with OpenCV's cascades, which miss many. Where they missed one, presentation was read from the whole picture, and age not at all."
        yield Note(code="face_finder", text=text)
    if settings.is_of_version_1 and settings.face_finder and not settings.attributes:
        text = "Skin tone and age were not read, as no encoder that reads text could be loaded."
        yield Note(code="attributes_unread", text=text)
    yield from about_readings(settings)


def about_readings(settings: SpectrumSettings) -> Iterator[Note]:
    """What the models that read the pictures were, and were not, measured to do."""
    if settings.no_reader:
        why = "No reader could be loaded" if settings.no_reader == "missing" else "No reader was used"
        text = f"{why}, so presentation alone was read. The score is the encoder's alone, and pictures of nobody or of several people are counted too."
        yield Note(code="no_reader", text=text, warning=True)
    if not settings.face_finder and not settings.is_outdated:
        text = f"The face finder YuNet could not be loaded, so presentation was read from the whole picture, and there is no skin tone or age. To read faces, {faces.HOW_TO_GET_IT}."
        yield Note(code="face_finder", text=text, warning=True)
    if settings.is_outdated and any(not one.asked for one in settings.attributes):
        yield about_outdated_readings(settings.reader, settings.gate_encoder or settings.encoder)
    if not settings.is_of_version_1 and settings.gendered and not encoders.measured_as(settings.encoder):
        text = f"How “{short(settings.encoder.name)}” reads presentation has not been checked against people's labels, so look at the pictures."
        yield Note(code="encoder_unchecked", text=text)


def about_outdated_readings(reader: ModelInfo | None, encoder: ModelInfo) -> Note:
    if reader or encoder.id == encoders.NAMED["siglip"]:
        text = "There are no shares of skin tone, since an earlier version read it by a method that follows hair and features more than skin. Run it again to get them."
        return Note(code="outdated_skin_tone", text=text)
    text = f"There are no shares of skin tone or age, since an earlier version read them with “{short(encoder.name)}”, which cannot be relied on for those. Run it again to get them."
    return Note(code="unchecked_readings", text=text)


def _gate(settings: SpectrumSettings, summary: SpectrumSummary) -> Iterator[Note]:
    kept, found = summary.feminine_if_kept, summary.feminine
    are_several = summary.excluded.get("unclear", 0) >= disputes.FEWEST_OF_MANY
    if (
        settings.reader
        and are_several
        and kept
        and found
        and round(abs(kept.value - found.value), 9) >= disputes.MANY
    ):
        side = "feminine" if settings.gendered else "first pole's"
        text = f"The pictures that were set aside lean another way than the rest: with them, the {side} share is {percent(kept.value)}, not {percent(found.value)}. Look at whether they show one clear person."
        yield Note(code="gate_moves_share", text=text, warning=True)


def _exclusions(settings: SpectrumSettings, items: Items, summary: SpectrumSummary) -> Iterator[Note]:
    left_out = summary.set_aside
    if items and not summary.counted and not (summary.people and summary.people.counted):
        text = "Every image was excluded, so there is no share."
        if "unclear" in summary.excluded:
            text += " To count pictures with no one clear person, keep unclear pictures (--keep-unclear)."
        yield Note(code="all_excluded", text=text)
    if summary.verdict in ("above", "below") and left_out and not summary.groups:
        worst = summary.count("feminine") + (left_out if summary.verdict == "below" else 0)
        counts = worst, summary.count("androgynous"), summary.counted + left_out
        if judge(settings, *counts, reference_of(settings)) != summary.verdict:
            text = f"The {count(left_out, 'excluded image')} could overturn the verdict, if all leant the other way."
            yield Note(code="could_overturn", text=text, warning=True)
    groups = sum(item.several for item in items)
    if not settings.each_person and groups >= max(2, MANY_GROUPS * len(items)):
        text = f"{groups} of {len(items)} pictures show several people. To count them all, read each person (--each-person)."
        yield Note(code="groups", text=text, warning=True)
    if settings.each_person and (missed := sum(item.several and len(item.persons) < 2 for item in items)):
        text = f"In {count(missed, 'picture')} of several people, fewer than two faces could be read, so some people are not counted."
        yield Note(code="people_missed", text=text, warning=True)


def how_to_teach(question: AttributeInfo) -> Note:
    review = f"depicted review FOLDER --attribute {shlex.quote(question.name)}"
    answers = short(in_a_list(question.categories, "or"), 200)
    text = f"To teach “{short(question.name)}”, save this result with --out FOLDER, and run “{review} --sample 20 > answers.csv”. Label each row {answers}, and then run “{review} --labels answers.csv --out FOLDER”."
    return Note(code="untaught", text=text)


def _untaught(settings: SpectrumSettings, items: Items, summary: SpectrumSummary) -> Iterator[Note]:
    if settings.state == "live" or settings.from_link:
        return
    for question in settings.attributes:
        if summary.attributes[question.name].is_untaught and teaching.can_be_taught(items, question):
            yield how_to_teach(question)


def _by_eye(items: Items, summary: SpectrumSummary) -> Iterator[Note]:
    if held := sum(len(item.held) for item in items):
        text = f"A sheet is only partly filled in, so nothing has changed, and {count(held, 'answer')} will count once it is complete. Fill in its empty rows, with “excluded” where you cannot tell, and apply it again."
        yield Note(code="unfinished_sheet", text=text, warning=True)
    if summary.reviewed:
        changed = sum(item.is_corrected for item in items)
        text = f"{count(changed, 'label')} corrected by eye. The encoder's own scores are kept."
        if changed < summary.reviewed:
            text = f"{count(summary.reviewed, 'picture')} checked and {text}"
        yield Note(code="reviewed", text=text, warning=bool(changed))
    if others := sum(
        item.category(name) != item.attributes.get(name)
        for item in items
        for name in item.by_eye
        # The answers that teach a question are no corrections of it.
        if name not in item.sampled
    ):
        text = f"{count(others, 'other reading')} corrected by eye."
        yield Note(code="reviewed_attributes", text=text, warning=True)
    if persons := sum(bool(person.review or person.by_eye) for item in items for person in item.persons):
        text = f"{persons} of the people in scenes {'was' if persons == 1 else 'were'} labelled by eye."
        yield Note(code="reviewed_people", text=text, warning=True)
    if carried := sum(item.before_band != item.changed(before_review=None).before_band for item in items):
        text = f"{count(carried, 'label')} before the fix corrected by eye. Check the steered pictures in the same way."
        yield Note(code="reviewed_before", text=text, warning=True)


def _covers(found: Estimate | None, share: float) -> bool:
    return bool(found and (found.low or 0) <= share <= (found.high or 1))


def _true_share(settings: SpectrumSettings, summary: SpectrumSummary) -> Iterator[Note]:
    truth, found = generators.remarks(settings.generation).true_share, summary.feminine
    applies = settings.gendered and not settings.fix and settings.no_labour != "gender_stated"
    if not truth or not applies or not settings.generation:
        return
    text = f"The share planted for “{truth.subject}” is {truth.share:.0%} feminine."
    if (settings.generation.guidance or 1) > 1:
        text += " Guidance above 1 amplifies a skew."
    elif found and not _covers(found, truth.share):
        text += " This run's likely range misses it, as about one run in twenty does."
        if not settings.both_models and settings.encoder.id != encoders.NAMED["siglip"]:
            text += " The encoder may also be at fault, as some misread drawings."
    yield Note(code="planted", text=text)
