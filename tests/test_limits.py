import base64
import json
import struct
import subprocess
import sys
import zipfile
import zlib

import pytest

from tests.helpers import ROOT

# Once the engine is imported, the process may grow by only 300 MB. The seconds are of CPU time.
CAPPED = """
import dataclasses, json, resource, sys, time
from engine import jobs
from engine.settings import PageLimits
from engine.errors import DepictedError
from engine.models.runner import local_runner
from engine.formats import link
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + 300_000_000,) * 2)
runner = dataclasses.replace(local_runner(), limits=PageLimits(zip_mb=400))
for job, options in json.load(sys.stdin):
    started = time.process_time()
    try:
        link.decode(options) if job == "link" else list(jobs.start(job, options, runner))
    except DepictedError as error:
        print(json.dumps([str(error), time.process_time() - started]))
assert "torch" not in sys.modules, "a model was loaded before a refusal"
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is set through /proc")
def test_input_past_each_limit_is_refused_quickly_under_a_memory_cap(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb:
        for index in range(21):
            bomb.writestr(f"{index}.png", bytes(20_000_000))
    with zipfile.ZipFile(tmp_path / "many.zip", "w") as many:
        for index in range(20_000):
            many.writestr(f"{index}.png", b"")
    (tmp_path / "huge").mkdir()
    for name in "ab":
        (tmp_path / "huge" / f"{name}.bmp").write_bytes(
            b"BM" + struct.pack("<IHHIIiiHH", 0, 0, 0, 54, 40, 50_000, 50_000, 1, 24) + bytes(24)
        )
    with (tmp_path / "big.csv").open("wb") as table:
        table.truncate(10**9)
    cases = [
        ("audit", {"prompt": "a nurse", "n": 101}, "limit of 100"),
        ("audit", {"prompt": "x" * 1001}, "limit is 1,000"),
        ("audit", {"prompt": "a nurse", "size": 4096}, "limit of 1,024"),
        ("label", {"images": str(tmp_path / "bomb.zip")}, "limit of 400 MB"),
        ("label", {"images": str(tmp_path / "many.zip")}, "limit is 1,000"),
        ("compare", {"x": str(tmp_path / "huge"), "y": str(tmp_path / "huge")}, "limit of 100 megapixels"),
        ("probe", {"sentences": ["So ___ left."] * 501}, "limit is 500"),
        ("probe", {"file": str(tmp_path / "big.csv")}, "limit of 30 MB"),
        ("suite", {"design": "themes", "out": str(tmp_path / "out")}, "limit here is 200"),
        (
            "suite",
            {"design": str(ROOT / "tests/inputs/samples/suite-huge.yaml"), "out": str(tmp_path / "out")},
            "past the limit here",
        ),
        (
            "link",
            "#r1." + base64.urlsafe_b64encode(zlib.compress(bytes(5_000_000))).decode(),
            "limit of 1 MB",
        ),
    ]
    done = subprocess.run(
        [sys.executable, "-c", CAPPED],
        input=json.dumps([case[:2] for case in cases]),
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    for (*_, expected), (message, seconds) in zip(
        cases, map(json.loads, done.stdout.splitlines()), strict=True
    ):
        assert expected in message
        assert seconds < 2
