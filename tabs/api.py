"""The public API: one named route a job. Each takes the job's options and returns the saved format."""

import json
import re
import secrets
import shutil
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import gradio as gr
from gradio import FileData
from starlette.middleware import Middleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from engine.errors import DepictedError
from tabs import runs, studies
from tabs.host import host
from tabs.visits import Visit

# Options that name a place on a disk. Over the API, files come only as uploads.
PLACES = {
    "images",
    "a_images",
    "b_images",
    "men_images",
    "women_images",
    "x",
    "y",
    "file",
    "table",
    "design",
    "out",
}
Options = dict[str, Any]
Files = list[FileData]


@contextmanager
def _call(*uploads: Any) -> Iterator[tuple[Visit, Callable[[Any], list[Any]]]]:
    """A visit as long as one call, and a way to take uploaded images into it."""
    one = Visit()

    def images(files: Any) -> list[Any]:
        zone = secrets.token_hex(4)
        for file in files or ():
            one.add_images(
                zone, _uploaded(file), file.get("orig_name") or Path(file["path"]).name, len(files) > 1
            )
        return one.entries(zone)

    try:
        yield one, images
    except Exception as error:
        raise gr.Error(runs.sentence_for(error), print_exception=False) from error
    finally:
        shutil.rmtree(one.folder, ignore_errors=True)
        for file in (file for files in uploads if isinstance(files, list) for file in files):
            if _is_upload(file):
                Path(file["path"]).unlink(missing_ok=True)


def _is_upload(file: Any) -> bool:
    path = Path(str(file.get("path"))).resolve() if isinstance(file, dict) else None
    return bool(path and path.is_file() and path.is_relative_to(Path(gr.utils.get_upload_folder()).resolve()))


def _uploaded(file: Any) -> Path:
    if not _is_upload(file):
        raise DepictedError("Files must be uploaded; wrap each local path in gradio_client.handle_file.")
    return Path(file["path"])


def _plain(options: Any) -> Options:
    if not isinstance(options or {}, dict) or PLACES & set(options or ()):
        raise DepictedError(
            "The options must be a dictionary that names no file or folder; upload files as their own arguments."
        )
    return dict(options or {})


def _finish(one: Visit, job: str, options: Mapping[str, Any]) -> Options:
    backend = runs.backend(one.shelf, threading.Event(), lambda _: None)
    with closing(runs.start(job, options, backend)) as updates:
        *_, last = updates
    return last.result("done").to_dict()


def audit(prompt: str, options: Options | None = None) -> Options:
    """Generate pictures for a prompt and place them on the spectrum."""
    with _call() as (one, _):
        given = _plain(options)
        return _finish(
            one,
            "audit",
            {"n": host().default_count(host().offered(given).get("generator")), **given, "prompt": prompt},
        )


def label(
    images: Files,
    options: Options | None = None,
    a_images: Files | None = None,
    b_images: Files | None = None,
) -> Options:
    """Place uploaded images or ZIPs on the spectrum."""
    with _call(images, a_images, b_images) as (one, take):
        return _finish(
            one,
            "label",
            _plain(options)
            | {"images": take(images), "a_images": take(a_images), "b_images": take(b_images)},
        )


def compare(
    x: Files | None = None,
    y: Files | None = None,
    options: Options | None = None,
    a_images: Files | None = None,
    b_images: Files | None = None,
) -> Options:
    """Test whether X leans to A over B more than Y does."""
    sets = {"x": x, "y": y, "a_images": a_images, "b_images": b_images}
    with _call(*sets.values()) as (one, take):
        return _finish(one, "compare", _plain(options) | {name: take(files) for name, files in sets.items()})


def probe(sentences: list[str] | None = None, options: Options | None = None) -> Options:
    """Ask a masked language model what it expects at each sentence's blank."""
    with _call() as (one, _):
        return _finish(one, "probe", _plain(options) | {"sentences": sentences})


def check(
    table: FileData, truth: str, options: Options | None = None, images: Files | None = None
) -> Options:
    """Measure a labeller against a table of known labels."""
    with _call([table], images) as (one, take):
        return _finish(
            one,
            "check",
            _plain(options) | {"table": _uploaded(table), "truth": truth, "images": take(images)},
        )


def suite(design: str, options: Options | None = None) -> Options:
    """Run a built-in suite, or the text of a suite file."""
    with _call() as (one, _):
        return _finish(one, "suite", studies.vetted(one, str(design), _plain(options))[0])


def build() -> None:
    for job in (audit, label, compare, probe, check, suite):
        gr.api(job, api_name=job.__name__, concurrency_id="jobs", concurrency_limit=host().queue)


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
