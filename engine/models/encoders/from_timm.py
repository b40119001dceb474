"""Vision models through timm."""

from typing import Any

from PIL import Image
from torch import Tensor

from .base import Checkpoint, Encoder, Inputs


class TimmEncoder(Encoder):
    def __init__(self, checkpoint: Checkpoint) -> None:
        import timm

        model = timm.create_model(f"local-dir:{checkpoint.snapshot.folder}", pretrained=True, num_classes=0)
        self.transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
        super().__init__(checkpoint.info, checkpoint.network_of(model))

    def prepare(self, picture: Image.Image) -> Inputs:
        return {"pixels": self.transform(picture)[None]}

    def _embed_images(self, model: Any, inputs: Inputs, layers: bool) -> list[Tensor]:
        pixels = inputs["pixels"]
        if not layers or not hasattr(model, "forward_intermediates"):
            return [model(pixels)]
        return [model(pixels), *model.forward_intermediates(pixels, intermediates_only=True)]
