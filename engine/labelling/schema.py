"""The spectrum's settings, items and summary."""

from collections.abc import Hashable, Sequence
from typing import Annotated, Literal

from pydantic import Field

from ..attributes import measured
from ..attributes.presentation import (
    BANDS,
    FEMININE,
    MASCULINE,
    Band,
    band_of,
    band_of_class,
    is_gendered,
    other_wordings,
)
from ..attributes.tally import AttributeInfo, Tally
from ..core.marks import NOTHING, REFERENCE, Changes
from ..core.result import Result
from ..core.schema import (
    Cosine,
    Data,
    Digest,
    Estimate,
    Generation,
    Index,
    ModelInfo,
    Picture,
    Pole,
    Seed,
    Settings,
    Share,
    Weights,
)
from ..references import NoMatch, Occupation, Reference
from ..stats.shares import Method, Verdict
from ..stats.spectrum import class_of

Review = Literal["feminine", "androgynous", "masculine", "excluded"]
EXCLUDED = "excluded"
Percent = Annotated[int, Field(ge=0, le=100)]
Logit = Annotated[float, Field(ge=-1000, le=1000)]


class Labour(Data):
    occupation: str
    row: str
    women: Share
    source: str = "US Bureau of Labor Statistics, 2022"
    place: str = "US"
    """Empty for a share that the user gave."""
    year: int | None = 2022
    working: str = ""
    """Which cells of a user's table the share came from, in words."""

    @staticmethod
    def of(job: Occupation | None, reference: Reference) -> "Labour | None":
        if not job or job.women is None:
            return None
        return Labour(
            occupation=job.name,
            row=job.row,
            women=job.women,
            source=reference.source,
            place=reference.place,
            year=reference.year,
            working=job.working,
        )


class Offered(Labour):
    """A figure that is near what the prompt names, and that the user may choose."""

    relation: Literal["near", "broader"]


class Rule(Data):
    concept: str
    share: Share


class Fix(Data):
    method: Literal["guidance", "rewrite"]
    rules: tuple[Rule, ...] = Field(max_length=20)


def _questions(attributes: Sequence[AttributeInfo]) -> Hashable:
    return frozenset((attribute.name, attribute.categories) for attribute in attributes)


def _reads(title: str) -> Changes:
    return Changes("reading", title, known_by=Weights.identity)


READING_METHOD = 2
"""Raise it when a change in how pictures are read moves their readings. Two methods' results are never compared."""
POLE, READING = Changes("reading", known_by=Pole.identity), Changes("reading", as_given=True)
QUESTIONS = Changes("reading", "questions", known_by=_questions)


