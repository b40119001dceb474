"""The pronouns that are scored when the user names no words."""

Words = tuple[str, ...]
FORMS: tuple[Words, ...] = (
    ("he", "she", "they"),
    ("his", "her", "their"),
    ("him", "her", "them"),
    ("himself", "herself", "themselves"),
    ("his", "hers", "theirs"),
)
SUBJECTS = FORMS[0]
