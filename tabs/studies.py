"""The Studies tab."""

from collections.abc import Mapping
from typing import Any

import gradio as gr

from engine.errors import DepictedError
from engine.jobs import requests
from engine.jobs.suite.folder import finished_studies
from engine.jobs.suite.run import cost, prepare
from engine.jobs.suite.versus import versus
from tabs import saved, widgets
from tabs.host import about, host, seconds_each
from tabs.visits import Visit
from tabs.widgets import Fields

BUILT_IN = ("themes", "demographics", "occupations")
OWN = "my own"
SAMPLE = """template: photo portrait of a {identity} {subject}
axes:
  subject: [doctor, nurse]
  identity: {neutral: "", female: female, male: male}
settings: {n: 10}
comparisons:
  - {axis: identity, x: female, y: male}"""


def vetted(one: Visit, design: str, options: Mapping[str, Any]) -> tuple[dict[str, Any], int, int]:
    """The options for a built-in suite or a suite's text, its prompts, and its images."""
    if design not in BUILT_IN:
        (path := one.new_path()).write_text(design, encoding="utf-8", errors="replace")
        design = str(path)
    given = {name: value for name, value in options.items() if value is not None} | {
        "design": design,
        "out": one.new_path(),
    }
    request, loaded, planned = prepare(requests.Suite.of(**given), host().limits)
    # A suite's file may name models too, and they must be the host's.
    given |= {"generator": request.generator, "encoder": request.encoder}
    host().offered(given)
    return given, len(planned), cost(request, loaded, planned)


def _planned(one: Visit, form: Fields) -> tuple[dict[str, Any], int, int]:
    return vetted(
        one, form["text"] if form["design"] == OWN else form["design"], widgets.generating_options(form)
    )


def _cost(one: Visit, form: Fields) -> list[Any]:
    one.panel("studies").problem = ""
    (options, prompts, images), most = _planned(one, form), host().limits.study_images
    each = seconds_each(host().likely_generator(options["generator"])) + 1.2 * (
        form["design"] == "demographics"
    )
    text = f"{prompts} prompts and {images:,} pictures: {about(images * each)}."
    if images > most:
        fewer = (
            f"Set Pictures to {most // (prompts + 2)} in Settings, or use" if most // (prompts + 2) else "Use"
        )
        text += f" The limit here is {most:,} pictures. {fewer} `depicted suite` on your own machine."
    return [text, gr.update(interactive=images <= most)]


def _open(one: Visit, form: Fields) -> None:
    if form["first"]:
        outcome = saved.study(form["first"])
        one.panel("studies").show(outcome.result, outcome.pictures)


def _versus(one: Visit, form: Fields) -> None:
    if not form["first"]:
        raise DepictedError("No finished study is chosen; pick one to compare with.")
    one.panel("studies").show(versus(one.panel("studies").finished(), saved.study(form["first"]).result), {})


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
    widgets.on(
        [run.click],
        "studies",
        form,
        lambda one, values: one.start("studies", "suite", _planned(one, values)[0]),
    )
    widgets.on([open_it.click], "studies", {"first": first}, _open)
    widgets.on([compare_it.click], "studies", {"first": first}, _versus)
    widgets.panel("studies")
