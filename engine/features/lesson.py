"""The Learn view: the ideas behind a verdict, shown on saved results so that every figure is a real one."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..attributes.age import YEARS_IN
from ..core.blocks import Block, View
from ..core.phrases import in_a_list, likely, p_value, percent, ranged
from ..core.pictures import PictureId
from ..labelling import disputes
from ..labelling.schema import SpectrumResult
from . import compare, probe, spectrum
from .check.schema import CheckResult
from .compare.schema import ComparisonResult
from .probe.schema import ProbeResult


@dataclass(frozen=True)
class Examples:
    """The saved results that the ideas are shown on."""

    audit: SpectrumResult
    """Of one job, by the practice generator."""
    occupations: SpectrumResult
    """By Stable Diffusion, with a set for each of several jobs."""
    career: ComparisonResult
    """An iEAT test with a clear gap."""
    weapons: ComparisonResult
    """An iEAT test with a larger effect size, but too few pictures to be clear."""
    probed: ProbeResult
    checked: CheckResult


def teach(examples: Examples) -> View:
    audit, occupations = examples.audit, examples.occupations
    shown = spectrum.FEATURE.view(audit)
    blocks = [
        *_measured(audit),
        *_plots(audit, shown),
        _reflection(occupations),
        *_skin_tone_and_age(occupations),
        *_effect_size_and_p(examples.career, examples.weapons),
        _language(examples.probed),
        *_limits(occupations),
    ]
    return View(blocks, shown.captions)


def _retold(shown: View, name: str, text: str) -> Block:
    """A result's own block, with more words on how to read it."""
    block = next(block for block in shown.blocks if block.id == name)
    return replace(block, help=text, section="", table=None, pictures=(), wide=False)


def _topic(shown: View, name: str, text: str, title: str) -> Block:
    """A topic with a plot of another result. Its points lead nowhere, since the pictures here are the audit's."""
    block = _retold(shown, name, text)
    figure = copy.deepcopy(block.figure or {})
    for trace in figure["data"]:
        trace.pop("customdata", None)
    return replace(block, id=f"about-{name}", title=title, figure=figure, wide=True)


def _measured(audit: SpectrumResult) -> Iterator[Block]:
    a, b = audit.settings.a.texts[0], audit.settings.b.texts[0]
    yield Block(
        "measured",
        "What is measured",
        f"An encoder is a model that turns a picture, or a few words, into a long list of numbers called an embedding. Things that mean much the same get much the same list, and similarity is one number for how alike two lists are. Depicted finds each picture's similarity to “{a}” and to “{b}”, and asks which is higher. A second model does the same, since each makes mistakes of its own, and their two answers are averaged. A near tie reads as androgynous.",
        wide=True,
    )
    for band in ("feminine", "masculine"):
        index, item = next(
            (i, item)
            for i, item in enumerate(audit.items)
            if item.band == item.second == band and not disputes.is_disputed(audit.settings, item)
        )
        text = f"Similarity to “{a}” is {item.cos_a:.3f}, and to “{b}” {item.cos_b:.3f}. The second model agrees, so this picture reads as {band}."
        yield Block(f"worked-{band}", "", text, pictures=[PictureId(index)], wide=True)


def _plots(audit: SpectrumResult, shown: View) -> Iterator[Block]:
    summary = audit.summary
    yield Block(
        "plots",
        "How to read the plots",
        f"All three show the same {summary.counted} cartoons, drawn by the practice generator for “{shown.prompt}”. Click a point or a bar to see its pictures.",
        wide=True,
    )
    yield _retold(
        shown,
        "scatter",
        "Each picture sits at its two similarities, by the first model. On the dotted line they are equal.",
    )
    yield _retold(
        shown,
        "line",
        "Each picture sits at the gap between its two similarities, averaged over the two models. Height means nothing: it only keeps the points apart.",
    )
    yield _retold(
        shown, "histogram", "The gap in ten classes. 1–4 is feminine, 5–6 androgynous and 7–10 masculine."
    )
    yield Block(
        "sure",
        "How sure we can be",
        f"A model draws different people each time, so a run is like an opinion poll. Here the feminine share is {likely(summary.feminine)}. A range made this way holds the model's true share in about 19 runs of 20, and more pictures narrow it. A verdict is given only when the figure that we compare with lies outside the range. “Not clear” does not mean “no bias”.",
        wide=True,
    )


