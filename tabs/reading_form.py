"""The part of a form that says what else to read from pictures, and what to hold them against."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import gradio as gr

from engine.core.feature import Edit
from engine.core.marks import marks_of
from engine.core.phrases import in_a_list
from engine.core.result import AnyResult
from engine.errors import DepictedError
from engine.features import feature_of
from engine.inputs.text import read_bytes
from engine.labelling.reference_figures import kept_table
from engine.labelling.request import REFERENCE_TABLE, OwnReference, ReadingOptions
from engine.labelling.schema import Labour, SpectrumSettings
from engine.labelling.table import Group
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
    if mark.effect in ("reading", "counting")
    and mark.as_given
    and ReadingOptions.model_fields[name].annotation is bool
]
"""The checkboxes of every tab that reads people."""
COLUMNS, SEXES = COLUMN_OPTIONS, ("women", "men", "total")
AUTOMATIC = ("Automatic", "")
KEPT_TABLE = "this result's table"
"""In the box of the share, it stands for the rows that the result on show keeps of a table that is not here."""
SKIP_TABLE = "Leave this table out"
REFERENCE = ("share", "skips_table", "encoding", *COLUMNS)
"""The fields that say what the pictures are held against."""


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
        fields["skips_table"] = gr.Checkbox(label=SKIP_TABLE)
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

    def apply_if_there_is_one(visit: Visit, _: Fields) -> None:
        fresh = {"share": ""}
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
    # A new table takes the place of the reference that the form had.
    table.submit(None, None, [fields["share"], fields["skips_table"]], js="() => ['', false]")
    widgets.on([table.submit], panel, {}, apply_if_there_is_one, beside=problem, scrolls=False)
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


def _groups(result: AnyResult) -> Sequence[Group]:
    """List a result's prompts or folders. One that joins other results has no reference of its own."""
    feature = feature_of(result)
    return feature.groups(result) if feature.groups and feature.editor else []


def _figures(result: AnyResult) -> list[Labour | None]:
    return [group.settings.labour for group in _groups(result)]


def _kept_table(visit: Visit, panel: str, prompt: str | None) -> Reference:
    shown = visit.panel(panel).shown()
    if shown and (groups := [group for group in _groups(shown.result) if group.settings.own_table]):
        # A folder is matched by the last name in its path.
        subjects = {
            name: group.settings.labour
            for group in groups
            if group.prompt and group.settings.labour
            for name in (group.prompt, group.prompt.rpartition("/")[2])
        }
        table = kept_table(*(group.settings for group in groups), also_called=subjects)
        if not prompt or prompt == groups[0].prompt or table.match(prompt).occupation:
            return replace(table, file_options=shown.result.settings.file_options)
    raise DepictedError(
        f"A result keeps only the rows of a table that it used; add the table again, or delete “{KEPT_TABLE}” from the box of your own reference."
    )


def _reference_options(visit: Visit, panel: str, form: Mapping[str, Any]) -> Fields:
    table = None if form.get("skips_table") else visit.file(f"{panel}-reference")
    share = form["share"].strip()
    if table and share:
        raise DepictedError(
            f"There is both a reference share and a reference table; empty the share's box, or tick “{SKIP_TABLE}”."
        )
    if share == KEPT_TABLE:
        return {"reference": _kept_table(visit, panel, form.get("prompt"))}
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
    reference = _loaded(_reference_options(visit, panel, form))
    return actions.apply_reference(visit, panel, reference, {"share": form["share"]})


def offers(panel: str, kept: HistoryEntry) -> Iterator[NextStep]:
    """Offer the US figures to a result whose prompts or folders are of another country or era."""

    def take(visit: Visit) -> None:
        actions.apply_reference(visit, panel, given_reference(US_EVERYWHERE), {"share": US_EVERYWHERE})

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


def _is_from_the_table(visit: Visit, panel: str, result: AnyResult) -> bool:
    """Say whether the result has the figures of the table that lies in the drop zone."""
    editor = feature_of(result).editor
    has_a_table = any(group.settings.own_table for group in _groups(result))
    with suppress(DepictedError):
        if editor and has_a_table and visit.entries(f"{panel}-reference"):
            table = _loaded(_reference_options(visit, panel, {"share": "", **result.settings.file_options}))
            return _figures(editor.apply(result, Edit("reference", table))) == _figures(result)
    return False


def revised(panel: str, visit: Visit, kept: HistoryEntry) -> Fields:
    """Give the boxes' values for what can be changed after a run, as the result has it now."""
    result = kept.result
    if not _groups(result):
        return {}
    given = feature_of(result).repeat(result).options
    reference = given["reference"]
    form = {"questions": "\n".join([*given["has"], *given["axis"]]), "keep_unclear": given["keep_unclear"]}
    if _is_from_the_table(visit, panel, result):
        columns = {name: result.settings.file_options.get(name) for name in (*COLUMNS, "encoding")}
        return form | columns | {"share": "", "skips_table": False}
    if isinstance(reference, float):
        share = f"{100 * reference:.10g}%"
    elif reference:
        share = KEPT_TABLE if reference == REFERENCE_TABLE else reference
    else:
        # Where a suite gives some prompts a share, only the form tells which share the others were given.
        has_shares = any(figure and not figure.row for figure in _figures(result))
        share = kept.form.get("share", "") if has_shares else ""
    # A table that no result has used yet is meant for the next run.
    others = list(visit.panel(panel).history.entries.values())
    is_anothers = any(_is_from_the_table(visit, panel, other.result) for other in others)
    return form | {"share": share, "skips_table": is_anothers or kept.form.get("skips_table", False)}
