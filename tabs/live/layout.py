"""The panels and drop zones that the tabs have declared."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.core.result import Outcome


@dataclass(frozen=True)
class Zone:
    holds_images: bool
    """Otherwise it holds one file."""


PANELS: dict[str, Callable[[], Outcome] | None] = {}
"""Each panel, and the example that it shows at first."""
ZONES: dict[str, Zone] = {}
