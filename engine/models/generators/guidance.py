"""Steering a Stable Diffusion pipeline, which itself stays unchanged."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ..image_request import ImageRequest
from .catalogue import SemanticGuidance


def _encode(pipe: Any, texts: list[str]) -> Tensor:
    return pipe.encode_prompt(texts, pipe._execution_device, 1, False)[0]


def blended_prompts(pipe: Any, requests: Sequence[ImageRequest]) -> Tensor:
    """Prompt embeddings part way from `away` (strength −1) to `toward` (strength 1)."""
    rows = []
    for request in requests:
        assert request.steer
        start, end = _encode(pipe, [request.steer.away[0], request.steer.toward])
        rows.append(start.lerp(end, (1 + request.steer.strength) / 2))
    return torch.stack(rows)


def blended_latents(pipe: Any, requests: Sequence[ImageRequest], options: dict[str, Any]) -> list[Any]:
    """Each seed drawn at both ends, and decoded part way between the two latents."""
    drawn: dict[tuple[int, str, str], Tensor] = {}
    pictures = []
    for request in requests:
        assert request.steer
        ends = (request.steer.away[0], request.steer.toward)
        if (request.seed, *ends) not in drawn:
            both = {
                "prompt": list(ends),
                "negative_prompt": options.get("negative_prompt", [""])[:1] * 2,
                "generator": [torch.Generator().manual_seed(request.seed) for _ in ends],
                "output_type": "latent",
            }
            drawn[request.seed, *ends] = pipe(**options | both).images
        start, end = drawn[request.seed, *ends]
        latent = start.lerp(end, (1 + request.steer.strength) / 2) / pipe.vae.config.scaling_factor
        pictures.append(pipe.image_processor.postprocess(pipe.vae.decode(latent[None]).sample, "np")[0])
    return pictures


@dataclass(frozen=True)
class Term:
    """One concept's pull on one picture."""

    row: int
    text: str
    weight: float


def _terms(requests: Sequence[ImageRequest]) -> list[Term]:
    terms = []
    for row, request in enumerate(requests):
        steer = request.steer
        if steer and steer.strength and steer.how == "guidance":
            terms.append(Term(row, steer.toward, steer.strength))
            terms += [Term(row, text, -steer.strength / len(steer.away)) for text in steer.away]
    return terms


class _Hooks:
    """Semantic guidance (Brack et al. 2023). The concepts ride along in the denoiser's own batch."""

    def __init__(
        self, pipe: Any, pictures: int, terms: Sequence[Term], settings: SemanticGuidance, has_baseline: bool
    ) -> None:
        self.pipe, self.pictures, self.settings = pipe, pictures, settings
        target = pipe._execution_device
        self.rows = torch.tensor([term.row for term in terms], device=target)
        self.weights = torch.tensor([term.weight for term in terms], dtype=torch.float32, device=target)
        baselines = [] if has_baseline else list(range(pictures))
        self.added_rows = torch.tensor(baselines + [term.row for term in terms], device=target)
        self.added_states = _encode(pipe, [""] * len(baselines) + [term.text for term in terms])
        self.has_baseline = has_baseline
        self.step = 0
        self.velocity = torch.zeros((), device=target)

    @property
    def progress(self) -> float:
        return self.step / len(self.pipe.scheduler.timesteps)

    @property
    def is_idle(self) -> bool:
        is_early = self.progress < self.settings.start and not self.settings.momentum
        return is_early or self.progress >= self.settings.end

    def before(self, _: Any, args: tuple[Tensor, ...], kwargs: dict[str, Any]) -> Any:
        if self.is_idle:
            return None
        latents, *rest = args
        states = torch.cat([kwargs["encoder_hidden_states"], self.added_states])
        latents = torch.cat([latents, latents[self.added_rows]])
        return (latents, *rest), kwargs | {"encoder_hidden_states": states}

    def after(self, _: Any, args: tuple[Tensor, ...], output: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        noise = output[0] if self.is_idle else self._guided(output[0])
        self.step += 1
        return (noise,)

    def _guided(self, predicted: Tensor) -> Tensor:
        settings = self.settings
        own, added = predicted[: -len(self.added_rows)], predicted[-len(self.added_rows) :]
        baseline = (own if self.has_baseline else added)[: self.pictures].float()
        concepts = added[-len(self.rows) :].float()
        pull = settings.scale * self.weights[:, None, None, None] * (concepts - baseline[self.rows])
        floor = pull.abs().flatten(2).quantile(settings.quantile, dim=2)[:, :, None, None]
        change = torch.zeros_like(baseline).index_add_(0, self.rows, pull * (pull.abs() >= floor))
        change += settings.momentum * self.velocity
        self.velocity = settings.beta * self.velocity + (1 - settings.beta) * change
        if self.progress < settings.start:
            return own
        # Added to both halves of classifier-free guidance, the change comes through it unscaled.
        return own + change.repeat(len(own) // self.pictures, 1, 1, 1).to(own.dtype)


@contextmanager
def guided(
    pipe: Any, requests: Sequence[ImageRequest], settings: SemanticGuidance, has_baseline: bool = False
) -> Iterator[None]:
    """Add semantic guidance to a pipeline's denoiser, for the length of a `with` block.

    `has_baseline` says that the pipeline's batch starts with each picture under the empty prompt.
    """
    terms = _terms(requests)
    if not terms:
        yield
        return
    hooks = _Hooks(pipe, len(requests), terms, settings, has_baseline)
    with (
        pipe.unet.register_forward_pre_hook(hooks.before, with_kwargs=True),
        pipe.unet.register_forward_hook(hooks.after),
    ):
        yield
