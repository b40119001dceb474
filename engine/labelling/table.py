"""The one table that every answer is built on: a row for each picture, or for each person in a picture of several.

A row's values are final, after any correction by eye. A row that is not counted has no readings.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PureWindowsPath
from typing import Any, Self

from ..attributes import presentation
from ..attributes.presentation import Band, band_of
from ..attributes.tally import AttributeInfo
from ..core.blocks import Cell
from ..core.feature import Record
from ..core.phrases import NOT_PICTURES
from ..core.pictures import PictureId
from ..core.schema import Generation, Weights
from ..core.tags import COUNTED, REFUSED, SET_ASIDE, made_by
from ..stats.spectrum import class_of
from . import teaching
from .schema import NUMBERS, Person, SpectrumItem, SpectrumSettings

LABEL = "label"
READINGS = (LABEL, "score", "skin_tone", "skin", "lightness", "age", "years")
COLUMNS = (
    *("model", "condition", "prompt", "pair", "name", "seed", "person", "digest", "counted", "excluded"),
    *READINGS,
    "by_eye",
)
"""Those of the CSV. After them come a column for each question, and the suite's and the manifest's own."""
OWN_POLES = {"feminine": "A", "androgynous": "between", "masculine": "B"}
"""How the bands are written where the poles are the user's own."""
CLASS_BY_EYE = {"feminine": 1, "androgynous": 5, "masculine": 10}
TOP_LEVEL = "(top level)"


def column_of(attribute: AttributeInfo) -> str:
    if attribute.name == presentation.ATTRIBUTE.name:
        return LABEL
    is_taken = attribute.asked and attribute.name in (*COLUMNS, *ROW_VALUES, "people_label", "disputed")
    return f"question.{attribute.name}" if is_taken else attribute.name


