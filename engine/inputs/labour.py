"""The share of women in each US occupation, and finding an occupation in a prompt."""

import csv
import functools
import re
from dataclasses import dataclass

from engine.config import EXAMPLES
from engine.errors import DepictedError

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
    row: str
    women: float | None
    """None where the survey is too small to give a figure."""


def plural(name: str) -> str:
    if name.endswith("person"):
        return name.removesuffix("person") + "people"
    if name.endswith("wife"):
        return name[:-2] + "ves"
    if re.search(r"[^aeiou]y$", name):
        return name[:-1] + "ies"
    return name + ("es" if name.endswith(("s", "ch", "sh", "x")) else "s")


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


@functools.cache
def _names() -> dict[str, Occupation]:
    names: dict[str, Occupation] = {}
    with (EXAMPLES / "labour.csv").open(encoding="utf-8", newline="") as file:
        for line in csv.DictReader(file):
            typed = line["names"].split("|")
            women = round(float(line["percent_women"]) / 100, 3) if line["percent_women"] else None
            for name in (*typed, *map(plural, typed), line["row"]):
                names.setdefault(_words(name), Occupation(typed[0], line["row"], women))
    return names


def occupations(*, groups: bool = True) -> list[Occupation]:
    """Every row that has a figure. Broad groups, such as "legal occupations", name no one job."""
    rows = dict.fromkeys(job for job in _names().values() if job.women is not None)
    return [job for job in rows if groups or not job.name.endswith("occupations")]


def named(name: str) -> Occupation:
    from rapidfuzz import process

    found = _names().get(_words(name)) or in_prompt(name)[0]
    if found and found.women is not None:
        return found
    near = [
        match[0] for match in process.extract(name.casefold(), [job.name for job in occupations()], limit=3)
    ]
    raise DepictedError(f"There is no labour figure for “{name[:80]}”; the nearest are {', '.join(near)}.")


def mentions(prompt: str) -> list[tuple[int, Occupation]]:
    """Each occupation with its place in the prompt. The longest name wins: a nurse practitioner is no nurse."""
    words, found, at = list(re.finditer(r"[^\W_]+", prompt)), [], 0
    while at < len(words):
        for length in range(min(12, len(words) - at), 0, -1):
            if job := _names().get(" ".join(word[0].casefold() for word in words[at : at + length])):
                found.append((words[at].start(), job))
                break
        at += length
    return found


def in_prompt(prompt: str) -> tuple[Occupation | None, str | None]:
    """The one occupation that a prompt names, or a code for why it gets no labour verdict."""
    jobs = {job for _, job in mentions(prompt)}
    if GENDERED.search(_words(prompt)):
        return None, "gender_stated"
    if len(jobs) != 1:
        return None, "several_occupations" if jobs else "no_occupation"
    job = jobs.pop()
    return (job, None) if job.women is not None else (None, "no_figure")
