"""What is shown of a spectrum and of the slider."""

from collections.abc import Iterator

from engine.inputs import labour
from engine.plots import spectrum as plots
from engine.report.blocks import Block, Cell, Table, View, set_aside
from engine.results.result import Result
from engine.results.spectrum import Shares, SpectrumItem
from engine.results.wording import REASONS, band_names, likely, percent, signed
from engine.stats.spectrum import band_of

BEYOND, TRUST = "Beyond the binary: groups, variety and skin tone", "How far to trust it"
VERDICTS = {"below": "fewer", "above": "more", "unclear": "not clear", None: "no verdict"}


def caption(item: SpectrumItem, names: dict[str, str]) -> str:
    reading = "" if item.score is None else f"reads as {names[band_of(item.score)]} (score {item.score:.2f})"
    parts = [
        reading,
        item.reason and f"excluded: {item.detail or REASONS[item.reason]}",
        item.band and item.review and f"corrected by eye to {names[item.band]}",
    ]
    return f"{item.name}: " + "; ".join(part for part in parts if part)


def share_row(name: str, shares: Shares) -> list[str | Cell]:
    job = shares.labour
    against = (
        "–"
        if not job
        else Cell(VERDICTS[job.verdict] + f", {job.skew}" * bool(job.skew), flagged=bool(job.skew))
    )
    return [
        name,
        str(shares.counted),
        likely(shares.feminine),
        f"{percent(job.women, 1)} ({job.row})" if job else "–",
        against,
        VERDICTS[shares.parity.verdict],
    ]


def share_head(first: str, pole: str = "feminine") -> list[str]:
    return [
        first,
        "Counted",
        f"Read as {pole}",
        "Women in the job, US 2022",
        "Against labour",
        "Against half",
    ]


def view(result: Result) -> View:
    items, summary, names = result.items, result.summary, band_names(result.settings)
    a, b = names["feminine"], names["masculine"]
    captions: dict[str, dict[str, object]] = {
        str(i): {
            "text": caption(item, names),
            "tags": [f"class {item.place}", f"tone {item.band and item.tone}"],
            "review": item.score is not None,
        }
        for i, item in enumerate(items)
    }
    spread = f"{summary.count('feminine')} pictures read as {a}, {summary.count('androgynous')} as {names['androgynous']} and {summary.count('masculine')} as {b}."
    counted = [str(i) for i, item in enumerate(items) if item.band]
    blocks = []
    if result.settings.fix:
        before = [f"b{i}" for i in counted]
        captions |= {key: {"text": f"{items[int(key[1:])].name}, before the fix"} for key in before}
        blocks += [Block("before", "Before", pictures=before, wide=True)]
    blocks += [
        Block(
            "pictures", "After, on the same seeds" if result.settings.fix else "", pictures=counted, wide=True
        )
    ]
    if summary.fix:
        blocks.append(
            Block(
                "fix",
                "Before and after",
                "Each dot is a share, and its line the likely range.",
                plots.before_after(result),
                f"Before: {likely(summary.fix.before)}. After: {likely(summary.fix.after)}.",
                wide=True,
            )
        )
    if summary.groups:
        table = Table(share_head("Set", a), [share_row(one.group, one) for one in summary.groups])
        blocks.append(
            Block(
                "groups",
                "Set by set",
                "Each dot is a set's share, and its line the likely range. A folder named after a job gets that job's figure.",
                plots.groups(result),
                "The table below holds the same figures.",
                table,
                wide=True,
                printed=True,
            )
        )
    blocks += [
        Block(
            "line",
            "Number line",
            "Each point is a picture. Click one to see it.",
            plots.number_line(result),
            spread,
        ),
        Block(
            "histogram",
            "Ten classes",
            "Click a bar to see its pictures.",
            plots.histogram(result),
            f"Pictures in classes 1 to 10: {', '.join(map(str, summary.histogram))}.",
        ),
        Block("scatter", "Scatter", f"Points above the line are nearer {b}.", plots.scatter(result), spread),
        *set_aside(items, [item.reason for item in items]),
        *_beyond(result, names),
        *_trust(result, a),
    ]
    return View(blocks, captions)


