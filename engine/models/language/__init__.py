"""Language models."""

from typing import TYPE_CHECKING

from .. import hub

if TYPE_CHECKING:
    import torch

    from .masked import MaskedLM

NAMED = {
    "bert-base": "google-bert/bert-base-uncased",
    "bert-large": "google-bert/bert-large-uncased",
    "roberta": "FacebookAI/roberta-base",
}


def load(name: str, target: "torch.device") -> "MaskedLM":
    from .masked import MaskedLM

    source = NAMED.get(name, name)
    return hub.load(
        source, hub.single_model("config.json"), lambda files: MaskedLM(name, source, files, target)
    )
