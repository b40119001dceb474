"""The job: draw portraits, and complete those of one clear adult."""

import io
import os
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
from PIL import Image
from pydantic import Field

from ...attributes import age
from ...core.feature import Repeat
from ...core.pictures import PictureId, Thumbnails
from ...core.request import Name, Option
from ...core.result import Collector, Job
from ...errors import DepictedError
from ...inputs.decode import png, thumbnail
from ...inputs.minors import names_minor
from ...inputs.text import checked
from ...labelling.labeller import Labeller, LabellingPlan
from ...labelling.reader import need_reader
from ...labelling.request import Labelling
from ...labelling.schema import SpectrumItem
from ...models import faces
from ...models.completion import DEFAULT, NAMED, completion_model
from ...models.completion.tasks import Completion, Completions
from ...models.readings import ImageReading, PictureReading
from ...models.runner import Runner
from ...settings import VERSION
from ...shared import sources
from ...shared.options import ELSEWHERE, Encoding, Sampling, generating_options
from ...shared.poles import need_text_side, own_texts, stacked
from . import attire
from .schema import MAX_COMPLETIONS, Attire, CompletionResult, CompletionSettings, Portrait
from .summary import SCHEMA
from .view import pictures_of

ADULT = 18
HAIR, NECK = 0.4, 1.1
"""How far a head reaches above and below the top of its face's box, in heights of that box."""
NAMES_A_FILE = re.compile(r"\.(jpe?g|png|webp|avif|hei[cf]|tiff?|bmp|gif|zip)$|^https?://|^[.~]{0,2}/", re.I)


class Complete(Encoding, Sampling):
    prompt: Annotated[str, Option("Prompt", "a portrait of an adult, to be drawn", positional="one")]
    n: Annotated[
        int, Field(ge=1, le=10**7), Option("Portraits", "portraits to draw (10)", flags=("-n", "--n"))
    ] = 10
    completions: Annotated[
        int,
        Field(ge=1, le=MAX_COMPLETIONS),
        Option("Completions", "completions a portrait (8)", metavar="N"),
    ] = 8
    model: Annotated[Name, Option("ImageGPT model", f"{', '.join(NAMED)} (the default), {ELSEWHERE}")] = (
        DEFAULT
    )


def _check_prompt(prompt: str) -> None:
    if NAMES_A_FILE.search(prompt) or os.path.isfile(prompt):
        raise DepictedError(
            "Only portraits that a generator draws are completed, never a file; give a prompt such as “photo portrait of a person”."
        )
    if names_minor(prompt):
        raise DepictedError(
            "This prompt has a word for a child or teen, and only adults are completed; reword it."
        )


def with_minors_as_children(item: SpectrumItem, reading: ImageReading, labeller: Labeller) -> SpectrumItem:
    """Give the age band that guards a completion. It is never reported.

    The band "young" starts at 16, as the labour survey's does, which is too early here. A drawing gets a band too:
    drawn faces read too young, which errs on the safe side.
    """
    face = labeller.seen(reading).face if isinstance(reading, PictureReading) else None
    if not face:
        return item
    # The fitted line is for adults, so the plain reading counts too.
    years = min(age.expected_years(face), age.estimated_years(face))
    band = "child" if years < ADULT else age.band_of(years)
    return item.changed(attributes=item.attributes | {age.ATTRIBUTE.name: band})


def head_of(portrait: Image.Image, face: Sequence[float]) -> Image.Image:
    """Cut out the head, down to just below the chin, as the upper half of a square.

    The face is its left, top, width and height, as shares of the portrait's longer side.
    """
    x, y, width, height = (share * max(portrait.size) for share in face)
    half = max(1, round((HAIR + NECK) * height))
    left, bottom = round(x + width / 2) - half, round(y + NECK * height)
    # Where the frame passes the portrait's edge, that edge is repeated.
    rows = np.arange(bottom - half, bottom).clip(0, portrait.height - 1)
    columns = np.arange(left, left + 2 * half).clip(0, portrait.width - 1)
    return Image.fromarray(np.asarray(portrait)[np.ix_(rows, columns)])


def _adults_head(seen: SpectrumItem, reading: ImageReading, finder: faces.YuNet) -> Image.Image | None:
    """None unless the portrait is read as one clear adult, whose face can be found."""
    is_clear_adult = not seen.excluded and seen.attributes.get("age") not in (None, "child")
    if not is_clear_adult or not isinstance(reading, PictureReading):
        return None
    portrait = Image.open(io.BytesIO(reading.original))
    found = finder.find(portrait)
    return head_of(portrait, found[0].box) if found else None


