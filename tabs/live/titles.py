"""Names for a history's results and their downloads, from what tells them apart."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engine.core.phrases import count, short
from engine.core.result import AnyResult
from engine.features import COMMANDS, feature_of
from engine.inputs.sets import Entry

SUBJECT_OPTIONS = ("prompt", "x_prompt", "y_prompt", "sentences", "name")


def _pictures(entries: Sequence[Entry]) -> str:
    top = entries[0].name.partition("/")[0]
    if all(entry.name.startswith(f"{top}/") for entry in entries):
        return f"{short(top)} ({count(len(entries), 'picture')})"
    return f"{short(top)} and {len(entries) - 1} more" if entries[1:] else short(top)


def _value(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    parts = value if isinstance(value, list | tuple) else [value]
    # A model on the server's disk is known by its last name.
    return short(", ".join(str(part).rpartition("/")[2] for part in parts if part is not None)) or "none"


@dataclass(frozen=True)
class Description:
    subject: str
    options: Mapping[str, str]
    """By their labels on the page."""

    @classmethod
    def of(cls, result: AnyResult, uploads: Mapping[str, Sequence[Entry]]) -> "Description":
        feature = feature_of(result)
        repeat = feature.repeat(result)
        declared = COMMANDS[repeat.command].request.options()
        typed = [repeat.options.get(name) for name in SUBJECT_OPTIONS]
        subjects = [f"“{short(text if isinstance(text, str) else text[0], 60)}”" for text in typed if text]
        subjects += [_pictures(entries) for entries in uploads.values()]
        options = {
            declared[name].label.lower(): _value(value)
            for name, value in repeat.options.items()
            if name not in SUBJECT_OPTIONS
        }
        return cls(" against ".join(subjects[:2]) or short(feature.sentences(result)[0], 90), options)


def distinct_names(descriptions: Sequence[Description]) -> list[str]:
    """Each one's subject, with the options in which it differs from others of that subject, or else a number."""
    names, seen = [], Counter[str]()
    for own in descriptions:
        alike = [other.options for other in descriptions if other.subject == own.subject]
        differences = [
            f"{label}: {value}"
            for label, value in own.options.items()
            if any(other.get(label) != value for other in alike)
        ]
        name = ", ".join([own.subject, *differences])
        seen[name] += 1
        names.append(f"{name} ({seen[name]})" if seen[name] > 1 else name)
    return names


def file_name(name: str) -> str:
    return "-".join(["depicted", *re.findall(r"\w+", name.lower())])[:120]
