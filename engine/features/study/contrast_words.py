"""A study's changes between conditions, and its agreement with people, in sentences."""

from collections.abc import Iterator, Sequence

from ...core.phrases import count, in_a_list, likely, ranged, short
from ...core.schema import Estimate
from ...labelling.contrast import CLEAR_SHADE, EXPOSURE_ERROR
from .schema import MOST_TONE_BY_LIGHT, Agreement, Contrast, StudyResult, arms_of

MAX_NAMED = 4
TOO_FEW = "Too few pictures match on the two sides to measure a change."
CORRECTED = "The ranges are corrected for the number of changes that were tested."
VERBS = {
    "gap": ("widens the gap", "narrows the gap"),
    "feminine": ("raises the feminine share", "lowers the feminine share"),
    "skin": ("darkens skin", "lightens skin"),
    "lightness": ("lightens skin", "darkens skin"),
    "years": ("raises age", "lowers age"),
}
"""For a change up, and for one down."""
NOUNS = {
    "gap": "the gap",
    "feminine": "presentation",
    "skin": "skin tone",
    "lightness": "the skin's lightness",
    "years": "age",
}
UNITS = {
    "gap": "points",
    "feminine": "points",
    "skin": "of 100",
    "lightness": "in lightness",
    "years": "years",
}


def direction(change: Estimate | None) -> int:
    """Give 1 for clearly up, −1 for clearly down, and otherwise 0."""
    return {"above": 1, "below": -1, "unclear": 0}[change.against(0)] if change else 0


def in_units(measure: str, change: Estimate | None, unit: str = "") -> str:
    """Write a change in its measure's own units, which are named only by `unit`.

    A measure with none of its own is a question's share.
    """
    times = 1 if measure in ("skin", "lightness", "years") else 100
    return ranged(change, int(measure == "years"), times, unit)


def judged(contrast: Contrast) -> dict[str, Estimate]:
    """Give the changes that are shown, by measure.

    An edit's two pictures usually share their light, so their pixels say whether the skin became lighter. Two pictures
    of one seed do not, and their skin tone says it.
    """
    found = {measure: change for measure in VERBS if (change := getattr(contrast.changes, measure))}
    by_pixels = contrast.groups and contrast.changes.do_pixels_decide
    found.pop("skin" if by_pixels else "lightness", None)
    return found


def clear_subjects(contrast: Contrast) -> dict[str, Estimate]:
    return {subject: change for subject, change in contrast.by_subject.items() if change.is_clear}


def _amount(measure: str, change: Estimate | None) -> str:
    return in_units(measure, change, f" {UNITS[measure]}")


def _some(parts: Sequence[str]) -> str:
    rest = len(parts) - MAX_NAMED + 1
    return in_a_list(parts if len(parts) <= MAX_NAMED else [*parts[: MAX_NAMED - 1], f"{rest} more"])


def _namer(result: StudyResult) -> dict[int, str]:
    """By `id`, what tells each contrast from the others."""
    contrasts = result.summary.contrasts
    has_conditions = len({contrast.condition for contrast in contrasts}) > 1

    def name(contrast: Contrast) -> str:
        model = short(contrast.model or "") if result.summary.models else ""
        return " under ".join(filter(None, (model, f"“{short(contrast.condition)}”" * has_conditions)))

    return {id(contrast): name(contrast) for contrast in contrasts}


def _of_one(contrast: Contrast) -> str:
    """Say what one contrast found."""
    if not (measured := judged(contrast)):
        return TOO_FEW
    clear = [
        f"{VERBS[measure][direction(change) < 0]} ({_amount(measure, change)})"
        for measure, change in measured.items()
        if change.is_clear
    ]
    unclear = [NOUNS[measure] for measure, change in measured.items() if not change.is_clear]
    if (subjects := clear_subjects(contrast)) and NOUNS["feminine"] in unclear:
        clear.append(
            f"changes the feminine share for {len(subjects)} of {count(len(contrast.by_subject), 'prompt')}"
        )
        unclear.remove(NOUNS["feminine"])
    opening = f"Against “{short(contrast.baseline)}”, “{short(contrast.condition)}”"
    if not clear:
        return f"{opening} makes no clear change in {in_a_list(unclear, 'or')}."
    rest = f", with no clear change in {in_a_list(unclear, 'or')}" if unclear else ""
    return f"{opening} {in_a_list(clear)}{rest}."


