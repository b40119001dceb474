"""The parts that tabs share."""

import html
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import gradio as gr

from engine.core.feature import Repeat
from engine.core.request import Options, Request
from engine.core.result import AnyResult, Outcome
from engine.errors import DepictedError
from engine.features import COMMANDS, feature_of
from engine.formats.html import ASSETS
from engine.labelling.reference_figures import kept_table
from engine.models.generators.catalogue import SAMPLERS
from engine.references import US_EVERYWHERE
from engine.shared.options import Encoding, Generating
from tabs.hosting.host import DEFAULT, check_visitors_options, host
from tabs.live.history import HistoryEntry
from tabs.live.layout import PANELS, ZONES, NextStep, PanelSpec, Zone
from tabs.live.messages import in_page_words
from tabs.live.routes import STATIC
from tabs.live.visits import Visit, find_visit

Fields = dict[str, Any]
FIRST_MODULES = (
    "panel", "connection", "result", "memory", "dropdowns", "history", "judging", "downloads", "plots", "viewport",
    "real_faces", "opening",
)  # fmt: skip
VISIT_KEY = gr.Textbox(visible=False, container=False, render=False)
"""The input in which every event sends its visit's key. The page renders it once."""
AT_ONCE: Fields = {"api_visibility": "private", "show_progress": "hidden", "queue": False}
"""For an event that only changes the form, and so needs neither a visit nor the queue."""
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


def head(first_panel: str) -> str:
    """Styles go here and not to `launch(css=...)`, which rewrites their selectors."""
    css = "".join(file.read_text(encoding="utf-8") for file in (ASSETS / "result.css", STATIC / "page.css"))
    links = "".join(f'<link rel="modulepreload" href="./depicted/{name}.js">' for name in FIRST_MODULES)
    early = f"<script>{module('connection')}.then(m => m.watch('{first_panel}'));</script>"
    return f"<style>{css}</style>{links}{early}"


def pole_options(visit: Visit, form: Fields, are_texts: bool, zone_prefix: str = "") -> Fields:
    """Give A and B from their boxes, or else from their drop zones."""
    if not are_texts:
        return {f"{side}_images": visit.entries(zone_prefix + side) for side in "ab"}
    for side in "ab":
        # An empty box must not stand for the default, which is not what it shows.
        if not lines(form[side]):
            raise DepictedError(
                f"The box for {side.upper()} is empty; type a text, such as “a young person”."
            )
    return {side: lines(form[side]) for side in "ab"}


def filled(form: Mapping[str, Any], *boxes: str) -> Fields:
    """Give the text of these boxes. An empty one is None, which leaves its option at the default."""
    return {name: form[name].strip() or None for name in boxes}


def same_run(result: AnyResult, request: type[Request]) -> Fields:
    """The options that made this result, as far as the request takes them."""
    options = with_hosts_reader(feature_of(result).repeat(result).options)
    if options.get("lora"):
        raise DepictedError("The audit above used a LoRA, which this app does not load; run one here first.")
    if result.settings.own_table:
        options["reference"] = kept_table(result.settings)
    # A result may name any file as its workflow, and only the host's own is ever opened.
    options.pop("workflow", None)
    return {name: value for name, value in options.items() if name in request.model_fields}


def lines(text: str | None) -> list[str]:
    return [line for line in (text or "").splitlines() if line.strip()]


def on(
    triggers: Sequence[Any],
    name: str,
    fields: Mapping[str, Any],
    handler: Callable[[Visit, Fields], Any],
    outputs: Sequence[Any] = (),
    values: str = "values",
    *,
    beside: gr.HTML | None = None,
    scrolls: bool = True,
    in_order: bool = False,
) -> Any:
    """Call the handler with the visitor and the form's values.

    A mistake is shown `beside` its cause, or else in the named panel. `values` is JavaScript for the values to send.
    With `in_order`, a call waits for the one before it, so that a late answer cannot replace a newer one.
    """
    targets = [*outputs, beside] if beside else list(outputs)

    def handle(key: str, *given: Any) -> Any:
        try:
            visit = find_visit(key)
        except DepictedError as error:
            raise gr.Error(str(error), print_exception=False) from error
        # A box that was never touched comes as None.
        form = {field: "" if value is None else value for field, value in zip(fields, given, strict=True)}
        try:
            answer = handler(visit, form)
        except Exception as error:
            if beside:
                return {beside: f'<p class="dp-problem" role="alert">{html.escape(in_page_words(error))}</p>'}
            visit.panel(name).report(in_page_words(error))
            return gr.skip() if outputs else None
        return {**(answer or {}), beside: ""} if beside else answer

    event = gr.on(
        list(triggers),
        handle,
        [VISIT_KEY, *fields.values()],
        targets,
        js=f"async (_, ...values) => [await (await {module('connection')}).ready(), ...{values}]",
        api_visibility="private",
        show_progress="hidden",
        # Only a queued event carries the visitor's identity to ZeroGPU. The handler returns at once.
        queue=True,
        trigger_mode="always_last" if in_order else "multiple",
    )
    # A mistake beside its cause must not be scrolled away from.
    wake = f"wake(mistake ? null : '{name}')" if scrolls else "wake()"
    return event.then(None, beside, js=f"async (mistake) => {{ (await {module('connection')}).{wake}; }}")


