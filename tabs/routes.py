"""The page's own traffic. None of it runs a model, so none of it waits behind one."""

import asyncio
import functools
import gzip
import json
import time
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from engine.config import MB
from engine.errors import DepictedError
from engine.inputs.labour import occupations
from engine.inputs.sets import Entry, clean_name
from engine.jobs.backend import thumbnail_of
from engine.report.render import ASSETS, plotly_js
from tabs import actions, saved
from tabs.host import host
from tabs.runs import sentence_for
from tabs.visits import Visit, say_goodbye, visit

STATIC = Path(__file__).with_name("static")
IMAGE_ZONES = ("x", "y", "a", "b", "men", "women", "spectrum", "pole-a", "pole-b", "check-images")
FILE_ZONES = ("sentences", "check-table", "result")
PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
Handler = Callable[[Request], Awaitable[Any]]


def route(name: str, method: str = "POST") -> Callable[[Handler], Route]:
    def wrap(handler: Handler) -> Route:
        async def respond(request: Request) -> Response:
            try:
                answer = await handler(request)
            except (ClientDisconnect, ValueError, KeyError, TypeError, AttributeError):
                return JSONResponse({"problem": "The request was not understood; reload the page."}, 400)
            except Exception as error:
                return JSONResponse({"problem": sentence_for(error)}, 422)
            return answer if isinstance(answer, Response) else JSONResponse(answer, headers=PRIVATE)

        return Route(f"/depicted/{name}", respond, methods=[method])

    return wrap


async def _asked(request: Request) -> dict[str, Any]:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > 20_000:
            raise ValueError("too long")
    return dict(json.loads(body))


@route("sync")
async def sync(request: Request) -> dict[str, Any]:
    """News for each panel. While something runs, the answer waits until there is some."""
    asked, deadline = await _asked(request), time.monotonic() + 2
    one = visit(asked["visit"])

    def gather_news() -> dict[str, Any]:
        return {name: news for name, have in asked["have"].items() if (news := one.panel(name).news(have))}

    while (
        not (found := await run_in_threadpool(gather_news))
        and asked.get("wait")
        and time.monotonic() < deadline
    ):
        await asyncio.sleep(0.05)
    return found


@route("goodbye")
async def goodbye(request: Request) -> dict[str, Any]:
    say_goodbye((await _asked(request))["visit"])
    return {}


@route("act")
async def act(request: Request) -> dict[str, str]:
    asked = await _asked(request)
    return await run_in_threadpool(lambda: actions.act(visit(asked["visit"]).panel(asked["panel"]), asked))


@route("download")
async def download(request: Request) -> Response:
    asked = await _asked(request)
    data = await run_in_threadpool(
        lambda: actions.download(visit(asked["visit"]).panel(asked["panel"]), asked["form"])
    )
    return Response(data, media_type="application/octet-stream", headers=PRIVATE)


def _described(entries: Mapping[str, Entry]) -> list[dict[str, Any]]:
    return [{"id": key, "name": entry.name, "problem": entry.detail} for key, entry in entries.items()]


@route("zone")
async def zone(request: Request) -> dict[str, Any]:
    """List a drop zone's files, after removing one or all of them if asked."""
    asked, limits = await _asked(request), host().limits
    one = visit(asked["visit"])
    if "remove" in asked:
        one.remove(asked["zone"], asked["remove"])
    most = {"image": limits.image_mb * MB, "zip": limits.zip_mb * MB, "file": limits.table_mb * MB}
    return {"files": _described(dict(one.zones.get(asked["zone"], {}))), "most": most}


@route("upload")
async def upload(request: Request) -> list[dict[str, Any]]:
    query, limits = request.query_params, host().limits
    one, place, name = visit(query["visit"]), query["zone"], query["name"]
    if place not in IMAGE_ZONES + FILE_ZONES:
        raise ValueError(place)
    is_zip = place in IMAGE_ZONES and query.get("zip") == "true"
    most = limits.zip_mb if is_zip else limits.image_mb if place in IMAGE_ZONES else limits.table_mb
    path, added = one.new_path(), dict[str, Entry]()
    try:
        if await _receive(request, path, most * MB, one):
            added = await run_in_threadpool(
                one.add_images if place in IMAGE_ZONES else one.set_file, place, path, name
            )
        elif is_zip or place in FILE_ZONES:
            raise DepictedError(f"{clean_name(name)} is over the limit of {most:,} MB; use a smaller file.")
        else:
            added = one.add(
                place,
                [
                    Entry(
                        clean_name(name),
                        path,
                        excluded="too_large",
                        detail=f"it is over the limit of {most} MB",
                    )
                ],
            )
    finally:
        if all(entry.excluded for entry in added.values()):
            path.unlink(missing_ok=True)
    return _described(added)


async def _receive(request: Request, path: Path, most: int, one: Visit) -> bool:
    """Save the body, unless it is, or says that it is, too big."""
    if max(int(request.query_params.get("size", 0)), int(request.headers.get("content-length", 0))) > most:
        return False
    with path.open("wb") as file:
        async for chunk in request.stream():
            one.seen = time.monotonic()
            file.write(chunk)
            if file.tell() > most:
                return False
    return True


@route("thumbnail", "GET")
async def thumbnail(request: Request) -> Response:
    query = request.query_params
    entry = visit(query["visit"]).zones[query["zone"]][query["id"]]
    return Response(
        await run_in_threadpool(thumbnail_of, entry, host().limits, 120),
        media_type="image/jpeg",
        headers=PRIVATE,
    )


@functools.cache
def _script(name: str) -> bytes:
    sources: dict[str, Callable[[], str]] = {
        "plotly": plotly_js,
        "lesson": lambda: "export default " + json.dumps(saved.lesson()),
        "occupations": lambda: (
            "export default " + json.dumps(sorted((job.name for job in occupations()), key=str.casefold))
        ),
        **{
            file.stem: functools.partial(file.read_text, "utf-8")
            for folder in (STATIC, ASSETS)
            for file in folder.glob("*.js")
        },
    }
    return gzip.compress(sources[name]().encode(), 5)


@route("{name}.js", "GET")
async def script(request: Request) -> Response:
    name = request.path_params["name"]
    headers = {
        "Content-Encoding": "gzip",
        "Cache-Control": "max-age=86400" if name == "plotly" else "no-cache",
    }
    return Response(await run_in_threadpool(_script, name), media_type="text/javascript", headers=headers)


ROUTES = [sync, goodbye, act, download, zone, upload, thumbnail, script]
