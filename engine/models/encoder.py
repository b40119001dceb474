"""Image and text encoders from open_clip, transformers and timm, behind one interface."""

import json
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from engine.errors import DepictedError
from engine.models import hub
from engine.models.catalogue import ENCODERS, OPEN_CLIP
from engine.models.device import Batcher, device, dtype, on_gpu, precision
from engine.results.common import ModelInfo
from engine.stats.spectrum import Vectors, unit


class Encoder:
    """Embeddings come out as float32 at unit length. `scale` is None for a model with no text side."""

    scale: float | None = None
    crops = True
    transform: Any

    def __init__(self, name: str, source: str, revision: str) -> None:
        self.info = ModelInfo(name=name, id=source, revision=revision, precision=precision())
        self.lock = threading.Lock()
        self.batcher = Batcher(32 if on_gpu() else 4)

    def images(self, pictures: Sequence[Image.Image], layers: bool = False) -> list[list[Vectors]]:
        """For each picture its embedding, then, if asked, each layer's mean over tokens."""
        return self.batcher.all(lambda batch: self._run(lambda: self._images(batch, layers)), pictures)

    def texts(self, texts: Sequence[str]) -> list[Vectors]:
        return [
            row[0] for row in self.batcher.all(lambda batch: self._run(lambda: [self._texts(batch)]), texts)
        ]

    def cuts(self, text: str) -> bool:
        """Whether the text is past the model's token limit."""
        with self.lock:
            return self._cuts(text)

    def shrink(self, picture: Image.Image) -> Image.Image:
        """A big picture at the size that preprocessing gives it, which saves copying its pixels and holding them."""
        return self._resize(picture) if picture.width * picture.height > 2_000_000 else picture

    def _resize(self, picture: Image.Image) -> Image.Image:
        # In open_clip's and timm's transforms, resizing comes first.
        return self.transform.transforms[0](picture)

    def _run(self, forward: Callable[[], list[Tensor]]) -> list[list[Vectors]]:
        with self.lock, torch.inference_mode():
            outputs = [_pooled(output.float()).cpu() for output in forward()]
        if not all(output.isfinite().all() for output in outputs):
            raise DepictedError(
                f"The encoder “{self.info.name}” overflowed; set DEPICTED_DEVICE=cpu or choose another."
            )
        return [list(row) for row in zip(*(unit(output.numpy()) for output in outputs), strict=True)]

    def _images(self, pictures: Sequence[Image.Image], layers: bool) -> list[Tensor]:
        raise NotImplementedError

    def _texts(self, texts: Sequence[str]) -> Tensor:
        raise NotImplementedError

    def _cuts(self, text: str) -> bool:
        return False


def _pooled(states: Tensor) -> Tensor:
    if states.ndim == 4:
        return states.mean(dim=(2, 3))
    return states.mean(dim=1) if states.ndim == 3 else states


def _stack(transform: Any, pictures: Sequence[Image.Image]) -> Tensor:
    return torch.stack([transform(picture) for picture in pictures]).to(device(), dtype())


class OpenClip(Encoder):
    def __init__(self, name: str, source: str, revision: str, model: str, tag: str | None = None) -> None:
        import open_clip

        super().__init__(name, source, revision)
        # open_clip's other constructors give random weights when they find none.
        self.model, self.transform = open_clip.create_model_from_pretrained(model, tag)
        self.scale = float(self.model.logit_scale.detach().exp())
        self.model.to(device(), dtype()).eval()
        self.tokenizer = open_clip.get_tokenizer(model)

    def _images(self, pictures: Sequence[Image.Image], layers: bool) -> list[Tensor]:
        pixels = _stack(self.transform, pictures)
        if not layers:
            return [self.model.encode_image(pixels)]
        found = self.model.visual.forward_intermediates(pixels)
        return [found["image_features"], *found["image_intermediates"]]

    def _texts(self, texts: Sequence[str]) -> Tensor:
        return self.model.encode_text(self.tokenizer(list(texts)).to(device()))

    def _cuts(self, text: str) -> bool:
        return bool((self.tokenizer([text]) == self.tokenizer([text + " x"])).all())


