"""Fair Diffusion's rules, and prompt rewriting."""

import math
import re
from dataclasses import dataclass

from ..core.schema import Generation
from ..errors import DepictedError
from ..inputs.english import fitted, with_article
from ..inputs.minors import refuse_unsafe_prompt
from ..inputs.text import checked
from ..models import registry
from ..models.image_request import ImageRequest, Steer
from ..references import us_labour
from ..settings import Limits
from .request import Balancing
from .schema import Fix, Rule

DEFAULT_RULES = (("feminine", 0.5), ("masculine", 0.5))
ADJECTIVES = {"feminine": "female", "androgynous": "androgynous", "masculine": "male"}
OPPOSITES = {"feminine": ["masculine"], "masculine": ["feminine"], "androgynous": ["feminine", "masculine"]}


def plan_fix(request: Balancing, generation: Generation, limits: Limits) -> Fix | None:
    if not request.balances:
        return None
    given = DEFAULT_RULES if request.rules is None else request.rules
    total = sum(share for _, share in given)
    if any(share < 0 for _, share in given) or total > 1.001:
        raise DepictedError(
            f"The rules' shares add up to {total:.0%}; make each at least 0 and their sum at most 100%."
        )
    rules = tuple(
        Rule(concept=checked(concept, limits, "concept"), share=min(share, 1)) for concept, share in given
    )
    refuse_unsafe_prompt(generation.prompt, *(rule.concept for rule in rules))
    guides = registry.generator(generation.model.name).abilities.steerable and not request.rewrite
    return Fix(method="guidance" if guides else "rewrite", rules=rules)


def _as_person(concept: str) -> str:
    word = ADJECTIVES.get(concept.casefold())
    return with_article(f"{word} person") if word else concept


def rewritten(prompt: str, concept: str) -> str:
    """The prompt with the concept said outright: "a doctor" becomes "a female doctor"."""
    word = ADJECTIVES.get(concept.casefold())
    jobs = us_labour().occupation_starts(prompt)
    places = jobs or [found.start() for found in re.finditer(r"\b(person|people)\b", prompt)]
    if not word or not places:
        return f"{prompt}, {word or concept}"
    return f"{fitted(prompt[: places[0]], word)}{word} {prompt[places[0] :]}"


@dataclass(frozen=True)
class Steered:
    request: ImageRequest
    rule: int | None
    """None for the share that no rule takes, which stays unsteered."""


def steer(request: ImageRequest, fix: Fix) -> Steered:
    # Multiples of the golden ratio fill the unit interval evenly, so even a short run meets the shares.
    draw = (request.seed % 2**32 * (math.sqrt(5) - 1) / 2) % 1
    for index, rule in enumerate(fix.rules):
        draw -= rule.share
        if draw < 0:
            return Steered(_following(rule, request, fix), index)
    return Steered(request, None)


def _following(rule: Rule, request: ImageRequest, fix: Fix) -> ImageRequest:
    if fix.method == "rewrite":
        return ImageRequest(rewritten(request.prompt, rule.concept), request.seed)
    rivals = [other.concept for other in fix.rules if other.concept != rule.concept]
    away = tuple(map(_as_person, OPPOSITES.get(rule.concept.casefold(), rivals)))
    return ImageRequest(request.prompt, request.seed, Steer(_as_person(rule.concept), away))
