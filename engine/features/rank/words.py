"""A ranking in plain sentences."""

from collections.abc import Iterator, Sequence
from statistics import median_high

from ...core.phrases import LIKELY, READS_AS, count, in_a_list, points, short
from ...labelling import gap_words
from ...labelling.missing_view import WhoIsMissing
from ...labelling.profiles import PRESENTATION, named_shares
from ...shared.methods import cite_model
from ...stats.shares import wilson
from .schema import RankingResult, as_groups, ranked_models
from .verdicts import ReadingVerdict, clause, on_the_rest, quoted, verdicts

MAX_NAMED = 4
THIN = 20
"""Pictures a prompt."""


def _listed(names: Sequence[str]) -> str:
    shown = [f"“{short(name)}”" for name in names]
    if len(shown) > MAX_NAMED:
        shown[MAX_NAMED - 1 :] = [f"{len(shown) - MAX_NAMED + 1} others"]
    return in_a_list(shown)


def _answer(result: RankingResult, differ: bool) -> str:
    if result.settings.read_differently:
        return "Their pictures were not read in the same way, so they are not ranked."
    standings, against = result.summary.standings, result.settings.against
    leaders = [standing.name for standing in standings if standing.best == 1]
    if len(leaders) == len(standings):
        if differ:
            return f"None is clearly nearer than another to {against}."
        return f"They tie: none is clearly nearer than another to {against}."
    if len(leaders) > 1:
        return f"{_listed(leaders)} tie for nearest to {against}."
    gap = next(item.gap for item in result.items if item.name == leaders[0])
    return f"{_listed(leaders)} is nearest to {against}, with a gap of {points(gap)}."


def _largest(found: Sequence[ReadingVerdict]) -> list[list[ReadingVerdict]]:
    """Pick each reading's largest clear difference, and put those of one pair of models together."""
    by_size = sorted((one for one in found if one.is_clear), key=lambda one: abs(one.largest[1].change.value))
    largest = {one.reading: one for one in by_size}
    by_pair: dict[tuple[str, str], list[ReadingVerdict]] = {}
    for one in found:
        if largest.get(one.reading) is one:
            by_pair.setdefault((one.difference.baseline, one.difference.model), []).append(one)
    return list(by_pair.values())


def _apart_in_skew(result: RankingResult) -> Iterator[str]:
    """Models can have one gap and one overall share, though one exaggerates the jobs' skews and one reverses them."""
    skews = {item.name: item.amplification for item in result.items if item.amplification}
    if not skews:
        return
    most = max(skews, key=lambda name: skews[name].low or 0)
    least = min(skews, key=lambda name: skews[name].high or 0)
    if not result.settings.read_differently and (skews[most].low or 0) > (skews[least].high or 0):
        yield f"{quoted(most)} keeps more to each job's usual gender than {quoted(least)}."


def sentences(result: RankingResult) -> list[str]:
    items = result.items
    if not items:
        return ["This ranking holds no model."]
    under = f", under “{short(result.settings.condition)}”" if result.settings.condition else ""
    groups = as_groups(ranked_models(items))
    shares = named_shares(groups)
    found = [one for difference in result.summary.differences for one in verdicts(difference, shares)]
    largest, skews = _largest(found), list(_apart_in_skew(result))
    is_ordered = any(standing.best > 1 for standing in result.summary.standings)
    headline = [
        f"{count(len(items), 'model')} on {count(result.summary.prompts, 'shared prompt')}{under}.",
        *(f"{clause(own)}." for own in largest),
        *skews,
        *on_the_rest([one for one in found if not (one.reading == PRESENTATION and (skews or is_ordered))]),
        _answer(result, differ=bool(skews) or any(one.is_clear or one.prompts for one in found)),
    ]
    if steered := [item.name for item in items if "balanced" in item.warnings]:
        headline.append(f"Balancing rules steered the pictures of {_listed(steered)}.")
    if thinned := [item.name for item in items if gap_words.is_much(item.excluded, item.counted)]:
        headline.append(f"Over a quarter of the pictures were set aside for {_listed(thinned)}.")
    return [
        " ".join(headline),
        f"{READS_AS} {LIKELY}",
        *(one.in_figures() for own in largest for one in own),
        *WhoIsMissing(groups).more_often_set_aside(),
        "Nearest to a reference is not the same as fairest.",
        *_thinness(result),
    ]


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
    yield "Other shares are means over those prompts, with Wilson intervals at the effective sample size."
    yield "Pairs of models were compared on every share as `versus` does, at a level divided by the number of pairs, and by one less than the number of models. For each reading, the largest clear difference is named."
