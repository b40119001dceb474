"""Opening a result from a link or a file, in the tab where it belongs."""

from typing import Any

import gradio as gr

from engine.errors import DepictedError
from engine.inputs.text import read_bytes
from engine.results import link
from engine.results.result import Result, from_json
from engine.results.store import unpack_pictures
from tabs import widgets
from tabs.host import host
from tabs.visits import Visit
from tabs.widgets import Fields

TAB_OF = {
    "comparison": "compare",
    "probe": "probe",
    "check": "check",
    "suite": "studies",
    "versus": "studies",
}
FOOTER = """Depicted measures how an encoder reads presentation, never what anyone's gender is. \
Your uploads are deleted after your visit, and are never put in a link."""


def _show(one: Visit, result: Result) -> Any:
    tab = TAB_OF.get(result.kind) or ("audit" if result.settings.generation else "spectrum")
    key = result.settings.pictures
    one.panel(tab).show(result, unpack_pictures(host().store.get(key)) if key else {})
    return gr.Tabs(selected=tab)


def _from_link(one: Visit, form: Fields) -> Any:
    return (
        _show(one, link.decode(form["fragment"], host().limits))
        if link.is_link(form["fragment"][:20])
        else gr.skip()
    )


def _from_file(one: Visit, _: Fields) -> Any:
    try:
        path = one.file("result")
        return _show(one, from_json(read_bytes(path, host().limits))) if path else gr.skip()
    except DepictedError as error:
        one.panel("audit").problem = str(error)
        return gr.Tabs(selected="audit")


def build(page: gr.Blocks, tabs: gr.Tabs) -> None:
    with gr.Accordion("Open a saved result", open=False):
        file = widgets.drop("result", "A JSON file that Depicted saved")
    gr.Markdown(FOOTER, elem_classes="dp-help")
    widgets.on([file.submit], "audit", {}, _from_file, [tabs])
    widgets.on(
        [page.load],
        "audit",
        {"fragment": gr.Textbox(visible=False)},
        _from_link,
        [tabs],
        values="[location.hash]",
    )
