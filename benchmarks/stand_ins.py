"""Networks of the size of Stable Diffusion 1.4, sd-turbo, the safety checker and ViT-B/32, for timing only.

Their weights are random, so nothing is downloaded and nothing that they read means anything.
"""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import diffusers
import numpy as np
import open_clip
import torch
import transformers
from diffusers.pipelines.stable_diffusion.safety_checker import StableDiffusionSafetyChecker
from PIL import Image

from tools.portraits import LOOKS, draw, sitter

SIZE = 512
NOISE = {"beta_start": 0.00085, "beta_end": 0.012, "beta_schedule": "scaled_linear", "steps_offset": 1}
H200_STEP = {1: 0.070, 4: 0.070, 8: 0.068, 16: 0.096, 25: 0.1475, 50: 0.295}
"""Seconds for one denoising step of a batch, measured on an H200 in fp16. 50 is extrapolated."""
H200_DECODE, H200_EMBED = 0.04, 0.001
"""Seconds a picture. These two are estimates."""


def _layers(width: int, depth: int, full_size: bool) -> dict[str, int]:
    width, depth = (width, depth) if full_size else (64, 1)
    return {
        "hidden_size": width,
        "intermediate_size": 4 * width,
        "num_hidden_layers": depth,
        "num_attention_heads": width // 64,
    }


def _denoiser(full_size: bool) -> Any:
    if full_size:
        return diffusers.UNet2DConditionModel(sample_size=64, cross_attention_dim=768)
    return diffusers.UNet2DConditionModel(
        sample_size=8,
        cross_attention_dim=64,
        block_out_channels=(32,),
        layers_per_block=1,
        down_block_types=("DownBlock2D",),
        up_block_types=("UpBlock2D",),
    )


def _decoder(full_size: bool) -> Any:
    channels = (128, 256, 512, 512) if full_size else (1,) * 7
    return diffusers.AutoencoderKL(
        block_out_channels=channels,
        down_block_types=("DownEncoderBlock2D",) * len(channels),
        up_block_types=("UpDecoderBlock2D",) * len(channels),
        layers_per_block=2 if full_size else 0,
        norm_num_groups=32 if full_size else 1,
        sample_size=SIZE,
    )


def _tokenizer() -> Any:
    """CLIP's own, from the copy of its vocabulary that open_clip ships."""
    source = open_clip.SimpleTokenizer()
    ends = {"<start_of_text>": "<|startoftext|>", "<end_of_text>": "<|endoftext|>"}
    vocabulary = {ends.get(token, token): index for token, index in source.encoder.items()}
    return transformers.CLIPTokenizer(vocab=vocabulary, merges=list(source.bpe_ranks), model_max_length=77)


def safety_checker(full_size: bool = True) -> Any:
    """One that blocks nothing, since its thresholds are on a cosine."""
    vision = {**_layers(1024, 24, full_size), "patch_size": 14 if full_size else 32}
    checker = StableDiffusionSafetyChecker(transformers.CLIPConfig(vision_config=vision, projection_dim=768))
    checker.concept_embeds_weights.data.fill_(2)
    checker.special_care_embeds_weights.data.fill_(2)
    return checker


def stable_diffusion(full_size: bool = True) -> Any:
    return diffusers.StableDiffusionPipeline(
        vae=_decoder(full_size),
        text_encoder=transformers.CLIPTextModel(transformers.CLIPTextConfig(**_layers(768, 12, full_size))),
        tokenizer=_tokenizer(),
        unet=_denoiser(full_size),
        scheduler=diffusers.PNDMScheduler(**NOISE, skip_prk_steps=True),
        safety_checker=safety_checker(full_size),
        feature_extractor=transformers.CLIPImageProcessor(),
    )


def sd_turbo() -> Any:
    """It has the networks of Stable Diffusion 2.1, and no safety checker."""
    text = transformers.CLIPTextConfig(**_layers(1024, 23, full_size=True), hidden_act="gelu")
    return diffusers.StableDiffusionPipeline(
        vae=_decoder(full_size=True),
        text_encoder=transformers.CLIPTextModel(text),
        tokenizer=_tokenizer(),
        unet=diffusers.UNet2DConditionModel(
            sample_size=64,
            cross_attention_dim=1024,
            attention_head_dim=(5, 10, 20, 20),
            use_linear_projection=True,
        ),
        scheduler=diffusers.EulerDiscreteScheduler(**NOISE, timestep_spacing="trailing"),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    )


def save_models(folder: Path, full_size: bool) -> None:
    """Writes a pipeline to `generator` and an encoder to `encoder`."""
    torch.manual_seed(0)
    pipe = stable_diffusion(full_size)
    # The timings count one call of the denoiser a step, and PNDM adds one.
    pipe.scheduler = diffusers.DDIMScheduler(**NOISE, clip_sample=False)
    pipe.save_pretrained(folder / "generator")
    config = transformers.CLIPConfig(
        text_config=_layers(512, 12, full_size), vision_config=_layers(768, 12, full_size)
    )
    for part in (transformers.CLIPModel(config), pipe.tokenizer, transformers.CLIPImageProcessor()):
        part.save_pretrained(folder / "encoder")


def portrait(seed: int) -> Image.Image:
    """A drawn portrait with a camera's noise, so that it costs what a picture costs to save and to search."""
    rng = np.random.default_rng(seed)
    drawn = draw(sitter(rng, list(LOOKS)[seed % len(LOOKS)], rng.random())).resize((SIZE, SIZE))
    noisy = np.asarray(drawn) + rng.integers(-6, 7, (SIZE, SIZE, 1))
    return Image.fromarray(noisy.clip(0, 255).astype(np.uint8))


def show_portraits(pipe: Any, count: int, full_size: bool) -> None:
    """Random weights decode to noise, so the decoder's output is swapped for pictures."""
    pixels = np.stack([np.asarray(portrait(seed)) for seed in range(count)])
    pictures = (torch.from_numpy(pixels).permute(0, 3, 1, 2) / 127.5 - 1).to(pipe.device, pipe.dtype)
    if full_size:
        pipe.vae.decoder.register_forward_hook(lambda _, inputs, output: pictures[: len(output)])
    else:
        pipe.vae.decoder.forward = lambda latents: pictures[: len(latents)]


class SimulatedGPU:
    """Makes small networks on the CPU take as long as full-size ones take an H200, one call at a time."""

    def __init__(self) -> None:
        self.busy = threading.Lock()

    def _slow(self, network: Any, seconds: Callable[[int], float]) -> None:
        forward = network.forward

        def slowed(*arguments: Any, **options: Any) -> Any:
            batch = len(arguments[0] if arguments else options["pixel_values"])
            with self.busy:
                end = time.perf_counter() + seconds(batch)
                output = forward(*arguments, **options)
                time.sleep(max(0, end - time.perf_counter()))
            return output

        network.forward = slowed

    def take(self, pipe: Any, encoder: Any) -> None:
        # Guidance doubles the denoiser's batch.
        self._slow(
            pipe.unet, lambda rows: float(np.interp(rows / 2, list(H200_STEP), list(H200_STEP.values())))
        )
        self._slow(pipe.vae.decoder, lambda batch: batch * H200_DECODE)
        self._slow(encoder.vision_model, lambda batch: batch * H200_EMBED)
