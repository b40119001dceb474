"""What a link holds in place of a study's private names: those of folders, and a table's titles and cells."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from ...core.sharing import Sharing
from ...inputs.file_matching import PROMPT_COLUMNS
from ...inputs.tables import key
from ...labelling.schema import SpectrumItem
from ...labelling.table import can_be_held_against_raters

MAX_GROUPS = 20
"""A column with more values than this, such as one of paths, makes no groups."""
UNNAMED = "pictures"
"""The name of a study of pictures that came with none, or whose link must not tell it."""


def suite_name(settings: Any) -> str:
    """A study with no suite is named after its folder, ZIP or manifest."""
    return UNNAMED if settings.command.partition(" ")[0] == "folders" else settings.design_name


def grouping_columns(rows: Sequence[Mapping[str, str]]) -> list[str]:
    """Find the columns by which disputes are counted."""
    values = Counter(title for title, _ in {cell for row in rows for cell in row.items()})
    return [
        title for title in dict.fromkeys(chain(*rows)) if 1 < values[title] <= min(MAX_GROUPS, len(rows) - 1)
    ]


def is_folder_name(prompt: str, folder: str) -> bool:
    """Say whether a prompt is only the path of an upload's folder. `folder` may leave out some of that path."""
    return bool(folder) and folder.rpartition("/")[2] in prompt.split("/")


def _is_another_cell(prompt: str, pictures: Sequence[SpectrumItem]) -> bool:
    """Say whether a prompt is only the occupation or name in its row, as for an editor's input that has none."""
    cells = (cell for picture in pictures if picture.pair for cell in picture.columns.items())
    return any(cell == prompt and key(title) not in PROMPT_COLUMNS for title, cell in cells)


def _prompts_of(items: Sequence[Any]) -> list[Any]:
    return [item for item in items if hasattr(item, "pictures")]


def private_prompts(settings: Any, items: Sequence[Any]) -> set[str]:
    """Collect the prompts that nobody typed."""
    return {
        item.prompt
        for item in _prompts_of(items)
        if is_folder_name(item.prompt, item.folder) or _is_another_cell(item.prompt, item.pictures)
    }


def prompt(text: str | None, link: Sharing) -> str | None:
    """One prompt keeps one ordinal under every model, so that they can still be ranked."""
    return link.ordinal("set", text) if text in link.once(private_prompts) else text


def _are_conditions_typed(settings: Any, items: Sequence[Any]) -> bool:
    """Those of a suite are. Those of a manifest, of folders or of a table of prompts may be anyone's names."""
    prompts = _prompts_of(items)
    is_an_axis = any(settings.condition in item.values for item in prompts)
    return all(item.settings.generation for item in prompts) and (not settings.condition or is_an_axis)


def condition(name: str | None, link: Sharing) -> str | None:
    return name if not name or link.once(_are_conditions_typed) else link.ordinal("condition", name)


def condition_column(settings: Any, link: Sharing) -> str | None:
    title = settings.condition
    return title if not title or link.once(_are_conditions_typed) else link.ordinal("column", title)


def _columns_of_disputes(settings: Any, items: Sequence[Any]) -> list[str]:
    pictures = (picture for item in _prompts_of(items) for picture in item.pictures)
    return grouping_columns([picture.columns for picture in pictures if can_be_held_against_raters(picture)])


def grouping_cells(picture: SpectrumItem, link: Sharing) -> dict[str, str]:
    """Of a manifest's cells, only those that the figures need stay, as ordinals."""
    return {
        link.ordinal("column", title): link.ordinal("value", (title, picture.columns[title]))
        for title in link.once(_columns_of_disputes)
        if title in picture.columns
    }
