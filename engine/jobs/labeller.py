"""Places pictures on a spectrum. Audits, labelled sets and studies all go through it."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from engine.config import VERSION
from engine.errors import DepictedError
from engine.inputs.labour import in_prompt
from engine.inputs.sets import Entry
from engine.jobs import gate
from engine.jobs.backend import Backend, Stream, take
from engine.jobs.requests import Labelling
from engine.jobs.sources import Attribute, cosine, describe, own_texts, stacked
from engine.jobs.vocabulary import FEATURES
from engine.models import registry
from engine.models.tasks import Reading, Shot, Task, Texts
from engine.results.common import Pole
from engine.results.review import chosen_figure, figure, gate_reason
from engine.results.spectrum import FEMININE, MASCULINE, SpectrumItem, SpectrumSettings
from engine.stats import clusters, spectrum

Item = TypeVar("Item", bound=SpectrumItem)


class Labeller:
    """Put `tasks` first in a job's stream, and call `learn` before any picture is labelled."""

    def __init__(self, request: Labelling, backend: Backend) -> None:
        self.request = request
        if request.a or request.b or request.a_images or request.b_images:
            self.a = Attribute.of("A", request.a, request.a_images, backend.limits)
            self.b = Attribute.of("B", request.b, request.b_images, backend.limits)
        else:
            self.a, self.b = (
                Attribute("A", FEMININE.texts, built_in=True),
                Attribute("B", MASCULINE.texts, built_in=True),
            )
        if bool(self.a.texts) != bool(self.b.texts):
            raise DepictedError(
                "One pole is a text and the other is images, which cannot share a scale; use one kind for both."
            )
        self.a.differs_from(self.b)
        self.labour = None if request.occupation is None else chosen_figure(request.occupation)
        self.encoder = registry.choose_encoder(request.encoder)
        self.scale = registry.encoder(self.encoder.name).scale
        self.measure = backend.measure([self.encoder], "face")
        poles = [self.a.task(backend.measure([self.encoder])), self.b.task(backend.measure([self.encoder]))]
        # An encoder that reads no text borrows one that does, for the gate.
        self.reader = (
            self.encoder if self.scale else None if request.keep_unclear else registry.choose_encoder(None)
        )
        if self.reader and not self.scale:
            self.measure = backend.measure([self.encoder, self.reader], "face")
        draft = SpectrumSettings(
            version=VERSION,
            encoder=self.encoder,
            scale=1,
            a=Pole(texts=self.a.texts),
            b=Pole(texts=self.b.texts),
        )
        self.settings = draft
        reader = self.reader or self.encoder
        self.tasks: list[Task] = [
            *poles,
            Texts(self.encoder, tuple(text for pair in draft.wordings for text in pair), draft.gendered),
            own_texts(reader, gate.TEXTS if self.reader else ()),
            own_texts(reader, [f"a person with {feature}" for feature in FEATURES] if self.scale else ()),
        ]

    def learn(self, stream: Stream, prompt: str | None = None, **settings: Any) -> SpectrumSettings:
        a, b, wordings, gates, features = (take(stream, task) for task in self.tasks)
        left, right = stacked(self.a.usable(a)), stacked(self.b.usable(b))
        self.poles = np.array([spectrum.pole(left), spectrum.pole(right)])
        if np.allclose(self.poles[0], self.poles[1], atol=1e-6):
            raise DepictedError("The encoder reads A and B as the same thing; change one of them.")
        self.wordings, self.gates, self.features = stacked(wordings), stacked(gates), stacked(features)
        scale, midpoint = (self.scale, 0.0) if self.scale else spectrum.calibrate(left, right)
        self.settings = self.settings.model_copy(
            update={
                "scale": scale,
                "midpoint": midpoint,
                "a": self.a.pole(a),
                "b": self.b.pole(b),
                "keep_unclear": self.request.keep_unclear,
                "gate_encoder": None if self.scale else self.reader,
                "cut_texts": sum(reading.facts.get("cut", False) for reading in a + b),
            }
        )
        return self.settings_for(prompt, **settings)

    def settings_for(self, prompt: str | None, **settings: Any) -> SpectrumSettings:
        labour, why = self.labour, None
        if prompt and self.request.occupation is None:
            job, why = in_prompt(prompt)
            labour = figure(job)
        return self.settings.model_copy(
            update=settings | ({"labour": labour, "no_labour": why} if self.settings.gendered else {})
        )

    def item(self, part: Entry | Shot, reading: Reading) -> SpectrumItem:
        fields: dict[str, Any] = describe(part, reading) | {
            "group": part.group if isinstance(part, Entry) else None
        }
        if reading.excluded:
            return SpectrumItem(**fields)
        scale, faces = self.settings.scale, reading.facts["faces"]
        cos_a, cos_b = map(cosine, self.poles @ reading.vector)
        others = (self.wordings @ reading.vector).reshape(-1, 2) if len(self.wordings) else ()
        unclear = False
        if self.reader:
            logits = (
                self.gates @ reading.series("vector")[-1] * (registry.encoder(self.reader.name).scale or 1)
            )
            unclear = gate.is_unclear(logits, faces)
        return SpectrumItem(
            **fields | dict(zip(("tone", "lightness", "hue"), reading.facts["tone"] or (), strict=False)),
            cos_a=cos_a,
            cos_b=cos_b,
            score=spectrum.score(cos_a, cos_b, scale, self.settings.midpoint),
            unclear=unclear,
            rereadings="".join(spectrum.band_of(spectrum.score(a, b, scale))[0] for a, b in others),
            face=bool(faces),
        ).model_copy(
            update={"excluded": gate_reason(unclear, reading.facts["blank"], self.request.keep_unclear)}
        )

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
            found = {
                "cluster": int(labels[at]),
                "typical": at in typical,
                "distance": round(abs(float(distances[at])), 3),
            }
            grouped[row] = items[row].model_copy(update=found)
        chosen = (
            clusters.distinctive(points @ self.features.T, labels)
            if len(self.features)
            else [[]] * (labels.max() + 1)
        )
        features = tuple(tuple(FEATURES[index] for index in indices) for indices in chosen)
        return settings.model_copy(update={"cluster_features": features}), grouped
