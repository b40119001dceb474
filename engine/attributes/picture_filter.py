"""The filter: is there one person here whose presentation can be read?

It weighs how well "a man" or "a woman", in whichever style fits best, does against things that are
not a visible person. It never looks at the gap between the two, which would drop androgynous faces.
"""

from typing import Literal

from ..core.schema import Reason
from ..stats.face_boxes import count_peers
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
TEXTS = (*PERSON, *SEVERAL, *ANIMAL, *FACELESS, *SURROUNDINGS)
# A face this share of the picture's longer side makes a portrait.
PORTRAIT = 0.3


def _rival(seen: PictureContext) -> float:
    return float(0.7 * seen.logits((*FACELESS, *SURROUNDINGS)).mean() + 0.3 * seen.logits(FACELESS).max())


def _worth(seen: PictureContext, has_finder: bool) -> float:
    margins, faces = seen.reader.filter, seen.reading.faces
    if not faces:
        return -margins.no_face_cost if has_finder else 0.0
    return margins.portrait_worth if faces[0].box.size > PORTRAIT else margins.face_worth


def shown(seen: PictureContext, has_finder: bool) -> Shown:
    margins, peers = seen.reader.filter, count_peers(seen.reading.faces)
    person, several = seen.logits(PERSON).max(), seen.logits(SEVERAL).max()
    is_group = peers > 1 or several - person > (margins.several_with_a_peer if peers else margins.several)
    best = max(person, several) if is_group else person
    margin = best - _rival(seen) + _worth(seen, has_finder)
    if margin < margins.person or seen.logits(ANIMAL).max() - best > margins.animal:
        return "no one"
    return "several people" if is_group else "one person"


def is_a_person(close_up: PictureContext) -> bool:
    """Whether the reader agrees with the face finder about a face."""
    margins, person = close_up.reader.filter, close_up.logits(PERSON).max()
    is_animal = close_up.logits(ANIMAL).max() - person > margins.animal
    return bool(person - _rival(close_up) >= margins.close_up and not is_animal)


def reason_to_exclude(unclear: bool, blank: bool, keep: bool) -> Reason | None:
    if keep:
        return None
    if blank:
        return "blank"
    return "unclear" if unclear else None
