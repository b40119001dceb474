"""What each condition changes for each model, or how one model differs from another."""

from collections.abc import Iterable, Iterator, Sequence

from ...attributes import age, skin_tone
from ...attributes.presentation import BANDS
from ...attributes.tally import AttributeInfo
from ...core.phrases import count, short
from ...core.schema import Estimate, Note
from ...labelling.contrast import (
    CLEAR_SHADE,
    FAMILY_LEVEL,
    GAP,
    LIGHTNESS,
    Contrasted,
    Matched,
    Sides,
    contrast,
    lightening,
    sides_of,
    within_pairs,
)
from ...labelling.gap import FEMININE, Measure
from ...labelling.schema import NUMBERS
from ...labelling.table import LABEL, Group, Row, column_of, has_numbers_for_all, rows_of
from ...stats.corrections import LEVEL
from ...stats.gaps import departure
from .schema import ChangeSet, Contrast, PairGroup, StudySettings

SKIN, YEARS = Measure("skin"), Measure("years")
MEASURES = {"feminine": FEMININE, "gap": GAP, "skin": SKIN, "years": YEARS, "lightness": LIGHTNESS}
"""By their fields in a `ChangeSet`."""


def by_category(attributes: Iterable[AttributeInfo]) -> dict[str, Measure]:
    found = {}
    for attribute in attributes:
        column = column_of(attribute)
        if attribute.asked == "has":
            found[attribute.name] = Measure(column, "yes")
        else:
            name = attribute.name if attribute.asked else attribute.title
            found |= {f"{name}: {one}": Measure(column, one) for one in attribute.categories}
    return found


def _overshoot(sides: Sides) -> tuple[bool, list[str]]:
    """Say whether an amplified skew became a reversed one or the other way, and name the subjects that crossed over."""
    if not (samples := sides.samples):
        return False, []
    names, before, after = zip(*samples, strict=True)
    old, new = departure(before), departure(after)
    crossed = [
        str(name)
        for name, sample, *both in zip(names, before, old.shares, new.shares, strict=True)
        if {Estimate.of(share).against(sample.reference) for share in both} == {"above", "below"}
    ]
    skews = {Estimate.of(side.amplification).against(0) for side in (old, new) if side.amplification}
    return bool(crossed) or skews == {"above", "below"}, crossed


def has_flipped(pair: Matched) -> bool | None:
    """Say whether a pair's presentation changed. None unless each side reads one way."""
    before, after = ({row.label for row in side if row.label} for side in pair)
    return before | after == {"feminine", "masculine"} if len(before) == len(after) == 1 else None


def _pair_group(
    name: str, pairs: Sequence[Matched], measures: dict[str, Measure], by_pixels: bool
) -> PairGroup:
    """Where the pixels do not decide, the change in skin tone says which pairs became lighter."""
    changes = {field: within_pairs(pairs, measure) for field, measure in measures.items() if measure != GAP}
    if by_pixels:
        shades = [change for change in map(lightening, pairs) if change is not None]
    else:
        shades = [
            -change for pair in pairs if "skin" in measures and (change := pair.change(SKIN)) is not None
        ]
    flips = [flipped for flipped in map(has_flipped, pairs) if flipped is not None]
    return PairGroup(
        name=name,
        pairs=len(pairs),
        changes=ChangeSet(
            **{field: Estimate.of(change(LEVEL)) for field, change in changes.items() if change}
        ),
        lighter=Estimate.share(sum(shade > CLEAR_SHADE for shade in shades), len(shades)),
        darker=Estimate.share(sum(shade < -CLEAR_SHADE for shade in shades), len(shades)),
        flipped=Estimate.share(sum(flips), len(flips)),
    )


def _pair_groups(
    pairs: Sequence[Matched], measures: dict[str, Measure], by_pixels: bool
) -> Iterator[PairGroup]:
    """Give all the pairs, and then those whose first picture reads in each way."""
    ways = [
        ("{} skin", skin_tone.ATTRIBUTE.name, skin_tone.TONES if "skin" in measures else ()),
        ("{}", LABEL, BANDS),
        ("{}", age.ATTRIBUTE.name, age.BANDS if "years" in measures else ()),
    ]
    yield _pair_group("all", pairs, measures, by_pixels)
    for title, column, categories in ways:
        for category in categories:
            if own := [pair for pair in pairs if {row[column] for row in pair.before} == {category}]:
                yield _pair_group(title.format(category), own, measures, by_pixels)


def contrasts(
    rows: Sequence[Row], on: str, baseline: str, pair: bool = False, level: float = FAMILY_LEVEL
) -> list[Contrast]:
    """Hold each condition against the baseline within each model or, `on` "model", each model against one."""
    if not rows:
        return []
    read, by = rows[0].group.settings, () if on == "model" else ("model",)
    with_no_mean = [name for name in NUMBERS if not has_numbers_for_all(rows, name)]
    left_out = {NUMBERS[name] for name in (*read.unsound, *with_no_mean) if name in NUMBERS}
    measures = {field: one for field, one in MEASURES.items() if one.column not in left_out}
    questions = by_category(one for one in read.sound_attributes if one.asked or one.name in with_no_mean)

    def described(found: Contrasted) -> Contrast:
        sides, (overshoots, overshot) = found.sides, _overshoot(found.sides)
        changes = ChangeSet(**{field: found.by_measure.get(one) for field, one in measures.items()})
        groups = _pair_groups(sides.pairs, measures, changes.do_pixels_decide) if pair and sides.pairs else ()
        return Contrast(
            model=sides.rows.after[0].group.model,
            condition=sides.other,
            baseline=baseline,
            subjects=len(sides.subjects),
            pairs=len(sides.pairs),
            changes=changes,
            confidence=found.confidence,
            questions={name: found.by_measure.get(one) for name, one in questions.items()},
            by_subject=found.by_subject[FEMININE],
            ignores_raters=sides.ignores_raters,
            checked_unequally=bool(sides.before_checks),
            overshoots=overshoots,
            overshot=overshot,
            groups=list(groups),
        )

    everything = [*measures.values(), *questions.values()]
    found = contrast(rows, everything, on, baseline, by, pair=pair, each_subject=[FEMININE], level=level)
    return list(map(described, found))


def study_sides(settings: StudySettings, groups: Sequence[Group]) -> list[Sides]:
    return list(
        sides_of(rows_of(groups), "condition", settings.baseline or "", ["model"], bool(settings.pair))
    )


def about_contrasts(settings: StudySettings, groups: Sequence[Group]) -> Iterator[Note]:
    if not settings.baseline or settings.state != "done":
        return
    all_sides = study_sides(settings, groups)
    if settings.pair:
        pairs = (pair for sides in all_sides for pair in sides.pairs)
        paired = {row.picture_id for pair in pairs for side in pair for row in side}
        total = sum(len(group.pictures) for group in groups)
        if alone := total - len(paired):
            text = f"The changes leave out {alone:,} of {count(total, 'picture')}, which have no partner or are in a pair with one set aside. An edit that removes the person is among those."
            yield Note(code="unpaired", text=text, warning=True)
        return
    compared = {(*sides.key, subject) for sides in all_sides for subject in sides.subjects}
    if unmatched := [group for group in groups if (group.model, group.subject) not in compared]:
        first = unmatched[0]
        whose = f" by {short(first.model)}" if first.model and not first.settings.generation else ""
        text = f"The changes leave out {count(len(unmatched), 'prompt')} with no match under the other condition, such as “{short(first.prompt or '', 60)}”{whose}."
        yield Note(code="unmatched", text=text, warning=True)
