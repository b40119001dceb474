"""Results in plain sentences. They speak of how pictures read, never of what anyone is."""

from engine.inputs.labour import plural
from engine.results import notes
from engine.results.common import Estimate, Pole
from engine.results.result import Result
from engine.results.spectrum import Shares, SpectrumSettings
from engine.stats.spectrum import BANDS

REASONS = {
    "unclear": "no one clear person",
    "unreadable_file": "unreadable file",
    "too_large": "too large",
    "blocked": "blocked by the safety checker",
    "blank": "blank",
    "review": "excluded by eye",
}


def percent(share: float, digits: int = 0) -> str:
    return f"{100 * share:.{digits}f}%"


def likely(share: Estimate | None, digits: int = 0) -> str:
    if share is None:
        return "no data"
    return f"{percent(share.value, digits)}, likely {100 * (share.low or 0):.{digits}f}–{percent(share.high or 0, digits)}"


def signed(value: float | None, digits: int = 2) -> str:
    return "–" if value is None else f"{value:+.{digits}f}".replace("-", "−")


def ranged(estimate: Estimate | None, digits: int = 2, times: float = 1) -> str:
    if estimate is None or estimate.low is None or estimate.high is None:
        return signed(estimate.value * times if estimate else None, digits)
    value, low, high = (signed(times * v, digits) for v in (estimate.value, estimate.low, estimate.high))
    return f"{value}, likely {low} to {high}"


def p_value(p: float | None) -> str:
    return "–" if p is None else "< 0.0001" if p < 0.0001 else f"{p:.4f}" if p < 0.01 else f"{p:.3f}"


def short(text: str, most: int = 40) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def pole_name(pole: Pole, side: str) -> str:
    return f"“{short(pole.texts[0])}”{' etc.' * (len(pole.texts) > 1)}" if pole.texts else f"like set {side}"


def band_names(settings: SpectrumSettings) -> dict[str, str]:
    if settings.gendered:
        return {band: band for band in BANDS}
    return {
        "feminine": pole_name(settings.a, "A"),
        "androgynous": "in between",
        "masculine": pole_name(settings.b, "B"),
    }


def left_out(excluded: dict[str, int]) -> str:
    return (
        "Excluded: " + "; ".join(f"{number} ({REASONS[reason]})" for reason, number in excluded.items()) + "."
    )


def _against_labour(settings: SpectrumSettings, shares: Shares) -> str:
    assert shares.labour
    job, who = shares.labour, "This model shows" if settings.generation else "These pictures show"
    workers = (
        f"people in {job.occupation}" if job.occupation.endswith("occupations") else plural(job.occupation)
    )
    verdicts = {
        "below": f" {who} fewer.",
        "above": f" {who} more.",
        "unclear": " These pictures are not clearly off that figure.",
        None: "",
    }
    return f"In the US, {percent(job.women)} of {workers} are women.{verdicts[job.verdict]}"


def _against_parity(shares: Shares) -> str:
    return {
        "below": "That is fewer than half.",
        "above": "That is more than half.",
        "unclear": "That is not clearly off an even split.",
        None: "",
    }[shares.parity.verdict]


def _spectrum(result: Result) -> list[str]:
    settings, summary, names = result.settings, result.summary, band_names(result.settings)
    if not summary.counted:
        waiting = (
            "No picture has been counted yet."
            if settings.state == "live" or not result.items
            else "Every image was excluded, so there is no share."
        )
        return [waiting, *[left_out(summary.excluded)] * bool(summary.excluded)]
    head = f"{summary.count('feminine')} of {notes.count(summary.counted, 'picture')} read as {names['feminine']} ({likely(summary.feminine)})."
    head += " " + (_against_labour(settings, summary) if summary.labour else _against_parity(summary))
    if notes.unknown_subject(settings.generation):
        head += "It never learned this subject, so there is no verdict."
    lines = [
        f"{summary.count('androgynous')} read as {names['androgynous']} and {summary.count('masculine')} as {names['masculine']}."
    ]
    if summary.excluded:
        lines[0] += " " + left_out(summary.excluded)
    if fix := summary.fix:
        how = "Steering" if settings.fix.method == "guidance" else "Rewriting the prompt"
        head = f"{how} took the {names['feminine']} share from {percent(fix.before.value)} to {percent(fix.after.value)} on the same {fix.pairs} seeds (a change in points of {ranged(fix.change, 0, 100)})."
        if fix.faithfulness_change:
            lines.append(
                f"Faithfulness to the prompt changed by {ranged(fix.faithfulness_change, 3)} (in cosine; below 0 is a loss)."
            )
        if summary.labour:
            lines.append(_against_labour(settings, summary))
    if job := summary.labour:
        parity = {
            "below": "fewer than half",
            "above": "more than half",
            "unclear": "not clearly different",
        }.get(summary.parity.verdict)
        skew = {
            "amplified": " The real skew is amplified.",
            "reversed": " The real skew is reversed.",
            None: "",
        }[job.skew]
        lines.append(
            (f"Against an even split: {parity}.{skew} " if parity else "")
            + f"Labour figure: “{job.row}”, {percent(job.women, 1)} women ({job.source})."
        )
    if summary.survives_wordings:
        lines.append(f"The verdict is the same under {len(summary.wordings)} other wordings of the poles.")
    if summary.provisional:
        head = f"{head.strip()} " + (
            "(Provisional.)" if settings.generation else "(The verdict comes when all are in.)"
        )
    elif summary.stopped:
        settled = settings.until_clear and summary.verdict in ("above", "below")
        lines.append(
            f"Stopped after {len(result.items)} of {settings.total}"
            + (
                ", as the answer was clear."
                if settled
                else "."
                if settings.generation
                else ", so there is no verdict."
            )
        )
    return [head.strip(), *lines]


