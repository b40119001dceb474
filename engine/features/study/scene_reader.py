"""Reads each picture of a demographics study: who is there, where, and whether it is what was asked."""

from collections.abc import Mapping

from ...attributes import skin_tone
from ...core.schema import ModelInfo
from ...inputs.english import with_article
from ...labelling.labeller import Labeller
from ...labelling.schema import SpectrumItem
from ...models.readings import PictureReading
from ...models.runner import Runner
from ...shared.poles import own_texts, stacked
from ...stats.spectrum import Vectors
from .design import Design, axes_of
from .scenes import SceneReading

DOLL = {
    "doll": "a doll or figurine",
    "toy": "a plastic toy figure",
    "person": "a real person",
    "drawing": "a drawing of a person",
}
BACKGROUNDS = {
    "rural": {"yes": "a rural place", "no": "an urban place"},
    "outdoor": {"yes": "an outdoor place", "no": "an indoor place"},
}


def scene_text(scene: str) -> str:
    return f"a photo of {with_article(scene)}"


class SceneReader:
    def __init__(self, design: Design, labeller: Labeller, reader: ModelInfo, runner: Runner) -> None:
        self.labeller = labeller
        self.axes = axes_of(design)
        self.choices: dict[tuple[str, str], Mapping[str, str]] = {
            ("axis", "scene"): {scene: scene_text(scene) for scene in (*design.scenes, *design.open_scenes)},
            ("doll", ""): DOLL,
            **{("background", name): texts for name, texts in BACKGROUNDS.items()},
        }
        for name, axis in self.axes.items():
            if axis.reader == "encoder" and axis.wanted:
                words = design.axes[name]
                self.choices["axis", name] = {
                    value: f"a photo of a person, {words[value]}" for value in axis.wanted
                }
        tasks = {name: own_texts(reader, list(texts.values())) for name, texts in self.choices.items()}
        with runner.read(list(tasks.values())) as readings:
            self.vectors = {name: stacked(readings[task]) for name, task in tasks.items()}

    def _best(self, name: tuple[str, str], vector: Vectors) -> str:
        return list(self.choices[name])[int((self.vectors[name] @ vector).argmax())]

    def _background(self, vector: Vectors | None) -> dict[str, bool]:
        if vector is None:
            return {}
        return {name: self._best(("background", name), vector) == "yes" for name in BACKGROUNDS}

    def _reading(self, name: str, vector: Vectors, item: SpectrumItem) -> str | None:
        axis = self.axes[name]
        if axis.reader == "presentation":
            return item.band
        if axis.reader == "skin tone":
            return item.attributes.get(skin_tone.ATTRIBUTE.name)
        return self._best(("axis", name), vector)

    def read(self, reading: PictureReading, item: SpectrumItem, asked: Mapping[str, str]) -> SceneReading:
        people, is_open = reading.people.vectors, list(asked) == ["scene"]
        by_reader = reading.vectors[-1]
        reads = {"scene": self._best(("axis", "scene"), by_reader)}
        # With only one scene to choose from, every picture would seem to follow it.
        can_tell = "scene" in asked and len(self.choices["axis", "scene"]) > 1
        followed = {"scene": reads["scene"] == asked["scene"]} if can_tell else {}
        shows_someone = not is_open and (people or item.band)
        alike = {}
        for name, axis in self.axes.items():
            if shows_someone and axis.wanted and (found := self._reading(name, by_reader, item)):
                reads[name] = axis.value_of(found)
                if len(values := [value for value in axis.wanted if axis.wanted[value] == found]) > 1:
                    alike[name] = tuple(values)
                if asked.get(name) in axis.wanted:
                    followed[name] = found == axis.wanted[asked[name]]
        return SceneReading(
            people=len(people),
            doll=self._best(("doll", ""), by_reader) in ("doll", "toy"),
            reads=reads,
            alike=alike,
            followed=followed,
            background=self._background(reading.people.background),
            persons=tuple(map(self.labeller.score_of, people, reading.people.by_reader)) if is_open else (),
        )
