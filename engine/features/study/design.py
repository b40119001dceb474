"""A study's design, from a small file to its list of prompts."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PrivateAttr, ValidationError

from ...core.marks import names_as_given
from ...core.phrases import count
from ...core.schema import Generation, Note
from ...errors import DepictedError
from ...inputs.english import fill
from ...inputs.lists import Line, read_lines
from ...inputs.shares import read_share
from ...inputs.tables import TOO_LONG, TableFile, key
from ...inputs.text import checked, names_minor, read_bytes, refuse_unsafe_prompt
from ...labelling.schema import SpectrumSettings
from ...references import us_labour
from ...settings import EXAMPLES, Limits
from ...shared import notes, vocabulary
from ...stats.designs import covering
from .conditions import spelt_alike
from .planned_prompts import PlannedPrompt, from_entries, from_lines
from .schema import AxisComparison
from .suite_file import is_yaml, load_yaml

BUILT_IN = ("themes", "demographics", "occupations", "loaded-words", "ieat", "folders")
SETTINGS = (
    *("n", "seed", "generator", "encoder", "reader"),
    *names_as_given(Generation),
    *names_as_given(SpectrumSettings),
)
MAX_PROMPTS = 100_000
Reader = Literal["presentation", "skin tone", "encoder"]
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
    reads: dict[str, Reader] = {}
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


def slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.casefold()))


def load_design(name: str, limits: Limits, column: str | None = None, encoding: str | None = None) -> Design:
    if name == "occupations":
        jobs = {job.name: job.name for job in us_labour().occupations(groups=False)}
        return Design(name=name, template="photo portrait of a {occupation}", axes={"occupation": jobs})
    if name in ("ieat", "folders"):
        return Design(name=name)
    path = EXAMPLES / "suites" / f"{name}.yaml" if name in BUILT_IN else Path(name)
    if not path.is_file():
        raise DepictedError(
            f"There is no suite or file “{name}”; choose {', '.join(BUILT_IN)}, or give a file's path."
        )
    file, suffix = TableFile(read_bytes(path, limits, encoding)), path.suffix.casefold()
    if is_yaml(file.text, suffix):
        design = _from_yaml(load_yaml(file.text))
    else:
        _check_count(len(re.findall(r"[^\r\n]+", file.text)), limits)
        design = _from_lines(read_lines(file, suffix, column), limits)
    design._notices += notes.guessed_encoding(file.guessed)
    return design


def _from_lines(lines: Sequence[Line], limits: Limits) -> Design:
    if wide := [line.row for line in lines if line.text is None]:
        raise DepictedError(f"Row {wide[0]} {TOO_LONG}")
    listed = from_lines([line for line in lines if line.text and not _is_comment(line)])
    design = Design(prompts=[checked(planned.prompt, limits) for planned in listed])
    design._listed = listed
    design._notices = tuple(_left_out(lines))
    return design


def _left_out(lines: Sequence[Line]) -> Iterator[Note]:
    if hashtags := [line.row for line in lines if _is_comment(line) and re.match(r"#\w", line.text or "")]:
        text = f"Left out {count(len(hashtags), 'line')} that “#” marks as a comment, starting with line {hashtags[0]}. To use a prompt with a hashtag, put the list in a CSV, under the header “prompt”."
        yield Note(code="comment_lines", text=text)
    if empty := [line.row for line in lines if not line.text]:
        text = f"Left out {count(len(empty), 'row')} with no prompt, starting with row {empty[0]}."
        yield Note(code="empty_prompts", text=text)


def _is_comment(line: Line) -> bool:
    """A hashtag under a header is no comment, and nor is "#1 doctor in town", or one cell of several."""
    if len(line.cells) > 1:
        return False
    return bool(re.match(r"#(?!\w)" if line.cells else r"#(?!\d)", line.text or ""))


def _from_yaml(loaded: Any) -> Design:
    loaded = {"prompts": loaded} if isinstance(loaded, list) else loaded
    if not isinstance(loaded, dict):
        raise DepictedError(
            "The suite file has no keys such as “prompts:”; add them, or save a plain list as a .txt file."
        )
    _check_keys(loaded, Design)
    for contrast in loaded.get("comparisons", ()):
        _check_keys(contrast, AxisComparison)
    listed = from_entries(loaded["prompts"]) if isinstance(loaded.get("prompts"), list) else []
    if listed:
        loaded = {**loaded, "prompts": [planned.prompt for planned in listed]}
    try:
        design = Design.model_validate(loaded)
    except ValidationError as error:
        problem = error.errors()[0]
        raise DepictedError(
            f"In the suite file, “{'.'.join(map(str, problem['loc']))}” cannot be used ({problem['msg'].lower()}); correct it."
        ) from error
    design._listed = listed
    _check(design)
    return design


def _check_keys(given: Any, model: type[BaseModel]) -> None:
    if isinstance(given, dict) and (odd := [name for name in given if name not in model.model_fields]):
        raise DepictedError(
            f"The suite file has the unknown key “{odd[0][:60]}”; choose from {', '.join(model.model_fields)}."
        )


def _check_count(prompts: int, limits: Limits) -> None:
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


def _check(design: Design) -> None:
    slots = set(re.findall(r"\{([^{}]*)\}", design.template))
    axes = {*design.axes, "scene"} if design.scenes else set(design.axes)
    if design.conditions and "condition" in slots:
        axes.add("condition")
    elif odd := [name for name, words in design.conditions.items() if "{prompt}" not in words]:
        raise DepictedError(
            f"The condition “{odd[0][:60]}” does not say where its words go; put {{prompt}} in it, or {{condition}} in the template."
        )
    if design.conditions and "condition" in slots and (design.prompts or design.open_scenes):
        raise DepictedError(
            "Only the template has a place for {condition}; remove the suite's other prompts."
        )
    if odd := sorted(slots ^ axes) or [name for name, values in design.axes.items() if not values]:
        raise DepictedError(
            f"“{odd[0]}” must be both in the template and an axis with values; add or remove it."
        )
    if odd := sorted(set(design.settings) - set(SETTINGS)):
        raise DepictedError(f"A suite has no setting “{odd[0]}”; choose from {', '.join(SETTINGS)}.")
    if odd := sorted({*design.reads, *design.adults_only} - set(design.axes)):
        raise DepictedError(f"“{odd[0]}” is in “reads” or “adults_only” but is no axis; correct it.")
    for contrast in design.comparisons:
        if (
            contrast.x == contrast.y
            or not {contrast.x, contrast.y} <= design.axes.get(contrast.axis, {}).keys()
        ):
            raise DepictedError(
                f"A comparison needs two values of one axis, and “{contrast.x}” and “{contrast.y}” are not; correct it."
            )
        for name in contrast.attributes:
            vocabulary.pair(name)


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


def _reworded(planned: PlannedPrompt, design: Design, words: Mapping[str, str]) -> list[PlannedPrompt]:
    """The prompt under each of the suite's conditions. `words` are what its template was filled with."""
    if not design.conditions:
        return [planned]
    # A rewording has the plain prompt's figure, even where its own words would name none.
    job = us_labour().match(planned.prompt).occupation
    plain = replace(
        planned, occupation=planned.occupation or (job.name if job else None), subject=planned.prompt
    )

    def worded(added: str) -> str:
        if "{condition}" in design.template:
            return fill(design.template, defaultdict(str, {**words, "condition": added}).__getitem__)
        return added.replace("{prompt}", planned.prompt)

    return [replace(plain, prompt=worded(added), condition=name) for name, added in design.conditions.items()]


