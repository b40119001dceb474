"""Any function from a list of PIL images to a vector for each."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from ...errors import DepictedError
from ...inputs.objects import as_array
from .. import user_objects
from ..device import CPU, Network
from .base import Encoder, Inputs


class FunctionEncoder(Encoder):
    def __init__(self, name: str) -> None:
        self.function = user_objects.get(name)
        # The function has its own network, and sees to its device.
        super().__init__(user_objects.info(name), Network(torch.nn.Identity(), CPU), crops=False)
        self.batch_size = 16
        self.width: int | None = None

    def prepare(self, picture: Image.Image) -> Inputs:
        return {"pixels": torch.from_numpy(np.array(picture))}

    def _batched(self, batch: Sequence[Inputs]) -> Inputs:
        """The pictures differ in size, so they cannot be one tensor."""
        return {str(index): inputs["pixels"] for index, inputs in enumerate(batch)}

    def _embed_images(self, model: Any, inputs: Inputs, layers: bool) -> list[Tensor]:
        pictures = [Image.fromarray(pixels.numpy()) for pixels in inputs.values()]
        return [torch.from_numpy(self._checked(self.function(pictures), len(inputs)))]

    def _checked(self, returned: Any, count: int) -> Any:
        def refusal(what: str) -> DepictedError:
            return DepictedError(
                f"The encoder “{self.info.name}” returned {what}; return a row of numbers for each picture in the list."
            )

        try:
            vectors = np.array([as_array(row) for row in returned], np.float32)
        except (TypeError, ValueError) as error:
            raise refusal(f"a {type(returned).__name__} that is no table of numbers") from error
        if vectors.ndim != 2 or len(vectors) != count or vectors.shape[1] < 2:
            raise refusal(f"an array of shape {vectors.shape} for a list of {count}")
        self.width = self.width or vectors.shape[1]
        if vectors.shape[1] != self.width:
            raise refusal(f"rows of {self.width} numbers, and then of {vectors.shape[1]}")
        if not np.isfinite(vectors).all() or not vectors.any(axis=1).all():
            raise refusal("a row that is all zeros or not finite")
        return vectors
