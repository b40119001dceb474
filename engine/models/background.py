"""An iterator that runs in a thread of its own."""

import queue
import threading
from collections.abc import Callable, Generator, Iterator
from typing import Any, TypeVar

T = TypeVar("T")
HEARTBEAT = 0.25
_END = object()


def in_background(
    produce: Callable[[threading.Event], Iterator[T]], ahead: int
) -> Generator[T | None, None, None]:
    """The items, made up to `ahead` before they are asked for, and None now and then during a wait.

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
