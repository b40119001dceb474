"""What a job would do, for a dry run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..settings import Limits
from .feature import Command
from .phrases import count
from .schema import Data, Note


class Plan(Data):
    prompts: list[str]
    images: int
    """How many would be generated."""
    notes: list[Note]

    @property
    def cost(self) -> str:
        return f"{count(len(self.prompts), 'prompt')}, and {count(self.images, 'image')} to generate."


@dataclass(frozen=True)
class PlannedCommand(Command):
    """A command whose request has `dry_run`."""

    plan: Callable[[Any, Limits], Plan]
    """It loads no model and writes nothing."""
