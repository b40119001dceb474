"""A whole generator: blue noise for every third seed, and red noise for the rest."""

import numpy as np
from PIL import Image

from engine.core.schema import ModelInfo
from engine.models.generators.base import Abilities, Family, Generator, Profile


class Tints(Generator):
    info = ModelInfo(name="tints", id="tints", revision="1")
    profile = Profile(size=64)
    abilities = Abilities(screened=True)

    def draw(self, generation, requests, watched, stop):
        for request in requests:
            colour = (0, 0, 200) if request.seed % 3 == 0 else (200, 0, 0)
            noise = np.random.default_rng(request.seed).integers(0, 50, (generation.size, generation.size, 3))
            yield [Image.fromarray((noise + colour).astype(np.uint8))]


FAMILY = Family(names=("tints",), handles=lambda name: name == "tints", load=lambda name: Tints())
