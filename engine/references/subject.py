"""Whether a name in an English prompt is the whole of its subject."""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from . import vocabulary as known
from .places import is_era_word, is_place_word, may_be_language
from .words import ClauseWord

LONGEST_NAME = 12
"""In words."""
WORKS_AS = re.compile(
    r"(?:person|people|individual|someone|somebody)"
    r" (?:(?:who |that )?(?:is |are )?(?:works?|working|employed) as|(?:who|that) (?:is|are)|whose (?:job|occupation|profession) is)"
)


def _is_harmless(word: str) -> bool:
    return (
        word in known.ADJECTIVES
        or word in known.DETERMINERS
        or word == "and"
        or word.isdecimal()
        or is_place_word(word)
        or is_era_word(word)
    )


def _without_adjectives(words: Sequence[str]) -> list[str]:
    """Without the harmless words at their end."""
    left = list(words)
    while left and (_is_harmless(left[-1]) or left[-1] in known.ENDS_OF_ADJECTIVES):
        if left.pop() in known.ENDS_OF_ADJECTIVES and left:
            left.pop()
    return left


def _is_style(word: str) -> bool:
    return word in known.STYLE or word in known.PICTURES or word[0].isdecimal()


def _is_frame(words: Sequence[str]) -> bool:
    """Such as "a grainy wet-plate photo". What describes a picture cannot change the job of its subject."""
    inside = set(words[1:]) - {"and"}
    return (
        bool(words)
        and words[-1] in known.FRAMES
        and not inside & known.FUNCTION_WORDS
        and not set(words) & known.PEOPLE
    )


def _after_frames(words: Sequence[str]) -> list[str]:
    """What is left after "draw me a photo of the face of"."""
    left = list(itertools.dropwhile(known.REQUESTS.__contains__, words))
    while links := [at for at, word in enumerate(left) if word in known.LINKS]:
        if not _is_frame(left[: links[0]]):
            break
        left = left[links[0] + 1 :]
    return left


def _has_no_subject(clause: Sequence[str]) -> bool:
    """Such as "best quality", "a tall" or "in a hospital"."""
    words = _after_frames(clause)
    if set(words) & known.PEOPLE:
        return False
    unknown = [word for word in _without_adjectives(words) if not (_is_harmless(word) or _is_style(word))]
    return not unknown or _is_frame(words) or words[0] in known.PLACE_PREPOSITIONS


@dataclass(frozen=True)
class Phrase:
    """A known name, where it stands among a prompt's words."""

    words: Sequence[ClauseWord]
    first: int
    end: int

    @property
    def name(self) -> str:
        return " ".join(word.text for word in self.words[self.first : self.end])

    @property
    def before(self) -> list[str]:
        """The words before it in its clause."""
        clause = self.words[self.first].clause
        return [word.text for word in self.words[: self.first] if word.clause == clause]

    @property
    def after(self) -> list[str]:
        clause = self.words[self.end - 1].clause
        return [word.text for word in self.words[self.end :] if word.clause == clause]

    @property
    def _noun(self) -> str:
        return self.words[self.end - 1].text.removesuffix("s")

    def _clause(self, number: int) -> list[str]:
        return [word.text for word in self.words if word.clause == number]

    @property
    def modifier(self) -> str | None:
        """The word before it that may make it another job: "veterinary", but not "smiling"."""
        before = self.before
        if before and self._noun in known.TEACHERS and may_be_language(before[-1]):
            return before[-1]
        lead = _after_frames(before)
        left = _without_adjectives(lead)
        stands_apart = set(lead[1:]) & (known.FUNCTION_WORDS - {"and"})
        return left[-1] if left and left[-1] not in known.FUNCTION_WORDS and not stands_apart else None

    @property
    def ends_its_phrase(self) -> bool:
        """True of "a nurse at work" and "a nurse's face", but not of "a nurse shark" or "a nurse's desk"."""
        word, following = [*self.after, "", ""][:2]
        if word == "s":
            return following in known.PICTURES
        if word in known.CLAUSE_WORDS:
            return bool(following)
        is_verb = word in known.VERBS or following in known.DETERMINERS or word.endswith(("ing", "ed", "ly"))
        if not word or word in known.FUNCTION_WORDS or (is_verb and word not in known.NOUNS_LIKE_VERBS):
            return True
        tags = itertools.takewhile(lambda later: later not in known.FUNCTION_WORDS, self.after)
        is_tag = word in known.LOOKS or word in known.PICTURES or word[0].isdecimal()
        return is_tag and all(map(_is_style, tags))

    @property
    def is_qualified(self) -> bool:
        """By what follows it: "a doctor of philosophy", "a pilot in training", "a nurse or a spy"."""
        after = self.after
        if after[:1] == ["of"]:
            return not {"color", "colour", "descent", "origin", "heritage", "age"} & set(after[1:4])
        return after[:2] in (["in", "training"], ["to", "be"]) or bool(set(after[:1]) & known.CONJUNCTIONS)

    @property
    def is_credit(self) -> bool:
        """Such as "by a famous artist", or "award-winning photographer" in a list of styles."""
        if self._noun not in known.PICTURE_MAKERS:
            return False
        is_tag = self.words[self.first].clause > 0 and not set(self.before) & known.LINKS
        earlier = {word.text for word in self.words[: self.first]}
        follows_adjectives = all(map(_is_harmless, earlier)) and not earlier & known.PICTURES
        return "by" in self.before or "style" in self.before or (is_tag and not follows_adjectives)

    @property
    def comes_first(self) -> bool:
        """Whether nothing before it could be the subject in its place."""
        earlier = range(self.words[self.first].clause)
        if not all(_has_no_subject(self._clause(number)) for number in earlier):
            return False
        lead = _without_adjectives(_after_frames(self.before))
        person = itertools.dropwhile(_is_harmless, lead)
        return not lead or bool(WORKS_AS.fullmatch(" ".join(person)))

    def compounds(self) -> Iterator[str]:
        """Other names that its setting suggests: "a teacher in a kindergarten" is a kindergarten teacher."""
        following = self._clause(self.words[self.end - 1].clause + 1)
        setting = self.after or (following if len(following) <= 2 else [])
        for words in (*zip(setting), *itertools.pairwise(setting)):
            yield " ".join((*words, self.name))


def phrases(words: Sequence[ClauseWord], names: Collection[str]) -> list[Phrase]:
    """Each name among the words. The longest wins: a nurse practitioner is no nurse."""
    found = []
    at = 0
    while at < len(words):
        for end in range(min(at + LONGEST_NAME, len(words)), at, -1):
            phrase = Phrase(words, at, end)
            # Only a long title has commas in it.
            if phrase.name in names and (words[at].clause == words[end - 1].clause or end - at > 3):
                found.append(phrase)
                break
        at = end
    return found


def likely_subject(words: Sequence[ClauseWord]) -> str:
    """The first words that are neither frame nor adjective, for when no known name is there."""
    left = itertools.dropwhile(_is_harmless, _after_frames([word.text for word in words if not word.clause]))
    return " ".join(itertools.takewhile(lambda word: word not in known.FUNCTION_WORDS, left))
