"""What readings and pictures are stored under.

Stores and study folders outlive a release, so these are formats. They are written out here, and depend on no class's
name or fields. A test holds them to the settings' marks. A change in what a reading means needs a new `VERSION`.
"""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from ..core.schema import Generation, ModelInfo
from .image_request import ImageRequest

VERSION = 1


def _key(subject: str, models: Sequence[ModelInfo]) -> str:
    identities = ", ".join(f"({model.id!r}, {model.revision!r}, {model.precision!r})" for model in models)
    prefix = "" if VERSION == 1 else f"v{VERSION} "
    return hashlib.sha256(f"{prefix}[[{subject}], [{identities}]]".encode()).hexdigest()[:32]


def text_key(text: str, encoder: ModelInfo) -> str:
    return _key(f"'text', {text!r}", [encoder])


def file_key(digest: str, encoders: Sequence[ModelInfo]) -> str:
    return _key(f"'file', {digest!r}", encoders)


def _later_settings(made: Generation) -> dict[str, str]:
    """Those that are in a key only when they are set, so that the keys of earlier pictures stay as they are."""
    workflow = made.workflow.revision if made.workflow else None
    settings = {"quality": made.quality, "workflow": workflow, "schedule": made.schedule}
    return {name: value for name, value in settings.items() if value}


def drawing_key(request: ImageRequest, made: Generation, encoders: Sequence[ModelInfo], safety: bool) -> str:
    steer, steering = request.steer, "None"
    if steer:
        steering = f"Steer(toward={steer.toward!r}, away={steer.away!r}, strength={steer.strength!r}, how={steer.how!r})"
    fields = [f"Shot(prompt={request.prompt!r}, seed={request.seed}, steer={steering})"]
    fields += map(repr, (made.steps, made.guidance, made.negative, made.sampler, made.size, safety))
    fields += [f"lora {lora.id!r} {lora.revision} {lora.weight}" for lora in made.loras]
    if steerer := made.steering_encoder:
        fields.append(
            f"steered by {steerer.id!r} {steerer.revision} {steerer.precision} on {made.crops} crops"
        )
    fields += [f"{name} {value}" for name, value in _later_settings(made).items()]
    # In half precision, the noise of a seed differs between versions of torch.
    if made.runtime and made.model.precision != "fp32":
        fields.append(f"torch {made.runtime.torch}")
    return _key(", ".join(fields), [*encoders, made.model])


def marked_generation(made: Generation) -> dict[str, Any]:
    """The settings of drawing that a resumed study must match. They are listed, since they are part of the format."""
    marked = {
        "model": {"id": made.model.id, "revision": made.model.revision, "precision": made.model.precision},
        "n": made.n,
        "seed": made.seed,
        "steps": made.steps,
        "guidance": made.guidance,
        "negative": made.ignored.get("negative", made.negative),
        "sampler": made.sampler,
        "size": made.size,
    }
    if made.loras:
        marked["loras"] = [[lora.id, lora.revision, lora.weight] for lora in made.loras]
    if made.provider:
        marked["provider"] = made.provider
    if steerer := made.steering_encoder:
        marked |= {"steering_encoder": [steerer.id, steerer.revision, steerer.precision], "crops": made.crops}
    return marked | _later_settings(made)


def purchase_key(made: Generation, prompt: str, address: str, copy: int) -> str:
    """Name the folder of a service's pictures of one prompt.

    A run that asks twice for a number gets a second `copy`.
    """
    drawn = {name: value for name, value in marked_generation(made).items() if name not in ("n", "seed")}
    return hashlib.sha256(json.dumps([drawn, prompt, address, copy]).encode()).hexdigest()[:16]
