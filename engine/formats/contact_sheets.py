"""Pictures on paper: a captioned contact sheet of some rows, and average faces beside their typical pictures."""

import io
import math
import textwrap
from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image, ImageOps

from ..core.blocks import AverageFace
from ..core.phrases import REASONS, count, short
from ..core.pictures import PictureId, Thumbnails
from ..core.result import Outcome
from ..errors import DepictedError
from ..features import feature_of
from ..labelling import average_faces
from ..labelling.selection import Where, in_words, selected
from ..labelling.table import LABEL, Group, Row, as_written, picture_rows_of, rows_of
from .paper import one_line

WIDTH = 6.5
ACROSS, MOST_ON_A_SHEET, MOST_FACES = 6, 240, 120
NOT_STORED = (
    "The pictures are not stored with this result; export it from the folder that its run was saved into."
)


def _canvas(height: float) -> tuple[Figure, Axes]:
    """Make a figure that is measured in inches from its top left."""
    figure = Figure((WIDTH, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(height, 0), autoscale_on=False)
    axes.set_axis_off()
    return figure, axes


def _place(axes: Axes, data: bytes, left: float, top: float, width: float, height: float) -> None:
    """Fit a whole picture into a box."""
    picture = ImageOps.pad(
        Image.open(io.BytesIO(data)).convert("RGB"), (256, round(256 * height / width)), color="white"
    )
    axes.imshow(picture, extent=(left, left + width, top + height, top), aspect="auto")


def _lines(text: str, width: int, most: int) -> str:
    return textwrap.fill(one_line(text), width, max_lines=most, placeholder="…")


def _groups(outcome: Outcome) -> Sequence[Group]:
    groups_of = feature_of(outcome.result).groups
    if not groups_of or not (groups := groups_of(outcome.result)):
        raise DepictedError(
            "This result has no table of people to show the pictures of; name another figure."
        )
    return groups


def _caption(rows: Sequence[Row], varying: Sequence[str]) -> str:
    """Say where a picture is from, and how its people read."""
    row = rows[0]
    unsound = row.group.settings.unsound
    people = [
        ", ".join(
            str(as_written(person[column], column, row.group)) + (" skin" if column == "skin_tone" else "")
            for column in (LABEL, "skin_tone", "age")
            if person[column] and column not in unsound
        )
        or f"not counted: {REASONS[person['excluded']]}"
        for person in rows
    ]
    source = ", ".join(short(str(row[column]), 40) for column in varying if row[column])
    parts = [(row["name"].rpartition("/")[2], 1), ("; ".join(people), 2), (source, 2)]
    return "\n".join(_lines(text, 27, most) for text, most in parts if text)


def _with_saved(outcome: Outcome, wanted: Sequence[PictureId]) -> Thumbnails:
    """A large run keeps only some thumbnails, and its folder may have the pictures themselves."""
    gallery, lacking = (
        feature_of(outcome.result).gallery,
        {one for one in wanted if one not in outcome.pictures},
    )
    saved = gallery.saved(outcome.result, outcome.folder, lacking) if gallery and outcome.folder else {}
    return {**outcome.pictures, **saved}


def contact_sheet(outcome: Outcome, where: Where) -> Figure:
    by_picture: dict[PictureId, list[Row]] = {}
    for row in selected(rows_of(_groups(outcome)), where):
        by_picture.setdefault(row.picture_id, []).append(row)
    kept = _with_saved(outcome, list(by_picture)[:MOST_ON_A_SHEET])
    if not (shown := [picture for picture in by_picture if kept.get(picture)][:MOST_ON_A_SHEET]):
        raise DepictedError(NOT_STORED)
    columns = ("model", "condition", "prompt")
    varying = [one for one in columns if len({rows[0][one] for rows in by_picture.values()}) > 1]
    side = (WIDTH - 0.1) / ACROSS
    step = side + (0.45 if varying else 0.27)
    figure, axes = _canvas(0.5 + step * math.ceil(len(shown) / ACROSS))
    some = f"{len(shown)} of " if len(shown) < len(by_picture) else ""
    title = f"{some}{count(len(by_picture), 'picture')}{in_words(where)}"
    axes.text(0.08, 0.25, _lines(title, 90, 2), va="center", size=9, weight="bold")
    for at, picture in enumerate(shown):
        left, top = 0.08 + side * (at % ACROSS), 0.45 + step * (at // ACROSS)
        _place(axes, kept[picture], left, top, side - 0.06, side - 0.06)
        axes.text(left, top + side - 0.04, _caption(by_picture[picture], varying), va="top", size=5)
    return figure


def faces_figure(faces: Sequence[AverageFace], pictures: Thumbnails, across: int = 2) -> Figure:
    """Draw average faces that are among these pictures, each beside those of its typical pictures that are too."""
    has_typical = any(picture in pictures for face in faces for picture in face.typical)
    if not has_typical:
        # A face alone takes half the room, and five or six look better in one row than in two.
        across = len(faces) if len(faces) in (5, 6) else 2 * across
    width = WIDTH / across
    height = (width - 0.15) / (1 + 5 / 6) if has_typical else (width - 0.15) * 6 / 5
    titles = [_lines(face.title, round(13 * width), 2) for face in faces]
    above = 0.38 + 0.13 * max(title.count("\n") for title in titles)
    step, half = above + height + 0.06, height / 2
    figure, axes = _canvas(0.05 + step * math.ceil(len(faces) / across))
    for at, face in enumerate(faces):
        left, top = 0.05 + width * (at % across), above + step * (at // across)
        axes.text(left, top - 0.18, titles[at], size=8, weight="bold")
        axes.text(left, top - 0.05, f"Average of {count(len(face.pictures), 'face')}", size=6.5)
        _place(axes, pictures[face.id], left, top, height * 5 / 6, height)
        for place, picture in enumerate(one for one in face.typical if one in pictures):
            across_by, down_by = height * 5 / 6 + 0.04 + half * (place % 2), half * (place // 2)
            _place(axes, pictures[picture], left + across_by, top + down_by + 0.01, half - 0.02, half - 0.02)
    return figure


def made(
    faces: Sequence[AverageFace], pictures: Thumbnails
) -> tuple[list[AverageFace], Mapping[PictureId, bytes]]:
    """Keep the faces that can be made, and add them to the pictures."""
    averages = average_faces.averages(faces, pictures)
    return [face for face in faces if face.id in averages], {**pictures, **averages}


def average_faces_of(outcome: Outcome, where: Where) -> Figure:
    rows = selected(picture_rows_of(_groups(outcome)), where)
    if not (wanted := [*average_faces.of_models(rows), *average_faces.of_prompts(rows)]):
        raise DepictedError(
            f"An average face needs {average_faces.FEWEST_FACES} counted faces that look ahead, and there are fewer; use more pictures."
        )
    faces, pictures = made(wanted[:MOST_FACES], outcome.pictures)
    if not faces:
        raise DepictedError(NOT_STORED)
    figure = faces_figure(faces, pictures, across=2 if len(faces) <= 8 else 3)
    if where or len(wanted) > MOST_FACES:
        some = (
            f"The first {MOST_FACES} of {len(wanted):,} average faces"
            if wanted[MOST_FACES:]
            else "Of the pictures"
        )
        figure.text(0.05 / WIDTH, 1, _lines(some + in_words(where), 100, 1), va="bottom")
    return figure
