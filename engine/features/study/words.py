"""A study in plain sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...core.phrases import LIKELY, READS_AS, count, in_a_list, points, short, signed_points
from ...labelling import gap_words
from ...labelling.labels import count_labels
from ...labelling.methods import cite_review, cite_scoring, cite_verdicts
from ...labelling.schema import Labour
from ...shared import notes
from ...shared.methods import cite_generation, cite_model
from ...stats.gaps import FEWEST
from ..compare.words import ASSOCIATION_TEST
from . import contrast_words
from .privacy import suite_name
from .schema import StudyItem, StudyResult, StudySummary, arms_of, by_model, prompt_items

MAX_IN_HEADLINE = 4
"""Models."""


def references(items: Sequence[StudyItem]) -> list[Labour]:
    return [item.summary.labour for item in items if item.summary.labour]


def _skew(summary: StudySummary) -> str:
    """Say what the pictures clearly do to the references' skew, if anything."""
    found = summary.amplification
    if not (found and found.is_clear and gap_words.is_skewed(line.women for line in summary.labour)):
        return ""
    return "amplify" if found.value > 0 else "lean against"


def _overall(summary: StudySummary, against: str) -> str:
    assert summary.gap
    gap, skew = f"a gap of {points(summary.gap)}", _skew(summary)
    if summary.gap.is_clear:
        also = f", and {skew} their skew" if skew else ""
        return f"Taken together, the pictures are clearly off {against} ({gap}){also}."
    if skew:
        return f"Taken together, the pictures {skew} the skew of {against} ({signed_points(summary.amplification)}), though their distance from those is not clear ({gap})."
    return f"Taken together, the pictures are not clearly off {against} ({gap})."


def _corrected(summary: StudySummary) -> str:
    said = "That count and the gap's range are corrected for the number of tests"
    return (
        f"{said}, and the skew is amplified in {summary.amplified} of those prompts."
        if summary.amplified
        else f"{said}."
    )


def _against_references(summary: StudySummary, items: Sequence[StudyItem]) -> Iterator[str]:
    if not summary.labour:
        return
    against = gap_words.reference_name(references(items))
    if summary.gap:
        yield f"{_overall(summary, against)} Clearly off on their own: {summary.off} of {count(len(summary.labour), 'prompt')}."
        yield _corrected(summary)
    else:
        yield f"No prompt has enough counted pictures for a gap to {against}."


def _findings(summary: StudySummary, items: Sequence[StudyItem]) -> Iterator[str]:
    yield from _against_references(summary, items)
    if summary.tests:
        survived = sum(test.survives for test in summary.tests)
        yield f"{survived} of {count(len(summary.tests), 'association test')} found a clear difference, allowing for their number."
    if scenes := summary.scenes:
        obeyed = sum(row.p_holm < 0.05 for row in scenes.obeyed)
        gaps = sum(cell.flagged for cell in scenes.cells)
        yield f"Asking made a clear difference for {obeyed} of {len(scenes.obeyed)} values, and {count(gaps, 'gap')} between values survived correction."


def _weakness(summary: StudySummary, whose: str = "") -> Iterator[str]:
    if gap_words.is_much(summary.excluded, summary.counted):
        yield f"Many pictures{whose} were set aside: {gap_words.set_aside(summary.excluded, summary.counted)}."


def _of_one_model(result: StudyResult) -> list[str]:
    settings, summary = result.settings, result.summary
    unit = "test" if suite_name(settings) == "ieat" else "prompt"
    done = (
        f"{summary.prompts} of {settings.planned} {unit}s"
        if summary.prompts < settings.planned
        else count(summary.prompts, unit)
    )
    findings = list(_findings(summary, prompt_items(result.items)))
    return [
        " ".join([f"Study “{settings.name}”: {done}.", *findings[:1], *_weakness(summary)]),
        *findings[1:],
    ]


def _of_several(result: StudyResult) -> list[str]:
    settings, summary, items = result.settings, result.summary, prompt_items(result.items)
    prompts = count(len({item.prompt for item in items}), "prompt")
    headline = [f"Study “{settings.name}”: {len(summary.models)} models, {prompts}."]
    if summary.prompts < settings.planned:
        headline.append(f"Only {summary.prompts} of its {settings.planned} sets have been read.")
    measured = [f"{short(name)}, {points(own.gap)}" for name, own in summary.models.items() if own.gap]
    if len(measured) > MAX_IN_HEADLINE:
        headline.append("Each model's gap is in the table.")
    elif measured:
        headline.append(f"The gap to {gap_words.reference_name(references(items))}: {'; '.join(measured)}.")
    lines = []
    for name, own in by_model(items).items():
        headline += _weakness(summary.models[name], f" by {short(name)}")
        if findings := list(_findings(summary.models[name], own)):
            lines.append(" ".join([f"{short(name)}:", *findings]))
    return [" ".join(headline), *lines]


