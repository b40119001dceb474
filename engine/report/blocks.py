"""The pieces that a result is shown in, alike on the page, in the report and in a terminal."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.plots.style import Figure
from engine.results.common import Picture
from engine.results.wording import REASONS


@dataclass(frozen=True)
class Cell:
    text: str
    shade: float = 0.0
    """From 0 to 1, for a heat map."""
    flagged: bool = False

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Table:
    head: Sequence[str]
    rows: Sequence[Sequence[object]]
    """Each cell is a text or a `Cell`."""


@dataclass(frozen=True)
class Block:
    id: str
    title: str
    help: str = ""
    figure: Figure | None = None
    alt: str = ""
    table: Table | None = None
    pictures: Sequence[str] = ()
    section: str = ""
    """The closed section that holds it; the first screen if empty."""
    wide: bool = False
    printed: bool = False
    """Whether the command line shows its table too."""
    slider: bool = False


@dataclass
class View:
    blocks: list[Block] = field(default_factory=list)
    captions: dict[str, dict[str, object]] = field(default_factory=dict)
    """For each picture: its `text`, the `tags` by which a bar finds it, and whether it can be reviewed."""


def set_aside(items: Sequence[Picture], reasons: Sequence[str | None]) -> list[Block]:
    broken, shown, blocks = [], [], []
    for index, (item, reason) in enumerate(zip(items, reasons, strict=True)):
        if reason in ("unreadable_file", "too_large"):
            broken.append((item.name, item.detail or REASONS[reason]))
        elif reason:
            shown.append(str(index))
    if broken:
        table = Table(("File", "Why"), broken)
        blocks.append(Block("broken", "Files that could not be used", table=table, wide=True, printed=True))
    if shown:
        blocks.append(
            Block("excluded", f"Set aside, and not counted ({len(shown)})", pictures=shown, wide=True)
        )
    return blocks
