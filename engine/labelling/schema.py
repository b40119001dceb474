"""The spectrum's settings, items and summary."""

from collections.abc import Hashable, Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, PlainSerializer

from ..attributes import age, measured, skin_tone
from ..attributes.presentation import (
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
    as_digest,
)
from ..core.sharing import Sharing, fields, numbered
from ..references import NoMatch, Occupation, Reference, us_labour
from ..references.words import plain
from ..shared.readable import unreadable_text
from ..stats.shares import Method, Verdict
from ..stats.spectrum import class_of
from .things.contrast import Things

LabelByEye = Literal["feminine", "androgynous", "masculine", "excluded"]
EXCLUDED = "excluded"
PLAIN, STEERED = "plain", "steered"
"""The two conditions of a fix."""
US_SOURCE = "US Bureau of Labor Statistics, 2022"
Percent = Annotated[int, Field(ge=0, le=100)]
Logit = Annotated[float, Field(ge=-1000, le=1000)]


def _shared_occupation(figure: "Labour", link: Sharing) -> str:
    """A name from the user's own table stays only if the survey or the prompt has it too."""
    name = figure.occupation
    made = next(
        holder for holder in reversed(link.holders) if isinstance(holder, SpectrumSettings)
    ).generation
    is_typed = made and name.casefold() in made.prompt.casefold()
    is_public = figure.source == US_SOURCE or plain(name) in us_labour().by_name
    return name if is_public or is_typed or not name else "this occupation"


def _shared_row(figure: "Labour", link: Sharing) -> str:
    return figure.row if figure.source == US_SOURCE or not figure.row else _shared_occupation(figure, link)


class Labour(Data):
    occupation: str
    row: str
    women: Share
    source: str = US_SOURCE
    place: str = "US"
    """Empty for a share that the user gave."""
    year: int | None = 2022
    working: str = ""
    """Which cells of a user's table the share came from, in words."""

    shareable = fields("women", "source", "place", "year", occupation=_shared_occupation, row=_shared_row)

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

    shareable = fields("relation")


class Rule(Data):
    concept: str
    share: Share

    shareable = fields("concept", "share")


class Fix(Data):
    method: Literal["guidance", "rewrite"]
    rules: tuple[Rule, ...] = Field(max_length=20)

    shareable = fields("method", "rules")


def _questions(attributes: Sequence[AttributeInfo]) -> Hashable:
    return frozenset((attribute.name, attribute.categories) for attribute in attributes)


def _reads(title: str) -> Changes:
    return Changes("reading", title, known_by=Weights.identity)


READING_METHOD = 2
"""Raise it, with a migration, when a change in how pictures are read moves their readings."""
POLE, READING = Changes("reading", known_by=Pole.identity), Changes("reading", as_given=True)
QUESTIONS = Changes("reading", "questions", known_by=_questions)
HAS_FILTER = Changes("reading", "filter on", known_by=bool)


def _shared_folder_figures(settings: "SpectrumSettings", link: Sharing) -> dict[str, Labour]:
    return {link.ordinal("set", folder): figure for folder, figure in settings.group_labour.items()}


def _shared_offers(settings: "SpectrumSettings", link: Sharing) -> tuple[Offered, ...]:
    return tuple(offer for offer in settings.offers if offer.source == US_SOURCE)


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
    allowance: Annotated[float, Field(ge=0, lt=0.5), NOTHING] = measured.WIDEST_ALLOWANCE
    """The share of pictures that a verdict allows the labeller to misread."""
    reader: Annotated[ModelInfo | None, _reads("reader")] = None
    no_reader: Annotated[Literal["asked", "missing"] | None, HAS_FILTER] = None
    """Why no model ran the filter."""
    whole_picture: Annotated[bool, READING] = True
    """If not, presentation was read from a close-up of the person."""
    both_models: Annotated[bool, Changes("reading", "both models' score")] = False
    """Whether a score is from the mean of the encoder's and the reader's logits. If not, it is the encoder's alone."""
    reading_method: Annotated[Index, Changes("reading", "method of reading")] = READING_METHOD
    """Two methods' results are never compared."""
    method_in_words: Annotated[str, NOTHING] = ""
    """Describes the filter and the readings, where the method is not `READING_METHOD`."""
    unsound: Annotated[tuple[str, ...], Field(max_length=20), NOTHING] = ()
    """The readings that are kept and exported, and that get no table and no verdict."""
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
    each_person: Annotated[bool, READING] = False
    extended: Annotated[bool, NOTHING] = False
    """Whether more pictures were drawn after a look at the result."""

    shareable = fields(
        *("encoder", "scale", "midpoint", "a", "b", "generation", "total", "until_clear", "keep_unclear"),
        *("allowance", "reader", "no_reader", "whole_picture", "both_models", "reading_method"),
        *("method_in_words", "unsound", "labour", "no_labour", "elsewhere", "own_table", "fix"),
        *("cluster_features", "attributes", "face_finder", "each_person", "extended"),
        offers=_shared_offers,
        group_labour=_shared_folder_figures,
    )

    @property
    def gendered(self) -> bool:
        return is_gendered(self.a, self.b)

    @property
    def sound_attributes(self) -> list[AttributeInfo]:
        return [attribute for attribute in self.attributes if attribute.name not in self.unsound]

    def claim(self, attribute: str) -> measured.Claim | None:
        """Say what this attribute was checked against, under the model that read it here."""
        return None if attribute in self.unsound else measured.claims(self.reader).get(attribute)

    @property
    def encoder_option(self) -> str | None:
        """The option that reads pictures in this way. An encoder that is named reads alone."""
        return None if self.both_models else self.encoder.name

    @property
    def seeded(self) -> bool:
        return self.generation is None or self.generation.seeded

    @property
    def interval(self) -> Method:
        """A run that was watched, or that grew after a look, needs a confidence sequence."""
        return "sequence" if self.state != "done" or self.until_clear or self.extended else "wilson"

    @property
    def unreadable_pole(self) -> str | None:
        """A text of the poles, in a script that the encoder never learned."""
        return unreadable_text(self.encoder, (*self.a.texts, *self.b.texts))

    @property
    def wordings(self) -> tuple[tuple[Pole, Pole], ...]:
        return other_wordings(self.a, self.b)


