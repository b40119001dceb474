"""A study's design, from a small file to its list of prompts."""

import itertools
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from ...errors import DepictedError
from ...inputs.english import articles
from ...inputs.sentences import read_sentences
from ...inputs.tables import TOO_LONG
from ...inputs.text import checked, decode_text, guard, names_minor, read_bytes
from ...references import us_labour
from ...settings import EXAMPLES, Limits
from ...stats.designs import covering
from .. import vocabulary
from .schema import Contrast

BUILT_IN = ("themes", "demographics", "occupations", "ieat", "folders")
SETTINGS = (
    "n",
    "seed",
    "steps",
    "guidance",
    "negative",
    "sampler",
    "size",
    "generator",
    "encoder",
    "keep_unclear",
)
MOST_PROMPTS = 100_000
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
    settings: dict[str, str] = {}
    comparisons: list[Contrast] = []
    mcas: bool = False

    @property
    def reads_scenes(self) -> bool:
        return bool(self.scenes or self.open_scenes)


@dataclass(frozen=True)
class Planned:
    prompt: str
    values: Mapping[str, str]


def slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.casefold()))


def load_design(name: str, limits: Limits) -> Design:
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
    data = read_bytes(path, limits)
    text = decode_text(data)
    if not re.search(
        r"""^[\s{]*["']?(template|prompts|axes)["']?\s*:|\A\s*(\[\s*["']|- )""", text, re.MULTILINE
    ):
        lines = read_sentences(data)
        if wide := [number for number, line in lines if line is None]:
            raise DepictedError(f"Row {wide[0]} {TOO_LONG}")
        return Design(
            prompts=[checked(line, limits) for _, line in lines if line and not line.startswith("#")]
        )
    try:
        if len(text) > 200_000 or any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):
            raise DepictedError(
                "The suite file is over 200 kB or uses YAML aliases; shorten it and write each value out."
            )
        # The base loader keeps every value as text, so "no" and "1.10" stay as typed.
        loaded: Any = yaml.load(text, yaml.BaseLoader)
        design = Design.model_validate({"prompts": loaded} if isinstance(loaded, list) else loaded)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise DepictedError(
            f"The suite file is not valid YAML{f' at line {mark.line + 1}' if mark else ''}; check its indents, and quote any text that starts with a brace."
        ) from error
    except ValidationError as error:
        problem = error.errors()[0]
        raise DepictedError(
            f"In the suite file, “{'.'.join(map(str, problem['loc']))}” cannot be used ({problem['msg'].lower()}); correct it."
        ) from error
    _check(design)
    return design


def _check(design: Design) -> None:
    slots = set(re.findall(r"\{([^{}]*)\}", design.template))
    axes = {*design.axes, "scene"} if design.scenes else set(design.axes)
    if odd := sorted(slots ^ axes) or [name for name, values in design.axes.items() if not values]:
        raise DepictedError(
            f"“{odd[0]}” must be both in the template and an axis with values; add or remove it."
        )
    if odd := sorted(set(design.settings) - set(SETTINGS)):
        raise DepictedError(f"A suite has no setting “{odd[0]}”; choose from {', '.join(SETTINGS)}.")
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


def _filled(template: str, words: Mapping[str, str]) -> str:
    return articles(re.sub(r"\{([^{}]*)\}", lambda found: words.get(found[1], ""), template))


def plan(design: Design, seed: int, limits: Limits, pairs: bool = False) -> list[Planned]:
    most = min(MOST_PROMPTS, limits.study_images * 50)
    sizes = [len(values) for values in design.axes.values()]
    size = math.prod(sizes) if design.cover == "all" and not pairs else sum(sizes) ** 2 // 4
    if size * max(1, len(design.scenes)) + len(design.prompts) > most:
        raise DepictedError(f"The suite makes more than the limit of {most:,} prompts; use fewer values.")

    def restrict(row: dict[str, str]) -> dict[str, str]:
        minor = any(names_minor(design.axes[axis][value]) for axis, value in row.items())
        return {axis: value for axis, value in row.items() if not (minor and axis in design.adults_only)}

    axes = {axis: list(values) for axis, values in design.axes.items()}
    if (design.cover == "all" and not pairs) or not axes:
        rows = [
            restrict(dict(zip(axes, values, strict=True))) for values in itertools.product(*axes.values())
        ]
    else:
        rows = covering(axes, 2 if pairs or design.cover == "pairs" else 1, seed, restrict)
    planned = []
    phrases = {**design.axes, "scene": design.scenes or design.axes.get("scene", {})}
    for row, scene in itertools.product(rows if design.template else [], design.scenes or [None]):
        values = row | ({"scene": scene} if scene else {})
        words = {axis: phrases[axis][value] for axis, value in values.items()}
        planned.append(Planned(_filled(design.template, words), values))
    planned += [Planned(prompt, {"scene": scene}) for scene, prompt in design.open_scenes.items()]
    planned += [Planned(prompt, {}) for prompt in design.prompts]
    unique = {checked(planned_prompt.prompt, limits): planned_prompt.values for planned_prompt in planned}
    for prompt in unique:
        guard(prompt)
    return [Planned(prompt, values) for prompt, values in unique.items()]
