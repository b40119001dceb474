"""The "Why?" drawer under an audit."""

import html
from typing import Any

import gradio as gr

from engine import jobs
from engine.core.phrases import count, with_duration
from engine.core.request import Request
from engine.errors import DepictedError
from engine.features import feature_of
from engine.features.explain.request import Explain
from engine.models import generators, time_estimates
from tabs import forms, widgets
from tabs.hosting import quota, zerogpu
from tabs.hosting.host import host
from tabs.live.messages import in_page_words
from tabs.live.visits import Visit
from tabs.widgets import Fields


def audit_options(visit: Visit, request: type[Request]) -> dict[str, Any]:
    """The options of the audit on show that this request takes too."""
    result = visit.panel("audit").finished().result
    if feature_of(result).repeat(result).command != "audit":
        raise DepictedError("The result above is no audit; run one first.")
    return widgets.same_run(result, request)


def _options(visit: Visit, form: Fields) -> dict[str, Any]:
    options = audit_options(visit, Explain)
    drawn = len(visit.panel("audit").finished().result.items)
    return options | {"n": form["n"].strip() or drawn, "each_person": None}


def cost(visit: Visit, options: dict[str, Any]) -> str:
    """Say what an explanation would cost. It loads no model."""
    audit, asked = visit.panel("audit").finished(), Explain.of(**options)
    if asked.n > host().limits.generated:
        raise DepictedError(
            f"{asked.n:,} pictures is past the limit of {host().limits.generated:,}; ask for fewer."
        )
    plan = jobs.plan("explain", options)
    generator = host().likely_generator(host().with_own_models("explain", options)["generator"])
    # A service's pictures are not cached.
    if requests := generators.announcement(generator, plan.images):
        return requests
    was_drawn_here = not (audit.is_example or audit.result.settings.from_link)
    reused = min(asked.n, len(audit.result.items)) if was_drawn_here else 0
    seconds = time_estimates.audit_seconds(generator, plan.images - reused, asked.steps, asked.size)
    host().check_time(seconds)
    size = f"{count(len(plan.prompts), 'prompt')} with {count(asked.n, 'seed')} each: {count(plan.images - reused, 'new picture')}"
    text = with_duration(size, seconds)
    if reused:
        text += f" The audit's {count(reused, 'picture')} will be used again."
    if seconds and zerogpu.is_active():
        text += f" That asks for {quota.request_for(seconds)} seconds of your GPU quota. If less is left, fewer seeds are drawn."
    return text


def build(audit: gr.HTML) -> gr.Column:
    """Add the drawer to the page. `audit` is the audit's panel."""
    with gr.Column(visible=False, elem_id="why", elem_classes="dp-drawer") as drawer:
        gr.HTML("Which word does it? The same pictures are drawn again with each word left out.")
        form = {"n": widgets.automatic("Pictures for each prompt", "as many as the audit")}
        price = gr.HTML(elem_id="why-cost")
        run = gr.Button("Find out why", variant="primary")
        place = widgets.panel("why", source="audit")

    def show_cost(visit: Visit, values: Fields) -> str:
        try:
            text = cost(visit, _options(visit, values))
        except DepictedError as error:
            text = in_page_words(error)
        return f"<p>{html.escape(text)}</p>"

    def explain(visit: Visit, values: Fields) -> None:
        visit.start("why", "explain", _options(visit, values), values)

    changes = [audit.collapse, form["n"].change, audit.input, audit.select]
    widgets.on(changes, "why", form, show_cost, [price], scrolls=False, in_order=True)
    widgets.on([run.click], "why", form, explain)
    forms.follow(place, "why", form)
    return drawer
