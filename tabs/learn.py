"""The Learn tab."""

import gradio as gr

from tabs import widgets
from tabs.tab import Tab


def build() -> None:
    gr.HTML(
        js_on_load=f"{widgets.module('learn')}.then(m => m.mount(element));",
        apply_default_css=False,
        elem_id="learn-panel",
    )


TAB = Tab("learn", "Learn", build)
