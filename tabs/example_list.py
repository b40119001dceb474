"""The list from which a tab's saved examples are opened."""

from collections.abc import Sequence

import gradio as gr

from tabs import saved, widgets
from tabs.live.visits import Visit
from tabs.widgets import Fields


def build(panel: str, themes: Sequence[tuple[str, str]] = ()) -> None:
    """List the examples of this panel, and after them any saved themes."""
    examples = [(title, name) for name, title in saved.LISTED[panel].items()]
    choices = gr.Dropdown([("Choose one", ""), *examples, *themes], value="", label="Or open a saved example")

    def open_chosen(visit: Visit, form: Fields) -> str:
        """The list is emptied again, since it also reports its value when it only loses focus."""
        if name := form["name"]:
            outcome = saved.example(name) if name in saved.TITLES else saved.spectrum(name)
            visit.panel(panel).show_example(name, outcome)
        return ""

    widgets.on([choices.input], panel, {"name": choices}, open_chosen, [choices], scrolls=False)
