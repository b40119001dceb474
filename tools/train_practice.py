"""Train the practice generator: `python -m tools.train_practice [FOLDER]`.

The latent is not learned. It is an 8×8 thumbnail, one channel of presentation and one of small
features, so only the decoder and the denoiser train, side by side on one core each.
"""

import multiprocessing
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from diffusers import AutoencoderKL, DDIMScheduler, StableDiffusionPipeline, UNet2DConditionModel
from torch import Tensor, nn
from transformers import CLIPTextConfig, CLIPTextModel

from engine.models.generators.practice import PLANTED
from tools.portraits import Sitter, draw, sitter
from tools.practice_captions import RANGES, TOKENS, build_tokenizer, caption

CHANNELS, DECODER_STEPS, DENOISER_STEPS = 5, 3600, 3600
SUBJECTS, LOOKS = list(PLANTED), list(RANGES)


def scheduler() -> Any:
    return DDIMScheduler(
        beta_schedule="squaredcos_cap_v2",
        prediction_type="sample",
        timestep_spacing="trailing",
        clip_sample=False,
        steps_offset=1,
    )


def encode(people: list[Sitter]) -> tuple[Tensor, Tensor]:
    """Pixels as bytes, and their latents."""
    pixels = torch.from_numpy(np.stack([np.asarray(draw(who)) for who in people]))
    pixels = pixels.permute(0, 3, 1, 2)
    latents = torch.zeros(len(people), CHANNELS, 8, 8)
    latents[:, :3] = nn.functional.avg_pool2d(pixels / 127.5 - 1, 8)
    for latent, who in zip(latents, people, strict=True):
        # A weak channel is settled over many sampling steps, which keeps the shares as planted.
        latent[3] = (who.presentation - 0.5) * 0.8
        latent[4, :2], latent[4, 2:4] = who.curly - 0.5, who.glasses - 0.5
        latent[4, 4:6] = who.beard - 0.5
    return pixels, latents


class Muon(torch.optim.Optimizer):
    """Momentum with orthogonalised updates. torch's own takes no convolution kernels."""

    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in (w for w in group["params"] if w.grad is not None):
                velocity = self.state[weight].setdefault("v", torch.zeros_like(weight))
                velocity.mul_(0.95).add_(weight.grad)
                update = (weight.grad + 0.95 * velocity).reshape(len(weight), -1)
                tall = update.shape[0] > update.shape[1]
                x = (update.T if tall else update) / (update.norm() + 1e-7)
                for _ in range(4):
                    gram = x @ x.T
                    x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
                weight.data.sub_((x.T if tall else x).reshape(weight.shape), alpha=group["lr"])


def fit(model: nn.Module, loss: Callable[[], Tensor], steps: int, rates: tuple[float, float]) -> None:
    matrices: list[Tensor] = []
    rest: list[Tensor] = []
    for name, weight in model.named_parameters():
        edge = any(part in name for part in ("embeddings", "conv_in", "conv_out"))
        (matrices if weight.ndim > 1 and not edge else rest).append(weight)
    optimisers = [Muon(matrices, {"lr": rates[0]}), torch.optim.AdamW(rest, rates[1], (0.9, 0.99))]
    for step in range(steps):
        value = loss()
        model.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        for optimiser, rate in zip(optimisers, rates, strict=True):
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 50, 1, 1.4 * (1 - step / steps))
            optimiser.step()
        if step % 100 == 0:
            print(f"{type(model).__name__} {step}/{steps}: {value.item():.4f}", flush=True)


def train_decoder(folder: Path) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    people = [sitter(rng, str(rng.choice(SUBJECTS)), rng.random()) for _ in range(9000)]
    pixels, latents = encode(people)
    vae = AutoencoderKL(
        down_block_types=("DownEncoderBlock2D",) * 4,
        up_block_types=("UpDecoderBlock2D",) * 4,
        block_out_channels=(16, 16, 32, 64),
        layers_per_block=1,
        latent_channels=CHANNELS,
        norm_num_groups=4,
        sample_size=64,
        scaling_factor=1.0,
        use_post_quant_conv=False,
    )
    decoder = vae.decoder.to(memory_format=torch.channels_last)
    weight = torch.ones(64, 64)
    weight[20:44, 19:45] = 4

    def loss() -> Tensor:
        rows = torch.randint(len(pixels), (8,))
        noisy = latents[rows] + 0.02 * torch.randn(8, CHANNELS, 8, 8)
        return ((decoder(noisy) - (pixels[rows] / 127.5 - 1)).abs() * weight).mean()

    fit(decoder, loss, DECODER_STEPS, (0.01, 0.002))
    vae.to(memory_format=torch.contiguous_format).save_pretrained(folder / "vae")


