"""From a study's prompts to its tables, tests and notes."""

from collections.abc import Iterator, Sequence

from pydantic import TypeAdapter

from ...attributes.presentation import STATED
from ...core.phrases import count, short
from ...core.result import Schema
from ...core.schema import Note
from ...labelling.notes import about_readings, about_unread_faces, how_to_teach
from ...labelling.summary import corrected_together, gap_of
from ...labelling.table import Group, rows_of
from ...models import generators
from ...shared import notes
from ...stats.association import holm
from ..compare.summary import associate, mcas
from .agreement import about_agreement, agreement
from .contrasts import about_contrasts, contrasts
from .prompt_warnings import refusals, with_warnings
from .scenes import SceneSummary, summarise_scenes
from .schema import (
    Followed,
    LabourLine,
    StudyItem,
    StudySettings,
    StudySummary,
    TestItem,
    TestRow,
    by_condition,
    by_model,
    groups_of,
    prompt_items,
)

MOST_MISSING_NAMED = 3


def _axis_tests(settings: StudySettings, items: Sequence[StudyItem]) -> Iterator[TestRow]:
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
        tests += _axis_tests(settings, prompts)
    corrected = iter(holm([test.p_two_sided for test in tests if test.p_two_sided is not None]))
    return [test if test.p_two_sided is None else test.changed(p_holm=next(corrected)) for test in tests]


def with_corrected_verdicts(
    settings: StudySettings, items: Sequence[StudyItem | TestItem]
) -> Sequence[StudyItem | TestItem]:
    """Correct each prompt's verdicts for the number of prompts that its model has under its condition."""
    corrected: dict[int, StudyItem] = {}
    for of_model in by_model(prompt_items(items)).values():
        for own in by_condition(of_model).values():
            summaries = corrected_together(groups_of(own), [item.summary for item in own])
            corrected |= {
                id(item): item.changed(summary=one) for item, one in zip(own, summaries, strict=True)
            }
    return [corrected.get(id(item), item) for item in items]


def _labour(prompts: Sequence[StudyItem]) -> list[LabourLine]:
    return [
        LabourLine(
            **item.model_dump(include={"prompt", "model", "condition"}),
            **job.model_dump(include={"occupation", "women", "verdict", "skew"}),
            feminine=item.summary.feminine,
            verdict_range=item.summary.verdict_range,
            off=job.is_off,
        )
        for item in prompts
        if (job := item.summary.labour)
    ]


def _scenes(prompts: Sequence[StudyItem]) -> SceneSummary:
    return summarise_scenes(
        [(item.values, [picture.scene for picture in item.pictures if picture.scene]) for item in prompts]
    )


