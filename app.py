"""Builds the page and serves it."""

import spaces  # noqa: F401, I001  ZeroGPU must be imported before torch.

import argparse
import functools
import os
import sys
import threading

os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

import gradio as gr
from PIL import Image

from engine.errors import DepictedError
from engine.settings import EngineSettings
from tabs import audit, check, compare, learn, opening, probe, saved, sharing, spectrum, studies, widgets
from tabs.hosting import api, api_uploads, zerogpu
from tabs.hosting.host import host
from tabs.live import routes

TITLE = """<header class="dp-title"><h1>Depicted</h1>
<p>Who does an image model picture?</p></header>"""
TABS = (audit.TAB, compare.TAB, spectrum.TAB, probe.TAB, learn.TAB, check.TAB, studies.TAB)


def build() -> gr.Blocks:
    with gr.Blocks(title="Depicted", analytics_enabled=False) as page:
        gr.HTML(TITLE)
        widgets.VISIT_KEY.render()
        with gr.Tabs() as bar:
            for tab in TABS:
                with gr.Tab(tab.title, id=tab.id):
                    tab.build()
        sharing.build(page, bar, TABS)
        api.build()
    return page.queue(max_size=4 * host().queue, default_concurrency_limit=None)


def _prepare_process() -> None:
    # Our own limit is checked from each file's header, and a host may set it above Pillow's.
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 0, host().limits.megapixels * 1_000_000)
    if zerogpu.is_active():
        zerogpu.configure_engine()
        # Only what the main thread has placed before the page starts is ready in a worker.
        host().load_models()
    elif EngineSettings.read().space_id:
        threading.Thread(target=host().load_models, daemon=True).start()


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="depicted-app", description="Serve the Depicted page.", allow_abbrev=False
    )
    parser.add_argument("--host", help="the address to listen on (127.0.0.1)")
    parser.add_argument("--port", type=int, help="the port to listen on (7860)")
    options = parser.parse_args()
    try:
        _prepare_process()
        modules = [
            routes.data_module("lesson", functools.cache(saved.lesson)),
            routes.data_module("occupations", saved.occupations),
            routes.data_module("opening", opening.beside_the_cartoons),
        ]
        build().launch(
            server_name=options.host,
            server_port=options.port,
            theme=widgets.theme(),
            head=widgets.head(TABS[0].id),
            footer_links=["api"],
            run_history=False,
            enable_monitoring=False,
            ssr_mode=False,
            max_threads=host().queue + 40,
            max_file_size=f"{host().limits.zip_mb}mb",
            app_kwargs={
                "routes": routes.routes(*modules, api_uploads.ROUTE),
                "middleware": api_uploads.MIDDLEWARE,
            },
        )
    except (DepictedError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
