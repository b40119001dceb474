"""What an audit and a labelling can be asked."""

from typing import Annotated, Any

from pydantic import InstanceOf

from ...core.feature import Repeat
from ...core.request import ImageSet, Option
from ...core.result import Result
from ...labelling.labels import count_labels
from ...labelling.request import Balancing, Labelling, balancing_options, reading_options
from ...labelling.schema import SpectrumResult
from ...shared.options import (
    Generating,
    Prompt,
    SplitGrids,
    generating_options,
    pole_options,
)


class Audit(Balancing, Labelling, Generating):
    prompt: Prompt
    until_clear: Annotated[
        bool,
        Option(
            "Stop when the answer is clear", "stop at the first image that settles the verdict", visitor=True
        ),
    ] = False
    after: Annotated[
        InstanceOf[Result] | None,
        Option(
            "Earlier audit",
            "add the pictures to this audit, from its next seed",
            holds="result",
            continues=True,
            metavar="RESULT",
        ),
    ] = None


class Label(Labelling):
    images: Annotated[
        ImageSet, Option("Your images", "the images to place", holds="images", positional="some")
    ]
    split_grids: SplitGrids = False


def repeat(result: SpectrumResult) -> Repeat:
    settings, made = result.settings, result.settings.generation
    options: dict[str, Any] = reading_options(settings)
    if not settings.gendered:
        options |= pole_options(settings.a, settings.b)
    if settings.labour:
        options["occupation"] = settings.labour.occupation or None
    elif settings.no_occupation or (made and settings.gendered and not settings.no_labour):
        options["occupation"] = "none"
    is_reviewed = bool(count_labels(result.items))
    if not made:
        options = {"images": "IMAGES", **options, "split_grids": settings.split_grids}
        return Repeat("label", options, is_reviewed=is_reviewed)
    drawing = {"prompt": made.prompt, **generating_options(made), "until_clear": settings.until_clear}
    return Repeat("audit", drawing | options | balancing_options(settings.fix), is_reviewed=is_reviewed)
