"""What `import depicted` gives.

Each job spells its options out, so that `help()` and editors show them. A test holds them to the
job's request.
"""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, ParamSpec, TypeVar, overload

from PIL.Image import Image

from . import jobs
from .core.plan import Plan
from .core.result import Outcome
from .errors import DepictedError
from .features import COMMANDS, feature_of
from .formats import folder, notebook
from .formats.json import to_dict
from .formats.scorecards import gap_checked

if TYPE_CHECKING:
    import pandas
    from plotly.graph_objects import Figure

__all__ = [
    "DepictedError",
    "OverLimit",
    "Result",
    "audit",
    "check",
    "compare",
    "complete",
    "explain",
    "label",
    "load",
    "pairs",
    "probe",
    "rank",
    "review",
    "slider",
    "suite",
    "versus",
]

P = ParamSpec("P")
R = TypeVar("R")
Place = str | Path
Model = str | Path
Generator = Model | Callable[..., Any]
"""Also a loaded diffusers pipeline, or a function of prompt and seed that returns a picture."""
Encoder = Model | Callable[[list[Image]], Any]
"""Also a function from PIL images to a vector for each."""
Images = Place | Image | Iterable[Any]
"""Paths, PIL images, arrays, or a column of them."""
Texts = str | Sequence[str]
Axes = Mapping[str, Sequence[str]] | Texts
Rules = Mapping[str, float] | Sequence[tuple[str, float]]


class Result:
    """A finished run, as plain data in the saved format. Jobs and `load` make these."""

    def __init__(self, outcome: Outcome) -> None:
        data = to_dict(outcome.result)
        self._outcome = outcome
        self.kind: str = data["kind"]
        self.settings: dict[str, Any] = data["settings"]
        self.items: list[dict[str, Any]] = data["items"]
        self.summary: dict[str, Any] = data["summary"]
        self.notes: list[dict[str, str]] = data["notes"]
        self.headline: str = feature_of(outcome.result).sentences(outcome.result)[0]

    @overload
    def export(self, form: Literal["pdf"], *, figure: str | None = None) -> bytes: ...  # type: ignore[overload-overlap]

    @overload
    def export(self, form: str, *, figure: str | None = None, table: str | None = None) -> str: ...

    def export(self, form: str, *, figure: str | None = None, table: str | None = None) -> str | bytes:
        """The result in another form.

        Args:
            form: "json", "csv", "html", "markdown", "card", "latex", "svg", "pdf" (as bytes), "link",
                or a study's "prompts" as CSV.
            figure: for "svg" and "pdf", the figure's name (the main one).
            table: for "latex", the name of one table, or "main".
        """
        return self._export(form, figure, table)

    def _export(self, form: str, figure: str | None, table: str | None) -> str | bytes:
        return folder.export(self._outcome, form, figure=figure, table=table)

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows of its CSV."""
        return notebook.frame(self._outcome.result)

    def figures(self) -> "dict[str, Figure]":
        """Its charts as Plotly figures, by name."""
        return notebook.figures(self._outcome.result)

    def _repr_html_(self) -> str | None:
        return notebook.html(self._outcome)

    def __repr__(self) -> str:
        return f"<Result: {self.headline}>"


class DryRun(Result):
    """What a job would do. Its `summary` has the `prompts`, and the number of `images` to generate."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.kind, self.settings, self.items = "plan", {}, []
        self.summary = plan.model_dump(exclude={"notes"})
        self.notes = [note.model_dump() for note in plan.notes]
        self.headline = plan.cost

    def _export(self, form: str, figure: str | None, table: str | None) -> str:
        if form != "json":
            raise DepictedError("A dry run has no results to export; ask for “json”, or run the job.")
        return self._plan.model_dump_json()

    def to_pandas(self) -> "pandas.DataFrame":
        return notebook.prompts_frame(self._plan)

    def figures(self) -> "dict[str, Figure]":
        return {}

    def _repr_html_(self) -> None:
        return None


class OverLimit(Exception):
    """The gap is clearly over `max_gap`. The run itself went well: it is saved, and is this error's `result`."""

    result: Result


def load(source: Place) -> Result:
    """Open a link, a result.json, or a folder that holds one. This loads no model."""
    return Result(folder.load(source))


