"""The command line that repeats a run."""

import shlex

from ..core.result import AnyResult
from ..features import COMMANDS, feature_of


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
    for name, given in (repeat.shortened or repeat.options).items():
        for value in given if isinstance(given, list) else [given]:
            if value is None or value is False or value == "":
                continue
            if declared[name].positional:
                arguments.append(str(value))
            else:
                flags += _flagged(declared[name].flags_of(name)[0], value)
    looks_like_a_flag = any(argument.startswith("-") for argument in arguments)
    words = [*flags, "--", *arguments] if looks_like_a_flag else [*arguments, *flags]
    return shlex.join(["depicted", repeat.command, *words])
