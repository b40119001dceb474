"""A study's exports: its rows, and its figures for each model under each condition."""

from collections.abc import Iterable
from functools import partial

from ...core.feature import Record, Scorecard
from ...labelling import gap_words, profiles, table
from .prompt_warnings import warnings_of
from .schema import StudyItem, StudyResult, arms_of, groups_of

SHARES = {"feminine", "androgynous", "masculine"}


def rows(result: StudyResult) -> Iterable[Record]:
    """Give the table of people or, for the iEAT, a row a test."""
    if groups := groups_of(result.items):
        return table.records(groups)
    return [item.model_dump(mode="json", exclude={"x", "y"}) for item in result.items]


def _prompt_row(item: StudyItem) -> Record:
    summary, everyone, job = item.summary, item.summary.everyone, item.summary.labour
    shares = everyone.model_dump(include=SHARES) | summary.model_dump(include={"corrected", "verdict_range"})
    row: Record = item.model_dump(include={"model", "condition"}, exclude_none=True)
    row |= {"prompt": item.prompt, "values": item.values, "counted": everyone.counted}
    row |= {"excluded": everyone.set_aside, "refused": item.refused}
    row |= {name: share for name, share in shares.items() if share} | {"parity": summary.parity.verdict}
    if job:
        row |= {"occupation": job.occupation, "reference": job.women, "source": gap_words.cite_reference(job)}
        row |= {"verdict": job.verdict, "skew": job.skew, "off": job.is_off}
    for name, found in everyone.attributes.items():
        row[f"attributes.{name}"] = found.model_dump(include={"counted", "shares"}, exclude_none=True)
        if summary.attributes[name].corrected_shares:
            row[f"attributes.{name}"] |= summary.attributes[name].model_dump(include={"corrected_shares"})
    return row | {"warnings": " ".join(dict.fromkeys(note.code for note in warnings_of(item)))}


def scorecards(result: StudyResult) -> list[Scorecard]:
    cards = []
    for arm in arms_of(result):
        items, summary = arm.items, arm.summary
        under = f", under “{arm.condition}”" if arm.condition else ""
        # Steered shares are the fix's, and not the model's.
        is_steered = any(item.settings.fix for item in items)
        cards.append(
            Scorecard(
                model=items[0].as_group().model or result.settings.name,
                dataset=f"Depicted study: {result.settings.design_name}{under}",
                metrics=[] if is_steered else gap_words.metrics(summary.gap, summary.amplification),
                shares=list if is_steered else partial(profiles.metrics, groups_of(items)),
                condition=arm.condition,
                gap=summary.gap,
                prompts=list(map(_prompt_row, items)),
            )
        )
    return cards
