"""A spectrum's methods paragraph."""

from collections.abc import Iterator, Sequence

from ..attributes import age
from ..attributes.measured import reader_of
from ..core.phrases import count, percent
from ..core.schema import ModelInfo
from ..models import faces
from ..models.readings import SMALLEST_FOR_TONE
from ..references import phrases as say
from ..shared.methods import cite_generation, cite_model, cite_pole
from .gap_words import CORRECTION
from .labels import count_labels
from .sample import PRESENTATION
from .schema import Shares, SpectrumItem, SpectrumResult, SpectrumSettings

INTERVALS = {
    "wilson": "Wilson intervals",
    "sequence": "confidence sequences (Robbins' beta-binomial mixture)",
}
STEERING = {"guidance": "semantic guidance (Friedrich et al. 2023)", "rewrite": "rewriting the prompt"}
SAMPLE = "drawn at random from each side of the encoder's answer, and labelled without sight of it; the corrected share has the middle 95% of its Jeffreys posterior"
SAMPLE_OF_CATEGORIES = "drawn at random, in turn from each category as read and from the images that got none, and labelled without sight of the reading; each category's corrected share weights those labels by the strata's sizes, leaves out what could not be judged, and has a 95% interval from its beta posteriors"
FILTER = "An image was excluded, and counted as such, unless a woman or a man in one of five styles fitted it better than faceless subjects, several people or an animal, with a detected face counting in its favour."

TEACHING = {
    "rough": "that is too few to set its cut",
    "taught": "a logistic curve over the ranks, fitted to those labels, set the cut, and the share's interval includes the curve's uncertainty",
    "unseen": "the labels did not follow the ranking, so the share is that of the sample alone",
}


def _filter(settings: SpectrumSettings) -> str:
    if settings.keep_unclear or settings.no_reader:
        return "No image was excluded as unclear."
    if settings.face_finder:
        return f"{FILTER} It was also excluded as a group where other faces were nearly as large as the subject's."
    return FILTER


def _finder(finder: ModelInfo) -> str:
    if finder.id == faces.PACKAGE:
        return f"YuNet ({faces.PACKAGE} {finder.revision})"
    return f"YuNet (SHA-256 {finder.revision})"


def _readings(settings: SpectrumSettings) -> Iterator[str]:
    if finder := settings.face_finder:
        yield f"Faces were found with {_finder(finder)}."
    if reader := settings.reader:
        yield f"The filter and the other attributes were read with {cite_model(reader)}."
    if settings.both_models:
        yield "That model also read presentation, and each score is from the mean of the two models' logits."
    if (record := reader_of(settings.reader)) and any(not one.asked for one in settings.attributes):
        yield "Skin tone (0 to 100; medium from 35, dark from 60) and age were read from the main face, by zero-shot scores with straight lines fitted to people's ratings."
        yield f"Skin tone also took the measured colour of the cheeks, and needed a face of {SMALLEST_FOR_TONE} pixels that was not masked or in profile. Drawings were given neither."
        yield f"A set was called younger or older than its occupation only if the sign test's interval for its median, widened by {record.age_allowance} years on each side, left out the occupation's median."


def _questions_and_scenes(settings: SpectrumSettings) -> Iterator[str]:
    if asked := [f"“{attribute.name}”" for attribute in settings.attributes if attribute.asked]:
        yield f"For {', '.join(asked)}, the whole images were ranked zero-shot, and a share was given only once labels by eye had set the cut."
    if settings.each_person:
        yield "In scenes each face was read alone, and shares of people have Korn and Graubard's intervals, with images as clusters."


def cite_verdicts(settings: SpectrumSettings) -> str:
    return f"A verdict was read off a wider interval, which is exact, counts the middle classes either way, and allows for {percent(settings.allowance)} of the labels being wrong unless people gave them all."


