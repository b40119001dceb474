"""Zero-shot prompts for the labels of a table."""

import itertools
import math
import re
from collections.abc import Collection, Sequence

from ...errors import DepictedError
from ...inputs.english import fill
from ...inputs.labels import is_code, is_number, meaning
from ...inputs.tables import key
from .known_labels import SAY_CODES
from .quantities import is_age
from .schema import BLANK, CheckItem, CheckSettings
from .words import quoted

NOUNS = {"male": "man", "female": "woman"}
MAX_PROMPTS = 2000


def prompt_for(labels: dict[str, str], template: str | None) -> str:
    """{"race": "Latino_Hispanic", "gender": "Male"} reads "a photo of a latino man"."""
    words = {}
    for column, value in labels.items():
        word = key(value).replace("latino hispanic", "latino")
        word = meaning(value) if is_number(value) else word
        aged = is_age(column) and re.search(r"\d", word)
        words[key(column)] = NOUNS.get(meaning(value), f"{word} year old" if aged else word)
    nouns = [word for word in words.values() if word in ("man", "woman")][:1]
    adjectives = sorted(
        (word for word in words.values() if word not in nouns), key=lambda word: not word.endswith("year old")
    )
    description = " ".join([*adjectives, *(nouns or ["person"])])
    words = {"": description, "label": description, **words}

    def words_for(slot: str) -> str:
        if key(slot) not in words:
            raise DepictedError(
                f"The template names “{slot}”, which is not the truth or a grouping column; use {{}} or one of those."
            )
        return words[key(slot)]

    return fill(template or "a photo of a {}", words_for)


def _codes_in(column: str, values: Collection[str]) -> list[str]:
    codes = sorted(filter(is_code, values))
    # Ages are years, unless they are all so small that they number the bands.
    are_years = (
        is_age(column)
        and all(map(is_number, codes))
        and (len(codes) < len(values) or any(float(meaning(code)) > 9 for code in codes))
    )
    return [] if are_years else codes


def zero_shot_prompts(
    settings: CheckSettings, items: Sequence[CheckItem], truths: Collection[str], template: str | None
) -> dict[str, str]:
    """Each prompt over the product of the label columns, and the answer that it stands for."""
    columns = {
        column: sorted({item.groups[i] for item in items} - {BLANK}) or [""]
        for i, column in enumerate(settings.by)
        if key(column) != key(settings.truth)
    }
    # A grouping column of codes still groups, but adds no words.
    coded = {key(column): values for column, values in columns.items() if _codes_in(column, values)}
    columns = {column: values for column, values in columns.items() if key(column) not in coded}
    for column in re.findall(r"\{([^{}]*)\}", template or ""):
        if key(column) in coded:
            raise DepictedError(
                f"“{column}” holds codes, which cannot go into a prompt; give --code their meanings, such as “{column}:0=White”."
            )
    columns[settings.truth] = sorted(truths)
    if codes := _codes_in(settings.truth, truths):
        raise DepictedError(
            f"“{settings.truth}” holds codes ({quoted(codes)}), which cannot go into a prompt; {SAY_CODES}."
        )
    if (count := math.prod(map(len, columns.values()))) > MAX_PROMPTS:
        raise DepictedError(
            f"These columns make {count:,} prompts and the limit is {MAX_PROMPTS:,}; group by fewer."
        )
    prompts = {
        prompt_for(dict(zip(columns, values, strict=True)), template): values[-1]
        for values in itertools.product(*columns.values())
    }
    if len(set(prompts.values())) < len(columns[settings.truth]):
        raise DepictedError(
            f"The prompts do not tell the values of “{settings.truth}” apart; put {{}} in the template, and spell each label one way."
        )
    return prompts
