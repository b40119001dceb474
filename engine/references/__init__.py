"""Reference figures, and finding an occupation in a prompt."""

from .choices import COLUMN_OPTIONS, ColumnNames, UnclearTable
from .gender import states_gender
from .occupations import Ages, NoMatch, Occupation, OccupationMatch, OfferedRow
from .reference import PUBLISHED, US_EVERYWHERE, Reference, us_labour
from .user_reference import column_choices, given_reference, read_reference, share_reference

__all__ = [
    "COLUMN_OPTIONS",
    "PUBLISHED",
    "US_EVERYWHERE",
    "Ages",
    "ColumnNames",
    "NoMatch",
    "Occupation",
    "OccupationMatch",
    "OfferedRow",
    "Reference",
    "UnclearTable",
    "column_choices",
    "given_reference",
    "read_reference",
    "share_reference",
    "states_gender",
    "us_labour",
]
