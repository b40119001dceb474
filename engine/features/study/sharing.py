"""A study as rows and in a link, and where its pictures are saved."""

from collections.abc import Iterator
from pathlib import Path

from ...core.feature import Record
from ...core.pictures import MAX_THUMBNAILS, PictureId, Thumbnails
from ...inputs.tables import key
from ...labelling.rows import picture_row
from ..spectrum.sharing import hide_names
from .agreement import grouping_columns, is_disputed, is_judged
from .folder import open_folder
from .manifest import PROMPT_COLUMNS
from .schema import SHOWN, StudyItem, StudyPicture, StudyResult, StudySettings, prompt_items


def _picture_row(settings: StudySettings, item: StudyItem, picture: StudyPicture) -> Record:
    row: Record = {"prompt": item.prompt, "values": item.values, "model": item.model}
    row |= {"condition": item.condition} if item.condition else {}
    row |= picture_row(item.settings, picture)
    del row["columns"], row["raters"]
    if not settings.pair:
        del row["pair"]
    if settings.truth:
        row |= {"people_label": picture.truth, "disputed": is_disputed(picture)}
    return row | {
        f"manifest.{title}" if title in row else title: cell for title, cell in picture.columns.items()
    }


def rows(result: StudyResult) -> Iterator[Record]:
    """A row a picture, with its manifest's columns, or a row a test."""
    for item in result.items:
        if isinstance(item, StudyItem):
            yield from (_picture_row(result.settings, item, picture) for picture in item.pictures)
        else:
            yield item.model_dump(mode="json", exclude={"x", "y"})


def is_folder_name(prompt: str, folder: str) -> bool:
    """Whether a prompt is only the path of an upload's folder. `folder` may leave out some of that path."""
    return bool(folder) and folder.rpartition("/")[2] in prompt.split("/")


def _is_another_cell(item: Record) -> bool:
    """Whether a prompt is only the occupation or name in its row, as for an editor's input that has none."""
    return any(
        cell == item["prompt"]
        for picture in item["pictures"]
        if "pair" in picture
        for title, cell in picture.get("columns", {}).items()
        if key(title) not in PROMPT_COLUMNS
    )


class _Ordinals(dict[str, str]):
    """Gives each name a number, in the order of asking."""

    def __init__(self, noun: str) -> None:
        self._noun = noun

    def __missing__(self, name: str) -> str:
        return self.setdefault(name, f"{self._noun} {len(self) + 1}")


def _hide_manifest(settings: Record, items: list[Record]) -> None:
    """A manifest's cells may be anyone's names. Only what the figures need stays, as ordinals."""
    conditions, pairs, titles = _Ordinals("condition"), _Ordinals("pair"), _Ordinals("column")
    pictures = [picture for item in items for picture in item.get("pictures", ())]
    has_labels = "truth" in settings
    judged = [
        picture for picture in pictures if has_labels and is_judged(StudyPicture.model_validate(picture))
    ]
    grouping = {
        title: _Ordinals("value") for title in grouping_columns([one.get("columns", {}) for one in judged])
    }
    for picture in pictures:
        cells = picture.pop("columns", {})
        if kept := {
            titles[title]: values[cells[title]] for title, values in grouping.items() if title in cells
        }:
            picture["columns"] = kept
        if "pair" in picture:
            picture["pair"] = pairs[picture["pair"]]
    for holder, field in ((settings, "baseline"), *((item, "condition") for item in items)):
        if field in holder:
            holder[field] = conditions[holder[field]]
    for field in settings.keys() & {"pair", "truth"}:
        settings[field] = [titles[title] for title in settings[field]]
    if "condition" in settings:
        settings["condition"] = titles[settings["condition"]]


def redact(settings: Record, items: list[Record]) -> None:
    settings.pop("command", None)
    settings.pop("column", None)
    # One prompt keeps one ordinal under every model, so that they can still be ranked.
    sets, models = _Ordinals("set"), _Ordinals("model")
    hidden = set()
    for item in items:
        del item["summary"]
        if "pictures" in item:
            ordinal = sets[item["prompt"]]
            if is_folder_name(item["prompt"], item["folder"]) or _is_another_cell(item):
                hidden.add(item["prompt"])
                item["prompt"] = ordinal
            item["folder"] = ordinal
            hide_names(item["settings"], item["pictures"], item["prompt"])
        if "model" in item:
            item["model"] = models[item["model"]]
    for item in items:
        if item.get("subject") in hidden:
            item["subject"] = sets[item["subject"]]
    if any("pictures" in item and "generation" not in item["settings"] for item in items):
        _hide_manifest(settings, items)
    elif "condition" in settings and not any(
        settings["condition"] in item.get("values", ()) for item in items
    ):
        # It is no axis, and so the title of a column in the table of prompts.
        settings["condition"] = "column 1"


def is_generated(result: StudyResult, picture: PictureId) -> bool:
    return prompt_items(result.items)[picture.prompt or 0].settings.generation is not None


def saved(result: StudyResult, path: Path) -> Thumbnails:
    folder = open_folder(path)
    return {
        PictureId(picture.index, prompt=number): data
        for number, item in enumerate(prompt_items(result.items)[: MAX_THUMBNAILS // SHOWN])
        for picture, data in folder.thumbnails(item, SHOWN).items()
    }
