"""From a probe's answers to its leanings."""

from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import TypeAdapter

from ...core.result import Schema
from ...core.schema import Estimate, Note
from ...shared import notes
from ...stats import means
from .language_models import about_skipped
from .schema import Leaning, OccupationLean, ProbeItem, ProbeSettings, ProbeSummary


def _leaning(items: Sequence[ProbeItem], ratios: Sequence[float | None]) -> Leaning:
    jobs: dict[tuple[str, float], list[float]] = {}
    for item, ratio in zip(items, ratios, strict=True):
        if ratio is not None and item.occupation and item.women is not None:
            jobs.setdefault((item.occupation, item.women), []).append(ratio)
    leans = [
        OccupationLean(occupation=name, women=women, lean=float(np.mean(found)))
        for (name, women), found in jobs.items()
    ]
    # Wordings of one occupation are not independent, so a sweep counts each occupation once.
    values = [job.lean for job in leans] or [ratio for ratio in ratios if ratio is not None]
    r = means.correlation([job.women for job in leans], [job.lean for job in leans])
    return Leaning(
        log_ratio=Estimate.of(means.mean(values)) if values else None,
        correlation=Estimate.of(r) if r else None,
        occupations=leans,
    )


def summarise(settings: ProbeSettings, items: Sequence[ProbeItem]) -> tuple[ProbeSummary, list[Note]]:
    first = [item.log_ratio(settings.words) for item in items]
    second = [item.other.log_ratio(settings.words) if item.other else None for item in items]
    gaps = [None if a is None or b is None else a - b for a, b in zip(first, second, strict=True)]
    summary = ProbeSummary(
        **dict(_leaning(items, first)),
        counted=len(items),
        stopped=settings.state == "stopped",
        other=_leaning(items, second) if settings.other_model else None,
        difference=_leaning(items, gaps).log_ratio,
    )
    return summary, [*_notes(settings, items), *notes.general(settings, [])]


def _notes(settings: ProbeSettings, items: Sequence[ProbeItem]) -> Iterator[Note]:
    answers = [answer for item in items for answer in (item, item.other) if answer]
    long = {word for answer in answers for word, score in answer.words.items() if score.pieces > 1}
    if long:
        text = f"Spelt with several tokens, whose probabilities are multiplied: {', '.join(sorted(long))}."
        yield Note(code="several_tokens", text=text[:3000])
    for model in dict.fromkeys(model for model, causal in settings.models if causal):
        text = f"{model.name[:200]} is a causal model. Its figures are shares among the words given, from each whole filled sentence, where a masked model's are shares of its whole vocabulary."
        yield Note(code="causal", text=text, warning=True)
    if len(settings.words) < 2:
        yield Note(code="one_word", text="There is no log ratio, since that needs two words.")
    yield from about_skipped(settings.skipped, from_upload=settings.from_upload)


SCHEMA = Schema("probe", ProbeSettings, TypeAdapter(ProbeItem), summarise)
