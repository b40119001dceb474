import json
import os
import shutil
import subprocess
import sys
import sysconfig
import urllib.request
from importlib.metadata import version
from unittest.mock import create_autospec

import pytest
import yaml
from huggingface_hub import HfApi
from huggingface_hub.utils import filter_repo_objects

from engine.settings import VERSION
from tests.helpers import ROOT, serving
from tools import deploy


@pytest.fixture(scope="module")
def tracked():
    return subprocess.check_output(
        ["git", "ls-files", "--cached", "--others", "--exclude-standard"], cwd=ROOT, text=True
    ).splitlines()


def copied(names, folder):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    return folder


@pytest.fixture
def bare(tmp_path):
    """An environment with our dependencies, and without this checkout."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    next((tmp_path / "env").glob("lib/*/site-packages")).joinpath("dependencies.pth").write_text(
        sysconfig.get_path("purelib")
    )
    return tmp_path / "env" / "bin"


def serves(url):
    with urllib.request.urlopen(
        url + "depicted/sync", json.dumps({"visit": "0" * 32, "have": {"audit": {}}}).encode()
    ) as answer:
        return (
            len(json.load(answer)["audit"]["pictures"]) == 50
            and urllib.request.urlopen(url + "depicted/panel.js").status == 200
        )


def test_installed_from_a_git_url_outside_the_checkout(tracked, bare, tmp_path, tiny):
    """pip builds the wheel to install it, so this covers the wheel too."""
    source = copied(tracked, tmp_path / "source")
    for step in (
        ["init", "-q"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", "test"],
    ):
        subprocess.run(["git", *step], cwd=source, check=True)
    subprocess.run(
        [
            bare / "python",
            "-m",
            "pip",
            "install",
            "-q",
            "--no-deps",
            "--ignore-installed",
            f"git+{source.as_uri()}",
        ],
        check=True,
        cwd=tmp_path,
    )
    shutil.rmtree(source)
    done = subprocess.run(
        [bare / "depicted", "audit", "a nurse", "-n", "1", "--generator", "practice", "--encoder", tiny],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.stdout.startswith("Practice generator"), done.stderr
    with serving(tmp_path / "store", [bare / "depicted-app"], tmp_path) as server:
        assert serves(server.url)


def test_what_is_deployed_runs_with_python_app_py(tracked, bare, tmp_path):
    hub = create_autospec(HfApi, instance=True)
    deploy.deploy("owner/name", hub)
    sent = hub.upload_folder.call_args.kwargs
    space = copied(
        filter_repo_objects(
            tracked, allow_patterns=sent["allow_patterns"], ignore_patterns=sent["ignore_patterns"]
        ),
        tmp_path / "space",
    )
    assert not (space / "tests").exists()
    with serving(tmp_path / "store", [bare / "python", "app.py"], space) as server:
        assert serves(server.url)
    assert deploy.main("") == 2


def test_the_spaces_card_and_the_citation():
    card = yaml.safe_load((ROOT / "README.md").read_text().split("---")[1])
    assert (card["sdk"], card["python_version"], card["app_file"]) == ("gradio", "3.12", "app.py")
    assert len(card["short_description"]) <= 60
    assert card["sdk_version"].split(".")[0] == version("gradio").split(".")[0]
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == VERSION
    assert not any(line.startswith("-") for line in (ROOT / "requirements.txt").read_text().split(os.linesep))
