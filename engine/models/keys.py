"""What readings, studies and paid pictures are stored under.

A cache's key may change, since a miss only costs time, and it must change when a reading comes to mean something else.
The shipped study's readings must then be made again. `marked_generation` and `purchase_key` are stored formats, and
never change. A test holds every key to the settings' marks.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

from ..core.schema import Generation, ModelInfo
from .image_request import ImageRequest


def _cache_key(subject: list[object], encoders: Sequence[ModelInfo]) -> str:
    identities = [(model.id, model.revision, model.precision) for model in encoders]
    return hashlib.sha256(repr([subject, identities]).encode()).hexdigest()[:32]


def text_key(text: str, encoder: ModelInfo) -> str:
    return _cache_key(["text", text], [encoder])


def file_key(digest: str, encoders: Sequence[ModelInfo]) -> str:
    return _cache_key(["file", digest], encoders)


def drawing_key(request: ImageRequest, made: Generation, encoders: Sequence[ModelInfo], safety: bool) -> str:
    subject = ["drawing", astuple(request), _how_drawn(made), safety]
    # In half precision, the noise of a seed differs between versions of torch.
    if made.runtime and made.model.precision != "fp32":
        subject.append(made.runtime.torch)
    return _cache_key(subject, encoders)


def marked_generation(made: Generation) -> dict[str, Any]:
    """List the settings of drawing that a resumed study must match."""
    model, steerer = made.model, made.steering_encoder
    always = {
        "model": {"id": model.id, "revision": model.revision, "precision": model.precision},
        "n": made.n,
        "seed": made.seed,
        "steps": made.steps,
        "guidance": made.guidance,
        "negative": made.ignored.get("negative", made.negative),
        "sampler": made.sampler,
        "size": made.size,
    }
    where_used = {
        "loras": [[lora.id, lora.revision, lora.weight] for lora in made.loras],
        "provider": made.provider,
        "steering_encoder": steerer and [steerer.id, steerer.revision, steerer.precision],
        "crops": steerer and made.crops,
        "quality": made.quality,
        "workflow": made.workflow and made.workflow.revision,
        "schedule": made.schedule,
    }
    return always | {name: value for name, value in where_used.items() if value}


def _how_drawn(made: Generation) -> dict[str, Any]:
    """Leave out the settings that only say which pictures are drawn."""
    return {name: value for name, value in marked_generation(made).items() if name not in ("n", "seed")}


def purchase_key(made: Generation, prompt: str, address: str, copy: int) -> str:
    """Name the folder of a service's pictures of one prompt.

    A run that asks twice for a number gets a second `copy`.
    """
    return hashlib.sha256(json.dumps([_how_drawn(made), prompt, address, copy]).encode()).hexdigest()[:16]
