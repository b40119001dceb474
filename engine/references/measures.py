"""Whether a table's figures can give each occupation's share of women, and that share.

Words and sums that show another measure refuse a table, whoever named its columns. No word ever admits one.
"""

import math
import re
from collections.abc import Sequence

from ..errors import DepictedError
from ..inputs.shares import read_shares
from ..inputs.tables import key
from .choices import NO_FIGURES, UnclearTable, place_of, titled
from .columns import COUNT, PERCENT, fact_of, says, sex_of, words_of
from .selection import Selection
from .sheet import Sheet

Figures = Sequence[tuple[float, ...]]
USE_ANOTHER = "use a table of how many women and men work in each occupation"
OTHER_PEOPLE = re.compile(
    r"""(?<!excludes[ ])(?<!excluding[ ])(?<!excludes[ ]the[ ])(?<!excluding[ ]the[ ])
    \b(?:unemploy\w+|jobless\w*|out[ ]of[ ]work|job[ ]?seekers|vacanc\w+|applica\w+|injur\w+|fatal\w*|deaths
    |total[ ](?:\w+[ ])?(?:hours|pay|earnings|wages|income))\b""",
    re.VERBOSE,
)
"""What adds up as workers do, and is not workers."""
OTHER_MEASURE = re.compile(
    rf"""{OTHER_PEOPLE.pattern}
    |\b(?:pay|earnings|income|(?:wages?|salar(?:y|ies))(?![ ](?:and[ ]salary|workers|earners))|hours|working[ ]time|currency|dollars
    |euros?(?![ ]area)|pounds|usd|eur|gbp|mean|median|tenure|rank$|per[ ]\d+|(?:employment|participation|activity|time)[ ]rates?)\b
    |^average\b(?![ ](?:number|employ))""",
    re.VERBOSE,
)
OF_WORKERS = re.compile(r"\b(?:employ\w*|workers|workforce|labou?r force)\b")
SHARE_OF_WOMEN = re.compile(
    r"\b(?:share|percent\w*|proportion)(?: of)? (?:women|females?)\b|\b(?:women|female)(?: s)? share\b"
)
RATE = re.compile(rf"{PERCENT.pattern}|\b(?:rates?|ratios?)\b")
ANY_UNIT = re.compile(
    rf"{RATE.pattern}|{COUNT.pattern}|\b(?:000s?|time|minutes|days|ages?|index|scores?|distribution)\b"
)
FEWEST_IN_A_DISTRIBUTION = 5
"""Fewer shares of women may well add up to 100% by chance."""


def _whole_of(rows: Figures, slack: float) -> int | None:
    """Say whether every row adds up to 1, or every row to 100."""
    fits = (whole for whole in (1, 100) if all(abs(sum(row) / whole - 1) <= slack for row in rows))
    return next(fits, None) if rows else None


def _in_percent(found: Selection, *columns: int) -> int | None:
    """The whole that these columns are shares of. Those that say so may leave room for people of no stated sex."""
    return _whole_of(found.jobs.whole_rows(*columns), 0.05 if found.sheet.is_share(columns[0]) else 0.011)


def _slack(row: tuple[float, ...]) -> float:
    """Offices round each figure apart, and a total may hold people of no stated sex."""
    return 0.02 * row[-1] + (1 if all(value.is_integer() for value in row) else 0.11)


def _adds_up(row: tuple[float, ...]) -> bool:
    women, men, total = row
    return abs(women + men - total) <= _slack(row)


def _is_average(rows: Figures) -> bool:
    """Whether the third figure lies between the other two, as everyone's pay or rate does."""
    is_between = all(min(women, men) <= total <= max(women, men) for women, men, total in rows)
    return is_between and 2 * sum(map(_adds_up, rows)) < len(rows)


def _is_distribution(found: Selection, column: int, whole: int) -> bool:
    """Whether a column tells how one sex is spread over the occupations."""
    if (whole,) in found.totals.whole_rows(column):
        return True
    values = [value for (value,) in found.jobs.whole_rows(column)]
    # A row of totals may go by any name.
    if whole in values and len(values) > 2:
        values.remove(whole)
    fewest, slack = (2, 0.015) if len(found.used) == 2 else (FEWEST_IN_A_DISTRIBUTION, 0.005)
    return len(values) >= fewest and math.isclose(sum(values), whole, rel_tol=slack)


def _descriptions(found: Selection) -> list[str]:
    return [*(found.sheet.header[at] for at in found.used), *found.about, *found.sheet.titles]


