import dataclasses
import importlib.util
import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

import depicted
from engine.attributes import measured
from engine.labelling import reader
from engine.models import encoders, faces, registry
from engine.models.batches import cores
from engine.models.fingerprints import fingerprint
from tests.helpers import ROOT, portrait, reader_that_lets_all_through

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("fuzz", deadline=None, max_examples=5000, suppress_health_check=list(HealthCheck))
settings.load_profile("quick")

DATA = ROOT / Path(os.environ.get("DEPICTED_TEST_DATA", "../shared/data"))
MAY_BE_REFUSED = ("sd-turbo", "yunet")
"""The models that CI's copy of the hub need not hold."""
REAL_READER = reader.DEFAULT
OWN_YUNET = os.environ.get("DEPICTED_FACE_FINDER")
ON_ONE_SERVER = ("test_page.py", "test_keeping.py", "test_pairs_page.py", "test_examples_page.py")
LONGEST = (
    *ON_ONE_SERVER, "test_readings.py", "test_skin.py", "test_study.py", "test_spectrum.py", "test_space.py", "test_compare.py",
    "test_in_view.py", "test_tutorial.py",
)  # fmt: skip
SLOW_FIXTURES = {"data", "real", "browser", "server"}
SLOW_FILES = (
    "browser/", "mocks/", "test_each_command",
    "contracts/test_generators", "contracts/test_skips", "contracts/test_toys",
    "features/test_check", "features/test_compare", "features/test_pairs", "features/test_probe.",
    "features/test_pronouns",
    "features/test_spectrum.", "features/test_study.", "models/test_encoders", "models/test_generator",
    "models/test_hub", "models/test_first_day", "models/test_half_files",
    "models/test_vqgan", "stats/test_association", "stats/test_gaps", "stats/test_changes", "test_cli",
    "test_max_gap", "test_notebooks", "test_package", "test_tutorial", "tools/", "models/test_faces",
    "features/test_versus", "tabs/test_deadlines", "tabs/test_history", "tabs/test_pace",
    "features/test_one_table", "tabs/test_purchases", "tabs/test_runs",
)  # fmt: skip
"""Most of their tests download a model, start another process, or simulate at length."""

if workers := os.environ.get("PYTEST_XDIST_WORKER_COUNT"):
    os.environ["OMP_NUM_THREADS"] = str(max(1, cores() // int(workers)))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file stays on one worker, with its fixtures. The longest start first, so that no worker ends alone."""
    for item in items:
        group = "page" if item.path.name in ON_ONE_SERVER else f"{item.path.parent.name}.{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))
        if item.nodeid.removeprefix("tests/").startswith(SLOW_FILES) or SLOW_FIXTURES & set(
            item.fixturenames
        ):
            item.add_marker(pytest.mark.slow)
    items.sort(key=lambda item: LONGEST.index(item.path.name) if item.path.name in LONGEST else len(LONGEST))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI with the data at hand, a test of real data or of a real model may not skip."""
    report = yield
    is_accuracy_test = {"data", "real"} & set(item.fixturenames)
    is_excused = dict(item.user_properties).get("unavailable") in MAY_BE_REFUSED
    skipped = report.skipped and not hasattr(report, "wasxfail")
    if skipped and is_accuracy_test and not is_excused and os.environ.get("CI") and DATA.is_dir():
        _, _, reason = report.longrepr
        report.outcome = "failed"
        report.longrepr = f"An accuracy test may not skip in CI. {reason}"
    return report


@pytest.fixture(scope="session", autouse=True)
def store(tmp_path_factory):
    """The workers share it, so that our own texts are embedded once."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if workers else own) / "store"
    folder.mkdir(exist_ok=True)
    for name in list(os.environ):
        if name.startswith("DEPICTED_") and not name.startswith("DEPICTED_TEST_"):
            del os.environ[name]
    os.environ |= {
        "DEPICTED_STORE": str(folder),
        "DEPICTED_DEVICE": "cpu",
        "DEPICTED_FACE_FINDER": faces.PACKAGE if importlib.util.find_spec(faces.PACKAGE) else OWN_YUNET or "",
    }
    return folder


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking", "--disable-component-update"]
        )


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("the real test data is absent; set DEPICTED_TEST_DATA")
    return DATA


@pytest.fixture
def real(request):
    """Load a model that some machines cannot download, or skip with the reason."""

    def load(getter, name):
        try:
            return getter(name)
        except registry.CannotLoad as error:
            if error.cause not in ("missing", "gated", "offline"):
                raise
            request.node.user_properties.append(("unavailable", name))
            pytest.skip(str(error))

    return load


@pytest.fixture(params=["package", "file"])
def finder(request, monkeypatch):
    """YuNet in each of its forms. The file is the one that DEPICTED_FACE_FINDER named, or else the hub's."""
    if request.param == "package":
        pytest.importorskip(faces.PACKAGE)
    else:
        monkeypatch.setenv("DEPICTED_FACE_FINDER", OWN_YUNET or "")
        if not isinstance(faces.choose(), faces.FromFile):
            request.node.user_properties.append(("unavailable", "yunet"))
            pytest.skip("YuNet's file cannot be downloaded; set DEPICTED_FACE_FINDER to it")
    return faces.choose()


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A small, untrained CLIP in a folder, for tests of plumbing that need no real readings."""
    import torch
    from transformers import CLIPConfig, CLIPImageProcessor, CLIPModel

    tokenizer, folder = registry.generator("practice").pipe.tokenizer, tmp_path_factory.mktemp("tiny")
    size = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    ends = {"bos_token_id": tokenizer.bos_token_id, "eos_token_id": tokenizer.eos_token_id}
    torch.manual_seed(0)
    config = CLIPConfig(
        text_config={**size, **ends, "vocab_size": len(tokenizer)},
        vision_config={**size, "image_size": 32, "patch_size": 8},
        projection_dim=16,
    )
    for part in (CLIPModel(config), tokenizer, CLIPImageProcessor(size={"shortest_edge": 32}, crop_size=32)):
        part.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session", autouse=True)
def stand_in_reader(tiny, store):
    """The default reader of this process is the tiny model, whose filter lets all through. See `defaults`."""
    record = dataclasses.replace(reader_that_lets_all_through(fingerprint(Path(tiny))), thing_margin=1.0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(measured.READERS, tiny, record)
        patch.setattr(reader, "DEFAULT", tiny)
        yield record


@pytest.fixture
def defaults(real, store, monkeypatch):
    """The encoder and the reader that users get with no flags. All the tests that use them share their embeddings."""
    monkeypatch.setattr(reader, "DEFAULT", REAL_READER)
    monkeypatch.setenv("DEPICTED_CACHE", str(store.with_name("embeddings")))
    # One worker downloads the models and embeds the built-in texts, and the others wait for it.
    with FileLock(store.with_name("defaults.lock")):
        real(registry.encoder, encoders.DEFAULT)
        real(registry.reader, REAL_READER)
        depicted.label([portrait(0)])
