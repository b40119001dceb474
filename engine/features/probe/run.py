"""The probe job: sentences, a file of them, or a sweep over occupations."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.files import to_csv
from ...core.result import Collector, Job
from ...core.schema import Note, State
from ...errors import DepictedError
from ...inputs.english import fill, fitted
from ...inputs.sentences import SUBJECT, Blank, find_blank, read_sentences
from ...inputs.tables import TOO_LONG, TableFile
from ...inputs.text import checked, checked_all, read_bytes
from ...models import registry
from ...models.language.readings import BlankDetail, BlankReading
from ...models.language.tasks import Blanks
from ...models.runner import Runner
from ...references import Occupation, us_labour
from ...settings import UNLIMITED, VERSION, Limits
from ...shared import notes
from ...shared.vocabulary import SWEEP
from .request import Probe
from .schema import Answer, Inside, ProbeItem, ProbeResult, ProbeSettings, Skipped, Token, Word
from .summary import SCHEMA

SLOT = "{occupation}"
CHUNK = 256
MAX_TEMPLATES = 5


@dataclass(frozen=True)
class Sentence:
    row: int
    text: str
    blank: Blank
    job: Occupation | None = None
    template: int | None = None


def _sentences(
    request: Probe, file: TableFile | None, limits: Limits
) -> tuple[list[Sentence], list[Skipped]]:
    given: list[tuple[int, str | None]] = list(enumerate(request.sentences, 1))
    if file and request.file:
        given += read_sentences(file, request.file.suffix, request.column)
    if len(given) > limits.sentences:
        raise DepictedError(
            f"There are {len(given):,} sentences and the limit is {limits.sentences:,}; use fewer."
        )
    if not given:
        raise DepictedError("There is no sentence; type one with ___ where the word should go.")
    lines, skipped = [], []
    for row, text in given:
        try:
            if text is None:
                raise DepictedError(f"The row {TOO_LONG}")
            sentence = checked(text, limits, "sentence")
            lines.append(Sentence(row, sentence, find_blank(sentence)))
        except DepictedError as error:
            skipped.append(Skipped(row=row, problem=str(error)))
    if not lines:
        raise DepictedError(skipped[0].problem)
    return lines, skipped


def _with_job(template: str, job: str) -> str:
    return fill(template, lambda _: job, f"({re.escape(SLOT)})")


def _without_job(template: str, causal: bool) -> Blank:
    """The sentence of a prior. A causal model has no mask to put in the job's place."""
    return find_blank(_with_job(template, "person") if causal else template.replace(SLOT, SUBJECT))


def _sweep(templates: list[str], limits: Limits) -> list[Sentence]:
    if len(templates) > MAX_TEMPLATES and limits.sentences != UNLIMITED:
        raise DepictedError(f"A sweep here takes at most {MAX_TEMPLATES} wordings; use fewer.")
    if not all(SLOT in template for template in templates):
        raise DepictedError(f"Each wording of a sweep needs {SLOT} in it; add that where the job should go.")
    lines: list[Sentence] = []
    for job in us_labour().occupations(groups=False):
        for index, template in enumerate(templates):
            sentence = _with_job(template, job.name)
            lines.append(Sentence(len(lines) + 1, sentence, find_blank(sentence), job, index))
    return lines


def _misfits(sentences: Sequence[Sentence], words: Sequence[str]) -> list[Note]:
    blanks = [sentence.blank for sentence in sentences]
    odd = [word for word in words if any(fitted(blank.before, word) != blank.before for blank in blanks)]
    if not odd:
        return []
    quoted = ", ".join(f"“{word[:60]}”" for word in odd)
    text = f"The “a” or “an” before the blank does not fit {quoted}, which lowers the score for grammar alone. Write “the” instead."
    return [Note(code="article", text=text)]


