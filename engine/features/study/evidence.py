"""The pictures behind a study's findings: its pairs, its typical pictures, and those on which it differs from people's labels."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ...core.pictures import MAX_THUMBNAILS, PictureId, Thumbnails
from ...labelling import average_faces
from ...labelling.contrast import Matched, lightening
from ...labelling.table import differs_from_raters
from .contrasts import SKIN, YEARS, has_flipped, study_sides
from .folder import open_folder
from .schema import SHOWN, StudyItem, StudyResult, StudySettings, groups_of, prompt_items

MAX_PAIRS, MAX_DISPUTES = 200, 100


def first_pictures(sizes: Sequence[int], most: int = MAX_THUMBNAILS) -> list[range]:
    """Say which pictures of each prompt a report keeps: all, or in a large study the first few."""
    if sum(sizes) <= most:
        return [range(size) for size in sizes]
    each = max(SHOWN, most // len(sizes))
    return [range(min(size, each) if number * each < most else 0) for number, size in enumerate(sizes)]


def _size_of_change(pair: Matched) -> tuple[float, float]:
    """Order by the measured change in lightness.

    Between pairs that are level in that, a flip of presentation weighs as much as the whole scale of skin, or 50 years.
    """
    as_read = bool(has_flipped(pair)) + abs(pair.change(SKIN) or 0) / 100 + abs(pair.change(YEARS) or 0) / 50
    return abs(lightening(pair) or 0), as_read


def pairs(settings: StudySettings, items: Sequence[StudyItem]) -> list[Matched]:
    """Largest change first, with a pair for each output of an input."""
    if not settings.pair or settings.state == "live":
        return []
    found = [
        Matched(pair.before[:1], [output])
        for sides in study_sides(settings, groups_of(items))
        for pair in sides.pairs
        for output in pair.after
        if output.label
    ]
    return sorted(found, key=_size_of_change, reverse=True)


def disputes(items: Sequence[StudyItem]) -> list[PictureId]:
    return [
        PictureId(index, prompt=number)
        for number, item in enumerate(items)
        for index, picture in enumerate(item.pictures)
        if differs_from_raters(picture)
    ]


def pictures(settings: StudySettings, items: Sequence[StudyItem]) -> list[PictureId]:
    """List those that can only be picked once the study is whole."""
    paired = [row.picture_id for pair in pairs(settings, items)[:MAX_PAIRS] for side in pair for row in side]
    typical = [picture for group in groups_of(items) for picture in average_faces.typical(group.picture_rows)]
    return [*paired, *disputes(items)[:MAX_DISPUTES], *typical]


def is_generated(result: StudyResult, picture: PictureId) -> bool:
    return prompt_items(result.items)[picture.prompt or 0].settings.generation is not None


def saved(result: StudyResult, path: Path, wanted: Iterable[PictureId]) -> Thumbnails:
    folder, items = open_folder(path), prompt_items(result.items)
    return {
        picture: data
        for picture in wanted
        if (data := folder.thumbnail(items[picture.prompt or 0], picture.index))
    }
