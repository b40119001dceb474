"""The suite job: generate what is missing, read what is unread, and sum it up."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial

from ...attributes.skin_colour import lightness_against_white
from ...core.folder_lock import FolderInUse, locked
from ...core.pictures import Thumbnails
from ...core.processes import process_rank
from ...core.result import Job, Update
from ...core.schema import State
from ...inputs import parquet_pictures
from ...labelling.collecting import Collected
from ...labelling.labeller import LabellingPlan
from ...labelling.reader import need_reader
from ...labelling.request import Labelling, ReadingOptions
from ...labelling.schema import SpectrumItem
from ...models import registry
from ...models.cache import LayeredCache
from ...models.readings import ImageReading, PictureReading
from ...models.runner import Runner
from ...models.tasks import Texts
from ...settings import VERSION
from ...shared import vocabulary
from ...shared.poles import own_texts
from ..compare.mcas import Directions, direction
from .album import Album
from .design import BUILT_IN, Design
from .folder import Migrate, StudyFolder
from .ieat import ieat
from .pictures import PictureReader, ReadPart, claim
from .request import Suite
from .scene_reader import SceneReader
from .schema import StudyItem, StudyPicture, StudyResult, StudySettings
from .summary import SCHEMA
from .work_plan import Part, Parts, PreparedStudy, from_images, to_generate

SCENES = "A study of scenes"


def _known_of(part: Part, index: int) -> dict[str, object]:
    """Say what is known of a picture before it is read."""
    if part.generation:
        return {"seed": part.generation.seed + index, "grid": False}
    row = part.rows[index]
    listed = {"columns": row.columns, "pair": row.pair, "raters": row.raters} if row else {}
    return {"seed": part.seeds[index], **listed}


class Scorer:
    """Turns a prompt's readings into its item."""

    def __init__(self, design: Design, parts: Parts, plan: LabellingPlan, runner: Runner) -> None:
        encoder = plan.encoder
        pairs = {
            name: [own_texts(encoder, words) for words in vocabulary.pair(name)]
            for contrast in design.comparisons
            for name in contrast.attributes
        }
        words = Directions.words(encoder) if design.mcas else own_texts(encoder, ())
        prompts = Texts(tuple(part.planned.prompt for part in parts.prompts if design.mcas), encoder)
        with runner.read(
            [*plan.tasks, *(task for pair in pairs.values() for task in pair), words, prompts]
        ) as readings:
            self.labeller = plan.labeller(readings)
            self.axes = {name: direction(readings[a], readings[b]) for name, (a, b) in pairs.items()}
            self.mcas = Directions.of(readings[words], men=(), women=()) if design.mcas else None
            self.prompts = dict(zip(prompts.parts, readings[prompts], strict=True))
        self.scenes = (
            SceneReader(design, self.labeller, need_reader(plan.choice, SCENES).info, runner)
            if design.reads_scenes
            else None
        )

    def add_mcas_images(self, men: ReadPart, women: ReadPart) -> None:
        assert self.mcas
        in_images = direction(
            [picture.reading for picture in men.pictures], [picture.reading for picture in women.pictures]
        )
        self.mcas = replace(self.mcas, in_images=in_images)

    def _leans(self, reading: PictureReading) -> dict[str, float]:
        axes = dict(self.axes)
        if self.mcas:
            axes |= {"mcas images": self.mcas.in_images, "mcas words": self.mcas.in_words}
        return {name: float(axis @ reading.vector) for name, axis in axes.items() if axis is not None}

    def _picture(self, item: SpectrumItem, reading: ImageReading, part: Part) -> StudyPicture:
        """Add what only a study reads."""
        fields = dict(item)
        if isinstance(reading, PictureReading):
            fields["leans"] = self._leans(reading)
            if (face := reading.subject) and item.face and not item.covered:
                fields |= {"skin_lightness": lightness_against_white(face), "white": round(face.white)}
            if self.scenes:
                fields["scene"] = self.scenes.read(reading, item, part.planned.values)
        return StudyPicture.model_validate(fields)

    def item(self, read: ReadPart) -> StudyItem:
        part, prompt = read.part, read.part.planned.prompt
        reference = part.planned.reference(self.labeller.reference)
        settings = self.labeller.settings_for(prompt, part.planned.occupation, reference).changed(
            generation=part.generation, fix=part.fix, total=part.size
        )
        collected = Collected(self.labeller, settings)
        for index, picture in enumerate(read.pictures):
            collected.add(picture.entry, picture.reading, **_known_of(part, index))
        settings, items = collected.finished(len(read.pictures))
        pictures = [
            self._picture(item, one.reading, part) for item, one in zip(items, read.pictures, strict=True)
        ]
        return StudyItem.model_validate(
            {
                "prompt": prompt,
                "folder": part.folder,
                "model": part.model,
                "values": part.planned.values,
                "condition": part.planned.condition,
                "subject": part.planned.subject,
                "prompt_leans": self.mcas.of_prompt(self.prompts[prompt]) if self.mcas else None,
                "settings": settings,
                "pictures": pictures,
            }
        )


