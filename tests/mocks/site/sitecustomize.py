"""Python runs this at start-up when its folder is on PYTHONPATH. It alters libraries as they are imported."""

import importlib.machinery
import math
import os
import sys
from pathlib import Path


def shrink_clip(open_clip):
    open_clip.add_model_config(Path(__file__).with_name("ViT-B-32-quickgelu.json"))


def name_the_gpu(config):
    config._read_gpu_information = lambda: "Model: NVIDIA RTX PRO 6000 Blackwell Server Edition"


def emulate_the_workers_gpu(spaces_torch):
    import emulated_cuda

    # The parent keeps the package's own emulation and packing. Only a worker calls these two.
    spaces_torch.init = emulated_cuda.start
    spaces_torch.move = emulated_cuda.unpack


def keep_the_expected_pace(zerogpu):
    if os.environ.get("MOCK_GPU_IS_PUNCTUAL"):
        # The app learns no other pace, and no call reaches its deadline.
        zerogpu.pace.measured.record = lambda source, latest: None
        zerogpu._deadline = lambda tasks, seconds: math.inf


CHANGES = {
    "open_clip": shrink_clip,
    "spaces.zero.config": name_the_gpu,
    "spaces.zero.torch": emulate_the_workers_gpu,
    "tabs.hosting.zerogpu": keep_the_expected_pace,
}


class AfterImport:
    def find_spec(self, name, path, target=None):
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name in CHANGES else None
        if spec:
            execute = spec.loader.exec_module

            def execute_and_change(module):
                execute(module)
                CHANGES[name](module)

            spec.loader.exec_module = execute_and_change
        return spec


sys.meta_path.insert(0, AfterImport())
