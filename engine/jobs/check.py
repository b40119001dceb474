"""The check job: a labeller's answers against a table of known labels."""

import itertools
import math
import re
from collections.abc import Sequence
from contextlib import closing
from functools import partial

import numpy as np

from engine.config import VERSION
from engine.errors import DepictedError
from engine.inputs.labels import file_names, match_images, one_spelling, part_of
from engine.inputs.lookalikes import Fingerprint
from engine.inputs.sets import Entry, require
from engine.inputs.tables import key, read_table
from engine.inputs.text import articles, checked, read_bytes
from engine.jobs import requests
from engine.jobs.backend import Backend, Job, Update, carried, read, take
from engine.jobs.sources import describe, fingerprint_of, mark_duplicates, need_text_side, stacked
from engine.models import registry
from engine.models.tasks import Files, Texts
from engine.results.check import CheckItem, CheckSettings
from engine.results.common import State
from engine.results.result import Result, build
from engine.stats.classify import held_out, vote
from engine.stats.spectrum import Vectors

NOUNS = {
    "male": "man",
    "man": "man",
    "m": "man",
    "masculine": "man",
    "female": "woman",
    "woman": "woman",
    "f": "woman",
    "feminine": "woman",
}
MOST_PROMPTS = 2000


def prompt_for(labels: dict[str, str], template: str | None) -> str:
    """{"race": "Latino_Hispanic", "gender": "Male"} reads "a photo of a latino man"."""
    words = {}
    for column, value in labels.items():
        word = key(value).replace("latino hispanic", "latino")
        aged = key(column) in ("age", "age group") and re.search(r"\d", word)
        words[key(column)] = NOUNS.get(word, f"{word} year old" if aged else word)
    nouns = [word for word in words.values() if word in ("man", "woman")][:1]
    adjectives = sorted(
        (word for word in words.values() if word not in nouns), key=lambda word: not word.endswith("year old")
    )
    words |= dict.fromkeys(("", "label"), " ".join([*adjectives, *(nouns or ["person"])])) | words

    def fill(found: re.Match[str]) -> str:
        if key(found[1]) not in words:
            raise DepictedError(
                f"The template names “{found[1]}”, which is not the truth or a grouping column; use {{}} or one of those."
            )
        return words[key(found[1])]

    return articles(re.sub(r"\{([^{}]*)\}", fill, template or "a photo of a {}"))


def check(request: requests.Check, backend: Backend) -> Job:
    if bool(request.images) == bool(request.predicted):
        raise DepictedError(
            "The check needs either the images or a column of predictions; give one of the two."
        )
    if request.predicted and (request.linear_probe or request.other_encoder):
        raise DepictedError(
            "A linear probe or a second encoder needs the images; give those in place of predictions."
        )
    by = tuple({key(column): column for column in request.by}.values())
    asked = [request.truth, *by, *filter(None, [request.predicted])]
    table = read_table(read_bytes(request.table, backend.limits), asked)
    truth = one_spelling(table.column(request.truth))
    groups = [[value or "(blank)" for value in one_spelling(table.column(column))] for column in by]
    names = file_names(table, asked)
    rows = [index for index, value in enumerate(truth) if value]
    if not rows:
        raise DepictedError(f"The column “{request.truth}” is empty; choose another.")
    items = [
        CheckItem(
            name=names[i][:900] if names else f"row {table.rows[i][0]}",
            truth=truth[i],
            groups=tuple(column[i] for column in groups),
        )
        for i in rows
    ]
    settings = CheckSettings(
        version=VERSION,
        truth=request.truth,
        by=by,
        predicted=request.predicted,
        methods=(request.predicted or "zero-shot",),
        unlabelled=len(truth) - len(rows),
    )
    if request.predicted:
        values, given = sorted({item.truth for item in items}), table.column(request.predicted)
        answers = {cell: part_of(cell, values) for cell in set(given)}
        answered = [
            item.model_copy(update={"predicted": answers[given[i]]})
            for item, i in zip(items, rows, strict=True)
        ]
        yield Update(len(items), len(items), lambda _: build("check", settings, answered))
        return
    if names is None:
        raise DepictedError("No column of the table names the images; add one called “file”.")
    entries = match_images(
        [names[i] for i in rows], [table.rows[i][0] for i in rows], require(request.images, backend.limits)
    )
    yield from _from_images(request, settings, items, entries, backend)


