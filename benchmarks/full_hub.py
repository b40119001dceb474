"""The default generators as the hub lays them out, at full size and with random weights, for a mock hub to serve.

Only the weights that a default run should fetch are written. The others are sparse files of the right size, so a wrong
choice shows in the download and then fails to load.

Stable Diffusion 1.4's files and sizes are those of its mirror, github.com/wswplay/stable-diffusion-v1-4. The sizes for
sd-turbo and the checker are those that programs which download them check for. sd-turbo's fp32 files are taken to be
twice its fp16 files.
"""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers

from benchmarks import stand_ins
from engine.models.generators import pipelines

SD, TURBO = "CompVis/stable-diffusion-v1-4", "stabilityai/sd-turbo"
CHECKER = "CompVis/stable-diffusion-safety-checker"
SIZES = {
    SD: {
        "README.md": 17_079,
        "v1-variants-scores.jpg": 71_237,
        "scheduler/.ipynb_checkpoints/scheduler_config-checkpoint.json": 209,
        "safety_checker/model.fp16.safetensors": 608_018_440,
        "safety_checker/model.safetensors": 1_215_981_830,
        "safety_checker/pytorch_model.bin": 1_216_061_799,
        "safety_checker/pytorch_model.fp16.bin": 608_103_564,
        "text_encoder/model.fp16.safetensors": 246_144_864,
        "text_encoder/model.safetensors": 492_265_879,
        "text_encoder/pytorch_model.bin": 492_305_335,
        "text_encoder/pytorch_model.fp16.bin": 246_187_076,
        "unet/diffusion_pytorch_model.bin": 3_438_366_373,
        "unet/diffusion_pytorch_model.fp16.bin": 1_719_327_893,
        "unet/diffusion_pytorch_model.fp16.safetensors": 1_719_125_304,
        "unet/diffusion_pytorch_model.non_ema.bin": 3_438_366_373,
        "unet/diffusion_pytorch_model.non_ema.safetensors": 3_438_167_536,
        "unet/diffusion_pytorch_model.safetensors": 3_438_167_534,
        "vae/diffusion_pytorch_model.bin": 334_707_217,
        "vae/diffusion_pytorch_model.fp16.bin": 167_405_651,
        "vae/diffusion_pytorch_model.fp16.safetensors": 167_335_342,
        "vae/diffusion_pytorch_model.safetensors": 334_643_276,
    },
    TURBO: {
        "sd_turbo.safetensors": 5_214_561_328,
        "text_encoder/model.fp16.safetensors": 680_820_392,
        "text_encoder/model.safetensors": 2 * 680_820_392,
        "unet/diffusion_pytorch_model.fp16.safetensors": 1_731_904_736,
        "unet/diffusion_pytorch_model.safetensors": 2 * 1_731_904_736,
        "vae/diffusion_pytorch_model.fp16.safetensors": 167_335_342,
        "vae/diffusion_pytorch_model.safetensors": 2 * 167_335_342,
    },
    CHECKER: {"pytorch_model.bin": 1_216_067_303},
}
HEADER = 50_000
"""Bytes by which a file may differ from the published one, since libraries name and list its tensors differently."""


def _save_pipeline(pipe: Any, folder: Path) -> None:
    pipelines.quieten_diffusers()
    pipe.to(dtype=torch.float16).save_pretrained(folder, variant="fp16")
    # Both were published with the tokenizer in its older files.
    pipe.tokenizer.backend_tokenizer.model.save(str(folder / "tokenizer"))
    (folder / "tokenizer/tokenizer.json").unlink()


def _save_checker(folder: Path) -> None:
    checker = stand_ins.safety_checker()
    checker.config.save_pretrained(folder)
    transformers.CLIPImageProcessor().save_pretrained(folder)
    torch.save(checker.state_dict(), folder / "pytorch_model.bin")


def _fill_in(folder: Path, sizes: dict[str, int]) -> None:
    for name, size in sizes.items():
        file = folder / name
        if not file.exists():
            file.parent.mkdir(exist_ok=True)
            with file.open("wb") as stream:
                stream.truncate(size)
        if abs(file.stat().st_size - size) > HEADER:
            raise SystemExit(f"{file} has {file.stat().st_size:,} bytes, and the published one {size:,}.")


def build(folder: Path) -> None:
    """Write each repository that is not yet in the folder, as OWNER/NAME. They take 6.6 GB."""
    writers: dict[str, Callable[[Path], None]] = {
        TURBO: lambda place: _save_pipeline(stand_ins.sd_turbo(), place),
        CHECKER: _save_checker,
        SD: lambda place: _save_pipeline(stand_ins.stable_diffusion(), place),
    }
    unfinished = folder / "unfinished"
    for repository, write in writers.items():
        if (folder / repository).exists():
            continue
        print(f"Building {repository}", flush=True)
        shutil.rmtree(unfinished, ignore_errors=True)
        torch.manual_seed(0)
        write(unfinished)
        _fill_in(unfinished, SIZES[repository])
        (folder / repository).parent.mkdir(exist_ok=True)
        unfinished.rename(folder / repository)
