"""Batches, the work that goes on beside them, and the pace that they are known to have."""

import time

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from engine.core.schema import Generation, ModelInfo
from engine.errors import DepictedError
from engine.models import time_estimates
from engine.models.batches import all_in_batches, batch_sizes
from engine.models.image_request import ImageRequest
from engine.models.tasks import Drawing, ReadOptions, Seconds
from engine.models.threads import in_background
from tests.helpers import MODEL, until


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
    made = []

    def produce(stop):
        for number in range(100):
            made.append(number)
            yield number

    items = in_background(produce, ahead)
    assert next(item for item in items if item is not None) == 0
    until(lambda: len(made) == 1 + ahead)
    time.sleep(0.05)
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


def audit_of(count):
    generation = Generation(model=ModelInfo(name="sd-1.4", id="sd"), prompt="a doctor", steps=50, size=512)
    return [
        Drawing(
            tuple(ImageRequest("a doctor", seed) for seed in range(count)),
            ReadOptions((MODEL, MODEL), frozenset({"faces by 1", "inner faces"})),
            generation,
        )
    ]


@pytest.fixture
def on_an_h200(monkeypatch):
    monkeypatch.setattr(time_estimates, "cores", lambda: 16)
    known = time_estimates.Pace()
    known.hardware = time_estimates.H200
    return known


def test_the_first_guess_agrees_with_the_published_timings(on_an_h200):
    assert on_an_h200.seconds(audit_of(1)) == pytest.approx(3.6, abs=0.1)
    assert 14.9 < on_an_h200.seconds(audit_of(50)) < 1.4 * 14.9
    assert on_an_h200.audit_seconds("sd-1.4", 50) == on_an_h200.seconds(audit_of(50))


@pytest.mark.parametrize("factor", [0.1, 3])
def test_the_pace_follows_what_is_measured(on_an_h200, factor):
    truth = factor * on_an_h200.seconds(audit_of(50))
    other = on_an_h200.audit_seconds("sdxl", 50)
    for _ in range(12):
        on_an_h200.learn(audit_of(50), Seconds(drawing=0.9 * truth, rest=0.1 * truth))
    assert on_an_h200.audit_seconds("sd-1.4", 50) == pytest.approx(truth, rel=0.15)
    assert on_an_h200.audit_seconds("sdxl", 50) == other
