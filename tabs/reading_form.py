"""The part of a form that says what else to read from pictures, and what to hold them against."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import gradio as gr

from engine.core.marks import marks_of
from engine.core.phrases import in_a_list
from engine.core.request import Options
from engine.errors import DepictedError
from engine.features import feature_of
from engine.inputs.text import read_bytes
from engine.labelling.request import OwnReference, ReadingOptions
from engine.labelling.schema import SpectrumSettings
from engine.references import (
    COLUMN_OPTIONS,
    US_EVERYWHERE,
    Reference,
    UnclearTable,
    column_choices,
    given_reference,
    share_reference,
)
from tabs import widgets
from tabs.hosting.host import host
from tabs.live import actions
from tabs.live.history import HistoryEntry
from tabs.live.layout import NextStep
from tabs.live.visits import Visit
from tabs.widgets import Fields

SWITCHES = [
    name
    for name, mark in marks_of(SpectrumSettings).items()
    if mark.effect == "reading" and mark.as_given and ReadingOptions.model_fields[name].annotation is bool
]
"""The checkboxes of every tab that reads people."""
COLUMNS, SEXES = COLUMN_OPTIONS, ("women", "men", "total")
AUTOMATIC = ("Automatic", "")


def _list(name: str) -> gr.Dropdown:
    return gr.Dropdown(
        [AUTOMATIC], value="", label=OwnReference.options()[name].label, allow_custom_value=True
    )


def _choices(visit: Visit, panel: str, form: Fields) -> dict[str, list[str]]:
    # What is wrong with the table is reported when it is added, and when it is used.
    with suppress(DepictedError):
        if path := visit.file(f"{panel}-reference"):
            data = read_bytes(path, host().limits, form.get("encoding") or None)
            return column_choices(data, form.get("sex_column") or None)
    return {}


def _reference_fields(panel: str) -> Fields:
    with gr.Row():
        fields = {
            "share": widgets.automatic(
                "Your own reference: a share of women", "such as 30%; or else the US figures"
            )
        }
        table = widgets.drop(f"{panel}-reference", "Or a table of occupations and shares", one_file=True)
    with gr.Column(visible=False) as about_the_table:
        gr.HTML(
            "If each sex has rows of its own, choose the columns of sex and of figures. The next three lists then hold the values of the column of sex.",
            elem_classes="dp-help",
        )
        with gr.Row():
            fields |= {name: _list(name) for name in COLUMNS if name not in SEXES}
        with gr.Row():
            fields |= {name: _list(name) for name in SEXES}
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
            _loaded(_reference_options(visit, panel, fresh))

    def offer_columns(visit: Visit, form: Fields) -> dict[Any, Any]:
        """Fill the lists. A choice stays only while it is on offer."""
        lists = _choices(visit, panel, form)
        updates = {about_the_table: gr.update(visible=bool(visit.entries(f"{panel}-reference")))}
        for name in COLUMNS:
            offered = lists.get(name, [])
            updates[fields[name]] = gr.update(choices=[AUTOMATIC, *offered])
            if form.get(name) not in ("", *offered):
                updates[fields[name]]["value"] = ""
        return updates

    def offer_after_reload(visit: Visit, _: Fields) -> dict[Any, Any]:
        shown = visit.panel(panel).shown()
        chosen = dict.fromkeys(COLUMNS, "") | (shown.result.settings.file_options if shown else {})
        updates = offer_columns(visit, chosen)
        for name in COLUMNS:
            updates[fields[name]].setdefault("value", chosen[name])
        return updates

    outputs = [about_the_table, *(fields[name] for name in COLUMNS)]
    # A new table starts with nothing chosen, since the last one's columns say nothing of it.
    widgets.on([table.submit], panel, {"encoding": fields["encoding"]}, offer_columns, outputs, scrolls=False)
    widgets.on([table.select], panel, {}, offer_after_reload, outputs, scrolls=False)
    changes = [fields["sex_column"].input, fields["encoding"].submit, fields["encoding"].blur]
    widgets.on(changes, panel, fields, offer_columns, outputs, scrolls=False, in_order=True)
    widgets.on([table.submit], panel, fields, apply_if_there_is_one, beside=problem, scrolls=False)
    widgets.on([apply.click, fields["share"].submit], panel, fields, apply_to_result, beside=problem)
    return fields


def build(panel: str) -> Fields:
    """Add the boxes to the page, and give them by name."""
    questions = gr.Textbox(
        label="Also look for",
        info="One a line: a thing, such as glasses, or classes, such as place=an office,a ward. You then teach it with 20 answers.",
        max_lines=10,
    )
    with gr.Row():
        switches = {name: widgets.control(ReadingOptions, name) for name in SWITCHES}
    return {"questions": questions, **switches, **_reference_fields(panel)}


def _reference_options(visit: Visit, panel: str, form: Mapping[str, Any]) -> Fields:
    table, share = visit.file(f"{panel}-reference"), form["share"].strip()
    if table and share:
        raise DepictedError("There is both a reference share and a reference table; remove one of them.")
    if share.upper() == US_EVERYWHERE:
        return {"reference": US_EVERYWHERE}
    if not table:
        return {"reference": share_reference(share).share if share else None}
    return {"reference": table, **{name: form.get(name) or None for name in (*COLUMNS, "encoding")}}


def _loaded(options: Fields) -> Reference:
    """Read the reference. Where the command line would be told its flags, a visitor is sent to the lists."""
    try:
        return OwnReference.of(**options).load_reference(host().limits)
    except UnclearTable as unclear:
        labels = {name: option.label for name, option in OwnReference.options().items()}
        picks = [f"“{value}” as “{labels[name]}”" for name, value in unclear.suggested.given.items()]
        advice = (
            f"if they are, choose {in_a_list(picks)}" if picks else "choose its columns in the lists under it"
        )
        raise DepictedError(f"{unclear.cause}; {advice}.") from unclear


def apply_reference(visit: Visit, panel: str, form: Mapping[str, Any]) -> bool:
    """Give the result on show the form's reference, or else the US figures. Say whether that changed it."""
    return actions.apply_reference(visit, panel, _loaded(_reference_options(visit, panel, form)))


def offers(panel: str, kept: HistoryEntry) -> Iterator[NextStep]:
    """Offer the US figures to a result whose prompts or folders are of another country or era."""

    def take(visit: Visit) -> None:
        actions.apply_reference(visit, panel, given_reference(US_EVERYWHERE))

    result = kept.result
    is_withheld = any(note.code == "elsewhere" for note in result.notes)
    if is_withheld and not feature_of(result).repeat(result).options.get("reference"):
        yield NextStep("Compare with the US figures", take)


def options(visit: Visit, panel: str, form: Mapping[str, Any]) -> Fields:
    """Turn the boxes' values into a request's options."""
    asked, reference = widgets.lines(form["questions"]), _reference_options(visit, panel, form)
    # An unclear table is refused here, in the page's words, and not by the job.
    _loaded(reference)
    return {
        "has": [line for line in asked if "=" not in line] or None,
        "axis": [line for line in asked if "=" in line] or None,
        **{name: form.get(name) or None for name in SWITCHES},
        **reference,
    }


def values(given: Options) -> Fields:
    """Turn a result's options back into the boxes' values."""
    reference = given.get("reference")
    share = f"{100 * reference:g}%" if isinstance(reference, float) else None
    return {
        "questions": [*given.get("has", ()), *given.get("axis", ())],
        "share": US_EVERYWHERE if reference == US_EVERYWHERE else share,
    }
