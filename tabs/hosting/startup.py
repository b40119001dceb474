"""What the app does to its own process before it serves."""

import threading

from PIL import Image

from engine.settings import EngineSettings
from tabs.hosting import zerogpu
from tabs.hosting.host import host


def prepare() -> None:
    # Our own limit is checked from each file's header, and a host may set it above Pillow's.
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 0, host().limits.megapixels * 1_000_000)
    if zerogpu.is_active():
        zerogpu.configure_engine()
        # Only what the main thread has placed before the page starts is ready in a worker.
        host().load_models()
    elif EngineSettings.read().space_id:
        threading.Thread(target=host().load_models, daemon=True).start()
