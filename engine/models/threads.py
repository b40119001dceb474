"""Work in other threads: an iterator, a call with a time limit, and a lock that survives a fork."""

import contextvars
import os
import queue
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")
HEARTBEAT = 0.25
_END = object()


def in_background(
    produce: Callable[[threading.Event], Iterator[T]], ahead: int
) -> Generator[T | None, None, None]:
    """Yield the items, made up to `ahead` before they are asked for, and None now and then during a wait.

    The producer is given an event that is set when the reader leaves, and is waited for.
    """
    made: queue.SimpleQueue[tuple[Any, BaseException | None]] = queue.SimpleQueue()
    permits, stop = threading.Semaphore(ahead), threading.Event()

    def run() -> None:
        try:
            items = produce(stop)
            while permits.acquire() and not stop.is_set():
                item = next(items, _END)
                made.put((item, None))
                if item is _END:
                    break
        except BaseException as error:
            made.put((None, error))

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        permits.release()
        while True:
            try:
                item, error = made.get(timeout=HEARTBEAT)
            except queue.Empty:
                yield None
                continue
            if error:
                raise error
            if item is _END:
                return
            yield item
            permits.release()
    finally:
        stop.set()
        permits.release()
        thread.join()


def within(seconds: float, call: Callable[[], T]) -> T:
    """Raise `TimeoutError` if the call has not returned in time.

    An HTTP client's own time-out is for each read. A name look-up, its retries and a reply that trickles in escape it.
    """
    answer: Future[T] = Future()

    def work() -> None:
        try:
            answer.set_result(call())
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True).start()
    return answer.result(seconds)


class ProcessLock:
    """ZeroGPU forks its workers at any moment, and a lock that another thread held would stay held in them."""

    def __init__(self) -> None:
        self._locks: dict[int, threading.RLock] = {}

    def __enter__(self) -> None:
        self._locks.setdefault(os.getpid(), threading.RLock()).acquire()

    def __exit__(self, *_: object) -> None:
        self._locks[os.getpid()].release()