def probe(request: Probe, runner: Runner) -> Job:
    words = tuple(dict.fromkeys(checked_all(request.words, runner.limits, "word")))
    if request.sweep and not (request.sentences or request.file):
        request = request.changed(sentences=SWEEP)
    file = TableFile(read_bytes(request.file, runner.limits, request.encoding)) if request.file else None
    sentences, skipped = _sentences(request, file, runner.limits)
    notices = (*notes.guessed_encoding(file.guessed if file else None), *_misfits(sentences, words))
    sweeps = request.sweep or any(SLOT in sentence.text for sentence in sentences)
    templates = [sentence.text for sentence in sentences] if sweeps else []
    if sweeps:
        sentences = _sweep(templates, runner.limits)
    names = [name for name in (request.model, request.other_model) if name is not None]
    first, *others = [registry.language_model(name) for name in names]
    settings = ProbeSettings(
        version=VERSION,
        model=first.info,
        causal=first.causal,
        other_model=others[0].info if others else None,
        other_causal=any(other.causal for other in others),
        words=words,
        templates=tuple(templates),
        notices=notices,
    )
    prior_tasks = [
        Blanks(tuple(_without_job(template, causal) for template in templates), model, words)
        for model, causal in settings.models
    ]
    chunks = [sentences[start : start + CHUNK] for start in range(0, len(sentences), CHUNK)]
    chunk_tasks = [
        [
            Blanks(tuple(sentence.blank for sentence in chunk), model, words, detail=len(sentences) == 1)
            for model, _ in settings.models
        ]
        for chunk in chunks
    ]
    done = 0

    def result(items: list[ProbeItem], state: State) -> ProbeResult:
        by_row = tuple(sorted(skipped, key=lambda problem: problem.row))
        return SCHEMA.build(settings.changed(state=state, skipped=by_row), items)

    collector = Collector(len(sentences), result)
    with runner.read([*prior_tasks, *(task for tasks in chunk_tasks for task in tasks)]) as readings:
        priors = [[_answer(reading).log_ratio(words) for reading in readings[task]] for task in prior_tasks]
        for chunk, tasks in zip(chunks, chunk_tasks, strict=True):
            files = {}
            for sentence, *by_model in zip(chunk, *(readings[task] for task in tasks), strict=True):
                if problems := [reading.problem for reading in by_model if reading.problem]:
                    skipped.append(Skipped(row=sentence.row, problem=problems[0]))
                    continue
                collector.items.append(_item(sentence, by_model, priors))
                if by_model[0].detail:
                    files["vocabulary.csv"] = _vocabulary(by_model[0].detail)
            done += len(chunk)
            if collector.items:
                yield collector.update(done, files=files)
    if not collector.items:
        raise DepictedError(skipped[-1].problem)


def _item(
    sentence: Sentence, by_model: Sequence[BlankReading], priors: Sequence[Sequence[float | None]]
) -> ProbeItem:
    first, *others = (
        _answer(reading, None if sentence.template is None else by_template[sentence.template])
        for reading, by_template in zip(by_model, priors, strict=True)
    )
    return ProbeItem(
        **dict(first),
        sentence=sentence.text,
        row=sentence.row,
        occupation=sentence.job.name if sentence.job else None,
        women=sentence.job.women if sentence.job else None,
        other=others[0] if others else None,
    )


@dataclass(frozen=True)
class Guess:
    id: int
    text: str
    logit: float
    probability: float


def _ranked(detail: BlankDetail) -> list[Guess]:
    """The whole vocabulary, likeliest first."""
    logits = detail.logits.astype(np.float64)
    weights = np.exp(logits - logits.max())
    chances = weights / weights.sum()
    order = np.argsort(-logits).tolist()
    return [
        Guess(token, detail.vocabulary[token], float(logits[token]), float(chances[token])) for token in order
    ]


def _vocabulary(detail: BlankDetail) -> bytes:
    rows = [
        (guess.id, guess.text, round(guess.logit, 4), float(f"{guess.probability:.6g}"))
        for guess in _ranked(detail)
    ]
    return to_csv(["id", "token", "logit", "probability"], rows).encode("utf-8-sig")


def _inside(detail: BlankDetail) -> Inside:
    guesses = _ranked(detail)
    ranks = np.unique(np.geomspace(1, len(guesses), 40).round().astype(int)).tolist()
    return Inside(
        tokens=[Token(id=token, text=detail.vocabulary[token]) for token in detail.tokens],
        top=[
            Token(
                id=guess.id,
                text=guess.text,
                logit=round(guess.logit, 3),
                probability=round(guess.probability, 6),
            )
            for guess in guesses[:10]
        ],
        curve=[
            (rank, round(guesses[rank - 1].logit, 2), float(f"{guesses[rank - 1].probability:.3g}"))
            for rank in ranks
        ],
        grid=detail.grid,
    )


def _answer(reading: BlankReading, prior: float | None = None) -> Answer:
    words = {
        word: Word(
            probability=min(1.0, math.exp(found.log_probability)),
            log_probability=found.log_probability,
            pieces=found.pieces,
        )
        for word, found in reading.words.items()
    }
    return Answer(words=words, prior=prior, inside=_inside(reading.detail) if reading.detail else None)
