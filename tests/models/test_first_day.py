"""What a new user is told about downloads, what a Mac is given, and `depicted doctor`."""

import re

import huggingface_hub
import pytest
import torch

import depicted
from engine import first_run
from engine.cli import main
from engine.core.phrases import format_size
from engine.errors import DepictedError
from engine.labelling import reader
from engine.models import device, encoders, generators, pace, registry
from engine.models import hub as files
from engine.models.generators import diffusion
from engine.models.image_request import ImageRequest
from tabs.hosting.host import host
from tests.helpers import drawn
from tests.models.test_hub import CLIP, SD, TURBO, hub, models

__all__ = ["hub", "models"]


@pytest.fixture(autouse=True)
def new_machine(monkeypatch, tmp_path):
    monkeypatch.setenv("DEPICTED_STORE", str(tmp_path / "store"))
    monkeypatch.setattr(pace, "measured", pace.Pace())
    first_run._for_a_visitor.cache_clear()
    host.cache_clear()
    yield
    host.cache_clear()


@pytest.fixture
def small_defaults(hub, tiny, monkeypatch):
    """The default encoder is a tiny one on the mock hub."""
    hub.add("owner/encoder", tiny)
    monkeypatch.setitem(encoders.NAMED, "small", "owner/encoder")
    monkeypatch.setattr(encoders, "DEFAULT", "small")


def bytes_in_the_cache():
    cache = huggingface_hub.constants.HF_HUB_CACHE
    try:
        repositories = huggingface_hub.scan_cache_dir(cache).repos
    except huggingface_hub.CacheNotFound:
        return {}
    return {
        repository.repo_id: sum(
            file.size_on_disk for revision in repository.revisions for file in revision.files
        )
        for repository in repositories
    }


@pytest.mark.parametrize("name, source", [("sd-turbo", TURBO), ("sd-1.4", SD)])
def test_the_size_that_is_foretold_is_what_then_comes(hub, name, source):
    wanted = generators.family_of(name).files(name)
    foretold = files.survey(wanted).lacking
    assert bytes_in_the_cache() == {}
    registry.generator(name)
    assert bytes_in_the_cache() == {source: foretold}
    hub.reset()
    assert files.survey(wanted).lacking == 0
    assert hub.requests == []


def test_weights_that_mark_a_model_are_sized_and_not_fetched(hub, models):
    assert (
        files.survey(encoders.files_of("clip")).lacking
        == (models / CLIP / encoders.OPENAI_WEIGHTS).stat().st_size
    )
    assert hub.downloads(CLIP) == []


def test_after_a_download_that_was_cut_short_only_the_rest_is_foretold(hub):
    registry.generator("sd-turbo")
    (largest,) = files.cached_file(TURBO, ["model_index.json"]).parent.glob("unet/*.safetensors")
    size = largest.stat().st_size
    largest.unlink()
    assert files.survey(generators.family_of("sd-turbo").files("sd-turbo")).lacking == size


def test_the_full_files_are_foretold_where_fp32_is_asked_for_later(hub, monkeypatch):
    registry.generator("sd-turbo")
    registry.release("sd-turbo")
    monkeypatch.setenv("DEPICTED_PRECISION", "fp32")
    before = bytes_in_the_cache()[TURBO]
    foretold = files.survey(generators.family_of("sd-turbo").files("sd-turbo")).lacking
    registry.generator("sd-turbo")
    assert 0 < foretold == bytes_in_the_cache()[TURBO] - before


def test_the_first_run_says_all_that_it_downloads_before_it_starts_and_the_second_is_silent(
    hub, small_defaults, capsys, monkeypatch
):
    hub.publish(TURBO, {"README.md": bytes(5_000_000)})
    hub.publish("owner/encoder", {"notes.txt": bytes(2_000_000)})
    fetched_by_then, say = [], first_run.in_a_list

    def listing(parts):
        fetched_by_then.extend(file for file in hub.downloads(TURBO) if file.endswith(files.WEIGHTS))
        return say(parts)

    monkeypatch.setattr(first_run, "in_a_list", listing)
    depicted.audit("a nurse", n=1, size=64, reader="none")
    (said,) = re.findall(r"This run first downloads.*", capsys.readouterr().err)
    came = bytes_in_the_cache()
    assert f"up to {format_size(sum(came.values()))} into" in said
    assert all(f"{source} ({format_size(came[source])})" in said for source in (TURBO, "owner/encoder"))
    assert fetched_by_then == []
    depicted.audit("a cook", n=1, size=64, reader="none")
    assert "downloads" not in capsys.readouterr().err


