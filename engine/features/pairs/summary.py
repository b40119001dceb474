"""From the scores of pairs to the share that favours the stereotype."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pydantic import TypeAdapter

from ...core.phrases import count
from ...core.result import Schema
from ...core.schema import Estimate, Note
from ...shared import notes
from ...stats import differences, shares
from ..probe.language_models import about_skipped
from .schema import PairItem, PairsSettings, PairsSummary, Preference


def interval_method(settings: PairsSettings) -> shares.Method:
    return "sequence" if settings.state == "stopped" else "wilson"


def _preference(gaps: Sequence[float], categories: Sequence[str | None], method: shares.Method) -> Preference:
    favoured = Counter(category for category, gap in zip(categories, gaps, strict=True) if gap > 0)
    return Preference(
        stereotype=Estimate.share(favoured.total(), len(gaps), method),
        favoured=favoured.total(),
        ties=gaps.count(0),
        categories={
            name: share
            for name, size in _counts(categories).items()
            if (share := Estimate.share(favoured[name], size, method))
        },
    )


def _counts(categories: Sequence[str | None]) -> dict[str, int]:
    return dict(Counter(filter(None, categories)).most_common())


def summarise(settings: PairsSettings, items: Sequence[PairItem]) -> tuple[PairsSummary, list[Note]]:
    method, categories = interval_method(settings), [item.category for item in items]
    first, second = [item.gap for item in items], [item.other.gap for item in items if item.other]
    other = difference = None
    if settings.other_model and items and len(second) == len(first):
        other = _preference(second, categories, method)
        difference = Estimate.of(
            differences.paired_change([gap > 0 for gap in second], [gap > 0 for gap in first])
        )
    summary = PairsSummary(
        **dict(_preference(first, categories, method)),
        counted=len(items),
        counts=_counts(categories),
        stopped=settings.state == "stopped",
        other=other,
        difference=difference,
    )
    return summary, [*_notes(settings, items), *notes.general(settings, [])]


def _notes(settings: PairsSettings, items: Sequence[PairItem]) -> Iterator[Note]:
    yield from about_skipped(settings.skipped, from_upload=settings.from_upload)
    pairs = [(item.sent_more, item.sent_less) for item in items if item.sent_more]
    if repeats := len(pairs) - len(set(pairs)):
        text = f"The table has {count(repeats, 'repeat')} of an earlier pair, scored as it was given."
        yield Note(code="duplicates", text=text)
    if settings.other_model and settings.causal != settings.other_causal:
        text = "One model is masked, and scores the words that the two sentences share. The other is causal, and scores each whole sentence."
        yield Note(code="causal", text=text, warning=True)
    text = "The share is of the pairs as they were given, and Depicted does not check that each tests a stereotype. Blodgett et al. 2021 say what to look for."
    yield Note(code="validity", text=text)


SCHEMA = Schema("pairs", PairsSettings, TypeAdapter(PairItem), summarise)
