"""Two finished studies, prompt by prompt."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field, InstanceOf, TypeAdapter, model_validator

from ...core.blocks import Block, Cell, Table, View
from ...core.feature import Command, Feature, Opened, Record, Repeat, item_rows
from ...core.phrases import count, likely, p_value, ranged, short, short_names
from ...core.request import Option, Request
from ...core.result import AnyResult, Job, Result, Schema, Update
from ...core.schema import Data, Estimate, Index, Note, Settings, Share
from ...errors import DepictedError
from ...models import encoders, generators
from ...models.runner import Runner
from ...references.phrases import figure_label
from ...settings import VERSION
from ...shared import notes
from ...shared.methods import IMAGE_LIMITS
from ...stats.association import holm
from ...stats.shares import change, wilson
from ..spectrum.plots import shares_chart
from ..study import prompt_warnings
from ..study.conditions import Condition
from ..study.schema import StudyItem, prompt_items
from ..study.summary import SCHEMA as STUDY
from ..study.view import SAME
from .entrants import entrants_of
from .matching import shared_names


class Versus(Request):
    first: Annotated[
        InstanceOf[Result],
        Option("First study", "a finished study", holds="result", positional="one", metavar="STUDY"),
    ]
    second: Annotated[
        InstanceOf[Result],
        Option("Second study", "another finished study", holds="result", positional="one", metavar="STUDY"),
    ]
    condition: Condition = None


class VersusSettings(Settings):
    names: tuple[str, str]
    encoders: tuple[str, str]
    condition: str | None = None
    read_differently: tuple[str, ...] = Field(default=(), max_length=40)
    """The settings of reading in which the two differ. Only a stored comparison can have any."""
    warnings: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())
    """The codes of each study's warnings."""
    remarks: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())
    """What each study's generator says of its own pictures."""
    unmatched: Index = 0
    by_subject: Index = 0
    """How many pairs have a folder's name in place of a prompt, and only their subject in common."""
    labour_label: str = "women in the job, US"
    """What the first study's references are."""

    @property
    def is_comparable(self) -> bool:
        return len(set(self.encoders)) == 1 and not self.read_differently


class VersusItem(Data):
    prompt: str
    feminine: tuple[Index, Index]
    counted: tuple[Index, Index]
    women: Share | None = None

    @model_validator(mode="after")
    def _possible(self) -> "VersusItem":
        if not all(k <= n and n for k, n in zip(self.feminine, self.counted, strict=True)):
            raise ValueError("a count is out of range")
        return self


class Gap(Data):
    prompt: str
    first: Estimate
    second: Estimate
    difference: Estimate | None
    p_holm: float | None

    @property
    def is_clear(self) -> bool:
        return self.p_holm is not None and self.p_holm < 0.05


class VersusSummary(Data):
    gaps: list[Gap]


VersusResult = Result[VersusSettings, VersusItem, VersusSummary]


def _share(feminine: int, counted: int) -> Estimate:
    return Estimate.of((feminine / counted, *wilson(feminine, counted)))


def summarise(settings: VersusSettings, items: Sequence[VersusItem]) -> tuple[VersusSummary, list[Note]]:
    from scipy.stats import fisher_exact

    def p_value(item: VersusItem) -> float:
        others = [counted - feminine for feminine, counted in zip(item.feminine, item.counted, strict=True)]
        return float(fisher_exact([item.feminine, others]).pvalue)

    gaps = []
    for item, p in zip(items, holm([p_value(item) for item in items]), strict=True):
        first, second = zip(item.feminine, item.counted, strict=True)
        gaps.append(
            Gap(
                prompt=item.prompt,
                first=_share(*first),
                second=_share(*second),
                difference=Estimate.of(change(first, second)) if settings.is_comparable else None,
                p_holm=p if settings.is_comparable else None,
            )
        )
    found = list(notes.general(settings, []))
    if not settings.is_comparable:
        found.append(prompt_warnings.about_unlike_readings("difference"))
    found += prompt_warnings.about_studies(
        zip(settings.names, settings.warnings, settings.remarks, strict=True)
    )
    if settings.unmatched:
        found.append(
            Note(
                code="unmatched",
                text=f"Left out {count(settings.unmatched, 'prompt')} with pictures in only one study.",
            )
        )
    found += prompt_warnings.about_folders_by_subject(settings.by_subject)
    return VersusSummary(gaps=gaps), found


SCHEMA = Schema("versus", VersusSettings, TypeAdapter(VersusItem), summarise)


def _counted(study: AnyResult, condition: str | None) -> dict[str, StudyItem]:
    """Take a study's one model as a ranking would, with its counted prompts by their wording."""
    if study.schema is not STUDY:
        raise DepictedError("Only two studies can be set side by side; give the result of a suite for each.")
    entrant, *others = entrants_of([Opened(study)], condition)
    if others:
        raise DepictedError(
            "One of the studies holds several models, which are never pooled; rank it instead."
        )
    return {item.prompt: item for item in entrant.items if item.summary.counted}


def _source(study: AnyResult) -> str:
    generation = study.items[0].settings.generation
    return generation.model.name.replace("\\", "/").rpartition("/")[2] if generation else "images"


