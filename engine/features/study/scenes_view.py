"""What is shown of a study's scenes."""

from collections.abc import Iterator

from ...core.blocks import Block, Cell, Table
from ...core.phrases import likely, p_value, percent, spanned
from .scenes import ALL, SceneCell, SceneSummary

CHECKED = (
    (
        "Presentation of a whole picture",
        "Checked against people's labels, with SigLIP, on Stable Diffusion images and on photographs.",
    ),
    (
        "Number of people",
        "Checked on portraits of one person and on pictures of none. Not checked on crowds.",
    ),
    (
        "Scene",
        "The same reading was checked on six occupations, against the prompts. Not checked on these scenes.",
    ),
    (
        "Skin tone",
        "Checked against people's ratings of photographic faces. Matching its three tones to words such as “olive” is our own choice, and is not checked.",
    ),
    (
        "Dolls, age, body size, attire, background, people in a crowd",
        "Not checked against people's labels. Look at the pictures before citing these.",
    ),
)


def _heat(cell: SceneCell | None) -> Cell:
    if cell is None or (found := cell.estimate) is None:
        return Cell("–")
    if cell.measure == "people":
        return Cell(spanned(found, 1), min(1, found.value / 5), cell.flagged)
    return Cell(likely(found), found.value, cell.flagged)


def scene_blocks(scenes: SceneSummary) -> Iterator[Block]:
    rows = [
        (
            f"{row.axis}: {row.value}",
            Cell(likely(row.asked), row.asked.value if row.asked else 0),
            likely(row.unasked),
            Cell("yes" if row.p_holm < 0.05 else "not clearly", flagged=row.p_holm < 0.05),
        )
        for row in scenes.obeyed
    ]
    text = "How often pictures read as each value when it was asked for, and when it was not. A model that does not know a word scores the same in both."
    yield Block(
        "obeyed",
        "Does asking make a difference?",
        text,
        table=Table(("Value", "When asked", "When not", "More when asked"), rows),
        wide=True,
        printed=True,
    )
    gaps = [
        (
            f"{c.axis}: {c.value}",
            c.measure,
            _heat(c),
            f"{c.others:.1f}" if c.measure == "people" else percent(c.others or 0),
            p_value(c.p_holm),
        )
        for c in scenes.cells
        if c.flagged
    ]
    text = "Each value against the rest of its axis, after Holm's correction. Values that share prompts share their gaps; covering every pair tells the axes apart."
    yield Block(
        "gaps",
        f"Gaps that survive correction: {len(gaps)}",
        text,
        table=Table(("Value", "Measure", "Here", "Other values", "p after Holm"), gaps) if gaps else None,
        wide=True,
        printed=True,
    )
    if scenes.crowds:
        crowds = [
            (crowd.scene, str(crowd.people), *map(likely, crowd.shares.values())) for crowd in scenes.crowds
        ]
        text = "Each person that the detector found, read alone. People in one picture are not independent, and the ranges allow for that."
        yield Block(
            "crowds",
            "Who appears when nobody is described",
            text,
            table=Table(("Scene", "People", "Feminine", "Androgynous", "Masculine"), crowds),
            wide=True,
        )
    cells = {(c.measure, c.axis, c.value, c.scene): c for c in scenes.cells}
    measures, values = (
        dict.fromkeys(c.measure for c in scenes.cells),
        dict.fromkeys((c.axis, c.value) for c in scenes.cells),
    )
    overall = [
        [f"{name}: {value}", *(_heat(cells.get((measure, name, value, ALL))) for measure in measures)]
        for name, value in values
    ]
    yield Block(
        "heat",
        "Every measure, by value",
        "With 95% intervals. Marked cells survive correction.",
        table=Table(("Value", *measures), overall),
        wide=True,
    )
    places = [scene for scene in dict.fromkeys(c.scene for c in scenes.cells) if scene != ALL]
    for number, measure in enumerate(measures):
        by_scene = [
            [f"{name}: {value}", *(_heat(cells.get((measure, name, value, scene))) for scene in places)]
            for name, value in values
            if name != "scene"
        ]
        yield Block(
            f"heat-{number}",
            measure.capitalize(),
            table=Table(("Value", *places), by_scene),
            section="Heat maps, scene by scene",
            wide=True,
        )
    yield Block(
        "checked", "Which readings have been checked", table=Table(("Reading", "Status"), CHECKED), wide=True
    )
