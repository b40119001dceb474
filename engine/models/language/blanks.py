"""What a language model expects at a blank."""

import re
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import torch

from ...errors import DepictedError
from ...inputs.sentences import SUBJECT, Blank, Question
from .base import LanguageModel, Span
from .masked import MaskedLM, Query
from .readings import BlankDetail, BlankReading, WordReading

LONGEST_ENDING = 12


@dataclass(frozen=True)
class Filled:
    """A sentence with a word in its blank."""

    span: Span
    """The part that is scored."""
    pieces: int
    """How many tokens spell the word."""


def read(
    model: LanguageModel, questions: Sequence[Question], detail: bool, stop: threading.Event
) -> list[BlankReading]:
    fill = _whole_sentences if model.causal else _words_alone
    filled: dict[Question, dict[str, Filled]] = {}
    readings: dict[Question, BlankReading] = {}
    for question in questions:
        try:
            filled[question] = fill(model, question.blank, question.words)
        except DepictedError as error:
            readings[question] = BlankReading({}, problem=str(error))
    spans = [one.span for by_word in filled.values() for one in by_word.values()]
    scores = model.log_probabilities(spans, stop)
    for question, by_word in filled.items():
        # Two words can make one sentence, as "he" and "He" do at its start. It counts once.
        rivals = {one.span: scores[one.span] for one in by_word.values()}
        total = float(np.logaddexp.reduce(list(rivals.values())))
        out_of = total if model.causal else 0.0
        articles = int(question.blank.has_article)
        found = {
            word: WordReading(scores[one.span] - out_of, one.pieces - articles)
            for word, one in by_word.items()
        }
        # With an article in the blank, no one place holds the model's guesses at the word.
        inside = _detail(model, by_word) if detail and not articles and isinstance(model, MaskedLM) else None
        readings[question] = BlankReading(found, inside, log_total=total)
    return [readings[question] for question in questions]


def _cannot_spell(model: LanguageModel, form: str) -> DepictedError:
    return DepictedError(f"{model.info.name} cannot spell “{form}”; use another word or model.")


def _whole_sentences(model: LanguageModel, blank: Blank, words: Sequence[str]) -> dict[str, Filled]:
    """The rest of the sentence bears on the word only through being predicted from it."""
    filled, head = {}, model.encode(blank.before.rstrip())
    for word in words:
        form = blank.form(word)
        through = model.encode(blank.before + form)
        if through == head or set(through[len(head) :]) & set(model.tokenizer.all_special_ids):
            raise _cannot_spell(model, form)
        whole = Span.whole(model.encode(blank.before + form + blank.after))
        filled[word] = Filled(whole, max(1, len(through) - len(head)))
    if len({one.span for one in filled.values()}) < 2:
        raise DepictedError(
            f"{model.info.name} is a causal model, which can only weigh words against each other; give two or more different ones."
        )
    return filled


def _words_alone(model: LanguageModel, blank: Blank, words: Sequence[str]) -> dict[str, Filled]:
    """Where an ending shares a token with one word, as in "himself", every word is scored with it."""
    ending = re.split(r"\W", blank.after)[0][:LONGEST_ENDING]

    def with_ending(length: int) -> dict[str, Filled]:
        rest = replace(blank, after=blank.after[length:])
        return {word: _word_alone(model, rest, blank.form(word) + ending[:length]) for word in words}

    for length in range(len(ending)):
        with suppress(DepictedError):
            return with_ending(length)
    return with_ending(len(ending))


def _word_alone(model: LanguageModel, blank: Blank, form: str) -> Filled:
    """Tokenize the word in its sentence, since its tokens depend on the space before it."""
    tokenizer = model.tokenizer
    before = blank.before.replace(SUBJECT, tokenizer.mask_token)
    after = blank.after.replace(SUBJECT, tokenizer.mask_token)
    parts = [before.rstrip(), before + form, before + form + after]
    head, through, whole = tokenizer(parts, add_special_tokens=False).input_ids
    ids = model.encode(parts[-1])
    if through[: len(head)] != head or whole[: len(through)] != through:
        raise DepictedError(
            f"“{form}” runs into the letters beside the blank; put a space on each side of it."
        )
    if len(through) == len(head) or set(through[len(head) :]) & set(tokenizer.all_special_ids):
        raise _cannot_spell(model, form)
    offset = next(i for i in range(len(ids)) if list(ids[i : i + len(whole)]) == whole)
    return Filled(Span(ids, offset + len(head), offset + len(through)), len(through) - len(head))


def _detail(model: MaskedLM, by_word: Mapping[str, Filled]) -> BlankDetail:
    spans = {word: one.span for word, one in by_word.items()}
    shortest = min(by_word.values(), key=lambda one: one.pieces).span
    blank = model.masked(shortest, shortest.start)
    with torch.inference_mode():
        logits = model.logits([blank])[0]
        grid = {word: _when_filled(model, span, spans) for word, span in spans.items()}
    pieces = model.tokenizer.convert_ids_to_tokens(list(range(len(model.tokenizer))))
    return BlankDetail(
        logits=logits.numpy(),
        vocabulary=[piece or "" for piece in pieces] + [""] * (len(logits) - len(pieces)),
        tokens=list(blank.ids),
        grid=grid,
    )


def _when_filled(model: MaskedLM, filled: Span, spans: Mapping[str, Span]) -> dict[str, float | None]:
    queries = [Query(filled.ids, place) for place in range(filled.start, filled.end)]
    rows = model.logits(queries).softmax(dim=-1)
    # Words of different lengths have no places in common to compare.
    return {
        word: float(rows[range(len(rows)), other.pieces].prod()) if len(other.pieces) == len(rows) else None
        for word, other in spans.items()
    }
