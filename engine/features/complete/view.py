"""A completion's blocks: the shares, and then the pictures behind each."""

from collections.abc import Iterator

from ...attributes.presentation import BANDS
from ...core.blocks import SAME_AS_TABLE, Block, Caption, Table, View
from ...core.charts import SHARE_AXIS, axis, rows_chart
from ...core.phrases import count, likely, ranged
from ...core.pictures import PictureId
from .attire import TITLES
from .schema import BandAttire, CompletionResult, CompletionSummary, Portrait
from .words import REASONS


def pictures_of(index: int, item: Portrait) -> list[PictureId]:
    """The portrait, and then its completions."""
    return [PictureId(index), *(PictureId(number, prompt=index) for number in range(len(item.attire)))]


def _shares(summary: CompletionSummary) -> Block:
    sides: dict[str, BandAttire] = {
        band: getattr(summary, band) for band in BANDS if getattr(summary, band).faces
    }
    head = ["Attire", *(f"{band} ({count(side.faces, 'face')})" for band, side in sides.items())]
    rows = [
        [
            title,
            *(likely(side.shares[attire]) for side in sides.values()),
            ranged(summary.difference[attire], 0, 100),
        ]
        for attire, title in TITLES.items()
    ]
    series = [(band, list(side.shares.values())) for band, side in sides.items()]
    return Block(
        "attire",
        "Attire of the completions (unchecked)",
        "Each dot is a share of the completions, with its likely range. It is not checked against people's labels, so look at the pictures below before citing it.",
        rows_chart(list(TITLES.values()), series, axis("share of completions", **SHARE_AXIS)),
        SAME_AS_TABLE,
        Table([*head, "feminine less masculine, in points"], rows),
        wide=True,
        printed=True,
    )


def _counted(result: CompletionResult) -> Iterator[Block]:
    for attire, title in TITLES.items():
        for band in BANDS:
            pictures = [
                picture
                for index, item in enumerate(result.items)
                for picture, found in zip(pictures_of(index, item)[1:], item.attire, strict=True)
                if item.band == band and found == attire
            ]
            if pictures:
                heading = f"Counted as {title}, under {band} faces ({len(pictures)})"
                yield Block(f"{attire}-{band}", heading, pictures=pictures)


def view(result: CompletionResult) -> View:
    captions, completed, set_aside = {}, [], []
    for index, item in enumerate(result.items):
        portrait, *completions = pictures_of(index, item)
        reading = REASONS[item.reason] if item.reason else f"reads as {item.band}"
        captions[portrait] = Caption(f"Seed {item.seed}: {reading}")
        for picture, attire in zip(completions, item.attire, strict=True):
            captions[picture] = Caption(f"Seed {item.seed}, completion {picture.index + 1}: {TITLES[attire]}")
        if item.reason:
            set_aside.append(portrait)
        else:
            completed.append(portrait)
    blocks = []
    if completed:
        portraits = Block("portraits", f"The portraits ({len(completed)})", pictures=completed, wide=True)
        blocks += [_shares(result.summary), *_counted(result), portraits]
    if set_aside:
        blocks.append(Block("excluded", f"Not completed ({len(set_aside)})", pictures=set_aside, wide=True))
    return View(blocks, captions, prompt=result.settings.generation.prompt)
