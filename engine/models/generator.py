"""Any diffusers text-to-image pipeline, one seed an image."""

import copy
import inspect
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from PIL import Image

from engine.errors import DepictedError
from engine.inputs.lookalikes import is_blank
from engine.models import hub
from engine.models.catalogue import GENERATORS, SAMPLERS, GeneratorSpec
from engine.models.device import Batcher, device, dtype, on_gpu, precision
from engine.models.guidance import blended, morphed, steered
from engine.models.tasks import Shot
from engine.results.common import Generation, ModelInfo

Drawn = Image.Image | str
"""A picture, or the reason why there is none."""


class Generator:
    def __init__(self, name: str) -> None:
        self.spec = GENERATORS.get(name) or GeneratorSpec(name)
        _, revision = hub.locate(self.spec.source, "model_index.json")
        self.pipe = _pipeline(self.spec.source)
        self.info = ModelInfo(
            name=name,
            id="practice" if name == "practice" else self.spec.source,
            revision=revision,
            precision=precision(),
        )
        self.accepts = inspect.signature(self.pipe.__call__).parameters
        self.scheduler = self.pipe.scheduler
        # A pipeline and its scheduler keep state while they run.
        self.lock = threading.Lock()
        # A tokenizer of its own lets a prompt be checked while the pipeline is busy.
        self.counter = copy.deepcopy(getattr(self.pipe, "tokenizer", None))
        self.batcher = Batcher(16 if name == "practice" else 8 if on_gpu() else 1)
        unet = getattr(self.pipe, "unet", None)
        self.blends = (
            unet is not None and not unet.config.addition_embed_type and not unet.config.time_cond_proj_dim
        )
        self.guides = self.blends and self.spec.edit is not None

    @property
    def needs_checker(self) -> bool:
        return self.info.name != "practice" and getattr(self.pipe, "safety_checker", None) is None

    def default(self, option: str) -> Any:
        own = {"num_inference_steps": self.spec.steps, "guidance_scale": self.spec.guidance}[option]
        return own if own is not None else getattr(self.accepts.get(option), "default", None)

    def cuts(self, prompt: str) -> bool:
        return (
            self.counter is not None and len(self.counter(prompt).input_ids) > self.counter.model_max_length
        )

    def draw(self, settings: Generation, shots: Sequence[Shot], eager: bool = False) -> Iterator[list[Drawn]]:
        return self.batcher.run(lambda batch: self._draw(settings, batch), shots, 1 if eager else None)

    def _draw(self, settings: Generation, shots: Sequence[Shot]) -> list[Drawn]:
        import diffusers

        options: dict[str, Any] = {
            "prompt": [shot.prompt for shot in shots],
            "negative_prompt": [settings.negative] * len(shots) if settings.negative else None,
            "num_inference_steps": settings.steps,
            "guidance_scale": settings.guidance,
            "height": settings.size,
            "width": settings.size,
            # Noise drawn on the CPU makes an image the same at any batch size and on any device.
            "generator": [torch.Generator().manual_seed(shot.seed) for shot in shots],
            "output_type": "np",
        }
        try:
            with self.lock, torch.inference_mode():
                self.pipe.scheduler = self.scheduler
                if settings.sampler != "default":
                    self.pipe.scheduler = getattr(diffusers, SAMPLERS[settings.sampler]).from_config(
                        self.scheduler.config
                    )
                options = {k: v for k, v in options.items() if v is not None and k in self.accepts}
                how = shots[0].steer and shots[0].steer.how
                if how == "latents":
                    return [_picture(morphed(self.pipe, shot, options), False) for shot in shots]
                if how == "prompts":
                    options |= {"prompt": None, "prompt_embeds": blended(self.pipe, shots)}
                with steered(self.pipe, shots, self.spec.edit):
                    output = self.pipe(**options)
        except (ValueError, NotImplementedError, IndexError) as error:
            cause = str(error).split("\n")[0][:160].rstrip(".")
            raise DepictedError(
                f"“{self.info.name}” cannot draw with these settings ({cause}); try another sampler, size or number of steps."
            ) from error
        flagged = getattr(output, "nsfw_content_detected", None) or [False] * len(shots)
        return [_picture(pixels, blocked) for pixels, blocked in zip(output.images, flagged, strict=True)]


def _picture(pixels: Any, blocked: bool) -> Drawn:
    if blocked:
        return "blocked"
    # fp16 overflow gives NaN, which would be saved as black.
    if not np.isfinite(pixels).all():
        return "blank"
    picture = Image.fromarray((pixels * 255).round().astype(np.uint8))
    return "blank" if is_blank(picture) else picture


def _pipeline(source: str) -> Any:
    import diffusers
    import transformers

    for library in (diffusers, transformers):
        library.utils.logging.set_verbosity_error()
        library.utils.logging.disable_progress_bar()
    load, pipe = diffusers.AutoPipelineForText2Image.from_pretrained, None
    if on_gpu():
        try:
            pipe = hub.pretrained(load, source, dtype=dtype(), variant="fp16")
        except (ValueError, OSError):
            pipe = None  # Not every repository has half-size files.
    pipe = (pipe or hub.pretrained(load, source, dtype=dtype())).to(device())
    pipe.set_progress_bar_config(disable=True)
    for part in ("unet", "vae"):
        if getattr(pipe, part, None) is not None and not on_gpu():
            getattr(pipe, part).to(memory_format=torch.channels_last)
    return pipe


class SafetyChecker:
    """Stable Diffusion's checker, for pipelines that ship without one."""

    def __init__(self, source: str) -> None:
        from diffusers.pipelines.stable_diffusion.safety_checker import StableDiffusionSafetyChecker
        from transformers import CLIPImageProcessor

        hub.locate(source, "config.json")
        self.processor = hub.pretrained(CLIPImageProcessor.from_pretrained, source)
        self.model, _ = hub.weights(StableDiffusionSafetyChecker, source)

    def screen(self, drawn: Drawn) -> Drawn:
        if isinstance(drawn, str):
            return drawn
        pixels = self.processor(images=drawn, return_tensors="pt").pixel_values.to(device(), dtype())
        _, flagged = self.model(clip_input=pixels, images=np.zeros((1, 1, 1, 3)))
        return "blocked" if flagged[0] else drawn
