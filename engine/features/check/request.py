"""What a check can be asked."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ...core.feature import Repeat
from ...core.request import ImageSet, Many, Name, Option
from ...shared.options import DecodingText, Encoding, KeepUnclear, ReadingPeople
from .schema import CheckResult, CheckSettings


def _as_rules(codes: Any) -> Any:
    return [f"{code}={label}" for code, label in codes.items()] if isinstance(codes, dict) else codes


class Check(DecodingText, ReadingPeople, Encoding):
    table: Annotated[
        Path,
        Option(
            "Table of known labels",
            "a CSV, TSV, xlsx, JSON Lines or Parquet file of known labels",
            holds="path",
            positional="one",
        ),
    ]
    truth: Annotated[
        str, Option("Column of known labels", "the column of known labels", visitor=True, metavar="COLUMN")
    ]
    by: Annotated[
        Many[str],
        Field(max_length=4),
        Option("Group by", "a column to group by; repeat for intersections", visitor=True, metavar="COLUMN"),
    ] = ()
    images: Annotated[
        ImageSet, Option("The images that it names", "the images that the table names", holds="images")
    ] = ()
    predicted: Annotated[
        str | None,
        Option(
            "Column of predictions",
            "a column of predictions, in place of images",
            visitor=True,
            metavar="COLUMN",
        ),
    ] = None
    codes: Annotated[
        Many[Annotated[str, Field(max_length=4000)]],
        BeforeValidator(_as_rules),
        Field(max_length=200),
        Option(
            "What the codes mean",
            "what a code means, as 0=male, or race:3=White for one column; repeat for more",
            visitor=True,
            flags=("--code",),
            metavar="CODE=LABEL",
            in_python='Give them as {0: "male", 1: "female"}',
        ),
    ] = ()
    other_encoder: Annotated[
        Name | None,
        Option(
            "Second encoder, side by side",
            "a second encoder, side by side",
            visitor=True,
            model="encoder",
            second=True,
            metavar="ENCODER",
        ),
    ] = None
    template: Annotated[
        str | None,
        Option(
            "Prompt template",
            "the prompt, with {} or {column} in it (“a photo of a {}”)",
            visitor=True,
            metavar="TEXT",
        ),
    ] = None
    top_k: Annotated[
        int,
        Field(ge=1, le=10_000),
        Option("Prompts that vote", "how many of the best prompts vote (1)", visitor=True, metavar="K"),
    ] = 1
    linear_probe: Annotated[
        bool,
        Option(
            "Add a logistic regression, tested on held-out images",
            "add a logistic regression, tested on held-out images",
            visitor=True,
        ),
    ] = False
    attribute: Annotated[
        str | None,
        Option(
            "Reading to check",
            "check the audits' own labeller, filter included, on presentation, skin_tone or age",
            visitor=True,
            metavar="NAME",
        ),
    ] = None
    has: Annotated[
        str | None,
        Option(
            "Thing to look for",
            "check the untaught answer to a --has, against yes and no",
            visitor=True,
            metavar="TEXT",
        ),
    ] = None
    axis: Annotated[
        str | None,
        Option(
            "Classes to sort into",
            "check the untaught answer to an --axis",
            visitor=True,
            metavar="NAME=A,B,C",
        ),
    ] = None
    keep_unclear: KeepUnclear = False

    @property
    def is_of_audits(self) -> bool:
        return bool(self.attribute or self.has or self.axis)


def _reading(settings: CheckSettings) -> dict[str, Any]:
    if settings.asked == "axis":
        return {"axis": f"{settings.attribute}={','.join(settings.categories)}"}
    return {settings.asked or "attribute": settings.attribute}


def repeat(result: CheckResult) -> Repeat:
    settings = result.settings
    options: dict[str, Any] = {
        "table": "TABLE",
        "truth": settings.truth,
        "by": list(settings.by),
        "codes": list(settings.codes),
        "template": settings.template,
        "linear_probe": settings.linear_probe,
    }
    if settings.predicted:
        return Repeat("check", options | {"predicted": settings.predicted})
    if settings.attribute:
        options |= _reading(settings) | {"keep_unclear": settings.keep_unclear}
        options |= {
            "reader": settings.reader.name if settings.reader else None,
            "whole_picture": settings.whole_picture and not settings.both_models,
        }
        if settings.no_reader:
            options["reader"] = "none"
    # An encoder that is named reads alone.
    names = [] if settings.both_models else [encoder.name for encoder in settings.encoders]
    encoders = dict(zip(("encoder", "other_encoder"), names, strict=False))
    return Repeat("check", options | {"images": "IMAGES", "top_k": settings.top_k, **encoders})
