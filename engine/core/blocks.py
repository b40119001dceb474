"""The pieces that a result is shown in, alike on the page, in the report and in a terminal."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from .charts import Figure
from .panels import Panels
from .phrases import REASONS
from .pictures import PictureId
from .schema import Picture
from .tags import Tags

SAME_AS_TABLE = "The table below holds the same figures."
MORE_FIGURES, METHODS = "More figures", "Methods and caveats"
"""The closed sections that every kind of result may use."""
Mark = Literal["first", "middle", "second", "disputed"]
"""A colour and a shape, the same on a picture as on its point in a plot, or else the “?” of a dispute."""


@dataclass(frozen=True)
class Cell:
    text: str
    shade: float = 0.0
    """From 0 to 1, for a heat map."""
    flagged: bool = False
    tags: Tags | None = None
    """For a share, the pictures behind it. The tags of its row's first cell are added to its own."""

    @property
    def mark(self) -> str:
        """What stands before it if it is flagged."""
        return "▼" if self.text.startswith(("−", "fewer")) else "▲"

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Table:
    head: Sequence[str]
    rows: Sequence[Sequence[object]]
    """Each cell is a text or a `Cell`."""

    def without_empty_columns(self) -> "Table":
        """The first column always stays."""
        kept = [
            at
            for at in range(len(self.head))
            if at == 0 or any(str(row[at]) not in ("", "–") for row in self.rows)
        ]
        return self.columns(kept)

    def columns(self, places: Sequence[int]) -> "Table":
        return Table([self.head[at] for at in places], [[row[at] for at in places] for row in self.rows])


@dataclass(frozen=True)
class AverageFace:
    title: str
    pictures: Sequence[PictureId]
    """Those whose faces are in it."""
    typical: Sequence[PictureId]

    @cached_property
    def id(self) -> PictureId:
        return PictureId.average_of(self.pictures)


@dataclass(frozen=True)
class Block:
    id: str
    title: str
    help: str = ""
    figure: Figure | None = None
    alt: str = ""
    table: Table | None = None
    pictures: Sequence[PictureId] = ()
    section: str = ""
    """The closed section that holds it; the first screen if empty."""
    wide: bool = False
    printed: bool = False
    """Whether the command line shows its table too."""
    slider: bool = False
    panels: Panels | None = None
    in_pairs: bool = False
    """Whether its pictures stand two by two."""
    key: Mapping[Mark, str] | None = None
    """What the marks on its pictures mean. The pictures then stand in the order of their marks."""
    table_section: str = ""
    """The closed section for its table, if its figure is to stand alone."""
    faces: Sequence[AverageFace] = ()

    @property
    def all_pictures(self) -> list[PictureId]:
        return [*self.pictures, *(picture for face in self.faces for picture in face.typical)]


def folded(blocks: Iterable[Block], section: str = MORE_FIGURES) -> list[Block]:
    """The blocks in a closed section: their own, or else this one."""
    return [replace(block, section=block.section or section) for block in blocks]


@dataclass(frozen=True)
class Marker:
    """One of the people in a picture."""

    text: str
    at: tuple[int, int] | None
    """In percent, from the left and the top."""


@dataclass(frozen=True)
class Caption:
    text: str
    tags: Sequence[Tags] | None = None
    """Those of each person in it."""
    review: bool | None = None
    """Whether its label can be corrected by eye."""
    badge: str | None = None
    persons: Sequence[Marker] | None = None
    is_scene: bool | None = None
    """Whether it counts only as those people."""
    mark: Mark | None = None


@dataclass
class View:
    blocks: list[Block] = field(default_factory=list)
    captions: dict[PictureId, Caption] = field(default_factory=dict)
    prompt: str | None = None
    """Shown above the headline."""
    main_figure: str | None = None
    """The id of the block whose figure goes into a paper, if not the first."""
    main_table: str | None = None
    has_every_share: bool = False
    """Whether its main table has, so that a card need not list them again."""
    answer: int = 2
    """How many of the first blocks answer the question. The page's row of buttons comes after them."""
    folds_lines: bool = False
    """Whether the lines under the headline only add detail, and so go under the methods."""
    source: str = ""
    """What made the pictures. It stands under a figure that is saved by itself."""
    keeps_all: bool = True
    """Whether every picture has a caption. If not, a contact sheet has only some of a share's pictures."""

    @property
    def faces(self) -> list[AverageFace]:
        return [face for block in self.blocks for face in block.faces]


def set_aside(items: Sequence[Picture], reasons: Sequence[str | None]) -> list[Block]:
    broken, copies, shown, blocks = [], [], [], []
    for index, (item, reason) in enumerate(zip(items, reasons, strict=True)):
        if reason in ("unreadable_file", "too_large"):
            broken.append((item.name, item.detail or REASONS[reason]))
        elif reason == "duplicate" and item.duplicate_of is not None and item.duplicate_of < len(items):
            copies.append((item.name, items[item.duplicate_of].name))
        elif reason:
            shown.append(PictureId(index))
    if broken:
        table = Table(("File", "Why"), broken)
        blocks.append(Block("broken", "Files that could not be used", table=table, wide=True, printed=True))
    if copies:
        table = Table(("File", "Is a copy of"), copies)
        blocks.append(Block("copies", "Exact copies, which count once", table=table, wide=True, printed=True))
    if shown:
        title = f"Set aside, and not counted ({len(shown)})"
        blocks.append(Block("excluded", title, pictures=shown, wide=True))
    return blocks
