"""The "Check the labeller" tab."""

from pathlib import Path
from typing import Any

import gradio as gr

from engine.errors import DepictedError
from engine.inputs.tables import key, read_table
from engine.inputs.text import read_bytes
from tabs import widgets
from tabs.host import host
from tabs.visits import Visit
from tabs.widgets import Fields


def _table(one: Visit) -> Path:
    if not (path := one.file("check-table")):
        raise DepictedError("There is no table of known labels; add a CSV, TSV or xlsx file.")
    return path


def _columns(one: Visit, _: Fields) -> list[Any]:
    columns = [
        title
        for title in read_table(read_bytes(_table(one), host().limits), ("file", "gender")).header
        if title
    ][:200]
    truth = next((title for title in columns if key(title) in ("gender", "label", "truth")), None)
    one.panel("check").problem = ""
    return [
        gr.update(choices=columns, value=truth),
        gr.update(choices=columns, value=[]),
        gr.update(choices=[("None: label my images", ""), *columns], value=""),
    ]


def _check(one: Visit, form: Fields) -> None:
    options = {"table": _table(one), "truth": form["truth"], "by": form["by"] or ()}
    if not form["truth"]:
        raise DepictedError("No column of known labels is chosen; pick one.")
    if form["predicted"]:
        options["predicted"] = form["predicted"]
    else:
        options |= {name: form[name] for name in ("encoder", "other_encoder", "linear_probe")}
        options |= {name: form[name].strip() or None for name in ("template", "top_k")} | {
            "images": one.entries("check-images")
        }
    one.start("check", "check", options)


def build() -> None:
    gr.Markdown(
        "How often is the labeller right, and for whom? Bring a table of labels that you already have, with its images or a column of predictions."
    )
    with gr.Row():
        table = widgets.drop("check-table", "Table of known labels (CSV, TSV or xlsx)")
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
            form["encoder"] = widgets.choice("Encoder", host().encoders)
            form["other_encoder"] = widgets.choice(
                "Second encoder, side by side", host().encoders, optional=True
            )
            form["template"] = widgets.automatic("Prompt template", "a photo of a {}")
            form["top_k"] = widgets.automatic("Prompts that vote", "1")
        form["linear_probe"] = gr.Checkbox(label="Add a logistic regression, tested on held-out images")
    widgets.on([table.submit], "check", {}, _columns, [form["truth"], form["by"], form["predicted"]])
    widgets.on([gr.Button("Check", variant="primary", elem_id="check-run").click], "check", form, _check)
    widgets.panel("check")
