"""The Probe tab."""

import gradio as gr

from engine.core.request import Options
from engine.errors import DepictedError
from engine.features.probe.request import Probe
from engine.features.probe.run import SLOT
from engine.features.vocabulary import SWEEP
from tabs import forms, saved, widgets
from tabs.live.visits import Visit
from tabs.tab import Tab
from tabs.widgets import Fields, lines


def _options(form: Fields) -> Fields:
    words = [word for word in form["words"].split(",") if word.strip()] or None
    return {"words": words, "model": form["model"], "other_model": form["other_model"]}


def _typed(visit: Visit, form: Fields) -> None:
    visit.start(
        "probe", "probe", _options(form) | {"sentences": lines(form.get("one") or form.get("many"))}, form
    )


def _sweep(visit: Visit, form: Fields) -> None:
    visit.start(
        "probe", "probe", _options(form) | {"sentences": lines(form["wordings"]), "sweep": True}, form
    )


def _file(visit: Visit, form: Fields) -> None:
    if not (file := visit.file("sentences")):
        raise DepictedError("There is no file of sentences; add one under “Many sentences”.")
    visit.start(
        "probe",
        "probe",
        _options(form) | {"file": file, "column": form["column"].strip() or None},
        form,
        lambda result: result.changed(from_upload=True),
    )


def _form_of(options: Options) -> Fields:
    form, sentences = {"words": ", ".join(options["words"])}, options.get("sentences", [])
    if any(SLOT in sentence for sentence in sentences):
        return form | {"wordings": sentences}
    return form | {"one" if len(sentences) == 1 else "many": sentences}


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
        column = widgets.control(Probe, "column", "the one called sentence")
        run_file = gr.Button("Probe the file")
    with gr.Accordion("Sweep over every occupation", open=False):
        templates = gr.Textbox(
            "\n".join(SWEEP), label="Wordings, one a line, each with {occupation} and a blank", lines=3
        )
        run_sweep = gr.Button("Run the sweep")
    widgets.on([run.click, sentence.submit], "probe", form | {"one": sentence}, _typed)
    widgets.on([run_many.click], "probe", form | {"many": many}, _typed)
    widgets.on([run_file.click, file.submit], "probe", form | {"column": column}, _file)
    widgets.on([run_sweep.click], "probe", form | {"wordings": templates}, _sweep)
    place = widgets.panel("probe", lambda: saved.example(saved.PROBE))
    forms.follow(place, "probe", form | {"one": sentence, "many": many, "wordings": templates}, _form_of)


TAB = Tab("probe", "Probe", build, opens=("probe",))
