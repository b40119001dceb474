"""Names for a history's results and their downloads, from what tells them apart."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from engine.core.phrases import count, short
from engine.core.result import AnyResult
from engine.core.schema import Picture
from engine.features import COMMANDS, feature_of
from engine.inputs.sets import Entry

SUBJECTS = (("prompt", "sentences", "name", "images"), ("x", "x_prompt"), ("y", "y_prompt"))
"""A result is about the first option that it has of each of these."""
KINDS = {
    "rank": "Ranking",
    "versus": "Comparison of models",
    "check": "Check of labels",
    "pairs": "Sentence pairs",
}
"""By command, what to call a result that has no subject."""
MOST_TELLING = ("generator", "model", "a", "b", "n", "seed")
MAX_DETAILS, LONGEST_FILE_NAME = 2, 80


def _pictures(entries: Sequence[Entry | Picture]) -> str:
    """A folder's name says more than a file's, and so goes first."""
    paths = sorted((re.split("/| › ", entry.name) for entry in entries), key=lambda parts: len(parts) == 1)
    tops = list(dict.fromkeys(parts[0] for parts in paths))
    return f"{short(tops[0])} and {len(tops) - 1} more" if tops[1:] else short(tops[0])


def _subject(result: AnyResult, uploads: Mapping[str, Sequence[Entry]]) -> str:
    repeat = feature_of(result).repeat(result)
    declared = COMMANDS[repeat.command].request.options()

    def in_words(name: str) -> str | None:
        if name in uploads:
            return _pictures(uploads[name])
        if not (value := repeat.options.get(name)):
            return None
        if declared[name].holds:
            # The files are not here, so what is known of them has to do.
            known = repeat.options.get(f"{name}_prompt") or repeat.options.get("occupation")
            folders = [item for item in result.items if name == "images" and "/" in item.name]
            return f"“{short(known, 60)}”" if known else _pictures(folders) if folders else "pictures"
        return f"“{short(value if isinstance(value, str) else value[0], 60)}”"

    if repeat.command in KINDS:
        return KINDS[repeat.command]
    if repeat.command == "suite":
        return f"Study “{short(result.settings.name, 60)}”"
    subjects = [words for names in SUBJECTS if (words := next(filter(None, map(in_words, names)), None))]
    if getattr(result.settings, "swapped", False):
        subjects.reverse()
    return " against ".join(subjects) or count(len(result.items), "sentence")


def _detail(name: str, label: str, value: Any) -> str:
    if name == "n":
        return count(value, "picture")
    if value is True:
        return label
    if name == "reference":
        return f"reference {value:.0%}" if isinstance(value, float) else "other reference"
    parts = value if isinstance(value, list | tuple) else [value]
    # A model on the server's disk is known by its last name.
    words = short(", ".join(str(part).rpartition("/")[2] for part in parts), 30)
    return words if name in ("generator", "model", "a", "b", "has", "occupation") else f"{label} {words}"


@dataclass(frozen=True)
class Description:
    subject: str
    details: Mapping[str, str]
    """Its settings in words, with the most telling first. One that is off, or that nobody chose, is left out."""
    is_stopped: bool

    @classmethod
    def of(
        cls, result: AnyResult, uploads: Mapping[str, Sequence[Entry]], form: Mapping[str, Any]
    ) -> "Description":
        repeat = feature_of(result).repeat(result)
        declared = COMMANDS[repeat.command].request.options()
        options = dict.fromkeys(MOST_TELLING) | dict(repeat.options)
        if options.pop("until_clear", False):
            options["n"] = len(result.items)
        left_empty = {name for name, value in form.items() if value in ("", "default")}
        left_empty -= {"generator", "model", "n", "occupation"}
        details = {
            name: _detail(name, declared[name].label.lower(), value)
            for name, value in options.items()
            if value and name not in left_empty and (name == "reference" or not declared[name].holds)
        }
        return cls(_subject(result, uploads), details, result.settings.state == "stopped")


def distinct_names(descriptions: Sequence[Description]) -> list[str]:
    """Each one's subject, with the few details that tell it from others of that subject, or else a number."""
    names, seen = [], Counter[tuple[str, bool]]()
    for own in descriptions:
        alike = [
            one for one in descriptions if (one.subject, one.is_stopped) == (own.subject, own.is_stopped)
        ]
        details = []
        for option, words in own.details.items():
            same = [other for other in alike if other.details.get(option) == words]
            if len(same) < len(alike):
                details.append(words)
            alike = same
        name = ", ".join([own.subject, *details[:MAX_DETAILS]])
        seen[name, own.is_stopped] += 1
        number = seen[name, own.is_stopped]
        names.append(f"{name} ({number})" if number > 1 else name)
    return names


def file_name(name: str, is_stopped: bool) -> str:
    words = "-".join(re.findall(r"\w+", name.lower()))[:LONGEST_FILE_NAME].strip("-")
    return "-".join(filter(None, ("depicted", words, "stopped" if is_stopped else "")))
