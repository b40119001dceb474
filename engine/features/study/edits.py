"""Changes to a finished study that need no model."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NoReturn

from ...core.feature import Corrections, Edit, Editor
from ...core.result import Outcome
from ...errors import DepictedError
from ...labelling import labels, revising
from ...labelling.schema import SpectrumSettings
from ...references import COLUMN_OPTIONS, Reference
from .schema import StudyItem, StudyPicture, StudyResult, prompt_items

NOT_FOR_A_STUDY = "A study cannot be changed in that way; run it again with other settings."
PromptChange = Callable[[StudyItem], tuple[SpectrumSettings, Sequence[StudyPicture]]]


def each_prompt(result: StudyResult, change: PromptChange) -> StudyResult:
    def changed(item: StudyItem) -> StudyItem:
        settings, pictures = change(item)
        if (settings, list(pictures)) == (item.settings, item.pictures):
            return item
        return StudyItem.model_validate(dict(item) | {"settings": settings, "pictures": list(pictures)})

    items = [changed(item) if isinstance(item, StudyItem) else item for item in result.items]
    return result if tuple(items) == result.items else result.changed(items)


def corrections(result: StudyResult) -> Corrections:
    found: dict[Hashable, labels.GivenLabel | None] = {}
    for item in prompt_items(result.items):
        own = labels.labels_in(item.settings, item.pictures)
        found |= {key: found.get(key) or label for key, label in own.items()}
    return found


def corrected(result: StudyResult, known: Corrections) -> StudyResult:
    return each_prompt(
        result, lambda item: (item.settings, labels.with_labels(item.settings, item.pictures, known))
    )


def with_filter(result: StudyResult, keep: bool) -> StudyResult:
    return each_prompt(
        result,
        lambda item: (item.settings.changed(keep_unclear=keep), revising.refiltered(item.pictures, keep)),
    )


def with_reference(result: StudyResult, reference: Reference) -> StudyResult:
    """A prompt keeps a share that its file gave it. A share that all have is taken to be the study's."""
    prompts = [item.settings for item in prompt_items(result.items)]
    figures = [one.labour for one in prompts if one.no_labour != "gender_stated"]
    is_the_studys = len({figure and (figure.row, figure.women) for figure in figures}) == 1

    def change(item: StudyItem) -> tuple[SpectrumSettings, Sequence[StudyPicture]]:
        if item.settings.labour and not item.settings.labour.row and not is_the_studys:
            return item.settings, item.pictures
        return revising.with_reference(item.settings, item.pictures, item.prompt, reference), item.pictures

    kept = {name: value for name, value in result.settings.file_options.items() if name not in COLUMN_OPTIONS}
    revised, file_options = each_prompt(result, change), kept | dict(reference.file_options)
    return (
        revised
        if file_options == result.settings.file_options
        else revised.changed(file_options=file_options)
    )


def apply(result: StudyResult, edit: Edit) -> StudyResult:
    if edit.action == "reference" and isinstance(edit.value, Reference):
        return with_reference(result, edit.value)
    raise DepictedError(NOT_FOR_A_STUDY)


def _ask(outcome: Outcome, question: str, runner: Any) -> NoReturn:
    raise DepictedError(NOT_FOR_A_STUDY)


EDITOR = Editor(lambda result: {}, apply, _ask, corrections, corrected)
