"""The mock hub, against the real client."""

from pathlib import Path

import pytest
from huggingface_hub import HfApi, errors, get_hf_file_metadata

from tests.mocks.clocks import Clock
from tests.mocks.hub import MockHub

REPO, FILE, WEIGHTS = "owner/model", "unet/model.safetensors", bytes(range(256)) * 400


@pytest.fixture
def hub(tmp_path):
    (tmp_path / "models" / REPO / "unet").mkdir(parents=True)
    (tmp_path / "models" / REPO / FILE).write_bytes(WEIGHTS)
    with MockHub(tmp_path / "models") as hub:
        yield hub


@pytest.fixture
def download(hub, tmp_path):
    def download(repo=REPO, file=FILE, token=False, **options):
        api = HfApi(endpoint=hub.url, token=token)
        return Path(api.hf_hub_download(repo, file, cache_dir=tmp_path / "cache", **options)).read_bytes()

    return download


def test_listings_have_sizes(hub):
    api = HfApi(endpoint=hub.url, token=False)
    assert api.model_info(REPO, files_metadata=True).siblings[0].size == len(WEIGHTS)
    assert [entry.path for entry in api.list_repo_tree(REPO)] == ["unet"]
    assert api.list_repo_files(REPO) == [FILE]


def test_an_old_revision_outlives_a_new_one(hub, download):
    old = hub.commit(REPO)
    hub.publish(REPO, {FILE: b"new"})
    assert download() == b"new"
    assert download(revision=old) == WEIGHTS


def test_a_large_file_is_sent_from_disk_and_counted(hub, download, tmp_path, monkeypatch):
    monkeypatch.setattr("tests.mocks.hub.STREAMED_FROM", len(WEIGHTS))
    hub.add(REPO, tmp_path / "models" / REPO)
    # Only a hub that reads the file as it sends it can see this change.
    with (tmp_path / "models" / REPO / FILE).open("r+b") as file:
        file.write(b"new")
    assert download() == b"new" + WEIGHTS[3:]
    assert sum(request.sent for request in hub.requests) == len(WEIGHTS)


def test_missing_and_gated(hub, download):
    with pytest.raises(errors.RepositoryNotFoundError):
        download(repo="owner/other")
    with pytest.raises(errors.RemoteEntryNotFoundError):
        download(file="other")
    hub.gate(REPO, token="hf_mock")
    with pytest.raises(errors.GatedRepoError):
        download()
    assert download(token="hf_mock") == WEIGHTS


def test_a_failure_passes(hub):
    url = f"{hub.url}/{REPO}/resolve/main/{FILE}"
    hub.fail(1, 429, file="unet")
    with pytest.raises(errors.HfHubHTTPError) as refusal:
        get_hf_file_metadata(url, token=False)
    assert refusal.value.response.headers["Retry-After"] == "1"
    assert get_hf_file_metadata(url, token=False).size == len(WEIGHTS)


def test_a_slow_download_that_is_cut_short(hub, download, monkeypatch):
    monkeypatch.setattr("tests.mocks.hub.time", clock := Clock())
    hub.cut()
    hub.bytes_a_second = 4 * len(WEIGHTS)
    start = clock.monotonic()
    assert download() == WEIGHTS
    assert clock.monotonic() - start > 0.25
    assert hub.downloads(REPO) == [FILE, FILE]
