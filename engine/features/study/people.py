"""People's labels of presentation: how they are spelt, and the share that they give."""

from collections.abc import Sequence

from ...attributes.presentation import STATED
from ...core.schema import Estimate
from ...inputs.labels import meaning
from ...labelling.schema import Review

BANDS_BY_MEANING = {meaning(word): band for word, band in STATED.items()}


def read_label(cell: str) -> Review | None:
    """Read a person's label of presentation.

    A word that is no presentation, such as "both" or "unreadable", says that there is no one person to label.
    """
    word = meaning(cell)
    return BANDS_BY_MEANING.get(word, "excluded") if word else None


def corrected_share(labels: Sequence[Review | None]) -> Estimate | None:
    """The feminine share by people's labels."""
    bands = [label for label in labels if label and label != "excluded"]
    return Estimate.share(bands.count("feminine"), len(bands))
