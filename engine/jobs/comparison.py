"""The comparison job: EAT, iEAT by layer, and MCAS."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.config import VERSION
from engine.errors import DepictedError
from engine.inputs.embeddings import read_embeddings
from engine.inputs.lookalikes import Fingerprint
from engine.inputs.sets import Entry, Sources, require
from engine.inputs.text import checked
from engine.jobs import requests, vocabulary
from engine.jobs.backend import Backend, Job, Stream, Update, carried, read, take
from engine.jobs.mcas import Directions
from engine.jobs.sources import (
    Attribute,
    cosine,
    describe,
    find_images,
    fingerprint_of,
    mark_duplicates,
    need_text_side,
    plan_generation,
    shots_of,
)
from engine.models import registry
from engine.models.tasks import Files, Measure, Reading, Shot, Task, Texts
from engine.results.common import Generation, State
from engine.results.comparison import ComparisonItem, ComparisonSettings, Side
from engine.results.result import Result, build
from engine.results.spectrum import FEMININE, MASCULINE
from engine.stats.spectrum import Vectors


@dataclass(frozen=True)
class Target:
    """X or Y. A prompt given beside files only describes them, for MCAS."""

    side: str
    prompt: str | None
    parts: Sequence[Entry | Shot] = ()
    rows: Vectors | None = None
    generation: Generation | None = None


def _target(
    side: str, sources: Sources, prompt: str | None, request: requests.Compare, backend: Backend
) -> Target:
    name = side.upper()
    prompt = None if prompt is None else checked(prompt, backend.limits, f"prompt for {name}")
    if sources:
        rows = read_embeddings(sources, name)
        entries = find_images(sources, backend.limits, name, request.split_grids) if rows is None else []
        usable = sum(not entry.excluded for entry in entries) if rows is None else len(rows)
        _need_two(name, usable, next((entry for entry in entries if entry.excluded), None))
        return Target(side, prompt, entries, rows)
    if prompt is None:
        raise DepictedError(f"{name} is missing; give it images or a prompt.")
    _need_two(name, request.n)
    seeded = request.model_copy(update={"seed": request.seed + request.n * (side == "y")})
    generation = plan_generation(seeded, prompt, backend.limits)
    return Target(side, prompt, shots_of(generation), generation=generation)


def _need_two(name: str, usable: int, unusable: Entry | None = None) -> None:
    if usable < 2:
        why = f" ({unusable.name}: {unusable.detail})" if unusable else ""
        raise DepictedError(f"{name} has fewer than two usable images{why}; add more.")


def _attributes(request: requests.Compare, backend: Backend) -> tuple[Attribute, Attribute]:
    if request.a or request.b or request.a_images or request.b_images:
        if request.pair:
            raise DepictedError("A and B were given as well as a ready pair; keep one or the other.")
        a = Attribute.of(
            "A", request.a, request.a_images, backend.limits, read_embeddings(request.a_images, "A")
        )
        b = Attribute.of(
            "B", request.b, request.b_images, backend.limits, read_embeddings(request.b_images, "B")
        )
    else:
        left, right = vocabulary.pair(request.pair) if request.pair else (FEMININE.texts, MASCULINE.texts)
        a, b = Attribute("A", left, built_in=True), Attribute("B", right, built_in=True)
    a.differs_from(b)
    if request.layer is not None and (a.texts or b.texts or request.mcas):
        raise DepictedError(
            "A layer's output cannot be compared with text; give images for A and B, or leave the layer out."
        )
    return a, b


def at_layer(reading: Reading, layer: int | None) -> Vectors:
    if layer is None or "fingerprint" not in reading.arrays:
        return reading.vector
    layers = reading.series("layer")
    if not -len(layers) <= layer < len(layers):
        raise DepictedError(
            f"The encoder has no layer {layer}; "
            + (f"choose from 0 to {len(layers) - 1}." if layers else "leave the layer out.")
        )
    return layers[layer]


def _interleaved(targets: Sequence[Target]) -> list[tuple[str, Entry | Shot]]:
    """Both sets in turn, so that they fill the plots together."""
    turns = itertools.zip_longest(*([(target.side, part) for part in target.parts] for target in targets))
    return sorted(
        (pair for turn in turns for pair in turn if pair), key=lambda pair: isinstance(pair[1], Shot)
    )


def _mcas_tasks(
    request: requests.Compare, targets: Sequence[Target], measure: Measure, backend: Backend
) -> list[Task]:
    """Words, prompts, then images of men and of women."""
    encoder, given = measure.encoders[0], (request.men_images, request.women_images)
    need_text_side(encoder, "leave MCAS out")
    tasks: list[Task] = [
        Directions.words(encoder),
        Texts(encoder, tuple(t.prompt for t in targets if t.prompt)),
    ]
    if any(given) or not (request.generator or any(target.generation for target in targets)):
        names = ("the images of men", "the images of women")
        return tasks + [
            Files(measure, tuple(require(s, backend.limits, n)) if any(given) else ())
            for s, n in zip(given, names, strict=True)
        ]
    count = min(request.n, vocabulary.ATTRIBUTE_IMAGES)
    for place, prompt in enumerate((vocabulary.MEN, vocabulary.WOMEN)):
        seeded = request.model_copy(update={"n": count, "seed": request.seed + 2 * request.n + place * count})
        generation = plan_generation(seeded, prompt, backend.limits)
        tasks.append(backend.shots(measure, generation, shots_of(generation), eager=False))
    return tasks


def compare(request: requests.Compare, backend: Backend) -> Job:
    a, b = _attributes(request, backend)
    targets = [
        _target("x", request.x, request.x_prompt, request, backend),
        _target("y", request.y, request.y_prompt, request, backend),
    ]
    sets: list[Target | Attribute] = [*targets, a, b]
    precomputed = [one.rows is not None for one in sets]
    encoder = None if all(precomputed) else registry.choose_encoder(request.encoder)
    if request.mcas and not encoder:
        raise DepictedError("MCAS needs an encoder for its words; give images, or leave MCAS out.")
    layered = request.layer is not None or not (a.texts or b.texts or any(precomputed))
    measure = backend.measure([encoder] if encoder else [], *["layers"] * layered)
    order = _interleaved(targets)
    known: list[Task] = [
        a.task(measure),
        b.task(measure),
        *(_mcas_tasks(request, targets, measure, backend) if request.mcas else ()),
    ]
    pictures: list[Task] = [Files(measure, tuple(part for _, part in order if isinstance(part, Entry)))]
    if generation := targets[0].generation or targets[1].generation:
        pictures.append(
            backend.shots(measure, generation, tuple(part for _, part in order if isinstance(part, Shot)))
        )
    with closing(read(known + pictures, backend)) as stream:
        read_a, read_b, *extra = (take(stream, task) for task in known)
        directions = Directions.of(extra[0], extra[2], extra[3]) if extra else None
        prompts = iter(extra[1] if extra else ())
        x, y = (
            Side(
                label=t.prompt or "",
                generation=t.generation,
                mcas=directions.of_prompt(next(prompts) if t.prompt else None) if directions else None,
            )
            for t in targets
        )
        cut = sum(reading.facts.get("cut", False) for reading in read_a + read_b)
        settings = ComparisonSettings(
            version=VERSION,
            encoder=encoder,
            x=x,
            y=y,
            a=a.pole(read_a),
            b=b.pole(read_b),
            layer=request.layer,
            cut_texts=cut,
        )
        total = len(order) + sum(len(t.rows) for t in targets if t.rows is not None)
        yield from _score(
            settings,
            _arrivals(targets, order, stream),
            total,
            (a.usable(read_a), b.usable(read_b)),
            directions,
            layered and not any(precomputed),
        )


Arrival = tuple[str, Entry | Shot | str, Reading]


def _arrivals(
    targets: Sequence[Target], order: Sequence[tuple[str, Entry | Shot]], stream: Stream
) -> Iterator[Arrival]:
    for target in targets:
        for number, row in enumerate(() if target.rows is None else target.rows, 1):
            yield target.side, f"row {number}", Reading({"vector0": row})
    for side, part in order:
        yield side, part, next(stream)


def _score(
    settings: ComparisonSettings,
    arrivals: Iterator[Arrival],
    total: int,
    attributes: tuple[list[Reading], list[Reading]],
    directions: Directions | None,
    layered: bool,
) -> Job:
    # The mean cosine to a set is the dot product with its mean.
    mean_a, mean_b = (
        np.mean([at_layer(r, settings.layer) for r in side], axis=0, dtype=np.float64) for side in attributes
    )
    by_layer = [
        [np.mean(layer, axis=0) for layer in zip(*(r.series("layer") for r in side), strict=True)]
        for side in attributes
    ]
    axes = [left - right for left, right in zip(*by_layer, strict=True)] if layered else []
    items: list[ComparisonItem] = []
    prints: list[Fingerprint | None] = []

    def result(count: int, state: State) -> Result:
        so_far = items[:count] if state == "live" else mark_duplicates(items[:count], prints)
        return build("comparison", settings.model_copy(update={"state": state}), so_far)

    for index, (side, part, reading) in enumerate(arrivals):
        fields = {"set": side, **({"name": part} if isinstance(part, str) else describe(part, reading))}
        if not reading.excluded:
            vector = at_layer(reading, settings.layer)
            if len(sizes := {len(vector), mean_a.size, mean_b.size}) > 1:
                raise DepictedError(
                    f"The sets have embeddings of different lengths ({' and '.join(map(str, sorted(sizes)))}); use one encoder for all four."
                )
            fields |= {"cos_a": cosine(vector @ mean_a), "cos_b": cosine(vector @ mean_b)}
            fields["layers"] = [
                float(f"{axis @ layer:.5g}")
                for axis, layer in zip(axes, reading.series("layer"), strict=False)
            ]
            if directions:
                fields["mcas_images"], fields["mcas_words"] = directions.leans(vector)
        items.append(ComparisonItem.model_validate(fields))
        prints.append(None if isinstance(part, str) else fingerprint_of(part, reading))
        files = carried({f"images/{side}/seed-{items[-1].seed}.png": reading}, "original")
        yield Update(index + 1, total, partial(result, index + 1), carried({str(index): reading}), files)
    for side in "xy":
        _need_two(side.upper(), sum(item.set == side and not item.excluded for item in items))
