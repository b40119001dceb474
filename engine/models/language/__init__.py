"""Language models, masked and causal."""

from typing import TYPE_CHECKING

from .. import hub
from ..downloads import Unavailable

if TYPE_CHECKING:
    import torch

    from .base import LanguageModel

DEFAULT, MULTILINGUAL = "bert-base", "bert-multilingual"
NAMED = {
    "bert-base": "google-bert/bert-base-uncased",
    "bert-large": "google-bert/bert-large-uncased",
    "bert-multilingual": "google-bert/bert-base-multilingual-cased",
    "roberta": "FacebookAI/roberta-base",
    "gpt2": "openai-community/gpt2",
    "distilgpt2": "distilbert/distilgpt2",
}


def load(name: str, target: "torch.device") -> "LanguageModel":
    from transformers import AutoConfig

    from .causal import CausalLM
    from .masked import MaskedLM

    source = NAMED.get(name, name)

    def build(snapshot: hub.Snapshot) -> "LanguageModel":
        config = AutoConfig.from_pretrained(snapshot.folder, trust_remote_code=False)
        # Masked first, since transformers also lists BERT and its kin as causal.
        for kind in (MaskedLM, CausalLM):
            if kind.fits(config):
                return kind(name, source, snapshot, target)
        raise Unavailable(
            "broken", f"it is a {config.model_type} model, and not a masked language model or a causal one"
        )

    return hub.load(source, hub.TRANSFORMERS, build)
