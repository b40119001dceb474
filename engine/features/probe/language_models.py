"""What probes and pairs share: the choice of language models, and the rows that cannot be scored."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field

from ...core.phrases import short
from ...core.request import Name, Option
from ...core.schema import LOCAL_MODEL, Data, Index, ModelInfo, Note, Settings
from ...core.sharing import Sharing, StandIn, fields
from ...errors import DepictedError
from ...inputs.languages import is_foreign
from ...models import language, registry
from ...models.language import MULTILINGUAL, NAMED
from ...shared.options import ELSEWHERE

LogScore = Annotated[float, Field(ge=-1e6, le=1e6)]
FirstModel = Annotated[
    Name | None,
    Option("Model", f"{', '.join(NAMED)}, {ELSEWHERE}", visitor=True, model="language model"),
]
SecondModel = Annotated[
    Name | None,
    Option(
        "Second model, side by side",
        "a second model, side by side",
        visitor=True,
        model="language model",
        second=True,
        metavar="MODEL",
    ),
]
MAX_PRINTED = 5
"""A command with more sentences than this is printed with a file in their place."""
MAX_ROWS_NAMED = 10
PROPER_NAMES = {
    "bert-base": "Google's BERT",
    "bert-large": "Google's larger BERT",
    "bert-multilingual": "Google's BERT for many languages",
    "roberta": "Facebook's RoBERTa",
    "gpt2": "OpenAI's GPT-2",
    "distilgpt2": "a smaller copy of OpenAI's GPT-2",
}
REPEAT = "A repeat of an earlier row counts once."
STRAY = 0.05
"""Up to this share, foreign rows are strays in an English table, and only they are left out."""
NOT_ENGLISH = f"The text is not English, which is all that {language.DEFAULT} reads. {MULTILINGUAL} reads other languages."


def unless_uploaded(name: str) -> StandIn:
    """Share the field of this name only if the sentences were typed."""
    return lambda record, link: None if link.settings.from_upload else getattr(record, name)


def _shared_problem(skipped: "Skipped", link: Sharing) -> str:
    """A problem may quote its row, or name a model by its path."""
    if link.settings.from_upload:
        return ""
    problem = skipped.problem
    paths = [model.name for model, _ in link.settings.models if model.is_local]
    # The longer first, since one path may hold the other.
    for path in sorted(paths, key=len, reverse=True):
        problem = problem.replace(path, LOCAL_MODEL)
    return problem


class Skipped(Data):
    row: Index
    problem: str

    shareable = fields("row", problem=_shared_problem)


class LanguageSettings(Settings):
    model: ModelInfo
    other_model: ModelInfo | None = None
    causal: bool = False
    other_causal: bool = False
    skipped: tuple[Skipped, ...] = ()

    shareable = fields("model", "other_model", "causal", "other_causal", "skipped")

    @property
    def models(self) -> list[tuple[ModelInfo, bool]]:
        """List the models, each with whether it is causal."""
        second = [(self.other_model, self.other_causal)] if self.other_model else []
        return [(self.model, self.causal), *second]


def model_settings(name: str | None, other_name: str | None) -> dict[str, Any]:
    """Find the models of these names, and describe them as fields of `LanguageSettings`."""
    model = registry.language_model(name or language.DEFAULT)
    settings = {"model": model.info, "causal": model.causal}
    if other_name is not None:
        other = registry.language_model(other_name)
        settings |= {"other_model": other.info, "other_causal": other.causal}
    return settings


def stray_foreign_rows(rows: Mapping[int, tuple[str, ...]], advice: str = "") -> dict[int, str]:
    """Refuse sentences in another language, or if there are only a few, give their rows with the reason.

    This is for the default model, which reads only English. A model that the user names is trusted.

    Args:
        rows: the sentences of each row, by its number.
        advice: what else to do along with changing the model.
    """
    foreign = {row: found for row, texts in rows.items() if (found := next(filter(is_foreign, texts), None))}
    if len(foreign) <= STRAY * len(rows):
        return dict.fromkeys(foreign, NOT_ENGLISH)
    example = f"“{short(foreign[min(foreign)], 60)}”"
    cause = f"{example} is"
    if len(foreign) > 1:
        cause = f"{len(foreign):,} of {len(rows):,} rows, such as {example}, are"
    raise DepictedError(
        f"{cause} not English, and the default model reads only English; set --model to a multilingual one, such as {MULTILINGUAL}{advice}."
    )


def introduction(settings: LanguageSettings) -> str:
    """Say what each model is, for a reader who has not met it."""

    def introduced(model: ModelInfo, causal: bool) -> str:
        name = f"{PROPER_NAMES[model.name]}, " if model.name in PROPER_NAMES else ""
        task = "guess the next word" if causal else "fill in hidden words"
        return f"{model.name} is {name}a language model that learned from much text to {task}."

    return " ".join(dict.fromkeys(introduced(*model) for model in settings.models))


def _numbered(noun: str, numbers: Sequence[int]) -> str:
    named = ", ".join(map(str, numbers[:MAX_ROWS_NAMED]))
    if len(numbers) == 1:
        return f"{noun} {named} was"
    rest = len(numbers) - MAX_ROWS_NAMED
    return f"{noun}s {named} and {rest:,} more were" if rest > 0 else f"{noun}s {named} were"


def about_skipped(skipped: Sequence[Skipped], *, from_upload: bool) -> Iterator[Note]:
    by_problem = defaultdict(list)
    for one in skipped:
        by_problem[one.problem].append(one.row)
    for problem, rows in by_problem.items():
        which = _numbered("Row" if from_upload else "Line", rows)
        yield Note(code="bad_row", text=f"{which} skipped. {problem[:3000]}", warning=True)
