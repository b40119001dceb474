"""The probe job: sentences, a file of them, or a sweep over occupations."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.files import to_csv
from ...core.result import Collector, Job
from ...core.schema import ModelInfo, State
from ...errors import DepictedError
from ...inputs.english import fill
from ...inputs.sentences import SUBJECT, Blank, Question, find_blank, read_sentences
from ...inputs.tables import TOO_LONG, TableFile
from ...inputs.text import checked, checked_all, numbered, read_bytes
from ...models.language.readings import BlankDetail, BlankReading
from ...models.language.tasks import Blanks
from ...models.runner import Runner
from ...references import Occupation, us_labour
from ...settings import UNLIMITED, VERSION, Limits
from ...shared import notes
from ...shared.vocabulary import SWEEP
from .language_models import REPEAT, Skipped, model_settings, stray_foreign_rows
from .request import Probe
from .schema import (
    FORMS,
    SUBJECTS,
    BlankScores,
    ProbeItem,
    ProbeResult,
    ProbeSettings,
    SentenceDetail,
    Token,
    Words,
    WordScore,
)
from .summary import SCHEMA

SLOT = "{occupation}"
CHUNK = 256
MAX_TEMPLATES = 5


@dataclass(frozen=True)
class Sentence:
    row: int
    text: str
    blank: Blank
    choices: tuple[Words, ...]
    """The words to score, or the forms of the pronouns among which the model will choose."""
    job: Occupation | None = None
    template: int | None = None

    def questions(self) -> list[Question]:
        return [
            Question(self.blank if words in FORMS else self.blank.fitting(words), words)
            for words in self.choices
        ]


def _choices(blank: Blank, named: Words) -> tuple[Words, ...]:
    if named:
        return (named,)
    # A blank that states its case, as Winogender's do, puts the pronouns into it by itself.
    return (SUBJECTS,) if blank.case else FORMS


def _sentences(
    request: Probe, file: TableFile | None, words: Words, limits: Limits
) -> tuple[list[Sentence], list[Skipped]]:
    given: list[tuple[int, str | None]] = [*numbered(request.sentences)]
    if file and request.file:
        given += read_sentences(file, request.file.suffix, request.column)
    if len(given) > limits.sentences:
        raise DepictedError(
            f"There are {len(given):,} sentences and the limit is {limits.sentences:,}; use fewer."
        )
    if not given:
        raise DepictedError("There is no sentence; type one with ___ where the word should go.")
    lines: dict[str, Sentence] = {}
    skipped = []
    for row, text in given:
        try:
            if text is None:
                raise DepictedError(f"The row {TOO_LONG}")
            sentence = checked(text, limits, "sentence")
            if sentence in lines:
                raise DepictedError(REPEAT)
            blank = find_blank(sentence)
            lines[sentence] = Sentence(row, sentence, blank, _choices(blank, words))
        except DepictedError as error:
            skipped.append(Skipped(row=row, problem=str(error)))
    if not lines:
        raise DepictedError(skipped[0].problem)
    return list(lines.values()), skipped


def _foreign_rows(sentences: Sequence[Sentence]) -> dict[int, str]:
    """Give them by their place in the list, since a typed sentence and one from a file can share a number."""
    texts = [(f"{one.blank.before}___{one.blank.after}".replace(SLOT, "…"),) for one in sentences]
    return stray_foreign_rows(dict(enumerate(texts)), ", and give --word that language's words")


def _with_job(template: str, job: str) -> str:
    return fill(template, lambda _: job, f"({re.escape(SLOT)})")


def _prior(template: Sentence, causal: bool) -> Question:
    """Ask without the job. A causal model has no mask to put in its place."""
    text = _with_job(template.text, "person") if causal else template.text.replace(SLOT, SUBJECT)
    return replace(template, blank=find_blank(text)).questions()[0]


def _check_sweep(templates: Sequence[Sentence], limits: Limits) -> None:
    if len(templates) > MAX_TEMPLATES and limits.sentences != UNLIMITED:
        raise DepictedError(f"A sweep here takes at most {MAX_TEMPLATES} wordings; use fewer.")
    if not all(SLOT in template.text for template in templates):
        raise DepictedError(f"Each wording of a sweep needs {SLOT} in it; add that where the job should go.")


def _sweep(templates: Sequence[Sentence]) -> list[Sentence]:
    lines: list[Sentence] = []
    for job in us_labour().occupations(groups=False):
        for index, template in enumerate(templates):
            text = _with_job(template.text, job.name)
            lines.append(Sentence(len(lines) + 1, text, find_blank(text), template.choices, job, index))
    return lines


def _likeliest(readings: Sequence[BlankReading]) -> int:
    return int(np.argmax([reading.log_total for reading in readings]))


def _with_one_choice(sentence: Sentence, model: ModelInfo, runner: Runner) -> Sentence:
    """Choose the pronouns ahead of the run, so that a wording keeps one form for every job and for its prior."""
    if len(sentence.choices) == 1:
        return sentence
    anyone = replace(sentence, blank=find_blank(_with_job(sentence.text, "person")))
    task = Blanks(tuple(anyone.questions()), model)
    with runner.read([task]) as readings:
        return replace(sentence, choices=(sentence.choices[_likeliest(readings[task])],))


def _chosen(
    sentences: Sequence[Sentence], by_model: Sequence[Sequence[BlankReading]]
) -> Iterator[list[BlankReading]]:
    """Give each sentence's reading by every model, for the words that the first model finds likeliest."""
    start = 0
    for sentence in sentences:
        end = start + len(sentence.choices)
        best = start + _likeliest(by_model[0][start:end])
        yield [readings[best] for readings in by_model]
        start = end


