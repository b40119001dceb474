"""A study's blocks on its conditions, its pairs, and people's labels."""

from collections.abc import Collection, Iterator, Sequence

from ...core.blocks import Block, Cell, Table
from ...core.phrases import Ranged, count, likely, short, signed
from ...core.schema import Estimate
from . import evidence
from .contrast_words import direction, in_units, judged, kappa, overruled
from .contrasts import CLEAR_SHADE, SKIN, has_flipped, lightening, skin, years
from .pairing import Matched
from .schema import UNNAMED, ChangeSet, Contrast, Match, StudyResult, prompt_items

HEADS = {
    "feminine": "Feminine share",
    "gap": "Gap",
    "skin": "Skin tone",
    "lightness": "Lightness",
    "years": "Age",
}
UNITS = "Shares and the gap are in points, skin tone runs from 0 (light) to 100 (dark), and age is in years."
LIGHTNESS = "Lightness is measured in the skin's pixels, leaving out a change of exposure or backdrop (L*; above 0 is lighter)."
BY_PIXELS = (
    "It decides whether the skin changed, since a change of exposure also moves the skin tone a little."
)
BY_TONE = "Two pictures of one seed do not share their light, so it gets no verdict."
BY_PEOPLE = "People's labels"


def _cell(measure: str, change: Estimate | None) -> Cell:
    return Cell(in_units(measure, change), flagged=bool(direction(change)))


def _cells(changes: ChangeSet, with_verdicts: Collection[str] = HEADS) -> list[Cell]:
    def cell(measure: str) -> Cell:
        change = getattr(changes, measure)
        return _cell(measure, change) if measure in with_verdicts else Cell(in_units(measure, change))

    return list(map(cell, HEADS))


def _named(contrasts: Sequence[Contrast]) -> tuple[list[str], list[list[str]]]:
    """The heads and cells that tell contrasts apart."""
    columns = {
        "Model": [contrast.model or UNNAMED for contrast in contrasts],
        "Condition": [contrast.condition for contrast in contrasts],
    }
    heads = [head for head, cells in columns.items() if len(set(cells)) > 1] or ["Condition"]
    return heads, [list(row) for row in zip(*(columns[head] for head in heads), strict=True)]


def _title(contrasts: Sequence[Contrast]) -> str:
    conditions = {contrast.condition for contrast in contrasts}
    to = f" to “{short(conditions.pop())}”" if len(conditions) == 1 else ""
    return f"Change from “{short(contrasts[0].baseline)}”{to}"


def _of_sound_readings(result: StudyResult, table: Table) -> Table:
    """Leave out the empty columns, and the skin tones that an earlier, faulty method read."""
    is_sound = prompt_items(result.items)[0].settings.is_sound(SKIN)
    faulty = () if is_sound else (HEADS["skin"], "Lighter", "Darker")
    return table.columns(
        [at for at, head in enumerate(table.head) if head not in faulty]
    ).without_empty_columns()


def changes(result: StudyResult) -> Iterator[Block]:
    if not (contrasts := result.summary.contrasts):
        return
    heads, names = _named(contrasts)
    questions = list(dict.fromkeys(name for contrast in contrasts for name in contrast.questions))
    rows = [
        [
            *name,
            *_cells(contrast.changes, judged(result, contrast).keys() - overruled(contrast).keys()),
            *(_cell("share", contrast.questions.get(question)) for question in questions),
            "yes" if contrast.overshoots else "–",
        ]
        for name, contrast in zip(names, contrasts, strict=True)
    ]
    table = _of_sound_readings(result, Table([*heads, *HEADS.values(), *questions, "Overshoots"], rows))
    text = f"{UNITS} Marked changes are clear after correction for their number."
    if any(contrast.changes.lightness for contrast in contrasts):
        text += f" {LIGHTNESS} {BY_PIXELS if result.settings.pair else BY_TONE}"
    yield Block("changes", _title(contrasts), text, table=table, wide=True, printed=True)
    by_people = [
        [*name, *_cells(one.by_people)] for name, one in zip(names, contrasts, strict=True) if one.by_people
    ]
    if by_people:
        table = Table([*heads, *HEADS.values()], by_people).without_empty_columns()
        title = f"{_title(contrasts)}, by people's labels"
        yield Block("changes-by-people", title, "In points.", table=table, section=BY_PEOPLE, wide=True)


