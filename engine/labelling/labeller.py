"""Places pictures on a spectrum. Audits, labelled sets and studies all go through it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from .. import attributes
from ..attributes import measured, medium, picture_filter, presentation, questions
from ..attributes.base import Attribute, PictureContext, Poles, Vocabulary
from ..attributes.tally import AttributeInfo
from ..core import marks
from ..core.schema import ModelInfo, Pole
from ..errors import DepictedError
from ..inputs.sets import Entry
from ..models import faces, registry
from ..models.readings import Excluded, Extra, ImageReading, PictureReading
from ..models.runner import Readings, Runner
from ..models.tasks import AnyTask, Texts
from ..references import Reference
from ..settings import VERSION
from ..shared.poles import PoleSource, logit_scale, own_texts, stacked
from ..shared.readable import refuse_unreadable
from ..shared.sources import Source, describe
from ..stats import spectrum
from . import reference_figures
from .reader import choose_reader, need_reader, with_reader
from .request import Labelling
from .schema import Labour, Person, SpectrumItem, SpectrumSettings
from .things import spotter

Item = TypeVar("Item", bound=SpectrumItem)


def texts_of(asked: Sequence[Attribute], reader: ModelInfo) -> Texts:
    """A user's words are never cached for everyone."""
    refuse_unreadable(reader, [words for question in asked for words in questions.own_words(question)])
    return Texts(tuple(dict.fromkeys(text for attribute in asked for text in attribute.texts)), reader)


def vectors_of(task: Texts, readings: Readings) -> dict[str, spectrum.Vectors]:
    return {text: reading.vector for text, reading in zip(task.parts, readings[task], strict=True)}


def with_findings(item: Item, found: Sequence[Attribute], seen: PictureContext) -> Item:
    for attribute in found:
        finding = attribute.read(seen)
        item = item.changed(**finding.fields)
        if attribute.asked:
            unanswered = {attribute.name: None}
            item = item.changed(
                attributes=item.attributes | unanswered, leads={**item.leads, **finding.leads}
            )
        elif not attribute.has_own_fields:
            item = item.changed(attributes=item.attributes | {attribute.name: finding.category})
    return item


def _pole_sources(request: Labelling, runner: Runner) -> tuple[PoleSource, PoleSource]:
    if not request.has_own_poles:
        return (
            PoleSource("A", presentation.FEMININE.texts, built_in=True),
            PoleSource("B", presentation.MASCULINE.texts, built_in=True),
        )
    a = PoleSource.of("A", request.a, request.a_images, runner.limits)
    b = PoleSource.of("B", request.b, request.b_images, runner.limits)
    if bool(a.texts) != bool(b.texts):
        raise DepictedError(
            "One pole is a text and the other is images, which cannot share a scale; use one kind for both."
        )
    a.must_differ_from(b)
    return a, b


