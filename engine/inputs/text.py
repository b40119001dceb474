"""Text as people type and save it."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import chardet

from ..errors import DepictedError
from ..settings import MB, Limits
from .sizes import check_text_size

WORKBOOK, PARQUET = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"), b"PAR1"
"""How these files start."""
ROW_A_LINE = (".csv", ".tsv", ".txt", ".jsonl", ".ndjson")


def encoding_of(data: bytes) -> str | None:
    """Detect the encoding, or give None for bytes that are not text."""
    # With Baltic among the choices, a Western table that has one accent is often taken for it.
    return chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["cp1257"],
        max_bytes=len(data) + 1,
    )["encoding"]


def is_guess(encoding: str) -> bool:
    """Unicode shows in the bytes themselves, and nothing else does."""
    return not encoding.casefold().startswith(("ascii", "utf"))


@dataclass(frozen=True)
class Decoded:
    text: str
    guessed: str | None = None
    """The encoding, if it was a guess."""


def decode_text(data: bytes) -> Decoded:
    encoding = encoding_of(data)
    if encoding is None:
        raise DepictedError("The file is not text; save it as UTF-8 text, CSV or xlsx.")
    return Decoded(_decode(data, encoding), encoding if is_guess(encoding) else None)


def _decode(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).lstrip("\ufeff").rstrip("\x1a\x00")
    except LookupError as error:
        raise DepictedError(
            f"There is no encoding “{encoding[:40]}”; give one such as mac_roman, cp1252 or shift_jis."
        ) from error
    except UnicodeError as error:
        raise DepictedError(
            f"The file is not all in {encoding[:40]}; save it again as UTF-8, or give another encoding."
        ) from error


def with_encoding(data: bytes, encoding: str | None) -> bytes:
    """Recode a text file as UTF-8, with the user's encoding in place of our guess."""
    # One command may read several files, and only some of them be in that encoding.
    if not encoding or data.startswith((*WORKBOOK, PARQUET)) or not is_guess(encoding_of(data) or ""):
        return data
    return _decode(data, encoding).encode(errors="ignore")


def read_bytes(path: Path, limits: Limits, encoding: str | None = None) -> bytes:
    """Read a table or a text file that is within the limit."""
    if not path.exists() or path.is_dir():
        raise DepictedError(f"There is no file at {path}; check the path.")
    if path.stat().st_size > limits.table_mb * MB:
        raise DepictedError(f"The file is over the limit of {limits.table_mb} MB; use a smaller one.")
    if path.suffix.casefold() in ROW_A_LINE and path.is_file():
        with path.open("rb") as stream:
            check_text_size(stream)
    return with_encoding(path.read_bytes(), encoding)


def tidy(text: str) -> str:
    visible = re.sub("[\ufeff\u200b\ud800-\udfff\x00-\x08\x0e-\x1f]", "", text)
    return " ".join(unicodedata.normalize("NFC", visible).split())


def numbered(lines: Iterable[str]) -> list[tuple[int, str]]:
    """Give the lines that hold anything, each with its number among them all."""
    return [(number, line) for number, line in enumerate(lines, 1) if line.strip()]


def checked(text: str, limits: Limits, what: str = "prompt") -> str:
    if len(text) > limits.characters:
        raise DepictedError(
            f"The {what} has {len(text):,} characters and the limit is {limits.characters:,}; shorten it."
        )
    if not tidy(text):
        raise DepictedError(f"The {what} is empty; type a few words.")
    return tidy(text)


def checked_all(texts: Iterable[str], limits: Limits, what: str = "text") -> list[str]:
    return [checked(text, limits, what) for text in texts]
