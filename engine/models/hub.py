"""A model's files, from a folder, the local cache or the hub.

Libraries are only ever given a folder. So the revision that we report is the one that runs, and
nothing but the files chosen here is fetched.
"""

import re
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypeVar

from huggingface_hub import constants, try_to_load_from_cache

from ..core.schema import ModelInfo
from .batches import is_out_of_memory
from .downloads import Repository, Unavailable
from .fingerprints import fingerprint

T = TypeVar("T")
WEIGHTS = (".safetensors", ".bin", ".pth", ".pt")
DESCRIPTIONS = (".json", ".txt", ".model", ".jinja", ".bpe", ".codes", ".tiktoken")


@dataclass(frozen=True)
class Snapshot:
    folder: Path
    revision: str

    def names(self) -> list[str]:
        return [file.relative_to(self.folder).as_posix() for file in self.folder.rglob("*") if file.is_file()]

    def has_its_weights(self) -> bool:
        """Small files are downloaded first, so a download that was cut short has a configuration with no weights."""
        names = [PurePosixPath(name) for name in self.names()]
        weighed = {name.parent for name in names if name.suffix in WEIGHTS}
        return bool(weighed) and all(name.parent in weighed for name in names if name.name == "config.json")

    def info(self, name: str, source: str, precision: str = "fp32") -> ModelInfo:
        return ModelInfo(name=name, id=source, revision=self.revision, precision=precision)


@dataclass(frozen=True)
class FileLayout:
    """How one library's models are laid out."""

    markers: tuple[str, ...]
    """A model has one of these files."""
    select: Callable[[Sequence[str], Path], list[str]]
    """The files that are needed, given all the names and the marker."""
    parts: Callable[[Path], list[Path]] = lambda folder: [folder]
    """The files and folders that a local model in this folder is loaded from."""
    suffices: Callable[[Snapshot], bool] = lambda snapshot: True
    """Whether the weights that are cached are the ones that are wanted."""


class Files(NamedTuple):
    """Where a model's files are, and how they are laid out."""

    source: str
    layout: FileLayout


class Survey(NamedTuple):
    names: Sequence[str] = ()
    """The files that a model of the hub is loaded from."""
    lacking: int = 0
    """The bytes of those that are not in the cache."""


def locate(files: Files) -> None:
    """Raise `Unavailable` if a model of the hub cannot be had, and do so quickly."""
    if not cached_file(files.source, files.layout.markers):
        Repository(files.source).first_found(files.layout.markers)


def survey(files: Files) -> Survey:
    """Find what loading a model would download, and leave the cache as it is. For a cached model the hub is not asked."""
    source, layout = files
    if Path(source).exists() or not is_hub_id(source):
        return Survey()
    cached = [snapshot_of(marker) for marker in _cached_markers(source, layout.markers)]
    if whole := next((one for one in cached if one.has_its_weights() and layout.suffices(one)), None):
        return Survey(whole.names())
    repository, revision = Repository(source), cached[0].revision if cached else None
    marker, _ = repository.first_found(layout.markers, revision)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, marker) if marker.endswith(WEIGHTS) else repository.copy(marker, folder, revision)
        names = sorted({marker, *layout.select(repository.names(revision), copy)})
    present = cached[0].names() if cached else []
    return Survey(names, sum(repository.size_of(name, revision) for name in names if name not in present))


def load(source: str, layout: FileLayout, build: Callable[[Snapshot], T]) -> T:
    """Build a model from a folder, or from the cache, or else download what the cache lacks."""
    folder = Path(source)
    if folder.is_dir():
        if not any((folder / marker).is_file() for marker in layout.markers):
            raise Unavailable("missing", f"the folder has no {layout.markers[0]}")
        return build(Snapshot(folder, fingerprint(*layout.parts(folder))))
    if not is_hub_id(source):
        raise Unavailable("missing", "it is not a known name, a hub id or a folder")
    repository = Repository(source)
    cached = _cached_markers(source, layout.markers)
    failure = None
    for marker in cached:
        try:
            return build(snapshot_of(marker))
        except Exception as error:  # An interrupted download fails in as many ways as there are libraries.
            if is_out_of_memory(error):
                raise
            failure = failure or error
    marker = cached[0] if cached else repository.first_of(layout.markers)
    snapshot = snapshot_of(marker)
    try:
        wanted = layout.select(repository.names(snapshot.revision), marker)
    except Unavailable:
        # Where the cached weights were found unfit, no further file would help.
        has_weights = any(name.endswith(WEIGHTS) for name in snapshot.names())
        if has_weights and isinstance(failure, Unavailable) and failure.cause == "broken":
            raise failure from None
        raise
    lacking = [name for name in wanted if not (snapshot.folder / name).is_file()]
    if failure and not lacking:
        raise failure
    repository.download(lacking, snapshot.revision)
    return build(snapshot)


def _cached_markers(source: str, names: Sequence[str]) -> list[Path]:
    """List each cached revision's marker, with main's first. Another program can move main to a partial download."""
    if not (main := cached_file(source, names)):
        return []
    return [main, *sorted(file for file in main.parent.parent.glob(f"*/{main.name}") if file != main)]


def snapshot_of(marker: Path) -> Snapshot:
    return Snapshot(marker.parent, revision=marker.parent.name)


def is_hub_id(source: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", source, re.ASCII))


def cached_file(source: str, names: Sequence[str]) -> Path | None:
    found = (try_to_load_from_cache(source, name) for name in names)
    return next((Path(file) for file in found if isinstance(file, str)), None)


def cached_only_file(source: str, suffix: str) -> Path | None:
    """The one cached file of this kind, for a repository whose files have no fixed names."""
    cache = Path(constants.HF_HUB_CACHE) / f"models--{source.replace('/', '--')}"
    names = {file.name for file in cache.glob(f"snapshots/*/*{suffix}")}
    return cached_file(source, list(names)) if len(names) == 1 else None


def in_folder(names: Sequence[str], folder: str = "") -> list[str]:
    return [name for name in names if name.rpartition("/")[0] == folder]


def descriptions(names: Sequence[str]) -> list[str]:
    """Configurations and tokenizers. Code is never among them."""
    return [name for name in names if name.endswith(DESCRIPTIONS) and ".index" not in name]


def weight_files(names: Sequence[str], stems: Sequence[str], variant: str | None = None) -> list[str]:
    """One set of weights with its shards and their index, as safetensors if there is such a set."""
    for suffix in WEIGHTS:
        for stem in stems:
            tag = rf"\.{variant}" if variant else ""
            ending = re.escape(suffix)
            pattern = rf"{stem}{tag}(-\d+-of-\d+)?{ending}|{stem}{ending}\.index{tag}\.json"
            found = [name for name in names if re.fullmatch(pattern, PurePosixPath(name).name)]
            if any(name.endswith(suffix) for name in found):
                return found
    return []


def _single_model_files(names: Sequence[str], marker: Path) -> list[str]:
    top = in_folder(names)
    is_open_clip = marker.name.startswith("open_clip")
    stems = ("open_clip_model", "open_clip_pytorch_model") if is_open_clip else ("model", "pytorch_model")
    return descriptions(top) + weight_files(top, stems)


TRANSFORMERS = FileLayout(("config.json",), _single_model_files)
ANY_ENCODER = FileLayout(("config.json", "open_clip_config.json"), _single_model_files)
"""A model of transformers, timm or open_clip."""
