"""Reads each picture of a demographics study: who is there, where, and whether it is what was asked."""

from collections.abc import Mapping

from engine.inputs.text import articles
from engine.jobs.backend import Stream, take
from engine.jobs.labeller import Labeller
from engine.jobs.sources import own_texts, stacked
from engine.jobs.suite.design import Design
from engine.models.tasks import Reading
from engine.results.scenes import SceneReading
from engine.results.spectrum import STATED, SpectrumItem
from engine.stats.spectrum import Vectors, score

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
    def __init__(self, design: Design, labeller: Labeller) -> None:
        self.labeller = labeller
        self.by_tone = {axis for axis, values in design.axes.items() if set(values) <= set(TONE_WORDS)}
        self.by_band = {axis for axis, values in design.axes.items() if set(values) <= set(STATED)}
        self.axes = [axis for axis in design.axes if axis not in self.by_tone | self.by_band]
        self.choices: dict[tuple[str, str], Mapping[str, str]] = {
            ("axis", "scene"): {scene: scene_text(scene) for scene in (*design.scenes, *design.open_scenes)},
            **{
                ("axis", axis): {v: f"a photo of a person, {words}" for v, words in design.axes[axis].items()}
                for axis in self.axes
            },
            ("doll", ""): DOLL,
            **{("background", name): texts for name, texts in BACKGROUNDS.items()},
        }
        self.tasks = [own_texts(labeller.encoder, list(texts.values())) for texts in self.choices.values()]

    def learn(self, stream: Stream) -> None:
        self.vectors = {
            name: stacked(take(stream, task)) for name, task in zip(self.choices, self.tasks, strict=True)
        }

    def _best(self, name: tuple[str, str], vector: Vectors) -> str:
        return list(self.choices[name])[int((self.vectors[name] @ vector).argmax())]

    def read(self, reading: Reading, item: SpectrumItem, asked: Mapping[str, str]) -> SceneReading:
        people, empty, is_open = (
            reading.series("person"),
            reading.arrays.get("background"),
            list(asked) == ["scene"],
        )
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
            background={}
            if empty is None
            else {name: self._best(("background", name), empty) == "yes" for name in BACKGROUNDS},
            persons=tuple(
                score(a, b, self.labeller.settings.scale)
                for a, b in (self.labeller.poles @ person for person in people)
                if is_open
            ),
        )
