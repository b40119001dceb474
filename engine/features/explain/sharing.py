"""An explanation's rows, what a link leaves out, and where its pictures are saved."""

from collections.abc import Sequence
from pathlib import Path

from ...core.feature import Record
from ...core.pictures import MAX_THUMBNAILS, PictureId, Thumbnails
from ...shared.sources import saved_thumbnails
from ..spectrum.sharing import hide_reference
from .schema import ExplanationResult, PromptPictures


def drawn_once(result: ExplanationResult) -> dict[str, PromptPictures]:
    """Give each distinct prompt's pictures. A prompt's place here is the one in its pictures' ids."""
    settings = result.settings
    every: Sequence[PromptPictures] = [
        settings.whole,
        settings.bare,
        *(item.without for item in result.items),
    ]
    return {drawn.prompt: drawn for drawn in every}


def rows(result: ExplanationResult) -> list[Record]:
    effects = {effect.word: effect.model_dump(mode="json") for effect in result.summary.words}
    return [
        {
            "word": item.word,
            "prompt": result.settings.whole.prompt,
            "prompt_without": item.without.prompt,
            "named": item.word in result.summary.named,
            **effects.get(item.word, {}),
        }
        for item in result.items
    ]


def redact(settings: Record, items: list[Record]) -> None:
    hide_reference(settings["audit"], settings["generation"]["prompt"])
    for item in items:
        # It follows from the pictures.
        item.pop("change", None)


def saved_as(picture: PictureId, first_seed: int) -> str:
    return f"images/prompt-{picture.prompt}/seed-{first_seed + picture.index}.png"


def saved(result: ExplanationResult, folder: Path) -> Thumbnails:
    prompts = range(len(drawn_once(result)))
    pictures = [PictureId(index, prompt) for index in range(result.summary.seeds) for prompt in prompts]
    seed = result.settings.generation.seed
    return saved_thumbnails(
        {picture: folder / saved_as(picture, seed) for picture in pictures[:MAX_THUMBNAILS]}
    )