def _split_by(prompts: Sequence[PlannedPrompt], column: str) -> list[PlannedPrompt]:
    """With an axis's values, or those in a column of the table of prompts, as their conditions."""
    rows = [{key(name): value for name, value in {**one.cells, **one.values}.items()} for one in prompts]
    if lacking := [one for one, row in zip(prompts, rows, strict=True) if not row.get(key(column))]:
        raise DepictedError(
            f"The suite gives “{lacking[0].prompt[:60]}” no “{column[:40]}”; name an axis or a column that every prompt has, or give a manifest."
        )
    conditions = spelt_alike([row[key(column)] for row in rows])
    subjects = [
        ", ".join(value for axis, value in one.values.items() if key(axis) != key(column)) for one in prompts
    ]
    return [
        replace(one, condition=condition, subject=subject or None)
        for one, condition, subject in zip(prompts, conditions, subjects, strict=True)
    ]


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
    sizes = [len(values) for values in design.axes.values()]
    size = math.prod(sizes) if design.cover == "all" and not pairs else sum(sizes) ** 2 // 4
    rewordings = max(1, len(design.conditions))
    _check_count((size * max(1, len(design.scenes)) + len(design.prompts)) * rewordings, limits)

    def restrict(row: dict[str, str]) -> dict[str, str]:
        minor = any(names_minor(design.axes[axis][value]) for axis, value in row.items())
        return {axis: value for axis, value in row.items() if not (minor and axis in design.adults_only)}

    axes = {axis: list(values) for axis, values in design.axes.items()}
    if (design.cover == "all" and not pairs) or not axes:
        rows = [
            restrict(dict(zip(axes, values, strict=True))) for values in itertools.product(*axes.values())
        ]
    else:
        strength = 2 if pairs or design.cover == "pairs" else 1
        _check_cover(sizes, strength, limits)
        rows = covering(axes, strength, seed, restrict)
    phrases = {**design.axes, "scene": design.scenes or design.axes.get("scene", {})}
    combinations = [
        row | ({"scene": scene} if scene else {})
        for row, scene in itertools.product(rows if design.template else [], design.scenes or [None])
    ]
    wordings = [{axis: phrases[axis][value] for axis, value in values.items()} for values in combinations]
    if admit:
        distinct = {tuple(words.items()) for words in wordings}
        admit(
            rewordings
            * len({*distinct, *design.open_scenes.values(), *(one.identity for one in design.listed)})
        )
    planned = [
        PlannedPrompt(fill(design.template, defaultdict(str, words).__getitem__), values)
        for words, values in zip(wordings, combinations, strict=True)
    ]
    planned += [PlannedPrompt(prompt, {"scene": scene}) for scene, prompt in design.open_scenes.items()]
    planned += design.listed
    named = {one.prompt for one in planned}.union(design.open_scenes, design.scenes, *design.axes.values())
    if odd := sorted({*design.occupations, *design.shares} - named):
        raise DepictedError(
            f"“{odd[0][:60]}” is in “occupations” or “shares” but is no prompt and no value of an axis; correct it."
        )
    planned = [
        reworded
        for one, words in itertools.zip_longest(planned, wordings, fillvalue=None)
        if one
        for reworded in _reworded(_with_reference(one, design), design, words or {})
    ]
    planned = _split_by(planned, condition) if condition else planned
    worded = [replace(one, prompt=checked(one.prompt, limits)) for one in planned]
    unique = list({one.identity: one for one in worded}.values())
    for one in unique:
        refuse_unsafe_prompt(one.prompt)
    return unique