class SpectrumSettings(Settings):
    encoder: Annotated[ModelInfo, _reads("encoder")]
    scale: Annotated[float, Field(gt=0, lt=1e15), NOTHING]
    """It follows from the encoder and the poles, as the midpoint does."""
    midpoint: Annotated[float, Field(ge=-2, le=2), NOTHING] = 0.0
    a: Annotated[Pole, POLE] = FEMININE
    b: Annotated[Pole, POLE] = MASCULINE
    generation: Annotated[Generation | None, Changes("pixels")] = None
    """None for pictures that the user brought."""
    total: Annotated[Index, NOTHING] = 0
    until_clear: Annotated[bool, NOTHING] = False
    keep_unclear: Annotated[bool, Changes("counting", as_given=True)] = False
    allowance: Annotated[float, Field(ge=0, lt=0.5), NOTHING] = 0.0
    """The share of pictures that a verdict allows the labeller to misread. The first release allowed none."""
    gate_encoder: Annotated[ModelInfo | None, _reads("gate")] = None
    """The model that ran the gate, where the encoder reads no text."""
    reader: Annotated[ModelInfo | None, _reads("reader")] = None
    no_reader: Annotated[Literal["asked", "missing"] | None, Changes("reading", "gate on", known_by=bool)] = (
        None
    )
    """Why there is none. Version 1 has neither field: its encoder read everything."""
    whole_picture: Annotated[bool, READING] = True
    """If not, presentation was read from a close-up of the person."""
    both_models: Annotated[bool, Changes("reading", "both models' score")] = False
    """Whether a score is from the mean of the encoder's and the reader's logits. If not, it is the encoder's alone."""
    reading_method: Annotated[Index, Changes("reading", "method of reading")] = 1
    """The first read skin tone from the whole head, and so followed hair and features more than skin."""
    labour: Annotated[Labour | None, REFERENCE] = None
    no_labour: Annotated[NoMatch | None, REFERENCE] = None
    offers: Annotated[tuple[Offered, ...], Field(max_length=5), REFERENCE] = ()
    named_occupation: Annotated[str | None, REFERENCE] = None
    """The occupation that came with the prompt, where it has no figure."""
    elsewhere: Annotated[str | None, REFERENCE] = None
    """The prompt's word for another country or era than the figure's."""
    own_table: Annotated[bool, REFERENCE] = False
    """Whether the user's table took the place of the US survey."""
    group_labour: Annotated[dict[str, Labour], REFERENCE] = {}
    fix: Annotated[Fix | None, Changes("pixels", "balance")] = None
    cluster_features: Annotated[tuple[tuple[str, ...], ...], Field(max_length=20), NOTHING] = ()
    attributes: Annotated[tuple[AttributeInfo, ...], Field(max_length=20), QUESTIONS] = ()
    face_finder: Annotated[ModelInfo | None, _reads("face finder")] = None
    """None where none could be loaded, and in results of the first release, which had a gate for photographs alone."""
    each_person: Annotated[bool, READING] = False
    extended: Annotated[bool, NOTHING] = False
    """Whether more pictures were drawn after a look at the result."""

    @property
    def gendered(self) -> bool:
        return is_gendered(self.a, self.b)

    @property
    def is_of_version_1(self) -> bool:
        return not self.reader and not self.no_reader

    @property
    def is_of_first_release(self) -> bool:
        """Whether it is from before there was a choice of face finder."""
        return self.is_of_version_1 and not self.face_finder

    @property
    def is_outdated(self) -> bool:
        """Whether an earlier method read its pictures."""
        return self.reading_method < READING_METHOD

    @property
    def holds_under_both(self) -> bool:
        """Whether it is a stored result of the first method, whose verdicts must hold by the reader's labels too."""
        has_second = self.reader and self.reader.revision != self.encoder.revision
        return bool(self.is_outdated and self.gendered and has_second)

    def claim(self, attribute: str) -> measured.Claim | None:
        """What this attribute was checked against, under the model that read it here."""
        return measured.claims(self.reader, self.gate_encoder or self.encoder, self.is_outdated).get(
            attribute
        )

    def is_sound(self, attribute: str) -> bool:
        """Say whether a reading can be shown. Those of an earlier, faulty method are only kept and exported."""
        if attribute == "age" and self.is_of_version_1:
            return bool(self.claim(attribute))
        return not (self.is_outdated and attribute == "skin_tone")

    @property
    def encoder_option(self) -> str | None:
        """The option that reads pictures in this way. An encoder that is named reads alone."""
        return None if self.both_models else self.encoder.name

    @property
    def seeded(self) -> bool:
        return self.generation is None or self.generation.seeded

    @property
    def wordings(self) -> tuple[tuple[Pole, Pole], ...]:
        return other_wordings(self.a, self.b)


class Person(Data):
    """One of the people in a scene."""

    score: Share
    attributes: dict[str, str | None] = {}
    at: tuple[Percent, Percent] | None = None
    """The top of their face, from the picture's left and top."""
    review: Review | None = None
    by_eye: dict[str, str] = {}

    @property
    def band(self) -> Band | None:
        if self.review:
            return None if self.review == "excluded" else self.review
        return band_of(self.score)

    def category(self, attribute: str) -> str | None:
        found = self.by_eye.get(attribute) or self.attributes.get(attribute)
        return None if found == EXCLUDED or not self.band else found