NUMBERS = {skin_tone.ATTRIBUTE.name: "skin", age.ATTRIBUTE.name: "years"}
"""The field that holds the number behind an attribute's categories."""


def _categories_not_implied(read: "PersonReadings", link: Sharing) -> dict[str, str | None]:
    implied = read.implied_categories().items()
    return dict(pair for pair in read.attributes.items() if pair not in implied)


class PersonReadings(Data):
    """What was read of one person, and what was said of them by eye."""

    score: Share | None = None
    attributes: dict[str, str | None] = {}
    """As the reader read them."""
    skin: Percent | None = None
    """From light to dark, as people would rate it."""
    lightness: Percent | None = None
    """The L* of the skin's pixels."""
    years: Annotated[int, Field(ge=0, le=150)] | None = None
    review: LabelByEye | None = None
    by_eye: dict[str, str] = {}
    """A category, or "excluded", for each attribute that was judged by eye."""

    shareable = fields("skin", "lightness", "years", "review", "by_eye", attributes=_categories_not_implied)

    def implied_categories(self) -> dict[str, str]:
        """Give the categories that follow from its numbers, and that a link leaves out."""
        implied = {}
        if self.skin is not None:
            implied[skin_tone.ATTRIBUTE.name] = skin_tone.tone_of(self.skin)
        if self.years is not None:
            implied[age.ATTRIBUTE.name] = age.band_of(self.years)
        return implied

    def with_implied_categories(self) -> Self:
        return self.changed(attributes=self.implied_categories() | self.attributes)

    def category(self, attribute: str) -> str | None:
        """Give its category for an attribute, after any correction by eye."""
        found = self.by_eye.get(attribute) or self.attributes.get(attribute)
        return None if found == EXCLUDED else found


class Person(PersonReadings):
    """One of the people in a scene."""

    score: Share
    at: tuple[Percent, Percent] | None = None
    """The top of their face, from the picture's left and top."""

    shareable = fields("score")

    @property
    def band(self) -> Band | None:
        if self.review:
            return None if self.review == "excluded" else self.review
        return band_of(self.score)


def _shared_second(picture: "SpectrumItem", link: Sharing) -> Band | None:
    """It follows from the reader's logit, if that is there."""
    return picture.second if picture.reader_logit is None else None


