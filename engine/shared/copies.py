"""Files that repeat others. An exact copy counts once, and one that only looks alike is pointed out."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ..core.schema import Picture
from ..inputs import lookalikes
from ..inputs.sets import Entry
from ..models.readings import ImageReading, PictureReading
from ..stats.spectrum import Vectors
from .sources import Source

P = TypeVar("P", bound=Picture)
SAME_FACE, SMALL_FACE = 0.975, 0.3
"""The cosine above which two close-ups are of one picture, and the share of its side under which a face needs that test."""


def distinct(entries: Sequence[Entry]) -> list[Entry]:
    """Leave out the exact copies from a set whose pictures are not listed one by one, such as a pole's."""
    firsts: dict[Hashable, Entry] = {}
    for entry in entries:
        firsts.setdefault(entry.digest or entry, entry)
    return list(firsts.values())


def counted_once(items: Sequence[P], set_of: Callable[[P], Hashable] = lambda item: None) -> list[P]:
    """Set aside each exact copy of an earlier file in its own set.

    A picture that is in two sets counts in both. Blanks stay blanks, since each stands for a picture that was withheld.
    """
    firsts: dict[Hashable, int] = {}
    marked = []
    for index, item in enumerate(items):
        first = firsts.setdefault((item.digest, set_of(item)), index)
        is_a_copy = item.digest and first != index and item.excluded in (None, "unclear")
        marked.append(item.changed(excluded="duplicate", duplicate_of=first) if is_a_copy else item)
    return marked


@dataclass(frozen=True)
class Likeness:
    """What tells a copy from another picture."""

    pixels: lookalikes.Fingerprint
    face: Vectors | None


def likeness_of(source: Source, reading: ImageReading) -> Likeness | None:
    # Likeness among a generator's own pictures is a finding, not a slip in collecting them.
    if not isinstance(source, Entry):
        return None
    if not isinstance(reading, PictureReading) or reading.fingerprint is None:
        return None
    if reading.subject and reading.faces[0].box.size < SMALL_FACE:
        return Likeness(reading.fingerprint, reading.subject.close_ups[-1].copy())
    return Likeness(reading.fingerprint, None)


def mark_lookalikes(items: Sequence[P], prints: Sequence[Likeness | None]) -> list[P]:
    faces = [one.face if one else None for one in prints]

    def have_one_face(first: int, second: int) -> bool:
        """Two small faces on one backdrop differ in too few pixels to be told apart by those."""
        a, b = faces[first], faces[second]
        return a is None or b is None or float(a @ b) > SAME_FACE

    pixels = [one.pixels if one else None for one in prints[: len(items)]]
    copies = lookalikes.duplicates(pixels, have_one_face)
    return [
        item.changed(duplicate_of=copies[index]) if index in copies and item.duplicate_of is None else item
        for index, item in enumerate(items)
    ]
