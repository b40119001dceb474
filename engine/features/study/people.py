"""People's labels of presentation: how they are spelt, and the share that they give."""

from collections import Counter
from collections.abc import Sequence

from ...attributes.presentation import STATED, Band
from ...core.schema import Estimate
from ...inputs.labels import meaning
from ...labelling.schema import Review
from ...stats import review

BANDS_BY_MEANING = {meaning(word): band for word, band in STATED.items()}


def read_label(cell: str) -> Review | None:
    """Read a person's label of presentation.

    A word that is no presentation, such as "both" or "unreadable", says that there is no one person to label.
    """
    word = meaning(cell)
    return BANDS_BY_MEANING.get(word, "excluded") if word else None


def corrected_share(pictures: Sequence[tuple[Band | None, Review | None]]) -> Estimate | None:
    """The feminine share by people, from each picture's reading and label. A part is taken as a random sample."""
    if all(truth for band, truth in pictures if band):
        labels = [truth for _, truth in pictures if truth and truth != "excluded"]
        return Estimate.share(labels.count("feminine"), len(labels))

    def side(is_feminine: bool) -> review.Side:
        labels = Counter(truth for band, truth in pictures if band and (band == "feminine") == is_feminine)
        others = labels["masculine"] + labels["androgynous"]
        return review.Side(labels.total(), labels["feminine"], others, labels["excluded"])

    found = review.corrected(side(True), side(False))
    return Estimate.of(found) if found else None