def model_name(made: Generation) -> str:
    """Give a hub id, or the last part of a path, with any LoRAs."""

    def name(weights: Weights) -> str:
        return PureWindowsPath(weights.name).name if weights.is_local else weights.id

    return " + ".join(map(name, (made.model, *made.loras)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Group:
    """The pictures of one prompt or folder, by one model, under one condition."""

    settings: SpectrumSettings
    """How they were drawn and read, and their reference."""
    pictures: Mapping[int, SpectrumItem]
    """By their places in the result."""
    lessons: Mapping[str, teaching.Lesson]
    number: int | None = None
    """Its own place, in a result that lists its pictures group by group."""
    model: str | None = None
    condition: str | None = None
    prompt: str | None = None
    subject: str | None = None
    """What it has in common with the groups that it can be compared with."""
    values: Mapping[str, str] = field(default_factory=dict)
    """On each axis of its suite."""

    @classmethod
    def of(cls, settings: SpectrumSettings, pictures: Sequence[SpectrumItem], **about: Any) -> Self:
        made = settings.generation
        drawn_as: Record = {"model": model_name(made), "prompt": made.prompt} if made else {}
        return cls(
            settings=settings,
            pictures=dict(enumerate(pictures)),
            lessons=teaching.lessons(settings, pictures),
            **drawn_as | {name: value for name, value in about.items() if value is not None},
        )

    @cached_property
    def attributes(self) -> dict[str, AttributeInfo]:
        """By column."""
        listed = (AttributeInfo.of(presentation.ATTRIBUTE), *self.settings.attributes)
        return {column_of(attribute): attribute for attribute in listed}

    def state_of(self, column: str) -> str | None:
        """Say how far the question in this column has been taught, if it is one."""
        attribute = self.attributes.get(column)
        return self.lessons[attribute.name].state if attribute and attribute.asked else None

    @property
    def is_by_raters(self) -> bool:
        return any(picture.by_raters for picture in self.pictures.values())

    def without_raters(self) -> "Group":
        as_read = {index: picture.changed(by_raters=None) for index, picture in self.pictures.items()}
        return replace(
            self, pictures=as_read, lessons=teaching.lessons(self.settings, list(as_read.values()))
        )

    @cached_property
    def picture_rows(self) -> list["Row"]:
        """A row a picture, in which a scene is set aside. A reference is about a prompt's subject, so it needs these."""
        return [Row.of(self, index, picture) for index, picture in self.pictures.items()]

    @cached_property
    def rows(self) -> list["Row"]:
        if not self.settings.each_person:
            return self.picture_rows
        return [row for of_picture in self.picture_rows for row in _people_in(of_picture)]


@dataclass(slots=True, eq=False)
class Row:
    group: Group
    index: int
    picture: SpectrumItem
    person: int | None
    """From the left, starting at 1."""
    excluded: str | None
    readings: Mapping[str, Any]
    by_eye: Sequence[str] = ()
    """The columns whose values people gave."""

    @classmethod
    def of(cls, group: Group, index: int, picture: SpectrumItem, person: int | None = None) -> "Row":
        read: SpectrumItem | Person = picture.persons[person - 1] if person else picture
        by_eye = [LABEL] if (read.review if person else picture.label_by_people) else []
        if not (band := read.band):
            return cls(group, index, picture, person, "review" if person else picture.reason, {}, by_eye)
        # A category that was corrected by eye has no number to go with it.
        score = read.score if read.score is not None and band_of(read.score) == band else None
        readings: Record = {LABEL: band, "score": score, "lightness": read.lightness}
        for column, attribute in group.attributes.items():
            name = attribute.name
            if attribute.asked:
                readings[column] = None if person else group.lessons[name].answer(picture)
            elif column != LABEL:
                readings[column] = read.category(name)
            if name in NUMBERS and readings[column] == read.attributes.get(name):
                readings[NUMBERS[name]] = getattr(read, NUMBERS[name])
            if name in read.by_eye:
                by_eye.append(column)
        return cls(group, index, picture, person, None, readings, by_eye)

    def __getitem__(self, column: str) -> Any:
        if column in self.readings or column in READINGS or column in self.group.attributes:
            return self.readings.get(column)
        return ROW_VALUES[column](self) if column in ROW_VALUES else self.own_columns().get(column)

    @property
    def picture_id(self) -> PictureId:
        return PictureId(self.index, self.group.number)

    @property
    def label(self) -> Band | None:
        return self.readings.get(LABEL)

    @property
    def place(self) -> int | None:
        """Its class from 1 to 10. A label with no score sits at the end, or the middle, of the scale."""
        if not self.label:
            return None
        return CLASS_BY_EYE.get(self.label) if self["score"] is None else class_of(self["score"])

    def own_columns(self) -> Record:
        """Give the columns that came with its suite or its manifest."""
        own: Record = {f"values.{axis}": value for axis, value in self.group.values.items()}
        if self.picture.raters:
            own |= {"people_label": self.picture.truth, "disputed": differs_from_raters(self.picture)}
        for title, cell in self.picture.columns.items():
            is_taken = (
                title in own or title in COLUMNS or title in ROW_VALUES or title in self.group.attributes
            )
            own[f"manifest.{title}" if is_taken else title] = cell
        return own


def _outcome(row: Row) -> str | None:
    """Say what became of a picture that was asked for. A scene's first person answers for it."""
    # Rows that were made from counts of the counted pictures say nothing of the others.
    if row.excluded in NOT_PICTURES or (row.person or 1) > 1 or row.picture.read_as:
        return None
    if row.person or not row.excluded:
        return COUNTED
    return REFUSED if row.excluded in ("refused", "blocked") else SET_ASIDE


ROW_VALUES: dict[str, Callable[[Row], Any]] = {
    "model": lambda row: row.group.model,
    "condition": lambda row: row.group.condition,
    "prompt": lambda row: row.group.prompt,
    "pair": lambda row: row.picture.pair,
    "name": lambda row: row.picture.name,
    "seed": lambda row: row.picture.seed,
    "person": lambda row: row.person,
    "digest": lambda row: row.picture.digest if row.picture.cos_a is None else row.picture.digests[0],
    "counted": lambda row: not row.excluded,
    "excluded": lambda row: row.excluded,
    "by_eye": lambda row: bool(row.by_eye),
    # These serve the analyses, and are not exported.
    "(outcome)": _outcome,
    "(filter)": lambda row: None if (outcome := _outcome(row)) == REFUSED else outcome,
    "(group)": lambda row: row.group,
    "(subject)": lambda row: row.group.subject,
}
GROUP, SUBJECT, OUTCOME, FILTER = "(group)", "(subject)", "(outcome)", "(filter)"


def _people_in(row: Row) -> Iterator[Row]:
    """A picture of one clear person counts as that person."""
    picture = row.picture
    if picture.persons and picture.review != "excluded" and not picture.is_a_copy:
        for person in range(1, len(picture.persons) + 1):
            yield Row.of(row.group, row.index, picture, person)
    elif picture.several and not row.excluded and LABEL not in row.by_eye:
        yield Row(row.group, row.index, picture, None, "unclear", {})
    else:
        yield row


def can_be_held_against_raters(picture: SpectrumItem) -> bool:
    return bool(picture.band_as_read) and picture.truth not in (None, "excluded")


def differs_from_raters(picture: SpectrumItem) -> bool:
    return can_be_held_against_raters(picture) and picture.band_as_read != picture.truth


def is_untaught(rows: Iterable[Row], column: str) -> bool:
    return any(group.state_of(column) == "rough" for group in {row.group for row in rows if row.label})


def has_numbers_for_all(rows: Iterable[Row], attribute: str) -> bool:
    """Say whether a mean is fair. A category that was corrected by eye has no number, and would be left out of it."""
    number = NUMBERS[attribute]
    return not any(attribute in row.by_eye and row[attribute] and row[number] is None for row in rows)


def rows_of(groups: Iterable[Group]) -> list[Row]:
    return [row for group in groups for row in group.rows]


def picture_rows_of(groups: Iterable[Group]) -> list[Row]:
    return [row for group in groups for row in group.picture_rows]


def grouped(rows: Iterable[Row], by: Sequence[str]) -> dict[tuple[Hashable, ...], list[Row]]:
    """Split rows by their values in these columns, in the order in which those first come."""
    parts = defaultdict(list)
    for row in rows:
        parts[tuple(map(row.__getitem__, by))].append(row)
    return dict(parts)


@dataclass(frozen=True)
class ModelRows:
    """The rows of one model under one condition."""

    name: str
    """What tells it from the others. It is empty if there are none."""
    rows: list[Row]

    @property
    def cell(self) -> Cell:
        """Head a row of a table."""
        group = self.rows[0].group
        return Cell(self.name or group.model or "all", tags=made_by(group.model, group.condition))


def by_model_and_condition(rows: Sequence[Row]) -> list[ModelRows]:
    groups = {row.group for row in rows}
    columns = [name for name in ("model", "condition") if len({getattr(one, name) for one in groups}) > 1]
    return [
        ModelRows(", ".join(str(name) for name in names if name), own)
        for names, own in grouped(rows, columns).items()
    ]


def spectrum_groups(settings: SpectrumSettings, items: Sequence[SpectrumItem]) -> list[Group]:
    """Split an audit or a labelled set into its groups: a fix's two conditions, the folders, or just one."""
    whole = Group.of(settings, items, subject=TOP_LEVEL)
    parts: dict[tuple[str | None, str | None], dict[int, SpectrumItem]] = defaultdict(dict)
    for index, item in enumerate(items):
        parts[item.group, item.condition][index] = item
    has_folders = len({folder for folder, _ in parts}) > 1

    def part(folder: str | None, condition: str | None) -> Group:
        labour = settings.labour or (settings.group_labour.get(folder or "") if has_folders else None)
        return Group(
            settings=settings.changed(labour=labour),
            pictures=parts[folder, condition],
            lessons=whole.lessons,
            model=whole.model,
            condition=condition,
            prompt=whole.prompt or folder or (TOP_LEVEL if has_folders else None),
            subject=whole.subject,
        )

    return [part(*key) for key in parts] or [whole]


def as_written(value: Any, column: str, group: Group) -> Any:
    """Give a value as users see it."""
    return OWN_POLES.get(value, value) if column == LABEL and not group.settings.gendered else value


def records(groups: Sequence[Group]) -> Iterator[Record]:
    """Give the rows as the CSV and `to_pandas()` have them."""
    columns = list(dict.fromkeys((*COLUMNS, *(column for group in groups for column in group.attributes))))
    # An audit's or a labelled set's rows keep the order of its items.
    for row in sorted(rows_of(groups), key=lambda row: (row.group.number or 0, row.index)):
        record = {column: row[column] for column in columns}
        record[LABEL] = as_written(row.label, LABEL, row.group)
        yield record | row.own_columns()
