"""Writes the commands and flags in docs/api.md, from the command line's own parser.

Each command lists every flag that it takes, except those of a shared group that it takes whole.
So a new flag or command appears with no change here.
"""

import argparse
import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.arguments import parser
from engine.core.request import Request
from engine.labelling.request import Balancing, OwnReference, Questions, ReadingOptions
from engine.shared.options import ChoosingReader, Encoding, ReadingPeople, Sampling, TwoPoles

PAGE = Path(__file__).resolve().parent.parent / "docs" / "api.md"
GENERATED_PART = re.compile(r"(?s)(?<=<!-- options -->\n).*(?=<!-- end -->)")
ARGUMENT_BY_COUNT: dict[int | str | None, str] = {None: "{}", "?": "[{}]", "*": "[{}…]", "+": "{}…"}


@dataclass(frozen=True)
class CommandHelp:
    name: str
    purpose: str
    usage: str
    arguments: list[str]
    """The table's row for each positional argument."""
    flags: dict[str, str]
    """The table's row for each flag, by the option's name."""


@dataclass(frozen=True)
class FlagGroup:
    """Flags that several commands share, and that are described once."""

    title: str
    purpose: str
    options: tuple[str, ...]

    @property
    def link(self) -> str:
        return f"[{self.title.lower()}](#{self.title.lower()}-flags)"

    def rows(self, commands: Sequence[CommandHelp]) -> list[str]:
        """Give its rows, as the first command that has all its options words them."""
        for command in commands:
            if all(name in command.flags for name in self.options):
                return [command.flags[name] for name in self.options]
        raise LookupError(f"No command takes all the flags of “{self.title}”; correct it in GROUPS.")

    def is_taken_by(self, command: CommandHelp, commands: Sequence[CommandHelp]) -> bool:
        """Say whether the command has every flag of the group, with the same meaning."""
        return set(self.rows(commands)) <= set(command.flags.values())


def _declared_in(*requests: type[Request]) -> tuple[str, ...]:
    """Name the options that these classes declare themselves, and not those that they inherit."""
    return tuple(name for request in requests for name in inspect.get_annotations(request))


GROUPS = (
    FlagGroup("Drawing", "These choose the generator, and how it draws.", _declared_in(Sampling)),
    FlagGroup(
        "Reading",
        "These choose the models that read the pictures, and what they look for.",
        _declared_in(Encoding, ChoosingReader, ReadingPeople, ReadingOptions, Questions),
    ),
    FlagGroup(
        "Reference",
        "These compare the pictures with a share or a table of your own.",
        _declared_in(OwnReference),
    ),
    FlagGroup(
        "Pole",
        "These replace the two ends of the scale, A and B, with your own texts or pictures.",
        _declared_in(TwoPoles),
    ),
    FlagGroup("Balancing", "These steer the pictures towards shares that you want.", _declared_in(Balancing)),
    FlagGroup("Output", "These print or save the result.", ("json", "out")),
)


def _spelling(action: argparse.Action) -> str:
    """Write an argument or a flag as it is typed, such as `[SENTENCE…]` or `--seed SEED`."""
    if action.nargs == 0:
        return action.option_strings[0]
    value = ARGUMENT_BY_COUNT[action.nargs].format(action.metavar or action.dest.upper())
    return " ".join([*action.option_strings[:1], value])


def _row(code: str, meaning: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in (f"`{code}`", meaning)) + " |"


def _meaning(action: argparse.Action) -> str:
    return action.help.replace("%%", "%") if action.help else ", ".join(action.choices or ())


def _command_help(name: str, purpose: str, command_parser: argparse.ArgumentParser) -> CommandHelp:
    # argparse has no public way to list what a parser takes.
    actions = [action for action in command_parser._actions if action.dest != "help"]
    arguments = [action for action in actions if not action.option_strings]
    flags = [action for action in actions if action.option_strings]
    in_usage = [*arguments, *(flag for flag in flags if flag.required)]
    return CommandHelp(
        name,
        purpose,
        usage=" ".join(["depicted", name, *map(_spelling, in_usage)]),
        arguments=[_row(_spelling(argument), _meaning(argument)) for argument in arguments if argument.help],
        flags={flag.dest: _row(_spelling(flag), _meaning(flag)) for flag in flags},
    )


def all_commands() -> list[CommandHelp]:
    (commands,) = (action for action in parser()._actions if isinstance(action, argparse._SubParsersAction))
    return [
        _command_help(entry.dest, entry.help or "", commands.choices[entry.dest])
        for entry in commands._choices_actions
    ]


def _table(first_title: str, second_title: str, rows: Iterable[str]) -> str:
    return "\n".join([f"| {first_title} | {second_title} |", "| --- | --- |", *rows])


def _paragraph(text: str) -> str:
    return textwrap.fill(text, width=120, break_on_hyphens=False)


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _command_section(command: CommandHelp, groups: Sequence[FlagGroup]) -> Iterator[str]:
    shared = {name for group in groups for name in group.options}
    own_flags = [row for name, row in command.flags.items() if name not in shared]
    yield f"### {command.name}"
    yield f"`{command.usage}`"
    yield f"Use it to {command.purpose}."
    yield _table("Option", "Meaning", [*command.arguments, *own_flags])
    if groups:
        yield _paragraph(f"It also takes the {_listed([group.link for group in groups])} flags.")


def _group_section(group: FlagGroup, commands: Sequence[CommandHelp]) -> Iterator[str]:
    names = [f"`{command.name}`" for command in commands if group.is_taken_by(command, commands)]
    yield f"### {group.title} flags"
    yield _paragraph(f"{group.purpose} They are for {_listed(names)}.")
    yield _table("Flag", "Meaning", group.rows(commands))


def reference() -> str:
    """Make an index of the commands, a section for each, and a section for each group of shared flags."""
    commands = all_commands()
    index = (_row(command.name, f"[{command.purpose}](#{command.name})") for command in commands)
    blocks = [_table("Command", "Use it to", index)]
    for command in commands:
        blocks += _command_section(command, [one for one in GROUPS if one.is_taken_by(command, commands)])
    blocks += ["## Shared flags", "Each group below means the same for every command that takes it."]
    for group in GROUPS:
        blocks += _group_section(group, commands)
    return "\n\n".join(blocks) + "\n"


def updated_page() -> str:
    return GENERATED_PART.sub(lambda _: reference(), PAGE.read_text("utf-8"))


if __name__ == "__main__":
    PAGE.write_text(updated_page(), "utf-8")
