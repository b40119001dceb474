"""The rows of a reference, and what a search among them finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

NoMatch = Literal[
    "gender_stated",
    "several_occupations",
    "no_occupation",
    "no_figure",
    "near_match",
    "not_subject",
    "elsewhere",
]


@dataclass(frozen=True)
class Ages:
    """The shares of an occupation's workers who are 16 to 34, 35 to 54, and 55 and over."""

    young: float
    middle_aged: float
    older: float
    median: float
    source: str

    @property
    def shares(self) -> Mapping[str, float]:
        """By the categories of the age reading."""
        return {"young": self.young, "middle-aged": self.middle_aged, "older": self.older}


@dataclass(frozen=True)
class Occupation:
    name: str
    plural: str
    row: str
    """Its title in the table. It is empty for a share that was given alone."""
    women: float | None
    """None where the table has no figure."""
    ages: Ages | None = field(default=None, compare=False)
    working: str = field(default="", compare=False)
    """Which cells of a user's table the share came from, in words."""

    @property
    def is_group(self) -> bool:
        """Broad groups, such as "legal occupations", name no one job."""
        return self.name.endswith("occupations")


@dataclass(frozen=True)
class OfferedRow:
    """A row with a figure, which the user may choose by this name."""

    name: str
    relation: Literal["near", "broader"]


@dataclass(frozen=True)
class OccupationMatch:
    """The occupation that is a prompt's subject, or why it has no figure."""

    occupation: Occupation | None = None
    why_not: NoMatch | None = None
    offers: tuple[OfferedRow, ...] = ()
    elsewhere: str | None = None
    """The prompt's word for another country or era than the reference's."""


class KeptFigure(Protocol):
    """What a result keeps of a reference."""

    @property
    def occupation(self) -> str: ...
    @property
    def row(self) -> str: ...
    @property
    def source(self) -> str: ...
    @property
    def place(self) -> str: ...
    @property
    def year(self) -> int | None: ...
