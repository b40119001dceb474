"""Stable Diffusion's safety checker, for generators that have none of their own."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image

from .. import hub, pretrained
from ..device import device
from ..encoders.base import Inputs, collate
from ..locks import ProcessLock

SOURCE = "CompVis/stable-diffusion-safety-checker"


class SafetyChecker:
    def __init__(self, snapshot: hub.Snapshot) -> None:
        from diffusers.pipelines.stable_diffusion.safety_checker import StableDiffusionSafetyChecker
        from transformers import CLIPImageProcessor

        self.processor = pretrained.processor(CLIPImageProcessor, snapshot)
        self.network = pretrained.model(StableDiffusionSafetyChecker, snapshot, device()).network
        self.lock = ProcessLock()

    def place(self) -> None:
        with self.lock:
            self.network.placed()

    def prepare(self, picture: Image.Image) -> Inputs:
        return {"clip_input": self.processor(images=picture, return_tensors="pt").pixel_values}

    def flags(self, batch: Sequence[Inputs]) -> list[bool]:
        if not batch:
            return []
        with self.lock:
            model = self.network.placed()
            # It blacks out the pictures that it is given, so it is given stand-ins.
            stand_ins = np.zeros((len(batch), 1, 1, 3))
            with torch.inference_mode():
                _, flagged = model(**self.network.inputs(collate(batch)), images=stand_ins)
        return [bool(flag) for flag in flagged]


def load_checker() -> SafetyChecker:
    return hub.load(SOURCE, hub.single_model("config.json"), SafetyChecker)
