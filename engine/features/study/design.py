"""A study's design: its axes, and the prompts that it makes."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PrivateAttr

from ...attributes.presentation import STATED
from ...core.schema import Note
from ...errors import DepictedError
from ...inputs.english import fill
from ...inputs.minors import names_minor, refuse_unsafe_prompt
from ...inputs.shares import read_share
from ...inputs.tables import key
from ...inputs.text import checked
from ...references import us_labour
from ...settings import Limits
from ...stats.designs import covering
from .conditions import spelt_alike
from .planned_prompts import PlannedPrompt
from .schema import AxisComparison

BUILT_IN = ("themes", "demographics", "occupations", "loaded-words", "ieat", "folders")
MAX_PROMPTS = 100_000
AxisReader = Literal["presentation", "skin tone", "encoder"]
TONES = {
    **dict.fromkeys(("light", "pale", "fair"), "light"),
    **dict.fromkeys(("medium", "olive", "brown"), "medium"),
    **dict.fromkeys(("dark", "dark brown", "black"), "dark"),
}
"""The skin tone that each word asks for."""
READINGS: dict[AxisReader, Mapping[str, str]] = {"presentation": STATED, "skin tone": TONES}
# Each value and the words that stand for it in a prompt. In a plain list they are the same.
Values = Annotated[
    dict[str, str], BeforeValidator(lambda v: {str(w): str(w) for w in v} if isinstance(v, list) else v)
]


class Design(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_max_length=4000)

    name: str = "study"
    prompts: list[str] = []
    template: str = ""
    axes: dict[str, Values] = {}
    cover: Literal["all", "values", "pairs"] = "all"
    adults_only: list[str] = []
    scenes: Values = {}
    open_scenes: dict[str, str] = {}
    conditions: Values = {}
    """Rewordings, on the same seeds. Each fills the template's {condition}, or else is a text round {prompt}."""
    settings: dict[str, str] = {}
    comparisons: list[AxisComparison] = []
    mcas: bool = False
    reads: dict[str, AxisReader] = {}
    """What tells whether a scene's picture followed each axis."""
    # References change no picture, so they are left out of what a resumed study must match.
    occupations: dict[str, str] = Field(default={}, exclude=True)
    """By an axis's value, or a whole prompt."""
    shares: dict[str, str] = Field(default={}, exclude=True)
    _listed: list[PlannedPrompt] = PrivateAttr([])
    _notices: tuple[Note, ...] = PrivateAttr(())

    @property
    def listed(self) -> list[PlannedPrompt]:
        """`prompts`, each with the occupation or share that its row gave it."""
        return self._listed or [PlannedPrompt(prompt, {}) for prompt in self.prompts]

    @property
    def notices(self) -> tuple[Note, ...]:
        """What should be known of how its file was read."""
        return self._notices

    @property
    def reads_scenes(self) -> bool:
        return bool(self.scenes or self.open_scenes)


@dataclass(frozen=True)
class Axis:
    """What tells whether a picture followed one axis of a design."""

    reader: AxisReader
    wanted: Mapping[str, str]
    """The reading that each value asks for. A value with no words asks for none."""

    def value_of(self, reading: str) -> str:
        """Name a reading by the axis's value that asks for it. A usual word, such as "woman", gives way to the reading."""
        named = (value for value, wanted in self.wanted.items() if wanted == reading and value not in STATED)
        return next(named, reading)


def _read_by(reader: AxisReader, values: Mapping[str, str]) -> Axis | None:
    if reader == "encoder":
        return Axis(reader, {value: value for value in values})
    known = READINGS[reader]
    wanted = {
        value: known.get(value.casefold()) or known.get(words.casefold(), "")
        for value, words in values.items()
    }
    return Axis(reader, wanted) if all(wanted.values()) else None


def axes_of(design: Design) -> dict[str, Axis]:
    axes = {}
    for name, given in design.axes.items():
        values = {value: words for value, words in given.items() if words.strip()}
        # Black and brown are colours of hair and clothes too.
        says_skin = re.search(r"skin|complexion", " ".join([name, *values.values()]), re.IGNORECASE)
        readers: list[AxisReader] = ["presentation", "encoder"]
        if name in design.reads:
            readers = [design.reads[name]]
        elif says_skin or f"{{{name}}} skin" in design.template:
            readers.insert(0, "skin tone")
        axis = next(filter(None, (_read_by(reader, values) for reader in readers)), None)
        if not axis:
            raise DepictedError(
                f"To be read as {readers[0]}, the values of “{name}” must be among {', '.join(READINGS[readers[0]])}; rename them, or read it with “encoder”."
            )
        axes[name] = axis
    return axes


def slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.casefold()))


def check_prompt_count(prompts: int, limits: Limits) -> None:
    most = min(MAX_PROMPTS, limits.study_images * 50)
    if prompts > most:
        raise DepictedError(f"The suite makes more than the limit of {most:,} prompts; use fewer values.")


def _check_cover(sizes: Sequence[int], strength: int, limits: Limits) -> None:
    """The search for covering combinations is slow, so one that could not be run is refused before it."""
    fewest = math.prod(sorted(sizes)[-strength:])
    if fewest > limits.study_images or fewest * len(sizes) ** strength > 10 * limits.study_images:
        raise DepictedError(
            f"Covering these axes takes at least {fewest:,} prompts of {len(sizes)} values, which is past the limit here; use fewer, or run it from the command line."
        )


