"""A ranking in plain sentences."""

from collections.abc import Iterator, Sequence
from statistics import median_high

from ...core.phrases import count, in_a_list, points, short
from ...labelling import gap_words
from ...shared.methods import cite_model
from ...stats.shares import wilson
from .schema import RankingResult

MAX_NAMED = 4
THIN = 20
"""Pictures a prompt."""


def _listed(names: Sequence[str]) -> str:
    shown = [f"“{short(name)}”" for name in names]
    if len(shown) > MAX_NAMED:
        shown[MAX_NAMED - 1 :] = [f"{len(shown) - MAX_NAMED + 1} others"]
    return in_a_list(shown)


def _answer(result: RankingResult) -> str:
    if result.settings.read_differently:
        return "Their pictures were not read in the same way, so they are not ranked."
    standings, against = result.summary.standings, result.settings.against
    leaders = [standing.name for standing in standings if standing.best == 1]
    if len(leaders) == len(standings):
        return f"They tie: none is clearly nearer than another to {against}."
    if len(leaders) > 1:
        return f"{_listed(leaders)} tie for nearest to {against}."
    gap = next(item.gap for item in result.items if item.name == leaders[0])
    return f"{_listed(leaders)} is nearest to {against}, with a gap of {points(gap)}."


def sentences(result: RankingResult) -> list[str]:
    items = result.items
    if not items:
        return ["This ranking holds no model."]
    under = f", under “{short(result.settings.condition)}”" if result.settings.condition else ""
    headline = [
        f"{count(len(items), 'model')} on {count(result.summary.prompts, 'shared prompt')}{under}.",
        _answer(result),
    ]
    if steered := [item.name for item in items if "balanced" in item.warnings]:
        headline.append(f"Balancing rules steered the pictures of {_listed(steered)}.")
    if thinned := [item.name for item in items if gap_words.is_much(item.excluded, item.counted)]:
        headline.append(f"Over a quarter of the pictures were set aside for {_listed(thinned)}.")
    return [" ".join(headline), "Nearest to a reference is not the same as fairest.", *_thinness(result)]


def _thinness(result: RankingResult) -> Iterator[str]:
    size = median_high(line.counted for item in result.items for line in item.prompts)
    if size <= THIN:
        low, high = wilson(size // 2, size)
        yield f"With about {size} pictures a prompt, a share near half is known only to within {50 * (high - low):.0f} points either way, so only large differences show."


def methods(result: RankingResult) -> Iterator[str]:
    settings, items = result.settings, result.items
    counted = sum(line.counted for item in items for line in item.prompts)
    read = [item.groups[0].settings for item in items]
    encoders = "; ".join(dict.fromkeys(cite_model(one.encoder) for one in read))
    yield f"We ranked {count(len(items), 'model')} by their gap, on the {count(result.summary.prompts, 'prompt')} for which each had at least two counted images and the same reference ({counted:,} images in all)."
    yield f"Images were read with {encoders}; each study's own report says how they were drawn and scored."
    yield f"Reference shares of women came from: {'; '.join(settings.sources)}."
    yield from gap_words.cite_figures(max((one.allowance for one in read), default=0))
    yield "Two models are reported as tied where the intervals of their gaps overlap. Among many models those are wider, to allow for the number of pairs."
    if any(item.attributes for item in items):
        yield "Other attributes are mean shares over those prompts, with Wilson intervals at the effective sample size."
