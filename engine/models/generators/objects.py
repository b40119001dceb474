"""A generator that is an object in Python: a loaded pipeline, or a function of prompt and seed."""

import inspect
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress

from PIL import Image

from ...core.schema import OBJECT, Generation
from ...errors import DepictedError
from ...inputs.objects import as_rgb, is_array
from .. import user_objects
from ..image_request import ImageRequest
from .base import Abilities, Drawn, Family, Generator, Profile


class FunctionGenerator(Generator):
    profile = Profile()
    abilities = Abilities(ignores=("steps", "guidance", "size"))

    def __init__(self, name: str) -> None:
        self.function, self.info = user_objects.get(name), user_objects.info(name)
        try:
            # A function that is built in may not tell its signature.
            with suppress(ValueError):
                inspect.signature(self.function).bind("prompt", 0)
        except TypeError as error:
            raise DepictedError(
                f"The generator “{name}” cannot be called with a prompt and a seed; give it those two arguments."
            ) from error

    def draw(
        self, generation: Generation, requests: Sequence[ImageRequest], watched: bool, stop: threading.Event
    ) -> Iterator[list[Drawn]]:
        for request in requests:
            picture = self.function(request.prompt, request.seed)
            if not isinstance(picture, Image.Image) and not is_array(picture):
                raise DepictedError(
                    f"The generator “{self.info.name}” returned a {type(picture).__name__}; return one PIL image or array."
                )
            yield [as_rgb(picture)]


def _load(name: str) -> Generator:
    diffusers = sys.modules.get("diffusers")
    if diffusers and isinstance(user_objects.get(name), diffusers.DiffusionPipeline):
        from .user_pipeline import UserPipeline

        return UserPipeline(name)
    return FunctionGenerator(name)


FAMILY = Family(names=(), handles=lambda name: name.startswith(OBJECT), load=_load)
