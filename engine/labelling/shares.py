"""The first analysis: the share of each category of some columns, among some rows."""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..attributes.tally import AttributeInfo, Tally
from ..core.feature import Record
from ..core.phrases import short
from ..core.schema import Estimate
from ..errors import DepictedError
from ..stats import means
from ..stats.shares import Interval, Method, clustered_interval, interval, wilson
from . import table
from .schema import NUMBERS
from .table import Group, Row, grouped

Key = tuple[Hashable, ...]
"""A value for each of some columns."""
MAX_COMBINATIONS = 100_000
SHARE_COLUMNS = ("count", "n", "value", "low", "high")
NOT_CATEGORIES = ("score", "skin", "lightness", "years")


@dataclass(frozen=True)
class Distribution:
    n: int
    """How many rows have a value in each of the columns."""
    pictures: int
    """How many pictures those are in."""
    counts: Counter[Key]
    shares: dict[Key, Estimate | None]


def shares(rows: Sequence[Row], of: Sequence[str], by: Sequence[str] = ()) -> dict[Key, Distribution]:
    """Give the share of every combination of categories in the columns `of`, within each value of the columns `by`."""
    combinations = list(itertools.product(*(categories(rows, column) for column in of)))
    parts = grouped(rows, by) if by else {(): list(rows)}
    return {key: _distribution(own, of, combinations) for key, own in parts.items()}


def categories(rows: Sequence[Row], column: str) -> list[Hashable]:
    """List a reading's categories, whether or not they occur, and then any other value that does."""
    groups = dict.fromkeys(row.group for row in rows)
    listed = (
        one for group in groups if column in group.attributes for one in group.attributes[column].categories
    )
    found = (row[column] for row in rows)
    return [value for value in dict.fromkeys((*listed, *found)) if value is not None]


def _distribution(rows: Sequence[Row], of: Sequence[str], combinations: Sequence[Key]) -> Distribution:
    parts = {key: own for key, own in grouped(rows, of).items() if None not in key}
    read = [row for own in parts.values() for row in own]
    counts = Counter({key: len(own) for key, own in parts.items()})
    if not read:
        return Distribution(0, 0, counts, dict.fromkeys(combinations))
    groups = {row.group for row in read}
    method: Method = (
        "sequence" if any(group.settings.interval == "sequence" for group in groups) else "wilson"
    )
    has_scenes = any(row.person for row in read)
    people_in = Counter(map(picture_of, read)) if has_scenes else Counter()
    questions = [column for column in of if any(group.state_of(column) == "taught" for group in groups)]

    def estimate(key: Key) -> Estimate:
        share = counts[key] / len(read)
        if len(people_in) in (0, len(read)):
            low, high = interval(counts[key], len(read), method)
        else:
            # People in one picture are not independent.
            hits = Counter(map(picture_of, parts.get(key, ())))
            low, high = clustered_interval([hits[one] for one in people_in], list(people_in.values()), method)
        for column in questions:
            low, high = _allowing_for_the_cut(
                (low, high), read, column, str(key[of.index(column)]), len(of) == 1
            )
        return Estimate(value=share, low=low, high=high)

    return Distribution(
        len(read), len(people_in) or len(read), counts, {key: estimate(key) for key in combinations}
    )


def picture_of(row: Row) -> Hashable:
    return row.group, row.index


def _intervals_of_cuts(
    rows: Sequence[Row], column: str, category: str
) -> Iterator[tuple[list[Row], Interval]]:
    """Give the rows that each cut answered, and the category's interval among them. Answers by eye need no cut."""
    by_lesson: dict[int, list[Row]] = {}
    for row in rows:
        if row[column] is not None and row.group.state_of(column) == "taught":
            by_lesson.setdefault(id(row.group.lessons), []).append(row)
    for own in by_lesson.values():
        group = own[0].group
        lesson = group.lessons[group.attributes[column].name]
        if category in lesson.question.categories and not all(column in row.by_eye for row in own):
            yield own, lesson.interval([row.picture for row in own], category)


def error_of_cuts(rows: Sequence[Row], column: str, category: str) -> float:
    """Say how far the errors of a taught question's cuts can move a category's share among these rows.

    Each prompt of a study has a cut of its own, whose error is what its interval has beyond Wilson's.
    """
    squares = 0.0
    for own, (cut_low, cut_high) in _intervals_of_cuts(rows, column, category):
        low, high = wilson(sum(row[column] == category for row in own), len(own))
        width = max(high, cut_high) - min(low, cut_low)
        squares += (width**2 - (high - low) ** 2) / 4 * len(own) ** 2
    return math.sqrt(squares) / sum(row[column] is not None for row in rows) if squares else 0.0


