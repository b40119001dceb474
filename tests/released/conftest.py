import pytest

from tests.released import runs


@pytest.fixture(scope="session")
def input_folder(tmp_path_factory):
    return runs.prepare(tmp_path_factory.mktemp("inputs"))


@pytest.fixture
def among_inputs(in_scratch, input_folder, monkeypatch):
    """It asks for `in_scratch` so that it runs after that one, and its folder wins."""
    monkeypatch.chdir(input_folder)


@pytest.fixture
def in_scratch(tmp_path, monkeypatch):
    """A folder whose one file holds nothing that a job could run on."""
    (tmp_path / "sentences.txt").write_text("No blank.\n")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def no_reader(monkeypatch):
    """These tests are of what options mean and of what is stored, so a reader would only slow them."""
    monkeypatch.setenv("DEPICTED_READER", "none")
