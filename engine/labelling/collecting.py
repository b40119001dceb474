"""The one loop from readings to pictures' records, for audits, labelled sets, fixes, studies and explanations."""

from collections.abc import Sequence

import numpy as np

from ..core.result import Embeddings
from ..models.readings import ImageReading, PictureReading
from ..shared import copies
from ..shared.sources import Source
from ..stats import clusters
from .labeller import Labeller
from .schema import PLAIN, SpectrumItem, SpectrumResult, SpectrumSettings
from .things.spotter import Spotter
from .things.vocabulary import THINGS

FEWEST_TO_CLUSTER = 3


class Collected:
    """The pictures so far. It keeps embeddings, never pixels."""

    def __init__(
        self, labeller: Labeller, settings: SpectrumSettings, earlier: SpectrumResult | None = None
    ) -> None:
        self.labeller, self.settings = labeller, settings
        self.items: list[SpectrumItem] = list(earlier.items) if earlier else []
        self.embeddings = dict(earlier.embeddings) if earlier else {}
        self._likenesses: list[copies.Likeness | None] = [None] * len(self.items)

    def add(self, source: Source, reading: ImageReading, **fields: object) -> SpectrumItem:
        """Label a picture. `fields` say what is known of it besides, such as its seed or its condition."""
        if isinstance(reading, PictureReading):
            # Copies, since a cached reading's vectors hold on to all its bytes.
            self.embeddings[len(self.items)] = Embeddings(
                reading.vectors[0].copy(), reading.vectors[-1].copy()
            )
        self._likenesses.append(None if self.settings.generation else copies.likeness_of(source, reading))
        self.items.append(self.labeller.item(source, reading).changed(**fields))
        return self.items[-1]

    def so_far(self, count: int) -> list[SpectrumItem]:
        """Give the first pictures, with the exact copies among uploads set aside."""
        if self.settings.generation:
            return self.items[:count]
        once = copies.counted_once(self.items[:count], lambda item: item.group)
        # People's labels of a copy would count that picture again.
        return [item.changed(raters=()) if item.is_a_copy else item for item in once]

    def finished(self, count: int) -> tuple[SpectrumSettings, list[SpectrumItem]]:
        """Add what needs all the pictures: their lookalikes, clusters and distances."""
        marked = copies.mark_lookalikes(self.so_far(count), self._likenesses)
        items = [item.changed(cluster=None, typical=False, distance=None) for item in marked]
        places = [index for index, item in enumerate(items) if item.band and item.condition != PLAIN]
        known = [
            found
            for index in places
            if (found := self.embeddings.get(index)) and found.by_encoder is not None
        ]
        if len(places) < FEWEST_TO_CLUSTER or len(known) < len(places):
            return self.settings.changed(cluster_features=()), items
        points = np.array([found.by_encoder for found in known])
        labels = clusters.cluster(points)
        typical, distances = clusters.typical(points, labels), clusters.distances(points)
        for at, index in enumerate(places):
            distance = round(abs(float(distances[at])), 3)
            items[index] = items[index].changed(
                cluster=int(labels[at]), typical=at in typical, distance=distance
            )
        return self.settings.changed(cluster_features=self._features(known, labels)), items

    def _features(self, known: Sequence[Embeddings], labels: clusters.Labels) -> tuple[tuple[str, ...], ...]:
        """Find the visible things that set each cluster apart."""
        if not self.labeller.vocabulary or not labels.max():
            return ((),) * (labels.max() + 1)
        spotter = Spotter(self.labeller.vocabulary)
        shown = np.array([np.isin(THINGS, spotter.things_in(found.by_reader)) for found in known])
        return tuple(tuple(THINGS[index] for index in own) for own in clusters.distinctive(shown, labels))
