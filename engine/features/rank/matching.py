"""Which models `versus` compares, and on which of their prompts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...core.phrases import short
from ...errors import DepictedError
from ...inputs.tables import key
from ...labelling.table import OUTCOME
from ..study.schema import StudyItem
from .joining import Entrant, are_prompts_typed, is_folder, occupation_of, shared_names
from .schema import MAX_COMPARED
from .sources import NO_PROMPT

ByPrompt = dict[str, list[StudyItem]]


def _has_no_prompts(entrant: Entrant) -> bool:
    return all(is_folder(item) and not occupation_of(item) for item in entrant.items)


def model_named(wanted: str, entrants: Sequence[Entrant]) -> Entrant:
    exact = [entrant for entrant in entrants if entrant.name == wanted]
    if not (found := exact or [entrant for entrant in entrants if key(entrant.name) == key(wanted)]):
        known = ", ".join(short(entrant.name) for entrant in entrants[:20])
        raise DepictedError(f"There is no model “{short(wanted)}”; choose from {known}.")
    return found[0]


def chosen(entrants: Sequence[Entrant], baseline: str | None, models: Sequence[str]) -> list[Entrant]:
    """Put the baseline first. Where one result has only folders that name no occupation, each of them is a model."""
    if len(entrants) == 1 and _has_no_prompts(whole := entrants[0]):
        entrants = [replace(whole, name=item.prompt, typed_name=False, items=[item]) for item in whole.items]
    if len(entrants) < 2:
        raise DepictedError("This study holds only one model; give a second study to compare it with.")
    picked = [model_named(name, entrants) for name in models]
    if baseline:
        first = model_named(baseline, entrants)
    else:
        # One model that is named is held against the first of the others.
        first = picked[0] if picked[1:] else next(one for one in entrants if one not in picked)
    others = {one.name: one for one in picked or entrants if one is not first}
    if not others:
        raise DepictedError(f"“{short(first.name)}” is both the baseline and the model; name two models.")
    if len(others) >= MAX_COMPARED:
        raise DepictedError(
            f"At most {MAX_COMPARED} models are compared at once; name some with --model, or use “rank”."
        )
    return [first, *others.values()]


@dataclass(frozen=True)
class Match:
    sides: Sequence[ByPrompt]
    """Each model's items, under the names of the prompts that all have."""
    unmatched: int
    are_typed: bool
    is_reworded: bool = False
    is_pooled: bool = False


def _with_pictures(prompts: ByPrompt) -> ByPrompt:
    """A picture that was refused or set aside is a finding too. A file that is no picture is not."""

    def has_pictures(item: StudyItem) -> bool:
        return any(row[OUTCOME] for row in item.as_group().picture_rows)

    return {name: own for name, own in prompts.items() if any(map(has_pictures, own))}


def _in_common(sides: Sequence[ByPrompt]) -> list[ByPrompt]:
    prompts = [prompt for prompt in sides[0] if all(prompt in side for side in sides)]
    return [{prompt: side[prompt] for prompt in prompts} for side in sides]


def _by_occupation(prompts: ByPrompt) -> ByPrompt:
    """Keep the occupations that have one prompt, and so no rival wording."""
    jobs = {name: job for name, own in prompts.items() if (job := occupation_of(own[0]))}
    uses = Counter(jobs.values())
    return {" ".join(job).strip(): prompts[name] for name, job in jobs.items() if uses[job] == 1}


def _can_be_pooled(entrants: Sequence[Entrant], sides: Sequence[ByPrompt]) -> bool:
    """Whole sets are compared where that sets no two prompts against each other."""
    with_prompts = [entrant for entrant in entrants if not _has_no_prompts(entrant)]
    typed = [entrant for entrant in with_prompts if not all(map(is_folder, entrant.items))]
    return all(sides) and (len(with_prompts) < 2 or (len(typed) < 2 and all(len(one) == 1 for one in sides)))


def matched(entrants: Sequence[Entrant]) -> Match:
    """Match by prompt. With none in common, match by occupation, or else take each model's pictures as one set."""
    names = shared_names([entrant.items for entrant in entrants])
    sides = [_with_pictures(entrant.by_prompt(own)) for entrant, own in zip(entrants, names, strict=True)]
    if (common := _in_common(sides))[0]:
        unmatched = len({prompt for side in sides for prompt in side}) - len(common[0])
        return Match(common, unmatched, are_prompts_typed(entrants, names, common[0]))
    if (common := _in_common(list(map(_by_occupation, sides))))[0]:
        return Match(common, sum(len(side) - len(common[0]) for side in sides), False, is_reworded=True)
    if _can_be_pooled(entrants, sides):
        pooled = [{NO_PROMPT: [item for own in side.values() for item in own]} for side in sides]
        return Match(pooled, 0, True, is_pooled=True)
    raise DepictedError(
        "The models have no prompt or occupation in common; run the same suite for each. To compare two wordings, run one study with --condition."
    )
