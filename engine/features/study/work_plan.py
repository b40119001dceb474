"""A study's prompts, each with where its images are or how to make them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...core.feature import Record
from ...core.schema import Generation, Note
from ...errors import DepictedError
from ...inputs.sets import Entry
from ...labelling.balance import plan_fix
from ...labelling.schema import Fix
from ...references import states_gender, us_labour
from ...settings import Limits
from ...shared import vocabulary
from ...shared.sources import plan_generation
from .conditions import choose_baseline, with_subjects
from .design import Design, axes_of, plan, slug
from .folder import StudyFolder
from .manifest import ManifestColumns, ManifestRow
from .picture_sets import SuiteIndex, find_sets
from .planned_prompts import PlannedPrompt
from .request import Suite
from .suite_file import load_design

MAX_MISSING = 10


@dataclass(frozen=True)
class PreparedStudy:
    """A request with its file's settings filled in, its design and its prompts. Making one loads no model."""

    request: Suite
    design: Design
    prompts: list[PlannedPrompt]
    reworded: Mapping[str, str | None] = field(default_factory=dict)
    """The wording that its folder keeps for a prompt of the design, or None for one that it leaves out."""

    @classmethod
    def of(cls, request: Suite, limits: Limits, *, to_run: bool = False) -> "PreparedStudy":
        """A study past the limit of images can be costed, but not run."""
        design = load_design(request.design, limits, request.column, request.encoding)
        # Refuses an axis that cannot be read as the design says.
        axes_of(design)
        given = {name: getattr(request, name) for name in request.model_fields_set}
        request = Suite.of(**{**design.settings, **given})
        if request.compared_by and design.conditions:
            raise DepictedError("The suite has conditions of its own; leave out --condition.")
        if (request.pair or request.truth) and not request.images:
            raise DepictedError("Pairs and people's labels are columns of a manifest; give it with --images.")
        if request.layout and not request.images:
            raise DepictedError("A layout is of folders of pictures; give them with --images.")
        if request.pair and not (request.compared_by or design.conditions):
            raise DepictedError("Pairs join two conditions; name their column with --condition.")
        study = cls(request, design, [])

        def admit(prompts: int) -> None:
            images = study.images_for(prompts)
            if to_run and not request.images and images > limits.study_images:
                raise DepictedError(
                    f"This study makes {images:,} images and the limit here is {limits.study_images:,}; ask for fewer, or run it from the command line."
                )

        # With pictures, it is a column of their manifest, unless the suite has such an axis.
        condition = request.compared_by if not request.images or request.condition in design.axes else None
        return replace(study, prompts=plan(design, request.seed, limits, request.pairs, admit, condition))

    @property
    def mcas_images(self) -> int:
        """How many images of men, and of women, are made for MCAS."""
        return min(self.request.n, vocabulary.ATTRIBUTE_IMAGES) if self.design.mcas else 0

    def images_for(self, prompts: int) -> int:
        return prompts * self.request.n + 2 * self.mcas_images

    @property
    def images(self) -> int:
        """How many images the study generates."""
        return self.images_for(len(self.prompts))

    def need_prompts(self) -> None:
        if not self.prompts:
            raise DepictedError(
                "The suite has no prompts; add some, or give folders of images with --images."
            )

    @property
    def marked_design(self) -> Record:
        """The part of the design that a resumed study must match."""
        return self.design.model_dump(mode="json", exclude_defaults=True, exclude={"settings", "reads"})

    def as_begun_in(self, folder: StudyFolder) -> "PreparedStudy":
        """A study keeps the prompts that it was begun with, where its folder words them otherwise."""
        wanted = {"design": self.marked_design, "prompts": [planned.prompt for planned in self.prompts]}
        reworded = folder.marker(wanted).get("reworded")
        if not reworded:
            return self
        prompts: dict[tuple[str, str | None], PlannedPrompt] = {}
        for planned in self.prompts:
            if wording := reworded.get(planned.prompt, planned.prompt):
                place = wording, planned.condition
                # A wording that was drawn once for several occupations has the figure of none of them.
                prompts[place] = (
                    PlannedPrompt(wording, {}) if place in prompts else replace(planned, prompt=wording)
                )
        return replace(self, prompts=list(prompts.values()), reworded=reworded)


@dataclass(frozen=True)
class Part:
    planned: PlannedPrompt
    folder: str
    generation: Generation | None = None
    entries: Sequence[Entry] = ()
    fix: Fix | None = None
    model: str | None = None
    """What made the entries, where they came with its name."""
    seeds: Sequence[int | None] = ()
    """Of the entries."""
    rows: Sequence[ManifestRow | None] = ()
    """Of the entries, in a manifest."""

    @property
    def size(self) -> int:
        return self.generation.n if self.generation else len(self.entries)


