import time
from contextlib import closing

import pytest

from engine.models import executor, pace
from engine.models.readings import PictureReading
from engine.models.tasks import Batch


@pytest.fixture(scope="session")
def declared_panels():
    import app

    app.build()


@pytest.fixture
def small_host(declared_panels, tiny, monkeypatch, tmp_path):
    from tabs.hosting.host import host
    from tabs.live.job_requests import model_queue

    for name, value in {"GENERATORS": "practice", "ENCODERS": tiny, "STORE": str(tmp_path / "store")}.items():
        monkeypatch.setenv(f"DEPICTED_{name}", value)
    monkeypatch.setattr(pace, "measured", pace.Pace())
    host.cache_clear()
    # A queue that was made while an earlier test acted as ZeroGPU would let runs go side by side.
    model_queue.cache_clear()
    yield
    host.cache_clear()


@pytest.fixture
def first_run_stalls(monkeypatch):
    """The first run to draw gives one picture, and then only signs of life until it is stopped."""
    perform, has_stalled = executor.perform, False

    def stalling(tasks):
        nonlocal has_stalled
        with closing(perform(tasks)) as batches:
            for batch in batches:
                if not has_stalled and any(isinstance(one, PictureReading) for one in batch.readings):
                    has_stalled = True
                    yield batch
                    while True:
                        time.sleep(0.02)
                        yield Batch([])
                yield batch

    monkeypatch.setattr(executor, "perform", stalling)
