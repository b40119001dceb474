"""Whether the filter set aside one group of people more often than the others."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..attributes.presentation import band_of
from ..core import tags
from ..core.schema import Estimate
from ..stats import changes
from ..stats.corrections import LEVEL, differs_from, false_discovery_level
from ..stats.gaps import FEWEST
from .schema import NUMBERS
from .table import LABEL, Row


@dataclass(frozen=True)
class SetAside:
    share: Estimate
    stands_out: bool
    """Whether it is clearly higher than in the other groups of its reading, after correction."""


def groups_as_read(row: Row) -> dict[str, str]:
    """Give, by column, the tags of the face in a picture, whether or not the filter let it through."""
    picture, settings = row.picture, row.group.settings
    if not picture.face or picture.score is None or row.person or not settings.gendered:
        return {}
    found = {LABEL: tags.read_as(band_of(picture.score))}
    for attribute in settings.sound_attributes:
        if attribute.name in NUMBERS and (category := picture.attributes.get(attribute.name)):
            found[attribute.name] = tags.reading(attribute.title, category)
    return found


def set_aside_by_group(models: Sequence[Sequence[Row]]) -> list[dict[str, SetAside]]:
    """Give each model's share set aside in each group, by its tag. All the tests are one family."""
    shares: list[dict[str, Estimate]] = [{} for _ in models]
    differences = {}
    for number, rows in enumerate(models):
        by_column: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
        for row in rows:
            for column, tag in groups_as_read(row).items() if row.excluded in (None, "unclear") else ():
                by_column[column][tag].append(bool(row.excluded))
        for groups in by_column.values():
            for tag, own in groups.items():
                shares[number][tag] = Estimate.of_hits(own)
                rest = [hit for other, hits in groups.items() if other != tag for hit in hits]
                if min(len(own), len(rest)) >= FEWEST:
                    before = {("rest", at): [hit] for at, hit in enumerate(rest)}
                    after = {("own", at): [hit] for at, hit in enumerate(own)}
                    differences[number, tag] = changes.in_share([(before, after)])
    level = false_discovery_level([differs_from(0, one) for one in differences.values()], LEVEL / 2)
    higher = {key for key, one in differences.items() if Estimate.of(one(level)).against(0) == "above"}
    return [
        {tag: SetAside(share, (number, tag) in higher) for tag, share in own.items()}
        for number, own in enumerate(shares)
    ]
