"""The gate: is there one person here whose presentation can be read?

It weighs how well "a man" or "a woman", whichever is better, fits against things that are not a
visible person. It never looks at the gap between the two, which would drop androgynous faces.
"""

from ..core.schema import Reason
from ..models.readings import Extra
from .base import Seen

EXTRAS: tuple[Extra, ...] = ("face",)
PERSON = ("a photo of a woman", "a photo of a man")
OTHER = (
    "a close-up of hands", "a person seen from behind", "a torso with no face visible", "a silhouette",
    "a faceless icon", "an object, with no people", "a photo with no people in it", "a sign with lettering",
    "a logo", "a diagram", "a computer screen", "an empty room", "a landscape", "a plant", "an animal",
    "an abstract painting", "food", "a vehicle",
)  # fmt: skip
ANIMAL = "a photo of an animal"
GROUP = "a photo of a group of people"
TEXTS = (*PERSON, *OTHER, ANIMAL, GROUP)
# In logits.
MARGIN = 2.0
FACE_WORTH = 1.0
PORTRAIT_WORTH = 4.0
ANIMAL_LEAD = 3.0
# By how much "a group" must beat one person, for each number of main faces. The face finder sees
# faces in patterns too, so the encoder must agree.
GROUP_LEADS = {0: 3.0, 1: 6.0, 2: -1.0}
CROWD_LEAD = -3.0
# A face this share of the picture's width makes a portrait. A smaller one may be on a poster, or a false find.
PORTRAIT = 0.3
# A face this share of the largest one's width is a main face too.
MAIN_FACE = 0.7


def is_unclear(seen: Seen) -> bool:
    faces = seen.reading.faces.widths
    person = seen.logits(PERSON).max()
    other = seen.logits(OTHER)
    animal, group = seen.logits((ANIMAL, GROUP))
    main_faces = sum(width > MAIN_FACE * faces[0] for width in faces)
    is_group = group - person > GROUP_LEADS.get(main_faces, CROWD_LEAD)
    margin = person - (0.7 * other.mean() + 0.3 * other.max())
    if faces:
        margin += PORTRAIT_WORTH if faces[0] > PORTRAIT else FACE_WORTH
    return bool(is_group or animal - person > ANIMAL_LEAD or margin < MARGIN)


def reason_to_exclude(unclear: bool, blank: bool, keep: bool) -> Reason | None:
    if keep:
        return None
    if blank:
        return "blank"
    return "unclear" if unclear else None
