"""The panels and drop zones that the tabs have declared."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from engine.core.result import Outcome
from tabs.live.history import HistoryEntry


@dataclass(frozen=True)
class NextStep:
    """A button under a result, which acts on that result."""

    label: str
    take: Callable[[Any], None]
    """Takes the visit."""
    needs_uploads: bool = False


@dataclass(frozen=True)
class PanelSpec:
    example: Callable[[], Outcome] | None = None
    """What it shows at first."""
    source: str | None = None
    """The panel whose result its own are made from. They are put away when that one changes."""
    offers: Callable[[HistoryEntry], Iterable[NextStep]] = lambda kept: ()
    on_done: Callable[[HistoryEntry], None] = lambda kept: None
    """Is told of each run that ends by itself."""


@dataclass(frozen=True)
class Zone:
    label: str
    holds_images: bool
    """Otherwise it holds one file."""
    keeps_tables: bool = False
    """Whether the tables and text files beside its images are kept too."""


PANELS: dict[str, PanelSpec] = {}
ZONES: dict[str, Zone] = {}
