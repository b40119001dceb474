"""The part of a form that says what else to read from pictures, and what to hold them against."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import gradio as gr

from engine.core.marks import marks_of
from engine.core.request import Options
from engine.errors import DepictedError
from engine.inputs.text import read_bytes
from engine.labelling.request import OwnReference, ReadingOptions
from engine.labelling.schema import SpectrumSettings
from engine.references import column_titles, share_reference
from tabs import widgets
from tabs.hosting.host import host
from tabs.live import actions
from tabs.live.visits import Visit
from tabs.widgets import Fields

SWITCHES = [
    name
    for name, mark in marks_of(SpectrumSettings).items()
    if mark.effect == "reading" and mark.as_given and ReadingOptions.model_fields[name].annotation is bool
]
"""The checkboxes of every tab that reads people."""
COLUMNS = ("women", "men", "total")
AUTOMATIC = ("Automatic", "")


def _reference_fields(panel: str) -> Fields:
    with gr.Row():
        fields = {
            "share": widgets.automatic(
                "Your own reference: a share of women", "such as 30%; or else the US figures"
            )
        }
        table = widgets.drop(f"{panel}-reference", "Or a table of occupations and shares", one_file=True)
    with gr.Row(visible=False) as about_the_table:
        for name in COLUMNS:
            label = OwnReference.options()[name].label
            fields[name] = gr.Dropdown([AUTOMATIC], value="", label=label, allow_custom_value=True)
        fields["encoding"] = widgets.control(OwnReference, "encoding", "a guess")
    apply, problem = gr.Button("Apply the reference to the result below", size="sm"), widgets.message()

    def apply_to_result(visit: Visit, form: Fields) -> None:
        apply_reference(visit, panel, form)

    def apply_if_there_is_one(visit: Visit, form: Fields) -> None:
        fresh = {"share": form["share"]}
        shown = visit.panel(panel).shown()
        if shown and not shown.is_example and not visit.panel(panel).run:
            apply_reference(visit, panel, fresh)
        else:
            # A table that needs its columns named says so at once.
            OwnReference.of(**_reference_options(visit, panel, fresh)).load_reference(host().limits)

    def offer_columns(visit: Visit, _: Fields) -> dict[Any, Any]:
        titles = []
        # The other handler of this event reports what is wrong with the table.
        with suppress(DepictedError):
            if path := visit.file(f"{panel}-reference"):
                titles = column_titles(read_bytes(path, host().limits))
        lists = {fields[name]: gr.update(choices=[AUTOMATIC, *titles], value="") for name in COLUMNS}
        return {about_the_table: gr.update(visible=bool(titles)), **lists}

    outputs = [about_the_table, *(fields[name] for name in COLUMNS)]
    widgets.on([table.submit, table.select], panel, {}, offer_columns, outputs, scrolls=False)
    widgets.on([table.submit], panel, fields, apply_if_there_is_one, beside=problem, scrolls=False)
    widgets.on([apply.click, fields["share"].submit], panel, fields, apply_to_result, beside=problem)
    return fields


def build(panel: str) -> Fields:
    """Add the boxes to the page, and give them by name."""
    questions = gr.Textbox(
        label="Also look for",
        info="One a line: a thing, such as glasses, or classes, such as place=an office,a ward.",
        max_lines=10,
    )
    with gr.Row():
        switches = {name: widgets.control(ReadingOptions, name) for name in SWITCHES}
    return {"questions": questions, **switches, **_reference_fields(panel)}


def _reference_options(visit: Visit, panel: str, form: Mapping[str, Any]) -> Fields:
    table, share = visit.file(f"{panel}-reference"), form["share"].strip()
    if table and share:
        raise DepictedError("There is both a reference share and a reference table; remove one of them.")
    if not table:
        return {"reference": share_reference(share).share if share else None}
    return {"reference": table, **{name: form.get(name) or None for name in (*COLUMNS, "encoding")}}


def apply_reference(visit: Visit, panel: str, form: Mapping[str, Any]) -> bool:
    """Give the result on show the form's reference, or else the US figures. Say whether that changed it."""
    reference = OwnReference.of(**_reference_options(visit, panel, form)).load_reference(host().limits)
    return actions.apply_reference(visit, panel, reference)


def options(visit: Visit, panel: str, form: Mapping[str, Any]) -> Fields:
    """Turn the boxes' values into a request's options."""
    asked = widgets.lines(form["questions"])
    return {
        "has": [line for line in asked if "=" not in line] or None,
        "axis": [line for line in asked if "=" in line] or None,
        **{name: form.get(name) or None for name in SWITCHES},
        **_reference_options(visit, panel, form),
    }


def values(given: Options) -> Fields:
    """Turn a result's options back into the boxes' values."""
    share = given.get("reference")
    return {
        "questions": [*given.get("has", ()), *given.get("axis", ())],
        "share": f"{100 * share:g}%" if isinstance(share, float) else None,
    }
