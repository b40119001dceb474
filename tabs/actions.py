"""What a visitor can do to a result with no model: correct it, link to it and download it."""

from collections.abc import Mapping
from typing import Any

from engine import api
from engine.config import base_url
from engine.errors import DepictedError
from engine.results import link, review
from engine.results.result import Result
from engine.results.store import keep_pictures
from tabs.host import host
from tabs.panels import Panel


def _is_generated(result: Result, key: str) -> bool:
    first, _, second = key.removeprefix("b").partition(".")
    item = result.items[int(first)]
    return (
        result.kind == "slider"
        or getattr(item.pictures[int(second)] if second else item, "seed", None) is not None
    )


def _shareable(panel: Panel) -> Result:
    """The result, with its generated pictures put in the store. Uploads never go there."""
    with panel.lock:
        result = panel.finished()
        if not result.settings.pictures and not result.settings.from_link:
            generated = {key: data for key, data in panel.pictures.items() if _is_generated(result, key)}
            result = panel.result = result.changed(pictures=keep_pictures(host().store, generated))
        return result


def act(panel: Panel, asked: Mapping[str, Any]) -> dict[str, str]:
    action, value = asked.get("action"), asked.get("value")
    if action == "stop":
        panel.stop()
        return {}
    if action == "link":
        return {"link": link.encode(_shareable(panel), base_url(str(value)[:500]), host().limits)}
    with panel.lock:
        result = panel.finished()
        if result.kind != "spectrum":
            raise DepictedError("Only a spectrum can be changed in this way.")
        if action == "review":
            panel.result = review.with_review(result, int(asked["index"]), value)
        elif action == "keep":
            panel.result = review.with_gate(result, bool(value))
        elif action == "occupation":
            panel.result = review.with_occupation(result, str(value)[:200])
        panel.problem = ""
    return {}


def download(panel: Panel, form: str) -> bytes:
    if form in panel.files:
        return panel.files[form]
    result = _shareable(panel) if form == "json" else panel.finished()
    # Excel reads a CSV as UTF-8 only if it starts with a byte-order mark.
    return api.export(api.Outcome(result, panel.pictures), form).encode(
        "utf-8-sig" if form == "csv" else "utf-8"
    )
