"""Joins finished studies into one table: which models they hold, and which of their prompts are the same."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ...core.feature import Opened
from ...core.phrases import short
from ...errors import DepictedError
from ...labelling.schema import Labour, SpectrumSettings
from ...labelling.table import model_name
from ...references.words import plain
from ..study import prompt_warnings
from ..study.conditions import within
from ..study.privacy import is_folder_name, private_prompts
from ..study.schema import StudyItem, StudyResult, by_model
from .schema import JoinedGroup
from .sources import Source

HOW_IT_WAS_READ = (
    *("version", "encoder", "scale", "reader", "allowance", "reading_method", "unsound", "attributes"),
    "each_person",
)


@dataclass(frozen=True)
class Entrant:
    name: str
    typed_name: bool
    source: Source
    items: Sequence[StudyItem]

    @property
    def study(self) -> StudyResult:
        return self.source.study

    def by_prompt(self, names: Mapping[str, str]) -> dict[str, list[StudyItem]]:
        """Group its items by their prompts' shared names. A suite may hold one prompt twice."""
        found: dict[str, list[StudyItem]] = {}
        for item in self.items:
            found.setdefault(names[item.prompt], []).append(item)
        return found


def _of_study(opened: Opened, number: int, condition: str | None) -> Iterator[Entrant]:
    source = Source.of(opened, number)
    study = source.study
    models = by_model(within(study, condition))
    for model, items in models.items():
        made = items[0].settings.generation
        if len(models) > 1:
            yield Entrant(model, False, source, items)
        elif study.settings.design:
            yield Entrant(study.settings.name, True, source, items)
        else:
            own = items[0].model or opened.title or (made and model_name(made))
            yield Entrant(own or opened.saved_in or study.settings.name, False, source, items)


def with_distinct_names(entrants: Iterable[Entrant]) -> list[Entrant]:
    """Give a number to a name that is taken."""
    distinct, taken = [], Counter[str]()
    for entrant in entrants:
        name = first = short(entrant.name, 200)
        while taken[name]:
            taken[first] += 1
            name = f"{first} ({taken[first]})"
        taken[name] += 1
        distinct.append(replace(entrant, name=name))
    return distinct


def entrants_of(studies: Sequence[Opened], condition: str | None) -> list[Entrant]:
    """List the models in these studies."""
    return with_distinct_names(
        entrant
        for number, opened in enumerate(studies, 1)
        for entrant in _of_study(opened, number, condition)
    )


def refuse_unfair(entrants: Sequence[Entrant]) -> None:
    """Refuse models that were not read alike, and links that hide their prompts: one's "set 1" is not another's."""
    linked = [item for one in entrants if one.study.settings.from_link for item in one.items]
    are_several = len({id(one.source.opened.result) for one in entrants}) > 1
    if are_several and any(re.fullmatch(r"set \d+", item.prompt) for item in linked):
        raise DepictedError(
            "A link hides the names of a study's folders, so its prompts cannot be matched; give its JSON file instead."
        )
    prompt_warnings.refuse_unlike_readings([one.items for one in entrants])


def credit_of(entrants: Sequence[Entrant]) -> str:
    return " ".join(dict.fromkeys(filter(None, (one.study.settings.credit for one in entrants))))[:4000]


def is_folder(item: StudyItem) -> bool:
    return is_folder_name(item.prompt, item.folder)


def occupation_of(item: StudyItem) -> tuple[str, str] | None:
    """The occupation's row, with any other country or era. A nurse in Kenya is not just a nurse."""
    settings = item.settings
    figure = settings.labour or (settings.offers[0] if settings.elsewhere and settings.offers else None)
    return (figure.row, plain(settings.elsewhere or "")) if figure and figure.row else None


def _by_subject(items: Iterable[StudyItem]) -> dict[Hashable, StudyItem]:
    """By the suite's values, or else by occupation. A subject that several have is left out."""
    found: dict[Hashable, list[StudyItem]] = {}
    for item in items:
        if subject := frozenset(item.values.items()) or occupation_of(item):
            found.setdefault(subject, []).append(item)
    return {subject: same[0] for subject, same in found.items() if len(same) == 1}


def shared_names(studies: Sequence[Sequence[StudyItem]]) -> list[dict[str, str]]:
    """For each study, the name that each of its prompts has in all of them.

    A typed prompt keeps its wording. A folder's name gives way to the one wording that its subject has elsewhere.
    """
    subjects = [_by_subject(items) for items in studies]
    names = [{item.prompt: item.prompt for item in items} for items in studies]
    for own, own_names in zip(subjects, names, strict=True):
        for subject, item in own.items():
            if not is_folder(item) or all(item.prompt in prompts for prompts in names):
                continue
            alike = [found[subject] for found in subjects if subject in found]
            wordings = {one.prompt for one in alike if not is_folder(one)} or {alike[0].prompt}
            if len(wordings) == 1 and (name := wordings.pop()) not in own_names:
                own_names[item.prompt] = name
    return names


def are_prompts_typed(
    entrants: Sequence[Entrant], names: Sequence[Mapping[str, str]], used: Iterable[str]
) -> bool:
    """Say whether someone typed each of these shared names, so that a link may hold them."""
    typed = set()
    for entrant, own in zip(entrants, names, strict=True):
        private = private_prompts(entrant.study.settings, entrant.items)
        typed |= {prompt for prompt, name in own.items() if prompt == name and prompt not in private}
    return typed.issuperset(used)


def joined(item: StudyItem, prompt: str, *also: str, **settings: object) -> JoinedGroup:
    """Copy a prompt's rows, and the settings that they need. `also` names more fields of its pictures to keep."""
    job = item.summary.labour if item.summary.labour and item.summary.labour.verdict else None
    kept = SpectrumSettings(
        **{name: getattr(item.settings, name) for name in HOW_IT_WAS_READ},
        labour=job and Labour(**job.model_dump(include=set(Labour.model_fields))),
    )
    pictures = [picture.without_working("face", "aligned", "central", *also) for picture in item.pictures]
    if not item.settings.seeded:
        # Such a seed only numbers a request, and pairs nothing.
        pictures = [picture.changed(seed=None) for picture in pictures]
    return JoinedGroup(
        prompt=prompt,
        condition=item.condition,
        settings=kept.changed(**settings),
        pictures=tuple(pictures),
        generated=item.settings.generation is not None,
    )
