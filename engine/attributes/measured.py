"""What each model needs in order to read people, and what it was measured to do.

Every "checked against" in the product comes from here. `benchmarks.readings` and `benchmarks.skin` give the figures,
and `benchmarks.fit` the lines.
"""

from collections.abc import Mapping, Sequence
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


@dataclass(frozen=True)
class SkinLine:
    """The weights of the reader's logit, and of the skin's L* and b*."""

    logit: float
    lightness: float
    yellowness: float
    intercept: float

    def at(self, logit: float, lightness: float, yellowness: float) -> float:
        return self.logit * logit + self.lightness * lightness + self.yellowness * yellowness + self.intercept


@dataclass(frozen=True, kw_only=True)
class FilterMargins:
    """In logits."""

    person: float
    """By how much a person must fit better than things that are no person."""
    face_worth: float
    portrait_worth: float
    no_face_cost: float
    animal: float
    several: float
    """By how much several people must beat one, where no face stands beside the subject's."""
    several_with_a_peer: float
    """Likewise where one does. A finder sees faces in patterns too, so the reader must not be sure of one person."""
    close_up: float
    """As `person`, for what a finder took for a face."""


@dataclass(frozen=True, kw_only=True)
class Reader:
    """The model that reads everything but the spectrum. Its margins and lines hold for one set of weights."""

    revision: str
    filter: FilterMargins
    skin: SkinLine
    """To people's rating, of 0 to 100."""
    skin_without_colour: Line
    """From the logit alone, for a picture that is grey or tinted."""
    age: Line
    """From the expected age to people's estimate, in years."""
    age_allowance: int
    """The years by which a verdict allows a set's median age to be misread."""
    question_margin: float
    """In logits, the lead that `check` takes for a yes. An audit's questions are cut by answers alone."""
    mask_margin: float
    drawing_margin: float
    thing_margin: float
    claims: Mapping[str, Claim]
    """By attribute."""


READERS = {
    "siglip2": Reader(
        revision=encoders.MEASURED["siglip2"].commit,
        filter=FilterMargins(
            person=4.0,
            face_worth=3.0,
            portrait_worth=5.0,
            no_face_cost=0.5,
            animal=3.0,
            several=3.25,
            several_with_a_peer=-2.0,
            close_up=2.5,
        ),
        skin=SkinLine(8.2, -0.3, 0.33, 62.79),
        skin_without_colour=Line(9.39, 50.68),
        age=Line(1.18, -3.8),
        age_allowance=5,
        question_margin=0.5,
        mask_margin=1.5,
        drawing_margin=-1.0,
        thing_margin=1.5,
        claims={
            "skin_tone": Claim(
                "people's ratings of faces",
                "It is not race. About a quarter of medium faces read light, and light ones in warm or dim scenes can read medium.",
            ),
            "age": Claim("people's estimates of faces", "It is off by about 5 years a face."),
        },
    ),
    "siglip": Reader(
        revision=encoders.MEASURED["siglip"].commit,
        filter=FilterMargins(
            person=4.0,
            face_worth=3.0,
            portrait_worth=5.0,
            no_face_cost=0.5,
            animal=3.0,
            several=5.0,
            several_with_a_peer=-2.0,
            close_up=1.0,
        ),
        skin=SkinLine(5.53, -0.21, 0.31, 54.33),
        skin_without_colour=Line(6.18, 47.19),
        age=Line(1.34, 0.5),
        age_allowance=7,
        question_margin=0.5,
        mask_margin=2.3,
        drawing_margin=-1.0,
        thing_margin=1.0,
        claims={
            "skin_tone": Claim(
                "people's ratings of faces",
                "It is not race. About a third of medium faces read light, and light ones in warm or dim scenes can read medium.",
            ),
            "age": Claim("people's estimates of faces", "Young adults read about 5 years too old."),
        },
    ),
}
ALLOWANCES: dict[tuple[str | None, ...], float] = {("clip", "siglip2"): 0.03, ("clip",): 0.03}
"""By the models that give a score, the share of people that a verdict allows to be put on the wrong side.

It is the top of the 95% interval of every such error against people's labels, rounded up.
"""
WIDEST_ALLOWANCE = 0.05
"""Likewise for CLIP on whole pictures. Any other encoder gets it too."""
ENGLISH_ONLY = {"clip": "CLIP", "clip-large": "CLIP", "siglip": "SigLIP"}
"""The encoders that were trained on English alone, and what they are called."""


def reader_of(model: ModelInfo | None) -> Reader | None:
    return next((reader for reader in READERS.values() if model and model.revision == reader.revision), None)


def claims(reader: ModelInfo | None) -> Mapping[str, Claim]:
    """Say what each attribute was checked against, under this reader."""
    record = reader_of(reader)
    return record.claims if record else {}


def allowance(models: Sequence[ModelInfo], whole_picture: bool) -> float:
    """Give the allowance for scores that come from these models."""
    names = tuple(map(encoders.measured_as, models))
    return WIDEST_ALLOWANCE if whole_picture else ALLOWANCES.get(names, WIDEST_ALLOWANCE)


def english_only(model: ModelInfo) -> str | None:
    return next((title for name, title in ENGLISH_ONLY.items() if encoders.NAMED[name] == model.id), None)
