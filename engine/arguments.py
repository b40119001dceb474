"""The command line's commands and flags, derived from the features' requests."""

import argparse
import types
import typing
from collections.abc import Sequence
from typing import Any, NoReturn

from pydantic.fields import FieldInfo

from .core.feature import Command
from .core.request import Option
from .errors import DepictedError
from .features import COMMANDS
from .formats.folder import FORMS
from .settings import VERSION

COUNTS = {"one": None, "optional": "?", "any": "*", "some": "+"}


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a later flag begins the same way.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise DepictedError(f"{message[0].upper()}{message[1:]}; see “{self.prog} --help”.")


def _plain_type(annotation: Any) -> Any:
    """Strip an annotation to its type: `int` for `int | None`, and `tuple` for a list of anything."""
    origin = typing.get_origin(annotation)
    if origin in (typing.Union, types.UnionType, typing.Annotated):
        return _plain_type(typing.get_args(annotation)[0])
    return origin or annotation


def _add_option(parser: Parser, name: str, option: Option, field: FieldInfo) -> None:
    kind = _plain_type(field.annotation)
    settings: dict[str, Any] = {"help": option.help.replace("%", "%%")}
    if kind is not bool:
        settings["metavar"] = option.metavar or ("SET" if option.holds == "images" else name.upper())
    if option.positional:
        parser.add_argument(name, nargs=COUNTS[option.positional], **settings)  # type: ignore[arg-type]
        return
    if kind is bool:
        settings |= {"action": "store_true", "default": None}
    elif option.holds == "images":
        settings |= {"action": "extend", "nargs": "+"}
        parser.epilog = "A flag that takes a SET takes every path after it, so give the command's own first."
    elif kind is tuple:
        settings["action"] = "append"
    elif kind in (int, float):
        settings["type"] = kind
    parser.add_argument(*option.flags_of(name), dest=name, required=field.is_required(), **settings)


def _add_command(parser: Parser, command: Command) -> None:
    parser.add_argument("--json", action="store_true", help="print the result alone, as JSON")
    if not command.has_own_folder:
        parser.add_argument(
            "--out", metavar="FOLDER", help="save result.json, report.html and any generated images"
        )
    for name, option in command.request.options().items():
        _add_option(parser, name, option, command.request.model_fields[name])


def parser() -> Parser:
    top = Parser(
        prog="depicted",
        description="See who an image model pictures, and how sure we can be.",
        epilog="A SET is a folder, a ZIP or image files.",
    )
    top.add_argument("--version", action="version", version=VERSION)
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for command in COMMANDS.values():
        _add_command(commands.add_parser(command.name, help=command.help, description=command.help), command)
    export = commands.add_parser("export", help="print a result in another form")
    export.add_argument("source", metavar="RESULT_OR_LINK", help="a saved result, its folder, or a link")
    export.add_argument("--as", dest="form", required=True, choices=FORMS, help="the form to give it in")
    export.add_argument(
        "--figure",
        metavar="NAME",
        help="for png, svg and pdf: which figure (the main one), or faces, or sheet",
    )
    export.add_argument(
        "--where",
        action="append",
        metavar="COLUMN=VALUE",
        help="for faces and sheet: only these pictures, such as skin_tone=dark; repeat for more",
    )
    export.add_argument("--table", metavar="NAME", help="for latex: only this table, or “main”")
    export.add_argument("--out", metavar="FILE", help="write it to this file")
    about = "show this machine's device, models and pace"
    doctor = commands.add_parser("doctor", help=about, description=about)
    doctor.add_argument(
        "--draw",
        action="store_true",
        help="audit a few pictures with the default models, and say what failed",
    )
    return top


def parse(argv: Sequence[str]) -> dict[str, Any]:
    return vars(parser().parse_args(argv))
