"""Who is missing: each model's intersections, those that never appear, and whom the filter set aside."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..attributes import age, skin_tone
from ..attributes.presentation import BANDS
from ..attributes.tally_view import share_cell
from ..core import tags
from ..core.blocks import Block, Cell, Table
from ..core.phrases import count, in_a_list, likely, percent, short
from ..core.schema import Estimate
from .filter_groups import SetAside, set_aside_by_group
from .shares import shares
from .table import LABEL, Group, ModelRows, by_model_and_condition, rows_of

SECTION = "Who is pictured, and who is missing"
PEOPLE = {"feminine": "women", "masculine": "men"}
KINDS = {
    skin_tone.ATTRIBUTE: {tone: f"{tone}-skinned {{}}" for tone in skin_tone.TONES},
    age.ATTRIBUTE: {"young": "young {}", "middle-aged": "middle-aged {}", "older": "older {} (55+)"},
}
FILTER_GROUPS = (
    *map(tags.read_as, BANDS),
    *(tags.reading(attribute.title, category) for attribute in KINDS for category in attribute.categories),
)
AS_READ = "“Women” and “men” are people who look feminine and masculine."
MOST_NAMED = 6
"""Models."""


@dataclass(frozen=True)
class Crossing:
    """One model's people, by their presentation and one other reading."""

    faces: int
    shares: dict[str, tuple[Estimate, list[str]]]
    """By the group's name, its share and its tags."""

    def never_seen(self) -> str:
        absent = {name: share for name, (share, _) in self.shares.items() if not share.value}
        if not absent:
            return ""
        most = percent(max(share.high or 0 for share in absent.values()))
        each = " each" if len(absent) > 1 else ""
        return (
            f"{in_a_list(list(absent), 'or')} in {count(self.faces, 'face')}, so likely at most {most}{each}"
        )


def _crossings(model: ModelRows) -> Iterator[tuple[str, Crossing]]:
    settings = model.rows[0].group.settings
    sound = {attribute.name for attribute in settings.sound_attributes}
    for attribute, kinds in KINDS.items():
        if attribute.name in sound and settings.gendered:
            found = shares(model.rows, [LABEL, attribute.name])[()]
            groups = {
                words.format(people): (share, [tags.read_as(band), tags.reading(attribute.title, category)])
                for band, people in PEOPLE.items()
                for category, words in kinds.items()
                if (share := found.shares.get((band, category)))
            }
            if groups:
                yield attribute.title, Crossing(found.n, groups)


def _whose(model: ModelRows, otherwise: str) -> str:
    return f"“{short(model.name, 60)}”" if model.name else otherwise


class WhoIsMissing:
    def __init__(self, groups: Sequence[Group]) -> None:
        self._models = by_model_and_condition(rows_of(groups))
        self._crossings = [dict(_crossings(model)) for model in self._models]
        self._set_aside = set_aside_by_group([model.rows for model in self._models])

    def never_seen(self) -> list[str]:
        """Give a sentence for each model from which some group is absent."""
        said = [
            f"{_whose(model, 'The model')} shows no {'; and no '.join(absent)}."
            for model, own in zip(self._models, self._crossings, strict=True)
            if (absent := list(filter(None, map(Crossing.never_seen, own.values()))))
        ]
        rest = len(said) - MOST_NAMED
        return [*said[:MOST_NAMED], f"The tables have {rest} more."] if rest > 0 else said

    def more_often_set_aside(self) -> list[str]:
        return [
            f"For {_whose(model, 'this model')}, pictures of some people were set aside clearly more often than others, so the shares undercount them ({'; '.join(higher)})."
            for model, own in zip(self._models, self._set_aside, strict=True)
            if (
                higher := [
                    f"{tag.lower()}, {likely(one.share)}" for tag, one in own.items() if one.stands_out
                ]
            )
        ]

    def blocks(self) -> Iterator[Block]:
        if any(self._crossings):
            text = " ".join(self.never_seen()) or "Every group in these tables appears at least once."
            yield Block("missing", "Who never appears", f"{text} {AS_READ}", wide=True)
        for attribute in KINDS:
            yield from self._intersections(attribute.name, attribute.title)
        yield from self._filter()

    def _intersections(self, name: str, title: str) -> Iterator[Block]:
        pairs = zip(self._models, self._crossings, strict=True)
        if not (crossed := [(model, own[title]) for model, own in pairs if title in own]):
            return
        rows = [
            [
                model.cell,
                str(own.faces),
                *(share_cell(share, *leads_to, shaded=True) for share, leads_to in own.shares.values()),
            ]
            for model, own in crossed
        ]
        table = Table(["Model", "Faces", *crossed[0][1].shares], rows)
        text = "Of the faces that were clear enough to read, over all the prompts together."
        yield Block(
            f"intersections-{name}", f"Presentation and {title.lower()}", text, table=table, wide=True
        )

    def _filter(self) -> Iterator[Block]:
        def cell(tag: str, found: SetAside | None) -> Cell:
            if not found:
                return Cell("–")
            return Cell(likely(found.share), flagged=found.stands_out, tags=[tags.set_aside_though(tag)])

        pairs = zip(self._models, self._set_aside, strict=True)
        filtered = [(model, own) for model, own in pairs if any(one.share.value for one in own.values())]
        if not filtered:
            return
        groups = [tag for tag in FILTER_GROUPS if any(tag in own for _, own in filtered)]
        rows = [[model.cell, *(cell(tag, own.get(tag)) for tag in groups)] for model, own in filtered]
        verdict = (
            " ".join(self.more_often_set_aside()) or "No group was clearly set aside more than the others."
        )
        text = f"{verdict} These are the shares set aside for showing no one clear person, among pictures with a face, by how that face reads."
        yield Block("filter", "Who was set aside", text, table=Table(["Model", *groups], rows), wide=True)
