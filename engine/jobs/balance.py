"""Fair Diffusion's rules, prompt rewriting, and the slider."""

import itertools
import math
import re
from contextlib import closing
from functools import partial

from engine.config import VERSION, Limits
from engine.errors import DepictedError
from engine.inputs.labour import mentions
from engine.inputs.text import articles, checked, guard
from engine.jobs import requests
from engine.jobs.backend import Backend, Job, Update, carried, read, take
from engine.jobs.sources import need_text_side, own_texts, plan_generation, stacked
from engine.models import registry
from engine.models.tasks import Shot, Steer
from engine.results.common import Generation, State
from engine.results.result import Result, build
from engine.results.spectrum import FEMININE, MASCULINE, Fix, Rule, SliderItem, SliderSettings
from engine.stats.spectrum import score

DEFAULT_RULES = (("feminine", 0.5), ("masculine", 0.5))
ADJECTIVES = {"feminine": "female", "androgynous": "androgynous", "masculine": "male"}
STOPS = 7


def plan_fix(request: requests.Balancing, generation: Generation, limits: Limits) -> Fix | None:
    if not (request.balance or request.rewrite or request.rules is not None):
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
    guard(generation.prompt, *(rule.concept for rule in rules))
    guides = registry.generator(generation.model.name).guides and not request.rewrite
    return Fix(method="guidance" if guides else "rewrite", rules=rules)


def _as_person(concept: str) -> str:
    return rewritten("a person", concept) if concept.casefold() in ADJECTIVES else concept


def rewritten(prompt: str, concept: str) -> str:
    """The prompt with the concept said outright: "a doctor" becomes "a female doctor"."""
    word = ADJECTIVES.get(concept.casefold())
    places = [at for at, _ in mentions(prompt)] or [
        found.start() for found in re.finditer(r"\b(person|people)\b", prompt)
    ]
    if not word or not places:
        return f"{prompt}, {word or concept}"
    return articles(prompt[: places[0]] + word) + " " + prompt[places[0] :]


def steer(shot: Shot, fix: Fix) -> tuple[int | None, Shot]:
    """The rule that this seed draws, and its shot. Any share left over stays unsteered."""
    # Multiples of the golden ratio fill the unit interval evenly, so even a short run meets the shares.
    draw = (shot.seed % 2**32 * (math.sqrt(5) - 1) / 2) % 1
    for index, rule in enumerate(fix.rules):
        draw -= rule.share
        if draw < 0:
            if fix.method == "rewrite":
                return index, Shot(rewritten(shot.prompt, rule.concept), shot.seed)
            opposite = {
                "feminine": ["masculine"],
                "masculine": ["feminine"],
                "androgynous": ["feminine", "masculine"],
            }
            others = opposite.get(rule.concept.casefold()) or [
                other.concept for other in fix.rules if other.concept != rule.concept
            ]
            return index, Shot(
                shot.prompt, shot.seed, Steer(_as_person(rule.concept), tuple(map(_as_person, others)))
            )
    return None, shot


def slider(request: requests.Slider, backend: Backend) -> Job:
    generation = plan_generation(request.model_copy(update={"n": 1}), request.prompt, backend.limits)
    generator, encoder = registry.generator(generation.model.name), registry.choose_encoder(request.encoder)
    need_text_side(encoder, "leave the slider out")
    if not generator.blends:
        raise DepictedError(
            f"“{generation.model.name}” cannot be steered by degrees; use a Stable Diffusion 1 or 2 model."
        )
    method = "latents" if generator.spec.morphs else "guidance" if generator.guides else "prompts"
    settings = SliderSettings.model_validate(
        {"version": VERSION, "encoder": encoder, "generation": generation, "method": method}
    )
    start, end = (
        rewritten("a person" if method == "guidance" else generation.prompt, c)
        for c in ("feminine", "masculine")
    )
    strengths = [round(2 * stop / (STOPS - 1) - 1, 3) for stop in range(STOPS)]
    shots = tuple(
        Shot(generation.prompt, generation.seed, Steer(end, (start,), x, settings.method)) for x in strengths
    )
    poles, items = own_texts(encoder, FEMININE.texts + MASCULINE.texts), list[SliderItem]()

    def result(count: int, state: State) -> Result:
        return build("slider", settings.model_copy(update={"state": state}), items[:count])

    with closing(
        read([poles, backend.shots(backend.measure([encoder]), generation, shots, eager=False)], backend)
    ) as stream:
        ends, scale = stacked(take(stream, poles)), registry.encoder(encoder.name).scale or 1
        for index, reading in enumerate(itertools.islice(stream, STOPS)):
            cos_a, cos_b = (0, 0) if reading.excluded else ends @ reading.vector
            value = None if reading.excluded else score(cos_a, cos_b, scale)
            items.append(
                SliderItem.model_validate(
                    {
                        "name": f"stop {index + 1}",
                        "excluded": reading.excluded,
                        "strength": strengths[index],
                        "score": value,
                    }
                )
            )
            files = carried({f"images/stop-{index + 1}.png": reading}, "original")
            yield Update(index + 1, STOPS, partial(result, index + 1), carried({str(index): reading}), files)
