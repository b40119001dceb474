"""The one error that users are meant to see."""

import re

PASSWORD = re.compile(
    r"(?:(?<=https:/)|(?<=http:/)|(?:(?<=webui:)|(?<=comfy:))(?!https?:/))/?[^\s/:@]+:(?!\d+/)\S{0,500}@"
)
"""The user and password in an address. A path has lost one of its slashes."""
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: object) -> str:
    """A link's or a file's text must not steer a terminal."""
    return CONTROLS.sub(" ", str(text))


def safe_to_show(text: str) -> str:
    return PASSWORD.sub("…@", printable(text))


class DepictedError(Exception):
    """Something the user can put right. The message is one sentence: the cause, then the way out."""

    def __str__(self) -> str:
        return safe_to_show(super().__str__())


class ServiceError(DepictedError):
    """A service gave neither a picture nor a refusal, so the run cannot go on."""


class OutOfTime(DepictedError):
    """Model work ended by itself, short of its last part, because its time was nearly up."""

    def __init__(self) -> None:
        super().__init__("This run used up its time; what was made is kept, so run it again to go on.")


class Stopped(Exception):
    """Whoever asked for a run no longer wants it."""


def explain(error: Exception) -> str:
    """One sentence for a failure that is nobody's bug, such as a full disk."""
    if isinstance(error, OSError):
        place = f" at {safe_to_show(str(error.filename))}" if error.filename else ""
        return f"A file could not be read or written{place} ({error.strerror or error}); check the path and the free space, then try again."
    return str(error)


def first_sentence(error: BaseException) -> str:
    """The start of a library's message, fit to be quoted in one of ours."""
    first_line = str(error).strip().split("\n")[0]
    return " ".join(first_line.split(". ")[0].split())[:160].rstrip(".") or type(error).__name__
