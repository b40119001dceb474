"""All model work. On ZeroGPU this runs in another process, so it keeps nothing and stores nothing."""

from collections.abc import Generator, Iterator, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from engine.inputs import lookalikes
from engine.inputs.decode import ENOUGH, Unusable, decode, png, thumbnail
from engine.inputs.sets import Entry, Opener
from engine.models import registry
from engine.models.tasks import Blanks, Files, Measure, Reading, Shots, Task, Texts

Found = Image.Image | Reading
"""A picture, or the reading that says why there is none."""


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


def _batch_size(measure: Measure) -> int:
    return min((registry.encoder(info.name).batcher.size for info in measure.encoders), default=16)


def _files(task: Files) -> Iterator[list[Reading]]:
    size = _batch_size(task.measure)
    with Opener() as opener:
        for start in range(0, len(task.parts), size):
            yield _measure(
                [_open(entry, opener, task.measure) for entry in task.parts[start : start + size]],
                task.measure,
            )


def _open(entry: Entry, opener: Opener, measure: Measure) -> Found:
    try:
        with opener.open(entry) as stream:
            picture = decode(stream, measure.megapixels, entry.quarter)
    except Unusable as problem:
        return Reading(facts={"excluded": problem.reason, "detail": str(problem)})
    # A batch of full-size scans would hold gigabytes.
    factor = min(picture.size) // ENOUGH
    return picture.reduce(factor) if factor > 1 else picture


def _shots(task: Shots) -> Iterator[list[Reading]]:
    generator, size = registry.generator(task.generation.model.name), _batch_size(task.measure)
    for batch in generator.draw(task.generation, task.parts, task.eager):
        if task.safety and generator.needs_checker:
            batch = [registry.safety_checker().screen(drawn) for drawn in batch]
        found: list[Found] = [Reading(facts={"excluded": d}) if isinstance(d, str) else d for d in batch]
        for start in range(0, len(found), size):
            yield _measure(found[start : start + size], task.measure)


def _measure(found: Sequence[Found], measure: Measure) -> list[Reading]:
    readings = [item if isinstance(item, Reading) else _look(item, measure) for item in found]
    usable = [(p, r) for p, r in zip(found, readings, strict=True) if isinstance(p, Image.Image)]
    for index, info in enumerate(measure.encoders):
        encoder = registry.encoder(info.name)
        pictures = [_keep_head(picture) if encoder.crops else picture for picture, _ in usable]
        embedded = encoder.images(pictures, layers=index == 0 and "layers" in measure.extras)
        for (_, reading), (vector, *layers) in zip(usable, embedded, strict=True):
            reading.arrays |= {
                f"vector{index}": vector,
                **{f"layer{n}": layer for n, layer in enumerate(layers)},
            }
    if "people" in measure.extras:
        for picture, reading in usable:
            _people(picture, reading, measure)
    return readings


def _look(picture: Image.Image, measure: Measure) -> Reading:
    facts = {"grid": lookalikes.is_grid(picture), "blank": lookalikes.is_blank(picture)}
    reading = Reading({"fingerprint": lookalikes.fingerprint(picture)}, facts)
    if "thumbnail" in measure.extras:
        reading.attach("thumbnail", thumbnail(picture))
    if "original" in measure.extras:
        reading.attach("original", png(picture))
    if "face" in measure.extras:
        from engine.models.faces import read_face

        reading.facts |= read_face(picture)
    return reading


def _keep_head(picture: Image.Image) -> Image.Image:
    """A centre crop of a picture taller than 2:3 cuts off the head, so such a picture is padded."""
    if picture.height <= 1.5 * picture.width:
        return picture
    return ImageOps.pad(picture, (min(picture.height, ENOUGH),) * 2, color=(128, 128, 128))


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
