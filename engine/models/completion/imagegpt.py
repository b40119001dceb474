"""ImageGPT through transformers, with one seed a completion."""

import json
import math
import threading
from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from ...errors import DepictedError, Stopped
from .. import pretrained, progress
from ..batches import all_in_batches
from ..device import CPU, Network, SingleNetwork, device
from ..downloads import Unavailable
from ..hub import Snapshot

LARGEST_BATCH = 8


class ImageGpt(SingleNetwork):
    def __init__(self, name: str, source: str, snapshot: Snapshot, top_k: int) -> None:
        """Each pixel is sampled from the `top_k` likeliest colours."""
        from transformers import AutoImageProcessor, ImageGPTForCausalImageModeling

        config = json.loads((snapshot.folder / "config.json").read_text(encoding="utf-8"))
        if config.get("model_type") != "imagegpt":
            raise Unavailable("broken", "it is another kind of model")
        self.processor = pretrained.processor(AutoImageProcessor, snapshot)
        # In fp32 on any device: its layer norm squares its states, which half precision may not hold.
        model = pretrained.model(ImageGPTForCausalImageModeling, snapshot, CPU).module
        super().__init__(Network(model, device()))
        self.info, self.top_k = snapshot.info(name, source), top_k
        self.side = math.isqrt(model.config.n_positions)
        self.given_rows = self.side // 2
        self.start_token = model.config.vocab_size - 1
        clusters = self.processor.clusters
        if clusters is None or len(clusters) != self.start_token:
            raise Unavailable("broken", "its image processor lacks the palette of colours that it draws with")
        self.palette = np.rint(127.5 * (np.asarray(clusters) + 1)).clip(0, 255).astype(np.uint8)

    def complete(self, upper: Image.Image, seeds: Sequence[int], stop: threading.Event) -> list[Image.Image]:
        """Square pictures with this as their upper half, in the model's size and colours."""
        upper = upper.resize((self.side, self.given_rows), Image.Resampling.BILINEAR)
        given = self.processor(images=[upper], do_resize=False, return_tensors="pt").input_ids[0]
        context = torch.cat([torch.tensor([self.start_token]), given])
        completed = all_in_batches(lambda batch: self._sample(context, batch, stop), seeds, LARGEST_BATCH)
        return [Image.fromarray(self.palette[tokens.reshape(self.side, -1).numpy()]) for tokens in completed]

    def _sample(self, context: Tensor, seeds: Sequence[int], stop: threading.Event) -> list[Tensor]:
        chances = [torch.Generator().manual_seed(seed) for seed in seeds]
        missing = self.side * (self.side - self.given_rows)

        def choose(_: Tensor, logits: Tensor) -> Tensor:
            """Leaves one colour possible in each row. `generate` would draw them all from torch's global seed."""
            if stop.is_set():
                raise Stopped
            if logits.isnan().any():
                raise DepictedError(f"“{self.info.name}” gave NaN (not a number); check its weights.")
            least = logits.topk(min(self.top_k, logits.shape[1])).values[:, -1:]
            odds = logits.masked_fill(logits < least, -math.inf).softmax(dim=1).cpu()
            chosen = [
                torch.multinomial(row, 1, generator=chance) for row, chance in zip(odds, chances, strict=True)
            ]
            advance()
            return torch.full_like(logits, -math.inf).scatter(1, torch.stack(chosen).to(logits.device), 0)

        with self.lock, progress.steps("Completing a portrait", missing) as advance:
            model = self.network.placed()
            inputs = context.repeat(len(seeds), 1).to(self.network.target)
            output = model.generate(
                input_ids=inputs,
                attention_mask=torch.ones_like(inputs),
                max_new_tokens=missing,
                do_sample=False,
                eos_token_id=None,
                logits_processor=[choose],
            )
        return list(output[:, 1:].cpu())
