"""Reference figures, and finding an occupation in a prompt."""

from .gender import states_gender
from .measures import ColumnNames
from .occupations import Ages, Figure, Match, Mention, NoMatch, Occupation, Offer
from .reference import Reference
from .us import PUBLISHED, us_labour
from .user_reference import column_titles, given_reference, read_reference, share_reference

__all__ = [
    "PUBLISHED",
    "Ages",
    "ColumnNames",
    "Figure",
    "Match",
    "Mention",
    "NoMatch",
    "Occupation",
    "Offer",
    "Reference",
    "column_titles",
    "given_reference",
    "read_reference",
    "share_reference",
    "states_gender",
    "us_labour",
]