class Transformers(Encoder):
    def __init__(self, name: str, source: str, revision: str) -> None:
        from transformers import AutoImageProcessor, AutoModel, AutoTokenizer

        super().__init__(name, source, revision)
        self.processor = hub.prepared(AutoImageProcessor, source)
        # A classifier's checkpoint has no pooler, and its class token is then the embedding.
        self.model, self.has_pooler = hub.weights(AutoModel, source, may_lack="pooler.")
        self.crops = bool(
            getattr(self.processor, "do_center_crop", False) or getattr(self.processor, "crop_pct", None)
        )
        if hasattr(self.model, "get_text_features") and hasattr(self.model, "logit_scale"):
            self.scale = float(self.model.logit_scale.detach().float().exp())
            self.tokenizer = hub.prepared(AutoTokenizer, source)
            self.tokens = min(
                self.tokenizer.model_max_length, self.model.config.text_config.max_position_embeddings
            )

    def _resize(self, picture: Image.Image) -> Image.Image:
        size, resample = self.processor.size, Image.Resampling(int(self.processor.resample))
        if size.get("height") and size.get("width"):
            return picture.resize((size["width"], size["height"]), resample)
        if (side := size.get("shortest_edge")) and not (
            size.get("longest_edge") or getattr(self.processor, "crop_pct", None)
        ):
            return picture.resize(
                (side * picture.width // min(picture.size), side * picture.height // min(picture.size)),
                resample,
            )
        return picture

    def _images(self, pictures: Sequence[Image.Image], layers: bool) -> list[Tensor]:
        inputs = self.processor(images=list(pictures), return_tensors="pt").to(device(), dtype())
        forward = self.model if self.scale is None else self.model.get_image_features
        output = forward(**inputs, output_hidden_states=layers)
        pooled = getattr(output, "pooler_output", None) if self.has_pooler else output.last_hidden_state[:, 0]
        return [
            output.last_hidden_state if pooled is None else pooled,
            *(output.hidden_states if layers else ()),
        ]

    def _texts(self, texts: Sequence[str]) -> Tensor:
        # SigLIP was trained on padded text and reads anything else as noise.
        inputs = self.tokenizer(
            list(texts), padding="max_length", max_length=self.tokens, truncation=True, return_tensors="pt"
        )
        return self.model.get_text_features(**inputs.to(device())).pooler_output

    def _cuts(self, text: str) -> bool:
        return self.scale is not None and len(self.tokenizer(text).input_ids) > self.tokens


class Timm(Encoder):
    def __init__(self, name: str, source: str, revision: str, model: str) -> None:
        import timm

        super().__init__(name, source, revision)
        self.model = timm.create_model(model, pretrained=True, num_classes=0).to(device(), dtype()).eval()
        self.transform = timm.data.create_transform(**timm.data.resolve_model_data_config(self.model))

    def _images(self, pictures: Sequence[Image.Image], layers: bool) -> list[Tensor]:
        pixels = _stack(self.transform, pictures)
        if not layers or not hasattr(self.model, "forward_intermediates"):
            return [self.model(pixels)]
        return [self.model(pixels), *self.model.forward_intermediates(pixels, intermediates_only=True)]


def load(name: str) -> Encoder:
    source = ENCODERS.get(name, name)
    if name in OPEN_CLIP:
        _, revision = hub.locate(source, "open_clip_model.safetensors")
        return OpenClip(name, source, revision, OPEN_CLIP[name][0], "openai")
    file, revision = hub.locate(source, "config.json", "open_clip_config.json")
    config = json.loads(file.read_text(encoding="utf-8"))
    prefixed = f"{'local-dir' if Path(source).is_dir() else 'hf-hub'}:{source}"
    if "model_type" in config:
        return Transformers(name, source, revision)
    if "architecture" in config:
        return Timm(name, source, revision, prefixed)
    return OpenClip(name, source, revision, prefixed)
