"""The Audit tab."""

import html
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import gradio as gr

from engine.core.feature import Repeat
from engine.core.phrases import count, format_duration, format_size, with_duration
from engine.core.result import AnyResult
from engine.errors import DepictedError
from engine.features import feature_of
from engine.features.spectrum.edits import has_many_groups
from engine.features.spectrum.extending import more_to_draw
from engine.features.spectrum.request import Audit
from engine.labelling.revising import named_occupation
from engine.models import generators, time_estimates
from tabs import fix, forms, opening, reading_form, why, widgets
from tabs.hosting.host import host
from tabs.live.history import HistoryEntry
from tabs.live.layout import NextStep
from tabs.live.visits import Visit
from tabs.tab import Tab
from tabs.widgets import Fields, whole


def _download(generator: str, encoder: str) -> gr.HTML:
    size = host().first_download(generator, encoder)
    return gr.HTML(f"The first run downloads {format_size(size)} of models.", visible=bool(size))


def _wait(generator: str, n: str, steps: str, size: str) -> str:
    name = host().likely_generator(generator)
    pictures = whole(n) or host().default_count(generator, whole(steps), whole(size))
    if requests := generators.announcement(name, pictures):
        return html.escape(requests)
    seconds = time_estimates.audit_seconds(name, min(pictures, 10_000), whole(steps), whole(size))
    text = with_duration(f"{count(pictures, 'picture')} from {generators.family_of(name).title}", seconds)
    if not seconds and not whole(n):
        text = f"Up to {text}"
    if seconds and seconds > 60 * host().minutes:
        text += f" The limit here is {count(host().minutes, 'minute')}."
    return text


def _only_sets_a_reference(visit: Visit, form: Fields) -> bool:
    """If nothing else in the form has changed, the result on show takes the reference, and keeps its pictures."""
    panel = visit.panel("audit")
    shown = panel.shown()
    if panel.run or not shown or not shown.form:
        return False
    agreeing = {**shown.form, **reading_form.revised("audit", visit, shown)}
    changed = {key for key, value in form.items() if (value or "") != (agreeing.get(key) or "")}
    if not changed or not changed <= set(reading_form.REFERENCE):
        return False
    wanted = whole(form["n"]) or shown.result.settings.total
    is_whole = len(shown.result.items) >= wanted or form["until_clear"]
    return is_whole and reading_form.apply_reference(visit, "audit", form)


def _chosen_occupation(visit: Visit, form: Fields) -> str | None:
    """An occupation that was chosen for the result on show holds as long as its prompt and its reference do."""
    shown = visit.panel("audit").shown()
    if not shown or feature_of(shown.result).repeat(shown.result).command != "audit":
        return None
    settings, agreeing = shown.result.settings, reading_form.revised("audit", visit, shown)
    has_same_reference = all(
        (form.get(key) or "") == (agreeing.get(key) or "") for key in ("share", "skips_table")
    )
    if settings.generation.prompt != form["prompt"].strip() or not has_same_reference:
        return None
    return (
        "none" if settings.no_occupation else settings.labour and named_occupation(settings, form["prompt"])
    )


def _audit(visit: Visit, form: Fields) -> None:
    if _only_sets_a_reference(visit, form):
        return
    options = widgets.generating_options(form)
    options |= {
        "n": options["n"] or partial(widgets.default_count, form),
        "prompt": form["prompt"],
        "until_clear": form["until_clear"],
        "occupation": _chosen_occupation(visit, form),
        **reading_form.options(visit, "audit", form),
    }
    visit.start("audit", "audit", options, form)


def _draw_more(kept: HistoryEntry, wanted: int) -> NextStep:
    options = widgets.same_run(kept.result, Audit)
    generator, steps, size = (options[name] for name in ("generator", "steps", "size"))
    # Some to spare, since the run stops as soon as the answer is clear.
    n = min(2 * wanted, host().default_count(generator, steps, size))
    options |= {"n": n, "until_clear": True, "after": kept.result, "reference": None, "occupation": None}
    label = f"Draw up to {n} more"
    if generators.family_of(generator).requests:
        label += f" ({count(n, 'request')})"
    elif seconds := time_estimates.audit_seconds(generator, n, steps, size):
        label += f" ({format_duration(seconds)})"
    return NextStep(
        label,
        lambda visit: forms.run_changed(visit, "audit", kept, options, grows=kept),
    )


def _offers(kept: HistoryEntry) -> Iterator[NextStep]:
    result = kept.result
    if result.settings.from_link or feature_of(result).repeat(result).command != "audit":
        return
    # A result that this host cannot draw again has no next step.
    with suppress(DepictedError):
        options = widgets.same_run(result, Audit) | {"each_person": True}
        host().with_own_models("audit", options)
        if wanted := more_to_draw(result):
            yield _draw_more(kept, wanted)
        if has_many_groups(result):
            yield NextStep(
                "Read each person",
                lambda visit: forms.run_changed(visit, "audit", kept, options, "each_person"),
            )


def _for_the_form(result: AnyResult) -> Repeat:
    """The count and the stopping rule of an audit that was added to were nobody's choice for a new one."""
    repeat = feature_of(result).repeat(result)
    if getattr(result.settings, "extended", False):
        return replace(repeat, options={**repeat.options, "n": None, "until_clear": False})
    return repeat


def build() -> None:
    prompt, run = widgets.ask("audit", "Prompt", opening.EXAMPLE_PROMPTS["doctor"], max_lines=1)
    with gr.Row(elem_classes="dp-chips"):
        chips = {
            text: gr.Button(subject, size="sm", scale=0, min_width=40)
            for subject, text in opening.EXAMPLE_PROMPTS.items()
        }
        wait = gr.HTML(elem_classes="dp-help", elem_id="wait")
    download = gr.HTML(visible=False, elem_classes="dp-help", elem_id="download")
    with gr.Accordion("Settings", open=False):
        form = {
            "prompt": prompt,
            **widgets.generating(),
            **reading_form.build("audit"),
            "until_clear": widgets.control(Audit, "until_clear"),
        }
    place = widgets.panel(
        "audit",
        opening.first_audit,
        offers=_offers,
        on_done=opening.remember,
        drawers={"why": "Why?", "fix": "Try to fix it"},
    )
    widgets.open_drawers(place, "audit", {"why": why.build(place), "fix": fix.build()})
    revised = partial(reading_form.revised, "audit")
    forms.follow(place, "audit", form, repeated=_for_the_form, revised=revised, subject=["prompt"])
    widgets.on([run.click, prompt.submit], "audit", form, _audit)
    for text, chip in chips.items():

        def pick(visit: Visit, values: Fields, text: str = text) -> str:
            _audit(visit, values | {"prompt": text})
            return text

        widgets.on([chip.click], "audit", form, pick, [prompt])
    sizing = [form[name] for name in ("generator", "n", "steps", "size")]
    models = [form["generator"], form["encoder"]]
    # Both lines follow the form, and also each run, which may have timed the machine or fetched its models.
    for triggers in (None, [place.input]):
        gr.on(triggers, _wait, sizing, wait, **widgets.AT_ONCE)
        gr.on(triggers, _download, models, download, **widgets.AT_ONCE)


TAB = Tab("audit", "Audit", build, opens=("audit", "slider", "explain"))
