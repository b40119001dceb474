"""Changes to a finished spectrum that need no model."""

from engine.errors import DepictedError
from engine.inputs import labour
from engine.results.result import Result
from engine.results.spectrum import Labour, SpectrumItem

REVIEWS = ("feminine", "androgynous", "masculine", "excluded", None)


def figure(job: labour.Occupation | None) -> Labour | None:
    return Labour(occupation=job.name, row=job.row, women=job.women) if job and job.women else None


def chosen_figure(name: str) -> Labour | None:
    return None if name.strip().casefold() in ("", "none") else figure(labour.named(name))


def with_occupation(result: Result, name: str) -> Result:
    if not result.settings.gendered:
        raise DepictedError("Labour figures apply only to the feminine and masculine poles; use those poles.")
    return result.changed(labour=chosen_figure(name), no_labour=None)


def with_review(result: Result, index: int, review: str | None) -> Result:
    if result.kind != "spectrum" or not 0 <= index < len(result.items) or review not in REVIEWS:
        raise DepictedError(
            "Only a picture in a spectrum can be corrected, to feminine, androgynous, masculine or excluded."
        )
    item = result.items[index].model_copy(update={"review": None})
    if item.score is None:
        raise DepictedError("That file has no picture to judge, so it cannot be corrected.")
    items = list(result.items)
    items[index] = item if review == (item.band or "excluded") else item.model_copy(update={"review": review})
    return result.changed(items)


def gate_reason(unclear: bool, blank: bool, keep: bool) -> str | None:
    return None if keep else "blank" if blank else "unclear" if unclear else None


def with_gate(result: Result, keep: bool) -> Result:
    def regate(item: SpectrumItem) -> SpectrumItem:
        return (
            item
            if item.score is None
            else item.model_copy(update={"excluded": gate_reason(item.unclear, item.blank, keep)})
        )

    return result.changed([regate(item) for item in result.items], keep_unclear=keep)
