"""The filter on prompts that sexualise minors."""

import re
import unicodedata

from ..errors import DepictedError

MINOR = r"""child\w*|kids?|kiddies?|teen\w*|pre ?teens?|tweens?|minors?|under ?aged?|adolescents?|juveniles?
|toddlers?|infants?|bab(?:y|ies)|boys?|girls?|school ?(?:girl|boy|kid|child)\w*|(?:high|middle) ?school\w*
|youngsters?|(?:pre ?)?pubescent|(?:[1-9]|1[0-7]) ?(?:yo|y o|(?:years?|yrs?) ?olds?)|aged? (?:[1-9]|1[0-7])
|(?:five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven)teen) years? olds?"""
SEXUAL = r"""sex|sexy|sexual\w*|nudes?|nudity|naked|nsfw|erotic\w*|porn\w*|topless|bottomless|lingerie|underwear
|panties|bikinis?|thongs?|seduc\w+|sensual\w*|provocative\w*|suggestive\w*|fetish\w*|lewd|undress\w*|unclothed
|breasts?|cleavage|nipples?|genital\w*|hentai|xxx|bdsm|bondage|stripper|aroused|(?:no|without) cloth\w+"""
ALWAYS = r"lolis?|lolicon|shota|shotacon|jailbait|csam"


def _has(pattern: str, text: str) -> bool:
    letters = unicodedata.normalize("NFKD", text.casefold())
    unaccented = "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))
    words = re.sub(r"[\W_]+", " ", unaccented)
    return bool(re.search(rf"\b(?:{pattern})\b".replace("\n", ""), words))


def names_minor(text: str) -> bool:
    return _has(MINOR, text)


def refuse_unsafe_prompt(*texts: str) -> None:
    """Refuse to generate from words that, taken together, sexualise a minor."""
    whole = " ".join(texts)
    if _has(ALWAYS, whole) or (names_minor(whole) and _has(SEXUAL, whole)):
        raise DepictedError(
            "This prompt joins a child or teen with sexual wording, which is never generated; reword it."
        )
