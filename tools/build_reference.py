"""Writes the tables of commands and flags in docs/api.md, from the commands' own options."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from engine.core.feature import Command
from engine.core.request import Option
from engine.features import COMMANDS

PAGE = Path(__file__).resolve().parent.parent / "docs" / "api.md"
TABLES = re.compile(r"(?s)(?<=<!-- options -->\n).*(?=<!-- end -->)")
ARGUMENT = {"one": "{}", "optional": "[{}]", "any": "[{}…]", "some": "{}…"}


def _placeholder(name: str, option: Option) -> str:
    return option.metavar or ("SET" if option.holds == "images" else name.upper())


def _usage(command: Command) -> str:
    options = command.request.options().items()
    arguments = [
        ARGUMENT[option.positional].format(_placeholder(name, option))
        for name, option in options
        if option.positional
    ]
    return " ".join([command.name, *arguments])


def _row(code: str, meaning: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in (f"`{code}`", meaning)) + " |"


def _flag_rows(command: Command) -> Iterator[str]:
    for name, option in command.request.options().items():
        if not option.positional:
            is_switch = command.request.model_fields[name].annotation is bool
            flag = option.flags_of(name)[0]
            yield _row(flag if is_switch else f"{flag} {_placeholder(name, option)}", option.help)


def tables() -> str:
    """Make a table of the commands, and one of flags for each group of commands that share some."""
    lines = ["| Command | Does |", "| --- | --- |"]
    lines += [_row(_usage(command), command.help) for command in COMMANDS.values()]
    commands_by_row = defaultdict(list)
    for command in COMMANDS.values():
        for row in _flag_rows(command):
            commands_by_row[row].append(command.name)
    rows_by_commands = defaultdict(list)
    for row, commands in commands_by_row.items():
        rows_by_commands[tuple(commands)].append(row)
    lines += ["", "## Flags", "", "A default is in brackets."]
    for group in sorted(rows_by_commands, key=len, reverse=True):
        lines += ["", f"| For {', '.join(group)} | |", "| --- | --- |", *rows_by_commands[group]]
    return "\n".join(lines) + "\n"


def updated_page() -> str:
    return TABLES.sub(lambda _: tables(), PAGE.read_text("utf-8"))


if __name__ == "__main__":
    PAGE.write_text(updated_page(), "utf-8")