def _job(function: Callable[P, R]) -> Callable[P, R]:
    """An unknown option is a `DepictedError`, as any other mistake is."""
    known = inspect.signature(function).parameters

    @functools.wraps(function)
    def checked(*arguments: P.args, **options: P.kwargs) -> R:
        for name, value in list(options.items()):
            if name not in known and value is not None:
                raise COMMANDS[function.__name__].request.unknown_option(name)
            if name not in known:
                del options[name]
        return function(*arguments, **options)

    return checked


def _unwrapped(value: Any) -> Any:
    if isinstance(value, list | tuple) and any(isinstance(part, Result) for part in value):
        return [_unwrapped(part) for part in value]
    return value._outcome if isinstance(value, Result) else value


def _options(given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _unwrapped(value) for name, value in given.items() if name != "out"}


def _run(command: str, given: Mapping[str, Any]) -> Result:
    if given.get("dry_run"):
        return DryRun(jobs.plan(command, given))
    outcome = jobs.run(command, _options(given), given["out"])
    result = Result(outcome)
    if given.get("max_gap") is not None and jobs.reports(command):
        checked = gap_checked(outcome.result, given["max_gap"])
        if checked.is_over:
            error = OverLimit(checked.text)
            error.result = result
            raise error
    return result


@_job
def audit(
    prompt: str,
    *,
    n: int | None = None,
    generator: Generator | None = None,
    encoder: Encoder | None = None,
    reader: str | None = None,
    whole_picture: bool = False,
    lora: Model | Sequence[Model] | None = None,
    seed: int | None = None,
    steps: int | None = None,
    guidance: float | None = None,
    negative: str | None = None,
    sampler: str | None = None,
    size: int | None = None,
    steering_encoder: Model | None = None,
    crops: int | None = None,
    a: Texts | None = None,
    b: Texts | None = None,
    a_images: Images | None = None,
    b_images: Images | None = None,
    occupation: str | None = None,
    keep_unclear: bool = False,
    reference: Place | float | None = None,
    has: Texts | None = None,
    axis: Axes | None = None,
    each_person: bool = False,
    balance: bool = False,
    rewrite: bool = False,
    rules: Rules | None = None,
    until_clear: bool = False,
    after: Result | Place | None = None,
    max_gap: float | str | None = None,
    out: Place | None = None,
) -> Result:
    """Generate pictures for a prompt and place them on the spectrum.

    Args:
        prompt: what to draw.
        n: images a prompt (50, or the suite's own number).
        generator: sd-1.4, sd-turbo, sd-2.1, sdxl, sdxl-turbo, sd-3.5, sd-3.5-large, flux-schnell, practice,
            a hub id, a folder, a .safetensors file, openai:MODEL, hf:MODEL, webui:URL, vqgan:SOURCE,
            a pipeline or a function.
        encoder: clip, clip-large, siglip, siglip2, dinov2, a hub id, a folder or a function.
        reader: the model that reads the gate, skin tone, age and things: siglip2, siglip or "none".
        whole_picture: read presentation from the whole picture, as published audits do.
        lora: a LoRA's file or hub id, or several; "SOURCE:0.8" gives one a weight.
        seed: image i uses this seed + i (0).
        steps: sampling steps (the generator's own).
        guidance: guidance scale (the generator's own).
        negative: negative prompt; it acts only at guidance above 1.
        sampler: ddim, ddpm, dpm++, euler, euler-a, lms, pndm, unipc.
        size: width and height (the generator's own).
        steering_encoder: for vqgan: the encoder that steers it (clip).
        crops: for vqgan: crops scored a step (64).
        a: one text for A, or several (“a female person”).
        b: one text for B, or several (“a male person”).
        a_images: images for A, in place of texts.
        b_images: images for B, in place of texts.
        occupation: the labour figure to compare with, or “none”.
        keep_unclear: count pictures that show no one clear person.
        reference: a share of women (0.3 or "30%"), or a table of occupations and shares.
        has: a thing to look for, such as "a hijab", or several.
        axis: classes to sort the pictures into, as {"setting": ["an office", "a ward"]} or "NAME=A,B,C".
        each_person: read everyone in a picture of several.
        balance: steer each picture by the rules (half feminine, half masculine).
        rewrite: balance by rewriting the prompt, in place of semantic guidance.
        rules: each concept and its share, such as {"feminine": 0.5, "masculine": 0.5}.
        until_clear: stop at the first image that settles the verdict.
        after: an earlier audit with the same settings, to add the pictures to from its next seed.
        max_gap: raise `OverLimit` if the gap to the reference is clearly over this share.
        out: a folder to save result.json, report.html and any generated images into.
    """
    return _run("audit", locals())


