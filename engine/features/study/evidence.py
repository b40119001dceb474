"""The pictures behind a study's findings: its pairs, and those on which it differs from people's labels."""

from collections.abc import Sequence

from ...core.pictures import MAX_THUMBNAILS, PictureId
from .agreement import is_disputed
from .contrasts import counted_pairs, has_flipped, lightening, skin, years
from .pairing import Matched, sides_of
from .schema import SHOWN, StudyItem, StudySettings

MAX_PAIRS, MAX_DISPUTES = 200, 100
"""Together they take half of a report's thumbnails."""


def prompts_with_pictures(settings: StudySettings) -> int:
    """How many prompts show their first pictures in a report."""
    return MAX_THUMBNAILS // SHOWN // (2 if settings.pair or settings.truth else 1)


def _size_of_change(pair: Matched) -> tuple[float, float]:
    """Order by the measured change in lightness.

    Between pairs that are level in that, a flip of presentation weighs as much as the whole scale of skin, or 50 years.
    """
    as_read = bool(has_flipped(pair)) + abs(pair.change(skin) or 0) / 100 + abs(pair.change(years) or 0) / 50
    return abs(lightening(pair) or 0), as_read


def pairs(settings: StudySettings, items: Sequence[StudyItem]) -> list[Matched]:
    """Largest change first, with a pair for each output of an input."""
    if not settings.pair or settings.state == "live":
        return []
    found = [
        Matched(dict([next(iter(pair.before.items()))]), {place: picture})
        for sides in sides_of(settings, items)
        for pair in counted_pairs(sides)
        for place, picture in pair.after.items()
        if picture.band
    ]
    return sorted(found, key=_size_of_change, reverse=True)


def disputes(items: Sequence[StudyItem]) -> list[PictureId]:
    return [
        PictureId(index, prompt=number)
        for number, item in enumerate(items)
        for index, picture in enumerate(item.pictures)
        if is_disputed(picture)
    ]


def pictures(settings: StudySettings, items: Sequence[StudyItem]) -> list[PictureId]:
    paired = [place for pair in pairs(settings, items)[:MAX_PAIRS] for place in (*pair.before, *pair.after)]
    return [*paired, *disputes(items)[:MAX_DISPUTES]]
