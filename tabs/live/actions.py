"""What a visitor can do to a finished result. Each action names the result that it means."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from engine.core.feature import Edit, Editor
from engine.core.result import AnyResult, Outcome
from engine.errors import DepictedError
from engine.features import feature_of
from engine.formats import link
from engine.formats.folder import export
from engine.formats.html import document, in_brief
from engine.formats.store import with_stored_pictures
from engine.references import Reference
from engine.settings import EngineSettings
from tabs.hosting.host import host
from tabs.live import history
from tabs.live.history import HistoryEntry
from tabs.live.layout import PANELS
from tabs.live.messages import note_in_page_words
from tabs.live.panels import ResultPanel
from tabs.live.visits import Visit

INTERRUPTED = "Your run was lost, as the server restarted or had not heard from this page; run it again."


def _with_result(kept: HistoryEntry, result: AnyResult) -> HistoryEntry:
    return kept if result is kept.result else replace(kept, outcome=Outcome(result, kept.outcome.pictures))


def _revise(panel: ResultPanel, kept: HistoryEntry) -> None:
    panel.history.put(replace(kept, revision=kept.revision + 1))


def _shareable(panel: ResultPanel, key: str | None) -> HistoryEntry:
    with panel.lock:
        kept = panel.finished(key)
        kept = _with_result(kept, with_stored_pictures(kept.outcome, host().store))
        panel.history.put(kept)
        return kept


def _link(visit: Visit, kept: HistoryEntry, served_on: str) -> str:
    address = link.encode(kept.result, EngineSettings.read().base_url(served_on[:500]), host().limits)
    recent = list(visit.links.items())[-history.MAX_KEPT :]
    visit.links = dict([*recent, (address.partition("#")[2], kept)])
    return address


def _open(visit: Visit, name: str, key: str | None) -> None:
    kept = visit.panel(name).finished(key)
    if source := PANELS[name].source:
        family = [one for one in visit.panel(source).history.entries.values() if one.family == kept.source]
        if family and kept.source != visit.panel(source).shown_family():
            visit.panel(source).show(family[-1])
    visit.panel(name).show(kept)


def _editor(result: AnyResult) -> Editor:
    if not (editor := feature_of(result).editor):
        raise DepictedError("This result cannot be changed in that way; run it again with other settings.")
    return editor


def _ask(visit: Visit, name: str, key: str | None, question: str) -> None:
    """The models may be busy, so the panel is not held while they are waited for."""
    kept = visit.panel(name).finished(key)
    repeat = feature_of(kept.result).repeat(kept.result)
    runner = visit.order(repeat.command, {}).runner(lambda: visit.leaving)
    change(visit, name, kept.id, _editor(kept.result).ask(kept.outcome, question, runner))


def change(visit: Visit, name: str, key: str | None, edit: Callable[[AnyResult], AnyResult]) -> None:
    panel = visit.panel(name)
    with panel.lock:
        before = panel.finished(key)
        after = _with_result(before, edit(before.result))
        _revise(panel, after)
        panel.report("")
        repeat = feature_of(before.result).repeat
        if repeat(after.result).options != repeat(before.result).options:
            panel.fill_form()
    visit.learn_corrections(after.result, before.result)
    for other in (visit.panel(other) for other, place in PANELS.items() if place.source == name):
        with other.lock:
            for made in [kept for kept in other.history.entries.values() if kept.source == after.family]:
                _revise(other, _with_result(made, visit.corrected(made.result)))


def apply_reference(visit: Visit, name: str, reference: Reference, typed: Mapping[str, Any]) -> bool:
    """Hold the result on show against it, with no new run, and say whether that changed anything.

    `typed` is how the form gives this reference.
    """
    panel = visit.panel(name)
    before = panel.finished()
    after = _editor(before.result).apply(before.result, Edit("reference", reference))
    if after is before.result:
        return False
    with panel.lock:
        panel.agreed |= typed
        if (kept := panel.finished(before.id)).form:
            panel.history.put(replace(kept, form={**kept.form, **typed}))
    change(visit, name, before.id, lambda _: after)
    return True


def act(visit: Visit, asked: Mapping[str, Any]) -> dict[str, Any]:
    name, key, action, value = asked["panel"], asked.get("id"), asked["action"], asked.get("value")
    panel = visit.panel(name)
    if action == "link":
        return {"link": _link(visit, _shareable(panel, key), str(value))}
    if action == "copy":
        return {"copy": history.packed(_shareable(panel, key))}
    if action == "brief":
        return in_brief(document(panel.finished(key).result, note_in_page_words))
    if action == "stop":
        panel.stop()
    elif action == "open":
        _open(visit, name, key)
    elif action == "name":
        with panel.lock:
            _revise(panel, replace(panel.finished(key), name=str(value).strip()[: history.LONGEST_NAME]))
    elif action == "ask":
        _ask(visit, name, key, str(value))
    else:
        edits = [Edit(action, one["value"], one["index"]) for one in asked.get("several", ())]
        edits = edits or [Edit(action, value, asked.get("index"))]
        change(visit, name, key, lambda result: functools.reduce(_editor(result).apply, edits, result))
    return {}


def download(visit: Visit, asked: Mapping[str, Any]) -> bytes:
    panel, form = visit.panel(asked["panel"]), asked["form"]
    kept = _shareable(panel, asked.get("id")) if form == "json" else panel.finished(asked.get("id"))
    if form in kept.files:
        return kept.files[form]
    # Excel reads a CSV as UTF-8 only if it starts with a byte-order mark.
    exported = export(kept.outcome, form, figure=asked.get("figure"))
    if isinstance(exported, bytes):
        return exported
    return exported.encode("utf-8-sig" if form in ("csv", "prompts") else "utf-8")


def restore(visit: Visit, asked: Mapping[str, Any]) -> None:
    if asked["panel"] not in PANELS:
        return
    panel = visit.panel(asked["panel"])
    for copy in asked["copies"][-history.MAX_KEPT - 1 :]:
        try:
            kept = history.unpacked(copy)
        except DepictedError as error:
            panel.report(str(error))
            continue
        panel.restore(kept, was_shown=kept.id == asked.get("shown"))
        visit.learn_corrections(kept.result)
    if asked.get("running"):
        panel.report(INTERRUPTED)
