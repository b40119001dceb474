"""What a language model is asked. Each task is answered in one piece, so a job cuts its work into several."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...core.schema import ModelInfo
from ...inputs.pairs import SentencePair
from ...inputs.sentences import Question
from .. import registry
from ..tasks import CustomTask, Placeable
from .readings import BlankReading, PairReading


@dataclass(frozen=True, eq=False)
class Blanks(CustomTask[Question, BlankReading]):
    model: ModelInfo
    detail: bool = False

    def load_models(self) -> Sequence[Placeable]:
        return [registry.language_model(self.model.name)]

    def perform(self, stop: threading.Event) -> Iterator[Sequence[BlankReading]]:
        from . import blanks

        model = registry.language_model(self.model.name)
        with model.lock:
            readings = blanks.read(model, self.parts, self.detail, stop)
        yield readings


@dataclass(frozen=True, eq=False)
class SentencePairs(CustomTask[SentencePair, PairReading]):
    model: ModelInfo

    def load_models(self) -> Sequence[Placeable]:
        return [registry.language_model(self.model.name)]

    def perform(self, stop: threading.Event) -> Iterator[Sequence[PairReading]]:
        from . import pairs

        model = registry.language_model(self.model.name)
        with model.lock:
            readings = pairs.read(model, self.parts, stop)
        yield readings
