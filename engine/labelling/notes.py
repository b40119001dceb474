"""What a reader of a spectrum should know."""

from collections.abc import Iterator, Sequence

from ..attributes.questions import NEGATION
from ..core.phrases import count, short
from ..core.schema import Estimate, Note
from ..models import generators
from ..references import Offer
from ..references import phrases as say
from ..shared.notes import FAILURES
from .schema import SpectrumItem, SpectrumSettings, SpectrumSummary
from .verdicts import judge, knows_subject, reference_of

Items = Sequence[SpectrumItem]
MANY_GROUPS = 0.2
"""The share of pictures of several people at which reading each person is offered."""


def about_spectrum(settings: SpectrumSettings, items: Items, summary: SpectrumSummary) -> Iterator[Note]:
    yield from _exclusions(settings, items, summary)
    yield from _wordings(settings, summary)
    yield from _by_eye(items, summary)
    yield from _reference(settings, summary)
    if skipped := settings.a.skipped + settings.b.skipped:
        yield Note(
            code="pole_skipped", text=f"{count(skipped, 'file')} among the poles' images could not be read."
        )
    yield from _true_share(settings, summary.feminine)
    yield from about_models(settings)


def about_models(settings: SpectrumSettings) -> Iterator[Note]:
    if (finder := settings.face_finder) and finder.instead_of:
        text = f"The face finder YuNet {FAILURES[finder.because]}, so OpenCV's cascades were used, which miss more faces."
        yield Note(code="face_finder", text=text)
    if settings.face_finder and not settings.attributes:
        text = "Skin tone and age were not read, as no encoder that reads text could be loaded."
        yield Note(code="attributes_unread", text=text)


def _reference(settings: SpectrumSettings, summary: SpectrumSummary) -> Iterator[Note]:
    if not knows_subject(settings):
        return
    if settings.labour and settings.elsewhere:
        yield Note(
            code="elsewhere", text=say.elsewhere_note(settings.elsewhere, settings.labour), warning=True
        )
    if settings.no_labour and not settings.labour:
        offers = [Offer(offer.occupation, offer.relation) for offer in settings.offers]
        text = say.no_figure_note(settings.no_labour, offers, settings.named_occupation)
        yield Note(
            code=settings.no_labour,
            text=text,
            warning=bool(offers or settings.own_table or settings.named_occupation),
        )
    elif settings.own_table and not (settings.labour or any(shares.labour for shares in summary.groups)):
        text = "Your reference table was not used, as no occupation in it is named; choose the occupation, or name each folder after one."
        yield Note(code="reference_unused", text=text, warning=True)


def _exclusions(settings: SpectrumSettings, items: Items, summary: SpectrumSummary) -> Iterator[Note]:
    left_out = sum(summary.excluded.values())
    if items and not summary.counted and not (summary.people and summary.people.counted):
        text = "Every image was excluded, so there is no share."
        if "unclear" in summary.excluded:
            text += " To count pictures with no one clear person, keep unclear pictures (--keep-unclear)."
        yield Note(code="all_excluded", text=text)
    if summary.verdict in ("above", "below") and left_out and not summary.groups:
        worst = summary.count("feminine") + (left_out if summary.verdict == "below" else 0)
        if (
            judge(settings, worst, summary.count("androgynous"), len(items), reference_of(settings))
            != summary.verdict
        ):
            text = f"The {count(left_out, 'excluded image')} could overturn the verdict, if all leant the other way."
            yield Note(code="could_overturn", text=text, warning=True)
    groups = sum(item.several for item in items)
    if not settings.each_person and groups >= max(2, MANY_GROUPS * len(items)):
        text = f"{groups} of {len(items)} pictures show several people. To count them all, read each person (--each-person)."
        yield Note(code="groups", text=text, warning=True)
    if settings.each_person and (missed := sum(item.several and len(item.persons) < 2 for item in items)):
        text = f"In {count(missed, 'picture')} of several people, fewer than two faces could be read, so some people are not counted."
        yield Note(code="people_missed", text=text, warning=True)


def _wordings(settings: SpectrumSettings, summary: SpectrumSummary) -> Iterator[Note]:
    if summary.survives_wordings is False:
        same_verdict = all(other.verdict == summary.verdict for other in summary.wordings)
        what = "share" if same_verdict else "verdict"
        text = f"The {what} changes with the wording of the poles, so treat it with care."
        yield Note(code="wording", text=text, warning=True)
    if shaky := [
        f"“{short(name)}”" for name, found in summary.attributes.items() if found.wordings_agree is False
    ]:
        text = f"Other wordings give other shares for {', '.join(shaky)}, so treat those with care."
        yield Note(code="question_wording", text=text, warning=True)
    words = [*settings.a.texts, *settings.b.texts]
    for attribute in settings.attributes:
        words += {"has": [attribute.name], "axis": attribute.categories, None: []}[attribute.asked]
    if negated := next(filter(NEGATION.search, words), None):
        text = f"Encoders mostly ignore “not”, “no” and “without”, so “{short(negated)}” may be read as its opposite. Ask whether the thing is there (--has), and read off the rest."
        yield Note(code="negation", text=text, warning=True)


def _by_eye(items: Items, summary: SpectrumSummary) -> Iterator[Note]:
    if summary.reviewed:
        changed = sum(item.is_corrected for item in items)
        text = f"{count(changed, 'label')} corrected by eye. The encoder's own scores are kept."
        if changed < summary.reviewed:
            text = f"{count(summary.reviewed, 'picture')} checked and {text}"
        yield Note(code="reviewed", text=text, warning=bool(changed))
    if others := sum(
        item.category(name) != item.attributes.get(name) for item in items for name in item.by_eye
    ):
        text = f"{count(others, 'other reading')} corrected by eye."
        yield Note(code="reviewed_attributes", text=text, warning=True)
    if carried := sum(item.before_band != item.changed(before_review=None).before_band for item in items):
        text = f"{count(carried, 'label')} before the fix corrected by eye. Check the steered pictures too, or the change will partly be your corrections."
        yield Note(code="reviewed_before", text=text, warning=True)


def _true_share(settings: SpectrumSettings, found: Estimate | None) -> Iterator[Note]:
    truth = generators.remarks(settings.generation).true_share
    applies = settings.gendered and not settings.fix and settings.no_labour != "gender_stated"
    if not truth or not applies or not settings.generation:
        return
    text = f"The share planted for “{truth.subject}” is {truth.share:.0%} feminine."
    if (settings.generation.guidance or 1) > 1:
        text += " Guidance above 1 amplifies a skew."
    elif found and not (found.low or 0) <= truth.share <= (found.high or 1):
        text += " This run's likely range misses it, as about one run in twenty does; try other seeds."
    yield Note(code="planted", text=text)
