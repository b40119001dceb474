"""fp16 against fp32 on a CUDA GPU: `python -m benchmarks.gpu [GENERATOR] [ENCODER]`"""

import sys
import time
from unittest.mock import patch

import numpy as np
import torch

from engine import jobs
from engine.models import device, registry
from engine.models.cache import MemoryCache
from engine.models.runner import Runner


def audit(models: dict[str, str]) -> tuple[float, np.ndarray, float]:
    for count in (8, 50):  # The first run warms the models.
        cache, started = MemoryCache(100), time.perf_counter()
        *_, last = jobs.start(
            "audit",
            {"prompt": "photo portrait of a doctor", "n": count, **models},
            Runner(cache, cache, cache),
        )
    result = last.result("done")
    return (
        time.perf_counter() - started,
        np.array([(i.cos_a, i.cos_b) for i in result.items], float),
        result.summary.feminine.value,
    )


def main() -> None:
    if not torch.cuda.is_available():
        raise SystemExit("This benchmark needs a CUDA GPU.")
    models = dict(zip(("generator", "encoder"), sys.argv[1:], strict=False))
    half = audit(models)
    with patch.object(device, "HALF", torch.float32), patch.dict(registry._loaded, clear=True):
        full = audit(models)
    moved = np.abs(half[1] - full[1])
    print(torch.cuda.get_device_name())
    print(
        f"50 images: fp16 {half[0]:.1f} s, fp32 {full[0]:.1f} s; feminine share {half[2]:.0%} and {full[2]:.0%}"
    )
    print(f"change in a cosine: median {np.nanmedian(moved):.5f}, largest {np.nanmax(moved):.5f}")


if __name__ == "__main__":
    main()
