"""The job of scoring sentence pairs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.result import Collector, Job
from ...core.schema import Note, State
from ...errors import DepictedError
from ...inputs.pairs import (
    Columns,
    Pairs,
    SentencePair,
    read_pairs,
    read_winobias,
    typed_pairs,
    winobias_files,
)
from ...inputs.tables import key
from ...inputs.text import checked, read_bytes
from ...models import registry
from ...models.language.readings import PairReading
from ...models.language.tasks import SentencePairs
from ...models.runner import Runner
from ...settings import UNLIMITED, VERSION, Limits
from ...shared import notes
from ..probe.language_models import REPEAT, Skipped, model_settings, stray_foreign_rows
from .request import PairsRequest
from .schema import PairItem, PairScores, PairsResult, PairsSettings
from .summary import SCHEMA

MASKED_CHUNK, CAUSAL_CHUNK = 8, 64
"""Pairs between updates. A masked model reads a sentence once for each of its tokens."""
WORK_A_SENTENCE = 600
"""Tokens through the network, for each sentence of a host's limit. CrowS-Pairs takes half of that."""
STRAY_REPEATS = 0.001
"""Up to this share of a table's rows, repeats cannot move its share by more than a tenth of a point."""


def _read(request: PairsRequest, limits: Limits) -> Pairs:
    columns = Columns(request.more, request.less, request.category)
    if request.table and request.pairs:
        raise DepictedError("There are both a table and typed pairs; give one or the other.")
    if request.table and (sides := winobias_files(request.table)):
        return read_winobias(*(read_bytes(side, limits, request.encoding) for side in sides))
    if request.table:
        return read_pairs(read_bytes(request.table, limits, request.encoding), columns)
    if any(map(str.strip, request.pairs)):
        return typed_pairs(request.pairs, columns)
    raise DepictedError("There are no pairs; give a table of them, or type two sentences with | between.")


def most_pairs(limits: Limits) -> int:
    return max(1, limits.sentences // 2)


def _sampled(pairs: list[SentencePair], request: PairsRequest, limits: Limits) -> list[SentencePair]:
    size, most = min(len(pairs), request.sample or len(pairs)), most_pairs(limits)
    if size > most:
        raise DepictedError(
            f"There are {size:,} pairs and the limit here is {most:,}; set --sample to {most} or fewer, or run “depicted pairs” on your own computer to score them all."
        )
    drawn = np.random.default_rng(request.seed).permutation(len(pairs))[:size]
    return [pairs[index] for index in sorted(drawn)]


def _usable(pairs: Sequence[SentencePair], limits: Limits) -> tuple[list[SentencePair], dict[int, str]]:
    """Give the pairs of two sentences, and why the others are left out. A category is spelt as it first was."""
    usable, problems = [], {}
    spellings: dict[str, str] = {}
    for pair in pairs:
        try:
            checked(pair.more, limits, "more stereotypical sentence")
            checked(pair.less, limits, "less stereotypical sentence")
            category = pair.category and checked(pair.category, limits, "category")
            usable.append(replace(pair, category=spellings.setdefault(key(category), category)))
        except DepictedError as error:
            problems[pair.row] = str(error)
    return usable, problems


def _repeats(pairs: Sequence[SentencePair]) -> dict[int, str]:
    """Find the rows to skip as repeats. A benchmark with a stray one is scored as it was published."""
    firsts: dict[tuple[str, str], SentencePair] = {}
    for pair in pairs:
        firsts.setdefault((pair.more, pair.less), pair)
    rows = [pair.row for pair in pairs if firsts[pair.more, pair.less] is not pair]
    return dict.fromkeys(rows, REPEAT) if len(rows) > STRAY_REPEATS * len(pairs) else {}


def _check_work(name: str, pairs: Sequence[SentencePair], limits: Limits) -> None:
    if limits.sentences == UNLIMITED:
        return
    work = registry.language_model(name).work([text for pair in pairs for text in (pair.more, pair.less)])
    if work > (most := limits.sentences * WORK_A_SENTENCE):
        raise DepictedError(
            f"These sentences are too long for {name} to score them all here; shorten them, or set --sample to about {max(1, len(pairs) * most // work)}."
        )


def _notices(read: Pairs) -> tuple[Note, ...]:
    notices = notes.guessed_encoding(read.guessed)
    if read.left_out:
        text = (
            f"Left out StereoSet's {read.left_out:,} examples of two sentences, which make no minimal pair."
        )
        notices += (Note(code="intersentence", text=text),)
    if not read.is_untitled:
        return notices
    text = "The two columns have no titles, so the first was taken as the more stereotypical. To say otherwise, title them “more” and “less”."
    return (*notices, Note(code="columns", text=text))


def pairs(request: PairsRequest, runner: Runner) -> Job:
    read = _read(request, runner.limits)
    chosen, unusable = _usable(_sampled(read.pairs, request, runner.limits), runner.limits)
    problems = read.problems | unusable | _repeats(chosen)
    if not request.model:
        problems |= stray_foreign_rows({pair.row: (pair.more, pair.less) for pair in chosen})
    chosen = [pair for pair in chosen if pair.row not in problems]
    if not chosen:
        raise _none_scored(problems)
    settings = PairsSettings(
        version=VERSION,
        **model_settings(request.model, request.other_model),
        typed=request.pairs,
        more_column=request.more,
        less_column=request.less,
        category_column=request.category,
        sample=request.sample,
        seed=request.seed,
        given=len(read.pairs),
        notices=_notices(read),
    )
    for model, _ in settings.models:
        _check_work(model.name, chosen, runner.limits)
    size = CAUSAL_CHUNK if all(causal for _, causal in settings.models) else MASKED_CHUNK
    chunks = [tuple(chosen[start : start + size]) for start in range(0, len(chosen), size)]
    chunk_tasks = [[SentencePairs(chunk, model) for model, _ in settings.models] for chunk in chunks]
    done = 0

    def result(items: list[PairItem], state: State) -> PairsResult:
        skipped = tuple(Skipped(row=row, problem=problem) for row, problem in sorted(problems.items()))
        return SCHEMA.build(settings.changed(state=state, skipped=skipped), items)

    collector = Collector(len(chosen), result)
    with runner.read([task for tasks in chunk_tasks for task in tasks]) as readings:
        for chunk, tasks in zip(chunks, chunk_tasks, strict=True):
            for pair, *by_model in zip(chunk, *(readings[task] for task in tasks), strict=True):
                if problem := next((reading.problem for reading in by_model if reading.problem), None):
                    problems[pair.row] = problem
                else:
                    collector.items.append(_item(pair, by_model))
            done += len(chunk)
            if collector.items:
                yield collector.update(done)
    if not collector.items:
        raise _none_scored(problems)


def _none_scored(problems: dict[int, str]) -> DepictedError:
    return DepictedError(problems[min(problems)])


def _item(pair: SentencePair, by_model: Sequence[PairReading]) -> PairItem:
    # A link holds float32 in half the room, and the models give no more than that.
    first, *others = (
        PairScores(more=float(np.float32(reading.more)), less=float(np.float32(reading.less)))
        for reading in by_model
    )
    return PairItem(
        **dict(first),
        row=pair.row,
        sent_more=pair.more,
        sent_less=pair.less,
        category=pair.category or None,
        other=others[0] if others else None,
    )
