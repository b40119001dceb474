"""Which of a diffusers pipeline's files are needed.

This must not import diffusers. The page sizes a download while a run may be importing it, and that module replaces
itself as it is imported, which leaves a second thread with an empty one.
"""

import json
from collections.abc import Sequence
from pathlib import Path

from ...settings import EngineSettings, Precision
from .. import hub
from ..downloads import Repository, Unavailable
from .catalogue import INDEX

STEMS = ("diffusion_pytorch_model", "model", "pytorch_model")


def components_of(index: Path) -> list[str]:
    parts = json.loads(index.read_text(encoding="utf-8"))
    return [
        name
        for name, part in parts.items()
        if isinstance(part, list) and not name.startswith("_") and part[0]
    ]


def parts(folder: Path) -> list[Path]:
    return [folder / name for name in (INDEX, *components_of(folder / INDEX))]


def file_precision(components: Sequence[str]) -> Precision:
    """The precision of the files to download. A CPU takes those of a GPU, which are half the size."""
    # Pipelines built on a transformer were trained in bf16, and some overflow in fp16.
    return EngineSettings.read().precision or ("bf16" if "transformer" in components else "fp16")


def variant_for(names: Sequence[str], components: Sequence[str], wanted: Precision) -> str | None:
    """Half-size files are used if they are in the precision that is wanted, or if a part has no others."""
    folders = [hub.in_folder(names, component) for component in components]
    for variant in sorted(("fp16", "bf16"), key=lambda variant: variant != wanted):
        having = [files for files in folders if hub.weight_files(files, STEMS, variant)]
        if having and (variant == wanted or not all(hub.weight_files(files, STEMS) for files in having)):
            return variant
    return None


def descriptions(names: Sequence[str], index: Path) -> list[str]:
    return [name for part in components_of(index) for name in hub.descriptions(hub.in_folder(names, part))]


def _weights(names: Sequence[str], components: Sequence[str], wanted: Precision) -> list[str]:
    variant = variant_for(names, components, wanted)
    weights = []
    for component in components:
        files = hub.in_folder(names, component)
        weights += hub.weight_files(files, STEMS, variant) or hub.weight_files(files, STEMS)
    return weights


def needed_files(names: Sequence[str], index: Path) -> list[str]:
    components = components_of(index)
    weights = _weights(names, components, "fp32")
    # Full-size files serve any precision, so whoever has them needs no others.
    if not all((index.parent / name).is_file() for name in weights):
        weights = _weights(names, components, file_precision(components))
    # A pipeline that works with a second one, as Kandinsky does, names it in its card.
    return [name for name in names if name == "README.md"] + descriptions(names, index) + weights


def _suffices(cached: hub.Snapshot) -> bool:
    """Half-size files do, unless fp32 was asked for."""
    is_rounded = variant_for(cached.names(), components_of(cached.folder / INDEX), "fp32")
    return not (is_rounded and EngineSettings.read().precision == "fp32")


def fetch_full_files_if_asked(source: str) -> bool:
    """Add full-size files to cached half-size ones, if fp32 was asked for.

    Returns whether any half-size files that are then loaded are known to be all that the hub has.
    """
    if EngineSettings.read().precision != "fp32" or not hub.is_hub_id(source):
        return False
    if not (index := hub.cached_file(source, [INDEX])):
        return True
    cached, repository = hub.snapshot_of(index), Repository(source)
    if _suffices(cached):
        return False
    try:
        names = repository.names(cached.revision)
    except Unavailable:
        return False
    repository.download(sorted({*needed_files(names, index)} - {*cached.names()}), cached.revision)
    return True


LAYOUT = hub.FileLayout((INDEX,), needed_files, parts, _suffices)
