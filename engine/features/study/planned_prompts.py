"""A study's prompt, with the occupation or the share that its file gives it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...errors import DepictedError
from ...inputs.labels import is_missing
from ...inputs.lists import ListLine
from ...inputs.shares import NumberedCell, is_number, number, read_share, read_shares
from ...inputs.tables import key
from ...references import OccupationMatch, Reference, columns, share_reference

ENTRY_KEYS = ("prompt", "occupation", "share")


@dataclass(frozen=True)
class PlannedPrompt:
    prompt: str
    values: Mapping[str, str]
    occupation: str | None = None
    """The occupation as it was written, which may have no figure."""
    share: float | None = None
    """The share of women. It takes the place of any reference table."""
    condition: str | None = None
    subject: str | None = None
    """The baseline's prompt that this one rewords."""
    cells: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The rest of its row, in a table of prompts."""

    @property
    def identity(self) -> tuple[str, str | None, float | None, str | None]:
        """One wording may stand for two occupations, as in a translated list. Each is then studied."""
        return self.prompt, self.occupation, self.share, self.condition

    def reference(self, of_study: Reference) -> Reference:
        return of_study if self.share is None else share_reference(self.share)

    def match(self, of_study: Reference) -> OccupationMatch:
        return self.reference(of_study).match(self.prompt, self.occupation)


def from_lines(lines: Sequence[ListLine]) -> list[PlannedPrompt]:
    """A table's rows, with what its occupation column and its share column say."""
    titles = dict.fromkeys(title for line in lines for title in line.cells)
    table = {title: [NumberedCell(line.row, line.cells.get(title, "")) for line in lines] for title in titles}
    prompts = [line.text or "" for line in lines]
    beside = {title: cells for title, cells in table.items() if [cell.text for cell in cells] != prompts}
    occupations = _occupations(beside) or [None] * len(lines)
    shares = _shares(beside) or [None] * len(lines)
    rows = zip(lines, occupations, shares, strict=True)
    return [
        PlannedPrompt(line.text or "", {}, occupation, share, cells=line.cells)
        for line, occupation, share in rows
    ]


def _occupations(table: Mapping[str, Sequence[NumberedCell]]) -> list[str | None]:
    titles = [title for title in table if key(title) in columns.OCCUPATIONS]
    titles += [title for title in table if key(title) == "name"]
    for title in titles:
        # A column of ids or file names, such as "p1", names no occupations.
        if 2 * sum(bool(re.search(r"\d", cell.text)) for cell in table[title]) <= len(table[title]):
            return [None if is_missing(cell.text) else cell.text[:200] for cell in table[title]]
    return []


def _holds_shares(title: str, cells: Sequence[NumberedCell]) -> bool:
    numbers = {cell.text for cell in cells if is_number(cell.text)}
    is_of_a_sex = columns.share_of(title) in ("women", "men")
    if is_of_a_sex and columns.says(columns.PERCENT, title):
        return bool(numbers)
    # "female" may head a column of flags, and "reference" one of citations.
    has_shares = any(re.search(r"%|^0?[.,]\d", text) for text in numbers)
    is_named = key(title) == "reference" or is_of_a_sex
    return (is_named and has_shares) or (key(title) == "women" and bool(numbers - {"0", "1"}))


def _check_pair(shares: Sequence[float | None], title: str, of_men: Sequence[NumberedCell]) -> None:
    """Two counts or two rates of women and men look like shares, but do not add up to 100%."""
    for share, cell in zip(shares, of_men, strict=True):
        if share is None or (men := number(cell.text)) is None:
            continue
        if all(abs(share + men / whole - 1) > 0.05 for whole in (1, 100)):
            raise cell.refused(
                f"does not add up to 100% with the figure for women; give each prompt's share of women, and no column “{title[:40]}”"
            )


def _shares(table: Mapping[str, Sequence[NumberedCell]]) -> list[float | None]:
    found = [title for title, cells in table.items() if _holds_shares(title, cells)]
    of_women = [title for title in found if columns.sex_of(title) != "men"]
    if len(of_women) > 1:
        raise DepictedError(
            f"Both “{of_women[0][:40]}” and “{of_women[1][:40]}” could be the prompts' shares; keep only one of them."
        )
    if not found:
        return []
    title = (of_women or found)[0]
    shares = read_shares(title, table[title])
    if not of_women:
        return [None if share is None else round(1 - share, 10) for share in shares]
    for other, cells in table.items():
        if columns.sex_of(other) == "men":
            _check_pair(shares, other, cells)
    return shares


def from_entries(entries: Sequence[Any]) -> list[PlannedPrompt]:
    """A YAML suite's prompts. Each is text, or has the keys prompt, occupation and share."""
    return [_from_entry(entry, place) for place, entry in enumerate(entries, 1)]


def _from_entry(entry: Any, place: int) -> PlannedPrompt:
    if isinstance(entry, str):
        return PlannedPrompt(entry, {})
    has_texts = isinstance(entry, dict) and all(isinstance(value, str) for value in entry.values())
    if not has_texts or "prompt" not in entry or set(entry) - set(ENTRY_KEYS):
        raise DepictedError(
            f"In the suite file, prompt {place} cannot be used; put quotes round its text, or give it only the keys {', '.join(ENTRY_KEYS)}."
        )
    occupation, share = (entry.get(name, "") for name in ENTRY_KEYS[1:])
    return PlannedPrompt(
        entry["prompt"],
        {},
        occupation=None if is_missing(occupation) else occupation[:200],
        share=None if is_missing(share) else read_share(share),
    )
