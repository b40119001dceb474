"""Batches, and the work that goes on beside them."""

import sys
import threading

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import DepictedError
from engine.models.batches import all_in_batches, batch_sizes
from engine.models.threads import in_background
from tests.helpers import until


@given(st.integers(0, 300), st.integers(1, 40), st.none() | st.integers(1, 10))
def test_batches_cover_the_work_and_are_few_and_even(count, largest, first):
    sizes = batch_sizes(count, largest, first)
    rest = sizes[1:] if first else sizes
    assert sum(sizes) == count
    assert all(1 <= size <= largest for size in sizes)
    assert not rest or max(rest) - min(rest) <= 1
    assert (len(rest) - 1) * largest < sum(rest) or not rest


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA out of memory"),
        RuntimeError("NVML_SUCCESS == r INTERNAL ASSERT FAILED at x"),
        RuntimeError("MPS backend out of memory (MPS allocated: 17.9 GB, other allocations: 384 KB)"),
        RuntimeError("Invalid buffer size: 8.00 GiB"),
        RuntimeError("Insufficient Memory (00000008:kIOGPUCommandBufferCallbackErrorOutOfMemory)"),
        RuntimeError("[MPSNDArray initWithDevice:descriptor:] Error: total bytes of NDArray > 2**32"),
    ],
)
def test_batches_shrink_when_memory_runs_out(error):
    def work(batch, room=3):
        if len(batch) > room:
            raise error
        return list(batch)

    assert all_in_batches(work, range(20), 16) == list(range(20))
    with pytest.raises(DepictedError, match="ran out of memory"):
        all_in_batches(lambda batch: work(batch, room=0), range(20), 16)


@pytest.mark.parametrize("ahead", [0, 2])
def test_the_background_runs_just_so_far_ahead_and_stops_with_its_reader(ahead):
    made, producers = [], []

    def is_waiting():
        return sys._current_frames()[producers[0]].f_code is threading.Condition.wait.__code__

    def produce(stop):
        producers.append(threading.get_ident())
        for number in range(100):
            made.append(number)
            yield number

    items = in_background(produce, ahead)
    assert next(item for item in items if item is not None) == 0
    until(lambda: len(made) >= 1 + ahead and is_waiting())
    items.close()
    assert len(made) == 1 + ahead


def test_an_error_in_the_background_reaches_the_reader_after_what_came_before():
    def produce(stop):
        yield 1
        raise DepictedError("no more")

    seen = []
    with pytest.raises(DepictedError, match="no more"):
        seen.extend(in_background(produce, 2))
    assert seen == [1]