def message(name: str | None = None) -> gr.HTML:
    """A place for `on` to report in. Its handler then answers with a dictionary of outputs."""
    return gr.HTML(apply_default_css=False, elem_classes="dp-message", elem_id=name)


def show_when(control: Any, parts: Mapping[str, Any]) -> None:
    """Show only the part that the control names."""

    def show(value: str) -> dict[Any, Any]:
        # A list of one update would be taken for a lone part's new text.
        return {part: gr.update(visible=key == value) for key, part in parts.items()}

    control.change(show, control, list(parts.values()), **AT_ONCE)


def needs_files(repeat: Repeat) -> bool:
    declared = COMMANDS[repeat.command].request.options()
    files = [value for option, value in repeat.options.items() if declared[option].holds]
    return any(value and not isinstance(value, float) and value != US_EVERYWHERE for value in files)


def _repeated(result: AnyResult) -> Repeat:
    repeat = feature_of(result).repeat(result)
    if needs_files(repeat):
        raise DepictedError(
            "This result was made from files, which a link does not carry; add the same files in this tab and run it."
        )
    return repeat


def with_hosts_reader(options: Options) -> Fields:
    """The page has no choice of reader, so a result from elsewhere is run again with this host's."""
    return {name: value for name, value in options.items() if name != "reader"}


def panel(
    name: str,
    example: Callable[[], Outcome] | None = None,
    *,
    source: str | None = None,
    repeated: Callable[[AnyResult], Repeat] = _repeated,
    offers: Callable[[HistoryEntry], Iterable[NextStep]] = lambda kept: (),
    on_done: Callable[[HistoryEntry], None] = lambda kept: None,
    drawers: Mapping[str, str] | None = None,
) -> gr.HTML:
    """A place for results, with streaming, Stop, the history, the link and the downloads.

    Its `select` event asks for the form to be filled in, and `input` says that its history has changed.
    `drawers` are the titles, by key, of buttons that open a column under the panel: see `open_drawers`.
    """
    PANELS[name] = PanelSpec(example, source, offers, on_done)
    place = gr.HTML(
        js_on_load=f"{module('panel')}.then(m => m.mount(element, '{name}', trigger, {json.dumps(drawers or {})}));",
        apply_default_css=False,
        elem_id=f"{name}-panel",
    )

    def run_again(visit: Visit, _: Fields) -> None:
        repeat = repeated(visit.panel(name).finished().result)
        declared = COMMANDS[repeat.command].request.options()
        typed = {key: value for key, value in repeat.options.items() if not declared[key].holds}
        check_visitors_options(repeat.command, typed)
        visit.start(name, repeat.command, with_hosts_reader(repeat.options), mark=repeat.arrange)

    def take_offer(visit: Visit, _: Fields) -> None:
        if offer := visit.panel(name).take_offer():
            visit.begin(name, offer)

    def take_next_step(visit: Visit, form: Fields) -> None:
        visit.panel(name).finished()
        if not (chosen := [one for one in visit.panel(name).offers() if one.label == form["label"]]):
            raise DepictedError("The result has changed since that button was shown; choose again.")
        chosen[0].take(visit)

    label = f"[(await {module('panel')}).pressed.offer]"
    on([place.expand], name, {"label": gr.Textbox(visible=False)}, take_next_step, values=label)
    on([place.submit], name, {}, run_again)
    on([place.apply], name, {}, take_offer)
    return place


def open_drawers(place: gr.HTML, name: str, columns: Mapping[str, gr.Column]) -> None:
    """Show each column while its button is pressed, and put the rest of the panel's result under them."""
    updates = (
        f"{json.dumps(list(columns))}.map(key => ({{__type__: 'update', visible: key === pressed.drawer}}))"
    )
    place.collapse(
        None,
        None,
        list(columns.values()),
        js=f"async () => {{ const {{ pressed }} = await {module('panel')}; return {updates}; }}",
    )
    gr.HTML(
        js_on_load=f"{module('panel')}.then(m => element.append(m.restOf('{name}')));",
        apply_default_css=False,
        elem_id=f"{name}-rest",
    )


