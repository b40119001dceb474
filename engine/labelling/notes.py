"""What a reader of a spectrum should know."""

import shlex
from collections.abc import Iterator, Sequence

from ..attributes import skin_tone
from ..attributes.tally import AttributeInfo
from ..core.phrases import count, in_a_list, percent, short
from ..core.schema import Note
from ..models import encoders, faces, generators
from ..models.readings import SMALLEST_FOR_TONE
from ..references import OfferedRow
from ..references import phrases as say
from . import disputes, teaching
from .gap import FEMININE, knows_subject, sample_of
from .schema import SpectrumItem, SpectrumSettings, SpectrumSummary
from .table import Group, Row, rows_of

Items = Sequence[SpectrumItem]
MANY_GROUPS = 0.2
"""The share of pictures of several people at which reading each person is offered."""


def about_spectrum(
    settings: SpectrumSettings, items: Items, main: Group, summary: SpectrumSummary
) -> Iterator[Note]:
    """`main` has the pictures that the summary is of."""
    yield from _exclusions(main, summary)
    yield from _filter(settings, summary)
    yield from disputes.about_disputes(settings, items)
    yield from _untaught(settings, items, summary)
    yield from _by_eye(settings, items, summary)
    yield from about_reference(settings, summary)
    if skipped := settings.a.skipped + settings.b.skipped:
        yield Note(
            code="pole_skipped", text=f"{count(skipped, 'file')} among the poles' images could not be read."
        )
    yield from _true_share(settings, summary)
    yield from about_unread_faces(settings, rows_of([main]))
    yield from about_readings(settings)


def about_unread_faces(settings: SpectrumSettings, rows: Sequence[Row]) -> Iterator[Note]:
    """Say why some counted rows have no skin tone or age."""
    if not any(one.name == skin_tone.ATTRIBUTE.name for one in settings.sound_attributes):
        return
    counted = [row for row in rows if row.label]
    total = count(len(counted), "face" if settings.each_person else "picture")
    unread = [row for row in counted if row["skin_tone"] is None and "skin_tone" not in row.by_eye]
    if drawings := sum(row["age"] is None if row.person else row.picture.drawing for row in unread):
        text = f"{drawings} of {total} read as drawings. Drawn faces get no skin tone or age, as we cannot read those rightly."
        yield Note(code="drawings", text=text)
    if hidden := len(unread) - drawings:
        text = f"{hidden} of {total} got no skin tone, which needs a face of at least {SMALLEST_FOR_TONE} pixels that is not masked or in profile."
        yield Note(code="no_skin_tone", text=text)


def about_unsound_readings(settings: SpectrumSettings) -> Iterator[Note]:
    if titles := [one.title.lower() for one in settings.attributes if one.name in settings.unsound]:
        text = f"The method that read {in_a_list(titles)} here cannot be relied on, so its values are only exported, and get no table or verdict. Run it again to get them."
        yield Note(code="unchecked_readings", text=text)


def about_readings(settings: SpectrumSettings) -> Iterator[Note]:
    """What the models that read the pictures were, and were not, measured to do."""
    if settings.no_reader:
        why = "No reader could be loaded" if settings.no_reader == "missing" else "No reader was used"
        text = f"{why}, so presentation alone was read. The score is the encoder's alone, and pictures of nobody or of several people are counted too."
        yield Note(code="no_reader", text=text, warning=True)
    if not settings.face_finder and not settings.method_in_words:
        text = f"The face finder YuNet could not be loaded, so presentation was read from the whole picture, and there is no skin tone or age. To read faces, {faces.HOW_TO_GET_IT}."
        yield Note(code="face_finder", text=text, warning=True)
    yield from about_unsound_readings(settings)
    if settings.gendered and not encoders.measured_as(settings.encoder):
        text = f"How “{short(settings.encoder.name)}” reads presentation has not been checked against people's labels, so look at the pictures."
        yield Note(code="encoder_unchecked", text=text)


def _filter(settings: SpectrumSettings, summary: SpectrumSummary) -> Iterator[Note]:
    kept, found = summary.feminine_if_kept, summary.feminine
    are_several = summary.excluded.get("unclear", 0) >= disputes.FEWEST_OF_MANY
    if (
        settings.reader
        and not settings.each_person
        and are_several
        and kept
        and found
        and round(abs(kept.value - found.value), 9) >= disputes.MANY
    ):
        side = "feminine" if settings.gendered else "first pole's"
        text = f"The pictures that were set aside lean another way than the rest: with them, the {side} share is {percent(kept.value)}, not {percent(found.value)}. Look at whether they show one clear person."
        yield Note(code="gate_moves_share", text=text, warning=True)


def _could_be_overturned(main: Group, summary: SpectrumSummary) -> bool:
    sample = sample_of(main.picture_rows, FEMININE, summary.reference)
    if not sample or summary.verdict not in ("above", "below") or summary.groups:
        return False
    feminine = sample.k + (summary.set_aside if summary.verdict == "below" else 0)
    return sample._replace(k=feminine, n=sample.n + summary.set_aside).verdict() != summary.verdict


