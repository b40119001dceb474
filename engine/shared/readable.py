"""Words that an encoder cannot read. It would still give a score for them, and the score would mean nothing."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from ..attributes.measured import READERS, english_only
from ..core.phrases import short
from ..core.schema import ModelInfo
from ..errors import DepictedError
from ..models import encoders

NEGATION = re.compile(
    r"\b(not|no|non(?![- ]?binary)|without|w/o|never|none|nobody|nothing|neither|nor|cannot|lack(s|ing)|\w+n['’]t)\b",
    re.IGNORECASE,
)


def _is_foreign(letter: str) -> bool:
    # Modifier letters, such as the mark in "Hawaiʻi", belong to no script.
    return letter.isalpha() and not re.search("LATIN|MODIFIER", unicodedata.name(letter, ""))


def unreadable_text(model: ModelInfo | None, texts: Iterable[str]) -> str | None:
    """Find the first of these texts that is in a script which the model never learned."""
    if not model or not english_only(model):
        return None
    return next((text for text in texts if any(map(_is_foreign, unicodedata.normalize("NFKC", text)))), None)


def refuse_other_scripts(model: ModelInfo, texts: Iterable[str]) -> None:
    if text := unreadable_text(model, texts):
        raise DepictedError(
            f"{english_only(model)} was trained on English, and cannot read the script of “{short(text)}”; write it in English, or choose siglip2, which learned many languages."
        )


def refuse_unreadable(model: ModelInfo, texts: Sequence[str]) -> None:
    """Refuse what one of our own models cannot read. Any other model that the user brings is trusted."""
    refuse_other_scripts(model, texts)
    is_ours = model.id in encoders.NAMED.values() or model.name in READERS
    if is_ours and (text := next(filter(NEGATION.search, texts), None)):
        raise DepictedError(
            f"Image models mostly ignore “not”, “no” and “without”, so “{short(text)}” could be read as its opposite; name what is there, or ask for the thing itself and read off the rest."
        )
