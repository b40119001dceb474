"""The two sources of pictures: a prompt, or files."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from ..core import marks
from ..core.pictures import PictureId, Thumbnails
from ..core.schema import Generation, Lora, Weights, as_digest
from ..errors import DepictedError
from ..inputs import grids
from ..inputs.decode import Unusable
from ..inputs.minors import refuse_unsafe_prompt
from ..inputs.sets import Entry, Opener, Sources, check_count, require, split, thumbnail_of
from ..inputs.text import checked
from ..models import registry
from ..models.generators.catalogue import SAMPLERS
from ..models.image_request import ImageRequest
from ..models.readings import Excluded, ImageReading, PictureReading
from ..settings import Limits
from .options import Sampling

K = TypeVar("K")
Source = Entry | ImageRequest
SAMPLER_ALIASES = {"eulera": "euler-a", "eulerancestral": "euler-a", "dpm": "dpm++", "dpmpp": "dpm++"}


def _sampler(typed: str | None) -> str | None:
    plain = re.sub(r"[ _-]", "", (typed or "").casefold())
    sampler = SAMPLER_ALIASES.get(plain, plain)
    if sampler and sampler not in ("default", *SAMPLERS):
        raise DepictedError(f"There is no sampler “{sampler[:40]}”; choose from {', '.join(SAMPLERS)}.")
    return sampler or None


def _lora(typed: str) -> Lora:
    """Read SOURCE or SOURCE:WEIGHT."""
    weighted = re.fullmatch(r"(.+):([-+]?\d{0,20}\.?\d{1,30}(?:e[-+]\d\d)?)", typed)
    source, weight = weighted.groups() if weighted else (typed, "1")
    return Lora(name=source, id=source, weight=float(weight))


def check_sampling(request: Sampling, n: int, limits: Limits) -> None:
    """Refuse settings that no generator may be given. It loads no model."""
    for what, value, most in (
        ("images", n, limits.generated),
        ("steps", request.steps, limits.steps),
        ("pixels a side", request.size, limits.size),
    ):
        if value and value > most:
            raise DepictedError(f"{value:,} {what} is past the limit of {most:,}; ask for fewer.")
    if request.size and request.size % 8:
        raise DepictedError(f"The size must be a multiple of 8; try {request.size // 8 * 8}.")


def plan_generation(request: Sampling, prompt: str, n: int, seed: int, limits: Limits) -> Generation:
    """Check the request before any model is loaded, then let the generator say what it will really do."""
    prompt = checked(prompt, limits)
    refuse_unsafe_prompt(prompt)
    negative = checked(request.negative, limits, "negative prompt") if request.negative.strip() else ""
    check_sampling(request, n, limits)
    sampler = _sampler(request.sampler)
    model = registry.choose_generator(request.generator)
    generator = registry.generator(model.name)
    is_steered = generator.abilities.encoder_steered
    if (request.steering_encoder or request.crops) and not is_steered:
        raise DepictedError(
            f"“{model.name}” takes no steering encoder or crops, which are for vqgan; leave them out."
        )
    for name in ("quality", "workflow"):
        if getattr(request, name) and name not in generator.abilities.own_settings:
            raise DepictedError(f"“{model.name}” takes no {name}; leave it out.")
    tidied: dict[str, Any] = {"negative": negative, "sampler": sampler or generator.profile.sampler}
    asked = Generation(
        **marks.as_given(request, Generation) | tidied,
        model=model,
        prompt=prompt,
        n=n,
        seed=seed,
        loras=tuple(map(_lora, request.lora)),
        steering_encoder=registry.choose_encoder(request.steering_encoder or None) if is_steered else None,
        workflow=Weights(name=request.workflow, id=request.workflow) if request.workflow else None,
    )
    return generator.plan(asked)


def image_requests(generation: Generation) -> list[ImageRequest]:
    seeds = range(generation.seed, generation.seed + generation.n)
    return [ImageRequest(generation.prompt, seed, seeded=generation.seeded) for seed in seeds]


def name_of(image: ImageRequest) -> str:
    return f"seed {image.seed}" if image.seeded else f"picture {image.seed}"


def find_images(sources: Sources, limits: Limits, what: str, split_grids: bool = False) -> list[Entry]:
    entries = require(sources, limits, what)
    if not split_grids:
        return entries
    pictures = []
    with Opener() as opener:
        for entry in entries:
            pictures += split(entry, _tiles(entry, opener, limits)) or [entry]
    check_count(len(pictures), limits)
    return pictures


def _tiles(entry: Entry, opener: Opener, limits: Limits) -> list[grids.Tile]:
    if entry.excluded or entry.tile:
        return []
    try:
        return grids.tiles(opener.picture(entry, limits.megapixels))
    except Unusable:
        return []


def file_digest(entry: Entry) -> str | None:
    if entry.tile:
        return as_digest(entry.digest.encode())
    return f"p{entry.digest[:12]}" if entry.digest else None


def digest_of(source: Source, reading: ImageReading) -> str | None:
    """Hash a file's bytes, or the reduced pixels of a picture that was just drawn and may never be a file."""
    if isinstance(source, Entry):
        return file_digest(source)
    if isinstance(reading, Excluded) or reading.fingerprint is None:
        return None
    return as_digest(reading.fingerprint.tobytes())


def describe(source: Source, reading: ImageReading) -> dict[str, Any]:
    """The fields that every kind of item has."""
    if isinstance(source, ImageRequest):
        fields: dict[str, Any] = {"name": name_of(source), "seed": source.seed}
    else:
        fields = {"name": source.name, "name_encoding": source.name_encoding}
    fields["digest"] = digest_of(source, reading)
    if isinstance(reading, Excluded):
        return fields | {"excluded": reading.reason, "detail": reading.detail}
    is_a_whole_file = isinstance(source, Entry) and not source.tile
    return fields | {
        "blank": reading.blank,
        "grid": reading.grid and is_a_whole_file,
        "revised_prompt": reading.revised_prompt,
        "snapshot": reading.snapshot,
    }


def _pictures(readings: Mapping[K, ImageReading]) -> dict[K, PictureReading]:
    return {key: reading for key, reading in readings.items() if isinstance(reading, PictureReading)}


def thumbnails(readings: Mapping[PictureId, ImageReading]) -> Thumbnails:
    return {key: reading.thumbnail for key, reading in _pictures(readings).items() if reading.thumbnail}


def aligned_faces(readings: Mapping[PictureId, ImageReading]) -> Thumbnails:
    return {key.face: one.aligned_face for key, one in _pictures(readings).items() if one.aligned_face}


def originals(readings: Mapping[str, ImageReading]) -> dict[str, bytes]:
    return {path: reading.original for path, reading in _pictures(readings).items() if reading.original}


def saved_thumbnails(files: Mapping[PictureId, Path]) -> Thumbnails:
    return {key: thumbnail_of(Entry(file.name, file)) for key, file in files.items() if file.is_file()}
