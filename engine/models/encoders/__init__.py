"""Image and text encoders from open_clip, transformers and timm, behind one interface."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from ...core.schema import OBJECT, ModelInfo
from ...settings import Precision
from .. import hub
from ..fingerprints import fingerprint

if TYPE_CHECKING:
    import torch

    from .base import Encoder

DEFAULT, FALLBACK = "clip", "siglip"
NAMED = {
    "clip": "timm/vit_base_patch32_clip_224.openai",
    "clip-large": "timm/vit_large_patch14_clip_224.openai",
    "siglip": "google/siglip-base-patch16-224",
    "siglip2": "google/siglip2-base-patch16-224",
    "dinov2": "facebook/dinov2-small",
}


class KnownWeights(NamedTuple):
    fingerprint: str
    commit: str


MEASURED = {
    "clip": KnownWeights("e6d1bd7789aa", "a6f597a30f7b82c51704746581f9a4e41421e878"),
    "siglip": KnownWeights("2c63cb7d1f2e", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"),
    "siglip2": KnownWeights("612923381c76", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"),
}
"""The weights that were measured against people's labels."""
OPENAI_ARCHITECTURES = {"clip": "ViT-B-32-quickgelu", "clip-large": "ViT-L-14-quickgelu"}
OPENAI_WEIGHTS = "open_clip_model.safetensors"


def measured_as(model: ModelInfo) -> str | None:
    """The short name under which these very weights were measured, if they were."""
    return next((name for name, (_, commit) in MEASURED.items() if model.revision == commit), None)


def _by_its_weights(source: str, snapshot: hub.Snapshot) -> hub.Snapshot:
    """A mirror can name another commit for the same weights, so measured ones always go by one commit."""
    commits = {weights: commit for name, (weights, commit) in MEASURED.items() if NAMED[name] == source}
    if not commits or snapshot.revision in commits.values():
        return snapshot
    known = (commits.get(fingerprint(file)) for file in snapshot.folder.glob("*.safetensors"))
    return replace(snapshot, revision=next(filter(None, known), snapshot.revision))


def files_of(name: str) -> hub.Files:
    if name in OPENAI_ARCHITECTURES:
        return hub.Files(NAMED[name], hub.FileLayout((OPENAI_WEIGHTS,), lambda names, marker: []))
    return hub.Files(NAMED.get(name, name), hub.ANY_ENCODER)


def load(name: str, target: "torch.device", precision: Precision) -> "Encoder":
    """Load an encoder. Only SigLIP's image tower heeds `precision`, and the rest take the device's usual one."""
    from . import from_siglip
    from .base import Checkpoint
    from .from_function import FunctionEncoder
    from .from_open_clip import OpenClipEncoder
    from .from_timm import TimmEncoder
    from .from_transformers import TransformersEncoder

    if name.startswith(OBJECT):
        return FunctionEncoder(name)
    source, layout = files_of(name)

    def openai(snapshot: hub.Snapshot) -> "Encoder":
        checkpoint = Checkpoint(name, source, _by_its_weights(source, snapshot), target)
        return OpenClipEncoder(checkpoint, OPENAI_ARCHITECTURES[name], snapshot.folder / OPENAI_WEIGHTS)

    def by_config(snapshot: hub.Snapshot) -> "Encoder":
        checkpoint = Checkpoint(name, source, _by_its_weights(source, snapshot), target)
        file = snapshot.folder / "config.json"
        config = json.loads(file.read_text(encoding="utf-8")) if file.is_file() else {}
        if config.get("model_type") == "siglip" and (snapshot.folder / from_siglip.WEIGHTS).is_file():
            return from_siglip.SiglipEncoder(checkpoint, precision)
        if "model_type" in config:
            return TransformersEncoder(checkpoint)
        if "architecture" in config:
            return TimmEncoder(checkpoint)
        return OpenClipEncoder(checkpoint, f"local-dir:{snapshot.folder}")

    return hub.load(source, layout, openai if name in OPENAI_ARCHITECTURES else by_config)
