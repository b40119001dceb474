"""The panels and drop zones that the tabs have declared."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.core.result import Outcome


@dataclass(frozen=True)
class Place:
    example: Callable[[], Outcome] | None = None
    """What it shows at first."""
    source: str | None = None
    """The panel whose result its own are made from. They are put away when that one changes."""


@dataclass(frozen=True)
class Zone:
    label: str
    holds_images: bool
    """Otherwise it holds one file."""
    keeps_tables: bool = False
    """Whether the tables and text files beside its images are kept too."""


PANELS: dict[str, Place] = {}
ZONES: dict[str, Zone] = {}
