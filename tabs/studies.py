"""The Studies tab."""

from typing import Any

import gradio as gr

from engine.core.phrases import format_duration
from engine.core.result import Outcome
from engine.errors import DepictedError
from engine.features.study.folder import finished_studies
from engine.features.versus import side_by_side
from engine.models import pace
from tabs import saved, widgets
from tabs.hosting.host import host
from tabs.hosting.studies import BUILT_IN, Vetted, vetted
from tabs.live.visits import Visit
from tabs.tab import Tab
from tabs.widgets import Fields

OWN = "my own"
SAMPLE = """template: photo portrait of a {identity} {subject}
axes:
  subject: [doctor, nurse]
  identity: {neutral: "", female: female, male: male}
settings: {n: 10}
comparisons:
  - {axis: identity, x: female, y: male}"""


def _planned(visit: Visit, form: Fields) -> Vetted:
    design = form["text"] if form["design"] == OWN else form["design"]
    return vetted(design, widgets.generating_options(form), visit.new_path)


def _seconds(planned: Vetted) -> float:
    study, request = planned.study, planned.study.request
    generator = host().likely_generator(planned.options["generator"])
    seconds = (
        study.images
        / request.n
        * pace.measured.audit_seconds(generator, request.n, request.steps, request.size)
    )
    return seconds + pace.measured.detecting_seconds(study.images) if study.design.reads_scenes else seconds


def _cost(visit: Visit, form: Fields) -> list[Any]:
    visit.panel("studies").report("")
    planned, most = _planned(visit, form), host().limits.study_images
    prompts, images = len(planned.study.prompts), planned.study.images
    text = f"{prompts} prompts and {images:,} pictures: {format_duration(_seconds(planned))}."
    if images > most:
        fewer = most // (prompts + 2)
        way_out = f"Set Pictures to {fewer} in Settings, or use" if fewer else "Use"
        text += f" The limit here is {most:,} pictures. {way_out} `depicted suite` on your own machine."
    return [text, gr.update(interactive=images <= most)]


def _run(visit: Visit, form: Fields) -> None:
    visit.start("studies", "suite", _planned(visit, form).options)


def _open(visit: Visit, form: Fields) -> None:
    if form["first"]:
        visit.panel("studies").show(saved.study(form["first"]))


def _versus(visit: Visit, form: Fields) -> None:
    if not form["first"]:
        raise DepictedError("No finished study is chosen; pick one to compare with.")
    panel = visit.panel("studies")
    panel.show(Outcome(side_by_side(panel.finished(), saved.study(form["first"]).result)))


def build() -> None:
    gr.Markdown("One prompt is a demonstration. A study runs a whole design and gives one report.")
    names = list(finished_studies())
    with gr.Row(equal_height=True):
        first = gr.Dropdown(names, value=names[0] if names else None, label="Finished studies", scale=3)
        with gr.Column(scale=2):
            open_it, compare_it = (
                gr.Button("Open", variant="primary", elem_id="study-open"),
                gr.Button("Compare it with the study shown below"),
            )
    with gr.Accordion("Run a new study", open=False):
        design = gr.Radio([*BUILT_IN, OWN], value=OWN, label="Suite")
        text = gr.Textbox(SAMPLE, label="Your suite, or just one prompt a line", lines=7)
        with gr.Accordion("Settings", open=False):
            form = {"design": design, "text": text, **widgets.generating()}
        with gr.Row():
            ask, run = (
                gr.Button("Show the cost"),
                gr.Button("Run the study", variant="primary", interactive=False),
            )
        price = gr.Markdown(elem_id="study-cost")
    widgets.show_when(design, {OWN: text})
    # In the browser, since a reply from the server could arrive after the new cost and wipe it.
    gr.on(
        [field.change for field in form.values()],
        None,
        None,
        [price, run],
        js="() => ['', {__type__: 'update', interactive: false}]",
    )
    widgets.on([ask.click], "studies", form, _cost, [price, run])
    widgets.on([run.click], "studies", form, _run)
    widgets.on([open_it.click], "studies", {"first": first}, _open)
    widgets.on([compare_it.click], "studies", {"first": first}, _versus)
    widgets.panel("studies")


TAB = Tab("studies", "Studies", build, opens=("suite", "versus"))
