"""The probe job: sentences, a file of them, or a sweep over occupations."""

import math
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.config import UNLIMITED, VERSION, Limits
from engine.errors import DepictedError
from engine.inputs.labour import Occupation, occupations
from engine.inputs.sentences import SUBJECT, Blank, find_blank, read_sentences
from engine.inputs.tables import TOO_LONG
from engine.inputs.text import articles, checked, checked_all, read_bytes
from engine.jobs import requests
from engine.jobs.backend import Backend, Job, Update, read, take
from engine.jobs.vocabulary import SWEEP
from engine.models import registry
from engine.models.tasks import Blanks, Reading
from engine.results.common import State
from engine.results.probe import Answer, Inside, ProbeItem, ProbeSettings, Skipped, Token, Word
from engine.results.result import Result, build
from engine.results.sheet import to_csv

SLOT, CHUNK, MOST_TEMPLATES = "{occupation}", 256, 5


@dataclass(frozen=True)
class Line:
    row: int
    sentence: str
    blank: Blank
    job: Occupation | None = None
    template: int | None = None


def _lines(request: requests.Probe, limits: Limits) -> tuple[list[Line], list[Skipped]]:
    given: list[tuple[int, str | None]] = list(enumerate(request.sentences, 1))
    if request.file:
        given += read_sentences(read_bytes(request.file, limits))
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
            lines.append(Line(row, sentence, find_blank(sentence)))
        except DepictedError as error:
            skipped.append(Skipped(row=row, problem=str(error)))
    if not lines:
        raise DepictedError(skipped[0].problem)
    return lines, skipped


def _sweep(templates: list[str], limits: Limits) -> list[Line]:
    if len(templates) > MOST_TEMPLATES and limits.sentences != UNLIMITED:
        raise DepictedError(f"A sweep here takes at most {MOST_TEMPLATES} wordings; use fewer.")
    if not all(SLOT in template for template in templates):
        raise DepictedError(f"Each wording of a sweep needs {SLOT} in it; add that where the job should go.")
    lines: list[Line] = []
    for job in occupations(groups=False):
        for index, template in enumerate(templates):
            head, *rest = template.split(SLOT)
            sentence = articles(head + job.name) + job.name.join(rest)
            lines.append(Line(len(lines) + 1, sentence, find_blank(sentence), job, index))
    return lines


def probe(request: requests.Probe, backend: Backend) -> Job:
    words = tuple(dict.fromkeys(checked_all(request.words, backend.limits, "word")))
    sweeps = request.sweep or any(SLOT in sentence for sentence in request.sentences)
    if sweeps and not (request.sentences or request.file):
        request = request.model_copy(update={"sentences": SWEEP})
    lines, skipped = _lines(request, backend.limits)
    templates = [line.sentence for line in lines] if sweeps else []
    lines = _sweep(templates, backend.limits) if sweeps else lines
    models = [
        registry.masked_lm(name).info for name in (request.model, request.other_model) if name is not None
    ]
    settings = ProbeSettings(
        version=VERSION,
        model=models[0],
        other_model=models[1] if models[1:] else None,
        words=words,
        templates=tuple(templates),
    )
    priors = [
        Blanks(model, tuple(find_blank(t.replace(SLOT, SUBJECT)) for t in templates), words)
        for model in models
    ]
    chunks = [lines[start : start + CHUNK] for start in range(0, len(lines), CHUNK)]
    tasks = [
        [Blanks(model, tuple(line.blank for line in chunk), words, len(lines) == 1) for model in models]
        for chunk in chunks
    ]
    items: list[ProbeItem] = []
    done = 0

    def result(count: int, state: State) -> Result:
        bad = tuple(sorted(skipped, key=lambda one: one.row))
        return build("probe", settings.model_copy(update={"state": state, "skipped": bad}), items[:count])

    with closing(read([*priors, *(task for pair in tasks for task in pair)], backend)) as stream:
        baselines = [[_answer(reading).log_ratio(words) for reading in take(stream, task)] for task in priors]
        for chunk, pair in zip(chunks, tasks, strict=True):
            files, done = {}, done + len(chunk)
            for line, *readings in zip(chunk, *(take(stream, task) for task in pair), strict=True):
                if problem := next((r.facts["problem"] for r in readings if "problem" in r.facts), None):
                    skipped.append(Skipped(row=line.row, problem=problem))
                    continue
                first, *second = (
                    _answer(r, None if line.template is None else b[line.template])
                    for r, b in zip(readings, baselines, strict=True)
                )
                job = {"occupation": line.job.name, "women": line.job.women} if line.job else {}
                items.append(
                    ProbeItem.model_validate(
                        {
                            **dict(first),
                            **job,
                            "sentence": line.sentence,
                            "row": line.row,
                            "other": second[0] if second else None,
                        }
                    )
                )
                if first.inside:
                    files["vocabulary.csv"] = _vocabulary(readings[0])
            if items:
                yield Update(done, len(lines), partial(result, len(items)), files=files)
    if not items:
        raise DepictedError(skipped[-1].problem)


def _softmax(reading: Reading) -> tuple[list[float], list[float], list[int]]:
    logits = reading.arrays["logits"].astype(np.float64)
    weights = np.exp(logits - logits.max())
    return logits.tolist(), (weights / weights.sum()).tolist(), np.argsort(-logits).tolist()


def _vocabulary(reading: Reading) -> bytes:
    logits, chances, order = _softmax(reading)
    rows = [
        (i, reading.facts["vocabulary"][i], round(logits[i], 4), float(f"{chances[i]:.6g}")) for i in order
    ]
    return to_csv(["id", "token", "logit", "probability"], rows).encode("utf-8-sig")


def _answer(reading: Reading, prior: float | None = None) -> Answer:
    words = {
        word: Word(probability=min(1.0, math.exp(found["log_probability"])), **found)
        for word, found in reading.facts.get("words", {}).items()
    }
    if "logits" not in reading.arrays:
        return Answer(words=words, prior=prior)
    (logits, chances, order), pieces = _softmax(reading), reading.facts["vocabulary"]
    ranks = np.unique(np.geomspace(1, len(order), 40).round().astype(int)).tolist()
    inside = Inside(
        tokens=[Token(id=i, text=pieces[i]) for i in reading.facts["tokens"]],
        top=[
            Token(id=i, text=pieces[i], logit=round(logits[i], 3), probability=round(chances[i], 6))
            for i in order[:10]
        ],
        curve=[
            (rank, round(logits[order[rank - 1]], 2), float(f"{chances[order[rank - 1]]:.3g}"))
            for rank in ranks
        ],
        grid=reading.facts["grid"],
    )
    return Answer(words=words, prior=prior, inside=inside)
