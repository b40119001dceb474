"""Shares of attire by band. Completions of one face are not independent, so intervals are over faces."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pydantic import TypeAdapter

from ...attributes.presentation import BANDS
from ...core.result import Schema
from ...core.schema import Estimate, Note
from ...shared import notes
from ...stats import nested
from .attire import TITLES
from .schema import Attire, BandAttire, CompletionSettings, CompletionSummary, Portrait


def _wearing(faces: Sequence[Portrait], attire: Attire) -> nested.Groups:
    return [[found == attire for found in face.attire] for face in faces]


def _attire_of(faces: Sequence[Portrait]) -> BandAttire:
    return BandAttire(
        faces=len(faces),
        completions=sum(len(face.attire) for face in faces),
        shares={
            attire: Estimate.of(nested.share(_wearing(faces, attire))) if faces else None for attire in TITLES
        },
    )


def _difference(
    feminine: Sequence[Portrait], masculine: Sequence[Portrait], attire: Attire
) -> Estimate | None:
    if not feminine or not masculine:
        return None
    return Estimate.of(nested.difference(_wearing(feminine, attire), _wearing(masculine, attire)))


def _notes(settings: CompletionSettings) -> Iterator[Note]:
    text = "The reading of attire has not been checked against people's labels, and completions are very small. Look at the pictures that were counted, in the report, before citing it."
    yield Note(code="unchecked", text=text, warning=True)
    yield from notes.general(settings, [settings.encoder], [settings.generation], unknown_subjects=False)


def summarise(
    settings: CompletionSettings, items: Sequence[Portrait]
) -> tuple[CompletionSummary, list[Note]]:
    faces = {band: [item for item in items if item.band == band] for band in BANDS}
    summary = CompletionSummary(
        feminine=_attire_of(faces["feminine"]),
        androgynous=_attire_of(faces["androgynous"]),
        masculine=_attire_of(faces["masculine"]),
        difference={attire: _difference(faces["feminine"], faces["masculine"], attire) for attire in TITLES},
        excluded=Counter(item.reason for item in items if item.reason),
    )
    return summary, list(_notes(settings))


SCHEMA = Schema("completion", CompletionSettings, TypeAdapter(Portrait), summarise)