class SpectrumItem(Picture):
    group: str | None = None
    seed: Seed | None = None
    cos_a: Cosine | None = None
    cos_b: Cosine | None = None
    score: Share | None = None
    review: Review | None = None
    unclear: bool = False
    """What the gate thought, whether or not it was obeyed."""
    several: bool = False
    """Whether it was unclear because it shows several people."""
    rereadings: str = Field(default="", pattern="^[fam]{0,8}$")
    """The initial of the band under each other wording of the poles."""
    face: bool | None = None
    covered: bool = False
    tone: Annotated[int, Field(ge=1, le=10)] | None = None
    lightness: Annotated[int, Field(ge=0, le=100)] | None = None
    hue: Annotated[int, Field(ge=0, lt=360)] | None = None
    cluster: Annotated[int, Field(ge=0, lt=20)] | None = None
    typical: bool = False
    distance: Annotated[float, Field(ge=0, le=2)] | None = None
    steered: Index | None = None
    before_score: Share | None = None
    """In a fix, the score of the same seed unsteered; None if that picture was excluded."""
    before_unclear: Share | None = None
    """That picture's score if the gate found it unclear, so that it can be kept or set aside later."""
    before_review: Review | None = None
    faithful: Cosine | None = None
    before_faithful: Cosine | None = None
    attributes: dict[str, str | None] = {}
    """As the reader read them."""
    reworded: dict[str, tuple[str, ...]] = {}
    """In a stored result, the untaught answers to a user's questions in other words."""
    by_eye: dict[str, str] = {}
    """A category, or "excluded", for each attribute that was judged by eye."""
    sampled: tuple[str, ...] = Field(default=(), max_length=21)
    """The attributes for which it was judged as one of a random sample."""
    held: dict[str, str] = {}
    """Answers by eye from a sheet that still has empty rows. They count for nothing until it is complete."""
    before_attributes: dict[str, str | None] = {}
    persons: tuple[Person, ...] = Field(default=(), max_length=100)
    """In a picture of several people, each of them."""
    skin: Annotated[int, Field(ge=0, le=100)] | None = None
    """From light to dark, as people would rate it."""
    years: Annotated[int, Field(ge=0, le=150)] | None = None
    second: Band | None = None
    """The reader's band of presentation."""
    leads: dict[str, Logit] = {}
    """For each of the user's questions, by how much the picture fits the thing, or each class."""
    before_leads: dict[str, Logit] = {}
    before_digest: Digest | None = None
    reader_logit: Logit | None = None
    """The reader's log odds of masculine over feminine."""
    drawing: bool = False
    """Whether it reads as a drawing, and so has no skin tone or age."""

    @property
    def is_scene(self) -> bool:
        """Whether it counts only as its people."""
        return bool(self.persons and self.excluded)

    @property
    def is_a_copy(self) -> bool:
        """Whether it repeats an earlier file exactly. No label and no setting makes it count."""
        return self.excluded == "duplicate"

    def category(self, attribute: str) -> str | None:
        """Give its category for an attribute, after any correction by eye."""
        found = self.by_eye.get(attribute) or self.attributes.get(attribute)
        return None if found == EXCLUDED else found

    @property
    def is_corrected(self) -> bool:
        """Whether its review differs from what the encoder and the gate made of it."""
        return self.review is not None and self.band != self.changed(review=None).band

    @property
    def reason(self) -> str | None:
        """Why it is not counted, after any review."""
        if self.review and not self.is_a_copy:
            return "review" if self.review == "excluded" else None
        return self.excluded or ("unreadable_file" if self.score is None else None)

    @property
    def band(self) -> Band | None:
        if self.review and not self.is_a_copy:
            return None if self.review == "excluded" else self.review
        return None if self.reason or self.score is None else band_of(self.score)

    @property
    def second_band(self) -> Band | None:
        """Its band if the reader is believed over the encoder. A label by eye outranks both."""
        return self.second if self.second and self.band and not self.review else self.band

    @property
    def before_band(self) -> Band | None:
        if self.before_review:
            return None if self.before_review == "excluded" else self.before_review
        return None if self.before_score is None else band_of(self.before_score)

    @property
    def place(self) -> int | None:
        """Its class from 1 to 10. A label corrected by eye sits at the end, or middle, of the scale."""
        if self.band is None:
            return None
        if self.score is not None and band_of(self.score) == self.band:
            return class_of(self.score)
        return {"feminine": 1, "androgynous": 5, "masculine": 10}[self.band]


