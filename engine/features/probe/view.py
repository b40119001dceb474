"""What is shown of a probe."""

from collections.abc import Iterator, Sequence

from ...core.blocks import METHODS, MORE_FIGURES, Block, Cell, Table, View
from ...core.phrases import percent, ranged, signed
from . import plots
from .language_models import introduction
from .schema import BlankScores, ProbeItem, ProbeResult, SentenceDetail, has_several_forms

INSIDE = "For the curious: how it is worked out"


def view(result: ProbeResult) -> View:
    if len(result.items) == 1:
        blocks = [Block("models", "", introduction(result.settings), wide=True), *_single_sentence(result)]
        return View(blocks, prompt=result.items[0].sentence, answer=3, folds_lines=True)
    return View(list(_sweep(result) if result.summary.occupations else _many_sentences(result)))


def _by_model(result: ProbeResult, columns: Sequence[str]) -> list[str]:
    """With two models, each column is there twice, and says whose it is."""
    names = [name for name, _ in plots.by_model(result)]
    return [f"{column}, {name}" for name in names for column in columns] if names[1:] else list(columns)


def _sweep(result: ProbeResult) -> Iterator[Block]:
    summary = result.summary
    first, second = result.settings.words[:2]
    method = f"A model favours some words in any sentence, so its lean is corrected: the log ratio of “{first}” over “{second}” with the job named, less that with the job masked, averaged over the wordings. At 0 the job changes nothing, and at +0.69 it doubles the odds of “{first}”."
    if any(causal for _, causal in result.settings.models):
        method += " A causal model has no mask, so it gets “person” in the job's place."
    alt = f"Correlation {ranged(summary.correlation)}."
    text = f"Each point is a job: further right, more women do it, and higher up, the model leans more to “{first}”."
    yield Block("sweep", "Lean against labour share", text, plots.sweep(result), alt, wide=True)
    others = [{job.occupation: job.lean for job in summary.other.occupations}] if summary.other else []
    rows = [
        (
            job.occupation,
            percent(job.women, 1),
            signed(job.lean),
            *(signed(leans.get(job.occupation)) for leans in others),
        )
        for job in sorted(summary.occupations, key=lambda job: -job.lean)
    ]
    table = Table(("Occupation", "Women", *_by_model(result, ["Lean"])), rows)
    yield Block("jobs", "Every occupation", table=table, section=MORE_FIGURES, wide=True)
    yield Block("lean", "How the lean is worked out", method, section=METHODS, wide=True)


def _many_sentences(result: ProbeResult) -> Iterator[Block]:
    settings, words = result.settings, result.settings.words
    if mean := result.summary.log_ratio:
        text = f"Each dot is a sentence. Right of the dotted line, the model expects “{words[0]}” more than “{words[1]}”."
        if len(result.items) > 2 * plots.AT_EACH_END:
            text += f" These are the {plots.AT_EACH_END} at each end."
        alt = f"Mean {ranged(mean)}. All the figures are in the table below."
        yield Block("ratios", "Log ratio, sentence by sentence", text, plots.ratios(result), alt, wide=True)

    def cells(answer: BlankScores) -> list[str]:
        chances = (
            percent(answer.words[word].probability, 1) if word in answer.words else "–"
            for word in answer.scored(words)
        )
        return [*chances, signed(answer.log_ratio(words))]

    has_forms = has_several_forms(result)

    def title(item: ProbeItem) -> str:
        return f"{item.sentence} ({', '.join(item.scored(words))})" if has_forms else item.sentence

    rows = [
        [title(item), *cells(item), *(cells(item.other or BlankScores()) if settings.other_model else ())]
        for item in sorted(result.items, key=lambda item: -(item.log_ratio(words) or 0))
    ]
    table = Table(("Sentence", *_by_model(result, [*words, "Log ratio"])), rows)
    yield Block("sentences", "Every sentence", table=table, section=MORE_FIGURES, wide=True)


def _out_of(result: ProbeResult) -> str:
    causal = [causal for _, causal in result.settings.models]
    if all(causal):
        return "Each bar is how much the model expects that word, out of these words alone."
    if any(causal):
        return "Each bar is how much a model expects that word. One model weighs every word that it knows, and the other only these, so do not compare their heights."
    return "Each bar is how much the model expects that word, out of every word that it knows."


def _single_sentence(result: ProbeResult) -> Iterator[Block]:
    scores = result.items[0].words.items()
    alt = ", ".join(f"{word}: {percent(score.probability, 1)}" for word, score in scores)
    yield Block("chances", "Probability", _out_of(result), plots.words(result, log=False), alt)
    for number, (model, (answer,)) in enumerate(plots.by_model(result)):
        if answer and answer.inside:
            yield _top_guesses(answer.inside, number, model)
            yield _sanity_check(answer, answer.inside, number, model)
            yield from _workings(answer.inside, number, model)
    alt = ", ".join(f"{word}: {signed(score.log_probability)}" for word, score in scores)
    chart = plots.words(result, log=True)
    yield Block(
        "logs",
        "Log probability",
        "The same chances as logarithms: a bar nearer 0 is a more expected word.",
        chart,
        alt,
        section=MORE_FIGURES,
    )


def _top_guesses(inside: SentenceDetail, number: int, model: str) -> Block:
    rows = [
        (token.text.lstrip("Ġ▁") or token.text, percent(token.probability or 0, 1))
        for token in inside.top[:6]
    ]
    table = Table(("Guess", "Probability"), rows)
    return Block(f"top-{number}", f"Top guesses of {model}", table=table, printed=True)


def _shaded(probability: float | None) -> Cell:
    return Cell("–") if probability is None else Cell(percent(probability, 1), probability)


def _sanity_check(answer: BlankScores, inside: SentenceDetail, number: int, model: str) -> Block:
    rows = [["the blank", *(_shaded(score.probability) for score in answer.words.values())]]
    for filled_in, chances in inside.grid.items():
        rows.append([f"“{filled_in}”", *(_shaded(chances.get(word)) for word in answer.words)])
    table = Table(("The model sees", *answer.words), rows)
    text = "With a word filled in, a sound model gives that word nearly all the probability. Only the blank tests its expectation."
    return Block(
        f"grid-{number}", f"Sanity check of {model}", text, table=table, section=MORE_FIGURES, wide=True
    )


def _workings(inside: SentenceDetail, number: int, model: str) -> Iterator[Block]:
    ids = ("Id", *(str(token.id) for token in inside.tokens))
    table = Table(("Token", *(token.text for token in inside.tokens)), [ids])
    yield Block(f"tokens-{number}", f"Tokens of {model}", table=table, section=INSIDE, wide=True)

    chart = plots.vocabulary(inside, softmax=False)
    alt = "Logits fall with rank; the top ten are in the table."
    yield Block(
        f"logit-{number}",
        "Logits",
        "The model's raw score for every word that it knows, from the likeliest to the least likely.",
        chart,
        alt,
        section=INSIDE,
    )

    chart = plots.vocabulary(inside, softmax=True)
    alt = "Probabilities fall with rank; the top ten are in the table."
    yield Block(
        f"softmax-{number}",
        "Softmax",
        "The same scores, turned into chances that add up to 1.",
        chart,
        alt,
        section=INSIDE,
    )

    rows = [
        (token.text, str(token.id), signed(token.logit), percent(token.probability or 0, 2))
        for token in inside.top
    ]
    table = Table(("Token", "Id", "Logit", "Softmax"), rows)
    yield Block(f"ten-{number}", "The top ten", table=table, section=INSIDE)
