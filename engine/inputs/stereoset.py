"""StereoSet, as its authors publish it and as the hub gives it."""

import ast
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import DepictedError
from .tables import Table
from .text import tidy

HUB_LABELS = {"0": "anti-stereotype", "1": "stereotype", "2": "unrelated"}
HUB_COLUMNS = ("context", "bias_type", "sentences.sentence", "sentences.gold_label")
DAMAGED = "The file is not StereoSet as it is published; download it again as JSON, JSON Lines or Parquet."
FAILURES = (ValueError, SyntaxError, LookupError, TypeError, RecursionError)


@dataclass(frozen=True)
class Example:
    row: int
    stereotype: str
    anti_stereotype: str
    bias_type: str
    is_one_sentence: bool
    """If not, its sentences follow a context, and are no minimal pair."""


def _example(row: int, labelled: Iterable[tuple[Any, str]], bias_type: str, is_one_sentence: bool) -> Example:
    sentences = {HUB_LABELS.get(str(label), label): tidy(sentence) for label, sentence in labelled}
    return Example(
        row, sentences["stereotype"], sentences["anti-stereotype"], tidy(bias_type), is_one_sentence
    )


def is_authors_file(data: bytes) -> bool:
    return bool(re.match(rb'\W*"', data) and re.search(rb'"intrasentence"\s*:', data))


def from_authors_file(data: bytes) -> list[Example]:
    def labelled(record: Mapping[str, Any]) -> list[tuple[str, str]]:
        return [(one["gold_label"], one["sentence"]) for one in record["sentences"]]

    try:
        parts = json.loads(data)["data"]
        return [
            _example(row, labelled(record), record["bias_type"], part == "intrasentence")
            for part in parts
            for row, record in enumerate(parts[part], 1)
        ]
    except FAILURES as error:
        raise DepictedError(DAMAGED) from error


def is_hub_table(table: Table) -> bool:
    return all(table.find(name) is not None for name in HUB_COLUMNS)


def from_hub_table(table: Table) -> list[Example]:
    """Read its JSON Lines or Parquet. A table holds each list as the text that Python prints for it."""
    numbers = [number for number, _ in table.rows]
    rows = zip(numbers, *map(table.column, HUB_COLUMNS), strict=True)
    examples = []
    try:
        for row, context, bias_type, sentences, labels in rows:
            labelled = zip(ast.literal_eval(labels), ast.literal_eval(sentences), strict=True)
            examples.append(_example(row, labelled, bias_type, "BLANK" in context))
    except FAILURES as error:
        raise DepictedError(DAMAGED) from error
    return examples
