"""The Studies tab."""

import html
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import gradio as gr

from engine.core.feature import Opened, Repeat
from engine.core.phrases import count, short, with_duration
from engine.core.request import Options
from engine.core.result import AnyResult
from engine.errors import DepictedError
from engine.features import feature_of
from engine.features.rank.joining import Entrant, entrants_of, with_distinct_names
from engine.features.rank.matching import model_named
from engine.features.rank.run import ranking
from engine.features.rank.versus import compared
from engine.features.study.conditions import MAX_CONDITIONS, conditions_of, default_baseline
from engine.features.study.imported_images import manifest_columns
from engine.features.study.recover import suite_of
from engine.features.study.request import NO_CONDITION, Suite
from engine.features.study.summary import SCHEMA as STUDY
from engine.shared.notes import about_prompts
from tabs import forms, reading_form, saved, widgets
from tabs.hosting.host import host
from tabs.hosting.studies import BUILT_IN, FOLDERS, MODELS, planned
from tabs.live.history import HistoryEntry
from tabs.live.visits import Visit
from tabs.tab import Tab
from tabs.widgets import Fields

OWN = "my own"
SAMPLE = """template: photo portrait of a {identity} {subject}
axes:
  subject: [doctor, nurse]
  identity: {neutral: "", female: female, male: male}
settings: {n: 10}
comparisons:
  - {axis: identity, x: female, y: male}"""


def _options(visit: Visit, form: Fields) -> Fields:
    options = widgets.generating_options(form)
    # A list that was left as it was gives way to the model that the suite names.
    untouched = {"generator": host().models["generator"][0], "encoder": host().text_encoders()[0]}
    options |= {name: None for name, first in untouched.items() if options[name] == first}
    return options | {
        **reading_form.options(visit, "studies", form),
        "design": form["text"] if form["design"] == OWN else form["design"],
        "column": form["column"].strip() or None,
        "name": form["name"].strip() or None,
    }


def _cost(visit: Visit, form: Fields) -> str:
    """The cost, and the prompts as the generator will get them."""
    options = _options(visit, form)
    vetted = planned(options)
    for name in MODELS:
        if (
            options[name]
            and (named := vetted.study.design.settings.get(name, options[name])) != options[name]
        ):
            raise DepictedError(
                f"The suite's {name} is “{short(str(named))}”, and Settings have “{options[name]}”; change one of them."
            )
    vetted.check()
    prompts = [entry.prompt for entry in vetted.study.prompts]
    size = f"{count(len(prompts), 'prompt')} and {count(vetted.study.images, 'picture')}"
    cost = with_duration(size, vetted.seconds())
    cost = vetted.requests() or cost
    said = "".join(
        f"<p>{html.escape(text)}</p>" for text in (cost, *(note.text for note in about_prompts(prompts)))
    )
    listed = "".join(f"<li>{html.escape(prompt)}</li>" for prompt in prompts)
    is_open = " open" if len(prompts) <= 10 else ""
    return f"{said}<details{is_open}><summary>The prompts</summary><ol>{listed}</ol></details>"


def _run(visit: Visit, form: Fields) -> None:
    visit.start("studies", "suite", _options(visit, form), form)


def _run_folders(visit: Visit, form: Fields) -> None:
    if not (images := visit.entries("study-images")):
        raise DepictedError(
            "There are no pictures; add a ZIP or a folder, with a manifest or a sub-folder for each prompt."
        )
    options = {"design": form["matched"], "encoder": form["reader"], "images": images}
    options |= {"name": form["maker"].strip() or None, "layout": form["layout"].strip() or None}
    options |= {name: form[name] or None for name in ("condition", "baseline", "pair", "truth")}
    visit.start("studies", "suite", options | reading_form.options(visit, "studies", form), form)


def _repeated(result: AnyResult) -> Repeat:
    if result.schema is not STUDY:
        raise DepictedError(
            "This was made from studies, which a link does not carry; run each of them first."
        )
    design = suite_of(result, BUILT_IN)
    options = {
        name: value for name, value in feature_of(result).repeat(result).options.items() if name != "out"
    }
    return Repeat("suite", options | {"design": design})


def _form_of(options: Options) -> Fields:
    design = options["design"]
    return {"design": design} if design in BUILT_IN else {"design": OWN, "text": design}


def _of_this_visit(visit: Visit) -> Mapping[str, HistoryEntry]:
    panel = visit.panel("studies")
    with panel.lock:
        entries = list(panel.history.entries.values())
    return {kept.id: kept for kept in entries if kept.result.schema is STUDY and not kept.is_example}


def _titles(visit: Visit) -> dict[str, str]:
    """Every study that can be chosen, by its key."""
    own = enumerate(_of_this_visit(visit).items(), 1)
    return {name: name for name in saved.study_names()} | {
        key: kept.name or f"{short(kept.result.settings.name)}, your run {number}"
        for number, (key, kept) in own
    }


def _chosen(visit: Visit, key: str) -> HistoryEntry:
    if not key:
        raise DepictedError("A study is not chosen; pick one from the list.")
    return _of_this_visit(visit).get(key) or HistoryEntry(saved.study(key), is_example=True)