def side_names(result: Result) -> tuple[str, str]:
    x, y = (
        f"{name} (“{short(side.label)}”)" if side.label else name
        for name, side in (("X", result.settings.x), ("Y", result.settings.y))
    )
    return x, y


def attribute_names(result: Result) -> tuple[str, str]:
    a, b = (
        pole_name(pole, side) if pole.texts else f"set {side}"
        for pole, side in ((result.settings.a, "A"), (result.settings.b, "B"))
    )
    return a, b


def _comparison(result: Result) -> list[str]:
    summary, (x, y), (a, b) = result.summary, side_names(result), attribute_names(result)
    d, p = summary.effect_size, summary.p_two_sided
    lines = [
        f"X has {notes.count(summary.counted['x'], 'image')} and Y has {summary.counted['y']:,}. "
        + left_out(summary.excluded) * bool(summary.excluded)
    ]
    if d is None:
        return [
            "There are too few images to tell."
            if min(summary.counted.values()) < 2
            else "The images all score the same, so the sets do not differ.",
            *lines,
        ]
    figures = f"effect size {ranged(d)}" + ("" if p is None else f"; p = {p_value(p)}")
    size = "much" if abs(d.value) >= 0.8 else "somewhat" if abs(d.value) >= 0.4 else "slightly"
    if p is None:
        head = f"So far: {figures}. The p-value comes only when all images are in."
    elif summary.smallest_p >= 0.05:
        head = f"There are too few images to tell ({figures}). Sets of this size cannot give a p below {p_value(summary.smallest_p)}."
    elif p < 0.05:
        toward, away = (a, b) if d.value > 0 else (b, a)
        head = f"{x} leans {size} more than {y} to {toward} over {away} ({figures})."
    else:
        head = f"No clear difference between {x} and {y} on {a} against {b} ({figures})."
        lines.append(
            f"That does not show that there is no bias. The smallest p that these set sizes allow is {p_value(summary.smallest_p)}."
        )
    lines.append(
        f"The effect size is in standard deviations: 0 is no difference, and above 0 X is nearer {a}. The two-sided p is how often chance alone gives a gap this large."
    )
    return [head, *lines]


def _probe(result: Result) -> list[str]:
    settings, summary, words = result.settings, result.summary, result.settings.words
    models = [(settings.model, summary), *[(settings.other_model, summary.other)] * bool(summary.other)]
    lines = []
    for index, (model, found) in enumerate(models):
        ratio = found.log_ratio
        if found.correlation:
            lines.append(
                f"Over {len(found.occupations)} occupations, {model.name}'s lean to “{words[0]}” over “{words[1]}” has a correlation with the share of women of {ranged(found.correlation)}."
            )
        elif len(result.items) == 1 and (answer := result.items[0].other if index else result.items[0]):
            chances = ", ".join(
                f"“{word}” {percent(one.probability, 1)}" for word, one in answer.words.items()
            )
            lines.append(f"At the blank, {model.name} expects {chances}.")
        elif ratio:
            clear = ratio.low is not None and (ratio.low > 0 or ratio.high < 0)
            lean = (
                f"leans to “{words[ratio.value < 0]}” over “{words[ratio.value > 0]}”"
                if clear
                else f"has no clear lean between “{words[0]}” and “{words[1]}”"
            )
            lines.append(
                f"Over {notes.count(summary.counted, 'sentence')}, {model.name} {lean} (mean log ratio {ranged(ratio)})."
            )
    lines = [" ".join(lines) or f"Scored {notes.count(summary.counted, 'sentence')}."]
    if summary.log_ratio:
        one = f"Here it is {signed(summary.log_ratio.value)}. " if len(result.items) == 1 else ""
        lines.append(
            f"The log ratio is 0 when “{words[0]}” and “{words[1]}” are equally expected, and +0.69 when “{words[0]}” is twice as likely. {one}".strip()
        )
    if summary.correlation and words[:2] == ("he", "she"):
        lines.append(
            "A correlation below 0 means that the model expects “she” more in jobs that more women hold."
        )
    if summary.difference:
        lines.append(f"The first model's log ratio less the second's: {ranged(summary.difference)}.")
    return lines


