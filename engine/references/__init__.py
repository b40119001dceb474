"""Reference figures, and finding an occupation in a prompt."""

from .choices import COLUMN_OPTIONS, ColumnNames, UnclearTable
from .gender import states_gender
from .occupations import Ages, Figure, Match, Mention, NoMatch, Occupation, Offer
from .reference import Reference
from .us import PUBLISHED, US_EVERYWHERE, us_labour
from .user_reference import column_choices, given_reference, read_reference, share_reference

__all__ = [
    "COLUMN_OPTIONS",
    "PUBLISHED",
    "US_EVERYWHERE",
    "Ages",
    "ColumnNames",
    "Figure",
    "Match",
    "Mention",
    "NoMatch",
    "Occupation",
    "Offer",
    "Reference",
    "UnclearTable",
    "column_choices",
    "given_reference",
    "read_reference",
    "share_reference",
    "states_gender",
    "us_labour",
]