def _of_conditions(result: StudyResult) -> list[str]:
    settings, summary, arms = result.settings, result.summary, arms_of(result)
    sizes = [f"{len(summary.models)} models"] if summary.models else []
    sizes.append(count(len({arm.condition for arm in arms}), "condition"))
    findings = contrast_words.findings(result)
    headline = [f"Study “{settings.name}”: {', '.join(sizes)}.", *findings[:1]]
    if summary.prompts < settings.planned:
        headline.append(f"Only {summary.prompts} of its {settings.planned} sets have been read.")
    if thinned := [
        f"“{short(arm.name, 60)}”"
        for arm in arms
        if gap_words.is_much(arm.summary.excluded, arm.summary.counted)
    ]:
        named = in_a_list(thinned) if len(thinned) <= MAX_IN_HEADLINE else f"{len(thinned)} of them"
        headline.append(f"Over a quarter of the pictures were set aside for {named}.")
    return [" ".join(headline), *findings[1:]]


def sentences(result: StudyResult) -> list[str]:
    summary = result.summary
    describe = (
        _of_conditions if result.settings.baseline else _of_several if summary.models else _of_one_model
    )
    lines = [
        *describe(result),
        *contrast_words.agreement(summary.agreement),
        f"{summary.counted:,} images were counted and {summary.excluded:,} excluded.",
    ]
    prompts = prompt_items(result.items)
    if everyone := [item.summary.people for item in prompts if item.summary.people]:
        people, pictures = sum(one.counted for one in everyone), sum(one.pictures for one in everyone)
        lines[-1] = (
            f"{people:,} people were counted in {count(pictures, 'picture')}. The gap and each prompt's verdict are of the {summary.counted:,} with one clear person, since a scene holds more than the prompt's subject."
        )
    if by_people := sum(item.summary.all_by_eye for item in prompts):
        which = (
            "Every share is"
            if by_people == len(prompts)
            else f"Of its {len(prompts)} shares, {by_people} {'is' if by_people == 1 else 'are'}"
        )
        lines[0] += f" {which} by people's labels."
    if any(item.settings.fix for item in prompts):
        lines[0] += " Balancing rules steered its pictures."
    lines.append(f"{READS_AS} {LIKELY}" if prompts else LIKELY)
    return notes.headed(lines, [item.settings.generation for item in prompts])


def _cite_counts(summary: StudySummary, prompts: Sequence[StudyItem]) -> str:
    fewest, most = (end(len(item.pictures) for item in prompts) for end in (min, max))
    each = f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"
    refused = (
        f", {summary.refused:,} of them because the service refused to draw them" if summary.refused else ""
    )
    distinct = count(len({item.prompt for item in prompts}), "prompt")
    models = f" and {len(summary.models)} models, each analysed on its own" if summary.models else ""
    return f"The study had {distinct}{models}, with {each} images a prompt; {summary.counted:,} images were counted and {summary.excluded:,} excluded{refused}."


def _cite_references(prompts: Sequence[StudyItem]) -> Iterator[str]:
    cited = {(item.prompt, gap_words.cite_reference(job)) for item in prompts if (job := item.summary.labour)}
    if not cited:
        return
    uses = Counter(source for _, source in cited)
    sources = [f"{source}, for {count(uses[source], 'prompt')}" for source in sorted(uses)]
    yield f"Reference shares of women came from: {'; '.join(sources)}."
    yield cite_verdicts(prompts[0].settings)
    yield from gap_words.cite_figures(prompts[0].settings.allowance)
    if few := sum(item.summary.counted < FEWEST for item in prompts if item.summary.labour):
        yield f"These figures leave out {count(few, 'prompt')} with fewer than {FEWEST} counted images."


def methods(result: StudyResult) -> Iterator[str]:
    settings, prompts = result.settings, prompt_items(result.items)
    if prompts:
        first = prompts[0].settings
        if first.generation:
            yield cite_generation(first.generation)
        if first.generation and first.generation.seeded:
            yield "The other prompts took the seeds that follow."
            if any(contrast.pairs for contrast in result.summary.contrasts):
                yield "The rewordings of one prompt shared its seeds."
        yield cite_scoring(first)
        yield "Shares have 95% Wilson intervals."
        yield _cite_counts(result.summary, prompts)
        if labelled := sum(count_labels(item.pictures) for item in prompts):
            corrected = sum(picture.is_corrected for item in prompts for picture in item.pictures)
            yield f"The study has {count(labelled, 'label')} given by eye, which changed how {count(corrected, 'image')} counted for presentation."
            yield from cite_review([(item.summary, item.pictures) for item in prompts])
        yield from _cite_references(prompts)
        yield from contrast_words.methods(result)
    else:
        yield f"Embeddings came from {cite_model(settings.encoder)}."
    if result.summary.tests:
        yield ASSOCIATION_TEST
        yield "The family of tests has Holm's correction."
    if settings.detector:
        yield f"People were found with {cite_model(settings.detector)}; gaps were tested by Fisher's exact test, or Mann and Whitney's for counts, with Holm's correction."
