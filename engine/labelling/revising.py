"""What can change on finished pictures with no model: the reference, and whether unclear ones are counted."""

from collections.abc import Sequence
from typing import TypeVar

from ..attributes.picture_filter import reason_to_exclude
from ..core import marks
from ..errors import DepictedError
from ..references import Reference, us_labour
from . import reference_figures
from .schema import SpectrumItem, SpectrumSettings

Item = TypeVar("Item", bound=SpectrumItem)


def refiltered(items: Sequence[Item], keep: bool) -> list[Item]:
    def one(item: Item) -> Item:
        if not item.was_read or item.is_a_copy:
            return item
        return item.changed(excluded=reason_to_exclude(item.unclear, item.blank, keep))

    return [one(item) for item in items]


def reference_in(settings: SpectrumSettings) -> Reference:
    """Give the reference, as far as a result keeps it."""
    return reference_figures.kept_table(settings) if settings.own_table else us_labour()


def named_occupation(settings: SpectrumSettings, prompt: str | None) -> str | None:
    """The occupation that the user or their file gave, and that the prompt would not."""
    name = settings.labour.occupation if settings.labour else settings.named_occupation
    by_prompt = reference_in(settings).match(prompt).occupation if prompt else None
    return None if by_prompt and by_prompt.name == name else name or None


def with_reference(
    settings: SpectrumSettings,
    items: Sequence[SpectrumItem],
    prompt: str | None,
    reference: Reference,
    occupation: str | None = None,
) -> SpectrumSettings:
    """The settings that a run with this reference would have had. Uploads have no `prompt`."""
    if not settings.gendered:
        raise DepictedError(reference_figures.ONLY_GENDERED)
    fields = marks.fields_that_change(settings, "reference")
    bare = settings.changed(**{name: SpectrumSettings.model_fields[name].default for name in fields})
    bare = bare.changed(own_table=reference_figures.is_own_table(reference))
    if occupation is not None:
        labour = reference_figures.chosen(occupation, reference)
        return bare.changed(labour=labour, no_occupation=not labour)
    named = named_occupation(settings, prompt)
    if subject := prompt or named:
        return reference_figures.for_prompt(bare, reference, subject, named)
    bare = bare.changed(labour=reference_figures.chosen(None, reference))
    return reference_figures.for_folders(bare, reference, (item.group for item in items if item.group))
