"""What the tests of the released surface share. Nothing in this folder imports a private module."""

import contextlib
import io
import json
import math
import runpy
import sys
from typing import NamedTuple
from unittest.mock import patch

from tests.helpers import ROOT

FROZEN = ROOT / "tests" / "frozen"
SURFACE = FROZEN / "surface"
PRACTICE = {"generator": "practice", "encoder": "siglip"}
# Layers that run only when a picture is drawn, a picture is embedded, or a text is embedded.
WORK = {"ResnetBlock2D": "draw", "SiglipVisionEmbeddings": "picture", "SiglipTextEmbeddings": "text"}


def recorded(name):
    return json.loads((SURFACE / f"{name}.json").read_text(encoding="utf-8"))


def changes(now, released, place=""):
    """Each released value that is gone or different. A dictionary may have gained keys."""
    if isinstance(released, dict) and isinstance(now, dict):
        found = [f"{place}.{key} is gone" for key in released if key not in now]
        for key in released:
            if key in now:
                found += changes(now[key], released[key], f"{place}.{key}")
        return found
    if isinstance(released, list) and isinstance(now, list) and len(now) == len(released):
        found = []
        for index, value in enumerate(released):
            found += changes(now[index], value, f"{place}[{index}]")
        return found
    if isinstance(released, float) and isinstance(now, int | float):
        same = math.isclose(now, released, rel_tol=1e-6, abs_tol=1e-9)
    else:
        same = now == released
    return [] if same else [f"{place} was {released!r} and is {now!r}"]


class Finished(NamedTuple):
    status: int
    out: str
    error: str


def run(*arguments):
    """`python -m depicted`, in this process, so that the libraries and models load only once."""
    out, error, status = io.StringIO(), io.StringIO(), 0
    with (
        patch.object(sys, "argv", ["depicted", *map(str, arguments)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(error),
    ):
        try:
            runpy.run_module("depicted", run_name="__main__")
        except SystemExit as stop:
            status = stop.code or 0
    return Finished(status, out.getvalue(), error.getvalue())


@contextlib.contextmanager
def model_work():
    """The kinds of forward pass made in any thread, as torch itself sees them."""
    from torch.nn.modules.module import register_module_forward_pre_hook

    seen = set()

    def note(module, _):
        if kind := WORK.get(type(module).__name__):
            seen.add(kind)

    with register_module_forward_pre_hook(note):
        yield seen
