"""Generators behind a service. Each is named KIND:MODEL or KIND:ADDRESS."""

from collections.abc import Callable
from dataclasses import replace

from ....core.schema import Generation, Note
from ..base import Family, Profile, Remarks
from .base import PROFILE, Service
from .comfy import Comfy
from .gemini import Gemini
from .hugging_face import HuggingFace
from .open_ai import OpenAI
from .webui import WebUI


def _on_providers(generation: Generation) -> Remarks:
    text = f"The pictures came from {generation.provider}. A provider drops the settings that it lacks, the seed among them, and does not say so."
    return Remarks(notes=(Note(code="provider", text=text),))


def _family(
    kind: str, title: str, load: Callable[[str], Service], paid: bool, profile: Profile = PROFILE
) -> Family:
    return Family(
        names=(),
        title=title,
        handles=lambda name: name.startswith(f"{kind}:"),
        load=load,
        profile=lambda name: profile,
        requests="paid request" if paid else "request",
    )


FAMILIES = [
    _family("openai", "the image service", OpenAI, paid=True),
    _family("gemini", "the image service", Gemini, paid=True),
    _family("comfy", "ComfyUI", Comfy, paid=False),
    replace(_family("hf", "the inference provider", HuggingFace, paid=True), remarks=_on_providers),
    _family("webui", "the web UI", WebUI, paid=False, profile=WebUI.profile),
]
