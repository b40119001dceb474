"""A study's figures for each of its models, under each condition."""

from collections.abc import Sequence

from ...core.feature import Record, Scorecard
from ...labelling import gaps
from .overview import with_lines
from .prompt_warnings import warnings_of
from .schema import LabourLine, StudyItem, StudyResult, arms_of

SHARES = {"feminine", "androgynous", "masculine", "corrected"}


def _row(item: StudyItem, line: LabourLine | None) -> Record:
    summary, job = item.summary, item.summary.labour
    shares = {band: share for band, share in summary.model_dump(include=SHARES).items() if share}
    row: Record = {"model": item.model} if item.model else {}
    row |= {"condition": item.condition} if item.condition else {}
    row |= {"prompt": item.prompt, "values": item.values, "counted": summary.counted}
    row |= {"excluded": item.set_aside, "refused": item.refused, **shares, "parity": summary.parity.verdict}
    if job and line:
        row |= {"occupation": job.occupation, "reference": job.women, "source": gaps.cite_reference(job)}
        row |= line.model_dump(include={"verdict", "skew", "p_adjusted", "off"})
    for name, found in summary.attributes.items():
        row[f"attributes.{name}"] = found.model_dump(include={"counted", "shares"}, exclude_none=True)
    return row | {"warnings": " ".join(dict.fromkeys(note.code for note in warnings_of(item)))}


def _model(result: StudyResult, items: Sequence[StudyItem]) -> str:
    made = items[0].settings.generation
    return items[0].model or (gaps.model_name(made) if made else result.settings.name)


def scorecards(result: StudyResult) -> list[Scorecard]:
    cards = []
    for arm in arms_of(result):
        items, summary = arm.items, arm.summary
        under = f", under “{arm.condition}”" if arm.condition else ""
        # Steered shares are the fix's, and not the model's.
        is_steered = any(item.settings.fix for item in items)
        cards.append(
            Scorecard(
                model=_model(result, items),
                dataset=f"Depicted study: {result.settings.design_name}{under}",
                metrics=[] if is_steered else gaps.metrics(summary.gap, summary.amplification),
                gap=summary.gap,
                prompts=[_row(item, line) for item, line in with_lines(summary, items)],
            )
        )
    return cards