def _zero_shot(settings: CheckSettings, items: Sequence[CheckItem], template: str | None) -> dict[str, str]:
    """Each prompt over the product of the label columns, and the answer that it stands for."""
    columns = {
        column: sorted({item.groups[i] for item in items} - {"(blank)"}) or [""]
        for i, column in enumerate(settings.by)
        if key(column) != key(settings.truth)
    }
    columns[settings.truth] = sorted({item.truth for item in items})
    if (count := math.prod(map(len, columns.values()))) > MOST_PROMPTS:
        raise DepictedError(
            f"These columns make {count:,} prompts and the limit is {MOST_PROMPTS:,}; group by fewer."
        )
    prompts = {
        prompt_for(dict(zip(columns, values, strict=True)), template): values[-1]
        for values in itertools.product(*columns.values())
    }
    if len(set(prompts.values())) < len(columns[settings.truth]):
        raise DepictedError(
            f"The prompts do not tell the values of “{settings.truth}” apart; put {{}} in the template, and spell each label one way."
        )
    return prompts


def _from_images(
    request: requests.Check,
    settings: CheckSettings,
    rows: Sequence[CheckItem],
    entries: Sequence[Entry],
    backend: Backend,
) -> Job:
    if len({row.truth for row in rows}) < 2:
        raise DepictedError(
            f"“{request.truth}” has one value, so there is nothing to tell apart; choose another column."
        )
    template = request.template and checked(request.template, backend.limits, "template")
    prompts = _zero_shot(settings, rows, template)
    if request.top_k > len(prompts):
        raise DepictedError(f"There are only {len(prompts)} prompts to vote among; lower top-k.")
    encoders = [
        registry.choose_encoder(request.encoder),
        *(registry.choose_encoder(name) for name in filter(None, [request.other_encoder])),
    ]
    for encoder in () if request.linear_probe else encoders:
        need_text_side(encoder, "use the linear probe")
    readers = [index for index, encoder in enumerate(encoders) if registry.encoder(encoder.name).scale]
    methods = [f"{encoders[i].name}, zero-shot" for i in readers] + [
        f"{e.name}, linear probe" for e in encoders if request.linear_probe
    ]
    settings = settings.model_copy(
        update={
            "encoders": tuple(encoders),
            "methods": tuple(methods),
            "template": template,
            "top_k": request.top_k,
            "linear_probe": request.linear_probe,
        }
    )
    texts = [Texts(encoders[index], tuple(prompts)) for index in readers]
    items: list[CheckItem] = []
    votes: list[list[str]] = []
    vectors: dict[int, list[Vectors]] = {}
    prints: list[Fingerprint | None] = []

    def result(count: int, state: State) -> Result:
        answers, usable = [list(found) for found in votes[:count]], [i for i in range(count) if i in vectors]
        for index in range(len(encoders)) if request.linear_probe and state != "live" and usable else ():
            guesses = held_out(
                np.array([vectors[i][index] for i in usable]), [items[i].truth for i in usable]
            )
            for i, guess in zip(usable, guesses, strict=True):
                answers[i].append(guess)
        done = [
            item.model_copy(update={"predicted": a[0], "others": tuple(a[1:])}) if a else item
            for item, a in zip(items, answers, strict=False)
        ]
        return build(
            "check",
            settings.model_copy(update={"state": state}),
            done if state == "live" else mark_duplicates(done, prints),
        )

    with closing(read([*texts, Files(backend.measure(encoders), tuple(entries))], backend)) as stream:
        fits, answers = [stacked(take(stream, task)) for task in texts], list(prompts.values())
        for index, (row, entry) in enumerate(zip(rows, entries, strict=True)):
            reading = next(stream)
            seen = [vector.copy() for vector in reading.series("vector")]
            if seen:
                vectors[index] = seen
            votes.append(
                [
                    vote(fit @ seen[i], answers, request.top_k)
                    for fit, i in zip(fits, readers, strict=True)
                    if seen
                ]
            )
            prints.append(fingerprint_of(entry, reading))
            items.append(row.model_copy(update=describe(entry, reading) | {"name": row.name}))
            yield Update(index + 1, len(rows), partial(result, index + 1), carried({str(index): reading}))
