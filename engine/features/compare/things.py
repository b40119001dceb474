"""What sets X apart from Y: the visible things that one shows more often than the other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...core.blocks import MORE_FIGURES, View, folded
from ...core.pictures import PictureId
from ...core.schema import ModelInfo
from ...labelling.reader import LoadedReader, check_name, choose_reader
from ...labelling.things import things_view
from ...labelling.things.contrast import ThingContrast
from ...labelling.things.vocabulary import THINGS
from ...shared.methods import cite_model
from ...stats.differences import could_differ
from .schema import ComparisonResult, ThingSearch

TITLE = "What sets X apart from Y"
NOT_LOOKED = {
    "too_few": "The sets are too small to tell. That takes about 8 pictures a side, and 30 or more to find much.",
    "no_reader": "This run had no reader, so there is no list.",
    "embeddings": "The list needs pictures on both sides, and these came as embeddings.",
}


def plan_search(
    reader: str | None, encoder: ModelInfo | None, sizes: Sequence[int]
) -> tuple[ThingSearch, LoadedReader | None]:
    """Load the reader only where something could be found. A set that came as embeddings has the size 0."""
    check_name(reader)
    if not all(sizes):
        return ThingSearch(why_not="embeddings"), None
    if not could_differ(sizes[0], sizes[1], len(THINGS)):
        return ThingSearch(why_not="too_few"), None
    if isinstance(chosen := choose_reader(reader, encoder), str):
        return ThingSearch(why_not="no_reader"), None
    return ThingSearch(tested=len(THINGS)), chosen


def sentences(result: ComparisonResult) -> Iterator[str]:
    found = result.summary.features or []
    for side, is_first in (("X", True), ("Y", False)):
        if own := [contrast for contrast in found if contrast.more_often == is_first]:
            yield f"More often in {side}, by an unchecked reading: {things_view.named(own)}."
    if result.summary.features == []:
        yield "None of the visible things that were looked for clearly sets X apart from Y."


def methods(result: ComparisonResult) -> Iterator[str]:
    if result.settings.things and result.summary.features is not None:
        yield things_view.methods(
            result.settings.things.tested, "Fisher's exact test", result.settings.reader
        )
    if reader := result.settings.reader:
        yield f"The things were read with {cite_model(reader)}."


def _help(search: ThingSearch, found: Sequence[ThingContrast] | None) -> str:
    if search.why_not:
        return NOT_LOOKED[search.why_not]
    if found is None:
        return "The list comes only when all images are in."
    how_many = "these differ" if found else "none differs"
    return f"Of {search.tested} things that can be seen, {how_many} by more than chance."


def added_to(view: View, result: ComparisonResult) -> View:
    """Add the list to the view, in a section of its own."""
    if not (search := result.settings.things):
        return view
    found = result.summary.features
    side_of = {contrast.feature: "x" if contrast.more_often else "y" for contrast in found or ()}
    showing: dict[str, list[PictureId]] = {thing: [] for thing in side_of}
    for index, item in enumerate(result.items):
        for thing in item.things if item.lean is not None else ():
            if side_of.get(thing) == item.set:
                showing[thing].append(PictureId(index))
    blocks = things_view.blocks(TITLE, _help(search, found), ("X", "Y"), found or [], showing)
    return replace(view, blocks=[*view.blocks, *folded(blocks, TITLE if found else MORE_FIGURES)])
