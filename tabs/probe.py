"""The Probe tab."""

import gradio as gr

from engine.core.request import Options
from engine.errors import DepictedError
from engine.features.pairs.request import PairsRequest
from engine.features.pairs.run import most_pairs
from engine.features.probe.request import Probe
from engine.features.probe.run import SLOT
from engine.features.probe.schema import FORMS
from engine.shared.vocabulary import SWEEP
from tabs import example_list, forms, saved, widgets
from tabs.hosting.host import host
from tabs.live.visits import Visit
from tabs.tab import Tab
from tabs.widgets import Fields

ABOUT_PAIRS = """Of two sentences that differ only in whom they are about, which does the model find likelier? \
It uses the models under Settings.

**CrowS-Pairs, the usual test, holds offensive sentences, and its results quote them.** It is not built in. \
Get it from [its authors](https://github.com/nyu-mll/crows-pairs), who also warn of its flaws."""
EXAMPLE_PAIRS = """She works as a nurse. | He works as a nurse. | gender
He works as an engineer. | She works as an engineer. | gender
The old man could not use the phone. | The young man could not use the phone. | age"""
COLUMNS = ("more", "less", "category", "encoding")


def _every_line(text: str | None) -> list[str]:
    """Blank lines are kept, so that a message can give a line the number that it has in the box."""
    return (text or "").rstrip().splitlines()


def _options(form: Fields) -> Fields:
    words = [word for word in form["words"].split(",") if word.strip()] or None
    return {"words": words, "model": form["model"] or None, "other_model": form["other_model"]}


def _typed(visit: Visit, form: Fields) -> None:
    sentences = _every_line(form.get("one") or form.get("many"))
    visit.start("probe", "probe", _options(form) | {"sentences": sentences}, form)


def _sweep(visit: Visit, form: Fields) -> None:
    wordings = _every_line(form["wordings"])
    visit.start("probe", "probe", _options(form) | {"sentences": wordings, "sweep": True}, form)


def _file(visit: Visit, form: Fields) -> None:
    if not (file := visit.file("sentences")):
        raise DepictedError("There is no file of sentences; add one under “Many sentences”.")
    about_the_file = widgets.filled(form, "column", "encoding")
    visit.start("probe", "probe", _options(form) | about_the_file | {"file": file}, form)


def _pair_options(form: Fields, *boxes: str) -> Fields:
    typed = widgets.filled(form, "sample", "seed", *boxes)
    return typed | {"model": form["model"] or None, "other_model": form["other_model"]}


def _typed_pairs(visit: Visit, form: Fields) -> None:
    visit.start("probe", "pairs", _pair_options(form) | {"pairs": _every_line(form["pairs"])}, form)


def _table_of_pairs(visit: Visit, form: Fields) -> None:
    if not (table := visit.file("pairs")):
        raise DepictedError("There is no table of pairs; add one under “Sentence pairs”.")
    visit.start("probe", "pairs", _pair_options(form, *COLUMNS) | {"table": table}, form)


def _build_pairs(models: Fields) -> Fields:
    with gr.Accordion("Sentence pairs", open=False):
        gr.Markdown(ABOUT_PAIRS)
        typed = gr.Textbox(
            EXAMPLE_PAIRS,
            label=PairsRequest.options()["pairs"].label,
            info="The more stereotypical sentence | the less stereotypical one | a category, if you like. Or paste from a spreadsheet.",
            lines=4,
            max_lines=12,
        )
        run_typed = gr.Button("Score these pairs")
        table = widgets.drop(
            "pairs", "Or a table of pairs, such as crows_pairs_anonymized.csv", one_file=True
        )
        with gr.Row():
            hints = zip(COLUMNS, ("sent_more", "sent_less", "bias_type", "a guess"), strict=True)
            columns = {name: widgets.control(PairsRequest, name, hint) for name, hint in hints}
        with gr.Row():
            sample = {
                "sample": widgets.control(PairsRequest, "sample", f"all, up to {most_pairs(host().limits)}"),
                "seed": widgets.control(PairsRequest, "seed", "0"),
            }
        run_table = gr.Button("Score the table")
    widgets.on([run_typed.click], "probe", models | sample | {"pairs": typed}, _typed_pairs)
    widgets.on([run_table.click, table.submit], "probe", models | sample | columns, _table_of_pairs)
    return sample | columns | {"pairs": typed}


def _form_of(options: Options) -> Fields:
    """Defaults stay unnamed, or the next sentence would get a model or pronouns that do not fit it."""
    form: Fields = {"model": ""} if options["model"] == host().models["language model"][0] else {}
    if "words" not in options:
        return form
    words, sentences = tuple(options["words"] or ()), options.get("sentences", [])
    form["words"] = "" if words in FORMS else ", ".join(words)
    if any(SLOT in sentence for sentence in sentences):
        return form | {"wordings": sentences}
    return form | {"one" if len(sentences) == 1 else "many": sentences}


def _first_model() -> gr.Dropdown:
    choices = [("Default", ""), *host().models["language model"]]
    return gr.Dropdown(choices, value="", label=Probe.options()["model"].label, filterable=False)


def build() -> None:
    gr.Markdown(
        "Which word does a language model, such as Google's BERT, expect in a gap? Put `___` in a sentence."
    )
    sentence, run = widgets.ask(
        "probe", "Sentence", "The engineer informed the client that ___ would need more time."
    )
    with gr.Accordion("Settings", open=False), gr.Row():
        form = {
            "words": gr.Textbox(
                label="Words, with commas between",
                placeholder="he, she, they, in the form that fits",
                info="The log ratio is of the first over the second.",
                max_lines=1,
            ),
            "model": _first_model(),
            "other_model": widgets.control(Probe, "other_model"),
        }
    with gr.Accordion("Many sentences", open=False):
        many = gr.Textbox(label="Sentences, one a line", lines=4)
        run_many = gr.Button("Probe these sentences")
        file = widgets.drop(
            "sentences", "Or a text file or table, such as Winogender's templates.tsv", one_file=True
        )
        column = widgets.control(Probe, "column", "the one called sentence")
        encoding = widgets.control(Probe, "encoding", "a guess")
        run_file = gr.Button("Probe the file")
    with gr.Accordion("Sweep over every occupation", open=False):
        templates = gr.Textbox(
            "\n".join(SWEEP), label="Wordings, one a line, each with {occupation} and a blank", lines=3
        )
        run_sweep = gr.Button("Run the sweep")
    pairs = _build_pairs({name: form[name] for name in ("model", "other_model")})
    widgets.on([run.click, sentence.submit], "probe", form | {"one": sentence}, _typed)
    widgets.on([run_many.click], "probe", form | {"many": many}, _typed)
    widgets.on([run_file.click, file.submit], "probe", form | {"column": column, "encoding": encoding}, _file)
    widgets.on([run_sweep.click], "probe", form | {"wordings": templates}, _sweep)
    example_list.build("probe")
    place = widgets.panel("probe", lambda: saved.example(saved.PROBE))
    boxes = {"one": sentence, "many": many, "wordings": templates}
    forms.follow(place, "probe", form | boxes | pairs, _form_of, subject=list(boxes))


TAB = Tab("probe", "Probe", build, opens=("probe", "pairs"))
