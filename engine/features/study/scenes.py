"""Who and what is in a scene, by each value asked for, with gaps corrected for many tests."""

from collections.abc import Mapping, Sequence

from ...attributes.presentation import BANDS, STATED, Band, band_of
from ...core.schema import Data, Estimate, Index, Share
from ...core.sharing import fields
from ...stats import differences, means
from ...stats.association import holm
from ...stats.shares import clustered_interval

ALL = "all scenes"
ScenesOfPrompt = tuple[Mapping[str, str], Sequence["SceneReading"]]


class SceneReading(Data):
    people: Index
    doll: bool
    reads: dict[str, str] = {}
    """For each axis, the scene among them, the value that the picture is read as."""
    alike: dict[str, tuple[str, ...]] = {}
    """All the values that it fits, where the reader cannot tell them apart."""
    followed: dict[str, bool] = {}
    background: dict[str, bool] = {}
    persons: tuple[Share, ...] = ()
    """In a scene with no demographics, each person's score on the spectrum."""

    shareable = fields("people", "doll", "reads", "alike", "followed", "background", "persons")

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


class SceneCell(Data):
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
    cells: list[SceneCell]
    obeyed: list[Obeyed]
    crowds: list[Crowd]


def _cells(prompts: Sequence[ScenesOfPrompt]) -> list[SceneCell]:
    found: dict[tuple[str, str, str], dict[str, list[float]]] = {}
    for values, readings in prompts:
        for axis, value in values.items():
            for scene in {ALL, ALL if axis == "scene" else values.get("scene", ALL)}:
                for reading in readings:
                    for measure, amount in reading.measures(axis).items():
                        found.setdefault((measure, axis, scene), {}).setdefault(value, []).append(amount)
    cells: list[SceneCell] = []
    tests = {}
    for (measure, axis, scene), by_value in sorted(found.items()):
        for value, inside in by_value.items():
            outside = [amount for other, amounts in by_value.items() if other != value for amount in amounts]
            counts = measure == "people"
            estimate = (
                Estimate.of(means.mean(inside)) if counts else Estimate.share(int(sum(inside)), len(inside))
            )
            if outside and scene == ALL and axis != "scene":
                tests[len(cells)] = differences.two_samples(inside, outside, are_amounts=counts)
            others = sum(outside) / len(outside) if outside else None
            cells.append(
                SceneCell(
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
    return [cell.changed(p_holm=corrected.get(index)) for index, cell in enumerate(cells)]


def _obeyed(prompts: Sequence[ScenesOfPrompt]) -> list[Obeyed]:
    rows = []
    alike = {pair for _, readings in prompts for reading in readings for pair in reading.alike.items()}
    first_alike = {(axis, value): values[0] for axis, values in alike for value in values}

    def meant(axis: str, value: str) -> str:
        return STATED.get(value) or first_alike.get((axis, value), value)

    for axis, value in sorted({pair for values, _ in prompts for pair in values.items()}):
        asked: list[bool] = []
        unasked: list[bool] = []
        target = meant(axis, value)
        for values, readings in prompts:
            said = values.get(axis, "")
            reads = [reading.reads[axis] for reading in readings if axis in reading.reads]
            matches = [meant(axis, read) == target for read in reads]
            if said == value:
                asked += [reading.followed[axis] for reading in readings if axis in reading.followed]
            elif meant(axis, said) != target:
                unasked += matches
        if asked and unasked:
            is_more = sum(asked) / len(asked) > sum(unasked) / len(unasked)
            row = Obeyed(
                axis=axis,
                value=value,
                asked=Estimate.share(sum(asked), len(asked)),
                unasked=Estimate.share(sum(unasked), len(unasked)),
                p_holm=differences.two_samples(asked, unasked, are_amounts=False) if is_more else 1.0,
            )
            rows.append(row)
    corrected = holm([row.p_holm for row in rows])
    return [row.changed(p_holm=p) for row, p in zip(rows, corrected, strict=True)]


def _crowd(scene: str, readings: Sequence[SceneReading]) -> Crowd:
    """The detector finds bodies, many of which have no face to read, so these people are no rows of the table."""
    pictures = [list(map(band_of, reading.persons)) for reading in readings if reading.persons]
    sizes = list(map(len, pictures))

    def share(band: Band) -> Estimate:
        hits = [bands.count(band) for bands in pictures]
        return Estimate.of((sum(hits) / sum(sizes), *clustered_interval(hits, sizes)))

    return Crowd(
        scene=scene, people=sum(sizes), shares={band: share(band) if pictures else None for band in BANDS}
    )


def summarise_scenes(prompts: Sequence[ScenesOfPrompt]) -> SceneSummary:
    crowds = [_crowd(values["scene"], readings) for values, readings in prompts if list(values) == ["scene"]]
    return SceneSummary(cells=_cells(prompts), obeyed=_obeyed(prompts), crowds=crowds)
