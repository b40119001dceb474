"""The family of diffusers pipelines, which takes any name that no other family has."""

from ...core.schema import Generation, Note
from .. import hub
from .base import Family, Generator, Profile, Remarks
from .catalogue import DISTILLED, NAMED, plain_name, spec_of
from .pipeline_files import LAYOUT


def _load(name: str) -> Generator:
    from .diffusion import DiffusersGenerator

    return DiffusersGenerator(name, spec_of(name))


def _remarks(generation: Generation) -> Remarks:
    names = [plain_name(weights.id) for weights in (generation.model, *generation.loras)]
    if (generation.steps or 0) <= 12 or not any(DISTILLED.search(name) for name in names):
        return Remarks()
    text = f"The pictures were drawn with {generation.steps} steps. The name suggests a distilled model, which is usually run with 1 to 8 and little guidance."
    return Remarks(notes=(Note(code="distilled", text=text, warning=True),))


FAMILY = Family(
    names=tuple(NAMED),
    handles=lambda name: True,
    load=_load,
    profile=lambda name: spec_of(name).profile or Profile(),
    remarks=_remarks,
    files=lambda name: hub.Files(spec_of(name).source, LAYOUT),
)
