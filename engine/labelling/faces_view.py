"""The blocks of average faces."""

from collections.abc import Iterator, Sequence

from ..core.blocks import Block
from . import average_faces
from .table import Group, picture_rows_of

MOST_ON_FIRST_SCREEN = 12
BY_PROMPT = "Average faces, prompt by prompt"
HOW = "The faces that look ahead, blended. Beside each are its most typical pictures, if kept."


def faces(groups: Sequence[Group]) -> Iterator[Block]:
    """Give the models' faces, and then the prompts'. Those of one model's few prompts stand with its own."""
    rows = picture_rows_of(groups)
    first, others = average_faces.of_models(rows), average_faces.of_prompts(rows)
    if len(first) == 1 and len(others) < MOST_ON_FIRST_SCREEN:
        first, others = [*others, *first], []
    if first:
        title = "The average face" if len(first) == 1 else "The average faces"
        yield Block("faces", title, HOW, faces=first, wide=True)
    if others:
        text = f"Each needs {average_faces.FEWEST_FACES} faces that look ahead."
        yield Block("faces-by-prompt", "", text, faces=others, section=BY_PROMPT, wide=True)
