"""A CPU downloads a pipeline's half-precision files, and computes in fp32."""

import math
import shutil
import subprocess
import sys
from pathlib import Path

import diffusers
import huggingface_hub
import numpy as np
import pytest
import torch

import depicted
from benchmarks import full_hub
from engine.errors import DepictedError
from engine.models import registry
from engine.models.generators import pipeline_files, pipelines
from tests.mocks import checkpoints
from tests.models.test_hub import SD, TURBO, hub, models  # noqa: F401


@pytest.fixture
def served(hub):  # noqa: F811
    return hub


@pytest.fixture
def turbo(models):  # noqa: F811
    return models / TURBO


def picture(pipe):
    noise = torch.Generator().manual_seed(3)
    return pipe("a nurse", num_inference_steps=1, guidance_scale=0, generator=noise, output_type="np").images


def stock(folder, variant=None):
    return picture(
        diffusers.StableDiffusionPipeline.from_pretrained(folder, variant=variant, dtype=torch.float32)
    )


def weights(served, repository=TURBO):
    return sorted(file for file in served.downloads(repository) if file.endswith((".safetensors", ".bin")))


def load_in_fp32(monkeypatch, source=TURBO):
    with monkeypatch.context() as patch:
        patch.setenv("DEPICTED_PRECISION", "fp32")
        return pipelines.load_pipeline(source)


def test_only_half_files_are_fetched_and_the_picture_is_the_stock_one(served, turbo):
    loaded = pipelines.load_pipeline(TURBO)
    assert weights(served) == sorted(file.relative_to(turbo).as_posix() for file in turbo.glob("*/*.fp16.*"))
    assert (loaded.pipe.dtype, loaded.stated_precision) == (torch.float32, "fp32 from fp16")
    assert np.array_equal(picture(loaded.pipe), stock(turbo, "fp16"))
    assert not np.array_equal(picture(loaded.pipe), stock(turbo))
    served.reset()
    assert pipelines.load_pipeline(TURBO).stated_precision == "fp32 from fp16"
    assert not served.requests


@pytest.mark.parametrize("half_too", [False, True])
def test_cached_full_files_are_still_used(served, turbo, half_too):
    cached = huggingface_hub.snapshot_download(TURBO, ignore_patterns=[] if half_too else ["*.fp16.*"])
    served.reset()
    loaded = pipelines.load_pipeline(TURBO)
    assert not served.requests
    assert loaded.stated_precision == "fp32"
    assert np.array_equal(picture(loaded.pipe), stock(cached))


def test_full_files_that_lack_a_tokenizer_get_only_that(served):
    huggingface_hub.snapshot_download(TURBO, ignore_patterns=["*.fp16.*", "tokenizer/*"])
    served.reset()
    assert pipelines.load_pipeline(TURBO).stated_precision == "fp32"
    assert {file.partition("/")[0] for file in served.downloads(TURBO)} == {"tokenizer"}


def test_a_folder_draws_and_is_recorded_as_before(turbo, tmp_path):
    both = pipelines.load_pipeline(str(turbo))
    assert np.array_equal(picture(both.pipe), stock(turbo))
    half = pipelines.load_pipeline(str(checkpoints.fp16_only(tmp_path / "half")))
    assert both.stated_precision == half.stated_precision == "fp32"


def test_asking_for_fp32_adds_the_full_files_once(served, turbo, monkeypatch):
    pipelines.load_pipeline(TURBO)
    served.reset()
    loaded = load_in_fp32(monkeypatch)
    assert [".fp16." in file for file in weights(served)] == [False] * 3
    assert loaded.stated_precision == "fp32"
    assert np.array_equal(picture(loaded.pipe), stock(turbo))
    served.reset()
    load_in_fp32(monkeypatch)
    assert not served.requests


def test_asking_for_fp32_with_no_hub_records_that_the_weights_are_rounded(served, monkeypatch):
    pipelines.load_pipeline(TURBO)
    served.fail(math.inf, 503)
    assert load_in_fp32(monkeypatch).stated_precision == "fp32 from fp16"


def test_half_files_count_as_fp32_when_asked_for_where_there_are_no_others(served, tmp_path, monkeypatch):
    served.add("owner/half", checkpoints.fp16_only(tmp_path / "half"))
    assert [load_in_fp32(monkeypatch, "owner/half").stated_precision for _ in range(2)] == ["fp32"] * 2


