"""What a comparison can be asked, and asked again."""

import re
from typing import Annotated, Any

from ...core.feature import Repeat
from ...core.request import ImageSet, Option, Options
from ...shared.options import (
    ChoosingReader,
    Generating,
    SplitGrids,
    TwoPoles,
    generating_options,
    pole_options,
)
from .schema import ComparisonResult

OTHER = {"x": "y", "y": "x"}


def _set(name: str) -> Option:
    return Option(
        f"Images for {name}",
        "a set of images, or embeddings as .npy or text",
        holds="images",
        positional="optional",
        metavar=name,
    )


def _prompt(name: str) -> Option:
    return Option(
        f"Prompt for {name}",
        f"generate {name}; beside files, it describes them for MCAS",
        visitor=True,
        metavar="TEXT",
    )


def _mcas_images(group: str) -> Option:
    return Option(
        f"Images of {group}", f"images of {group} for MCAS, in place of generated ones", holds="images"
    )


class Compare(Generating, ChoosingReader, TwoPoles):
    x: Annotated[ImageSet, _set("X")] = ()
    y: Annotated[ImageSet, _set("Y")] = ()
    x_prompt: Annotated[str | None, _prompt("X")] = None
    y_prompt: Annotated[str | None, _prompt("Y")] = None
    pair: Annotated[
        str | None,
        Option(
            "Ready pair",
            "ready texts for A and B: career-family, science-arts or pleasant-unpleasant",
            visitor=True,
        ),
    ] = None
    layer: Annotated[
        int | None,
        Option(
            "Layer, with images for A and B",
            "the encoder's layer to test, with images for A and B",
            visitor=True,
        ),
    ] = None
    mcas: Annotated[
        bool,
        Option(
            "Add the Multimodal Composite Association Score (MCAS), for gender",
            "add the multimodal composite association score",
            visitor=True,
        ),
    ] = False
    men_images: Annotated[ImageSet, _mcas_images("men")] = ()
    women_images: Annotated[ImageSet, _mcas_images("women")] = ()
    split_grids: SplitGrids = False

    @classmethod
    def from_command_line(cls, options: Options) -> Options:
        """Put the sets in their places. With a prompt for X alone, the one set on the command line is Y."""
        if options["x_prompt"] and options["x"] and not (options["y"] or options["y_prompt"]):
            return {**options, "x": None, "y": options["x"]}
        return options


def swapped(result: ComparisonResult) -> ComparisonResult:
    """Put the two sets in each other's places."""
    settings = result.settings
    items = [item.changed(set=OTHER[item.set]) for item in result.items]
    credit = re.sub(
        r"\b[XY](?= is a saved theme)", lambda side: OTHER[side[0].lower()].upper(), settings.credit
    )
    return result.changed(items, x=settings.y, y=settings.x, swapped=not settings.swapped, credit=credit)


def repeat(result: ComparisonResult) -> Repeat:
    """A set's seeds follow from its place, so swapped sets are repeated in their first order."""
    settings = (swapped(result) if result.settings.swapped else result).settings
    options: dict[str, Any] = {"encoder": settings.encoder.name} if settings.encoder else {}
    if settings.reader:
        options["reader"] = settings.reader.name
    elif settings.things and settings.things.why_not == "no_reader":
        options["reader"] = "none"
    for name, side in (("x", settings.x), ("y", settings.y)):
        options[f"{name}_prompt"] = side.label or None
        if not side.generation:
            options[name] = f"{name.upper()}_IMAGES"
    if made := settings.x.generation:
        options |= generating_options(made)
    elif made := settings.y.generation:
        # Y's seeds follow those that X would have had.
        options |= generating_options(made) | {"seed": made.seed - made.n}
    elif made := settings.mcas_generation:
        # Its seeds follow those that X and Y would have had. Past 16 pictures, the count changes only them.
        options |= generating_options(made) | {"seed": made.seed - 2 * made.n}
    if settings.mcas_files:
        options |= {"men_images": "MEN_IMAGES", "women_images": "WOMEN_IMAGES"}
    options |= pole_options(settings.a, settings.b) | {"split_grids": settings.split_grids}
    options |= {"layer": settings.layer, "mcas": settings.x.mcas is not None}
    return (
        Repeat("compare", options, arrange=swapped) if result.settings.swapped else Repeat("compare", options)
    )
