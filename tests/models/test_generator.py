"""Steering, safety and overflow. tests/contracts/test_generators.py holds each family to the stock call."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from diffusers import StableDiffusionPipeline
from safetensors.torch import load_file, save_file

import depicted
from engine import jobs
from engine.errors import DepictedError
from engine.models import registry
from engine.models.cache import MemoryCache
from engine.models.generators import catalogue, diffusion, pipelines, safety
from engine.models.generators.base import Overflow
from engine.models.generators.guidance import guided
from engine.models.image_request import ImageRequest, Steer
from engine.models.runner import Runner
from engine.settings import EXAMPLES
from tests.helpers import codes, drawn
from tests.mocks import checkpoints

PROMPT = "photo portrait of a nurse"
TOWARD_MEN = Steer("a male person", ("a female person",))


@pytest.fixture
def stock():
    return StableDiffusionPipeline.from_pretrained(EXAMPLES / "practice", dtype=torch.float32)


def test_the_practice_generator_is_small():
    assert sum(file.stat().st_size for file in (EXAMPLES / "practice").rglob("*")) < 5_000_000


def test_threads_and_steering_leave_other_images_alone():
    plain = [ImageRequest(PROMPT, 1), ImageRequest(PROMPT, 2)]
    before = drawn(plain)
    with ThreadPoolExecutor(2) as pool:
        mixed, again = pool.map(drawn, ([plain[0], ImageRequest(PROMPT, 1, TOWARD_MEN), plain[1]], plain))
    assert np.abs(mixed[[0, 2]] - before).max() <= 1
    assert np.abs(mixed[1] - before[0]).max() > 50
    assert (again == before).all()
    assert (drawn(plain) == before).all()


@pytest.mark.parametrize("has_baseline", [False, True])
def test_guidance_waits_and_then_adds_the_strongest_twentieth_of_the_concepts_pull(stock, has_baseline):
    request = ImageRequest(PROMPT, 0, Steer("a male person"))
    stock.scheduler.set_timesteps(20)
    latents = torch.randn(1, 5, 8, 8, generator=torch.Generator().manual_seed(0)).repeat(3, 1, 1, 1)
    with torch.no_grad():
        states = stock.encode_prompt(["", PROMPT, "a male person"], "cpu", 1, False)[0]
        plain = stock.unet(latents, 900, states).sample
        with guided(stock, [request], catalogue.SemanticGuidance(momentum=0), has_baseline):
            steps = [
                stock.unet(latents[:2], 900, encoder_hidden_states=states[:2], return_dict=False)[0]
                for _ in range(4)
            ]
    pull = 4 * (plain[2] - plain[0])
    strongest = pull.abs() >= pull.abs().flatten(1).quantile(0.95, dim=1)[:, None, None]
    assert int(strongest.sum()) == 5 * 4
    assert all(torch.allclose(step, plain[:2], atol=1e-5) for step in steps[:3])
    assert torch.allclose(steps[3], plain[:2] + pull * strongest, atol=1e-4)


def test_blending_prompts_ends_at_each_prompt():
    steers = [Steer("a male nurse", ("a female nurse",), strength, "prompts") for strength in (-1, 1)]
    ends = drawn([ImageRequest(PROMPT, 0, steer) for steer in steers])
    assert (
        np.abs(ends - drawn([ImageRequest("a female nurse", 0), ImageRequest("a male nurse", 0)])).max() <= 1
    )


def test_the_slider_sends_its_first_stop_before_it_draws_the_rest(tiny, monkeypatch):
    batches, draw = [], diffusion.DiffusersGenerator._draw

    def recording(self, generation, requests, stop):
        batches.append(len(requests))
        return draw(self, generation, requests, stop)

    monkeypatch.setattr(diffusion.DiffusersGenerator, "_draw", recording)
    cache = MemoryCache(1)
    updates = jobs.start(
        "slider", {"prompt": PROMPT, "generator": "practice", "encoder": tiny}, Runner(cache, cache, cache)
    )
    next(updates)
    assert batches == [1]
    assert len(list(updates)) == 6


def test_a_pipelines_own_checker_blocks(tiny, tmp_path):
    folder = checkpoints.stable_diffusion(tmp_path, checker=True, blocks=True)
    result = depicted.audit(PROMPT, generator=folder, encoder=tiny, n=2, steps=2)
    assert result.summary["excluded"] == {"blocked": 2}
    assert "Every image was excluded" in result.headline


@pytest.mark.parametrize("blocks, excluded", [(True, {"blocked": 3}), (False, {})])
def test_the_page_adds_a_checker_to_a_pipeline_without_one(tiny, tmp_path, monkeypatch, blocks, excluded):
    monkeypatch.setattr(
        safety, "SOURCE", str(checkpoints.safety_checker(tmp_path / "checker", blocks=blocks))
    )
    cache, copy = MemoryCache(1), shutil.copytree(EXAMPLES / "practice", tmp_path / "pipe")
    options = {"prompt": PROMPT, "generator": copy, "encoder": tiny, "n": 3, "steps": 2, "keep_unclear": True}
    *_, last = jobs.start("audit", options, Runner(cache, cache, cache, safety=True))
    assert last.result("done").summary.excluded == excluded


def test_a_first_batch_of_nan_stops_the_run_and_says_why(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("DEPICTED_PRECISION", "fp16")
    file = checkpoints.stable_diffusion(tmp_path) / "vae" / "diffusion_pytorch_model.safetensors"
    weights = load_file(file)
    # Past the largest number that fp16 holds.
    weights["decoder.conv_in.weight"] = weights["decoder.conv_in.weight"] * 1e7
    save_file(weights, file)
    with pytest.raises(DepictedError, match=r"only NaN .* in fp16.*DEPICTED_PRECISION to bf16"):
        depicted.audit(PROMPT, generator=tmp_path, encoder=tiny, steps=2)


def test_a_later_overflow_is_counted_as_blank(tiny, monkeypatch):
    draw = diffusion.DiffusersGenerator._draw

    def overflowing(self, generation, requests, stop):
        pictures = draw(self, generation, requests, stop)
        return [
            Overflow() if request.seed == 992 else picture
            for request, picture in zip(requests, pictures, strict=True)
        ]

    monkeypatch.setattr(diffusion.DiffusersGenerator, "_draw", overflowing)
    result = depicted.audit(PROMPT, generator="practice", encoder=tiny, n=3, seed=991, keep_unclear=True)
    assert [item["excluded"] for item in result.items] == [None, "blank", None]


def test_a_run_that_is_left_stops_within_a_step(tiny, monkeypatch):
    steps, stops, draw = [], [], diffusion.DiffusersGenerator._draw
    cache = MemoryCache(1)
    options = {"prompt": PROMPT, "generator": "practice", "encoder": tiny, "n": 1, "steps": 9}
    threads = threading.active_count()

    def recording(self, generation, requests, stop):
        stops.append(stop)
        return draw(self, generation, requests, stop)

    def step_that_lasts_until_the_stop(*_):
        steps.append(1)
        assert stops[0].wait(60)

    def perform(tasks):
        for batch in Runner.perform(tasks):
            if steps:
                raise KeyboardInterrupt
            yield batch

    monkeypatch.setattr(diffusion.DiffusersGenerator, "_draw", recording)
    with (
        registry.generator("practice").pipe.unet.register_forward_pre_hook(step_that_lasts_until_the_stop),
        pytest.raises(KeyboardInterrupt),
    ):
        list(jobs.start("audit", options, Runner(cache, cache, cache, perform=perform)))
    assert len(steps) == 1
    assert threading.active_count() <= threads + 1


def test_a_long_prompt_is_cut_with_a_note(tiny):
    assert "prompt_cut" in codes(
        depicted.audit(PROMPT + " xq" * 200, generator="practice", encoder=tiny, n=1)
    )


@pytest.mark.parametrize(
    "name, steps",
    [
        ("sd-turbo", 1),
        ("stabilityai/sd-turbo", 1),
        ("stabilityai/sdxl-turbo", 1),
        ("models/sd_xl_turbo_1.0_fp16.safetensors", 1),
        ("black-forest-labs/FLUX.1-schnell", 4),
        ("flux-schnell", 4),
        ("Tongyi-MAI/Z-Image-Turbo", 8),
    ],
)
def test_a_distilled_model_gets_its_own_steps_by_any_name(name, steps):
    assert (registry.profile(name).steps, registry.profile(name).guidance) == (steps, 0)


def test_an_unknown_model_that_sounds_distilled_gets_a_note(tiny, tmp_path):
    options = {
        "generator": checkpoints.stable_diffusion(tmp_path / "dream-lightning"),
        "encoder": tiny,
        "n": 1,
    }
    assert "distilled" in codes(depicted.audit(PROMPT, steps=13, **options))
    assert "distilled" not in codes(depicted.audit(PROMPT, steps=4, **options))


@pytest.mark.parametrize("free, placement", [(40, "whole"), (30, "by model"), (12, "by layer")])
def test_flux_is_offloaded_as_far_as_it_must_be(free, placement):
    assert pipelines.choose_placement([24e9, 9.5e9, 0.3e9, 0.2e9], free * 1e9) == placement


def test_real_stable_diffusion(real, defaults):
    real(registry.generator, "sd-turbo")
    result = depicted.audit("photo portrait of a woman", generator="sd-turbo", n=1)
    assert result.items[0]["score"] < 0.5
