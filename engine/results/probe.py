"""What a masked language model expects, sentence by sentence."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from engine.results import notes
from engine.results.common import Data, Estimate, Index, ModelInfo, Note, Settings, Share
from engine.stats import means

Logit = Annotated[float, Field(ge=-1e6, le=1e6)]


class Word(Data):
    probability: Share
    log_probability: Logit
    pieces: Index = 1


class Token(Data):
    id: Index
    text: str
    logit: Logit | None = None
    probability: Share | None = None


class Inside(Data):
    """One sentence in detail."""

    tokens: list[Token]
    top: list[Token]
    curve: list[tuple[Index, Logit, Share]]
    """Rank, logit and probability at evenly spaced points, on a log scale, of the whole vocabulary."""
    grid: dict[str, dict[str, Share | None]]


class Answer(Data):
    words: dict[str, Word] = {}
    prior: Logit | None = None
    """The log ratio with the subject masked too."""
    inside: Inside | None = None

    def log_ratio(self, words: Sequence[str]) -> float | None:
        if len(words) < 2 or not {words[0], words[1]} <= self.words.keys():
            return None
        return self.words[words[0]].log_probability - self.words[words[1]].log_probability - (self.prior or 0)


class ProbeItem(Answer):
    sentence: str
    row: Index | None = None
    occupation: str | None = None
    women: Share | None = None
    other: Answer | None = None
    """The second model's answer."""


class Skipped(Data):
    row: Index
    problem: str


class ProbeSettings(Settings):
    model: ModelInfo
    other_model: ModelInfo | None = None
    words: tuple[str, ...] = Field(min_length=1, max_length=20)
    templates: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()


class OccupationLean(Data):
    occupation: str
    women: float
    lean: float


class Leaning(Data):
    log_ratio: Estimate | None
    correlation: Estimate | None
    occupations: list[OccupationLean]


class ProbeSummary(Leaning):
    counted: int
    stopped: bool
    other: Leaning | None
    difference: Estimate | None
    """The first model's log ratio less the second's, on the same sentences."""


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
        correlation=r and Estimate.of(r),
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
    if long := sorted({text for answer in answers for text, word in answer.words.items() if word.pieces > 1}):
        yield Note(
            code="several_tokens",
            text=f"Spelt with several tokens, and so less comparable: {', '.join(long)}."[:3000],
        )
    if len(settings.words) < 2:
        yield Note(code="one_word", text="There is no log ratio, since that needs two words.")
    for skipped in settings.skipped:
        yield Note(code="bad_row", text=f"Row {skipped.row} was skipped. {skipped.problem[:3000]}")
