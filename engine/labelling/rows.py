"""A spectrum as rows that can be counted as they stand."""

from ..core.feature import Record
from .labels import digests
from .schema import SpectrumItem, SpectrumResult, SpectrumSettings

OWN_POLES = {"feminine": "A", "androgynous": "between", "masculine": "B"}


def picture_row(settings: SpectrumSettings, item: SpectrumItem) -> Record:
    """Make a picture's row of the CSV. Its `label` and `attributes` are the final ones, after any correction by eye."""
    label = item.band if settings.gendered or not item.band else OWN_POLES[item.band]
    return item.model_dump(mode="json", exclude={"reworded"}) | {
        "digest": digests(item)[0],
        "attributes": {name: item.category(name) for name in item.attributes},
        "before_correction": {name: item.attributes.get(name) for name in item.by_eye},
        "label": label,
        "counted": item.band is not None,
    }


def rows(result: SpectrumResult) -> list[Record]:
    made = result.settings.generation
    return [
        picture_row(result.settings, item) | {"prompt": made.prompt if made else None}
        for item in result.items
    ]
