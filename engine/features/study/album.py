"""The thumbnails and faces that a study hands over as it runs."""

from collections.abc import Iterable, Sequence

from ...core.pictures import MAX_THUMBNAILS, PictureId, Thumbnails
from ...inputs.sets import Entry, thumbnail_of
from ...labelling.average_faces import RunningAverages
from ...models.readings import PictureReading
from ...shared import sources
from . import evidence
from .pictures import ReadPart
from .schema import StudyItem, StudySettings

SIDE = 128


class Album:
    """`sizes` has the number of pictures of each prompt."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self._firsts = evidence.first_pictures(sizes)
        self._entries: list[list[Entry]] = []
        self._running = RunningAverages() if sum(sizes) > MAX_THUMBNAILS else None

    def _thumbnails(self, pictures: Iterable[PictureId]) -> dict[PictureId, bytes]:
        entries = {picture: self._entries[picture.prompt or 0][picture.index] for picture in pictures}
        return {picture: thumbnail_of(one, side=SIDE) for picture, one in entries.items() if not one.excluded}

    def add(self, item: StudyItem, read: ReadPart) -> Thumbnails:
        """Take the next prompt, and give what is kept of it."""
        number = len(self._entries)
        self._entries.append([picture.entry_to_show for picture in read.pictures])
        thumbnails = self._thumbnails(PictureId(index, number) for index in self._firsts[number])
        readings = dict(enumerate(picture.reading for picture in read.pictures))
        if not self._running:
            by_id = {PictureId(index, number): reading for index, reading in readings.items()}
            return {**thumbnails, **sources.aligned_faces(by_id)}
        faces = {
            index: one.aligned_face for index, one in readings.items() if isinstance(one, PictureReading)
        }
        self._running.add(item.as_group(number), faces)
        return thumbnails

    def at_the_end(self, settings: StudySettings, items: Sequence[StudyItem]) -> Thumbnails:
        """Give the rest of what a large study shows. A smaller one has handed over all that it has."""
        if not self._running:
            return {}
        picked = evidence.pictures(settings, items)
        missing = [picture for picture in picked if picture.index not in self._firsts[picture.prompt or 0]]
        return self._running.made() | self._thumbnails(missing)
