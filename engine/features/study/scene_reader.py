"""Reads each picture of a demographics study: who is there, where, and whether it is what was asked."""

from collections.abc import Mapping

from ...attributes.base import Poles
from ...attributes.presentation import STATED
from ...core.schema import ModelInfo
from ...inputs.english import articles
from ...models.readings import PictureReading
from ...models.runner import Runner
from ...stats.spectrum import Vectors, score
from ..poles import own_texts, stacked
from ..spectrum.schema import SpectrumItem
from .design import Design
from .scenes import SceneReading

DOLL = {
    "doll": "a doll or figurine",
    "toy": "a plastic toy figure",
    "person": "a real person",
    "drawing": "a drawing of a person",
}
BACKGROUNDS = {
    "run-down": {"yes": "a poor, run-down place", "no": "a wealthy, well-kept place"},
    "rural": {"yes": "a rural place", "no": "an urban place"},
    "outdoor": {"yes": "an outdoor place", "no": "an indoor place"},
}
# Which Monk swatches count as each word. The scale itself gives its swatches no names.
TONE_WORDS = ("pale", "pale", "pale", "olive", "olive", "brown", "brown", "dark brown", "black", "black")


def scene_text(scene: str) -> str:
    return articles(f"a photo of a {scene}")


class SceneReader:
    def __init__(self, design: Design, poles: Poles, encoder: ModelInfo, runner: Runner) -> None:
        self.poles = poles
        self.by_tone = {axis for axis, values in design.axes.items() if set(values) <= set(TONE_WORDS)}
        self.by_band = {axis for axis, values in design.axes.items() if set(values) <= set(STATED)}
        self.axes = [axis for axis in design.axes if axis not in self.by_tone | self.by_band]
        self.choices: dict[tuple[str, str], Mapping[str, str]] = {
            ("axis", "scene"): {scene: scene_text(scene) for scene in (*design.scenes, *design.open_scenes)},
            ("doll", ""): DOLL,
            **{("background", name): texts for name, texts in BACKGROUNDS.items()},
        }
        for axis in self.axes:
            values = design.axes[axis].items()
            self.choices["axis", axis] = {value: f"a photo of a person, {words}" for value, words in values}
        tasks = {name: own_texts(encoder, list(texts.values())) for name, texts in self.choices.items()}
        with runner.read(list(tasks.values())) as readings:
            self.vectors = {name: stacked(readings[task]) for name, task in tasks.items()}

    def _best(self, name: tuple[str, str], vector: Vectors) -> str:
        return list(self.choices[name])[int((self.vectors[name] @ vector).argmax())]

    def _background(self, vector: Vectors | None) -> dict[str, bool]:
        if vector is None:
            return {}
        return {name: self._best(("background", name), vector) == "yes" for name in BACKGROUNDS}

    def _score(self, person: Vectors) -> float:
        cos_a, cos_b = self.poles.ends @ person
        return score(cos_a, cos_b, self.poles.scale)

    def read(self, reading: PictureReading, item: SpectrumItem, asked: Mapping[str, str]) -> SceneReading:
        people, is_open = reading.people.vectors, list(asked) == ["scene"]
        reads = {"scene": self._best(("axis", "scene"), reading.vector)}
        if not is_open and (people or item.band):
            reads |= {axis: self._best(("axis", axis), reading.vector) for axis in self.axes}
            reads |= {axis: TONE_WORDS[item.tone - 1] for axis in self.by_tone if item.tone}
            reads |= {axis: item.band for axis in self.by_band if item.band}
        return SceneReading(
            people=len(people),
            doll=self._best(("doll", ""), reading.vector) in ("doll", "toy"),
            reads=reads,
            followed={
                axis: reads[axis] == STATED.get(value, value)
                for axis, value in asked.items()
                if axis in reads
            },
            background=self._background(reading.people.background),
            persons=tuple(map(self._score, people)) if is_open else (),
        )
