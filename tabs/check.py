"""The "Check the labeller" tab."""

from pathlib import Path
from typing import Any

import gradio as gr

from engine.errors import DepictedError
from engine.features.check.request import Check
from engine.inputs.tables import key, read_table
from engine.inputs.text import read_bytes
from tabs import widgets
from tabs.hosting.host import host
from tabs.live.visits import Visit
from tabs.tab import Tab
from tabs.widgets import Fields


def _table(visit: Visit) -> Path:
    if not (path := visit.file("check-table")):
        raise DepictedError("There is no table of known labels; add a CSV, TSV or xlsx file.")
    return path


def _columns(visit: Visit, _: Fields) -> list[Any]:
    columns = [
        title
        for title in read_table(read_bytes(_table(visit), host().limits), ("file", "gender")).header
        if title
    ][:200]
    truth = next((title for title in columns if key(title) in ("gender", "label", "truth")), None)
    visit.panel("check").report("")
    return [
        gr.update(choices=columns, value=truth),
        gr.update(choices=columns, value=[]),
        gr.update(choices=[("None: label my images", ""), *columns], value=""),
    ]


def _check(visit: Visit, form: Fields) -> None:
    options = {"table": _table(visit), "truth": form["truth"], "by": form["by"] or ()}
    if not form["truth"]:
        raise DepictedError("No column of known labels is chosen; pick one.")
    if form["predicted"]:
        options["predicted"] = form["predicted"]
    else:
        options |= {name: form[name] for name in ("encoder", "other_encoder", "linear_probe")}
        options |= {name: form[name].strip() or None for name in ("template", "top_k")} | {
            "images": visit.entries("check-images")
        }
    visit.start("check", "check", options)


def build() -> None:
    gr.Markdown(
        "How often is the labeller right, and for whom? Bring a table of labels that you already have, with its images or a column of predictions."
    )
    with gr.Row():
        table = widgets.drop("check-table", "Table of known labels (CSV, TSV or xlsx)", one_file=True)
        widgets.drop("check-images", "The images that it names")
    with gr.Row():
        form = {
            "truth": gr.Dropdown([], label="Column of known labels", allow_custom_value=True),
            "by": gr.Dropdown([], label="Group by", multiselect=True, allow_custom_value=True),
            "predicted": gr.Dropdown(
                [("None: label my images", "")],
                value="",
                label="Column of predictions",
                allow_custom_value=True,
            ),
        }
    with gr.Accordion("Settings", open=False):
        with gr.Row():
            form["encoder"] = widgets.control(Check, "encoder")
            form["other_encoder"] = widgets.control(Check, "other_encoder")
            form["template"] = widgets.control(Check, "template", "a photo of a {}")
            form["top_k"] = widgets.control(Check, "top_k", "1")
        form["linear_probe"] = widgets.control(Check, "linear_probe")
    widgets.on([table.submit], "check", {}, _columns, [form["truth"], form["by"], form["predicted"]])
    widgets.on([gr.Button("Check", variant="primary", elem_id="check-run").click], "check", form, _check)
    widgets.panel("check")


TAB = Tab("check", "Check the labeller", build, opens=("check",))
