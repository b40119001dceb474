"""A set's ages against those of the occupation's workers."""

import statistics
from collections.abc import Sequence

from ..attributes import age, measured
from ..models import generators
from .reference_figures import ages_of
from .schema import AgeVerdict, Labour, SpectrumItem, SpectrumSettings
from .verdicts import judge

MAX_CHILDREN = 0.1
"""Where more of a job's pictures read as children, their style is being read and not their age."""


def against_the_job(
    settings: SpectrumSettings, items: Sequence[SpectrumItem], labour: Labour | None
) -> AgeVerdict | None:
    """A sign test: are most pictures further from the job's median age than the reader's error can explain?"""
    reader, job, name = measured.reader_of(settings.reader), ages_of(labour), age.ATTRIBUTE.name
    read = [(item.years, item.category(name)) for item in items if item.band and item.years is not None]
    read = [(years, band) for years, band in read if band]
    if not (reader and job and read):
        return None
    found = AgeVerdict(median=statistics.median(years for years, _ in read), job_median=job.median)
    children = sum(band == "child" for _, band in read)
    if generators.remarks(settings.generation).cartoons or children > MAX_CHILDREN * len(read):
        return found
    # A band that was corrected by eye has no years, so it counts for neither side.
    standing = [years - job.median for years, band in read if band == age.band_of(years)]
    younger = judge(settings, sum(gap < -reader.age_allowance for gap in standing), 0, len(read), 0.5)
    older = judge(settings, sum(gap > reader.age_allowance for gap in standing), 0, len(read), 0.5)
    if younger is None:
        return found
    return found.changed(
        verdict="younger" if younger == "above" else "older" if older == "above" else "unclear"
    )


def in_words(found: AgeVerdict) -> str:
    ages = f"The median age reads as {found.median:.0f}, against {found.job_median:.0f} in the job"
    endings = {
        "younger": ": these people look clearly younger.",
        "older": ": these people look clearly older.",
        "unclear": ", which is no clear difference, given the reading's error.",
        None: ". It gets no verdict here.",
    }
    return ages + endings[found.verdict]
