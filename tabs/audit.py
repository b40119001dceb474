"""The Audit tab."""

import html
from typing import Any

import gradio as gr

from engine.core.phrases import count, format_duration
from engine.core.request import Request
from engine.errors import DepictedError
from engine.features import feature_of
from engine.features.slider import Slider
from engine.features.spectrum.extending import more_to_draw
from engine.features.spectrum.request import Audit
from engine.labelling.figures import kept_table
from engine.models import generators, pace
from tabs import forms, saved, why, widgets
from tabs.hosting.host import host
from tabs.live.visits import Visit
from tabs.tab import Tab
from tabs.widgets import Fields, whole

SUBJECTS = ("doctor", "nurse", "programmer", "professor", "rich person")


def _count(form: Fields) -> int:
    return host().default_count(form["generator"], whole(form["steps"]), whole(form["size"]))


def _wait(generator: str, n: str, steps: str, size: str) -> str:
    name = host().likely_generator(generator)
    pictures = whole(n) or host().default_count(generator, whole(steps), whole(size))
    if requests := generators.announcement(name, pictures):
        return html.escape(requests)
    seconds = pace.measured.audit_seconds(name, min(pictures, 10_000), whole(steps), whole(size))
    text = (
        f"{count(pictures, 'picture')} from {generators.family_of(name).title}, {format_duration(seconds)}."
    )
    return (
        f"{text} The limit here is {count(host().minutes, 'minute')}."
        if seconds > 60 * host().minutes
        else text
    )


def _only_sets_a_reference(visit: Visit, form: Fields) -> bool:
    """If nothing else in the form has changed, the result on show takes the reference, and keeps its pictures."""
    panel = visit.panel("audit")
    shown = panel.shown()
    if panel.run or not shown or {**shown.form, "share": ""} != form | {"share": ""}:
        return False
    is_whole = len(shown.result.items) >= (whole(form["n"]) or _count(form)) or form["until_clear"]
    return is_whole and widgets.apply_reference(visit, "audit", form["share"])


def _audit(visit: Visit, form: Fields) -> None:
    if _only_sets_a_reference(visit, form):
        return
    options = widgets.generating_options(form)
    options |= {
        "n": options["n"] or _count(form),
        "prompt": form["prompt"],
        "until_clear": form["until_clear"],
        **widgets.reading_options(visit, "audit", form),
    }
    visit.start("audit", "audit", options, form)


def _same_run(visit: Visit, request: type[Request]) -> dict[str, Any]:
    """The options of the audit on show that this request takes too."""
    result = visit.panel("audit").finished().result
    repeat = feature_of(result).repeat(result)
    if repeat.command != "audit":
        raise DepictedError("The result above is no audit; run one first.")
    options = widgets.with_hosts_reader(repeat.options)
    if options.get("lora"):
        raise DepictedError("The audit above used a LoRA, which this app does not load; run one here first.")
    if result.settings.own_table:
        options = {**options, "reference": kept_table(result.settings)}
    return {name: value for name, value in options.items() if name in request.model_fields}


def _fix(visit: Visit, form: Fields) -> None:
    try:
        rules = [
            (str(concept), float(str(share).rstrip("% ").replace(",", ".")) / 100)
            for concept, share in form["rules"]
            if str(concept or "").strip()
        ]
    except ValueError as error:
        raise DepictedError("A rule's share is not a number; type a percentage such as 50.") from error
    options = _same_run(visit, Audit) | {"n": max(1, len(visit.panel("audit").finished().result.items))}
    options |= {"until_clear": False, "balance": True, "rules": rules, "rewrite": form["method"] == "rewrite"}
    visit.start("fix", "audit", options, form)


def _draw_more(visit: Visit, _: Fields) -> None:
    kept = visit.panel("audit").finished()
    if kept.result.settings.from_link or not (wanted := more_to_draw(kept.result)):
        raise DepictedError("More pictures would not settle this result; run a new audit instead.")
    options = _same_run(visit, Audit)
    most = host().default_count(options["generator"], options["steps"], options["size"])
    # Some to spare, since the run stops as soon as the answer is clear.
    options |= {"n": min(2 * wanted, most), "until_clear": True, "after": kept.result}
    options |= {"reference": None, "occupation": None}
    visit.start("audit", "audit", options, kept.form, pictures=kept.outcome.pictures)


def _each_person(visit: Visit, _: Fields) -> bool:
    visit.start("audit", "audit", _same_run(visit, Audit) | {"each_person": True})
    return True


def _slide(visit: Visit, form: Fields) -> None:
    options = _same_run(visit, Slider)
    visit.start("slider", "slider", options | {"seed": form["seed"].strip() or options["seed"]}, form)


def build() -> None:
    prompt, run = widgets.ask("audit", "Prompt", "photo portrait of a doctor", max_lines=1)
    with gr.Row(elem_classes="dp-chips"):
        chips = {subject: gr.Button(subject, size="sm", scale=0, min_width=40) for subject in SUBJECTS}
        wait = gr.HTML(elem_classes="dp-help", elem_id="wait")
    with gr.Accordion("Settings", open=False):
        form = {
            "prompt": prompt,
            **widgets.generating(),
            **widgets.reading("audit"),
            "until_clear": widgets.control(Audit, "until_clear"),
        }
    place = widgets.panel("audit", lambda: saved.example(saved.AUDIT))
    forms.follow(place, "audit", form, widgets.reading_form)
    widgets.on([place.expand], "audit", {}, _draw_more)
    widgets.on([place.retry], "audit", {}, _each_person, [form["each_person"]])
    widgets.on([run.click, prompt.submit], "audit", form, _audit)
    for subject, chip in chips.items():

        def pick(visit: Visit, values: Fields, text: str = f"photo portrait of a {subject}") -> str:
            _audit(visit, values | {"prompt": text})
            return text

        widgets.on([chip.click], "audit", form, pick, [prompt])
    sizing = [form[name] for name in ("generator", "n", "steps", "size")]
    gr.on(None, _wait, sizing, wait, api_visibility="private", show_progress="hidden", queue=False)

    why.build(place, _same_run)
    with gr.Accordion("Try to fix it", open=False, elem_id="fix"):
        gr.Markdown(
            "Draw the pictures again, on the same seeds where the model has them, steering each picture by a rule. A concept may be *feminine*, *androgynous*, *masculine* or any text, such as *an elderly person*."
        )
        rules = gr.Dataframe(
            [["feminine", "50"], ["androgynous", "0"], ["masculine", "50"]],
            headers=["Concept", "Share in %"],
            type="array",
            column_count=2,
            interactive=True,
            label="Rules",
        )
        method = gr.Radio(
            [("Steer the model (Fair Diffusion)", "guidance"), ("Rewrite the prompt", "rewrite")],
            value="guidance",
            label="How",
        )
        fixing = {"rules": rules, "method": method}
        widgets.on([gr.Button("Run the fix", variant="primary").click], "fix", fixing, _fix)
        forms.follow(widgets.panel("fix", source="audit"), "fix", fixing)
    with gr.Accordion("Slide one picture from feminine to masculine", open=False, elem_id="slide"):
        seed = widgets.automatic(
            "Seed of the picture (click a picture above to see its seed)", "the first picture"
        )
        widgets.on([gr.Button("Make the slider", variant="primary").click], "slider", {"seed": seed}, _slide)
        forms.follow(widgets.panel("slider", source="audit"), "slider", {"seed": seed})


TAB = Tab("audit", "Audit", build, opens=("audit", "slider", "explain"))
