"""A study as rows and in a link, and where its pictures are saved."""

from collections.abc import Iterator
from pathlib import Path

from ...core.feature import Row
from ...core.pictures import MOST_THUMBNAILS, PictureId, Thumbnails
from ...labelling.rows import picture_row
from ..spectrum.sharing import hide_names
from .folder import open_folder
from .schema import SHOWN, StudyItem, StudyResult, prompt_items


def rows(result: StudyResult) -> Iterator[Row]:
    """A row a picture, or a row a test."""
    for item in result.items:
        if isinstance(item, StudyItem):
            about: Row = {"prompt": item.prompt, "values": item.values, "model": item.model}
            for picture in item.pictures:
                yield about | picture_row(item.settings, picture)
        else:
            yield item.model_dump(mode="json", exclude={"x", "y"})


def is_folder_name(prompt: str, folder: str) -> bool:
    """Whether a prompt is only the name of an upload's folder."""
    return prompt in (folder, folder.partition("/")[2])


def redact(settings: Row, items: list[Row]) -> None:
    settings.pop("command", None)
    # One prompt keeps one ordinal under every model, so that they can still be ranked.
    sets: dict[str, str] = {}
    models: dict[str, str] = {}
    for item in items:
        del item["summary"]
        if "pictures" in item:
            hide_names(item["settings"], item["pictures"])
            ordinal = sets.setdefault(item["prompt"], f"set {len(sets) + 1}")
            if is_folder_name(item["prompt"], item["folder"]):
                item["prompt"] = ordinal
            item["folder"] = ordinal
        if "model" in item:
            item["model"] = models.setdefault(item["model"], f"model {len(models) + 1}")


def is_generated(result: StudyResult, picture: PictureId) -> bool:
    return prompt_items(result.items)[picture.prompt or 0].settings.generation is not None


def saved(result: StudyResult, path: Path) -> Thumbnails:
    folder = open_folder(path)
    return {
        PictureId(picture.index, prompt=number): data
        for number, item in enumerate(prompt_items(result.items)[: MOST_THUMBNAILS // SHOWN])
        for picture, data in folder.thumbnails(item, SHOWN).items()
    }
