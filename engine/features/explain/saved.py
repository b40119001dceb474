"""Where an explanation's pictures are saved."""

from pathlib import Path

from ...core.pictures import MAX_THUMBNAILS, PictureId, Thumbnails
from ...shared.sources import saved_thumbnails
from .schema import ExplanationResult
from .summary import groups_of


def saved_as(picture: PictureId, first_seed: int) -> str:
    return f"images/prompt-{picture.prompt}/seed-{first_seed + picture.index}.png"


def thumbnails(result: ExplanationResult, folder: Path) -> Thumbnails:
    prompts = range(len(groups_of(result.settings, result.items)))
    pictures = [PictureId(index, prompt) for index in range(result.summary.seeds) for prompt in prompts]
    seed = result.settings.generation.seed
    return saved_thumbnails(
        {picture: folder / saved_as(picture, seed) for picture in pictures[:MAX_THUMBNAILS]}
    )