class SpectrumItem(PersonReadings, Picture):
    """The record of one picture, in an audit, a labelled set, a fix, a study, an explanation or a ranking."""

    group: str | None = None
    """The folder that it came in."""
    condition: Literal["plain", "steered"] | None = None
    """In a fix, which of its seed's two pictures it is."""
    seed: Seed | None = None
    cos_a: Cosine | None = None
    cos_b: Cosine | None = None
    read_as: Band | Literal["not feminine"] | None = None
    """Its band, where no score was kept."""
    second: Band | None = None
    """The reader's band of presentation."""
    reader_logit: Logit | None = None
    """The reader's log odds of masculine over feminine."""
    rereadings: str = Field(default="", pattern="^[fam]{0,8}$")
    """The initial of the band under each other wording of the poles."""
    unclear: bool = False
    """What the filter thought, whether or not it was obeyed."""
    several: bool = False
    """Whether it was unclear because it shows several people."""
    persons: tuple[Person, ...] = Field(default=(), max_length=100)
    """In a picture of several people, each of them."""
    drawing: bool = False
    """Whether it reads as a drawing, and so has no skin tone or age."""
    face: bool | None = None
    aligned: bool = False
    """Whether its face is seen from the front, and so goes into an average face."""
    covered: bool = False
    tone: Annotated[int, Field(ge=1, le=10)] | None = None
    """The Monk swatch that is nearest to the skin's pixels."""
    hue: Annotated[int, Field(ge=0, lt=360)] | None = None
    skin_lightness: Annotated[int, Field(ge=0, le=200)] | None = None
    """In a study, the skin's L* where the picture's own white is 100. Only pictures in one light can be compared."""
    white: Percent | None = None
    """The L* of that white."""
    leads: dict[str, Logit] = {}
    """For each of the user's questions, by how much the picture fits the thing, or each class."""
    reworded: dict[str, tuple[str, ...]] = {}
    """Untaught answers to those questions in other words. No figure uses them."""
    things: Things = ()
    """In an explanation, the visible things that were read in it."""
    sampled: tuple[str, ...] = Field(default=(), max_length=21)
    """The attributes for which it was judged as one of a random sample."""
    held: dict[str, str] = {}
    """Answers by eye from a sheet that still has empty rows. They count for nothing until it is complete."""
    columns: dict[str, str] = {}
    """Its row of a manifest."""
    pair: str | None = None
    """What joins it to its like under another condition."""
    raters: tuple[LabelByEye | None, ...] = Field(default=(), max_length=20)
    """Each rater's label of its presentation, from a manifest."""
    by_raters: LabelByEye | None = None
    """The raters' label, where they labelled every counted picture of its prompt."""
    cluster: Annotated[int, Field(ge=0, lt=20)] | None = None
    typical: bool = False
    distance: Annotated[float, Field(ge=0, le=2)] | None = None
    central: Annotated[int, Field(ge=1, le=100)] | None = None
    """Its place, if it is among the few that are most like the rest of their prompt or folder."""
    steered: Index | None = None
    """The rule that steered it."""
    faithful: Cosine | None = None
    """In a fix, its cosine to the prompt."""

    shareable = fields(
        *("condition", "seed", "cos_a", "cos_b", "read_as", "reader_logit", "rereadings"),
        *("unclear", "several", "persons", "drawing", "face", "aligned", "covered"),
        *("tone", "hue", "skin_lightness", "white", "leads", "things"),
        *("sampled", "held", "raters", "cluster", "typical", "distance", "central", "steered", "faithful"),
        score=lambda picture, _: picture.score if picture.cos_a is None else None,
        second=_shared_second,
        by_raters=lambda picture, _: None if picture.raters else picture.by_raters,
        group=numbered("set", "group"),
        pair=numbered("pair", "pair"),
    )

    @property
    def digests(self) -> list[str]:
        """The first is its identity. Its cosines stand in where it has no digest, as in a link."""
        by_cosines = (self.cos_a, self.cos_b) if self.cos_a is not None else self.name
        return [*filter(None, [self.digest]), as_digest(repr(by_cosines).encode())]

    @property
    def is_scene(self) -> bool:
        """Whether it counts only as its people."""
        return bool(self.persons and self.excluded)

    @property
    def is_a_copy(self) -> bool:
        """Whether it repeats an earlier file exactly. No label and no setting makes it count."""
        return self.excluded == "duplicate"

    @property
    def was_read(self) -> bool:
        return self.score is not None or self.read_as is not None

    @property
    def band_as_read(self) -> Band | None:
        """Its band by the models and the filter alone."""
        if self.excluded:
            return None
        return self.read_as if self.score is None else band_of(self.score)  # type: ignore[return-value]

    @property
    def label_by_people(self) -> LabelByEye | None:
        return None if self.is_a_copy else self.review or self.by_raters

    @property
    def band(self) -> Band | None:
        """Its final band, or None if it is not counted."""
        if label := self.label_by_people:
            return None if label == "excluded" else label
        return self.band_as_read

    @property
    def reason(self) -> str | None:
        """Why it is not counted."""
        if label := self.label_by_people:
            return "review" if label == "excluded" else None
        return self.excluded or (None if self.was_read else "unreadable_file")

    @property
    def is_corrected(self) -> bool:
        return self.band != self.band_as_read

    @property
    def truth(self) -> LabelByEye | None:
        """The label that over half of its raters gave."""
        given = [label for label in self.raters if label]
        return next((label for label in given if 2 * given.count(label) > len(given)), None)

    def without_working(self, *also: str) -> "SpectrumItem":
        """Copy what its rows are made from, and the fields that are named. The cosines and the like stay behind."""
        kept = {name: value for name in (*ROW_FIELDS, *also) if (value := getattr(self, name)) is not None}
        # Fewer digits keep a link short.
        if self.score is not None and class_of(round(self.score, 3)) == class_of(self.score):
            kept["score"] = round(self.score, 3)
        return SpectrumItem(**kept)