def drop(zone: str, label: str, *, one_file: bool = False, keeps_tables: bool = False) -> gr.HTML:
    """A place for images, or for one file. Gradio's own file box loses folder names, and ignores a second drop."""
    ZONES[zone] = Zone(label, holds_images=not one_file, keeps_tables=keeps_tables)
    start = f"m.mount(element, '{zone}', props.title, {json.dumps(one_file)}, trigger)"
    return gr.HTML(
        js_on_load=f"{module('drop')}.then(m => {start});",
        apply_default_css=False,
        elem_id=f"{zone}-drop",
        title=label,
    )


def run_button(name: str, label: str, **options: Any) -> gr.Button:
    return gr.Button(label, variant="primary", elem_id=f"{name}-run", **options)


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
        return box, run_button(name, name.title(), scale=1, min_width=90)


def _dropdown(label: str, names: Sequence[str], *, optional: bool = False) -> gr.Dropdown:
    choices = [("Default" if name == DEFAULT else name, name) for name in names]
    if optional:
        choices.insert(0, ("None", ""))
    return gr.Dropdown(choices, value=choices[0][1], label=label, filterable=False)


def automatic(label: str, placeholder: str = "the model's own") -> gr.Textbox:
    """Gradio's number box cannot be left empty."""
    return gr.Textbox(label=label, placeholder=placeholder, max_lines=1, min_width=110)


def control(request: type[Request], name: str, placeholder: str = "the model's own") -> Any:
    """The dropdown, checkbox or box for one of a request's options."""
    option = request.options()[name]
    if option.model:
        return _dropdown(option.label, host().models[option.model], optional=option.second)
    if request.model_fields[name].annotation is bool:
        return gr.Checkbox(label=option.label)
    return automatic(option.label, placeholder)


def text_encoder() -> gr.Dropdown:
    return _dropdown(Encoding.options()["encoder"].label, host().text_encoders())


def encoders_follow(
    place: gr.HTML, switch: Any, is_textless: Callable[[Any], bool], *dropdowns: gr.Dropdown
) -> None:
    """Offer an encoder that reads no text only while the switch says that none is needed.

    `place` is the tab's panel, which tells when the tab is first opened.
    """

    def offer(value: Any, *chosen: str) -> Any:
        unfit = () if is_textless(value) else set(host().models["encoder"]) - set(host().text_encoders())
        updates = {}
        for dropdown, name in zip(dropdowns, chosen, strict=True):
            choices = [choice for choice in dropdown.choices if choice[1] not in unfit]
            updates[dropdown] = gr.update(choices=choices)
            if name in unfit:
                updates[dropdown]["value"] = choices[0][1]
        return updates

    # The dropdowns are built with every choice, which is what a restarted server accepts.
    triggers = [place.select, switch.change, *(dropdown.change for dropdown in dropdowns)]
    gr.on(triggers, offer, [switch, *dropdowns], list(dropdowns), preprocess=False, **AT_ONCE)


def generating(only_texts: bool = True) -> Fields:
    labels = {name: option.label for name, option in Generating.options().items()}
    with gr.Row():
        fields = {
            "generator": control(Generating, "generator"),
            "encoder": text_encoder() if only_texts else control(Encoding, "encoder"),
            "n": control(Generating, "n", f"automatic, up to {host().limits.generated}"),
            "seed": control(Generating, "seed", "0"),
        }
    with gr.Row():
        fields |= {name: control(Generating, name) for name in ("steps", "guidance", "size")}
        fields["sampler"] = _dropdown(labels["sampler"], [DEFAULT, *SAMPLERS])
    fields["negative"] = gr.Textbox(
        label=labels["negative"], info="It acts only at a guidance above 1.", max_lines=1
    )
    return fields


def generating_options(form: Mapping[str, Any]) -> Fields:
    """The settings that `generating` asks for, with empty boxes left to their defaults."""
    options = filled(form, "n", "seed", "steps", "guidance", "size")
    sampler = None if form["sampler"] == DEFAULT else form["sampler"]
    models = {"generator": form["generator"], "encoder": form["encoder"]}
    return options | models | {"negative": form["negative"] or None, "sampler": sampler}


def whole(text: str | None) -> int | None:
    return int(text) if text and text.strip().isdecimal() and len(text) < 9 else None


def default_count(form: Mapping[str, Any]) -> int:
    """Count the pictures of an audit with the settings that `generating` asks for, at the present pace."""
    return host().default_count(form["generator"], whole(form["steps"]), whole(form["size"]))
