"""Telling English from other languages, also in a sentence of a few words."""

import re
from collections.abc import Sequence

import py3langid

WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")
NOT_FOREIGN = ("en", "pcm", "zxx")
"""English, Nigerian Pidgin, which informal English is taken for, and text in no language."""
SLIGHT, CLEAR, OVERWHELMING = 5, 12, 45
"""Log odds of another language against English."""


def _log_odds(words: Sequence[str]) -> dict[str, float]:
    # The spaces let the identifier see how the first word starts and the last one ends.
    scores = dict(py3langid.rank(f" {' '.join(words).lower()} "))
    return {language: score - scores["en"] for language, score in scores.items()}


def is_foreign(sentence: str) -> bool:
    """Say whether a sentence is clearly not English.

    A name or a loan word can outweigh the rest of a short English sentence. So the words with no capital must be
    foreign by themselves, and in a close case none of them may be plainly English.
    """
    words = WORD.findall(sentence)
    odds = _log_odds(words)
    language = max((code for code in odds if code not in NOT_FOREIGN), key=odds.__getitem__)
    if odds[language] < CLEAR:
        return False
    common = [word for word in words if not word[0].isupper()] or words
    without_names = _log_odds(common)[language]
    if without_names >= OVERWHELMING:
        return True
    return without_names >= SLIGHT and all(_log_odds([word])[language] > -SLIGHT for word in common)
