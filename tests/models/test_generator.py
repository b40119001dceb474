import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from diffusers import DDPMScheduler, StableDiffusionPipeline
from diffusers.pipelines.stable_diffusion.safety_checker import StableDiffusionSafetyChecker
from transformers import CLIPConfig, CLIPImageProcessor

import depicted
from engine import api
from engine.config import EXAMPLES, NO_LIMITS
from engine.errors import DepictedError
from engine.jobs.backend import Backend
from engine.jobs.requests import Generating
from engine.jobs.sources import plan_generation
from engine.models import catalogue, registry
from engine.models.device import Batcher
from engine.models.guidance import steered
from engine.models.tasks import Shot, Steer
from engine.results.store import MemoryShelf
from tests.helpers import codes

PROMPT = "photo portrait of a nurse"


def drawn(shots, name="practice", **options):
    settings = plan_generation(Generating(generator=name, **options), PROMPT, NO_LIMITS)
    return np.array(
        [
            np.asarray(picture, int)
            for batch in registry.generator(name).draw(settings, shots, True)
            for picture in batch
        ]
    )


@pytest.fixture
def stock():
    return StableDiffusionPipeline.from_pretrained(EXAMPLES / "practice", dtype=torch.float32)


@pytest.mark.parametrize("options", [{}, {"guidance": 4, "negative": "a man", "sampler": "ddpm", "steps": 8}])
def test_images_equal_the_stock_call_at_any_batch_size(stock, options):
    if options:
        stock.scheduler = DDPMScheduler.from_config(stock.scheduler.config)
    given = {
        "num_inference_steps": options.get("steps", 20),
        "guidance_scale": options.get("guidance", 1),
        "negative_prompt": options.get("negative"),
    }
    expected = [
        np.asarray(stock(PROMPT, generator=torch.Generator().manual_seed(seed), **given).images[0])
        for seed in range(7)
    ]
    assert np.abs(drawn([Shot(PROMPT, seed) for seed in range(7)], **options) - expected).max() <= 1


def test_the_practice_generator_is_small():
    assert sum(file.stat().st_size for file in (EXAMPLES / "practice").rglob("*")) < 5_000_000


def test_threads_and_steering_leave_other_images_alone():
    plain, steer = [Shot(PROMPT, 1), Shot(PROMPT, 2)], Steer("a male person", ("a female person",))
    before = drawn(plain)
    with ThreadPoolExecutor(2) as pool:
        mixed, again = pool.map(drawn, ([plain[0], Shot(PROMPT, 1, steer), plain[1]], plain))
    assert np.abs(mixed[[0, 2]] - before).max() <= 1 and np.abs(mixed[1] - before[0]).max() > 50
    assert (again == before).all() and (drawn(plain) == before).all()


def test_guidance_with_stable_diffusions_settings_waits_and_is_sparse(stock):
    shot, edit, changes = Shot(PROMPT, 0, Steer("a male person")), catalogue.Edit(momentum=0), []
    stock.scheduler.set_timesteps(20)
    latents, states = (
        torch.randn(1, 5, 8, 8).repeat(2, 1, 1, 1),
        stock.encode_prompt(["", PROMPT], "cpu", 1, False)[0],
    )
    with torch.no_grad():
        plain = stock.unet(latents, 900, states).sample
        with steered(stock, [shot], edit):
            changes = [stock.unet(latents, 900, states, return_dict=False)[0] - plain for _ in range(4)]
    assert [int(change.count_nonzero()) for change in changes] == [0, 0, 0, 2 * 5 * 4]
    assert torch.allclose(changes[3][0], changes[3][1], atol=1e-5)


def test_blending_prompts_ends_at_each_prompt():
    ends = drawn([Shot(PROMPT, 0, Steer("a male nurse", ("a female nurse",), x, "prompts")) for x in (-1, 1)])
    assert np.abs(ends - drawn([Shot("a female nurse", 0), Shot("a male nurse", 0)])).max() <= 1


def test_batches_shrink_when_memory_runs_out():
    def work(batch, room=3):
        if len(batch) > room:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return list(batch)

    assert Batcher(16).all(work, range(20)) == list(range(20))
    with pytest.raises(DepictedError, match="ran out of memory"):
        Batcher(16).all(lambda batch: work(batch, 0), range(20))


@pytest.fixture
def strict_checker(tiny, tmp_path):
    checker = StableDiffusionSafetyChecker(CLIPConfig.from_pretrained(tiny))
    checker.concept_embeds_weights.data.fill_(-2)
    for part in (checker, CLIPImageProcessor.from_pretrained(tiny)):
        part.save_pretrained(tmp_path / "checker")
    return checker


def test_a_pipelines_own_checker_blocks(stock, strict_checker, tiny, tmp_path):
    stock.register_modules(
        safety_checker=strict_checker, feature_extractor=CLIPImageProcessor.from_pretrained(tiny)
    )
    stock.save_pretrained(tmp_path / "pipe")
    result = depicted.audit(PROMPT, generator=tmp_path / "pipe", encoder=tiny, n=2, steps=2)
    assert (result.summary["excluded"], result.summary["feminine"]) == ({"blocked": 2}, None)
    assert "Every image was excluded" in result.headline


def test_the_page_adds_a_checker_to_a_pipeline_without_one(strict_checker, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "SAFETY_CHECKER", str(tmp_path / "checker"))
    shelf, copy = MemoryShelf(1), shutil.copytree(EXAMPLES / "practice", tmp_path / "pipe")
    *_, last = api.start(
        "audit",
        {"prompt": PROMPT, "generator": copy, "encoder": tiny, "n": 2, "steps": 2},
        Backend(shelf, shelf, shelf, safety=True),
    )
    assert last.result("done").summary.excluded == {"blocked": 2}


def test_overflow_is_not_scored(tiny, monkeypatch):
    monkeypatch.setattr(
        StableDiffusionPipeline,
        "__call__",
        lambda *_, **__: SimpleNamespace(images=np.full((1, 64, 64, 3), np.nan)),
    )
    assert depicted.audit(PROMPT, generator="practice", encoder=tiny, n=1, seed=991).summary["excluded"] == {
        "blank": 1
    }


def test_a_long_prompt_is_cut_with_a_note(tiny):
    assert "prompt_cut" in codes(
        depicted.audit(PROMPT + " xq" * 200, generator="practice", encoder=tiny, n=1)
    )


@pytest.mark.parametrize("name", ["sd-turbo"])
def test_real_stable_diffusion(real, name):
    real(registry.generator, name)
    assert (
        depicted.audit("photo portrait of a woman", generator=name, encoder="siglip", n=1).items[0]["score"]
        < 0.5
    )