def _open(visit: Visit, form: Fields) -> None:
    kept = _chosen(visit, form["first"])
    if kept.is_example:
        visit.panel("studies").show_example(form["first"], kept.outcome)
    else:
        visit.panel("studies").show(kept)


def _opened(visit: Visit, key: str) -> Opened:
    kept = _chosen(visit, key)
    # A name that the visitor gave it in the history is the latest that they chose.
    named = kept.result.settings.called(kept.name)
    return Opened(replace(kept.result, settings=named), _titles(visit)[key], lambda: kept.outcome.pictures)


def _models(visit: Visit) -> list[tuple[str, str]]:
    """List every model that can be compared: its title, and its study's key with its name."""
    own = _of_this_visit(visit)
    return saved.model_choices() + [
        choice
        for key, title in _titles(visit).items()
        if key in own
        for choice in saved.models_of(own[key].result, key, title)
    ]


def _picked(visit: Visit, choice: str | None, condition: str | None) -> Entrant:
    key, _, model = (choice or "").partition(saved.IN_STUDY)
    if not key:
        raise DepictedError("A model is not chosen; pick one from each list.")
    entrants = entrants_of([_opened(visit, key)], condition)
    return model_named(model, entrants) if model else entrants[0]


def _conditions(visit: Visit, form: Fields) -> tuple[list[str], str | None]:
    """List the conditions that both models have, and the one of them that is chosen."""
    keys = [form[name].partition(saved.IN_STUDY)[0] for name in ("baseline", "model") if form[name]]
    each = [conditions_of(_chosen(visit, key).result) for key in keys]
    shared = [name for name in each[0] if all(name in own for own in each)] if each else []
    return shared, form["condition"] if form["condition"] in shared else next(iter(shared), None)


def _versus(visit: Visit, form: Fields) -> None:
    _, condition = _conditions(visit, form)
    picked = [_picked(visit, form[name], condition) for name in ("baseline", "model")]
    if form["baseline"] == form["model"]:
        raise DepictedError("Both lists name the same model; pick another, or run a study first.")
    visit.panel("studies").show(HistoryEntry(compared(with_distinct_names(picked))))


def _rank(visit: Visit, form: Fields) -> None:
    if not form["ranked"]:
        raise DepictedError("No study is chosen; pick the ones to rank.")
    studies = [_opened(visit, key) for key in form["ranked"]]
    visit.panel("studies").show(HistoryEntry(ranking(studies)))


def _two_models() -> list[gr.Dropdown]:
    choices, conditions = saved.model_choices(), conditions_of(saved.study(saved.FIVE_MODELS).result)
    # The lists gain this visit's studies, which a restarted server does not know as choices.
    listing = partial(gr.Dropdown, min_width=200, allow_custom_value=True)
    with gr.Row(equal_height=True):
        form = {
            "baseline": listing(choices, value=choices[0][1], label="First model"),
            "model": listing(choices, value=choices[1][1], label="Second model"),
            "condition": listing(
                conditions, value=next(iter(conditions), None), label="Under which condition"
            ),
        }
        compare = gr.Button("Compare the two", variant="primary", min_width=160)
    problem, lists = widgets.message(), [form["baseline"], form["model"]]

    def offer_conditions(visit: Visit, values: Fields) -> dict[Any, Any]:
        shared, chosen = _conditions(visit, values)
        return {form["condition"]: gr.update(choices=shared, value=chosen, visible=bool(shared))}

    changes = [one.change for one in lists]
    widgets.on(
        changes,
        "studies",
        form,
        offer_conditions,
        [form["condition"]],
        beside=problem,
        scrolls=False,
        in_order=True,
    )
    widgets.on([compare.click], "studies", form, _versus, beside=problem)
    return lists


def _new_study(reading: Fields) -> Fields:
    design = gr.Radio([*BUILT_IN, OWN], value=OWN, label="Suite")
    text = gr.Textbox(SAMPLE, label="Your suite, or just one prompt a line", lines=7)
    with gr.Accordion("Settings", open=False):
        form = {"design": design, "text": text, **widgets.generating(), **reading}
        form["column"] = widgets.control(Suite, "column", "if you paste a table: the one called prompt")
        form["name"] = widgets.control(Suite, "name", "what to call it in a ranking")
    with gr.Row():
        ask = gr.Button("Show the cost")
        run = gr.Button("Run the study", variant="primary", interactive=False)
    price, problem = gr.HTML(elem_id="study-cost"), widgets.message()
    widgets.show_when(design, {OWN: text})
    # In the browser, since a reply from the server could arrive after the new cost and wipe it.
    gr.on(
        [field.change for field in form.values()],
        None,
        None,
        [price, run],
        js="() => ['', {__type__: 'update', interactive: false}]",
    )

    def show_cost(visit: Visit, values: Fields) -> dict[Any, Any]:
        return {price: _cost(visit, values), run: gr.update(interactive=True)}

    widgets.on([ask.click], "studies", form, show_cost, [price, run], beside=problem, scrolls=False)
    widgets.on([run.click], "studies", form, _run)
    return form


