"""The page's own traffic. None of it runs a model, so none of it waits behind one."""

import asyncio
import functools
import json
import time
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from engine.errors import DepictedError
from engine.formats.html import ASSETS
from engine.inputs.sets import Entry, clean_name, is_caption, thumbnail_of
from engine.settings import MB
from tabs.hosting.host import host
from tabs.live import actions, shapes
from tabs.live.layout import ZONES
from tabs.live.messages import in_page_words
from tabs.live.visits import Visit, find_visit, say_goodbye

STATIC = Path(__file__).with_name("static")
PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
COMPRESSED = [Middleware(GZipMiddleware, compresslevel=3)]
Handler = Callable[[Request], Awaitable[Any]]


class Forgotten(Exception):
    """The browser means a visit that the server no longer has."""


class NotUnderstood(Exception):
    """The request is none that the page's scripts send."""


def route(name: str, method: str = "POST") -> Callable[[Handler], Route]:
    def wrap(handler: Handler) -> Route:
        async def respond(request: Request) -> Response:
            try:
                answer = await handler(request)
            except Forgotten:
                return JSONResponse({"problem": "The server has restarted; try again."}, 409)
            except (ClientDisconnect, NotUnderstood):
                return JSONResponse({"problem": "The request was not understood; reload the page."}, 400)
            except Exception as error:
                return JSONResponse({"problem": in_page_words(error)}, 422)
            return answer if isinstance(answer, Response) else JSONResponse(answer, headers=PRIVATE)

        return Route(f"/depicted/{name}", respond, methods=[method])

    return wrap


@functools.cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def _checked(shape: Any, given: bytes | Mapping[str, str]) -> dict[str, Any]:
    adapter = _adapter(shape)
    try:
        asked = adapter.validate_json(given) if isinstance(given, bytes) else adapter.validate_python(given)
    except ValidationError as error:
        raise NotUnderstood from error
    if "zone" in asked and asked["zone"] not in ZONES:
        raise NotUnderstood
    return dict(asked)


async def _asked(request: Request, shape: type[Any], most: int = 20_000) -> dict[str, Any]:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > most:
            raise NotUnderstood
    return _checked(shape, body)


def _visit(asked: Mapping[str, Any]) -> Visit:
    visit = find_visit(asked["visit"])
    if asked.get("known", visit.id) != visit.id:
        raise Forgotten
    return visit


@route("join")
async def join(request: Request) -> dict[str, str]:
    return {"known": find_visit((await _asked(request, shapes.FromVisit))["visit"]).id}


@route("restore")
async def restore(request: Request) -> dict[str, Any]:
    """Take back the results of one panel from the browser."""
    asked = await _asked(request, shapes.Restore, 10 * MB)
    await run_in_threadpool(actions.restore, find_visit(asked["visit"]), asked)
    return {}


@route("sync")
async def sync(request: Request) -> dict[str, Any]:
    """News for each panel. While something runs, the answer waits until there is some."""
    asked, deadline = await _asked(request, shapes.Sync), time.monotonic() + 2
    visit = _visit(asked)

    def gather_news() -> dict[str, Any]:
        return {name: news for name, have in asked["have"].items() if (news := visit.panel(name).news(have))}

    while True:
        found = await run_in_threadpool(gather_news)
        if found or not asked.get("wait") or time.monotonic() >= deadline:
            return found
        await asyncio.sleep(0.05)


@route("goodbye")
async def goodbye(request: Request) -> dict[str, Any]:
    say_goodbye((await _asked(request, shapes.FromVisit))["visit"])
    return {}


@route("act")
async def act(request: Request) -> dict[str, Any]:
    asked = await _asked(request, shapes.Act)
    return await run_in_threadpool(actions.act, _visit(asked), asked)


@route("download")
async def download(request: Request) -> Response:
    asked = await _asked(request, shapes.OfDownload)
    data = await run_in_threadpool(actions.download, _visit(asked), asked)
    return Response(data, media_type="application/octet-stream", headers=PRIVATE)


