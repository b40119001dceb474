"""Changes to a finished spectrum that need no model."""

from pydantic import BaseModel, ValidationError

from ...attributes import age
from ...attributes.questions import lead_names
from ...attributes.tally import AttributeInfo
from ...core.feature import Corrections, Edit
from ...errors import DepictedError
from ...labelling import disputes, labels, revising, sample
from ...labelling.sample import PRESENTATION
from ...labelling.schema import SpectrumItem, SpectrumResult, SpectrumSettings
from ...references import Reference
from .attribute_view import block_id
from .words import band_names

OUT_OF_DATE = "The page is out of date; reload it."


class _Answer(BaseModel):
    attribute: str
    label: str | None
    person: int | None = None


def _judged(result: SpectrumResult, index: int | None) -> int:
    if index is None or not 0 <= index < len(result.items):
        raise DepictedError("Only a picture in a spectrum can be corrected; reload the page.")
    if not result.items[index].was_read:
        raise DepictedError("That file has no picture to judge, so it cannot be corrected.")
    return index


def attribute_named(settings: SpectrumSettings, name: object) -> AttributeInfo:
    known = {one.name: one for one in (PRESENTATION, *settings.attributes)}
    if not isinstance(name, str) or name not in known:
        raise DepictedError(f"This result has no reading “{str(name)[:60]}”; choose from {', '.join(known)}.")
    return known[name]


def with_review(
    result: SpectrumResult,
    index: int | None,
    label: str | None,
    attribute: object = PRESENTATION.name,
    in_sample: bool = False,
    person: int | None = None,
) -> SpectrumResult:
    items, at, judged = (
        list(result.items),
        _judged(result, index),
        attribute_named(result.settings, attribute),
    )
    if person is None:
        items[at] = labels.labelled(items[at], judged, label, in_sample)
    else:
        items[at] = labels.person_labelled(items[at], person, judged, label)
    return result.changed(items)


def corrections(result: SpectrumResult) -> Corrections:
    return labels.labels_in(result.settings, result.items)


def corrected(result: SpectrumResult, known: Corrections) -> SpectrumResult:
    items = labels.with_labels(result.settings, result.items, known)
    return result if tuple(items) == result.items else result.changed(items)


def with_filter(result: SpectrumResult, keep: bool) -> SpectrumResult:
    return result.changed(revising.refiltered(result.items, keep), keep_unclear=keep)


def with_reference(
    result: SpectrumResult, reference: Reference | None, occupation: str | None = None
) -> SpectrumResult:
    """Give a result another reference or occupation. With None for a reference, it keeps its own."""
    settings, made = result.settings, result.settings.generation
    reference = reference or revising.reference_in(settings)
    revised = revising.with_reference(
        settings, result.items, made.prompt if made else None, reference, occupation
    ).changed(file_options=dict(reference.file_options))
    return result if revised == settings else result.changed(**dict(revised))


def with_occupation(result: SpectrumResult, name: str) -> SpectrumResult:
    """The other figures stay on offer."""
    kept = result.settings
    return with_reference(result, None, name).changed(
        offers=kept.offers, elsewhere=kept.elsewhere, group_labour=kept.group_labour
    )


def without_question(result: SpectrumResult, name: object) -> SpectrumResult:
    question = attribute_named(result.settings, name)
    if not question.asked:
        raise DepictedError("Only a question of your own can be removed; choose one of those.")

    keys = {question.name, *lead_names(question.name, question.categories)}

    def without(item: SpectrumItem) -> SpectrumItem:
        fields = ("attributes", "reworded", "leads")
        kept = {field: {k: v for k, v in getattr(item, field).items() if k not in keys} for field in fields}
        return labels.labelled(item, question, None).changed(**kept)

    others = tuple(attribute for attribute in result.settings.attributes if attribute != question)
    return result.changed([without(item) for item in result.items], attributes=others)


def apply(result: SpectrumResult, edit: Edit) -> SpectrumResult:
    if edit.action in ("correct", "sample"):
        try:
            given = _Answer.model_validate(edit.value)
        except ValidationError as error:
            raise DepictedError(OUT_OF_DATE) from error
        return with_review(
            result, edit.index, given.label, given.attribute, edit.action == "sample", given.person
        )
    if edit.action == "forget":
        return without_question(result, edit.value)
    if edit.action == "keep":
        return with_filter(result, bool(edit.value))
    if edit.action == "occupation":
        return with_occupation(result, str(edit.value)[:200])
    if edit.action == "reference" and isinstance(edit.value, Reference):
        return with_reference(result, edit.value)
    raise DepictedError(OUT_OF_DATE)


def has_many_groups(result: SpectrumResult) -> bool:
    """Whether it would pay to read each person."""
    return any(note.code == "groups" for note in result.notes)


def controls(result: SpectrumResult) -> dict[str, object]:
    settings = result.settings
    shown: dict[str, object] = {}
    if not settings.no_reader:
        shown["keep"] = settings.keep_unclear
    # The page's list of occupations is the US survey's.
    if settings.gendered and not settings.own_table:
        shown["occupation"] = settings.labour.occupation if settings.labour and settings.labour.row else ""
    if not settings.labour:
        shown["offers"] = [offer.occupation for offer in settings.offers]
    if settings.reader:
        shown["questions"] = [attribute.name for attribute in settings.attributes if attribute.asked]
    if not settings.from_link:
        shown["attributes"] = [_judging(result, one) for one in (PRESENTATION, *settings.attributes)]
        shown["disputed"] = disputes.disputed(settings, result.items)
    return shown


def _judging(result: SpectrumResult, attribute: AttributeInfo) -> dict[str, object]:
    """What a picture can be judged to be, and the next pictures of a random sample."""
    words = {category: category for category in attribute.categories}
    if attribute == PRESENTATION:
        words = {str(band): name for band, name in band_names(result.settings).items()}
    elif attribute.name == age.ATTRIBUTE.name and not attribute.asked:
        words = {band: f"{band} ({years})" for band, years in age.YEARS_IN.items()}
    is_sound = attribute.name not in result.settings.unsound
    drawn = sample.drawn(result.items, attribute, sample.SAMPLE_SIZE) if is_sound else []
    tally = result.summary.attributes.get(attribute.name)
    return {
        "name": attribute.name,
        "title": attribute.title,
        "labels": list(words.items()),
        "sample": drawn,
        "of_persons": not attribute.asked,
        "block": block_id(result.settings, attribute) if attribute.asked else None,
        "teaches": bool(tally and tally.is_untaught),
    }
