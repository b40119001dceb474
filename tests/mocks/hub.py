"""A Hugging Face hub on loopback, for HF_ENDPOINT. It serves models and takes Spaces."""

import base64
import hashlib
import json
import mmap
import re
import threading
import time
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from tests.mocks.server import Server

REPO = r"(?P<repo>[^/]+/[^/]+)"
API = rf"/api/(?P<kind>models|spaces)/{REPO}"
ROUTES = {
    "create": r"/api/repos/create",
    "validate": r"/api/validate-yaml",
    "info": rf"{API}(/revision/(?P<revision>[^/]+))?",
    "tree": rf"{API}/tree/(?P<revision>[^/]+)(/(?P<file>.*))?",
    "hardware": rf"{API}/hardware",
    "preupload": rf"{API}/preupload/main",
    "commit": rf"{API}/commit/main",
    "resolve": rf"/{REPO}/resolve/(?P<revision>[^/]+)/(?P<file>.+)",
}
LARGE = (".safetensors", ".bin", ".onnx")
STREAMED_FROM = 50_000_000
"""The size from which a file stays on disk."""
# The status is the real hub's. The words are not, so nothing may depend on them.
PAYMENT = "A free account can host a Gradio Space only on ZeroGPU. Subscribe to PRO for other hardware."


@dataclass
class Request:
    method: str
    action: str
    repo: str = ""
    file: str = ""
    revision: str = "main"
    kind: str = "models"
    token: str | None = None
    status: int | None = None
    sent: int = 0
    """Bytes of a file."""


class OnDisk(mmap.mmap):
    """A file that is read only as it is sent. Hashing gigabytes is slow, so its place and time stand for its content."""

    def __new__(cls, file):
        with file.open("rb") as stream:
            mapped = super().__new__(cls, stream.fileno(), 0, access=mmap.ACCESS_READ)
        mapped.identity = f"{file.resolve()} {file.stat().st_mtime_ns}".encode()
        return mapped


@dataclass
class Fault:
    times: float
    repo: str | None
    file: str | None
    status: int | None = None
    retry_after: int | None = None
    hang: bool = False
    cut: bool = False

    def fits(self, request):
        if self.cut and (request.method, request.action) != ("GET", "resolve"):
            return False
        return self.times > 0 and self.repo in (None, request.repo) and (self.file or "") in request.file


class Refusal(Exception):
    def __init__(self, status, message, code=None, headers=None, **details):
        self.status, self.content = status, {"error": message, **details}
        self.headers = {"X-Error-Message": message} | (headers or {})
        if code:
            self.headers["X-Error-Code"] = code


