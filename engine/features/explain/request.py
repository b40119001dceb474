"""What an explanation can be asked."""

from typing import Annotated

from ...core.feature import Repeat
from ...core.request import Option
from ...labelling.request import Labelling
from ...labelling.summary import SCHEMA as SPECTRUM
from ...shared.options import Generating, Prompt
from ..spectrum import request as spectrum
from .schema import ExplanationResult


class Explain(Labelling, Generating):
    """An audit's options, less those that steer its pictures or leave their number open."""

    prompt: Prompt
    dry_run: Annotated[bool, Option("Dry run", "show the prompts and the cost, and load no model")] = False


def repeat(result: ExplanationResult) -> Repeat:
    audit = spectrum.repeat(SPECTRUM.build(result.settings.audit, ()))
    return Repeat(
        "explain", {name: value for name, value in audit.options.items() if name in Explain.model_fields}
    )
