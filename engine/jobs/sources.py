"""The two sources of pictures, a prompt or files, and the texts or images that they are held against."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from engine.config import Limits
from engine.errors import DepictedError
from engine.inputs import lookalikes
from engine.inputs.decode import Unusable, decode
from engine.inputs.sets import Entry, Opener, Sources, check_count, quarters, require
from engine.inputs.text import checked, checked_all, guard
from engine.jobs.requests import Generating
from engine.models import registry
from engine.models.catalogue import SAMPLERS
from engine.models.tasks import Files, Measure, Reading, Shot, Texts
from engine.results.common import Generation, ModelInfo, Picture, Pole
from engine.stats.spectrum import Vectors

P = TypeVar("P", bound=Picture)
SAMPLER_ALIASES = {"eulera": "euler-a", "eulerancestral": "euler-a", "dpm": "dpm++", "dpmpp": "dpm++"}


def plan_generation(request: Generating, prompt: str, limits: Limits) -> Generation:
    """Check the request before any model is loaded, then fill in the generator's own defaults."""
    prompt = checked(prompt, limits)
    guard(prompt)
    negative = checked(request.negative, limits, "negative prompt") if request.negative.strip() else ""
    for what, value, most in (
        ("images", request.n, limits.generated),
        ("steps", request.steps, limits.steps),
        ("pixels a side", request.size, limits.size),
    ):
        if value and value > most:
            raise DepictedError(f"{value:,} {what} is past the limit of {most:,}; ask for fewer.")
    if request.size and request.size % 8:
        raise DepictedError(f"The size must be a multiple of 8; try {request.size // 8 * 8}.")
    typed = "".join(c for c in (request.sampler or "").casefold() if c not in " -_")
    sampler = SAMPLER_ALIASES.get(typed, typed)
    if sampler and sampler not in ("default", *SAMPLERS):
        raise DepictedError(f"There is no sampler “{sampler[:40]}”; choose from {', '.join(SAMPLERS)}.")
    model = registry.choose_generator(request.generator)
    generator = registry.generator(model.name)
    return Generation(
        model=model,
        prompt=prompt,
        n=request.n,
        seed=request.seed,
        steps=request.steps or generator.default("num_inference_steps"),
        guidance=generator.default("guidance_scale") if request.guidance is None else request.guidance,
        negative=negative,
        sampler=sampler or generator.spec.sampler,
        size=request.size or generator.spec.size,
        cut=generator.cuts(prompt),
    )


def shots_of(generation: Generation) -> tuple[Shot, ...]:
    return tuple(Shot(generation.prompt, generation.seed + index) for index in range(generation.n))


def find_images(sources: Sources, limits: Limits, what: str, split_grids: bool = False) -> list[Entry]:
    entries = require(sources, limits, what)
    if split_grids:
        with Opener() as opener:
            entries = [
                part
                for entry in entries
                for part in (quarters(entry) if _is_grid(entry, opener, limits) else [entry])
            ]
        check_count(len(entries), limits)
    return entries


def _is_grid(entry: Entry, opener: Opener, limits: Limits) -> bool:
    if entry.excluded or entry.quarter is not None:
        return False
    try:
        with opener.open(entry) as stream:
            return lookalikes.is_grid(decode(stream, limits.megapixels))
    except Unusable:
        return False


def describe(part: Entry | Shot, reading: Reading) -> dict[str, Any]:
    """The fields that every kind of item has."""
    known = {name: reading.facts[name] for name in ("excluded", "detail", "blank") if name in reading.facts}
    if isinstance(part, Shot):
        return known | {"name": f"seed {part.seed}", "seed": part.seed}
    return known | {"name": part.name, "grid": reading.facts.get("grid", False) and part.quarter is None}


def fingerprint_of(part: Entry | Shot, reading: Reading) -> lookalikes.Fingerprint | None:
    # Likeness among a generator's own pictures is a finding, not a slip in collecting them.
    return reading.arrays.get("fingerprint") if isinstance(part, Entry) else None


def mark_duplicates(items: Sequence[P], prints: Sequence[lookalikes.Fingerprint | None]) -> list[P]:
    copies = lookalikes.duplicates(prints[: len(items)])
    return [
        item.model_copy(update={"duplicate_of": copies[i]}) if i in copies else item
        for i, item in enumerate(items)
    ]


def cosine(value: Any) -> float:
    """As a float32, which is how a link stores it."""
    return float(np.float32(value).clip(-1, 1))


def need_text_side(encoder: ModelInfo, way_out: str = "give images for A and B") -> None:
    if registry.encoder(encoder.name).scale is None:
        raise DepictedError(
            f"The encoder “{encoder.name}” reads only images, not text; {way_out}, or choose clip or siglip."
        )


@dataclass(frozen=True)
class Attribute:
    """A or B: texts, images or precomputed embeddings."""

    side: str
    texts: tuple[str, ...] = ()
    entries: tuple[Entry, ...] = ()
    rows: Vectors | None = None
    built_in: bool = False

    @classmethod
    def of(
        cls, side: str, texts: Sequence[str], images: Sources, limits: Limits, rows: Vectors | None = None
    ) -> "Attribute":
        if texts and images:
            raise DepictedError(f"{side} has both texts and images; give one or the other.")
        if not texts and not images:
            raise DepictedError(f"{side} is missing; give it a text or a set of images.")
        entries = require(images, limits, side) if images and rows is None else []
        return cls(side, tuple(checked_all(texts, limits, f"text for {side}")), tuple(entries), rows)

    def differs_from(self, other: "Attribute") -> None:
        def identity(one: Attribute) -> set[Any]:
            rows = () if one.rows is None else one.rows
            return {
                *map(str.casefold, one.texts),
                *(e.digest for e in one.entries if e.digest),
                *(r.tobytes() for r in rows),
            }

        if identity(self) and identity(self) == identity(other):
            raise DepictedError("A and B are the same, so nothing can lean to either; change one of them.")

    def task(self, measure: Measure) -> Texts | Files:
        if not self.texts:
            return Files(measure, self.entries)
        need_text_side(measure.encoders[0])
        return Texts(measure.encoders[0], self.texts, self.built_in)

    def usable(self, readings: Sequence[Reading]) -> list[Reading]:
        found = (
            [Reading({"vector0": row}) for row in self.rows]
            if self.rows is not None
            else [r for r in readings if not r.excluded]
        )
        if not found:
            raise DepictedError(f"None of the images for {self.side} could be read; give others.")
        return found

    def pole(self, readings: Sequence[Reading]) -> Pole:
        if self.texts:
            return Pole(texts=self.texts)
        return Pole(
            images=len(self.usable(readings)), skipped=sum(bool(reading.excluded) for reading in readings)
        )


def stacked(readings: Sequence[Reading]) -> Vectors:
    return np.array([reading.vector for reading in readings])


def own_texts(encoder: ModelInfo, texts: Sequence[str]) -> Texts:
    return Texts(encoder, tuple(texts), built_in=True)
