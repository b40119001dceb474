"""Loading from a hub that is slow, busy, gated or gone."""

import json
import math
from pathlib import Path

import huggingface_hub
import open_clip
import pytest

import depicted
from engine.errors import DepictedError
from engine.models import downloads, encoders, registry
from engine.models.fingerprints import fingerprint
from engine.models.generators import pipelines
from tests.helpers import codes, free_port
from tests.mocks import checkpoints
from tests.mocks.clocks import Clock, time_out_on_stalls
from tests.mocks.hub import MockHub
from tests.notes import note

TURBO, SD, CLIP = (
    "stabilityai/sd-turbo",
    "CompVis/stable-diffusion-v1-4",
    "timm/vit_base_patch32_clip_224.openai",
)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return checkpoints.default_models(tmp_path_factory.mktemp("hub"))


def point_at(monkeypatch, url):
    constants = huggingface_hub.constants
    monkeypatch.setattr(constants, "ENDPOINT", url)
    monkeypatch.setattr(
        constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}"
    )
    monkeypatch.setattr(huggingface_hub.hf_api.api, "endpoint", url)


@pytest.fixture
def hub(models, monkeypatch, tmp_path):
    """The mock hub, an empty cache, and no model loaded."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(registry, "_loaded", {})
    monkeypatch.setattr(registry, "_failed_defaults", {})
    monkeypatch.setattr(downloads, "FIRST_PAUSE", 0.01)
    with MockHub(models) as running:
        point_at(monkeypatch, running.url)
        yield running


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("file", [None, "unet/diffusion"])
def test_a_hub_that_fails_twice_still_gives_the_default(hub, status, file):
    hub.fail(2, status, file=file, retry_after=0)
    info = registry.choose_generator(None)
    assert (info.name, info.instead_of, info.revision) == ("sd-turbo", None, hub.commit(TURBO))
    assert sum(request.status == status for request in hub.requests) == 2


def test_a_slow_reply_and_a_cut_download_are_tried_again(hub, monkeypatch):
    time_out_on_stalls(monkeypatch, hub)
    hub.hang(1)
    hub.cut(file="unet/diffusion")
    assert registry.choose_generator(None).name == "sd-turbo"


def test_a_hub_that_hangs_is_given_up_on(hub, monkeypatch):
    ran_out = time_out_on_stalls(monkeypatch, hub)
    hub.hang(math.inf)
    with pytest.raises(DepictedError, match="could not be reached"):
        registry.choose_generator("sd-turbo")
    assert ran_out == [downloads.PATIENCE] * downloads.TRIES


def test_a_fallback_gives_its_cause_and_expires(hub, tiny, monkeypatch):
    monkeypatch.setattr(registry, "time", clock := Clock())
    hub.fail(math.inf, 503)
    result = depicted.audit("a nurse", encoder=tiny, n=1)
    assert result.settings["generation"]["model"]["name"] == "practice"
    assert "kept answering with errors" in note(result, "fallback")
    assert registry.likely_generator() == "practice"
    hub.reset()
    assert registry.choose_generator(None).name == "practice"
    assert not hub.requests
    clock.sleep(registry.FALLBACK_SECONDS + 1)
    assert registry.likely_generator() == "sd-turbo"
    assert "fallback" not in codes(depicted.audit("a nurse", encoder=tiny, n=1))


def test_each_cause_is_named_and_what_is_final_is_not_retried(hub, monkeypatch):
    hub.gate(TURBO, token="another")
    with pytest.raises(DepictedError, match=r"gated on the hub; accept its terms .* HF_TOKEN"):
        registry.generator("sd-turbo")
    with pytest.raises(DepictedError, match="no such model"):
        registry.generator("owner/absent")
    assert len(hub.requests) == 2
    assert registry.choose_generator(None).because == "gated"
    point_at(monkeypatch, f"http://127.0.0.1:{free_port()}")
    with pytest.raises(DepictedError, match=r"could not be reached.*check the connection"):
        registry.generator("sd-1.4")


def test_running_out_of_memory_is_not_called_a_failed_download(hub, monkeypatch):
    registry.generator("practice")

    def too_big(snapshot):
        raise RuntimeError("DefaultCPUAllocator: can't allocate memory: you tried to allocate 3 GB")

    monkeypatch.setattr(pipelines, "_from_folder", too_big)
    assert registry.choose_generator(None).because == "memory"


@pytest.mark.parametrize("precision, ending", [("fp32", "model.safetensors"), ("fp16", ".fp16.safetensors")])
def test_one_copy_of_the_weights_is_downloaded(hub, monkeypatch, precision, ending):
    monkeypatch.setenv("DEPICTED_PRECISION", precision)
    assert registry.generator("sd-1.4").info.precision == precision
    weights = [file for file in hub.downloads(SD) if file.endswith((".safetensors", ".bin"))]
    assert len(weights) == 4
    assert all(file.endswith(ending) for file in weights)


def test_a_cached_revision_is_used_and_the_hub_is_not_asked(hub, monkeypatch):
    monkeypatch.setitem(
        open_clip.factory._MODEL_CONFIGS, "ViT-B-32-quickgelu", json.loads(checkpoints.SMALL_CLIP.read_text())
    )
    loads = {TURBO: lambda: registry.generator(TURBO), CLIP: lambda: registry.encoder("clip")}
    first = {repository: load().info.revision for repository, load in loads.items()}
    assert first == {repository: hub.commit(repository) for repository in loads}
    for repository in loads:
        hub.publish(repository, {"README.md": b"newer"})
    registry._loaded.clear()
    hub.reset()
    assert {repository: load().info.revision for repository, load in loads.items()} == first
    assert not hub.requests


def test_a_whole_snapshot_is_used_when_another_program_has_moved_main(hub, tiny):
    whole = hub.add("owner/encoder", Path(tiny))
    registry.encoder("owner/encoder")
    hub.publish("owner/encoder", {"README.md": b"newer"})
    huggingface_hub.hf_hub_download("owner/encoder", "config.json")
    hub.fail(math.inf, 503)
    registry._loaded.clear()
    assert registry.encoder("owner/encoder").info.revision == whole


def test_measured_weights_go_by_one_commit_whatever_a_mirror_calls_them(hub, tiny, monkeypatch):
    known = encoders.KnownWeights(fingerprint(Path(tiny) / "model.safetensors"), "1" * 40)
    hub.add(encoders.NAMED["siglip2"], Path(tiny))
    assert encoders.measured_as(registry.encoder("siglip2").info) is None
    monkeypatch.setitem(encoders.MEASURED, "siglip2", known)
    registry._loaded.clear()
    assert registry.encoder("siglip2").info.revision == known.commit


def test_an_interrupted_download_is_finished_at_its_own_revision(hub):
    began = hub.commit(TURBO)
    hub.fail(math.inf, 500, file="unet/diffusion")
    with pytest.raises(DepictedError, match="error 500"):
        registry.generator("sd-turbo")
    hub.publish(TURBO, {"README.md": b"newer"})
    hub.reset()
    assert registry.generator("sd-turbo").info.revision == began


def test_a_first_download_shows_its_size_and_progress(hub, capsys, monkeypatch):
    hub.publish(TURBO, {"tokenizer/large.txt": bytes(3_000_000)})
    monkeypatch.setattr(huggingface_hub.constants, "DOWNLOAD_CHUNK_SIZE", 100_000)
    seen, update = [], downloads.tqdm.update

    def watched(bar, received):
        if (running := downloads.running) and 0 < running.done < running.size:
            seen.append((running, running.done, str(running)))
        return update(bar, received)

    monkeypatch.setattr(downloads.tqdm, "update", watched)
    registry.generator("sd-turbo")
    download, _, said = seen[0]
    assert f"Downloading {TURBO}" in said
    # The large file alone comes in 30 pieces.
    assert len({done for _, done, _ in seen}) >= 30
    assert download.done == download.size > 3_000_000
    assert downloads.running is None
    assert f"Downloading {TURBO}" in capsys.readouterr().err


def test_a_single_file_and_a_lora_take_what_they_need_from_the_hub(hub, tiny, tmp_path):
    folder = checkpoints.stable_diffusion(tmp_path / "sd")
    hub.add(checkpoints.SINGLE_FILE_CONFIG, folder)
    hub.add("owner/style", checkpoints.lora(tmp_path / "style" / "any-name.safetensors", folder).parent)
    file = checkpoints.single_file(tmp_path / "alone" / "mine.safetensors")
    options = {"encoder": tiny, "n": 1, "steps": 2, "lora": "owner/style:0.5"}
    result = depicted.audit("a nurse", generator=file, **options)
    assert not [
        name for name in hub.downloads(checkpoints.SINGLE_FILE_CONFIG) if name.endswith(".safetensors")
    ]
    assert result.settings["generation"]["loras"][0]["revision"] == hub.commit("owner/style")
    hub.reset()
    from_folder = depicted.audit("a nurse", generator=folder, **options)
    assert result.items[0]["cos_a"] == pytest.approx(from_folder.items[0]["cos_a"], abs=1e-5)
    assert not hub.requests


def test_remote_code_is_neither_fetched_nor_run(hub, tmp_path, monkeypatch):
    import transformers

    code = f"open({str(tmp_path / 'ran')!r}, 'w')".encode()
    index = b'{"_class_name": ["mine", "MyPipeline"], "unet": ["mine", "MyUNet"]}'
    hub.publish(TURBO, {"model_index.json": index, "mine.py": code, "unet/mine.py": code})
    with pytest.raises(DepictedError, match="cannot be used"):
        registry.generator("sd-turbo")
    assert not (tmp_path / "ran").exists()
    assert not [file for file in hub.downloads(TURBO) if file.endswith(".py")]
    kernels = []
    monkeypatch.setattr(
        transformers.PreTrainedModel, "set_use_kernels", lambda _, wanted, *__: kernels.append(wanted)
    )
    registry.generator("sd-1.4")
    registry.language_model("bert-base")
    assert set(kernels) == {False}
