"""Loading a diffusers pipeline from a repository, a folder or one file, and fitting it onto the device.

diffusers is imported only where a model is loaded, which threads do in turn. Its module replaces itself as it is
imported, so a second thread that imports it meanwhile is left with an empty one. Any thread may choose files.
"""

import inspect
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import torch

from ...core.schema import Runtime
from ...settings import EngineSettings, Precision
from .. import hub, pretrained
from ..batches import is_out_of_memory
from ..device import DTYPES, device, free_memory, on_gpu, release_memory
from ..downloads import Repository, Unavailable
from ..fingerprints import fingerprint
from .catalogue import INDEX, configuration_for

STEMS = ("diffusion_pytorch_model", "model", "pytorch_model")
HEADROOM = 2_000_000_000
"""Bytes to leave free on a GPU for drawing one picture."""
Placement = Literal["whole", "by model", "by layer"]


@dataclass(frozen=True)
class Pipeline:
    pipe: Any
    revision: str
    precision: Precision
    rounded_to: str | None = None
    """The precision of its files, if that is less than it computes in and its revision may have fuller ones."""

    @property
    def stated_precision(self) -> str:
        """What results record. Caches and studies go by it, so they never mix rounded weights with whole ones."""
        return f"{self.precision} from {self.rounded_to}" if self.rounded_to else self.precision


def quieten_diffusers() -> None:
    import diffusers

    diffusers.utils.logging.set_verbosity_error()
    diffusers.utils.logging.disable_progress_bar()


def runtime() -> Runtime:
    import diffusers

    version_of_torch = torch.__version__.partition("+")[0]
    return Runtime(torch=version_of_torch, diffusers=diffusers.__version__, device=device().type)


def load_pipeline(source: str) -> Pipeline:
    quieten_diffusers()
    if source.casefold().endswith((".ckpt", ".pt", ".pth")):
        raise Unavailable("broken", "it is a pickle, and single files are only loaded as .safetensors")
    if source.casefold().endswith(".safetensors"):
        loaded = _from_file(Path(source))
    else:
        # A folder's revision is a fingerprint of its files, so it stands for one set of weights already.
        has_no_fuller = Path(source).is_dir() or _fetch_full_files_if_asked(source)
        loaded = hub.load(source, hub.FileLayout((INDEX,), _needed_files, _parts), _from_folder)
        if has_no_fuller:
            loaded = replace(loaded, rounded_to=None)
    if "prompt" not in inspect.signature(loaded.pipe.__call__).parameters:
        raise Unavailable("broken", f"it is a {type(loaded.pipe).__name__}, which takes no prompt")
    loaded.pipe.set_progress_bar_config(disable=True)
    return loaded


def _components(index: Path) -> list[str]:
    parts = json.loads(index.read_text(encoding="utf-8"))
    return [
        name
        for name, part in parts.items()
        if isinstance(part, list) and not name.startswith("_") and part[0]
    ]


def _parts(folder: Path) -> list[Path]:
    return [folder / name for name in (INDEX, *_components(folder / INDEX))]


def _file_precision(components: Sequence[str]) -> Precision:
    """The precision of the files to download. A CPU takes those of a GPU, which are half the size."""
    # Pipelines built on a transformer were trained in bf16, and some overflow in fp16.
    return EngineSettings.read().precision or ("bf16" if "transformer" in components else "fp16")


def _precision(components: Sequence[str]) -> Precision:
    return _file_precision(components) if on_gpu() or EngineSettings.read().precision else "fp32"


def _variant(names: Sequence[str], components: Sequence[str], wanted: Precision) -> str | None:
    """Half-size files are used if they are in the precision that is wanted, or if a part has no others."""
    folders = [hub.in_folder(names, component) for component in components]
    for variant in sorted(("fp16", "bf16"), key=lambda variant: variant != wanted):
        having = [files for files in folders if hub.weight_files(files, STEMS, variant)]
        if having and (variant == wanted or not all(hub.weight_files(files, STEMS) for files in having)):
            return variant
    return None


def _descriptions(names: Sequence[str], index: Path) -> list[str]:
    return [name for part in _components(index) for name in hub.descriptions(hub.in_folder(names, part))]


def _weights(names: Sequence[str], components: Sequence[str], wanted: Precision) -> list[str]:
    variant = _variant(names, components, wanted)
    weights = []
    for component in components:
        files = hub.in_folder(names, component)
        weights += hub.weight_files(files, STEMS, variant) or hub.weight_files(files, STEMS)
    return weights


def _needed_files(names: Sequence[str], index: Path) -> list[str]:
    components = _components(index)
    weights = _weights(names, components, "fp32")
    # Full-size files serve any precision, so whoever has them needs no others.
    if not all((index.parent / name).is_file() for name in weights):
        weights = _weights(names, components, _file_precision(components))
    # A pipeline that works with a second one, as Kandinsky does, names it in its card.
    return [name for name in names if name == "README.md"] + _descriptions(names, index) + weights


