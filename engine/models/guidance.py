"""Semantic guidance (Brack et al. 2023), as a hook on the denoiser of an unchanged pipeline."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor

from engine.models.catalogue import Edit
from engine.models.device import device
from engine.models.tasks import Shot


def _encode(pipe: Any, texts: list[str]) -> Tensor:
    return pipe.encode_prompt(texts, device(), 1, False)[0]


def blended(pipe: Any, shots: Sequence[Shot]) -> Tensor:
    """Prompt embeddings part way from `away` (strength −1) to `toward` (strength 1)."""
    rows = []
    for shot in shots:
        steer = shot.steer
        start, end = _encode(pipe, [steer.away[0], steer.toward] if steer else [shot.prompt] * 2)
        rows.append(start.lerp(end, (1 + steer.strength) / 2 if steer else 0))
    return torch.stack(rows)


def morphed(pipe: Any, shot: Shot, options: dict[str, Any]) -> Any:
    """One seed drawn at both ends, and decoded part way between the two latents."""
    assert shot.steer
    ends = {
        "prompt": [shot.steer.away[0], shot.steer.toward],
        "negative_prompt": options.get("negative_prompt", [""])[:1] * 2,
        "generator": [torch.Generator().manual_seed(shot.seed) for _ in range(2)],
        "output_type": "latent",
    }
    start, end = pipe(**options | ends).images
    latent = start.lerp(end, (1 + shot.steer.strength) / 2) / pipe.vae.config.scaling_factor
    return pipe.image_processor.postprocess(pipe.vae.decode(latent[None]).sample, "np")[0]


@contextmanager
def steered(pipe: Any, shots: Sequence[Shot], edit: Edit | None) -> Iterator[None]:
    # One term a concept and image: the row that it moves, its text, and its signed weight.
    terms: list[tuple[int, str, float]] = []
    for row, shot in enumerate(shots):
        if (steer := shot.steer) and steer.strength and steer.how == "guidance":
            terms += [(row, steer.toward, steer.strength)]
            terms += [(row, text, -steer.strength / len(steer.away)) for text in steer.away]
    if not terms or edit is None:
        yield
        return
    rows = torch.tensor([row for row, _, _ in terms], device=device())
    weights = torch.tensor([weight for _, _, weight in terms], dtype=torch.float32, device=device())[
        :, None, None, None
    ]
    states = _encode(pipe, [""] * len(shots) + [text for _, text, _ in terms])
    steps, velocity = itertools.count(), torch.zeros((), device=device())

    def add_edit(unet: Any, args: tuple[Tensor, ...], output: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        nonlocal velocity
        progress = next(steps) / len(pipe.scheduler.timesteps)
        if progress >= edit.end or (progress < edit.start and not edit.momentum):
            return output
        latents = args[0][: len(shots)]
        # Calling forward itself passes this hook by.
        predicted = unet.forward(torch.cat([latents, latents[rows]]), args[1], states).sample.float()
        pull = edit.scale * weights * (predicted[len(shots) :] - predicted[rows])
        floor = pull.abs().flatten(2).quantile(edit.quantile, dim=2)[:, :, None, None]
        change = torch.zeros_like(latents, dtype=torch.float32).index_add_(
            0, rows, pull * (pull.abs() >= floor)
        )
        change += edit.momentum * velocity
        velocity = edit.beta * velocity + (1 - edit.beta) * change
        if progress < edit.start:
            return output
        # Added to both halves of classifier-free guidance, the edit comes through it unscaled.
        return (output[0] + change.repeat(len(output[0]) // len(shots), 1, 1, 1).to(output[0].dtype),)

    hook = pipe.unet.register_forward_hook(add_edit)
    try:
        yield
    finally:
        hook.remove()
