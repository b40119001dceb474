"""Changing a saved audit, labelled set or study with no model: labels by eye, the reference, and the filter."""

from ...core.feature import Command
from . import request, run

COMMAND = Command(
    "review",
    "check a random sample by eye, or change a saved result's reference",
    request.Review,
    run.review,
    sheet=run.sheet,
    revises=True,
)