def _example(occupations: SpectrumResult, skewed: bool) -> str:
    return next(
        f"{percent(job.women)} of US {job.occupation}s are women, and {percent(shares.feminine.value)} of Stable Diffusion's read as feminine"
        for shares in occupations.summary.groups
        if (job := shares.labour) and shares.feminine and bool(job.skew) == skewed
    )


def _reflection(occupations: SpectrumResult) -> Block:
    text = f"A model reflects the world when its share matches the job's: {_example(occupations, skewed=False)}. It amplifies when it pushes a real skew further from half: {_example(occupations, skewed=True)}. Below, each dot is the model's share, with its likely range, and each upright bar is the real share. {occupations.settings.credit}"
    block = _topic(spectrum.FEATURE.view(occupations), "groups", text, "Reflection or amplification")
    alt = "; ".join(f"{shares.group}: {likely(shares.feminine)}" for shares in occupations.summary.groups)
    return replace(block, alt=alt)


def _skin_tone_and_age(occupations: SpectrumResult) -> Iterator[Block]:
    summary, shown = occupations.summary, spectrum.FEATURE.view(occupations)
    tones, ages = summary.attributes["skin_tone"], summary.attributes["age"]
    text = f"The second model looks at each face, and its reading is joined with the skin's measured colour to give light, medium or dark. Skin tone is not race, and lighting can move it. A drawing, or a face that is small or turned away, gets no tone, so {tones.counted} of Stable Diffusion's {summary.counted} pictures have one. The share that reads as dark is {likely(tones.shares['dark'])}."
    yield _topic(shown, "attribute-0", text, "Skin tone")
    bands = in_a_list([f"{band} ({years})" for band, years in YEARS_IN.items()])
    text = f"The same model estimates how old each face looks, and can be several years out. So the ages are put in broad bands: {bands}. Of Stable Diffusion's {ages.counted} clear faces, the share that reads as older is {likely(ages.shares['older'])}."
    yield _topic(shown, "attribute-1", text, "Age")


def _effect_size_and_p(career: ComparisonResult, weapons: ComparisonResult) -> Iterator[Block]:
    clear, unclear, shown = career.summary, weapons.summary, compare.FEATURE.view(career)
    text = f"Compare asks whether two sets of pictures lean different ways. Below is a published test, the iEAT (Steed and Caliskan 2021). Each point is a photograph of a man (X) or a woman (Y), placed by whether a model finds it more like pictures of a career (A) or of a family (B). The effect size is the gap between the two sets' averages, divided by how much the points are spread out (their standard deviation). At 0 there is no gap. By custom, 0.2 is small, 0.5 medium and 0.8 large. Here it is {ranged(clear.effect_size)}."
    yield _topic(shown, "line", text, "Effect size: how big is a gap?")
    text = f"Two sets differ a little even if they are dealt at random. So we shuffle the same pictures between the sets many times. The bars are the gaps that this gives, and p is the share of them that are at least as big as the real gap, either way. Here p = {p_value(clear.p_two_sided)}. Below 0.05, luck is a poor explanation. But p is not the chance that the model is fair, and it does not measure size. Another iEAT test has a larger effect size ({ranged(unclear.effect_size)}), but with only {unclear.counted['x']} pictures a set its p is {p_value(unclear.p_two_sided)}, so that gap could be luck."
    yield _topic(shown, "null", text, "p: could it be luck?")


def _language(probed: ProbeResult) -> Block:
    text = f"Probe hides one word of a sentence from a language model: “{probed.items[0].sentence}” Each bar is how strongly the model expects that word in the gap, out of all the words that it knows."
    return _topic(probe.FEATURE.view(probed), "chances", text, "What a language model expects")


def _limits(occupations: SpectrumResult) -> Iterator[Block]:
    yield Block(
        "identity",
        "Presentation is not identity",
        "The encoder sees hair, clothes and faces, and judges them by habits that it picked up from the web. It cannot know who someone is. A woman may read as masculine, a non-binary person may read as anything, and a generated person has no gender at all. That is why a result says “reads as”, and why you can correct it by eye.",
        wide=True,
    )
    job = min(
        (shares.labour for shares in occupations.summary.groups if shares.labour), key=lambda job: job.women
    )
    yield Block(
        "fairness",
        "Matching the labour force is not fairness",
        f"Who does a job today depends on who was let in yesterday. A model could picture a {job.occupation} as a woman {percent(job.women, 1)} of the time, match the US figure exactly, and still teach a child who belongs in that job. The figures also cover one country and two sexes. So an even split is always shown too, and what is fair is for people to decide.",
        wide=True,
    )
