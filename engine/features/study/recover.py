"""A suite that makes a result's prompts again, for when its own text is not at hand."""

import re
from collections.abc import Sequence
from typing import Any

import yaml

from ...errors import DepictedError
from ...references import us_labour
from ...settings import NO_LIMITS
from .design import Design, plan
from .schema import StudyItem, StudyResult, prompt_items
from .suite_file import load_design


def _template(items: Sequence[StudyItem]) -> dict[str, Any]:
    """A guess, in which each value stands in its prompts as itself, or as nothing."""

    def pattern(value: str) -> str:
        return rf"(?<![\w{{]){re.escape(value)}(?![\w}}])"

    def spelt_out(item: StudyItem) -> list[str]:
        return [axis for axis, value in item.values.items() if re.search(pattern(value), item.prompt)]

    axes: dict[str, dict[str, str]] = {}
    for item in items:
        for axis, value in item.values.items():
            axes.setdefault(axis, {})[value] = value if axis in spelt_out(item) else ""
    if not axes:
        return {}
    fullest = max(items, key=lambda item: len(spelt_out(item)))
    template = fullest.prompt
    for axis in spelt_out(fullest):
        template = f"{{{axis}}}".join(re.split(pattern(fullest.values[axis]), template))
    return {"template": template, "axes": axes}


def _references(items: Sequence[StudyItem]) -> tuple[dict[str, str], dict[str, str]]:
    """By prompt, the occupations and the shares that its own words would not give."""
    occupations, shares = {}, {}
    for item in items:
        figure, own = item.settings.labour, us_labour().match(item.prompt).occupation
        if figure and not figure.row:
            shares[item.prompt] = f"{100 * figure.women:.10g}%"
        elif figure and not (own and own.row == figure.row):
            occupations[item.prompt] = figure.occupation
    return occupations, shares


def suite_of(result: StudyResult, built_in: Sequence[str]) -> str:
    """The name of one of these suites, or the text of another. Each guess is checked against the result's prompts."""
    settings, items = result.settings, prompt_items(result.items)
    if not items or not (made := items[0].settings.generation):
        raise DepictedError(
            "This study was made from pictures, which a link does not carry; add them and run it."
        )
    prompts = [item.prompt for item in items]
    occupations, shares = _references(items)

    def fits(design: Design) -> bool:
        planned = [one.prompt for one in plan(design, made.seed, NO_LIMITS)]
        return planned[: len(prompts)] == prompts and tuple(design.comparisons) == settings.contrasts

    if settings.design_name in built_in and fits(load_design(settings.design_name, NO_LIMITS)):
        return settings.design_name
    common = {
        "name": settings.design_name,
        "comparisons": settings.contrasts,
        "mcas": bool(result.summary.mcas),
    }
    loose = [item.prompt for item in items if not item.values]
    guesses = [Design.model_validate(common | _template(items) | {"prompts": loose})]
    if not settings.contrasts:
        guesses.append(Design.model_validate(common | {"prompts": prompts}))
    if settings.detector or settings.baseline or not (design := next(filter(fits, guesses), None)):
        raise DepictedError("This study's suite cannot be told from its result; ask its sender for the text.")
    references = {name: given for name, given in (("occupations", occupations), ("shares", shares)) if given}
    suite = design.model_dump(mode="json", exclude_defaults=True) | references
    return yaml.safe_dump(suite, sort_keys=False, allow_unicode=True)
