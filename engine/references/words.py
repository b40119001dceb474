"""Text as words, in any script."""

import re
import unicodedata
from dataclasses import dataclass

# `\w` would cut Hindi and Thai words at their vowel marks.
WORD = re.compile(r"[^\s!-/:-@\[-`{-~¡«»¿´\u2000-\u206f\u3001-\u3003\u3008-\u3011，：；（）！？،]+")
CLAUSE_END = re.compile(r"[,;:.!?|<>()\[\]{}\n—–，。；：、（）]|\s-|-\s")


@dataclass(frozen=True)
class ClauseWord:
    text: str
    start: int
    clause: int
    """How many commas, stops or brackets come before it."""


def split_words(text: str) -> list[ClauseWord]:
    words: list[ClauseWord] = []
    clause = end = 0
    for found in WORD.finditer(text):
        if words and CLAUSE_END.search(text, end, found.start()):
            clause += 1
        words.append(ClauseWord(unicodedata.normalize("NFKC", found[0]).casefold(), found.start(), clause))
        end = found.end()
    return words


def plain(text: str) -> str:
    """Strip a text of case and punctuation."""
    return " ".join(word.text for word in split_words(text))


def other_number(name: str) -> str:
    """The singular of a regular English plural, or the plural of a singular."""
    for ending, other in (
        ("people$", "person"),
        ("person$", "people"),
        ("ies$", "y"),
        ("(?<=[^aeiou])y$", "ies"),
        ("(?:(?<=ch)|(?<=ss))es$", ""),
        ("(?:(?<=ch)|(?<=ss))$", "es"),
        ("s$", ""),
        ("(?<=[a-z])$", "s"),
    ):
        if re.search(ending, name):
            return re.sub(ending, other, name, count=1)
    return name
