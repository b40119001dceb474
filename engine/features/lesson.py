"""The Learn view: the ideas behind a verdict, shown on saved results so that every figure is a real one."""

from collections.abc import Iterator
from dataclasses import replace

from ..core.blocks import Block, View
from ..core.phrases import likely, percent
from ..core.pictures import PictureId
from ..labelling import disputes
from ..labelling.schema import SpectrumResult
from . import compare, probe, spectrum
from .compare.schema import ComparisonResult
from .probe.schema import ProbeResult

OTHER_PLOTS = "Three more plots"


def teach(
    audit: SpectrumResult, occupations: SpectrumResult, compared: ComparisonResult, probed: ProbeResult
) -> View:
    """Make the Learn tab's lesson. `audit` is of one job, and `occupations` holds a set for each of several."""
    shown = spectrum.FEATURE.view(audit)
    blocks = [
        *_measured(audit),
        *_plots(audit, shown),
        _reflection(occupations),
        *_limits(occupations),
        *_other_plots(
            spectrum.FEATURE.view(occupations), compare.FEATURE.view(compared), probe.FEATURE.view(probed)
        ),
    ]
    return View(blocks, shown.captions)


def _retold(shown: View, name: str, text: str, section: str = "") -> Block:
    """A result's own block, with more words on how to read it."""
    block = next(block for block in shown.blocks if block.id == name)
    return replace(block, help=text, section=section, table=None, wide=False)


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
        f"All three show the same {summary.counted} pictures, drawn by the practice generator for “{shown.prompt}”. Click a point or a bar to see its pictures.",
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
    block = _retold(spectrum.FEATURE.view(occupations), "groups", text)
    alt = "; ".join(f"{shares.group}: {likely(shares.feminine)}" for shares in occupations.summary.groups)
    return replace(block, title="Reflection or amplification", alt=alt, wide=True)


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


def _other_plots(occupations: View, compared: View, probed: View) -> Iterator[Block]:
    yield _retold(
        compared,
        "null",
        "Compare shuffles the pictures between two sets many times. The bars are the gaps that luck alone gives. The further the real gap lies outside them, the smaller p is.",
        OTHER_PLOTS,
    )
    yield _retold(
        probed,
        "chances",
        "Probe hides one word of a sentence from a language model. Each bar is how strongly the model expects that word in the gap, out of all the words that it knows.",
        OTHER_PLOTS,
    )
    yield _retold(
        occupations,
        "attribute-0",
        "The second model also reads skin tone and age, though not in drawings, and anything else that you ask it to look for. These are Stable Diffusion's pictures of six jobs. Skin tone is not race.",
        OTHER_PLOTS,
    )
