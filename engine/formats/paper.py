"""What of a result goes on paper, where there are no pictures or plots."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..core.blocks import Block, Cell, Table
from ..core.phrases import Ranged, short
from ..core.result import AnyResult
from ..errors import DepictedError, printable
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


def with_brackets(table: Table) -> Table:
    """Each estimate as "12 [8, 17]", with its unit in the head of its column."""

    def estimate(cell: object) -> Ranged | None:
        text = cell.text if isinstance(cell, Cell) else cell
        return text if isinstance(text, Ranged) else None

    head, columns = [], []
    for title, *cells in zip(table.head, *table.rows, strict=True):
        units = {found.unit for cell in cells if (found := estimate(cell))}
        if len(units) != 1:
            head.append(str(title))
            columns.append(cells)
            continue
        head.append(f"{title} ({unit})" if (unit := units.pop()) else str(title))
        columns.append(
            [
                Cell(found.bracketed, flagged=is_flagged(cell)) if (found := estimate(cell)) else cell
                for cell in cells
            ]
        )
    return Table(head, list(zip(*columns, strict=True)))


def bracketed(block: Block) -> Block:
    """The block as a paper sets it, with a word on its brackets if it has any."""
    assert block.table
    table = with_brackets(block.table)
    has_intervals = [tuple(row) for row in block.table.rows] != table.rows
    return replace(
        block,
        table=table,
        help=f"{block.help} Brackets hold 95% intervals, or wider ones where they are corrected.".strip()
        if has_intervals
        else block.help,
    )


def chosen(
    blocks: Sequence[Block], name: str | None, main: str | None, noun: str, others: Sequence[str] = ()
) -> Block:
    """The block with this id. With no name, or "main", it is the main one, or else the first.

    `others` are further names that the caller takes, for the message.
    """
    by_id = {block.id: block for block in blocks}
    if not blocks:
        raise DepictedError(f"This result has no {noun}; export it in another form.")
    if name in (None, "main"):
        return by_id.get(main or "", blocks[0])
    if name not in by_id:
        names = ", ".join([*others, *list(by_id)[:20]]) + (
            f" and {len(by_id) - 20} more" if len(by_id) > 20 else ""
        )
        raise DepictedError(f"There is no {noun} “{short(name or '')}”; choose from {names}.")
    return by_id[name]


def main_table(result: AnyResult, name: str | None = None) -> Block:
    view = feature_of(result).view(result)
    return chosen([block for block in view.blocks if block.table], name, view.main_table, "table")


def _on_paper(block: Block) -> Block | None:
    if (block.pictures or block.faces) and not block.table:
        return None
    # A plot's help is about its dots and lines. Its figures are in its table, or else in its alternative text.
    if (block.figure or block.panels) and not block.table:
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
