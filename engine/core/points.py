"""Differences between shares, in percentage points."""

from .phrases import Ranged, signed
from .schema import Estimate


def points(gap: Estimate | None) -> str:
    if gap is None:
        return "no data"
    value, low, high = (f"{100 * (part or 0):.1f}" for part in (gap.value, gap.low, gap.high))
    return Ranged.of(f"{value} points, likely {low}–{high}", value, low, high, "points")


def signed_points(change: Estimate | None) -> str:
    if change is None:
        return "no data"
    value, low, high = (signed(100 * (part or 0), 1) for part in (change.value, change.low, change.high))
    return Ranged.of(f"{value} points, likely {low} to {high}", value, low, high, "points")
