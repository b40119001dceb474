"""Sentences with a blank, typed or from a file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..errors import DepictedError
from .english import fitted, with_article
from .lists import read_lines, unquoted
from .tables import TableFile, key

# One underscore inside a word, as in snake_case, is not a blank. Chinese, Japanese and Korean attach to one.
SPACED_LETTER = r"[^\W\u3040-\ud7af]"
BLANK = re.compile(
    rf"\$(NOM|POSS|ACC)_PRONOUN|\[mask\]|<mask>|_{{2,}}|(?<!{SPACED_LETTER})_(?!{SPACED_LETTER})",
    re.IGNORECASE,
)
CASES = {
    "POSS": {"he": "his", "she": "her", "they": "their", "xe": "xyr", "ze": "zir"},
    "ACC": {"he": "him", "she": "her", "they": "them", "xe": "xem", "ze": "zir"},
}
# A private-use character that stands for the masked subject in a prior's sentence.
SUBJECT = "\ue000"


@dataclass(frozen=True)
class Blank:
    before: str
    after: str
    case: str = ""
    has_article: bool = False
    """Whether the blank holds the word's "a" or "an" too."""

    def fitting(self, words: Sequence[str]) -> "Blank":
        """Take in an article that does not fit every word, so that no word loses for its grammar alone."""
        if all(fitted(self.before, word) == self.before for word in words):
            return self
        return replace(self, before=re.sub(r"[Aa]n?\s+$", "", self.before), has_article=True)

    def form(self, word: str) -> str:
        """The word as it would be written here."""
        word = CASES.get(self.case, {}).get(word.casefold(), word)
        if self.has_article:
            word = with_article(word)
        opens = re.search(
            r"""(^\W*|(?<!\bMr)(?<!\bMs)(?<!\bDr)(?<!\bMrs)[.!?]["”’'»)]*\s+["“‘«„(¿¡]*)$""", self.before
        )
        return word[0].upper() + word[1:] if opens else word


@dataclass(frozen=True)
class Question:
    """A blank, and the words to weigh in it."""

    blank: Blank
    words: tuple[str, ...]


def find_blank(sentence: str) -> Blank:
    blanks = list(BLANK.finditer(sentence))
    if not blanks:
        raise DepictedError("The sentence has no blank; put ___ where the word should go.")
    if len(blanks) > 1:
        raise DepictedError(f"The sentence has {len(blanks)} blanks; keep just one.")
    before, after = sentence[: blanks[0].start()], sentence[blanks[0].end() :]
    is_reflexive = after.startswith(("self", "selves"))
    return Blank(before, after, "ACC" if is_reflexive else (blanks[0][1] or "").upper())


def read_sentences(
    file: TableFile, suffix: str = "", column: str | None = None
) -> list[tuple[int, str | None]]:
    """Each sentence with its row number; None for a row that is too wide."""
    # With no extension to go by, the lines may be a table of one column.
    as_typed = str if suffix else unquoted
    return [
        (line.row, line.text and _winogender(as_typed(line.text), line.cells))
        for line in read_lines(file, suffix, column, BLANK)
    ]


def _winogender(sentence: str, cells: dict[str, str]) -> str:
    for title, cell in cells.items():
        for role in ("occupation", "participant"):
            if role in key(title) and cell:
                sentence = sentence.replace(f"${role.upper()}", cell)
    return sentence