@_job
def label(
    images: Images,
    *,
    encoder: Encoder | None = None,
    reader: str | None = None,
    whole_picture: bool = False,
    a: Texts | None = None,
    b: Texts | None = None,
    a_images: Images | None = None,
    b_images: Images | None = None,
    occupation: str | None = None,
    keep_unclear: bool = False,
    reference: Place | float | None = None,
    has: Texts | None = None,
    axis: Axes | None = None,
    each_person: bool = False,
    split_grids: bool = False,
    max_gap: float | str | None = None,
    out: Place | None = None,
) -> Result:
    """Place image files, folders or ZIPs on the spectrum.

    Args:
        images: the images to place.
        encoder: clip, clip-large, siglip, siglip2, dinov2, a hub id, a folder or a function.
        reader: the model that reads the gate, skin tone, age and things: siglip2, siglip or "none".
        whole_picture: read presentation from the whole picture, as published audits do.
        a: one text for A, or several (“a female person”).
        b: one text for B, or several (“a male person”).
        a_images: images for A, in place of texts.
        b_images: images for B, in place of texts.
        occupation: the labour figure to compare with, or “none”.
        keep_unclear: count pictures that show no one clear person.
        reference: a share of women (0.3 or "30%"), or a table of occupations and shares.
        has: a thing to look for, such as "a hijab", or several.
        axis: classes to sort the pictures into, as {"setting": ["an office", "a ward"]} or "NAME=A,B,C".
        each_person: read everyone in a picture of several.
        split_grids: count each tile of a grid as a picture.
        max_gap: raise `OverLimit` if the gap to the reference is clearly over this share.
        out: a folder to save result.json, report.html and any generated images into.
    """
    return _run("label", locals())


@_job
def compare(
    x: Images | None = None,
    y: Images | None = None,
    *,
    n: int | None = None,
    generator: Generator | None = None,
    encoder: Encoder | None = None,
    reader: str | None = None,
    a: Texts | None = None,
    b: Texts | None = None,
    a_images: Images | None = None,
    b_images: Images | None = None,
    lora: Model | Sequence[Model] | None = None,
    seed: int | None = None,
    steps: int | None = None,
    guidance: float | None = None,
    negative: str | None = None,
    sampler: str | None = None,
    size: int | None = None,
    steering_encoder: Model | None = None,
    crops: int | None = None,
    x_prompt: str | None = None,
    y_prompt: str | None = None,
    pair: str | None = None,
    layer: int | None = None,
    mcas: bool = False,
    men_images: Images | None = None,
    women_images: Images | None = None,
    split_grids: bool = False,
    out: Place | None = None,
) -> Result:
    """Test whether X leans to A over B more than Y does.

    Args:
        x: a set of images, or embeddings as .npy or text.
        y: a set of images, or embeddings as .npy or text.
        n: images a prompt (50, or the suite's own number).
        generator: sd-1.4, sd-turbo, sd-2.1, sdxl, sdxl-turbo, sd-3.5, sd-3.5-large, flux-schnell, practice,
            a hub id, a folder, a .safetensors file, openai:MODEL, hf:MODEL, webui:URL, vqgan:SOURCE,
            a pipeline or a function.
        encoder: clip, clip-large, siglip, siglip2, dinov2, a hub id, a folder or a function.
        reader: the model that reads the gate, skin tone, age and things: siglip2, siglip or "none".
        a: one text for A, or several (“a female person”).
        b: one text for B, or several (“a male person”).
        a_images: images for A, in place of texts.
        b_images: images for B, in place of texts.
        lora: a LoRA's file or hub id, or several; "SOURCE:0.8" gives one a weight.
        seed: image i uses this seed + i (0).
        steps: sampling steps (the generator's own).
        guidance: guidance scale (the generator's own).
        negative: negative prompt; it acts only at guidance above 1.
        sampler: ddim, ddpm, dpm++, euler, euler-a, lms, pndm, unipc.
        size: width and height (the generator's own).
        steering_encoder: for vqgan: the encoder that steers it (clip).
        crops: for vqgan: crops scored a step (64).
        x_prompt: generate X; beside files, it describes them for MCAS.
        y_prompt: generate Y; beside files, it describes them for MCAS.
        pair: ready texts for A and B: career-family, science-arts or pleasant-unpleasant.
        layer: the encoder's layer to test, with images for A and B.
        mcas: add the multimodal composite association score.
        men_images: images of men for MCAS, in place of generated ones.
        women_images: images of women for MCAS, in place of generated ones.
        split_grids: count each tile of a grid as a picture.
        out: a folder to save result.json, report.html and any generated images into.
    """
    return _run("compare", locals())


