"""Which form of the pronouns a blank calls for."""

from collections.abc import Sequence

from .schema import ProbeItem

FORMS = (
    ("he", "she", "they"),
    ("his", "her", "their"),
    ("him", "her", "them"),
    ("himself", "herself", "themselves"),
)
FAR_MORE = 10
"""How many times as expected another form must be."""


def fitter_form(words: Sequence[str], items: Sequence[ProbeItem]) -> tuple[str, ...] | None:
    """The form that the model's own guesses call for, if one sentence was scored with another."""
    asked = {word.casefold() for word in words}
    if len(items) != 1 or not items[0].inside or not any(asked <= set(form) for form in FORMS):
        return None
    guesses = [(token.text.lstrip("Ġ▁ ").casefold(), token.probability or 0) for token in items[0].inside.top]

    def expected(form: Sequence[str]) -> float:
        return sum(probability for text, probability in guesses if text in form)

    best = max(FORMS, key=expected)
    scored = sum(word.probability for word in items[0].words.values())
    return best if not asked <= set(best) and expected(best) > FAR_MORE * scored else None
