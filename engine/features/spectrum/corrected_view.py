"""Skin tone and age as a random sample that was checked by eye corrects them."""

from collections.abc import Iterator, Sequence

from ...attributes.tally import AttributeInfo, Tally
from ...attributes.tally_view import share_cell
from ...core import tags
from ...core.blocks import Block, Cell, Table
from ...core.phrases import likely
from ...core.schema import Estimate
from ...labelling.schema import Shares, SpectrumResult, SpectrumSettings

ALLOWING = (
    "The corrected shares allow for the labeller's error. Their ranges narrow as more pictures are checked."
)


def _tallies(settings: SpectrumSettings, shares: Shares) -> Iterator[tuple[AttributeInfo, Tally]]:
    for attribute in settings.sound_attributes:
        if (found := shares.attributes.get(attribute.name)) and found.corrected_shares:
            yield attribute, found


def _cell(attribute: AttributeInfo, category: str, share: Estimate | None) -> Cell:
    return share_cell(share, tags.reading(attribute.title, category), shaded=True)


def _help(settings: SpectrumSettings) -> str:
    return f"{ALLOWING} They are of the pictures of one clear person." if settings.each_person else ALLOWING


def sentences(result: SpectrumResult) -> Iterator[str]:
    among = " in the pictures of one clear person" if result.settings.each_person else ""
    for attribute, found in _tallies(result.settings, result.summary):
        shares = "; ".join(
            f"{category} {likely(share)}" for category, share in found.corrected_shares.items()
        )
        yield f"With {found.sampled} checked by eye, and allowing for the labeller's error, {attribute.title.lower()}{among} is: {shares}."


def blocks(result: SpectrumResult) -> Iterator[Block]:
    """Set the corrected shares beside the labelled ones."""
    settings, summary = result.settings, result.summary
    for attribute, found in _tallies(settings, summary):
        rows = [
            (category, _cell(attribute, category, found.shares[category]), _cell(attribute, category, share))
            for category, share in found.corrected_shares.items()
        ]
        table = Table((attribute.title, "As labelled", "Corrected"), rows)
        title = f"{attribute.title}, with {found.sampled} checked by eye"
        yield Block(f"corrected-{attribute.name}", title, _help(settings), table=table, wide=True)


def by_set(first: str, settings: SpectrumSettings, sets: Sequence[tuple[Cell, Shares]]) -> Iterator[Block]:
    """A table an attribute, with a row for each folder or prompt that has a sample."""
    rows: dict[AttributeInfo, list[Sequence[object]]] = {}
    for name, shares in sets:
        for attribute, found in _tallies(settings, shares):
            cells = (_cell(attribute, category, share) for category, share in found.corrected_shares.items())
            rows.setdefault(attribute, []).append((name, str(found.sampled), *cells))
    for attribute, own in rows.items():
        table = Table((first, "Checked", *attribute.categories), own)
        title = f"{attribute.title}, corrected by a random sample"
        key = f"corrected-{attribute.name}-by-set"
        yield Block(key, title, _help(settings), table=table, wide=True, printed=True)