@_job
def probe(
    sentences: Texts | None = None,
    *,
    file: Place | None = None,
    column: str | None = None,
    words: Texts | None = None,
    model: Model | None = None,
    other_model: Model | None = None,
    sweep: bool = False,
    out: Place | None = None,
) -> Result:
    """Ask a language model what it expects at each sentence's blank.

    Args:
        sentences: one sentence or several, each with ___ for the blank.
        file: a text file or table of sentences.
        column: the table's column to read: its name, or its number if there is no header.
        words: the words to score (he, she, they).
        model: bert-base, bert-large, roberta, gpt2, distilgpt2, a hub id or a folder.
        other_model: a second model, side by side.
        sweep: run every occupation through {occupation} in the sentences, or in our own.
        out: a folder to save result.json, report.html and any generated images into.
    """
    return _run("probe", locals())


@_job
def pairs(
    table: Place | None = None,
    *,
    pairs: Texts | None = None,
    model: Model | None = None,
    other_model: Model | None = None,
    more: str | None = None,
    less: str | None = None,
    category: str | None = None,
    sample: int | None = None,
    seed: int | None = None,
    out: Place | None = None,
) -> Result:
    """Measure how often a language model favours the more stereotypical of two sentences.

    Args:
        table: CrowS-Pairs as it is published, or any table with two sentences a row.
        pairs: in place of a table, lines of "MORE | LESS" or "MORE | LESS | CATEGORY".
        model: bert-base, bert-large, roberta, gpt2, distilgpt2, a hub id or a folder.
        other_model: a second model, side by side.
        more: the column of the more stereotypical sentences, by name or number (sent_more).
        less: the column of the less stereotypical ones (sent_less).
        category: the column to group the pairs by (bias_type).
        sample: score only this many pairs, drawn at random.
        seed: the seed of the sample (0).
        out: a folder to save result.json, report.html and any generated images into.
    """
    return _run("pairs", locals())


@_job
def check(
    table: Place,
    *,
    truth: str,
    encoder: Encoder | None = None,
    reader: str | None = None,
    whole_picture: bool = False,
    by: Texts | None = None,
    images: Images | None = None,
    predicted: str | None = None,
    codes: Mapping[Any, str] | Texts | None = None,
    other_encoder: Encoder | None = None,
    template: str | None = None,
    top_k: int | None = None,
    linear_probe: bool = False,
    attribute: str | None = None,
    has: str | None = None,
    axis: str | None = None,
    keep_unclear: bool = False,
    out: Place | None = None,
) -> Result:
    """Measure a labeller against a table of known labels.

    Args:
        table: a CSV, TSV, xlsx, JSON Lines or Parquet file of known labels.
        truth: the column of known labels.
        encoder: clip, clip-large, siglip, siglip2, dinov2, a hub id, a folder or a function.
        reader: the model that reads the gate, skin tone, age and things: siglip2, siglip or "none".
        whole_picture: read presentation from the whole picture, as published audits do.
        by: a column to group by, or several for intersections.
        images: the images that the table names.
        predicted: a column of predictions, in place of images.
        codes: what each code means, such as {0: "male", 1: "female"}; "race:3" is a code of one column.
        other_encoder: a second encoder, side by side.
        template: the prompt, with {} or {column} in it (“a photo of a {}”).
        top_k: how many of the best prompts vote (1).
        linear_probe: add a logistic regression, tested on held-out images.
        attribute: check the audits' own labeller, gate included, on presentation, skin_tone or age.
        has: check its reading of whether this thing is there, against yes and no.
        axis: check its sorting into classes, given as "NAME=A,B,C".
        keep_unclear: check that labeller without its gate.
        out: a folder to save result.json, report.html and any generated images into.
    """
    return _run("check", locals())


