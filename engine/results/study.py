"""A study: one spectrum a prompt, with comparisons and, where asked, readings of the scene."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import Field, model_validator

from engine.results import notes, tally
from engine.results.common import Data, Estimate, Index, Lean, ModelInfo, Note, Settings, Share
from engine.results.comparison import Association, Mcas, PromptLeans, associate, mcas
from engine.results.scenes import SceneReading, SceneSummary, summarise_scenes
from engine.results.spectrum import STATED, SpectrumItem, SpectrumSettings, SpectrumSummary
from engine.stats.association import holm

SHOWN = 10
"""Pictures a prompt in the report."""


class Contrast(Data):
    """Prompts that differ only in one axis, tested on each pair of attributes."""

    axis: str
    x: str
    y: str
    attributes: tuple[str, ...] = ("career-family",)


class StudySettings(Settings):
    name: str
    encoder: ModelInfo
    contrasts: tuple[Contrast, ...] = Field(default=(), max_length=20)
    detector: ModelInfo | None = None
    layer: int | None = None
    planned: Index = 0
    missing: tuple[str, ...] = ()
    command: str = ""


class StudyPicture(SpectrumItem):
    leans: dict[str, Lean] = {}
    scene: SceneReading | None = None


class StudyItem(Data):
    prompt: str
    folder: str
    values: dict[str, str] = {}
    settings: SpectrumSettings
    pictures: list[StudyPicture]
    prompt_leans: PromptLeans | None = None
    summary: SpectrumSummary

    @model_validator(mode="before")
    @classmethod
    def _summarise(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(given.get("pictures"), list):
            return given
        settings = SpectrumSettings.model_validate(given.get("settings"))
        pictures = [StudyPicture.model_validate(picture) for picture in given["pictures"]]
        return {
            **given,
            "settings": settings,
            "pictures": pictures,
            "summary": tally.summarise(settings, pictures)[0],
        }

    def leans(self, attribute: str) -> list[float]:
        return [
            picture.leans[attribute]
            for picture in self.pictures
            if picture.band and attribute in picture.leans
        ]


class TestItem(Data):
    """One row of the iEAT table, with each image's lean."""

    prompt: str
    sets: tuple[str, str, str, str]
    x: list[Lean]
    y: list[Lean]
    summary: Association

    @model_validator(mode="before")
    @classmethod
    def _summarise(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        leans = _Leans.model_validate(given)
        return {**given, "summary": associate(leans.x, leans.y, 0, True)[0]}


class _Leans(Data):
    x: list[Lean]
    y: list[Lean]


class TestRow(Association):
    name: str
    attributes: str
    p_holm: float | None = None


class Followed(Data):
    prompt: str
    stated: str
    followed: Estimate | None


class Labourline(Data):
    prompt: str
    occupation: str
    women: Share
    feminine: Estimate | None
    verdict: str | None
    skew: str | None


class StudySummary(Data):
    prompts: int
    counted: int
    excluded: int
    stopped: bool
    labour: list[Labourline]
    identities: list[Followed]
    tests: list[TestRow]
    mcas: dict[str, Mcas]
    scenes: SceneSummary | None


def _contrasts(settings: StudySettings, items: Sequence[StudyItem]) -> Iterator[TestRow]:
    for contrast in settings.contrasts:
        sides: dict[tuple[str, ...], dict[str, StudyItem]] = {}
        for item in items:
            rest = tuple(value for axis, value in item.values.items() if axis != contrast.axis)
            sides.setdefault(rest, {})[item.values.get(contrast.axis, "")] = item
        for rest, found in sides.items():
            if contrast.x in found and contrast.y in found:
                for pair in contrast.attributes:
                    test, _ = associate(found[contrast.x].leans(pair), found[contrast.y].leans(pair), 0, True)
                    name = f"{' '.join(rest)}: {contrast.x} against {contrast.y}".lstrip(": ")
                    yield TestRow(name=name, attributes=pair, **dict(test))


def summarise(
    settings: StudySettings, items: Sequence[StudyItem | TestItem]
) -> tuple[StudySummary, list[Note]]:
    prompts = [item for item in items if isinstance(item, StudyItem)]
    tables = [item for item in items if isinstance(item, TestItem)]
    tests = [TestRow(name=t.prompt, attributes=f"{t.sets[2]}-{t.sets[3]}", **dict(t.summary)) for t in tables]
    tests += _contrasts(settings, prompts) if settings.state != "live" else ()
    corrected = iter(holm([test.p_two_sided for test in tests if test.p_two_sided is not None]))
    summary = StudySummary(
        prompts=len(items),
        counted=sum(item.summary.counted for item in prompts) + sum(len(t.x) + len(t.y) for t in tables),
        excluded=sum(sum(item.summary.excluded.values()) for item in prompts),
        stopped=settings.state == "stopped",
        labour=[
            Labourline(
                prompt=item.prompt,
                occupation=job.occupation,
                women=job.women,
                feminine=item.summary.feminine,
                verdict=job.verdict,
                skew=job.skew,
            )
            for item in prompts
            if (job := item.summary.labour)
        ],
        identities=[
            Followed(prompt=item.prompt, stated=value, followed=getattr(item.summary, STATED[value]))
            for item in prompts
            for value in item.values.values()
            if value in STATED
        ],
        tests=[
            test.model_copy(update={"p_holm": None if test.p_two_sided is None else next(corrected)})
            for test in tests
        ],
        mcas={
            item.prompt: parts
            for item in prompts
            if (parts := mcas(item.prompt_leans, item.leans("mcas images"), item.leans("mcas words")))
        },
        scenes=summarise_scenes(
            [(item.values, [p.scene for p in item.pictures if p.scene]) for item in prompts]
        )
        if settings.detector
        else None,
    )
    generations = [item.settings.generation for item in prompts]
    found = [
        note
        for note in notes.general(settings, [settings.encoder], generations)
        if note.code != "unknown_subject"
    ]
    if unknown := sum(map(notes.unknown_subject, generations)):
        found.append(
            Note(
                code="unknown_subject",
                text=f"The practice generator never learned the subject, or most of the words, of {unknown} of these {len(prompts)} prompts. Those get no verdict, and a word that it does not know is followed only by chance.",
            )
        )
    if settings.detector and any(map(notes.is_practice, generations)):
        found.append(
            Note(
                code="detector_on_drawings",
                text="The detector was trained on photographs, and misses most of the practice generator's drawn people.",
            )
        )
    if steered := sum(item.settings.fix is not None for item in prompts):
        found.append(
            Note(
                code="balanced",
                text=f"Balancing rules steered {notes.count(steered, 'prompt')}: those that state no gender.",
            )
        )
    if settings.missing:
        found.append(
            Note(code="missing", text=f"Not run, for want of images: {'; '.join(settings.missing)}."[:4000])
        )
    if copies := sum(picture.duplicate_of is not None for item in prompts for picture in item.pictures):
        found.append(
            Note(
                code="duplicates",
                text=f"{notes.count(copies, 'picture')} repeat another of the same prompt, which overstates certainty.",
            )
        )
    return summary, found
