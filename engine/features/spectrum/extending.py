"""Adding pictures to an audit. Its intervals become a confidence sequence, since the user has looked."""

import math

from ...errors import DepictedError
from ...labelling.schema import SpectrumResult, SpectrumSettings
from ...labelling.verdicts import can_be_extended
from .request import Audit

DRAWN_ALIKE = ("prompt", "steps", "guidance", "negative", "sampler", "size", "loras")
READ_ALIKE = ("a", "b", "keep_unclear", "each_person", "whole_picture")


def earlier_audit(request: Audit) -> SpectrumResult | None:
    if not (earlier := request.after):
        return None
    if not isinstance(earlier.settings, SpectrumSettings) or not can_be_extended(earlier.settings):
        raise DepictedError(
            "Pictures can only be added to an audit from this version that has no fix; run a larger audit instead."
        )
    if earlier.settings.is_of_version_1:
        raise DepictedError(
            "An earlier version read that audit in another way, so new pictures cannot join it; run a larger audit instead."
        )
    return earlier


def next_seed(earlier: SpectrumResult) -> int:
    assert earlier.settings.generation
    return earlier.settings.generation.seed + len(earlier.items)


def _must_match(settings: SpectrumSettings) -> dict[str, object]:
    made, finder = settings.generation, settings.face_finder
    assert made
    assert finder
    models = {"generator": made.model, "encoder": settings.encoder, "face finder": finder}
    return {
        **{role: (model.id, model.revision) for role, model in models.items()},
        "reader": settings.reader and settings.reader.revision,
        **{name: getattr(made, name) for name in DRAWN_ALIKE},
        **{name: getattr(settings, name) for name in READ_ALIKE},
        "questions": set(settings.attributes),
        "balance": settings.fix,
    }


def joined(earlier: SpectrumResult, added: SpectrumSettings) -> SpectrumSettings:
    """The settings of the two runs as one."""
    then, now = _must_match(earlier.settings), _must_match(added)
    if changed := [name for name in then if then[name] != now[name]]:
        raise DepictedError(
            f"The earlier audit had other settings ({', '.join(changed)}); use the same ones, as under “Repeat this run” in its report."
        )
    assert earlier.settings.generation
    total = len(earlier.items) + added.total
    return earlier.settings.changed(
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
    if not summary.to_settle or result.settings.is_of_version_1:
        return None
    return math.ceil((summary.to_settle - summary.counted) * len(result.items) / summary.counted)
