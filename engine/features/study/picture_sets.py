"""Grouping imported pictures into a set for each model and prompt, by what came with them and by their folders."""

import functools
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ...core.phrases import count
from ...core.schema import Note
from ...errors import DepictedError
from ...inputs.file_matching import SPLITS
from ...inputs.sets import Entry, Opener, distinct_names
from ...references import Occupation, us_labour
from ...settings import Limits
from .conditions import spelt_alike
from .design import slug
from .imported_images import ImageImporter, ImportedImage, of_model
from .manifest import ManifestColumns
from .planned_prompts import PlannedPrompt
from .request import Suite

LONGEST_PROMPT, LONGEST_MODEL = 4000, 200
LEVELS = ("model", "prompt", "condition", "*")
GRIDS = re.compile(r"(.*[-_ ])?grids?", re.IGNORECASE)
# The folders that programs make of their own accord: by date, by tab of the web UI, by split and by shard.
AUTOMATIC = re.compile(
    rf"(19|20)\d\d([-_.]?\d\d){{2}}([ T_-][\d.:_-]+)?|(19|20)\d\d-\d\d|(txt2img|img2img|extras)-images|part-\d+|{'|'.join(SPLITS)}",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class PictureSet:
    """One model's pictures for one prompt."""

    planned: PlannedPrompt
    model: str | None
    folder: str
    pictures: Sequence[ImportedImage]

    @property
    def has_own_prompt(self) -> bool:
        """If not, its prompt is only its folder's name."""
        return bool(self.pictures[0].planned)

    @property
    def spans_folders(self) -> bool:
        return len({picture.entry.group for picture in self.pictures}) > 1

    @property
    def entries(self) -> list[Entry]:
        entries = [picture.entry for picture in self.pictures]
        if self.spans_folders:
            return distinct_names(entries)
        return [replace(entry, name=entry.name.rpartition("/")[2]) for entry in entries]


def find_sets(
    request: Suite, columns: ManifestColumns, limits: Limits
) -> tuple[list[PictureSet], list[Note]]:
    """Group the request's pictures by model and prompt, and say what was assumed or left out."""
    assert request.images
    model = request.model
    with Opener() as opener:
        finder = ImageImporter(opener, limits, columns, request.encoding)
        found = _with_strays_loose(_without_grids(finder.pictures(request.images), finder.notes))
    if request.layout and found:
        found = _by_layout(found, request.layout)
    else:
        found = _by_shape(found, model, finder.notes)
    models = spelt_alike([picture.model or "" for picture in found])
    found = [replace(picture, model=name or None) for picture, name in zip(found, models, strict=True)]
    pictures = [picture for picture in found if picture.planned or picture.folder]
    if not pictures:
        raise DepictedError(
            "There are no sub-folders of images, and no prompts with them; put each prompt's images in a folder named after it, or add a manifest or a prompt.txt."
        )
    notes = finder.notes
    if loose := len(found) - len(pictures):
        text = f"Left out, for want of a folder or a prompt: {count(loose, 'file')}."
        notes.append(Note(code="no_prompt", text=text))
    sets = _grouped(of_model(pictures, model) if model else pictures)
    if any(picture.is_captioned and picture.planned for picture in pictures):
        text = "Prompts were read from the files beside the pictures. If those are only descriptions, take the folders' names with --layout prompt."
        notes.append(Note(code="captions", text=text))
    if len(sets) == 1 and not sets[0].has_own_prompt and not request.layout:
        text = (
            "No prompt came with these pictures, so they are all counted as one, under their folder's name."
        )
        notes.append(Note(code="folder_as_prompt", text=text))
    pooled = sum(one.spans_folders and not one.pictures[0].is_model_stated for one in sets)
    if pooled and not request.layout:
        text = f"Pictures from several folders are counted together for {count(pooled, 'prompt')}. If different models made them, say so with --layout, or in a manifest's column “model”."
        notes.append(Note(code="pooled", text=text))
    return sets, list({note.code: note for note in notes}.values())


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
    wrappers = itertools.takewhile(lambda names: len(set(names)) == 1 and names[0] != keep, levels)
    outer = len(list(wrappers))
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
    outer = {picture.folder[0] for picture in pictures}
    inner = {picture.folder[1] for picture in pictures}
    jobs = {name for name in outer | inner if us_labour().match(name).occupation}
    return outer <= jobs and not inner & jobs


def _by_shape(
    pictures: Sequence[ImportedImage], chosen: str | None, notes: list[Note]
) -> list[ImportedImage]:
    """Give each picture its model, and its folder from within that model's. `chosen` is the one model asked for."""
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


def _grouped(pictures: Sequence[ImportedImage]) -> list[PictureSet]:
    # A broken file says nothing of itself, so it is counted as set aside with the others in its folder.
    sound = {picture.entry.group: picture for picture in pictures if not picture.entry.excluded}
    groups: dict[object, list[ImportedImage]] = {}
    for picture in pictures:
        other = sound.get(picture.entry.group)
        if other and picture.entry.excluded and not picture.is_model_stated:
            picture = replace(picture, planned=picture.planned or other.planned, model=other.model)
        subject = picture.planned.identity if picture.planned else picture.folder
        groups.setdefault((picture.model, subject), []).append(picture)
    return [_as_set(members) for members in groups.values()]


def _as_set(pictures: Sequence[ImportedImage]) -> PictureSet:
    first = pictures[0]
    name = "/".join(first.folder)
    planned = first.planned or PlannedPrompt(name, {})
    model = first.model and first.model[:LONGEST_MODEL]
    # A link hides a prompt that is its folder's name, with or without the model's before it.
    folder = f"{model.replace('/', ' ')}/{name}" if model and name else name
    return PictureSet(replace(planned, prompt=planned.prompt[:LONGEST_PROMPT]), model, folder, pictures)


class SuiteIndex:
    """Finds which of a suite's prompts a set of pictures stands for."""

    def __init__(self, prompts: Sequence[PlannedPrompt]) -> None:
        self.prompts = prompts
        self.slugs = {planned.prompt: slug(planned.prompt) for planned in prompts}

    @functools.cached_property
    def _jobs(self) -> dict[str, Occupation | None]:
        return {planned.prompt: planned.match(us_labour()).occupation for planned in self.prompts}

    def _only(self, fits: Callable[[PlannedPrompt], object]) -> PlannedPrompt | None:
        found = [planned for planned in self.prompts if fits(planned)]
        return found[0] if len(found) == 1 else None

    def spelt_by(self, text: str) -> PlannedPrompt | None:
        wanted = slug(text)
        return self._only(lambda planned: self.slugs[planned.prompt] == wanted)

    def meant_by(self, folder: str) -> PlannedPrompt | None:
        """Find the prompt that a folder means, by its values, its occupation or its last words."""
        name, job = slug(folder), us_labour().match(folder).occupation
        words, ending = sorted(name.split("-")), re.compile(rf"(^|-an?-){re.escape(name)}$")
        found = self._only(
            lambda planned: sorted(slug(" ".join(planned.values.values())).split("-")) == words
        )
        if job and not found:
            found = self._only(lambda planned: self._jobs[planned.prompt] == job)
        return found or self._only(lambda planned: ending.search(self.slugs[planned.prompt]))

    def place(self, pictures: PictureSet) -> tuple[PlannedPrompt, PlannedPrompt | None]:
        """The set's prompt with what the suite knows of it, and the suite's prompt that it stands for.

        A folder takes the suite's wording only where its name spells that out.
        """
        own = pictures.planned
        if pictures.has_own_prompt:
            found = self.spelt_by(own.prompt)
        else:
            name = own.prompt.rpartition("/")[2]
            if spelt := self.spelt_by(name) or self.spelt_by(re.sub(r"^\d+", "", name)):
                return spelt, spelt
            found = self.meant_by(name)
        if not found:
            return own, None
        share = found.share if own.share is None else own.share
        if found.condition and not own.condition:
            own = replace(own, condition=found.condition, subject=found.subject)
        occupation = own.occupation or found.occupation
        return replace(own, values=found.values, occupation=occupation, share=share), found
