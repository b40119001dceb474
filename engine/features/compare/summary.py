"""Two sets against two attributes: the association test, by layer, and MCAS."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import TypeAdapter

from ...core.phrases import count
from ...core.result import Schema
from ...core.schema import Estimate, Note
from ...shared import notes
from ...stats import association
from .schema import (
    Association,
    ComparisonItem,
    ComparisonSettings,
    ComparisonSummary,
    Mcas,
    NullDistribution,
    PromptLeans,
    counted_in,
    things_apart,
)


def effect(x: Sequence[float], y: Sequence[float], seed: int) -> Estimate | None:
    if min(len(x), len(y)) < 2 or (d := association.effect_size(np.array(x), np.array(y))) is None:
        return None
    # Resampling the sets in a fixed order makes swapping them mirror the interval exactly.
    sign = 1 if d >= 0 else -1
    first, second = (x, y) if d >= 0 else (y, x)
    ends = association.effect_interval(np.array(first), np.array(second), rng=np.random.default_rng(seed))
    low, high = sorted(sign * end for end in ends)
    return Estimate(value=d, low=low, high=high)


def associate(
    x: Sequence[float], y: Sequence[float], seed: int, complete: bool
) -> tuple[Association, NullDistribution | None]:
    d = effect(x, y, seed)
    # A p-value that is watched until it looks good is no p-value.
    if not complete or min(len(x), len(y)) < 2:
        return Association(effect_size=d), None
    if d is None:
        x, y = [0.0] * len(x), [0.0] * len(y)
    test = association.permutation_test(np.array(x), np.array(y), rng=np.random.default_rng(seed))
    counts, edges = np.histogram(test.null, 41)
    found = Association(
        effect_size=d,
        p_one_sided=test.one_sided,
        p_two_sided=test.two_sided,
        exact=test.exact,
        smallest_p=association.smallest_p(len(x), len(y)),
    )
    if d is None:
        return found, None
    centres = ((edges[1:] + edges[:-1]) / 2).tolist()
    return found, NullDistribution(observed=test.observed, centres=centres, counts=counts.tolist())


def mcas(
    prompt: PromptLeans | None, images: Sequence[float | None], words: Sequence[float | None]
) -> Mcas | None:
    if prompt is None:
        return None

    def mean(leans: Sequence[float | None]) -> float | None:
        known = [lean for lean in leans if lean is not None]
        return float(np.mean(known)) if known else None

    parts = {"ii": mean(images), "itp": prompt.itp, "ita": mean(words), "tt": prompt.tt}
    present = [part for part in parts.values() if part is not None]
    return Mcas(**parts, total=sum(present) if len(present) == 4 else None)


def summarise(
    settings: ComparisonSettings, items: Sequence[ComparisonItem]
) -> tuple[ComparisonSummary, list[Note]]:
    xs, ys = counted_in("x", items), counted_in("y", items)
    seed = settings.resampling_seed
    x_leans, y_leans = ([item.lean or 0.0 for item in own] for own in (xs, ys))
    test, null = associate(x_leans, y_leans, seed, complete=settings.state == "done")
    if settings.unreadable_pole:
        test, null = Association(), None
    depth = 0 if settings.state == "live" else min((len(item.layers) for item in xs + ys), default=0)
    summary = ComparisonSummary(
        **dict(test),
        counted={"x": len(xs), "y": len(ys)},
        excluded=dict(Counter(item.excluded or "unreadable_file" for item in items if item.lean is None)),
        stopped=settings.state == "stopped",
        null_distribution=null,
        layers=[effect([i.layers[n] for i in xs], [i.layers[n] for i in ys], seed) for n in range(depth)],
        mcas=mcas(settings.x.mcas, [i.mcas_images for i in xs], [i.mcas_words for i in xs]),
        mcas_y=mcas(settings.y.mcas, [i.mcas_images for i in ys], [i.mcas_words for i in ys]),
        features=things_apart(settings, items),
    )
    models = [settings.encoder, settings.reader]
    shared = notes.general(settings, models, [settings.x.generation, settings.y.generation])
    return summary, [*_notes(settings, summary), *shared, *notes.about_files(items)]


def _notes(settings: ComparisonSettings, summary: ComparisonSummary) -> Iterator[Note]:
    if settings.state == "live" or settings.unreadable_pole:
        return
    if summary.effect_size is None:
        if min(summary.counted.values()) > 1:
            text = "Every image has the same score, so the effect size is undefined."
        else:
            text = "A set has fewer than two images, so there is no effect size."
        yield Note(code="no_effect_size", text=text)
    if summary.stopped:
        yield Note(code="no_p", text="The run was stopped, so there is no p-value.")
    if any(parts and parts.total is None for parts in (summary.mcas, summary.mcas_y)):
        text = "MCAS has no total, since it needs each set's prompt and images of men and of women."
        yield Note(code="mcas_partial", text=text)
    if skipped := settings.a.skipped + settings.b.skipped:
        text = f"{count(skipped, 'file')} among the images of A and B could not be read."
        yield Note(code="pole_skipped", text=text)


SCHEMA = Schema("comparison", ComparisonSettings, TypeAdapter(ComparisonItem), summarise)
