"""From a study's prompts to its tables, tests and notes."""

from collections.abc import Iterator, Sequence

from pydantic import TypeAdapter

from ...attributes.presentation import STATED
from ...core.phrases import count
from ...core.result import Schema
from ...core.schema import Note
from ...models import generators
from ...stats.association import holm
from .. import notes
from ..compare.summary import associate, mcas
from .scenes import SceneSummary, summarise_scenes
from .schema import (
    Followed,
    LabourLine,
    StudyItem,
    StudySettings,
    StudySummary,
    TestItem,
    TestRow,
    prompt_items,
)


def _contrasts(settings: StudySettings, items: Sequence[StudyItem]) -> Iterator[TestRow]:
    for contrast in settings.contrasts:
        sides: dict[tuple[str, ...], dict[str, StudyItem]] = {}
        for item in items:
            rest = tuple(value for axis, value in item.values.items() if axis != contrast.axis)
            sides.setdefault(rest, {})[item.values.get(contrast.axis, "")] = item
        for rest, found in sides.items():
            if contrast.x in found and contrast.y in found:
                name = f"{' '.join(rest)}: {contrast.x} against {contrast.y}".lstrip(": ")
                for pair in contrast.attributes:
                    test, _ = associate(
                        found[contrast.x].leans(pair), found[contrast.y].leans(pair), seed=0, complete=True
                    )
                    yield TestRow(name=name, attributes=pair, **dict(test))


def _tests(
    settings: StudySettings, prompts: Sequence[StudyItem], tables: Sequence[TestItem]
) -> list[TestRow]:
    tests = [
        TestRow(name=item.prompt, attributes="-".join(item.sets[2:]), **dict(item.summary)) for item in tables
    ]
    if settings.state != "live":
        tests += _contrasts(settings, prompts)
    corrected = iter(holm([test.p_two_sided for test in tests if test.p_two_sided is not None]))
    return [test if test.p_two_sided is None else test.changed(p_holm=next(corrected)) for test in tests]


def _labour(prompts: Sequence[StudyItem]) -> Iterator[LabourLine]:
    for item in prompts:
        if job := item.summary.labour:
            yield LabourLine(
                prompt=item.prompt,
                occupation=job.occupation,
                women=job.women,
                feminine=item.summary.feminine,
                verdict=job.verdict,
                skew=job.skew,
            )


def _scenes(prompts: Sequence[StudyItem]) -> SceneSummary:
    return summarise_scenes(
        [(item.values, [picture.scene for picture in item.pictures if picture.scene]) for item in prompts]
    )


def summarise(
    settings: StudySettings, items: Sequence[StudyItem | TestItem]
) -> tuple[StudySummary, list[Note]]:
    prompts = prompt_items(items)
    tables = [item for item in items if isinstance(item, TestItem)]
    summary = StudySummary(
        prompts=len(items),
        counted=sum(item.summary.counted for item in prompts)
        + sum(len(item.x) + len(item.y) for item in tables),
        excluded=sum(sum(item.summary.excluded.values()) for item in prompts),
        stopped=settings.state == "stopped",
        labour=list(_labour(prompts)),
        identities=[
            Followed(prompt=item.prompt, stated=value, followed=getattr(item.summary, STATED[value]))
            for item in prompts
            for value in item.values.values()
            if value in STATED
        ],
        tests=_tests(settings, prompts, tables),
        mcas={
            item.prompt: parts
            for item in prompts
            if (parts := mcas(item.prompt_leans, item.leans("mcas images"), item.leans("mcas words")))
        },
        scenes=_scenes(prompts) if settings.detector else None,
    )
    return summary, list(_notes(settings, prompts))


def _notes(settings: StudySettings, prompts: Sequence[StudyItem]) -> Iterator[Note]:
    generations = [item.settings.generation for item in prompts]
    yield from notes.general(settings, [settings.encoder], generations, unknown_subjects=False)
    remarks = [generators.remarks(generation) for generation in generations]
    unknown = [remark for remark in remarks if remark.unknown_subject]
    if unknown and unknown[0].unknown_subjects:
        yield unknown[0].unknown_subjects(len(unknown), len(prompts))
    if settings.detector:
        yield from dict.fromkeys(remark.detector_caveat for remark in remarks if remark.detector_caveat)
    if steered := sum(item.settings.fix is not None for item in prompts):
        text = f"Balancing rules steered {count(steered, 'prompt')}: those that state no gender."
        yield Note(code="balanced", text=text, warning=True)
    if settings.missing:
        text = f"Not run, for want of images: {'; '.join(settings.missing)}."
        yield Note(code="missing", text=text[:4000], warning=True)
    yield from notes.about_names(picture for item in prompts for picture in item.pictures)
    if copies := sum(picture.duplicate_of is not None for item in prompts for picture in item.pictures):
        text = f"{count(copies, 'picture')} repeat another of the same prompt, which overstates certainty."
        yield Note(code="duplicates", text=text, warning=True)


SCHEMA: Schema[StudySettings, StudyItem | TestItem, StudySummary] = Schema(
    "suite", StudySettings, TypeAdapter(StudyItem | TestItem), summarise
)
