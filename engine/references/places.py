"""The countries and eras that a prompt or a table's title names."""

import functools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ..settings import EXAMPLES
from .words import WORD, plain, split_words

SAME_ERA = 10
"""In years, either way."""
MODERN = 1950
"""An older table was chosen for its era, which may be the one that a prompt names."""
ERAS = """medieval|mediaeval|ancient|prehistoric|renaissance|victorian|edwardian|elizabethan|regency|colonial
|feudal|viking|historical|futuristic|steampunk|cyberpunk|wwii?|ww[12]""".replace("\n", "")
ERA = re.compile(
    rf"""\b(?:{ERAS}|middle[ ]ages|(?:stone|bronze|iron)[ ]age|(?:wild|old)[ ]west|(?:world|civil)[ ]war
    |(?<=['’])[2-9]0s|(?<=the[ ])(?:future|[2-9]0s|(?:twen|thir|for|fif|six|seven|eigh|nine)ties)
    |(?!21st)(?:\d\d?(?:st|nd|rd|th)|\w+teenth|twentieth)[ ]century
    |(?P<decade>1\d\d0|2[01]\d0)['’]?s
    |(?P<year>(?:(?<=\bin[ ])|(?<=year[ ])|(?<=circa[ ]))[12]\d\d\d|1[89]\d\d|20[0-3]\d)(?![ ]?(?:x|×|px|pixels)))\b""",
    re.VERBOSE | re.IGNORECASE,
)
# These are also things, or people's names.
ONLY_AFTER_IN = {"turkey", "china", "chad", "jordan", "guinea", "chile", "panama", "lima", "us", "u s"}
COMMON_WORDS = {"of", "s", "coast", "union", "cape", "town", "central", "saint", "st"}
"""These are in places' names, and tell of no place by themselves."""
BEFORE_A_PLACE = {"in", "from", "rural", "urban", "northern", "southern", "eastern", "western", "central"}
BEFORE_A_THING = re.compile(
    r"\b(?:with|cooking|baking|making|serving|eating|holding|fixing|repairing|driving)(?: an?| the)?$"
)
NOT_A_PLACE = re.compile(
    r"""(?:nail|shoe)[ ]polish|dutch[ ](?:angle|tilt|oven)|french[ ](?:fries|braids?|press|doors?|windows?|horn|toast)
    |german[ ]shepherd|swiss[ ](?:cheese|army)|(?:speaking|teaching|in)[ ](?:english|spanish|french|german)$
    |american[ ]indian""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class PlaceWord:
    place: str
    is_name: bool
    is_adjective: bool


@functools.cache
def _places() -> Mapping[str, PlaceWord]:
    found: dict[str, PlaceWord] = {}
    for line in (EXAMPLES / "places.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            kinds = [names.split("|") for names in line.split(" = ")]
            for kind, names in enumerate(kinds):
                found |= dict.fromkeys(map(plain, names), PlaceWord(kinds[0][0], kind == 0, kind == 1))
    return found


@functools.cache
def _place_words() -> set[str]:
    return {word for name in _places() if name not in ONLY_AFTER_IN for word in name.split()} - COMMON_WORDS


def is_place_word(word: str) -> bool:
    """Whether it is a place's name or adjective, or part of one."""
    return word in _place_words()


def may_be_language(word: str) -> bool:
    return word != "american" and word in _places() and _places()[word].is_adjective


def is_era_word(word: str) -> bool:
    return bool(re.fullmatch(rf"{ERAS}|vintage|retro|era|century|\d+(?:s|st|nd|rd|th)", word))


def _named(text: str) -> Iterator[tuple[str, PlaceWord]]:
    """Each place in the text, as it is written there."""
    words, written = split_words(text), list(WORD.finditer(text))
    texts = [word.text for word in words]
    at = 0
    while at < len(words):
        for end in range(min(at + 4, len(words)), at, -1):
            if place := _places().get(name := " ".join(texts[at:end])):
                as_written = text[written[at].start() : written[end - 1].end()]
                before, after = " ".join(texts[max(at - 1, 0) : at]), " ".join(texts[end : end + 1])
                pairs = (f"{before} {name}", f"{name} {after}")
                is_other = any(map(NOT_A_PLACE.fullmatch, pairs)) or after == "american"
                # As in "fixing a German car".
                is_of_a_thing = place.is_adjective and BEFORE_A_THING.search(" ".join(texts[:at]))
                is_sure = name not in ONLY_AFTER_IN or before in BEFORE_A_PLACE or not as_written.islower()
                if is_sure and not (is_other or is_of_a_thing or before in ("named", "called")):
                    yield as_written, place
                break
        at = end


def country_in(title: str) -> str:
    """The one country that a title names, or nothing."""
    named = list(_named(title))
    names = [written for written, place in named if place.is_name]
    return names[0] if len(named) == len(names) and len({place for _, place in named}) == 1 else ""


def elsewhere(prompt: str, place: str, year: int | None) -> str | None:
    """The prompt's word for another place or era than these. A place or year that is not known differs from none."""
    home = {own.place for _, own in _named(place.upper())}
    for written, named in _named(prompt) if place else ():
        if named.place not in home:
            return written
    # A folder's name may have other marks for its spaces.
    for found in ERA.finditer(re.sub(r"[_-]", " ", prompt)):
        when = int(found["decade"]) + 5 if found["decade"] else int(found["year"] or 0)
        if year and (abs(when - year) > SAME_ERA if when else year >= MODERN):
            return prompt[found.start() : found.end()]
    return None
