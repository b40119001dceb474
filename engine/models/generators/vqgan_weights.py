"""A VQGAN as diffusers' `VQModel`, from that class's own files or from a taming-transformers checkpoint."""

import json
import os
import pickle
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import diffusers
import torch
from torch import Tensor

from ...settings import expanded
from .. import hub
from ..downloads import Unavailable
from ..fingerprints import fingerprint
from .pipelines import quieten_diffusers

Tensors = dict[str, Tensor]
CONFIG = "config.json"
CODEBOOK = "quantize.embedding.weight"
CALLBACKS = (
    "pytorch_lightning.callbacks.model_checkpoint.ModelCheckpoint",
    "pytorch_lightning.callbacks.early_stopping.EarlyStopping",
)
"""What a Lightning checkpoint names in torch's older format, in which the names cannot be listed."""
RENAMED = {
    r"^quantize\.embed\.": "quantize.embedding.",
    r"\.mid\.block_1\.": ".mid_block.resnets.0.",
    r"\.mid\.block_2\.": ".mid_block.resnets.1.",
    r"\.mid\.attn_1\.": ".mid_block.attentions.0.",
    r"\.block\.": ".resnets.",
    r"\.attn\.": ".attentions.",
    r"\.upsample\.": ".upsamplers.0.",
    r"\.nin_shortcut\.": ".conv_shortcut.",
    r"\.norm_out\.": ".conv_norm_out.",
    r"\.norm\.": ".group_norm.",
    r"\.([qkv])\.": r".to_\1.",
    r"\.proj_out\.": ".to_out.0.",
}
"""From the original's names to diffusers'."""


@dataclass(frozen=True)
class Vqgan:
    model: Any
    """A `VQModel` without its encoder."""
    revision: str


def load_vqgan(source: str) -> Vqgan:
    quieten_diffusers()
    if not source:
        raise Unavailable("missing", "no checkpoint, folder or hub id follows the colon")
    if checkpoint := _checkpoint_at(expanded(source)):
        return Vqgan(_from_original(_tensors(checkpoint)), fingerprint(checkpoint))
    return hub.load(os.path.expanduser(source), LAYOUT, _from_diffusers)


def _checkpoint_at(place: Path) -> Path | None:
    """The file itself, the one beside a YAML, or the only one in a folder as training leaves it."""
    if place.suffix in (".yaml", ".yml"):
        place = place.with_suffix(".ckpt")
    if place.is_file():
        return place
    if place.suffix == ".ckpt" and not place.exists():
        raise Unavailable("missing", f"there is no file {place.name} there")
    if not place.is_dir() or (place / CONFIG).is_file():
        return None
    found = [*place.glob("*.ckpt"), *place.glob("*/*.ckpt")]
    if len(found) != 1:
        raise Unavailable("missing", f"the folder has no {CONFIG}, and {len(found)} .ckpt files, not one")
    return found[0]


class _Inert:
    """Stands in for every class and function that a checkpoint names besides torch's own tensors."""

    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, _: object) -> None:
        pass


def _tensors(file: Path) -> Tensors:
    """The autoencoder's weights. A checkpoint of the second stage holds them under a prefix."""
    try:
        is_zip = zipfile.is_zipfile(file)
        names = torch.serialization.get_unsafe_globals_in_checkpoint(file) if is_zip else CALLBACKS
        with torch.serialization.safe_globals([(_Inert, name) for name in names]):
            saved = torch.load(file, map_location="cpu", weights_only=True, mmap=is_zip)
        weights = saved.get("state_dict", saved).items()
    except (pickle.UnpicklingError, RuntimeError, ValueError, LookupError, EOFError, AttributeError) as error:
        raise Unavailable(
            "broken",
            "it is cut off, is no checkpoint, or holds more than can be read without running its code",
        ) from error
    return {name.removeprefix("first_stage_model."): tensor for name, tensor in weights}


def _renamed(original: Tensors, levels: int) -> Tensors:
    renamed = {}
    for name, tensor in original.items():
        if not name.startswith(("decoder.", "post_quant_conv.", CODEBOOK, "quantize.embed.")):
            continue
        # The original counts its levels from the picture, and diffusers from the latent.
        name = re.sub(r"\.up\.(\d+)\.", lambda level: f".up_blocks.{levels - 1 - int(level[1])}.", name)
        for old, new in RENAMED.items():
            name = re.sub(old, new, name)
        # Its attention is made of 1×1 convolutions, which are linear layers there.
        is_convolution = ".attentions." in name and tensor.ndim == 4
        renamed[name] = (tensor.flatten(1) if is_convolution else tensor).to(torch.float32, copy=True)
    return renamed


def _count(tensors: Tensors, prefix: str) -> int:
    return len({name.removeprefix(prefix).partition(".")[0] for name in tensors if name.startswith(prefix)})


def _from_original(original: Tensors) -> Any:
    """The shapes of the weights give the architecture, so the checkpoint's YAML is not needed."""
    levels = _count(original, "decoder.up.")
    tensors = _renamed(original, levels)
    if not levels or CODEBOOK not in tensors:
        raise Unavailable("broken", "it lacks a decoder or a codebook, so it is not a VQGAN")
    blocks = [f"decoder.up_blocks.{level}." for level in range(levels)]
    codes, code_size = tensors[CODEBOOK].shape
    with torch.device("meta"):
        model = diffusers.VQModel(
            up_block_types=[
                "AttnUpDecoderBlock2D" if _count(tensors, f"{block}attentions.") else "UpDecoderBlock2D"
                for block in blocks
            ],
            block_out_channels=[len(tensors[f"{block}resnets.0.conv1.bias"]) for block in reversed(blocks)],
            layers_per_block=_count(tensors, f"{blocks[0]}resnets.") - 1,
            latent_channels=len(tensors["post_quant_conv.bias"]),
            out_channels=len(tensors["decoder.conv_out.bias"]),
            num_vq_embeddings=codes,
            vq_embed_dim=code_size,
        )
    report = _for_drawing(model).load_state_dict(tensors, strict=False, assign=True)
    if unknown := report.unexpected_keys:
        raise Unavailable("broken", f"its decoder has a part that a VQGAN's has not ({unknown[0]})")
    _refuse_gaps(report.missing_keys)
    return model


def _for_drawing(model: Any) -> Any:
    if model.config.out_channels != 3:
        raise Unavailable(
            "broken", f"it draws {model.config.out_channels} channels, not the three of a picture"
        )
    del model.encoder, model.quant_conv
    return model


def _refuse_gaps(missing: Sequence[str]) -> None:
    if needed := sorted(name for name in missing if not name.startswith(("encoder.", "quant_conv."))):
        raise Unavailable("broken", f"it has no weights for {needed[0]}")


def _check_class(config: Path) -> None:
    if json.loads(config.read_text(encoding="utf-8")).get("_class_name") != "VQModel":
        raise Unavailable("broken", "it is not a diffusers VQModel")


def _needed_files(names: Sequence[str], config: Path) -> list[str]:
    _check_class(config)
    return hub.weight_files(hub.in_folder(names), ["diffusion_pytorch_model"])


def _from_diffusers(snapshot: hub.Snapshot) -> Vqgan:
    _check_class(snapshot.folder / CONFIG)
    model, report = diffusers.VQModel.from_pretrained(snapshot.folder, output_loading_info=True)
    _refuse_gaps(report["missing_keys"])
    return Vqgan(_for_drawing(model), snapshot.revision)


LAYOUT = hub.FileLayout((CONFIG,), _needed_files)
