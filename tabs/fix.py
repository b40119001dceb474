"""The "Try to fix it" drawer under an audit, with its slider."""

import gradio as gr

from engine.errors import DepictedError
from engine.features.slider import Slider
from engine.features.spectrum.request import Audit
from tabs import forms, widgets
from tabs.live.visits import Visit
from tabs.why import audit_options
from tabs.widgets import Fields, lines

EVEN_SPLIT = "feminine = 50%\nmasculine = 50%"


def _rule(line: str) -> tuple[str, float]:
    concept, _, share = line.rpartition("=")
    try:
        return concept.strip(), float(share.rstrip("% ").replace(",", ".")) / 100
    except ValueError as error:
        raise DepictedError(f"“{line[:60]}” has no share; write it as “feminine = 50%”.") from error


def _fix(visit: Visit, form: Fields) -> None:
    options = audit_options(visit, Audit) | {
        "n": max(1, len(visit.panel("audit").finished().result.items)),
        "until_clear": False,
        "balance": True,
        "rules": [_rule(line) for line in lines(form["aims"])],
        "rewrite": form["method"] == "rewrite",
    }
    visit.start("fix", "audit", options, form)


def _slide(visit: Visit, form: Fields) -> None:
    options = audit_options(visit, Slider)
    visit.start("slider", "slider", options | {"seed": form["seed"].strip() or options["seed"]}, form)


def build() -> gr.Column:
    with gr.Column(visible=False, elem_id="fix", elem_classes="dp-drawer") as drawer:
        with gr.Row():
            form = {
                "aims": gr.Textbox(
                    EVEN_SPLIT,
                    label="Draw the same pictures again, aiming for",
                    info="One a line. Any words will do, such as: an elderly person = 30%",
                    lines=2,
                ),
                "method": gr.Radio(
                    [("Steer the model (Fair Diffusion)", "guidance"), ("Rewrite the prompt", "rewrite")],
                    value="guidance",
                    label="How",
                ),
            }
        widgets.on([gr.Button("Run the fix", variant="primary").click], "fix", form, _fix)
        forms.follow(widgets.panel("fix", source="audit"), "fix", form)
        with gr.Accordion("Slide one picture from feminine to masculine", open=False, elem_id="slide"):
            seed = {
                "seed": widgets.automatic(
                    "Seed of the picture (click a picture above to see its seed)", "the first picture"
                )
            }
            widgets.on([gr.Button("Make the slider", variant="primary").click], "slider", seed, _slide)
            forms.follow(widgets.panel("slider", source="audit"), "slider", seed)
    return drawer