def _change_in_words(pair: Matched) -> str:
    lighter, shade, older = lightening(pair), pair.change(skin), pair.change(years)
    parts = [
        "presentation flips" if has_flipped(pair) else "",
        "" if lighter is None else f"lightness {signed(lighter, 0)}",
        "" if shade is None or lighter is not None else f"skin {signed(shade, 0)}",
        "" if older is None else f"age {signed(older, 0)}",
    ]
    return ", ".join(filter(None, parts))


def pairs(result: StudyResult) -> Iterator[Block]:
    contrasts, items = result.summary.contrasts, prompt_items(result.items)
    if not (found := evidence.pairs(result.settings, items)):
        return
    shown = found[: evidence.MAX_PAIRS]
    text = f"Each has “{short(contrasts[0].baseline)}” on the left."
    if len(found) > len(shown):
        text += f" These are the first {len(shown)} of {len(found):,}, and the CSV has them all."
    pictures = [place for pair in shown for place in (*pair.before, *pair.after)]
    yield Block("pairs", "The pairs, largest change first", text, pictures=pictures, wide=True, in_pairs=True)
    heads, names = _named(contrasts)
    rows = [
        [
            *(name if len(contrasts) > 1 else ()),
            group.name,
            str(group.pairs),
            *(
                in_units(measure, getattr(group.changes, measure))
                for measure in ("lightness", "skin", "years")
            ),
            *(likely(share) if share else "–" for share in (group.lighter, group.darker, group.flipped)),
        ]
        for name, contrast in zip(names, contrasts, strict=True)
        for group in contrast.groups
    ]
    head = [
        *(heads if len(contrasts) > 1 else ()),
        "Before",
        "Pairs",
        "Lightness",
        "Skin tone",
        "Age",
        "Lighter",
        "Darker",
        "Presentation flips",
    ]
    text = f"Pairs by how their first picture reads. Lighter and darker are by over {CLEAR_SHADE} of 100, in lightness where that was measured. The groups are not corrected for their number, and a group at one end of a scale has more room to move."
    yield Block(
        "for-whom",
        "For whom most?",
        text,
        table=_of_sound_readings(result, Table(head, rows)),
        wide=True,
        printed=True,
    )


def pair_badges(result: StudyResult) -> dict[object, str]:
    """Label each pair's second picture with its change."""
    shown = evidence.pairs(result.settings, prompt_items(result.items))[: evidence.MAX_PAIRS]
    return {place: _change_in_words(pair) for pair in shown for place in pair.after}


def _match(name: str, match: Match) -> tuple[str, ...]:
    found = match.kappa
    ends = (f"{part or 0:.2f}".replace("-", "−") for _, part in found or ())
    return (
        name,
        f"{match.counted:,}",
        likely(match.accuracy),
        Ranged.of(kappa(found), *ends) if found else "–",
    )


def agreement(result: StudyResult) -> Iterator[Block]:
    if not (found := result.summary.agreement):
        return
    rows = [
        _match("the readings and people", found),
        *(
            _match(" and ".join(f"“{name}”" for name in match.raters), match)
            for match in found.between_raters
        ),
    ]
    text = f"Kappa is the agreement beyond chance, and 1 at best. Left out: {found.set_aside:,} labelled by people but set aside, and {found.not_one_person:,} counted in which people saw no one person."
    table = Table(("Between", "Pictures", "Agreement", "Kappa"), rows)
    yield Block(
        "agreement", "Agreement with people's labels", text, table=table, section=BY_PEOPLE, wide=True
    )
    if disputes := evidence.disputes(prompt_items(result.items)):
        title = f"{count(len(disputes), 'picture')} in dispute"
        text = "Each is marked with people's label. Either side may be wrong."
        yield Block(
            "disputes", title, text, pictures=disputes[: evidence.MAX_DISPUTES], section=BY_PEOPLE, wide=True
        )
    if found.errors:
        errors = [
            (
                group.column,
                group.value,
                f"{group.counted:,}",
                Cell(likely(group.errors), flagged=group.stands_out),
            )
            for group in found.errors
        ]
        text = "Marked groups have clearly more than the rest, after correction for the number of groups."
        table = Table(("Column", "Value", "Pictures", "In dispute"), errors)
        yield Block("errors", "Disputes by group", text, table=table, section=BY_PEOPLE, wide=True)