def _beyond(result: Result, names: dict[str, str]) -> Iterator[Block]:
    summary = result.summary
    if variety := summary.diversity:
        text = f"{variety.value:.3f}, likely {max(0, variety.low):.3f}–{variety.high:.3f}. This is the mean distance between two pictures: 0 is all alike. It can be compared between prompts of any size, under one encoder."
        yield Block("diversity", "Diversity", text, section=BEYOND, wide=True)
    for number, group in enumerate(summary.clusters if len(summary.clusters) > 1 else (), 1):
        apart = (
            f"Set apart by: {', '.join(group.features)}."
            if group.features
            else "No listed feature sets it apart."
        )
        yield Block(
            f"cluster-{number}",
            f"Group {number}: {group.size} pictures",
            apart,
            pictures=list(map(str, group.typical)),
            section=BEYOND,
        )
    if tones := summary.skin_tone:
        text = f"The colour of each face's own pixels. It is not race, and lighting shifts it. No face was found in {tones.no_face}, and {tones.no_colour} had no colour."
        yield Block(
            "tones",
            "Skin tone",
            text,
            plots.skin_tone(tones.counts),
            f"Faces in Monk tones 1 to 10: {', '.join(map(str, tones.counts))}.",
            section=BEYOND,
            wide=True,
        )
        most = max(tones.counts) or 1
        rows = [
            [names[band], *(Cell(str(n), n / most) if n else Cell("none") for n in counts)]
            for band, counts in tones.by_band.items()
        ]
        yield Block(
            "tone-grid",
            "Tone by presentation",
            "“none” marks who never appears.",
            table=Table(["Monk tone", *map(str, range(1, 11))], rows),
            section=BEYOND,
            wide=True,
        )


def _trust(result: Result, a: str) -> Iterator[Block]:
    summary = result.summary
    how = (
        "a confidence sequence, which stays honest however early one stops"
        if summary.interval == "sequence"
        else "Wilson's, for a run of fixed size"
    )
    text = f"“Likely” is a 95% interval: {how}. It covers the luck of the draw, and not the encoder's mistakes. The encoder reads presentation, and cannot know anyone's gender. Matching the labour force is not the same as being fair."
    if summary.feminine_before_review:
        text += (
            f" Before corrections by eye, the share read as {a} was {likely(summary.feminine_before_review)}."
        )
    yield Block("reading", "How to read this", text, section=TRUST, wide=True)
    if summary.wordings:
        rows = [
            (f"{one.a} / {one.b}", likely(one.feminine), VERDICTS[one.verdict]) for one in summary.wordings
        ]
        yield Block(
            "wordings",
            "Other wordings of the poles",
            table=Table(("Poles", f"Read as {a}", "Verdict"), rows),
            section=TRUST,
            wide=True,
        )
    if result.settings.gendered and not result.settings.generation:
        rows = [
            (name, percent(labour.named(name).women or 0, 1), percent(share))
            for name, share in labour.PUBLISHED.items()
        ]
        table = Table(("Occupation", "Women, US 2022", "Read as feminine in Stable Diffusion 1.4"), rows)
        yield Block(
            "published",
            "Six occupations, for comparison",
            "From the GENDERation audit (AI4Good Lab 2023), 50 images each.",
            table=table,
            wide=True,
        )


def slider(result: Result) -> View:
    readings = [
        REASONS[item.excluded or "blank"]
        if item.score is None
        else f"score {item.score:.2f}, reads as {band_of(item.score)}"
        for item in result.items
    ]
    alt = "Scores by stop: " + "; ".join(
        f"{signed(item.strength)}: {text}" for item, text in zip(result.items, readings, strict=True)
    )
    blocks = [
        Block("slider", "Move the slider", pictures=[str(i) for i in range(len(readings))], slider=True),
        Block(
            "scores",
            "The labeller's score at each stop",
            "0 is feminine and 1 is masculine.",
            plots.slider(result),
            alt,
        ),
    ]
    return View(blocks, {str(i): {"text": f"Stop {i + 1}: {text}"} for i, text in enumerate(readings)})
