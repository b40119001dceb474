"""A comparison of models in plain sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...core.feature import Memo
from ...core.phrases import NOT_PICTURES, count, cut_inside, in_a_list, short
from ...labelling import plain_method
from ...labelling.missing_view import WhoIsMissing
from ...labelling.profiles import PRESENTATION, NamedShare, named_shares
from ...labelling.table import Group, picture_rows_of
from ...shared.methods import cite_model
from ..study import contrast_words
from .schema import VersusResult, versus_groups
from .sources import NO_PROMPT
from .verdicts import (
    ReadingVerdict,
    clause,
    is_of_people,
    not_compared,
    on_the_rest,
    quoted,
    some_prompts,
    verdicts,
)

Verdicts = Sequence[Sequence[ReadingVerdict]]
"""Each model's against the baseline."""


def _against_references(result: VersusResult) -> list[str]:
    return [
        f"Prompt by prompt, {quoted(one.condition)} is {'further from' if way > 0 else 'nearer to'} the reference ({result.settings.labour_label}) than {quoted(one.baseline)}."
        for one in result.summary.contrasts
        if (way := contrast_words.direction(one.changes.gap))
    ]


def _is_told_by_references(result: VersusResult, found: Verdicts) -> bool:
    """Say whether only the distance from the references shows that presentation differs."""
    of_presentation = (one for own in found for one in own if one.reading == PRESENTATION)
    return bool(_against_references(result)) and not any(
        one.is_clear or one.prompts for one in of_presentation
    )


def _findings(result: VersusResult, found: Verdicts) -> list[str]:
    baseline, *others = map(quoted, result.settings.names)
    clear = [[one for one in own if one.is_clear] for own in found]
    said, rest = [f"{clause(own)}." for own in clear if own], [one for own in found for one in own]
    alike = [name for name, own, some in zip(others, found, clear, strict=True) if own and not some]
    if said and alike:
        said.append(
            f"{in_a_list(alike)} {'does' if len(alike) == 1 else 'do'} not clearly differ from it overall."
        )
    if _is_told_by_references(result, found):
        said += _against_references(result)
        rest = [one for one in rest if one.reading != PRESENTATION]
    return [*said, *on_the_rest(rest, "They" if said else in_a_list([baseline, *others]))]


def _has_a_finding(found: Verdicts) -> bool:
    return any(one.is_clear or one.prompts for own in found for one in own)


def _headline(result: VersusResult, found: Verdicts, shares: Sequence[NamedShare]) -> str:
    settings, everything = result.settings, [one for own in found for one in own]
    if settings.read_differently:
        return "The studies' pictures were not read in the same way, so they are not compared."
    if not any(one.is_clear or is_of_people(one) for one in everything):
        return contrast_words.TOO_FEW
    said = [*_findings(result, found), *not_compared(everything, shares)]
    if not _has_a_finding(found):
        said += _what_could_hide(found)
    if settings.reworded:
        jobs = count(len(result.items), "job")
        said.append(
            f"That is on {jobs} that they were asked for in different words, which may itself matter."
        )
    if settings.condition:
        said.append(f"This compares the pictures marked “{short(settings.condition)}”.")
    return " ".join(said) + contrast_words.on_raters(result.summary.contrasts)


def _what_could_hide(found: Verdicts) -> Iterator[str]:
    """Say how large a difference this sample could have missed."""
    unclear = (one for own in found for one in own if is_of_people(one) and not one.is_clear)
    changes = [share.change for one in unclear for _, share in one.changes]
    if reach := max((abs(end or 0) for change in changes for end in (change.low, change.high)), default=0):
        this = "Where they do not clearly differ, this" if _has_a_finding(found) else "This"
        yield f"{this} sample could still miss a difference of up to {100 * reach:.0f} percentage points."


def sentences(result: VersusResult) -> list[str]:
    groups = versus_groups(result.settings, result.items)
    shares = named_shares(groups)
    found = [verdicts(difference, shares) for difference in result.summary.differences]
    missing = WhoIsMissing(groups)
    return [
        _headline(result, found, shares),
        *(one.in_figures() for own in found for one in own if one.is_clear),
        *missing.more_often_set_aside(),
        *(_what_could_hide(found) if _has_a_finding(found) else ()),
        *(line for own in found for one in own for line in one.prompt_by_prompt()),
        *(() if _is_told_by_references(result, found) else _against_references(result)),
        *missing.never_seen(),
    ]


def _what_was_compared(result: VersusResult, groups: Sequence[Group]) -> str:
    prompts = [item.prompt for item in result.items]
    pictures = Counter(row["model"] for row in picture_rows_of(groups) if row.excluded not in NOT_PICTURES)
    sizes = [f"{pictures[name]:,} by {quoted(name)}" for name in result.settings.names]
    if prompts == [NO_PROMPT]:
        return f"We compared sets of pictures: {in_a_list(sizes)}."
    return f"We compared pictures, {in_a_list(sizes)}, made for {count(len(prompts), 'prompt')} (requests in words): {some_prompts(prompts)}. Each prompt counts equally."


def memo(result: VersusResult) -> Memo:
    headline, *points = sentences(result)
    baseline, *others = result.settings.names
    groups = versus_groups(result.settings, result.items)
    title = f"{in_a_list(list(map(cut_inside, others)))} against {cut_inside(baseline)}: who is pictured"
    method = plain_method.paragraph(groups, with_references=bool(_against_references(result)))
    return Memo(title, headline, points, f"{_what_was_compared(result, groups)} {method}")


def methods(result: VersusResult) -> Iterator[str]:
    settings = result.settings
    yield _what_was_compared(result, versus_groups(settings, result.items))
    for item in result.items[:1]:
        yield f"Images were read with {cite_model(item.first[0].settings.encoder)}; each study's own report says how they were drawn and scored."
    yield f"Each model was compared with {quoted(settings.names[0])}, over the subjects that both had."
    yield from contrast_words.cite_changes(result.summary.contrasts)
    yield "The shares of each skin tone and age, and of the pictures that were refused or set aside, were a second such family at 1%, overall and prompt by prompt."
