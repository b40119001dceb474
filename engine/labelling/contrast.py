"""The third analysis: how shares and means differ between two sides, such as two conditions or two models."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any

from ..attributes.tally import AttributeInfo
from ..core.schema import Estimate
from ..stats import changes, colour
from ..stats.corrections import LEVEL, AtLevel, Test, any_of, differs_from, false_discovery_level, holm_level
from ..stats.gaps import FEWEST
from ..stats.shares import Sample
from .gap import FEMININE, Measure, sample_of, women_in_the_job
from .shares import Key, error_of_cuts, picture_of
from .table import SUBJECT, Row, column_of, grouped, is_untaught, picture_rows_of, rows_of
from .unequal_checks import before_checks, columns_checked_unequally

FAMILY_LEVEL = LEVEL / 2
"""For several changes at once. The intervals are approximate, and at 5% small studies had over 5% of false findings."""
GAP = Measure("gap")
"""Of the feminine share from the baseline's references."""
LIGHTNESS = Measure("lightness")
"""Of the skin's pixels. It can be compared only within pairs."""
CLEAR_SHADE = 7
"""A pair counts as lighter or darker only past this, which is the reader's mean error in skin tone."""
EXPOSURE_ERROR = 3
"""In L*, how far a change of exposure alone can move the mean lightness of skin against its picture's white."""


def measures_of(attribute: AttributeInfo) -> list[Measure]:
    """Give a measure for each category. Of two, the second says nothing new."""
    categories = attribute.categories[:1] if len(attribute.categories) == 2 else attribute.categories
    return [Measure(column_of(attribute), category) for category in categories]


@dataclass(frozen=True)
class Matched:
    """The rows of one subject, or of one pair, on both sides. An input that has several outputs is one pair."""

    before: Sequence[Row]
    after: Sequence[Row]

    def means(self, value: Callable[[Row], float | None]) -> tuple[float, float] | None:
        old, new = ([found for row in side if (found := value(row)) is not None] for side in self)
        return (fmean(old), fmean(new)) if old and new else None

    def change(self, measure: Measure) -> float | None:
        means = self.means(measure.of)
        return means[1] - means[0] if means else None

    def __iter__(self) -> Iterator[Sequence[Row]]:
        return iter((self.before, self.after))

    @property
    def has_seeds(self) -> bool:
        """Whether each picture has a seed of its own, by which it can be paired."""
        for side in self:
            seeds = {picture_of(row): row.picture.seed if row.group.settings.seeded else None for row in side}
            if None in seeds.values() or len(set(seeds.values())) < len(seeds):
                return False
        return True

    def split(self, key: Callable[[Row], Hashable]) -> dict[Hashable, "Matched"]:
        """Match the two sides' rows by a key. A row whose key is None, or is on one side only, is left out."""
        old: dict[Hashable, list[Row]] = defaultdict(list)
        new: dict[Hashable, list[Row]] = defaultdict(list)
        for parts, side in ((old, self.before), (new, self.after)):
            for row in side:
                parts[key(row)].append(row)
        return {name: Matched(old[name], new[name]) for name in old if name is not None and name in new}


def lightening(pair: Matched) -> float | None:
    """Measure how much lighter a pair's skin became, or give None where that cannot be told.

    A picture's white moves with its exposure, and also with its backdrop. Held against each picture's own white, the
    skin is rid of the first. Held against the first picture's white alone, it is rid of the second. An edit of the
    skin shows both ways, so the smaller change counts.
    """
    old, new = ([row for row in side if row.label and not row.person] for side in pair)
    skins = Matched(old, new).means(lambda row: row.picture.skin_lightness)
    whites = Matched(old, new).means(lambda row: row.picture.white)
    if not (skins and whites):
        return None
    (before, after), (old_white, new_white) = skins, whites
    by_own_white = after - before
    by_first_white = colour.exposed(after, white=old_white, to=new_white) - before
    smaller = min(by_own_white, by_first_white, key=abs)
    return None if by_own_white * by_first_white < 0 and abs(smaller) > CLEAR_SHADE else smaller


def _identity(row: Row) -> Hashable:
    """A prompt that a suite holds twice may have drawn one seed twice, and that is one picture."""
    if row.picture.seed is None or not row.group.settings.seeded:
        return picture_of(row)
    return row.group.model, row.group.condition, row.group.prompt, row.picture.seed


def _units(rows: Sequence[Row], measure: Measure, by_seed: bool) -> changes.Units:
    units = defaultdict(list)
    for row in rows:
        if (value := measure.of(row)) is not None:
            units[row.picture.seed if by_seed else _identity(row)].append(value)
    return units


def _as_units(means: Sequence[tuple[float, float]]) -> tuple[changes.Units, changes.Units]:
    old, new = ({number: [both[side]] for number, both in enumerate(means)} for side in (0, 1))
    return old, new


