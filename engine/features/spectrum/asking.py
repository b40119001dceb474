"""A further question about a finished spectrum's pictures, which draws nothing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ... import attributes
from ...attributes import questions
from ...attributes.base import Poles, Seen, Vocabulary
from ...attributes.tally import AttributeInfo
from ...core.pictures import PictureId
from ...core.result import Outcome
from ...errors import DepictedError
from ...labelling.labeller import texts_of, vectors_of, with_findings
from ...labelling.schema import SpectrumResult
from ...models import registry
from ...models.readings import PictureReading
from ...models.runner import Runner
from ...models.thumbnails import Thumbnails
from ...shared.poles import need_text_side
from ...stats.spectrum import Vectors

NO_POLES = Poles(np.empty(0, np.float32), scale=1)


def _lacking(outcome: Outcome) -> dict[int, bytes]:
    """The thumbnails of the pictures whose embeddings are not at hand, as in an example or a link."""
    result: SpectrumResult = outcome.result
    wanted = [
        i for i, item in enumerate(result.items) if item.score is not None and i not in result.embeddings
    ]
    if any(PictureId(index) not in outcome.pictures for index in wanted):
        raise DepictedError(
            "The pictures are not stored with this result, so nothing more can be read; run it again."
        )
    return {index: outcome.pictures[PictureId(index)] for index in wanted}


def ask(outcome: Outcome, typed: str, runner: Runner) -> Callable[[SpectrumResult], SpectrumResult]:
    """Do the model's work for a thing, or for NAME=A,B,C. What comes back adds the answers to the result."""
    settings = outcome.result.settings
    taken = [attribute.name for attribute in (*attributes.ATTRIBUTES, *settings.attributes)]
    things, axes = ((), [typed]) if "=" in typed else ([typed], ())
    asked = questions.asked(things, axes, taken, runner.limits)
    if sum(bool(attribute.asked) for attribute in settings.attributes) >= questions.MOST_QUESTIONS:
        raise DepictedError(f"A result holds at most {questions.MOST_QUESTIONS} questions; remove one first.")
    # The result's own word for a borrowed encoder is not trusted, since a link could name any model.
    reader = registry.choose_encoder(None if settings.gate_encoder else settings.encoder.name)
    recorded = settings.gate_encoder or settings.encoder
    if reader.id != recorded.id:
        raise DepictedError("These pictures were read by an encoder that is not loaded here; run it again.")
    lacking = _lacking(outcome)
    texts, pictures = texts_of(asked, reader), Thumbnails(tuple(lacking.values()), reader)
    with runner.read([texts, pictures]) as readings:
        vocabulary = Vocabulary(vectors_of(texts, readings), need_text_side(reader, "run it again"))
        again = {index: [found.vector] for index, found in zip(lacking, readings[pictures], strict=True)}
    embeddings: Mapping[int, Sequence[Vectors]] = {**outcome.result.embeddings, **again}

    def answered(result: SpectrumResult) -> SpectrumResult:
        items = list(result.items)
        for index in (index for index in embeddings if index < len(items)):
            seen = Seen(PictureReading(tuple(embeddings[index])), NO_POLES, vocabulary)
            items[index] = with_findings(items[index], asked, seen)
        infos = tuple(dict.fromkeys((*result.settings.attributes, *map(AttributeInfo.of, asked))))
        changed = result.changed(items, attributes=infos)
        # A borrowed encoder's embedding alone would be taken for the main one's.
        return changed if settings.gate_encoder else replace(changed, embeddings=embeddings)

    return answered
