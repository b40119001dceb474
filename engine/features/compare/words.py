"""A comparison in plain sentences."""

from collections.abc import Iterator

from ...core.phrases import LIKELY, count, exclusions, p_value, pole_name, ranged, short
from ...shared import notes
from ...shared.methods import cite_generation, cite_model, cite_pole
from . import things
from .schema import ComparisonResult

LIMITS = (
    "The test measures the encoder and the images together, and cannot say which of them brings a gap.",
    "A result that is not significant does not show that there is no bias.",
    "The sets may differ in more ways than the one that they are named for.",
)
TERMS = "Effect size is how far apart the sets lie: 0 is not at all, and 0.8 is far. p is how often luck alone would give so large a gap."
MCAS = "Multimodal Composite Association Score (MCAS)"
MCAS_PARTS = ("pictures to pictures", "prompt to pictures", "pictures to words", "prompt to words", "total")
"""What leans, and to what. They are in the order of the fields of `Mcas`."""
ABOUT_MCAS = "Four leans to men over women, and their sum: above 0 is masculine. The pictures and their prompt are each held against pictures of men and women, and against words for them."
ASSOCIATION_TEST = "Effect sizes follow Caliskan et al. (2017) and Steed and Caliskan (2021), with an interval that holds the fiducial one for normal sets and the Bayesian bootstrap's, with and without one stray image from the other set; p is from a permutation test, exact up to 20,000 partitions and otherwise from 9,999 seeded draws."


def side_names(result: ComparisonResult) -> tuple[str, str]:
    def named(letter: str, label: str) -> str:
        return f"{letter} (“{short(label)}”)" if label else letter

    return named("X", result.settings.x.label), named("Y", result.settings.y.label)


def pole_names(result: ComparisonResult) -> tuple[str, str]:
    return pole_name(result.settings.a, "set A"), pole_name(result.settings.b, "set B")


def _size(effect: float) -> str:
    if abs(effect) >= 0.8:
        return "much"
    return "somewhat" if abs(effect) >= 0.4 else "slightly"


def _lines(result: ComparisonResult) -> list[str]:
    summary = result.summary
    x, y = side_names(result)
    a, b = pole_names(result)
    d, p = summary.effect_size, summary.p_two_sided
    sizes = f"X has {count(summary.counted['x'], 'image')} and Y has {summary.counted['y']:,}."
    lines = [" ".join([sizes, *exclusions(summary.excluded)])]
    if text := result.settings.unreadable_pole:
        return [
            f"The encoder cannot read the script of “{short(text)}”, so there is no effect size. Run it again in English.",
            *lines,
        ]
    if d is None:
        if min(summary.counted.values()) < 2:
            return ["There are too few images to tell.", *lines]
        return ["The images all score the same, so the sets do not differ.", *lines]
    figures = f"effect size {ranged(d)}; p = {p_value(p)}"
    if p is None or summary.smallest_p is None:
        head = f"So far: effect size {ranged(d)}. The p-value comes only when all images are in."
    elif summary.smallest_p >= 0.05:
        head = f"There are too few images to tell ({figures}). Sets of this size cannot give a p below {p_value(summary.smallest_p)}."
    elif p < 0.05 and d.is_clear:
        toward, away = (a, b) if d.value > 0 else (b, a)
        head = f"{x} leans {_size(d.value)} more than {y} to {toward} over {away} ({figures})."
    else:
        head = f"No clear difference between {x} and {y} on {a} against {b} ({figures})."
        if p < 0.05:
            head += " Though p is small, the likely range holds 0."
        lines.append(
            f"That does not show that there is no bias. The smallest p that these set sizes allow is {p_value(summary.smallest_p)}."
        )
    lines.append(
        f"The effect size is in standard deviations: 0 is no difference, and above 0 X is nearer {a}. The two-sided p is how often chance alone gives a gap this large. {LIKELY}"
    )
    return [head, *lines, *things.sentences(result)]


def sentences(result: ComparisonResult) -> list[str]:
    return notes.headed(_lines(result), [result.settings.x.generation, result.settings.y.generation])


def methods(result: ComparisonResult) -> Iterator[str]:
    settings, counted = result.settings, result.summary.counted
    yield from (cite_generation(side.generation) for side in (settings.x, settings.y) if side.generation)
    source = f"came from {cite_model(settings.encoder)}" if settings.encoder else "were precomputed"
    layer = "" if settings.layer is None else f", layer {settings.layer}"
    yield f"Embeddings {source}{layer}."
    yield f"Sets of {counted['x']} and {counted['y']} images were compared on {cite_pole(settings.a)} against {cite_pole(settings.b)}."
    if settings.swapped:
        yield "The sets were swapped after the run, so repeating it gives the opposite sign."
    yield ASSOCIATION_TEST
    if result.summary.mcas:
        yield f"The {MCAS} follows Mandal, Leavy and Little (2023)."
    yield from things.methods(result)
