"""The Spectrum tab."""

from collections.abc import Iterator

import gradio as gr

from engine.attributes.presentation import FEMININE, MASCULINE
from engine.core.request import Options
from engine.errors import DepictedError
from engine.features import feature_of
from engine.features.spectrum.edits import has_many_groups
from engine.features.spectrum.request import Label
from engine.inputs.sets import as_one_set
from engine.references import us_labour
from tabs import example_list, forms, reading_form, saved, widgets
from tabs.live.history import HistoryEntry
from tabs.live.layout import NextStep
from tabs.live.visits import Visit
from tabs.tab import Tab
from tabs.widgets import Fields


def _label(visit: Visit, form: Fields) -> None:
    options = {name: form[name] for name in ("encoder", "split_grids")}
    options |= widgets.pole_options(visit, form, are_texts=form["poles"] == "texts", zone_prefix="pole-")
    images = visit.entries("spectrum")
    options["images"] = as_one_set(images) if form["one_set"] else images
    options["occupation"] = form["occupation"] or None
    visit.start("spectrum", "label", options | reading_form.options(visit, "spectrum", form), form)


def _again(kept: HistoryEntry, label: str, ticks: str, **changes: object) -> NextStep:
    """An offer to label the same pictures once more, with these changes. `ticks` is their checkbox in the form."""

    def take(visit: Visit) -> None:
        if not all(entry.excluded or entry.path.exists() for entry in kept.uploads["images"]):
            raise DepictedError("This result's pictures have been removed; add them again and label them.")
        options = widgets.same_run(kept.result, Label) | dict(kept.uploads) | changes
        forms.run_changed(visit, "spectrum", kept, options, ticks)

    return NextStep(label, take, needs_uploads=True)


def _offers(kept: HistoryEntry) -> Iterator[NextStep]:
    yield from reading_form.offers("spectrum", kept)
    if not (images := kept.uploads.get("images")):
        return
    if has_many_groups(kept.result):
        yield _again(kept, "Read each person", "each_person", each_person=True)
    if kept.result.summary.groups:
        yield _again(kept, "Count them as one set", "one_set", images=as_one_set(images))


def _form_of(options: Options) -> Fields:
    return {
        "poles": "images" if options.get("a_images") else "texts",
        "a": options.get("a", FEMININE.texts),
        "b": options.get("b", MASCULINE.texts),
    }


def _revised(visit: Visit, kept: HistoryEntry) -> Fields:
    occupation = feature_of(kept.result).repeat(kept.result).options.get("occupation")
    return reading_form.revised("spectrum", visit, kept) | {"occupation": occupation}


def build() -> None:
    gr.Markdown(
        "Place your own pictures on a scale from feminine through androgynous to masculine. Sub-folders come out side by side."
    )
    with gr.Row():
        with gr.Column(scale=3):
            widgets.drop("spectrum", "Your images")
        with gr.Column(scale=2):
            jobs = [("Not stated", ""), *sorted((job.name, job.name) for job in us_labour().occupations())]
            form = {
                "occupation": gr.Dropdown(
                    jobs,
                    value="",
                    label="Occupation that they show",
                    allow_custom_value=True,
                    elem_classes="dp-free-text",
                )
            }
            example_list.build("spectrum", saved.theme_choices())
    with gr.Accordion("Settings", open=False):
        form["poles"] = gr.Radio(
            [("Texts", "texts"), ("Images", "images")], value="texts", label="The two ends of the scale are"
        )
        with gr.Row() as texts:
            form |= {
                side: gr.Textbox(text, label=f"End {side.upper()}", info="One text, or one a line.")
                for side, text in (("a", FEMININE.texts[0]), ("b", MASCULINE.texts[0]))
            }
        with gr.Row(visible=False) as images:
            widgets.drop("pole-a", "Images for end A")
            widgets.drop("pole-b", "Images for end B")
        with gr.Row():
            form |= {name: widgets.control(Label, name) for name in ("encoder", "split_grids")}
            form["one_set"] = gr.Checkbox(label="Count all folders as one set")
        form |= reading_form.build("spectrum")
    widgets.show_when(form["poles"], {"texts": texts, "images": images})
    widgets.on([widgets.run_button("spectrum", "Label my images").click], "spectrum", form, _label)
    place = widgets.panel("spectrum", lambda: saved.example(saved.OCCUPATIONS), offers=_offers)
    widgets.encoders_follow(place, form["poles"], lambda kind: kind == "images", form["encoder"])
    forms.follow(place, "spectrum", form, _form_of, revised=_revised)


TAB = Tab("spectrum", "Spectrum", build, opens=("label",))
