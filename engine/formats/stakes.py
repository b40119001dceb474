"""What would be lost if one result took the place of another."""

import json
from typing import Any

from ..core.feature import Corrections
from ..core.result import AnyResult
from ..features import feature_of


def labels_of(result: AnyResult) -> Corrections:
    editor = feature_of(result).editor
    return {key: label for key, label in editor.corrections(result).items() if label} if editor else {}


def is_drawn(result: AnyResult) -> bool:
    return "generator" in feature_of(result).repeat(result).options


def _without_scores(value: Any) -> Any:
    """Their last digits differ from run to run."""
    if isinstance(value, dict):
        return {key: _without_scores(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_without_scores(part) for part in value]
    return None if isinstance(value, float) else value


def subjects_of(result: AnyResult) -> set[str]:
    """The pictures, sentences or prompts that it is about."""
    rows = feature_of(result).rows(result)
    return {row.get("digest") or json.dumps(_without_scores(row)) for row in rows}


def has_same_subjects(result: AnyResult, other: AnyResult | None) -> bool:
    return bool(other and other.schema is result.schema and subjects_of(other) == subjects_of(result))


def supersedes(new: AnyResult, old: AnyResult, *, is_made_from_it: bool = False) -> bool:
    """Whether the new one repeats or continues the old, and has all its pictures and labels."""
    if new.schema is not old.schema:
        return False
    repeat = feature_of(new).repeat
    is_same_run = is_made_from_it or not old.items or repeat(new).options == repeat(old).options
    # The rows of an unfinished explanation change as its pictures come.
    is_partial = old.settings.state != "done" and not any(
        row.get("digest") for row in feature_of(old).rows(old)
    )
    if not (is_same_run and ((is_partial and is_drawn(old)) or subjects_of(old) <= subjects_of(new))):
        return False
    kept = {key: label.category for key, label in labels_of(new).items()}
    return all(kept.get(key) == label.category for key, label in labels_of(old).items())
