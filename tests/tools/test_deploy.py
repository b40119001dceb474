import math

import pytest
from huggingface_hub import HfApi

from tests.mocks.hub import PAYMENT, MockHub
from tools import deploy

SPACE = "owner/name"
FILES = ["app.py", "engine/a.py", "tabs/a.py", "examples/a.png", "docs/a.md"]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    root = tmp_path / "checkout"
    for name in [*FILES, "tests/test_a.py", "engine/__pycache__/a.pyc"]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(b"\xff" + name.encode())
    monkeypatch.setattr(deploy, "ROOT", root)
    return root


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with MockHub(spaces=tmp_path / "spaces") as hub:
        monkeypatch.setattr(deploy, "HfApi", lambda: HfApi(endpoint=hub.url, token="hf_mock"))
        yield hub


def deployed(hub):
    folder = hub.spaces / SPACE
    return {file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()}


def test_a_free_account_gets_the_app_on_zero_gpu(hub, capsys):
    assert deploy.main(SPACE, "") == 0
    assert hub.hardware == {SPACE: "zero-a10g"}
    assert capsys.readouterr().out.endswith("https://huggingface.co/spaces/owner/name\n")
    weights = "examples/practice/unet/diffusion_pytorch_model.safetensors"
    assert (hub.spaces / SPACE / weights).read_bytes() == (deploy.ROOT / weights).read_bytes()


def test_only_what_the_app_needs_is_sent(hub, checkout):
    deploy.main(SPACE)
    assert deployed(hub) == set(FILES)


def test_files_that_left_the_checkout_leave_the_space(hub, checkout):
    deploy.main(SPACE)
    (hub.spaces / SPACE / "packages.txt").write_text("added by the owner")
    for name in FILES[1:]:
        (checkout / name).unlink()
    assert deploy.main(SPACE) == 0
    assert deployed(hub) == {"app.py", "packages.txt"}


def test_hardware_changes_only_when_it_is_given(hub, checkout):
    hub.paying = True
    deploy.main(SPACE, "t4-small")
    assert hub.hardware[SPACE] == "t4-small"
    assert deploy.main(SPACE) == 0
    assert hub.hardware[SPACE] == "t4-small"
    deploy.main(SPACE, "zero-a10g")
    assert hub.hardware[SPACE] == "zero-a10g"


@pytest.mark.parametrize("exists", [False, True])
def test_paid_hardware_is_refused_in_the_hubs_words(hub, checkout, capsys, exists):
    if exists:
        deploy.main(SPACE)
    assert deploy.main(SPACE, "t4-small") == 2
    message = capsys.readouterr().err
    assert PAYMENT in message
    assert "HARDWARE=zero-a10g" in message
    assert "auth login" not in message


def test_a_token_that_cannot_write_is_told_to_log_in(hub, checkout, capsys):
    hub.can_write = False
    assert deploy.main(SPACE) == 2
    message = capsys.readouterr().err
    assert "You don't have the rights" in message
    assert "hf auth login" in message


def test_a_hub_that_is_down_is_not_blamed_on_the_token(hub, checkout, capsys):
    hub.fail(math.inf, 503)
    assert deploy.main(SPACE) == 2
    assert "Try again in a few minutes" in capsys.readouterr().err


def test_a_hub_that_cannot_be_reached(hub, checkout, capsys):
    hub.close()
    assert deploy.main(SPACE) == 2
    assert "check the connection" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("space", "hardware", "advice"),
    [("", "", "SPACE=owner/name"), (SPACE, "h9000", "t4-small"), ("owner/a--b", "", "a--b")],
)
def test_a_bad_argument_never_reaches_the_hub(hub, capsys, space, hardware, advice):
    assert deploy.main(space, hardware) == 2
    assert advice in capsys.readouterr().err
    assert not hub.requests
