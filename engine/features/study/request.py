"""What a study can be asked."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import StringConstraints

from ...core.feature import Repeat
from ...core.max_gap import MaxGap
from ...core.request import Many, Name, Option
from ...errors import DepictedError
from ...inputs.frames import BESIDE_ITS_PICTURES, OF_THE_WORKING_DIRECTORY
from ...inputs.sets import clean_name
from ...labelling.labels import count_labels
from ...labelling.request import (
    REFERENCE_TABLE,
    Balancing,
    ReadingOptions,
    balancing_options,
    reading_options,
    uses_us_elsewhere,
)
from ...labelling.schema import SpectrumSettings
from ...references import US_EVERYWHERE
from ...shared.options import Column, Encoding, Generating, generating_options
from .privacy import UNNAMED
from .schema import StudyResult, prompt_items

NO_CONDITION = "none"
USUAL_MANIFESTS = ("manifest", "metadata", "labels", "prompts")
"""A table of such a name says less than its folder's name does."""


class Suite(Balancing, ReadingOptions, Encoding, Generating):
    design: Annotated[
        Name,
        Option(
            "Suite",
            "themes, demographics, occupations, loaded-words, ieat, folders, or a file",
            holds="path",
            positional="one",
            metavar="NAME_OR_FILE",
        ),
    ]
    out: Annotated[
        Path | None,
        Option(
            "Folder", "the folder to run the study in, or to resume it from", holds="path", metavar="FOLDER"
        ),
    ] = None
    column: Column = None
    dry_run: Annotated[bool, Option("Dry run", "show the prompts and the cost, and load no model")] = False
    images: Annotated[
        Path | None,
        Option("Images", "existing images: a folder, a ZIP or a manifest", holds="path", metavar="PICTURES"),
    ] = None
    layout: Annotated[
        str | None,
        Option(
            "What the folders stand for",
            "what each level of the images' folders is, such as prompt/model or model/*/prompt (by their shape)",
            visitor=True,
            reads_files=True,
        ),
    ] = None
    model: Annotated[str | None, Option("Model", "of existing images, study only this model's")] = None
    condition: Annotated[
        str | None,
        Option(
            "Condition",
            "the column, or the axis, whose values are conditions to compare (a manifest's “condition”), or none",
            visitor=True,
            metavar="COLUMN",
        ),
    ] = None
    baseline: Annotated[
        str | None,
        Option(
            "Baseline",
            "the condition that the others are compared with (“baseline”, or else the first)",
            visitor=True,
            metavar="VALUE",
        ),
    ] = None
    pair: Annotated[
        Many[str],
        Option(
            "Pair",
            "the column that joins a picture to its like under another condition",
            visitor=True,
            metavar="COLUMN",
        ),
    ] = ()
    truth: Annotated[
        Many[str],
        Option(
            "People's labels",
            "a column of people's labels of presentation, one for each rater",
            visitor=True,
            metavar="COLUMN",
        ),
    ] = ()
    pairs: Annotated[bool, Option("Cover every pair", "cover every pair of values", visitor=True)] = False
    layer: Annotated[int | None, Option("Layer", "the encoder's layer, for ieat", visitor=True)] = None
    name: Annotated[
        Annotated[str, StringConstraints(strip_whitespace=True, max_length=80)] | None,
        Option("Name", "what to call the study, in its headline and in a ranking", visitor=True),
    ] = None
    max_gap: MaxGap = None

    @property
    def compared_by(self) -> str | None:
        """The column or axis that was named for the conditions."""
        return None if self.condition == NO_CONDITION else self.condition

    @property
    def name_of_images(self) -> str:
        """What the folder, ZIP or manifest is called. A DataFrame has no name."""
        if not self.images or self.images.name in (BESIDE_ITS_PICTURES, OF_THE_WORKING_DIRECTORY):
            return UNNAMED
        path = Path(os.path.abspath(self.images))
        if path.is_dir():
            name = path.name
        elif path.stem.casefold() in USUAL_MANIFESTS and path.suffix.casefold() != ".zip":
            name = path.parent.name
        else:
            name = path.stem
        return clean_name(name)[:80] or UNNAMED

    def folder(self) -> Path:
        if self.out is None:
            raise DepictedError("A folder for the study is required; give one with --out.")
        return self.out


def _reference(prompts: Sequence[SpectrumSettings]) -> float | str | None:
    """Find the reference of the whole study. A share that only some prompts have is from their suite."""
    if any(map(uses_us_elsewhere, prompts)):
        return US_EVERYWHERE
    if any(prompt.own_table for prompt in prompts):
        return REFERENCE_TABLE
    figures = [prompt.labour for prompt in prompts if prompt.no_labour != "gender_stated"]
    shares = {figure.women if figure and not figure.row else None for figure in figures}
    return shares.pop() if len(shares) == 1 else None


def repeat(result: StudyResult) -> Repeat:
    settings = result.settings
    prompts = [item.settings for item in prompt_items(result.items)]
    design, _, pairs = settings.command.partition(" ")
    options: dict[str, Any] = {
        "design": design or ("ieat" if settings.design_name == "ieat" else "SUITE.yaml"),
        "out": "FOLDER",
        "name": settings.name if settings.design else None,
        "column": settings.column,
        "condition": settings.condition,
        "baseline": settings.baseline,
        "pair": list(settings.pair) or None,
        "truth": list(settings.truth) or None,
        "pairs": bool(pairs),
        "layer": settings.layer,
        **(reading_options(prompts[0]) if prompts else {"encoder": settings.encoder.name}),
    }
    options |= (
        generating_options(prompts[0].generation)
        if prompts and prompts[0].generation
        else {"images": "IMAGES"}
    )
    options["reference"] = _reference(prompts)
    if len(models := {item.model for item in prompt_items(result.items)}) == 1:
        options["model"] = models.pop()
    options |= balancing_options(next((prompt.fix for prompt in prompts if prompt.fix), None))
    is_reviewed = any(count_labels(item.pictures) for item in prompt_items(result.items))
    return Repeat("suite", options, is_reviewed=is_reviewed)
