"""Places pictures on a spectrum. Audits, labelled sets and studies all go through it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from ... import attributes
from ...attributes import gate, presentation
from ...attributes.base import Attribute, Poles, Seen, Vocabulary
from ...attributes.tally import AttributeInfo
from ...core.schema import Pole
from ...errors import DepictedError
from ...inputs.sets import Entry
from ...models import registry
from ...models.readings import Excluded, ImageReading
from ...models.runner import Readings, Runner
from ...models.tasks import AnyTask, Texts
from ...references import us_labour
from ...settings import VERSION
from ...stats import clusters, spectrum
from ..poles import PoleSource, logit_scale, own_texts, stacked
from ..sources import Source, describe
from ..vocabulary import FEATURES
from .edits import chosen_figure
from .request import Label, Labelling
from .schema import Labour, SpectrumItem, SpectrumSettings

Item = TypeVar("Item", bound=SpectrumItem)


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

    def __init__(self, request: Labelling, runner: Runner) -> None:
        self.request = request
        self.a, self.b = _pole_sources(request, runner)
        self.labour = None if request.occupation is None else chosen_figure(request.occupation)
        self.encoder = registry.choose_encoder(request.encoder)
        self.scale = logit_scale(self.encoder)
        self.a_task = self.a.task(runner.measure([self.encoder]))
        self.b_task = self.b.task(runner.measure([self.encoder]))
        # An encoder that reads no text borrows one that does, for the gate.
        self.borrowed = None if self.scale or request.keep_unclear else registry.choose_encoder(None)
        self.reader = self.borrowed or self.encoder
        reads_text = bool(self.scale or self.borrowed)
        self.attributes = [
            attribute for attribute in attributes.ATTRIBUTES if reads_text or not attribute.texts
        ]
        extras = [extra for attribute in self.attributes for extra in attribute.extras]
        encoders = [self.encoder, self.borrowed] if self.borrowed else [self.encoder]
        self.measure = runner.measure(encoders, *gate.EXTRAS, *extras)

        a, b = Pole(texts=self.a.texts), Pole(texts=self.b.texts)
        wordings = tuple(text for pair in presentation.other_wordings(a, b) for text in pair)
        self.wordings = Texts(wordings, self.encoder, built_in=presentation.is_gendered(a, b))
        texts = [*gate.TEXTS, *(text for attribute in self.attributes for text in attribute.texts)]
        self.vocabulary = own_texts(self.reader, texts if reads_text else ())
        self.features = own_texts(
            self.reader, [f"a person with {name}" for name in FEATURES] if self.scale else ()
        )
        self.tasks: list[AnyTask] = [self.a_task, self.b_task, self.wordings, self.vocabulary, self.features]

    def labeller(self, readings: Readings) -> "Labeller":
        a, b = self.a.embedded(self.a_task, readings), self.b.embedded(self.b_task, readings)
        left, right = stacked(a.members), stacked(b.members)
        ends = np.array([spectrum.pole(left), spectrum.pole(right)])
        if np.allclose(ends[0], ends[1], atol=1e-6):
            raise DepictedError("The encoder reads A and B as the same thing; change one of them.")
        scale, midpoint = (self.scale, 0.0) if self.scale else spectrum.calibrate(left, right)
        wordings = stacked(readings[self.wordings]).reshape(-1, 2, ends.shape[1])
        vectors = dict(zip(self.vocabulary.parts, stacked(readings[self.vocabulary]), strict=True))
        settings = SpectrumSettings(
            version=VERSION,
            encoder=self.encoder,
            scale=scale,
            midpoint=midpoint,
            a=a.pole,
            b=b.pole,
            keep_unclear=self.request.keep_unclear,
            split_grids=isinstance(self.request, Label) and self.request.split_grids,
            no_occupation=self.request.occupation is not None and not self.labour,
            gate_encoder=self.borrowed,
            cut_texts=a.cut_texts + b.cut_texts,
            attributes=tuple(
                AttributeInfo.of(attribute) for attribute in self.attributes if not attribute.has_own_fields
            ),
        )
        return Labeller(
            settings=settings.changed(labour=self.labour) if settings.gendered else settings,
            finds_occupation=settings.gendered and self.request.occupation is None,
            attributes=self.attributes,
            poles=Poles(ends, scale, midpoint, list(wordings)),
            vocabulary=Vocabulary(vectors, logit_scale(self.reader) or 1),
            features=stacked(readings[self.features]),
        )


@dataclass(frozen=True)
class Labeller:
    settings: SpectrumSettings
    finds_occupation: bool
    attributes: Sequence[Attribute]
    poles: Poles
    vocabulary: Vocabulary
    features: spectrum.Vectors

    def settings_for(self, prompt: str) -> SpectrumSettings:
        if not self.finds_occupation:
            return self.settings
        match = us_labour().match(prompt)
        return self.settings.changed(labour=Labour.of(match.occupation, us_labour()), no_labour=match.why_not)

    def item(self, source: Source, reading: ImageReading) -> SpectrumItem:
        fields: dict[str, Any] = describe(source, reading)
        if isinstance(source, Entry):
            fields["group"] = source.group
        if isinstance(reading, Excluded):
            return SpectrumItem(**fields)
        seen, categories = Seen(reading, self.poles, self.vocabulary), {}
        for attribute in self.attributes:
            finding = attribute.read(seen)
            if attribute.has_own_fields:
                fields |= finding.fields
            else:
                categories[attribute.name] = finding.category
        unclear = bool(self.vocabulary.vectors) and gate.is_unclear(seen)
        excluded = gate.reason_to_exclude(unclear, reading.blank, self.settings.keep_unclear)
        return SpectrumItem(**fields, attributes=categories, unclear=unclear, excluded=excluded)

    def group(
        self, settings: SpectrumSettings, items: Sequence[Item], vectors: Sequence[spectrum.Vectors | None]
    ) -> tuple[SpectrumSettings, list[Item]]:
        """Add clusters and distances, which need all the embeddings."""
        rows = [index for index, item in enumerate(items) if item.band]
        grouped = list(items)
        if len(rows) < 3:
            return settings, grouped
        points = np.array([vectors[row] for row in rows])
        labels = clusters.cluster(points)
        typical, distances = clusters.typical(points, labels), clusters.distances(points)
        for at, row in enumerate(rows):
            distance = round(abs(float(distances[at])), 3)
            grouped[row] = items[row].changed(
                cluster=int(labels[at]), typical=at in typical, distance=distance
            )
        if len(self.features):
            chosen = clusters.distinctive(points @ self.features.T, labels)
        else:
            chosen = [[] for _ in range(labels.max() + 1)]
        features = tuple(tuple(FEATURES[index] for index in indices) for indices in chosen)
        return settings.changed(cluster_features=features), grouped
