"""When a spectrum's share is clearly off a reference."""

from typing import Literal

from ..models import generators
from ..shared.readable import unreadable_text
from ..stats import shares
from .schema import SpectrumSettings

ALLOWANCE = 0.02
"""For the gaps of results that record no allowance. SigLIP, which read them, flips about 1% of pictures."""
NEARLY_EVEN = 0.05
"""A reference this near to half has no skew to amplify or reverse."""
MAX_TO_SETTLE = 10_000


def method_of(settings: SpectrumSettings) -> shares.Method:
    peeked = settings.state != "done" or settings.until_clear or settings.extended
    return "sequence" if peeked else "wilson"


def knows_subject(settings: SpectrumSettings) -> bool:
    return not generators.remarks(settings.generation).unknown_subject


def can_be_extended(settings: SpectrumSettings) -> bool:
    return bool(
        settings.generation
        and not (settings.is_of_first_release or settings.fix)
        and settings.state != "live"
    )


def unreadable_pole(settings: SpectrumSettings) -> str | None:
    return unreadable_text(settings.encoder, (*settings.a.texts, *settings.b.texts))


def judge(
    settings: SpectrumSettings, feminine: int, androgynous: int, n: int, reference: float
) -> shares.Verdict | None:
    # Uploads are not in random order, so a part of them says nothing about the whole.
    is_part_of_uploads = not settings.generation and settings.state != "done"
    if not n or is_part_of_uploads or not knows_subject(settings) or unreadable_pole(settings):
        return None
    return shares.verdict(feminine, androgynous, n, reference, method_of(settings), settings.allowance)


def reference_of(settings: SpectrumSettings) -> float:
    return settings.labour.women if settings.labour else 0.5


def has_skew(women: float) -> bool:
    return round(abs(women - 0.5), 9) >= NEARLY_EVEN


def skew(
    settings: SpectrumSettings, women: float, verdict: shares.Verdict | None, parity: shares.Verdict | None
) -> Literal["amplified", "reversed"] | None:
    # Results of the first release, which have no allowance, keep what they said.
    if settings.allowance and not has_skew(women):
        return None
    further, across = ("below", "above") if women < 0.5 else ("above", "below")
    if verdict == further:
        return "amplified"
    return "reversed" if parity == across else None
