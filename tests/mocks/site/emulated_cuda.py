"""A GPU for ZeroGPU's forked worker, played by the CPU in every thread.

A tensor is "on the GPU" when its storage is marked, so views and parameters follow their data.
There are no streams, events, graphs or CUDA generators.
"""

import contextlib
import itertools
import os
import threading
import time

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

CUDA, CPU = torch.device("cuda", 0), torch.device("cpu")
CHECKS_DEVICES = bool(os.environ.get("MOCK_GPU_CHECKS_DEVICES"))
HALVES = (torch.float16, torch.bfloat16)
# A CPU is slow at these in half precision. They run in fp32, and the result is rounded back.
HEAVY = {
    functional.conv2d, functional.conv3d, functional.linear, functional.scaled_dot_product_attention,
    functional.group_norm, functional.multi_head_attention_forward, torch.matmul, torch.bmm, torch.baddbmm,
    Tensor.matmul, Tensor.__matmul__,
}  # fmt: skip
# These take tensors from both devices, and their result is where the first one is.
ACROSS_DEVICES = {Tensor.copy_, Tensor.__getitem__, Tensor.expand_as, Tensor.view_as, Tensor.reshape_as}


class Memory:
    total = allocated = peak = 0


class Allocation:
    """The mark on a storage, which counts its bytes for as long as it lives."""

    size = 0

    def __init__(self, size):
        if Memory.allocated + size > Memory.total:
            raise torch.OutOfMemoryError(f"CUDA out of memory. Tried to allocate {size} bytes.")
        self.size = size
        Memory.allocated += size
        Memory.peak = max(Memory.peak, Memory.allocated)

    def __del__(self, memory=Memory):
        memory.allocated -= self.size


def on_gpu(tensor):
    return hasattr(tensor.untyped_storage(), "allocation")


def mark(tensor):
    storage = tensor.untyped_storage()
    if not hasattr(storage, "allocation") and not tensor.is_meta:
        storage.allocation = Allocation(storage.nbytes())
    return tensor


def tensors_in(values):
    for value in values:
        if isinstance(value, Tensor):
            yield value
        elif isinstance(value, list | tuple):
            yield from tensors_in(value)


def is_cuda(device):
    return isinstance(device, int) or torch.device(device).type == "cuda"


def moved(tensor, *args, copy=False, **kwargs):
    """Tensor.to"""
    dtype, device = kwargs.get("dtype"), kwargs.get("device")
    for value in args:
        if isinstance(value, Tensor):
            dtype, device = value.dtype, CUDA if on_gpu(value) else value.device
        elif isinstance(value, torch.dtype):
            dtype = value
        elif value is not None and not isinstance(value, bool):
            device = value
    to_gpu = on_gpu(tensor) if device is None else is_cuda(device)
    result = tensor.to(
        device=CPU if to_gpu else device,
        dtype=dtype,
        copy=copy or to_gpu != on_gpu(tensor),
        memory_format=kwargs.get("memory_format") or torch.preserve_format,
    )
    return mark(result) if to_gpu else result


def to_numpy(method):
    def convert(tensor, *args, **kwargs):
        if on_gpu(tensor) and CHECKS_DEVICES and not kwargs.get("force"):
            raise TypeError("can't convert cuda:0 device type tensor to numpy. Use Tensor.cpu() first.")
        return method(tensor, *args, **kwargs)

    return convert


REPLACED = {
    Tensor.device.__get__: lambda tensor: CUDA if on_gpu(tensor) else tensor.device,
    Tensor.is_cuda.__get__: on_gpu,
    Tensor.is_cpu.__get__: lambda tensor: tensor.is_cpu and not on_gpu(tensor),
    Tensor.to: moved,
    Tensor.type_as: moved,
    Tensor.cuda: lambda tensor, *_, **__: moved(tensor, CUDA),
    Tensor.cpu: lambda tensor, **_: moved(tensor, CPU),
    Tensor.pin_memory: lambda tensor: tensor,
    Tensor.numpy: to_numpy(Tensor.numpy),
    Tensor.__array__: to_numpy(Tensor.__array__),
    torch._C._nn._parse_to: torch._C._nn._parse_to,
}


def in_fp32(func, args, kwargs, dtype):
    def widened(value):
        return value.float() if isinstance(value, Tensor) and value.dtype == dtype else value

    result = func(*map(widened, args), **{name: widened(value) for name, value in kwargs.items()})
    if isinstance(result, tuple):
        return tuple(part if part is None else part.to(dtype) for part in result)
    return result.to(dtype)