def _fetch_full_files_if_asked(source: str) -> bool:
    """Add full-size files to cached half-size ones, if fp32 was asked for.

    Returns whether any half-size files that are then loaded are known to be all that the hub has.
    """
    if EngineSettings.read().precision != "fp32" or not hub.is_hub_id(source):
        return False
    if not (index := hub.cached_file(source, [INDEX])):
        return True
    cached, repository = hub.Snapshot(index.parent, index.parent.name), Repository(source)
    if not _variant(cached.names(), _components(index), "fp32"):
        return False
    try:
        names = repository.names(cached.revision)
    except Unavailable:
        return False
    repository.download(sorted({*_needed_files(names, index)} - {*cached.names()}), cached.revision)
    return True


def _from_folder(snapshot: hub.Snapshot) -> Pipeline:
    import diffusers

    components = _components(snapshot.folder / INDEX)
    precision = _precision(components)
    variant = _variant(snapshot.names(), components, precision)
    options = {"dtype": DTYPES[precision], "variant": variant, "trust_remote_code": False}
    try:
        pipe = diffusers.AutoPipelineForText2Image.from_pretrained(str(snapshot.folder), **options)
    except ValueError as error:
        if "can't find a pipeline" not in str(error):
            raise
        pipe = diffusers.DiffusionPipeline.from_pretrained(str(snapshot.folder), **options)
    return Pipeline(
        _with_tokenizers(pipe), snapshot.revision, precision, variant if precision == "fp32" else None
    )


def _from_file(file: Path) -> Pipeline:
    """The file holds only weights. The rest comes from beside it, or from the model that diffusers takes it for."""
    import diffusers
    from diffusers.loaders.single_file_utils import fetch_diffusers_config
    from safetensors.torch import load_file

    if not file.is_file():
        raise Unavailable("missing", "there is no such file")

    beside = _parts(file.parent) if file.with_name(INDEX).is_file() else []

    def build(config: hub.Snapshot) -> Pipeline:
        index = config.folder / INDEX
        precision = _precision(_components(index))
        pipeline = getattr(diffusers, json.loads(index.read_text(encoding="utf-8"))["_class_name"])
        pipe = pipeline.from_single_file(
            str(file), config=str(config.folder), dtype=DTYPES[precision], local_files_only=True
        )
        return Pipeline(_with_tokenizers(pipe), fingerprint(file, *beside), precision)

    if beside:
        return build(hub.Snapshot(file.parent, ""))
    weights = load_file(file)
    if any("lora" in key.casefold() for key in weights):
        raise Unavailable("broken", "it is a LoRA, which goes with a generator as --lora")
    source = configuration_for(file.name, fetch_diffusers_config(weights)["pretrained_model_name_or_path"])
    del weights
    try:
        return hub.load(source, hub.FileLayout((INDEX,), _descriptions), build)
    except Unavailable as why:
        raise Unavailable(why.cause, f"its configuration comes from {source}, and {why}") from why


def _with_tokenizers(pipe: Any) -> Any:
    for tokenizer in tokenizers(pipe):
        pretrained.with_words(tokenizer)
    return pipe


def tokenizers(pipe: Any) -> list[Any]:
    return [
        part
        for name, part in sorted(pipe.components.items())
        if name.startswith("tokenizer") and part is not None
    ]


def networks(pipe: Any) -> list[torch.nn.Module]:
    return [part for part in pipe.components.values() if isinstance(part, torch.nn.Module)]


def choose_placement(sizes: Sequence[int], free: int) -> Placement:
    """What does not fit waits on the CPU, and is moved over while it works."""
    if sum(sizes) + HEADROOM <= free:
        return "whole"
    return "by model" if max(sizes) + HEADROOM <= free else "by layer"


def place_pipeline(pipe: Any) -> None:
    if not on_gpu():
        for name in ("unet", "vae"):
            part = getattr(pipe, name, None)
            if part is not None and all(weights.ndim <= 4 for weights in part.parameters()):
                part.to(memory_format=torch.channels_last)
        return
    sizes = [sum(weights.nbytes for weights in network.parameters()) for network in networks(pipe)]
    placement = choose_placement(sizes, free_memory())
    if placement == "whole":
        try:
            pipe.to(device())
            return
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
        # Another program took the memory meanwhile.
        pipe.to("cpu", silence_dtype_warnings=True)
        release_memory()
    if placement == "by layer":
        pipe.enable_sequential_cpu_offload(device=device())
    else:
        pipe.enable_model_cpu_offload(device=device())
