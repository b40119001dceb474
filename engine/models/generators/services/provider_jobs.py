"""Replicate and WaveSpeed answer with a job, which is polled until it ends.

Hugging Face's client never polls Replicate, and polls WaveSpeed with no time limit.
"""

import json
import time
from contextlib import suppress
from typing import Any

import httpx2

from .base import Failure, timed_out

API_ROOTS = {"replicate": "/v1/", "wavespeed": "/api/v3/"}
"""Where each provider's own paths begin, in the router's address for it."""
UNDER_WAY = ("starting", "created", "queued", "pending", "processing")
POLL_SECONDS = 1.0


class ProviderJob:
    """A job that has been paid for.

    Args:
        provider: one of `API_ROOTS`.
        request: the request that made it, as Hugging Face's client prepared it.
        reply: the provider's answer to that.
    """

    def __init__(self, provider: str, request: Any, reply: bytes) -> None:
        self._provider, self._router = provider, request.url.partition(API_ROOTS[provider])[0]
        self._headers = {"authorization": request.headers["authorization"]}
        self._read(reply)
        # Replicate may send a finished picture with its first reply, while it still tidies up.
        if self.picture_url:
            self._has_ended = True

    def _read(self, reply: bytes) -> None:
        sent = json.loads(reply)
        self._job = sent.get("data", sent)
        self.status, self.error = str(self._job["status"]), str(self._job.get("error") or "no reason")
        self._has_ended = self.status not in UNDER_WAY

    @property
    def picture_url(self) -> str | None:
        if self.status not in (*UNDER_WAY, "succeeded", "completed"):
            return None
        output = self._job.get("output") or self._job.get("outputs")
        return output[0] if isinstance(output, list) and output else output or None

    @property
    def _url(self) -> str:
        """The job names the provider's own host, which must not get the token, so only its path is used."""
        return self._router + httpx2.URL(self._job["urls"]["get"]).path

    def wait(self, deadline: float) -> None:
        """Poll until it ends, or until this time of `time.monotonic`."""
        while not self._has_ended:
            time.sleep(POLL_SECONDS)
            if (seconds := deadline - time.monotonic()) <= 0:
                raise timed_out()
            response = httpx2.get(self._url, headers=self._headers, timeout=seconds)
            if response.status_code in (401, 403, 404, 405):
                raise Failure(
                    f"has begun a picture, and cannot be asked for it (HTTP {response.status_code})",
                    "run it again in a few minutes, when the model has started",
                )
            self._read(response.raise_for_status().content)

    def cancel(self) -> None:
        """Keep Replicate from charging for a picture that nobody will fetch."""
        if self._provider == "replicate" and not self._has_ended:
            with suppress(httpx2.HTTPError, KeyError):
                httpx2.post(f"{self._url}/cancel", headers=self._headers)
