"""The "Check the labeller" tab."""

from pathlib import Path
from typing import Any

import gradio as gr

from engine.core.request import Options
from engine.errors import DepictedError
from engine.features.check.audits import built_in
from engine.features.check.request import Check
from engine.inputs.tables import key, read_table
from engine.inputs.text import read_bytes
from tabs import forms, saved, widgets
from tabs.hosting.host import host
from tabs.live.visits import Visit
from tabs.tab import Tab
from tabs.widgets import Fields, lines

OWN = "question"
NO_PREDICTIONS = ("None: label my images", "")


def _table(visit: Visit) -> Path:
    if not (path := visit.file("check-table")):
        raise DepictedError("There is no table of known labels; add one, such as a CSV or xlsx file.")
    return path


def _columns(visit: Visit, dropdowns: Fields) -> dict[Any, Any]:
    """The table's columns, with those of the result on show chosen if it has them."""
    header = read_table(read_bytes(_table(visit), host().limits), ("file", "gender")).header
    columns = [title for title in header if title][:200]
    before = forms.typed(visit, "check")
    guess = next((title for title in columns if key(title) in ("gender", "label", "truth")), None)
    truth = before["truth"] if before.get("truth") in columns else guess
    groups = [by for by in before.get("by") or () if by in columns]
    predicted = before["predicted"] if before.get("predicted") in columns else ""
    return {
        dropdowns["truth"]: gr.update(choices=columns, value=truth),
        dropdowns["by"]: gr.update(choices=columns, value=groups),
        dropdowns["predicted"]: gr.update(choices=[NO_PREDICTIONS, *columns], value=predicted),
    }


def _reading(form: Fields) -> Fields:
    if form["attribute"] != OWN:
        return {"attribute": form["attribute"]}
    if not form["question"].strip():
        raise DepictedError("The question is empty; type a thing to look for, such as glasses.")
    return {"axis" if "=" in form["question"] else "has": form["question"]}


def _form_of(options: Options) -> Fields:
    question = options.get("has") or options.get("axis")
    return {"attribute": OWN if question else options.get("attribute", ""), "question": question}


def _check(visit: Visit, form: Fields) -> None:
    options = {"table": _table(visit), "truth": form["truth"], "by": form["by"] or ()}
    options |= {"codes": lines(form["codes"]) or None, "encoding": form["encoding"].strip() or None}
    if not form["truth"]:
        raise DepictedError("No column of known labels is chosen; pick one.")
    if form["predicted"] and form["attribute"]:
        raise DepictedError(
            "Both a column of predictions and a labeller are chosen, and a check tests one; set one of them back."
        )
    if form["predicted"]:
        options["predicted"] = form["predicted"]
    elif form["attribute"]:
        options |= _reading(form) | {"encoder": form["encoder"], "images": visit.entries("check-images")}
    else:
        options |= {name: form[name] for name in ("encoder", "other_encoder", "linear_probe")}
        options |= widgets.filled(form, "template", "top_k") | {"images": visit.entries("check-images")}
    visit.start("check", "check", options, form)


def build() -> None:
    gr.Markdown(
        "How often is the labeller right, and for whom? Bring a table of labels that you already have, with its images or a column of predictions."
    )
    with gr.Row():
        table = widgets.drop(
            "check-table", "Table of known labels (CSV, TSV, xlsx, JSON Lines or Parquet)", one_file=True
        )
        widgets.drop("check-images", "The images that it names")
    problem = widgets.message()
    with gr.Row():
        form: Fields = {
            "truth": gr.Dropdown([], label="Column of known labels", allow_custom_value=True),
            "by": gr.Dropdown([], label="Group by", multiselect=True, allow_custom_value=True),
            "predicted": gr.Dropdown(
                [NO_PREDICTIONS], value="", label="Column of predictions", allow_custom_value=True
            ),
        }
    with gr.Row():
        readings = [(f"The audits' own: {name.replace('_', ' ')}", name) for name in built_in()]
        form["attribute"] = gr.Dropdown(
            [("Prompts made from my labels", ""), *readings, ("The audits' own: my question", OWN)],
            value="",
            label="Labeller to check",
            filterable=False,
        )
        form["question"] = gr.Textbox(
            label="Question", placeholder="glasses, or place=an office,a ward", max_lines=1, visible=False
        )
    widgets.show_when(form["attribute"], {OWN: form["question"]})
    form["codes"] = gr.Textbox(
        label=Check.options()["codes"].label,
        info="Only if the table holds codes: 0=male, 1=female. For one column, race:3=White.",
        max_lines=4,
    )
    with gr.Accordion("Settings", open=False):
        with gr.Row():
            form["encoder"] = widgets.control(Check, "encoder")
            form["other_encoder"] = widgets.control(Check, "other_encoder")
            form["template"] = widgets.control(Check, "template", "a photo of a {}")
            form["top_k"] = widgets.control(Check, "top_k", "1")
            form["encoding"] = widgets.control(Check, "encoding", "a guess")
        form["linear_probe"] = widgets.control(Check, "linear_probe")
    widgets.on(
        [table.submit, table.select],
        "check",
        {},
        lambda visit, _: _columns(visit, form),
        [form["truth"], form["by"], form["predicted"]],
        beside=problem,
        scrolls=False,
    )
    widgets.on([widgets.run_button("check", "Check").click], "check", form, _check)
    place = widgets.panel("check", lambda: saved.example(saved.FAIRFACE))
    widgets.encoders_follow(place, form["linear_probe"], bool, form["encoder"], form["other_encoder"])
    forms.follow(place, "check", form, _form_of)


TAB = Tab("check", "Check the labeller", build, opens=("check",))
