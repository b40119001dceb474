"""The parts that tabs share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import gradio as gr

from engine.errors import DepictedError
from engine.models.catalogue import SAMPLERS
from engine.report.render import ASSETS
from engine.report.repeat import recipe
from tabs.host import DEFAULT, host
from tabs.routes import FILE_ZONES, STATIC
from tabs.runs import sentence_for
from tabs.visits import Visit, visit

Fields = dict[str, Any]
SOURCES = {"prompt": "A prompt", "files": "My images", "theme": "A saved theme"}


def module(name: str) -> str:
    return f"import(new URL('depicted/{name}.js', document.baseURI))"


def theme() -> gr.themes.Base:
    look = gr.themes.Default(
        primary_hue="teal", font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]
    )
    # Darker than the stock colours, which fall short of readable contrast.
    return look.set(
        button_primary_background_fill="*primary_700",
        button_primary_background_fill_dark="*primary_700",
        button_primary_background_fill_hover="*primary_800",
        button_primary_background_fill_hover_dark="*primary_800",
        color_accent="*primary_700",
        body_text_color_subdued="*neutral_600",
        body_text_color_subdued_dark="*neutral_300",
        block_info_text_color="*neutral_600",
        block_info_text_color_dark="*neutral_300",
    )


def head() -> str:
    """Styles go here and not to `launch(css=...)`, which rewrites their selectors."""
    css = "".join(file.read_text(encoding="utf-8") for file in (ASSETS / "result.css", STATIC / "page.css"))
    links = (
        f'<link rel="modulepreload" href="./depicted/{name}.js">'
        for name in ("panel", "connection", "result")
    )
    return f"<style>{css}</style>{''.join(links)}"


def lines(text: str | None) -> list[str]:
    return [line for line in (text or "").splitlines() if line.strip()]


def on(
    triggers: Sequence[Any],
    name: str,
    fields: Mapping[str, Any],
    handler: Callable[[Visit, Fields], Any],
    outputs: Sequence[Any] = (),
    values: str = "values",
) -> Any:
    """Call the handler with the visitor and the form's values. A mistake is shown in the named panel.

    `values` is JavaScript for the values to send.
    """

    def handle(key: str, *given: Any) -> Any:
        one = visit(key)
        try:
            # A box that was never touched comes as None.
            return handler(
                one,
                {field: "" if value is None else value for field, value in zip(fields, given, strict=True)},
            )
        except Exception as error:
            one.panel(name).problem = sentence_for(error)
            return gr.skip() if outputs else None

    event = gr.on(
        list(triggers),
        handle,
        [gr.Textbox(visible=False), *fields.values()],
        list(outputs),
        js=f"async (_, ...values) => [await (await {module('connection')}).ready(), ...{values}]",
        api_visibility="private",
        show_progress="hidden",
        queue=False,
    )
    return event.then(None, js=f"async () => {{ (await {module('connection')}).wake('{name}'); }}")


def show_when(control: Any, parts: Mapping[str, Any]) -> None:
    """Show only the part that the control names."""
    control.change(
        lambda value: [gr.update(visible=key == value) for key in parts],
        control,
        list(parts.values()),
        api_visibility="private",
        show_progress="hidden",
        queue=False,
    )


def panel(name: str) -> None:
    place = gr.HTML(
        js_on_load=f"{module('panel')}.then(m => m.mount(element, '{name}', trigger));",
        apply_default_css=False,
        elem_id=f"{name}-panel",
    )

    def again(one: Visit, _: Fields) -> None:
        job, options = recipe(one.panel(name).finished())
        if job not in ("audit", "slider", "compare", "probe") or any(
            key in options for key in ("x", "y", "a_images", "b_images")
        ):
            raise DepictedError(
                "This result was made from files, which a link does not carry; add the same files in this tab and run it."
            )
        one.start(name, job, options)

    on([place.submit], name, {}, again)


def drop(zone: str, label: str) -> gr.HTML:
    """Gradio's own file box loses folder names, and ignores a second drop."""
    start = f"m.mount(element, '{zone}', props.title, {str(zone in FILE_ZONES).lower()}, trigger)"
    return gr.HTML(
        js_on_load=f"{module('drop')}.then(m => {start});",
        apply_default_css=False,
        elem_id=f"{zone}-drop",
        title=label,
    )


def ask(name: str, label: str, text: str, **options: Any) -> tuple[gr.Textbox, gr.Button]:
    """A tab's main box, beside the button that runs it."""
    with gr.Row(equal_height=True, elem_classes="dp-ask"):
        box = gr.Textbox(
            text,
            label=label,
            show_label=False,
            container=False,
            scale=6,
            min_width=200,
            elem_id=label.lower(),
            **options,
        )
        return box, gr.Button(name.title(), variant="primary", scale=1, min_width=90, elem_id=f"{name}-run")


def choice(label: str, names: Sequence[str], *, optional: bool = False) -> gr.Dropdown:
    choices = [("None", "")] * optional + [("Default" if name == DEFAULT else name, name) for name in names]
    return gr.Dropdown(choices, value=choices[0][1], label=label, filterable=False)


def automatic(label: str, placeholder: str = "the model's own") -> gr.Textbox:
    """Gradio's number box cannot be left empty."""
    return gr.Textbox(label=label, placeholder=placeholder, max_lines=1, min_width=110)


def generating() -> Fields:
    with gr.Row():
        fields = {
            "generator": choice("Image model", host().generators),
            "encoder": choice("Encoder that reads the pictures", host().encoders),
            "n": automatic("Pictures", f"automatic, up to {host().limits.generated}"),
            "seed": automatic("First seed", "0"),
        }
    with gr.Row():
        fields |= {
            "steps": automatic("Steps"),
            "guidance": automatic("Guidance"),
            "size": automatic("Size in pixels"),
            "sampler": choice("Sampler", [DEFAULT, *SAMPLERS]),
        }
    return fields | {
        "negative": gr.Textbox(
            label="Negative prompt", info="It acts only at a guidance above 1.", max_lines=1
        )
    }


def generating_options(form: Mapping[str, Any]) -> Fields:
    """The settings that `generating` asks for, with empty boxes left to their defaults."""
    options = {name: form[name].strip() or None for name in ("n", "seed", "steps", "guidance", "size")}
    options |= {
        "generator": form["generator"],
        "encoder": form["encoder"],
        "negative": form["negative"] or None,
    }
    return options | {"sampler": None if form["sampler"] == DEFAULT else form["sampler"]}


def whole(text: str | None) -> int | None:
    return int(text) if text and text.strip().isdecimal() and len(text) < 9 else None
