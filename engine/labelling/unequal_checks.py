"""Two sides of a contrast, of which one was checked by eye much more than the other.

The reader's errors are then corrected on one side and left on the other, and would pass for a difference.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from ..stats.corrections import LEVEL
from ..stats.differences import fisher
from .schema import NUMBERS, PersonReadings, SpectrumItem
from .table import LABEL, Group, Row, rows_of


def columns_checked_unequally(parts: Iterable[tuple[Sequence[Row], Sequence[Row]]]) -> set[str]:
    """Find the readings of which, in any of these parts, the two sides had clearly different shares checked."""
    found: set[str] = set()
    for sides in parts:
        for column in {column for side in sides for row in side for column in row.by_eye} - found:
            before, after = ([column in row.by_eye for row in side] for side in sides)
            # A taught question's labels are its lesson, whose error is allowed for already.
            if (column == LABEL or column in NUMBERS) and fisher(before, after) < LEVEL:
                found.add(column)
    return found


def before_checks(rows: Sequence[Row], columns: Collection[str]) -> list[Row]:
    """Give a side's rows as they were before these readings were checked by eye."""

    def undone(read: PersonReadings) -> dict[str, Any]:
        by_eye = {name: category for name, category in read.by_eye.items() if name not in columns}
        return {"review": None if LABEL in columns else read.review, "by_eye": by_eye}

    def picture_as_read(picture: SpectrumItem) -> SpectrumItem:
        persons = tuple(person.changed(**undone(person)) for person in picture.persons)
        return picture.changed(**undone(picture), persons=persons)

    def group_as_read(group: Group) -> Group:
        return replace(group, pictures={at: picture_as_read(one) for at, one in group.pictures.items()})

    return rows_of(map(group_as_read, dict.fromkeys(row.group for row in rows)))