class LabellingPlan:
    """The models and texts that a labeller needs. Read its `tasks`, and pictures with its `measure`."""

    def __init__(self, request: Labelling, runner: Runner, only: Collection[str] | None = None) -> None:
        """`only` names the built-in attributes that are wanted besides presentation, if not all are."""
        self.request = request
        self.a, self.b = _pole_sources(request, runner)
        self.reference = reference_figures.reference_of(request, runner.limits)
        self.labour = reference_figures.chosen(request.occupation, self.reference)
        taken = [attribute.name for attribute in attributes.ATTRIBUTES]
        asked = questions.asked(request.has, request.axis, taken, runner.limits)
        self.encoder = registry.choose_encoder(request.encoder)
        self.scale = logit_scale(self.encoder)
        self.a_task = self.a.task(runner.measure([self.encoder]))
        self.b_task = self.b.task(runner.measure([self.encoder]))
        self.choice = choose_reader(request.reader, self.encoder)
        if asked or request.each_person:
            need_reader(self.choice, "A question of your own" if asked else "Reading each person")
        self.reader = None if isinstance(self.choice, str) else self.choice
        self.finder = faces.need("Reading each person") if request.each_person else faces.choose()

        a, b = Pole(texts=self.a.texts), Pole(texts=self.b.texts)
        self.gendered = presentation.is_gendered(a, b)
        self.whole_picture = request.whole_picture or not self.gendered or not self.finder
        built_in = [
            attribute
            for attribute in attributes.ATTRIBUTES
            if attribute is presentation.ATTRIBUTE
            or (self.reader and self.finder and (only is None or attribute.name in only))
        ]
        self.attributes = [*built_in, *asked]
        self.measure = runner.measure(with_reader(self.encoder, self.reader), *self._extras())
        self.asks_reader = self.gendered and len(self.measure.encoders) > 1
        # A named encoder, or the whole picture, is the published method, in which one model reads alone.
        is_default = not (request.encoder or request.whole_picture or self.encoder.instead_of)
        self.both_models = self.asks_reader and is_default
        self.scorers = self.measure.encoders if self.both_models else (self.encoder,)
        self.second_scorer = self.scorers[-1] if self.both_models else None

        self.reworded_poles = [pole for pair in presentation.other_wordings(a, b) for pole in pair]
        wordings = tuple(dict.fromkeys(text for pole in self.reworded_poles for text in pole.texts))
        self.wordings = Texts(wordings, self.encoder, built_in=self.gendered)
        texts = [
            *picture_filter.TEXTS,
            *medium.TEXTS,
            *(presentation.READER_TEXTS if self.asks_reader else ()),
        ]
        texts += [text for attribute in built_in for text in attribute.texts]
        texts += spotter.TEXTS if only is None else ()
        reads_texts = self.measure.encoders[-1]
        self.vocabulary = own_texts(reads_texts, list(dict.fromkeys(texts)) if self.reader else ())
        self.questions = texts_of(asked, reads_texts)
        self.tasks: list[AnyTask] = [self.a_task, self.b_task, self.wordings, self.vocabulary, self.questions]

    def _extras(self) -> list[Extra]:
        if not self.finder or (self.whole_picture and not self.reader):
            return []
        extras: list[Extra] = [self.finder.extra]
        extras += [extra for attribute in self.attributes for extra in attribute.extras if self.reader]
        return [*extras, "each face"] if self.request.each_person else extras

    def has_a_figure_for(self, prompt: str) -> bool:
        if self.request.occupation is not None or not self.gendered:
            return bool(self.gendered and self.labour)
        return bool(Labour.of(self.reference.figure_for(prompt, None).occupation, self.reference))

    def labeller(self, readings: Readings) -> "Labeller":
        a, b = self.a.embedded(self.a_task, readings), self.b.embedded(self.b_task, readings)
        left, right = stacked(a.members), stacked(b.members)
        ends = np.array([spectrum.pole(left), spectrum.pole(right)])
        if np.allclose(ends[0], ends[1], atol=1e-6):
            raise DepictedError("The encoder reads A and B as the same thing; change one of them.")
        scale, midpoint = (self.scale, 0.0) if self.scale else spectrum.calibrate(left, right)
        reworded = vectors_of(self.wordings, readings)
        other_ends = [spectrum.pole([reworded[text] for text in pole.texts]) for pole in self.reworded_poles]
        wordings = np.reshape(other_ends, (-1, 2, ends.shape[1]))
        vectors = vectors_of(self.vocabulary, readings) | vectors_of(self.questions, readings)
        reader = self.reader
        settings = SpectrumSettings(
            **marks.as_given(self.request, SpectrumSettings),
            version=VERSION,
            encoder=self.encoder,
            scale=scale,
            midpoint=midpoint,
            a=a.pole,
            b=b.pole,
            no_occupation=self.request.occupation is not None and not self.labour,
            own_table=reference_figures.is_own_table(self.reference),
            reader=reader.info if reader else None,
            no_reader=self.choice if isinstance(self.choice, str) else None,
            face_finder=self.finder.info if self.finder else None,
            both_models=self.both_models,
            allowance=measured.allowance(self.scorers, self.whole_picture),
            cut_texts=a.cut_texts + b.cut_texts + sum(text.cut for text in readings[self.questions]),
            attributes=tuple(
                AttributeInfo.of(attribute, reader.record if reader else None)
                for attribute in self.attributes
                if not attribute.has_own_fields
            ),
        ).changed(whole_picture=self.whole_picture)
        return Labeller(
            settings=settings.changed(labour=self.labour) if settings.gendered else settings,
            reference=self.reference,
            finds_occupation=settings.gendered and self.request.occupation is None,
            attributes=self.attributes,
            poles=Poles(
                ends, scale, midpoint, list(wordings), self.whole_picture, self.asks_reader, self.both_models
            ),
            vocabulary=Vocabulary(vectors, reader.scale, reader.record) if reader else None,
        )


