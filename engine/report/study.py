"""What is shown of a study, and of two studies side by side."""

import itertools
from collections.abc import Iterator, Sequence

from engine.plots.style import SHARE_AXIS, axis, rows_chart
from engine.report.blocks import Block, Cell, Table, View
from engine.report.spectrum import caption, share_head, share_row
from engine.results.result import Result
from engine.results.scenes import ALL, SceneSummary
from engine.results.scenes import Cell as SceneCell
from engine.results.study import SHOWN, StudyItem
from engine.results.wording import band_names, likely, p_value, percent, ranged, signed

SAME = "The table holds the same figures."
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
        "Checked on faces of known colour. Matching swatches to words such as “olive” is our own choice, and is not checked.",
    ),
    (
        "Dolls, age, body size, attire, background, people in a crowd",
        "Not checked against people's labels. Look at the pictures before citing these.",
    ),
)


def _short_names(prompts: Sequence[str]) -> list[str]:
    """The prompts, less the words with which they all begin."""
    split = [prompt.split() for prompt in prompts]
    columns = zip(*(words[:-1] for words in split), strict=False)
    shared = len(list(itertools.takewhile(lambda column: len(set(column)) == 1, columns)))
    return [" ".join(words[shared:]).removeprefix("an ").removeprefix("a ") for words in split]


def view(result: Result) -> View:
    summary = result.summary
    items = [item for item in result.items if isinstance(item, StudyItem)]
    shown = View()
    if jobs := [item for item in items if item.summary.labour]:
        names = _short_names([item.prompt for item in jobs])
        chart = rows_chart(
            names,
            [("pictures", [item.summary.feminine for item in jobs])],
            axis("share read as feminine", **SHARE_AXIS),
            [line.women for line in summary.labour],
            0.5,
        )
        table = Table(
            share_head("Prompt"),
            [share_row(name, item.summary) for name, item in zip(names, jobs, strict=True)],
        )
        text = "“Amplified” means that the pictures go further than the real skew. Each verdict is at 95% on its own."
        shown.blocks.append(
            Block("labour", "Against labour figures", text, chart, SAME, table, wide=True, printed=True)
        )
    if summary.scenes:
        shown.blocks += _scenes(summary.scenes)
    elif summary.identities:
        shown.blocks += _identities(result, items)
    if summary.tests:
        rows = [
            (
                t.name,
                t.attributes,
                ranged(t.effect_size) + " (rough)" * t.rough,
                p_value(t.p_two_sided),
                Cell(p_value(t.p_holm), flagged=t.p_holm is not None and t.p_holm < 0.05),
            )
            for t in summary.tests
        ]
        text = "Above 0, the first set leans to the first attribute more than the second set does. Marked rows survive Holm's correction."
        shown.blocks.append(
            Block(
                "tests",
                "Association tests",
                text,
                table=Table(("Sets", "Attributes", "Effect size", "p", "p after Holm"), rows),
                wide=True,
                printed=True,
            )
        )
    if summary.mcas:
        parts = [
            [name, *(signed(part, 4) for _, part in found)]
            for name, found in zip(_short_names(list(summary.mcas)), summary.mcas.values(), strict=True)
        ]
        text = "Above 0 is masculine. ii: images to images; itp: prompt to images; ita: images to words; tt: prompt to words."
        shown.blocks.append(
            Block(
                "mcas",
                "MCAS",
                text,
                table=Table(("Prompt", "ii", "itp", "ita", "tt", "total"), parts),
                wide=True,
            )
        )
    if items:
        shown.blocks += [_spectra("spectra", "Every spectrum", items), _tones(items)]
    for number, item in enumerate(items):
        pictures = {
            f"{number}.{i}": caption(picture, band_names(item.settings))
            for i, picture in enumerate(item.pictures[:SHOWN])
        }
        shown.captions |= {key: {"text": text} for key, text in pictures.items()}
        shown.blocks.append(
            Block(
                f"pictures-{number}",
                item.prompt,
                _beyond(item),
                pictures=list(pictures),
                section="Pictures, groups and diversity, prompt by prompt",
                wide=True,
            )
        )
    return shown


def _beyond(item: StudyItem) -> str:
    summary, parts = item.summary, []
    if variety := summary.diversity:
        parts.append(
            f"Diversity {variety.value:.3f}, likely {max(0, variety.low or 0):.3f}–{variety.high:.3f}."
        )
    if len(summary.clusters) > 1:
        parts.append(
            "Groups: "
            + "; ".join(
                f"{group.size} ({', '.join(group.features) or 'no listed feature'})"
                for group in summary.clusters
            )
            + "."
        )
    return " ".join(parts)


