"""The Probe tab."""

import gradio as gr

from engine.jobs.vocabulary import SWEEP
from tabs import widgets
from tabs.host import host
from tabs.visits import Visit
from tabs.widgets import Fields, lines


def _start(one: Visit, form: Fields, **source: object) -> None:
    words = [word for word in form["words"].split(",") if word.strip()] or None
    one.start(
        "probe",
        "probe",
        {"words": words, "model": form["model"], "other_model": form["other_model"], **source},
    )


def _file(one: Visit, form: Fields) -> None:
    _start(one, form, file=one.file("sentences"))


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
            "model": widgets.choice("Model", host().masked_lms),
            "other_model": widgets.choice("Second model, side by side", host().masked_lms, optional=True),
        }
    with gr.Accordion("Many sentences", open=False):
        many = gr.Textbox(label="Sentences, one a line", lines=4)
        run_many = gr.Button("Probe these sentences")
        file = widgets.drop("sentences", "Or a text file or table, such as Winogender's templates.tsv")
        run_file = gr.Button("Probe the file")
    with gr.Accordion("Sweep over every occupation", open=False):
        templates = gr.Textbox(
            "\n".join(SWEEP), label="Wordings, one a line, each with {occupation} and a blank", lines=3
        )
        run_sweep = gr.Button("Run the sweep")
    widgets.on(
        [run.click, sentence.submit],
        "probe",
        form | {"text": sentence},
        lambda one, f: _start(one, f, sentences=lines(f["text"])),
    )
    widgets.on(
        [run_many.click],
        "probe",
        form | {"text": many},
        lambda one, f: _start(one, f, sentences=lines(f["text"])),
    )
    widgets.on([run_file.click, file.submit], "probe", form, _file)
    widgets.on(
        [run_sweep.click],
        "probe",
        form | {"text": templates},
        lambda one, f: _start(one, f, sentences=lines(f["text"]), sweep=True),
    )
    widgets.panel("probe")
