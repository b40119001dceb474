"""A diffusers pipeline that its owner has loaded. It is used where it is, and left as it was."""

import hashlib
import inspect
import json
import threading
from collections.abc import Sequence
from typing import Any

import torch

from ...core.schema import FINGERPRINT_LENGTH, Generation
from ...errors import DepictedError
from ...settings import Precision
from .. import user_objects
from ..device import DTYPES
from ..image_request import ImageRequest
from .base import Drawn
from .catalogue import spec_of
from .diffusion import DiffusersGenerator
from .pipelines import Pipeline, networks


def _checksums(tensor: torch.Tensor) -> bytes:
    """Sum the bits of each row where the tensor lies, so that every weight counts and none leaves the GPU."""
    bits = torch.atleast_2d(tensor.float()).flatten(1).contiguous().view(torch.int32)
    return bits.sum(dim=1, dtype=torch.int64).cpu().numpy().tobytes()


def _fingerprint(pipe: Any) -> str | None:
    """Hash the weights, the LoRAs and the sampler. Give None if weights are offloaded, and cannot be read."""
    sampling = {name: value for name, value in pipe.scheduler.config.items() if not name.startswith("_")}
    digest = hashlib.sha256(json.dumps([type(pipe.scheduler).__name__, sampling], default=str).encode())
    for network in networks(pipe):
        for name, tensor in network.state_dict().items():
            if tensor.is_meta:
                return None
            digest.update(name.encode() + _checksums(tensor))
        for layer in network.modules():
            if hasattr(layer, "lora_A"):
                digest.update(repr((layer.scaling, layer.active_adapters, layer.disable_adapters)).encode())
    return digest.hexdigest()[:FINGERPRINT_LENGTH]


class UserPipeline(DiffusersGenerator):
    def __init__(self, name: str) -> None:
        pipe = user_objects.get(name)
        arguments = inspect.signature(pipe.__call__).parameters
        if "prompt" not in arguments or "strength" in arguments:
            raise DepictedError(f"“{name}” does not draw from a prompt alone; give a text-to-image pipeline.")
        source = str(pipe.name_or_path or name)
        precisions: dict[Any, Precision] = {dtype: precision for precision, dtype in DTYPES.items()}
        revision = _fingerprint(pipe) or user_objects.info(name).revision
        super().__init__(name, spec_of(source), Pipeline(pipe, revision, precisions.get(pipe.dtype, "fp32")))
        self.info = self.info.changed(id=name)
        self.is_placed = True

    def plan(self, asked: Generation) -> Generation:
        if asked.loras:
            raise DepictedError("A loaded pipeline is left as it is; load the LoRA into it yourself.")
        planned = super().plan(asked)
        assert planned.runtime
        return planned.changed(runtime=planned.runtime.changed(device=self.pipe._execution_device.type))

    def _draw(
        self, generation: Generation, requests: Sequence[ImageRequest], stop: threading.Event
    ) -> list[Drawn]:
        progress = getattr(self.pipe, "_progress_bar_config", {})
        self.pipe.set_progress_bar_config(disable=True)
        try:
            return super()._draw(generation, requests, stop)
        finally:
            self.pipe.scheduler = self.own_scheduler
            self.pipe.set_progress_bar_config(**progress)
