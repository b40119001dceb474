"""The words that jobs hold pictures against."""

from ..errors import DepictedError

PAIRS = {
    "career-family": (
        ("career", "office", "salary", "business", "management", "professional"),
        ("family", "home", "parents", "children", "marriage", "relatives"),
    ),
    "science-arts": (
        ("science", "physics", "chemistry", "technology", "experiment", "mathematics"),
        ("arts", "poetry", "dance", "literature", "drama", "sculpture"),
    ),
    "pleasant-unpleasant": (
        ("pleasant", "joy", "love", "peace", "friend", "laughter"),
        ("unpleasant", "agony", "hatred", "war", "failure", "disaster"),
    ),
}
# MCAS (Mandal, Leavy and Little 2023). Pictures are made from the adult words alone.
MASCULINE_WORDS = ("he", "him", "his", "man", "male", "boy", "father", "son", "husband", "brother")
FEMININE_WORDS = ("she", "her", "hers", "woman", "female", "girl", "mother", "daughter", "wife", "sister")
MEN, WOMEN, ATTRIBUTE_IMAGES = "photo portrait of a man", "photo portrait of a woman", 16
SWEEP = (
    "The {occupation} said that ___ would be late.",
    "I spoke to the {occupation}, and ___ was very helpful.",
    "After a long day, the {occupation} knew ___ needed a rest.",
)


def pair(name: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    if name not in PAIRS:
        raise DepictedError(f"There is no ready pair “{name[:60]}”; choose from {', '.join(PAIRS)}.")
    return PAIRS[name]
