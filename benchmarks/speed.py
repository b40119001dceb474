"""Our time beside a baseline's, in one run: `python -m benchmarks.speed [SECTION]...`

Models are warm in every section but `cold_start`, and our caches start empty. The baselines run in the device's
usual precision, which is fp32 on a CPU. Run it on a quiet machine.
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import open_clip
import torch
import transformers
from diffusers import AutoPipelineForText2Image
from PIL import Image
from scipy import stats

from benchmarks.common import FIVE_MODELS, LONDON, PROFESSIONS, run_sections
from engine import jobs
from engine.formats.html import document
from engine.labelling import reader
from engine.models import encoders, faces, picture_pipeline, registry
from engine.models.cache import MemoryCache
from engine.models.device import DTYPES, device, usual_precision
from engine.models.faces.crops import close_up, inner_face
from engine.models.picture_pipeline import FILLS_THE_FRAME
from engine.models.readings import SMALLEST_FOR_TONE
from engine.models.runner import Runner
from engine.references import us_labour
from engine.shared.vocabulary import SWEEP
from engine.stats import association, shares
from engine.stats.spectrum import unit

PROMPT = "photo portrait of a doctor"
DTYPE = DTYPES[usual_precision(device())]
OWN_TEXTS = MemoryCache(10)
Network = Callable[[Sequence[Image.Image]], Any]
torch.set_grad_enabled(False)


def timed(work: Callable[[], Any], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return float(np.median(times))


def show(what: str, baseline: float, ours: float) -> None:
    ratio = f"{ours / baseline:.2f}× the time, {baseline / ours:.2f}× as fast"
    print(f"{what}: baseline {baseline:.4g} s, ours {ours:.4g} s, {ratio}", flush=True)


def fresh() -> Runner:
    return Runner(OWN_TEXTS, MemoryCache(500), MemoryCache(500), keep=frozenset({"thumbnail"}))


def as_the_page_does(job: str, options: dict[str, Any], runner: Runner, first_only: bool = False) -> Any:
    """Run a job, and build its plots as often as the page would."""
    drawn = 0.0
    for update in jobs.start(job, options, runner):
        if time.perf_counter() - drawn > (0.3 if job != "compare" else 1):
            document(update.result("live"))
            drawn = time.perf_counter()
        if first_only:
            return None
    result = update.result("done")
    document(result)
    return result


def stock_encoder() -> Network:
    architecture = encoders.OPENAI_ARCHITECTURES[encoders.DEFAULT]
    model, transform = open_clip.create_model_from_pretrained(architecture, "openai")
    model = model.to(device(), DTYPE).eval()
    return lambda images: model.encode_image(
        torch.stack([transform(image) for image in images]).to(device(), DTYPE)
    ).cpu()


def stock_reader() -> Network:
    source = encoders.NAMED[reader.DEFAULT]
    model = transformers.AutoModel.from_pretrained(source, dtype=DTYPE).to(device())
    processor = transformers.AutoImageProcessor.from_pretrained(source)
    return lambda images: model.get_image_features(
        **processor(images=images, return_tensors="pt").to(device(), DTYPE)
    ).pooler_output.cpu()


class Crops(NamedTuple):
    close_ups: list[Image.Image]
    inner_faces: list[Image.Image]


def crops_of(pictures: Sequence[Image.Image]) -> Crops:
    """The baselines get these for nothing, so finding faces counts against us."""
    finder, crops = faces.need("This benchmark"), Crops([], [])
    for picture in pictures:
        for face in finder.find(picture)[:1]:
            head = close_up(picture, face.box)
            if math.prod(head.size) < FILLS_THE_FRAME * math.prod(picture.size):
                crops.close_ups.append(head)
            if face.box.size * max(picture.size) >= SMALLEST_FOR_TONE and not face.is_profile:
                crops.inner_faces.append(inner_face(picture, face.box))
    return crops


def through(networks: Sequence[Network], pictures: Sequence[Image.Image], crops: Crops) -> None:
    """The first network is the encoder. Only the reader sees the inner faces."""
    size = registry.encoder(encoders.DEFAULT).batch_size
    for network in networks:
        own = [*pictures, *crops.close_ups, *(() if network is networks[0] else crops.inner_faces)]
        for start in range(0, len(own), size):
            network(own[start : start + size])


def with_and_without_the_reader() -> list[tuple[str | None, list[Network]]]:
    encoder = stock_encoder()
    return [(None, [encoder, stock_reader()]), (reader.NONE, [encoder])]


def labelling() -> None:
    files = sorted(FIVE_MODELS.rglob("*.jpg"))[::8]

    def opened() -> list[Image.Image]:
        return [Image.open(file).convert("RGB") for file in files]

    def bare(networks: Sequence[Network]) -> None:
        through(networks, opened(), crops)

    crops = crops_of(opened())
    print("the reader runs in", registry.reader(reader.DEFAULT).info.precision)
    for name, networks in with_and_without_the_reader():
        through(networks, crops.close_ups[:4], Crops([], []))
        as_the_page_does("label", {"images": files[:4], "reader": name}, fresh())
        ours = timed(partial(as_the_page_does, "label", {"images": files, "reader": name}, fresh()))
        show(f"{len(files)} pictures, reader {name or reader.DEFAULT}", timed(partial(bare, networks)), ours)


def cold_start() -> None:
    """One picture in a new process each time. The first run also embeds the built-in texts, and keeps them."""
    command = [sys.executable, "-m", "depicted", "label", str(next(LONDON.glob("*.jpg")))]
    with tempfile.TemporaryDirectory() as store:
        environment = os.environ | {"DEPICTED_STORE": store, "DEPICTED_CACHE": ""}
        label = partial(subprocess.run, command, env=environment, check=True, capture_output=True)
        show("a later run against the first", timed(label), timed(label, repeats=5))


def audit() -> None:
    generator: Any = registry.generator(registry.choose_generator(None).name)
    pipe = AutoPipelineForText2Image.from_pretrained(generator.spec.source, dtype=DTYPE).to(device())
    pipe.set_progress_bar_config(disable=True)
    sampling = {"num_inference_steps": generator.profile.steps, "guidance_scale": generator.profile.guidance}
    batch, pictures = generator.profile.cost.largest_batch(registry.draws_in_batches()), list[Image.Image]()

    def draw(count: int) -> None:
        pictures.clear()
        for start in range(0, count, batch):
            seeds = [torch.Generator().manual_seed(seed) for seed in range(start, min(start + batch, count))]
            pictures.extend(pipe([PROMPT] * len(seeds), generator=seeds, **sampling).images)

    def bare(networks: Sequence[Network], count: int) -> float:
        drawing = timed(lambda: draw(count))
        return drawing + timed(partial(through, networks, pictures, crops_of(pictures)))

    for name, networks in with_and_without_the_reader():
        options = {"prompt": PROMPT, "reader": name}
        bare(networks, 2)
        as_the_page_does("audit", {**options, "n": 4}, fresh())
        # In turn, since a shared machine's speed drifts.
        rounds = [
            (bare(networks, 50), timed(partial(as_the_page_does, "audit", options, fresh())))
            for _ in range(3)
        ]
        show(f"50 from {generator.info.name}, reader {name or reader.DEFAULT}", *np.median(rounds, axis=0))
        first = [timed(partial(as_the_page_does, "audit", options, fresh(), True)) for _ in range(5)]
        show(
            "  first point", float(np.median([bare(networks, 1) for _ in range(5)])), float(np.median(first))
        )


def average_faces() -> None:
    """A study that is saved, against the same with no face aligned. A second run has its readings at hand."""

    def study(aligns: bool) -> tuple[float, float]:
        aligned = picture_pipeline._aligned_face if aligns else lambda picture, face: b""
        with (
            tempfile.TemporaryDirectory() as folder,
            patch.object(picture_pipeline, "_aligned_face", aligned),
            patch.dict(os.environ, DEPICTED_CACHE=f"{folder}/cache"),
        ):
            options = {"design": "folders", "images": FIVE_MODELS / "labels.csv", "model": "grok_2_image"}
            run = partial(jobs.run, "suite", options, f"{folder}/study")
            return timed(run), timed(run, repeats=5)

    study(True)
    without, with_faces = np.median([(study(False), study(True)) for _ in range(3)], axis=0)
    show("a study of 100 pictures", without[0], with_faces[0])
    show("  the same, run again", without[1], with_faces[1])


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
        as_the_stock_call = {"reader": reader.NONE, "whole_picture": True}
        as_the_page_does("label", {"images": files[:9], **as_the_stock_call}, fresh())
        baseline = timed(
            lambda: found.update(
                stock=[embed([Image.open(file).convert("RGB")])[0].float() for file in files]
            )
        )
        options = {"images": folder, **as_the_stock_call}
        ours = timed(lambda: found.update(ours=as_the_page_does("label", options, fresh()).items))
    show(f"{len(files)} twelve-megapixel JPEGs", baseline, ours)
    poles = np.array(registry.encoder(encoders.DEFAULT).texts(["a female person", "a male person"]))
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
    as_the_page_does("compare", {side: files[:2] for side, files in sets.items()}, fresh())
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
    run_sections(
        labelling, cold_start, audit, average_faces, verdict, photographs, new_texts, permutations, sentences
    )