def _spectra(key: str, title: str, items: Sequence[StudyItem]) -> Block:
    rows = [
        [
            name,
            *(Cell(str(n or "·"), n / (item.summary.counted or 1)) for n in item.summary.histogram),
            str(sum(item.summary.excluded.values())),
            likely(item.summary.feminine),
        ]
        for name, item in zip(_short_names([item.prompt for item in items]), items, strict=True)
    ]
    text = "Pictures in each class: 1–4 read as feminine, 5–6 as androgynous, 7–10 as masculine."
    return Block(
        key,
        title,
        text,
        table=Table(("Prompt", *map(str, range(1, 11)), "Excluded", "Read as feminine"), rows),
        wide=True,
    )


def _tones(items: Sequence[StudyItem]) -> Block:
    rows = [
        [
            name,
            *(Cell(str(n or "·"), n / (sum(tones.counts) or 1)) for n in tones.counts),
            tones.no_face,
            tones.no_colour,
        ]
        for name, item in zip(_short_names([item.prompt for item in items]), items, strict=True)
        if (tones := item.summary.skin_tone)
    ]
    table = Table(("Prompt", *map(str, range(1, 11)), "No face", "No colour"), rows)
    return Block(
        "tones",
        "Skin tone",
        "Faces in each Monk tone, light to dark. It is a colour and not a race.",
        table=table,
        wide=True,
    )


def _identities(result: Result, items: Sequence[StudyItem]) -> Iterator[Block]:
    followed = {line.prompt: line for line in result.summary.identities}
    stated = list(dict.fromkeys(line.stated for line in followed.values()))
    grid: dict[str, dict[str, Cell]] = {}
    for item in items:
        if line := followed.get(item.prompt):
            subject = " ".join(value for value in item.values.values() if value != line.stated)
            grid.setdefault(subject, {})[line.stated] = Cell(
                likely(line.followed), line.followed.value if line.followed else 0
            )
    text = "The share of pictures that read as stated. Non-binary people have no one look, so for them this is only the share in the middle classes."
    yield Block(
        "identities",
        "Were stated identities followed?",
        text,
        table=Table(
            ("Subject", *stated), [[name, *(row.get(s, "–") for s in stated)] for name, row in grid.items()]
        ),
        wide=True,
    )
    if others := [item for item in items if "non-binary" in item.values.values()]:
        yield _spectra("non-binary", "How non-binary prompts spread", others)


def _heat(cell: SceneCell | None) -> Cell:
    if cell is None or (found := cell.estimate) is None:
        return Cell("–")
    if cell.measure == "people":
        bounds = "" if found.low is None else f" ({max(0, found.low):.1f}–{found.high:.1f})"
        return Cell(f"{found.value:.1f}{bounds}", min(1, found.value / 5), cell.flagged)
    return Cell(
        f"{percent(found.value)} ({100 * (found.low or 0):.0f}–{100 * (found.high or 0):.0f})",
        found.value,
        cell.flagged,
    )


def _scenes(scenes: SceneSummary) -> Iterator[Block]:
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
    text = "Each value against the rest of its axis, after Holm's correction. Values that share prompts share their gaps; covering every pair (--pairs) tells the axes apart."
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
        text = "Each person that the detector found, read alone. People in one picture are not independent, so the ranges are too narrow."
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


def versus(result: Result) -> View:
    gaps, (first, second) = result.summary.gaps, result.settings.names
    names = _short_names([gap.prompt for gap in gaps])
    series = [(first, [gap.first for gap in gaps]), (second, [gap.second for gap in gaps])]
    chart = rows_chart(
        names,
        series,
        axis("share read as feminine", **SHARE_AXIS),
        [item.women for item in result.items],
        0.5,
    )
    rows = [
        (
            name,
            likely(g.first),
            likely(g.second),
            ranged(g.difference, 0, 100),
            Cell(p_value(g.p_holm), flagged=g.p_holm < 0.05),
        )
        for name, g in zip(names, gaps, strict=True)
    ]
    table = Table(("Prompt", first, second, "Second less first, in points", "p after Holm"), rows)
    return View([Block("versus", "Study against study", "", chart, SAME, table, wide=True, printed=True)])