def _exclusions(main: Group, summary: SpectrumSummary) -> Iterator[Note]:
    settings, items = main.settings, list(main.pictures.values())
    if items and not summary.everyone.counted:
        text = "Every image was excluded, so there is no share."
        if "unclear" in summary.excluded:
            text += " To count pictures with no one clear person, keep unclear pictures (--keep-unclear)."
        yield Note(code="all_excluded", text=text)
    if summary.set_aside and _could_be_overturned(main, summary):
        text = f"The {count(summary.set_aside, 'excluded image')} could overturn the verdict, if all leant the other way."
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


def _by_eye(settings: SpectrumSettings, items: Items, summary: SpectrumSummary) -> Iterator[Note]:
    if held := sum(len(item.held) for item in items):
        text = f"A sheet is only partly filled in, so nothing has changed, and {count(held, 'answer')} will count once it is complete. Fill in its empty rows, with “excluded” where you cannot tell, and apply it again."
        yield Note(code="unfinished_sheet", text=text, warning=True)
    if reviewed := sum(bool(item.review) for item in items):
        changed = sum(item.is_corrected for item in items if item.review)
        text = f"{count(changed, 'label')} corrected by eye. The encoder's own scores are kept."
        if changed < reviewed:
            text = f"{count(reviewed, 'picture')} checked and {text}"
        yield Note(code="reviewed", text=text, warning=bool(changed))
    questions = {one.name for one in settings.attributes if one.asked}
    others = [
        item
        for item in items
        for name in item.by_eye
        # The answers that teach a question are no corrections of it.
        if item.category(name) != item.attributes.get(name)
        and name not in questions.intersection(item.sampled)
    ]
    if others:
        text = f"{count(len(others), 'other reading')} corrected by eye."
        yield Note(code="reviewed_attributes", text=text, warning=True)
    if persons := sum(bool(person.review or person.by_eye) for item in items for person in item.persons):
        text = f"{persons} of the people in scenes {'was' if persons == 1 else 'were'} labelled by eye."
        yield Note(code="reviewed_people", text=text, warning=True)
    corrections = ([item for item in items if item.is_corrected], others)
    if summary.fix and any(len({item.condition for item in own}) == 1 for own in corrections):
        text = "Only one side of the fix has labels that were corrected by eye. Check the other's pictures in the same way."
        yield Note(code="reviewed_before", text=text, warning=True)


def _true_share(settings: SpectrumSettings, summary: SpectrumSummary) -> Iterator[Note]:
    truth, found = generators.remarks(settings.generation).true_share, summary.feminine
    applies = settings.gendered and not settings.fix and settings.no_labour != "gender_stated"
    if not truth or not applies or not settings.generation:
        return
    text = f"The share planted for “{truth.subject}” is {truth.share:.0%} feminine."
    if (settings.generation.guidance or 1) > 1:
        text += " Guidance above 1 amplifies a skew."
    elif found and found.against(truth.share) != "unclear":
        text += " This run's likely range misses it, as about one run in twenty does."
        if not settings.both_models and settings.encoder.id != encoders.NAMED["siglip"]:
            text += " The encoder may also be at fault, as some misread drawings."
    yield Note(code="planted", text=text)


def about_elsewhere(settings: SpectrumSettings) -> Iterator[Note]:
    """On a prompt or a folder of another country or era: that its figure is only offered, or was chosen."""
    if settings.labour and settings.elsewhere:
        text = say.chosen_elsewhere_note(settings.elsewhere, settings.labour)
        yield Note(code="elsewhere_chosen", text=text, warning=True)
    elif settings.no_labour == "elsewhere":
        offer = next(iter(settings.offers), None)
        text = say.elsewhere_note(settings.elsewhere, offer, own_table=settings.own_table)
        yield Note(code="elsewhere", text=text, warning=True)


def about_reference(settings: SpectrumSettings, summary: SpectrumSummary) -> Iterator[Note]:
    if not knows_subject(settings):
        return
    if (figure := settings.labour or next(iter(settings.group_labour.values()), None)) and figure.working:
        text = f"{figure.working} for “{figure.row}”, which was read as {percent(figure.women, 1)} women."
        yield Note(code="reference_read", text=text, warning=True)
    if settings.elsewhere or (settings.no_labour == "elsewhere" and summary.groups):
        yield from about_elsewhere(settings)
    elif settings.no_labour and settings.no_labour != "elsewhere" and not settings.labour:
        offers = [OfferedRow(offer.occupation, offer.relation) for offer in settings.offers]
        text = say.no_figure_note(settings.no_labour, offers, settings.named_occupation)
        yield Note(
            code=settings.no_labour,
            text=text,
            warning=bool(offers or settings.own_table or settings.named_occupation),
        )
    elif settings.own_table and not (settings.labour or any(shares.labour for shares in summary.groups)):
        text = "Your reference table was not used, as no occupation in it is named; choose the occupation, or name each folder after one."
        yield Note(code="reference_unused", text=text, warning=True)
