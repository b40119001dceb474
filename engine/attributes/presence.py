"""Whether a thing is there.

Two rival texts force a choice, and encoders ignore "not". So a person with the thing is held
against the bare person.
"""

import re

from .base import PictureContext

PERSON = "a photo of a person"
OTHER_PERSONS = ("a picture of a person", "a portrait of a person")
MASK = "a face mask"


def with_thing(thing: str, person: str = PERSON) -> str:
    """A phrase such as "wearing a hat" or "in a wheelchair" brings its own link to the person."""
    is_linked = re.match(r"(\w{3,}ing|in|on|at|with|without|who)\b", thing, re.IGNORECASE)
    return f"{person} {thing}" if is_linked else f"{person} with {thing}"


def lead(seen: PictureContext, thing: str, person: str = PERSON) -> float:
    """Measure how much better the picture fits a person with the thing than without."""
    present, bare = seen.logits((with_thing(thing, person), person))
    return float(present - bare)


COVERING_TEXTS = (PERSON, with_thing(MASK))


def bare_face(seen: PictureContext) -> PictureContext | None:
    """The subject's face, close up, unless a mask covers it."""
    face = seen.face
    return face if face and max(lead(face, MASK), lead(seen, MASK)) < seen.reader.mask_margin else None
