"""From a picture to its reading: first what one core can do, then what the networks do for a batch."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from ..inputs import lookalikes
from ..inputs.decode import Unusable, jpeg, png, thumbnail
from ..inputs.sets import Entry, Opener
from ..stats.colour import Lab
from ..stats.face_boxes import Box, Detection
from ..stats.spectrum import Vectors
from . import faces, registry
from .faces import crops
from .faces.crops import GREY
from .generators.base import Drawn, Overflow
from .readings import SMALLEST_FOR_TONE, Bodies, Excluded, Face, ImageReading, PictureReading
from .tasks import AnyPictureTask, Drawing, Files, ReadOptions

if TYPE_CHECKING:
    from .encoders.base import Encoder, Inputs

MAX_FACES = 20
SMALLEST_FACE = 16
"""In pixels. Less than that shows the encoder nothing to read."""
FILLS_THE_FRAME = 0.85
"""A close-up that keeps this share of the picture is not embedded again."""


@dataclass(frozen=True)
class PreparedFace:
    close_ups: "list[Inputs] | None"
    """As each encoder takes it, or None where the whole picture is the close-up."""
    inner: "Inputs | None"
    """As the reader takes it."""
    colour: Lab
    white: float
    at: tuple[int, int]


@dataclass(frozen=True)
class Prepared:
    reading: PictureReading
    """All but the embeddings and the faces."""
    inputs: "list[Inputs]"
    """The picture as each encoder takes it."""
    subject: PreparedFace | None
    each_face: list[PreparedFace]
    for_checker: "Inputs | None"
    for_detector: Image.Image | None


def _encoders(measure: ReadOptions) -> "list[Encoder]":
    return [registry.same_encoder(info) for info in measure.encoders]


def batch_size(measure: ReadOptions) -> int:
    return min((encoder.batch_size for encoder in _encoders(measure)), default=16)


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


def reduced(picture: Image.Image) -> Image.Image:
    """The copy that faces are looked for in, and that a drawn picture's digest is of."""
    return picture.reduce(max(1, min(picture.size) // 384))


def _prepare(picture: Image.Image, task: AnyPictureTask) -> Prepared:
    extras = task.measure.extras
    small = reduced(picture)
    finder = faces.asked_for(extras)
    found = finder.find(small) if finder else []
    everyone = finder.everyone(small) if finder and "each face" in extras else []
    reading = PictureReading(
        fingerprint=lookalikes.fingerprint(small),
        grid=lookalikes.is_grid(picture),
        blank=lookalikes.is_blank(small),
        faces=tuple(found),
        aligned_face=_aligned_face(picture, found[0]) if found else b"",
        thumbnail=thumbnail(small) if "thumbnail" in extras else b"",
        original=png(picture) if "original" in extras else b"",
    )
    from_the_left = sorted(everyone[:MAX_FACES], key=lambda face: face.box.centre.real)
    each_face = (_prepare_face(picture, face, everyone, task.measure) for face in from_the_left)
    return Prepared(
        reading,
        inputs=[
            encoder.prepare(_keep_head(picture) if encoder.crops else picture)
            for encoder in _encoders(task.measure)
        ],
        subject=_prepare_face(picture, found[0], found, task.measure) if found else None,
        each_face=[face for face in each_face if face],
        for_checker=registry.safety_checker().prepare(picture) if task.needs_checker else None,
        for_detector=small if "bodies" in extras else None,
    )


def _aligned_face(picture: Image.Image, face: Detection) -> bytes:
    is_usable = face.is_frontal and face.box.size * max(picture.size) >= SMALLEST_FACE
    return jpeg(crops.aligned(picture, face.landmarks)) if is_usable else b""


def _prepare_face(
    picture: Image.Image, face: Detection, among: Sequence[Detection], measure: ReadOptions
) -> PreparedFace | None:
    pixels = face.box.size * max(picture.size)
    if pixels < SMALLEST_FACE:
        return None
    encoders, neighbours = _encoders(measure), [other.box for other in among if other is not face]
    head = crops.close_up(picture, face.box, neighbours)
    is_the_picture = not neighbours and math.prod(head.size) >= FILLS_THE_FRAME * math.prod(picture.size)
    shows_tone = "inner faces" in measure.extras and pixels >= SMALLEST_FOR_TONE and not face.is_profile
    return PreparedFace(
        close_ups=None if is_the_picture else [encoder.prepare(head) for encoder in encoders],
        inner=encoders[-1].prepare(crops.inner_face(picture, face.box)) if shows_tone else None,
        colour=crops.skin_colour(picture, face.box),
        white=crops.white(picture, face.box),
        at=_place(picture, face.box),
    )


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
    finished = iter(_embedded(usable, task.measure))
    return [picture if isinstance(picture, Excluded) else next(finished) for picture in batch]


def _embedded(pictures: Sequence[Prepared], measure: ReadOptions) -> Iterator[PictureReading]:
    encoders = _encoders(measure)
    # Only the first encoder's layers are ever wanted.
    wholes = []
    for index, encoder in enumerate(encoders):
        with_layers = index == 0 and "layers" in measure.extras
        wholes.append(encoder.embed([picture.inputs[index] for picture in pictures], with_layers))
    heads = [face for picture in pictures for face in (picture.subject, *picture.each_face) if face]
    cropped = [face.close_ups for face in heads if face.close_ups]
    by_encoder = [encoder.embed([own[index] for own in cropped]) for index, encoder in enumerate(encoders)]
    close_ups = zip(*by_encoder, strict=True)
    inner_inputs = [face.inner for face in heads if face.inner]
    inner_faces = iter(encoders[-1].embed(inner_inputs) if inner_inputs else ())

    def next_face(face: PreparedFace, whole: tuple[Vectors, ...]) -> Face:
        """Call it for each of the `heads`, in their order."""
        return Face(
            close_ups=tuple(found.vector for found in next(close_ups)) if face.close_ups else whole,
            inner=next(inner_faces).vector if face.inner else None,
            colour=face.colour,
            white=face.white,
            at=face.at,
        )

    for index, picture in enumerate(pictures):
        vectors = tuple(embedded[index].vector for embedded in wholes)
        yield replace(
            picture.reading,
            vectors=vectors,
            layers=wholes[0][index].layers if wholes else (),
            subject=next_face(picture.subject, vectors) if picture.subject else None,
            each_face=tuple(next_face(face, vectors) for face in picture.each_face),
            people=_people(picture.for_detector, encoders) if picture.for_detector else Bodies(),
        )


def _screened(batch: Sequence[Prepared | Excluded]) -> list[Prepared | Excluded]:
    inputs = [
        picture.for_checker for picture in batch if isinstance(picture, Prepared) and picture.for_checker
    ]
    flags = iter(registry.safety_checker().flags(inputs))
    return [
        Excluded("blocked") if isinstance(picture, Prepared) and next(flags) else picture for picture in batch
    ]


def _people(picture: Image.Image, encoders: "Sequence[Encoder]") -> Bodies:
    """Embed each person alone, and the picture with all of them painted out."""
    boxes = registry.detector().people(picture)
    background = picture.copy()
    for box in boxes:
        ImageDraw.Draw(background).rectangle(box, GREY)
    bodies = [_keep_head(picture.crop(box)) for box in boxes]
    people = [tuple(person.vector for person in encoder.images(bodies)) for encoder in encoders]
    (empty,) = encoders[-1].images([background])
    painted = (np.asarray(background) == GREY).all(axis=2).mean()
    return Bodies(people[0], people[-1], empty.vector if painted < 0.85 else None)
