"""Addresses stay in this process. Everything else knows a service at an address by a number, as webui:1."""

import logging
import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import httpx2

from ....errors import DepictedError

CLIENT_LOGS = (
    "httpx",
    "httpx2",
    "httpcore.connection",
    "httpcore.http11",
    "httpcore2.connection",
    "httpcore2.http11",
    "openai._base_client",
)
_known: defaultdict[str, list[str]] = defaultdict(list)
_lock = threading.Lock()
_is_unlogged = ContextVar("is_unlogged", default=False)


def is_address(name: str) -> bool:
    return "://" in name or bool(re.match(r"(webui|comfy):(?![0-9]{1,3}\Z)", name))


def numbered(name: str) -> str:
    """The name, with a number in place of any address in it."""
    kind, _, address = name.partition(":")
    if not is_address(name):
        return name
    if kind not in ("webui", "comfy", "hf"):
        raise DepictedError(
            "That generator cannot be given as an address; write webui:URL, comfy:URL or hf:URL, or set OPENAI_BASE_URL and write openai:MODEL."
        )
    address = checked(address if "://" in address else f"http://{address}", f"{kind}:URL")
    with _lock:
        if address not in _known[kind]:
            _known[kind].append(address)
        return f"{kind}:{_known[kind].index(address) + 1}"


def checked(address: str, place: str) -> str:
    address = address.strip()
    try:
        url = httpx2.URL(address)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    # An "@" after the host is the end of a password that was not escaped, so the host is not the one meant.
    if url.scheme not in ("http", "https") or not url.host or b"@" in url.raw_path or "@" in url.fragment:
        raise DepictedError(
            f"The address in {place} cannot be read; write it as http://HOST:PORT, and percent-encode any password in it."
        )
    return address


def address_of(name: str) -> str:
    kind, _, number = name.partition(":")
    if not 1 <= int(number) <= len(_known[kind]):
        raise DepictedError(f"A result does not keep the address behind “{name}”; give it as {kind}:URL.")
    return _known[kind][int(number) - 1]


def server_at(address: str) -> str:
    """Name a server without the user, password and query, which may change while it stays."""
    url = httpx2.URL(address)
    return url.netloc.decode() + url.path.rstrip("/")


def secrets_in(address: str) -> list[str]:
    url = httpx2.URL(address)
    return [url.password, url.username, url.netloc.decode(), url.host]


def masked(text: str, secrets: Iterable[str]) -> str:
    """A service's own words, less any address or key that it repeats."""
    known = [rf"(?<!\w){re.escape(secret)}(?!\w)" for secret in secrets if secret]
    return re.sub("|".join([r"\w+://\S+", r"\b(sk-|hf_|AIza)\S+", *known]), "…", text)


def _may_be_logged(record: logging.LogRecord) -> bool:
    return not _is_unlogged.get()


@contextmanager
def unlogged() -> Iterator[None]:
    """The HTTP clients log each address that they call. This keeps ours out, and leaves the program's others."""
    for name in CLIENT_LOGS:
        logging.getLogger(name).addFilter(_may_be_logged)
    before = _is_unlogged.set(True)
    try:
        yield
    finally:
        _is_unlogged.reset(before)
