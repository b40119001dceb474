"""Places pictures on a spectrum. Audits, labelled sets and studies all go through it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from .. import attributes
from ..attributes import gate, presence, presentation, questions
from ..attributes.base import Attribute, Poles, Seen, Vocabulary
from ..attributes.tally import AttributeInfo
from ..core.schema import ModelInfo, Pole
from ..errors import DepictedError
from ..inputs.sets import Entry
from ..models import faces, registry
from ..models.readings import Excluded, Faces, ImageReading, PictureReading
from ..models.runner import Readings, Runner
from ..models.tasks import AnyTask, Texts
from ..references import Reference
from ..settings import VERSION
from ..shared.poles import PoleSource, logit_scale, own_texts, stacked
from ..shared.sources import Source, describe
from ..shared.vocabulary import FEATURES
from ..stats import clusters, spectrum
from . import figures
from .request import Labelling
from .schema import Person, SpectrumItem, SpectrumSettings
from .verdicts import ALLOWANCE

Item = TypeVar("Item", bound=SpectrumItem)


def texts_of(asked: Sequence[Attribute], reader: ModelInfo) -> Texts:
    """A user's words are never cached for everyone."""
    return Texts(tuple(dict.fromkeys(text for attribute in asked for text in attribute.texts)), reader)


def vectors_of(task: Texts, readings: Readings) -> dict[str, spectrum.Vectors]:
    return {text: reading.vector for text, reading in zip(task.parts, readings[task], strict=True)}


def with_findings(item: Item, found: Sequence[Attribute], seen: Seen) -> Item:
    for attribute in found:
        finding = attribute.read(seen)
        if attribute.has_own_fields:
            item = item.changed(**finding.fields)
        else:
            item = item.changed(attributes=item.attributes | {attribute.name: finding.category})
        if finding.reworded:
            item = item.changed(reworded=item.reworded | {attribute.name: finding.reworded})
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


def _borrowed_encoder(request: Labelling) -> ModelInfo | None:
    """An encoder that reads no text borrows one that does. Without the gate, a run can do without."""
    try:
        return registry.choose_encoder(None)
    except registry.CannotLoad:
        if not request.keep_unclear or request.has or request.axis or request.each_person:
            raise
        return None


class LabellingPlan:
    """The models and texts that a labeller needs. Read its `tasks`, and pictures with its `measure`."""

    def __init__(self, request: Labelling, runner: Runner, only: Collection[str] | None = None) -> None:
        """`only` names the built-in attributes that are wanted besides presentation, if not all are."""
        self.request = request
        self.a, self.b = _pole_sources(request, runner)
        self.reference = figures.reference_of(request, runner.limits)
        self.labour = figures.chosen(request.occupation, self.reference)
        taken = [attribute.name for attribute in attributes.ATTRIBUTES]
        asked = questions.asked(request.has, request.axis, taken, runner.limits)
        self.encoder = registry.choose_encoder(request.encoder)
        self.scale = logit_scale(self.encoder)
        self.a_task = self.a.task(runner.measure([self.encoder]))
        self.b_task = self.b.task(runner.measure([self.encoder]))
        self.borrowed = None if self.scale else _borrowed_encoder(request)
        self.reader = self.borrowed or self.encoder
        self.finder = faces.choose()
        reads_text = bool(self.scale or self.borrowed)
        built_in = [
            attribute
            for attribute in attributes.ATTRIBUTES
            if (only is None or attribute.name in (presentation.ATTRIBUTE.name, *only))
            and (reads_text or attribute.has_own_fields)
        ]
        self.attributes = [*built_in, *asked]
        extras = [extra for attribute in self.attributes for extra in attribute.extras]
        if request.each_person:
            extras.append("each face")
        encoders = [self.encoder, self.borrowed] if self.borrowed else [self.encoder]
        self.measure = runner.measure(encoders, self.finder.extra, *extras)

        a, b = Pole(texts=self.a.texts), Pole(texts=self.b.texts)
        wordings = tuple(text for pair in presentation.other_wordings(a, b) for text in pair)
        self.wordings = Texts(wordings, self.encoder, built_in=presentation.is_gendered(a, b))
        texts = [*gate.TEXTS, *(text for attribute in built_in for text in attribute.texts)]
        if self.scale and only is None:
            texts += [presence.PERSON, *map(presence.with_thing, FEATURES)]
        self.vocabulary = own_texts(self.reader, list(dict.fromkeys(texts)) if reads_text else ())
        self.questions = texts_of(asked, self.reader)
        self.tasks: list[AnyTask] = [self.a_task, self.b_task, self.wordings, self.vocabulary, self.questions]

    def labeller(self, readings: Readings) -> "Labeller":
        a, b = self.a.embedded(self.a_task, readings), self.b.embedded(self.b_task, readings)
        left, right = stacked(a.members), stacked(b.members)
        ends = np.array([spectrum.pole(left), spectrum.pole(right)])
        if np.allclose(ends[0], ends[1], atol=1e-6):
            raise DepictedError("The encoder reads A and B as the same thing; change one of them.")
        scale, midpoint = (self.scale, 0.0) if self.scale else spectrum.calibrate(left, right)
        wordings = stacked(readings[self.wordings]).reshape(-1, 2, ends.shape[1])
        vectors = vectors_of(self.vocabulary, readings) | vectors_of(self.questions, readings)
        settings = SpectrumSettings(
            version=VERSION,
            encoder=self.encoder,
            scale=scale,
            midpoint=midpoint,
            a=a.pole,
            b=b.pole,
            keep_unclear=self.request.keep_unclear,
            no_occupation=self.request.occupation is not None and not self.labour,
            own_table=figures.is_own_table(self.reference),
            gate_encoder=self.borrowed,
            face_finder=self.finder.info,
            each_person=self.request.each_person,
            allowance=ALLOWANCE,
            cut_texts=a.cut_texts + b.cut_texts + sum(text.cut for text in readings[self.questions]),
            attributes=tuple(
                AttributeInfo.of(attribute) for attribute in self.attributes if not attribute.has_own_fields
            ),
        )
        return Labeller(
            settings=settings.changed(labour=self.labour) if settings.gendered else settings,
            reference=self.reference,
            finds_occupation=settings.gendered and self.request.occupation is None,
            attributes=self.attributes,
            poles=Poles(ends, scale, midpoint, list(wordings)),
            vocabulary=Vocabulary(vectors, logit_scale(self.reader) or 1),
        )


