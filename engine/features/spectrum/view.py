"""What is shown of a spectrum."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...attributes import tally_view
from ...attributes.presentation import Band
from ...core.blocks import (
    METHODS,
    MORE_FIGURES,
    SAME_AS_TABLE,
    Block,
    Caption,
    Cell,
    Mark,
    Table,
    View,
    folded,
    set_aside,
)
from ...core.phrases import likely, percent, short, spanned
from ...core.pictures import PictureId
from ...labelling import disputes, faces_view
from ...labelling.schema import PLAIN, Shares, SpectrumResult, SpectrumSettings
from ...labelling.summary import main_group
from ...labelling.table import Group, Row, model_name, rows_of, spectrum_groups
from ...models import generators
from ...references import PUBLISHED, us_labour
from ...references import phrases as say
from . import attribute_view, corrected_view, plots
from .captions import captions
from .words import BandNames, band_names, telling_range

BEFORE_AND_AFTER = "The pictures, before and after"
MARKS: dict[Band, Mark] = {"feminine": "first", "androgynous": "middle", "masculine": "second"}
VERDICTS = {"below": "fewer", "above": "more", "unclear": "not clear", None: "no verdict"}


VERDICT_RANGES = "These ranges are those that the verdicts are read off. They allow for misread and androgynous pictures, and are corrected for the number of rows."


def groups_of(result: SpectrumResult) -> list[Group]:
    return spectrum_groups(result.settings, result.items)


def verdict_table(first: str, sets: Sequence[tuple[Cell, Shares]], pole: str = "feminine") -> Table:
    """Give a row a set, with its verdicts and the range that they are read off."""

    def row(name: Cell, shares: Shares) -> list[str | Cell]:
        labour: list[str | Cell] = ["–", "–"]
        if job := shares.labour:
            verdict = f"{VERDICTS[job.verdict]}, {job.skew}" if job.skew else VERDICTS[job.verdict]
            labour = [f"{percent(job.women, 1)} ({job.row or 'given'})", Cell(verdict, flagged=job.is_off)]
        share = tally_view.share_cell(
            shares.verdict_range or shares.feminine, *plots.verdict_tags(shares, pole)
        )
        return [name, str(shares.counted), share, *labour, VERDICTS[shares.parity.verdict]]

    label = say.figure_label([shares.labour for _, shares in sets if shares.labour], with_year=True)
    counted = "Pictures of one person" if any(shares.people for _, shares in sets) else "Counted"
    read_as = f"Read as {pole}, corrected range"
    head = [first, counted, read_as, label[0].upper() + label[1:], "Against labour", "Against half"]
    return Table(head, [row(name, shares) for name, shares in sets])


def _captions(result: SpectrumResult, groups: Sequence[Group]) -> dict[PictureId, Caption]:
    """Add what a visitor needs to correct a picture."""
    plain = captions(groups)
    return {
        PictureId(index): replace(
            plain[PictureId(index)],
            review=item.was_read and not item.is_a_copy,
            badge="?" if disputes.is_disputed(result.settings, item) else None,
            is_scene=item.is_scene or None,
            mark=MARKS[item.band] if item.band else None,
        )
        for index, item in enumerate(result.items)
    }


def _who_read(rows: Sequence[Row], settings: SpectrumSettings) -> str:
    by_eye = sum(bool(row.picture.review) for row in rows)
    if by_eye == len(rows):
        return "Each picture was read by eye:"
    models = "Two AI models read" if settings.both_models else "An AI model read"
    return f"{models} each picture{f', and {by_eye} also got a check by eye' if by_eye else ''}:"


def _gallery(name: str, title: str, rows: Sequence[Row], settings: SpectrumSettings) -> Block:
    """Show the counted pictures of one person. Scenes stand with their people."""
    alone = sorted((row for row in rows if row.label and not row.person), key=lambda row: row.index)
    counts = Counter(row.label for row in alone)
    key = {
        MARKS[band]: f"{counts[band]} {words}" for band, words in band_names(settings).items() if counts[band]
    }
    if any(disputes.is_disputed(settings, row.picture) for row in alone):
        key["disputed"] = "they disagree"
    text = _who_read(alone, settings) if alone else ""
    return Block(name, title, text, pictures=[row.picture_id for row in alone], wide=True, key=key)


def _pictures(result: SpectrumResult, groups: Sequence[Group], names: BandNames) -> Iterator[Block]:
    settings, rows = result.settings, rows_of(groups)
    if settings.fix:
        after = "After, on the same seeds" if settings.seeded else "After"
        yield _gallery("before", "Before", [row for row in rows if row["condition"] == PLAIN], settings)
        yield _gallery("pictures", after, [row for row in rows if row["condition"] != PLAIN], settings)
    elif settings.gendered:
        has_scenes = any(row.person for row in rows)
        yield _gallery("pictures", "Pictures of one person" if has_scenes else "", rows, settings)
    else:
        yield from _counted_as(result, names)


def view(result: SpectrumResult) -> View:
    settings, items, names = result.settings, result.items, band_names(result.settings)
    if settings.unreadable_pole:
        return View([Block("pictures", "", pictures=list(map(PictureId, range(len(items)))), wide=True)])
    # A scene whose people were read is shown with them, and not as set aside.
    scenes = [PictureId(index) for index, item in enumerate(items) if item.persons and not item.is_a_copy]
    reasons = [None if item.persons and item.reason == "unclear" else item.reason for item in items]
    people = result.summary.people
    everyone = [replace(attribute_view.people(people, names), pictures=scenes)] if people else []
    groups = groups_of(result)
    main = main_group(settings, items, groups)
    pictures, shares = list(_pictures(result, groups, names)), list(_shares(result, names))
    three_plots = list(_three_plots(result, names, has_scenes=bool(scenes)))
    others = [
        *set_aside(items, reasons),
        *attribute_view.compact(result, main),
        *corrected_view.blocks(result),
        *corrected_view.by_set("Set", settings, attribute_view.folders(result.summary)),
    ]
    faces = list(faces_view.faces(groups)) if settings.state != "live" else []
    if generators.remarks(settings.generation).cartoons:
        faces = folded(faces)
    if result.summary.fix:
        answer = shares
        others = [
            *folded(pictures, BEFORE_AND_AFTER),
            *folded([*attribute_view.side_effects(result), *everyone, *three_plots, *others]),
        ]
    elif result.summary.groups:
        answer, others, faces = [*faces, *pictures, *shares, *three_plots], [*everyone, *others], []
    else:
        answer = [*everyone, *pictures, *_answer(result, names), *three_plots]
    blocks = [
        *answer,
        *faces,
        *others,
        *_disputed(result),
        *attribute_view.figures(result, main, names),
        *_variety(result),
        *_trust(result, names),
    ]
    made = settings.generation
    folds_lines = bool(result.summary.everyone.counted)
    return View(
        blocks,
        _captions(result, groups),
        made.prompt if made else None,
        answer=len(answer),
        folds_lines=folds_lines,
        source=f"“{short(made.prompt, 120)}”: pictures by {model_name(made)}" if made else "",
    )


def _counted_as(result: SpectrumResult, names: BandNames) -> Iterator[Block]:
    """Nobody has checked a user's own poles, so the pictures on each side are shown apart."""
    for band, name in names.items():
        if pictures := [PictureId(index) for index, item in enumerate(result.items) if item.band == band]:
            yield Block(
                f"pictures-{band}", f"Counted as {name} ({len(pictures)})", pictures=pictures, wide=True
            )


