"""A lock that survives a fork."""

import os
import threading


class ProcessLock:
    """ZeroGPU forks its workers at any moment, and a lock that another thread held would stay held in them."""

    def __init__(self) -> None:
        self._locks: dict[int, threading.RLock] = {}

    def __enter__(self) -> None:
        self._locks.setdefault(os.getpid(), threading.RLock()).acquire()

    def __exit__(self, *_: object) -> None:
        self._locks[os.getpid()].release()
