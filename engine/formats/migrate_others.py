"""Results that are no table of people."""

from ..core.feature import Record


def migrate(stored: Record) -> None:
    """Change a result of format 1 in place."""
