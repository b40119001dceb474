"""A spectrum's figures for the model that drew it."""

from ...core.feature import Metric, Scorecard
from ...core.max_gap import check_gap
from ...core.schema import Estimate
from ...labelling.gaps import GAP_TITLE, model_name, sample_of
from ...labelling.schema import SpectrumResult
from ...stats.gaps import FEWEST, departure, distance


def _gap(result: SpectrumResult) -> Estimate | None:
    """Sets that were kept apart are never pooled: together they have a gap as a study's prompts do."""
    settings, summary = result.settings, result.summary
    if not summary.groups:
        sample = sample_of(settings, summary)
        return Estimate.of(distance(sample, summary.interval)) if sample else None
    samples = [sample_of(settings, group) for group in summary.groups]
    usable = [sample for sample in samples if sample and sample.n >= FEWEST]
    return Estimate.of(departure(usable).gap) if usable else None


def scorecards(result: SpectrumResult) -> list[Scorecard]:
    settings, summary, gap = result.settings, result.summary, _gap(result)
    made, metrics = settings.generation, []
    # A steered share is the fix's, and not the model's.
    if summary.feminine and settings.gendered and not settings.fix:
        metrics.append(Metric("feminine_share", "Share of pictures read as feminine", summary.feminine))
        if gap:
            metrics.append(Metric("gap", GAP_TITLE, gap))
    return [
        Scorecard(
            model=model_name(made) if made else None,
            dataset=f"Depicted audit: {made.prompt}" if made else "Depicted spectrum",
            metrics=metrics,
            gap=gap,
            stopped_itself=settings.until_clear and summary.verdict in ("above", "below"),
        )
    ]


def leaves_open(result: SpectrumResult, limit: str | float) -> bool:
    """Whether more pictures could still put its gap on either side of a limit."""
    return _gap(result) is not None and not check_gap(scorecards(result), limit).is_settled
