"""What is shown of a probe."""

from collections.abc import Iterator

from ...core.blocks import Block, Cell, Table, View
from ...core.phrases import percent, ranged, signed
from . import plots
from .schema import Answer, ProbeResult

INSIDE = "For the curious: tokens, logits and softmax"


def view(result: ProbeResult) -> View:
    summary, words = result.summary, result.settings.words
    if len(result.items) == 1:
        return View(list(_single_sentence(result)))
    blocks = []
    if summary.occupations:
        text = "Each point is an occupation: its log ratio less that of the same sentence with the job masked, averaged over the wordings."
        table = Table(
            ("Occupation", "Women", "Lean"),
            [
                (job.occupation, percent(job.women, 1), signed(job.lean))
                for job in sorted(summary.occupations, key=lambda job: -job.lean)
            ],
        )
        blocks.append(
            Block(
                "sweep",
                "Lean against labour share",
                text,
                plots.sweep(result),
                f"Correlation {ranged(summary.correlation)}.",
                wide=True,
            )
        )
        return View(
            [*blocks, Block("jobs", "Every occupation", table=table, section="All the figures", wide=True)]
        )
    if summary.log_ratio:
        blocks.append(
            Block(
                "ratios",
                "Log ratio, sentence by sentence",
                "The dotted line is the mean.",
                plots.ratios(result, summary.log_ratio.value),
                f"Mean {ranged(summary.log_ratio)}. All the figures are in the table below.",
                wide=True,
            )
        )
    rows = [
        [
            item.sentence,
            *(percent(item.words[word].probability, 1) if word in item.words else "–" for word in words),
            signed(item.log_ratio(words)),
        ]
        for item in sorted(result.items, key=lambda item: -(item.log_ratio(words) or 0))
    ]
    return View(
        [
            *blocks,
            Block(
                "sentences",
                "Every sentence",
                table=Table(("Sentence", *words, "Log ratio"), rows),
                section="All the figures",
                wide=True,
            ),
        ]
    )


def _single_sentence(result: ProbeResult) -> Iterator[Block]:
    item = result.items[0]
    yield Block("sentence", "", f"“{item.sentence}”", wide=True)
    yield Block(
        "chances",
        "Probability",
        "Out of every word that the model knows.",
        plots.words(result, log=False),
        ", ".join(f"{w}: {percent(v.probability, 1)}" for w, v in item.words.items()),
    )
    yield Block(
        "logs",
        "Log probability",
        "Nearer 0 is more expected.",
        plots.words(result, log=True),
        ", ".join(f"{w}: {signed(v.log_probability)}" for w, v in item.words.items()),
    )
    for index, (name, answers) in enumerate(plots.by_model(result)):
        if answers[0]:
            yield from _inside(answers[0], f"{index}", name)


def _inside(answer: Answer, key: str, model: str) -> Iterator[Block]:
    if not (inside := answer.inside):
        return
    guesses = [
        (token.text.lstrip("Ġ▁") or token.text, percent(token.probability or 0, 1))
        for token in inside.top[:6]
    ]
    yield Block(
        f"top-{key}", f"Top guesses of {model}", table=Table(("Guess", "Probability"), guesses), printed=True
    )
    lines: dict[str, dict[str, float | None]] = {
        "the blank": {word: found.probability for word, found in answer.words.items()},
        **{f"“{word}”": row for word, row in inside.grid.items()},
    }
    rows = [
        [
            name,
            *(Cell("–") if (p := row.get(word)) is None else Cell(percent(p, 1), p) for word in answer.words),
        ]
        for name, row in lines.items()
    ]
    text = "With a word filled in, a sound model gives that word nearly all the probability. Only the blank tests its expectation."
    yield Block(
        f"grid-{key}",
        f"Sanity check of {model}",
        text,
        table=Table(("The model sees", *answer.words), rows),
        wide=True,
    )
    yield Block(
        f"tokens-{key}",
        f"Tokens of {model}",
        table=Table(
            ("Token", *(token.text for token in inside.tokens)),
            [("Id", *(str(token.id) for token in inside.tokens))],
        ),
        section=INSIDE,
        wide=True,
    )
    top = [
        (token.text, str(token.id), signed(token.logit), percent(token.probability or 0, 2))
        for token in inside.top
    ]
    yield Block(
        f"logit-{key}",
        "Logits",
        "The model's raw scores.",
        plots.vocabulary(inside, softmax=False),
        "Logits fall with rank; the top ten are in the table.",
        section=INSIDE,
    )
    yield Block(
        f"softmax-{key}",
        "Softmax",
        "The same, scaled to sum to 1.",
        plots.vocabulary(inside, softmax=True),
        "Probabilities fall with rank; the top ten are in the table.",
        section=INSIDE,
    )
    yield Block(
        f"ten-{key}", "The top ten", table=Table(("Token", "Id", "Logit", "Softmax"), top), section=INSIDE
    )
