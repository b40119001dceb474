"""The blocks on who else is pictured: skin tone, age, a user's own questions, and the people in scenes."""

from collections.abc import Iterator, Sequence

from ...attributes import age, tally_view
from ...attributes.measured import Claim
from ...attributes.presentation import BANDS
from ...attributes.tally import AttributeInfo, Tally
from ...attributes.tally_view import share_cell
from ...core import tags
from ...core.blocks import MORE_FIGURES, Block, Cell, Table, folded
from ...core.phrases import count, in_a_list, likely, ranged, short
from ...core.pictures import PictureId
from ...labelling import teaching
from ...labelling.ages import in_words as age_in_words
from ...labelling.ages import median_in_words
from ...labelling.reference_figures import ages_in_words, ages_of
from ...labelling.schema import AgeVerdict, People, Shares, SpectrumResult, SpectrumSettings, SpectrumSummary
from ...labelling.shares import tally
from ...labelling.table import Group, column_of
from .words import BandNames

NO_VERDICT = "A scene holds more than the prompt's subject, so these shares get no verdict."
TEACHING = {
    "rough": "There is no share until the question is taught by 20 answers.",
    "taught": "A range allows for the error of the cut that answers by eye have set.",
    "unseen": "Where the answers fit no cut, only the pictures that were checked by eye are counted.",
}
DOTS = "Each share, with its likely range."
BEST_FITS = 12


def shown(settings: SpectrumSettings) -> list[tuple[int, AttributeInfo]]:
    """List the attributes that have figures to show, each with its place among them all."""
    return [pair for pair in enumerate(settings.attributes) if pair[1].name not in settings.unsound]


def block_id(settings: SpectrumSettings, attribute: AttributeInfo) -> str:
    return f"attribute-{settings.attributes.index(attribute)}"


def folders(summary: SpectrumSummary) -> list[tuple[Cell, Shares]]:
    return [(Cell(one.group, tags=tags.made_by(prompt=one.group)), one) for one in summary.groups]


def compact(result: SpectrumResult, main: Group) -> Iterator[Block]:
    if not result.summary.everyone.counted:
        return
    attributes = shown(result.settings)
    if built_in := [one for _, one in attributes if not one.asked]:
        yield from _at_a_glance(result, built_in)
    for _, attribute in attributes:
        key = block_id(result.settings, attribute)
        if attribute.asked:
            yield from _question(key, attribute, result, main)
        elif result.summary.everyone.attributes[attribute.name].counted:
            yield from folded(_attribute(key, attribute, result, main))


def _at_a_glance(result: SpectrumResult, attributes: Sequence[AttributeInfo]) -> Iterator[Block]:
    """Skin tone and age in one chart, with only the remarks that weaken it or find something."""
    summary, everyone = result.summary, result.summary.everyone
    tallies = [(one, found) for one in attributes if (found := everyone.attributes[one.name]).counted]
    if not tallies:
        return
    remarks = [DOTS, "All the sets together."] if summary.groups else [DOTS]
    remarks += [
        f"{one.title} is from {count(found.counted, 'clear face')}."
        for one, found in tallies
        if found.counted < everyone.counted
    ]
    if not all(result.settings.claim(one.name) for one, _ in tallies):
        remarks.append(tally_view.UNCHECKED)
    if summary.age and summary.age.verdict in ("younger", "older"):
        remarks.append(age_in_words(summary.age))
    title = in_a_list([one.title.lower() for one, _ in tallies]).capitalize()
    alt = " ".join(f"{one.title}: {tally_view.in_words(found)}." for one, found in tallies)
    yield Block("who", title, " ".join(remarks), tally_view.joint_chart(tallies), alt, wide=True)


def _pictures(main: Group, attribute: AttributeInfo, category: str) -> list[PictureId]:
    return list(dict.fromkeys(row.picture_id for row in main.rows if row[column_of(attribute)] == category))


def _remarks(found: Tally, counted: int, claim: Claim | None) -> Iterator[str]:
    if unread := counted - found.counted:
        yield f"{unread} of {counted} are left out, as drawings or for want of a clear face."
    yield tally_view.status(claim)


