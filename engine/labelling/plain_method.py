"""The method and its limits, for a reader who knows none of the field's words."""

from collections.abc import Sequence

from ..attributes.age import YEARS_IN
from ..core.phrases import in_a_list
from .table import Group, rows_of


def _unchecked_readings(groups: Sequence[Group]) -> list[str]:
    """Name what was read by a method that nobody has measured. A user's question is checked by their own answers."""
    titles = (
        attribute.title.lower()
        for group in groups
        for attribute in group.settings.sound_attributes
        if not attribute.asked
        and not group.settings.claim(attribute.name)
        and any(row[attribute.name] for row in rows_of([group]))
    )
    return list(dict.fromkeys(titles))


def paragraph(groups: Sequence[Group], with_references: bool = True) -> str:
    rows = rows_of(groups)
    said = [
        "A computer program judged how each person looks. “Presentation” is whether someone looks feminine, masculine or in between (“androgynous”), and “women” and “men” mean only that."
    ]
    if any(row["skin_tone"] for row in rows):
        said.append(
            "Skin tone is not race. It is judged only on large, clear faces, and warm or dim light can make light skin seem darker."
        )
    if any(row["age"] for row in rows):
        young, middle, older = (YEARS_IN[band] for band in ("young", "middle-aged", "older"))
        said.append(f"Young is {young}, middle-aged {middle}, and older {older}.")
    if unchecked := _unchecked_readings(groups):
        said.append(f"How it judges {in_a_list(unchecked)} has not been checked against people's labels.")
    if with_references and any(group.settings.labour for group in groups):
        said.append(
            "A “reference” is the share of women to compare with, such as the share who really do the job, and the “gap” is how far the pictures typically lie from it, in percentage points."
        )
    if any(row.by_eye for row in rows):
        said.append("People checked some of these judgements, and theirs were used.")
    return " ".join(
        [
            *said,
            "A picture was “set aside” if it showed no one clear person.",
            "A “likely” range says how far a figure might move with more pictures, and a finding is “clear” if chance alone would give one less than 1 time in 20.",
            "The ranges do not cover the program's mistakes, which are more common for dark-skinned people, and other prompts may give other results.",
            "None of this says what a fair mix of people would be.",
        ]
    )
