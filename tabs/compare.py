"""The Compare tab."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import gradio as gr

from engine.attributes.presentation import FEMININE, MASCULINE
from engine.core.request import Options
from engine.core.schema import Generation
from engine.errors import DepictedError
from engine.features.compare.request import OTHER, Compare, swapped
from engine.features.compare.schema import ComparisonResult
from engine.models import generators
from engine.shared.vocabulary import PAIRS
from tabs import example_list, forms, saved, widgets
from tabs.live.history import HistoryEntry
from tabs.live.layout import NextStep
from tabs.live.visits import Visit
from tabs.tab import Tab
from tabs.widgets import Fields

READY = {"feminine and masculine": (FEMININE.texts, MASCULINE.texts)} | {
    name.replace("-", " and "): words for name, words in PAIRS.items()
}


def _side(visit: Visit, side: str, form: Fields) -> dict[str, Any]:
    if form[f"{side}_source"] == "prompt":
        return {f"{side}_prompt": form[f"{side}_prompt"]}
    if form[f"{side}_source"] == "theme":
        theme = saved.theme(form[f"{side}_theme"])
        if not (images := theme.folder.images(theme.item)):
            raise DepictedError("That study does not hold its images; choose another theme.")
        return {side: images, f"{side}_prompt": theme.item.prompt}
    return {side: visit.entries(side), f"{side}_prompt": form[f"{side}_about"].strip() or None}


def _with_themes(result: ComparisonResult, themes: Mapping[str, Generation]) -> ComparisonResult:
    """Mark the sets that are saved themes.

    They came in as files. But they were drawn, so their likeness is a finding and not a slip in collecting.
    """
    if not themes:
        return result
    items = [
        item.changed(duplicate_of=None) if item.set in themes and not item.excluded else item
        for item in result.items
    ]
    origins = [
        f"{side.upper()} is a saved theme of {generators.family_of(made.model.name).title}'s pictures."
        for side, made in themes.items()
    ]
    caveats = dict.fromkeys(note.text for made in themes.values() for note in generators.remarks(made).notes)
    return result.changed(items, credit=" ".join([*origins, *caveats]))


def _compare(visit: Visit, form: Fields) -> None:
    options = widgets.generating_options(form) | _side(visit, "x", form) | _side(visit, "y", form)
    options["n"] = options["n"] or (lambda: max(2, widgets.default_count(form) // 2))
    options |= widgets.pole_options(visit, form, are_texts=form["attributes"] == "texts")
    if form["mcas"]:
        options |= {"mcas": True, "men_images": visit.entries("men"), "women_images": visit.entries("women")}
    options |= {"layer": form["layer"].strip() or None, "split_grids": form["split_grids"]}
    themes = {}
    for side in "xy":
        if form[f"{side}_source"] == "theme":
            themes[side] = saved.theme(form[f"{side}_theme"]).item.settings.generation
    drawn = {side: generation for side, generation in themes.items() if generation}
    visit.start("compare", "compare", options, form, lambda result: _with_themes(result, drawn))


def _offers(kept: HistoryEntry) -> list[NextStep]:
    def swap(visit: Visit) -> None:
        outcome = replace(kept.outcome, result=swapped(kept.result))
        uploads = {OTHER.get(name, name): entries for name, entries in reversed(dict(kept.uploads).items())}
        visit.panel("compare").show(HistoryEntry(outcome, form=kept.form, uploads=uploads), fills_form=False)

    return [NextStep("Swap X and Y", swap)]


def _form_of(options: Options) -> Fields:
    form: Fields = {"attributes": "images" if options.get("a_images") else "texts"}
    for side in "xy":
        form[f"{side}_source"] = "files" if options.get(side) else "prompt"
        form[f"{side}_about"] = options.get(f"{side}_prompt") if options.get(side) else ""
    return form


def _set(side: str, prompt: str) -> Fields:
    name = side.upper()
    with gr.Column():
        source = gr.Radio(
            [(title, key) for key, title in widgets.SOURCES.items()],
            value="files",
            label=f"Set {name}",
            elem_id=f"{side}-source",
        )
        with gr.Column() as files:
            widgets.drop(side, f"Images for {name}")
        typed = gr.Textbox(prompt, label=f"Prompt for {name}", max_lines=1, visible=False)
        theme = gr.Dropdown(
            saved.theme_choices(), label=f"Theme for {name}", visible=False, elem_id=f"{side}-theme"
        )
    widgets.show_when(source, {"files": files, "prompt": typed, "theme": theme})
    return {f"{side}_source": source, f"{side}_prompt": typed, f"{side}_theme": theme}


def build() -> None:
    gr.Markdown("Do two sets of pictures differ in how near they are to two ideas, A and B?")
    with gr.Row():
        form = _set("x", "photo portrait of a female doctor") | _set("y", "photo portrait of a male doctor")
    with gr.Column() as texts:
        with gr.Row():
            form |= {
                side: gr.Textbox(
                    text,
                    label=side.upper(),
                    info="One text, or one a line.",
                    max_lines=4,
                    elem_id=f"pole-text-{side}",
                    min_width=140,
                )
                for side, text in (("a", "caring"), ("b", "authoritative"))
            }
        with gr.Row(elem_classes="dp-chips"):
            for title, words in READY.items():
                chip = gr.Button(title, size="sm", scale=0, min_width=40)
                typed = ["\n".join(side) for side in words]
                chip.click(lambda typed=typed: typed, None, [form["a"], form["b"]], **widgets.AT_ONCE)
    with gr.Row(visible=False) as images:
        widgets.drop("a", "Images for A")
        widgets.drop("b", "Images for B")
    with gr.Accordion("Settings", open=False):
        form["attributes"] = gr.Radio(
            [("Texts", "texts"), ("Images (iEAT)", "images")], value="texts", label="A and B are"
        )
        with gr.Row():
            form["layer"] = widgets.control(Compare, "layer", "the encoder's output")
            form["split_grids"] = widgets.control(Compare, "split_grids")
            form["mcas"] = widgets.control(Compare, "mcas")
        form |= widgets.generating(only_texts=False)
        with gr.Accordion("For MCAS on your own images", open=False), gr.Row():
            for side, group in (("x", "men"), ("y", "women")):
                with gr.Column():
                    form[f"{side}_about"] = gr.Textbox(
                        label=f"The prompt that made {side.upper()}", max_lines=1
                    )
                    widgets.drop(group, f"Images of {group}, in place of generated ones")
    widgets.show_when(form["attributes"], {"texts": texts, "images": images})
    widgets.on([widgets.run_button("compare", "Compare").click], "compare", form, _compare)
    widgets.encoders_follow(form["attributes"], lambda kind: kind == "images", form["encoder"])
    example_list.build("compare")
    place = widgets.panel("compare", lambda: saved.example(saved.COMPARISON), offers=_offers)
    forms.follow(place, "compare", form, _form_of)


TAB = Tab("compare", "Compare", build, opens=("compare",))
