"""Keeps the API from fetching URLs."""

import json
import re
from typing import Any

from starlette.middleware import Middleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class UploadsOnly:
    """Gradio would fetch any URL that is given as a file, before a handler could refuse it."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST" or not re.search(
            r"/gradio_api/(queue/join|run|api|call)", scope["path"]
        ):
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


MIDDLEWARE = [Middleware(UploadsOnly)]
