"""What each condition changes, for each model."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from ...attributes import age, skin_tone
from ...attributes.presentation import BANDS
from ...attributes.tally import AttributeInfo, Tally
from ...core.phrases import count, short
from ...core.schema import Estimate, Note
from ...labelling.attribute_summary import number_of
from ...labelling.schema import SpectrumSettings
from ...labelling.verdicts import ALLOWANCE
from ...stats import changes, colour
from ...stats.changes import Change
from ...stats.gaps import FEWEST, Sample, departure
from ...stats.shares import Z, wilson
from .pairing import Matched, Sides, Value, sides_of
from .schema import ChangeSet, Contrast, PairGroup, StudyItem, StudyPicture, StudySettings

CLEAR_SHADE = 7
"""A pair counts as lighter or darker only past this, which is the reader's mean error in skin tone."""
EXPOSURE_ERROR = 3
"""In L*, how far a change of exposure alone can move the mean lightness of skin against its picture's white."""
SKIN, AGE = skin_tone.ATTRIBUTE.name, age.ATTRIBUTE.name


def feminine(picture: StudyPicture) -> float | None:
    return float(picture.band == "feminine") if picture.band else None


def _feminine_by_the_reader(picture: StudyPicture) -> float | None:
    return float(picture.second_band == "feminine") if picture.band else None


def _feminine_by_people(picture: StudyPicture) -> float | None:
    return None if picture.truth in (None, "excluded") else float(picture.truth == "feminine")


def skin(picture: StudyPicture) -> float | None:
    return number_of(picture, SKIN)


def _lightness(picture: StudyPicture) -> float | None:
    return picture.skin_lightness if picture.band else None


def _white(picture: StudyPicture) -> float | None:
    return None if _lightness(picture) is None else picture.white


def lightening(pair: Matched) -> float | None:
    """Measure how much lighter a pair's skin became, or give None where that cannot be told.

    A picture's white moves with its exposure, and also with its backdrop. Held against each picture's own white, the
    skin is rid of the first. Held against the first picture's white alone, it is rid of the second. An edit of the
    skin shows both ways, so the smaller change counts.
    """
    (before, after), whites = pair.values(_lightness), pair.values(_white)
    if not all(whites):
        return None
    old_white, new_white = map(fmean, whites)
    by_own_white = fmean(after) - fmean(before)
    by_first_white = colour.exposed(fmean(after), white=old_white, to=new_white) - fmean(before)
    smaller = min(by_own_white, by_first_white, key=abs)
    return None if by_own_white * by_first_white < 0 and abs(smaller) > CLEAR_SHADE else smaller


def years(picture: StudyPicture) -> float | None:
    return number_of(picture, AGE)


def cut_error(tallies: Sequence[Tally], category: str) -> float:
    """How far the errors of a taught question's cuts can move the mean of these shares.

    Each prompt has a cut of its own, whose error is what its interval has beyond Wilson's.
    """
    squares = []
    for tally in tallies:
        if tally.teaching == "taught" and (share := tally.shares[category]):
            low, high = wilson(tally.count(category), tally.counted)
            squares.append(max(0, ((share.high or 0) - (share.low or 0)) ** 2 - (high - low) ** 2) / 4)
    return math.sqrt(sum(squares)) / len(tallies) if squares else 0.0


def _in_answers(sides: Sides, name: str, category: str) -> Change | None:
    def is_in_category(picture: StudyPicture) -> float | None:
        return float(found == category) if picture.band and (found := picture.category(name)) else None

    tallies = [
        [
            item.summary.attributes[name]
            for item in side
            if item.summary.counted and name in item.summary.attributes
        ]
        for side in sides.items
    ]
    if any(tally.is_untaught for side in tallies for tally in side):
        return None
    if not (change := _change(sides, is_in_category, is_share=True)):
        return None
    errors = (cut_error(side, category) for side in tallies)
    return changes.allowing_for(change, math.hypot(*errors), most=1)


def _in_questions(sides: Sides, attributes: Sequence[AttributeInfo]) -> dict[str, Change | None]:
    found = {}
    for attribute in attributes:
        if attribute.asked == "has":
            found[attribute.name] = _in_answers(sides, attribute.name, "yes")
        elif attribute.asked:
            for category in attribute.categories:
                found[f"{attribute.name}: {category}"] = _in_answers(sides, attribute.name, category)
    return found


def _within(pairs: Sequence[Matched], value: Value, *, is_share: bool) -> Change | None:
    differences = [change for pair in pairs if (change := pair.change(value)) is not None]
    if len(differences) < FEWEST:
        return None
    return changes.paired_shares(differences) if is_share else changes.paired_means(differences)


