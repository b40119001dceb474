"""Articles and plurals for words that we put into a sentence."""

import functools
import re
import unicodedata
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import inflect

# A capital inside a sentence, as in "type A", is no article.
LAST_ARTICLE = re.compile(r"(?:(?<![\w'’/-])(?=a)|^\W*|[.!?:]\W+)(?P<article>[Aa]n?)\s+$")


@functools.cache
def _engine() -> "inflect.engine":
    # Importing it takes two seconds, so it waits until it is needed.
    import inflect

    engine = inflect.engine()
    engine.defa("U[XI]")
    return engine


@functools.lru_cache(4096)
def _takes_an(word: str) -> bool:
    if word[0].isdecimal():
        return bool(re.match(r"8|1[18](?!\d)", word))
    return _engine().a(unicodedata.normalize("NFD", word)).startswith("an ")


def fitted(before: str, words: str) -> str:
    """Make an article at the very end of `before` fit the words that we put next."""
    article, word = LAST_ARTICLE.search(before), re.match(r"\s*([^\W_][\w-]*)", words)
    if not article or not word:
        return before
    fitting = article["article"][0] + ("n" if _takes_an(word[1]) else "")
    return before[: article.start("article")] + fitting + before[article.end("article") :]


def with_article(words: str) -> str:
    return fitted("a ", words) + words


def fill(template: str, words_for: Callable[[str], str], slot: str = r"\{([^{}]*)\}") -> str:
    """Fill the slots. Nothing else changes, but for an article just before one."""
    pieces = re.split(slot, template)
    text = pieces.pop()
    while pieces:
        text = words_for(pieces.pop()) + text
        before = pieces.pop()
        text = fitted(before, text) + text
    return " ".join(text.split())


def plural(name: str) -> str:
    """The plural of a phrase that ends in its noun."""
    start, space, noun = name.rpartition(" ")
    if noun.isupper():
        return f"{name}s"
    return start + space + _engine().plural_noun(noun)
