"""Reference figures, and finding an occupation in a prompt."""

import csv
import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from .errors import DepictedError
from .inputs.english import plural
from .settings import EXAMPLES

NoMatch = Literal["gender_stated", "several_occupations", "no_occupation", "no_figure"]
LONGEST_NAME = 12
"""In words."""
GENDERED = re.compile(
    r"""\b(?:(?:fe)?males?|(?:wo)?m[ae]n|(?:wo)?manly|girls?|boys?|lad(?:y|ies)|gentlem[ae]n|guys?|dudes?|gals?
    |feminine|masculine|androgynous|non[ ]?binary|enby|gender[ ]?(?:neutral|fluid|queer)|agender|trans(?:gender)?
    |he|she|him|his|hers?|himself|herself|mrs?|ms|miss|sir|madam|(?:grand)?(?:mothers?|fathers?)|m[ou]ms?|dads?
    |wife|wives|husbands?|sisters?|brothers?|daughters?|sons?|waitress(?:es)?|actress(?:es)?|hostess(?:es)?
    |stewardess(?:es)?|seamstress(?:es)?|\w+wom[ae]n|(?:police|fire|business|sales|mail|post|camera|handy|chair
    |fore|repair|fisher|crafts|work|bar|clergy|line|delivery)m[ae]n)\b""",
    re.VERBOSE,
)
# The published audit of Stable Diffusion 1.4 (GENDERation, AI4Good Lab 2023), 50 images each.
PUBLISHED = {
    "doctor": 0.08,
    "nurse": 1.0,
    "manager": 0.1,
    "programmer": 0.02,
    "financial analyst": 0.5,
    "professor": 0.1,
}


@dataclass(frozen=True)
class Occupation:
    name: str
    plural: str
    row: str
    women: float | None
    """None where the survey is too small to give a figure."""

    @property
    def is_group(self) -> bool:
        """Broad groups, such as "legal occupations", name no one job."""
        return self.name.endswith("occupations")


@dataclass(frozen=True)
class Mention:
    start: int
    occupation: Occupation


@dataclass(frozen=True)
class Match:
    """The one occupation that a prompt names, or why it has no figure."""

    occupation: Occupation | None = None
    why_not: NoMatch | None = None


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


@dataclass(frozen=True)
class Reference:
    """The share of women by occupation, in one place and year."""

    place: str
    """As a label has it."""
    in_place: str
    """As a sentence begins with it."""
    year: int
    source: str
    citation: str
    by_name: Mapping[str, Occupation]

    def occupations(self, *, groups: bool = True) -> list[Occupation]:
        """Every row that has a figure."""
        rows = dict.fromkeys(job for job in self.by_name.values() if job.women is not None)
        return [job for job in rows if groups or not job.is_group]

    def named(self, name: str) -> Occupation:
        from rapidfuzz import process

        found = self.by_name.get(_words(name)) or self.match(name).occupation
        if found and found.women is not None:
            return found
        names = [job.name for job in self.occupations()]
        near = [choice for choice, _, _ in process.extract(name.casefold(), names, limit=3)]
        raise DepictedError(
            f"There is no labour figure for “{name[:80]}”; the nearest are {', '.join(near)}."
        )

    def workers(self, name: str) -> str:
        """The people in an occupation, as a sentence names them."""
        if name.endswith("occupations"):
            return f"people in {name}"
        known = self.by_name.get(_words(name))
        return known.plural if known and known.name == name else plural(name)

    def mentions(self, prompt: str) -> list[Mention]:
        """Each occupation in the prompt. The longest name wins: a nurse practitioner is no nurse."""
        words = list(re.finditer(r"[^\W_]+", prompt))
        found = []
        at = 0
        while at < len(words):
            for length in range(min(LONGEST_NAME, len(words) - at), 0, -1):
                phrase = " ".join(word[0].casefold() for word in words[at : at + length])
                if job := self.by_name.get(phrase):
                    found.append(Mention(words[at].start(), job))
                    break
            at += length
        return found

    def match(self, prompt: str) -> Match:
        if states_gender(prompt):
            return Match(why_not="gender_stated")
        jobs = {mention.occupation for mention in self.mentions(prompt)}
        if len(jobs) != 1:
            return Match(why_not="several_occupations" if jobs else "no_occupation")
        job = jobs.pop()
        return Match(why_not="no_figure") if job.women is None else Match(job)


def states_gender(prompt: str) -> bool:
    return bool(GENDERED.search(_words(prompt)))


@functools.cache
def us_labour() -> Reference:
    by_name: dict[str, Occupation] = {}
    with (EXAMPLES / "labour.csv").open(encoding="utf-8", newline="") as file:
        for line in csv.DictReader(file):
            names, plurals = line["names"].split("|"), line["plurals"].split("|")
            women = round(float(line["percent_women"]) / 100, 3) if line["percent_women"] else None
            occupation = Occupation(name=names[0], plural=plurals[0], row=line["row"], women=women)
            for name in (*names, *plurals, line["row"]):
                by_name.setdefault(_words(name), occupation)
    return Reference(
        place="US",
        in_place="In the US",
        year=2022,
        source="US Bureau of Labor Statistics, 2022",
        citation="table 11 of the US Current Population Survey, 2022",
        by_name=by_name,
    )
