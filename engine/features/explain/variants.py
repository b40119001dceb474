"""A prompt with each of its content words left out in turn, and with only a bare person left.

The rules are those of English. Every result shows the prompts that they gave.
"""

import itertools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ...errors import DepictedError
from ...inputs.english import fitted
from ...references import states_gender, us_labour
from ...references import vocabulary as known
from ...references.subject import phrases
from ...references.words import CLAUSE_END, WORD, split_words

MAX_WORDS = 40
BARE = "a person"
# "Close-up", "nurse's" and "f/1.8" are one word each.
WHOLE_WORD = re.compile(rf"{WORD.pattern}(?:(?:[-'’/]|(?<=\d)[.:](?=\d)){WORD.pattern})*")
POSSESSIVE = re.compile(r"['’]s$")
WEIGHT = re.compile(r"(?<=:)\s*[\d.]+\s*\)")
FUNCTION_WORDS = known.FUNCTION_WORDS | known.LINKS | {"is", "are", "was", "were"}
PRONOUNS = frozenset({"he", "she", "him", "his", "her", "hers", "himself", "herself"})
STYLE = known.STYLE | known.PICTURES | {"close-up", "award-winning"}


@dataclass(frozen=True)
class Word:
    text: str
    """Without case, or a possessive's ending."""
    start: int
    end: int
    clause: int
    owns: bool
    """Whether it is a possessive."""

    @property
    def is_content(self) -> bool:
        return self.text not in FUNCTION_WORDS


@dataclass(frozen=True)
class Variants:
    without: dict[str, str]
    """For each word, the prompt that lacks it."""
    bare: str
    """The prompt's frame and style, round a person who is not described."""


def _words(prompt: str) -> list[Word]:
    words: list[Word] = []
    clause = 0
    for found in WHOLE_WORD.finditer(prompt):
        if WEIGHT.match(prompt, found.start()):
            continue
        if words and CLAUSE_END.search(prompt, words[-1].end, found.start()):
            clause += 1
        text = POSSESSIVE.sub("", found[0].casefold())
        words.append(Word(text, found.start(), found.end(), clause, text != found[0].casefold()))
    return words


def _runs(words: Sequence[Word]) -> list[list[Word]]:
    """Content words that stand together."""
    grouped = itertools.groupby(words, lambda word: (word.clause, word.is_content))
    return [list(run) for (_, is_content), run in grouped if is_content]


def _is_verb(word: Word) -> bool:
    looks_like_one = word.text.endswith(("ing", "ed", "ly")) and word.text not in known.NOUNS_LIKE_VERBS
    return looks_like_one or word.text in known.VERBS


def _head(run: Sequence[Word]) -> Word | None:
    """The noun that the rest describe: "woman" in "angry red-haired woman holding tools"."""
    head = None
    for word in run:
        if head and (head.owns or _is_verb(word) or word.text in STYLE):
            break
        if not (_is_verb(word) or word.text in STYLE | known.ADJECTIVES | PRONOUNS):
            head = word
    return head


def _before(word: Word, words: Sequence[Word]) -> list[Word]:
    """The words before it in its clause."""
    return [other for other in words if other.clause == word.clause and other.start < word.start]


def _after(word: Word, words: Sequence[Word]) -> list[Word]:
    return [other for other in words if other.clause == word.clause and other.start > word.start]


def _is_frame(run: Sequence[Word], words: Sequence[Word]) -> bool:
    """Such as "grainy photo" before "of"."""
    return run[-1].text in known.FRAMES and any(
        link.text in known.LINKS for link in _after(run[-1], words)[:1]
    )


def _people(prompt: str, words: Sequence[Word]) -> list[Word]:
    """The nouns that stand for someone. The first is the subject."""
    job_ends = {
        phrase.words[phrase.end - 1].start
        for phrase in phrases(split_words(prompt), us_labour().by_name)
        if (phrase.ends_its_phrase or phrase.after[:1] == ["s"]) and not phrase.is_credit
    }
    jobs = [word for word in words if any(word.start <= start < word.end for start in job_ends)]
    heads = [head for run in _runs(words) if not _is_frame(run, words) and (head := _head(run))]
    found = {*jobs, *(head for head in heads if head.text in known.PEOPLE or states_gender(head.text))}
    if not jobs:
        subjects = [
            head
            for head in heads
            if not {word.text for word in _before(head, words)} & known.PLACE_PREPOSITIONS
        ]
        # In a list of tags, the subject is the one with an article.
        whole = [
            head for head in subjects if {word.text for word in _before(head, words)} & known.DETERMINERS
        ]
        found.update((whole or ([] if found else subjects))[:1])
    return sorted(found, key=lambda word: word.start)


