"""From each model's counts to its figures, its place and its ties."""

from collections.abc import Iterator, Sequence

from pydantic import TypeAdapter

from ...core.phrases import count, short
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


def encoders_differ(items: Items) -> bool:
    # A local model's revision is the fingerprint of its files, which holds wherever they lie.
    return len({item.encoder.revision or item.encoder.id for item in items}) > 1


def gates_differ(items: Items) -> bool:
    return len({"no gate" if item.keep_unclear else item.face_finder for item in items}) > 1


def _warning(code: str, text: str) -> Note:
    return Note(code=code, text=text[:4000], warning=True)


def _notes(settings: RankingSettings, items: Items) -> Iterator[Note]:
    if encoders_differ(items):
        read = "; ".join(
            f"{short(item.name)} by {short(item.encoder.name)} at {item.encoder.revision[:7]}"
            for item in items
        )
        text = f"Different encoders read the pictures, which may explain any difference ({read}). Run each study with the same encoder."
        yield _warning("encoders_differ", text)
    if gates_differ(items):
        kept = ", ".join(short(item.name) for item in items if item.keep_unclear)
        text = (
            f"Pictures with no one clear person were counted for {kept}, and set aside for the others."
            if kept
            else "The studies' gates had different face finders or versions. Run each again here, which draws no new pictures."
        )
        yield _warning("gates_differ", text)
    yield from prompt_warnings.about_readers(settings.read_differently)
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
    summary = RankingSummary(
        prompts=len({line.prompt for item in items for line in item.prompts}),
        standings=[_standing(item, items) for item in items],
    )
    return summary, [*notes.general(settings, []), *_notes(settings, items)]


SCHEMA = Schema("ranking", RankingSettings, TypeAdapter(RankingItem), summarise, measured)
