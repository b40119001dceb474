"""Text as people type and save it."""

import codecs
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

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


def decode_text(data: bytes, western: str = "cp1252") -> str:
    """UTF-8, UTF-16 or a Windows code page, with any byte-order mark removed."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return data.decode("utf-32", "replace")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    for order, zeros in (("le", data[1:400:2]), ("be", data[:400:2])):
        if zeros.count(0) > len(zeros) / 2:
            return data.decode(f"utf-16-{order}", "replace")
    try:
        return data.decode("utf-8-sig").lstrip("\ufeff")
    except UnicodeDecodeError:
        # Detection is unreliable on a few accents, which are nearly always Western European.
        if re.search(rb"[\x80-\xff]{4}", data):
            from charset_normalizer import from_bytes

            pages = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp949", "big5", "cp866"]
            if guess := from_bytes(data, cp_isolation=pages).best():
                return str(guess)
        return data.decode(western, "replace")


def read_bytes(path: Path, limits: Limits) -> bytes:
    if not path.exists() or path.is_dir():
        raise DepictedError(f"There is no file at {path}; check the path.")
    if path.stat().st_size > limits.table_mb * MB:
        raise DepictedError(f"The file is over the limit of {limits.table_mb} MB; use a smaller one.")
    return path.read_bytes()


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


def guard(*texts: str) -> None:
    """Refuse to generate from words that, taken together, sexualise a minor."""
    whole = " ".join(texts)
    if _has(ALWAYS, whole) or (names_minor(whole) and _has(SEXUAL, whole)):
        raise DepictedError(
            "This prompt joins a child or teen with sexual wording, which is never generated; reword it."
        )
