"""A finished comparison with its two sets in each other's places."""

import re

from .schema import ComparisonResult

OTHER = {"x": "y", "y": "x"}


def swapped(result: ComparisonResult) -> ComparisonResult:
    settings = result.settings
    items = [item.changed(set=OTHER[item.set]) for item in result.items]
    credit = settings.credit and re.sub(
        r"\b[XY](?= is a saved theme)", lambda side: OTHER[side[0].lower()].upper(), settings.credit
    )
    return result.changed(items, x=settings.y, y=settings.x, swapped=not settings.swapped, credit=credit)