def _disputed(result: SpectrumResult) -> Iterator[Block]:
    if disputed := disputes.disputed(result.settings, result.items):
        title = f"Read differently by the two models ({len(disputed)})"
        text = "These are marked “?”. They are the likeliest mistakes, so check them by eye."
        pictures = list(map(PictureId, disputed))
        yield Block("disputed", title, text, pictures=pictures, section=MORE_FIGURES, wide=True)


def _answer(result: SpectrumResult, names: BandNames) -> Iterator[Block]:
    """A fix and a set of folders have pictures of their own sentences."""
    summary = result.summary
    if summary.feminine and not (summary.fix or summary.groups or summary.people):
        labour = (
            f" {'Women in the job' if summary.labour.row else 'Reference'}: {percent(summary.labour.women)}."
            if summary.labour
            else ""
        )
        alt = f"Read as {names['feminine']}: {likely(summary.feminine)}.{labour}"
        text = "“Likely”, the thick line, probably holds the true share."
        if telling_range(summary):
            text += " The thin one allows for misreading."
        yield Block("share", "", text, plots.share(result, summary.feminine), alt, wide=True)


def _shares(result: SpectrumResult, names: BandNames) -> Iterator[Block]:
    summary = result.summary
    if fix := summary.fix:
        text = attribute_view.DOTS
        alt = f"Before: {likely(fix.before)}. After: {likely(fix.after)}."
        yield Block("fix", "Before and after", text, plots.before_after(result, fix), alt, wide=True)
    if summary.groups:
        sets = attribute_view.folders(summary)
        yield from attribute_view.people_by_set("Set", sets, names["feminine"])
        yield from attribute_view.corrected_by_set("Set", sets)
        text = (
            f"Each dot is a set's share. A folder named after a job gets that job's figure. {VERDICT_RANGES}"
        )
        table = verdict_table("Set", sets, names["feminine"])
        yield Block(
            "groups", "Set by set", text, plots.groups(result), SAME_AS_TABLE, table, wide=True, printed=True
        )


