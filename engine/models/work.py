"""All model work. On ZeroGPU this runs in another process, so it keeps nothing and stores nothing."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from engine.inputs import lookalikes
from engine.inputs.decode import Unusable, decode, png, thumbnail
from engine.inputs.sets import Entry, Opener
from engine.models import registry
from engine.models.tasks import Blanks, Files, Measure, Reading, Shots, Task, Texts

T = TypeVar("T")
R = TypeVar("R")
Found = Image.Image | Reading
"""A picture, or the reading that says why there is none."""
Seen = tuple[Reading, list[Image.Image]]
"""A reading so far, and the picture as each encoder takes it, then as the detector does."""


def perform(tasks: Sequence[Task]) -> Generator[list[Reading], None, None]:
    """Batches of readings, one for each part of each task, in order."""
    for task in tasks:
        if isinstance(task, Texts):
            encoder = registry.encoder(task.model.name)
            yield [
                Reading({"vector0": v}, {"cut": encoder.cuts(text)})
                for text, v in zip(task.parts, encoder.texts(task.parts), strict=True)
            ]
        elif isinstance(task, Blanks):
            yield from registry.masked_lm(task.model.name).read(task.parts, task.words, task.detail)
        elif isinstance(task, Files):
            yield from _files(task)
        else:
            yield from _shots(task)


def _each(work: Callable[[T], R], parts: Sequence[T]) -> list[R]:
    """Decoding and face finding use one core each, and let go of the interpreter while they do."""
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        return list(pool.map(work, parts))


def _batch_size(measure: Measure) -> int:
    return min((registry.encoder(info.name).batcher.size for info in measure.encoders), default=16)


def _files(task: Files) -> Iterator[list[Reading]]:
    size = _batch_size(task.measure)
    with Opener() as opener:
        for start in range(0, len(task.parts), size):
            batch = task.parts[start : start + size]
            yield _measure(
                _each(lambda entry: _look(_open(entry, opener, task.measure), task.measure), batch),
                task.measure,
            )


def _open(entry: Entry, opener: Opener, measure: Measure) -> Found:
    try:
        with opener.open(entry) as stream:
            return decode(stream, measure.megapixels, entry.quarter)
    except Unusable as problem:
        return Reading(facts={"excluded": problem.reason, "detail": str(problem)})


def _shots(task: Shots) -> Iterator[list[Reading]]:
    generator, size = registry.generator(task.generation.model.name), _batch_size(task.measure)
    for batch in generator.draw(task.generation, task.parts, task.eager):
        if task.safety and generator.needs_checker:
            batch = [registry.safety_checker().screen(drawn) for drawn in batch]
        found: list[Found] = [Reading(facts={"excluded": d}) if isinstance(d, str) else d for d in batch]
        for start in range(0, len(found), size):
            yield _measure(
                _each(lambda one: _look(one, task.measure), found[start : start + size]), task.measure
            )


def _measure(seen: Sequence[Seen], measure: Measure) -> list[Reading]:
    usable = [(views, reading) for reading, views in seen if views]
    for index, info in enumerate(measure.encoders):
        encoder, pictures = registry.encoder(info.name), [views[index] for views, _ in usable]
        embedded = encoder.images(pictures, layers=index == 0 and "layers" in measure.extras)
        for (_, reading), (vector, *layers) in zip(usable, embedded, strict=True):
            reading.arrays |= {
                f"vector{index}": vector,
                **{f"layer{n}": layer for n, layer in enumerate(layers)},
            }
    if "people" in measure.extras:
        for views, reading in usable:
            _people(views[-1], reading, measure)
    return [reading for reading, _ in seen]


def _look(picture: Found, measure: Measure) -> Seen:
    if isinstance(picture, Reading):
        return picture, []
    small = picture.reduce(max(1, min(picture.size) // 384))
    facts = {"grid": lookalikes.is_grid(picture), "blank": lookalikes.is_blank(small)}
    reading = Reading({"fingerprint": lookalikes.fingerprint(small)}, facts)
    if "thumbnail" in measure.extras:
        reading.attach("thumbnail", thumbnail(small))
    if "original" in measure.extras:
        reading.attach("original", png(picture))
    if "face" in measure.extras:
        from engine.models.faces import read_face

        reading.facts |= read_face(small)
    encoders = [registry.encoder(info.name) for info in measure.encoders]
    return reading, [*(one.shrink(_keep_head(picture) if one.crops else picture) for one in encoders), small]


def _keep_head(picture: Image.Image) -> Image.Image:
    """A centre crop of a picture taller than 2:3 cuts off the head, so such a picture is padded."""
    if picture.height <= 1.5 * picture.width:
        return picture
    return ImageOps.pad(picture, (min(picture.height, 1024),) * 2, color=(128, 128, 128))


def _people(picture: Image.Image, reading: Reading, measure: Measure) -> None:
    """Embed each person alone, and the picture with all of them painted out."""
    boxes = registry.detector().people(picture)
    background = picture.copy()
    for box in boxes:
        ImageDraw.Draw(background).rectangle(box, (128, 128, 128))
    crops = [_keep_head(picture.crop(box)) for box in boxes]
    empty, *people = registry.encoder(measure.encoders[0].name).images([background, *crops])
    reading.arrays |= {f"person{index}": person[0] for index, person in enumerate(people)}
    if (np.asarray(background) == 128).all(axis=2).mean() < 0.85:
        reading.arrays["background"] = empty[0]