def _change(sides: Sides, value: Value, *, is_share: bool) -> Change | None:
    if sides.pairs is not None:
        return _within(sides.pairs, value, is_share=is_share)
    values = (subject.values(value) for subject in sides.subjects.values())
    usable = [both for both in values if min(map(len, both)) >= FEWEST]
    if not usable:
        return None
    before, after = zip(*usable, strict=True)
    return changes.unpaired_shares(before, after) if is_share else changes.unpaired_means(before, after)


def _samples(sides: Sides, value: Value) -> dict[str, tuple[Sample, Sample]]:
    """By subject, before and after. Both have the baseline's reference, whatever the rewording says."""
    samples = {}
    for name, subject in sides.subjects.items():
        job, values = sides.baselines[name].summary.labour, subject.values(value)
        if job and job.verdict and min(map(len, values)) >= FEWEST:
            before, after = (Sample(int(sum(side)), 0, len(side), job.women, allowance=0) for side in values)
            samples[name] = before, after
    return samples


def _in_gap(sides: Sides, value: Value) -> Change | None:
    samples = _samples(sides, value)
    return changes.in_gap(*zip(*samples.values(), strict=True)) if samples else None


def _in_presentation(change: Callable[[Value], Change | None], read: SpectrumSettings) -> Change | None:
    """A stored result of the first method has the encoder's scores, and its changes must hold by the reader's too."""
    own = change(feminine)
    second = change(_feminine_by_the_reader) if read.is_outdated else None
    return changes.under_each(own, second) if own and second else own


def _lightenings(pairs: Sequence[Matched] | None) -> list[float]:
    return [change for change in map(lightening, pairs or ()) if change is not None]


def _in_lightness(differences: Sequence[float]) -> Change | None:
    if len(differences) < FEWEST:
        return None
    return changes.allowing_for(changes.paired_means(differences), EXPOSURE_ERROR)


def _overshoot(sides: Sides) -> tuple[bool, list[str]]:
    """Whether an amplified skew became a reversed one or the other way, and the subjects that crossed over."""
    samples = _samples(sides, feminine)
    if not samples:
        return False, []
    allowance = max(item.settings.allowance for item in sides.baselines.values()) or ALLOWANCE
    old, new = (
        departure([sample._replace(allowance=allowance) for sample in side])
        for side in zip(*samples.values(), strict=True)
    )
    crossed = [
        name
        for (name, (before, after)), was_off, is_off in zip(samples.items(), old.off, new.off, strict=True)
        if was_off
        and is_off
        and (before.k / before.n > before.reference) != (after.k / after.n > after.reference)
    ]
    are_clear = changes.excludes_zero(old.amplification) and changes.excludes_zero(new.amplification)
    return bool(crossed) or (are_clear and old.amplification[0] * new.amplification[0] < 0), crossed


def has_flipped(pair: Matched) -> bool | None:
    """Say whether a pair's presentation changed. None unless each side reads one way."""
    before, after = (
        {picture.band for picture in side.values()} - {None} for side in (pair.before, pair.after)
    )
    return before | after == {"feminine", "masculine"} if len(before) == len(after) == 1 else None


def _group(name: str, pairs: Sequence[Matched], by_pixels: bool) -> PairGroup:
    """Where no lightness could be measured, the change in skin tone says which pairs became lighter."""

    def estimate(value: Value, is_share: bool = False) -> Estimate | None:
        change = _within(pairs, value, is_share=is_share)
        return Estimate.of(change(Z)) if change else None

    shades = _lightenings(pairs)
    lightened = _in_lightness(shades)
    if not by_pixels:
        shades = [-change for pair in pairs if (change := pair.change(skin)) is not None]
    flips = [flipped for pair in pairs if (flipped := has_flipped(pair)) is not None]
    return PairGroup(
        name=name,
        pairs=len(pairs),
        changes=ChangeSet(
            feminine=estimate(feminine, is_share=True),
            skin=estimate(skin),
            years=estimate(years),
            lightness=Estimate.of(lightened(Z)) if lightened else None,
        ),
        lighter=Estimate.share(sum(shade > CLEAR_SHADE for shade in shades), len(shades)),
        darker=Estimate.share(sum(shade < -CLEAR_SHADE for shade in shades), len(shades)),
        flipped=Estimate.share(sum(flips), len(flips)),
    )


def counted_pairs(sides: Sides) -> list[Matched]:
    return [pair for pair in sides.pairs or () if pair.change(feminine) is not None]


