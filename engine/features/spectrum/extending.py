"""Adding pictures to an audit. Its intervals become a confidence sequence, since the user has looked."""

import math

from ...core import marks
from ...errors import DepictedError
from ...labelling.schema import READING_METHOD, SpectrumResult, SpectrumSettings
from ...labelling.summary import can_be_extended
from .request import Audit


def earlier_audit(request: Audit) -> SpectrumResult | None:
    if not (earlier := request.after):
        return None
    if isinstance(earlier.settings, SpectrumSettings) and earlier.settings.reading_method != READING_METHOD:
        raise DepictedError(
            "That audit was read by another method, so new pictures cannot join it; run a larger audit instead."
        )
    if not isinstance(earlier.settings, SpectrumSettings) or not can_be_extended(earlier.settings):
        raise DepictedError(
            "Pictures can only be added to an audit that has no fix; run a larger audit instead."
        )
    return earlier


def next_seed(earlier: SpectrumResult) -> int:
    assert earlier.settings.generation
    return earlier.settings.generation.seed + len(earlier.items)


def joined(request: Audit, earlier: SpectrumResult, added: SpectrumSettings) -> SpectrumSettings:
    """The settings of the two runs as one. It keeps the earlier reference, unless the request gives another."""
    if changed := marks.differences(earlier.settings, added, "pixels", "reading", "counting"):
        raise DepictedError(
            f"The earlier audit had other settings ({', '.join(changed).replace('_', ' ')}); use the same ones, as under “Repeat this run” in its report."
        )
    has_reference = request.reference is not None or request.occupation is not None
    assert earlier.settings.generation
    total = len(earlier.items) + added.total
    return earlier.settings.changed(
        **marks.fields_that_change(added if has_reference else earlier.settings, "reference"),
        generation=earlier.settings.generation.changed(n=total),
        total=total,
        until_clear=added.until_clear,
        extended=True,
        state="done",
        pictures=None,
    )


def more_to_draw(result: SpectrumResult) -> int | None:
    """How many more pictures would settle the verdict, if as many are set aside as so far."""
    summary = result.summary
    if not summary.to_settle:
        return None
    return math.ceil((summary.to_settle - summary.counted) * len(result.items) / summary.counted)
