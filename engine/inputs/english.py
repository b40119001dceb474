"""Articles and plurals for words that we put into a sentence."""

import functools
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import inflect


@functools.cache
def _engine() -> "inflect.engine":
    # Importing it takes two seconds, so it waits until it is needed.
    import inflect

    engine = inflect.engine()
    engine.defa("U[XI]")
    return engine


@functools.lru_cache(4096)
def _takes_an(word: str) -> bool:
    return _engine().a(word).startswith("an ")


def articles(text: str) -> str:
    """Put "a" or "an" right after words have been swapped in."""

    def fitted(found: re.Match[str]) -> str:
        letter, word = found.groups()
        return f"{letter}n {word}" if _takes_an(word) else f"{letter} {word}"

    return re.sub(r"\b([Aa])n? ([\w-]+)", fitted, " ".join(text.split()))


def plural(name: str) -> str:
    """The plural of a phrase that ends in its noun."""
    start, space, noun = name.rpartition(" ")
    if noun.isupper():
        return f"{name}s"
    return start + space + _engine().plural_noun(noun)
