"""See which work the models really do, as torch itself sees it."""

import contextlib

# Layers that run only when a picture is drawn, a picture is embedded, or a text is embedded.
WORK = {
    "ResnetBlock2D": "draw",
    **dict.fromkeys(("SiglipVisionEmbeddings", "CLIPVisionEmbeddings"), "picture"),
    **dict.fromkeys(("SiglipTextEmbeddings", "CLIPTextEmbeddings"), "text"),
}


@contextlib.contextmanager
def model_work():
    """Collect the kinds of forward pass that any thread makes."""
    from torch.nn.modules.module import register_module_forward_pre_hook

    seen = set()

    def note(module, _):
        if kind := WORK.get(type(module).__name__):
            seen.add(kind)

    with register_module_forward_pre_hook(note):
        yield seen