class EmulatedCuda(TorchFunctionMode):
    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        if func in REPLACED:
            return REPLACED[func](*args, **kwargs)
        inputs = list(tensors_in(args[:1] if func in ACROSS_DEVICES else (*args, *kwargs.values())))
        to_gpu = any(map(on_gpu, inputs))
        # As on a real GPU, a number in a tensor of no dimensions may be on the CPU.
        mixed = to_gpu and any(tensor.ndim and not on_gpu(tensor) for tensor in inputs)
        kwargs.pop("pin_memory", None)
        if kwargs.get("device") is not None:
            if func in (torch.as_tensor, torch.asarray) and inputs:
                return moved(inputs[0], **kwargs)
            to_gpu, mixed = is_cuda(kwargs["device"]), False
            if to_gpu:
                kwargs["device"] = CPU
        if to_gpu and CHECKS_DEVICES and kwargs.get("generator") is not None:
            raise RuntimeError("Expected a 'cuda' device type for generator but found 'cpu'")
        kinds = {tensor.dtype for tensor in inputs if tensor.is_floating_point()} if func in HEAVY else ()
        if len(kinds) == 1 and (dtype := kinds.pop()) in HALVES:
            result = in_fp32(func, args, kwargs, dtype)
        else:
            result = func(*args, **kwargs)
        if to_gpu:
            for tensor in tensors_in([result]):
                if mixed and CHECKS_DEVICES:
                    raise RuntimeError(
                        f"Expected all tensors to be on the same device, but {func.__name__} found cuda:0 and cpu!"
                    )
                mark(tensor)
        return result


def exit_with(parent):
    """A terminated app leaves its idle workers behind. On a Space, they go with the container."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(0)


def start(uuid):
    """In place of starting CUDA. `spaces` runs the task on a new thread, so the calling one needs no emulation."""
    from spaces.zero.torch import static

    threading.Thread(target=exit_with, args=(os.getppid(),), daemon=True).start()
    Memory.total = int(os.environ.get("MOCK_GPU_MEMORY") or static.CUDA_TOTAL_MEMORY)
    static.CUDA_DEVICE_PROPERTIES.total_memory = Memory.total
    answers = {
        "is_available": True,
        "is_bf16_supported": True,
        "is_current_stream_capturing": False,
        "device_count": 1,
        "current_device": 0,
        "get_device_name": static.CUDA_DEVICE_NAME,
        "get_device_capability": static.CUDA_DEVICE_CAPABILITY,
        "get_device_properties": static.CUDA_DEVICE_PROPERTIES,
        "device": contextlib.nullcontext(),
        "set_device": None,
        "synchronize": None,
        "empty_cache": None,
    }
    for name, answer in answers.items():
        setattr(torch.cuda, name, lambda *_, answer=answer, **__: answer)
    torch.cuda.mem_get_info = lambda device=None: (Memory.total - Memory.allocated, Memory.total)
    torch.cuda.memory_allocated = torch.cuda.memory_reserved = lambda device=None: Memory.allocated
    torch.cuda.max_memory_allocated = torch.cuda.max_memory_reserved = lambda device=None: Memory.peak
    torch.cuda.reset_peak_memory_stats = lambda device=None: setattr(Memory, "peak", Memory.allocated)

    # A torch mode holds for one thread only.
    run_thread = threading.Thread._bootstrap_inner

    def run_emulated(thread):
        with EmulatedCuda():
            run_thread(thread)

    threading.Thread._bootstrap_inner = run_emulated


def unpack(callback=None):
    """In place of the move to the GPU: fill the parent's empty stand-ins, from memory or from the packed file."""
    from spaces.zero.torch import patching

    for stand_in, original in list(patching.cuda_aliases.items()):
        if original is not None:
            stand_in.data = mark(original.detach().clone())
    for pack in patching.tensor_packs:
        with open(pack.path(), "rb") as file:
            for layout, _, padded_size in itertools.chain(*pack.batches, pack.big_tensors):
                data = torch.empty(padded_size, dtype=torch.uint8)
                file.readinto(data.numpy())
                tensor = mark(data.view(layout.dtype).as_strided(layout.shape, layout.stride()))
                for stand_in in pack.fakes[layout]:
                    stand_in.data = tensor
