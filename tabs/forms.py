"""Keeps a tab's form in step with the result on show, and keeps what the visitor has entered and not yet run."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import gradio as gr

from engine.core.feature import Repeat
from engine.core.phrases import in_a_list
from engine.core.request import Options
from engine.core.result import AnyResult
from engine.errors import DepictedError
from engine.features import feature_of
from engine.models import registry
from tabs import widgets
from tabs.hosting.host import DEFAULT, host
from tabs.live.history import HistoryEntry
from tabs.live.panels import FIRST_EXAMPLE
from tabs.live.visits import Visit
from tabs.widgets import Fields

BEFORE_RELOAD = "before reload"


def typed(visit: Visit, name: str) -> Mapping[str, Any]:
    """What was typed for the panel's run, or else for its result."""
    panel = visit.panel(name)
    shown = panel.shown()
    latest = panel.run or shown
    return latest.form if latest else {}


def _without_defaults(options: Options) -> Fields:
    """A box stays empty where it would hold the model's own value, which must not stick to the next model."""
    if options.get("generator") not in {*host().models["generator"], *host().behind_default("generator")}:
        return dict(options)
    profile = registry.profile(options["generator"])
    sampling = ("steps", "guidance", "size", "sampler")
    own = [name for name in sampling if options.get(name) == getattr(profile, name)]
    return {**options, **dict.fromkeys(own)}


def _as_shown(component: Any, value: Any) -> Any:
    """Give a value as the field holds it, or None if the field cannot."""
    if isinstance(component, gr.Textbox):
        if isinstance(value, list | tuple):
            return "\n".join(map(str, value))
        return "" if value is None else str(value)
    if isinstance(component, gr.Checkbox):
        return bool(value)
    if isinstance(component, gr.Dropdown | gr.Radio) and not getattr(component, "allow_custom_value", False):
        offered = [choice for _, choice in component.choices]
        return next((choice for choice in (value, "", DEFAULT) if choice in offered), None)
    if getattr(component, "multiselect", False):
        return list(value or ())
    return value or ""


@dataclass(frozen=True)
class Form:
    """The fields of a panel's form, and how they follow from a result.

    A result that was not typed here fills in each field that is named like one of the options that repeat it.
    """

    name: str
    fields: Fields
    form_of: Callable[[Options], Fields] = lambda options: {}
    """Gives the other fields, from those options."""
    repeated: Callable[[AnyResult], Repeat] = lambda result: feature_of(result).repeat(result)
    revised: Callable[[Visit, HistoryEntry], Fields] = lambda visit, kept: {}
    """Gives the fields for what can be changed after a run. They outrank what was typed."""
    subject: Sequence[str] = ()
    """The fields that a saved example fills in. Its other settings must not stick to the visitor's next run."""
    shown_by: Mapping[str, str] = field(default_factory=dict)
    """For a box that is in sight at first, the switch that could hide it. That stays too while the box holds a draft."""
    arranging: Callable[[Visit, Fields, Fields], Callable[[Fields], Fields]] = lambda *_: dict
    """Given the form's last values and its next, gives what moves a field's value to its next place."""
    zones: Sequence[str] = ()
    """The drop zones whose uploads it may move."""

    def _shown(self, values: Mapping[str, Any]) -> Fields:
        shown = {key: _as_shown(box, values[key]) for key, box in self.fields.items() if key in values}
        return {key: value for key, value in shown.items() if value is not None}

    @property
    def fresh(self) -> Fields:
        """The values that it opens with."""
        return self._shown({key: box.value for key, box in self.fields.items()})

    def of(self, visit: Visit, kept: HistoryEntry) -> Fields:
        """Give the values that agree with a result."""
        if kept.is_example and widgets.needs_files(feature_of(kept.result).repeat(kept.result)):
            # What is true of an example's files is not true of the visitor's.
            return {}
        values = dict(kept.form)
        if not values:
            # The form of a result that cannot be repeated here stays as it is.
            with suppress(DepictedError):
                options = _without_defaults(self.repeated(kept.result).options)
                values = options | self.form_of(options)
        if kept.is_example and values:
            others = self.fresh if kept.id == FIRST_EXAMPLE else {}
            values = others | {key: values[key] for key in self.subject if key in values}
        return self._shown(values | self.revised(visit, kept))

    def filled(self, visit: Visit, present: Fields, before_reload: Fields | None) -> Fields:
        """Give what the form should hold now. A draft, which is a change that was never run, stays.

        `before_reload` is given the first time after the page has loaded, with as much as the browser remembers.
        """
        panel, fresh = visit.panel(self.name), self.fresh
        with panel.lock:
            shown, run = panel.shown(), panel.run
        wanted = self._shown(run.form) if run else {}
        if shown and not wanted:
            wanted = self.of(visit, shown)
        agreed, present = fresh | self._shown(panel.agreed), self._shown(present)
        if before_reload is not None:
            typed_since = {key: value for key, value in present.items() if value != fresh.get(key)}
            present = agreed | self._shown(before_reload) | typed_since
        arranged = self.arranging(visit, agreed, wanted)
        agreed, present = arranged(agreed), arranged(present)
        changed = {key: value for key, value in present.items() if value != agreed.get(key, value)}
        # A box that was emptied has nothing to lose, so it gives way to a new value.
        entered = {
            key: value
            for key, value in changed.items()
            if (value or wanted.get(key) == agreed[key]) and (key, value) not in panel.given_up
        }
        drafts = {key: value for key, value in entered.items() if wanted.get(key, value) != value}
        for key, switch in self.shown_by.items():
            if key in entered and present[switch] == fresh[switch] != wanted.get(switch, fresh[switch]):
                drafts |= {switch: present[switch], key: present[key]}
        panel.agreed, panel.given_up = agreed | wanted, []
        # Nobody expects an example that they never opened to have their settings.
        if drafts and shown and (shown.id != FIRST_EXAMPLE or len(panel.history.entries) > 1):
            labels = in_a_list([f"“{self.fields[key].label}”" for key in drafts])
            panel.about_drafts = (
                f"The form differs from this result under {labels}, where it keeps what you have not run yet."
            )
            panel.drafts = list(drafts.items())
        return present | wanted | drafts


