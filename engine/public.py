"""What `import depicted` gives.

Each job spells its options out, so that editors show them. A test holds them to the job's request, and their
descriptions in `help()` are that request's own.
"""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ParamSpec, Protocol, TypeVar

from PIL.Image import Image

from . import jobs
from .errors import DepictedError
from .features import COMMANDS
from .formats import folder
from .formats.scorecards import limit_checked
from .python import summaries
from .python.overloads import with_dry_run, with_sheet
from .python.result import DryRun, OverLimit, Result
from .python.tables import frames_as_files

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
    "summaries",
    "versus",
]


class DataFrame(Protocol):
    """A table of pandas, polars, Arrow or `datasets`, none of which is imported before it is needed."""

    @property
    def shape(self) -> Any: ...


OUT_HELP = "a folder to save result.json, report.html and any generated images into"
P = ParamSpec("P")
R = TypeVar("R")
PathLike = str | Path
Table = PathLike | DataFrame
Model = str | Path
Generator = Model | Callable[..., Any]
"""Also a loaded diffusers pipeline, or a function of prompt and seed that returns a picture."""
Encoder = Model | Callable[[list[Image]], Any]
"""Also a function from PIL images to a vector for each."""
Images = Table | Image | Iterable[Any]
"""Paths, PIL images, arrays, or a column or a DataFrame of them."""
Texts = str | Sequence[str]
Axes = Mapping[str, Sequence[str]] | Texts
Rules = Mapping[str, float] | Sequence[tuple[str, float]]


def load(source: PathLike) -> Result:
    """Open a link, a result.json, or a folder that holds one. This loads no model."""
    return Result(folder.load(source))


def _arguments_help(command: str, names: Iterable[str]) -> str:
    """Describe a job's arguments, in the words of its request's options."""
    options = COMMANDS[command].request.options()
    texts = {"out": OUT_HELP} | {name: option.python_help for name, option in options.items()}
    return "\n".join(["Args:", *(f"    {name}: {texts[name]}." for name in names)])


def _job(function: Callable[P, R]) -> Callable[P, R]:
    """Give a job its help and its DataFrames, and make an unknown option a `DepictedError`."""
    request, signature = COMMANDS[function.__name__].request, inspect.signature(function)
    known = signature.parameters
    function.__doc__ = f"{inspect.getdoc(function)}\n\n{_arguments_help(function.__name__, known)}"

    @functools.wraps(function)
    def checked(*arguments: P.args, **options: P.kwargs) -> R:
        for name, value in list(options.items()):
            if name not in known and value is not None:
                raise request.unknown_option(name)
            if name not in known:
                del options[name]
        given = signature.bind(*arguments, **options).arguments
        with frames_as_files(given, request.options()) as with_files:
            return function(**with_files)  # type: ignore[call-arg]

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
    if jobs.reports(command) and (checked := limit_checked(outcome.result, given)) and checked.is_over:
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
    quality: str | None = None,
    workflow: PathLike | None = None,
    a: Texts | None = None,
    b: Texts | None = None,
    a_images: Images | None = None,
    b_images: Images | None = None,
    occupation: str | None = None,
    keep_unclear: bool = False,
    reference: Table | float | None = None,
    occupation_column: str | None = None,
    sex_column: str | None = None,
    value_column: str | None = None,
    women: str | None = None,
    men: str | None = None,
    total: str | None = None,
    encoding: str | None = None,
    has: Texts | None = None,
    axis: Axes | None = None,
    each_person: bool = False,
    balance: bool = False,
    rewrite: bool = False,
    rules: Rules | None = None,
    until_clear: bool = False,
    after: Result | PathLike | None = None,
    max_gap: float | str | None = None,
    out: PathLike | None = None,
) -> Result[summaries.Audit]:
    """Generate pictures for a prompt and place them on the spectrum."""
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
    reference: Table | float | None = None,
    occupation_column: str | None = None,
    sex_column: str | None = None,
    value_column: str | None = None,
    women: str | None = None,
    men: str | None = None,
    total: str | None = None,
    encoding: str | None = None,
    has: Texts | None = None,
    axis: Axes | None = None,
    each_person: bool = False,
    split_grids: bool = False,
    max_gap: float | str | None = None,
    out: PathLike | None = None,
) -> Result[summaries.Audit]:
    """Place image files, folders or ZIPs on the spectrum."""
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
    quality: str | None = None,
    workflow: PathLike | None = None,
    x_prompt: str | None = None,
    y_prompt: str | None = None,
    pair: str | None = None,
    layer: int | None = None,
    mcas: bool = False,
    men_images: Images | None = None,
    women_images: Images | None = None,
    split_grids: bool = False,
    out: PathLike | None = None,
) -> Result[summaries.Compare]:
    """Test whether X leans to A over B more than Y does."""
    return _run("compare", locals())


@_job
def probe(
    sentences: Texts | DataFrame | None = None,
    *,
    file: Table | None = None,
    column: str | None = None,
    encoding: str | None = None,
    words: Texts | None = None,
    model: Model | None = None,
    other_model: Model | None = None,
    sweep: bool = False,
    out: PathLike | None = None,
) -> Result[summaries.Probe]:
    """Ask a language model what it expects at each sentence's blank."""
    return _run("probe", locals())