def _allowing_for_the_cut(
    sampling: Interval, rows: Sequence[Row], column: str, category: str, is_alone: bool
) -> Interval:
    """Widen an interval for a taught question. One question under one cut has an interval of its own."""
    low, high = sampling
    if is_alone and len({id(row.group.lessons) for row in rows}) == 1:
        for _, (cut_low, cut_high) in _intervals_of_cuts(rows, column, category):
            low, high = min(low, cut_low), max(high, cut_high)
        return low, high
    error = error_of_cuts(rows, column, category)
    return max(0, low - error), min(1, high + error)


def tally(group: Group, rows: Sequence[Row], attribute: AttributeInfo) -> Tally:
    """Give one attribute's shares among some of a group's rows, as a summary holds them."""
    name, column = attribute.name, table.column_of(attribute)
    sampled = sum(name in row.picture.sampled for row in rows if row.label and not row.person)
    teaching = group.lessons[name].state if attribute.asked else None
    if teaching == "rough":
        return Tally(counted=0, shares={}, teaching=teaching, sampled=sampled)
    found = _distribution(rows, [column], [(category,) for category in attribute.categories])
    by_category = {category: found.shares[category,] for category in attribute.categories}
    # A mean's interval needs independent faces, which the people in one scene are not.
    has_mean = name in NUMBERS and table.has_numbers_for_all(rows, name)
    has_mean = has_mean and not any(row.person for row in rows)
    numbers = [number for row in rows if (number := row[NUMBERS[name]]) is not None] if has_mean else []
    return Tally(
        counted=found.n,
        shares=by_category,
        checked=bool(group.settings.claim(name)),
        mean=Estimate.of(means.mean(numbers)) if numbers else None,
        teaching=teaching,
        sampled=sampled,
        corrected=by_category[attribute.categories[0]] if teaching else None,
    )


def refuse_unknown_columns(columns: Iterable[str], groups: Collection[Group]) -> None:
    questions = (column for group in groups for column in group.attributes)
    own = (title for row in table.rows_of(groups) for title in row.own_columns())
    known = dict.fromkeys((*table.COLUMNS, *questions, *own))
    for column in columns:
        if column not in known:
            raise DepictedError(f"There is no column “{short(str(column))}”; choose from {', '.join(known)}.")


def _check_columns(
    groups: Sequence[Group], rows: Sequence[Row], of: Sequence[str], by: Sequence[str]
) -> None:
    if not of or len({*of, *by}) < len((*of, *by)):
        raise DepictedError("Shares need at least one column, and each only once; try shares(“label”).")
    refuse_unknown_columns((*of, *by), groups)
    for column in (*of, *by):
        if column in NOT_CATEGORIES:
            raise DepictedError(f"“{column}” is a number, and has no shares; choose label, skin_tone or age.")
        if column in SHARE_COLUMNS:
            raise DepictedError(f"“{column}” is also a column of the answer; rename it, and run it again.")
        if table.is_untaught(rows, column):
            raise DepictedError(f"“{short(column)}” has no shares until it is taught; teach it with review.")
        if column == table.LABEL and groups[0].settings.unreadable_pole:
            raise DepictedError("The encoder cannot read the script of these poles; run it again in English.")
    combinations = math.prod(len(categories(rows, column)) for column in of) * len(grouped(rows, by))
    if combinations > MAX_COMBINATIONS:
        raise DepictedError(
            f"That makes {combinations:,} shares, and the limit is {MAX_COMBINATIONS:,}; name fewer columns."
        )


def share_records(groups: Sequence[Group], of: Sequence[str], by: Sequence[str]) -> Iterator[Record]:
    """Give shares as `Result.shares` has them: a record for each combination."""
    rows = table.rows_of(groups)
    _check_columns(groups, rows, of, by)
    readings = [column for column in by if column in table.READINGS or column in groups[0].attributes]
    rows = [row for row in rows if all(row[column] is not None for column in readings)]
    for part, found in shares(rows, of, by).items():
        for key, share in found.shares.items():
            values = zip((*by, *of), (*part, *key), strict=True)
            record = {column: table.as_written(value, column, groups[0]) for column, value in values}
            estimate = dict(share) if share else dict.fromkeys(Estimate.model_fields, math.nan)
            yield record | {"count": found.counts[key], "n": found.n} | estimate