FORMS: dict[str, Form] = {}
"""By the names of their panels."""


def run_changed(
    visit: Visit, name: str, kept: HistoryEntry, options: Options, ticks: str | None = None, **more: Any
) -> None:
    """Run a result's command again, with other options. `ticks` is the checkbox that stands for the change."""
    form = FORMS[name].of(visit, kept) | ({ticks: True} if ticks else {})
    command = feature_of(kept.result).repeat(kept.result).command
    visit.start(name, command, options, form, is_as_typed=False, **more)
    visit.panel(name).fill_form()


def follow(place: gr.HTML, name: str, fields: Fields, *ways: Any, **more: Any) -> None:
    """Fill in a form whenever its panel opens or changes a result. The other arguments are those of `Form`."""
    form = FORMS[name] = Form(name, fields, *ways, **more)

    def fill(visit: Visit, present: Fields) -> Any:
        remembered = json.loads(present.pop(BEFORE_RELOAD))
        before_reload = None if remembered is None else dict(zip(fields, remembered, strict=False))
        values = form.filled(visit, present, before_reload)
        # The visitor may be typing, so a field that is right already is left alone.
        updates = {fields[key]: value for key, value in values.items() if value != present[key]}
        return updates or gr.skip()

    memory, boxes = f"(await {widgets.module('memory')})", list(fields.values())
    filling = widgets.on(
        [place.select],
        name,
        fields | {BEFORE_RELOAD: gr.Textbox(visible=False)},
        fill,
        boxes,
        f"[...values.slice(0, {len(boxes)}), JSON.stringify({memory}.recallOnce('form.{name}', []))]",
        scrolls=False,
        in_order=True,
    )
    remember = f"async (...values) => {{ {memory}.remember('form.{name}', values); }}"
    gr.on([box.change for box in boxes], None, boxes, js=remember)
    filling.then(None, boxes, js=remember)
    if form.zones:
        event = f"new CustomEvent('exchanged', {{ detail: {json.dumps(form.zones)} }})"
        filling.then(
            None,
            js=f"async () => {{ (await {widgets.module('connection')}).events.dispatchEvent({event}); }}",
        )