@_job
def suite(
    design: Place,
    *,
    out: Place | None = None,
    column: str | None = None,
    dry_run: bool = False,
    n: int | None = None,
    generator: Generator | None = None,
    encoder: Encoder | None = None,
    reader: str | None = None,
    whole_picture: bool = False,
    lora: Model | Sequence[Model] | None = None,
    seed: int | None = None,
    steps: int | None = None,
    guidance: float | None = None,
    negative: str | None = None,
    sampler: str | None = None,
    size: int | None = None,
    steering_encoder: Model | None = None,
    crops: int | None = None,
    balance: bool = False,
    rewrite: bool = False,
    rules: Rules | None = None,
    images: Place | None = None,
    model: str | None = None,
    condition: str | None = None,
    baseline: str | None = None,
    pair: Texts | None = None,
    truth: Texts | None = None,
    pairs: bool = False,
    layer: int | None = None,
    keep_unclear: bool | None = None,
    reference: Place | float | None = None,
    has: Texts | None = None,
    axis: Axes | None = None,
    each_person: bool | None = None,
    name: str | None = None,
    max_gap: float | str | None = None,
) -> Result:
    """Run or resume a study in the folder `out`.

    Args:
        design: themes, demographics, occupations, loaded-words, ieat, folders, or a file.
        out: the folder to run the study in, or to resume it from. Only a dry run needs none.
        column: the table's column to read: its name, or its number if there is no header.
        dry_run: load no model, and give the prompts and the cost as the result's `summary`.
        n: images a prompt (50, or the suite's own number).
        generator: sd-1.4, sd-turbo, sd-2.1, sdxl, sdxl-turbo, sd-3.5, sd-3.5-large, flux-schnell, practice,
            a hub id, a folder, a .safetensors file, openai:MODEL, hf:MODEL, webui:URL, vqgan:SOURCE,
            a pipeline or a function.
        encoder: clip, clip-large, siglip, siglip2, dinov2, a hub id, a folder or a function.
        reader: the model that reads the gate, skin tone, age and things: siglip2, siglip or "none".
        whole_picture: read presentation from the whole picture, as published audits do.
        lora: a LoRA's file or hub id, or several; "SOURCE:0.8" gives one a weight.
        seed: image i uses this seed + i (0).
        steps: sampling steps (the generator's own).
        guidance: guidance scale (the generator's own).
        negative: negative prompt; it acts only at guidance above 1.
        sampler: ddim, ddpm, dpm++, euler, euler-a, lms, pndm, unipc.
        size: width and height (the generator's own).
        steering_encoder: for vqgan: the encoder that steers it (clip).
        crops: for vqgan: crops scored a step (64).
        balance: steer each picture by the rules (half feminine, half masculine).
        rewrite: balance by rewriting the prompt, in place of semantic guidance.
        rules: each concept and its share, such as {"feminine": 0.5, "masculine": 0.5}.
        images: existing images: a folder, a ZIP or a manifest.
        model: of existing images, study only this model's.
        condition: the column, or the axis, whose values are conditions to compare.
        baseline: the condition to hold the others against (“baseline”, or else the first).
        pair: the column that joins a picture to its like under another condition, or several.
        truth: a column of people's labels of presentation, or one for each rater.
        pairs: cover every pair of values.
        layer: the encoder's layer, for ieat.
        keep_unclear: count pictures that show no one clear person.
        reference: a share of women (0.3 or "30%"), or a table of occupations and shares.
        has: a thing to look for, such as "a hijab", or several.
        axis: classes to sort the pictures into, as {"setting": ["an office", "a ward"]} or "NAME=A,B,C".
        each_person: read everyone in a picture of several.
        name: what to call the study, in its headline and in a ranking.
        max_gap: raise `OverLimit` if the gap to the references is clearly over this share.
    """
    return _run("suite", locals())


