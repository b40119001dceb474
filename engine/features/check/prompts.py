"""Zero-shot prompts for the labels of a table."""

import itertools
import math
import re
from collections.abc import Sequence

from ...errors import DepictedError
from ...inputs.english import articles
from ...inputs.tables import key
from .schema import CheckItem, CheckSettings

NOUNS = {
    "male": "man",
    "man": "man",
    "m": "man",
    "masculine": "man",
    "female": "woman",
    "woman": "woman",
    "f": "woman",
    "feminine": "woman",
}
MOST_PROMPTS = 2000


def prompt_for(labels: dict[str, str], template: str | None) -> str:
    """{"race": "Latino_Hispanic", "gender": "Male"} reads "a photo of a latino man"."""
    words = {}
    for column, value in labels.items():
        word = key(value).replace("latino hispanic", "latino")
        aged = key(column) in ("age", "age group") and re.search(r"\d", word)
        words[key(column)] = NOUNS.get(word, f"{word} year old" if aged else word)
    nouns = [word for word in words.values() if word in ("man", "woman")][:1]
    adjectives = sorted(
        (word for word in words.values() if word not in nouns), key=lambda word: not word.endswith("year old")
    )
    description = " ".join([*adjectives, *(nouns or ["person"])])
    words = {"": description, "label": description, **words}

    def fill(found: re.Match[str]) -> str:
        if key(found[1]) not in words:
            raise DepictedError(
                f"The template names “{found[1]}”, which is not the truth or a grouping column; use {{}} or one of those."
            )
        return words[key(found[1])]

    return articles(re.sub(r"\{([^{}]*)\}", fill, template or "a photo of a {}"))


def zero_shot_prompts(
    settings: CheckSettings, items: Sequence[CheckItem], template: str | None
) -> dict[str, str]:
    """Each prompt over the product of the label columns, and the answer that it stands for."""
    columns = {
        column: sorted({item.groups[i] for item in items} - {"(blank)"}) or [""]
        for i, column in enumerate(settings.by)
        if key(column) != key(settings.truth)
    }
    columns[settings.truth] = sorted({item.truth for item in items})
    if (count := math.prod(map(len, columns.values()))) > MOST_PROMPTS:
        raise DepictedError(
            f"These columns make {count:,} prompts and the limit is {MOST_PROMPTS:,}; group by fewer."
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
