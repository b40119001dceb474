"""Where models run, and batches that shrink when memory runs out."""

import functools
import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import torch

from engine.errors import DepictedError

T = TypeVar("T")
R = TypeVar("R")
HALF = torch.float16


@functools.cache
def device() -> torch.device:
    if chosen := os.environ.get("DEPICTED_DEVICE"):
        return torch.device(chosen)
    if torch.cuda.is_available():
        rank = int(os.environ.get("LOCAL_RANK", "0"))
        return torch.device("cuda", rank % torch.cuda.device_count()) if rank > 0 else torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def on_gpu() -> bool:
    return device().type != "cpu"


def dtype() -> torch.dtype:
    return HALF if on_gpu() else torch.float32


def precision() -> str:
    return "fp16" if dtype() == torch.float16 else "fp32"


class Batcher:
    """Runs work in batches, and remembers the largest size that fitted."""

    def __init__(self, size: int) -> None:
        self.size = size

    def run(
        self, work: Callable[[Sequence[T]], list[R]], parts: Sequence[T], first: int | None = None
    ) -> Iterator[list[R]]:
        at, size = 0, first or self.size
        while at < len(parts):
            batch = parts[at : at + min(size, self.size)]
            try:
                done = work(batch)
            except (RuntimeError, MemoryError) as error:
                if not _is_memory(error):
                    raise
                done = None
            # Outside the handler, so that the traceback no longer holds the tensors.
            if done is None:
                self._shrink(len(batch))
                continue
            yield done
            at, size = at + len(batch), min(2 * size, self.size)

    def all(self, work: Callable[[Sequence[T]], list[R]], parts: Sequence[T]) -> list[R]:
        return [result for batch in self.run(work, parts) for result in batch]

    def _shrink(self, failed: int) -> None:
        if device().type == "cuda":
            torch.cuda.empty_cache()
        if failed == 1:
            raise DepictedError(
                "The model ran out of memory on a single input; choose a smaller size or model."
            )
        self.size = failed // 2


def _is_memory(error: Exception) -> bool:
    text = str(error).casefold()
    return (
        isinstance(error, MemoryError | torch.OutOfMemoryError)
        or "out of memory" in text
        or "allocate memory" in text
    )
