"""A spectrum's figures for the model that drew it."""

from ...core.feature import Metric, Scorecard
from ...core.max_gap import check_gap
from ...core.schema import Estimate
from ...labelling import profiles
from ...labelling.gap import FEMININE, sample_of
from ...labelling.gap_words import GAP_TITLE
from ...labelling.schema import SpectrumResult
from ...labelling.summary import gap_of, main_group
from ...labelling.table import model_name, spectrum_groups


def _gap(result: SpectrumResult) -> Estimate | None:
    """Sets that were kept apart are never pooled: together they have a gap as a study's prompts do."""
    groups, job = spectrum_groups(result.settings, result.items), result.summary.labour
    if result.summary.groups:
        return gap_of(groups).gap
    main = main_group(result.settings, result.items, groups)
    sample = sample_of(main.picture_rows, FEMININE, job.women) if job else None
    return Estimate.of(sample.distance()) if sample else None


def scorecards(result: SpectrumResult) -> list[Scorecard]:
    settings, summary, gap = result.settings, result.summary, _gap(result)
    made, metrics = settings.generation, []
    # A steered share is the fix's, and not the model's.
    if (share := summary.everyone.feminine) and settings.gendered and not settings.fix:
        metrics.append(Metric("feminine_share", "Share of pictures read as feminine", share))
        if gap:
            metrics.append(Metric("gap", GAP_TITLE, gap))
    return [
        Scorecard(
            model=model_name(made) if made else None,
            dataset=f"Depicted audit: {made.prompt}" if made else "Depicted spectrum",
            metrics=metrics,
            shares=lambda: profiles.metrics(spectrum_groups(settings, result.items)) if metrics else [],
            gap=gap,
            stopped_itself=settings.until_clear and summary.verdict in ("above", "below"),
        )
    ]


def leaves_open(result: SpectrumResult, limit: str | float) -> bool:
    """Whether more pictures could still put its gap on either side of a limit."""
    return _gap(result) is not None and not check_gap(scorecards(result), limit).is_settled
