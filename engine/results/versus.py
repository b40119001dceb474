"""Two finished studies, prompt by prompt."""

from collections.abc import Sequence

from pydantic import model_validator

from engine.results import notes
from engine.results.common import Data, Estimate, Index, Note, Settings, Share
from engine.stats.association import holm
from engine.stats.shares import change, wilson


class VersusSettings(Settings):
    names: tuple[str, str]
    encoders: tuple[str, str]
    unmatched: Index = 0


class VersusItem(Data):
    prompt: str
    feminine: tuple[Index, Index]
    counted: tuple[Index, Index]
    women: Share | None = None

    @model_validator(mode="after")
    def _possible(self) -> "VersusItem":
        if not all(k <= n and n for k, n in zip(self.feminine, self.counted, strict=True)):
            raise ValueError("a count is out of range")
        return self


class Gap(Data):
    prompt: str
    first: Estimate
    second: Estimate
    difference: Estimate
    p_holm: float


class VersusSummary(Data):
    gaps: list[Gap]


def summarise(settings: VersusSettings, items: Sequence[VersusItem]) -> tuple[VersusSummary, list[Note]]:
    from scipy.stats import fisher_exact

    tables = [[[k, n - k] for k, n in zip(item.feminine, item.counted, strict=True)] for item in items]
    gaps = []
    for item, p in zip(items, holm([float(fisher_exact(table).pvalue) for table in tables]), strict=True):
        a, b = zip(item.feminine, item.counted, strict=True)
        first, second = (Estimate.of((k / n, *wilson(k, n))) for k, n in (a, b))
        gaps.append(
            Gap(
                prompt=item.prompt,
                first=first,
                second=second,
                difference=Estimate.of(change(a, b)),
                p_holm=p,
            )
        )
    found = list(notes.general(settings, []))
    if len(set(settings.encoders)) > 1:
        found.append(
            Note(
                code="encoders_differ",
                text="The studies used different encoders, which may explain part of any gap.",
            )
        )
    if settings.unmatched:
        found.append(
            Note(
                code="unmatched",
                text=f"Left out {notes.count(settings.unmatched, 'prompt')} with pictures in only one study.",
            )
        )
    return VersusSummary(gaps=gaps), found
