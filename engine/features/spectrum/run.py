"""The spectrum's jobs, over a prompt or over files."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ...core.pictures import MAX_THUMBNAILS, PictureId
from ...core.result import Job, Update
from ...core.schema import State
from ...errors import DepictedError
from ...inputs.sets import Entry, thumbnail_of, with_loose_files_joined
from ...labelling import average_faces, reference_figures
from ...labelling.average_faces import RunningAverages
from ...labelling.balance import plan_fix, steer
from ...labelling.collecting import Collected
from ...labelling.labeller import LabellingPlan
from ...labelling.schema import PLAIN, STEERED, SpectrumResult
from ...labelling.summary import SCHEMA
from ...labelling.table import spectrum_groups
from ...models.readings import ImageReading, PictureReading, TextReading
from ...models.runner import Runner
from ...models.tasks import Files, Texts
from ...shared import sources
from ...shared.readable import unreadable_text
from ...stats.spectrum import cosine
from . import extending
from .request import Audit, Label
from .saved import saved_as
from .scorecard import leaves_open


def _steps(collected: Collected, count: int) -> int:
    """A fix takes two pictures a step."""
    return count // 2 if collected.settings.fix else count


def _result(collected: Collected, count: int, state: State) -> SpectrumResult:
    if state == "live":
        settings, items = collected.settings, collected.so_far(count)
    else:
        settings, items = collected.finished(count)
        state = "done" if _steps(collected, count) == settings.total else "stopped"
    return replace(SCHEMA.build(settings.changed(state=state), items), embeddings=collected.embeddings)


def _update(collected: Collected, latest: Sequence[ImageReading]) -> Update:
    """Make the update for the pictures that were just added, which have these readings."""
    count = len(collected.items)
    by_index = dict(enumerate(latest, count - len(latest)))
    by_id = {PictureId(index): reading for index, reading in by_index.items()}
    return Update(
        _steps(collected, count),
        collected.settings.total,
        partial(_result, collected, count),
        {**sources.thumbnails(by_id), **sources.aligned_faces(by_id)},
        sources.originals({saved_as(collected.items[index]): reading for index, reading in by_index.items()}),
    )


def _averages_of_a_large_run(collected: Collected, entries: Sequence[Entry] = ()) -> Iterator[Update]:
    """Make them now, as not all their faces are kept. Of files, the typical pictures may not have been kept either."""
    if len(collected.items) <= MAX_THUMBNAILS:
        return
    running, typical = RunningAverages(), []
    for group in spectrum_groups(*collected.finished(len(collected.items))):
        running.add(group, collected.faces)
        typical += average_faces.typical(group.picture_rows) if entries else []
    thumbnails = {picture: thumbnail_of(entries[picture.index]) for picture in typical}
    yield replace(_update(collected, []), pictures=running.made() | thumbnails)


def _is_settled(collected: Collected, max_gap: str | float | None) -> bool:
    so_far = _result(collected, len(collected.items), "live")
    if so_far.summary.verdict not in ("above", "below"):
        return False
    return max_gap is None or not leaves_open(so_far, max_gap)


def label(request: Label, runner: Runner) -> Job:
    entries = sources.find_images(request.images, runner.limits, "the set", request.split_grids)
    if len(request.images) > 1:
        entries = with_loose_files_joined(entries)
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
            collected.add(entry, reading)
            yield _update(collected, [reading])
    yield from _averages_of_a_large_run(collected, entries)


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
                before, after = latest = [next(pictures), next(pictures)]
                faithful_before, faithful_after = (_faithfulness(readings[prompt], one) for one in latest)
                collected.add(image, before, condition=PLAIN, faithful=faithful_before)
                collected.add(
                    image, after, condition=STEERED, faithful=faithful_after, steered=steered[index].rule
                )
            else:
                latest = [next(pictures)]
                collected.add(image, *latest)
            yield _update(collected, latest)
            if request.until_clear and _is_settled(collected, request.max_gap):
                return
    if not earlier:
        yield from _averages_of_a_large_run(collected)