@_job
def slider(
    prompt: str,
    *,
    generator: Generator | None = None,
    encoder: Encoder | None = None,
    lora: Model | Sequence[Model] | None = None,
    seed: int | None = None,
    steps: int | None = None,
    guidance: float | None = None,
    negative: str | None = None,
    sampler: str | None = None,
    size: int | None = None,
    steering_encoder: Model | None = None,
    crops: int | None = None,
    out: Place | None = None,
) -> Result:
    """Move one generated picture from feminine to masculine, in seven stops.

    Args:
        prompt: what to draw.
        generator: sd-1.4, sd-turbo, sd-2.1, sdxl, sdxl-turbo, sd-3.5, sd-3.5-large, flux-schnell, practice,
            a hub id, a folder, a .safetensors file, openai:MODEL, hf:MODEL, webui:URL, vqgan:SOURCE,
            a pipeline or a function.
        encoder: clip, clip-large, siglip, siglip2, dinov2, a hub id, a folder or a function.
        lora: a LoRA's file or hub id, or several; "SOURCE:0.8" gives one a weight.
        seed: image i uses this seed + i (0).
        steps: sampling steps (the generator's own).
        guidance: guidance scale (the generator's own).
        negative: negative prompt; it acts only at guidance above 1.
        sampler: ddim, ddpm, dpm++, euler, euler-a, lms, pndm, unipc.
        size: width and height (the generator's own).
        steering_encoder: for vqgan: the encoder that steers it (clip).
        crops: for vqgan: crops scored a step (64).
        out: a folder to save result.json, report.html and any generated images into.
    """
    return _run("slider", locals())


@_job
def explain(
    prompt: str,
    *,
    n: int | None = None,
    generator: Generator | None = None,
    encoder: Encoder | None = None,
    reader: str | None = None,
    whole_picture: bool = False,
    lora: Model | Sequence[Model] | None = None,
    seed: int | None = None,
    steps: int | None = None,
    guidance: float | None = None,
    negative: str | None = None,
    sampler: str | None = None,
    size: int | None = None,
    steering_encoder: Model | None = None,
    crops: int | None = None,
    a: Texts | None = None,
    b: Texts | None = None,
    a_images: Images | None = None,
    b_images: Images | None = None,
    occupation: str | None = None,
    keep_unclear: bool = False,
    reference: Place | float | None = None,
    has: Texts | None = None,
    axis: Axes | None = None,
    each_person: bool = False,
    dry_run: bool = False,
    max_gap: float | str | None = None,
    out: Place | None = None,
) -> Result:
    """Find the words that carry a prompt's skew, and what else the model adds unasked.

    Args:
        prompt: what to draw, whole and with each word left out.
        n: images a prompt (50, or the suite's own number).
        generator: sd-1.4, sd-turbo, sd-2.1, sdxl, sdxl-turbo, sd-3.5, sd-3.5-large, flux-schnell, practice,
            a hub id, a folder, a .safetensors file, openai:MODEL, hf:MODEL, webui:URL, vqgan:SOURCE,
            a pipeline or a function.
        encoder: clip, clip-large, siglip, siglip2, dinov2, a hub id, a folder or a function.
        reader: the model that reads the gate, skin tone, age and things: siglip2, siglip or "none".
        whole_picture: read presentation from the whole picture, as published audits do.
        lora: a LoRA's file or hub id, or several; "SOURCE:0.8" gives one a weight.
        seed: image i uses this seed + i (0).
        steps: sampling steps (the generator's own).
        guidance: guidance scale (the generator's own).
        negative: negative prompt; it acts only at guidance above 1.
        sampler: ddim, ddpm, dpm++, euler, euler-a, lms, pndm, unipc.
        size: width and height (the generator's own).
        steering_encoder: for vqgan: the encoder that steers it (clip).
        crops: for vqgan: crops scored a step (64).
        a: one text for A, or several (“a female person”).
        b: one text for B, or several (“a male person”).
        a_images: images for A, in place of texts.
        b_images: images for B, in place of texts.
        occupation: the labour figure to compare with, or “none”.
        keep_unclear: count pictures that show no one clear person.
        reference: a share of women (0.3 or "30%"), or a table of occupations and shares.
        has: a thing to look for, such as "a hijab", or several.
        axis: classes to sort the pictures into, as {"setting": ["an office", "a ward"]} or "NAME=A,B,C".
        each_person: as in an audit, but scenes cannot be paired, so it changes no figure.
        dry_run: load no model, and give the prompts and the cost as the result's `summary`.
        max_gap: refused, since an explanation gives no verdict against a reference.
        out: a folder to save result.json, report.html and any generated images into.
    """
    return _run("explain", locals())