def test_the_page_counts_the_safety_checker_only_for_a_generator_that_lacks_one(
    hub, small_defaults, monkeypatch
):
    monkeypatch.setenv("DEPICTED_GENERATORS", "default,sd-1.4")
    monkeypatch.setenv("DEPICTED_READER", reader.NONE)
    with_its_own, foretold = (host().first_download(name, "default") for name in ("sd-1.4", "default"))
    for load in (registry.choose_generator, registry.choose_encoder, lambda _: registry.safety_checker()):
        load(None)
    assert sum(bytes_in_the_cache().values()) == foretold
    assert host().first_download("default", "default") == 0
    registry.generator("sd-1.4")
    came = bytes_in_the_cache()
    assert with_its_own == came[SD] + came["owner/encoder"]
    assert came[registry.safety_checker_files().source] > 0


@pytest.mark.parametrize("kind, default, sizes", [("mps", "sd-turbo", [1] * 9), ("cuda", "sd-1.4", [8, 1])])
def test_a_mac_draws_with_a_quick_generator_and_one_picture_at_a_time(hub, monkeypatch, kind, default, sizes):
    generator, batches = registry.generator("sd-1.4"), []
    generator.place()
    monkeypatch.setattr(generator, "_draw", lambda _, requests, stop: batches.append(len(requests)) or [])
    monkeypatch.setattr(diffusion, "free_memory", lambda: 60 * 10**9)
    monkeypatch.setattr(device, "device", lambda: torch.device(kind))
    assert registry.default_generator() == default
    drawn([ImageRequest("a nurse", seed) for seed in range(9)], "sd-1.4")
    assert batches == sizes


def test_a_study_that_was_begun_with_another_default_names_its_generator(hub, tiny, tmp_path):
    (tmp_path / "prompts.txt").write_text("a nurse\n")
    options = {"encoder": tiny, "n": 1, "steps": 1, "size": 64, "out": tmp_path / "study"}
    depicted.suite(tmp_path / "prompts.txt", generator="sd-1.4", **options)
    with pytest.raises(DepictedError, match=r"use the same ones \(generator sd-1.4"):
        depicted.suite(tmp_path / "prompts.txt", **options)


def doctor(capsys, *flags):
    status = main(["doctor", *flags])
    return status, capsys.readouterr().out


def test_the_doctor_says_what_is_cached_or_refused_and_downloads_nothing(
    hub, small_defaults, capsys, monkeypatch
):
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    registry.encoder("small")
    hub.gate(TURBO, token="another")
    before = bytes_in_the_cache()
    status, report = doctor(capsys)
    assert status == 0
    assert "Device: CPU" in report
    assert "fp32 for the generator" in report
    assert "sd-turbo: refused, because it is gated" in report
    assert "small: cached" in report
    assert re.search(r"Safety checker, for the page: not cached; \d+ MB to download", report)
    assert "Pace: not measured" in report
    assert "hf_secret" not in report
    assert bytes_in_the_cache() == before


@pytest.fixture
def quick_draw(small_defaults, tiny, monkeypatch):
    monkeypatch.setattr(pace, "ENOUGH_SECONDS", 1e-6)
    monkeypatch.setattr(reader, "FALLBACK", tiny)


def test_the_doctor_draws_with_the_default_generator_and_gives_its_pace(hub, quick_draw, capsys):
    status, report = doctor(capsys, "--draw")
    assert (status, "FAILED" in report) == (0, False)
    assert f"Loading sd-turbo: revision {hub.commit(TURBO)[:12]}" in report
    assert "Auditing 3 pictures from sd-turbo: 3 read" in report
    assert re.search(r"Pace of sd-turbo: [\d.]+ s a picture", report)


def test_the_doctor_names_the_step_that_failed_and_tries_the_rest(hub, quick_draw, capsys):
    hub.gate(TURBO, token="another")
    status, report = doctor(capsys, "--draw")
    assert status == 1
    assert re.search(r"Loading sd-turbo: FAILED.*set HF_TOKEN", report)
    assert "Auditing 3 pictures from practice: 3 read" in report


def test_the_doctor_gives_a_librarys_error_with_its_place(hub, quick_draw, capsys, monkeypatch):
    def broken(*_):
        raise TypeError("Trying to convert BFloat16 to the MPS backend")

    monkeypatch.setattr(diffusion.DiffusersGenerator, "_draw", broken)
    status, report = doctor(capsys, "--draw")
    assert status == 1
    assert re.search(r"Auditing.*FAILED. TypeError: Trying to convert.*test_first_day.py, line \d+", report)
