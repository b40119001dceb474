"""Turns what was stored in format 1 into format 2, as it is opened. No other module knows of format 1."""

from ..core.feature import Record
from . import migrate_others


def result(stored: Record) -> Record:
    """Bring a result, from a file or a link, to today's format."""
    if stored["format"] == 1:
        migrate_others.migrate(stored)
    return stored
