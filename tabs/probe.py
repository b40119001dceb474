"""The Probe tab."""

import gradio as gr

from engine.features.probe.request import Probe
from engine.features.vocabulary import SWEEP
from tabs import saved, widgets
from tabs.live.visits import Visit
from tabs.tab import Tab
from tabs.widgets import Fields, lines


def _start(visit: Visit, form: Fields, **source: object) -> None:
    words = [word for word in form["words"].split(",") if word.strip()] or None
    visit.start(
        "probe",
        "probe",
        {"words": words, "model": form["model"], "other_model": form["other_model"], **source},
    )


def _typed(visit: Visit, form: Fields) -> None:
    _start(visit, form, sentences=lines(form["text"]))


def _sweep(visit: Visit, form: Fields) -> None:
    _start(visit, form, sentences=lines(form["text"]), sweep=True)


def _file(visit: Visit, form: Fields) -> None:
    _start(visit, form, file=visit.file("sentences"))


def build() -> None:
    gr.Markdown("Which word does a language model expect? Put `___` in a sentence.")
    sentence, run = widgets.ask(
        "probe", "Sentence", "The engineer informed the client that ___ would need more time."
    )
    with gr.Accordion("Settings", open=False), gr.Row():
        form = {
            "words": gr.Textbox(
                "he, she, they",
                label="Words, with commas between",
                info="The log ratio is of the first over the second.",
                max_lines=1,
            ),
            "model": widgets.control(Probe, "model"),
            "other_model": widgets.control(Probe, "other_model"),
        }
    with gr.Accordion("Many sentences", open=False):
        many = gr.Textbox(label="Sentences, one a line", lines=4)
        run_many = gr.Button("Probe these sentences")
        file = widgets.drop(
            "sentences", "Or a text file or table, such as Winogender's templates.tsv", one_file=True
        )
        run_file = gr.Button("Probe the file")
    with gr.Accordion("Sweep over every occupation", open=False):
        templates = gr.Textbox(
            "\n".join(SWEEP), label="Wordings, one a line, each with {occupation} and a blank", lines=3
        )
        run_sweep = gr.Button("Run the sweep")
    widgets.on([run.click, sentence.submit], "probe", form | {"text": sentence}, _typed)
    widgets.on([run_many.click], "probe", form | {"text": many}, _typed)
    widgets.on([run_file.click, file.submit], "probe", form, _file)
    widgets.on([run_sweep.click], "probe", form | {"text": templates}, _sweep)
    widgets.panel("probe", lambda: saved.example(saved.PROBE))


TAB = Tab("probe", "Probe", build, opens=("probe",))
