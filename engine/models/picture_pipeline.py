"""From a picture to its reading: first what one core can do, then what the networks do for a batch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from ..inputs import lookalikes
from ..inputs.decode import Unusable, png, thumbnail
from ..inputs.sets import Entry, Opener
from ..stats.spectrum import Vectors
from . import faces, registry
from .faces.face_boxes import Box, close_up
from .generators.base import Drawn, Overflow
from .readings import Excluded, Faces, ImageReading, People, PictureReading
from .tasks import AnyPictureTask, Drawing, Files, ReadOptions

if TYPE_CHECKING:
    from .encoders.base import Inputs

GREY = (128, 128, 128)
MAX_FACES = 20
SMALLEST_FACE = 16
"""In pixels. Less than that shows the encoder nothing to read."""
FILLS_THE_FRAME = 0.85
"""A close-up that keeps this share of the picture is not embedded again."""


@dataclass(frozen=True)
class Prepared:
    reading: PictureReading
    """All but the embeddings."""
    inputs: "list[Inputs]"
    """The picture as each encoder takes it."""
    close_ups: "list[Inputs]"
    """The subject's face as each encoder takes it, unless there is none or it `is_close_up`."""
    is_close_up: bool
    each_face: "list[list[Inputs]]"
    """For each encoder, each face."""
    for_checker: "Inputs | None"
    for_detector: Image.Image | None


def batch_size(measure: ReadOptions) -> int:
    return min((registry.encoder(info.name).batch_size for info in measure.encoders), default=16)


def prepare_file(entry: Entry, opener: Opener, task: Files) -> Prepared | Excluded:
    try:
        return _prepare(opener.picture(entry, task.measure.megapixels), task)
    except Unusable as problem:
        return Excluded(problem.reason, str(problem))


def prepare_drawn(drawn: Drawn, task: Drawing) -> Prepared | Excluded:
    if isinstance(drawn, Excluded):
        return drawn
    if isinstance(drawn, Overflow) or lookalikes.is_blank(drawn):
        return Excluded("blank")
    return _prepare(drawn, task)


