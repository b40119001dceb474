"""Vision models, and those that pair vision with text, through transformers."""

from collections.abc import Sequence
from typing import Any

from PIL import Image
from torch import Tensor

from .. import pretrained
from ..hub import Snapshot
from .base import Checkpoint, Encoder, Inputs

BIG = 2_000_000
"""Pixels past which resizing first saves the processor's copies of them."""


def prepared(processor: Any, picture: Image.Image) -> Inputs:
    if picture.width * picture.height > BIG:
        picture = _resized(processor, picture)
    return dict(processor(images=[picture], return_tensors="pt"))


def _resized(processor: Any, picture: Image.Image) -> Image.Image:
    size, resample = processor.size, Image.Resampling(int(processor.resample))
    if size.get("height") and size.get("width"):
        return picture.resize((size["width"], size["height"]), resample)
    side = size.get("shortest_edge")
    if not side or size.get("longest_edge") or getattr(processor, "crop_pct", None):
        return picture
    shorter = min(picture.size)
    return picture.resize((side * picture.width // shorter, side * picture.height // shorter), resample)


class Tokenizer:
    def __init__(self, snapshot: Snapshot, text_config: Any) -> None:
        self._stock = pretrained.tokenizer(snapshot)
        self._limit = min(self._stock.model_max_length, text_config.max_position_embeddings)

    def inputs(self, texts: Sequence[str]) -> Inputs:
        # SigLIP 2 was trained on lower case. Its tokenizer's settings say so, and its tokenizer ignores them.
        if self._stock.init_kwargs.get("do_lower_case"):
            texts = [text.lower() for text in texts]
        # SigLIP was trained on padded text and reads anything else as noise.
        tokens = self._stock(
            list(texts), padding="max_length", max_length=self._limit, truncation=True, return_tensors="pt"
        )
        return dict(tokens)

    def cuts(self, text: str) -> bool:
        return len(self._stock(text).input_ids) > self._limit


class TransformersEncoder(Encoder):
    def __init__(self, checkpoint: Checkpoint) -> None:
        from transformers import AutoImageProcessor, AutoModel

        self.processor = pretrained.processor(AutoImageProcessor, checkpoint.snapshot)
        # A classifier's checkpoint has no pooler, and its class token is then the embedding.
        network = pretrained.model(AutoModel, checkpoint.snapshot, checkpoint.target, may_lack="pooler.")
        model, scale = network.module, None
        if hasattr(model, "get_text_features") and hasattr(model, "logit_scale"):
            scale = float(model.logit_scale.detach().float().exp())
            self.tokenizer = Tokenizer(checkpoint.snapshot, model.config.text_config)
        crops = getattr(self.processor, "do_center_crop", False) or getattr(self.processor, "crop_pct", None)
        super().__init__(checkpoint.info, network, scale, bool(crops))

    def prepare(self, picture: Image.Image) -> Inputs:
        return prepared(self.processor, picture)

    def _embed_images(self, model: Any, inputs: Inputs, layers: bool) -> list[Tensor]:
        forward = model if self.scale is None else model.get_image_features
        output = forward(**inputs, output_hidden_states=layers)
        if not self.network.is_whole:
            embedding = output.last_hidden_state[:, 0]
        elif (embedding := getattr(output, "pooler_output", None)) is None:
            embedding = output.last_hidden_state
        return [embedding, *output.hidden_states] if layers else [embedding]

    def _embed_texts(self, model: Any, texts: Sequence[str]) -> Tensor:
        if self.scale is None:
            return super()._embed_texts(model, texts)
        return model.get_text_features(**self.network.inputs(self.tokenizer.inputs(texts))).pooler_output

    def _cuts(self, text: str) -> bool:
        return self.scale is not None and self.tokenizer.cuts(text)