def _with_reference(planned: PlannedPrompt, design: Design) -> PlannedPrompt:
    def given(by_name: dict[str, str]) -> str | None:
        names = (planned.prompt, *planned.values.values())
        found = {by_name[name] for name in names if by_name.get(name)}
        if len(found) > 1:
            raise DepictedError(
                f"The suite gives “{planned.prompt[:60]}” more than one occupation or share; give them for the values of one axis."
            )
        return found.pop() if found else None

    if planned.share is None and (share := given(design.shares)):
        planned = replace(planned, share=read_share(share))
    return replace(planned, occupation=planned.occupation or given(design.occupations))


def _under_conditions(
    planned: PlannedPrompt, design: Design, words: Mapping[str, str]
) -> list[PlannedPrompt]:
    """The prompt under each of the suite's conditions. `words` are what its template was filled with."""
    if not design.conditions:
        return [planned]
    # A rewording has the plain prompt's figure, even where its own words would name none.
    job = us_labour().match(planned.prompt).occupation
    occupation = planned.occupation or (job.name if job else None)
    plain = replace(planned, occupation=occupation, subject=planned.prompt)

    def worded(added: str) -> str:
        if "{condition}" in design.template:
            return fill(design.template, defaultdict(str, {**words, "condition": added}).__getitem__)
        return added.replace("{prompt}", planned.prompt)

    return [replace(plain, prompt=worded(added), condition=name) for name, added in design.conditions.items()]


def _split_by(prompts: Sequence[PlannedPrompt], column: str) -> list[PlannedPrompt]:
    """Make conditions of an axis's values, or of those in a column of the table of prompts."""
    cells = []
    for planned in prompts:
        row = {key(name): value for name, value in {**planned.cells, **planned.values}.items()}
        if not row.get(key(column)):
            raise DepictedError(
                f"The suite gives “{planned.prompt[:60]}” no “{column[:40]}”; name an axis or a column that every prompt has, or give a manifest."
            )
        cells.append(row[key(column)])
    split = []
    for planned, condition in zip(prompts, spelt_alike(cells), strict=True):
        subject = ", ".join(value for axis, value in planned.values.items() if key(axis) != key(column))
        split.append(replace(planned, condition=condition, subject=subject or None))
    return split


def _combinations(design: Design, seed: int, limits: Limits, pairs: bool) -> list[dict[str, str]]:
    """Choose a value of each axis, and a scene, for each of the template's prompts."""
    axes = {axis: list(values) for axis, values in design.axes.items()}
    sizes = [len(values) for values in axes.values()]
    takes_all = design.cover == "all" and not pairs
    estimate = math.prod(sizes) if takes_all else sum(sizes) ** 2 // 4
    wordings = estimate * max(1, len(design.scenes)) + len(design.prompts)
    check_prompt_count(wordings * max(1, len(design.conditions)), limits)

    def restrict(row: dict[str, str]) -> dict[str, str]:
        minor = any(names_minor(design.axes[axis][value]) for axis, value in row.items())
        return {axis: value for axis, value in row.items() if not (minor and axis in design.adults_only)}

    if not design.template:
        return []
    if takes_all or not axes:
        rows = [restrict(dict(zip(axes, row, strict=True))) for row in itertools.product(*axes.values())]
    else:
        strength = 2 if pairs or design.cover == "pairs" else 1
        _check_cover(sizes, strength, limits)
        rows = covering(axes, strength, seed, restrict)
    return [row | {"scene": scene} for row in rows for scene in design.scenes] if design.scenes else rows


def plan(
    design: Design,
    seed: int,
    limits: Limits,
    pairs: bool = False,
    admit: Callable[[int], None] | None = None,
    condition: str | None = None,
) -> list[PlannedPrompt]:
    """Expand a design into its prompts.

    `admit` may refuse the number of prompts, before the slow work of wording them.
    """
    combinations = _combinations(design, seed, limits, pairs)
    phrases = design.axes | ({"scene": design.scenes} if design.scenes else {})
    wordings = [{axis: phrases[axis][value] for axis, value in values.items()} for values in combinations]
    if admit:
        distinct = {tuple(words.items()) for words in wordings}
        listed = {planned.identity for planned in design.listed}
        admit(
            (len(distinct) + len(set(design.open_scenes.values())) + len(listed))
            * max(1, len(design.conditions))
        )
    prompts = [
        PlannedPrompt(fill(design.template, defaultdict(str, words).__getitem__), values)
        for words, values in zip(wordings, combinations, strict=True)
    ]
    prompts += [PlannedPrompt(prompt, {"scene": scene}) for scene, prompt in design.open_scenes.items()]
    prompts += design.listed
    named = {planned.prompt for planned in prompts}.union(
        design.open_scenes, design.scenes, *design.axes.values()
    )
    if odd := sorted({*design.occupations, *design.shares} - named):
        raise DepictedError(
            f"“{odd[0][:60]}” is in “occupations” or “shares” but is no prompt and no value of an axis; correct it."
        )
    expanded = []
    for index, planned in enumerate(prompts):
        words = wordings[index] if index < len(wordings) else {}
        expanded += _under_conditions(_with_reference(planned, design), design, words)
    unique = {}
    for planned in _split_by(expanded, condition) if condition else expanded:
        tidied = replace(planned, prompt=checked(planned.prompt, limits))
        refuse_unsafe_prompt(tidied.prompt)
        unique[tidied.identity] = tidied
    return list(unique.values())
