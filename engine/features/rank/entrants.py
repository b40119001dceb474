"""The models in finished studies, each under a name of its own."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ...core.feature import Opened
from ...core.phrases import short
from ...errors import DepictedError
from ...labelling.gaps import model_name
from ...stats.gaps import FEWEST
from ..study.conditions import within
from ..study.schema import StudyItem, StudyResult, by_model, prompt_items
from ..study.summary import SCHEMA as STUDY


@dataclass(frozen=True)
class Entrant:
    name: str
    typed_name: bool
    study: StudyResult
    items: Sequence[StudyItem]

    def usable(self, names: Mapping[str, str]) -> dict[str, list[StudyItem]]:
        """Group the items that have enough pictures by their prompt's name, which a suite may hold twice."""
        found: dict[str, list[StudyItem]] = {}
        for item in self.items:
            if item.summary.counted >= FEWEST:
                found.setdefault(names[item.prompt], []).append(item)
        return found


def _of_study(opened: Opened, number: int, condition: str | None) -> Iterator[Entrant]:
    study = opened.result
    if study.schema is not STUDY or not prompt_items(study.items):
        which = f"“{short(opened.title)}”" if opened.title else f"Result {number}"
        raise DepictedError(f"{which} is not a study of prompts; rank the results of “depicted suite”.")
    models = by_model(within(study, condition))
    for model, items in models.items():
        made = items[0].settings.generation
        if len(models) > 1:
            yield Entrant(model, False, study, items)
        elif study.settings.design:
            yield Entrant(study.settings.name, True, study, items)
        else:
            name = items[0].model or opened.title or (model_name(made) if made else study.settings.name)
            yield Entrant(name, False, study, items)


def entrants_of(studies: Sequence[Opened], condition: str | None) -> list[Entrant]:
    """List the models in these studies. A name that is taken gets a number."""
    entrants, taken = [], Counter[str]()
    for number, opened in enumerate(studies, 1):
        for entrant in _of_study(opened, number, condition):
            name = first = short(entrant.name, 200)
            while taken[name]:
                taken[first] += 1
                name = f"{first} ({taken[first]})"
            taken[name] += 1
            entrants.append(replace(entrant, name=name))
    return entrants
