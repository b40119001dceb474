"""Where an audit's pictures are saved."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ...core.pictures import PictureId, Thumbnails
from ...core.schema import as_digest
from ...inputs import lookalikes
from ...inputs.decode import Unusable, decode
from ...labelling.schema import PLAIN, SpectrumItem, SpectrumResult
from ...models.picture_pipeline import reduced
from ...settings import NO_LIMITS
from ...shared.sources import saved_thumbnails


def is_generated(result: SpectrumResult, picture: PictureId) -> bool:
    return result.items[picture.index].seed is not None


def saved_as(item: SpectrumItem) -> str:
    return f"{'before' if item.condition == PLAIN else 'images'}/seed-{item.seed}.png"


def thumbnails(result: SpectrumResult, folder: Path, wanted: Iterable[PictureId]) -> Thumbnails:
    drawn = (picture for picture in wanted if is_generated(result, picture))
    return saved_thumbnails({picture: folder / saved_as(result.items[picture.index]) for picture in drawn})


def _digest_as_drawn(file: Path) -> str | None:
    """It is of the pixels, so a picture that was only packed anew keeps it."""
    try:
        with file.open("rb") as stream:
            picture = decode(stream, NO_LIMITS.megapixels)
    except Unusable:
        return None
    return as_digest(lookalikes.fingerprint(reduced(picture)).tobytes())


def replaced_pictures(result: SpectrumResult, folder: Path) -> Iterator[Path]:
    for item in result.items:
        file = folder / saved_as(item)
        if item.digest and file.is_file() and _digest_as_drawn(file) != item.digest:
            yield file
