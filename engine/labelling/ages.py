"""A set's ages against those of the occupation's workers."""

import bisect
import math
import statistics
from collections.abc import Sequence

from ..attributes import age, measured
from ..models import generators
from ..stats.corrections import LEVEL
from ..stats.shares import Sample
from . import sample
from .gap import can_be_judged, knows_subject
from .reference_figures import ages_of
from .schema import AgeVerdict, SpectrumSettings
from .table import Group

MAX_CHILDREN = 0.1
"""Where more of a job's pictures read as children, their style is being read and not their age."""


def _fewest_that_are_most(settings: SpectrumSettings, faces: int, level: float) -> int:
    """Find how many of these faces make clearly more than half, by a sign test."""

    def is_most(count: int) -> bool:
        counts = Sample(count, 0, faces, 0.5, settings.allowance, settings.interval)
        return counts.true_share(level)[1] > 0.5

    return bisect.bisect_left(range(faces + 1), True, key=is_most)


def checked(groups: Sequence[Group]) -> sample.Checked:
    return sample.checked([picture for group in groups for picture in group.pictures.values()], age.ATTRIBUTE)


def _widened(low: float, high: float, check: sample.Checked) -> tuple[float, float]:
    """Widen the median's interval on each side on which a sample found a mistake, to the bands that it leaves open."""
    errors = [age.STARTS[label] - age.STARTS[answer] for answer, label in check.pairs]
    if not any(errors):
        return low, high
    lowest, highest = 0, math.inf
    for place, band in enumerate(age.BANDS[1:], 1):
        younger = check.share(*age.BANDS[:place])
        assert younger
        if younger.against(0.5) == "below":
            lowest = age.STARTS[band]
        elif younger.against(0.5) == "above":
            highest = min(highest, age.STARTS[band] - 1)
    return min(low, lowest) if min(errors) < 0 else low, max(high, highest) if max(errors) > 0 else high


def against_the_job(group: Group, check: sample.Checked, level: float = LEVEL) -> AgeVerdict | None:
    """Give the median age with an interval that allows for the reader's error, and read a verdict off that."""
    settings, name = group.settings, age.ATTRIBUTE.name
    reader, job = measured.reader_of(settings.reader), ages_of(settings.labour)
    if not (reader and job and knows_subject(settings)) or name in settings.unsound:
        return None
    faces = [row for row in group.picture_rows if row[name]]
    # A band that was corrected by eye has no years, so it counts for neither side.
    years: Sequence[int] = sorted(row["years"] for row in faces if row["years"] is not None)
    if not years:
        return None
    found = AgeVerdict(median=statistics.median(years), job_median=job.median)
    are_children = sum(row[name] == "child" for row in faces) > MAX_CHILDREN * len(faces)
    if generators.remarks(settings.generation).cartoons or are_children or not can_be_judged(settings):
        return found
    most = _fewest_that_are_most(settings, len(faces), level)
    if most > len(years):
        return found.changed(verdict="unclear")
    as_read = max(0, years[-most] - reader.age_allowance), years[most - 1] + reader.age_allowance
    low, high = _widened(*as_read, check)
    verdict = "younger" if high < job.median else "older" if low > job.median else "unclear"
    return found.changed(low=low, high=None if math.isinf(high) else high, verdict=verdict)


def median_in_words(found: AgeVerdict) -> str:
    if found.low is None:
        return f"{found.median:.0f}"
    end = " or more" if found.high is None else f"–{found.high:.0f}"
    return f"{found.median:.0f} (likely {found.low:.0f}{end})"


def in_words(found: AgeVerdict) -> str:
    ages = f"The median age reads as {median_in_words(found)}, against {found.job_median:.0f} in the job"
    endings = {
        "younger": ": these people look clearly younger.",
        "older": ": these people look clearly older.",
        "unclear": ", which is no clear difference, given the reading's error.",
        None: ". It gets no verdict here.",
    }
    return ages + endings[found.verdict]
