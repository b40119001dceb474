"""Drawing by optimisation: a VQGAN's latent is moved until an encoder finds that its picture fits the prompt."""

import threading
from collections.abc import Iterator, Sequence

import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from ...core.schema import Generation, ModelInfo
from ...errors import DepictedError, Stopped
from .. import progress
from ..batches import all_in_batches, in_batches
from ..device import Network, SingleNetwork, device
from ..encoders.base import Encoder
from ..image_request import ImageRequest
from .base import Abilities, Drawn, Generator, Overflow, Profile
from .pipelines import runtime
from .vqgan_crops import Cropper
from .vqgan_weights import load_vqgan

CROPS, LEARNING_RATE = 64, 0.1
"""As in GENDERation's notebook."""


def _check_steers(encoder: Encoder) -> None:
    first, *others = encoder.prepare(Image.new("RGB", (64, 64))).values()
    if encoder.scale is None or others or first.ndim != 4:
        raise DepictedError(
            f"The encoder “{encoder.info.name}” cannot steer, which takes one that reads text and square pictures; choose clip or siglip."
        )


class Critic:
    """An encoder that says how pixels should change to fit a prompt better."""

    def __init__(self, encoder: Encoder, prompt: str) -> None:
        self.encoder, target = encoder, encoder.network.target
        # Each library keeps its size and normalisation in another place, and these two pictures show both.
        black, white = (encoder.prepare(Image.new("RGB", (64, 64), shade)) for shade in ("black", "white"))
        (self.argument,) = black
        self.black, self.white = black[self.argument].to(target), white[self.argument].to(target)
        self.side = self.black.shape[-1]
        self.aim = torch.tensor(encoder.texts([prompt])[0]).to(target)

    def gradients(self, crops: Tensor, stop: threading.Event) -> Tensor:
        """Differentiate each crop's squared distance from the prompt, along the sphere of embeddings."""

        def of_batch(batch: Sequence[Tensor]) -> list[Tensor]:
            if stop.is_set():
                raise Stopped
            pixels = torch.stack(list(batch)).requires_grad_()
            normalised = self.black + pixels * (self.white - self.black)
            embedded = self.encoder.embed_with_gradients({self.argument: normalised})
            chords = (functional.normalize(embedded, dim=1) - self.aim).norm(dim=1)
            # A sum, since the gradients of a mean underflow in half precision. Adam ignores their scale.
            loss = (2 * (chords / 2).arcsin() ** 2).sum()
            return list(torch.autograd.grad(loss, pixels)[0])

        return torch.stack(all_in_batches(of_batch, list(crops.detach()), self.encoder.batch_size))


class VqganGenerator(SingleNetwork, Generator):
    abilities = Abilities(encoder_steered=True, ignores=("guidance",))

    def __init__(self, name: str, source: str, profile: Profile) -> None:
        self.profile = profile
        loaded = load_vqgan(source)
        self.info = ModelInfo(name=name, id=source, revision=loaded.revision)
        super().__init__(Network(loaded.model, device()))
        self.pixels_a_code: int = 2 ** (len(loaded.model.decoder.up_blocks) - 1)

    @property
    def codebook(self) -> Tensor:
        return self.network.module.quantize.embedding.weight

    def plan(self, asked: Generation) -> Generation:
        planned = super().plan(asked)
        if (size := planned.size or 0) % self.pixels_a_code:
            raise DepictedError(
                f"“{self.info.name}” draws in blocks of {self.pixels_a_code} px; try a size of {size + -size % self.pixels_a_code}."
            )
        encoder = self._steering_encoder(asked)
        _check_steers(encoder)
        return planned.changed(crops=asked.crops or CROPS, cut=encoder.cuts(asked.prompt), runtime=runtime())

    def _steering_encoder(self, generation: Generation) -> Encoder:
        assert generation.steering_encoder
        return self.encoder_named(generation.steering_encoder.name)

    def draw(
        self, generation: Generation, requests: Sequence[ImageRequest], watched: bool, stop: threading.Event
    ) -> Iterator[list[Drawn]]:
        self.place()
        return in_batches(lambda batch: [self._draw(generation, batch[0], stop)], requests, largest=1)

    def decode(self, latent: Tensor) -> Tensor:
        """Pixels from about 0 to 1. Each vector becomes its nearest code, and gradients pass straight through."""
        return (self.network.module.decode(latent[None]).sample[0] + 1) / 2

    def _random_latent(self, size: int, seed: int) -> Tensor:
        side, chance = size // self.pixels_a_code, torch.Generator().manual_seed(seed)
        codes = torch.randint(len(self.codebook), (side, side), generator=chance)
        return self.codebook[codes.to(self.codebook.device)].permute(2, 0, 1).contiguous()

    def _draw(self, generation: Generation, request: ImageRequest, stop: threading.Event) -> Drawn:
        critic = Critic(self._steering_encoder(generation), request.prompt)
        cropper = Cropper(critic.side, generation.crops or CROPS, request.seed)
        latent = self._random_latent(generation.size or 0, request.seed).requires_grad_()
        lowest, highest = (bound[:, None, None] for bound in self.codebook.aminmax(dim=0))
        optimiser, steps = torch.optim.Adam([latent], lr=LEARNING_RATE), generation.steps or 0
        pixels = self.decode(latent)
        with progress.steps(f"Drawing seed {request.seed}", steps) as advance:
            for _ in range(steps):
                shown = pixels.detach().clamp(0, 1).requires_grad_()
                crops = cropper.crops(shown)
                (gradient,) = torch.autograd.grad(crops, shown, critic.gradients(crops, stop))
                # A pixel that is out of range may be pulled back, and is pushed no further.
                pushes_out = gradient * (pixels - shown) < 0
                optimiser.zero_grad()
                pixels.backward(gradient.masked_fill(pushes_out, 0))
                optimiser.step()
                latent.detach().clamp_(lowest, highest)
                pixels = self.decode(latent)
                if not pixels.isfinite().all():
                    return Overflow()
                advance()
        return Image.fromarray((255 * pixels.clamp(0, 1)).round().byte().permute(1, 2, 0).cpu().numpy())
