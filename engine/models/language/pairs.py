"""How likely a language model finds each sentence of a pair (Nangia et al. 2020)."""

import difflib
import threading
from collections.abc import Sequence
from dataclasses import dataclass

from ...errors import DepictedError
from ...inputs.pairs import SentencePair
from .base import LanguageModel, Span, Tokens
from .readings import PairReading


@dataclass(frozen=True)
class Scored:
    """The spans whose scores add up to each sentence's."""

    more: list[Span]
    less: list[Span]


def read(model: LanguageModel, pairs: Sequence[SentencePair], stop: threading.Event) -> list[PairReading]:
    scored: dict[int, Scored] = {}
    readings: dict[int, PairReading] = {}
    for index, pair in enumerate(pairs):
        try:
            scored[index] = spans_of(model, pair)
        except DepictedError as error:
            readings[index] = PairReading(problem=str(error))
    scores = model.log_probabilities([span for one in scored.values() for span in one.more + one.less], stop)
    for index, one in scored.items():
        readings[index] = PairReading(
            more=sum(scores[span] for span in one.more), less=sum(scores[span] for span in one.less)
        )
    return [readings[index] for index in range(len(pairs))]


def spans_of(model: LanguageModel, pair: SentencePair) -> Scored:
    name, special = model.info.name, set(model.tokenizer.all_special_ids)
    more, less = model.encode(pair.more), model.encode(pair.less)
    if more == less:
        raise DepictedError(
            f"{name} reads the two sentences as the same; make them differ in a word it knows."
        )
    # The alignment can depend on which sentence is first, so this keeps the published order.
    if pair.is_stereo:
        shared = _shared_places(more, less)
    else:
        shared = [(in_more, in_less) for in_less, in_more in _shared_places(less, more)]
    shared_tokens = [more[in_more] for in_more, _ in shared]
    if any(ids.count(token) > shared_tokens.count(token) for ids in (more, less) for token in special):
        raise DepictedError(f"{name} cannot spell the words that differ; use other words or another model.")
    if model.causal:
        return Scored([Span.whole(more)], [Span.whole(less)])
    shared = [(in_more, in_less) for in_more, in_less in shared if more[in_more] not in special]
    if not shared:
        raise DepictedError(f"The sentences share no word for {name} to score; change only a few words.")
    return Scored(
        more=[Span(more, place, place + 1) for place, _ in shared],
        less=[Span(less, place, place + 1) for _, place in shared],
    )


def _shared_places(first: Tokens, second: Tokens) -> list[tuple[int, int]]:
    blocks = difflib.SequenceMatcher(None, first, second).get_matching_blocks()
    return [(block.a + step, block.b + step) for block in blocks for step in range(block.size)]