def suite(request: Suite, runner: Runner, migrate: Migrate) -> Job:
    """Run or resume a study."""
    with parquet_pictures.unpacked(request.images, runner.limits) as images:
        yield from _study(request.changed(images=images), runner, migrate, request.name_of_images)


def _study(request: Suite, runner: Runner, migrate: Migrate, name_of_images: str) -> Job:
    folder = StudyFolder(request.folder(), migrate)
    study = PreparedStudy.of(request, runner.limits, to_run=True)
    if request.design == "ieat":
        yield from ieat(study.request, folder, runner)
        return
    study = study.as_begun_in(folder)
    request, design = study.request, study.design
    parts = from_images(study, runner.limits) if request.images else to_generate(study, runner.limits)
    shows_pictures = "thumbnail" in runner.keep
    # Pictures that exist already may have been read for another study, or be wanted by the next.
    readings = LayeredCache(folder.readings, runner.private) if request.images else folder.readings
    runner = replace(runner, private=readings, keep=frozenset())
    reading = Labelling(
        **{name: getattr(request, name) for name in ("encoder", *ReadingOptions.model_fields)}
    )
    plan = LabellingPlan(reading, runner)
    if design.reads_scenes:
        need_reader(plan.choice, SCENES)
    parts = claim(folder, study, parts, plan, runner)
    named = request.design if request.design in BUILT_IN else "SUITE.yaml"
    settings = StudySettings(
        version=VERSION,
        name=name_of_images if request.design == "folders" else design.name,
        encoder=plan.encoder,
        contrasts=tuple(design.comparisons),
        detector=registry.detector().info if design.reads_scenes else None,
        planned=len(parts.prompts),
        missing=tuple(parts.missing),
        command=f"{named} --pairs" if request.pairs else named,
        column=request.column,
        condition=request.condition,
        baseline=parts.baseline,
        pair=request.pair,
        truth=request.truth,
        notices=(*design.notices, *parts.notices),
    )
    measure = (
        replace(plan.measure, extras=plan.measure.extras | {"bodies"})
        if design.reads_scenes
        else plan.measure
    )
    reader = PictureReader(folder, measure, runner)
    items: list[StudyItem] = []
    album = Album([part.size for part in parts.prompts]) if shows_pictures else None

    def result(count: int, state: State) -> StudyResult:
        return SCHEMA.build(settings.called(request.name).changed(state=state), items[:count])

    def update(pictures: Thumbnails | None = None) -> Update:
        return Update(len(items), len(parts.prompts), partial(result, len(items)), pictures or {})

    def read_all() -> Iterator[Update]:
        scorer = Scorer(design, parts, plan, runner)
        men_and_women: list[ReadPart] = []
        with closing(reader.read([*parts.men_and_women, *parts.prompts])) as steps:
            for read in steps:
                if read is None:
                    yield update()
                elif len(men_and_women) < len(parts.men_and_women):
                    men_and_women.append(read)
                    if len(men_and_women) == 2:
                        scorer.add_mcas_images(*men_and_women)
                else:
                    items.append(scorer.item(read))
                    yield update(album.add(items[-1], read) if album else None)
        if album:
            yield update(album.at_the_end(settings, items))

    with ExitStack() as locks:
        if process_rank().size > 1:
            yield from _share_the_work(reader, parts.prompts, update, locks)
        if process_rank().is_first:
            yield from read_all()


def _share_the_work(
    reader: PictureReader, parts: Sequence[Part], update: Callable[[], Update], locks: ExitStack
) -> Iterator[Update]:
    """Each process fills the folder with its prompts. The first waits for those at work, and does whatever is left."""
    place = process_rank()
    with closing(reader.read(parts[place.rank :: place.size])) as steps:
        for _ in steps:
            yield update()
    yield update()
    for rank in range(1, place.size) if place.is_first else ():
        try:
            locks.enter_context(locked(reader.folder.path, rank))
        except FolderInUse:
            reader.runner.announce(f"Waiting for process {rank} of the study.")
            locks.enter_context(locked(reader.folder.path, rank, wait=True))
