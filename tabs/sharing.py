"""Opening a result from a link or a file, in the tab where it belongs."""

from collections.abc import Sequence
from typing import Any

import gradio as gr

from engine.core.result import AnyResult, Outcome
from engine.errors import DepictedError
from engine.features import feature_of
from engine.formats import link
from engine.formats.json import from_json
from engine.formats.store import stored_pictures
from engine.inputs.text import read_bytes
from tabs import widgets
from tabs.hosting.host import host
from tabs.live.history import HistoryEntry
from tabs.live.visits import Visit
from tabs.tab import Tab
from tabs.widgets import Fields

FOOTER = """Depicted reads appearance, never anyone's gender."""


def _with_pictures(result: AnyResult) -> HistoryEntry:
    return HistoryEntry(Outcome(result, stored_pictures(result, host().store)))


def build(page: gr.Blocks, bar: gr.Tabs, tabs: Sequence[Tab]) -> None:
    """Add the opening of links and saved files to the page.

    A link that cannot be opened is reported in the first tab.
    """
    first = tabs[0].id
    tab_of = {command: tab.id for tab in tabs for command in tab.opens}

    def show(visit: Visit, kept: HistoryEntry) -> gr.Tabs:
        if not (tab := tab_of.get(feature_of(kept.result).repeat(kept.result).command)):
            raise DepictedError(
                "This kind of result is not shown on the page; make its report with “depicted export” on your own computer."
            )
        visit.panel(tab).show(kept)
        return gr.Tabs(selected=tab)

    def from_link(visit: Visit, form: Fields) -> Any:
        if not link.is_link(form["fragment"][:20]):
            return gr.skip()
        # The visitor's own link opens the result itself, with its uploads and their names.
        own = visit.links.get(form["fragment"].removeprefix("#"))
        if own and any(panel.holds(own) for panel in list(visit.panels.values())):
            return show(visit, own)
        return show(visit, _with_pictures(link.decode(form["fragment"], host().limits)))

    def from_file(visit: Visit, _: Fields) -> dict[Any, Any]:
        if not (path := visit.file("result")):
            return {}
        return {bar: show(visit, _with_pictures(from_json(read_bytes(path, host().limits))))}

    with gr.Accordion("Open a saved result", open=False):
        file = widgets.drop("result", "A JSON file that Depicted saved", one_file=True)
        problem = widgets.message("result-problem")
    gr.Markdown(FOOTER, elem_classes="dp-help")
    widgets.on([file.submit], first, {}, from_file, [bar], beside=problem, scrolls=False)
    widgets.on(
        [page.load],
        first,
        {"fragment": gr.Textbox(visible=False)},
        from_link,
        [bar],
        values=f"[(await {widgets.module('connection')}).linkToOpen()]",
        scrolls=False,
    )
