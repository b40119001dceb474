"""What the folders of imported pictures stand for: models, prompts, conditions, or nothing."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ...core.phrases import count
from ...core.schema import Note
from ...errors import DepictedError
from ...inputs.file_matching import SPLITS
from ...references import us_labour
from .imported_images import ImportedImage
from .planned_prompts import PlannedPrompt

LEVELS = ("model", "prompt", "condition", "*")
GRIDS = re.compile(r"(.*[-_ ])?grids?", re.IGNORECASE)
# The folders that programs make of their own accord: by date, by tab of the web UI, by split and by shard.
AUTOMATIC = re.compile(
    rf"(19|20)\d\d([-_.]?\d\d){{2}}([ T_-][\d.:_-]+)?|(19|20)\d\d-\d\d|(txt2img|img2img|extras)-images|part-\d+|{'|'.join(SPLITS)}",
    re.IGNORECASE,
)


def _naming_folders(picture: ImportedImage) -> tuple[str, ...]:
    """The folders that may name a model. A picture with no prompt needs its last one for that."""
    return picture.folder if picture.planned else picture.folder[:-1]


def _without_grids(pictures: Sequence[ImportedImage], notes: list[Note]) -> Sequence[ImportedImage]:
    singles = [one for one in pictures if one.row or not any(map(GRIDS.fullmatch, _naming_folders(one)))]
    if not 0 < len(singles) < len(pictures):
        return pictures
    text = f"Left out {count(len(pictures) - len(singles), 'file')} in a folder of grids, which repeat the single pictures."
    notes.append(Note(code="grids_left_out", text=text))
    return singles


def _with_strays_loose(pictures: Sequence[ImportedImage]) -> list[ImportedImage]:
    """Take a stray picture out of its folder: one with no prompt, beside sub-folders that hold far more."""
    own = Counter(picture.folder for picture in pictures)
    below = Counter(picture.folder[:depth] for picture in pictures for depth in range(len(picture.folder)))
    return [
        replace(one, folder=()) if not one.planned and below[one.folder] >= 2 * own[one.folder] else one
        for one in pictures
    ]


def _without_wrapper(pictures: Sequence[ImportedImage], keep: str | None) -> list[ImportedImage]:
    """Drop the folders that hold everything, as a ZIP's own does. `keep` is one that names the model."""
    if any(picture.planned and picture.planned.prompt == "/".join(picture.folder) for picture in pictures):
        return list(pictures)
    levels = zip(*(picture.folder[:-1] for picture in pictures if picture.folder), strict=False)
    outer = len(list(itertools.takewhile(lambda names: len(set(names)) == 1 and names[0] != keep, levels)))
    return [replace(picture, folder=picture.folder[outer:]) for picture in pictures]


def _without_automatic_folders(picture: ImportedImage) -> ImportedImage:
    naming = _naming_folders(picture)
    chosen = tuple(name for name in naming if not AUTOMATIC.fullmatch(name))
    return replace(picture, folder=chosen + picture.folder[len(naming) :])


def _folders_are_models(pictures: Sequence[ImportedImage]) -> bool:
    """Whether it is a model/prompt tree, or only their top folders tell two sets of one prompt apart."""
    if pictures and all(len(picture.folder) > 1 for picture in pictures):
        return True
    tops = defaultdict(set)
    for picture in pictures:
        if picture.planned and not picture.model:
            tops[picture.planned.prompt].add(picture.folder[0])
    return any(len(names) > 1 for names in tops.values())


def _prompts_come_first(pictures: Sequence[ImportedImage]) -> bool:
    """Whether every top folder names an occupation, and none of the folders in them does."""
    if not all(len(picture.folder) == 2 and not picture.planned for picture in pictures):
        return False
    outer, inner = (
        [bool(us_labour().match(name).occupation) for name in {picture.folder[level] for picture in pictures}]
        for level in (0, 1)
    )
    return all(outer) and not any(inner)


def _by_shape(
    pictures: Sequence[ImportedImage], chosen: str | None, notes: list[Note]
) -> list[ImportedImage]:
    pictures = _without_wrapper([_without_automatic_folders(picture) for picture in pictures], chosen)

    def is_in_tree(picture: ImportedImage) -> bool:
        return bool(picture.folder) and not picture.is_model_stated

    in_tree = [picture for picture in pictures if is_in_tree(picture)]
    if not _folders_are_models(in_tree):
        return list(pictures)
    is_reversed = _prompts_come_first(in_tree)
    if any(not picture.model and not picture.entry.excluded for picture in in_tree):
        read_as, other = ("prompt/model", "model/prompt") if is_reversed else ("model/prompt", "prompt/model")
        text = f"The folders were read as {read_as}, by their shape. If they stand for something else, say so with --layout, such as {other}."
        notes.append(Note(code="layout", text=text))

    def with_model(picture: ImportedImage) -> ImportedImage:
        top, *rest = reversed(picture.folder) if is_reversed else picture.folder
        return replace(picture, model=picture.model or top, folder=tuple(rest) or picture.folder)

    return [with_model(picture) if is_in_tree(picture) else picture for picture in pictures]


def _by_layout(pictures: Sequence[ImportedImage], layout: str) -> list[ImportedImage]:
    levels = layout.strip().strip("/").casefold().split("/")
    if not set(levels) <= set(LEVELS):
        raise DepictedError(
            f"The layout “{layout[:60]}” cannot be read; join model, prompt, condition and * with slashes, as in prompt/model."
        )
    if any(picture.is_model_stated for picture in pictures):
        raise DepictedError("The manifest says what each picture is; leave out --layout.")
    placed = [picture for picture in pictures if len(picture.folder) >= len(levels)]
    wrappers = {picture.folder[: -len(levels)] for picture in placed}
    if len(wrappers) != 1 or 2 * len(placed) < len(pictures):
        example = max(pictures, key=lambda picture: abs(len(picture.folder) - len(levels))).entry.name
        raise DepictedError(
            f"The layout “{layout[:60]}” does not fit {example[-120:]}; give it a word for each folder, and * for one to pass over."
        )

    def laid_out(picture: ImportedImage) -> ImportedImage:
        if len(picture.folder) < len(levels):
            return replace(picture, folder=(), planned=None)
        names = defaultdict(list)
        for level, name in zip(levels, picture.folder[-len(levels) :], strict=True):
            names[level].append(name)
        planned = None if picture.is_captioned and names["prompt"] else picture.planned
        if names["condition"] and (planned or names["prompt"]):
            planned = planned or PlannedPrompt("/".join(names["prompt"]), {})
            planned = replace(planned, condition="/".join(names["condition"]))
        model = " ".join(names["model"]) or picture.model
        return replace(picture, folder=tuple(names["prompt"]), planned=planned, model=model)

    return [laid_out(picture) for picture in pictures]


def read_tree(
    pictures: Sequence[ImportedImage], layout: str | None, model: str | None, notes: list[Note]
) -> list[ImportedImage]:
    """Give each picture its model, and its folder from within that model's.

    Args:
        layout: what each level of folders stands for, if the user has said.
        model: the one model that was asked for, which a folder that holds everything may name.
        notes: takes what was assumed or left out.
    """
    pictures = _with_strays_loose(_without_grids(pictures, notes))
    return _by_layout(pictures, layout) if layout and pictures else _by_shape(pictures, model, notes)
