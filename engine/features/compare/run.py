"""The comparison job."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...attributes.presentation import FEMININE, MASCULINE
from ...core.pictures import PictureId, Thumbnails
from ...core.result import Collector, Job
from ...core.schema import Generation, State
from ...errors import DepictedError
from ...inputs.embeddings import read_embeddings
from ...inputs.sets import Entry, Sources, require
from ...inputs.text import checked
from ...labelling.reader import with_reader
from ...labelling.things.spotter import Search, Spotter
from ...models import registry
from ...models.image_request import ImageRequest
from ...models.readings import ImageReading, PictureReading, TextReading
from ...models.runner import Readings, Runner
from ...models.tasks import AnyPictureTask, AnyTask, Drawing, Files, ReadOptions, Texts
from ...settings import VERSION, Limits
from ...shared import copies, sources, vocabulary
from ...shared.poles import Embedded, EmbeddedPole, PoleSource, need_text_side
from ...shared.readable import refuse_unreadable
from ...stats.spectrum import Vectors, cosine
from . import things
from .mcas import Directions
from .request import Compare
from .schema import ComparedSet, ComparisonItem, ComparisonResult, ComparisonSettings, PromptLeans
from .summary import SCHEMA


@dataclass(frozen=True)
class Target:
    """X or Y. A prompt given beside files only describes them, for MCAS."""

    side: str
    prompt: str | None
    entries: Sequence[Entry] = ()
    rows: Vectors | None = None
    generation: Generation | None = None


@dataclass(frozen=True)
class Arrival:
    side: str
    fields: dict[str, Any]
    reading: ImageReading
    likeness: copies.Likeness | None = None


def _target(side: str, given: Sources, prompt: str | None, request: Compare, limits: Limits) -> Target:
    name = side.upper()
    prompt = None if prompt is None else checked(prompt, limits, f"prompt for {name}")
    if given:
        rows = read_embeddings(given, name)
        if rows is not None:
            _need_two(name, len(rows))
            return Target(side, prompt, rows=rows)
        entries = sources.find_images(given, limits, name, request.split_grids)
        unusable = [entry for entry in entries if entry.excluded]
        _need_two(name, len({entry.digest for entry in entries if not entry.excluded}), unusable)
        return Target(side, prompt, entries)
    if prompt is None:
        raise DepictedError(f"{name} is missing; give it images or a prompt.")
    _need_two(name, request.n)
    seed = request.seed if side == "x" else request.seed + request.n
    return Target(side, prompt, generation=sources.plan_generation(request, prompt, request.n, seed, limits))


def _need_two(name: str, usable: int, unusable: Sequence[Entry] = ()) -> None:
    if usable < 2:
        why = f" ({unusable[0].name}: {unusable[0].detail})" if unusable else ""
        raise DepictedError(f"{name} has fewer than two usable images that differ{why}; add more.")


def _pole_sources(request: Compare, limits: Limits) -> tuple[PoleSource, PoleSource]:
    if request.has_own_poles:
        if request.pair:
            raise DepictedError("A and B were given as well as a ready pair; keep one or the other.")
        a = PoleSource.of("A", request.a, request.a_images, limits, read_embeddings(request.a_images, "A"))
        b = PoleSource.of("B", request.b, request.b_images, limits, read_embeddings(request.b_images, "B"))
    else:
        left, right = vocabulary.pair(request.pair) if request.pair else (FEMININE.texts, MASCULINE.texts)
        a, b = PoleSource("A", left, built_in=True), PoleSource("B", right, built_in=True)
    a.must_differ_from(b)
    if request.layer is not None and (a.texts or b.texts or request.mcas):
        raise DepictedError(
            "A layer's output cannot be compared with text; give images for A and B, or leave the layer out."
        )
    return a, b


def at_layer(reading: Embedded, layer: int | None) -> Vectors:
    # An embedding that the user brought is taken to be of the layer that they ask for.
    if layer is None or isinstance(reading, TextReading) or reading.fingerprint is None:
        return reading.vector
    depth = len(reading.layers)
    if not -depth <= layer < depth:
        way_out = f"choose from 0 to {depth - 1}" if depth else "leave the layer out"
        raise DepictedError(f"The encoder has no layer {layer}; {way_out}.")
    return reading.layers[layer]


class Sets:
    """The pictures of X and Y, taken in turn so that they fill the plots together."""

    def __init__(self, targets: Sequence[Target], measure: ReadOptions, runner: Runner) -> None:
        self.targets = targets
        files = _in_turn({target.side: target.entries for target in targets})
        self.sides: dict[AnyPictureTask, list[str]] = {
            Files(tuple(entry for _, entry in files), measure): [side for side, _ in files]
        }
        made = {target.side: target.generation for target in targets if target.generation}
        if made:
            images = _in_turn({side: sources.image_requests(generation) for side, generation in made.items()})
            drawing = runner.drawing([image for _, image in images], measure, next(iter(made.values())))
            self.sides[drawing] = [side for side, _ in images]
        precomputed = sum(len(target.rows) for target in targets if target.rows is not None)
        self.total = precomputed + sum(map(len, self.sides.values()))

    def arrivals(self, readings: Readings) -> Iterator[Arrival]:
        for target in self.targets:
            for number, row in enumerate(() if target.rows is None else target.rows, 1):
                yield Arrival(target.side, {"name": f"row {number}"}, PictureReading((row,)))
        for task, sides in self.sides.items():
            parts: Sequence[Entry | ImageRequest] = task.parts
            for side, part, reading in zip(sides, parts, readings.stream(task), strict=True):
                likeness = copies.likeness_of(part, reading)
                yield Arrival(side, sources.describe(part, reading), reading, likeness)


def _in_turn(sets: dict[str, Sequence[Any]]) -> list[tuple[str, Any]]:
    turns = itertools.zip_longest(*([(side, part) for part in parts] for side, parts in sets.items()))
    return [pair for turn in turns for pair in turn if pair]


class McasInputs:
    def __init__(
        self, request: Compare, targets: Sequence[Target], measure: ReadOptions, runner: Runner
    ) -> None:
        encoder = measure.encoders[0]
        need_text_side(encoder, "leave MCAS out")
        self.words = Directions.words(encoder)
        self.prompts = Texts(tuple(target.prompt for target in targets if target.prompt), encoder)
        refuse_unreadable(encoder, self.prompts.parts)
        self.men: AnyPictureTask = Files((), measure)
        self.women: AnyPictureTask = Files((), measure)
        if request.men_images or request.women_images:
            men = require(request.men_images, runner.limits, "the images of men")
            women = require(request.women_images, runner.limits, "the images of women")
            self.men, self.women = (Files(tuple(copies.distinct(own)), measure) for own in (men, women))
        elif request.generator or any(target.generation for target in targets):
            count = min(request.n, vocabulary.ATTRIBUTE_IMAGES)

            def drawing(prompt: str, seed: int) -> AnyPictureTask:
                generation = sources.plan_generation(request, prompt, count, seed, runner.limits)
                return runner.drawing(sources.image_requests(generation), measure, generation, watched=False)

            first_seed = request.seed + 2 * request.n
            self.men = drawing(vocabulary.MEN, first_seed)
            self.women = drawing(vocabulary.WOMEN, first_seed + count)
        self.tasks: list[AnyTask] = [self.words, self.prompts, self.men, self.women]

    def directions(self, readings: Readings) -> Directions:
        return Directions.of(readings[self.words], readings[self.men], readings[self.women])

    def prompt_leans(self, text: str | None, readings: Readings) -> PromptLeans:
        prompt = readings[self.prompts][self.prompts.parts.index(text)] if text else None
        return self.directions(readings).of_prompt(prompt)


class LeanScorer:
    def __init__(
        self,
        a: EmbeddedPole,
        b: EmbeddedPole,
        layer: int | None,
        by_layer: bool,
        directions: Directions | None,
        spotter: Spotter | None,
    ) -> None:
        self.layer, self.directions, self.spotter = layer, directions, spotter
        # The mean cosine to a set is the dot product with its mean.
        self.mean_a, self.mean_b = (
            np.mean([at_layer(member, layer) for member in pole.members], axis=0, dtype=np.float64)
            for pole in (a, b)
        )
        layers = zip(_layer_means(a), _layer_means(b), strict=True) if by_layer else ()
        self.axes = [left - right for left, right in layers]

    def fields(self, reading: PictureReading) -> dict[str, Any]:
        vector = at_layer(reading, self.layer)
        if len(sizes := {len(vector), self.mean_a.size, self.mean_b.size}) > 1:
            raise DepictedError(
                f"The sets have embeddings of different lengths ({' and '.join(map(str, sorted(sizes)))}); use one encoder for all four."
            )
        fields: dict[str, Any] = {
            "cos_a": cosine(vector @ self.mean_a),
            "cos_b": cosine(vector @ self.mean_b),
        }
        # Four digits, so that 50 pictures a side fit in a link with their layers and things.
        fields["layers"] = [
            float(f"{axis @ layer:.4g}") for axis, layer in zip(self.axes, reading.layers, strict=False)
        ]
        if self.directions:
            fields["mcas_images"], fields["mcas_words"] = self.directions.leans(vector)
        if self.spotter:
            fields["things"] = self.spotter.things_in(reading.vectors[-1])
        return fields


def _layer_means(pole: EmbeddedPole) -> list[Vectors]:
    layers = [member.layers for member in pole.members if isinstance(member, PictureReading)]
    return [np.mean(layer, axis=0) for layer in zip(*layers, strict=True)]


def compare(request: Compare, runner: Runner) -> Job:
    a_source, b_source = _pole_sources(request, runner.limits)
    x = _target("x", request.x, request.x_prompt, request, runner.limits)
    y = _target("y", request.y, request.y_prompt, request, runner.limits)
    precomputed = [rows is not None for rows in (x.rows, y.rows, a_source.rows, b_source.rows)]
    encoders = [] if all(precomputed) else [registry.choose_encoder(request.encoder)]
    encoder = encoders[0] if encoders else None
    if request.mcas and not encoder:
        raise DepictedError("MCAS needs an encoder for its words; give images, or leave MCAS out.")
    by_layer = not (a_source.texts or b_source.texts or any(precomputed))
    needs_layers = by_layer or request.layer is not None
    measure = runner.measure(encoders, "layers") if needs_layers else runner.measure(encoders)
    sizes = [one.generation.n if one.generation else len(one.entries) for one in (x, y)]
    things_record, reader = things.plan_search(request.reader, encoder, sizes)
    search = Search(reader) if reader else None
    a_task, b_task = a_source.task(measure), b_source.task(measure)
    mcas = McasInputs(request, [x, y], measure, runner) if request.mcas else None
    if reader:
        measure = replace(measure, encoders=tuple(with_reader(encoders[0], reader)))
    sets = Sets([x, y], measure, runner)
    tasks: list[AnyTask] = [a_task, b_task]
    tasks += [search.task] if search else []
    tasks += mcas.tasks if mcas else []
    with runner.read([*tasks, *sets.sides]) as readings:
        a, b = a_source.embedded(a_task, readings), b_source.embedded(b_task, readings)
        directions = mcas.directions(readings) if mcas else None

        def side(target: Target) -> ComparedSet:
            leans = mcas.prompt_leans(target.prompt, readings) if mcas else None
            return ComparedSet(label=target.prompt or "", generation=target.generation, mcas=leans)

        settings = ComparisonSettings(
            version=VERSION,
            encoder=encoder,
            x=side(x),
            y=side(y),
            a=a.pole,
            b=b.pole,
            layer=request.layer,
            cut_texts=a.cut_texts + b.cut_texts,
            split_grids=request.split_grids,
            mcas_files=bool(mcas and request.men_images),
            mcas_generation=mcas.men.generation if mcas and isinstance(mcas.men, Drawing) else None,
            things=things_record,
            reader=reader.info if reader else None,
        )
        spotter = search.spotter(readings) if search else None
        scorer = LeanScorer(a, b, request.layer, by_layer, directions, spotter)
        yield from _score(settings, sets.arrivals(readings), sets.total, scorer)


def _saved_as(item: ComparisonItem) -> str:
    return f"images/{item.set}/seed-{item.seed}.png"


def _score(settings: ComparisonSettings, arrivals: Iterator[Arrival], total: int, scorer: LeanScorer) -> Job:
    prints: list[copies.Likeness | None] = []

    def result(items: list[ComparisonItem], state: State) -> ComparisonResult:
        # Two seeds that draw one picture are a finding, and both count.
        items = copies.counted_once(items, lambda item: (item.set, item.seed))
        marked = items if state == "live" else copies.mark_lookalikes(items, prints)
        return SCHEMA.build(settings.changed(state=state), marked)

    collector = Collector(total, result)
    for index, arrival in enumerate(arrivals):
        reading = arrival.reading
        scores = scorer.fields(reading) if isinstance(reading, PictureReading) else {}
        item = ComparisonItem.model_validate({"set": arrival.side, **arrival.fields, **scores})
        prints.append(arrival.likeness)
        pictures = sources.thumbnails({PictureId(index): reading})
        files = sources.originals({_saved_as(item): reading})
        yield collector.add(item, pictures, files)
    for side in "xy":
        own = [item.excluded for item in collector.items if item.set == side]
        # Refusals are a finding, and the other side's pictures were paid for, so that result stands.
        if "refused" not in own:
            _need_two(side.upper(), own.count(None))


def saved(result: ComparisonResult, folder: Path, wanted: Iterable[PictureId]) -> Thumbnails:
    items = {picture: result.items[picture.index] for picture in wanted}
    return sources.saved_thumbnails(
        {picture: folder / _saved_as(item) for picture, item in items.items() if item.seed is not None}
    )