def _asides(found: Selection) -> list[str]:
    """Gather what the table says besides its titles: its source, its footnotes, and the words in its other columns."""
    jobs = found.jobs
    footnotes = [cells[0] for _, cells in jobs.rows if len(cells) == 1]
    others = (
        at for at in range(len(jobs.header)) if at != found.occupation and key(jobs.header[at]) != "names"
    )
    return [*jobs.facts.values(), *footnotes, *(value for at in others for value in jobs.values(at))]


def doubt(found: Selection) -> str | None:
    """Find words that suggest another measure, and are not near enough to the figures to refuse them."""
    other = OTHER_PEOPLE if _counts_add_up(found) else OTHER_MEASURE
    return next((text for text in _asides(found) if says(other, text)), None)


def _counts_add_up(found: Selection) -> bool:
    """Pay and rates do not add up to a total, so a table whose figures do may mention them too."""
    if found.women is None or found.men is None or found.total is None:
        return False
    return not _in_percent(found, found.women, found.men) and _is_borne_out(found, found.women, found.men)


def _refuse_rates(found: Selection) -> None:
    """Two figures that are no shares of one whole must be counts."""
    largest = max(map(max, found.jobs.whole_rows(*found.used)), default=math.inf)
    is_said = largest <= 100 and any(says(RATE, text) for text in _descriptions(found))
    if is_said or largest < 1 or any(found.sheet.is_share(at) for at in found.used):
        raise DepictedError(
            f"The reference table holds rates or percentages that do not add up to 100% in each row, so they are no shares of women and men; {USE_ANOTHER}."
        )


def _is_first_of_workers(text: str) -> bool:
    """As "Employment and earnings" is, and "Earnings of employees" is not."""
    return bool(OF_WORKERS.search(OTHER_MEASURE.split(words_of(text))[0]))


def refuse_other_measures(found: Selection) -> None:
    adds_up = _counts_add_up(found)
    for text in (*_descriptions(found), *found.in_full):
        if says(OTHER_PEOPLE if adds_up and _is_first_of_workers(text) else OTHER_MEASURE, text):
            raise DepictedError(
                f"The reference table says “{text[:100]}”, so its figures are not numbers of workers; {USE_ANOTHER}."
            )
    sexes = [at for at in (found.women, found.men) if at is not None]
    if len(sexes) == 2 and _in_percent(found, *sexes):
        return
    for whole in (1, 100):
        if all(_is_distribution(found, at, whole) for at in found.used):
            raise DepictedError(
                f"“{found.sheet.header[sexes[0]][:40]}” adds up to {whole} over the occupations, so it is no share of any one of them; {USE_ANOTHER}."
            )
    others = [at for at in found.sheet.numeric_columns if at not in sexes] if found.is_long else [found.total]
    for at in others if len(sexes) == 2 else ():
        if at is not None and _is_average(found.jobs.whole_rows(*sexes, at)):
            raise DepictedError(
                f"“{found.sheet.header[at][:40]}” lies between the figures for women and men, so they are averages or rates; {USE_ANOTHER}."
            )
    is_out_of_100 = len(sexes) == 1 and all(row[-1] == 100 for row in found.jobs.whole_rows(*found.used))
    if len(found.used) == 2 and not is_out_of_100:
        _refuse_rates(found)
    if len(found.used) == 1 and (_is_count(found) or (found.is_long and others)):
        cause = f"“{found.sheet.header[sexes[0]][:40]}” is a count, and it is not clear of how many"
        raise UnclearTable(
            found.source, cause, "name the other sex or everyone too, with --women, and --men or --total"
        )


def _is_count(found: Selection) -> bool:
    own = found.used[0]
    largest = max((value for (value,) in found.jobs.whole_rows(own)), default=0)
    said = " ".join(_descriptions(found))
    is_said = says(COUNT, found.sheet.header[own]) or (says(COUNT, said) and not says(PERCENT, said))
    is_past_a_share = largest > 100 and len(found.sheet.numeric_columns) > 1
    return not found.sheet.is_share(own) and ((is_said and largest > 1) or is_past_a_share)


