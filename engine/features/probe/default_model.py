"""The default language model reads only English. A model that the user names is trusted."""

from collections.abc import Mapping

from ...core.phrases import short
from ...errors import DepictedError
from ...inputs.languages import is_foreign
from ...models.language import DEFAULT, MULTILINGUAL

STRAY = 0.05
"""Up to this share, foreign rows are strays in an English table, and only they are left out."""
NOT_ENGLISH = (
    f"The text is not English, which is all that {DEFAULT} reads. {MULTILINGUAL} reads other languages."
)


def stray_foreign_rows(rows: Mapping[int, tuple[str, ...]], advice: str = "") -> dict[int, str]:
    """Refuse sentences in another language, or if there are only a few, give their rows with the reason.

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
