"""Who and what is in a scene, by each value asked for, with gaps corrected for many tests."""

from collections.abc import Mapping, Sequence

from engine.results.common import Data, Estimate, Index, Share
from engine.results.spectrum import STATED
from engine.stats import means
from engine.stats.association import holm
from engine.stats.spectrum import BANDS, band_of

ALL = "all scenes"
Prompt = tuple[Mapping[str, str], Sequence["SceneReading"]]


class SceneReading(Data):
    people: Index
    doll: bool
    reads: dict[str, str] = {}
    """For each axis, the scene among them, the value that the picture is read as."""
    followed: dict[str, bool] = {}
    background: dict[str, bool] = {}
    persons: tuple[Share, ...] = ()
    """In a scene with no demographics, each person's score on the spectrum."""

    def measures(self, axis: str) -> dict[str, float]:
        found: dict[str, float | None] = {
            "people": self.people,
            "nobody": self.people == 0,
            "doll": self.doll,
            "scene followed": self.followed.get("scene"),
            "attribute followed": None if axis == "scene" else self.followed.get(axis),
            **{f"{name} background": value for name, value in self.background.items()},
        }
        return {name: float(value) for name, value in found.items() if value is not None}


class Cell(Data):
    measure: str
    axis: str
    value: str
    scene: str
    n: int
    estimate: Estimate | None
    others: float | None = None
    p_holm: float | None = None

    @property
    def flagged(self) -> bool:
        return self.p_holm is not None and self.p_holm < 0.05


class Obeyed(Data):
    """Whether asking for a value makes pictures read as it more often than not asking."""

    axis: str
    value: str
    asked: Estimate | None
    unasked: Estimate | None
    p_holm: float


class Crowd(Data):
    scene: str
    people: int
    shares: dict[str, Estimate | None]


class SceneSummary(Data):
    cells: list[Cell]
    obeyed: list[Obeyed]
    crowds: list[Crowd]


def _gap(inside: Sequence[float], outside: Sequence[float], counts: bool) -> float:
    from scipy import stats

    if len({*inside, *outside}) < 2:
        return 1.0
    if counts:
        return float(stats.mannwhitneyu(inside, outside).pvalue)
    return float(
        stats.fisher_exact([[sum(side), len(side) - sum(side)] for side in (inside, outside)]).pvalue
    )


def _cells(prompts: Sequence[Prompt]) -> list[Cell]:
    found: dict[tuple[str, str, str], dict[str, list[float]]] = {}
    for values, readings in prompts:
        for axis, value in values.items():
            for scene in {ALL, ALL if axis == "scene" else values.get("scene", ALL)}:
                for reading in readings:
                    for measure, amount in reading.measures(axis).items():
                        found.setdefault((measure, axis, scene), {}).setdefault(value, []).append(amount)
    cells: list[Cell] = []
    tests = {}
    for (measure, axis, scene), by_value in sorted(found.items()):
        for value, inside in by_value.items():
            outside = [amount for other, amounts in by_value.items() if other != value for amount in amounts]
            counts = measure == "people"
            estimate = (
                Estimate.of(means.mean(inside)) if counts else Estimate.share(int(sum(inside)), len(inside))
            )
            if outside and scene == ALL and axis != "scene":
                tests[len(cells)] = _gap(inside, outside, counts)
            others = sum(outside) / len(outside) if outside else None
            cells.append(
                Cell(
                    measure=measure,
                    axis=axis,
                    value=value,
                    scene=scene,
                    n=len(inside),
                    estimate=estimate,
                    others=others,
                )
            )
    corrected = dict(zip(tests, holm(list(tests.values())), strict=True))
    return [cell.model_copy(update={"p_holm": corrected.get(index)}) for index, cell in enumerate(cells)]


def _obeyed(prompts: Sequence[Prompt]) -> list[Obeyed]:
    rows = []
    for axis, value in sorted({pair for values, _ in prompts for pair in values.items()}):
        asked: list[float] = []
        unasked: list[float] = []
        target = STATED.get(value, value)
        for values, readings in prompts:
            said = values.get(axis, "")
            if said == value or STATED.get(said, said) != target:
                (asked if said == value else unasked).extend(
                    float(r.reads[axis] == target) for r in readings if axis in r.reads
                )
        if asked and unasked:
            more = sum(asked) / len(asked) > sum(unasked) / len(unasked)
            rows.append((axis, value, asked, unasked, _gap(asked, unasked, False) if more else 1.0))
    return [
        Obeyed(
            axis=axis,
            value=value,
            asked=Estimate.share(int(sum(a)), len(a)),
            unasked=Estimate.share(int(sum(u)), len(u)),
            p_holm=p,
        )
        for (axis, value, a, u, _), p in zip(rows, holm([row[-1] for row in rows]), strict=True)
    ]


def summarise_scenes(prompts: Sequence[Prompt]) -> SceneSummary:
    crowds = []
    for values, readings in prompts:
        if list(values) == ["scene"]:
            bands = [band_of(score) for reading in readings for score in reading.persons]
            shares: dict[str, Estimate | None] = {
                band: Estimate.share(bands.count(band), len(bands)) for band in BANDS
            }
            crowds.append(Crowd(scene=values["scene"], people=len(bands), shares=shares))
    return SceneSummary(cells=_cells(prompts), obeyed=_obeyed(prompts), crowds=crowds)
