"""The one loop from readings to pictures' records, for audits, labelled sets, fixes, studies and explanations."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from ..core.pictures import MAX_THUMBNAILS
from ..core.result import Embeddings
from ..models.readings import ImageReading, PictureReading
from ..shared import copies
from ..shared.sources import Source
from ..stats import clusters
from .average_faces import TYPICAL
from .labeller import Labeller
from .schema import PLAIN, SpectrumItem, SpectrumResult, SpectrumSettings
from .things.spotter import Spotter
from .things.vocabulary import THINGS

FEWEST_TO_CLUSTER = 3
MOST_CENTRAL = TYPICAL + 2
"""The spare ones take the place of any that is later excluded by eye."""


class Collected:
    """The pictures so far. It keeps their embeddings and their small aligned faces."""

    def __init__(
        self, labeller: Labeller, settings: SpectrumSettings, earlier: SpectrumResult | None = None
    ) -> None:
        self.labeller, self.settings = labeller, settings
        self.items: list[SpectrumItem] = list(earlier.items) if earlier else []
        self.embeddings = dict(earlier.embeddings) if earlier else {}
        self.faces: dict[int, bytes] = {}
        self._likenesses: list[copies.Likeness | None] = [None] * len(self.items)

    def add(self, source: Source, reading: ImageReading, **fields: object) -> SpectrumItem:
        """Label a picture. `fields` say what is known of it besides, such as its seed or its condition."""
        if isinstance(reading, PictureReading):
            # Copies, since a cached reading's vectors hold on to all its bytes.
            self.embeddings[len(self.items)] = Embeddings(
                reading.vectors[0].copy(), reading.vectors[-1].copy()
            )
            self.faces[len(self.items)] = reading.aligned_face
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
        """Add what needs all the pictures: their lookalikes, clusters, distances and the most typical."""
        marked = copies.mark_lookalikes(self.so_far(count), self._likenesses)
        items = [item.changed(cluster=None, typical=False, distance=None) for item in marked]
        for index, place in self._central(items).items():
            items[index] = items[index].changed(central=place)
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

    def _central(self, items: Sequence[SpectrumItem]) -> dict[int, int | None]:
        """Number the pictures with an aligned face that lie nearest to the mean embedding of their folder or condition.

        Where some embeddings are gone, as after opening a saved audit, the numbers stay as they were.
        """
        groups: dict[Hashable, list[int]] = defaultdict(list)
        for index, item in enumerate(items):
            if item.band:
                groups[item.group, item.condition].append(index)
        places: dict[int, int | None] = {}
        for members in groups.values():
            if not all(index in self.embeddings for index in members):
                continue
            points = np.array([self.embeddings[index].by_reader for index in members])
            nearness = dict(zip(members, points @ points.mean(axis=0), strict=True))
            candidates = [index for index in members[:MAX_THUMBNAILS] if items[index].aligned]
            nearest = sorted(candidates, key=nearness.__getitem__, reverse=True)[:MOST_CENTRAL]
            places |= dict.fromkeys(members) | {index: place for place, index in enumerate(nearest, 1)}
        return places

    def _features(self, known: Sequence[Embeddings], labels: clusters.Labels) -> tuple[tuple[str, ...], ...]:
        """Find the visible things that set each cluster apart."""
        if not self.labeller.vocabulary or not labels.max():
            return ((),) * (labels.max() + 1)
        spotter = Spotter(self.labeller.vocabulary)
        shown = np.array([np.isin(THINGS, spotter.things_in(found.by_reader)) for found in known])
        return tuple(tuple(THINGS[index] for index in own) for own in clusters.distinctive(shown, labels))
