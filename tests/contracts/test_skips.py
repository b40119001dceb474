"""The rule in tests/conftest.py for accuracy tests that skip."""

import re
from types import SimpleNamespace

import pytest

from tests import conftest

TESTS = """
import pytest
from engine.models.registry import CannotLoad
from tests.conftest import data, real

def refuse(name):
    raise CannotLoad("refused", "missing")

def test_data(data): pytest.skip("for no good reason")
def test_siglip(real): real(refuse, "siglip")
def test_turbo(real): real(refuse, "sd-turbo")
def test_plumbing(): pytest.skip("not on this system")
"""
# These plugins would act on the whole process, which is also running the outer tests.
LEFT_OUT = ("cacheprovider", "faulthandler", "threadexception", "unraisableexception")


@pytest.mark.parametrize(
    "ci, data, failing",
    [("true", ".", ["test_data", "test_siglip"]), ("", ".", []), ("true", "absent", [])],
)
def test_which_skips_fail(ci, data, failing, tmp_path, monkeypatch, capsys):
    file = tmp_path / f"{tmp_path.name}.py"
    file.write_text(TESTS)
    monkeypatch.setenv("CI", ci)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setattr(conftest, "DATA", tmp_path / data)
    rule = SimpleNamespace(pytest_runtest_makereport=conftest.pytest_runtest_makereport)
    flags = ["--capture=no", "--import-mode=importlib", *(f"-pno:{name}" for name in LEFT_OUT)]
    status = pytest.main([*flags, "--rootdir", str(tmp_path), str(file)], plugins=[rule])
    printed = capsys.readouterr().out
    assert re.findall(r"(?m)^FAILED \S*::(\w+)", printed) == failing
    assert f"{4 - len(failing)} skipped" in printed
    assert status == (1 if failing else 0)
