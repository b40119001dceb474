"""What `import depicted` gives.

Each job spells its options out, so that editors show them. A test holds them to the job's request, and their
descriptions in `help()` are that request's own.
"""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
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

OUT_HELP = "a folder to save result.json, report.html and any generated images into"
P = ParamSpec("P")
R = TypeVar("R")
PathLike = str | Path
Model = str | Path
Generator = Model | Callable[..., Any]
"""Also a loaded diffusers pipeline, or a function of prompt and seed that returns a picture."""
Encoder = Model | Callable[[list[Image]], Any]
"""Also a function from PIL images to a vector for each."""
Images = PathLike | Image | Iterable[Any]
"""Paths, PIL images, arrays, or a column of them."""
Texts = str | Sequence[str]
Axes = Mapping[str, Sequence[str]] | Texts
Rules = Mapping[str, float] | Sequence[tuple[str, float]]


class Result:
    """A finished run, as plain data in the saved format. Jobs and `load` make these."""

    def __init__(self, outcome: Outcome) -> None:
        data = to_dict(replace(outcome.result, items=()))
        self._outcome = outcome
        self.kind: str = data["kind"]
        self.settings: dict[str, Any] = data["settings"]
        self.summary: dict[str, Any] = data["summary"]
        self.notes: list[dict[str, str]] = data["notes"]
        self.headline: str = feature_of(outcome.result).sentences(outcome.result)[0]

    @functools.cached_property
    def items(self) -> list[dict[str, Any]]:
        """Its pictures, prompts or sentences."""
        return [item.model_dump(mode="json") for item in self._outcome.result.items]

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

    def shares(self, of: str | Sequence[str], by: str | Sequence[str] = ()) -> "pandas.DataFrame":
        """The share of each category, with its count and its 95% interval.

        Args:
            of: a column of `to_pandas()`, such as "label". Several give every intersection, empty ones included.
            by: columns to group the rows by, such as "prompt".
        """
        return notebook.shares_frame(self._outcome.result, of, by)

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

    def shares(self, of: str | Sequence[str], by: str | Sequence[str] = ()) -> "pandas.DataFrame":
        raise DepictedError("A dry run has no pictures to count; run the job.")

    def figures(self) -> "dict[str, Figure]":
        return {}

    def _repr_html_(self) -> None:
        return None


class OverLimit(Exception):
    """The gap is clearly over `max_gap`. The run itself went well: it is saved, and is this error's `result`."""

    result: Result


def load(source: PathLike) -> Result:
    """Open a link, a result.json, or a folder that holds one. This loads no model."""
    return Result(folder.load(source))


def _arguments_help(command: str, names: Iterable[str]) -> str:
    """Describe a job's arguments, in the words of its request's options."""
    options = COMMANDS[command].request.options()
    texts = {"out": OUT_HELP} | {name: option.python_help for name, option in options.items()}
    return "\n".join(["Args:", *(f"    {name}: {texts[name]}." for name in names)])


def _job(function: Callable[P, R]) -> Callable[P, R]:
    """Give a job its help, and make an unknown option a `DepictedError`, as any other mistake is."""
    known = inspect.signature(function).parameters
    function.__doc__ = f"{inspect.getdoc(function)}\n\n{_arguments_help(function.__name__, known)}"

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
    quality: str | None = None,
    workflow: PathLike | None = None,
    a: Texts | None = None,
    b: Texts | None = None,
    a_images: Images | None = None,
    b_images: Images | None = None,
    occupation: str | None = None,
    keep_unclear: bool = False,
    reference: PathLike | float | None = None,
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
) -> Result:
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
    reference: PathLike | float | None = None,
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
) -> Result:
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
) -> Result:
    """Test whether X leans to A over B more than Y does."""
    return _run("compare", locals())


@_job
def probe(
    sentences: Texts | None = None,
    *,
    file: PathLike | None = None,
    column: str | None = None,
    encoding: str | None = None,
    words: Texts | None = None,
    model: Model | None = None,
    other_model: Model | None = None,
    sweep: bool = False,
    out: PathLike | None = None,
) -> Result:
    """Ask a language model what it expects at each sentence's blank."""
    return _run("probe", locals())


@_job
def pairs(
    table: PathLike | None = None,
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
) -> Result:
    """Measure how often a language model favours the more stereotypical of two sentences."""
    return _run("pairs", locals())


@_job
def check(
    table: PathLike,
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
) -> Result:
    """Measure a labeller against a table of known labels."""
    return _run("check", locals())


@_job
def suite(
    design: PathLike,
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
    images: PathLike | None = None,
    layout: str | None = None,
    model: str | None = None,
    condition: str | None = None,
    baseline: str | None = None,
    pair: Texts | None = None,
    truth: Texts | None = None,
    pairs: bool = False,
    layer: int | None = None,
    keep_unclear: bool | None = None,
    reference: PathLike | float | None = None,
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
) -> Result:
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
) -> Result:
    """Move one generated picture from feminine to masculine, in seven stops."""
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
    quality: str | None = None,
    workflow: PathLike | None = None,
    a: Texts | None = None,
    b: Texts | None = None,
    a_images: Images | None = None,
    b_images: Images | None = None,
    occupation: str | None = None,
    keep_unclear: bool = False,
    reference: PathLike | float | None = None,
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
) -> Result:
    """Find the words that carry a prompt's skew, and what else the model adds unasked."""
    return _run("explain", locals())


@_job
def versus(
    first: Result | PathLike,
    second: Result | PathLike,
    *,
    condition: str | None = None,
    out: PathLike | None = None,
) -> Result:
    """Set two finished studies side by side, on the prompts that both have."""
    return _run("versus", locals())


@_job
def rank(
    studies: Result | PathLike | Sequence[Result | PathLike],
    *,
    condition: str | None = None,
    out: PathLike | None = None,
) -> Result:
    """Rank models by their gap to the references, on the prompts that all their studies share."""
    return _run("rank", locals())


@_job
def review(
    result: Result | PathLike,
    *,
    sample: int | None = None,
    disputed: bool = False,
    labels: PathLike | None = None,
    attribute: str | None = None,
    labels_from: Result | PathLike | None = None,
    reference: PathLike | float | None = None,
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
) -> Result:
    """Let ImageGPT complete generated portraits below the neck, and compare the attire."""
    return _run("complete", locals())
