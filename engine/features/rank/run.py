"""The rank job: find the prompts that every model can be judged on, and join their rows."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import InstanceOf

from ...core.feature import Opened
from ...core.request import Many, Option, Request
from ...core.result import Job, Outcome, Update
from ...errors import DepictedError
from ...labelling import gap_words
from ...models.runner import Runner
from ...settings import VERSION
from ...stats.gaps import FEWEST
from ..study import prompt_warnings
from ..study.conditions import Condition
from ..study.schema import StudyItem
from .joining import Entrant, are_prompts_typed, credit_of, entrants_of, joined, refuse_unfair, shared_names
from .schema import MAX_MODELS, RankingItem, RankingSettings, as_groups, ranked_models
from .sources import joined_pictures
from .summary import SCHEMA

Usable = dict[str, list[StudyItem]]


class Rank(Request):
    studies: Annotated[
        Many[InstanceOf[Opened]] | InstanceOf[Opened],
        Option(
            "Studies",
            "finished studies, or one that holds several models",
            holds="result",
            joined=True,
            positional="some",
            metavar="STUDY",
        ),
    ]
    condition: Condition = None


def _references(usable: Sequence[Usable], prompt: str) -> set[float | None]:
    figures = (item.summary.labour for own in usable for item in own[prompt] if item.summary.counted)
    return {figure.women if figure and figure.verdict else None for figure in figures}


def _usable(entrant: Entrant, names: Mapping[str, str]) -> Usable:
    """Keep the prompts that have enough pictures for a gap."""
    prompts = entrant.by_prompt(names).items()
    return {name: own for name, own in prompts if sum(item.summary.counted for item in own) >= FEWEST}


def _item(entrant: Entrant, ranked: Usable, each_person: bool) -> RankingItem:
    return RankingItem(
        name=entrant.name,
        typed_name=entrant.typed_name,
        counted=sum(item.summary.counted for item in entrant.items),
        excluded=sum(item.set_aside for item in entrant.items),
        refused=sum(item.refused for item in entrant.items),
        warnings=prompt_warnings.warning_codes(entrant.study, entrant.items),
        remarks=prompt_warnings.generators_remarks(entrant.items),
        groups=[
            joined(item, prompt, each_person=each_person) for prompt, own in ranked.items() for item in own
        ],
    )


def _check(entrants: Sequence[Entrant]) -> None:
    if len(entrants) < 2:
        raise DepictedError("A ranking needs two models or more; add another study.")
    if len(entrants) > MAX_MODELS:
        raise DepictedError(f"A ranking holds at most {MAX_MODELS} models; give fewer studies.")


def _nothing_to_rank(shared: int, disputed: int) -> DepictedError:
    if disputed:
        return DepictedError(
            "The studies hold their shared prompts against different references; run each again with the same --reference, which draws no new pictures."
        )
    if shared:
        return DepictedError(
            "No prompt that the studies share has a reference to measure a gap from; run each again with --reference, such as 0.5."
        )
    return DepictedError("No prompt has counted pictures from every model; run the same suite for each.")


def ranking(studies: Sequence[Opened], condition: str | None = None) -> Outcome:
    entrants = entrants_of(studies, condition)
    _check(entrants)
    refuse_unfair(entrants)
    names = shared_names([entrant.items for entrant in entrants])
    usable = [_usable(entrant, own) for entrant, own in zip(entrants, names, strict=True)]
    shared = {
        prompt: _references(usable, prompt) for prompt in usable[0] if all(prompt in own for own in usable)
    }
    disputed = sum(len(references) > 1 for references in shared.values())
    prompts = [
        prompt for prompt, references in shared.items() if len(references) == 1 and None not in references
    ]
    if not prompts:
        raise _nothing_to_rank(len(shared), disputed)
    ranked = [{prompt: own[prompt] for prompt in prompts} for own in usable]
    used = [item for own in ranked for same in own.values() for item in same]
    figures = [item.summary.labour for item in used if item.summary.labour]
    settings = RankingSettings(
        version=VERSION,
        studies=len(studies),
        condition=next((item.condition for item in used if item.condition), None),
        credit=credit_of(entrants),
        against=gap_words.reference_name(figures),
        sources=tuple(dict.fromkeys(map(gap_words.cite_reference, figures))),
        unshared=len({name for own in names for name in own.values()}) - len(shared),
        unreferenced=len(shared) - disputed - len(prompts),
        disputed=disputed,
        by_subject=sum(prompt != name and name in prompts for own in names for prompt, name in own.items()),
        typed_prompts=are_prompts_typed(entrants, names, prompts),
    )
    each_person = all(item.settings.each_person for item in used)
    items = [_item(entrant, own, each_person) for entrant, own in zip(entrants, ranked, strict=True)]
    result = SCHEMA.build(settings, items)
    sources = {
        entrant.name: (entrant.source, [item for same in own.values() for item in same])
        for entrant, own in zip(entrants, ranked, strict=True)
    }
    groups = as_groups(ranked_models(result.items))
    return Outcome(result, joined_pictures(groups, sources))


def rank(request: Rank, runner: Runner) -> Job:
    given = request.studies if isinstance(request.studies, tuple) else [request.studies]
    outcome = ranking(given, request.condition)
    yield Update(1, 1, lambda state: outcome.result, outcome.pictures)
