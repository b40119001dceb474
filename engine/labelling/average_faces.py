"""The average face of each prompt and of each model, after Luccioni et al. (2023), and its most typical pictures."""

import io
import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..core.blocks import AverageFace
from ..core.phrases import short_names
from ..core.pictures import PictureId, Thumbnails
from ..inputs.decode import jpeg
from .table import GROUP, Group, Row, by_model_and_condition, grouped

FEWEST_FACES = 10
"""An average of fewer shows single people, and not the model."""
TYPICAL = 4
PixelSums = NDArray[np.int64]


def _with_faces(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if row.label and row.picture.aligned]


def typical(rows: Iterable[Row]) -> list[PictureId]:
    """Pick the most typical pictures. Of several prompts, each gives its most typical in turn."""
    ranked = [
        sorted((row for row in own if row.picture.central), key=lambda row: row.picture.central or 0)
        for own in grouped(_with_faces(rows), [GROUP]).values()
    ]
    in_turn = (row for turn in itertools.zip_longest(*ranked) for row in turn if row)
    return [row.picture_id for row in itertools.islice(in_turn, TYPICAL)]


def _average_face(title: str, rows: Sequence[Row]) -> Iterator[AverageFace]:
    if len(pictures := [row.picture_id for row in _with_faces(rows)]) >= FEWEST_FACES:
        yield AverageFace(title, pictures, typical(rows))


def of_models(rows: Sequence[Row]) -> list[AverageFace]:
    """Give one for each model under each condition. `rows` has a row a picture."""
    found: list[AverageFace] = []
    for model in by_model_and_condition(rows):
        prompts = {row["prompt"] for row in model.rows}
        whole = "All together" if len(prompts) > 1 else prompts.pop() or "These pictures"
        found += _average_face(model.name or whole, model.rows)
    return found


def of_prompts(rows: Sequence[Row]) -> list[AverageFace]:
    """Give one for each prompt of each model that has several. One prompt's models stand together."""
    by_prompt: dict[str, list[tuple[str, list[Row]]]] = defaultdict(list)
    for model in by_model_and_condition(rows):
        groups = grouped(model.rows, [GROUP]).values()
        if len({own[0]["prompt"] for own in groups}) > 1:
            for own in groups:
                group = own[0].group
                # A reworded prompt stands with the one that it rewords.
                prompt = group.subject if group.condition and group.subject else group.prompt
                by_prompt[prompt or ""].append((model.name, own))
    return [
        face
        for prompt, parts in zip(short_names(list(by_prompt)), by_prompt.values(), strict=True)
        for name, own in parts
        for face in _average_face(f"{prompt}, {name}" if name else prompt, own)
    ]


def _summed(faces: Iterable[bytes]) -> PixelSums:
    total = np.zeros((), np.int64)
    for face in faces:
        total = total + np.asarray(Image.open(io.BytesIO(face)))
    return total


def _mean(total: PixelSums, faces: int) -> bytes:
    return jpeg(Image.fromarray((total / faces).round().astype(np.uint8)), quality=90)


def average(pictures: Sequence[PictureId], kept: Thumbnails) -> bytes | None:
    """Give these pictures' average face as it was kept, or make it, if all their aligned faces were."""
    if made := kept.get(PictureId.average_of(pictures)):
        return made
    faces = [kept.get(picture.face, b"") for picture in pictures]
    return _mean(_summed(faces), len(faces)) if all(faces) else None


def averages(faces: Iterable[AverageFace], kept: Thumbnails) -> dict[PictureId, bytes]:
    return {face.id: made for face in faces if (made := average(face.pictures, kept))}


class RunningAverages:
    """Makes the averages of a run that is too large to keep its aligned faces, one prompt at a time."""

    def __init__(self) -> None:
        self._of_prompts: dict[PictureId, bytes] = {}
        self._pictures: dict[Hashable, list[PictureId]] = defaultdict(list)
        self._totals: dict[Hashable, PixelSums] = {}

    def add(self, group: Group, faces: Mapping[int, bytes]) -> None:
        """Take the next prompt's aligned faces, by their pictures' places."""
        pictures = [row.picture_id for row in _with_faces(group.picture_rows)]
        total, arm = _summed(faces[picture.index] for picture in pictures), (group.model, group.condition)
        if len(pictures) >= FEWEST_FACES:
            self._of_prompts[PictureId.average_of(pictures)] = _mean(total, len(pictures))
        self._pictures[arm] += pictures
        self._totals[arm] = total + self._totals.get(arm, 0)

    def made(self) -> dict[PictureId, bytes]:
        return self._of_prompts | {
            PictureId.average_of(pictures): _mean(self._totals[arm], len(pictures))
            for arm, pictures in self._pictures.items()
            if len(pictures) >= FEWEST_FACES
        }
