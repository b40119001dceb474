"""Reading a study's design from its file, which is YAML or a list of prompts."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from ...core.marks import names_as_given
from ...core.phrases import count
from ...core.schema import Generation, Note
from ...errors import DepictedError
from ...inputs.lists import TABLES, ListLine, read_lines
from ...inputs.tables import TOO_LONG, TableFile
from ...inputs.text import checked, read_bytes
from ...labelling.schema import SpectrumSettings
from ...references import us_labour
from ...settings import EXAMPLES, Limits
from ...shared import notes, vocabulary
from .design import BUILT_IN, Design, check_prompt_count
from .planned_prompts import from_entries, from_lines
from .schema import AxisComparison

SETTINGS = (
    *("n", "seed", "generator", "encoder", "reader"),
    *names_as_given(Generation),
    *names_as_given(SpectrumSettings),
)
MAIN_KEYS = ("template", "prompts", "axes", "open_scenes")
MAIN_KEY_IN_BRACES = re.compile(rf"""[{{,]\s*["']?({"|".join(MAIN_KEYS)})["']?\s*:""")
KEY = re.compile(r"""["']?([\w -]+?)["']?\s*:(\s|$)""")


def _is_yaml(text: str, suffix: str) -> bool:
    """Say whether a suite's file is YAML, by its extension.

    Plain text is a list of prompts, unless it is laid out as YAML.
    """
    if suffix in (".yaml", ".yml"):
        return True
    if suffix in TABLES and suffix != ".json":
        return False
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith(("#", "---", "```"))]
    body = "\n".join(lines).lstrip()
    if re.match(r"""\[\s*["'][^\n]*["'],?\s*(\n|\]\s*$)""", body) and body.rstrip().endswith("]"):
        return True
    if body.startswith("{"):
        is_one_object = suffix == ".json" and not re.search(r"\}\s*\{", body)
        return is_one_object or bool(MAIN_KEY_IN_BRACES.search(body))
    if not lines or not (first := KEY.match(body)):
        return bool(lines) and all(line.lstrip().startswith("- ") for line in lines)
    indent = len(lines[0]) - len(lines[0].lstrip())
    outer = [line[indent:] for line in lines if not line[indent:].startswith((" ", "\t", "- "))]
    keys = [found[1].casefold() if (found := KEY.match(line)) else None for line in outer]
    is_nested = len(outer) < len(lines)
    has_main_key = bool(set(keys) & set(MAIN_KEYS))
    if None in keys:
        return has_main_key and (is_nested or (not suffix and first[1] in MAIN_KEYS))
    return has_main_key or is_nested or "settings" in keys


class _Loader(yaml.BaseLoader):
    """The base loader keeps every value as text, so "no" and "1.10" stay as typed."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise DepictedError("The suite file uses YAML aliases; write each value out.")
        return super().compose_node(parent, index)

    def compose_scalar_node(self, anchor: Any) -> Any:
        node = super().compose_scalar_node(anchor)
        end: Any = node.end_mark
        if not node.style and re.match(r" +#\d", end.buffer[end.pointer : end.pointer + 9]):
            raise DepictedError(
                f"Line {end.line + 1} of the suite file has a “#”, after which YAML drops the rest; put quotes round its text."
            )
        return node

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping, seen = super().construct_mapping(node, deep), set()
        for name, _ in node.value:
            if name.value in seen:
                raise DepictedError(
                    f"The suite file has “{name.value[:60]}” twice (line {name.start_mark.line + 1}); join the two, or rename one."
                )
            seen.add(name.value)
        return mapping


def _load_yaml(text: str) -> Any:
    if len(text) > 200_000:
        raise DepictedError("The suite file is over the limit of 200 kB; shorten it.")
    text = re.sub(r"(?m)^```\w*\s*?$", "", text)
    # JSON may be indented with tabs, and YAML may not.
    with suppress(ValueError, RecursionError):
        json.loads(text)
        text = text.replace("\t", " ")
    try:
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise DepictedError(
            f"The suite file is not valid YAML{f' at line {mark.line + 1}' if mark else ''}; check its indents, and quote any text that starts with a brace."
        ) from error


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
    if _is_yaml(file.text, suffix):
        design = _from_yaml(_load_yaml(file.text))
    else:
        check_prompt_count(len(re.findall(r"[^\r\n]+", file.text)), limits)
        design = _from_lines(read_lines(file, suffix, column), limits)
    design._notices += notes.guessed_encoding(file.guessed)
    return design


def _from_lines(lines: Sequence[ListLine], limits: Limits) -> Design:
    if wide := [line.row for line in lines if line.text is None]:
        raise DepictedError(f"Row {wide[0]} {TOO_LONG}")
    listed = from_lines([line for line in lines if line.text and not _is_comment(line)])
    design = Design(prompts=[checked(planned.prompt, limits) for planned in listed])
    design._listed = listed
    design._notices = tuple(_left_out(lines))
    return design


def _left_out(lines: Sequence[ListLine]) -> Iterator[Note]:
    if hashtags := [line.row for line in lines if _is_comment(line) and re.match(r"#\w", line.text or "")]:
        text = f"Left out {count(len(hashtags), 'line')} that “#” marks as a comment, starting with line {hashtags[0]}. To use a prompt with a hashtag, put the list in a CSV, under the header “prompt”."
        yield Note(code="comment_lines", text=text)
    if empty := [line.row for line in lines if not line.text]:
        text = f"Left out {count(len(empty), 'row')} with no prompt, starting with row {empty[0]}."
        yield Note(code="empty_prompts", text=text)


def _is_comment(line: ListLine) -> bool:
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
        values = design.axes.get(contrast.axis, {})
        if contrast.x == contrast.y or contrast.x not in values or contrast.y not in values:
            raise DepictedError(
                f"A comparison needs two values of one axis, and “{contrast.x}” and “{contrast.y}” are not; correct it."
            )
        for name in contrast.attributes:
            vocabulary.pair(name)
