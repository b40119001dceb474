"""What a visitor can do to a result with no model: change it, link to it and download it."""

from collections.abc import Mapping
from typing import Any

from engine.core.feature import Edit
from engine.core.result import AnyResult, Outcome
from engine.errors import DepictedError
from engine.features import feature_of
from engine.formats import link
from engine.formats.folder import export
from engine.formats.store import with_stored_pictures
from engine.settings import EngineSettings
from tabs.hosting.host import host
from tabs.live.panels import Panel


def _shareable(panel: Panel) -> AnyResult:
    with panel.lock:
        panel.result = with_stored_pictures(Outcome(panel.finished(), panel.pictures), host().store)
        return panel.result


def act(panel: Panel, asked: Mapping[str, Any]) -> dict[str, str]:
    action, value = asked["action"], asked.get("value")
    if action == "stop":
        panel.stop()
        return {}
    if action == "link":
        base = EngineSettings.read().base_url(str(value)[:500])
        return {"link": link.encode(_shareable(panel), base, host().limits)}
    with panel.lock:
        result = panel.finished()
        if not (editor := feature_of(result).editor):
            raise DepictedError(
                "This result cannot be changed in that way; run it again with other settings."
            )
        panel.result = editor.apply(
            result, Edit(action, value, int(asked["index"]) if "index" in asked else None)
        )
        panel.report("")
    return {}


def download(panel: Panel, form: str) -> bytes:
    if form in panel.files:
        return panel.files[form]
    result = _shareable(panel) if form == "json" else panel.finished()
    # Excel reads a CSV as UTF-8 only if it starts with a byte-order mark.
    return export(Outcome(result, panel.pictures), form).encode("utf-8-sig" if form == "csv" else "utf-8")
