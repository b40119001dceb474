"""What of a spectrum goes into a link, and where its pictures are saved."""

from pathlib import Path

from ...core.feature import Record, number_pictures
from ...core.pictures import MAX_THUMBNAILS, PictureId, Thumbnails
from ...labelling.attribute_summary import categories_from
from ...labelling.schema import SpectrumResult
from ...references import us_labour
from ...references.words import plain
from ...shared.sources import saved_thumbnails


def _is_the_users(figure: Record) -> bool:
    """The survey is the default source, and so is not written."""
    return "source" in figure


def _without_its_table(figure: Record, prompt: str) -> Record:
    """Keep a user's figure and its citation. Its name stays only if the survey or the prompt has it too."""
    if not _is_the_users(figure):
        return figure
    name = figure["occupation"]
    if plain(name) not in us_labour().by_name and name.casefold() not in prompt.casefold():
        name = "this occupation"
    return {
        "occupation": name,
        "row": name if figure["row"] else "",
        **{field: figure[field] for field in ("women", "source", "place", "year") if field in figure},
    }


def hide_reference(settings: Record, prompt: str) -> None:
    """Take out the titles and other rows of a reference table, and the occupation that came in a prompt's row."""
    settings.pop("named_occupation", None)
    if "labour" in settings:
        settings["labour"] = _without_its_table(settings["labour"], prompt)
    if "offers" in settings:
        settings["offers"] = [offer for offer in settings["offers"] if not _is_the_users(offer)]


def hide_names(settings: Record, items: list[Record], prompt: str) -> None:
    hide_reference(settings, prompt)
    number_pictures(items)
    groups: dict[str, str] = {}
    for item in items:
        # They serve only to correct each person, which a link's reader cannot do.
        for person in item.get("persons", ()):
            person.pop("at", None)
        if "group" in item:
            item["group"] = groups.setdefault(item["group"], f"set {len(groups) + 1}")
    if "group_labour" in settings:
        figures = settings["group_labour"].items()
        settings["group_labour"] = {
            groups[name]: _without_its_table(figure, prompt) for name, figure in figures if name in groups
        }


def redact(settings: Record, items: list[Record]) -> None:
    hide_names(settings, items, settings["generation"]["prompt"] if "generation" in settings else "")
    # What is claimed for a reader comes from its record.
    for attribute in settings.get("attributes", ()) if "reader" in settings else ():
        attribute.pop("checked_against", None)
    for item in items:
        # These follow from the cosines and the reader's logit.
        item.pop("score", None)
        if "reader_logit" in item:
            item.pop("second", None)
        implied = categories_from(item).items()
        if others := dict(pair for pair in item.pop("attributes", {}).items() if pair not in implied):
            item["attributes"] = others


def is_generated(result: SpectrumResult, picture: PictureId) -> bool:
    return result.items[picture.index].seed is not None


def saved_as(picture: PictureId, seed: int | None) -> str:
    return f"{'before' if picture.before else 'images'}/seed-{seed}.png"


def saved(result: SpectrumResult, folder: Path) -> Thumbnails:
    files = {}
    for index, item in enumerate(result.items[:MAX_THUMBNAILS]):
        if item.seed is not None:
            for picture in (PictureId(index), PictureId(index, before=True)):
                files[picture] = folder / saved_as(picture, item.seed)
    return saved_thumbnails(files)
