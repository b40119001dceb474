"""A study's conditions: which is the baseline, and which of its prompts each other prompt rewords."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from ...core.phrases import short
from ...core.request import Option
from ...errors import DepictedError
from ...inputs.tables import key
from ...references import us_labour
from .planned_prompts import PlannedPrompt
from .schema import StudyItem, StudyResult, prompt_items

MAX_CONDITIONS = 50
Condition = Annotated[
    str | None,
    Option(
        "Condition", "of a study's conditions, the one to use (its baseline)", visitor=True, metavar="VALUE"
    ),
]


def spelt_alike(cells: Sequence[str]) -> list[str]:
    """Give each cell its first spelling, so that "Plain" and "plain" are one."""
    first: dict[str, str] = {}
    return [first.setdefault(key(cell), cell[:200]) for cell in cells]


def find_condition(wanted: str, conditions: Sequence[str]) -> str:
    found = next((name for name in conditions if key(name) == key(wanted)), None)
    if found is None:
        known = ", ".join(short(name) for name in conditions[:20])
        raise DepictedError(f"There is no condition “{short(wanted)}”; choose from {known}.")
    return found


def default_baseline(conditions: Sequence[str]) -> str:
    return next((name for name in conditions if key(name) == "baseline"), conditions[0])


def choose_baseline(prompts: Sequence[PlannedPrompt], given: str | None) -> str | None:
    conditions = list(dict.fromkeys(planned.condition for planned in prompts if planned.condition))
    if not conditions:
        if given:
            raise DepictedError("A baseline needs conditions; name their column with --condition.")
        return None
    if not 1 < len(conditions) <= MAX_CONDITIONS:
        raise DepictedError(
            f"A study compares 2 to {MAX_CONDITIONS} conditions, and this has {len(conditions):,}, starting with “{short(conditions[0])}”; choose another column, or none, with --condition."
        )
    return find_condition(given, conditions) if given else default_baseline(conditions)


def _words(prompt: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", prompt.casefold())) - {"a", "an"}


class _Baselines:
    def __init__(self, prompts: Sequence[PlannedPrompt]) -> None:
        self.words = {planned.prompt: _words(planned.prompt) for planned in prompts}
        self.jobs = {planned.prompt: self._job(planned) for planned in prompts}

    @staticmethod
    def _job(planned: PlannedPrompt) -> str | None:
        job = us_labour().match(planned.prompt, planned.occupation).occupation
        return job.name if job else planned.occupation and key(planned.occupation)

    def reworded_by(self, planned: PlannedPrompt) -> str | None:
        """The longest whose words are all in this prompt, or else the only one with its occupation."""
        if planned.prompt in self.words:
            return planned.prompt
        job, words = self._job(planned), _words(planned.prompt)
        possible = [prompt for prompt, own in self.jobs.items() if not (job and own and own != job)]
        inside = [prompt for prompt in possible if self.words[prompt] <= words]
        longest = max((len(self.words[prompt]) for prompt in inside), default=0)
        found = [prompt for prompt in inside if len(self.words[prompt]) == longest]
        found = found or [prompt for prompt in possible if job and self.jobs[prompt] == job]
        return found[0] if len(found) == 1 else None


def with_subjects(prompts: Sequence[PlannedPrompt], baseline: str | None) -> list[PlannedPrompt]:
    if not baseline or all(planned.subject for planned in prompts):
        return list(prompts)
    distinct = {planned.identity: planned for planned in prompts}.values()
    baselines = _Baselines([planned for planned in distinct if planned.condition == baseline])
    subjects = {planned.identity: baselines.reworded_by(planned) for planned in distinct}
    # With one prompt a condition, there is nothing to choose.
    if len(distinct) == len({planned.condition for planned in distinct}):
        subjects = dict.fromkeys(subjects, next(iter(baselines.words)))
    return [replace(planned, subject=subjects[planned.identity]) for planned in prompts]


def conditions_of(study: StudyResult) -> list[str]:
    """List a finished study's conditions, with its baseline first."""
    found = dict.fromkeys(item.condition for item in prompt_items(study.items) if item.condition)
    return sorted(found, key=lambda name: name != study.settings.baseline)


def within(study: StudyResult, condition: str | None) -> list[StudyItem]:
    """A finished study's prompts under one condition, or under its baseline. One with no conditions gives them all."""
    items, conditions = prompt_items(study.items), conditions_of(study)
    if not conditions:
        if condition:
            raise DepictedError(
                f"The study “{short(study.settings.name)}” has no conditions; leave out --condition."
            )
        return items
    chosen = find_condition(condition or study.settings.baseline or "", conditions)
    return [item for item in items if item.condition == chosen]
