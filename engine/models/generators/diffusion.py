"""Any diffusers text-to-image pipeline, one seed a picture."""

import copy
import inspect
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import diffusers
import numpy as np
import torch
from PIL import Image

from ...core.schema import Generation, ModelInfo
from ...errors import DepictedError, Stopped, first_sentence
from ..batches import WATCHED_SECONDS, in_batches
from ..device import DTYPES, draws_in_batches, free_memory
from ..image_request import ImageRequest, mean_effort
from ..readings import Excluded
from ..threads import ProcessLock
from . import guidance, pipelines
from .base import Abilities, Cost, Drawn, Generator, Overflow, Profile, ignoring
from .catalogue import SAMPLERS, Spec, schedule_for
from .loras import Adapters, with_revision

SD_PARAMETERS = 860e6
SCHNELL_TOKENS = 256
BYTES_A_PICTURE = 600_000_000
"""The most that one picture of Stable Diffusion 1.4 takes in half precision, which is while it is decoded."""


class DiffusersGenerator(Generator):
    def __init__(self, name: str, spec: Spec, loaded: pipelines.Pipeline | None = None) -> None:
        loaded = loaded or pipelines.load_pipeline(spec.source)
        self.pipe, self.spec, self.dtype = loaded.pipe, spec, DTYPES[loaded.precision]
        self.info = ModelInfo(
            name=name, id=spec.source, revision=loaded.revision, precision=loaded.stated_precision
        )
        self.accepts = inspect.signature(self.pipe.__call__).parameters
        self.denoiser = getattr(self.pipe, "unet", None) or getattr(self.pipe, "transformer", None)
        self.own_scheduler = self.pipe.scheduler
        # Tokenizers of its own let a prompt be checked while the pipeline is busy.
        self.tokenizers = copy.deepcopy(pipelines.tokenizers(self.pipe))
        self.adapters = Adapters(self.pipe, name)
        self.profile = spec.profile or self._own_profile()
        self.abilities = self._own_abilities()
        # A pipeline and its scheduler keep state while they run.
        self.lock = ProcessLock()
        self.is_placed = False

    def _default(self, argument: str) -> Any:
        default = getattr(self.accepts.get(argument), "default", None)
        return None if default is inspect.Parameter.empty else default

    def _config(self, name: str) -> Any:
        return getattr(getattr(self.denoiser, "config", None), name, None)

    @property
    def guidance_argument(self) -> str:
        """Qwen-Image is guided through `true_cfg_scale`. FLUX has that too, and leaves it off."""
        return "true_cfg_scale" if (self._default("true_cfg_scale") or 1) > 1 else "guidance_scale"

    @property
    def ignores_guidance(self) -> bool:
        """FLUX takes guidance only as an input to its network, and schnell lacks that input."""
        return (
            self.guidance_argument == "guidance_scale"
            and "true_cfg_scale" in self.accepts
            and self._config("guidance_embeds") is False
        )

    @property
    def _token_limit(self) -> int | None:
        """FLUX.1-schnell was trained on half the tokens that its pipeline allows."""
        return SCHNELL_TOKENS if self.ignores_guidance else self._default("max_sequence_length")

    def _own_profile(self) -> Profile:
        latent_size = getattr(self.pipe, "default_sample_size", None) or self._config("sample_size")
        size = 512
        if isinstance(latent_size, int):
            size = latent_size * getattr(self.pipe, "vae_scale_factor", 1)
        area = (size / 512) ** 2
        weights = SD_PARAMETERS
        if self.denoiser:
            weights = sum(tensor.numel() for tensor in self.denoiser.parameters())
        profile = Profile(
            steps=self._default("num_inference_steps"),
            guidance=self._default(self.guidance_argument),
            cost=Cost(step=area * weights / SD_PARAMETERS, decode=area),
            native_size=size,
        )
        return replace(profile, steps=4, guidance=0.0) if self.ignores_guidance else profile

    def _own_abilities(self) -> Abilities:
        is_plain_unet = (
            isinstance(self.pipe, diffusers.StableDiffusionPipeline)
            and not self._config("addition_embed_type")
            and not self._config("time_cond_proj_dim")
        )
        steerable = is_plain_unet and not self.spec.distilled
        return Abilities(
            negative_prompt="negative_prompt" in self.accepts,
            steerable=steerable,
            slider=("guidance" if steerable else "prompts") if is_plain_unet else None,
            screened=getattr(self.pipe, "safety_checker", None) is not None,
        )

    def plan(self, asked: Generation) -> Generation:
        planned = self.with_defaults(asked).changed(
            loras=tuple(map(with_revision, asked.loras)),
            cut=self._cuts(asked.prompt),
            runtime=pipelines.runtime(),
        )
        if "timestep_spacing" in self.own_scheduler.config and "beta_schedule" in self.own_scheduler.config:
            planned = planned.changed(schedule=schedule_for(self.spec.source, planned.loras))
        if planned.schedule == "lcm" and asked.sampler != self.profile.sampler:
            planned = ignoring(planned, asked, sampler="default")
        # A sampler that does not suit the model is refused before anything is drawn or saved.
        self._scheduler(planned)
        if "num_inference_steps" not in self.accepts:
            planned = ignoring(planned, asked, steps=None)
        if "height" not in self.accepts:
            planned = ignoring(planned, asked, size=None)
        if self.guidance_argument not in self.accepts:
            planned = ignoring(planned, asked, guidance=None)
        elif self.ignores_guidance:
            planned = ignoring(planned, asked, guidance=0.0)
        if not self._uses_negative(planned.guidance):
            planned = ignoring(planned, asked, negative="")
        if planned.loras:
            # So is a LoRA that does not fit.
            with self.lock:
                self.place()
                self.adapters.use(planned.loras)
        return planned

    def _uses_negative(self, scale: float | None) -> bool:
        if not self.abilities.negative_prompt or scale is None:
            return False
        if "true_cfg_scale" in self.accepts:
            return self.guidance_argument == "true_cfg_scale" and scale > 1
        # Pipelines differ in where guidance begins, so a copy of this one is asked.
        trial = copy.copy(self.pipe)
        trial._guidance_scale = scale
        return bool(getattr(trial, "do_classifier_free_guidance", scale > 1))

    def _cuts(self, prompt: str) -> bool:
        """Whether the end of the prompt is lost on even the text encoder that reads the most."""
        if not self.tokenizers:
            return False
        tokenizer = self.tokenizers[-1]
        limit = tokenizer.model_max_length
        if "CLIP" not in type(tokenizer).__name__:
            limit = self._token_limit or limit
        return len(tokenizer(prompt).input_ids) > limit

    def _scheduler(self, generation: Generation) -> Any:
        sampler, config = generation.sampler, self.own_scheduler.config
        if generation.schedule == "lcm":
            return diffusers.LCMScheduler.from_config(config)
        # With leading timesteps, a one-step model would be asked to denoise at t = 1, and not at 999.
        spacing = {"timestep_spacing": "trailing"} if generation.schedule else {}
        if sampler == "default":
            return self.own_scheduler.from_config(config, **spacing) if spacing else self.own_scheduler
        # Another sampler would run on a flow-matching model without an error, and draw noise.
        is_flow = "flow" in f"{type(self.own_scheduler).__name__} {config.get('prediction_type')}".casefold()
        if is_flow or config.get("use_flow_sigmas") or "beta_schedule" not in config:
            raise DepictedError(
                f"“{self.info.name}” works only with its own sampler ({type(self.own_scheduler).__name__}); leave the sampler out."
            )
        with self._refusals():
            return getattr(diffusers, SAMPLERS[sampler]).from_config(config, **spacing)

    @contextmanager
    def _refusals(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, NotImplementedError, IndexError) as error:
            raise DepictedError(
                f"“{self.info.name}” cannot draw with these settings ({first_sentence(error)}); try another sampler, size or number of steps."
            ) from error

    @property
    def _bytes_a_number(self) -> int:
        """The size of a number while a picture is decoded, which SDXL does in full precision."""
        is_upcast = hasattr(self.pipe, "upcast_vae") and self.pipe.vae.config.force_upcast
        return 4 if is_upcast and self.dtype == torch.float16 else self.dtype.itemsize

    def place(self) -> None:
        with self.lock:
            if not self.is_placed:
                pipelines.place_pipeline(self.pipe)
                self.is_placed = True

    def draw(
        self, generation: Generation, requests: Sequence[ImageRequest], watched: bool, stop: threading.Event
    ) -> Iterator[list[Drawn]]:
        self.place()
        cost = self.profile.cost_at(generation.size).times(mean_effort(requests))
        largest = cost.largest_batch(draws_in_batches())
        if draws_in_batches():
            each = BYTES_A_PICTURE * max(cost.decode, 0.01) * self._bytes_a_number / 2
            largest = max(1, min(largest, int(free_memory() / each)))
        first = cost.first_batch(draws_in_batches(), generation.steps or 50) if watched else None
        # A study's batches never depend on the clock, so that a resumed one draws the same pixels.
        seconds = WATCHED_SECONDS if watched and draws_in_batches() else None
        return in_batches(
            lambda batch: self._draw(generation, batch, stop), requests, largest, first, seconds
        )

    def _options(self, generation: Generation, requests: Sequence[ImageRequest]) -> dict[str, Any]:
        negative = generation.negative
        if self.guidance_argument == "true_cfg_scale":
            # Without a negative prompt, such a pipeline is not guided at all.
            negative = negative or " "
        options = {
            "prompt": [request.prompt for request in requests],
            "negative_prompt": [negative] * len(requests) if negative else None,
            "num_inference_steps": generation.steps,
            self.guidance_argument: generation.guidance,
            "height": generation.size,
            "width": generation.size,
            # Noise drawn on the CPU makes a seed's noise the same in any batch and on any device.
            "generator": [torch.Generator().manual_seed(request.seed) for request in requests],
            "output_type": "np",
            "max_sequence_length": SCHNELL_TOKENS if self.ignores_guidance else None,
        }
        return {name: value for name, value in options.items() if value is not None and name in self.accepts}

    def _draw(
        self, generation: Generation, requests: Sequence[ImageRequest], stop: threading.Event
    ) -> list[Drawn]:
        def stop_if_asked(*_: object) -> None:
            if stop.is_set():
                raise Stopped

        options = self._options(generation, requests)
        how = requests[0].steer.how if requests[0].steer else None
        with self.lock, self._refusals(), ExitStack() as stack:
            self.adapters.use(generation.loras)
            self.pipe.scheduler = self._scheduler(generation)
            stack.enter_context(torch.no_grad())
            if hasattr(self.pipe, "upcast_vae"):
                # SDXL leaves its decoder in full precision if it fails there, and then no later call can run.
                stack.callback(self.pipe.vae.to, dtype=self.pipe.vae.dtype)
            if self.denoiser:
                stack.enter_context(self.denoiser.register_forward_pre_hook(stop_if_asked))
            if how == "latents":
                blended = guidance.blended_latents(self.pipe, requests, options)
                return [self._picture(pixels, generation) for pixels in blended]
            if how == "prompts":
                options |= {"prompt": None, "prompt_embeds": guidance.blended_prompts(self.pipe, requests)}
            has_baseline = (generation.guidance or 0) > 1 and not generation.negative
            stack.enter_context(guidance.guided(self.pipe, requests, self.spec.guidance, has_baseline))
            output = self.pipe(**options)
        flags = getattr(output, "nsfw_content_detected", None) or [False] * len(requests)
        return [
            Excluded("blocked") if flagged else self._picture(pixels, generation)
            for pixels, flagged in zip(output.images, flags, strict=True)
        ]

    def _picture(self, pixels: Any, generation: Generation) -> Drawn:
        # Saved as it is, an overflow would pass for a black picture.
        if not np.isfinite(pixels).all():
            return Overflow()
        height, width, _ = pixels.shape
        if generation.size and (width, height) != (generation.size, generation.size):
            raise DepictedError(
                f"“{self.info.name}” cannot draw at {generation.size} px, and would round it to {width}; ask for that size."
            )
        return Image.fromarray((pixels * 255).round().astype(np.uint8))
