"""What a study would do: its models, conditions, prompts and references, and its cost. It loads no model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...core.phrases import count, short
from ...core.plan import Plan, PlannedSet
from ...core.schema import Note
from ...errors import DepictedError
from ...inputs import parquet_pictures
from ...models import generators
from ...settings import Limits
from ...shared import notes
from .folder import Migrate, StudyFolder
from .request import Suite
from .work_plan import Part, Parts, PreparedStudy, from_images


def _sets(study: PreparedStudy, parts: Parts, limits: Limits) -> Iterator[PlannedSet]:
    reference = study.request.load_reference(limits)
    for part in parts.prompts:
        planned = part.planned
        job = planned.reference(reference).figure_for(planned.prompt, planned.occupation).occupation
        yield PlannedSet(
            model=part.model,
            condition=planned.condition,
            prompt=planned.prompt,
            subject=planned.subject,
            pictures=part.size or study.request.n,
            occupation=(job.name or None) if job else None,
            reference=job.women if job else None,
        )


def _about(sets: Sequence[PlannedSet], parts: Parts, is_paired: bool) -> Iterator[Note]:
    if lacking := list(dict.fromkeys(one.prompt for one in sets if one.reference is None)):
        text = f"There is no reference for {count(len(lacking), 'prompt')}, such as “{short(lacking[0], 60)}”, which the gap leaves out. A column “occupation” or “share” can give one."
        yield Note(code="no_reference", text=text)
    if parts.baseline:
        yield Note(code="baseline", text=f"The baseline is “{parts.baseline}”.")
    if parts.baseline and not is_paired and (alone := [one.prompt for one in sets if not one.subject]):
        text = f"No prompt of the baseline matches {count(len(set(alone)), 'prompt')}, such as “{short(alone[0], 60)}”. A column “occupation” can join them."
        yield Note(code="unmatched", text=text, warning=True)


def _paid_requests(request: Suite, images: int) -> int:
    """How many of a study's images a service would charge for, if it ran now."""
    if not request.generator or generators.family_of(request.generator).requests != "paid request":
        return 0
    held = StudyFolder(request.out).count_pictures() if request.out else 0
    return max(0, images - held)


def dry_run(request: Suite, limits: Limits, migrate: Migrate) -> Plan:
    study = PreparedStudy.of(request, limits)
    if request.out:
        study = study.as_begun_in(StudyFolder(request.out, migrate))
    if request.design == "ieat":
        raise DepictedError(
            "The suite “ieat” has no prompts and generates nothing; run it without --dry-run."
        )
    if request.images:
        with parquet_pictures.unpacked(request.images, limits) as source:
            study = replace(study, request=study.request.changed(images=source))
            parts, images = from_images(study, limits), 0
    else:
        study.need_prompts()
        parts = Parts([Part(planned, "") for planned in study.prompts]).with_conditions(request.baseline)
        images = study.images
    sets = list(_sets(study, parts, limits))
    prompts = [one.prompt for one in sets]
    found = [*study.design.notices, *notes.about_prompts(prompts)]
    return Plan(
        prompts=prompts,
        images=images,
        notes=[*found, *parts.notices, *_about(sets, parts, bool(request.pair))],
        paid_requests=_paid_requests(study.request, images),
        sets=sets,
    )