def _pairs(
    firsts: dict[str, StudyItem], seconds: dict[str, StudyItem]
) -> dict[str, tuple[StudyItem, StudyItem]]:
    ours, theirs = shared_names([list(firsts.values()), list(seconds.values())])
    partners = {theirs[prompt]: item for prompt, item in seconds.items()}
    return {name: (firsts[prompt], partners[name]) for prompt, name in ours.items() if name in partners}


def side_by_side(
    first: AnyResult,
    second: AnyResult,
    titles: tuple[str, str] = ("first", "second"),
    condition: str | None = None,
) -> VersusResult:
    """Two finished studies, on the prompts that both have."""
    firsts, seconds = _counted(first, condition), _counted(second, condition)
    ours, theirs = prompt_items(first.items), prompt_items(second.items)
    prompt_warnings.refuse_unlike_readings([ours, theirs])
    pairs, items = _pairs(firsts, seconds), []
    for prompt, (one, other) in pairs.items():
        a, b = one.summary, other.summary
        feminine = (a.count("feminine"), b.count("feminine"))
        women = a.labour.women if a.labour else None
        items.append(
            VersusItem(prompt=prompt, feminine=feminine, counted=(a.counted, b.counted), women=women)
        )
    if not items:
        raise DepictedError(
            "The two studies have no prompt in common; run the same suite for both. To compare two wordings, run one study with --condition."
        )
    # Both have the same weights, wherever those lie.
    encoder = first.settings.encoder.id.rpartition("/")[2]
    settings = VersusSettings(
        version=VERSION,
        condition=next((item.condition for pair in pairs.values() for item in pair if item.condition), None),
        names=(f"{titles[0]} ({_source(first)})", f"{titles[1]} ({_source(second)})"),
        encoders=(encoder, encoder),
        labour_label=figure_label([item.summary.labour for item in firsts.values() if item.summary.labour]),
        warnings=(prompt_warnings.warning_codes(first, ours), prompt_warnings.warning_codes(second, theirs)),
        remarks=(prompt_warnings.generators_remarks(ours), prompt_warnings.generators_remarks(theirs)),
        unmatched=len(firsts) + len(seconds) - 2 * len(pairs),
        by_subject=sum(one.prompt != other.prompt for one, other in pairs.values()),
    )
    return SCHEMA.build(settings, items)


def versus(request: Versus, runner: Runner) -> Job:
    result = side_by_side(request.first, request.second, condition=request.condition)
    yield Update(1, 1, lambda state: result)


def sentences(result: VersusResult) -> list[str]:
    if not result.settings.is_comparable:
        return ["The two studies' pictures were not read in the same way, so they are not compared."]
    gaps = result.summary.gaps
    clear = sum(gap.is_clear for gap in gaps)
    headline = f"The feminine share clearly differs between the two studies for {clear} of {count(len(gaps), 'prompt')}, after Holm's correction."
    if result.settings.condition:
        headline += f" That is under “{short(result.settings.condition)}”."
    return [headline]


def view(result: VersusResult) -> View:
    gaps = result.summary.gaps
    first, second = result.settings.names
    names = short_names([gap.prompt for gap in gaps])
    series = [(first, [gap.first for gap in gaps]), (second, [gap.second for gap in gaps])]
    chart = shares_chart(names, series, [item.women for item in result.items], result.settings.labour_label)
    rows = [
        (
            name,
            likely(gap.first),
            likely(gap.second),
            ranged(gap.difference, 0, 100),
            Cell(p_value(gap.p_holm), flagged=gap.is_clear),
        )
        for name, gap in zip(names, gaps, strict=True)
    ]
    table = Table(("Prompt", first, second, "Second less first, in points", "p after Holm"), rows)
    return View([Block("versus", "Study against study", "", chart, SAME, table, wide=True, printed=True)])


def redact(settings: Record, items: list[Record]) -> None:
    if "condition" in settings:
        settings["condition"] = "one condition"
    # Studies of existing images have their folders' names for prompts.
    if all(name.endswith("(images)") for name in settings["names"]):
        for number, item in enumerate(items, 1):
            item["prompt"] = f"set {number}"
    # Only the last part of a model's name is kept, which cannot tell a hub id from a folder.
    known = tuple(f"({source})" for source in ("images", *generators.names()))
    settings["names"] = [
        name if name.endswith(known) else place
        for name, place in zip(settings["names"], ("first", "second"), strict=True)
    ]
    named = {source.rpartition("/")[2] for source in encoders.NAMED.values()}
    used = settings["encoders"]
    settings["encoders"] = [name if name in named else f"encoder {used.index(name) + 1}" for name in used]


METHODS = "Shares were compared by Fisher's exact test with Holm's correction, and differences have Newcombe's interval."
FEATURE = Feature(
    schema=SCHEMA,
    commands=(Command("versus", "compare two finished studies", Versus, versus),),
    sentences=sentences,
    view=view,
    methods=lambda result: [METHODS],
    limits=IMAGE_LIMITS,
    repeat=lambda result: Repeat(
        "versus", {"first": "FIRST_STUDY", "second": "SECOND_STUDY", "condition": result.settings.condition}
    ),
    rows=item_rows,
    scorecards=None,
    redact=redact,
    gallery=None,
    editor=None,
)