class MockHub(Server):
    """Serves `models`/OWNER/NAME, which it never changes, and writes Spaces to `spaces`/OWNER/NAME.

    In the faults, `times` may be math.inf, and `file` is any part of a file's path.
    """

    def __init__(self, models=None, spaces=None):
        self.spaces = spaces and Path(spaces)
        self.hardware = {}
        self._revisions = {}
        self._closed = threading.Event()
        self.stalls = threading.Semaphore(0)
        """It is released once for each request that hangs."""
        self.reset()
        super().__init__()
        for folder in Path(models).glob("*/*") if models else []:
            self.add(folder.relative_to(models).as_posix(), folder)

    def close(self):
        self._closed.set()
        super().close()

    def reset(self):
        """Forget the requests, and behave well again."""
        self.requests = []
        self.bytes_a_second = None
        self.paying = False
        self.can_write = True
        self._faults = []
        self._gates = {}

    def environment(self, home):
        """For a process that is to use this hub, with `home` as its cache."""
        return {
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(home),
            "HF_HUB_CACHE": str(Path(home) / "hub"),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_TOKEN": "",
        }

    def add(self, repo, folder):
        """Serve a folder as the newest revision of a repository. Returns its commit."""
        return self._publish(repo, _files(folder))

    def publish(self, repo, changes=None):
        """A newer revision, with `changes` from path to bytes. Older ones stay. Returns its commit."""
        return self._publish(repo, self._revisions[repo][self.commit(repo)] | (changes or {}))

    def commit(self, repo):
        return list(self._revisions[repo])[-1]

    def gate(self, repo, token=None):
        """Only `token` may download from now on. As on the hub, anyone can still list the files."""
        self._gates[repo] = token

    def fail(self, times, status=503, repo=None, file=None, retry_after=1):
        self._faults.append(Fault(times, repo, file, status=status, retry_after=retry_after))

    def hang(self, times, repo=None, file=None):
        """Take a request, and never answer it."""
        self._faults.append(Fault(times, repo, file, hang=True))

    def cut(self, times=1, repo=None, file=None):
        """Hang up halfway through a download."""
        self._faults.append(Fault(times, repo, file, cut=True))

    def downloads(self, repo):
        return [
            request.file
            for request in self.requests
            if (request.method, request.action, request.repo) == ("GET", "resolve", repo)
            and request.status in (200, 206)
        ]

    def _publish(self, repo, files):
        with self.lock:
            revisions = self._revisions.setdefault(repo, {})
            commit = hashlib.sha1(f"{repo} {len(revisions)}".encode()).hexdigest()
            revisions[commit] = files
        return commit

    def answer(self, exchange):
        request = _parsed(exchange)
        with self.lock:
            self.requests.append(request)
            fault = next((fault for fault in self._faults if fault.fits(request)), Fault(1, None, None))
            fault.times -= 1
        if fault.hang:
            self.stalls.release()
            self._closed.wait()
            return
        try:
            if fault.status:
                headers = {"Retry-After": fault.retry_after} if fault.status == 429 else {}
                raise Refusal(fault.status, "The hub cannot answer just now.", headers=headers)
            if request.action == "resolve":
                self._resolve(request, exchange, fault.cut)
            else:
                with self.lock:
                    content = getattr(self, f"_on_{request.action}")(request, exchange)
                request.status = 200
                exchange.reply(200, content)
        except Refusal as refusal:
            request.status = refusal.status
            exchange.reply(refusal.status, refusal.content, refusal.headers)

    def _snapshot(self, request):
        if request.kind == "spaces" and request.repo in self.hardware:
            return "0" * 40, _files(self.spaces / request.repo)
        if request.kind == "spaces" or request.repo not in self._revisions:
            # The hub does not tell a stranger whether a repository is missing or private.
            raise Refusal(404 if request.token else 401, "Repository not found", "RepoNotFound")
        commit = self.commit(request.repo) if request.revision == "main" else request.revision
        if commit not in self._revisions[request.repo]:
            raise Refusal(404, f"Invalid rev id: {commit}", "RevisionNotFound")
        return commit, self._revisions[request.repo][commit]

    def _resolve(self, request, exchange, cut):
        commit, files = self._snapshot(request)
        if request.repo in self._gates and not (request.token and request.token == self._gates[request.repo]):
            message = f"Access to model {request.repo} is restricted."
            raise Refusal(403 if request.token else 401, message, "GatedRepo")
        headers = {"X-Repo-Commit": commit}
        if request.file not in files:
            raise Refusal(404, "Entry not found", "EntryNotFound", headers)
        data = files[request.file]
        entry = _entry(request.file, data)
        headers |= {"ETag": '"{}"'.format(entry.get("lfs", entry)["oid"]), "Accept-Ranges": "bytes"}
        request.status, data = 200, memoryview(data)
        if span := re.fullmatch(r"bytes=(\d+)-(\d*)", exchange.headers.get("Range", "")):
            first, last = int(span[1]), min(int(span[2] or len(data)), len(data) - 1)
            if first > last:
                raise Refusal(416, "Range not satisfiable", headers={"Content-Range": f"bytes */{len(data)}"})
            headers["Content-Range"] = f"bytes {first}-{last}/{len(data)}"
            request.status, data = 206, data[first : last + 1]
        exchange.begin(request.status, headers | {"Content-Length": len(data)})
        if request.method == "GET":
            self._send(request, exchange, data[: len(data) // 2] if cut else data)

    def _send(self, request, exchange, data):
        for start in range(0, len(data), 16384):
            piece = data[start : start + 16384]
            if rate := self.bytes_a_second:
                time.sleep(len(piece) / rate)
            request.sent += len(piece)
            exchange.wfile.write(piece)

    def _on_unknown(self, request, exchange):
        raise Refusal(404, "The mock hub has no such route.")

    def _on_info(self, request, exchange):
        commit, files = self._snapshot(request)
        # The hub gives sizes only to those who ask.
        sized = exchange.query.get("blobs", "").casefold() in ("true", "1")
        return {
            "id": request.repo,
            "sha": commit,
            "private": False,
            "gated": "auto" if request.repo in self._gates else False,
            "tags": [],
            "siblings": [
                _sibling(name, data) if sized else {"rfilename": name} for name, data in files.items()
            ],
        }

    def _on_tree(self, request, exchange):
        _, files = self._snapshot(request)
        top = PurePosixPath(request.file)
        entries = {PurePosixPath(name): _entry(name, data) for name, data in files.items()}
        for folder in {folder for path in entries for folder in path.parents}:
            entries[folder] = {"type": "directory", "path": str(folder), "oid": "0" * 40, "size": 0}
        if top not in entries and request.file:
            raise Refusal(404, f"{top} does not exist", "EntryNotFound")
        deep = exchange.query.get("recursive", "").casefold() in ("true", "1")
        return [entries[path] for path in sorted(entries) if top in path.parents[: None if deep else 1]]

    def _on_validate(self, request, exchange):
        return {"errors": [], "warnings": []}

    def _on_create(self, request, exchange):
        self._may_write(request)
        asked = json.loads(exchange.body)
        request.repo = repo = f"{asked['organization']}/{asked['name']}"
        url = f"{self.url}/spaces/{repo}"
        if repo in self.hardware:
            raise Refusal(409, "You already created this space repo", url=url)
        self.hardware[repo] = self._affordable(asked.get("hardware", "cpu-basic"))
        (self.spaces / repo).mkdir(parents=True, exist_ok=True)
        return {"url": url}

    def _on_hardware(self, request, exchange):
        self._may_write(request)
        self._snapshot(request)
        self.hardware[request.repo] = self._affordable(json.loads(exchange.body)["flavor"])
        return {"stage": "BUILDING", "hardware": {"requested": self.hardware[request.repo]}}

    def _on_preupload(self, request, exchange):
        self._may_write(request)
        self._snapshot(request)
        # Every file then comes inside the commit, and none through Xet or LFS.
        mode = {"uploadMode": "regular", "shouldIgnore": False}
        return {"files": [{"path": file["path"], **mode} for file in json.loads(exchange.body)["files"]]}

    def _on_commit(self, request, exchange):
        self._may_write(request)
        commit, _ = self._snapshot(request)
        folder = self.spaces / request.repo
        for change in map(json.loads, exchange.body.splitlines()):
            if change["key"] == "file":
                file = folder / change["value"]["path"]
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(base64.b64decode(change["value"]["content"]))
            elif change["key"] == "deletedFile":
                (folder / change["value"]["path"]).unlink()
        return {"commitOid": commit, "commitUrl": f"{self.url}/spaces/{request.repo}/commit/{commit}"}

    def _may_write(self, request):
        if not request.token:
            raise Refusal(401, "Invalid username or password.")
        if not self.can_write:
            raise Refusal(403, "You don't have the rights to write under this namespace")

    def _affordable(self, hardware):
        if hardware != "zero-a10g" and not self.paying:
            raise Refusal(402, PAYMENT)
        return hardware


def _parsed(exchange):
    token = exchange.headers.get("Authorization", "").removeprefix("Bearer ") or None
    for action, pattern in ROUTES.items():
        if match := re.fullmatch(pattern, exchange.route):
            named = {name: value for name, value in match.groupdict().items() if value}
            return Request(exchange.command, action, token=token, **named)
    return Request(exchange.command, "unknown", file=exchange.route, token=token)


def _files(folder):
    files = sorted(file for file in Path(folder).rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): _content(file) for file in files}


def _content(file):
    return OnDisk(file) if file.stat().st_size >= STREAMED_FROM else file.read_bytes()


def _entry(name, data):
    hashed = data.identity if isinstance(data, OnDisk) else data
    oid = hashlib.sha1(b"blob %d\0" % len(data) + hashed).hexdigest()
    entry = {"type": "file", "path": name, "size": len(data), "oid": oid}
    if name.endswith(LARGE):
        entry["lfs"] = {"oid": hashlib.sha256(hashed).hexdigest(), "size": len(data), "pointerSize": 134}
    return entry


def _sibling(name, data):
    entry = _entry(name, data)
    sibling = {"rfilename": name, "size": len(data), "blobId": entry["oid"]}
    if "lfs" in entry:
        sibling["lfs"] = {"sha256": entry["lfs"]["oid"], "size": len(data), "pointerSize": 134}
    return sibling
