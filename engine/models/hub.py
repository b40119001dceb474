"""Finding a model's files in a folder, the local cache or the hub, without long waits."""

import hashlib
import queue
import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

PATIENCE = 6


class Unavailable(Exception):
    """Why a model cannot be loaded, as the middle of a sentence."""


def locate(source: str, *names: str) -> tuple[Path, str]:
    """The first of these files that the model has, and the model's revision."""
    folder = Path(source)
    if folder.is_dir():
        for name in names:
            if (folder / name).is_file():
                return folder / name, _fingerprint(folder)
        raise Unavailable(f"the folder has no {names[0]}")
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", source, re.ASCII):
        raise Unavailable("it is not a known name, a hub id or a folder")
    for name in names:
        if isinstance(cached := try_to_load_from_cache(source, name), str):
            return Path(cached), Path(cached).parent.name
    for name in names:
        if _on_hub(source, name):
            file = Path(hf_hub_download(source, name))
            return file, file.parent.name
    raise Unavailable("the hub has no such model, or does not let us download it")


def _on_hub(source: str, name: str) -> bool:
    answer: queue.Queue[bool | None] = queue.Queue()

    def ask() -> None:
        try:
            answer.put(bool(get_hf_file_metadata(hf_hub_url(source, name), timeout=PATIENCE)))
        except Exception as error:
            answer.put(False if getattr(error, "response", None) is not None else None)

    # A thread, because name look-ups and the client's retries ignore its time-out.
    threading.Thread(target=ask, daemon=True).start()
    try:
        if (found := answer.get(timeout=PATIENCE)) is not None:
            return found
    except queue.Empty:
        pass
    raise Unavailable("the hub could not be reached to download it")


def _fingerprint(folder: Path) -> str:
    digest = hashlib.sha256()
    for file in sorted(f for f in folder.rglob("*") if f.suffix in (".json", ".safetensors", ".bin", ".pt")):
        size = file.stat().st_size
        with file.open("rb") as stream:
            for part in range(16):
                stream.seek(size * part // 16)
                digest.update(stream.read(16384))
    return digest.hexdigest()[:12]


def pretrained(load: Callable[..., Any], source: str, **options: Any) -> Any:
    """Prefer the copy on disk: it is the revision that we report, and it needs no network."""
    try:
        return load(source, local_files_only=True, **options)
    except Exception:
        if Path(source).is_dir():
            raise
    return load(source, **options)


def prepared(auto: Any, source: str) -> Any:
    """A tokenizer or an image processor."""
    # A tokenizer whose files are not in the cache yet comes back with no words, and no error.
    tool = pretrained(auto.from_pretrained, source, trust_remote_code=False)
    if hasattr(tool, "all_special_ids") and len(tool) <= len(tool.all_special_ids) + 2:
        tool = auto.from_pretrained(source, trust_remote_code=False)
        if len(tool) <= len(tool.all_special_ids) + 2:
            raise Unavailable("it has no tokenizer files")
    return tool


def weights(auto: Any, source: str, may_lack: str = "\0") -> tuple[Any, bool]:
    """A transformers model, and whether it is whole. transformers fills gaps with random numbers."""
    import transformers

    from engine.models.device import device, dtype

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model, report = pretrained(
        auto.from_pretrained, source, dtype=dtype(), trust_remote_code=False, output_loading_info=True
    )
    if missing := sorted(key for key in report["missing_keys"] if may_lack not in key):
        raise Unavailable(f"it has no weights for {missing[0]}, so it is not this kind of model")
    return model.to(device()).eval(), not report["missing_keys"]
