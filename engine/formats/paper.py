"""What of a result goes on paper, where there are no pictures or plots."""

from dataclasses import dataclass

from ..core.blocks import Block, Cell
from ..core.result import AnyResult
from ..errors import printable
from ..features import feature_of
from .html import for_citing


@dataclass(frozen=True)
class Paper:
    opening: list[str]
    """The prompt, the headline and the lines under it."""
    notes: list[str]
    """Warnings first."""
    blocks: list[Block]
    citing: list[Block]
    command: str


def one_line(text: object) -> str:
    return " ".join(printable(text).split())


def is_flagged(cell: object) -> bool:
    return isinstance(cell, Cell) and cell.flagged


def _on_paper(block: Block) -> Block | None:
    if block.pictures:
        return None
    # A plot's help is about its dots and lines. Its figures are in its table, or else in its alternative text.
    if block.figure and not block.table:
        return Block(block.id, block.title, block.alt)
    return block


def paper(result: AnyResult) -> Paper:
    feature = feature_of(result)
    view, (headline, *lines) = feature.view(result), feature.sentences(result)
    *citing, command = for_citing(result)
    opening = [f"Prompt: “{view.prompt}”" if view.prompt else "", headline, " ".join(lines)]
    return Paper(
        opening=[text for text in opening if text],
        notes=[note.text for note in sorted(result.notes, key=lambda note: not note.warning)],
        blocks=[shown for block in view.blocks if (shown := _on_paper(block))],
        citing=citing,
        command=command.help,
    )
