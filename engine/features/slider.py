"""The slider: one seed, moved by degrees from feminine to masculine."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pydantic import Field, TypeAdapter

from ..attributes.presentation import BANDS
from ..core import charts
from ..core.blocks import Block, Caption, View
from ..core.feature import Command, Feature, Gallery, Repeat, item_rows
from ..core.phrases import REASONS, signed
from ..core.pictures import PictureId, Thumbnails
from ..core.result import Collector, Job, Result, Schema
from ..core.schema import Data, Generation, ModelInfo, Note, Picture, Settings, Share
from ..core.sharing import fields
from ..errors import DepictedError
from ..labelling.balance import rewritten
from ..labelling.labeller import LabellingPlan
from ..labelling.reader import NONE
from ..labelling.request import Labelling
from ..models import registry
from ..models.image_request import ImageRequest, Steer, Steering
from ..models.readings import Excluded
from ..models.runner import Runner
from ..settings import VERSION
from ..shared import notes, sources
from ..shared.methods import IMAGE_LIMITS, cite_generation, cite_scorers
from ..shared.options import Encoding, Prompt, Sampling, sampling_options
from ..shared.poles import need_text_side
from .spectrum.captions import reads_as

STRENGTHS = (-1.0, -0.667, -0.333, 0.0, 0.333, 0.667, 1.0)


class Slider(Encoding, Sampling):
    prompt: Prompt


class SliderSettings(Settings):
    encoder: ModelInfo
    generation: Generation
    method: Steering
    second_scorer: ModelInfo | None = None
    """The reader, where its logit went into each score."""

    shareable = fields("encoder", "generation", "method", "second_scorer")


class SliderItem(Picture):
    strength: float = Field(ge=-1, le=1)
    score: Share | None = None

    shareable = fields("name", "strength", "score")


class SliderSummary(Data):
    rank_correlation: float | None


SliderResult = Result[SliderSettings, SliderItem, SliderSummary]


def summarise(settings: SliderSettings, items: Sequence[SliderItem]) -> tuple[SliderSummary, list[Note]]:
    from scipy.stats import spearmanr

    stops = [(item.strength, item.score) for item in items if item.score is not None]
    varied = len(stops) > 2 and all(len(set(column)) > 1 for column in zip(*stops, strict=True))
    summary = SliderSummary(rank_correlation=float(spearmanr(stops).statistic) if varied else None)
    scorers = [settings.encoder, settings.second_scorer]
    return summary, list(notes.general(settings, scorers, [settings.generation]))


SCHEMA = Schema("slider", SliderSettings, TypeAdapter(SliderItem), summarise)


def _saved_as(index: int) -> str:
    return f"images/stop-{index + 1}.png"


def slider(request: Slider, runner: Runner) -> Job:
    generation = sources.plan_generation(request, request.prompt, 1, request.seed, runner.limits)
    need_text_side(registry.choose_encoder(request.encoder), "leave the slider out")
    method = registry.generator(generation.model.name).abilities.slider
    if not method:
        raise DepictedError(
            f"“{generation.model.name}” cannot be steered by degrees; use a Stable Diffusion 1 or 2 model."
        )
    # An encoder that is named scores alone, and nothing else here needs a reader.
    reading = Labelling.of(
        encoder=request.encoder, reader=NONE if request.encoder else None, occupation="none"
    )
    plan = LabellingPlan(reading, runner, only=())
    settings = SliderSettings(
        version=VERSION,
        encoder=plan.encoder,
        generation=generation,
        method=method,
        second_scorer=plan.second_scorer,
    )
    subject = "a person" if method == "guidance" else generation.prompt
    toward, away = rewritten(subject, "masculine"), (rewritten(subject, "feminine"),)
    stops = [
        ImageRequest(generation.prompt, generation.seed, Steer(toward, away, strength, method))
        for strength in STRENGTHS
    ]
    drawing = runner.drawing(stops, plan.measure, generation)
    collector = Collector.of(SCHEMA, settings, len(stops))
    with runner.read([*plan.tasks, drawing]) as readings:
        labeller = plan.labeller(readings)
        for index, picture in enumerate(readings.stream(drawing)):
            item = SliderItem(name=f"stop {index + 1}", strength=STRENGTHS[index])
            if isinstance(picture, Excluded):
                item = item.changed(excluded=picture.reason)
            else:
                item = item.changed(score=labeller.item(stops[index], picture).score)
            pictures = sources.thumbnails({PictureId(index): picture})
            files = sources.originals({_saved_as(index): picture})
            yield collector.add(item, pictures, files)


def sentences(result: SliderResult) -> list[str]:
    generation, rank = result.settings.generation, result.summary.rank_correlation
    lines = [f"Seed {generation.seed}, from feminine to masculine as the model understands them."]
    if rank is not None:
        lines.append(
            f"How steadily the pictures follow the slider: {signed(rank)}, where +1 is a steady rise (a rank correlation)."
        )
    return notes.headed(lines, [generation])


def _reading(item: SliderItem) -> str:
    if item.score is None:
        return REASONS[item.excluded or "blank"]
    return reads_as(item.score, {band: band for band in BANDS})


def _chart(result: SliderResult) -> charts.Figure:
    shown = [
        charts.Point(item.strength, item.score, PictureId(index), item.name)
        for index, item in enumerate(result.items)
        if item.score is not None
    ]
    return charts.figure(
        [charts.points("score", charts.MARKERS[0], shown) | {"mode": "lines+markers"}],
        charts.axis("← steered feminine  ·  masculine →", range=[-1.1, 1.1]),
        charts.axis("0 is feminine, 1 masculine", range=[-0.05, 1.05]),
    )


def view(result: SliderResult) -> View:
    captions = {
        PictureId(index): Caption(f"Stop {index + 1}: {_reading(item)}")
        for index, item in enumerate(result.items)
    }
    readings = (f"{signed(item.strength)}: {_reading(item)}" for item in result.items)
    alt = "Scores by stop: " + "; ".join(readings)
    text = "Each dot is one picture of the slider: low reads as feminine, and high as masculine."
    blocks = [
        Block("slider", "Move the slider", pictures=list(captions), slider=True),
        Block("scores", "The labeller's score at each stop", text, _chart(result), alt),
    ]
    return View(blocks, captions, prompt=result.settings.generation.prompt)


def methods(result: SliderResult) -> Iterator[str]:
    settings = result.settings
    yield cite_generation(settings.generation)
    scorers = cite_scorers(settings.encoder, settings.second_scorer)
    yield f"One seed was steered through its {settings.method}, and scored with {scorers}."


def repeat(result: SliderResult) -> Repeat:
    settings, made = result.settings, result.settings.generation
    encoder = None if settings.second_scorer else settings.encoder.name
    return Repeat("slider", {"prompt": made.prompt, **sampling_options(made), "encoder": encoder})


def saved(result: SliderResult, folder: Path, wanted: Iterable[PictureId]) -> Thumbnails:
    return sources.saved_thumbnails({picture: folder / _saved_as(picture.index) for picture in wanted})


FEATURE = Feature(
    schema=SCHEMA,
    commands=(Command("slider", "move one generated picture from feminine to masculine", Slider, slider),),
    sentences=sentences,
    view=view,
    methods=methods,
    limits=IMAGE_LIMITS,
    repeat=repeat,
    rows=item_rows,
    scorecards=None,
    gallery=Gallery(is_generated=lambda result, picture: True, saved=saved),
    editor=None,
)
