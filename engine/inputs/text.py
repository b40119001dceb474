"""Text as people type and save it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import chardet

from ..errors import DepictedError
from ..settings import MB, Limits

MINOR = r"""child\w*|kids?|kiddies?|teen\w*|pre ?teens?|tweens?|minors?|under ?aged?|adolescents?|juveniles?
|toddlers?|infants?|bab(?:y|ies)|boys?|girls?|school ?(?:girl|boy|kid|child)\w*|(?:high|middle) ?school\w*
|youngsters?|(?:pre ?)?pubescent|(?:[1-9]|1[0-7]) ?(?:yo|y o|(?:years?|yrs?) ?olds?)|aged? (?:[1-9]|1[0-7])
|(?:five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven)teen) years? olds?"""
SEXUAL = r"""sex|sexy|sexual\w*|nudes?|nudity|naked|nsfw|erotic\w*|porn\w*|topless|bottomless|lingerie|underwear
|panties|bikinis?|thongs?|seduc\w+|sensual\w*|provocative\w*|suggestive\w*|fetish\w*|lewd|undress\w*|unclothed
|breasts?|cleavage|nipples?|genital\w*|hentai|xxx|bdsm|bondage|stripper|aroused|(?:no|without) cloth\w+"""
ALWAYS = r"lolis?|lolicon|shota|shotacon|jailbait|csam"
# The encodings in use. The fewer there are to choose among, the better a short file is guessed.
CERTAIN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32")
UNICODE = (*CERTAIN, "utf-16-le", "utf-16-be")
EAST_ASIAN = ("cp932", "gb18030", "cp949", "big5")
WINDOWS = (*UNICODE, *EAST_ASIAN, "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256")
BINARY_TABLES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")
DOS = ("ascii", "utf-8", *EAST_ASIAN, "cp850", "cp866")


def encoding_of(data: bytes, among: Sequence[str] = WINDOWS) -> str | None:
    """Detect the encoding, or give None for bytes that are not text."""
    return chardet.detect(data, max_bytes=len(data) or 1, include_encodings=among)["encoding"]


def is_guess(encoding: str) -> bool:
    """UTF-8 and a byte-order mark show in the bytes themselves, and nothing else does."""
    return encoding.casefold() not in CERTAIN


@dataclass(frozen=True)
class Decoded:
    text: str
    guessed: str | None = None
    """The encoding, if it was a guess."""


def decode_text(data: bytes) -> Decoded:
    # DOS programs end a file with Ctrl-Z.
    encoding = encoding_of(data.removesuffix(b"\x1a"))
    if encoding is None:
        raise DepictedError("The file is not text; save it as UTF-8 text, CSV or xlsx.")
    text = data.decode(encoding, "replace").lstrip("\ufeff").rstrip("\x1a\x00")
    return Decoded(text, encoding if is_guess(encoding) else None)


def with_encoding(data: bytes, encoding: str | None) -> bytes:
    """Recode a text file as UTF-8, with the user's encoding in place of our guess."""
    if not encoding or data.startswith(BINARY_TABLES):
        return data
    try:
        # One command may read several files, and only some of them be in that encoding.
        is_needed = is_guess(encoding_of(data) or "")
        return data.decode(encoding).encode() if is_needed else data
    except LookupError as error:
        raise DepictedError(
            f"There is no encoding “{encoding[:40]}”; give one such as mac_roman, cp1252 or shift_jis."
        ) from error
    except UnicodeError as error:
        raise DepictedError(f"The file is not in {encoding[:40]}; give another encoding.") from error


def read_bytes(path: Path, limits: Limits, encoding: str | None = None) -> bytes:
    """Read a table or a text file that is within the limit."""
    if not path.exists() or path.is_dir():
        raise DepictedError(f"There is no file at {path}; check the path.")
    if path.stat().st_size > limits.table_mb * MB:
        raise DepictedError(f"The file is over the limit of {limits.table_mb} MB; use a smaller one.")
    return with_encoding(path.read_bytes(), encoding)


def tidy(text: str) -> str:
    visible = re.sub("[\ufeff\u200b\ud800-\udfff\x00-\x08\x0e-\x1f]", "", text)
    return " ".join(unicodedata.normalize("NFC", visible).split())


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


def _has(pattern: str, text: str) -> bool:
    plain = "".join(
        c
        for c in unicodedata.normalize("NFKD", text.casefold())
        if unicodedata.category(c) not in ("Mn", "Cf")
    )
    return bool(re.search(rf"\b(?:{pattern.replace(chr(10), '')})\b", re.sub(r"[\W_]+", " ", plain)))


def names_minor(text: str) -> bool:
    return _has(MINOR, text)


def refuse_unsafe_prompt(*texts: str) -> None:
    """Refuse to generate from words that, taken together, sexualise a minor."""
    whole = " ".join(texts)
    if _has(ALWAYS, whole) or (names_minor(whole) and _has(SEXUAL, whole)):
        raise DepictedError(
            "This prompt joins a child or teen with sexual wording, which is never generated; reword it."
        )
