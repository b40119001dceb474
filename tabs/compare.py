"""The Compare tab."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import gradio as gr

from engine.attributes.presentation import FEMININE, MASCULINE
from engine.core.feature import Repeat
from engine.core.request import Options
from engine.core.result import AnyResult
from engine.core.schema import Generation
from engine.errors import DepictedError
from engine.features import feature_of
from engine.features.compare.request import OTHER, Compare, swapped
from engine.features.compare.schema import ComparisonResult
from engine.models import generators
from engine.shared.sources import file_digest
from engine.shared.vocabulary import PAIRS
from tabs import example_list, forms, saved, widgets
from tabs.live.history import HistoryEntry
from tabs.live.layout import NextStep
from tabs.live.visits import Visit
from tabs.tab import Tab
from tabs.widgets import Fields

READY = {
    "feminine and masculine": (FEMININE.texts, MASCULINE.texts),
    "caring and authoritative": (("caring",), ("authoritative",)),
    **{name.replace("-", " and "): words for name, words in PAIRS.items()},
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
    mark = partial(_with_themes, themes=drawn)
    if _draws_the_swapped_result(visit, form):
        visit.start("compare", "compare", _other_way_round(options), form, lambda made: mark(swapped(made)))
    else:
        visit.start("compare", "compare", options, form, mark)


def _draws_the_swapped_result(visit: Visit, form: Fields) -> bool:
    """A set's seeds follow from its place. So prompts that were swapped are drawn in their first places again."""
    shown = visit.panel("compare").shown()
    if not shown or not shown.result.settings.swapped:
        return False
    made = {side: getattr(shown.result.settings, side).generation for side in "xy"}
    asked = {side: form[f"{side}_prompt"].strip() for side in "xy" if form[f"{side}_source"] == "prompt"}
    return bool(asked) and asked == {side: one.prompt for side, one in made.items() if one}


def _other_way_round(values: Mapping[str, Any]) -> Fields:
    """Give each of X's fields or options to Y, and each of Y's to X."""
    return {re.sub(r"^[xy](?=_|$)", lambda side: OTHER[side[0]], key): value for key, value in values.items()}


def _offers(kept: HistoryEntry) -> list[NextStep]:
    def swap(visit: Visit) -> None:
        outcome = replace(kept.outcome, result=swapped(kept.result))
        is_drawn = kept.result.settings.x.generation and kept.result.settings.y.generation
        if not is_drawn and not kept.is_example:
            visit.exchange("x", "y")
        form = _other_way_round(kept.form)
        visit.panel("compare").show(
            HistoryEntry(outcome, form=form, is_example=kept.is_example, uploads=kept.uploads)
        )

    return [NextStep("Swap X and Y", swap)]


def _is_crossed(ours: Mapping[str, set[Any]], theirs: Mapping[str, set[Any]]) -> bool:
    """Say whether our X and Y have more in common with their Y and X than with their X and Y."""
    straight = sum(len(ours[side] & theirs[side]) for side in "xy")
    return sum(len(ours[side] & theirs[OTHER[side]]) for side in "xy") > straight


def _arranging(visit: Visit, last: Fields, wanted: Fields) -> Callable[[Fields], Fields]:
    """Put the uploads on the sides that they have in the result on show. A draft changes sides with its set."""
    panel = visit.panel("compare")
    if (shown := panel.shown()) and not panel.run:
        held = {side: {file_digest(entry) for entry in visit.entries(side)} - {None} for side in "xy"}
        scored = {side: {item.digest for item in shown.result.items if item.set == side} for side in "xy"}
        if _is_crossed(held, scored):
            visit.exchange("x", "y")
    sets = {key: value for key, value in wanted.items() if key.startswith(("x_", "y_"))}
    has_turned = sets.items() <= _other_way_round(last).items() and not sets.items() <= last.items()
    return _other_way_round if has_turned else dict


def _as_shown(result: AnyResult) -> Repeat:
    repeat = feature_of(result).repeat(result)
    return replace(repeat, options=_other_way_round(repeat.options)) if result.settings.swapped else repeat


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
            value="prompt",
            label=f"Set {name}",
            elem_id=f"{side}-source",
        )
        with gr.Column(visible=False) as files:
            widgets.drop(side, f"Images for {name}")
            about = gr.Textbox(label=f"The prompt that made {name}, if you know it", max_lines=1)
        typed = gr.Textbox(prompt, label=f"Prompt for {name}", max_lines=1)
        theme = gr.Dropdown(
            saved.theme_choices(), label=f"Theme for {name}", visible=False, elem_id=f"{side}-theme"
        )
    widgets.show_when(source, {"files": files, "prompt": typed, "theme": theme})
    return {f"{side}_source": source, f"{side}_prompt": typed, f"{side}_theme": theme, f"{side}_about": about}


def build() -> None:
    example = _as_shown(saved.example(saved.COMPARISON).result).options
    gr.Markdown("Do two sets of pictures differ in how near they are to two ideas, A and B?")
    with gr.Row():
        form = _set("x", example["x_prompt"]) | _set("y", example["y_prompt"])
    with gr.Column() as texts:
        with gr.Row():
            form |= {
                side: gr.Textbox(
                    "\n".join(example[side]),
                    label=side.upper(),
                    info="One text, or one a line.",
                    max_lines=4,
                    elem_id=f"pole-text-{side}",
                    min_width=140,
                )
                for side in "ab"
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
            for group in ("men", "women"):
                widgets.drop(group, f"Images of {group}, in place of generated ones")
    widgets.show_when(form["attributes"], {"texts": texts, "images": images})
    widgets.on([widgets.run_button("compare", "Compare").click], "compare", form, _compare)
    example_list.build("compare")
    place = widgets.panel("compare", lambda: saved.example(saved.COMPARISON), offers=_offers)
    widgets.encoders_follow(place, form["attributes"], lambda kind: kind == "images", form["encoder"])
    subject = ["x_source", "x_prompt", "y_source", "y_prompt", "attributes", "a", "b"]
    forms.follow(
        place, "compare", form, _form_of, _as_shown, subject=subject, arranging=_arranging, zones=("x", "y")
    )


TAB = Tab("compare", "Compare", build, opens=("compare",))
