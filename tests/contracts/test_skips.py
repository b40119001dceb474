"""The rule in tests/conftest.py for accuracy tests that skip."""

import os
import re
import subprocess
import sys

import pytest

from tests.helpers import ROOT

TESTS = """
import pytest
from engine.models.registry import CannotLoad

def refuse(name):
    raise CannotLoad("refused", "missing")

def test_data(data): pytest.skip("for no good reason")
def test_siglip(real): real(refuse, "siglip")
def test_turbo(real): real(refuse, "sd-turbo")
def test_plumbing(): pytest.skip("not on this system")
"""


@pytest.mark.parametrize(
    "ci, data, failing",
    [("true", ".", ["test_data", "test_siglip"]), ("", ".", []), ("true", "absent", [])],
)
@pytest.mark.long
def test_which_skips_fail(ci, data, failing, tmp_path):
    (tmp_path / "test_some.py").write_text(TESTS)
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "tests.conftest", "--rootdir", tmp_path, tmp_path],
        env=os.environ | {"CI": ci, "DEPICTED_TEST_DATA": str(tmp_path / data)},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert re.findall(r"(?m)^FAILED \S*::(\w+)", done.stdout) == failing
    assert f"{4 - len(failing)} skipped" in done.stdout
    assert done.returncode == (1 if failing else 0)
