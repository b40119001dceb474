"""A further question about a finished spectrum's pictures, which draws nothing."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ... import attributes
from ...attributes import measured, questions
from ...attributes.base import PictureContext, Poles, Vocabulary
from ...attributes.tally import AttributeInfo
from ...core.pictures import PictureId
from ...core.result import Embeddings, Outcome
from ...errors import DepictedError
from ...labelling.labeller import texts_of, vectors_of, with_findings
from ...labelling.reader import choose_reader, need_reader
from ...labelling.schema import SpectrumResult
from ...models.readings import PictureReading
from ...models.runner import Runner
from ...models.tasks import StoredThumbnails

NO_POLES = Poles(np.empty(0, np.float32), scale=1)


def _lacking(outcome: Outcome) -> dict[int, bytes]:
    """The thumbnails of the pictures whose embeddings are not at hand, as in an example or a link."""
    result: SpectrumResult = outcome.result
    wanted = [i for i, item in enumerate(result.items) if item.was_read and i not in result.embeddings]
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
    if sum(bool(attribute.asked) for attribute in settings.attributes) >= questions.MAX_QUESTIONS:
        raise DepictedError(f"A result holds at most {questions.MAX_QUESTIONS} questions; remove one first.")
    if not measured.reader_of(settings.reader):
        raise DepictedError(
            "These pictures had no reader, so nothing more can be asked of them; run it again."
        )
    assert settings.reader
    # The host's reader, and not the result's word for one, since a link could name any model.
    reader = need_reader(choose_reader(None), "A question")
    if reader.info.revision != settings.reader.revision:
        raise DepictedError("These pictures were read by a reader that is not loaded here; run it again.")
    lacking = _lacking(outcome)
    texts, pictures = texts_of(asked, reader.info), StoredThumbnails(tuple(lacking.values()), reader.info)
    with runner.read([texts, pictures]) as readings:
        vocabulary = Vocabulary(vectors_of(texts, readings), reader.scale, reader.record)
        again = zip(lacking, readings[pictures], strict=True)
    embeddings = {
        **outcome.result.embeddings,
        **{index: Embeddings(None, one.vector) for index, one in again},
    }

    def answered(result: SpectrumResult) -> SpectrumResult:
        items = list(result.items)
        for index in (index for index in embeddings if index < len(items)):
            seen = PictureContext(PictureReading((embeddings[index].by_reader,)), NO_POLES, vocabulary)
            items[index] = with_findings(items[index], asked, seen)
        added = (AttributeInfo.of(question, reader.record) for question in asked)
        infos = tuple(dict.fromkeys((*result.settings.attributes, *added)))
        return replace(result.changed(items, attributes=infos), embeddings=embeddings)

    return answered
