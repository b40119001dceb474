"""The check job: a labeller's answers against a table of known labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.pictures import PictureId
from ...core.result import Collector, Job, Update
from ...core.schema import ModelInfo, State
from ...errors import DepictedError
from ...inputs.sets import require
from ...inputs.text import checked, read_bytes
from ...models import registry
from ...models.readings import PictureReading
from ...models.runner import Runner
from ...models.tasks import Files, Texts
from ...settings import VERSION
from ...shared import copies, sources
from ...shared.poles import logit_scale, need_text_side, stacked
from ...shared.readable import refuse_other_scripts
from ...stats.classify import held_out, vote
from ...stats.spectrum import Vectors
from .audits import against_audits
from .known_labels import KnownLabelTable, MatchedRows
from .prompts import zero_shot_prompts
from .quantities import refuse_years_or_codes, unit_of
from .request import Check
from .schema import CheckItem, CheckResult, CheckSettings
from .summary import SCHEMA


def check(request: Check, runner: Runner) -> Job:
    if bool(request.images) == bool(request.predicted):
        raise DepictedError(
            "The check needs either the images or a column of predictions; give one of the two."
        )
    if request.predicted and (request.linear_probe or request.other_encoder):
        raise DepictedError(
            "A linear probe or a second encoder needs the images; give those in place of predictions."
        )
    if request.is_of_audits and not request.images:
        raise DepictedError("The audits' labeller needs the images; give those in place of predictions.")
    if request.keep_unclear and not request.is_of_audits:
        raise DepictedError(
            "Only the audits' labeller has a filter; add --attribute, or leave out --keep-unclear."
        )
    known = KnownLabelTable(request, read_bytes(request.table, runner.limits, request.encoding))
    settings = CheckSettings(
        version=VERSION,
        truth=request.truth,
        by=known.by,
        predicted=request.predicted,
        methods=(request.predicted or "zero-shot",),
        unlabelled=known.unlabelled,
        codes=request.codes,
    )
    if request.predicted:
        items, notices = known.answered(request.predicted)
        if not unit_of(settings, items):
            refuse_years_or_codes(settings, items)
            known.refuse_renamed_labels(items)
        settings = settings.changed(notices=(*known.notices, *notices))
        yield Update(len(items), len(items), lambda _: SCHEMA.build(settings, items))
        return
    pictured = known.pictured(require(request.images, runner.limits))
    settings = settings.changed(notices=(*known.notices, *pictured.notices))
    if request.is_of_audits:
        yield from against_audits(request, settings, pictured, runner)
        return
    truths = {item.truth for item in known.items.values()}
    yield from _from_images(request, settings, pictured, truths, runner)


@dataclass(frozen=True)
class _Labelled:
    item: CheckItem
    vectors: Sequence[Vectors]
    """One for each encoder; none if the image could not be read."""
    votes: Sequence[str]
    """The answer of each zero-shot method."""
    likeness: copies.Likeness | None


def _answered(labelled: Sequence[_Labelled], probes: int) -> list[CheckItem]:
    """The items with every method's answer, after a linear probe on each of the first encoders."""
    items = copies.counted_once([image.item for image in labelled], lambda item: item.truth)
    answers = [
        [] if item.excluded else list(image.votes) for item, image in zip(items, labelled, strict=True)
    ]
    usable = [index for index, item in enumerate(items) if not item.excluded]
    for encoder in range(probes if usable else 0):
        vectors = np.array([labelled[index].vectors[encoder] for index in usable])
        guesses = held_out(vectors, [items[index].truth for index in usable])
        for index, guess in zip(usable, guesses, strict=True):
            answers[index].append(guess)
    return [
        item.changed(predicted=found[0], others=tuple(found[1:])) if found else item
        for item, found in zip(items, answers, strict=True)
    ]


def _encoders(request: Check) -> list[ModelInfo]:
    names = [request.encoder, request.other_encoder] if request.other_encoder else [request.encoder]
    encoders = [registry.choose_encoder(name) for name in names]
    if not request.linear_probe:
        for encoder in encoders:
            need_text_side(encoder, "use the linear probe")
    return encoders


def _from_images(
    request: Check, settings: CheckSettings, pictured: MatchedRows, truths: set[str], runner: Runner
) -> Job:
    rows, entries = pictured.items, pictured.entries
    if len(truths) < 2:
        raise DepictedError(
            f"“{request.truth}” has one value, so there is nothing to tell apart; choose another column."
        )
    template = request.template and checked(request.template, runner.limits, "template")
    needs_prompts = not request.linear_probe or any(map(logit_scale, _encoders(request)))
    prompts = zero_shot_prompts(settings, rows, truths, template) if needs_prompts else {}
    if prompts and request.top_k > len(prompts):
        raise DepictedError(f"There are only {len(prompts)} prompts to vote among; lower top-k.")
    encoders = _encoders(request)
    for encoder in encoders:
        refuse_other_scripts(encoder, prompts)
    texts = {
        index: Texts(tuple(prompts), encoder)
        for index, encoder in enumerate(encoders)
        if logit_scale(encoder)
    }
    probed = encoders if request.linear_probe else []
    methods = [f"{task.model.name}, zero-shot" for task in texts.values()]
    methods += [f"{encoder.name}, linear probe" for encoder in probed]
    settings = settings.changed(
        encoders=tuple(encoders),
        methods=tuple(methods),
        template=template,
        top_k=request.top_k,
        linear_probe=request.linear_probe,
    )
    files = Files(tuple(entries), runner.measure(encoders))

    def result(labelled: list[_Labelled], state: State) -> CheckResult:
        if state == "live":
            return SCHEMA.build(settings.changed(state=state), _answered(labelled, probes=0))
        items = _answered(labelled, probes=len(probed))
        items = copies.mark_lookalikes(items, [image.likeness for image in labelled])
        return SCHEMA.build(settings.changed(state=state), items)

    collector = Collector(len(rows), result)
    with runner.read([*texts.values(), files]) as readings:
        embedded = {index: stacked(readings[task]) for index, task in texts.items()}
        answers = list(prompts.values())
        for row, entry, reading in zip(rows, entries, readings.stream(files), strict=True):
            vectors, votes = [], []
            if isinstance(reading, PictureReading):
                vectors = [vector.copy() for vector in reading.vectors]
                votes = [
                    vote(fit @ vectors[index], answers, request.top_k) for index, fit in embedded.items()
                ]
            item = row.changed(**sources.describe(entry, reading) | {"name": row.name})
            pictures = sources.thumbnails({PictureId(len(collector.items)): reading})
            yield collector.add(_Labelled(item, vectors, votes, copies.likeness_of(entry, reading)), pictures)
