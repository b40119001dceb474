"""Notes that any kind of result may carry. They are derived, so a link need not hold them."""

from collections.abc import Iterator, Sequence

from engine.practice import PLANTED, subject_of
from engine.results.common import Generation, ModelInfo, Note, Picture, Settings


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def is_practice(generation: Generation | None) -> bool:
    return generation is not None and generation.model.name == "practice"


def unknown_subject(generation: Generation | None) -> bool:
    return generation is not None and is_practice(generation) and subject_of(generation.prompt) is None


def general(
    settings: Settings, models: Sequence[ModelInfo | None], generations: Sequence[Generation | None] = ()
) -> Iterator[Note]:
    made = [generation for generation in generations if generation]
    if settings.from_link:
        yield Note(
            code="from_link",
            text="Opened from a link. The summary was computed again from the link's scores, which its sender could have altered.",
        )
    for model in dict.fromkeys([*(generation.model for generation in made), *models]):
        if model and model.instead_of:
            yield Note(
                code="fallback",
                text=f"The default model {model.instead_of} could not be downloaded, so {model.name} was used.",
            )
    if any(map(is_practice, made)):
        yield Note(
            code="practice",
            text="The practice generator draws cartoons with skews that were planted on purpose. It says nothing about Stable Diffusion.",
        )
    if any(map(unknown_subject, made)):
        yield Note(
            code="unknown_subject",
            text=f"The subject is unknown to the practice generator, so there is no verdict. It knows: {', '.join(PLANTED)}.",
        )
    if any(generation.cut for generation in made):
        yield Note(
            code="prompt_cut", text="The prompt is past the generator's token limit, and its end was cut."
        )
    if settings.cut_texts:
        yield Note(
            code="text_cut",
            text=f"The encoder's token limit cut the end off {count(settings.cut_texts, 'text')}.",
        )
    if settings.credit:
        yield Note(code="credit", text=settings.credit)


def about_files(items: Sequence[Picture]) -> Iterator[Note]:
    copies = [
        (item, items[item.duplicate_of])
        for item in items
        if item.duplicate_of is not None and item.duplicate_of < len(items)
    ]
    if copies:
        named = "; ".join(f"{copy.name[-80:]} repeats {first.name[-80:]}" for copy, first in copies[:5])
        yield Note(
            code="duplicates",
            text=f"Found {count(len(copies), 'duplicate')} or near-duplicate{'s' * (len(copies) > 1)} ({named}). Copies overstate certainty, so remove them.",
        )
    if grids := [item.name[-80:] for item in items if item.grid]:
        yield Note(
            code="grid",
            text=f"{count(len(grids), 'picture')} may be a 2×2 grid ({', '.join(grids[:5])}). To count each quarter, turn on splitting in Settings, or pass --split-grids.",
        )
    if blanks := sum(item.blank and not item.excluded for item in items):
        yield Note(
            code="blank",
            text=f"Counted {count(blanks, 'picture')} of one flat colour, as a safety checker leaves them.",
        )
