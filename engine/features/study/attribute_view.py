"""A study's blocks on who else is pictured, a row a prompt."""

from collections.abc import Iterator, Sequence

from ...core.blocks import Block, Cell, Table
from ..spectrum.attribute_view import by_set, corrected_by_set, people_by_set
from .schema import StudyItem


def who_else(items: Sequence[StudyItem], names: Sequence[str]) -> Iterator[Block]:
    summaries = [(name, item.summary) for name, item in zip(names, items, strict=True)]
    yield from people_by_set("Prompt", summaries)
    yield from corrected_by_set("Prompt", summaries)
    yield from by_set("Prompt", items[0].settings, summaries)
    colours = [
        [
            name,
            *(Cell(str(n or "·"), n / (sum(tones.counts) or 1)) for n in tones.counts),
            tones.no_face,
            tones.no_colour + tones.covered,
        ]
        for name, summary in summaries
        if (tones := summary.skin_tone)
    ]
    yield Block(
        "tones",
        "Skin colour in this light",
        "Faces by the Monk swatch nearest to their pixels, which tells as much of the light as of the skin.",
        table=Table(("Prompt", *map(str, range(1, 11)), "No face", "No colour"), colours),
        section="Skin colour in this light",
        wide=True,
    )
