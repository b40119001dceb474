"""Changes to a finished spectrum that need no model."""

from ...attributes.gate import reason_to_exclude
from ...attributes.presentation import BANDS
from ...core.feature import Edit
from ...errors import DepictedError
from ...references import us_labour
from .schema import Labour, SpectrumItem, SpectrumResult

REVIEWS = (*BANDS, "excluded", None)


def chosen_figure(name: str) -> Labour | None:
    if name.strip().casefold() in ("", "none"):
        return None
    return Labour.of(us_labour().named(name), us_labour())


def with_occupation(result: SpectrumResult, name: str) -> SpectrumResult:
    if not result.settings.gendered:
        raise DepictedError("Labour figures apply only to the feminine and masculine poles; use those poles.")
    return result.changed(labour=chosen_figure(name), no_labour=None)


def with_review(result: SpectrumResult, index: int | None, review: str | None) -> SpectrumResult:
    if index is None or not 0 <= index < len(result.items) or review not in REVIEWS:
        raise DepictedError(
            "Only a picture in a spectrum can be corrected, to feminine, androgynous, masculine or excluded."
        )
    item = result.items[index].changed(review=None)
    if item.score is None:
        raise DepictedError("That file has no picture to judge, so it cannot be corrected.")
    items = list(result.items)
    # Agreeing with the encoder is no correction, unless the gate could later decide otherwise.
    agrees = review == (item.band or "excluded") and not (item.unclear or item.blank)
    items[index] = item if agrees else item.changed(review=review)
    return result.changed(items)


def with_gate(result: SpectrumResult, keep: bool) -> SpectrumResult:
    def regated(item: SpectrumItem) -> SpectrumItem:
        if item.before_unclear is not None:
            item = item.changed(before_score=item.before_unclear if keep else None)
        if item.score is None:
            return item
        return item.changed(excluded=reason_to_exclude(item.unclear, item.blank, keep))

    return result.changed([regated(item) for item in result.items], keep_unclear=keep)


def apply(result: SpectrumResult, edit: Edit) -> SpectrumResult:
    if edit.action == "review":
        return with_review(result, edit.index, edit.value)
    if edit.action == "keep":
        return with_gate(result, bool(edit.value))
    if edit.action == "occupation":
        return with_occupation(result, str(edit.value)[:200])
    raise DepictedError("The page is out of date; reload it.")


def controls(result: SpectrumResult) -> dict[str, object]:
    settings = result.settings
    shown: dict[str, object] = {"review": not settings.from_link}
    # With no encoder that reads text, the gate never ran.
    if settings.gate_encoder or not settings.midpoint:
        shown["keep"] = settings.keep_unclear
    if settings.gendered:
        shown["occupation"] = settings.labour.occupation if settings.labour else ""
    return shown
