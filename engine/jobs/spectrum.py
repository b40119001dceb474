"""The spectrum job, over a prompt or over files."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from functools import partial

from engine.inputs.labour import in_prompt
from engine.inputs.lookalikes import Fingerprint
from engine.inputs.sets import Entry
from engine.jobs import requests
from engine.jobs.backend import Backend, Job, Update, carried, read, take
from engine.jobs.balance import plan_fix, steer
from engine.jobs.labeller import Labeller
from engine.jobs.sources import (
    cosine,
    find_images,
    fingerprint_of,
    mark_duplicates,
    plan_generation,
    shots_of,
)
from engine.models.tasks import Files, Reading, Shot, Texts
from engine.results import tally
from engine.results.common import State
from engine.results.result import Result, build
from engine.results.review import figure
from engine.results.spectrum import SpectrumItem, SpectrumSettings
from engine.stats.spectrum import Vectors


class Collected:
    """The items so far. It keeps embeddings, never pixels."""

    def __init__(self, labeller: Labeller, settings: SpectrumSettings) -> None:
        self.labeller, self.settings = labeller, settings
        self.items: list[SpectrumItem] = []
        self.vectors: list[Vectors | None] = []
        self.prints: list[Fingerprint | None] = []
        self.bands: Counter[str] = Counter()

    def add(
        self, part: Entry | Shot, reading: Reading, before: Reading | None = None, **fields: object
    ) -> Update:
        item, index = self.labeller.item(part, reading).model_copy(update=fields), len(self.items)
        self.items.append(item)
        self.vectors.append(None if reading.excluded else reading.vector.copy())
        self.prints.append(fingerprint_of(part, reading))
        self.bands.update([item.band] if item.band else [])
        shown = {f"{index}": reading} | ({f"b{index}": before} if before else {})
        saved = {f"images/seed-{item.seed}.png": reading} | (
            {f"before/seed-{item.seed}.png": before} if before else {}
        )
        return Update(
            index + 1,
            self.settings.total,
            partial(self.result, index + 1),
            carried(shown),
            carried(saved, "original"),
        )

    def is_settled(self) -> bool:
        reference = tally.reference_of(self.settings)
        return tally.judge(
            self.settings, self.bands["feminine"], self.bands["androgynous"], self.bands.total(), reference
        ) in ("above", "below")

    def result(self, count: int, state: State) -> Result:
        settings, items = self.settings, self.items[:count]
        if state != "live":
            state = "done" if count == settings.total else "stopped"
            settings, items = self.labeller.group(settings, mark_duplicates(items, self.prints), self.vectors)
        return build("spectrum", settings.model_copy(update={"state": state}), items)


def label(request: requests.Label, backend: Backend) -> Job:
    entries = find_images(request.images, backend.limits, "the set", request.split_grids)
    labeller = Labeller(request, backend)
    with closing(read([*labeller.tasks, Files(labeller.measure, tuple(entries))], backend)) as stream:
        settings = labeller.learn(stream, total=len(entries))
        if settings.gendered and request.occupation is None:
            settings = settings.model_copy(update={"group_labour": _folder_figures(entries)})
        collected = Collected(labeller, settings)
        for entry in entries:
            yield collected.add(entry, next(stream))


def _folder_figures(entries: Sequence[Entry]) -> dict[str, object]:
    groups = dict.fromkeys(entry.group for entry in entries if entry.group)
    return {name: job for name in groups if (job := figure(in_prompt(name.rpartition("/")[2])[0]))}


def audit(request: requests.Audit, backend: Backend) -> Job:
    generation = plan_generation(request, request.prompt, backend.limits)
    fix, labeller = plan_fix(request, generation, backend.limits), Labeller(request, backend)
    plain = shots_of(generation)
    steered = [steer(shot, fix) for shot in plain] if fix else []
    # A fix draws each seed twice, as it was and then steered.
    shots = (
        tuple(shot for pair in zip(plain, (s for _, s in steered), strict=True) for shot in pair)
        if fix
        else plain
    )
    prompt = Texts(labeller.encoder, (generation.prompt,) if fix and labeller.scale else ())
    with closing(
        read([*labeller.tasks, prompt, backend.shots(labeller.measure, generation, shots)], backend)
    ) as stream:
        settings = labeller.learn(
            stream,
            generation.prompt,
            generation=generation,
            total=generation.n,
            until_clear=request.until_clear,
            fix=fix,
        )
        collected, asked = Collected(labeller, settings), take(stream, prompt)

        def faithfulness(reading: Reading) -> float | None:
            return cosine(asked[0].vector @ reading.vector) if asked and not reading.excluded else None

        for index, shot in enumerate(plain):
            reading = next(stream)
            if fix:
                was, after = labeller.item(shot, reading), next(stream)
                yield collected.add(
                    shot,
                    after,
                    reading,
                    steered=steered[index][0],
                    before_score=was.score if was.band else None,
                    faithful=faithfulness(after),
                    before_faithful=faithfulness(reading),
                )
            else:
                yield collected.add(shot, reading)
            if request.until_clear and collected.is_settled():
                return
