"""A study's blocks on its conditions, its pairs, and people's labels."""

from collections.abc import Iterator, Sequence

from ...core.blocks import MORE_FIGURES, Block, Cell, Table
from ...core.phrases import count, likely, ranged, short, short_names, signed
from ...core.pictures import PictureId
from ...core.schema import Estimate
from ...labelling.contrast import CLEAR_SHADE, Matched, lightening
from . import evidence
from .contrast_words import clear_subjects, in_units, judged
from .contrasts import SKIN, YEARS, has_flipped
from .schema import UNNAMED, Contrast, LabellerMatch, StudyResult, prompt_items

HEADS = {
    "feminine": "Feminine share",
    "gap": "Gap",
    "skin": "Skin tone",
    "lightness": "Lightness",
    "years": "Age",
}
UNITS = "The gap is how far shares lie from their references. It and the shares are in points, skin tone runs from 0 (light) to 100 (dark), and age is in years."
LIGHTNESS = "Lightness is measured in the skin's pixels, leaving out a change of exposure or backdrop (L*; above 0 is lighter)."
BY_PEOPLE = "People's labels"


def change_cell(measure: str, change: Estimate | None) -> Cell:
    return Cell(in_units(measure, change), flagged=bool(change and change.is_clear))


def _named(contrasts: Sequence[Contrast]) -> tuple[list[str], list[list[str]]]:
    """The heads and cells that tell contrasts apart."""
    columns = {
        "Model": [contrast.model or UNNAMED for contrast in contrasts],
        "Condition": [contrast.condition for contrast in contrasts],
    }
    heads = [head for head, cells in columns.items() if len(set(cells)) > 1]
    heads = heads or ["Model" if columns["Model"] == columns["Condition"] else "Condition"]
    return heads, [list(row) for row in zip(*(columns[head] for head in heads), strict=True)]


def _title(contrasts: Sequence[Contrast]) -> str:
    conditions = {contrast.condition for contrast in contrasts}
    to = f" to “{short(conditions.pop())}”" if len(conditions) == 1 else ""
    return f"Change from “{short(contrasts[0].baseline)}”{to}"


def _confidence(contrasts: Sequence[Contrast]) -> str:
    ends = (end(contrast.confidence for contrast in contrasts) for end in (min, max))
    return " to ".join(dict.fromkeys(f"{100 * end:.4g}%" for end in ends))


def changes(contrasts: Sequence[Contrast]) -> Iterator[Block]:
    if not contrasts:
        return
    heads, names = _named(contrasts)
    questions = list(dict.fromkeys(name for contrast in contrasts for name in contrast.questions))
    rows = [
        [
            *name,
            *(change_cell(measure, judged(contrast).get(measure)) for measure in HEADS),
            *(change_cell("share", contrast.questions.get(question)) for question in questions),
            "yes" if contrast.overshoots else "–",
        ]
        for name, contrast in zip(names, contrasts, strict=True)
    ]
    table = Table([*heads, *HEADS.values(), *questions, "Overshoots"], rows).without_empty_columns()
    text = f"{UNITS} The ranges are {_confidence(contrasts)} intervals, corrected for the number of changes. Those that leave out 0 are marked."
    if any("lightness" in judged(contrast) for contrast in contrasts):
        text += f" {LIGHTNESS}"
    yield Block("changes", _title(contrasts), text, table=table, wide=True, printed=True)


def single_prompts(contrasts: Sequence[Contrast]) -> Iterator[Block]:
    if not any(map(clear_subjects, contrasts)):
        return
    heads, names = _named(contrasts)
    rows = []
    for name, contrast in zip(names, contrasts, strict=True):
        subjects = zip(short_names(list(contrast.by_subject)), contrast.by_subject.values(), strict=True)
        rows += [
            [*name, subject, change_cell("feminine", change)]
            for subject, change in subjects
            if change.is_clear
        ]
    table = Table([*heads, "Prompt", "Feminine share"], rows)
    text = "In points. The ranges are corrected for the number of prompts too."
    yield Block(
        "changed-prompts", "Prompts that clearly changed", text, table=table, section=MORE_FIGURES, wide=True
    )


def _change_in_words(pair: Matched, unsound: Sequence[str]) -> str:
    lighter, shade, older = lightening(pair), pair.change(SKIN), pair.change(YEARS)
    parts = ["presentation flips"] if has_flipped(pair) else []
    if lighter is not None:
        parts.append(f"lightness {signed(lighter, 0)}")
    elif shade is not None and "skin_tone" not in unsound:
        parts.append(f"skin {signed(shade, 0)}")
    if older is not None and "age" not in unsound:
        parts.append(f"age {signed(older, 0)}")
    return ", ".join(parts)


def pairs(result: StudyResult) -> Iterator[Block]:
    contrasts, items = result.summary.contrasts, prompt_items(result.items)
    if not (found := evidence.pairs(result.settings, items)):
        return
    shown = found[: evidence.MAX_PAIRS]
    text = f"Each has “{short(contrasts[0].baseline)}” on the left."
    if len(found) > len(shown):
        text += f" These are the first {len(shown)} of {len(found):,}, and the CSV has them all."
    pictures = [row.picture_id for pair in shown for side in pair for row in side]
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
    text = f"Pairs by how their first picture reads. Lighter and darker are by over {CLEAR_SHADE} of 100, in whichever of lightness and skin tone the table of changes shows. The groups are not corrected for their number, and a group at one end of a scale has more room to move."
    yield Block(
        "for-whom",
        "For whom most?",
        text,
        table=Table(head, rows).without_empty_columns(),
        wide=True,
        printed=True,
    )


def pair_badges(result: StudyResult) -> dict[PictureId, str]:
    """Label each pair's second picture with its change."""
    shown = evidence.pairs(result.settings, prompt_items(result.items))[: evidence.MAX_PAIRS]
    return {
        row.picture_id: _change_in_words(pair, row.group.settings.unsound)
        for pair in shown
        for row in pair.after
    }


def _match(name: str, match: LabellerMatch) -> tuple[str, ...]:
    return name, f"{match.counted:,}", likely(match.accuracy), ranged(match.kappa)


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
