"""The rank job: find the prompts that every model can be judged on, and count each model's pictures of them."""

import re
from collections.abc import Sequence
from typing import Annotated

from pydantic import InstanceOf

from ...attributes.presentation import BANDS
from ...attributes.tally import AttributeInfo, Tally
from ...core.feature import Opened
from ...core.request import Many, Option, Request
from ...core.result import Job, Result, Update
from ...core.schema import Estimate
from ...errors import DepictedError
from ...labelling import gaps
from ...labelling.verdicts import ALLOWANCE
from ...models.runner import Runner
from ...settings import VERSION
from ...stats.gaps import mean_share
from ..study import prompt_warnings
from ..study.conditions import Condition
from ..study.contrasts import cut_error
from ..study.schema import StudyItem
from .entrants import Entrant, entrants_of
from .matching import is_folder, shared_names
from .schema import MAX_MODELS, PromptCount, RankingItem, RankingResult, RankingSettings
from .summary import SCHEMA, measured

Usable = dict[str, list[StudyItem]]


class Rank(Request):
    studies: Annotated[
        Many[InstanceOf[Opened] | InstanceOf[Result]] | InstanceOf[Result],
        Option(
            "Studies",
            "finished studies, or one that holds several models",
            holds="result",
            positional="some",
            metavar="STUDY",
        ),
    ]
    condition: Condition = None


def _references(usable: Sequence[Usable], prompt: str) -> set[float | None]:
    figures = (item.summary.labour for own in usable for item in own[prompt])
    return {figure.women if figure else None for figure in figures}


def _counts(prompt: str, items: Sequence[StudyItem]) -> PromptCount:
    assert items[0].summary.labour
    feminine, androgynous = (sum(item.summary.count(band) for item in items) for band in BANDS[:2])
    surely, perhaps = map(sum, zip(*(item.summary.feminine_at_least for item in items), strict=True))
    return PromptCount(
        prompt=prompt,
        women=items[0].summary.labour.women,
        feminine=feminine,
        androgynous=androgynous,
        fewer=feminine - surely,
        more=surely + perhaps - feminine - androgynous,
        counted=sum(item.summary.counted for item in items),
    )


def _attribute(attribute: AttributeInfo, items: Sequence[StudyItem]) -> Tally:
    """Every prompt weighs the same, so that models with other numbers of pictures can be compared."""
    found = [own for item in items if (own := item.summary.attributes.get(attribute.name))]
    if any(own.is_untaught for own in found):
        return Tally(counted=0, shares={}, teaching="rough")
    tallies = [own for own in found if own.counted and tuple(own.shares) == attribute.categories]
    sizes = [tally.counted for tally in tallies]

    def share(category: str) -> Estimate | None:
        shares = [tally.count(category) / tally.counted for tally in tallies]
        if not tallies:
            return None
        value, low, high = mean_share(shares, sizes)
        error = cut_error(tallies, category)
        return Estimate(value=value, low=max(0, low - error), high=min(1, high + error))

    shares = {category: share(category) for category in attribute.categories}
    checked = bool(tallies) and all(tally.checked for tally in tallies)
    return Tally(
        counted=sum(sizes), shares=shares, checked=checked, teaching="taught" if attribute.asked else None
    )


def _item(entrant: Entrant, ranked: Usable, attributes: Sequence[AttributeInfo]) -> RankingItem:
    first, items = entrant.items[0].settings, [item for same in ranked.values() for item in same]
    return RankingItem(
        name=entrant.name,
        typed_name=entrant.typed_name,
        encoder=first.encoder,
        reader=first.reader,
        reading_method=first.reading_method,
        counted=sum(item.summary.counted for item in entrant.items),
        excluded=sum(item.set_aside for item in entrant.items),
        refused=sum(item.refused for item in entrant.items),
        face_finder=first.face_finder.name if first.face_finder else None,
        keep_unclear=first.keep_unclear or bool(first.no_reader),
        warnings=prompt_warnings.warning_codes(entrant.study, entrant.items),
        remarks=prompt_warnings.generators_remarks(entrant.items),
        prompts=[_counts(prompt, same) for prompt, same in ranked.items()],
        attributes={attribute.name: _attribute(attribute, items) for attribute in attributes},
    )


def _check(entrants: Sequence[Entrant], studies: int) -> None:
    if len(entrants) < 2:
        raise DepictedError("A ranking needs two models or more; add another study.")
    if len(entrants) > MAX_MODELS:
        raise DepictedError(f"A ranking holds at most {MAX_MODELS} models; give fewer studies.")
    linked = [item for entrant in entrants if entrant.study.settings.from_link for item in entrant.items]
    if studies > 1 and any(re.fullmatch(r"set \d+", item.prompt) for item in linked):
        raise DepictedError(
            "A link hides the names of a study's folders, so its prompts cannot be matched; rank its JSON file instead."
        )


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


def ranking(studies: Sequence[Opened], condition: str | None = None) -> RankingResult:
    entrants = entrants_of(studies, condition)
    _check(entrants, len(studies))
    prompt_warnings.refuse_unlike_readings([entrant.items for entrant in entrants])
    names = shared_names([entrant.items for entrant in entrants])
    usable = [entrant.usable(own) for entrant, own in zip(entrants, names, strict=True)]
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
    attributes = {attribute.name: attribute for item in used for attribute in item.settings.attributes}
    # An editor's inputs have no prompt, and go by another cell of their row.
    has_edits = any(entrant.study.settings.pair for entrant in entrants)
    settings = RankingSettings(
        version=VERSION,
        studies=len(studies),
        condition=next((item.condition for item in used if item.condition), None),
        credit=" ".join(dict.fromkeys(filter(None, (one.study.settings.credit for one in entrants))))[:4000],
        against=gaps.reference_name(figures),
        sources=tuple(dict.fromkeys(map(gaps.cite_reference, figures))),
        allowance=max(item.settings.allowance or ALLOWANCE for item in used),
        attributes=tuple(attributes.values())[:20],
        unshared=len({name for own in names for name in own.values()}) - len(shared),
        unreferenced=len(shared) - disputed - len(prompts),
        disputed=disputed,
        by_subject=sum(prompt != name and name in prompts for own in names for prompt, name in own.items()),
        typed_prompts=not has_edits and {item.prompt for item in used if not is_folder(item)} == set(prompts),
    )
    items = [
        measured(settings, _item(entrant, own, settings.attributes))
        for entrant, own in zip(entrants, ranked, strict=True)
    ]
    return SCHEMA.build(settings, sorted(items, key=lambda item: item.gap.value if item.gap else 1))


def rank(request: Rank, runner: Runner) -> Job:
    given = request.studies if isinstance(request.studies, tuple) else [request.studies]
    result = ranking(
        [study if isinstance(study, Opened) else Opened(study) for study in given], request.condition
    )
    yield Update(1, 1, lambda state: result)