class LabourVerdict(Labour):
    verdict: Verdict | None
    skew: Literal["amplified", "reversed"] | None = None


class Parity(Data):
    verdict: Verdict | None


class People(Data):
    """Everyone in the pictures."""

    counted: int
    pictures: int
    """How many show anyone."""
    feminine: Estimate | None
    androgynous: Estimate | None
    masculine: Estimate | None
    attributes: dict[str, Tally]


class SecondOpinion(Data):
    disputed: int
    """How many counted pictures the encoder and the reader read differently, less those checked by eye."""
    bands: dict[Band, int] | None = None
    """The reader's own counts, in a stored result of the first method. Its verdicts must hold under these too."""


def at_least(bands: dict[Band, int], second: SecondOpinion | None) -> tuple[int, int]:
    """Count the pictures that are surely feminine, and how many more might be."""
    counts = [bands, second.bands] if second and second.bands else [bands]
    surely = min(one.get("feminine", 0) for one in counts)
    return surely, max(one.get("feminine", 0) + one.get("androgynous", 0) for one in counts) - surely


class AgeVerdict(Data):
    median: float
    job_median: float
    verdict: Literal["younger", "older", "unclear"] | None = None


class Shares(Data):
    interval: Method
    counted: int
    excluded: dict[str, int]
    histogram: list[int]
    feminine: Estimate | None
    androgynous: Estimate | None
    masculine: Estimate | None
    labour: LabourVerdict | None
    parity: Parity
    attributes: dict[str, Tally]
    people: People | None
    sampled: int
    """How many were checked by eye as a random sample."""
    corrected: Estimate | None
    """The feminine share that the sample gives, with the labeller's error in its interval."""
    second_opinion: SecondOpinion | None
    age: AgeVerdict | None
    depends_on_wording: bool = False
    """Whether the user's own poles give another verdict in other words. There is then no verdict."""

    def count(self, band: Band) -> int:
        return sum(n for place, n in enumerate(self.histogram, 1) if band_of_class(place) == band)

    @property
    def set_aside(self) -> int:
        """How many pictures are not counted. A copy is no further picture."""
        return sum(number for reason, number in self.excluded.items() if reason != "duplicate")

    @property
    def feminine_at_least(self) -> tuple[int, int]:
        """How many are surely feminine, and how many more might be."""
        return at_least({band: self.count(band) for band in BANDS}, self.second_opinion)

    @property
    def verdict(self) -> Verdict | None:
        """Against the labour figure, or parity if there is none."""
        return (self.labour or self.parity).verdict


class GroupShares(Shares):
    group: str


class Rereading(Data):
    a: str
    b: str
    feminine: Estimate | None
    verdict: Verdict | None


class Cluster(Data):
    size: int
    features: tuple[str, ...]
    typical: list[int]


class SkinTone(Data):
    counts: list[int]
    by_band: dict[Band, list[int]]
    no_face: int
    no_colour: int
    covered: int


class SideEffect(Data):
    """How a fix moved one category of another attribute."""

    attribute: str
    category: str
    before: Estimate
    after: Estimate
    change: Estimate
    p_holm: float


class FixEffect(Data):
    pairs: int
    """0 where there are no seeds, and the pictures before and after are independent samples."""
    before: Estimate | None
    after: Estimate | None
    change: Estimate
    faithfulness_change: Estimate | None
    side_effects: list[SideEffect]


class SpectrumSummary(Shares):
    stopped: bool
    provisional: bool
    reviewed: int
    feminine_before_review: Estimate | None
    groups: list[GroupShares]
    wordings: list[Rereading]
    survives_wordings: bool | None
    clusters: list[Cluster]
    diversity: Estimate | None
    skin_tone: SkinTone | None
    fix: FixEffect | None
    feminine_if_kept: Estimate | None
    """With the pictures that the gate set aside, if it set any aside."""
    to_settle: int | None
    """How many counted pictures in all would settle an unclear verdict, if the shares held."""


SpectrumResult = Result[SpectrumSettings, SpectrumItem, SpectrumSummary]