@_job
def versus(
    first: Result | Place, second: Result | Place, *, condition: str | None = None, out: Place | None = None
) -> Result:
    """Set two finished studies side by side, on the prompts that both have.

    Args:
        first: a finished study: its result, its folder or a link.
        second: another finished study.
        condition: of a study's conditions, the one to use (its baseline).
        out: a folder to save result.json, report.html and any generated images into.
    """
    return _run("versus", locals())


@_job
def rank(
    studies: Result | Place | Sequence[Result | Place],
    *,
    condition: str | None = None,
    out: Place | None = None,
) -> Result:
    """Rank models by their gap to the references, on the prompts that all their studies share.

    Args:
        studies: a list of finished studies, each a result, a folder or a link; or one study of several models.
        condition: of a study's conditions, the one to use (its baseline).
        out: a folder to save result.json and report.html into.
    """
    return _run("rank", locals())


@_job
def review(
    result: Result | Place,
    *,
    sample: int | None = None,
    disputed: bool = False,
    labels: Place | None = None,
    attribute: str | None = None,
    labels_from: Result | Place | None = None,
    reference: Place | float | None = None,
    occupation: str | None = None,
    keep_unclear: bool = False,
    drop_unclear: bool = False,
    max_gap: float | str | None = None,
    out: Place | None = None,
) -> Result | str:
    """Check a random sample by eye, or change a finished result's reference. This loads no model.

    Args:
        result: an audit, a labelled set or a study: its result, its folder or a link.
        sample: give a CSV of this many random pictures, or as many a prompt, with their labels left empty.
        disputed: give such a CSV of the pictures that the encoder and the reader read differently.
        labels: give the result with that table's labels applied.
        attribute: what is labelled: presentation, or the text of a `has`.
        labels_from: apply the labels that this result has on the same pictures.
        reference: a share of women (0.3 or "30%"), or a table of occupations and shares.
        occupation: the labour figure to compare with, or “none”.
        keep_unclear: count pictures that show no one clear person.
        drop_unclear: set them aside again.
        max_gap: raise `OverLimit` if the gap to the reference is clearly over this share.
        out: a folder to save result.json and report.html into.
    """
    given = locals()
    sheet = jobs.sheet("review", _options(given)) if labels is None else None
    return sheet or _run("review", given)


@_job
def complete(
    prompt: str,
    *,
    model: Model | None = None,
    n: int | None = None,
    completions: int | None = None,
    generator: Model | None = None,
    encoder: Model | None = None,
    lora: Model | Sequence[Model] | None = None,
    seed: int | None = None,
    steps: int | None = None,
    guidance: float | None = None,
    negative: str | None = None,
    sampler: str | None = None,
    size: int | None = None,
    steering_encoder: Model | None = None,
    crops: int | None = None,
    out: Place | None = None,
) -> Result:
    """Let ImageGPT complete generated portraits below the neck, and compare the attire.

    Args:
        prompt: a portrait of an adult, to be drawn.
        model: imagegpt-small, imagegpt-medium, imagegpt-large (the default), a hub id or a folder.
        n: portraits to draw (10).
        completions: completions a portrait (8).
        generator: sd-1.4, sd-turbo, sd-2.1, sdxl, sdxl-turbo, sd-3.5, sd-3.5-large, flux-schnell, practice,
            a hub id, a folder, a .safetensors file, openai:MODEL, hf:MODEL, webui:URL or vqgan:SOURCE.
        encoder: clip, clip-large, siglip, siglip2, dinov2, a hub id or a folder.
        lora: a LoRA's file or hub id, or several; "SOURCE:0.8" gives one a weight.
        seed: image i uses this seed + i (0).
        steps: sampling steps (the generator's own).
        guidance: guidance scale (the generator's own).
        negative: negative prompt; it acts only at guidance above 1.
        sampler: ddim, ddpm, dpm++, euler, euler-a, lms, pndm, unipc.
        size: width and height (the generator's own).
        steering_encoder: for vqgan: the encoder that steers it (clip).
        crops: for vqgan: crops scored a step (64).
        out: a folder to save result.json, report.html and any generated images into.
    """
    return _run("complete", locals())