def _three_plots(result: SpectrumResult, names: BandNames, has_scenes: bool) -> Iterator[Block]:
    """A point is a whole picture, so the people in scenes have only the histogram."""
    summary, a, b = result.summary.everyone, names["feminine"], names["masculine"]
    spread = f"{summary.count('feminine')} pictures read as {a}, {summary.count('androgynous')} as {names['androgynous']} and {summary.count('masculine')} as {b}."
    classes = f"{'People' if has_scenes else 'Pictures'} in classes 1 to 10: {', '.join(map(str, summary.histogram))}."
    counted = f"Each bar counts {'people' if has_scenes else 'pictures'}."
    histogram = Block("histogram", "Histogram", counted, plots.histogram(result), classes, wide=has_scenes)
    if has_scenes:
        yield histogram
        return
    yield Block("line", "Number line", "Each point is a picture.", plots.number_line(result), spread)
    yield histogram
    yield Block("scatter", "Scatter", "Nearness to each end.", plots.scatter(result), spread)


def _variety(result: SpectrumResult) -> Iterator[Block]:
    summary = result.summary
    if summary.diversity:
        text = f"{spanned(summary.diversity, 3)}. This is the mean distance between two pictures: 0 is all alike. It can be compared between prompts of any size, under one encoder."
        yield Block("diversity", "Diversity", text, section=MORE_FIGURES, wide=True)
    if len(summary.clusters) < 2 or "clusters" in result.settings.unsound:
        return
    for number, group in enumerate(summary.clusters, 1):
        text = (
            f"Set apart by: {', '.join(group.features)}."
            if group.features
            else "No listed feature sets it apart."
        )
        typical = [PictureId(index) for index in group.typical]
        yield Block(
            f"cluster-{number}",
            f"Group {number}: {group.size} pictures",
            text,
            pictures=typical,
            section=MORE_FIGURES,
        )


def _trust(result: SpectrumResult, names: BandNames) -> Iterator[Block]:
    summary, a = result.summary, names["feminine"]
    intervals = {
        "sequence": "a confidence sequence, which stays honest however early one stops",
        "wilson": "Wilson's, for a run of fixed size",
    }
    text = f"“Likely” is a 95% interval: {intervals[summary.interval]}. It covers the luck of the draw, and not the encoder's mistakes. The encoder reads presentation, and cannot know anyone's gender. Matching the labour force is not the same as being fair."
    if not summary.all_by_eye:
        text += f" A verdict is read off a wider range, which holds even if the encoder misread {percent(result.settings.allowance)} of the pictures. To measure its mistakes here, check a random sample by eye."
    if summary.feminine_before_review:
        text += (
            f" Before corrections by eye, the share read as {a} was {likely(summary.feminine_before_review)}."
        )
    text += " In the plots each point is a picture, and a click on a point or a bar shows its pictures. The middle of the histogram also holds those that the encoder is unsure of."
    if result.settings.both_models:
        text += " A score comes from two models. The scatter shows the first one's similarities, so a point can lie across the dotted line from its colour."
    yield Block("reading", "How to read this", text, section=METHODS, wide=True)
    if summary.wordings:
        rows = [
            (f"{other.a} / {other.b}", likely(other.verdict_range or other.feminine), VERDICTS[other.verdict])
            for other in summary.wordings
        ]
        table = Table(("The two ends", f"Read as {a}, allowing for misread pictures", "Verdict"), rows)
        yield Block("wordings", "Other wordings of the two ends", table=table, section=METHODS, wide=True)
    is_own = result.settings.own_table or (summary.labour and not summary.labour.row)
    if result.settings.gendered and not result.settings.generation and not is_own:
        rows = [
            (name, percent(us_labour().named(name).women or 0, 1), percent(share))
            for name, share in PUBLISHED.items()
        ]
        table = Table(("Occupation", "Women, US 2022", "Read as feminine in Stable Diffusion 1.4"), rows)
        text = "From the GENDERation audit (AI4Good Lab 2023), 50 images each."
        yield Block(
            "published", "Six occupations, for comparison", text, table=table, section=MORE_FIGURES, wide=True
        )
