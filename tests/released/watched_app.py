"""`python app.py`, noting each kind of forward pass as an empty file in the folder WORK_FOLDER."""

import spaces  # noqa: F401, I001  ZeroGPU must be imported before torch.

import os
import runpy
from pathlib import Path

from torch.nn.modules.module import register_module_forward_pre_hook

from tests.released.common import WORK


def note(module, _):
    if kind := WORK.get(type(module).__name__):
        Path(os.environ["WORK_FOLDER"], kind).touch()


if __name__ == "__main__":
    register_module_forward_pre_hook(note)
    runpy.run_path("app.py", run_name="__main__")
