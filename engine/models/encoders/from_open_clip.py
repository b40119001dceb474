"""CLIP and its kin, through open_clip."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from safetensors.torch import load_file
from torch import Tensor

from .base import Checkpoint, Encoder, Inputs


def _mapped(architecture: str, weights: Path) -> tuple[Any, Any]:
    """Build one of OpenAI's models on its file, and give it with its preprocessing.

    open_clip's own loader first draws random weights, and then copies the file over them. This way the text tower
    is not read from disk until it is used.
    """
    import open_clip

    with torch.device("meta"):
        model = open_clip.CLIP(**open_clip.get_model_config(architecture))
    model.load_state_dict(load_file(weights), assign=True)
    # It is the one tensor that the file does not hold.
    model.attn_mask = torch.nn.Transformer.generate_square_subsequent_mask(model.context_length)
    return model, open_clip.image_transform(model.visual.image_size, is_train=False)


class OpenClipEncoder(Encoder):
    def __init__(self, checkpoint: Checkpoint, architecture: str, weights: Path | None = None) -> None:
        import open_clip

        self.architecture = architecture
        if weights:
            model, self.transform = _mapped(architecture, weights)
        else:
            # open_clip's other constructors give random weights when they find none.
            model, self.transform = open_clip.create_model_from_pretrained(architecture)
        # A folder's tokenizer may lack files, which must show now. OpenAI's comes with open_clip.
        self._tokenizer = None if weights else open_clip.get_tokenizer(architecture)
        scale = float(model.logit_scale.detach().exp())
        super().__init__(checkpoint.info, checkpoint.network_of(model), scale)

    def load_text_side(self) -> Any:
        import open_clip

        self._tokenizer = self._tokenizer or open_clip.get_tokenizer(self.architecture)
        return self._tokenizer

    def prepare(self, picture: Image.Image) -> Inputs:
        return {"pixels": self.transform(picture)[None]}

    def _embed_images(self, model: Any, inputs: Inputs, layers: bool) -> list[Tensor]:
        if not layers:
            return [model.encode_image(inputs["pixels"])]
        found = model.visual.forward_intermediates(inputs["pixels"])
        return [found["image_features"], *found["image_intermediates"]]

    def _embed_texts(self, model: Any, texts: Sequence[str]) -> Tensor:
        tokenizer = self.load_text_side()
        return model.encode_text(tokenizer(list(texts)).to(self.network.target))

    def _cuts(self, text: str) -> bool:
        tokenizer = self.load_text_side()
        return bool((tokenizer([text]) == tokenizer([text + " x"])).all())
