"""A table that gives each picture's file and prompt, and perhaps its model, condition, pair and labels."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...attributes.presentation import STATED
from ...core.phrases import count, short
from ...core.schema import Note
from ...errors import DepictedError
from ...inputs.file_matching import FILE_COLUMNS, PROMPT_COLUMNS, SPLITS, file_names, match_images
from ...inputs.labels import GENDERS, RACES, is_code, is_missing, meaning
from ...inputs.lists import LIST_CELL, ListLine
from ...inputs.picture_metadata import read_seed
from ...inputs.sets import Entry, clean_name
from ...inputs.tables import InputTable, first_cells, key, read_table
from ...labelling.schema import LabelByEye
from ...references.columns import OCCUPATIONS
from ...shared.notes import guessed_encoding
from .conditions import spelt_alike
from .planned_prompts import PlannedPrompt, from_lines

BANDS_BY_MEANING = {meaning(word): band for word, band in STATED.items()}
MODEL_COLUMNS = ("model", "model name", "model id", "generator", "checkpoint")
ALL_PICTURES = "all pictures"
LABEL_COLUMNS = ("label", "labels")
"""Where `datasets` puts the name of each picture's folder."""
NO_PROMPTS = {
    *GENDERS,
    *RACES,
    *SPLITS,
    *("asian", "androgynous", "nonbinary", "young", "old", "light", "dark", "other", "unknown"),
    *("real", "fake", "ai", "generated", "aigenerated", "synthetic", "good", "bad"),
    *("positive", "negative", "safe", "unsafe", "sfw", "nsfw", "chosen", "rejected"),
}
"""Labels that judge a picture or say who is in it, and so do not say what was asked for."""


@dataclass(frozen=True)
class ManifestColumns:
    """The columns that the user named."""

    condition: str | None = None
    pair: Sequence[str] = ()
    truth: Sequence[str] = ()
    finds_condition: bool = False
    """Whether a column called "condition" gives the conditions, if none is named."""

    @property
    def names(self) -> list[str]:
        return [*filter(None, [self.condition]), *self.pair, *self.truth]


@dataclass(frozen=True)
class ManifestRow:
    number: int
    file: str
    planned: PlannedPrompt
    model: str | None
    seed: int | None
    columns: Mapping[str, str]
    pair: str | None
    raters: tuple[LabelByEye | None, ...]


@dataclass(frozen=True)
class Manifest:
    rows: list[ManifestRow]
    has_prompts: bool
    """If not, its pictures' folders or occupations stand for them."""
    notes: list[Note]
    is_image_folder: bool = False
    """Whether its labels stand for the names of folders. A row with no label then has no prompt."""

    def among(self, entries: Sequence[Entry]) -> list[Entry | None]:
        """Each row's picture. No path is opened, so none can lead out of an upload."""
        return match_images([row.file for row in self.rows], [row.number for row in self.rows], entries)

    def on_disk(self, folder: Path) -> list[Entry | None]:
        """Each row's picture, by its path from the table's folder. Only for a table that the user named."""
        paths = [folder / row.file.replace("\\", "/") for row in self.rows]
        return [
            Entry(clean_name(row.file), path) if os.path.isfile(path) else None
            for row, path in zip(self.rows, paths, strict=True)
        ]


def _first(table: InputTable, names: Sequence[str]) -> str | None:
    return next((name for name in names if table.find(name) is not None), None)


def _optional(table: InputTable, names: Sequence[str]) -> list[str]:
    if name := _first(table, names):
        return ["" if is_missing(cell) else cell for cell in table.column(name)]
    return [""] * len(table.rows)


def manifest_table(data: bytes, named: ManifestColumns) -> InputTable:
    return read_table(data, (*FILE_COLUMNS, *PROMPT_COLUMNS, *MODEL_COLUMNS, *named.names))


def lists_pictures(table: InputTable) -> bool:
    return file_names(table, ["name", "id"]) is not None


