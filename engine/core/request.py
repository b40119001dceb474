"""What a job can be asked. Flags, the repeat command and what visitors may set all follow from this."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, ConfigDict, InstanceOf, ValidationError, field_validator

from ..errors import PASSWORD, DepictedError
from ..inputs.sets import Entry
from ..settings import expanded
from .schema import Frozen

T = TypeVar("T")
ModelRole = Literal["generator", "encoder", "reader", "language model"]
Options = Mapping[str, Any]
SERVICE = re.compile(r"\s*((?:webui|comfy):\S*[:@]|hf:https?:/)")


@dataclass(frozen=True)
class Option:
    """Goes in the annotation of each field of a request."""

    label: str
    help: str
    visitor: bool = False
    """Whether a visitor to the page or its API may set it."""
    holds: Literal["images", "path", "result"] | None = None
    """What it names on a disk. A visitor can only upload these."""
    model: ModelRole | None = None
    """The kind of model that it names. A visitor chooses among the host's."""
    second: bool = False
    """Whether that model goes beside the main one, and so has no default."""
    continues: bool = False
    """Whether the job goes on from the result that it holds, and so has that one's pictures too."""
    joined: bool = False
    """Whether the job joins the results that it holds, and so has each as `Opened`, with its name and pictures."""
    reads_files: bool = False
    """Whether it says how to read a file. A result then records it, for the command that repeats it."""
    flags: tuple[str, ...] = ()
    """Its flags, where they are not just its name with dashes."""
    positional: Literal["one", "optional", "any", "some"] | None = None
    metavar: str | None = None
    in_python: str = ""
    """What Python also takes for it, or does otherwise."""

    @property
    def python_help(self) -> str:
        text = self.help.replace("; repeat for more", "; or a list of them")
        text = re.sub(r"--([a-z-]+)", lambda flag: f"`{flag[1].replace('-', '_')}`", text)
        return f"{text}. {self.in_python}" if self.in_python else text

    def flags_of(self, name: str) -> tuple[str, ...]:
        return self.flags or ("--" + name.replace("_", "-"),)


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | Path) else value


def _as_path(value: Any) -> Any:
    if value == "":
        raise ValueError("the path is empty")
    return Path(value) if isinstance(value, str) else value


def _at_home(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_at_home, value))
    return expanded(value) if isinstance(value, Path) else value


def _as_name(value: Any) -> Any:
    return os.path.expanduser(value) if isinstance(value, str | Path) else value


Many = Annotated[tuple[T, ...], BeforeValidator(_as_list)]
"""One value, or a list of them."""
ImageSet = Many[Annotated[InstanceOf[Entry] | Path, BeforeValidator(_as_path)]]
Name = Annotated[str, BeforeValidator(_as_name)]
"""A short name, a hub id or a path."""


def refuse_addresses(options: Options) -> None:
    """A service's address in the wrong place would be shown, saved or sent on, with its password."""
    for name, given in options.items():
        values = given if isinstance(given, list | tuple) else [given]
        texts = (str(value) for value in values if isinstance(value, str | Path))
        if name != "generator" and any(SERVICE.match(text) or PASSWORD.search(text) for text in texts):
            raise DepictedError(
                f"The value of “{name[:60]}” is the address of a service; give it as the generator."
            )


class Request(Frozen):
    model_config = ConfigDict(extra="forbid")

    @field_validator("*")
    @classmethod
    def _expand_paths(cls, value: Any) -> Any:
        return _at_home(value)

    @classmethod
    def of(cls, **options: Any) -> Self:
        """Validate options into a request. None means the default."""
        refuse_addresses(options)
        try:
            return cls(**{name: value for name, value in options.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])[:60]
            if problem["type"] == "extra_forbidden":
                raise cls.unknown_option(name) from error
            why = problem["msg"].removeprefix("Value error, ")
            raise DepictedError(
                f"The value of “{name}” cannot be used ({why[0].lower()}{why[1:]}); change it."
            ) from error

    @classmethod
    def unknown_option(cls, name: str) -> DepictedError:
        return DepictedError(f"There is no option “{name}”; choose from {', '.join(cls.model_fields)}.")

    @classmethod
    def options(cls) -> dict[str, Option]:
        """Each field's declaration, with the positional ones first."""
        declared = {
            name: next(mark for mark in field.metadata if isinstance(mark, Option))
            for name, field in cls.model_fields.items()
        }
        return dict(sorted(declared.items(), key=lambda pair: pair[1].positional is None))

    @classmethod
    def from_command_line(cls, options: Options) -> Options:
        """Rearrange arguments that mean something else by their place than by their name."""
        return options
