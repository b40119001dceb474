"""How work is cut into batches, which shrink when memory runs out."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ..errors import DepictedError

T = TypeVar("T")
R = TypeVar("R")
# The last is how ZeroGPU's allocator fails.
OUT_OF_MEMORY = ("out of memory", "allocate memory", "nvml_success == r internal assert failed")


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, 16)


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or any(sign in str(error).casefold() for sign in OUT_OF_MEMORY)


def batch_sizes(count: int, largest: int, first: int | None = None) -> list[int]:
    """Split a count into batches.

    After the first, the batches are as few and as even as they can be: on a GPU a small one costs as much.
    """
    sizes = [min(first, largest, count)] if first and count else []
    rest = count - sum(sizes)
    batches = math.ceil(rest / largest)
    return sizes + [rest // batches + (index < rest % batches) for index in range(batches)]


def in_batches(
    work: Callable[[Sequence[T]], list[R]], parts: Sequence[T], largest: int, first: int | None = None
) -> Iterator[list[R]]:
    at, sizes = 0, batch_sizes(len(parts), largest, first)
    while sizes:
        size = sizes.pop(0)
        try:
            done = work(parts[at : at + size])
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            done = None
        # Outside the handler, so that the traceback no longer holds the tensors.
        if done is None:
            _recover(size)
            sizes = batch_sizes(len(parts) - at, size // 2)
        else:
            at += size
            yield done


def all_in_batches(work: Callable[[Sequence[T]], list[R]], parts: Sequence[T], largest: int) -> list[R]:
    return [result for batch in in_batches(work, parts, largest) for result in batch]


def _recover(failed: int) -> None:
    from .device import release_memory

    release_memory()
    if failed == 1:
        raise DepictedError("The model ran out of memory on a single input; choose a smaller size or model.")
