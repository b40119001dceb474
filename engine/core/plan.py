"""What a job would do, for a dry run."""

from collections.abc import Callable
from dataclasses import dataclass

from .blocks import Table
from .feature import Command
from .phrases import count, percent, short
from .schema import Data, Note


class PlannedSet(Data):
    """One model's pictures for one prompt of a study."""

    model: str | None
    condition: str | None
    prompt: str
    subject: str | None
    pictures: int
    occupation: str | None
    reference: float | None


class Plan(Data):
    prompts: list[str]
    images: int
    """How many would be generated."""
    notes: list[Note]
    paid_requests: int = 0
    """How many of them a service would charge for. Those that a study already has are left out."""
    sets: list[PlannedSet] = []

    def table(self) -> Table:
        """A row a prompt, with every model that has pictures of it."""
        prompts: dict[tuple[str, ...], list[str]] = {}
        for one in self.sets:
            women = "–" if one.reference is None else percent(one.reference, 1)
            job = one.occupation or ("none found" if one.reference is None else "a given share")
            pictures = f"{short(one.model, 24)} {one.pictures}" if one.model else str(one.pictures)
            prompts.setdefault((one.prompt, one.condition or "", job, women), []).append(pictures)
        rows = [(short(prompt, 60), *rest, ", ".join(models)) for (prompt, *rest), models in prompts.items()]
        last = "Models and pictures" if any(one.model for one in self.sets) else "Pictures"
        return Table(("Prompt", "Condition", "Occupation", "Women", last), rows).without_empty_columns()

    @property
    def cost(self) -> str:
        cost = f"{count(len(self.prompts), 'prompt')}, and {count(self.images, 'image')} to generate."
        if self.paid_requests:
            return f"{cost} A run now would make {count(self.paid_requests, 'paid request')}."
        return cost


@dataclass(frozen=True)
class PlannedCommand(Command):
    """A command whose request has `dry_run`."""

    plan: Callable[..., Plan]
    """Takes what the job does, with `Limits` for the runner. It loads no model and writes nothing."""
