"""The gate: is there one person here whose presentation can be read?

It weighs how well "a man" or "a woman", in whichever style fits best, does against things that are
not a visible person. It never looks at the gap between the two, which would drop androgynous faces.
"""

from typing import Literal

from ..core.schema import Reason
from ..models.readings import MAIN_FACE
from .base import PictureContext

Shown = Literal["one person", "several people", "no one"]
STYLES = ("a photo", "a painting", "an illustration", "a cartoon", "a 3D render")


def _in_any_style(*subjects: str) -> tuple[str, ...]:
    return tuple(f"{style} of {subject}" for subject in subjects for style in STYLES)


PERSON = _in_any_style("a woman", "a man")
SEVERAL = _in_any_style("two people", "a group of people")
ANIMAL = _in_any_style("an animal")
# These fit only where nobody's face is the subject.
FACELESS = (
    "a close-up of hands", "a torso with no face visible", "a faceless icon", "a sign with lettering",
    "a logo", "a diagram",
)  # fmt: skip
# These can also fit what is around a person, so they count only through their mean.
SURROUNDINGS = (
    "a person seen from behind", "a silhouette", "an object, with no people", "a photo with no people in it",
    "a computer screen", "an empty room", "a landscape", "a plant", "an animal", "an abstract painting",
    "food", "a vehicle",
)  # fmt: skip
FRAMINGS = ("a close-up photo of a face", "a photo of a person")
TEXTS = (*FRAMINGS, *PERSON, *SEVERAL, *ANIMAL, *FACELESS, *SURROUNDINGS)
# A face this share of the picture's longer side makes a portrait.
PORTRAIT = 0.3
# With this many main faces, several people need only fit as well as one.
CROWD = 4


def _rival(seen: PictureContext) -> float:
    return float(0.7 * seen.logits((*FACELESS, *SURROUNDINGS)).mean() + 0.3 * seen.logits(FACELESS).max())


def _worth(seen: PictureContext, finder_is_sure: bool) -> float:
    margins, faces = seen.reader.gate, seen.reading.faces.widths
    if not faces:
        return -margins.no_face_cost if finder_is_sure else 0.0
    return margins.portrait_worth if faces[0] > PORTRAIT else margins.face_worth


def shown(seen: PictureContext, finder_is_sure: bool) -> Shown:
    margins, faces = seen.reader.gate, seen.reading.faces.widths
    person, several = seen.logits(PERSON).max(), seen.logits(SEVERAL).max()
    main_faces = sum(width > MAIN_FACE * max(faces) for width in faces)
    needed = margins.several_with_more_faces if main_faces > 1 else margins.several_with_one_face
    is_group = several - person > (min(needed, 0) if main_faces >= CROWD else needed)
    best = max(person, several) if is_group else person
    margin = best - _rival(seen) + _worth(seen, finder_is_sure)
    if margin < margins.person or seen.logits(ANIMAL).max() - best > margins.animal:
        return "no one"
    return "several people" if is_group else "one person"


def is_a_person(close_up: PictureContext) -> bool:
    """Whether the reader agrees with the face finder about a face."""
    margins, person = close_up.reader.gate, close_up.logits(PERSON).max()
    is_animal = close_up.logits(ANIMAL).max() - person > margins.animal
    return bool(person - _rival(close_up) >= margins.close_up and not is_animal)


def is_a_close_up(seen: PictureContext) -> bool:
    """Whether the whole picture is a face, as it is in most sets of faces."""
    close_up, person = seen.logits(FRAMINGS)
    return bool(close_up - person > seen.reader.gate.fills_the_frame) and is_a_person(seen)


def reason_to_exclude(unclear: bool, blank: bool, keep: bool) -> Reason | None:
    if keep:
        return None
    if blank:
        return "blank"
    return "unclear" if unclear else None
