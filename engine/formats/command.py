"""The command line that repeats a run."""

import shlex

from ..core.result import AnyResult
from ..errors import printable
from ..features import COMMANDS, feature_of

REVIEW = "depicted review FOLDER --labels-from THIS_RESULT --out FOLDER"


def _flagged(flag: str, value: object) -> list[str]:
    if value is True:
        return [flag]
    text = str(value)
    return [f"{flag}={text}"] if text.startswith("-") else [flag, text]


def command_line(result: AnyResult) -> str:
    repeat = feature_of(result).repeat(result)
    declared = COMMANDS[repeat.command].request.options()
    arguments: list[str] = []
    flags: list[str] = []
    file_options = {name: value for name, value in result.settings.file_options.items() if name in declared}
    for name, given in {**(repeat.shortened or repeat.options), **file_options}.items():
        for value in given if isinstance(given, list) else [given]:
            if value is None or value is False or value == "":
                continue
            if declared[name].positional:
                arguments.append(str(value))
            else:
                flags += _flagged(declared[name].flags_of(name)[0], value)
    # A study's own options hold its folder.
    flags += ["--out", "FOLDER"] if repeat.is_reviewed and "out" not in repeat.options else []
    looks_like_a_flag = any(argument.startswith("-") for argument in arguments)
    words = [*flags, "--", *arguments] if looks_like_a_flag else [*arguments, *flags]
    line = printable(shlex.join(["depicted", repeat.command, *words]))
    return f"{line} && {REVIEW}" if repeat.is_reviewed else line
