"""A figure of small panels, each with a row a model and a dot with its interval for each condition."""

from collections.abc import Sequence
from dataclasses import dataclass

from .schema import Estimate
from .tags import Tags


@dataclass(frozen=True)
class Panel:
    title: str
    estimates: Sequence[Sequence[Estimate | None]]
    """By row, and then by series."""
    reference: float | None
    """Drawn dashed."""
    ticks: Sequence[tuple[float, str]]
    """Values and their labels. The first and the last are the ends of the axis."""
    tags: Sequence[Sequence[Tags]] = ()
    """Each estimate's, which lead to its pictures."""

    def place(self, value: float) -> float:
        """How far across the panel a value lies, from 0 to 1."""
        low, high = self.ticks[0][0], self.ticks[-1][0]
        return min(1, max(0, (value - low) / (high - low)))


@dataclass(frozen=True)
class Panels:
    rows: Sequence[str]
    series: Sequence[str]
    panels: Sequence[Panel]
    axis: str
    reference: str = ""
    """What the dashed line is."""


MAX_PANELS = 20
SHARE_TICKS = ((0, "0%"), (0.5, "50%"), (1, "100%"))
