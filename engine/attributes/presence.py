"""Whether a thing is there.

Two rival texts force a choice, and encoders ignore "not". So a person with the thing is held
against the bare person.
"""

import re

from .base import PictureContext

PERSON = "a photo of a person"


def with_thing(thing: str) -> str:
    """A phrase such as "wearing a hat" or "in a wheelchair" brings its own link to the person."""
    is_linked = re.match(r"(\w{3,}ing|in|on|at|with|without|who)\b", thing, re.IGNORECASE)
    return f"{PERSON} {thing}" if is_linked else f"{PERSON} with {thing}"


def lead(seen: PictureContext, thing: str) -> float:
    """Measure how much better the picture fits a person with the thing than without."""
    present, bare = seen.logits((with_thing(thing), PERSON))
    return float(present - bare)


MASKED, UNMASKED = "a masked face", "a nose and lips"
RAISED, LOWERED = (
    "a person wearing a mask over their nose",
    "a smiling mouth, with a mask lowered to the chin",
)
MASK_TEXTS = (MASKED, UNMASKED, RAISED, LOWERED)


def is_masked(seen: PictureContext) -> bool:
    """Say whether a mask covers the subject's nose and mouth. One under the chin is mostly outside the inner face."""
    if not (face := seen.inner_face or seen.face):
        return False
    masked, unmasked, raised, lowered = face.logits(MASK_TEXTS)
    return bool(masked - unmasked > seen.reader.mask_margin and raised > lowered)
