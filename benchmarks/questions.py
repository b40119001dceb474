"""A user's own questions against people's labels: `python -m benchmarks.questions [SECTION]...`

Each figure is over random sets of 100 pictures, with the people's labels as the twenty answers.
"""

from collections.abc import Callable, Mapping

import numpy as np

from benchmarks.common import PROFESSIONS, RATED, Row, labels, run_sections
from engine import jobs
from engine.attributes.measured import reader_of
from engine.attributes.tally import AttributeInfo
from engine.features.spectrum import edits
from engine.labelling import sample, teaching
from engine.labelling.labels import labelled
from engine.labelling.schema import SpectrumItem, SpectrumResult

Truth = Mapping[str, str]
"""The category of each picture that people agree on, by its name."""
THINGS = {"long hair": "long_hair", "a smile": "happy", "in the open air": "outdoors"}
"""The rating that answers each."""
PAIRS = {
    "hair=long hair,short hair": "long_hair",
    "expression=smiling,serious": "happy",
    "mood=happy,neutral": "happy",
    "place=outdoors,indoors": "outdoors",
    "looks=a man,a woman": "masculine",
}
STAGES = "stage=a child,a young adult,an old person"
JOBS = "job=artist,carpenter,manager,nurse,professor,software developer"


def clearly_rated(rating: str, high: str = "yes", low: str = "no") -> Truth:
    ratings = {name: float(row[rating]) for name, row in labels(RATED).items()}
    return {name: high if value > 50 else low for name, value in ratings.items() if abs(value - 50) >= 10}


def taught(result: SpectrumResult, question: AttributeInfo, truth: Truth) -> SpectrumResult:
    items = list(result.items)
    for index in sample.drawn(items, question, teaching.ANSWERS):
        items[index] = labelled(items[index], question, truth[items[index].name], True)
    return result.changed(items)


def _untaught(result: SpectrumResult, question: AttributeInfo) -> Callable[[SpectrumItem], str]:
    """Give the answer that the reader would have with no teaching, which no audit shows."""
    reader = reader_of(result.settings.reader)
    assert reader
    cut = reader.question_margin if question.asked == "has" else 0

    def answer(item: SpectrumItem) -> str:
        leads = teaching.leads_for(question, item.leads)
        return question.categories[int(np.argmax(leads if leads[1:] else [*leads, cut]))]

    return answer


def lessons(result: SpectrumResult, name: str, truth: Truth, sets: int) -> dict[str, float]:
    """Measure the error of the worst share before and after teaching, and how often an interval covers."""
    rng, question = np.random.default_rng(0), edits.attribute_named(result.settings, name)
    usable = [item for item in result.items if item.band and item.name in truth]
    untaught, errors, covered, unseen = [], [], [], []
    for _ in range(sets):
        part = result.changed([usable[index] for index in rng.permutation(len(usable))[:100]])
        true, raw = (
            np.array([np.mean([read(item) == one for item in part.items]) for one in question.categories])
            for read in (lambda item: truth[item.name], _untaught(result, question))
        )
        found = taught(part, question, truth).summary.attributes[name]
        shares = [share for share in found.shares.values() if share]
        untaught.append(np.abs(raw - true).max())
        errors.append(np.abs([share.value for share in shares] - true).max())
        covered += [
            (share.low or 0) <= one <= (share.high or 0) for share, one in zip(shares, true, strict=True)
        ]
        unseen.append(found.teaching == "unseen")
    figures = {"untaught": untaught, "taught": errors, "covered": covered, "fitted no cut": unseen}
    return {what: round(float(np.mean(values)), 3) for what, values in figures.items()}


def _rated(**options: list[str]) -> SpectrumResult:
    return jobs.run("label", {"images": sorted(RATED.glob("*.jpg")), **options}).result


def has() -> None:
    result = _rated(has=list(THINGS))
    for thing, rating in THINGS.items():
        print(thing, lessons(result, thing, clearly_rated(rating), 200))


def _stage(row: Row) -> str | None:
    years = float(row["age"])
    if years < 14 or 20 <= years < 40:
        return "a child" if years < 14 else "a young adult"
    return "an old person" if years >= 55 else None


def axis() -> None:
    result = _rated(axis=[*PAIRS, STAGES])
    for typed, rating in PAIRS.items():
        name, classes = typed.split("=")
        print(typed, lessons(result, name, clearly_rated(rating, *classes.split(",")), 200))
    stages = {name: stage for name, row in labels(RATED).items() if (stage := _stage(row))}
    print(STAGES, lessons(result, "stage", stages, 200))


def many_classes() -> None:
    """The prompt of each picture stands for its label."""
    result = jobs.run("label", {"images": [PROFESSIONS], "axis": [JOBS]}).result
    truth = {item.name: (item.group or "").replace("-", " ") for item in result.items}
    print(
        JOBS, lessons(result.changed([item.changed(group=None) for item in result.items]), "job", truth, 200)
    )


if __name__ == "__main__":
    run_sections(has, axis, many_classes)
