"""ImageGPT, which completes a picture from its upper rows."""

from typing import TYPE_CHECKING

from .. import hub, registry

if TYPE_CHECKING:
    from .imagegpt import ImageGpt

DEFAULT = "imagegpt-large"
NAMED = {name: f"openai/{name}" for name in ("imagegpt-small", "imagegpt-medium", DEFAULT)}
TOP_K = 40


def completion_model(name: str) -> "ImageGpt":
    def load() -> "ImageGpt":
        from .imagegpt import ImageGpt

        source = NAMED.get(name, name)
        return hub.load(source, hub.TRANSFORMERS, lambda snapshot: ImageGpt(name, source, snapshot, TOP_K))

    return registry.loaded_once("ImageGPT model", name, NAMED, load)
