"""What a completion can be asked."""

from typing import Annotated

from pydantic import Field

from ...core.feature import Repeat
from ...core.request import Name, Option
from ...models import completion
from ...shared.options import ELSEWHERE, Encoding, Sampling, generating_options
from .schema import MAX_COMPLETIONS, CompletionResult


class Complete(Encoding, Sampling):
    prompt: Annotated[str, Option("Prompt", "a portrait of an adult, to be drawn", positional="one")]
    n: Annotated[
        int, Field(ge=1, le=10**7), Option("Portraits", "portraits to draw (10)", flags=("-n", "--n"))
    ] = 10
    completions: Annotated[
        int,
        Field(ge=1, le=MAX_COMPLETIONS),
        Option("Completions", "completions a portrait (8)", metavar="N"),
    ] = 8
    model: Annotated[
        Name, Option("ImageGPT model", f"{', '.join(completion.NAMED)} (the default), {ELSEWHERE}")
    ] = completion.DEFAULT


def repeat(result: CompletionResult) -> Repeat:
    settings = result.settings
    options = {
        "prompt": settings.generation.prompt,
        "model": settings.model.name,
        "completions": settings.completions,
        **generating_options(settings.generation),
        "encoder": None if settings.second_scorer else settings.encoder.name,
    }
    return Repeat("complete", options)