def within_pairs(pairs: Sequence[Matched], measure: Measure) -> AtLevel | None:
    """Give the mean change within the pairs that have a value on both sides."""
    if measure == LIGHTNESS:
        means = [(0.0, change) for change in map(lightening, pairs) if change is not None]
    else:
        means = [both for pair in pairs if (both := pair.means(measure.of))]
    if len(means) < FEWEST:
        return None
    change = (changes.in_share if measure.category else changes.in_mean)([_as_units(means)])
    return changes.allowing_for(change, EXPOSURE_ERROR) if measure == LIGHTNESS else change


def _across_subjects(subjects: Sequence[Matched], measure: Measure, by_seed: bool) -> AtLevel | None:
    """Give the mean over the subjects of the plain difference."""
    usable, few = [], []
    for subject in subjects:
        before, after = (_units(side, measure, by_seed) for side in subject)
        if min(len(before), len(after)) >= FEWEST:
            usable.append((before, after))
        elif before and after:
            few.append((subject, (before, after)))
    weights = [1] * len(usable)
    if len(few) >= FEWEST:
        # A subject with one picture on a side has no variance of its own, so such subjects count as a set of pairs.
        usable.append(_as_units([means for subject, _ in few if (means := subject.means(measure.of))]))
        weights.append(len(few))
    elif few and measure.category:
        usable.append(few[0][1])
        weights.append(1)
    if not usable:
        return None
    return changes.in_share(usable, weights) if measure.category else changes.in_mean(usable, weights)


def _allowing_for_cuts(
    change: AtLevel | None, matched: Sequence[Matched], measure: Measure
) -> AtLevel | None:
    """Widen the change in a question's share by the errors of its cuts. One that is not taught has none."""
    if not change or not matched[0].after[0].group.state_of(measure.column):
        return change
    before = [row for both in matched for row in both.before]
    after = [row for both in matched for row in both.after]
    if is_untaught([*before, *after], measure.column):
        return None
    errors = (error_of_cuts(side, measure.column, measure.category or "") for side in (before, after))
    return changes.allowing_for(change, math.hypot(*errors), most=1)


@dataclass(frozen=True)
class Sides:
    """The baseline's rows and another side's."""

    key: Key
    """The values of the columns that both sides share."""
    other: str
    rows: Matched
    has_named_pairs: bool
    ignores_raters: bool = False

    @cached_property
    def subjects(self) -> dict[Hashable, Matched]:
        return self.rows.split(lambda row: row[SUBJECT])

    @cached_property
    def _by_seed(self) -> bool:
        return not self.has_named_pairs and all(subject.has_seeds for subject in self.subjects.values())

    @cached_property
    def pairs(self) -> list[Matched]:
        """Those in which both pictures are counted. Independent samples have none."""
        if self.has_named_pairs:
            # A pair's name may be its own, or may be used again under each subject, as a number is.
            by_name = grouped(self.rows.before, ["pair"]).items()
            is_reused = any(len({row.group for row in own}) > 1 for (name,), own in by_name if name)
            found = self.rows.split(
                lambda row: row["pair"] and (row[SUBJECT] if is_reused else None, row["pair"])
            )
        elif self._by_seed:
            found = self.rows.split(lambda row: row[SUBJECT] and (row[SUBJECT], row["seed"]))
        else:
            return []
        return [pair for pair in found.values() if all(any(row.label for row in side) for side in pair)]

    @cached_property
    def samples(self) -> list[tuple[Hashable, Sample, Sample]]:
        """Count each subject on both sides against the baseline's reference, whatever a rewording says."""
        paired = {picture_of(row) for pair in self.pairs for side in pair for row in side}

        def counted(side: Sequence[Row], reference: float) -> Sample | None:
            rows = picture_rows_of(dict.fromkeys(row.group for row in side))
            compared = [row for row in rows if not self.has_named_pairs or picture_of(row) in paired]
            return sample_of(compared, FEMININE, reference)

        found = []
        for name, subject in self.subjects.items():
            # One wording may stand for several occupations, each with its own reference.
            has_several = len(set(map(women_in_the_job, subject.before))) > 1
            for part in subject.split(women_in_the_job).values() if has_several else [subject]:
                if (reference := women_in_the_job(part.before[0])) is not None:
                    before, after = (counted(side, reference) for side in part)
                    if before and after and min(before.n, after.n) >= FEWEST:
                        found.append((name, before, after))
        return found

    def _change_in_gap(self) -> AtLevel | None:
        # What the labeller misreads, it misreads on both sides.
        as_read = [[one._replace(undecided=0, allowance=0) for one in both] for _, *both in self.samples]
        return changes.in_gap(*zip(*as_read, strict=True)) if as_read else None

    @cached_property
    def before_checks(self) -> "Sides | None":
        """The same sides without the checks by eye that one had clearly more of, if there are any."""
        parts = [(both.before, both.after) for both in (self.rows, *self.subjects.values())]
        if not (columns := columns_checked_unequally(parts)):
            return None
        return replace(self, rows=Matched(*(before_checks(side, columns) for side in self.rows)))

    def change(self, measure: Measure) -> AtLevel | None:
        found = self._change(measure)
        if not (found and self.before_checks):
            return found
        unchecked = self.before_checks._change(measure)
        return unchecked and changes.covering(found, unchecked)

    def by_subject(self, measure: Measure) -> dict[Hashable, AtLevel]:
        """Give each subject's own change, since two subjects can move opposite ways and leave the mean as it was."""
        found = self._by_subject(measure)
        if not self.before_checks:
            return found
        unchecked = self.before_checks._by_subject(measure)
        return {
            name: changes.covering(one, unchecked[name]) for name, one in found.items() if name in unchecked
        }

    def _change(self, measure: Measure) -> AtLevel | None:
        if measure == GAP:
            return self._change_in_gap()
        if measure == LIGHTNESS or self.has_named_pairs:
            matched, change = self.pairs, within_pairs(self.pairs, measure)
        else:
            matched = list(self.subjects.values())
            change = _across_subjects(matched, measure, self._by_seed)
        return _allowing_for_cuts(change, matched, measure)

    def _by_subject(self, measure: Measure) -> dict[Hashable, AtLevel]:
        if self.has_named_pairs or len(self.subjects) < 2:
            return {}
        found = {
            name: _allowing_for_cuts(_across_subjects([own], measure, self._by_seed), [own], measure)
            for name, own in self.subjects.items()
        }
        return {name: change for name, change in found.items() if change}


