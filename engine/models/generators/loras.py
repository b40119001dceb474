"""LoRAs: finding their files, and putting them into a pipeline."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...core.schema import Lora
from ...errors import DepictedError, first_sentence
from .. import hub
from ..downloads import Repository, Unavailable
from ..fingerprints import fingerprint

USUAL_NAME = "pytorch_lora_weights.safetensors"


def _only_lora(names: Sequence[str]) -> str:
    files = [name for name in hub.in_folder(names) if name.endswith(".safetensors")]
    if USUAL_NAME in files:
        return USUAL_NAME
    if len(files) != 1:
        listed = f"{len(files)} .safetensors files, such as {files[0]}" if files else "no .safetensors file"
        raise Unavailable("missing", f"it holds {listed}")
    return files[0]


def _find(source: str) -> tuple[Path, str]:
    """The file and its revision. A source is a file, a folder, a hub id, or a hub id and a file in it."""
    path = Path(source).expanduser()
    if path.exists():
        file = path / _only_lora([file.name for file in path.iterdir()]) if path.is_dir() else path
        if file.suffix != ".safetensors":
            raise Unavailable("broken", "it is not a .safetensors file")
        return file, fingerprint(file)
    parts = source.split("/")
    repository, name = "/".join(parts[:2]), "/".join(parts[2:])
    if not hub.is_hub_id(repository) or repository.endswith(".safetensors"):
        raise Unavailable("missing", "there is no such file")
    cached = hub.cached_file(repository, [name]) if name else hub.cached_only_file(repository, ".safetensors")
    if not cached:
        name = name or _only_lora(Repository(repository).names())
    file = cached or Repository(repository).first_of([name])
    return file, file.parents[name.count("/")].name


def with_revision(lora: Lora) -> Lora:
    try:
        _, revision = _find(lora.id)
    except Unavailable as why:
        raise DepictedError(
            f"The LoRA “{lora.name}” cannot be used because {why}; give a .safetensors file, or OWNER/NAME/FILE on the hub."
        ) from why
    return lora.changed(revision=revision)


class Adapters:
    """The LoRAs in one pipeline. Its lock must be held."""

    def __init__(self, pipe: Any, generator: str) -> None:
        self.pipe, self.generator = pipe, generator
        self.in_use: tuple[Lora, ...] = ()

    def use(self, loras: tuple[Lora, ...]) -> None:
        if loras == self.in_use:
            return
        if not hasattr(self.pipe, "load_lora_weights"):
            raise DepictedError(f"“{self.generator}” takes no LoRA; leave it out.")
        self.pipe.unload_lora_weights()
        self.in_use = ()
        names = [f"lora{index}" for index in range(len(loras))]
        for name, lora in zip(names, loras, strict=True):
            self._add(name, lora)
        if loras:
            self.pipe.set_adapters(names, [lora.weight for lora in loras])
        self.in_use = loras

    def _add(self, name: str, lora: Lora) -> None:
        file, _ = _find(lora.id)
        try:
            self.pipe.load_lora_weights(str(file.parent), weight_name=file.name, adapter_name=name)
            # diffusers only logs it when no weight in the file is for this model.
            if not any(name in adapters for adapters in self.pipe.get_list_adapters().values()):
                raise ValueError("none of its weights is for this model")
        except Exception as error:  # peft and each converter have their own errors.
            self.pipe.unload_lora_weights()
            raise DepictedError(
                f"The LoRA “{lora.name}” does not fit “{self.generator}” ({first_sentence(error)}); use the model that it was trained on."
            ) from error