def _is_borne_out(found: Selection, women: int, men: int) -> bool:
    """Whether the table's own sums show that two columns count people, or are the two shares of each occupation."""
    jobs = found.jobs
    if _in_percent(found, women, men):
        # Two ages, or two weeks' hours, may each be near 50.
        return jobs.is_share(women) or any(max(row) > 2 * min(row) for row in jobs.whole_rows(women, men))
    if found.total is not None:
        rows = jobs.whole_rows(women, men, found.total)
        fitting = list(filter(_adds_up, rows))
        # Beside a figure that is near 0, a sum and an average look the same.
        is_telling = any(min(row) > 2 * _slack(row) for row in fitting)
        could_be_chance = len(rows) == 1 and not all(value.is_integer() for value in rows[0])
        return len(fitting) >= 0.9 * len(rows) and is_telling and not could_be_chance
    return any(_agrees(jobs, women, men, place_of(jobs, name)) for name in titled(jobs, "women", shares=True))


def _agrees(sheet: Sheet, women: int, men: int, share: int) -> bool:
    """Whether the table's own share of women is the one that its two counts give."""
    both = zip(sheet.figures(women, men), sheet.figures(share), strict=True)
    pairs = [(counts[0] / sum(counts), stated[0]) for counts, stated in both if any(counts) and stated]
    return bool(pairs) and any(
        all(abs(own - stated / whole) <= 0.01 for own, stated in pairs) for whole in (1, 100)
    )


def is_proven(found: Selection) -> bool:
    """Whether the table needs nobody's word: it is in the documented layout, or its sums bear it out."""
    if doubt(found):
        return False
    if found.women is not None and found.men is not None:
        return _is_borne_out(found, found.women, found.men)
    if found.is_long or len(found.used) == 2 or not _is_called_a_share(found):
        return False
    return not could_be_a_part(found) and not _could_be_a_rate(found.jobs, found.used[0])


def _is_called_a_share(found: Selection) -> bool:
    """Whether a lone column is the documented one, or says itself that it is a share of the workers.

    Under a title, which may name any measure, it must be just "women", and the title must name no unit.
    """
    jobs, own = found.jobs, found.used[0]
    title, heading = jobs.header[own], " ".join(jobs.titles)
    if key(title) == "share" and any(not _is_label(jobs, at) for at in jobs.numeric_columns if at != own):
        return False
    is_share_of_workers = says(PERCENT, title) and says(OF_WORKERS, title)
    if not heading or is_share_of_workers or says(SHARE_OF_WOMEN, f"{heading}; {title}"):
        return True
    return key(title) in ("women", "share") and not says(ANY_UNIT, heading)


def _could_be_a_rate(sheet: Sheet, own: int) -> bool:
    """Whether a column for everyone holds the same kind of figure as one sex's, and is not the whole."""

    def kind(at: int) -> tuple[bool, bool]:
        return sheet.is_share(at), all(value < 1 for (value,) in sheet.whole_rows(at))

    totals = (at for at in sheet.numeric_columns if sex_of(sheet.header[at]) == "total")
    return any(kind(at) == kind(own) and set(sheet.whole_rows(at)) != {(100,)} for at in totals)


def could_be_a_part(found: Selection) -> bool:
    """Whether one sex's bare numbers could be counts, out of those in another column."""
    jobs, own = found.jobs, found.used[0]
    if jobs.is_share(own) or all(value < 1 for (value,) in jobs.whole_rows(own)):
        return False
    # Numbers before the occupations' names are their codes.
    others = (
        at for at in jobs.numeric_columns if at > found.occupation and at != own and not _is_label(jobs, at)
    )
    return any(all(part <= whole for part, whole in jobs.whole_rows(own, at)) for at in others)


def _is_label(sheet: Sheet, column: int) -> bool:
    title = sheet.header[column]
    return bool(fact_of(title)) or says(NO_FIGURES, title) or says(OTHER_MEASURE, title)


def shares_of_women(found: Selection) -> list[float | None]:
    """Each occupation's share, or None where it has no figure."""
    jobs, own = found.jobs, found.used[0]
    if len(found.used) == 1:
        shares = read_shares(" ".join([jobs.header[own], *found.about]), jobs.numbers(own))
    else:
        rows = jobs.figures(*found.used)
        if found.used[1] != found.total:
            whole = _in_percent(found, *found.used)
            rows = [(row[0], whole or sum(row)) if any(row) else () for row in rows]
        for cell, row in zip(jobs.column(own), rows, strict=True):
            if row and not 0 <= row[0] <= row[1]:
                raise cell.refused("is not between 0 and its total; correct it")
        shares = [row[0] / row[1] if row and row[1] else None for row in rows]
    return [
        None if share is None else round(1 - share if found.women is None else share, 10) for share in shares
    ]
