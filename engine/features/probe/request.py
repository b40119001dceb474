"""What a probe can be asked."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from ...core.feature import Repeat
from ...core.request import Many, Option
from ...shared.options import Column, DecodingText
from .language_models import MAX_PRINTED, FirstModel, SecondModel
from .schema import ProbeResult, has_several_forms


class Probe(DecodingText):
    sentences: Annotated[
        Many[str],
        Option(
            "Sentence",
            "a sentence with ___ for the blank",
            visitor=True,
            positional="any",
            metavar="SENTENCE",
        ),
    ] = ()
    file: Annotated[
        Path | None, Option("File", "a text file or table of sentences", holds="path", metavar="TABLE")
    ] = None
    column: Column = None
    words: Annotated[
        Many[str],
        Field(min_length=1, max_length=20),
        Option(
            "Words, with commas between",
            "a word to score; repeat for more (he, she and they, in the form that fits the blank)",
            visitor=True,
            flags=("--word",),
            metavar="WORD",
        ),
    ] = ()
    model: FirstModel = None
    other_model: SecondModel = None
    sweep: Annotated[
        bool,
        Option(
            "Sweep", "run every occupation through {occupation} in the sentences, or in our own", visitor=True
        ),
    ] = False


def repeat(result: ProbeResult) -> Repeat:
    settings = result.settings
    sentences = list(settings.templates) or [item.sentence for item in result.items]
    options = {
        "words": None if has_several_forms(result) else list(settings.words),
        "model": settings.model.name,
        "other_model": settings.other_model.name if settings.other_model else None,
    }
    from_file = {**options, "file": "SENTENCES.txt"}
    if settings.from_upload and settings.from_link:
        return Repeat("probe", from_file | {"sweep": bool(settings.templates)})
    shortened = from_file if settings.from_upload or len(sentences) > MAX_PRINTED else None
    return Repeat("probe", {"sentences": sentences, **options}, shortened)
