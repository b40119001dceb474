"""The API's uploads. Gradio's own route stores a file by its content and name, so two callers would share one."""

import functools
import json
import re
import shutil
import threading
import time
from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gradio as gr
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from engine.errors import DepictedError
from engine.settings import MB
from tabs.hosting.host import host
from tabs.hosting.scratch import random_name, scratch_folder

UNUSED_SECONDS = 600
API_CALL = re.compile(r"/gradio_api/(queue/join|run|api|call)")


@dataclass
class ApiUpload:
    path: Path
    name: str
    client: str
    size: int
    arrived: float
    calls: int = 0


_uploads: dict[str, ApiUpload] = {}
_lock = threading.Lock()


@functools.cache
def _folder() -> Path:
    threading.Thread(target=_sweep_loop, daemon=True).start()
    # Gradio passes on only files that lie in its own folder.
    return scratch_folder(Path(gr.utils.get_upload_folder()))


def client_of(request: Any) -> str:
    """Identify an API caller. A caller is known by its address, since it can open any number of sessions."""
    return f"API at {request.client.host}" if request and request.client else "API"


def _lookup(file: Any) -> ApiUpload | None:
    return _uploads.get(str(file.get("path"))) if isinstance(file, dict) else None


def find(file: Any) -> ApiUpload:
    if not (upload := _lookup(file)):
        raise DepictedError("Files must be uploaded; wrap each local path in gradio_client.handle_file.")
    return upload


@contextmanager
def used(files: Iterable[Any]) -> Iterator[None]:
    """Hold uploads for the length of a call. An upload is deleted when the last call that uses it ends."""
    with _lock:
        uploads = [upload for file in files if (upload := _lookup(file))]
        for upload in uploads:
            upload.calls += 1
    try:
        yield
    finally:
        with _lock:
            for upload in uploads:
                upload.calls -= 1
                _delete_unused(upload)


def _delete_unused(upload: ApiUpload) -> None:
    if not upload.calls:
        del _uploads[str(upload.path)]
        upload.path.unlink(missing_ok=True)


def _sweep_loop() -> None:
    while True:
        time.sleep(60)
        with _lock:
            for upload in list(_uploads.values()):
                if time.monotonic() - upload.arrived > UNUSED_SECONDS:
                    _delete_unused(upload)


def _held_by(client: str) -> int:
    with _lock:
        return sum(upload.size for upload in _uploads.values() if upload.client == client)


def _save(file: UploadFile, client: str) -> str:
    host().check_disk(_held_by(client) + (file.size or 0))
    name = file.filename or "file"
    path = _folder() / random_name(name)
    with _lock:
        _uploads[str(path)] = ApiUpload(path, name, client, file.size or 0, time.monotonic())
    with path.open("wb") as target:
        shutil.copyfileobj(file.file, target)
    return str(path)


async def _limited(request: Request) -> AsyncGenerator[bytes, None]:
    held, size, most = _held_by(client_of(request)), 0, host().limits.zip_mb
    async for chunk in request.stream():
        size += len(chunk)
        if size > most * MB:
            raise DepictedError(f"The upload is over the limit of {most:,} MB; use a smaller file.")
        host().check_disk(held + size)
        yield chunk


async def _receive(request: Request) -> Response:
    try:
        form = await MultiPartParser(request.headers, _limited(request)).parse()
        files = [file for file in form.getlist("files") if isinstance(file, UploadFile)]
        try:
            return JSONResponse([await run_in_threadpool(_save, file, client_of(request)) for file in files])
        finally:
            await form.close()
    except DepictedError as error:
        return PlainTextResponse(str(error), 413)
    except (MultiPartException, ClientDisconnect, KeyError, ValueError):
        return PlainTextResponse("The upload was not understood; send it as a form with “files”.", 400)


class UploadsOnly:
    """Gradio would fetch any URL that is given as a file, before a handler could refuse it."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST" or not API_CALL.search(scope["path"]):
            return await self.app(scope, receive, send)
        body, more = b"", True
        while more and len(body) < 5_000_000:
            message = await receive()
            body, more = body + message.get("body", b""), message.get("more_body", False)
        if more or _names_url(body):
            refusal = "Requests are limited to 5 MB, and files must be uploaded and not given by URL."
            return await JSONResponse({"error": refusal, "detail": refusal}, 422)(scope, receive, send)
        pending: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return pending.pop() if pending else await receive()

        await self.app(scope, replay, send)


def _names_url(body: bytes) -> bool:
    paths: list[Any] = []
    try:
        json.loads(body, object_hook=lambda found: paths.append(found.get("path")))
    except (ValueError, RecursionError):
        return False
    return any("://" in str(path) for path in paths)


ROUTE = Route("/gradio_api/upload", _receive, methods=["POST"])
MIDDLEWARE = [Middleware(UploadsOnly)]
