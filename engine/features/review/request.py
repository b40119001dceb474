"""What a review can be asked."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, InstanceOf

from ...core.max_gap import MaxGap
from ...core.request import Option
from ...core.result import Result
from ...labelling.request import OccupationOption, OwnReference
from ...labelling.sample import PRESENTATION
from ...shared.options import KeepUnclear


class Review(OwnReference):
    result: Annotated[
        InstanceOf[Result],
        Option(
            "Result", "an audit, a labelled set or a study", holds="result", continues=True, positional="one"
        ),
    ]
    sample: Annotated[
        int | None,
        Field(ge=2),
        Option(
            "Sample", "print a table of this many random pictures, or as many a prompt, to label", metavar="N"
        ),
    ] = None
    disputed: Annotated[
        bool, Option("Disputed", "print a table of the pictures that encoder and reader read differently")
    ] = False
    labels: Annotated[
        Path | None,
        Option("Labels", "apply that table, with its labels filled in", holds="path", metavar="TABLE"),
    ] = None
    attribute: Annotated[
        str,
        Option(
            "Reading",
            "what is labelled: presentation, skin_tone, age, the text of a --has, or the name of an --axis",
            metavar="NAME",
        ),
    ] = PRESENTATION.name
    labels_from: Annotated[
        InstanceOf[Result] | None,
        Option(
            "Labels from",
            "apply the labels that this result has on the same pictures",
            holds="result",
            metavar="RESULT",
        ),
    ] = None
    occupation: OccupationOption = None
    keep_unclear: KeepUnclear = False
    drop_unclear: Annotated[bool, Option("Set unclear pictures aside", "undo --keep-unclear")] = False
    max_gap: MaxGap = None

    @property
    def asks_for_a_sheet(self) -> bool:
        return bool(self.sample or self.disputed)

    @property
    def changes_the_result(self) -> bool:
        given = (self.labels, self.labels_from, self.reference, self.occupation, self.max_gap)
        return self.keep_unclear or self.drop_unclear or any(value is not None for value in given)
