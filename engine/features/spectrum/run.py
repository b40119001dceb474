"""The spectrum's jobs, over a prompt or over files."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...core.pictures import PictureId
from ...core.result import Job, Update
from ...core.schema import State
from ...errors import DepictedError
from ...labelling import reference_figures, verdicts
from ...labelling.balance import plan_fix, steer
from ...labelling.labeller import Labeller, LabellingPlan, embeddings_of
from ...labelling.schema import SpectrumItem, SpectrumResult, SpectrumSettings
from ...labelling.summary import SCHEMA
from ...models.readings import ImageReading, PictureReading, TextReading
from ...models.runner import Runner
from ...models.tasks import Files, Texts
from ...shared import copies, sources
from ...shared.readable import unreadable_text
from ...stats.spectrum import cosine
from . import extending
from .request import Audit, Label
from .scorecard import leaves_open
from .sharing import saved_as


class Collected:
    """The items so far. It keeps embeddings, never pixels."""

    def __init__(
        self, labeller: Labeller, settings: SpectrumSettings, earlier: SpectrumResult | None = None
    ) -> None:
        self.labeller, self.settings = labeller, settings
        self.items: list[SpectrumItem] = list(earlier.items) if earlier else []
        self.embeddings = dict(earlier.embeddings) if earlier else {}
        self.prints: list[copies.Likeness | None] = [None] * len(self.items)
        self.bands = Counter(item.band for item in self.items if item.band)

    def add(
        self,
        source: sources.Source,
        reading: ImageReading,
        before: ImageReading | None = None,
        **fields: object,
    ) -> Update:
        item, index = self.labeller.item(source, reading).changed(**fields), len(self.items)
        self.items.append(item)
        if embeddings := embeddings_of(reading):
            self.embeddings[index] = embeddings
        self.prints.append(copies.likeness_of(source, reading))
        if item.band:
            self.bands[item.band] += 1
        shown = {PictureId(index): reading}
        if before:
            shown[PictureId(index, before=True)] = before
        files = sources.originals({saved_as(picture, item.seed): found for picture, found in shown.items()})
        return Update(
            index + 1, self.settings.total, partial(self.result, index + 1), sources.thumbnails(shown), files
        )

    def is_settled(self, max_gap: str | float | None) -> bool:
        counts = self.bands["feminine"], self.bands["androgynous"], self.bands.total()
        verdict = verdicts.judge(self.settings, *counts, verdicts.reference_of(self.settings))
        if verdict not in ("above", "below"):
            return False
        if self.settings.gendered and max_gap is None:
            return True
        # A user's own poles must give that verdict in other words too, and a limit must be settled as well.
        so_far = self.result(len(self.items), "live")
        return bool(so_far.summary.verdict) and (max_gap is None or not leaves_open(so_far, max_gap))

    def result(self, count: int, state: State) -> SpectrumResult:
        settings, items = self.settings, self.items[:count]
        if not settings.generation:
            items = copies.counted_once(items, lambda item: item.group)
        if state != "live":
            state = "done" if count == settings.total else "stopped"
            vectors = [self.embeddings.get(at) for at in range(count)]
            settings, items = self.labeller.group(
                settings, copies.mark_lookalikes(items, self.prints), vectors
            )
        return replace(SCHEMA.build(settings.changed(state=state), items), embeddings=self.embeddings)


def label(request: Label, runner: Runner) -> Job:
    entries = sources.find_images(request.images, runner.limits, "the set", request.split_grids)
    plan = LabellingPlan(request, runner)
    files = Files(tuple(entries), plan.measure)
    with runner.read([*plan.tasks, files]) as readings:
        labeller = plan.labeller(readings)
        folders = [entry.group for entry in entries if entry.group and labeller.finds_occupation]
        settings = reference_figures.for_folders(labeller.settings, labeller.reference, folders).changed(
            total=len(entries), split_grids=request.split_grids
        )
        collected = Collected(labeller, settings)
        for entry, reading in zip(entries, readings.stream(files), strict=True):
            yield collected.add(entry, reading)


def _faithfulness(prompt: Sequence[TextReading], reading: ImageReading) -> float | None:
    return (
        cosine(prompt[0].vector @ reading.vector) if prompt and isinstance(reading, PictureReading) else None
    )


def audit(request: Audit, runner: Runner) -> Job:
    earlier = extending.earlier_audit(request)
    seed = extending.next_seed(earlier) if earlier else request.seed
    generation = sources.plan_generation(request, request.prompt, request.n, seed, runner.limits)
    fix = plan_fix(request, generation, runner.limits)
    plan = LabellingPlan(request, runner)
    if request.max_gap is not None and generation.provider and not plan.has_a_figure_for(generation.prompt):
        raise DepictedError(
            "There is no reference to hold --max-gap to, so no picture was bought; name an occupation, or give --reference."
        )
    plain = sources.image_requests(generation)
    steered = [steer(image, fix) for image in plain] if fix else []
    # A fix draws each seed twice, as it was and then steered.
    paired = [
        image for before, after in zip(plain, steered, strict=False) for image in (before, after.request)
    ]
    drawing = runner.drawing(paired or plain, plan.measure, generation)
    reads_the_prompt = fix and plan.scale and not unreadable_text(plan.encoder, [generation.prompt])
    prompt = Texts((generation.prompt,) if reads_the_prompt else (), plan.encoder)
    with runner.read([*plan.tasks, prompt, drawing]) as readings:
        labeller = plan.labeller(readings)
        settings = labeller.settings_for(generation.prompt).changed(
            generation=generation, total=generation.n, until_clear=request.until_clear, fix=fix
        )
        if earlier:
            settings = extending.joined(request, earlier, settings)
        collected, pictures = Collected(labeller, settings, earlier), readings.stream(drawing)
        for index, image in enumerate(plain):
            if fix:
                before, after = next(pictures), next(pictures)
                unsteered = labeller.item(image, before)
                yield collected.add(
                    image,
                    after,
                    before,
                    steered=steered[index].rule,
                    before_score=unsteered.score if unsteered.band else None,
                    before_unclear=unsteered.score if unsteered.unclear and not unsteered.blank else None,
                    before_attributes=unsteered.attributes,
                    before_leads=unsteered.leads,
                    before_digest=unsteered.digest,
                    faithful=_faithfulness(readings[prompt], after),
                    before_faithful=_faithfulness(readings[prompt], before),
                )
            else:
                yield collected.add(image, next(pictures))
            if request.until_clear and collected.is_settled(request.max_gap):
                return
