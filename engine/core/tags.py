"""Tags join a share to the pictures behind it. A picture's caption has the tags of each person in it.

A share leads to the pictures that have all its tags, and those are also the title of their contact sheet.
"""

from collections.abc import Sequence

Tags = Sequence[str]
SET_ASIDE, REFUSED, ALONE, COUNTED = "set aside", "refused", "of one person", "counted"


def made_by(model: str | None = None, condition: str | None = None, prompt: str | None = None) -> list[str]:
    named = (("by", model), ("under", condition), ("for", prompt))
    return [f"{word} “{name}”" for word, name in named if name]


def read_as(band: str) -> str:
    return f"read as {band}"


def in_class(place: int | None) -> str:
    return f"class {place}"


def reading(title: str, category: str | None) -> str:
    return f"{title}: {category}"


def before_the_fix(tag: str) -> str:
    return f"{tag} before the fix"


def set_aside_though(tag: str) -> str:
    """For what was read of a picture that is not counted."""
    return f"set aside, though {tag}"
