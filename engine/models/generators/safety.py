"""Stable Diffusion's safety checker, for generators that have none of their own."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image

from .. import hub, pretrained
from ..device import SingleNetwork, device
from ..encoders.base import Inputs, collate

SOURCE = "CompVis/stable-diffusion-safety-checker"


class SafetyChecker(SingleNetwork):
    def __init__(self, snapshot: hub.Snapshot) -> None:
        from diffusers.pipelines.stable_diffusion.safety_checker import StableDiffusionSafetyChecker
        from transformers import CLIPImageProcessor

        self.processor = pretrained.processor(CLIPImageProcessor, snapshot)
        super().__init__(pretrained.model(StableDiffusionSafetyChecker, snapshot, device()))

    def prepare(self, picture: Image.Image) -> Inputs:
        return {"clip_input": self.processor(images=picture, return_tensors="pt").pixel_values}

    def flags(self, batch: Sequence[Inputs]) -> list[bool]:
        if not batch:
            return []
        # It blacks out the pictures that it is given, so it is given stand-ins.
        stand_ins = np.zeros((len(batch), 1, 1, 3))
        self.place()
        with self.lock, torch.inference_mode():
            _, flagged = self.network.module(**self.network.inputs(collate(batch)), images=stand_ins)
        return [bool(flag) for flag in flagged]
