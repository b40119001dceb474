"""Loading transformers' parts from a folder, with no remote code and no random weights."""

from typing import Any

import torch

from ..settings import Precision
from .device import DTYPES, Network, usual_precision
from .downloads import Unavailable
from .hub import Snapshot


def processor(auto: Any, snapshot: Snapshot) -> Any:
    return auto.from_pretrained(snapshot.folder, trust_remote_code=False)


def tokenizer(snapshot: Snapshot) -> Any:
    from transformers import AutoTokenizer

    return with_words(processor(AutoTokenizer, snapshot))


def with_words(loaded: Any) -> Any:
    """A tokenizer whose files are missing loads with no words, and no error."""
    if len(loaded) <= len(loaded.all_special_ids) + 2:
        raise Unavailable("missing", "it has no tokenizer files")
    return loaded


def model(
    auto: Any,
    snapshot: Snapshot,
    target: torch.device,
    may_lack: str | None = None,
    precision: Precision | None = None,
) -> Network:
    """Load a network. transformers fills the gaps in a checkpoint with random numbers, so gaps are refused."""
    precision = precision or usual_precision(target)
    module, report = auto.from_pretrained(
        snapshot.folder, dtype=DTYPES[precision], trust_remote_code=False, output_loading_info=True
    )
    missing = sorted(report["missing_keys"])
    if needed := [key for key in missing if not (may_lack and may_lack in key)]:
        raise Unavailable("broken", f"it has no weights for {needed[0]}, so it is not this kind of model")
    return Network(module, target, precision, is_whole=not missing)