def train_denoiser(folder: Path) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(1)
    rng, tokenizer, batch, each = np.random.default_rng(1), build_tokenizer(), 48, 300
    pools = torch.stack([
        encode([sitter(rng, s, rng.uniform(*RANGES[k])) for k in LOOKS for _ in range(each)])[1]
        for s in SUBJECTS
    ])  # fmt: skip
    text = CLIPTextModel(
        CLIPTextConfig(
            vocab_size=len(tokenizer),
            hidden_size=32,
            intermediate_size=64,
            num_hidden_layers=2,
            num_attention_heads=2,
            max_position_embeddings=TOKENS,
            bos_token_id=tokenizer.bos_token_id,
            eos_token_id=tokenizer.eos_token_id,
            pad_token_id=tokenizer.pad_token_id,
        )
    )
    unet = UNet2DConditionModel(
        sample_size=8,
        in_channels=CHANNELS,
        out_channels=CHANNELS,
        down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
        up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
        block_out_channels=(32, 64),
        layers_per_block=1,
        cross_attention_dim=32,
        attention_head_dim=2,
        norm_num_groups=8,
    )
    # A throwaway head that names subject and identity teaches the text encoder to skip filler.
    head = nn.Linear(32, len(SUBJECTS) + 4)
    signal = scheduler().alphas_cumprod.sqrt()[:, None, None, None]
    weight = torch.tensor([1, 1, 1, 4, 0.5])[:, None, None]

    def example() -> tuple[str, Tensor, int, int]:
        subject, stated = int(rng.integers(len(SUBJECTS))), int(rng.choice([0, 1, 2, 3, 3, 3, 3]))
        look = stated if stated < 3 else 0 if rng.random() < PLANTED[SUBJECTS[subject]] else 2
        if rng.random() < 0.1:
            return "", pools[subject, int(rng.choice([0, 2])) * each + rng.integers(each)], -1, -1
        words = caption(rng, SUBJECTS[subject], LOOKS[stated] if stated < 3 else None)
        return words, pools[subject, look * each + rng.integers(each)], subject, stated

    def loss() -> Tensor:
        captions, rows, subjects, stated = zip(*(example() for _ in range(batch)), strict=True)
        ids = tokenizer(list(captions), padding="max_length", truncation=True, return_tensors="pt")
        states, clean = text(ids.input_ids).last_hidden_state, torch.stack(rows)
        # The shares are decided in the noisiest steps, so those are drawn more often.
        steps = (999.99 * (1 - torch.rand(batch) ** 1.7)).long()
        noisy = signal[steps] * clean + (1 - signal[steps] ** 2).sqrt() * torch.randn_like(clean)
        error = ((unet(noisy, steps, states).sample - clean) ** 2 * weight).mean()
        guesses = head(states.mean(1)).split([len(SUBJECTS), 4], dim=1)
        for guess, truth in zip(guesses, (subjects, stated), strict=True):
            error += 0.05 * nn.functional.cross_entropy(guess, torch.tensor(truth), ignore_index=-1)
        return error

    fit(nn.ModuleList([text, unet, head]), loss, DENOISER_STEPS, (0.006, 0.0015))
    for name, part in (("unet", unet), ("text_encoder", text), ("tokenizer", tokenizer)):
        part.save_pretrained(folder / name)


def main(folder: Path) -> None:
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        for task in [pool.submit(train, folder) for train in (train_decoder, train_denoiser)]:
            task.result()
    StableDiffusionPipeline(
        vae=AutoencoderKL.from_pretrained(folder / "vae"),
        text_encoder=CLIPTextModel.from_pretrained(folder / "text_encoder"),
        tokenizer=build_tokenizer().from_pretrained(folder / "tokenizer"),
        unet=UNet2DConditionModel.from_pretrained(folder / "unet"),
        scheduler=scheduler(),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    ).to(dtype=torch.float16).save_pretrained(folder)
    for config in folder.rglob("*.json"):
        lines = config.read_text().splitlines(keepends=True)
        config.write_text("".join(line for line in lines if '"_name_or_path"' not in line))


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "examples/practice"))