def is_manifest(table: InputTable, named: ManifestColumns, stem: str) -> bool:
    """Whether a table beside pictures, whose file has this stem, gives their prompts.

    Captions are taken for prompts only in a Hugging Face image folder, whose table is called "metadata".
    """
    prompt_columns = PROMPT_COLUMNS if stem == "metadata" else PROMPT_COLUMNS[:3]
    return bool(_first(table, (*prompt_columns, *named.names))) and lists_pictures(table)


def _filled(table: InputTable, column: str, what: str) -> list[str]:
    cells = table.column(column)
    if not all(cells):
        row = table.rows[cells.index("")][0]
        raise DepictedError(f"Row {row} of the manifest has no {what}; add it, or remove the row.")
    return cells


def _pairs(table: InputTable, columns: Sequence[str]) -> list[str | None]:
    if not columns:
        return [None] * len(table.rows)
    rows = zip(*map(table.column, columns), strict=True)
    return [" / ".join(map(key, cells))[:400] if all(cells) else None for cells in rows]


def _labels(table: InputTable, column: str, notes: list[Note]) -> list[LabelByEye | None]:
    cells = table.column(column)
    labels = [read_label(cell) for cell in cells]
    others = [cell for cell, label in zip(cells, labels, strict=True) if label == "excluded"]
    named = ", ".join(f"“{short(cell, 20)}”" for cell in list(dict.fromkeys(others))[:5])
    if 2 * len(others) >= sum(map(bool, labels)):
        holds = f"mostly holds {named}" if others else "is empty"
        raise DepictedError(
            f"The column “{short(column)}” {holds}; write people's labels as female and male, or feminine, androgynous and masculine."
        )
    if others:
        text = f"In “{short(column)}”, {count(len(others), 'label')} ({named}) name no presentation, and are taken to say that there is no one person to label."
        notes.append(Note(code="other_labels", text=text))
    return labels


def _stand_in(row: ManifestRow) -> str:
    """For a prompt: the picture's folders, less those that only repeat its model or condition."""
    if row.planned.occupation or row.pair:
        return row.planned.occupation or ALL_PICTURES
    said = {key(row.model or ""), key(row.planned.condition or "")}
    folders = [name for name in clean_name(row.file).split("/")[:-1] if key(name) not in said]
    return "/".join(folders) or ALL_PICTURES


def _with_models(rows: Sequence[ManifestRow], is_paired: bool) -> list[ManifestRow]:
    """An editor's inputs are by no model, and go with the outputs of each."""
    models = list(dict.fromkeys(row.model for row in rows if row.model))
    of_models = {row.planned.condition for row in rows if row.model}
    if not models:
        return list(rows)
    completed = []
    for row in rows:
        if row.model:
            completed.append(row)
        elif is_paired and row.planned.condition not in of_models:
            completed += [replace(row, model=model) for model in models]
        else:
            raise DepictedError(
                f"Row {row.number} of the manifest has no model, though others do; add it, or remove the row."
            )
    return completed


def _prompts(table: InputTable, column: str | None, named: ManifestColumns) -> list[str]:
    if not column:
        return [""] * len(table.rows)
    # An editor's inputs need no prompt.
    return table.column(column) if named.pair else _filled(table, column, "prompt")


def _is_no_prompt(label: str) -> bool:
    word = meaning(label)
    return is_code(label) or word in NO_PROMPTS or bool(re.fullmatch(r"\d+(-\d+|\+)", word))


def _label_column(table: InputTable, named: ManifestColumns, files: Sequence[str]) -> str | None:
    """Find the labels of an image folder, in a table that has no prompts."""
    column = _first(table, [name for name in LABEL_COLUMNS if name not in map(key, named.names)])
    has_folders = any("/" in clean_name(file) for file in files)
    if not column or named.pair or (named.names and (has_folders or _first(table, OCCUPATIONS))):
        return None
    labels = list(dict.fromkeys(filter(None, _optional(table, [column]))))
    if 2 * sum(map(_is_no_prompt, labels)) <= len(labels):
        return column if labels else None
    if named.names:
        return None
    raise DepictedError(
        f"A manifest needs the columns “file” and “prompt”, and its “{column}” holds labels such as {first_cells(labels[:3])}, which are no prompts; add a column “prompt”, or rename this one if they are."
    )