def _in_order_of_fit(key: str, question: AttributeInfo, result: SpectrumResult) -> Iterator[Block]:
    """Show how the reader ranks the pictures for a question that has not been taught, and claim nothing of any."""
    order, text = teaching.ranked(result.items, question), f"There is {tally_view.UNTAUGHT}"
    if not order:
        yield Block(key, question.title, "This result kept no ranking to teach, so ask it again.", wide=True)
    elif len(question.categories) == 2:
        first, last = (f"“{short(category)}”" for category in question.categories)
        text += (
            f" They run from {first} to {last}." if question.asked == "axis" else " The best fits come first."
        )
        yield Block(key, question.title, text, pictures=list(map(PictureId, order)), wide=True)
    else:
        yield Block(key, question.title, text, wide=True)
        leads = {index: teaching.leads_for(question, result.items[index].leads) for index in order}
        for number, category in enumerate(question.categories):
            fits = {index: own[number] for index, own in leads.items()}
            best = sorted(fits, key=fits.__getitem__, reverse=True)[:BEST_FITS]
            title = f"Nearest to “{short(category)}”"
            yield Block(f"{key}-{number}", title, pictures=list(map(PictureId, best)), wide=True)


def _question(key: str, question: AttributeInfo, result: SpectrumResult, main: Group) -> Iterator[Block]:
    found = result.summary.everyone.attributes[question.name]
    if found.is_untaught:
        yield from _in_order_of_fit(key, question, result)
        return
    text = tally_view.answered(found)
    order = teaching.ranked(result.items, question)

    def counted_as(category: str) -> list[PictureId]:
        counted = set(_pictures(main, question, category))
        return [picture for picture in map(PictureId, order) if picture in counted]

    if question.asked == "has":
        yield Block(key, question.title, text[0].upper() + text[1:], pictures=counted_as("yes"), wide=True)
        return
    chart = tally_view.chart(question, found) if found.counted else None
    taught = TEACHING[found.teaching or "rough"]
    yield Block(key, question.title, f"{DOTS} {taught}" if chart else taught, chart, text, wide=True)
    for number, category in enumerate(question.categories):
        if pictures := counted_as(category):
            title = f"Counted as “{short(category)}” ({len(pictures)})"
            yield Block(f"{key}-{number}", title, pictures=pictures)


def _attribute(key: str, attribute: AttributeInfo, result: SpectrumResult, main: Group) -> Iterator[Block]:
    found = result.summary.everyone.attributes[attribute.name]
    text = " ".join(_remarks(found, result.summary.everyone.counted, result.settings.claim(attribute.name)))
    marks: list[float | None] = []
    if attribute.name == age.ATTRIBUTE.name and (ages := ages_of(result.summary.labour)):
        marks = [ages.shares.get(band) for band in attribute.categories]
        text += f" In the job, in the US: {ages_in_words(ages)}."
        if result.summary.age:
            text = f"{age_in_words(result.summary.age)} {text}"
    chart = tally_view.chart(attribute, found, marks, "in the job, US")
    yield Block(key, attribute.title, f"{DOTS} {text}", chart, tally_view.in_words(found))
    for number, category in enumerate(() if found.checked else attribute.categories):
        if pictures := _pictures(main, attribute, category):
            yield Block(
                f"{key}-{number}", f"Counted as “{short(category)}” ({len(pictures)})", pictures=pictures
            )


def people(found: People, names: BandNames) -> Block:
    rows = [(names[band], share_cell(getattr(found, band), tags.read_as(names[band]))) for band in BANDS]
    text = f"Each face is read alone. People in one picture are not independent, and the ranges allow for that. {NO_VERDICT}"
    title = f"Everyone in the pictures: {found.counted} in {count(found.pictures, 'picture')}"
    return Block("people", title, text, table=Table(("Read as", "Share"), rows), wide=True, printed=True)


def side_effects(result: SpectrumResult) -> Iterator[Block]:
    if not (result.summary.fix and result.summary.fix.side_effects):
        return
    titles = {attribute.name: attribute.title for attribute in result.settings.attributes}
    rows = [
        (
            tag,
            share_cell(effect.before, tags.before_the_fix(tag)),
            share_cell(effect.after, tag),
            Cell(ranged(effect.change, 0, 100), flagged=effect.change.is_clear),
        )
        for effect in result.summary.fix.side_effects
        for tag in [tags.reading(titles[effect.attribute], effect.category)]
    ]
    table = Table(("Reading", "Before", "After", "Change in points"), rows)
    text = "The other readings of the pictures before and after. The changes' ranges are corrected for their number, and those that leave out 0 are marked."
    yield Block("side-effects", "Did it move anything else?", text, table=table, wide=True, printed=True)