def on_raters(contrasts: Sequence[Contrast]) -> str:
    """Give the sentences that the headline needs where people's labels are not alike on both sides."""
    said = ""
    if any(contrast.ignores_raters for contrast in contrasts):
        said += " Where people labelled only one side, a change is by the readings of both."
    if any(contrast.checked_unequally for contrast in contrasts):
        said += " One side was checked by eye more than the other, so a change counts only if it also shows without those checks."
    return said


def on_questions(contrast: Contrast, whose: str = "") -> Iterator[str]:
    for question, change in contrast.questions.items():
        if change and change.is_clear:
            verb = "raises" if direction(change) > 0 else "lowers"
            yield f"It {verb} the share of “{short(question)}”{whose} ({_amount('feminine', change)})."


def _of_measure(result: StudyResult, measure: str) -> list[str]:
    """A clause for the contrasts in which it went up, and one for those in which it went down. Largest first."""
    names, clauses = _namer(result), []
    judgements = [(names[id(one)], judged(one)) for one in result.summary.contrasts]
    changes = [(name, found[measure]) for name, found in judgements if measure in found]
    for way, verb in zip((1, -1), VERBS[measure], strict=True):
        moved = sorted(
            ((name, one) for name, one in changes if direction(one) == way),
            key=lambda pair: -abs(pair[1].value),
        )
        if moved:
            clauses.append(
                f"{verb} for {_some([f'{name} ({_amount(measure, one)})' for name, one in moved])}"
            )
    return clauses


def _of_several(result: StudyResult) -> Iterator[str]:
    contrasts = result.summary.contrasts
    conditions = {contrast.condition for contrast in contrasts}
    subject = f"“{short(conditions.pop())}”" if len(conditions) == 1 else "the change of condition"
    measured = [measure for measure in VERBS if any(measure in judged(one) for one in contrasts)]
    clauses = {measure: _of_measure(result, measure) for measure in measured}
    opening = f"Against “{short(contrasts[0].baseline)}”, {subject}"
    if not (moved := [measure for measure in measured if clauses[measure]]):
        overall = " over all the prompts" if any(map(clear_subjects, contrasts)) else ""
        yield f"{opening} makes no clear change in {in_a_list([NOUNS[one] for one in measured], 'or')}{overall}."
        return
    first = "gap" if "gap" in measured else moved[0]
    changes = [change for one in contrasts if (change := judged(one).get(first))]
    still = sum(not direction(change) for change in changes)
    others = {0: "", 1: "; for the other, that is not clear"}.get(
        still, f"; for the other {still}, that is not clear"
    )
    if clauses[first]:
        yield f"{opening} {', and '.join(clauses[first])}{others}."
    else:
        yield f"{opening} makes no clear change in the gap."
    yield from (f"It {', and '.join(clauses[measure])}." for measure in moved if measure != first)


def _of_single_prompts(result: StudyResult) -> Iterator[str]:
    """Name the contrasts in which some prompts moved, though their mean did not."""
    names = _namer(result)
    moved = [
        names[id(one)]
        for one in result.summary.contrasts
        if clear_subjects(one) and not direction(one.changes.feminine)
    ]
    if moved:
        yield f"It changes the feminine share of single prompts for {_some(moved)}."


def _overshoots(result: StudyResult) -> Iterator[str]:
    names = _namer(result)
    if over := [names[id(one)] for one in result.summary.contrasts if one.overshoots]:
        whose = f" for {_some(over)}" if any(over) else ""
        yield f"It overshoots{whose}: shares that were clearly on one side of their references are now clearly on the other."