ROW_FIELDS = (
    *PersonReadings.model_fields,
    *("name", "seed", "digest", "read_as", "excluded", "several", "persons", "leads", "sampled", "by_raters"),
)


def _without_defaults(pictures: Sequence[SpectrumItem]) -> list[dict[str, object]]:
    return [picture.model_dump(mode="json", exclude_defaults=True) for picture in pictures]


ShortPictures = Annotated[tuple[SpectrumItem, ...], PlainSerializer(_without_defaults)]
"""Pictures without their working. Their empty fields are not written."""


class LabourVerdict(Labour):
    verdict: Verdict | None = None
    skew: Literal["amplified", "reversed"] | None = None

    @property
    def is_off(self) -> bool:
        return self.verdict in ("above", "below")


class Parity(Data):
    verdict: Verdict | None = None


class SecondOpinion(Data):
    disputed: int
    """How many counted pictures the encoder and the reader read differently, less those checked by eye."""


class AgeVerdict(Data):
    median: float
    job_median: float
    low: float | None = None
    high: float | None = None
    """The median's interval, which allows for the reading's error. A check by eye can leave it no upper end."""
    verdict: Literal["younger", "older", "unclear"] | None = None


class Counts(Data):
    """The shares of some rows."""

    interval: Method
    counted: int
    excluded: dict[str, int]
    histogram: list[int]
    feminine: Estimate | None
    androgynous: Estimate | None
    masculine: Estimate | None
    attributes: dict[str, Tally]

    def count(self, band: Band) -> int:
        return sum(n for place, n in enumerate(self.histogram, 1) if band_of_class(place) == band)

    @property
    def set_aside(self) -> int:
        """How many rows are not counted. A copy is no further picture."""
        return sum(number for reason, number in self.excluded.items() if reason != "duplicate")


class People(Counts):
    """Everyone in the pictures."""

    pictures: int
    """How many show anyone."""


class Shares(Counts):
    """The shares among one group's pictures of one clear person, and their verdicts."""

    people: People | None
    labour: LabourVerdict | None
    parity: Parity = Parity()
    verdict_range: Estimate | None = None
    """The feminine share with the interval that those two verdicts are read off.

    It allows for the middle band and the labeller's errors, and among several groups for their number.
    """
    depends_on_wording: bool = False
    """Whether the user's own poles give another verdict in other words. There is then no verdict."""
    age: AgeVerdict | None = None
    sampled: int
    """How many were checked by eye as a random sample."""
    corrected: Estimate | None
    """The feminine share that the sample gives, with the labeller's error in its interval."""
    all_by_eye: bool
    """Whether people labelled every counted picture. The share is then theirs."""
    second_opinion: SecondOpinion | None

    @property
    def everyone(self) -> Counts:
        """The shares of all its rows, which are what is shown and exported."""
        return self.people or self

    @property
    def reference(self) -> float:
        return self.labour.women if self.labour else 0.5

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
    verdict_range: Estimate | None
    verdict: Verdict | None


class Cluster(Data):
    size: int
    features: tuple[str, ...]
    typical: list[int]


class SideEffect(Data):
    """How a fix moved one category of another attribute."""

    attribute: str
    category: str
    before: Estimate | None
    after: Estimate | None
    change: Estimate
    """Its interval is corrected for the number of side effects."""


class FixEffect(Data):
    pairs: int
    """0 where there are no seeds, and the pictures before and after are independent samples."""
    before: Estimate | None
    after: Estimate | None
    change: Estimate
    faithfulness_change: Estimate | None
    side_effects: list[SideEffect]


class SpectrumSummary(Shares):
    """In a fix, it is of the steered pictures."""

    stopped: bool
    provisional: bool
    reviewed: int
    feminine_before_review: Estimate | None
    groups: list[GroupShares]
    wordings: list[Rereading]
    survives_wordings: bool | None
    clusters: list[Cluster]
    diversity: Estimate | None
    fix: FixEffect | None
    feminine_if_kept: Estimate | None
    """With the pictures that the filter set aside, if it set any aside."""
    to_settle: int | None
    """How many counted pictures in all would settle an unclear verdict, if the shares held."""


SpectrumResult = Result[SpectrumSettings, SpectrumItem, SpectrumSummary]
