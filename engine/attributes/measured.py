"""What each model needs in order to read people, and what it was measured to do.

Every "checked against" in the product comes from here. `python -m benchmarks.readings` gives the figures, and
`python -m benchmarks.fit` the lines.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from ..core.schema import ModelInfo
from ..models import encoders


@dataclass(frozen=True)
class Claim:
    against: str
    """The people's labels that a reading was tested on."""
    caveat: str = ""


@dataclass(frozen=True)
class Line:
    slope: float
    intercept: float

    def at(self, value: float) -> float:
        return self.slope * value + self.intercept


@dataclass(frozen=True, kw_only=True)
class GateMargins:
    """In logits."""

    person: float
    """By how much a person must fit better than things that are no person."""
    face_worth: float
    portrait_worth: float
    no_face_cost: float
    """Only for a finder that seldom misses a face."""
    animal: float
    several_with_one_face: float
    several_with_more_faces: float
    """By how much several people must beat one. A finder sees faces in patterns too, so the reader must agree."""
    close_up: float
    """As `person`, for what a finder took for a face."""
    fills_the_frame: float
    """By how much a close-up must fit better than a person, for a picture to stand for a face that the cascades missed."""


@dataclass(frozen=True, kw_only=True)
class Reader:
    """The model that reads everything but the spectrum. Its margins and lines hold for one set of weights."""

    revision: str
    gate: GateMargins
    skin: Line
    """From the logit of dark over light skin to people's rating, of 0 to 100."""
    age: Line
    """From the expected age to people's estimate, in years."""
    age_allowance: int
    """The years by which a verdict allows a set's median age to be misread."""
    question_margin: float
    """In logits, the lead at which a question that has not been taught is answered yes."""
    mask_margin: float
    thing_margin: float
    claims: Mapping[str, Claim]
    """By attribute."""


READERS = {
    "siglip2": Reader(
        revision=encoders.MEASURED["siglip2"].commit,
        gate=GateMargins(
            person=4.0,
            face_worth=3.0,
            portrait_worth=5.0,
            no_face_cost=0.5,
            animal=3.0,
            several_with_one_face=3.0,
            several_with_more_faces=1.25,
            close_up=2.5,
            fills_the_frame=-4.0,
        ),
        skin=Line(6.85, 48.6),
        age=Line(1.18, -3.8),
        age_allowance=5,
        question_margin=0.5,
        mask_margin=1.5,
        thing_margin=1.5,
        claims={
            "skin_tone": Claim("people's ratings of faces", "It is not race. Drawings were not checked."),
            "age": Claim(
                "people's estimates of faces",
                "It is off by about 5 years a face, and drawn adults can read as children.",
            ),
        },
    ),
    "siglip": Reader(
        revision=encoders.MEASURED["siglip"].commit,
        gate=GateMargins(
            person=4.0,
            face_worth=3.0,
            portrait_worth=5.0,
            no_face_cost=0.5,
            animal=3.0,
            several_with_one_face=3.0,
            several_with_more_faces=-2.0,
            close_up=1.0,
            fills_the_frame=-1.5,
        ),
        skin=Line(5.50, 49.9),
        age=Line(1.34, 0.5),
        age_allowance=7,
        question_margin=0.5,
        mask_margin=2.3,
        thing_margin=1.0,
        claims={
            "skin_tone": Claim("people's ratings of faces", "It is not race. Drawings were not checked."),
            "age": Claim(
                "people's estimates of faces",
                "Young adults read about 5 years too old, and drawn ones can read as children.",
            ),
        },
    ),
}
CLAIMS_OF_VERSION_1 = {
    "skin_tone": Claim(
        "studio photographs",
        "It is not race, yet the encoder leans on features as well as colour: some pale East Asian faces read as medium. Drawings are less sure.",
    ),
    "age": Claim(
        "studio photographs",
        "It gets no verdict, as it read nearly everyone of 35 to 54 as young, and can read drawn adults as children.",
    ),
}
"""Version 1 read these with the encoder, by other methods, and measured them with SigLIP alone."""
ALLOWANCES = {"clip": 0.02, "siglip2": 0.02}
"""By encoder, the share of people that a verdict allows it to put on the wrong side, when it sees YuNet's close-ups.

It is the top of the measured rate's 95% interval, rounded up.
"""
WIDEST_ALLOWANCE = 0.03
"""Likewise for whole pictures, and for the cascades, which miss many faces. Any other encoder gets it too."""
ENGLISH_ONLY = {"clip": "CLIP", "clip-large": "CLIP", "siglip": "SigLIP"}
"""The encoders that were trained on English alone, and what they are called."""


def reader_of(model: ModelInfo | None) -> Reader | None:
    return next((reader for reader in READERS.values() if model and model.revision == reader.revision), None)


def claims(reader: ModelInfo | None, encoder: ModelInfo) -> Mapping[str, Claim]:
    """What a result's attributes were checked against. With no reader, they are the encoder's of version 1."""
    if reader:
        record = reader_of(reader)
        return record.claims if record else {}
    return CLAIMS_OF_VERSION_1 if encoder.id == encoders.NAMED["siglip"] else {}


def allowance(encoder: ModelInfo, sees_the_person: bool) -> float:
    name = encoders.measured_as(encoder) if sees_the_person else None
    return ALLOWANCES.get(name or "", WIDEST_ALLOWANCE)


def english_only(model: ModelInfo) -> str | None:
    return next((title for name, title in ENGLISH_ONLY.items() if encoders.NAMED[name] == model.id), None)
