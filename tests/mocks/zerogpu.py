"""ZeroGPU's scheduler on loopback, for the real `spaces` package, and the environment of a Space."""

import base64
import collections
import json
import math
import os
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from tests.mocks.server import Server

SITE = Path(__file__).parent / "site"
ANONYMOUS, SIGNED_IN = 120, 300


@dataclass
class Call:
    token: str | None
    seconds: int
    """The durationSeconds that was requested, after `spaces` applied its factor."""
    outcome: str
    gpu: int | None = None
    pid: int | None = None
    """Of the worker, if one was forked for this call."""
    started: float | None = None
    used: float | None = None
    """The seconds from start to release, and None while it runs."""
    failed: bool = False


class MockScheduler(Server):
    """Keeps a quota for each token. Calls that come with no token share one, under None."""

    def __init__(self):
        self._signed_in = {}
        self.calls = []
        self._grants = []
        self.started_up = False
        self.reset()
        super().__init__()

    def reset(self):
        self.calls = []
        self.charge = "request"
        """Or "used", which gives back at release what the call did not use."""
        self.longest = math.inf
        self.daily_calls = math.inf
        self.wait = 5 * 3600 + 125
        """The seconds until quotas are reset."""
        self.no_gpu = False
        self.queue = None
        """An event for which calls wait in a queue, or None if they are granted at once."""
        self.queue_fails = False
        self.reuse_workers = False
        """Whether `spaces` may keep a worker from one call to the next, as on a quiet day."""
        self._spent = collections.Counter()
        self._expired = set()

    def token(self, signed_in=False):
        """A new visitor's X-IP-Token."""
        with self.lock:
            payload = json.dumps({"visitor": len(self._signed_in)}).encode()
            token = f"mock.{base64.urlsafe_b64encode(payload).decode().rstrip('=')}.unsigned"
            self._signed_in[token] = signed_in
        return token

    def left(self, token):
        return (SIGNED_IN if self._signed_in.get(token) else ANONYMOUS) - self._spent[token]

    def leave(self, token, seconds):
        """Spend this visitor's quota down to `seconds`."""
        self._spent[token] += self.left(token) - seconds

    def expire(self, token):
        self._expired.add(token)

    def start_queue(self):
        """Keep calls waiting until the event that this returns is set."""
        self.queue = threading.Event()
        return self.queue

    def running(self):
        return [call for call in self._grants if call.used is None]

    def environment(self, folder, check_devices=True, memory=None, punctual=False):
        """Makes a Python process run as on ZeroGPU. `memory` is the size of the GPU, in bytes.

        With `punctual`, the app takes the GPU to be just as fast as it expected, however slow this CPU is.
        """
        Path(folder).mkdir(parents=True, exist_ok=True)
        cgroup = Path(folder) / "cgroup"
        cgroup.write_text("0::/space\n")
        return small_clip_environment() | {
            "SPACE_ID": "owner/name",
            "SPACE_HOST": "owner-name.hf.space",
            "SPACES_ZERO_GPU": "true",
            "SPACES_ZERO_DEVICE_API_URL": self.url,
            "ZEROGPU_OFFLOAD_DIR": str(Path(folder) / "tensors"),
            "ZEROGPU_PROC_SELF_CGROUP_PATH": str(cgroup),
            # `spaces` deletes the weight files that it has packed, which must never be a developer's own.
            "ZEROGPU_MMAP_AUTOPRUNE_PATTERN": str(Path(folder) / "hub/models--*/blobs/*"),
            "GRADIO_SERVER_NAME": "127.0.0.1",
            "DEPICTED_DEVICE": "",
            # OpenMP's threads do not survive a fork, and small networks gain nothing from them.
            "OMP_NUM_THREADS": "1",
            "MOCK_GPU_IS_PUNCTUAL": "1" if punctual else "",
            "MOCK_GPU_CHECKS_DEVICES": "1" if check_devices else "",
            "MOCK_GPU_MEMORY": str(memory or ""),
        }

    def answer(self, exchange):
        if exchange.route == "/schedule":
            self._schedule(exchange)
        elif exchange.route == "/startup-report":
            self.started_up = True
            exchange.reply(200)
        elif exchange.route == "/allow":
            self._grants[int(exchange.query["allowToken"])].pid = int(exchange.query["pid"])
            exchange.reply(200)
        elif exchange.route == "/release":
            exchange.reply(self._release(exchange.query))
        else:
            exchange.reply(404)

    def _outcome(self, token, seconds):
        if token in self._expired:
            return "expired"
        if seconds > self.longest:
            return "illegal-duration"
        if sum(call.token == token and call.outcome == "approved" for call in self.calls) >= self.daily_calls:
            return "runs-exceeded"
        if seconds > self.left(token):
            return "quota-exceeded"
        if self.no_gpu:
            return "no-gpu"
        return "queue-failed" if self.queue_fails else "approved"

    def _schedule(self, exchange):
        token, seconds = exchange.query.get("token"), int(exchange.query["durationSeconds"])
        with self.lock:
            call = Call(token, seconds, self._outcome(token, seconds))
            self.calls.append(call)
            if call.outcome == "approved":
                self._spent[token] += seconds
        headers = {"X-Authenticated": "regular"} if self._signed_in.get(token) else {}
        # `spaces` tells the three refusals apart by the sign of the wait.
        waits = {"illegal-duration": -1, "runs-exceeded": 0, "quota-exceeded": self.wait}
        if call.outcome in waits:
            quota = {"left": int(self.left(token)), "wait": waits[call.outcome]}
            exchange.reply(429, quota, headers | {"X-Approve-Result": call.outcome})
        elif call.outcome in ("expired", "no-gpu"):
            exchange.reply(401 if call.outcome == "expired" else 503, {"detail": call.outcome})
        elif self.queue or call.outcome == "queue-failed":
            self._queue(exchange, call, headers)
        else:
            exchange.reply(200, self._grant(call), headers)

    def _queue(self, exchange, call, headers):
        def send(event):
            """`spaces` takes each read for one event, and chunks are read one by one however they arrive."""
            exchange.wfile.write(f"{len(event):x}\r\n{event}\r\n".encode())

        stream = {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"}
        exchange.begin(200, headers | stream | {"X-Queuing-Reason": "node"})
        try:
            send("event: ping\n\n")
            while self.queue and not self.queue.wait(0.5):
                send("event: ping\n\n")
        except ConnectionError:
            if call.outcome == "approved":
                self._spent[call.token] -= call.seconds
            call.outcome = "left-queue"
            return
        if call.outcome == "approved":
            send(f"event: succeeded\ndata: {json.dumps(self._grant(call))}\n\n")
        else:
            send("event: failed\n\n")
        send("")

    def _grant(self, call):
        with self.lock:
            busy = {other.gpu for other in self.running()}
            call.gpu = min(set(range(len(busy) + 1)) - busy)
            call.started = time.monotonic()
            self._grants.append(call)
            return {
                "idle": self.reuse_workers,
                "nvidiaIndex": call.gpu,
                "nvidiaUUID": f"GPU-{call.gpu}",
                "allowToken": str(len(self._grants) - 1),
            }

    def _release(self, query):
        with self.lock:
            call = self._grants[int(query["allowToken"])]
            if call.used is not None:
                return 404
            call.used, call.failed = time.monotonic() - call.started, query["fail"] == "true"
            if self.charge == "used" and call in self.calls:
                self._spent[call.token] -= call.seconds - call.used
            return 200


def small_clip_environment():
    """Gives ViT-B-32-quickgelu the size of the mock checkpoint, on ZeroGPU or off it."""
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(SITE), os.environ.get("PYTHONPATH")]))}
