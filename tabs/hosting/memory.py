"""Giving freed memory back to the system."""

import ctypes
import platform


def give_back() -> None:
    """glibc keeps what each thread has freed in an arena of its own, so a server would seem to leak."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