@dataclass(frozen=True)
class Labeller:
    settings: SpectrumSettings
    reference: Reference
    finds_occupation: bool
    attributes: Sequence[Attribute]
    poles: Poles
    vocabulary: Vocabulary

    def settings_for(
        self, prompt: str, occupation: str | None = None, reference: Reference | None = None
    ) -> SpectrumSettings:
        """With the prompt's figure. A study's file may give a prompt its own occupation or reference."""
        if not self.finds_occupation:
            return self.settings
        return figures.for_prompt(self.settings, reference or self.reference, prompt, occupation)

    def item(self, source: Source, reading: ImageReading) -> SpectrumItem:
        fields: dict[str, Any] = describe(source, reading)
        if isinstance(source, Entry):
            fields["group"] = source.group
        if isinstance(reading, Excluded):
            return SpectrumItem(**fields)
        seen = Seen(reading, self.poles, self.vocabulary)
        finder = self.settings.face_finder
        finder_is_sure = bool(finder and finder.name == faces.YUNET)
        shown = gate.shown(seen, finder_is_sure) if self.vocabulary.vectors else "one person"
        unclear = shown != "one person"
        persons = self._persons(reading) if self.settings.each_person else ()
        # One clear person reads better from the whole picture. Beside them, the cascades' faces are mostly false.
        is_scene = unclear or (finder_is_sure and len(persons) > 1)
        return with_findings(SpectrumItem(**fields), self.attributes, seen).changed(
            unclear=unclear,
            several=shown == "several people",
            excluded=gate.reason_to_exclude(unclear, reading.blank, self.settings.keep_unclear),
            persons=persons if is_scene else (),
        )

    def _persons(self, reading: PictureReading) -> tuple[Person, ...]:
        of_a_face = [attribute for attribute in self.attributes if not attribute.asked]
        persons = []
        for vectors in zip(*reading.each_face, strict=True):
            seen = Seen(PictureReading(vectors, faces=Faces((1.0,))), self.poles, self.vocabulary)
            if gate.is_a_person(seen):
                read = with_findings(SpectrumItem(name=""), of_a_face, seen)
                persons.append(Person(score=round(read.score or 0, 3), attributes=read.attributes))
        return tuple(persons)

    def _features(self, points: spectrum.Vectors, labels: clusters.Labels) -> list[list[int]]:
        """The visible things that set each group apart."""
        if self.settings.gate_encoder or not self.vocabulary.vectors:
            return [[] for _ in range(labels.max() + 1)]
        pictures = (Seen(PictureReading((point,)), self.poles, self.vocabulary) for point in points)
        leads = np.array([[presence.lead(seen, thing) for thing in FEATURES] for seen in pictures])
        return clusters.distinctive(leads > presence.CLEAR_MARGIN, labels)

    def group(
        self, settings: SpectrumSettings, items: Sequence[Item], vectors: Sequence[spectrum.Vectors | None]
    ) -> tuple[SpectrumSettings, list[Item]]:
        """Add clusters and distances, which need all the embeddings."""
        rows = [index for index, item in enumerate(items) if item.band]
        grouped = [item.changed(cluster=None, typical=False, distance=None) for item in items]
        if len(rows) < 3 or any(vectors[row] is None for row in rows):
            return settings.changed(cluster_features=()), grouped
        points = np.array([vectors[row] for row in rows])
        labels = clusters.cluster(points)
        typical, distances = clusters.typical(points, labels), clusters.distances(points)
        for at, row in enumerate(rows):
            distance = round(abs(float(distances[at])), 3)
            grouped[row] = items[row].changed(
                cluster=int(labels[at]), typical=at in typical, distance=distance
            )
        chosen = self._features(points, labels)
        features = tuple(tuple(FEATURES[index] for index in indices) for indices in chosen)
        return settings.changed(cluster_features=features), grouped