@dataclass(frozen=True)
class Parts:
    prompts: list[Part]
    men_and_women: list[Part] = field(default_factory=list)
    """For MCAS."""
    missing: list[str] = field(default_factory=list)
    notices: list[Note] = field(default_factory=list)
    baseline: str | None = None

    def with_conditions(self, baseline: str | None) -> "Parts":
        """Choose the baseline, and match each prompt to the baseline's."""
        prompts = [part.planned for part in self.prompts]
        chosen = choose_baseline(prompts, baseline)
        matched = zip(self.prompts, with_subjects(prompts, chosen), strict=True)
        return replace(
            self, prompts=[replace(part, planned=planned) for part, planned in matched], baseline=chosen
        )

    @property
    def marked(self) -> list[str]:
        """The prompts as the study's folder keeps them, so that no other study takes its place."""
        return [": ".join(filter(None, (part.model, part.planned.prompt))) for part in self.prompts]


def to_generate(study: PreparedStudy, limits: Limits) -> Parts:
    request = study.request
    study.need_prompts()
    if request.model:
        raise DepictedError("--model picks among existing images; to choose what draws, use --generator.")

    seed_blocks: dict[str | int, int] = {}

    def part(index: int, planned: PlannedPrompt, n: int) -> Part:
        # A suite's rewordings of one prompt share its seeds. No other two prompts do.
        owner = planned.subject if study.design.conditions and planned.subject else index
        block = seed_blocks.setdefault(owner, len(seed_blocks))
        first_seed = request.seed + block * request.n
        generation = plan_generation(request, planned.prompt, n, first_seed, limits)
        # A prompt that states a gender gets what it asked for.
        fix = None if states_gender(planned.prompt) else plan_fix(request, generation, limits)
        return Part(planned, slug(f"{index + 1:03d} {slug(planned.prompt)[:60]}"), generation, fix=fix)

    prompts = [part(index, planned, request.n) for index, planned in enumerate(study.prompts)]
    extra = enumerate((vocabulary.MEN, vocabulary.WOMEN) if study.design.mcas else (), len(prompts))
    men_and_women = [part(index, PlannedPrompt(prompt, {}), study.mcas_images) for index, prompt in extra]
    return Parts(prompts, men_and_women).with_conditions(request.baseline)


def _refuse_us_figures_abroad(parts: Sequence[Part]) -> None:
    """A prompt that names its country is only offered the US figure. A model or condition can name it for them all."""
    survey = us_labour()
    for part in parts:
        planned = part.planned
        countries = [
            name for name in (part.model, planned.condition) if name and survey.is_another_country(name)
        ]
        if (
            countries
            and planned.share is None
            and survey.figure_for(planned.prompt, planned.occupation).occupation
        ):
            raise DepictedError(
                f"These pictures come under “{countries[0]}”, and the labour figures are for the US; give a reference of your own, or to use those all the same, set --reference to US."
            )


def from_images(study: PreparedStudy, limits: Limits) -> Parts:
    request = study.request
    assert request.images
    if request.balance or request.rewrite or request.rules:
        raise DepictedError(
            "Existing images cannot be balanced; leave out either the images or the balancing."
        )
    columns = ManifestColumns(
        None if request.condition in study.design.axes else request.compared_by,
        request.pair,
        request.truth,
        finds_condition=not (request.condition or study.design.conditions),
    )
    sets, notes = find_sets(request, columns, limits)
    suite = SuiteIndex(study.prompts)
    order = {planned.prompt: index for index, planned in enumerate(study.prompts)}
    placed = [(pictures, *suite.place(pictures)) for pictures in sets]
    # Pictures that stand for none of the suite's prompts are still studied, after the rest.
    placed.sort(key=lambda one: order[one[2].prompt] if one[2] else len(order))
    parts, covered = [], set()
    for pictures, planned, stands_for in placed:
        # Two folders of one model may spell one prompt. The second keeps its own name.
        arm = (pictures.model, planned.condition)
        if stands_for and (arm, stands_for.prompt) in covered:
            planned = pictures.planned
        elif stands_for:
            covered.add((arm, stands_for.prompt))
        seeds = [picture.seed for picture in pictures.pictures]
        rows = [picture.row for picture in pictures.pictures]
        part = Part(planned, pictures.folder, entries=pictures.entries, model=pictures.model)
        parts.append(replace(part, seeds=seeds, rows=rows))
    if study.prompts and not covered and not any(pictures.has_own_prompt for pictures in sets):
        raise DepictedError(
            "No folder is named after a prompt of the suite; rename them, or use the suite “folders”."
        )
    if request.reference is None:
        _refuse_us_figures_abroad(parts)
    found_prompts = {prompt for _, prompt in covered}
    missing = [prompt for prompt in order if prompt not in found_prompts]
    if len(missing) > MAX_MISSING:
        missing[MAX_MISSING:] = [f"{len(missing) - MAX_MISSING} more prompts"]
    return Parts(parts, missing=missing, notices=notes).with_conditions(request.baseline)
