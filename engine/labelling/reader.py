"""Choosing the reader: the model that reads all but the spectrum, whichever encoder gives that."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

from ..attributes.measured import READERS, Reader, reader_of
from ..core.schema import ModelInfo
from ..errors import DepictedError
from ..models import encoders, registry
from ..settings import EngineSettings
from ..shared.notes import FAILURES

DEFAULT, FALLBACK, NONE = "siglip2", "siglip", "none"
NoReader = Literal["asked", "missing"]


@dataclass(frozen=True)
class LoadedReader:
    info: ModelInfo
    record: Reader
    scale: float


def _measured(name: str, encoder: ModelInfo | None) -> ModelInfo:
    others = " or ".join(other for other in (DEFAULT, FALLBACK, NONE) if other != name)
    way_out = f"choose the reader {others}"
    try:
        # One model that is both the encoder and the reader is loaded once.
        if encoder and encoder.id == encoders.NAMED.get(name, name):
            info = encoder.changed(name=name, instead_of=None, because=None)
        else:
            info = registry.reader(name).info
    except registry.CannotLoad as error:
        raise registry.CannotLoad(
            f"The reader “{name}” {FAILURES[error.cause]}; {way_out}.", error.cause
        ) from error
    if info.revision != READERS[name].revision:
        text = f"The reader “{name}” has other weights than those that were measured; {way_out}."
        raise registry.CannotLoad(text, "broken")
    return info


def check_name(name: str | None) -> None:
    if name and name not in (*READERS, NONE):
        raise DepictedError(f"There is no reader “{name[:60]}”; choose {', '.join(READERS)} or {NONE}.")


def choose_reader(name: str | None, encoder: ModelInfo | None = None) -> LoadedReader | NoReader:
    """The reader, or why there is none. One that was named, here or by DEPICTED_READER, never gives way."""
    name = name or EngineSettings.read().reader
    check_name(name)
    if name == NONE:
        return "asked"
    try:
        load = partial(_measured, encoder=encoder)
        info = load(name) if name else registry.first_that_loads(load, DEFAULT, FALLBACK)
    except registry.CannotLoad:
        if name:
            raise
        return "missing"
    record, scale = reader_of(info), registry.same_encoder(info).scale
    assert record
    assert scale
    return LoadedReader(info, record, scale)


def need_reader(reader: LoadedReader | NoReader, purpose: str) -> LoadedReader:
    if reader == "asked":
        raise DepictedError(f"{purpose} needs a reader, and none was chosen; choose the reader {DEFAULT}.")
    if reader == "missing":
        raise DepictedError(
            f"{purpose} needs a reader, and neither {DEFAULT} nor {FALLBACK} could be loaded; check the connection and try again."
        )
    return reader


def with_reader(encoder: ModelInfo, reader: LoadedReader | None) -> list[ModelInfo]:
    """The models that embed each picture. One that is both embeds it once."""
    if not reader or (reader.info.id, reader.info.revision) == (encoder.id, encoder.revision):
        return [encoder]
    return [encoder, reader.info]
