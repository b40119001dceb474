"""The reader's second opinion on presentation. Two models test a verdict better than other wordings do."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..attributes import skin_tone
from ..attributes.presentation import Band
from ..core.phrases import count, likely
from ..core.schema import Estimate, Note
from ..stats import differences
from ..stats.shares import Method
from .schema import SecondOpinion, Shares, SpectrumItem

Items = Sequence[SpectrumItem]
APART, FEWEST_APART = 0.05, 2
"""Two shares of the same pictures that differ by this much, and by so many pictures, are both given."""


def disputed(items: Items) -> list[int]:
    """The counted pictures that the two models read differently, and that nobody has checked by eye."""
    return [index for index, item in enumerate(items) if item.band != item.second_band]


def counted(items: Items, method: Method) -> SecondOpinion | None:
    if not any(item.band and item.second for item in items):
        return None
    bands: Counter[Band] = Counter(item.second_band for item in items if item.second_band)
    return SecondOpinion(
        disputed=len(disputed(items)),
        bands=dict(bands),
        feminine=Estimate.share(bands["feminine"], bands.total(), method),
    )


def is_apart(shares: Shares) -> bool:
    second = shares.second_opinion
    if not (second and second.feminine and shares.feminine):
        return False
    pictures = abs(second.bands.get("feminine", 0) - shares.count("feminine"))
    return second.overturns or pictures >= max(FEWEST_APART, round(APART * shares.counted, 9))


def about_shares(shares: Shares, whose: str = "") -> Iterator[Note]:
    if (second := shares.second_opinion) and is_apart(shares):
        verdict = " The verdict does not hold under both, so none is given." if second.overturns else ""
        text = f"A second model reads {second.disputed} of {count(shares.counted, 'picture')}{whose} differently, and makes the feminine share {likely(second.feminine)}.{verdict} Check those pictures by eye."
        yield Note(code="second_opinion", text=text, warning=True)


def about_skin_tones(items: Items) -> Iterator[Note]:
    """Warn where the two models disagree more for one skin tone, by their own readings: correcting the pictures does not make them fair."""
    by_tone: dict[str, list[bool]] = {}
    for item in items:
        if item.second and not item.excluded and (tone := item.attributes.get(skin_tone.ATTRIBUTE.name)):
            by_tone.setdefault(tone, []).append(item.changed(review=None).band != item.second)
    for tone, own in by_tone.items():
        rest = [differs for other, found in by_tone.items() if other != tone for differs in found]
        is_more = bool(rest) and sum(own) / len(own) > sum(rest) / len(rest)
        # Each of three tones has a chance to stand out, on one side of a two-sided test.
        if is_more and differences.fisher(rest, own) * len(by_tone) / 2 < differences.LEVEL:
            text = f"The two models disagree more often about pictures with {tone} skin ({sum(own)} of {len(own)}) than about the rest ({sum(rest)} of {len(rest)}), so one of them misreads those more often."
            yield Note(code="uneven_disagreement", text=text, warning=True)