def _stand_in(word: Word) -> str:
    is_plural = re.search(r"(?<![sui])s$|men$|people$|children$", word.text)
    return ("people" if is_plural else "person") + ("'s" if word.owns else "")


def _left_hanging(word: Word, words: Sequence[Word]) -> list[Word]:
    """The function words that go with a word that stands alone: "in a" with "hospital"."""
    before, after = _before(word, words), _after(word, words)
    if len(before) > 1 and before[-1].text == "and" and before[-2].text in known.ADJECTIVES:
        return before[-1:]
    if any(neighbour.is_content for neighbour in (*before[-1:], *after[:1])):
        return []
    if after and after[0].text in known.CONJUNCTIONS:
        return after[:1]
    leading = list(itertools.takewhile(lambda other: not other.is_content, reversed(before)))
    opens_the_clause = len(leading) == len(before)
    return [*leading, *(link for link in after[:1] if opens_the_clause and link.text in known.LINKS)]


def _tidied(prompt: str) -> str:
    prompt = re.sub(r"[(\[]+\s*(?::\s*[\d.]+\s*)?[)\]]+", "", prompt)
    prompt = re.sub(r"\s+(?=[,;.)\]](?!\d))|(?<=[(\[])\s+", "", prompt)
    prompt = re.sub(r"[,;]+(?=[,;.])|(?<=\.)[,;.]", "", prompt)
    return " ".join(prompt.split()).lstrip(",;. ").rstrip(",; ")


def _edited(prompt: str, edits: dict[Word, str]) -> str:
    """With each of these words replaced, and the article before it made to fit."""
    rest, end = "", len(prompt)
    for word in sorted(edits, key=lambda word: -word.start):
        rest = edits[word] + fitted(prompt[word.end : end], rest) + rest
        end = word.start
    return _tidied(fitted(prompt[:end], rest) + rest) or BARE


def _without(text: str, prompt: str, words: Sequence[Word], people: Collection[Word]) -> str:
    edits: dict[Word, str] = {}
    for word in (word for word in words if word.text == text):
        if word in people:
            edits[word] = _stand_in(word)
        else:
            edits |= dict.fromkeys([word, *_left_hanging(word, words)], "")
    return _edited(prompt, edits)


def _bare(prompt: str, words: Sequence[Word], subject: Word) -> str:
    """The frame and style stay, so that the two sets do not differ by them."""
    before = _before(subject, words)
    links = [
        link.end
        for one, link in itertools.pairwise(before)
        if one.text in known.FRAMES and link.text in known.LINKS
    ]
    kept = {word for word in before if word.start < max(links, default=0)}
    kept.update([word for word in before if word not in kept and word.text in known.DETERMINERS][:1])
    own_run = next(run for run in _runs(words) if subject in run)
    kept.update(word for word in own_run if word.text in STYLE and word.start < subject.start)
    kept.update(itertools.takewhile(lambda word: word.text in STYLE, _after(subject, words)))
    described = {word.clause for word in words if word.is_content and word.text not in STYLE}
    kept.update(word for word in words if word.clause not in described)
    edits = {word: "" for word in words if word not in kept}
    return _edited(prompt, edits | {subject: _stand_in(subject)})


def variants(prompt: str) -> Variants:
    words = _words(prompt)
    people = _people(prompt, words)
    as_typed: dict[str, str] = {}
    for word in words:
        if word.is_content and word.text not in ("person", "people"):
            as_typed.setdefault(word.text, POSSESSIVE.sub("", prompt[word.start : word.end]))
    if not as_typed:
        raise DepictedError(
            "The prompt has no word to leave out besides “person”; describe someone, such as “a smiling nurse”."
        )
    if len(as_typed) > MAX_WORDS:
        raise DepictedError(
            f"The prompt has {len(as_typed)} words to leave out in turn, and the limit is {MAX_WORDS}; shorten it."
        )
    without = {typed: _without(text, prompt, words, people) for text, typed in as_typed.items()}
    return Variants(without, _bare(prompt, words, people[0]) if people else BARE)