def _described(entries: Mapping[str, Entry]) -> list[dict[str, Any]]:
    return [
        {
            "id": key,
            "name": entry.name,
            "problem": entry.detail,
            "beside": is_caption(entry.name) and not entry.digest,
        }
        for key, entry in entries.items()
    ]


@route("zone")
async def zone(request: Request) -> dict[str, Any]:
    """List a drop zone's files, after removing one or all of them if asked."""
    asked, limits = await _asked(request, shapes.Listing), host().limits
    visit = _visit(asked)
    if "remove" in asked:
        visit.remove(asked["zone"], asked["remove"])
    elif asked.get("had_file") and not visit.entries(asked["zone"]):
        visit.lost.add(asked["zone"])
    most = {"image": limits.image_mb * MB, "zip": limits.zip_mb * MB, "file": limits.table_mb * MB}
    return {"files": _described(dict(visit.zones.get(asked["zone"], {}))), "most": most}


@route("upload")
async def upload(request: Request) -> list[dict[str, Any]]:
    query, limits = _checked(shapes.OfUpload, dict(request.query_params)), host().limits
    visit, place, name = find_visit(query["visit"]), query["zone"], query["name"]
    holds_images = ZONES[place].holds_images
    is_zip = holds_images and query.get("zip")
    most = limits.zip_mb if is_zip else limits.image_mb if holds_images else limits.table_mb
    path, added = visit.new_path(name), dict[str, Entry]()
    try:
        if await _receive(request, path, query.get("size", 0), most * MB, visit):
            add = visit.add_images if holds_images else visit.set_file
            added = await run_in_threadpool(add, place, path, name)
        elif is_zip or not holds_images:
            raise DepictedError(f"{clean_name(name)} is over the limit of {most:,} MB; use a smaller file.")
        else:
            detail = f"it is over the limit of {most} MB"
            added = visit.add(place, [Entry(clean_name(name), path, excluded="too_large", detail=detail)])
    finally:
        if all(entry.excluded for entry in added.values()):
            visit.delete(path)
    return _described(added)


async def _receive(request: Request, path: Path, size: int, most: int, visit: Visit) -> bool:
    """Save the body, unless it is, or says that it is, too big."""
    if max(size, int(request.headers.get("content-length", 0))) > most:
        return False
    visit.reserve(path, size)
    with path.open("wb") as file:
        async for chunk in request.stream():
            visit.seen = time.monotonic()
            file.write(chunk)
            if file.tell() > most:
                return False
            visit.reserve(path, file.tell())
    return True


@route("thumbnail", "GET")
async def thumbnail(request: Request) -> Response:
    query = _checked(shapes.Thumbnail, dict(request.query_params))
    if not (entry := find_visit(query["visit"]).zones.get(query["zone"], {}).get(query["id"])):
        raise NotUnderstood
    if not (data := await run_in_threadpool(thumbnail_of, entry, host().limits, 120)):
        raise DepictedError("The picture is damaged; remove it.")
    return Response(data, media_type="image/jpeg", headers=PRIVATE)


class Scripts(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        # A browser must ask again, or after an update it would run old scripts against new routes.
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "no-cache"
        return response


def data_module(name: str, data: Callable[[], object]) -> Route:
    """A script that exports this data."""

    def respond(_: Request) -> Response:
        text = f"export default {json.dumps(data())}"
        return Response(text, media_type="text/javascript", headers={"Cache-Control": "no-cache"})

    return Route(f"/depicted/{name}.js", respond, middleware=COMPRESSED)


def routes(*modules: Route) -> list[BaseRoute]:
    scripts = Scripts(directory=STATIC, packages=[("plotly", "package_data")])
    scripts.all_directories.append(ASSETS)
    handlers = [join, restore, sync, goodbye, act, download, zone, upload, thumbnail]
    return [*handlers, *modules, Mount("/depicted", scripts, middleware=COMPRESSED)]