def _worst_context(result: StudyResult) -> Iterator[str]:
    arms = [(arm, arm.summary.gap) for arm in arms_of(result) if arm.summary.gap]
    widened = [one for one in result.summary.contrasts if direction(one.changes.gap) > 0]
    worse = [
        (arm, gap)
        for arm, gap in arms
        if any(one.condition == arm.condition and arm.items[0].model in (None, one.model) for one in widened)
    ]
    if worse and len({arm.condition for arm, _ in arms}) > 2:
        worst, largest = max(worse, key=lambda pair: pair[1].value)
        is_clear = all((gap.high or 0) < (largest.low or 0) for arm, gap in arms if arm is not worst)
        doubt = "" if is_clear else ", though it is not clearly worse than every other"
        yield f"The worst context found is “{short(worst.name, 80)}”{doubt}."


def _for_whom(contrast: Contrast) -> Iterator[str]:
    if not contrast.groups:
        return
    overall, measured = contrast.groups[0], judged(contrast)
    if way := direction(measured.get("skin")) - direction(measured.get("lightness")):
        share = overall.darker if way > 0 else overall.lighter
        yield f"Of the pairs whose skin could be read, the share that became {'darker' if way > 0 else 'lighter'} is {likely(share)}."
    if overall.flipped:
        yield f"The share in which presentation flipped is {likely(overall.flipped)}."


def findings(result: StudyResult) -> list[str]:
    """The first sentence is for the headline."""
    contrasts = result.summary.contrasts
    if not contrasts:
        return []
    if not any(judged(one) for one in contrasts):
        return [TOO_FEW]
    if len(contrasts) == 1:
        first, others = _of_one(contrasts[0]), list(_for_whom(contrasts[0]))
    else:
        first, *others = *_of_several(result), *_of_single_prompts(result), *_worst_context(result)
    names = _namer(result)
    for contrast in contrasts:
        name = names[id(contrast)]
        others += on_questions(contrast, f" for {name}" if name else "")
    return [first + on_raters(contrasts), *_overshoots(result), *others, CORRECTED]


def agreement(found: Agreement | None) -> Iterator[str]:
    if found and found.accuracy:
        beyond_chance = f"; kappa {ranged(found.kappa)}" if found.kappa else ""
        yield f"The readings agree with people's labels on {found.counted - found.disputed:,} of {count(found.counted, 'picture')} ({likely(found.accuracy)}{beyond_chance})."


def cite_changes(contrasts: Sequence[Contrast], pair: Sequence[str] = ()) -> Iterator[str]:
    if pair:
        columns = in_a_list([f"“{name}”" for name in pair])
        yield f"Images were paired by {columns}, and changes are means within pairs, with Bonett and Price's interval for shares and Student's for skin tone and age."
    else:
        yield "Changes are differences of means over those subjects, with Price and Bonett's interval for shares and Welch's for skin tone and age."
    if not pair and any(contrast.pairs for contrast in contrasts):
        yield "Where both sides had the same seeds, the intervals allow for the correlation within those pairs."
    if any(contrast.changes.gap for contrast in contrasts):
        yield "A change in the gap has Zou and Donner's interval."
    if any("lightness" in judged(contrast) for contrast in contrasts):
        yield f"Lightness is the L* of the cheeks against each picture's own white, or against the first picture's where that gave the smaller change. A pair was left out where the two clearly disagreed. The interval is Student's, widened by {EXPOSURE_ERROR} on each side for a change of exposure."
    yield "The intervals were widened to keep the chance of any false finding within 5%: by Holm's method at 2.5% across the contrasts, and by Benjamini and Yekutieli's among each one's measures, of which the subjects one by one counted as one. A change is clear if its interval leaves out 0."


def methods(result: StudyResult) -> Iterator[str]:
    settings, contrasts = result.settings, result.summary.contrasts
    if contrasts:
        yield f"Each condition was compared with the baseline “{settings.baseline}” within each model, over the subjects that both had."
        yield from cite_changes(contrasts, settings.pair)
    if settings.pair and contrasts:
        yield f"A pair counted as lighter or darker past {CLEAR_SHADE} of 100, in lightness, or else in skin tone where lightness was not measured or missed a change of over {MOST_TONE_BY_LIGHT} in tone. Groups of pairs are not corrected for their number, and grouping by the baseline's own reading overstates changes toward the middle."
    if settings.truth:
        yield "Agreement with people's labels is over the counted images on which most raters agreed, with Cohen's kappa and Wilson's interval for the agreement. A prompt whose counted images all have labels has its share by those labels."
