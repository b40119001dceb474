"""How work is cut into batches, which shrink when memory runs out, or when someone would wait too long for one."""

import math
import os
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ..errors import DepictedError

T = TypeVar("T")
R = TypeVar("R")
OUT_OF_MEMORY = (
    "out of memory",
    "allocate memory",
    "not enough memory",
    "_status_alloc_failed",
    # ZeroGPU's allocator
    "nvml_success == r internal assert failed",
    # Apple's MPS
    "invalid buffer size",
    "insufficient memory",
    "ndarray > 2**32",
)
WATCHED_SECONDS = 25
"""How long someone who watches a GPU draw should wait for the next pictures."""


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


def batch_that_fits(seconds: float, seconds_each: float, smallest: int, largest: int) -> int:
    fitting = int(seconds / seconds_each) if seconds_each else largest
    return min(max(fitting, smallest), largest)


def in_batches(
    work: Callable[[Sequence[T]], list[R]],
    parts: Sequence[T],
    largest: int,
    first: int | None = None,
    seconds: float | None = None,
) -> Iterator[list[R]]:
    """Do the work in batches of at most `largest`, after one of `first`.

    With `seconds`, each batch is timed, and the next is sized to take that long. None is made smaller than
    `first` for that, since it might be no quicker.
    """
    at, sizes = 0, batch_sizes(len(parts), largest, first)
    while sizes:
        size, started = sizes.pop(0), time.monotonic()
        try:
            done = work(parts[at : at + size])
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            done = None
        # Outside the handler, so that the traceback no longer holds the tensors.
        if done is None:
            _recover(size)
            largest = size // 2
            sizes = batch_sizes(len(parts) - at, largest)
            continue
        at += size
        if seconds:
            each = (time.monotonic() - started) / size
            sizes = batch_sizes(len(parts) - at, batch_that_fits(seconds, each, first or 1, largest))
        yield done


def all_in_batches(work: Callable[[Sequence[T]], list[R]], parts: Sequence[T], largest: int) -> list[R]:
    return [result for batch in in_batches(work, parts, largest) for result in batch]


def _recover(failed: int) -> None:
    from .device import release_memory

    release_memory()
    if failed == 1:
        raise DepictedError("The model ran out of memory on a single input; choose a smaller size or model.")