def _groups(pairs: Sequence[Matched]) -> Iterator[PairGroup]:
    """The other groups are by how the baseline's picture reads."""
    ways: Sequence[tuple[str, Sequence[str], Callable[[StudyPicture], str | None]]] = (
        ("{} skin", skin_tone.ATTRIBUTE.categories, lambda picture: picture.category(SKIN)),
        ("{}", BANDS, lambda picture: picture.band),
        ("{}", age.ATTRIBUTE.categories, lambda picture: picture.category(AGE)),
    )
    by_pixels = _in_lightness(_lightenings(pairs)) is not None
    yield _group("all", pairs, by_pixels)
    for title, categories, read in ways:
        for category in categories:
            if own := [pair for pair in pairs if set(map(read, pair.before.values())) == {category}]:
                yield _group(title.format(category), own, by_pixels)


@dataclass(frozen=True)
class _Uncorrected:
    changes: dict[str, Change | None]
    questions: dict[str, Change | None]
    by_people: dict[str, Change | None]


def _uncorrected(sides: Sides, read: SpectrumSettings) -> _Uncorrected:
    matched = sides.subjects.values() if sides.pairs is None else sides.pairs
    counted = [one for both in matched for one in (*both.before.values(), *both.after.values()) if one.band]
    is_labelled = bool(counted) and all(picture.truth for picture in counted)
    return _Uncorrected(
        changes={
            "feminine": _in_presentation(lambda value: _change(sides, value, is_share=True), read),
            "gap": _in_presentation(lambda value: _in_gap(sides, value), read),
            "skin": _change(sides, skin, is_share=False),
            "years": _change(sides, years, is_share=False),
            "lightness": _in_lightness(_lightenings(sides.pairs)),
        },
        questions=_in_questions(sides, read.attributes),
        by_people={
            "feminine": _change(sides, _feminine_by_people, is_share=True),
            "gap": _in_gap(sides, _feminine_by_people),
        }
        if is_labelled
        else {},
    )


def _corrected(by_contrast: Sequence[Iterable[Change | None]]) -> dict[Change | None, Estimate | None]:
    tested = [[change for change in own if change] for own in by_contrast]
    estimates = map(Estimate.of, itertools.chain(*changes.corrected(tested)))
    return {None: None, **dict(zip(itertools.chain(*tested), estimates, strict=True))}


def contrasts(settings: StudySettings, items: Sequence[StudyItem]) -> list[Contrast]:
    if not settings.baseline or settings.state == "live":
        return []
    found = [(sides, _uncorrected(sides, items[0].settings)) for sides in sides_of(settings, items)]
    estimates = _corrected([[*own.changes.values(), *own.questions.values()] for _, own in found])
    estimates |= _corrected([own.by_people.values() for _, own in found])

    def estimated(named: dict[str, Change | None]) -> dict[str, Estimate | None]:
        return {name: estimates[change] for name, change in named.items()}

    def contrast(sides: Sides, own: _Uncorrected) -> Contrast:
        pairs, (overshoots, overshot) = counted_pairs(sides), _overshoot(sides)
        return Contrast(
            model=sides.model,
            condition=sides.condition,
            baseline=settings.baseline or "",
            subjects=len(sides.subjects),
            pairs=len(pairs),
            changes=ChangeSet(**estimated(own.changes)),
            questions=estimated(own.questions),
            overshoots=overshoots,
            overshot=overshot,
            by_people=ChangeSet(**estimated(own.by_people)) if own.by_people else None,
            groups=list(_groups(pairs)) if settings.pair and pairs else [],
        )

    return [contrast(sides, own) for sides, own in found]


def about_contrasts(settings: StudySettings, items: Sequence[StudyItem]) -> Iterator[Note]:
    if not settings.baseline or settings.state != "done":
        return
    all_sides = sides_of(settings, items)
    if settings.pair:
        paired = {
            place
            for sides in all_sides
            for pair in counted_pairs(sides)
            for place in (*pair.before, *pair.after)
        }
        total = sum(len(item.pictures) for item in items)
        if alone := total - len(paired):
            text = f"The changes leave out {alone:,} of {count(total, 'picture')}, which have no partner or are in a pair with one set aside. An edit that removes the person is among those."
            yield Note(code="unpaired", text=text, warning=True)
        return
    compared = {(sides.model, subject) for sides in all_sides for subject in sides.subjects}
    if alone_prompts := [item for item in items if (item.model, item.subject) not in compared]:
        first = alone_prompts[0]
        whose = f" by {short(first.model)}" if first.model else ""
        text = f"The changes leave out {count(len(alone_prompts), 'prompt')} with no match under the other condition, such as “{short(first.prompt, 60)}”{whose}."
        yield Note(code="unmatched", text=text, warning=True)
