"""Where models run, in what precision, and how much room there is."""

import functools
import os
import platform
from typing import Any

import torch

from ..errors import DepictedError
from ..settings import EngineSettings, Precision
from .threads import ProcessLock

DTYPES: dict[Precision, torch.dtype] = {"fp16": torch.float16, "bf16": torch.bfloat16, "fp32": torch.float32}
CPU = torch.device("cpu")


@functools.cache
def device() -> torch.device:
    if chosen := EngineSettings.read().device:
        try:
            return torch.device(chosen)
        except RuntimeError as error:
            raise DepictedError(
                f"DEPICTED_DEVICE is {chosen!r}; set it to cpu, cuda or mps, or unset it."
            ) from error
    if torch.cuda.is_available():
        rank = int(os.environ.get("LOCAL_RANK", "0"))
        return torch.device("cuda", rank % torch.cuda.device_count()) if rank > 0 else torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def on_gpu() -> bool:
    return device().type != "cpu"


def draws_in_batches() -> bool:
    """A CPU gains nothing from batches. Nor does Apple's MPS, which also has no arrays large enough for them."""
    return device().type not in ("cpu", "mps")


def description() -> str:
    if device().type == "cuda":
        return torch.cuda.get_device_name(device())
    return f"{device().type.upper()} ({platform.machine()}, {torch.backends.cpu.get_cpu_capability()})"


def usual_precision(target: torch.device) -> Precision:
    return "fp32" if target.type == "cpu" else "fp16"


def reader_precision(target: torch.device) -> Precision:
    """Choose bf16 on a CPU that has instructions for it. Other CPUs emulate it, which is slower than fp32."""
    if target.type != "cpu" or EngineSettings.read().precision == "fp32":
        return usual_precision(target)
    has_instructions = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    has_kernels = torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return "bf16" if has_instructions and has_kernels else "fp32"


def free_memory() -> int:
    """Bytes that tensors can still take on the GPU, with those that torch holds idle."""
    if device().type == "mps":
        return torch.mps.recommended_max_memory() - torch.mps.current_allocated_memory()
    free, _ = torch.cuda.mem_get_info(device())
    return free + torch.cuda.memory_reserved(device()) - torch.cuda.memory_allocated(device())


def release_memory() -> None:
    if device().type == "cuda":
        torch.cuda.empty_cache()
    elif device().type == "mps":
        torch.mps.empty_cache()


class Network:
    """A torch module that waits on the CPU until it is first needed on its device.

    On ZeroGPU only the main thread, before the page starts, and a worker may touch the GPU. So a
    model that is loaded late moves there inside the worker.
    """

    def __init__(
        self, module: Any, target: torch.device, precision: Precision | None = None, is_whole: bool = True
    ) -> None:
        self.target, self.precision = target, precision or usual_precision(target)
        self.dtype = DTYPES[self.precision]
        self.module = module.eval().requires_grad_(False)
        self.is_whole = is_whole
        """Whether its checkpoint had weights for every part."""
        self.is_placed = False

    def placed(self) -> Any:
        if not self.is_placed:
            self.module.to(self.target)
            self.is_placed = True
        return self.module

    def inputs(self, tensors: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        return {
            name: tensor.to(self.target, self.dtype if tensor.is_floating_point() else None)
            for name, tensor in tensors.items()
        }


class SingleNetwork:
    """A model that is one network, and serves one thread at a time."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.lock = ProcessLock()

    def place(self) -> None:
        with self.lock:
            self.network.placed()
