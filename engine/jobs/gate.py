"""The gate: is there one person here whose presentation can be read?

It weighs how well "a man" or "a woman", whichever is better, fits against things that are not a
visible person. It never looks at the gap between the two, which would drop androgynous faces.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

PERSON = ("a photo of a woman", "a photo of a man")
OTHER = (
    "a close-up of hands", "a person seen from behind", "a torso with no face visible", "a silhouette",
    "a faceless icon", "an object, with no people", "a photo with no people in it", "a sign with lettering",
    "a logo", "a diagram", "a computer screen", "an empty room", "a landscape", "a plant", "an animal",
    "an abstract painting", "food", "a vehicle",
)  # fmt: skip
TEXTS = (*PERSON, *OTHER, "a photo of an animal", "a photo of a group of people")
# In logits, so that they carry from one encoder to another.
MARGIN, FACE_WORTH, PORTRAIT_WORTH, ANIMAL_LEAD, GROUP_LEAD = 2.0, 1.0, 4.0, 3.0, 3.0
# A face this share of the picture's width makes a portrait. A smaller one may be on a poster, or a false find.
PORTRAIT = 0.3


def is_unclear(logits: NDArray[np.floating], faces: Sequence[float]) -> bool:
    """`logits` are the picture's fit to TEXTS, and `faces` the widths of its faces, largest first."""
    person, other, (animal, group) = logits[: len(PERSON)].max(), logits[len(PERSON) : -2], logits[-2:]
    equals = sum(width > 0.7 * faces[0] for width in faces)
    # The face finder sees faces in patterns too, so the encoder must agree that this is a group.
    crowd = group - person > {0: GROUP_LEAD, 1: 2 * GROUP_LEAD, 2: -1}.get(equals, -GROUP_LEAD)
    margin = person - (0.7 * other.mean() + 0.3 * other.max())
    if faces:
        margin += PORTRAIT_WORTH if faces[0] > PORTRAIT else FACE_WORTH
    return bool(crowd or animal - person > ANIMAL_LEAD or margin < MARGIN)
