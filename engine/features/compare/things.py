"""What sets X apart from Y: the visible things that one shows more often than the other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...core.blocks import MORE_FIGURES, View, folded
from ...core.feature import Record
from ...core.pictures import PictureId
from ...core.schema import ModelInfo
from ...labelling.reader import LoadedReader, check_name, choose_reader
from ...labelling.things import spotter, things_view
from ...labelling.things.contrast import Contrast, standing_out
from ...labelling.things.vocabulary import THINGS
from ...models.encoders import NAMED
from ...models.runner import Readings
from ...models.tasks import Texts
from ...shared.methods import cite_model
from ...stats.differences import could_differ
from .schema import ComparisonItem, ComparisonResult, ComparisonSettings, ThingSearch

TITLE = "What sets X apart from Y"
NOT_LOOKED = {
    "too_few": "The sets are too small to tell. That takes about 8 pictures a side, and 30 or more to find much.",
    "no_text": "This encoder reads no text, so nothing was looked for. Choose clip or siglip to get the list.",
    "no_reader": "This run had no reader, so nothing was looked for.",
    "embeddings": "The list needs pictures on both sides, and these came as embeddings.",
}


class Search:
    """The reader is loaded only where something could be found."""

    def __init__(self, reader: str | None, encoder: ModelInfo | None, sizes: Sequence[int]) -> None:
        """A set that came as embeddings has no pictures, and the size 0."""
        self.reader: LoadedReader | None = None
        check_name(reader)
        if not all(sizes):
            self.record = ThingSearch(why_not="embeddings")
        elif not could_differ(sizes[0], sizes[1], len(THINGS)):
            self.record = ThingSearch(why_not="too_few")
        elif isinstance(chosen := choose_reader(reader, encoder), str):
            self.record = ThingSearch(why_not="no_reader")
        else:
            self.reader, self.record = chosen, ThingSearch(tested=len(THINGS))
        self._search = spotter.Search(self.reader) if self.reader else None
        self.tasks: list[Texts] = [self._search.task] if self._search else []

    def spotter(self, readings: Readings) -> spotter.Spotter | None:
        return self._search.spotter(readings) if self._search else None


def _is_by_clip(settings: ComparisonSettings) -> bool:
    """An earlier version looked with CLIP, which finds many things that are not there."""
    return bool(not settings.reader and settings.encoder and settings.encoder.id == NAMED["clip"])


def features(settings: ComparisonSettings, items: Sequence[ComparisonItem]) -> list[Contrast] | None:
    """List the things that set X apart from Y. None where nothing was looked for, and until the last picture is in."""
    if not settings.things or not settings.things.tested or settings.state != "done" or _is_by_clip(settings):
        return None
    x, y = ([item.things for item in items if item.set == side and item.lean is not None] for side in "xy")
    return standing_out(x, y, settings.things.tested, paired=False)


def sentences(result: ComparisonResult) -> Iterator[str]:
    found = result.summary.features or []
    for side, is_first in (("X", True), ("Y", False)):
        if own := [contrast for contrast in found if contrast.more_often == is_first]:
            yield f"More often in {side}, by an unchecked reading: {things_view.named(own)}."
    if result.summary.features == []:
        yield "None of the visible things that were looked for clearly sets X apart from Y."


def methods(result: ComparisonResult) -> Iterator[str]:
    if result.settings.things and result.summary.features is not None:
        yield things_view.methods(result.settings.things.tested, "Fisher's exact test")
    if reader := result.settings.reader:
        yield f"The things were read with {cite_model(reader)}."


def _help(settings: ComparisonSettings, search: ThingSearch, found: Sequence[Contrast] | None) -> str:
    if search.why_not:
        return NOT_LOOKED[search.why_not]
    if _is_by_clip(settings):
        return (
            "There is no list, since an earlier version looked with a model that cannot tell. Run it again."
        )
    if found is None:
        return "The list comes only when all images are in."
    how_many = "these differ" if found else "none differs"
    return f"Of {search.tested} things that can be seen, {how_many} by more than chance."


def added_to(view: View, result: ComparisonResult) -> View:
    """The view with the list in a section. Results of the first release have none."""
    if not (search := result.settings.things):
        return view
    found = result.summary.features
    side_of = {contrast.feature: "x" if contrast.more_often else "y" for contrast in found or ()}
    showing: dict[str, list[PictureId]] = {thing: [] for thing in side_of}
    for index, item in enumerate(result.items):
        for thing in item.things if item.lean is not None else ():
            if side_of.get(thing) == item.set:
                showing[thing].append(PictureId(index))
    blocks = things_view.blocks(
        TITLE, _help(result.settings, search, found), ("X", "Y"), found or [], showing
    )
    return replace(view, blocks=[*view.blocks, *folded(blocks, TITLE if found else MORE_FIGURES)])


def redact(settings: Record, items: list[Record]) -> None:
    """Cut down the things for a link. A link has room only for the things that stand out."""
    if "things" not in settings:
        return
    found = features(ComparisonSettings(**settings), [ComparisonItem(**item) for item in items])
    kept = {contrast.feature for contrast in found or ()}
    for item in items:
        if things := [thing for thing in item.pop("things", ()) if thing in kept]:
            item["things"] = things