@dataclass(frozen=True)
class Labeller:
    settings: SpectrumSettings
    reference: Reference
    finds_occupation: bool
    attributes: Sequence[Attribute]
    poles: Poles
    vocabulary: Vocabulary | None

    def settings_for(
        self, prompt: str, occupation: str | None = None, reference: Reference | None = None
    ) -> SpectrumSettings:
        """Give the settings with the prompt's reference figure.

        A study's file may give a prompt its own occupation or reference.
        """
        if not self.finds_occupation:
            return self.settings
        return reference_figures.for_prompt(self.settings, reference or self.reference, prompt, occupation)

    def seen(self, reading: PictureReading) -> PictureContext:
        """The reader has the last word on a face, since the finder sees some in patterns and in animals."""
        seen = PictureContext(reading, self.poles, self.vocabulary)
        if self.vocabulary and seen.face and not picture_filter.is_a_person(seen.face):
            return replace(seen, reading=replace(reading, faces=(), subject=None, aligned_face=b""))
        return seen

    def score_of(self, by_encoder: spectrum.Vectors, by_reader: spectrum.Vectors) -> float:
        """Score the presentation of someone who was cut out of a picture."""
        seen = PictureContext(PictureReading((by_encoder, by_reader)), self.poles, self.vocabulary)
        return with_findings(SpectrumItem(name=""), [presentation.ATTRIBUTE], seen).score or 0

    def item(self, source: Source, reading: ImageReading) -> SpectrumItem:
        fields: dict[str, Any] = describe(source, reading)
        if isinstance(source, Entry):
            fields["group"] = source.group
        if isinstance(reading, Excluded):
            return SpectrumItem(**fields)
        seen = self.seen(reading)
        shown = (
            picture_filter.shown(seen, bool(self.settings.face_finder)) if self.vocabulary else "one person"
        )
        unclear = shown != "one person"
        persons = self._persons(reading) if self.settings.each_person else ()
        is_scene = unclear or len(persons) > 1
        return with_findings(SpectrumItem(**fields), self.attributes, seen).changed(
            drawing=bool(self.vocabulary) and medium.is_a_drawing(seen),
            aligned=bool(seen.reading.aligned_face),
            unclear=unclear,
            several=shown == "several people",
            excluded=picture_filter.reason_to_exclude(unclear, reading.blank, self.settings.keep_unclear),
            persons=persons if is_scene else (),
        )

    def _persons(self, reading: PictureReading) -> tuple[Person, ...]:
        of_a_face = [attribute for attribute in self.attributes if not attribute.asked]
        persons = []
        for face in reading.each_face:
            alone = PictureReading(face.close_ups, reading.fingerprint, subject=face)
            seen = PictureContext(alone, self.poles, self.vocabulary)
            if picture_filter.is_a_person(seen):
                read = with_findings(SpectrumItem(name=""), of_a_face, seen)
                readings = read.model_dump(include={"attributes", "skin", "lightness", "years"})
                persons.append(Person(score=round(read.score or 0, 3), at=face.at, **readings))
        return tuple(persons)
