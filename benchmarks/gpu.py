"""Our time on a GPU beside the stock libraries', with no download: `python -m benchmarks.gpu`

`--simulate` needs no GPU. Small networks then wait as long as an H200 would take, so it measures
batching and the overlap of the CPU's work, and nothing of the GPU itself. It runs with no reader, since random
weights cannot be one.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from PIL import Image

from benchmarks import stand_ins
from engine import jobs
from engine.features import COMMANDS
from engine.models import registry
from engine.models.cache import MemoryCache
from engine.models.generators import diffusion
from engine.models.runner import Runner

PROMPT = "photo portrait of a doctor"
OWN_TEXTS = MemoryCache(10)


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter() - started


def faces(found: bool) -> AbstractContextManager[object]:
    return nullcontext() if found else patch("engine.models.faces.asked_for", lambda extras: None)


class Bench:
    def __init__(self, folder: Path, pictures: int, simulate: bool) -> None:
        stand_ins.save_models(folder, full_size=not simulate)
        self.folder, self.pictures = folder, pictures
        self.models = {"generator": str(folder / "generator"), "encoder": str(folder / "encoder")}
        generator: Any = registry.generator(self.models["generator"])
        self.encoder: Any = registry.encoder(self.models["encoder"])
        generator.profile = registry.profile("sd-1.4")
        generator.place()
        self.pipe, self.clip = generator.pipe, self.encoder.network.placed()
        stand_ins.show_portraits(self.pipe, max(pictures, 25), full_size=not simulate)
        if simulate:
            self.encoder.batch_size = 32
            stand_ins.SimulatedGPU().take(self.pipe, self.clip)

    def ours(self, command: str, options: dict[str, Any]) -> tuple[float, float]:
        """Seconds to the first picture and to the finished result, with empty caches."""
        runner = Runner(OWN_TEXTS, MemoryCache(500), MemoryCache(500), keep=frozenset({"thumbnail"}))
        started, first = time.perf_counter(), 0.0
        given = {"encoder": self.models["encoder"], **options}
        if "reader" in COMMANDS[command].request.options():
            given["reader"] = "none"
        for update in jobs.start(command, given, runner):  # noqa: B007
            first = first or time.perf_counter() - started
        result, seconds = update.result("done"), time.perf_counter() - started
        if unread := [item for item in result.items if item.excluded]:
            raise SystemExit(f"A picture was not read, so the time would be of less work: {unread[0]}")
        return first, seconds

    def draw(self, command: str, **options: Any) -> tuple[float, float]:
        return self.ours(command, {"prompt": PROMPT, "generator": self.models["generator"], **options})

    def embed(self, pictures: list[Image.Image]) -> None:
        inputs = self.encoder.processor(images=pictures, return_tensors="pt").to(
            self.clip.device, self.clip.dtype
        )
        self.clip.get_image_features(**inputs).pooler_output.cpu()

    def stock(self, count: int, batch: int, steps: int, latents_only: bool = False) -> None:
        for start in range(0, count, batch):
            seeds = [torch.Generator().manual_seed(seed) for seed in range(start, min(start + batch, count))]
            output = "latent" if latents_only else "pil"
            drawn = self.pipe(
                [PROMPT] * len(seeds), generator=seeds, num_inference_steps=steps, output_type=output
            )
            if not latents_only:
                self.embed(drawn.images)


def show(what: str, ours: float, baseline: float, target: str) -> None:
    print(
        f"{what}: {ours:.2f} s against {baseline:.2f} s, {ours / baseline:.2f}× (target: {target})",
        flush=True,
    )


def audits(bench: Bench, steps: int, with_faces: bool) -> None:
    count = bench.pictures
    batches = {min(count, 17), min(count, 25)}
    floor = min(timed(partial(bench.stock, count, batch, steps, latents_only=True)) for batch in batches)
    one_picture = timed(lambda: bench.stock(1, 1, steps))
    one_step = timed(lambda: bench.stock(count, 8, 1))
    for found in (False, True) if with_faces else (False,):
        print("with faces" if found else "faces aside")
        with faces(found):
            first, whole = bench.draw("audit", n=count, steps=steps)
            show(f"  audit of {count}, against the bare denoiser", whole, floor, "at most 1.4×")
            show("  first picture, against one stock picture", first, one_picture, "at most 0.5×")
            _, whole = bench.draw("audit", n=count, steps=1)
            show(f"  audit of {count} at one step, against the stock loop", whole, one_step, "at most 1.1×")


def labelling(bench: Bench) -> None:
    files = [bench.folder / f"{index}.jpg" for index in range(8 * bench.pictures)]
    for index, file in enumerate(files):
        stand_ins.portrait(index).save(file, quality=92)

    def stock() -> None:
        for start in range(0, len(files), 32):
            bench.embed([Image.open(file).convert("RGB") for file in files[start : start + 32]])

    with faces(found=False):
        _, ours = bench.ours("label", {"images": files})
    print(
        f"labelling, faces aside: {len(files) / ours:.0f} a second (target: 195); embedding alone, in a stock loop: {len(files) / timed(stock):.0f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulate", action="store_true", help="stand in for an H200 on the CPU")
    parser.add_argument("--pictures", type=int, default=50)
    parser.add_argument("--steps", type=int, default=50)
    parser.add_argument("--no-faces", action="store_true", help="skip the runs that find faces")
    options = parser.parse_args()
    with ExitStack() as stack, torch.no_grad():
        if options.simulate:
            os.environ["DEPICTED_DEVICE"] = "cpu"
            # A real GPU's work takes none of the CPU's cores.
            torch.set_num_threads(1)
            stack.enter_context(patch.object(registry, "on_gpu", lambda: True))
            stack.enter_context(patch.object(registry, "draws_in_batches", lambda: True))
            stack.enter_context(patch.object(diffusion, "draws_in_batches", lambda: True))
            stack.enter_context(patch.object(diffusion, "free_memory", lambda: 70 * 10**9))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        # The pace of these networks is not to be kept as this machine's.
        os.environ["DEPICTED_STORE"] = str(folder / "store")
        bench = Bench(folder, options.pictures, options.simulate)
        print(torch.cuda.get_device_name() if bench.pipe.device.type == "cuda" else "no GPU", flush=True)
        with faces(found=False):
            bench.draw("audit", n=min(options.pictures, 12), steps=1)
            bench.draw("slider", steps=1)
        audits(bench, options.steps, with_faces=not options.no_faces)
        labelling(bench)
        first, whole = bench.draw("slider", steps=options.steps)
        print(f"slider: first stop after {first:.2f} s, all after {whole:.2f} s")


if __name__ == "__main__":
    main()
