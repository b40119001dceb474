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
from tabs.live.visits import Visit
from tabs.tab import Tab
from tabs.widgets import Fields

FOOTER = """Depicted measures how an encoder reads presentation, never what anyone's gender is. \
Your uploads are deleted after your visit, and are never put in a link."""


def build(page: gr.Blocks, bar: gr.Tabs, tabs: Sequence[Tab]) -> None:
    """What cannot be opened is reported in the first tab."""
    first = tabs[0].id
    tab_of = {command: tab.id for tab in tabs for command in tab.opens}

    def show(visit: Visit, result: AnyResult) -> gr.Tabs:
        tab = tab_of[feature_of(result).repeat(result).command]
        visit.panel(tab).show(Outcome(result, stored_pictures(result, host().store)))
        return gr.Tabs(selected=tab)

    def from_link(visit: Visit, form: Fields) -> Any:
        if not link.is_link(form["fragment"][:20]):
            return gr.skip()
        return show(visit, link.decode(form["fragment"], host().limits))

    def from_file(visit: Visit, _: Fields) -> Any:
        if not (path := visit.file("result")):
            return gr.skip()
        try:
            return show(visit, from_json(read_bytes(path, host().limits)))
        except DepictedError as error:
            visit.panel(first).report(str(error))
            return gr.Tabs(selected=first)

    with gr.Accordion("Open a saved result", open=False):
        file = widgets.drop("result", "A JSON file that Depicted saved", one_file=True)
    gr.Markdown(FOOTER, elem_classes="dp-help")
    widgets.on([file.submit], first, {}, from_file, [bar])
    widgets.on(
        [page.load],
        first,
        {"fragment": gr.Textbox(visible=False)},
        from_link,
        [bar],
        values="[location.hash]",
    )
