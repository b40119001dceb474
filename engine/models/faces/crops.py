"""The parts of a face that are read: its close-up, its inner face, the colour of its skin, and its aligned copy."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from ...stats import colour
from ...stats.face_boxes import Box

GREY = (128, 128, 128)
CLOSE_UP_FACES = 1.7
"""A close-up's width, in faces."""
MEASURED_SIDE = 128
"""Masks and colours are worked out on a copy of at most this many pixels a side."""
ALIGNED_SIZE = (160, 192)
ALIGNED_LANDMARKS = np.array([60 + 86j, 100 + 86j, 80 + 109j, 64 + 131j, 96 + 131j])
"""Where the eyes, the nose and the corners of the mouth lie in an aligned face."""
Edges = tuple[int, int, int, int]


def _edges(picture: Image.Image, box: Box) -> Edges:
    """Convert a box to pixels within the picture. A face can be found in the margin, just outside it."""
    x, y, width, height = box.scaled(max(picture.size))
    left, top = min(max(0, round(x)), picture.width - 1), min(max(0, round(y)), picture.height - 1)
    right, bottom = min(picture.width, round(x + width)), min(picture.height, round(y + height))
    return left, top, max(right, left + 1), max(bottom, top + 1)


def close_up(picture: Image.Image, face: Box, neighbours: Sequence[Box] = ()) -> Image.Image:
    """Crop the head, with its hair and neck.

    Whatever lies nearer to a neighbour is painted grey. Distance is measured in each face's own size, so that a
    small face in the background takes little.
    """
    side = CLOSE_UP_FACES * face.size
    left, top, right, bottom = _edges(
        picture, Box(face.centre.real - side / 2, face.centre.imag - side / 2, side, side)
    )
    head = picture.crop((left, top, right, bottom))
    if not neighbours:
        return head
    across, down = np.linspace(left, right, MEASURED_SIDE), np.linspace(top, bottom, MEASURED_SIDE)
    points = (across[None, :] + 1j * down[:, None]) / max(picture.size)
    own, *others = (np.abs(points - box.centre) / box.size for box in (face, *neighbours))
    is_a_neighbours = Image.fromarray(np.min(others, axis=0) < own)
    head.paste(GREY, mask=is_a_neighbours.resize(head.size))
    return head


def inner_face(picture: Image.Image, face: Box) -> Image.Image:
    """Crop the face from the brows to the chin, which holds almost no hair."""
    return picture.crop(_edges(picture, face.part(0.05, 0.15, 0.95, 0.95)))


def aligned(picture: Image.Image, landmarks: Sequence[complex]) -> Image.Image:
    """Turn, scale and shift a face so that its landmarks lie, by least squares, where every other face's do."""
    turn, shift = np.polyfit(ALIGNED_LANDMARKS, np.array(landmarks) * max(picture.size), 1)
    to_picture = (turn.real, -turn.imag, shift.real, turn.imag, turn.real, shift.imag)
    return picture.transform(
        ALIGNED_SIZE, Image.Transform.AFFINE, to_picture, Image.Resampling.BILINEAR, fillcolor=GREY
    )


def _reduced(picture: Image.Image) -> Image.Image:
    return picture.reduce(1 + max(picture.size) // MEASURED_SIDE)


def skin_colour(picture: Image.Image, face: Box) -> colour.Lab:
    """Measure the cheeks and nose: below the eyes, and above any beard."""
    cheeks = picture.crop(_edges(picture, face.part(0.24, 0.5, 0.76, 0.66)))
    return colour.of_lit_part(np.asarray(_reduced(cheeks)))


def white(picture: Image.Image, face: Box) -> float:
    """Measure the picture's own white, leaving out the head and neck, which an edit of the skin would move."""
    small = _reduced(picture)
    left, top, right, bottom = _edges(small, face.part(-0.1, 0, 1.1, 1.6))
    is_elsewhere = np.ones((small.height, small.width), bool)
    is_elsewhere[top:bottom, left:right] = False
    pixels = np.asarray(small)
    return colour.white(pixels[is_elsewhere] if is_elsewhere.any() else pixels)
