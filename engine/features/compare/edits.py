"""Changes to a finished comparison that need no model."""

import re
from collections.abc import Mapping

from ...core.schema import Generation
from ...models import generators
from .schema import ComparisonResult

OTHER = {"x": "y", "y": "x"}


def with_themes(result: ComparisonResult, themes: Mapping[str, Generation]) -> ComparisonResult:
    """Mark the sets that are saved themes.

    They came in as files. But they were drawn, so their likeness is a finding and not a slip in collecting.
    """
    if not themes:
        return result
    items = [
        item.changed(duplicate_of=None) if item.set in themes and not item.excluded else item
        for item in result.items
    ]
    origins = [
        f"{side.upper()} is a saved theme of {generators.family_of(made.model.name).title}'s pictures."
        for side, made in themes.items()
    ]
    caveats = dict.fromkeys(note.text for made in themes.values() for note in generators.remarks(made).notes)
    return result.changed(items, credit=" ".join([*origins, *caveats]))


def swapped(result: ComparisonResult) -> ComparisonResult:
    """Put the two sets in each other's places."""
    settings = result.settings
    items = [item.changed(set=OTHER[item.set]) for item in result.items]
    credit = settings.credit and re.sub(
        r"\b[XY](?= is a saved theme)", lambda side: OTHER[side[0].lower()].upper(), settings.credit
    )
    return result.changed(items, x=settings.y, y=settings.x, swapped=not settings.swapped, credit=credit)
