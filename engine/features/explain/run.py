"""The explanation's job: the same seeds under the whole prompt, a bare person, and the prompt less each word."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

from ... import attributes
from ...core.pictures import PictureId
from ...core.plan import Plan
from ...core.result import Job, Update
from ...core.schema import State
from ...errors import DepictedError
from ...inputs.minors import refuse_unsafe_prompt
from ...inputs.text import checked
from ...labelling.collecting import Collected
from ...labelling.labeller import LabellingPlan
from ...labelling.things import spotter
from ...labelling.things.vocabulary import THINGS
from ...models import generators
from ...models.image_request import ImageRequest
from ...models.readings import PictureReading
from ...models.runner import Runner
from ...references.vocabulary import FUNCTION_WORDS
from ...settings import VERSION, Limits
from ...shared import notes, sources
from ...stats.differences import pairs_needed
from .request import Explain
from .saved import saved_as
from .schema import ExplanationItem, ExplanationResult, ExplanationSettings, PromptPictures
from .summary import SCHEMA
from .variants import Variants, variants


def _prompts(request: Explain, limits: Limits) -> tuple[list[str], Variants]:
    """Each prompt once, with the whole one first and the bare one next."""
    if request.max_gap is not None:
        raise DepictedError(
            "An explanation gives no verdict against a reference; set the largest gap on an audit."
        )
    prompt = checked(request.prompt, limits)
    found = variants(prompt)
    prompts = list(dict.fromkeys([prompt, found.bare, *found.without.values()]))
    for text in prompts:
        # Leaving a word out brings others together.
        refuse_unsafe_prompt(text)
    return prompts, found


def dry_run(request: Explain, limits: Limits) -> Plan:
    prompts, _ = _prompts(request, limits)
    images, found = len(prompts) * request.n, list(notes.about_prompts(prompts[:1]))
    is_paid = request.generator and generators.family_of(request.generator).requests == "paid request"
    return Plan(prompts=prompts, images=images, notes=found, paid_requests=images if is_paid else 0)


def _stems(text: str) -> set[str]:
    words = set(re.findall(r"\w+", text.casefold())) - FUNCTION_WORDS - {"look", "setting"}
    return {re.sub(r"(?<=...)(ing|ed|es|e|s)$", "", word) for word in words}


def asked_for(prompt: str) -> tuple[str, ...]:
    """The things that the prompt names: "smiling" asks for a smile."""
    said = _stems(prompt)
    return tuple(thing for thing in THINGS if _stems(thing) <= said)


def _result(
    settings: ExplanationSettings,
    found: Variants,
    read: Mapping[str, Collected],
    seeds: int,
    state: State,
) -> ExplanationResult:
    """Only seeds that every prompt has drawn are counted."""

    def drawn(prompt: str) -> PromptPictures:
        pictures = (picture.without_working("things") for picture in read[prompt].so_far(seeds))
        return PromptPictures(prompt=prompt, pictures=tuple(pictures))

    if state != "live":
        state = "done" if seeds == settings.generation.n else "stopped"
    settings = settings.changed(state=state, whole=drawn(settings.whole.prompt), bare=drawn(found.bare))
    items = [ExplanationItem(word=word, without=drawn(prompt)) for word, prompt in found.without.items()]
    return SCHEMA.build(settings, items)


def explain(request: Explain, runner: Runner) -> Job:
    prompts, found = _prompts(request, runner.limits)
    generation = sources.plan_generation(request, prompts[0], request.n, request.seed, runner.limits)
    if not generation.seeded:
        raise DepictedError(
            f"“{generation.model.name}” takes no seed, so a picture cannot be drawn again without a word; compare two prompts instead."
        )
    # The audit's own measure, so that its pictures are found in the cache.
    plan = LabellingPlan(request, runner, only=[attribute.name for attribute in attributes.ATTRIBUTES])
    asked = asked_for(generation.prompt)
    tested = len(THINGS) - len(asked)
    search = (
        spotter.Search(plan.reader) if plan.reader and request.n >= pairs_needed(max(1, tested)) else None
    )
    # Seed by seed, so that every word's bar grows together and a stopped run has pairs for each.
    images = [
        ImageRequest(prompt, generation.seed + index) for index in range(generation.n) for prompt in prompts
    ]
    drawing = runner.drawing(images, plan.measure, generation)
    with runner.read([*plan.tasks, *([search.task] if search else ()), drawing]) as readings:
        labeller = plan.labeller(readings)
        finder = search.spotter(readings) if search else None
        settings = ExplanationSettings(
            version=VERSION,
            cut_texts=labeller.settings.cut_texts,
            encoder=plan.encoder,
            generation=generation,
            audit=labeller.settings_for(generation.prompt).changed(generation=generation),
            whole=PromptPictures(prompt=generation.prompt),
            bare=PromptPictures(prompt=found.bare),
            things_tested=tested if finder else 0,
            things_asked=asked,
        )
        read = {prompt: Collected(labeller, settings.audit) for prompt in prompts}
        for done, (image, picture) in enumerate(zip(images, readings.stream(drawing), strict=True), 1):
            is_compared_for_things = image.prompt in (generation.prompt, found.bare)
            things: Sequence[str] = ()
            if finder and is_compared_for_things and isinstance(picture, PictureReading):
                things = finder.things_in(picture.vectors[-1])
            read[image.prompt].add(image, picture, persons=(), things=things)
            place = PictureId(image.seed - generation.seed, prompts.index(image.prompt))
            yield Update(
                done,
                len(images),
                partial(_result, settings, found, read, done // len(prompts)),
                sources.thumbnails({place: picture}),
                sources.originals({saved_as(place, generation.seed): picture}),
            )
