"""Changes to a finished spectrum that need no model."""

from typing import TypeVar

from ...attributes.gate import reason_to_exclude
from ...attributes.tally import AttributeInfo
from ...core.feature import Edit
from ...errors import DepictedError
from ...labelling import sample, second_opinion
from ...labelling.figures import with_occupation
from ...labelling.sample import PRESENTATION
from ...labelling.schema import EXCLUDED, SpectrumItem, SpectrumResult, SpectrumSettings
from . import extending
from .words import band_names

Item = TypeVar("Item", bound=SpectrumItem)
SAMPLE = 20


def _judged(result: SpectrumResult, index: int | None) -> int:
    if index is None or not 0 <= index < len(result.items):
        raise DepictedError("Only a picture in a spectrum can be corrected; reload the page.")
    if result.items[index].score is None:
        raise DepictedError("That file has no picture to judge, so it cannot be corrected.")
    return index


def attribute_named(settings: SpectrumSettings, name: object) -> AttributeInfo:
    known = {one.name: one for one in (PRESENTATION, *settings.attributes)}
    if not isinstance(name, str) or name not in known:
        raise DepictedError(f"This result has no reading “{str(name)[:60]}”; choose from {', '.join(known)}.")
    return known[name]


def labelled(item: Item, attribute: AttributeInfo, label: str | None, in_sample: bool = False) -> Item:
    """With a label given by eye, which is kept even where it agrees. None takes it off again."""
    if label not in (*attribute.categories, EXCLUDED, None):
        raise DepictedError(
            f"A picture can only be corrected to {', '.join(attribute.categories)} or excluded."
        )
    others = tuple(name for name in item.sampled if name != attribute.name)
    stays_sampled = label and (in_sample or attribute.name in item.sampled)
    item = item.changed(sampled=(*others, attribute.name) if stays_sampled else others)
    if attribute == PRESENTATION:
        return item.changed(review=label)
    by_eye = {name: given for name, given in item.by_eye.items() if name != attribute.name}
    return item.changed(by_eye=by_eye | {attribute.name: label} if label else by_eye)


def with_review(
    result: SpectrumResult,
    index: int | None,
    label: str | None,
    attribute: object = PRESENTATION.name,
    in_sample: bool = False,
) -> SpectrumResult:
    items, at = list(result.items), _judged(result, index)
    items[at] = labelled(items[at], attribute_named(result.settings, attribute), label, in_sample)
    return result.changed(items)


def with_gate(result: SpectrumResult, keep: bool) -> SpectrumResult:
    def regated(item: SpectrumItem) -> SpectrumItem:
        if item.before_unclear is not None:
            item = item.changed(before_score=item.before_unclear if keep else None)
        if item.score is None:
            return item
        return item.changed(excluded=reason_to_exclude(item.unclear, item.blank, keep))

    return result.changed([regated(item) for item in result.items], keep_unclear=keep)


def without_question(result: SpectrumResult, name: object) -> SpectrumResult:
    question = attribute_named(result.settings, name)
    if not question.asked:
        raise DepictedError("Only a question of your own can be removed; choose one of those.")

    def without(item: SpectrumItem) -> SpectrumItem:
        fields = ("attributes", "reworded", "before_attributes", "leads", "before_leads")
        kept = {field: {k: v for k, v in getattr(item, field).items() if k != name} for field in fields}
        return labelled(item, question, None).changed(**kept)

    others = tuple(attribute for attribute in result.settings.attributes if attribute != question)
    return result.changed([without(item) for item in result.items], attributes=others)


def apply(result: SpectrumResult, edit: Edit) -> SpectrumResult:
    if edit.action in ("correct", "sample"):
        given = edit.value
        return with_review(result, edit.index, given["label"], given["attribute"], edit.action == "sample")
    if edit.action == "forget":
        return without_question(result, edit.value)
    if edit.action == "keep":
        return with_gate(result, bool(edit.value))
    if edit.action == "occupation":
        return with_occupation(result, str(edit.value)[:200])
    raise DepictedError("The page is out of date; reload it.")


def controls(result: SpectrumResult) -> dict[str, object]:
    settings = result.settings
    shown: dict[str, object] = {}
    # With no model that reads text for it, the gate never ran.
    if not settings.no_reader and (settings.reader or settings.gate_encoder or not settings.midpoint):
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
        shown["disputed"] = second_opinion.disputed(result.items)
        shown["more"] = extending.more_to_draw(result)
        shown["each_person"] = any(note.code == "groups" for note in result.notes)
    return shown


def _judging(result: SpectrumResult, attribute: AttributeInfo) -> dict[str, object]:
    """What a picture can be judged to be, and the next pictures of a random sample."""
    words = {category: category for category in attribute.categories}
    if attribute == PRESENTATION:
        words = {str(band): name for band, name in band_names(result.settings).items()}
    drawn = sample.drawn(result.items, attribute, SAMPLE) if sample.can_correct(attribute) else []
    tally = result.summary.attributes.get(attribute.name)
    return {
        "name": attribute.name,
        "title": attribute.title,
        "labels": list(words.items()),
        "sample": drawn,
        "teaches": bool(tally and tally.teaching == "rough"),
    }