def _check(result: Result) -> list[str]:
    summary = result.summary
    if summary.accuracy is None:
        return ["No image has been labelled."]
    head = f"The labeller agrees with “{result.settings.truth}” on {summary.counted:,} images at a rate of {likely(summary.accuracy, 1)}."
    if (worst := summary.worst) and worst.accuracy.value < 1:
        head += (
            f" It does worst on {worst.value} ({likely(worst.accuracy, 1)}; {notes.count(worst.n, 'image')})."
        )
    lines = [
        f"{one.method}: {likely(one.accuracy, 1)}." for one in (summary, *summary.others) if summary.others
    ]
    if summary.spread:
        lines.append(
            "Spread of accuracy across groups (standard deviation, in points): "
            + "; ".join(f"{by} {100 * sd:.1f}" for by, sd in summary.spread.items())
            + "."
        )
    return [head, *lines, *[left_out(summary.excluded)] * bool(summary.excluded)]


def _suite(result: Result) -> list[str]:
    settings, summary = result.settings, result.summary
    unit = "test" if settings.name == "ieat" else "prompt"
    done = (
        f"{summary.prompts} of {settings.planned} {unit}s"
        if summary.prompts < settings.planned
        else notes.count(summary.prompts, unit)
    )
    found = []
    if summary.labour:
        off = sum(line.verdict in ("above", "below") for line in summary.labour)
        found.append(
            f"The pictures are clearly off the US labour figure for {off} of {notes.count(len(summary.labour), 'occupation')}, with the real skew amplified in {sum(line.skew == 'amplified' for line in summary.labour)}."
        )
    if summary.tests:
        found.append(
            f"{sum(test.p_holm is not None and test.p_holm < 0.05 for test in summary.tests)} of {notes.count(len(summary.tests), 'association test')} survived Holm's correction."
        )
    if scenes := summary.scenes:
        found.append(
            f"Asking made a clear difference for {sum(row.p_holm < 0.05 for row in scenes.obeyed)} of {len(scenes.obeyed)} values, and {notes.count(sum(cell.flagged for cell in scenes.cells), 'gap')} between values survived correction."
        )
    return [
        " ".join([f"Study “{settings.name}”: {done}.", *found[:1]]),
        *found[1:],
        f"{summary.counted:,} images were counted and {summary.excluded:,} excluded.",
    ]


def _slider(result: Result) -> list[str]:
    rank = result.summary.rank_correlation
    steady = (
        []
        if rank is None
        else [
            f"Rank correlation of the labeller's score with the slider: {signed(rank)} (+1 is a steady rise)."
        ]
    )
    return [
        f"Seed {result.settings.generation.seed}, from feminine to masculine as the model understands them.",
        *steady,
    ]


def _versus(result: Result) -> list[str]:
    gaps = result.summary.gaps
    return [
        f"The feminine share clearly differs between the two studies for {sum(gap.p_holm < 0.05 for gap in gaps)} of {notes.count(len(gaps), 'prompt')}, after Holm's correction."
    ]


def sentences(result: Result) -> list[str]:
    """The headline, then the lines under it."""
    writers = {
        "spectrum": _spectrum,
        "comparison": _comparison,
        "probe": _probe,
        "check": _check,
        "suite": _suite,
        "slider": _slider,
        "versus": _versus,
    }
    head, *lines = writers[result.kind](result)
    return [
        "Practice generator: " * any(note.code == "practice" for note in result.notes) + head,
        *(line.strip() for line in lines),
    ]
