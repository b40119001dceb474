"""From each model's counts to its figures, its place and its ties."""

from collections.abc import Iterator, Sequence

from pydantic import TypeAdapter

from ...core.phrases import count
from ...core.result import Schema
from ...core.schema import Estimate, Note
from ...labelling.notes import about_outdated_readings
from ...shared import notes
from ...stats.gaps import Sample, departure
from ..study import prompt_warnings
from .schema import RankingItem, RankingSettings, RankingSummary, Standing

Items = Sequence[RankingItem]


def measured(settings: RankingSettings, item: RankingItem) -> RankingItem:
    samples = [
        Sample(
            line.feminine,
            line.androgynous + line.more,
            line.counted,
            line.women,
            settings.allowance,
            line.fewer,
        )
        for line in item.prompts
    ]
    found = departure(samples)
    return item.changed(gap=Estimate.of(found.gap), amplification=Estimate.of(found.amplification))


def _is_ahead(first: RankingItem, second: RankingItem) -> bool:
    assert first.gap
    assert second.gap
    return (first.gap.high or 0) < (second.gap.low or 0)


def _standing(item: RankingItem, items: Items) -> Standing:
    others = [other for other in items if other is not item]
    return Standing(
        name=item.name,
        best=1 + sum(_is_ahead(other, item) for other in others),
        worst=len(items) - sum(_is_ahead(item, other) for other in others),
        tied_with=[
            other.name for other in others if not _is_ahead(item, other) and not _is_ahead(other, item)
        ],
    )


def is_comparable(settings: RankingSettings, items: Items) -> bool:
    """Whether all the pictures were read alike. A stored ranking's may not have been."""
    # A local model's revision is the fingerprint of its files, which holds wherever they lie.
    encoders = {item.encoder.revision or item.encoder.id for item in items}
    gates = {"no gate" if item.keep_unclear else item.face_finder for item in items}
    return len(encoders) <= 1 and len(gates) <= 1 and not settings.read_differently


def _warning(code: str, text: str) -> Note:
    return Note(code=code, text=text[:4000], warning=True)


def _notes(settings: RankingSettings, items: Items) -> Iterator[Note]:
    if not is_comparable(settings, items):
        yield prompt_warnings.about_unlike_readings("order")
    if item := next((item for item in items if item.is_outdated and "skin_tone" in item.attributes), None):
        yield about_outdated_readings(item.reader, item.encoder)
    if settings.disputed:
        text = f"Left out {count(settings.disputed, 'prompt')} that the studies hold against different references."
        yield _warning("references_differ", text)
    if settings.unshared:
        text = f"Left out {count(settings.unshared, 'prompt')} for which some model has too few counted pictures, or none."
        yield _warning("unmatched", text)
    yield from prompt_warnings.about_studies((item.name, item.warnings, item.remarks) for item in items)
    yield from prompt_warnings.about_folders_by_subject(settings.by_subject)
    if settings.unreferenced:
        text = f"Left out {count(settings.unreferenced, 'prompt')} with no reference."
        yield Note(code="no_reference", text=text)


def summarise(settings: RankingSettings, items: Items) -> tuple[RankingSummary, list[Note]]:
    standings = [_standing(item, items) for item in items]
    if not is_comparable(settings, items):
        standings = [Standing(name=item.name, best=1, worst=len(items), tied_with=[]) for item in items]
    prompts = {line.prompt for item in items for line in item.prompts}
    summary = RankingSummary(prompts=len(prompts), standings=standings)
    return summary, [*notes.general(settings, []), *_notes(settings, items)]


SCHEMA = Schema("ranking", RankingSettings, TypeAdapter(RankingItem), summarise, measured)
