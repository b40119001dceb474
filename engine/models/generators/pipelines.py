"""Loading a diffusers pipeline from a repository, a folder or one file, and fitting it onto the device."""

import inspect
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import diffusers
import torch

from ...core.schema import Runtime
from ...settings import EngineSettings, Precision
from .. import hub, pretrained
from ..batches import is_out_of_memory
from ..device import DTYPES, device, free_memory, on_gpu, release_memory
from ..downloads import Unavailable
from ..fingerprints import fingerprint
from . import pipeline_files
from .catalogue import INDEX, configuration_for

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
    diffusers.utils.logging.set_verbosity_error()
    diffusers.utils.logging.disable_progress_bar()


def runtime() -> Runtime:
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
        has_no_fuller = Path(source).is_dir() or pipeline_files.fetch_full_files_if_asked(source)
        loaded = hub.load(source, pipeline_files.LAYOUT, _from_folder)
        if has_no_fuller:
            loaded = replace(loaded, rounded_to=None)
    if "prompt" not in inspect.signature(loaded.pipe.__call__).parameters:
        raise Unavailable("broken", f"it is a {type(loaded.pipe).__name__}, which takes no prompt")
    loaded.pipe.set_progress_bar_config(disable=True)
    return loaded


def _precision(components: Sequence[str]) -> Precision:
    return (
        pipeline_files.file_precision(components) if on_gpu() or EngineSettings.read().precision else "fp32"
    )


def _from_folder(snapshot: hub.Snapshot) -> Pipeline:
    components = pipeline_files.components_of(snapshot.folder / INDEX)
    precision = _precision(components)
    variant = pipeline_files.variant_for(snapshot.names(), components, precision)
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
    from diffusers.loaders.single_file_utils import fetch_diffusers_config
    from safetensors.torch import load_file

    if not file.is_file():
        raise Unavailable("missing", "there is no such file")

    beside = pipeline_files.parts(file.parent) if file.with_name(INDEX).is_file() else []

    def build(config: hub.Snapshot) -> Pipeline:
        index = config.folder / INDEX
        precision = _precision(pipeline_files.components_of(index))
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
        return hub.load(source, hub.FileLayout((INDEX,), pipeline_files.descriptions), build)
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