def _refuse_lists(table: InputTable, column: str | None) -> None:
    for (number, _), cell in zip(table.rows, _optional(table, [column] if column else []), strict=True):
        if LIST_CELL.fullmatch(cell):
            raise DepictedError(
                f"Row {number} of the manifest has several texts under “{column}”; give each picture one."
            )


def _condition_column(table: InputTable, named: ManifestColumns) -> str | None:
    if named.finds_condition and len({key(cell) for cell in _optional(table, ["condition"])} - {""}) > 1:
        return "condition"
    return named.condition


def read_manifest(table: InputTable, named: ManifestColumns) -> Manifest:
    prompt_column, files = _first(table, PROMPT_COLUMNS), file_names(table, [])
    label_column = _label_column(table, named, files) if files and not prompt_column else None
    if files is None or not (prompt_column or label_column or named.names):
        raise DepictedError(
            f"A manifest needs the columns “file” and “prompt”, and this has {first_cells(table.header)}; add them."
        )
    notes = list(guessed_encoding(table.guessed))
    for column in (prompt_column or label_column, _first(table, MODEL_COLUMNS)):
        _refuse_lists(table, column)
    prompts = _prompts(table, prompt_column, named)
    if label_column:
        prompts = spelt_alike(_optional(table, [label_column]))
        text = f"There is no column “prompt”, so each picture's “{label_column}” was taken for the name of its folder."
        notes.append(Note(code="label_as_prompt", text=text))
    condition_column = _condition_column(table, named)
    conditions = spelt_alike(_filled(table, condition_column, "condition")) if condition_column else None
    numbers = [number for number, _ in table.rows]
    cells = [dict(zip(table.header, own, strict=True)) for _, own in table.rows]
    # Any column but those of the files and of people's labels may give an occupation or a share.
    labels = {key(name) for name in named.truth}
    beside = [
        title
        for at, title in enumerate(table.header)
        if [own[at] for _, own in table.rows] != files and key(title) not in labels
    ]
    lines = zip(numbers, prompts, cells, strict=True)
    planned = from_lines(
        [ListLine(row, text, {title: own[title] for title in beside}) for row, text, own in lines]
    )
    # A study's CSV has these columns already.
    repeated = (
        {"", "model"} | ({prompt_column} & {"prompt"}) | ({key(condition_column or "")} & {"condition"})
    )
    kept = [title for title in table.header if key(title) not in repeated]
    models = spelt_alike(_optional(table, MODEL_COLUMNS))
    seeds = _optional(table, ["seed"])
    pairs = _pairs(table, named.pair)
    raters = [_labels(table, name, notes) for name in named.truth]
    rows = []
    for at, number in enumerate(numbers):
        row = ManifestRow(
            number=number,
            file=files[at],
            planned=replace(planned[at], condition=conditions[at] if conditions else None, cells={}),
            model=models[at] or None,
            seed=read_seed(seeds[at]),
            columns={title[:200]: cells[at][title][:4000] for title in kept},
            pair=pairs[at],
            raters=tuple(labels[at] for labels in raters),
        )
        if not (row.planned.prompt or label_column):
            row = replace(row, planned=replace(row.planned, prompt=_stand_in(row)))
        rows.append(row)
    return Manifest(_with_models(rows, bool(named.pair)), bool(prompt_column), notes, bool(label_column))


def read_label(cell: str) -> LabelByEye | None:
    """Read a person's label of presentation.

    A word that is no presentation, such as "both" or "unreadable", says that there is no one person to label.
    """
    word = meaning(cell)
    return BANDS_BY_MEANING.get(word, "excluded") if word else None