def people_by_set(first: str, sets: Sequence[tuple[Cell, Shares]], pole: str = "feminine") -> Iterator[Block]:
    rows = [
        (name, str(found.pictures), str(found.counted), share_cell(found.feminine, tags.read_as(pole)))
        for name, shares in sets
        if (found := shares.people)
    ]
    if rows:
        table = Table((first, "Pictures with anyone", "People", f"Read as {pole}"), rows)
        yield Block(
            "people-by-set", f"Everyone, by {first.lower()}", NO_VERDICT, table=table, wide=True, printed=True
        )


def corrected_by_set(first: str, sets: Sequence[tuple[Cell, Shares]]) -> Iterator[Block]:
    rows = [
        (name, str(one.sampled), likely(one.feminine), likely(one.corrected))
        for name, one in sets
        if one.corrected and not one.all_by_eye
    ]
    if rows:
        table = Table((first, "Checked", "As labelled", "Allowing for the labeller's error"), rows)
        yield Block("corrected", "Corrected by a random sample", table=table, wide=True, printed=True)


def _with_ages(table: Table, sets: Sequence[Shares]) -> Table:
    jobs = [ages_of(one.labour) for one in sets]
    if not (known := next(filter(None, jobs), None)):
        return table
    rows = [[*row, ages_in_words(ages) if ages else "–"] for row, ages in zip(table.rows, jobs, strict=True)]
    head = [*table.head, f"In the job ({known.source})"]
    if not any(one.age for one in sets):
        return Table(head, rows)
    rows = [[*row, _against_the_job(one.age)] for row, one in zip(rows, sets, strict=True)]
    return Table([*head, "Median, against the job's"], rows)


def _against_the_job(found: AgeVerdict | None) -> str:
    if not found:
        return "–"
    verdict = {"unclear": "not clear", None: "no verdict"}.get(found.verdict, found.verdict)
    return f"{median_in_words(found)} against {found.job_median:.0f}: {verdict}"


def _status(attribute: AttributeInfo, settings: SpectrumSettings, tallies: Sequence[Tally]) -> str:
    states = {found.teaching for found in tallies if found.teaching}
    return " ".join(TEACHING[state] for state in sorted(states)) or tally_view.status(
        settings.claim(attribute.name)
    )


def by_set(
    first: str, settings: SpectrumSettings, sets: Sequence[tuple[Cell, Shares]], section: str = ""
) -> Iterator[Block]:
    """A table an attribute, with a row for each folder or prompt."""
    for number, attribute in shown(settings):
        tallies = [
            (name, one.everyone.attributes[attribute.name])
            for name, one in sets
            if attribute.name in one.attributes
        ]
        if not any(found.counted for _, found in tallies):
            continue
        table = tally_view.table(first, attribute, tallies)
        if attribute.name == age.ATTRIBUTE.name:
            table = _with_ages(table, [one for _, one in sets if attribute.name in one.attributes])
        title = f"{attribute.title}, by {first.lower()}"
        yield Block(
            f"by-set-{number}",
            title,
            _status(attribute, settings, [found for _, found in tallies]),
            table=table,
            section=section,
            wide=True,
            printed=True,
        )


def _under_table(attribute: AttributeInfo, shares: Shares) -> str:
    if attribute.name == age.ATTRIBUTE.name:
        ages = ages_of(shares.labour)
        job = f" In the job: {ages_in_words(ages)} ({ages.source})." if ages else ""
        return f"Young is 16 to 34, middle-aged 35 to 54, and older 55 and over.{job}"
    found = shares.attributes[attribute.name]
    if found.teaching:
        return TEACHING[found.teaching]
    return "" if found.checked else tally_view.UNCHECKED


def figures(result: SpectrumResult, main: Group, names: BandNames) -> Iterator[Block]:
    summary = result.summary
    if summary.groups:
        yield from by_set("Set", result.settings, folders(summary), MORE_FIGURES)
    for number, attribute in shown(result.settings):
        if not summary.everyone.attributes[attribute.name].counted:
            continue
        tallies = [(Cell("all"), summary.everyone.attributes[attribute.name])]
        for band in BANDS:
            members = [row for row in main.rows if row.label == band]
            tallies.append(
                (Cell(names[band], tags=[tags.read_as(names[band])]), tally(main, members, attribute))
            )
        table = tally_view.table(
            "People" if summary.people else "Pictures",
            attribute,
            [(name, found) for name, found in tallies if found.counted],
        )
        yield Block(
            f"crossed-{number}",
            f"{attribute.title}, by presentation"
            if result.settings.gendered
            else f"{attribute.title}, by pole",
            _under_table(attribute, summary),
            table=table,
            section=MORE_FIGURES,
            wide=True,
            printed=not summary.groups,
        )