def _manifests_columns(zone: gr.HTML) -> Fields:
    """Lists of the manifest's columns, which show once there is one."""

    def listing(label: str, info: str, several: bool = False) -> gr.Dropdown:
        return gr.Dropdown(
            [],
            value=[] if several else None,
            label=label,
            info=info,
            multiselect=several,
            allow_custom_value=True,
            min_width=200,
        )

    with gr.Row(visible=False) as row:
        form = {
            "condition": listing(
                "Conditions", "The column to compare by, such as a plain prompt against a reworded one."
            ),
            "baseline": listing("Baseline", "The condition that the others are compared with."),
            "pair": listing("Pairs", "The columns that join an edit's input to its output.", several=True),
            "truth": listing("People's labels", "A column for each rater, of female and male.", several=True),
        }

    def columns(visit: Visit) -> dict[str, list[str]]:
        return manifest_columns(visit.entries("study-images"), host().limits)

    def offer_columns(visit: Visit, values: Fields) -> dict[Any, Any]:
        """Fill the lists. A choice stays while it is on offer."""
        titles = list(columns(visit))
        named = next(
            (title for title in titles if title.casefold() == "condition"), NO_CONDITION if titles else ""
        )
        condition = values["condition"] if values["condition"] in titles else named
        chosen = {name: [title for title in values[name] if title in titles] for name in ("pair", "truth")}
        return {
            row: gr.update(visible=bool(titles)),
            form["condition"]: gr.update(choices=[("None", NO_CONDITION), *titles], value=condition),
            **{form[name]: gr.update(choices=titles, value=kept) for name, kept in chosen.items()},
        }

    def offer_baselines(visit: Visit, values: Fields) -> Any:
        cells = list(dict.fromkeys(columns(visit).get(values["condition"], ())))[:MAX_CONDITIONS]
        if values["baseline"] in cells:
            return gr.update(choices=cells)
        return gr.update(choices=cells, value=default_baseline(cells) if cells else "")

    widgets.on(
        [zone.input], "studies", form, offer_columns, [row, *form.values()], scrolls=False, in_order=True
    )
    widgets.on(
        [form["condition"].change, zone.input],
        "studies",
        form,
        offer_baselines,
        [form["baseline"]],
        scrolls=False,
        in_order=True,
    )
    return form


def _own_pictures(reading: Fields) -> Fields:
    label = "A ZIP or folder, with a manifest, a prompt.txt or a sub-folder for each prompt"
    columns = _manifests_columns(widgets.drop("study-images", label, keeps_tables=True))
    with gr.Row():
        suites = [("Each folder's name", FOLDERS), *((f"The suite “{name}”", name) for name in BUILT_IN)]
        form = {
            "matched": gr.Dropdown(
                suites, value=FOLDERS, label="The prompts are", min_width=220, filterable=False
            ),
            "reader": widgets.text_encoder(),
            "maker": widgets.automatic("Made by", "what to call it in a ranking"),
            "layout": widgets.control(Suite, "layout", "such as prompt/model"),
            **columns,
            **reading,
        }
    widgets.on([gr.Button("Study these pictures", variant="primary").click], "studies", form, _run_folders)
    return form


def build() -> None:
    gr.Markdown("One prompt is a demonstration. A study runs a whole design and gives one report.")
    names, models = saved.study_names(), _two_models()
    with gr.Row(equal_height=True):
        first = gr.Dropdown(
            names,
            value=next(iter(names), None),
            label="Study",
            min_width=220,
            allow_custom_value=True,
            scale=3,
        )
        open_it = gr.Button("Open", elem_id="study-open", min_width=160)
    problem = widgets.message()
    with gr.Accordion("Rank studies", open=False):
        ranked = gr.Dropdown(
            names,
            value=saved.hosts_studies(),
            label="Studies to rank",
            multiselect=True,
            allow_custom_value=True,
        )
        rank = gr.Button("Rank them", variant="primary")
        unranked = widgets.message()
    with gr.Accordion("Questions and references for a new study", open=False):
        reading = reading_form.build("studies")
    with gr.Accordion("Run a new study", open=False):
        form = _new_study(reading)
    with gr.Accordion("Study pictures that you have", open=False):
        form = form | _own_pictures(reading)
    place = widgets.panel(
        "studies", saved.first_on_studies, repeated=_repeated, offers=partial(reading_form.offers, "studies")
    )
    revised = partial(reading_form.revised, "studies")
    forms.follow(place, "studies", form, _form_of, _repeated, revised, shown_by={"text": "design"})

    def list_studies(visit: Visit, _: Fields) -> list[Any]:
        studies = [(title, key) for key, title in _titles(visit).items()]
        return [gr.update(choices=choices) for choices in (studies, studies, *[_models(visit)] * 2)]

    widgets.on([place.input], "studies", {}, list_studies, [first, ranked, *models], scrolls=False)
    widgets.on([open_it.click], "studies", {"first": first}, _open, beside=problem)
    widgets.on([rank.click], "studies", {"ranked": ranked}, _rank, beside=unranked)


TAB = Tab("studies", "Studies", build, opens=("suite", "versus", "rank"))