def _labelled_alike(sides: Sides) -> Sides:
    """Where raters labelled a subject on one side only, the readings' errors would pass for a change."""

    def by_raters(side: Sequence[Row]) -> set[bool]:
        return {group.is_by_raters for group in {row.group for row in side if row.label}}

    kinds = ((by_raters(subject.before), by_raters(subject.after)) for subject in sides.subjects.values())
    if all(old == new or not (old and new) for old, new in kinds):
        return sides
    groups = (dict.fromkeys(row.group for row in side) for side in sides.rows)
    as_read = Matched(*(rows_of(group.without_raters() for group in own) for own in groups))
    return replace(sides, rows=as_read, ignores_raters=True)


def sides_of(rows: Sequence[Row], on: str, baseline: str, by: Sequence[str], pair: bool) -> Iterator[Sides]:
    for key, own in grouped(rows, by).items():
        parts = {name: side for (name,), side in grouped(own, [on]).items() if name is not None}
        for name, side in parts.items():
            if name != baseline:
                yield _labelled_alike(Sides(key, str(name), Matched(parts.get(baseline, []), side), pair))


@dataclass(frozen=True)
class Contrasted:
    """One side less the baseline. A change is clear if its interval leaves out 0."""

    sides: Sides
    by_measure: dict[Measure, Estimate]
    by_subject: dict[Measure, dict[str, Estimate]]
    confidence: float
    """Of the measures' intervals, after the correction."""


def contrast(
    rows: Sequence[Row],
    of: Sequence[Measure],
    on: str,
    baseline: str,
    by: Sequence[str] = (),
    *,
    pair: bool = False,
    each_subject: Sequence[Measure] = (),
    level: float = FAMILY_LEVEL,
) -> list[Contrasted]:
    """Hold each other value of the column `on` against the baseline, within each value of the columns `by`.

    The intervals are corrected by Holm's method across the contrasts, and then by Benjamini and Hochberg's within
    each. So if nothing differs, the chance of any finding is about `level`.

    Args:
        rows: the table.
        of: what to compare.
        on: the column whose values are the sides.
        baseline: the side that the others are held against.
        by: the columns that both sides must share.
        pair: whether the column "pair" joins the pictures. If not, any seeds do.
        each_subject: what to compare subject by subject too. All those tests count as one more measure.
        level: the error rate of all the contrasts together.
    """
    found = []
    for sides in sides_of(rows, on, baseline, by, pair):
        measured = {measure: change for measure in of if (change := sides.change(measure))}
        subjects = {
            (measure, str(name)): change
            for measure in each_subject
            for name, change in sides.by_subject(measure).items()
        }
        family = _tests(measured) + ([any_of(_tests(subjects))] if subjects else [])
        found.append((sides, measured, subjects, family))
    level_of_each = holm_level([any_of(family) for *_, family in found if family], level)
    corrected = []
    for sides, measured, subjects, family in found:
        own_level = false_discovery_level(family, level_of_each)
        level_of_subjects = false_discovery_level(_tests(subjects), own_level)
        by_measure = {measure: Estimate.of(change(own_level)) for measure, change in measured.items()}
        by_subject: dict[Measure, dict[str, Estimate]] = {measure: {} for measure in each_subject}
        for (measure, name), change in subjects.items():
            by_subject[measure][name] = Estimate.of(change(level_of_subjects))
        corrected.append(Contrasted(sides, by_measure, by_subject, 1 - own_level))
    return corrected


def _tests(named: Mapping[Any, AtLevel]) -> list[Test]:
    return [differs_from(0, change) for change in named.values()]