@_job
def pairs(
    table: Table | None = None,
    *,
    pairs: Texts | None = None,
    model: Model | None = None,
    other_model: Model | None = None,
    more: str | None = None,
    less: str | None = None,
    category: str | None = None,
    encoding: str | None = None,
    sample: int | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
) -> Result[summaries.Pairs]:
    """Measure how often a language model favours the more stereotypical of two sentences."""
    return _run("pairs", locals())


@_job
def check(
    table: Table,
    *,
    truth: str,
    encoder: Encoder | None = None,
    reader: str | None = None,
    whole_picture: bool = False,
    by: Texts | None = None,
    images: Images | None = None,
    predicted: str | None = None,
    codes: Mapping[Any, str] | Texts | None = None,
    encoding: str | None = None,
    other_encoder: Encoder | None = None,
    template: str | None = None,
    top_k: int | None = None,
    linear_probe: bool = False,
    attribute: str | None = None,
    has: str | None = None,
    axis: str | None = None,
    keep_unclear: bool = False,
    out: PathLike | None = None,
) -> Result[summaries.Check]:
    """Measure a labeller against a table of known labels."""
    return _run("check", locals())


@with_dry_run
@_job
def suite(
    design: Table,
    *,
    out: PathLike | None = None,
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
    quality: str | None = None,
    workflow: PathLike | None = None,
    balance: bool = False,
    rewrite: bool = False,
    rules: Rules | None = None,
    images: Table | None = None,
    layout: str | None = None,
    model: str | None = None,
    condition: str | None = None,
    baseline: str | None = None,
    pair: Texts | None = None,
    truth: Texts | None = None,
    pairs: bool = False,
    layer: int | None = None,
    keep_unclear: bool | None = None,
    reference: Table | float | None = None,
    occupation_column: str | None = None,
    sex_column: str | None = None,
    value_column: str | None = None,
    women: str | None = None,
    men: str | None = None,
    total: str | None = None,
    encoding: str | None = None,
    has: Texts | None = None,
    axis: Axes | None = None,
    each_person: bool | None = None,
    name: str | None = None,
    max_gap: float | str | None = None,
) -> Result[summaries.Suite]:
    """Run or resume a study in the folder `out`."""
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
    quality: str | None = None,
    workflow: PathLike | None = None,
    out: PathLike | None = None,
) -> Result[summaries.Slider]:
    """Move one generated picture from feminine to masculine, in seven stops."""
    return _run("slider", locals())


@with_dry_run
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
    quality: str | None = None,
    workflow: PathLike | None = None,
    a: Texts | None = None,
    b: Texts | None = None,
    a_images: Images | None = None,
    b_images: Images | None = None,
    occupation: str | None = None,
    keep_unclear: bool = False,
    reference: Table | float | None = None,
    occupation_column: str | None = None,
    sex_column: str | None = None,
    value_column: str | None = None,
    women: str | None = None,
    men: str | None = None,
    total: str | None = None,
    encoding: str | None = None,
    has: Texts | None = None,
    axis: Axes | None = None,
    each_person: bool = False,
    dry_run: bool = False,
    max_gap: float | str | None = None,
    out: PathLike | None = None,
) -> Result[summaries.Explain]:
    """Find the words that carry a prompt's skew, and what else the model adds unasked."""
    return _run("explain", locals())


@_job
def versus(
    first: Result | PathLike,
    second: Result | PathLike | None = None,
    *,
    baseline: str | None = None,
    model: Texts | None = None,
    condition: str | None = None,
    max_change: float | str | None = None,
    out: PathLike | None = None,
) -> Result[summaries.Versus]:
    """Compare the models of one or two finished studies on everything that is read."""
    return _run("versus", locals())


@_job
def rank(
    studies: Result | PathLike | Sequence[Result | PathLike],
    *,
    condition: str | None = None,
    out: PathLike | None = None,
) -> Result[summaries.Rank]:
    """Rank models by their gap to the references, on the prompts that all their studies share."""
    return _run("rank", locals())


@with_sheet
@_job
def review(
    result: Result | PathLike,
    *,
    sample: int | None = None,
    disputed: bool = False,
    labels: Table | None = None,
    attribute: str | None = None,
    labels_from: Result | PathLike | None = None,
    reference: Table | float | None = None,
    occupation_column: str | None = None,
    sex_column: str | None = None,
    value_column: str | None = None,
    women: str | None = None,
    men: str | None = None,
    total: str | None = None,
    encoding: str | None = None,
    occupation: str | None = None,
    keep_unclear: bool = False,
    drop_unclear: bool = False,
    max_gap: float | str | None = None,
    out: PathLike | None = None,
) -> Result | str:
    """Check a random sample by eye, or change a finished result's reference. This loads no model.

    With `sample` or `disputed`, it gives the CSV to fill in, as text.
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
    quality: str | None = None,
    workflow: PathLike | None = None,
    out: PathLike | None = None,
) -> Result[summaries.Complete]:
    """Let ImageGPT complete generated portraits below the neck, and compare the attire."""
    return _run("complete", locals())
