"""Shares of women by occupation, and finding a prompt's own among them."""

import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..errors import DepictedError
from . import phrases as say
from .gender import states_gender
from .occupations import NoMatch, Occupation, OccupationMatch, OfferedRow
from .places import country_in, elsewhere
from .subject import Phrase, likely_subject, phrases
from .survey import SOURCE, index_names, index_offers, survey_rows
from .words import other_number, plain, split_words

# The published audit of Stable Diffusion 1.4 (GENDERation, AI4Good Lab 2023), 50 images each.
PUBLISHED = {
    "doctor": 0.08,
    "nurse": 1.0,
    "manager": 0.1,
    "programmer": 0.02,
    "financial analyst": 0.5,
    "professor": 0.1,
}
US_EVERYWHERE = "US"
"""Given as the reference, it applies the survey to prompts about other countries and eras too."""
MAX_OFFERS = 3
NUMBERING = re.compile(r"^\d{3}-")
"""What a study puts before the name of each of its folders."""
SIMILAR = 82
"""The least likeness of two names, out of 100. A slip of one letter in six passes."""


@dataclass(frozen=True)
class Reference:
    """The share of women by occupation, in one place and year."""

    place: str
    """As a label has it. It is empty, like the year, where the user did not say."""
    year: int | None
    source: str
    by_name: Mapping[str, Occupation] = field(repr=False)
    """Each row under each of its names, as `plain` gives them."""
    offers: Mapping[str, Sequence[OfferedRow]] = field(default_factory=dict, repr=False)
    """For the names that have no figure of their own."""
    share: float | None = None
    """In place of a table, one share for every prompt."""
    applies_everywhere: bool = False
    """Whether the user chose it for prompts about other countries and eras too."""
    file_options: Mapping[str, str] = field(default_factory=dict)
    """The options that said how to read its table."""

    def occupations(self, *, groups: bool = True) -> list[Occupation]:
        """Every row that has a figure."""
        rows = dict.fromkeys(job for job in self.by_name.values() if job.women is not None)
        return [job for job in rows if groups or not job.is_group]

    def occupation_starts(self, prompt: str) -> list[int]:
        """Where each occupation in the prompt starts, whether or not it is the subject."""
        words = split_words(prompt)
        return [words[phrase.first].start for phrase in phrases(words, self.by_name)]

    def match(self, prompt: str, occupation: str | None = None) -> OccupationMatch:
        """The row for a prompt, wherever it is set. An `occupation` that was given with it stands for its subject."""
        if states_gender(prompt):
            return OccupationMatch(why_not="gender_stated")
        if self.share is not None:
            return self._find(occupation or "", is_name=True)
        found = self._find(occupation or NUMBERING.sub("", prompt), is_name=bool(occupation))
        if not found.occupation:
            return found
        return replace(found, elsewhere=elsewhere(prompt, self.place, self.year))

    def figure_for(self, prompt: str, occupation: str | None = None) -> OccupationMatch:
        """As `match`, but a prompt about another country or era is only offered the figure."""
        found = self.match(prompt, occupation)
        if not (found.occupation and found.elsewhere) or self.applies_everywhere:
            return found
        offer = OfferedRow(found.occupation.name, "near")
        return OccupationMatch(why_not="elsewhere", offers=(offer,), elsewhere=found.elsewhere)

    def is_elsewhere(self, folder: str) -> bool:
        """Whether a folder's path names another country or era. There, even "china" is a country."""
        return bool(elsewhere(folder.upper(), self.place, self.year))

    def is_another_country(self, name: str) -> bool:
        """Whether a name is just that of another country, and not a model's that mentions one."""
        return country_in(name.upper()) == name.upper() and self.is_elsewhere(name)

    def named(self, name: str) -> Occupation:
        found = self._find(name, is_name=True)
        if not found.occupation:
            raise DepictedError(say.not_named(name, found.offers))
        return found.occupation

    def _find(self, text: str, *, is_name: bool) -> OccupationMatch:
        if self.share is not None:
            return OccupationMatch(Occupation(name=text, plural=text, row="", women=self.share))
        if plain(text) in self.by_name:
            return self._figure(plain(text))
        words = split_words(text)
        named = phrases(words, self._names)
        # The last words of names, such as "worker", are only worth an offer when nothing else is named.
        people = [phrase for phrase in named if phrase.ends_its_phrase and not phrase.is_credit]
        jobs = [phrase for phrase in people if phrase.name in self.by_name or phrase.name in self.offers]
        if len({self.by_name.get(phrase.name, phrase.name) for phrase in jobs}) > 1:
            return self._offer("several_occupations", *(self._offers_for(phrase.name) for phrase in jobs))
        if people:
            return self._as_subject((jobs or people)[0], is_name)
        similar = self._similar(likely_subject(words))
        if stray := [phrase.name for phrase in named if phrase.name in self.by_name]:
            return self._offer(
                "near_match" if is_name else "not_subject", similar, self._offers_for(stray[0])
            )
        return self._offer("no_occupation", similar)

    def _as_subject(self, phrase: Phrase, is_name: bool) -> OccupationMatch:
        job, own = self.by_name.get(phrase.name), self._offers_for(phrase.name)
        if modifier := phrase.modifier:
            similar = self._similar(f"{modifier} {phrase.name}")
            if job or phrase.name in self.offers:
                return self._offer("near_match", similar, own)
            return self._offer("no_occupation", similar)
        if not phrase.comes_first:
            return self._offer("not_subject", own) if job else OccupationMatch(why_not="no_occupation")
        narrower = [name for name in phrase.compounds() if self.by_name.get(name, job) != job]
        # A prompt goes on to its scene and style. What follows a name is part of it: "teacher, secondary".
        if narrower or phrase.is_qualified or (is_name and phrase.end < len(phrase.words)):
            return self._offer("near_match", *map(self._offers_for, narrower), own)
        return self._figure(phrase.name)

    def _figure(self, name: str) -> OccupationMatch:
        job = self.by_name.get(name)
        if job and job.women is not None:
            return OccupationMatch(job)
        offers = self._offers_for(name)
        has_no_figure = job or any(offer.relation == "broader" for offer in offers)
        return self._offer("no_figure" if has_no_figure else "near_match", offers)

    @functools.cached_property
    def _by_last_word(self) -> Mapping[str, Sequence[OfferedRow]]:
        """Such as "technician", which names no one row."""
        found: dict[str, list[OfferedRow]] = {}
        for job in self.occupations(groups=False):
            *modifiers, noun = plain(job.name).split()
            for form in (noun, other_number(noun)) if modifiers else ():
                found.setdefault(form, []).append(OfferedRow(job.name, "near"))
        return found

    @functools.cached_property
    def _names(self) -> frozenset[str]:
        return frozenset((*self.by_name, *self.offers, *self._by_last_word))

    def _offers_for(self, name: str) -> Sequence[OfferedRow]:
        job = self.by_name.get(name)
        if job and job.women is not None:
            return [OfferedRow(job.name, "near")]
        if job:
            return self.offers.get(plain(job.name), ())
        return self.offers.get(name) or self._by_last_word.get(name, ())

    def _similar(self, text: str) -> list[OfferedRow]:
        from rapidfuzz import fuzz, process

        names = list(self.by_name)
        found = process.extract(text, names, scorer=fuzz.ratio, score_cutoff=SIMILAR, limit=MAX_OFFERS)
        return [offer for name, _, _ in found for offer in self._offers_for(name)]

    @staticmethod
    def _offer(why_not: NoMatch, *offers: Iterable[OfferedRow]) -> OccupationMatch:
        distinct = dict.fromkeys(offer for some in offers for offer in some)
        return OccupationMatch(why_not=why_not, offers=tuple(distinct)[:MAX_OFFERS])


@functools.cache
def us_labour() -> Reference:
    """The reference that is used unless another is given."""
    rows = survey_rows()
    return Reference("US", 2022, SOURCE, index_names(rows), index_offers(rows))
