"""Stand-ins for time, so that no test depends on how fast the machine is."""

import contextlib
import threading
from concurrent.futures import Future

from engine.models import threads
from tests.helpers import until


class Clock:
    """Stands in for the module `time`. It moves only when someone sleeps, and a sleep returns at once."""

    now = 1000.0

    def monotonic(self):
        return self.now

    def time(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


def time_out_on_stalls(monkeypatch, server):
    """Make a call's time run out as soon as this mock server has stalled it, and never before.

    Returns a list that gathers the time limits which ran out.
    """
    limits = []

    class Answer(Future):
        def result(self, timeout=None):
            until(lambda: self.done() or server.stalls.acquire(blocking=False))
            if not self.done():
                limits.append(timeout)
            return super().result(0)

    monkeypatch.setattr(threads, "Future", Answer)
    return limits


@contextlib.contextmanager
def waiting_for_threads(function):
    """At the end of the block, wait for the threads that it started on the function with this name."""
    before = set(threading.enumerate())
    yield
    until(lambda: not any(one.name.endswith(f"({function})") for one in set(threading.enumerate()) - before))
