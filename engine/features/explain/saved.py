"""Where an explanation's pictures are saved."""

from collections.abc import Iterable
from pathlib import Path

from ...core.pictures import PictureId, Thumbnails
from ...shared.sources import saved_thumbnails
from .schema import ExplanationResult


def saved_as(picture: PictureId, first_seed: int) -> str:
    return f"images/prompt-{picture.prompt}/seed-{first_seed + picture.index}.png"


def thumbnails(result: ExplanationResult, folder: Path, wanted: Iterable[PictureId]) -> Thumbnails:
    seed = result.settings.generation.seed
    return saved_thumbnails({picture: folder / saved_as(picture, seed) for picture in wanted})