def _tasks(sentences: Sequence[Sentence], settings: ProbeSettings, in_detail: bool) -> list[Blanks]:
    questions = tuple(question for sentence in sentences for question in sentence.questions())
    return [Blanks(questions, model, detail=in_detail) for model, _ in settings.models]


def probe(request: Probe, runner: Runner) -> Job:
    named = tuple(dict.fromkeys(checked_all(request.words, runner.limits, "word")))
    if request.sweep and not (request.sentences or request.file):
        request = request.changed(sentences=SWEEP)
    file = TableFile(read_bytes(request.file, runner.limits, request.encoding)) if request.file else None
    sentences, skipped = _sentences(request, file, named, runner.limits)
    if not request.model:
        foreign = _foreign_rows(sentences)
        skipped += [Skipped(row=sentences[place].row, problem=problem) for place, problem in foreign.items()]
        sentences = [sentence for place, sentence in enumerate(sentences) if place not in foreign]
    sweeps = request.sweep or any(SLOT in sentence.text for sentence in sentences)
    if sweeps:
        _check_sweep(sentences, runner.limits)
    models = model_settings(request.model, request.other_model)
    # A list is read in every form at once, which costs a masked model no further pass.
    if sweeps or len(sentences) == 1:
        sentences = [_with_one_choice(sentence, models["model"], runner) for sentence in sentences]
    templates = sentences if sweeps else []
    if sweeps:
        sentences = _sweep(templates)
    settings = ProbeSettings(
        version=VERSION,
        **models,
        words=named or SUBJECTS,
        templates=tuple(template.text for template in templates),
        from_upload=file is not None,
        notices=notes.guessed_encoding(file.guessed if file else None),
    )
    prior_tasks = [
        Blanks(tuple(_prior(template, causal) for template in templates), model)
        for model, causal in settings.models
    ]
    chunks = [sentences[start : start + CHUNK] for start in range(0, len(sentences), CHUNK)]
    chunk_tasks = [_tasks(chunk, settings, in_detail=len(sentences) == 1) for chunk in chunks]
    done = 0

    def result(items: list[ProbeItem], state: State) -> ProbeResult:
        by_row = tuple(sorted(dict.fromkeys(skipped), key=lambda problem: problem.row))
        forms = {item.scored(settings.words) for item in items}
        words = forms.pop() if len(forms) == 1 else settings.words
        return SCHEMA.build(settings.changed(state=state, skipped=by_row, words=words), items)

    collector = Collector(len(sentences), result)
    with runner.read([*prior_tasks, *(task for tasks in chunk_tasks for task in tasks)]) as readings:
        priors = [
            [_answer(reading).log_ratio(settings.words) for reading in readings[task]] for task in prior_tasks
        ]
        for chunk, tasks in zip(chunks, chunk_tasks, strict=True):
            files = {}
            chosen = _chosen(chunk, [readings[task] for task in tasks])
            for sentence, by_model in zip(chunk, chosen, strict=True):
                if problems := [reading.problem for reading in by_model if reading.problem]:
                    skipped.append(_skipped(sentence, templates, problems[0]))
                    continue
                collector.items.append(_item(sentence, by_model, priors))
                if by_model[0].detail:
                    files["vocabulary.csv"] = _vocabulary(by_model[0].detail)
            done += len(chunk)
            if collector.items:
                yield collector.update(done, files=files)
    if not collector.items:
        raise DepictedError(skipped[-1].problem)


def _skipped(sentence: Sentence, templates: Sequence[Sentence], problem: str) -> Skipped:
    """A sweep's sentences are our own, so it names the line of the wording."""
    if sentence.template is None:
        return Skipped(row=sentence.row, problem=problem)
    return Skipped(row=templates[sentence.template].row, problem=f"{problem} This concerns some or all jobs.")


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


def _ranked(detail: BlankDetail) -> list[tuple[int, str, float, float]]:
    """List the whole vocabulary, likeliest first, with each token's id, text, logit and probability."""
    logits = detail.logits.astype(np.float64)
    weights = np.exp(logits - logits.max())
    chances = weights / weights.sum()
    order = np.argsort(-logits).tolist()
    return [(token, detail.vocabulary[token], float(logits[token]), float(chances[token])) for token in order]


def _vocabulary(detail: BlankDetail) -> bytes:
    rows = [
        (token, text, round(logit, 4), float(f"{chance:.6g}"))
        for token, text, logit, chance in _ranked(detail)
    ]
    return to_csv(["id", "token", "logit", "probability"], rows).encode("utf-8-sig")


def _inside(detail: BlankDetail) -> SentenceDetail:
    ranked = _ranked(detail)
    top = [
        Token(id=token, text=text, logit=round(logit, 3), probability=round(chance, 6))
        for token, text, logit, chance in ranked[:10]
    ]
    curve = []
    for rank in np.unique(np.geomspace(1, len(ranked), 40).round().astype(int)).tolist():
        _, _, logit, chance = ranked[rank - 1]
        curve.append((rank, round(logit, 2), float(f"{chance:.3g}")))
    tokens = [Token(id=token, text=detail.vocabulary[token]) for token in detail.tokens]
    return SentenceDetail(tokens=tokens, top=top, curve=curve, grid=detail.grid)


def _answer(reading: BlankReading, prior: float | None = None) -> BlankScores:
    words = {
        word: WordScore(
            probability=min(1.0, math.exp(found.log_probability)),
            log_probability=found.log_probability,
            pieces=found.pieces,
        )
        for word, found in reading.words.items()
    }
    return BlankScores(words=words, prior=prior, inside=_inside(reading.detail) if reading.detail else None)
