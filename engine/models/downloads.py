"""Asking the hub: what may pass is tried again, what is final is named, and progress can be watched.

Files are fetched one by one, and not with `snapshot_download`. When the hub is busy, that returns a half-filled folder
with no error. It also ignores Ctrl-C until the files under way have come, and takes them in no fixed order.
"""

import errno
import sys
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import tenacity
from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url, model_info
from huggingface_hub.errors import GatedRepoError
from tqdm import tqdm

from ..core.phrases import format_size
from ..core.schema import Cause
from .threads import within

T = TypeVar("T")
TRIES = 4
FIRST_PAUSE = 0.5
PATIENCE = 10
"""Seconds to wait for one reply."""
GIVE_UP_AFTER = 25
"""Seconds after which no further question is asked."""


class Unavailable(Exception):
    """Why a model cannot be loaded, as the middle of a sentence."""

    def __init__(self, cause: Cause, why: str) -> None:
        super().__init__(why)
        self.cause: Cause = cause


@dataclass
class Transfer:
    source: str
    size: int
    done: int = 0

    def __str__(self) -> str:
        return f"Downloading {self.source}, which happens once: {format_size(self.done)} of {format_size(self.size)}."


running: Transfer | None = None
"""Models are loaded one at a time, so there is at most one."""
finished = 0
"""How many downloads have ended, by which others can tell that the cache has changed."""
before_each: ContextVar[Callable[[Transfer], None]] = ContextVar("before_each", default=lambda download: None)
"""Hears of each large download before it begins."""


def _diagnose(error: BaseException) -> Unavailable:
    # The client wraps the hub's reply in an error of its own when it has no cached file to offer.
    refusal = error if hasattr(error, "response") else error.__cause__
    status = getattr(getattr(refusal, "response", None), "status_code", None)
    if isinstance(refusal, GatedRepoError):
        return Unavailable("gated", "it is gated on the hub")
    if status in (401, 403, 404):
        return Unavailable("missing", "the hub has no such model, or does not let us download it")
    if status:
        return Unavailable("busy", f"the hub kept answering with error {status}")
    if (isinstance(error, OSError) and error.filename) or getattr(error, "errno", None) == errno.ENOSPC:
        return Unavailable("broken", f"its files could not be saved ({getattr(error, 'strerror', '')})")
    return Unavailable("offline", "the hub could not be reached to download it")


def _may_pass(error: BaseException) -> bool:
    return isinstance(error, Exception) and _diagnose(error).cause in ("busy", "offline")


def _pause(state: tenacity.RetryCallState) -> float:
    reply = getattr(state.outcome and state.outcome.exception(), "response", None)
    asked = "" if reply is None else reply.headers.get("Retry-After", "")
    if asked.isdecimal():
        return min(int(asked), PATIENCE)
    return FIRST_PAUSE * 2 ** (state.attempt_number - 1)


def _retried(call: Callable[[], T], seconds: float = float("inf")) -> T:
    if constants.HF_HUB_OFFLINE:
        raise Unavailable("offline", "it is not in the cache, and HF_HUB_OFFLINE forbids a download")
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_may_pass),
        stop=tenacity.stop_after_attempt(TRIES) | tenacity.stop_after_delay(seconds),
        wait=_pause,
        reraise=True,
    )
    try:
        return retrying(call)
    except Exception as error:  # The client passes on whatever its transport raises.
        raise _diagnose(error) from error


def _ask(question: Callable[[], T]) -> T:
    return _retried(partial(within, PATIENCE, question), GIVE_UP_AFTER)


@dataclass(frozen=True)
class Repository:
    id: str

    def size_of(self, name: str, revision: str | None = None) -> int:
        url = hf_hub_url(self.id, name, revision=revision)
        return _ask(partial(get_hf_file_metadata, url, timeout=PATIENCE)).size or 0

    def first_found(self, names: Sequence[str], revision: str | None = None) -> tuple[str, int]:
        """Give the name and size of the first of these files that the revision has, by default the newest."""
        try:
            return names[0], self.size_of(names[0], revision)
        except Unavailable as refusal:
            if refusal.cause == "missing" and names[1:]:
                return self.first_found(names[1:], revision)
            raise

    def first_of(self, names: Sequence[str]) -> Path:
        """Download the first of these files that the newest revision has."""
        (file,) = self._fetch(dict([self.first_found(names)]), None)
        return file

    def copy(self, name: str, folder: str, revision: str | None) -> Path:
        """Download a small file into this folder, and not into the cache."""
        return Path(str(_ask(partial(hf_hub_download, self.id, name, revision=revision, cache_dir=folder))))

    def names(self, revision: str | None = None) -> list[str]:
        info = _ask(partial(model_info, self.id, revision=revision, timeout=PATIENCE))
        return [file.rfilename for file in info.siblings or ()]

    def download(self, names: Sequence[str], revision: str) -> None:
        sizes = {name: self.size_of(name, revision) for name in names}
        # Small files first, so that a model whose weights are there has its tokenizer too.
        self._fetch(dict(sorted(sizes.items(), key=lambda pair: pair[1])), revision)

    def _fetch(self, sizes: dict[str, int], revision: str | None) -> list[Path]:
        global running, finished
        download = Transfer(self.id, sum(sizes.values()))
        is_large = download.size >= 1_000_000
        if is_large:
            before_each.get()(download)
            running = download
        try:
            with tqdm(
                desc=f"Downloading {self.id}",
                total=download.size,
                unit="B",
                unit_scale=True,
                disable=not is_large,
                mininterval=0.2 if sys.stderr.isatty() else 10,
            ) as bar:
                return [self._fetch_file(name, size, revision, download, bar) for name, size in sizes.items()]
        finally:
            running, finished = None, finished + 1

    def _fetch_file(self, name: str, size: int, revision: str | None, download: Transfer, bar: tqdm) -> Path:
        before = download.done

        def reached(received: int) -> None:
            download.done = max(download.done, before + min(received, size))
            bar.update(download.done - bar.n)

        class FileProgress(tqdm):
            """The client reports one file's progress only to a bar."""

            def __init__(self, *_: Any, initial: int = 0, total: int | None = None, **__: Any) -> None:
                super().__init__(initial=initial, total=total, disable=True)

            def update(self, n: float | None = 1) -> None:
                self.n += n or 0
                reached(int(self.n))

        file = _retried(partial(hf_hub_download, self.id, name, revision=revision, tqdm_class=FileProgress))
        reached(size)
        return Path(str(file))