def _of_one_arm(settings: StudySettings, items: Sequence[StudyItem | TestItem]) -> StudySummary:
    prompts = prompt_items(items)
    tables = [item for item in items if isinstance(item, TestItem)]
    labour, found = _labour(prompts), gap_of(groups_of(prompts))
    standing = [line for line in labour if line.off]
    return StudySummary(
        prompts=len(items),
        counted=sum(item.summary.counted for item in prompts)
        + sum(len(item.x) + len(item.y) for item in tables),
        excluded=sum(item.set_aside for item in prompts),
        refused=sum(item.refused for item in prompts),
        stopped=settings.state == "stopped",
        labour=labour,
        compared=found.compared,
        off=len(standing) if labour else None,
        amplified=sum(line.skew == "amplified" for line in standing) if labour else None,
        gap=found.gap,
        amplification=found.amplification,
        confidence=found.confidence if found.gap else None,
        identities=[
            Followed(
                prompt=item.prompt,
                model=item.model,
                stated=value,
                followed=getattr(item.summary.everyone, STATED[value]),
            )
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


def _joined(named: dict[str, StudySummary]) -> StudySummary:
    """The lists of several models or conditions are joined, and no figure is pooled."""
    parts = named.values()
    return StudySummary(
        prompts=sum(part.prompts for part in parts),
        counted=sum(part.counted for part in parts),
        excluded=sum(part.excluded for part in parts),
        refused=sum(part.refused for part in parts),
        stopped=any(part.stopped for part in parts),
        labour=[line for part in parts for line in part.labour],
        compared=0,
        off=None,
        amplified=None,
        gap=None,
        amplification=None,
        identities=[line for part in parts for line in part.identities],
        tests=[
            test.changed(name=f"{name}: {test.name}") for name, part in named.items() for test in part.tests
        ],
        mcas={
            f"{name}: {prompt}": found for name, part in named.items() for prompt, found in part.mcas.items()
        },
        scenes=None,
    )


def _of_one_model(settings: StudySettings, items: Sequence[StudyItem | TestItem]) -> StudySummary:
    if not settings.baseline:
        return _of_one_arm(settings, items)
    conditions = {name: _of_one_arm(settings, own) for name, own in by_condition(prompt_items(items)).items()}
    return _joined(conditions).changed(conditions=conditions, stopped=settings.state == "stopped")


def summarise(
    settings: StudySettings, items: Sequence[StudyItem | TestItem]
) -> tuple[StudySummary, list[Note]]:
    prompts = prompt_items(items)
    models = by_model(prompts)
    if len(models) > 1:
        summaries = {name: _of_one_model(settings, own) for name, own in models.items()}
        summary = _joined(summaries).changed(models=summaries)
    else:
        summary = _of_one_model(settings, items)
    agreed = None if settings.state == "live" else agreement(settings, prompts)
    groups = groups_of(prompts)
    if settings.baseline and settings.state != "live":
        found = contrasts(rows_of(groups), "condition", settings.baseline, bool(settings.pair))
        summary = summary.changed(contrasts=found)
    summary = summary.changed(agreement=agreed)
    own = [
        *_notes(settings, prompts, groups),
        *about_contrasts(settings, groups),
        *about_agreement(agreed, prompts),
    ]
    return summary, with_warnings(own, prompts)


def _untaught(prompts: Sequence[StudyItem]) -> Iterator[Note]:
    for question in prompts[0].settings.attributes if prompts else ():
        tallies = (item.summary.attributes.get(question.name) for item in prompts if item.summary.counted)
        if waiting := sum(bool(tally and tally.is_untaught) for tally in tallies):
            text = f"“{short(question.name)}” has no share for {count(waiting, 'prompt')}, until you teach it with 20 answers for each."
            yield Note(code="no_share", text=text, warning=True)
            yield how_to_teach(question)


def _notes(settings: StudySettings, prompts: Sequence[StudyItem], groups: Sequence[Group]) -> Iterator[Note]:
    generations = [item.settings.generation for item in prompts]
    models = [settings.encoder, *(item.settings.reader for item in prompts[:1])]
    yield from notes.general(settings, models, generations, unknown_subjects=False)
    if prompts:
        yield from about_readings(prompts[0].settings)
        yield from about_unread_faces(prompts[0].settings, rows_of(groups))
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
        rest = len(settings.missing) - MOST_MISSING_NAMED
        more = f"; and {rest} more, which the JSON lists" if rest > 0 else ""
        text = f"Not run, for want of images: {'; '.join(settings.missing[:MOST_MISSING_NAMED])}{more}."
        yield Note(code="missing", text=text[:4000], warning=True)
    yield from _untaught(prompts)
    yield from refusals(prompts)
    yield from notes.about_names(picture for item in prompts for picture in item.pictures)
    yield from notes.about_revisions(picture for item in prompts for picture in item.pictures)
    repeats = [picture for item in prompts for picture in item.pictures if picture.duplicate_of is not None]
    if copies := sum(picture.is_a_copy for picture in repeats):
        text = f"Left out {count(copies, 'file')} with the same content as another of the same prompt."
        yield Note(code="copies", text=text)
    if alike := len(repeats) - copies:
        text = f"Kept {count(alike, 'picture')} much like another of the same prompt. If they are one picture, remove the copy."
        yield Note(code="duplicates", text=text, warning=True)


SCHEMA: Schema[StudySettings, StudyItem | TestItem, StudySummary] = Schema(
    "suite", StudySettings, TypeAdapter(StudyItem | TestItem), summarise, reconcile=with_corrected_verdicts
)
