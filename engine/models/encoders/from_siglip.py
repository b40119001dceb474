"""SigLIP, a tower at a time. A run whose texts are all in the store never loads the larger one, which reads text."""

from collections.abc import Sequence
from typing import Any

from PIL import Image
from safetensors import safe_open
from torch import Tensor

from ...settings import Precision
from .. import pretrained
from ..device import Network
from ..downloads import Unavailable
from .base import Checkpoint, Encoder, Inputs
from .from_transformers import Tokenizer, prepared

WEIGHTS = "model.safetensors"


def _tokens_first(head: object, inputs: tuple[Tensor]) -> Tensor:
    """Lay the pooling head's input out in the order that its attention reads it.

    Otherwise torch multiplies it token by token, which in bf16 takes nearly as long as the rest of the tower.
    """
    return inputs[0].transpose(0, 1).contiguous().transpose(0, 1)


class SiglipEncoder(Encoder):
    def __init__(self, checkpoint: Checkpoint, precision: Precision) -> None:
        """`precision` is that of the image tower."""
        from transformers import AutoImageProcessor, SiglipVisionModel

        self.checkpoint, folder = checkpoint, checkpoint.snapshot.folder
        has_words = (folder / "tokenizer.json").is_file() or any(folder.glob("*.model"))
        if not (has_words and (folder / "tokenizer_config.json").is_file()):
            raise Unavailable("missing", "it has no tokenizer files")
        self.processor = pretrained.processor(AutoImageProcessor, checkpoint.snapshot)
        tower = pretrained.model(
            SiglipVisionModel, checkpoint.snapshot, checkpoint.target, precision=precision
        )
        tower.module.head.register_forward_pre_hook(_tokens_first)
        with safe_open(folder / WEIGHTS, "pt") as weights:
            scale = float(weights.get_tensor("logit_scale").float().exp())
        super().__init__(checkpoint.info.changed(precision=precision), tower, scale, crops=False)
        self._text_side: tuple[Tokenizer, Network] | None = None

    def load_text_side(self) -> tuple[Tokenizer, Network]:
        from transformers import SiglipTextModel

        with self.lock:
            if not self._text_side:
                tower = pretrained.model(SiglipTextModel, self.checkpoint.snapshot, self.checkpoint.target)
                self._text_side = Tokenizer(self.checkpoint.snapshot, tower.module.config), tower
            return self._text_side

    def prepare(self, picture: Image.Image) -> Inputs:
        return prepared(self.processor, picture)

    def _embed_images(self, model: Any, inputs: Inputs, layers: bool) -> list[Tensor]:
        output = model(**inputs, output_hidden_states=layers)
        return [output.pooler_output, *(output.hidden_states if layers else ())]

    def _embed_texts(self, model: Any, texts: Sequence[str]) -> Tensor:
        tokenizer, tower = self.load_text_side()
        return tower.placed()(**tower.inputs(tokenizer.inputs(texts))).pooler_output

    def _cuts(self, text: str) -> bool:
        tokenizer, _ = self.load_text_side()
        return tokenizer.cuts(text)
