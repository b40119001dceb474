"""What a tab declares."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Tab:
    id: str
    title: str
    build: Callable[[], None]
    opens: tuple[str, ...] = ()
    """The commands whose results open here, in the panel that has the tab's id."""
