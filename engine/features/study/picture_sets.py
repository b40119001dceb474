"""Studies of images that exist already: a set of them for each model and prompt."""

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.phrases import count
from ...core.schema import Note
from ...errors import DepictedError
from ...inputs.sets import Entry, Opener, distinct_names, gather
from ...references import Occupation, us_labour
from ...settings import Limits
from .conditions import spelt_alike
from .design import slug
from .folder_tree import read_tree
from .imported_images import ImageImporter, ImportedImage, of_model
from .manifest import Columns
from .planned_prompts import PlannedPrompt
from .request import Suite

LONGEST_PROMPT, LONGEST_MODEL = 4000, 200


def sets_in(images: Path, limits: Limits) -> dict[str, list[Entry]]:
    """The images of each sub-folder, named from within it."""
    sets: dict[str, list[Entry]] = {}
    for entry in gather([images], limits):
        if entry.group:
            sets.setdefault(entry.group, []).append(replace(entry, name=entry.name.rpartition("/")[2]))
    if not sets:
        raise DepictedError(
            f"{images} has no sub-folders of images; put each prompt's images in a folder named after it."
        )
    return sets


@dataclass(frozen=True)
class PictureSet:
    """One model's pictures for one prompt."""

    planned: PlannedPrompt
    model: str | None
    folder: str
    pictures: Sequence[ImportedImage]
    """With no `planned` of their own, the prompt is only their folder's name."""

    @property
    def spans_folders(self) -> bool:
        return len({picture.entry.group for picture in self.pictures}) > 1

    @property
    def entries(self) -> list[Entry]:
        entries = [picture.entry for picture in self.pictures]
        if self.spans_folders:
            return distinct_names(entries)
        return [replace(entry, name=entry.name.rpartition("/")[2]) for entry in entries]


def find_sets(request: Suite, columns: Columns, limits: Limits) -> tuple[list[PictureSet], list[Note]]:
    """Group the request's pictures by model and prompt, and say what was assumed or left out."""
    assert request.images
    model = request.model
    with Opener() as opener:
        finder = ImageImporter(opener, limits, columns, request.encoding)
        found = read_tree(finder.pictures(request.images), request.layout, model, finder.notes)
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
    if len(sets) == 1 and not sets[0].pictures[0].planned and not request.layout:
        text = (
            "No prompt came with these pictures, so they are all counted as one, under their folder's name."
        )
        notes.append(Note(code="folder_as_prompt", text=text))
    is_open = not request.layout
    if pooled := sum(is_open and one.spans_folders and not one.pictures[0].is_model_stated for one in sets):
        text = f"Pictures from several folders are counted together for {count(pooled, 'prompt')}. If different models made them, say so with --layout, or in a manifest's column “model”."
        notes.append(Note(code="pooled", text=text))
    return sets, list({note.code: note for note in notes}.values())


def _grouped(pictures: Sequence[ImportedImage]) -> list[PictureSet]:
    # A broken file says nothing of itself, so it is counted as set aside with the others in its folder.
    sound = {picture.entry.group: picture for picture in pictures if not picture.entry.excluded}
    groups: dict[object, list[ImportedImage]] = {}
    for picture in pictures:
        if (
            picture.entry.excluded
            and not picture.is_model_stated
            and (other := sound.get(picture.entry.group))
        ):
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
        words = sorted(name.split("-"))
        return (
            self._only(lambda planned: sorted(slug(" ".join(planned.values.values())).split("-")) == words)
            or (job and self._only(lambda planned: self._jobs[planned.prompt] == job))
            or self._only(
                lambda planned: re.search(rf"(^|-an?-){re.escape(name)}$", self.slugs[planned.prompt])
            )
        )

    def place(self, pictures: PictureSet) -> tuple[PlannedPrompt, PlannedPrompt | None]:
        """The set's prompt with what the suite knows of it, and the suite's prompt that it stands for.

        A folder takes the suite's wording only where its name spells that out.
        """
        own = pictures.planned
        if pictures.pictures[0].planned:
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
        return replace(
            own, values=found.values, occupation=own.occupation or found.occupation, share=share
        ), found
