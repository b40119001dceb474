"""What a visitor is told when something fails."""

import logging
import re

from pydantic import ValidationError

from engine.errors import DepictedError, explain
from engine.features import COMMANDS

WHOLE = "must be a whole number"
RULES = {
    "int_parsing": WHOLE,
    "int_from_float": WHOLE,
    "int_parsing_size": "must be a smaller number",
    "float_parsing": "must be a number, such as 7.5",
    "finite_number": "must be a number, such as 7.5",
    "greater_than_equal": "must be at least {ge:,}",
    "less_than_equal": "must be at most {le:,}",
    "less_than": "must be less than {lt:,}",
    "too_long": "takes at most {max_length:,}, and has {actual_length}",
    "too_short": "needs at least {min_length:,}",
    "missing": "must be given",
}
LABELS = {
    flag: option.label
    # Where two commands share a flag, the later one names it.
    for command in sorted(COMMANDS.values(), key=lambda command: command.on_page and not command.revises)
    for name, option in command.request.options().items()
    for flag in option.flags_of(name)
}
"""What the page calls each flag of the command line."""
FLAG = re.compile(r"“[^“”]*”|(?<![^ (])--[a-z-]+")
"""It also matches whatever is in quotes, which is the user's own text and must stay as it is."""
OPTION = re.compile(r"^The value of “(\w+)”")
COMMAND = re.compile(r"“depicted [a-z]+ ")
FOLDERS = re.compile(r"(?<![\w:/.~-])(?:/[\w.@+~-]+)+/(?=[\w.])")
"""The folders of an absolute path."""


def without_flags(sentence: str) -> str:
    return FLAG.sub(lambda flag: f"“{LABELS[flag[0]]}”" if flag[0] in LABELS else flag[0], sentence)


def note_in_page_words(text: str) -> str:
    """Reword a note for a visitor. One that spells out a command is dropped, since the page has a button for that."""
    return "" if COMMAND.search(text) else without_flags(text)


def sentence_for(error: Exception) -> str:
    """What a visitor may be told. The server's paths and tracebacks stay in its log."""
    if isinstance(error, DepictedError):
        return FOLDERS.sub("", str(error))
    logging.getLogger("depicted").error("A request failed", exc_info=error)
    if isinstance(error, OSError):
        return explain(OSError(error.errno, error.strerror))
    return "Something went wrong on the server; what was done is kept, and you can try again."


def in_page_words(error: Exception) -> str:
    """Word an error for a visitor, with each option called by its label on the page."""
    if isinstance(cause := error.__cause__, ValidationError):
        requests = {command.request.__name__: command.request for command in COMMANDS.values()}
        options = requests[cause.title].options() if cause.title in requests else {}
        problem = cause.errors()[0]
        if problem["loc"] and (option := options.get(str(problem["loc"][0]))):
            rule = RULES.get(problem["type"], "cannot be used as it is").format(**problem.get("ctx", {}))
            return f"“{option.label}” {rule}; change it."
    flagged = OPTION.sub(lambda option: f"The value of --{option[1].replace('_', '-')}", sentence_for(error))
    return without_flags(flagged)
