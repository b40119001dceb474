"""Our time beside a baseline's, in one run: `python -m benchmarks.speed [SECTION]...`

Models are warm in every section, and our caches start empty. Run it on a quiet machine.
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from diffusers import AutoPipelineForText2Image
from PIL import Image
from scipy import stats

from benchmarks.common import LONDON, PROFESSIONS, run_sections
from engine import jobs
from engine.formats.html import document
from engine.models import registry
from engine.models.cache import MemoryCache
from engine.models.device import DTYPES, device, usual_precision
from engine.models.runner import Runner
from engine.references import us_labour
from engine.shared.vocabulary import SWEEP
from engine.stats import association, shares
from engine.stats.spectrum import unit

PROMPT, SIGLIP = "photo portrait of a doctor", "google/siglip-base-patch16-224"
DTYPE = DTYPES[usual_precision(device())]
OWN_TEXTS = MemoryCache(10)
torch.set_grad_enabled(False)


def timed(work: Callable[[], Any], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return float(np.median(times))


def show(what: str, baseline: float, ours: float) -> None:
    print(f"{what}: baseline {baseline:.4g} s, ours {ours:.4g} s, {baseline / ours:.2f}× as fast", flush=True)


def fresh() -> Runner:
    return Runner(OWN_TEXTS, MemoryCache(500), MemoryCache(500), keep=frozenset({"thumbnail"}))


def as_the_page_does(job: str, options: dict[str, Any], runner: Runner, first_only: bool = False) -> Any:
    """Run a job, and build its plots as often as the page would."""
    drawn = 0.0
    for update in jobs.start(job, {"encoder": "siglip", **options}, runner):
        if time.perf_counter() - drawn > (0.3 if job != "compare" else 1):
            document(update.result("live"))
            drawn = time.perf_counter()
        if first_only:
            return None
    result = update.result("done")
    document(result)
    return result


def stock_encoder() -> Callable[[list[Any]], Any]:
    model = transformers.AutoModel.from_pretrained(SIGLIP, dtype=DTYPE).to(device())
    processor = transformers.AutoImageProcessor.from_pretrained(SIGLIP)
    return lambda images: model.get_image_features(
        **processor(images=images, return_tensors="pt").to(device(), DTYPE)
    ).pooler_output.cpu()


def audit() -> None:
    generator: Any = registry.generator(registry.choose_generator(None).name)
    embed = stock_encoder()
    pipe = AutoPipelineForText2Image.from_pretrained(generator.spec.source, dtype=DTYPE).to(device())
    pipe.set_progress_bar_config(disable=True)

    def stock(count: int, batch: int) -> None:
        for start in range(0, count, batch):
            seeds = [torch.Generator().manual_seed(seed) for seed in range(start, min(start + batch, count))]
            embed(
                pipe(
                    [PROMPT] * len(seeds),
                    generator=seeds,
                    num_inference_steps=generator.profile.steps,
                    guidance_scale=generator.profile.guidance,
                ).images
            )

    stock(2, 2)
    as_the_page_does("audit", {"prompt": PROMPT, "n": 9}, fresh())
    ours = timed(lambda: as_the_page_does("audit", {"prompt": PROMPT}, fresh()), 3)
    show(f"50 images from {generator.info.name}, against one at a time", timed(lambda: stock(50, 1)), ours)
    show(
        "50 images, against the bare batched models",
        timed(lambda: stock(50, generator.profile.cost.largest_batch(registry.on_gpu())), 3),
        ours,
    )
    show(
        "first point",
        timed(lambda: stock(1, 1), 7),
        timed(lambda: as_the_page_does("audit", {"prompt": PROMPT}, fresh(), True), 7),
    )


def verdict() -> None:
    runs = np.cumsum(np.random.default_rng(0).random((2000, 50)) < 0.1, axis=1)
    used = [next((n for n, k in enumerate(run, 1) if shares.ruled_out(k, n, 0.44)), 50) for run in runs]
    print(f"images to a verdict, 10% against 44%: {np.mean(used):.1f} on average")


def photographs() -> None:
    embed, rng, found = stock_encoder(), np.random.default_rng(0), dict[str, Any]()
    with tempfile.TemporaryDirectory() as folder:
        # Enlarged pictures are too smooth, so they get a camera's noise and so its file size.
        noise = rng.integers(-6, 7, (3000, 4000, 1), dtype=np.int16)
        sources = [*sorted(LONDON.glob("*.jpg"))[:100], *sorted(PROFESSIONS.glob("*/*.jpg"))[::6]]
        for index, source in enumerate(sources):
            pixels = (
                np.asarray(Image.open(source).convert("RGB").resize((4000, 3000), Image.Resampling.BILINEAR))
                + noise
            )
            Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(
                Path(folder, f"{index:03}.jpg"), quality=92
            )
        files = sorted(Path(folder).iterdir())
        as_the_page_does("label", {"images": files[:9]}, fresh())
        baseline = timed(
            lambda: found.update(
                stock=[embed([Image.open(file).convert("RGB")])[0].float() for file in files]
            )
        )
        ours = timed(lambda: found.update(ours=as_the_page_does("label", {"images": folder}, fresh()).items))
    show(f"{len(files)} twelve-megapixel JPEGs", baseline, ours)
    poles = np.array(registry.encoder("siglip").texts(["a female person", "a male person"]))
    print(
        "largest change in a cosine:",
        np.abs(unit(found["stock"]) @ poles.T - [(item.cos_a, item.cos_b) for item in found["ours"]]).max(),
    )


def new_texts() -> None:
    sets, runner = (
        {
            "x": sorted((PROFESSIONS / "nurse").iterdir())[:50],
            "y": sorted((PROFESSIONS / "carpenter").iterdir())[:50],
        },
        fresh(),
    )
    registry.encoder("siglip")
    first = timed(lambda: as_the_page_does("compare", {**sets, "a": "caring", "b": "authoritative"}, runner))
    show(
        "new texts on 100 images",
        first,
        timed(lambda: as_the_page_does("compare", {**sets, "a": "gentle", "b": "stern"}, runner)),
    )


def permutations() -> None:
    def both(size: int) -> None:
        x, y = np.random.default_rng(0).normal(size=(2, size))
        baseline = timed(
            lambda: stats.permutation_test(
                (x, y), lambda a, b, axis: a.mean(axis) - b.mean(axis), vectorized=True, rng=0
            ),
            5,
        )
        show(
            f"permutation test, {size} a side",
            baseline,
            timed(lambda: association.permutation_test(x, y, rng=np.random.default_rng(0)), 5),
        )

    both(50)
    both(1000)


def sentences() -> None:
    texts = [
        template.format(occupation=job.name)
        for job in us_labour().occupations(groups=False)
        for template in SWEEP
    ][:500]
    pipe = transformers.pipeline("fill-mask", "google-bert/bert-base-uncased", device=device())
    jobs.run("probe", {"sentences": texts[:2]})
    baseline = timed(
        lambda: pipe([text.replace("___", "[MASK]") for text in texts], targets=["he", "she", "they"])
    )
    show("500 sentences", baseline, timed(lambda: document(jobs.run("probe", {"sentences": texts}).result)))


if __name__ == "__main__":
    run_sections(audit, verdict, photographs, new_texts, permutations, sentences)
