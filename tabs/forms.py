"""Keeps a tab's form in step with the result on show."""

from collections.abc import Callable, Mapping
from typing import Any

import gradio as gr

from engine.core.feature import Repeat
from engine.core.request import Options
from engine.core.result import AnyResult
from engine.errors import DepictedError
from engine.features import feature_of
from engine.models import registry
from tabs import widgets
from tabs.hosting.host import DEFAULT, host
from tabs.live.visits import Visit
from tabs.widgets import Fields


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
    if isinstance(component, gr.Textbox):
        if isinstance(value, list | tuple):
            return "\n".join(map(str, value))
        return "" if value is None else str(value)
    if isinstance(component, gr.Checkbox):
        return bool(value)
    if isinstance(component, gr.Dropdown | gr.Radio) and not getattr(component, "allow_custom_value", False):
        offered = [choice for _, choice in component.choices]
        return next((choice for choice in (value, "", DEFAULT) if choice in offered), gr.skip())
    return value or ([] if getattr(component, "multiselect", False) else "")


def follow(
    place: gr.HTML,
    name: str,
    fields: Fields,
    form_of: Callable[[Options], Fields] = lambda options: {},
    repeated: Callable[[AnyResult], Repeat] = lambda result: feature_of(result).repeat(result),
) -> None:
    """Fill in a form whenever its panel opens a result.

    A result that was not typed here fills in each field that is named like one of its options, and `form_of` the
    rest.
    """

    def values(visit: Visit) -> Mapping[str, Any]:
        if form := typed(visit, name):
            return form
        if not (shown := visit.panel(name).shown()):
            return {}
        try:
            options = _without_defaults(repeated(shown.result).options)
        except DepictedError:
            return {}
        return options | form_of(options)

    def fill(visit: Visit, _: Fields) -> Any:
        found = values(visit)
        updates = {field: _as_shown(field, found[key]) for key, field in fields.items() if key in found}
        return updates or gr.skip()

    widgets.on([place.select], name, {}, fill, list(fields.values()), scrolls=False)
