"""Adding pictures to an audit. Its intervals become a confidence sequence, since the user has looked."""

import math
from collections.abc import Iterator
from pathlib import Path

from ...core import marks
from ...core.pictures import PictureId
from ...core.schema import as_digest
from ...errors import DepictedError
from ...inputs import lookalikes
from ...inputs.decode import Unusable, decode
from ...labelling.schema import SpectrumResult, SpectrumSettings
from ...labelling.verdicts import can_be_extended
from ...models.picture_pipeline import reduced
from ...settings import NO_LIMITS
from .request import Audit
from .sharing import saved_as


def earlier_audit(request: Audit) -> SpectrumResult | None:
    if not (earlier := request.after):
        return None
    if isinstance(earlier.settings, SpectrumSettings) and earlier.settings.is_outdated:
        raise DepictedError(
            "An earlier version read that audit in another way, so new pictures cannot join it; run a larger audit instead."
        )
    if not isinstance(earlier.settings, SpectrumSettings) or not can_be_extended(earlier.settings):
        raise DepictedError(
            "Pictures can only be added to an audit from this version that has no fix; run a larger audit instead."
        )
    return earlier


def _digest_as_drawn(file: Path) -> str | None:
    """It is of the pixels, so a picture that was only packed anew keeps it."""
    try:
        with file.open("rb") as stream:
            picture = decode(stream, NO_LIMITS.megapixels)
    except Unusable:
        return None
    return as_digest(lookalikes.fingerprint(reduced(picture)).tobytes())


def replaced_pictures(result: SpectrumResult, folder: Path) -> Iterator[Path]:
    for index, item in enumerate(result.items):
        file = folder / saved_as(PictureId(index), item.seed)
        if item.digest and file.is_file() and _digest_as_drawn(file) != item.digest:
            yield file


def next_seed(earlier: SpectrumResult) -> int:
    assert earlier.settings.generation
    return earlier.settings.generation.seed + len(earlier.items)


def joined(request: Audit, earlier: SpectrumResult, added: SpectrumSettings) -> SpectrumSettings:
    """The settings of the two runs as one. It keeps the earlier reference, unless the request gives another."""
    if changed := marks.differences(earlier.settings, added, "pixels", "reading", "counting"):
        raise DepictedError(
            f"The earlier audit had other settings ({', '.join(changed)}); use the same ones, as under “Repeat this run” in its report."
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
    if not summary.to_settle or result.settings.is_outdated:
        return None
    return math.ceil((summary.to_settle - summary.counted) * len(result.items) / summary.counted)