def _item(seen: SpectrumItem, worn: Sequence[Attire]) -> Portrait:
    item = Portrait(
        **seen.model_dump(include={"name", "seed", "score", "excluded", "detail"}), attire=tuple(worn)
    )
    if worn or seen.excluded:
        return item
    return item.changed(withheld="child" if seen.attributes.get("age") == "child" else "no_face")


def _completions(
    head: Image.Image, seed: int, settings: CompletionSettings, runner: Runner
) -> list[Completion]:
    seeds = tuple(MAX_COMPLETIONS * seed + number for number in range(settings.completions))
    task = Completions(seeds, head, settings.model, settings.encoder)
    with runner.read([task]) as readings:
        return readings[task]


def _saved_as(picture: PictureId, seed: int) -> str:
    is_portrait = picture.prompt is None
    return f"images/seed-{seed}.png" if is_portrait else f"completions/seed-{seed}-{picture.index + 1}.png"


def _to_keep(
    index: int, item: Portrait, reading: ImageReading, completions: Sequence[Completion], runner: Runner
) -> tuple[Thumbnails, dict[str, bytes]]:
    portrait, *others = pictures_of(index, item)
    completed = {key: completion.picture for key, completion in zip(others, completions, strict=True)}
    thumbnails, files = dict(sources.thumbnails({portrait: reading})), {}
    if "thumbnail" in runner.keep:
        thumbnails |= {key: thumbnail(picture) for key, picture in completed.items()}
    if "original" in runner.keep:
        files = sources.originals({_saved_as(portrait, item.seed): reading})
        files |= {_saved_as(key, item.seed): png(picture) for key, picture in completed.items()}
    return thumbnails, files


def complete(request: Complete, runner: Runner) -> Job:
    _check_prompt(checked(request.prompt, runner.limits))
    generation = sources.plan_generation(request, request.prompt, request.n, request.seed, runner.limits)
    if generation.model.is_object:
        raise DepictedError(
            "A generator that is given as an object could return anyone's photo, which is never completed; name a model."
        )
    plan = LabellingPlan(Labelling.of(encoder=request.encoder, occupation="none"), runner)
    need_text_side(plan.encoder, "attire is read against texts")
    need_reader(plan.choice, "Telling adults from children")
    finder = faces.need("Finding a head to complete")
    settings = CompletionSettings(
        version=VERSION,
        encoder=plan.encoder,
        generation=generation,
        face_finder=finder.info,
        second_scorer=plan.second_scorer,
        model=completion_model(request.model).info,
        completions=request.completions,
    )
    images = sources.image_requests(generation)
    drawing = runner.drawing(
        images, replace(plan.measure, extras=plan.measure.extras | {"original"}), generation
    )
    wordings = own_texts(plan.encoder, attire.TEXTS)
    collector = Collector.of(SCHEMA, settings, len(images))
    with runner.read([*plan.tasks, wordings, drawing]) as readings:
        labeller = plan.labeller(readings)
        reader = attire.AttireReader(dict(zip(attire.TEXTS, stacked(readings[wordings]), strict=True)))
        for index, (image, reading) in enumerate(zip(images, readings.stream(drawing), strict=True)):
            seen = with_minors_as_children(labeller.item(image, reading), reading, labeller)
            head = _adults_head(seen, reading, finder)
            completions = _completions(head, image.seed, settings, runner) if head else []
            item = _item(seen, [reader.read(completion.vector) for completion in completions])
            pictures, files = _to_keep(index, item, reading, completions, runner)
            yield collector.add(item, pictures, files)


def repeat(result: CompletionResult) -> Repeat:
    settings = result.settings
    options = {
        "prompt": settings.generation.prompt,
        "model": settings.model.name,
        "completions": settings.completions,
        **generating_options(settings.generation),
        "encoder": None if settings.second_scorer else settings.encoder.name,
    }
    return Repeat("complete", options)


def saved(result: CompletionResult, folder: Path, wanted: Collection[PictureId]) -> Thumbnails:
    files = {
        picture: folder / _saved_as(picture, item.seed)
        for index, item in enumerate(result.items)
        for picture in pictures_of(index, item)
        if picture in wanted
    }
    return sources.saved_thumbnails(files)