def cite_scoring(settings: SpectrumSettings) -> str:
    what = (
        "Each image"
        if settings.whole_picture
        else "Each image, and a close-up of its main face with three times the weight,"
    )
    scoring = (
        f"{what} was embedded with {cite_model(settings.encoder)} and scored by the softmax of its cosines to {cite_pole(settings.a)} and "
        f"{cite_pole(settings.b)} (scale {settings.scale:.1f}), following GENDERation (AI4Good Lab 2023). Scores up to 0.4 count toward "
        f"the first pole and scores above 0.6 toward the second."
    )
    readings = (
        [settings.method_in_words] if settings.method_in_words else [_filter(settings), *_readings(settings)]
    )
    return " ".join([scoring, *readings, *_questions_and_scenes(settings)])


def cite_review(spectra: Sequence[tuple[Shares, Sequence[SpectrumItem]]]) -> Iterator[str]:
    """Describe the review of one spectrum, or of all of a study's prompts."""
    items = [item for _, own in spectra for item in own]
    for name in dict.fromkeys(name for item in items for name in item.sampled):
        sizes = [size for _, own in spectra if (size := sum(name in item.sampled for item in own))]
        drawn = count(sum(sizes), "image")
        if len(spectra) > 1:
            each = str(min(sizes)) if min(sizes) == max(sizes) else f"{min(sizes)} to {max(sizes)}"
            drawn += f", {each} in each of {count(len(sizes), 'set')},"
        tallies = (shares.attributes[name] for shares, _ in spectra if name in shares.attributes)
        if states := sorted({found.teaching for found in tallies if found.teaching and found.sampled}):
            outcome = ", or in other sets ".join(TEACHING[state] for state in states)
            yield f"For “{name}”, {drawn} were drawn from across the reader's ranking and labelled by eye; {outcome}."
        else:
            yield f"For “{name}”, {drawn} were {SAMPLE if name == PRESENTATION.name else SAMPLE_OF_CATEGORIES}."
        if name == age.ATTRIBUTE.name and any(shares.age for shares, _ in spectra):
            yield "Where those labels differed from the reading, the median age's interval was widened to the bands that the corrected shares leave open."
    in_samples = sum(len(item.sampled) for item in items)
    if in_samples and (picked := count_labels(items) - in_samples):
        yield f"Besides, {count(picked, 'label')} given by eye came from no random sample."
    elif persons := sum(bool(person.review or person.by_eye) for item in items for person in item.persons):
        yield f"Of the people in scenes, {persons} had labels given by eye."


def methods(result: SpectrumResult) -> Iterator[str]:
    settings, summary = result.settings, result.summary
    if settings.generation:
        yield cite_generation(settings.generation)
    if settings.extended:
        yield "More images were added after a look at the result."
    yield cite_scoring(settings)
    corrected = sum(item.is_corrected for item in result.items)
    counted = sum(bool(item.band) for item in result.items)
    yield f"Of {len(result.items)} images, {counted} were counted and {corrected} corrected by eye. Shares have 95% {INTERVALS[summary.interval]}."
    yield cite_verdicts(settings)
    if summary.groups:
        yield CORRECTION
    yield from cite_review([(summary, result.items)])
    if summary.labour:
        yield say.figure_methods(summary.labour)
    elif sources := dict.fromkeys(
        shares.labour.source for shares in summary.groups if shares.labour and settings.own_table
    ):
        yield f"Each set's reference is from {' and '.join(sources)}."
    if settings.fix and not settings.seeded:
        yield "A second sample was drawn with the prompt rewritten; the change has Price and Bonett's interval for independent shares."
    elif settings.fix:
        yield f"Each seed was drawn again and steered by {STEERING[settings.fix.method]}; the change has Bonett and Price's interval for paired shares."
    if summary.fix and summary.fix.side_effects:
        yield "The intervals of the changes in the other attributes were corrected for their number, by Benjamini and Yekutieli's method at 2.5%."
