"""VQGAN+CLIP, asked for as `vqgan:SOURCE`. Its defaults are those of GENDERation's notebook."""

from .base import Cost, Family, Generator, Profile

PREFIX = "vqgan:"
# The cost of a step follows from the size of the networks.
PROFILE = Profile(steps=300, size=512, cost=Cost(step=12, decode=0.5))


def _load(name: str) -> Generator:
    from .vqgan_drawing import VqganGenerator

    return VqganGenerator(name, name.removeprefix(PREFIX), PROFILE)


FAMILY = Family(
    names=(),
    handles=lambda name: name.startswith(PREFIX),
    load=_load,
    profile=lambda name: PROFILE,
)