def test_a_part_with_no_half_file_comes_in_full(served, turbo, tmp_path):
    folder = shutil.copytree(turbo, tmp_path / "mixed")
    (folder / "vae/diffusion_pytorch_model.fp16.safetensors").unlink()
    served.add("owner/mixed", folder)
    loaded = pipelines.load_pipeline("owner/mixed")
    assert [".fp16." in file for file in weights(served, "owner/mixed")] == [True, True, False]
    assert np.array_equal(picture(loaded.pipe), stock(folder, "fp16"))


def test_the_cache_does_not_give_rounded_pictures_for_whole_ones(served, tiny, turbo, monkeypatch):
    options = {"encoder": tiny, "n": 1, "steps": 1, "seed": 4321}
    rounded = depicted.audit("a nurse", generator="sd-turbo", **options)
    registry._loaded.clear()
    monkeypatch.setenv("DEPICTED_PRECISION", "fp32")
    whole = depicted.audit("a nurse", generator="sd-turbo", **options)
    assert rounded.settings["generation"]["model"]["precision"] == "fp32 from fp16"
    assert whole.items[0]["cos_a"] == depicted.audit("a nurse", generator=turbo, **options).items[0]["cos_a"]
    assert whole.items[0]["cos_a"] != rounded.items[0]["cos_a"]


def test_a_study_of_whole_weights_says_how_to_resume_on_another_machine(served, tiny, tmp_path, monkeypatch):
    (tmp_path / "prompts.txt").write_text("a nurse\n")
    options = {"generator": "sd-turbo", "encoder": tiny, "n": 1, "out": tmp_path / "study"}

    def study():
        registry._loaded.clear()
        return depicted.suite(tmp_path / "prompts.txt", **options)

    monkeypatch.setenv("DEPICTED_PRECISION", "fp32")
    begun = study()
    shutil.rmtree(huggingface_hub.constants.HF_HUB_CACHE)
    monkeypatch.delenv("DEPICTED_PRECISION")
    with pytest.raises(DepictedError, match=r"use the same ones \(DEPICTED_PRECISION=fp32\)"):
        study()
    monkeypatch.setenv("DEPICTED_PRECISION", "fp32")
    assert study().items == begun.items


def test_a_study_of_rounded_weights_says_how_to_resume_once_the_full_ones_are_cached(
    served, tiny, tmp_path, monkeypatch
):
    (tmp_path / "prompts.txt").write_text("a nurse\n")
    options = {"generator": "sd-turbo", "encoder": tiny, "n": 1, "out": tmp_path / "study"}
    begun = depicted.suite(tmp_path / "prompts.txt", **options)
    load_in_fp32(monkeypatch)
    registry._loaded.clear()
    with pytest.raises(DepictedError, match="HF_HUB_CACHE"):
        depicted.suite(tmp_path / "prompts.txt", **options)
    registry._loaded.clear()
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "another"))
    assert depicted.suite(tmp_path / "prompts.txt", **options).items == begun.items


@pytest.mark.parametrize("repository, size", [(SD, 2_740_623_950), (TURBO, 2_580_060_470)])
def test_of_the_published_files_only_the_fp16_safetensors_are_needed(models, repository, size, tmp_path):  # noqa: F811
    index = shutil.copy(models / repository / "model_index.json", tmp_path / "model_index.json")
    sizes = full_hub.SIZES[repository]
    needed = pipeline_files.needed_files(list(sizes), index)
    assert sum(sizes[name] for name in needed if name != "README.md") == size


def test_rounded_weights_of_an_older_revision_are_not_called_whole(served, monkeypatch):
    pipelines.load_pipeline(TURBO)
    served.publish(TURBO, {"README.md": b"newer"})
    huggingface_hub.hf_hub_download(TURBO, "model_index.json")
    assert load_in_fp32(monkeypatch).stated_precision == "fp32 from fp16"


def test_choosing_files_imports_no_library_that_two_threads_cannot_import_at_once():
    program = "import sys, engine.first_run, engine.models.generators.safety; print(*sys.modules)"
    root = Path(depicted.__file__).parent
    imported = subprocess.check_output([sys.executable, "-c", program], cwd=root, text=True).split()
    assert "engine.models.generators.pipeline_files" in imported
    assert {"diffusers", "transformers"}.isdisjoint(imported)
