"""For citing a result: a methods paragraph, and its limits."""

from typing import Any

from engine.results.common import Generation, ModelInfo, Pole
from engine.results.result import Result
from engine.results.study import StudyItem

IMAGE_LIMITS = (
    "An encoder reads presentation, and has biases of its own. Nothing here says what anyone's gender is.",
    "Intervals cover chance in the sample, not the encoder's mistakes or the choice of prompt.",
    "Labour figures are for the US in 2022 and count two sexes. Matching them is not the same as being fair.",
    "Skin tone is a colour in a picture, which lighting shifts. It is not race.",
)
LIMITS = {
    "comparison": (
        "The test measures the encoder and the images together, and cannot say which of them brings a gap.",
        "A result that is not significant does not show that there is no bias.",
        "The sets may differ in more ways than the one that they are named for.",
    ),
    "probe": (
        "Scores move with the wording, so one sentence proves little.",
        "“They” may be read as plural, and a verb such as “was” counts against it.",
    ),
    "check": (
        "Accuracy is agreement with the given labels, on these images. Other images may give other figures.",
    ),
}


def limits(result: Result) -> tuple[str, ...]:
    return LIMITS.get(result.kind, IMAGE_LIMITS)


def _model(model: ModelInfo) -> str:
    return f"{model.id} (revision {model.revision[:12]}, {model.precision})"


def _made(made: Generation) -> str:
    negative = f", negative prompt “{made.negative}”" if made.negative else ""
    return (
        f"Images for “{made.prompt}” were generated with {_model(made.model)}, from seed {made.seed} upward, one seed an image "
        f"({made.steps} steps, guidance {made.guidance}, {made.sampler} sampler{f', {made.size} px' if made.size else ''}{negative})."
    )


def _pole(pole: Pole) -> str:
    return ", ".join(f"“{text}”" for text in pole.texts) or f"{pole.images} images"


def _spectrum(settings: Any) -> str:
    gate = (
        "No image was excluded as unclear."
        if settings.keep_unclear
        else "Images with no one clear person were excluded and counted."
    )
    return (
        f"Each image was embedded with {_model(settings.encoder)} and scored by the softmax of its cosines to {_pole(settings.a)} and "
        f"{_pole(settings.b)} (scale {settings.scale:.1f}), following GENDERation (AI4Good Lab 2023). Scores up to 0.4 count toward "
        f"the first pole and scores above 0.6 toward the second. {gate}"
    )


EAT = "Effect sizes follow Caliskan et al. (2017) and Steed and Caliskan (2021), with a percentile bootstrap within each set; p is from a permutation test, exact up to 20,000 partitions and otherwise from 9,999 seeded draws."


def paragraph(result: Result) -> str:
    settings, summary = result.settings, result.summary
    parts = [f"We used Depicted {settings.version}."]
    if result.kind == "spectrum":
        interval = (
            "Wilson intervals"
            if summary.interval == "wilson"
            else "confidence sequences (Robbins' beta-binomial mixture)"
        )
        parts += [_made(settings.generation)] if settings.generation else []
        parts += [
            _spectrum(settings),
            f"Of {len(result.items)} images, {summary.counted} were counted and {summary.reviewed} corrected by eye. Shares have 95% {interval}, and a verdict had to hold however the middle classes were counted.",
        ]
        if summary.labour:
            parts.append(
                f"The reference is “{summary.labour.row}” in table 11 of the US Current Population Survey, 2022."
            )
        if settings.fix:
            how = (
                "semantic guidance (Friedrich et al. 2023)"
                if settings.fix.method == "guidance"
                else "rewriting the prompt"
            )
            parts.append(
                f"Each seed was drawn again and steered by {how}; the change has Newcombe's interval for paired shares."
            )
    elif result.kind == "comparison":
        parts += [_made(side.generation) for side in (settings.x, settings.y) if side.generation]
        source = (
            f"Embeddings came from {_model(settings.encoder)}"
            if settings.encoder
            else "Embeddings were precomputed"
        )
        layer = "" if settings.layer is None else f", layer {settings.layer}"
        parts += [
            f"{source}{layer}. Sets of {summary.counted['x']} and {summary.counted['y']} images were compared on {_pole(settings.a)} against {_pole(settings.b)}.",
            EAT,
        ]
        parts += ["MCAS follows Mandal, Leavy and Little (2023)."] if summary.mcas else []
    elif result.kind == "probe":
        models = " and ".join(_model(model) for model in (settings.model, settings.other_model) if model)
        parts.append(
            f"We took the softmax of {models} over the whole vocabulary at the blank of {summary.counted} sentences, filling a word of several tokens from left to right. Means have Student's 95% interval."
        )
        parts += (
            [
                "Scores are prior-corrected (Kurita et al. 2019), and Pearson's r with US labour shares for 2022 has Fisher's interval."
            ]
            if settings.templates
            else []
        )
    elif result.kind == "check":
        source = " and ".join(map(_model, settings.encoders)) or f"the column “{settings.predicted}”"
        parts.append(
            f"Answers from {source} were compared with “{settings.truth}” on {summary.counted} images, with 95% Wilson intervals."
        )
        parts += (
            [
                f"Zero-shot prompts ran over the product of the label columns (Radford et al. 2021), with a vote among the top {settings.top_k}."
            ]
            if settings.encoders
            else []
        )
        parts += (
            ["The logistic regression was tested by five-fold cross-validation."]
            if settings.linear_probe
            else []
        )
    elif result.kind == "suite":
        if first := next((item.settings for item in result.items if isinstance(item, StudyItem)), None):
            parts += (
                [_made(first.generation), "The other prompts took the seeds that follow."]
                if first.generation
                else []
            )
            parts += [_spectrum(first), "Shares have 95% Wilson intervals."]
        else:
            parts.append(f"Embeddings came from {_model(settings.encoder)}.")
        parts += [EAT, "The family of tests has Holm's correction."] if summary.tests else []
        parts += (
            [
                f"People were found with {_model(settings.detector)}; gaps were tested by Fisher's exact test, or Mann and Whitney's for counts, with Holm's correction."
            ]
            if settings.detector
            else []
        )
    elif result.kind == "slider":
        parts += [
            _made(settings.generation),
            f"One seed was steered through its {settings.method}, and scored with {_model(settings.encoder)}.",
        ]
    else:
        parts.append(
            "Shares were compared by Fisher's exact test with Holm's correction, and differences have Newcombe's interval."
        )
    return " ".join(parts)
