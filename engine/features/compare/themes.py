"""A comparison whose sets were taken from a finished study."""

from collections.abc import Mapping

from ...core.schema import Generation
from ...models import generators
from .schema import ComparisonResult


def with_themes(result: ComparisonResult, themes: Mapping[str, Generation]) -> ComparisonResult:
    """Mark the sets that are saved themes.

    They came in as files. But they were drawn, so their likeness is a finding and not a slip in collecting.
    """
    if not themes:
        return result
    items = [item.changed(duplicate_of=None) if item.set in themes else item for item in result.items]
    origins = [
        f"{side.upper()} is a saved theme of {generators.family_of(made.model.name).title}'s pictures."
        for side, made in themes.items()
    ]
    caveats = dict.fromkeys(note.text for made in themes.values() for note in generators.remarks(made).notes)
    return result.changed(items, credit=" ".join([*origins, *caveats]))
