"""Whether a suite's file is YAML, and reading it strictly."""

import json
import re
from contextlib import suppress
from typing import Any

import yaml

from ...errors import DepictedError
from ...inputs.lists import TABLES

MAIN_KEYS = ("template", "prompts", "axes", "open_scenes")
KEY = re.compile(r"""["']?([\w -]+?)["']?\s*:(\s|$)""")


def is_yaml(text: str, suffix: str) -> bool:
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
        return bool(re.search(rf"""[{{,]\s*["']?({"|".join(MAIN_KEYS)})["']?\s*:""", body)) or (
            suffix == ".json" and not re.search(r"\}\s*\{", body)
        )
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


def load_yaml(text: str) -> Any:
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