def _prepare(picture: Image.Image, task: AnyPictureTask) -> Prepared:
    extras = task.measure.extras
    small = picture.reduce(max(1, min(picture.size) // 384))
    finder = faces.asked_for(extras)
    found = finder.find(small) if finder else faces.Found()
    everyone = finder.everyone(small)[:MAX_FACES] if finder and "each face" in extras else []
    everyone = sorted(_large_enough(picture, everyone), key=lambda box: box.centre.real)
    reading = PictureReading(
        fingerprint=lookalikes.fingerprint(small),
        grid=lookalikes.is_grid(picture),
        blank=lookalikes.is_blank(small),
        faces=Faces(tuple(box.size for box in found.boxes), found.tone),
        places=tuple(_place(picture, box) for box in everyone),
        thumbnail=thumbnail(small) if "thumbnail" in extras else b"",
        original=png(picture) if "original" in extras else b"",
    )
    encoders = [registry.encoder(info.name) for info in task.measure.encoders]
    heads = [close_up(picture, box) for box in everyone]
    subject = _large_enough(picture, found.boxes[:1] if "close-ups" in extras else ())
    head = close_up(picture, subject[0]) if subject else None
    is_close_up = bool(head and math.prod(head.size) >= FILLS_THE_FRAME * math.prod(picture.size))
    return Prepared(
        reading,
        inputs=[encoder.prepare(_keep_head(picture) if encoder.crops else picture) for encoder in encoders],
        close_ups=[encoder.prepare(head) for encoder in encoders] if head and not is_close_up else [],
        is_close_up=is_close_up,
        each_face=[[encoder.prepare(head) for head in heads] for encoder in encoders] if heads else [],
        for_checker=registry.safety_checker().prepare(picture) if task.needs_checker else None,
        for_detector=small if "people" in extras else None,
    )


def _large_enough(picture: Image.Image, boxes: Sequence[Box]) -> list[Box]:
    return [box for box in boxes if box.size * max(picture.size) >= SMALLEST_FACE]


def _place(picture: Image.Image, face: Box) -> tuple[int, int]:
    def percent(along: float, side: int) -> int:
        return min(100, max(0, round(100 * along * max(picture.size) / side)))

    return percent(face.centre.real, picture.width), percent(face.y, picture.height)


def _keep_head(picture: Image.Image) -> Image.Image:
    """A centre crop of a picture taller than 2:3 cuts off the head, so such a picture is padded."""
    if picture.height <= 1.5 * picture.width:
        return picture
    side = min(picture.height, 1024)
    return ImageOps.pad(picture, (side, side), color=GREY)


def finish(batch: Sequence[Prepared | Excluded], task: AnyPictureTask) -> list[ImageReading]:
    if task.needs_checker:
        batch = _screened(batch)
    usable = [picture for picture in batch if isinstance(picture, Prepared)]
    readings = [picture.reading for picture in usable]
    for index, info in enumerate(task.measure.encoders):
        with_layers = index == 0 and "layers" in task.measure.extras
        embedded = registry.encoder(info.name).embed(
            [picture.inputs[index] for picture in usable], with_layers
        )
        readings = [
            replace(reading, vectors=(*reading.vectors, found.vector), layers=reading.layers or found.layers)
            for reading, found in zip(readings, embedded, strict=True)
        ]
    readings = _with_faces(readings, usable, task.measure)
    for index, picture in enumerate(usable):
        if picture.for_detector:
            readings[index] = replace(readings[index], people=_people(picture.for_detector, task.measure))
    finished = iter(readings)
    return [picture if isinstance(picture, Excluded) else next(finished) for picture in batch]


def _with_faces(
    readings: Sequence[PictureReading], pictures: Sequence[Prepared], measure: ReadOptions
) -> list[PictureReading]:
    encoders = [registry.encoder(info.name) for info in measure.encoders]
    cropped = [picture.close_ups for picture in pictures if picture.close_ups]
    embedded = [encoder.embed([crops[index] for crops in cropped]) for index, encoder in enumerate(encoders)]
    by_picture = zip(*embedded, strict=True)

    def close_ups(reading: PictureReading, picture: Prepared) -> tuple[Vectors, ...]:
        if picture.close_ups:
            return tuple(found.vector for found in next(by_picture))
        return reading.vectors if picture.is_close_up else ()

    return [
        replace(
            reading,
            close_ups=close_ups(reading, picture),
            each_face=tuple(
                np.array([face.vector for face in encoder.embed(heads)])
                for encoder, heads in zip(encoders, picture.each_face, strict=False)
            ),
        )
        for reading, picture in zip(readings, pictures, strict=True)
    ]


def _screened(batch: Sequence[Prepared | Excluded]) -> list[Prepared | Excluded]:
    inputs = [
        picture.for_checker for picture in batch if isinstance(picture, Prepared) and picture.for_checker
    ]
    flags = iter(registry.safety_checker().flags(inputs))
    return [
        Excluded("blocked") if isinstance(picture, Prepared) and next(flags) else picture for picture in batch
    ]


def _people(picture: Image.Image, measure: ReadOptions) -> People:
    """Embed each person alone, and the picture with all of them painted out."""
    boxes = registry.detector().people(picture)
    background = picture.copy()
    for box in boxes:
        ImageDraw.Draw(background).rectangle(box, GREY)
    crops = [_keep_head(picture.crop(box)) for box in boxes]
    people = registry.encoder(measure.encoders[0].name).images(crops)
    (empty,) = registry.encoder(measure.encoders[-1].name).images([background])
    painted = (np.asarray(background) == GREY).all(axis=2).mean()
    return People(tuple(person.vector for person in people), empty.vector if painted < 0.85 else None)
